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
from ensemble_tagger.engine.jit import Ints, Keys, inlined, kernel
from ensemble_tagger.engine.keys import NO_KEY, TEXT_BASE, KeyTable, combine, digest, extend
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
_LONGEST_INNER = 4
_INNER = {f"inner{length}": length for length in range(1, _LONGEST_INNER + 1)}
_LONGEST_INNER_SCAN = 40
_LONGEST_LENGTH = 12  # longer words count as this long
_BLOCK = 128  # types or tokens, whose keys stay in the nearest cache while each template is applied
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
        parsed = [parse(name.strip() or "bias", ATTRIBUTES) for name in self.names if name not in _INNER]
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
        _, chars, starts, spelled = letters.spelling(batch, lexicon.language)
        analyses = analysis_keys(batch, lexicon.language)
        attributes = _attributes(spelled, starts, evidence.keys, evidence.frequency, analyses)
        labels = np.full((len(self.labels), len(batch) + 1), _EDGE, np.uint64)
        for row, attribute in zip(labels, self.labels, strict=True):
            row[:-1] = label_keys(batch, attribute)
        context = _context_keys(attributes, labels, self.context, batch.ids, batch.offsets)
        return *_own_keys(attributes, self.own, self.inner, chars, starts), context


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
    """A row for each attribute, with its value for each type and, last, for beyond a sentence's edge."""
    attributes = np.empty((_COLUMNS, len(spelling) + 1), np.uint64)
    for word in range(len(spelling)):
        for column in range(_LEXICAL):
            attributes[column, word] = spelling[word, column]
        for column in range(_LEXICAL, _ANALYSIS):
            attributes[column, word] = evidence[word, column - _LEXICAL]
        for column in range(_ANALYSIS, _WORD):
            attributes[column, word] = analyses[word, column - _ANALYSIS]
        attributes[_WORD, word] = spelling[word, letters.LOWER] if frequency[word] else np.uint64(1)
        attributes[_LENGTH, word] = min(char_starts[word + 1] - char_starts[word], _LONGEST_LENGTH)
        attributes[_CONSTANT, word] = 1
    for column in range(_COLUMNS):
        attributes[column, len(spelling)] = _EDGE
    return attributes


@inlined
def _seed(templates: Ints, template: int) -> np.uint64:
    return combine(templates[template, _HAS_OFFSETS], templates[template, _NUMBER])


@kernel
def _own_keys(
    attributes: Keys, templates: Ints, inner: Ints, chars: NDArray[np.uint32], char_starts: Ints
) -> tuple[Ints, Keys]:
    """Where each type's keys start, and the keys: `NO_KEY` for a template with a part that it lacks."""
    words = len(char_starts) - 1
    starts, scanned = np.zeros(words + 1, np.int32), np.empty(words, np.int32)
    for word in range(words):
        scanned[word] = min(char_starts[word + 1] - 1 - char_starts[word], _LONGEST_INNER_SCAN)
        starts[word + 1] = starts[word] + len(templates)
        for length in inner:
            starts[word + 1] += max(0, scanned[word] - length + 1)
    keys = np.empty(starts[words], np.uint64)
    for block in range(0, words, _BLOCK):
        first, last = np.uint64(block), np.uint64(min(block + _BLOCK, words))
        for template in range(len(templates)):
            seed = _seed(templates, template)
            for part in range(templates[template, _SIZE]):
                column = np.uint32(templates[template, _PARTS + 2 * part])
                for word in range(first, last):
                    at, value = np.uint64(starts[word] + template), attributes[column, word]
                    key = keys[at] if part else seed
                    keys[at] = extend(key, value) * np.uint64((key != NO_KEY) & (value != NO_KEY))
        for word in range(first, last):
            at, start = np.uint64(starts[word] + len(templates)), np.uint64(char_starts[word])
            for length in inner:
                for position in range(start, start + np.uint64(max(0, scanned[word] - length + 1))):
                    keys[at] = _run_key(chars, np.uint64(position), length)
                    at += np.uint64(1)
    return starts, keys


@inlined
def _run_key(chars: NDArray[np.uint32], start: np.uint64, length: int) -> np.uint64:
    """`text_key` for a few letters, as a loop of fixed length that the compiler unrolls."""
    key = np.uint64(chars[start])
    for step in range(1, _LONGEST_INNER):
        if step < length:
            key = key * TEXT_BASE + np.uint64(chars[start + np.uint64(step)])
    return key


@kernel
def _context_keys(attributes: Keys, labels: Keys, templates: Ints, ids: Ints, offsets: Ints) -> Keys:
    """`labels` has a row for each of them, with its value for each token and, last, for beyond the edge.

    Tokens stand in a line with edges between sentences, so that looking at a neighbour needs no test.
    """
    reach = 0
    for template in range(len(templates)):
        for part in range(templates[template, _SIZE]):
            reach = max(reach, abs(templates[template, _PARTS + 2 * part + 1]))
    places = np.empty(len(ids), np.uint32)
    type_at = np.full(len(ids) + reach * len(offsets), attributes.shape[1] - 1, np.int32)
    token_at = np.full(len(type_at), len(ids), np.int32)
    for sentence in range(len(offsets) - 1):
        for token in range(offsets[sentence], offsets[sentence + 1]):
            place = places[token] = token + reach * (sentence + 1)
            type_at[place], token_at[place] = ids[token], token
    keys = np.empty((len(ids), len(templates)), np.uint64)
    for block in range(0, len(ids), _BLOCK):
        first, last = np.uint64(block), np.uint64(min(block + _BLOCK, len(ids)))
        for template in range(len(templates)):
            seed = _seed(templates, template)
            for part in range(templates[template, _SIZE]):
                column, offset = (
                    templates[template, _PARTS + 2 * part],
                    templates[template, _PARTS + 2 * part + 1],
                )
                values, line = (
                    (attributes[column], type_at)
                    if column < _COLUMNS
                    else (labels[column - _COLUMNS], token_at)
                )
                for token in range(first, last):
                    value = values[np.uint32(line[np.uint32(places[token] + offset)])]
                    keys[token, template] = extend(keys[token, template] if part else seed, value)
    return keys
