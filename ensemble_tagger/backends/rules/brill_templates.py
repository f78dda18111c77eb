"""The kinds of rule that Brill's learner may try, and the word features that they ask about."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ensemble_tagger.engine.batch import Batch
from ensemble_tagger.engine.features.spelling import spelling
from ensemble_tagger.engine.jit import Ints
from ensemble_tagger.engine.morphology.analyser import analyses
from ensemble_tagger.engine.rules.tables import facts_of
from ensemble_tagger.engine.train.transformations import EDGE_VALUE, NO_VALUE, TAG_COLUMN
from ensemble_tagger.language.language import Language
from ensemble_tagger.language.plugin.rules import END, SHAPES, SOURCES, START, TESTS, Condition

# A feature is a test with a detail: an affix's length, or a shape.
_FEATURES = [
    ("word", 0),
    *(("suffix", length) for length in (1, 2, 3, 4)),
    *(("prefix", length) for length in (1, 2, 3)),
    *(("shape", shape) for shape in range(len(SHAPES))),
    ("source", 0),
    ("analysis", 0),
]
_WORD, _S1, _S2, _S3, _S4, _P1, _P2, _P3, _CAPITAL, _DIGIT, _HYPHEN, _SOURCE, _ANALYSIS = range(
    len(_FEATURES)
)


class Slot(NamedTuple):
    """A column of features, or the tags, at some offset from `first` to `last`."""

    column: int
    first: int
    last: int


def _at(column: int, first: int = 0, last: int | None = None) -> Slot:
    return Slot(column, first, first if last is None else last)


def _tag(first: int, last: int | None = None) -> Slot:
    return _at(TAG_COLUMN, first, last)


# Simple templates come first, as they win ties. Only a template's last slot may be a range.
TEMPLATES: list[tuple[Slot, ...]] = [
    *((_tag(*span),) for span in [(-1,), (1,), (-2,), (2,), (-2, -1), (1, 2), (-3, -1), (1, 3)]),
    *((_at(_WORD, *span),) for span in [(-1,), (1,), (-2, -1), (1, 2)]),
    *((_at(column),) for column in (_S1, _S2, _S3, _S4, _P1, _P2, _P3, _DIGIT, _HYPHEN, _ANALYSIS)),
    *((_at(column, side),) for column in (_S2, _CAPITAL, _ANALYSIS) for side in (-1, 1)),
    *((_tag(first), _tag(second)) for first, second in [(-1, 1), (-2, -1), (1, 2)]),
    *((_at(column), _tag(side)) for column in (_SOURCE, _CAPITAL, _S2, _ANALYSIS, _WORD) for side in (-1, 1)),
    *((_at(_WORD), _at(_WORD, side)) for side in (-1, 1)),
    (_at(_WORD), _tag(-1), _tag(1)),
]


class WordFeatures:
    """`values[t, column]` is `NO_VALUE`, or names type `t`'s value by the first type that has the same."""

    def __init__(self, batch: Batch, language: Language, frequency: Ints) -> None:
        self._batch, self._language, self._frequency = batch, language, frequency
        asked = np.array([(TESTS.index(test), detail) for test, detail in _FEATURES], np.int32)
        facts = facts_of(batch, language, frequency, asked)
        self.values = np.empty(facts.shape, np.int32)
        for column, keys in enumerate(facts.T):
            _, first_types, numbers = np.unique(keys, return_index=True, return_inverse=True)
            self.values[:, column] = np.where(keys, first_types[numbers], NO_VALUE)

    def templates(self) -> list[tuple[Slot, ...]]:
        """Those whose features some word has."""
        useful = {TAG_COLUMN, *np.flatnonzero((self.values != NO_VALUE).any(axis=0)).tolist()}
        return [slots for slots in TEMPLATES if all(slot.column in useful for slot in slots)]

    def conditions(
        self, slots: Iterable[Slot], values: Iterable[int], tags: list[str]
    ) -> tuple[Condition, ...]:
        return tuple(self._condition(slot, value, tags) for slot, value in zip(slots, values, strict=True))

    def _condition(self, slot: Slot, value: int, tags: list[str]) -> Condition:
        if slot.column == TAG_COLUMN:
            tag = tags[value] if value != EDGE_VALUE else START if slot.first < 0 else END
            return Condition("tag", slot.first, slot.last, (tag,))
        test, detail = _FEATURES[slot.column]
        return Condition(test, slot.first, slot.last, (self._name(test, detail, value),))

    def _name(self, test: str, detail: int, word: int) -> str:
        if test == "shape":
            return SHAPES[detail]
        if test == "source":
            return (
                "corpus"
                if self._frequency[word]
                else SOURCES[analyses(self._batch, self._language).sources[word]]
            )
        if test == "analysis":
            return self._language.morphology.tags[int(analyses(self._batch, self._language).options[word, 0])]
        letters = spelling(self._batch, self._language)
        text = "".join(map(chr, letters.chars[letters.starts[word] : letters.starts[word + 1] - 1]))
        return text if test == "word" else text[:detail] if test == "prefix" else text[-detail:]
