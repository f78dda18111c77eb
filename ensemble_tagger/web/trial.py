"""Training a new model, measuring it, and deciding whether it may replace the one in use."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from ensemble_tagger.analysis.metrics import Evaluation
from ensemble_tagger.analysis.validation import all_but
from ensemble_tagger.corpus.corpus import Corpus
from ensemble_tagger.model.model_file import load
from ensemble_tagger.model.registry import make_tagger
from ensemble_tagger.model.tagger import Tagger
from ensemble_tagger.web.models import Accuracy
from ensemble_tagger.web.sentences import fingerprint

_HELD_OUT_ONE_IN = 5
_NOISE = 0.005  # of all words
_LEAST_WORDS = 300  # for an estimate of the gain to mean anything
_CONFIDENT = 0.9
_WEIGHT_OF_EXPECTATION = 10  # against so many held-out words
_SAME_VOCABULARY = 0.95
_MOST_CONTRADICTED = 0.02  # of a corpus's tags, by a model that was trained on it
_TRUST_IN_THE_NEW = 0.25  # the weight of its probabilities in what is expected; the old model has the rest


class Outcome(NamedTuple):
    accuracy: Accuracy | None
    is_safe: bool


@dataclass(frozen=True)
class Trial:
    """`checked` holds the person's tags, and `unchecked` is a sample of the sentences still to do.

    `is_sequel` says that the model `in_use` was trained in just this way, on fewer checked words.
    """

    untrained: Tagger
    corpus: Corpus
    checked: Corpus
    unchecked: Corpus
    destination: Path
    in_use: Path | None = None
    is_sequel: bool = False

    def run(self) -> Outcome:
        """The saved model learns from everything. A twin without the held-out sentences is measured."""
        everything = self.corpus + self.checked
        new = make_tagger(self.untrained).fit(everything)
        new.save(self.destination)
        chosen = [
            index for index, row in enumerate(self.checked.tags) if all(row) and self._is_held_out(index)
        ]
        rest = self.corpus + all_but(self.checked, chosen)
        held_out = self.checked[chosen if any(map(any, rest.tags)) else []]
        twin = make_tagger(self.untrained).fit(rest) if held_out.words else new
        is_safe = self.in_use is None or self._is_safe(load(self.in_use), new, twin, held_out, everything)
        return Outcome(_accuracy(twin, held_out) if held_out.words else None, is_safe)

    def _is_held_out(self, index: int) -> bool:
        """By its letters, so that a sentence stays on its side for good, with all its copies."""
        return fingerprint("".join(self.checked.words[index])) % _HELD_OUT_ONE_IN == 0

    def _is_safe(self, old: Tagger, new: Tagger, twin: Tagger, held_out: Corpus, learned: Corpus) -> bool:
        # Only an unknown word proves that the old model was not trained on a sentence.
        unseen = held_out[[at for at, row in enumerate(old.unknown_words(held_out.words)) if any(row)]]
        tested = list(_disputes(old, twin, unseen))
        results = [dispute.result for dispute in tested]
        if sum(results) < -2 * math.sqrt(sum(map(abs, results))):  # worse by two standard errors
            return False
        if self.is_sequel or (_learns_all_of(old, new, learned) and _agrees(old, self.corpus)):
            return True
        words = unseen.token_count + sum(tag is None for tag in chain(*self.unchecked.tags))
        coming = [dispute for dispute in _disputes(old, new, self.unchecked) if not dispute.is_checked]
        return words >= _LEAST_WORDS and sum(results) + _gain(coming, tested) >= -_NOISE * words


def _accuracy(tagger: Tagger, gold: Corpus) -> Accuracy:
    scores = Evaluation(gold.words, gold.tags, tagger.predict(gold.words))
    low, high = scores.intervals[scores.main]
    return Accuracy(
        share=scores.score, low=low or 0, high=1 if high is None else high, words=gold.token_count
    )


def kind_of(tagger: Tagger) -> dict[str, Any]:
    return {name: value for name, value in tagger.spec().items() if name not in ("language", "n_jobs")}


def _learns_all_of(old: Tagger, new: Tagger, learned: Corpus) -> bool:
    """Whether the new model is of the old one's kind, and was given tags for all the words it knows."""
    tagged = list({word for word, tag in chain.from_iterable(learned) if tag})
    known = old.unknown_words([tagged])[0].count(False)
    return (
        kind_of(old) == kind_of(new)
        and set(old.classes_) <= set(new.classes_)
        and known >= _SAME_VOCABULARY * len(old.inventory.vocabulary.keys)
    )


def _agrees(old: Tagger, corpus: Corpus) -> bool:
    """A corpus that follows other conventions shows in tags that the old model is sure are wrong."""
    found = old.annotate(corpus.words)
    opinions = zip(*(chain(*rows) for rows in (corpus.tags, found.tags, found.confidences)), strict=True)
    contradicted = sum(right not in (tag, None) and odds >= _CONFIDENT for right, tag, odds in opinions)
    return contradicted <= _MOST_CONTRADICTED * corpus.token_count


class _Dispute(NamedTuple):
    """A word that the two models tag differently. A gain of 1 means that only the new one is right."""

    is_confident: bool  # the old model
    is_checked: bool
    expected: float
    result: int


def _disputes(old: Tagger, new: Tagger, corpus: Corpus) -> Iterator[_Dispute]:
    opinions = _opinions(old, corpus), _opinions(new, corpus)
    for right, (old_tag, old_odds), (new_tag, new_odds) in zip(chain(*corpus.tags), *opinions, strict=True):
        if old_tag != new_tag:
            loss = old_odds.get(old_tag, 0) - old_odds.get(new_tag, 0)
            gain = new_odds.get(new_tag, 0) - new_odds.get(old_tag, 0)
            yield _Dispute(
                is_confident=old_odds.get(old_tag, 0) >= _CONFIDENT,
                is_checked=right is not None,
                expected=_TRUST_IN_THE_NEW * gain - (1 - _TRUST_IN_THE_NEW) * loss,
                result=(new_tag == right) - (old_tag == right),
            )


def _opinions(tagger: Tagger, corpus: Corpus) -> Iterator[tuple[str, dict[str, float]]]:
    """Each word's tag, and the probability of every tag."""
    tags, rows = tagger.predict(corpus.words), tagger.predict_proba(corpus.words)
    names = tagger.classes_
    for tag, row in zip(chain(*tags), chain(*rows), strict=True):
        yield tag, dict(zip(names, row.tolist(), strict=True))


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
