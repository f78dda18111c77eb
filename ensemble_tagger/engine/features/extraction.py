"""The one feature extractor, for training and tagging alike.

A template joins attributes of nearby words: `suffix2 likeliest@1` is this word's last two letters
together with the next word's likeliest tag. Templates that read only the word itself are computed once
per word type.
"""

import sys
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ensemble_tagger.engine.batch import Batch
from ensemble_tagger.engine.features import guesser
from ensemble_tagger.engine.features import spelling as letters
from ensemble_tagger.engine.features.lexicon import Evidence, Lexicon
from ensemble_tagger.engine.jit import Ints, Keys, kernel
from ensemble_tagger.engine.keys import NO_KEY, KeyTable, combine, digest, extend, text_key
from ensemble_tagger.engine.morphology.analyser import analysis_keys
from ensemble_tagger.engine.state import State, read_array
from ensemble_tagger.language.language import NO_LANGUAGE

_LEXICAL = letters.COLUMNS
_ANALYSIS = _LEXICAL + guesser.COLUMNS
_WORD, _LENGTH, _LABEL, _CONSTANT, _COLUMNS = range(_ANALYSIS + 4, _ANALYSIS + 9)

ATTRIBUTES = {
    "bias": _CONSTANT,
    "word": _WORD,  # in lower case; all unknown words are one
    "label": _LABEL,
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
_MOST_PARTS = 3
_LONGEST_INNER_SCAN = 40
_EDGE = np.uint64(2)
_NO_LABELS = np.zeros(0, np.uint64)


class Features(NamedTuple):
    """Rows of a weight matrix; row 0 stands for any feature that training did not keep.

    Token `i`, of type `t = ids[i]`, has the rows `own[own_starts[t]:own_starts[t + 1]]` and `context[i]`.
    """

    ids: Ints
    own_starts: Ints
    own: Ints
    context: Ints


class Templates:
    """Templates as the kernel reads them: rows of a count, then an attribute and an offset for each part."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = list(names)
        own: list[list[int]] = []
        context: list[list[int]] = []
        for name in self.names:
            if name not in _INNER:
                parts = [part.partition("@") for part in name.split()]
                numbers = [n for attribute, _, at in parts for n in (ATTRIBUTES[attribute], int(at or 0))]
                row = [len(parts), *numbers] + [0] * (2 * _MOST_PARTS - len(numbers))
                (context if any(numbers[1::2]) else own).append(row)
        self.own, self.context = (
            np.array(rows, np.int32).reshape(len(rows), 1 + 2 * _MOST_PARTS) for rows in (own, context)
        )
        self.inner = np.array([_INNER[name] for name in self.names if name in _INNER], np.int32)

    def keys(self, batch: Batch, evidence: Evidence, lexicon: Lexicon) -> tuple[Ints, Keys, Keys]:
        """The starts and keys of the types' own features, and the keys of the tokens' context."""
        language, labels = lexicon.language, _NO_LABELS
        if batch.labels is not None:
            labels = letters.spell(batch.labels, NO_LANGUAGE).keys[:, letters.FORM].copy()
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
def _attributes(
    spelling: Keys, char_starts: Ints, evidence: Keys, frequency: Ints, analyses: Keys, labels: Keys
) -> Keys:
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
        attributes[word, _LABEL] = labels[word] if len(labels) else NO_KEY
        attributes[word, _CONSTANT] = 1
    return attributes


@kernel
def _seeds(kind: int, count: int) -> Keys:
    seeds = np.empty(count, np.uint64)
    for template in range(count):
        seeds[template] = combine(kind, template)
    return seeds


@kernel
def _own_keys(
    attributes: Keys, templates: Ints, inner: Ints, chars: NDArray[np.uint32], char_starts: Ints
) -> tuple[Ints, Keys]:
    starts = np.zeros(len(attributes) + 1, np.int32)
    keys = np.empty(len(attributes) * len(templates) + len(inner) * len(chars), np.uint64)
    count, seeds = 0, _seeds(0, len(templates))
    for word in range(len(attributes)):
        for template in range(len(templates)):
            key, present = seeds[template], True
            for part in range(templates[template, 0]):
                value = attributes[word, templates[template, 1 + 2 * part]]
                key, present = extend(key, value), present & (value != 0)
            keys[count] = key
            count += present
        start = char_starts[word]
        stop = min(char_starts[word + 1] - 1, start + _LONGEST_INNER_SCAN)
        for length in inner:
            for position in range(start, stop - length + 1):
                keys[count] = text_key(chars, position, position + length)
                count += 1
        starts[word + 1] = count
    return starts, keys[:count]


@kernel
def _context_keys(attributes: Keys, templates: Ints, ids: Ints, offsets: Ints) -> Keys:
    keys, seeds = np.empty((len(ids), len(templates)), np.uint64), _seeds(1, len(templates))
    for sentence in range(len(offsets) - 1):
        start, stop = offsets[sentence], offsets[sentence + 1]
        for token in range(start, stop):
            for template in range(len(templates)):
                key = seeds[template]
                for part in range(templates[template, 0]):
                    column, at = templates[template, 1 + 2 * part], token + templates[template, 2 + 2 * part]
                    value = _EDGE
                    if start <= at < stop:  # unsigned indices spare Numba's check for negative ones
                        value = attributes[np.uint64(ids[np.uint64(at)]), np.uint64(column)]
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
    attributes = _attributes(spelling, char_starts, evidence, frequency, analyses, labels)
    starts, keys = _own_keys(attributes, own, inner, chars, char_starts)
    return starts, keys, _context_keys(attributes, context, ids, offsets)
