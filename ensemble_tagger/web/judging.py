"""Whether a new model may replace the one in use: it must not be worse by more than noise, in any layer."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

from ensemble_tagger.corpus.corpus import Corpus
from ensemble_tagger.ensemble.base import Ensemble
from ensemble_tagger.model.tagger import Tagger
from ensemble_tagger.pipeline.borrowing import BorrowedTagger
from ensemble_tagger.web.sentences import NOTHING

_NOISE = 0.005  # of all words
_LEAST_WORDS = 300  # for an estimate of the gain to mean anything
_CONFIDENT = 0.9
_WEIGHT_OF_EXPECTATION = 10  # against so many held-out words
_TRUST_IN_THE_NEW = 0.25  # the weight of its probabilities in what is expected; the old model has the rest
_SAME_VOCABULARY = 0.95
_MOST_STRAY_WORDS = 0.05
_MOST_CONTRADICTED = 0.02  # of a corpus's tags, by a model that was trained on it


class _Dispute(NamedTuple):
    """A word on which the two models differ. A gain of 1 means that only the new one is right."""

    is_confident: bool  # the old model
    is_checked: bool
    expected: float
    result: int


@dataclass(frozen=True)
class Contest:
    """`new` has learned `corpus` and `checked`, and its `twin` all of them but `held_out`.

    `unchecked` is a sample of the sentences still to do. `is_sequel` says that the old model was trained in
    just the same way, on fewer checked words.
    """

    old: Tagger
    new: Tagger
    twin: Tagger
    corpus: Corpus
    checked: Corpus
    held_out: Corpus
    unchecked: Corpus
    is_sequel: bool

    def is_safe(self) -> bool:
        inventory = self.old.inventory
        is_seen = inventory.has_seen(inventory.encode(self.held_out.words)) if self.held_out.words else ()
        unseen = self.held_out[[index for index, seen in enumerate(is_seen) if not seen]]
        return all(self._is_safe_in(layer, unseen) for layer in self.old.writes)

    def _is_safe_in(self, layer: str, unseen: Corpus) -> bool:
        if layer != self.old.layer and layer not in self.new.writes:
            return False
        tested = [each for each in self._disputes(self.twin, unseen, layer) if each.is_checked]
        results = [dispute.result for dispute in tested]
        if sum(results) < -2 * math.sqrt(sum(map(abs, results))):  # worse by two standard errors
            return False
        if (self.is_sequel or self._has_learned_all(layer)) and not self._misjudges_its_lender():
            return True
        words = unseen.token_count + list(self._right(self.unchecked, layer)).count(None)
        coming = [each for each in self._disputes(self.new, self.unchecked, layer) if not each.is_checked]
        return words >= _LEAST_WORDS and sum(results) + _gain(coming, tested) >= -_NOISE * words

    def _misjudges_its_lender(self) -> bool:
        """Words checked here and there are mostly a model's mistakes, and teach that it is always wrong."""
        stray = sum(len(row) - row.count(None) for row in self.checked.tags if not all(row))
        whole = sum(len(row) for row in self.checked.tags if all(row))
        return borrows(self.new) and stray > _MOST_STRAY_WORDS * whole

    def _has_learned_all(self, layer: str) -> bool:
        """Whether the new model is of the old one's kind, and seems to have had all of its corpus."""
        old, learned = self.old, self.corpus + self.checked
        pairs = zip(chain(*learned.words), self._right(learned, layer), strict=True)
        known = old.unknown_words([list({word for word, value in pairs if value})])[0].count(False)
        if kind_of(old) != kind_of(self.new) or known < _SAME_VOCABULARY * len(old.inventory.vocabulary.keys):
            return False
        # A corpus that follows other conventions shows in tags that the old model is sure are wrong.
        found = old.annotate(self.corpus.words)
        opinions = zip(*(chain(*rows) for rows in (self.corpus.tags, *found[:2])), strict=True)
        contradicted = sum(right not in (tag, None) and odds >= _CONFIDENT for right, tag, odds in opinions)
        return contradicted <= _MOST_CONTRADICTED * self.corpus.token_count

    def _right(self, corpus: Corpus, layer: str) -> Iterator[str | None]:
        """People's values. Outside the tags, a gap in a sentence that has some means that there is none."""
        if layer == self.old.layer:
            return chain(*corpus.tags)
        rows = corpus.choosing(layer).tags
        return chain(*([value or NOTHING for value in row] if any(row) else row for row in rows))

    def _disputes(self, new: Tagger, corpus: Corpus, layer: str) -> Iterator[_Dispute]:
        if not corpus.words:
            return
        opinions = (
            _opinions(self.old, corpus, layer),
            _opinions(new, corpus, new.layer if layer == self.old.layer else layer),
        )
        for right, (old_tag, old_odds), (new_tag, new_odds) in zip(
            self._right(corpus, layer), *opinions, strict=True
        ):
            if old_tag != new_tag:
                loss = old_odds.get(old_tag, 0) - old_odds.get(new_tag, 0)
                gain = new_odds.get(new_tag, 0) - new_odds.get(old_tag, 0)
                yield _Dispute(
                    is_confident=old_odds.get(old_tag, 0) >= _CONFIDENT,
                    is_checked=right is not None,
                    expected=_TRUST_IN_THE_NEW * gain - (1 - _TRUST_IN_THE_NEW) * loss,
                    result=(new_tag == right) - (old_tag == right),
                )


def borrows(tagger: Tagger) -> bool:
    members = tagger.named_members() if isinstance(tagger, Ensemble) else ()
    return any(isinstance(member, BorrowedTagger) for member in dict(members).values())


def kind_of(tagger: Tagger) -> dict[str, Any]:
    """Its options, less those that make no model better or worse than another of the same corpus."""

    def essence(spec: Any) -> Any:
        if isinstance(spec, dict):
            return {
                name: essence(value)
                for name, value in spec.items()
                if name not in ("language", "n_jobs", "source")
            }
        return list(map(essence, spec)) if isinstance(spec, list | tuple) else spec

    kind: dict[str, Any] = essence(tagger.spec())
    return kind


def _opinions(tagger: Tagger, corpus: Corpus, layer: str) -> Iterator[tuple[str, dict[str, float]]]:
    """Each word's value, and the probability of every value. Where there are none, the model is believed."""
    if layer == tagger.layer and tagger.writes.get(layer, "tags") in ("tags", "spans"):
        tags, rows, names = tagger.predict(corpus.words), tagger.predict_proba(corpus.words), tagger.classes_
        for tag, row in zip(chain(*tags), chain(*rows), strict=True):
            yield tag, dict(zip(names, row.tolist(), strict=True))
    else:
        for value in chain(*tagger.find_layers(corpus.words).layers[layer]):
            yield value or NOTHING, {value or NOTHING: _CONFIDENT}


def _gain(coming: Sequence[_Dispute], tested: Sequence[_Dispute]) -> float:
    """How many more of the coming words the new model gets right than the old.

    People check the doubtful words first, so held-out accuracy alone flatters the new model. Each dispute
    goes as the models expect, except so far as held-out disputes of its kind went otherwise.
    """
    surprises = defaultdict(list)
    for dispute in tested:
        surprises[dispute.is_confident].append(dispute.result - dispute.expected)
    shifts = {kind: sum(each) / (len(each) + _WEIGHT_OF_EXPECTATION) for kind, each in surprises.items()}
    return sum(dispute.expected + shifts.get(dispute.is_confident, 0) for dispute in coming)
