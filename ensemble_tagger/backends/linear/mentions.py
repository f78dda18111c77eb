"""What a corpus of entities says of each word, wherever in a name it stood and however it was typed.

The lexicon spreads a name's few occurrences over four labels, and over its spellings. These counts pool them.
"""

import sys
from typing import Any, Self

import numpy as np

from ensemble_tagger.corpus.layers import proper_layer
from ensemble_tagger.engine.batch import Batch
from ensemble_tagger.engine.features.spelling import FORM, LOWER, spell, spelling
from ensemble_tagger.engine.jit import Flags, Ints, Keys
from ensemble_tagger.engine.keys import KeyTable, digest
from ensemble_tagger.engine.layer import Layer
from ensemble_tagger.engine.state import State, read_array, read_indices
from ensemble_tagger.language.language import NO_LANGUAGE, Language
from ensemble_tagger.language.letters.folding import without_diacritics
from ensemble_tagger.model.inventory import NO_TAG, Inventory
from ensemble_tagger.model.training import TrainingSet

_LAYER = "(mentions)"  # no column can have this name
_FOLDS = 10
_SHARES = (0.1, 0.5, 0.9)  # the steps in how often a word is part of a name


def finds_entities(inventory: Inventory) -> bool:
    """Chunks are spans too, but they follow from the parts of speech and not from the words."""
    names = (inventory.layer, proper_layer(inventory.classes))
    return bool(inventory.scheme) and names[0] != "chunk" and "ner" in names


class Mentions:
    """The word in row `r` of `table` has `codes[r]`, and an unknown word 0.

    A code tells the word's commonest type of entity, how often it has that, and if it was seen in lower case.
    """

    def __init__(self, table: KeyTable, codes: Ints, language: Language) -> None:
        self.table, self.codes, self.language = table, codes, language
        self._key = sys.intern(f"mentions {digest(table.keys, codes)} {language.key}")

    @classmethod
    def learn(cls, data: TrainingSet) -> tuple[Self, Layer]:
        """Also the layer of the training text as if unseen: each fold's codes come from the other folds."""
        batch = data.batch
        keys, is_lower = _plain_forms(batch, data.language)
        table = KeyTable(np.unique(keys))
        rows = table.rows(keys)[batch.ids]
        kinds, kind_of = np.unique([name[2:] for name in data.inventory.classes], return_inverse=True)
        is_lower = is_lower[batch.ids]

        def codes(counted: Flags) -> Ints:
            counted = counted & (data.gold != NO_TAG)
            counts = np.zeros((len(table), len(kinds)))
            np.add.at(counts, (rows[counted], kind_of[data.gold[counted]]), 1)
            totals = counts.sum(axis=1)
            counts[:, 0] = 0  # which is for the words outside entities
            step = np.searchsorted(_SHARES, counts.max(axis=1) / np.maximum(totals, 1))
            seen_lower = np.bincount(rows[counted], is_lower[counted], len(table)) > 0
            found = 1 + 2 * (counts.argmax(axis=1) * (len(_SHARES) + 1) + step) + seen_lower
            return np.where(totals, found, 0).astype(np.int32)

        folds, held_out = batch.per_token(data.fold_numbers(_FOLDS)), np.zeros(len(batch), np.int32)
        for fold in np.unique(folds):
            held_out[folds == fold] = codes(folds != fold)[rows[folds == fold]]
        return cls(table, codes(folds >= 0), data.language), _layer(held_out, is_lower)

    def added_to(self, batch: Batch) -> Batch:
        def compute() -> Batch:
            keys, is_lower = _plain_forms(batch, self.language)
            codes = self.codes[self.table.rows(keys)]
            return also_reading(batch, _layer(codes[batch.ids], is_lower[batch.ids]))

        return batch.derived(self._key, compute)

    def get_state(self) -> State:
        return {"words": self.table.keys, "codes": self.codes}

    @classmethod
    def from_state(cls, state: State, inventory: Inventory) -> Self:
        table = KeyTable(read_array(state, "words", np.uint64, (None,)))
        most = 1 + 2 * (len(_SHARES) + 1) * len(inventory.classes)
        return cls(table, read_indices(state, "codes", (len(table),), most), inventory.language)


def also_reading(batch: Batch, mentions: Layer) -> Batch:
    return batch.reading([*batch.reads, _LAYER], {_LAYER: mentions})


def _layer(codes: Ints, is_lower: Flags) -> Layer:
    ids: Any = 2 * codes + is_lower
    return Layer(ids, list(map(str, range(ids.max(initial=0) + 1))))


def _plain_forms(batch: Batch, language: Language) -> tuple[Keys, Flags]:
    """Each type's key without case or diacritics, and whether it has no capital."""
    spelled = spelling(batch, language)
    plain = without_diacritics(spelled.text)
    keys = spelled.keys if plain == spelled.text else spell(plain.split("\n")[:-1], NO_LANGUAGE).keys
    return np.ascontiguousarray(keys[:, LOWER]), spelled.keys[:, FORM] == spelled.keys[:, LOWER]
