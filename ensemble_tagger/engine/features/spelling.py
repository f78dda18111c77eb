"""What the letters of each word type say: its normal form, affixes and shape, as keys."""

import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ensemble_tagger.engine.batch import Batch, as_lines
from ensemble_tagger.engine.distinct import to_codes
from ensemble_tagger.engine.jit import Ints, Keys, kernel
from ensemble_tagger.engine.keys import NO_KEY, TEXT_BASE, combine
from ensemble_tagger.language.language import Language

MAX_PREFIX = 6
MAX_SUFFIX = 8

# Columns of `Spelling.keys`. An affix of n letters, if the word has one, is at PREFIX + n or SUFFIX + n.
FORM = 0  # the normal form, case kept
LOWER = 1
SHAPE = 2  # the runs of character kinds, as in Xx-9
CASE = 3  # the kind of the first character, and whether later capitals, digits or punctuation follow
PREFIX = 3
SUFFIX = PREFIX + MAX_PREFIX
COLUMNS = SUFFIX + MAX_SUFFIX + 1

CAPITAL, _SMALL, DIGIT, _PUNCTUATION, _SYMBOL, _CASELESS = range(1, 7)
_KINDS = {"Lu": CAPITAL, "Lt": CAPITAL, "Ll": _SMALL, "N": DIGIT, "P": _PUNCTUATION, "L": _CASELESS}
_MARK = 7  # belongs to the letter before it
_NEWLINE = ord("\n")

# For each character met so far, its kind in the top byte and its lower case below.
_characters = np.zeros(0x110000, np.uint32)


class Spelling(NamedTuple):
    """Type `t` is spelled `chars[starts[t]:starts[t + 1] - 1]`, normalised and in lower case.

    `keys[t, LOWER]` and the affix columns equal `text_key` of those characters.
    """

    text: str  # the normal forms, case kept, each followed by a newline
    chars: NDArray[np.uint32]
    starts: Ints
    keys: Keys


def spelling(batch: Batch, language: Language) -> Spelling:
    return batch.of_words(
        ("spelling", language.key), lambda: _spell_lines(batch.text, batch.type_count, language)
    )


def spell(words: Sequence[str], language: Language) -> Spelling:
    return _spell_lines(as_lines(words), len(words), language)


def _spell_lines(text: str, count: int, language: Language) -> Spelling:
    text = language.normalise(text)
    codes = to_codes(text)
    if _has_new_character(codes, _characters):
        for code in np.unique(codes).tolist():
            _characters[code] = _describe(chr(code))
    return Spelling(text, *_spell(codes, _characters, count))


def _describe(character: str) -> int:
    category = unicodedata.category(character)
    kind = _MARK if category[0] == "M" else _KINDS.get(category) or _KINDS.get(category[0], _SYMBOL)
    return kind << 24 | ord(character.lower()[0])


@kernel
def _has_new_character(codes: NDArray[np.uint32], characters: NDArray[np.uint32]) -> bool:
    new = False
    for code in codes:
        new |= characters[code] == 0
    return new


@kernel
def _spell(
    codes: NDArray[np.uint32], characters: NDArray[np.uint32], types: int
) -> tuple[NDArray[np.uint32], Ints, Keys]:
    chars = np.empty(len(codes), np.uint32)
    starts = np.zeros(types + 1, np.int32)
    keys = np.zeros((types, COLUMNS), np.uint64)
    for word in range(types):
        start = stop = starts[word]
        form = lower = shape = NO_KEY
        first_kind = last_kind = later_kinds = np.int64(0)
        while stop < len(codes) and codes[stop] != _NEWLINE:
            kind, small = divmod(np.int64(characters[codes[stop]]), 1 << 24)
            chars[stop] = small
            form = form * TEXT_BASE + np.uint64(codes[stop])
            lower = lower * TEXT_BASE + np.uint64(small)
            if stop == start:
                first_kind = kind
            else:
                later_kinds |= 1 << kind
            if kind != last_kind and kind != _MARK:
                shape = combine(shape, small if kind == _PUNCTUATION else kind)
                last_kind = kind
            stop += 1
            if stop - start <= MAX_PREFIX:
                keys[word, PREFIX + stop - start] = lower
        if stop == len(codes):
            raise ValueError("a language's normaliser must keep line ends")
        chars[stop] = _NEWLINE
        starts[word + 1] = stop + 1
        keys[word, FORM] = form
        keys[word, LOWER] = lower
        keys[word, SHAPE] = shape
        keys[word, CASE] = 1 + (
            first_kind << 8 | later_kinds & (1 << CAPITAL | 1 << DIGIT | 1 << _PUNCTUATION)
        )
        suffix, power = NO_KEY, np.uint64(1)
        for length in range(1, min(MAX_SUFFIX, stop - start) + 1):
            suffix += power * np.uint64(chars[stop - length])
            power *= TEXT_BASE
            keys[word, SUFFIX + length] = suffix
    return chars, starts, keys
