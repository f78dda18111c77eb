"""A hidden Markov model, whose emissions come from the lexicon's model of known and unknown words."""

from dataclasses import field
from typing import Annotated, Any, Literal

import numpy as np
from annotated_types import Interval

from ensemble_tagger.backends.hmm.stems import StemModel
from ensemble_tagger.engine.batch import Batch
from ensemble_tagger.engine.decode import markov
from ensemble_tagger.engine.decode.markov import Candidates, Trigrams
from ensemble_tagger.engine.features.lexicon import Lexicon
from ensemble_tagger.engine.features.shortlist import Shortlist, allowed_rows
from ensemble_tagger.engine.jit import Floats, Ints
from ensemble_tagger.engine.state import State, read_floats, read_indices
from ensemble_tagger.model.tagger import Tagger
from ensemble_tagger.model.training import NO_TAG, TrainingSet

_CONTEXT_DOUBT = 5.0
_MOST_TRIGRAMS = 4_000_000  # probabilities; past this, the rarest pairs of tags count as their second alone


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
        return markov.best_path(batch.offsets, self._candidates(batch), self.trigrams_, float(self.beam))

    def probabilities(self, batch: Batch) -> Floats:
        candidates = self._candidates(batch)
        return markov.marginals(batch.offsets, candidates, self.trigrams_, float(self.beam), self.width)

    def shortlisting_lexicon(self) -> Lexicon | None:
        return self.lexicon_ if type(self).lexical is HMMTagger.lexical and not self.stems_ else None

    def listed_probabilities(self, batch: Batch, listed: Shortlist) -> Floats:
        emissions = markov.emissions(listed.probabilities, listed.columns, listed.counts, self.prior_)
        candidates = Candidates(
            np.arange(len(batch), dtype=np.int32), listed.columns, listed.counts, emissions
        )
        return markov.marginals(batch.offsets, candidates, self.trigrams_, float(self.beam), 0)

    def lexical(self, batch: Batch) -> Floats:
        """P(tag | word) for each type."""
        if self.stems_:
            return self.stems_.probabilities(batch, self.lexicon_, self.prior_)
        return self.lexicon_.evidence(batch).probabilities

    def _candidates(self, batch: Batch) -> Candidates:
        return Candidates.of(
            *allowed_rows(batch, self.lexical(batch), batch.ids), self.prior_, float(self.beam)
        )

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

    def interpolated(rows: Any, tags: Any, table: Floats) -> Floats:
        """Mix counts into the rows that they fall back on."""
        cells, counts = np.unique(rows * size + tags, return_counts=True)
        doubt = _CONTEXT_DOUBT * np.maximum(np.bincount(cells // size, minlength=len(table)), 1)
        totals = np.bincount(rows, minlength=len(table)) + doubt
        table *= (doubt / totals).astype(np.float32)[:, None]
        table.flat[cells] += counts / totals[cells // size]
        return table

    seen = (second != NO_TAG) & (third != NO_TAG)
    shares = (unigrams / unigrams.sum()).astype(np.float32)
    table = interpolated(second[seen], third[seen], np.tile(shares, (size, 1)))
    context = np.tile(np.arange(size, dtype=np.int32), (size, 1))
    if order == 3:
        seen &= first != NO_TAG
        pairs, counts = np.unique(first[seen] * size + second[seen], return_counts=True)
        pairs = pairs[np.argsort(-counts, kind="stable")[: _MOST_TRIGRAMS // size]]
        context.flat[pairs] = size + np.arange(len(pairs))
        rows = context[first, second] - size
        seen &= rows >= 0
        table = np.vstack([table, interpolated(rows[seen], third[seen], table[pairs % size])])
    return Trigrams(context, table)
