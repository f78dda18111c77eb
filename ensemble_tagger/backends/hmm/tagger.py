"""A hidden Markov model, whose emissions come from the lexicon's model of known and unknown words."""

from dataclasses import field
from typing import Annotated, Any, Literal

import numpy as np
from annotated_types import Interval

from ensemble_tagger.backends.hmm.stems import StemModel
from ensemble_tagger.engine.batch import Batch
from ensemble_tagger.engine.decode import markov
from ensemble_tagger.engine.decode.markov import Trigrams
from ensemble_tagger.engine.features.lexicon import Lexicon
from ensemble_tagger.engine.jit import Floats, Ints
from ensemble_tagger.engine.state import State, read_floats, read_indices
from ensemble_tagger.model.tagger import Tagger
from ensemble_tagger.model.training import NO_TAG, TrainingSet

_CONTEXT_DOUBT = 5.0


class HMMTagger(Tagger):
    """An interpolated bigram or trigram HMM with a suffix and prefix model for unknown words.

    order: 2 for tag bigrams, 3 for trigrams
    beam: tags and paths below this share of the best are dropped
    split_stems: cut rare words into a stem and the longest suffix that the language or corpus shows
    """

    order: Literal[2, 3] = 3
    beam: Annotated[float, Interval(ge=0, le=0.5)] = 0.001
    split_stems: bool = field(default=False, kw_only=True)

    def learn(self, data: TrainingSet) -> None:
        self.lexicon_ = data.lexicon()
        self.stems_ = StemModel.learn(data) if self.split_stems else None
        counts = np.bincount(data.gold[data.gold != NO_TAG], minlength=data.tag_count) + 0.01
        self.prior_ = (counts / counts.sum()).astype(np.float32)
        self.trigrams_ = count_transitions(data.gold, data.batch.offsets, data.tag_count, self.order)

    def decode(self, batch: Batch) -> Ints:
        return markov.best_path(*self._lattice(batch))

    def probabilities(self, batch: Batch) -> Floats:
        return markov.marginals(self.width, *self._lattice(batch))

    def lexical(self, batch: Batch) -> Floats:
        """P(tag | word) for each type."""
        if self.stems_:
            return self.stems_.probabilities(batch, self.lexicon_, self.prior_)
        return self.lexicon_.evidence(batch).probabilities

    def _lattice(self, batch: Batch) -> tuple[Any, ...]:
        ids, lexical = batch.ids, self.lexical(batch)
        if batch.allowed is not None:
            ids, lexical = (
                np.arange(len(batch), dtype=np.int32),
                (lexical[ids] + np.float32(1e-9)) * batch.allowed,
            )
        beam = float(self.beam)
        return ids, batch.offsets, *markov.candidates(lexical, self.prior_, beam), *self.trigrams_, beam

    def get_state(self) -> State:
        words = {"lexicon": self.lexicon_.get_state(), "stems": self.stems_ and self.stems_.get_state()}
        return {**words, "prior": self.prior_, **self.trigrams_._asdict()}

    def set_state(self, state: State) -> None:
        tags = len(self.inventory.classes)
        self.lexicon_ = Lexicon.from_state(state["lexicon"], tags, self.inventory.language)
        self.stems_ = StemModel.from_state(state["stems"], tags) if self.split_stems else None
        self.prior_ = read_floats(state, "prior", (tags,), least=1e-20)
        table = read_floats(state, "table", (None, tags + 1), least=0)
        self.trigrams_ = Trigrams(read_indices(state, "context", (tags + 1, tags + 1), len(table)), table)


def count_transitions(gold: Ints, offsets: Ints, tag_count: int, order: int) -> Trigrams:
    """Witten-Bell interpolation. Only the pairs of tags that occur get a row of their own."""
    edge, size = tag_count, tag_count + 1
    sequence = np.insert(gold, np.unique(offsets), edge)
    first, second, third = np.append(edge, sequence)[:-2], sequence[:-1], sequence[1:]
    first = np.where(second == edge, edge, first)
    unigrams = np.bincount(third[third != NO_TAG], minlength=size) + 0.01

    def interpolated(rows: Any, tags: Any, fallback: Any) -> Any:
        counts = np.bincount(rows * size + tags, minlength=fallback.size).reshape(fallback.shape)
        doubt = _CONTEXT_DOUBT * np.maximum((counts > 0).sum(axis=1, keepdims=True), 1)
        return (counts + doubt * fallback) / (counts.sum(axis=1, keepdims=True) + doubt)

    seen = (second != NO_TAG) & (third != NO_TAG)
    table = interpolated(second[seen], third[seen], np.tile(unigrams / unigrams.sum(), (size, 1)))
    context = np.tile(np.arange(size, dtype=np.int32), (size, 1))
    if order == 3:
        seen &= first != NO_TAG
        pairs, rows = np.unique(first[seen] * size + second[seen], return_inverse=True)
        context.flat[pairs] = size + np.arange(len(pairs))
        table = np.vstack([table, interpolated(rows, third[seen], table[pairs % size])])
    return Trigrams(context, table.astype(np.float32))
