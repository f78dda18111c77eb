"""The one feature extractor, for training and tagging alike.

`templates` explains their notation. Those that read only the word itself are computed once per word type.
"""

import sys
from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ensemble_tagger.engine.batch import Batch
from ensemble_tagger.engine.features import guesser
from ensemble_tagger.engine.features import spelling as letters
from ensemble_tagger.engine.features.lexicon import Evidence, Lexicon
from ensemble_tagger.engine.features.templates import MOST_PARTS, is_label, label_keys, parse
from ensemble_tagger.engine.jit import Ints, Keys, kernel
from ensemble_tagger.engine.keys import KeyTable, combine, digest, extend, text_key
from ensemble_tagger.engine.morphology.analyser import analysis_keys
from ensemble_tagger.engine.state import State, read_array

_LEXICAL = letters.COLUMNS
_ANALYSIS = _LEXICAL + guesser.COLUMNS
_WORD, _LENGTH, _CONSTANT, _COLUMNS = range(_ANALYSIS + 4, _ANALYSIS + 8)  # labels come after these

ATTRIBUTES = {
    "bias": _CONSTANT,
    "word": _WORD,  # in lower case; all unknown words are one
    "length": _LENGTH,
    "form": letters.FORM,
    "shape": letters.SHAPE,
    "case": letters.CASE,
    **{f"prefix{length}": letters.PREFIX + length for length in range(1, letters.MAX_PREFIX + 1)},
    **{f"suffix{length}": letters.SUFFIX + length for length in range(1, letters.MAX_SUFFIX + 1)},
    "likeliest": _LEXICAL + guesser.LIKELIEST,
    "ambiguity": _LEXICAL + guesser.AMBIGUITY,
    "certainty": _LEXICAL + guesser.CERTAINTY,
    "analysis_tags": _ANALYSIS,
    "analysis_tag": _ANALYSIS + 1,
    "analysis_affixes": _ANALYSIS + 2,
    "analysis_stem": _ANALYSIS + 3,
}
# Not an attribute: every run of this many letters within the word is a feature.
_INNER = {f"inner{length}": length for length in (1, 2, 3, 4)}
_LONGEST_INNER_SCAN = 40
_EDGE = np.uint64(2)
# A template's row: two numbers that seed its keys, its size, then each part's column and offset.
_HAS_OFFSETS, _NUMBER, _SIZE, _PARTS = range(4)


class Features(NamedTuple):
    """Rows of a weight matrix; row 0 stands for any feature that training did not keep.

    Token `i`, of type `t = ids[i]`, has the rows `own[own_starts[t]:own_starts[t + 1]]` and `context[i]`.
    """

    ids: Ints
    own_starts: Ints
    own: Ints
    context: Ints


