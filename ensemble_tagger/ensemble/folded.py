"""Taggers for sentences that are typed without their case, their diacritics, or both."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ensemble_tagger.backends.linear.base import LinearTagger
from ensemble_tagger.engine.batch import Batch
from ensemble_tagger.engine.features.folding import NO_CASE, NO_DIACRITICS, FoldingOdds
from ensemble_tagger.engine.features.spelling import spelling
from ensemble_tagger.engine.jit import Flags, Floats, Ints
from ensemble_tagger.engine.state import State
from ensemble_tagger.ensemble.wrapper import Wrapper
from ensemble_tagger.language.language import Language
from ensemble_tagger.language.letters.folding import without_case, without_diacritics
from ensemble_tagger.model.tagger import Tagger, clone
from ensemble_tagger.model.training import TrainingSet

_FOLDINGS = {"no case": NO_CASE, "no diacritics": NO_DIACRITICS}
_CASELESS_EVERY = 4  # sentences
_WEIGHTS_KEPT = 0.2  # the rest change no accuracy, and without them the model file compresses


class FoldedTaggers(NamedTuple):
    """A tagger for each folding that would change the corpus, trained on the corpus so folded.

    The one for no diacritics also takes sentences that lack both, so some of its own lose their case.
    """

    odds: FoldingOdds
    taggers: dict[str, Tagger]

    @classmethod
    def learn(cls, tagger: Tagger, data: TrainingSet) -> Self | None:
        from joblib import Parallel, delayed

        odds = FoldingOdds.learn(data.batch, data.language)
        normal = data.batch.respelled(spelling(data.batch, data.language).text)

        def fit(folding: int) -> Tagger:
            caseless = np.arange(len(data.batch.offsets) - 1) % _CASELESS_EVERY == 1
            batch = _fold(normal, folding, caseless & bool(odds.possible & NO_CASE))
            return _thinned(clone(tagger).fit_encoded(replace(data, batch=batch, dev=None, raw=())))

        jobs = {name: delayed(fit)(folding) for name, folding in _FOLDINGS.items() if folding & odds.possible}
        fitted = Parallel(tagger.n_jobs, prefer="threads")(jobs.values()) if jobs else []
        return cls(odds, dict(zip(jobs, fitted, strict=True))) if jobs else None

    def opinions(self, batch: Batch, language: Language) -> list[tuple[Ints, Floats]]:
        """For each folding, the tokens of the sentences that look so folded, and their probabilities."""
        foldings = self.odds.foldings(batch, language)
        if not np.count_nonzero(foldings):
            return []
        return batch.derived(self.odds, lambda: list(self._opinions(batch, language, foldings)))

    def _opinions(self, batch: Batch, language: Language, foldings: Ints) -> Iterator[tuple[Ints, Floats]]:
        for name, tagger in self.taggers.items():
            if len(chosen := np.flatnonzero(np.minimum(foldings, NO_DIACRITICS) == _FOLDINGS[name])):
                tokens, part = _part(batch, language, chosen)
                yield tokens, tagger.scored(_fold(part, _FOLDINGS[name], foldings[chosen] & NO_CASE > 0))

    def get_state(self) -> State:
        return {"odds": self.odds.get_state(), "taggers": self.taggers}

    @classmethod
    def from_state(cls, state: State, whole: Wrapper) -> Self:
        odds = FoldingOdds.from_state(state["odds"])
        names = [name for name, folding in _FOLDINGS.items() if folding & odds.possible]
        return cls(odds, {name: whole.saved_part(state["taggers"], name) for name in names})


def _part(batch: Batch, language: Language, sentences: NDArray[np.intp]) -> tuple[Ints, Batch]:
    """The tokens of some sentences, and their batch in normal form.

    In clean text they are few, and `Batch.subset` would first make a string of every type.
    """
    letters, tokens = spelling(batch, language), batch.tokens_of(sentences)
    used, ids = np.unique(batch.ids[tokens], return_inverse=True)
    lines = map(slice, letters.starts[used].tolist(), letters.starts[used + 1].tolist())
    return tokens, Batch(
        "".join(map(letters.text.__getitem__, lines)),
        ids.astype(np.int32),
        np.append(0, np.diff(batch.offsets)[sentences].cumsum()).astype(np.int32),
        None if batch.allowed is None else batch.allowed[tokens],
        {name: layer[tokens] for name, layer in batch.layers.items()},
        batch.reads,
    )


def _fold(batch: Batch, folding: int, caseless: Flags) -> Batch:
    """Without diacritics, only the sentences that `caseless` marks lose their case as well."""
    text = batch.text
    if folding == NO_CASE:
        return batch.respelled(without_case(text))
    text = without_diacritics(text)
    if not caseless.any():
        return batch.respelled(text)
    ids = batch.ids + np.int32(batch.type_count) * batch.per_token(caseless)
    return batch.respelled(text + without_case(text), ids)


def _thinned(tagger: Tagger) -> Tagger:
    if isinstance(tagger, LinearTagger):
        state = tagger.get_state()
        sizes = np.abs(state["features"])
        large = sizes >= np.quantile(sizes, 1 - _WEIGHTS_KEPT)
        tagger.set_state({**state, "features": np.where(large, state["features"], np.float32(0))})
    return tagger
