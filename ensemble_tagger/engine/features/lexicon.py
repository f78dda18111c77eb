"""The tags that training saw with each word and affix, and from them P(tag | word) for any word."""

import sys
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ensemble_tagger.engine.batch import Batch
from ensemble_tagger.engine.features import guesser
from ensemble_tagger.engine.features.spelling import spelling
from ensemble_tagger.engine.jit import Flags, Floats, Ints, Keys
from ensemble_tagger.engine.keys import KeyTable, digest
from ensemble_tagger.engine.morphology.analyser import analysis_keys
from ensemble_tagger.engine.state import State, read_array, read_floats, read_indices, read_starts
from ensemble_tagger.language.language import Language


class Evidence(NamedTuple):
    """What a lexicon says of each word type in a batch."""

    probabilities: Floats  # P(tag | word), in padded rows
    likeliest: Ints
    frequency: Ints  # occurrences in training, in any letter case; 0 for an unknown word
    keys: Keys  # the same knowledge as features, in the columns that `guesser` names


class Lexicon:
    """The clue in row `r` of `table` has `entries[starts[r]:starts[r + 1]]`: (tag, count), commonest first.

    A word counts its occurrences. An affix counts distinct words, because unknown words resemble rare ones,
    and so does `prior`.
    """

    def __init__(
        self, table: KeyTable, starts: Ints, entries: Ints, prior: Floats, language: Language
    ) -> None:
        self.table, self.starts, self.entries, self.prior, self.language = (
            table,
            starts,
            entries,
            prior,
            language,
        )
        self.key = sys.intern(digest(table.keys, starts, entries, prior) + language.key)
        self._counts = guesser.Counts.of(starts, entries, prior)

    def evidence(self, batch: Batch) -> Evidence:
        return batch.derived(self.key, lambda: self._weigh(batch))

    def _weigh(self, batch: Batch) -> Evidence:
        letters, analyses = spelling(batch, self.language).keys, analysis_keys(batch, self.language)
        return Evidence(*guesser.weigh(letters, analyses, self.table.slots, self._counts))

    def get_state(self) -> State:
        return {"clues": self.table.keys, "starts": self.starts, "entries": self.entries, "prior": self.prior}

    @classmethod
    def from_state(cls, state: State, tag_count: int, language: Language) -> "Lexicon":
        table = KeyTable(read_array(state, "clues", np.uint64, (None,)))
        entries = read_indices(state, "entries", (None, 2), 2**31)
        if entries[:, 0].max(initial=0) >= tag_count:
            raise ValueError("the lexicon holds a tag out of range")
        starts = read_starts(state, "starts", len(table), len(entries))
        return cls(table, starts, entries, read_floats(state, "prior", (tag_count,), least=1e-20), language)


class Tally:
    """Where each training token is counted, worked out once for the lexicons of all folds."""

    def __init__(self, batch: Batch, gold: Ints, tag_count: int, language: Language) -> None:
        self.tag_count, self.language = tag_count, language
        self.tagged = gold >= 0
        pairs, self.pair_of_token = np.unique(
            batch.ids[self.tagged].astype(np.int64) * tag_count + gold[self.tagged], return_inverse=True
        )
        self.tag_of_pair = pairs % tag_count
        clues = guesser.list_clues(spelling(batch, language).keys, analysis_keys(batch, language))
        clues = clues[pairs // tag_count]
        self.pair, self.column = np.nonzero(clues)
        keys, rows = np.unique(clues[self.pair, self.column], return_inverse=True)
        entries, self.entry = np.unique(
            (rows + 1) * tag_count + self.tag_of_pair[self.pair], return_inverse=True
        )
        self.table = KeyTable(keys)
        self.rows, self.tags = np.divmod(entries, tag_count)

    def lexicon(self, counted: Flags | None = None) -> Lexicon:
        """The lexicon of the tokens that `counted` marks, or of all."""
        seen = np.bincount(self.pair_of_token, None if counted is None else counted[self.tagged])
        uses = np.where(self.column < guesser.ENDING, seen[self.pair], seen[self.pair] > 0)
        counts = np.bincount(self.entry, uses).astype(np.int64)
        order = np.argsort((self.rows << 32) - counts, kind="stable")
        order = order[counts[order] > 0]
        starts = np.bincount(self.rows[order] + 1, minlength=len(self.table) + 1).cumsum().astype(np.int32)
        entries = np.column_stack([self.tags[order], counts[order]]).astype(np.int32)
        prior = np.bincount(self.tag_of_pair, seen > 0, self.tag_count) + 0.01
        return Lexicon(self.table, starts, entries, (prior / prior.sum()).astype(np.float32), self.language)

    def held_out(self, batch: Batch, folds: NDArray[Any]) -> tuple[Batch, Evidence]:
        """The training text as if unseen: each sentence's evidence comes from the other folds alone.

        In the batch returned, a word is a separate type in each fold.
        """
        fold_of_token = batch.per_token(folds)
        ids = np.empty(len(batch), np.int32)
        types: list[Any] = []
        parts = []
        for fold in np.unique(folds):
            inside = fold_of_token == fold
            part = batch.subset(folds == fold)
            ids[inside] = part.ids + len(types)
            types += part.types
            parts.append(self.lexicon(~inside).evidence(part))
        columns: Any = map(np.concatenate, zip(*parts or [self.lexicon().evidence(batch)], strict=True))
        return Batch(types, ids, batch.offsets), Evidence(*columns)