class Templates:
    """Templates as the kernel reads them. Those that read a neighbour or a layer are `context`."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = list(names)
        parsed = [parse(name, ATTRIBUTES) for name in self.names if name not in _INNER]
        self.labels = sorted(
            {part.attribute for parts in parsed for part in parts if is_label(part.attribute)}
        )
        columns = ATTRIBUTES | {name: _COLUMNS + at for at, name in enumerate(self.labels)}
        own: list[list[int]] = []
        context: list[list[int]] = []
        counters = count(), count()
        for parts in parsed:
            has_offsets = any(part.place for part in parts)
            row = [has_offsets, next(counters[has_offsets]), len(parts)]
            row += [number for part in parts for number in (columns[part.attribute], int(part.place))]
            is_own = not has_offsets and all(part.attribute in ATTRIBUTES for part in parts)
            (own if is_own else context).append(row + [0] * 2 * (MOST_PARTS - len(parts)))
        self.own, self.context = (
            np.array(rows, np.int32).reshape(len(rows), _PARTS + 2 * MOST_PARTS) for rows in (own, context)
        )
        self.inner = np.array([_INNER[name] for name in self.names if name in _INNER], np.int32)

    def keys(self, batch: Batch, evidence: Evidence, lexicon: Lexicon) -> tuple[Ints, Keys, Keys]:
        """The starts and keys of the types' own features, and the keys of the tokens' context."""
        language, labels = lexicon.language, np.empty((len(batch), len(self.labels)), np.uint64)
        for column, attribute in enumerate(self.labels):
            labels[:, column] = label_keys(batch, attribute)
        return _keys(
            *letters.spelling(batch, language)[1:], evidence.keys, evidence.frequency,
            analysis_keys(batch, language), labels, batch.ids, batch.offsets,
            self.own, self.inner, self.context,
        )  # fmt: skip


class FeatureSpace:
    """The features that training kept. Members with equal spaces share each extraction."""

    def __init__(self, templates: Templates, table: KeyTable, lexicon: Lexicon) -> None:
        self.templates, self.table, self.lexicon = templates, table, lexicon
        self._key = sys.intern(f"{digest(table.keys)} {templates.names} {lexicon.key}")

    @classmethod
    def learn(
        cls, templates: Templates, lexicon: Lexicon, batch: Batch, evidence: Evidence, most: int
    ) -> tuple["FeatureSpace", Features]:
        """Keep up to `most` features that occur twice, commonest first so that they share cache lines."""
        own_starts, own, context = templates.keys(batch, evidence, lexicon)
        keys, counts = np.unique(context, return_counts=True)
        keys, place = np.unique(np.concatenate([keys, own]), return_inverse=True)
        uses = np.repeat(np.bincount(batch.ids, minlength=len(batch.types)), np.diff(own_starts))
        counts = np.bincount(place, np.concatenate([counts, uses])) * (keys != 0)
        order = np.argsort(-counts, kind="stable")[:most]
        table = KeyTable(keys[order[counts[order] >= 2]])
        return cls(templates, table, lexicon), Features(
            batch.ids, own_starts, table.rows(own), table.rows(context)
        )

    def extract(self, batch: Batch) -> Features:
        def compute() -> Features:
            own_starts, own, context = self.templates.keys(batch, self.lexicon.evidence(batch), self.lexicon)
            return Features(batch.ids, own_starts, self.table.rows(own), self.table.rows(context))

        return batch.derived(self._key, compute)

    def get_state(self) -> State:
        return {
            "templates": self.templates.names,
            "keys": self.table.keys,
            "lexicon": self.lexicon.get_state(),
        }

    @classmethod
    def from_state(cls, state: State, lexicon: Lexicon) -> "FeatureSpace":
        return cls(
            Templates(state["templates"]), KeyTable(read_array(state, "keys", np.uint64, (None,))), lexicon
        )


@kernel
def _attributes(spelling: Keys, char_starts: Ints, evidence: Keys, frequency: Ints, analyses: Keys) -> Keys:
    attributes = np.empty((len(spelling), _COLUMNS), np.uint64)
    for word in range(len(spelling)):
        for column in range(_LEXICAL):
            attributes[word, column] = spelling[word, column]
        for column in range(_LEXICAL, _ANALYSIS):
            attributes[word, column] = evidence[word, column - _LEXICAL]
        for column in range(_ANALYSIS, _WORD):
            attributes[word, column] = analyses[word, column - _ANALYSIS]
        attributes[word, _WORD] = spelling[word, letters.LOWER] if frequency[word] else np.uint64(1)
        attributes[word, _LENGTH] = min(char_starts[word + 1] - char_starts[word], 12)
        attributes[word, _CONSTANT] = 1
    return attributes


@kernel
def _seeds(templates: Ints) -> Keys:
    seeds = np.empty(len(templates), np.uint64)
    for template in range(len(templates)):
        seeds[template] = combine(templates[template, _HAS_OFFSETS], templates[template, _NUMBER])
    return seeds


@kernel
def _own_keys(
    attributes: Keys, templates: Ints, inner: Ints, chars: NDArray[np.uint32], char_starts: Ints
) -> tuple[Ints, Keys]:
    starts = np.zeros(len(attributes) + 1, np.int32)
    keys = np.empty(len(attributes) * len(templates) + len(inner) * len(chars), np.uint64)
    size, seeds = 0, _seeds(templates)
    for word in range(len(attributes)):
        for template in range(len(templates)):
            key, present = seeds[template], True
            for part in range(templates[template, _SIZE]):
                value = attributes[word, templates[template, _PARTS + 2 * part]]
                key, present = extend(key, value), present & (value != 0)
            keys[size] = key
            size += present
        start = char_starts[word]
        stop = min(char_starts[word + 1] - 1, start + _LONGEST_INNER_SCAN)
        for length in inner:
            for position in range(start, stop - length + 1):
                keys[size] = text_key(chars, position, position + length)
                size += 1
        starts[word + 1] = size
    return starts, keys[:size]


@kernel
def _context_keys(attributes: Keys, labels: Keys, templates: Ints, ids: Ints, offsets: Ints) -> Keys:
    keys, seeds = np.empty((len(ids), len(templates)), np.uint64), _seeds(templates)
    for sentence in range(len(offsets) - 1):
        start, stop = offsets[sentence], offsets[sentence + 1]
        for token in range(start, stop):
            for template in range(len(templates)):
                key = seeds[template]
                for part in range(templates[template, _SIZE]):
                    column = templates[template, _PARTS + 2 * part]
                    at = token + templates[template, _PARTS + 2 * part + 1]
                    if not start <= at < stop:
                        value = _EDGE
                    elif column < _COLUMNS:  # unsigned indices spare Numba's check for negative ones
                        value = attributes[np.uint64(ids[np.uint64(at)]), np.uint64(column)]
                    else:
                        value = labels[np.uint64(at), np.uint64(column - _COLUMNS)]
                    key = extend(key, value)
                keys[token, template] = key
    return keys


@kernel
def _keys(
    chars: NDArray[np.uint32],
    char_starts: Ints,
    spelling: Keys,
    evidence: Keys,
    frequency: Ints,
    analyses: Keys,
    labels: Keys,
    ids: Ints,
    offsets: Ints,
    own: Ints,
    inner: Ints,
    context: Ints,
) -> tuple[Ints, Keys, Keys]:
    attributes = _attributes(spelling, char_starts, evidence, frequency, analyses)
    starts, keys = _own_keys(attributes, own, inner, chars, char_starts)
    return starts, keys, _context_keys(attributes, labels, context, ids, offsets)
