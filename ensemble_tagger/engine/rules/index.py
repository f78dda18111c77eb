"""The index that rules are matched against: for each thing that a rule can ask, one bit for each token.

Tokens stand in a line with blank places between sentences, so that looking at a neighbour is a shift of
a row of bits and never reaches into the next sentence.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ensemble_tagger.engine.features.spelling import CAPITAL, CASE, DIGIT, LOWER
from ensemble_tagger.engine.jit import Floats, Ints, Keys, inlined, kernel
from ensemble_tagger.engine.keys import TEXT_BASE, combine, find
from ensemble_tagger.engine.morphology.search import CORPUS, GUESS
from ensemble_tagger.language.plugin.rules import SHAPES, TESTS

# The first rows. Then come one for each tag, one for each tag as an option, and one for each test of a word.
EDGE, AMBIGUOUS, FIRST_TAG = range(3)

WORD, SUFFIX, PREFIX, STEM, SHAPE, SOURCE, ANALYSIS = map(
    TESTS.index, ("word", "suffix", "prefix", "stem", "shape", "source", "analysis")
)
_HYPHEN = ord("-")
_CAPITAL_SHAPE, _DIGIT_SHAPE, _HYPHEN_SHAPE = range(len(SHAPES))


class Choices(NamedTuple):
    """Token `i` starts with the tags `options[rows[i]]`, likeliest first, and their `weights[rows[i]]`."""

    rows: Ints
    options: Ints
    weights: Floats


class IndexLayout(NamedTuple):
    """The index that a set of rules needs.

    Fact number `f` of `fact_slots` sets the rows `fact_rows[fact_starts[f]:fact_starts[f + 1]]`.
    """

    tag_count: int
    row_count: int
    reach: int  # how far any rule looks, and so how many blank places stand between sentences
    fact_slots: Keys
    fact_starts: Ints
    fact_rows: Ints


@kernel
def fact_keys(tests: Ints, values: Keys) -> Keys:
    keys = np.empty_like(values)
    for index in range(len(keys)):
        keys[index] = combine(tests[index], values[index])
    return keys


@kernel
def word_facts(
    chars: NDArray[np.uint32],
    starts: Ints,
    letters: Keys,
    frequency: Ints,
    options: Ints,
    sources: Ints,
    stems: Keys,
    asked: Ints,
) -> Keys:
    """A key for each word type's answer to each (test, detail) asked, or 0 where it has none.

    The detail is an affix's length or a shape. `frequency` is empty without a corpus, and `options`,
    `sources` and `stems` are without a language.
    """
    facts = np.zeros((len(letters), len(asked)), np.uint64)
    for column in range(len(asked)):
        test, detail = asked[column, 0], asked[column, 1]
        for word in range(len(letters)):
            start, stop = starts[word], starts[word + 1] - 1
            value, has_value = np.uint64(0), True
            if test == WORD:
                value = letters[word, LOWER]
            elif test == SUFFIX or test == PREFIX:  # noqa: SIM109 (a tuple of constants is slower here)
                has_value = detail <= stop - start
                first = start if test == PREFIX else stop - detail
                for letter in range(first, first + detail * has_value):
                    value = value * TEXT_BASE + np.uint64(chars[letter])
            elif test == SHAPE:
                value = np.uint64(detail)
                has_value = _has_shape(chars, start, stop, int(np.int64(letters[word, CASE])) - 1, detail)
            elif test == SOURCE:
                known = len(frequency) and frequency[word] > 0
                value = np.uint64(CORPUS if known else sources[word] if len(sources) else GUESS)
            else:
                has_value = len(options) > 0 and options[word, 0] >= 0
                if has_value:
                    value = stems[word] if test == STEM else np.uint64(options[word, 0])
            if has_value:
                facts[word, column] = combine(test, value)
    return facts


@inlined
def _has_shape(chars: NDArray[np.uint32], start: int, stop: int, case: int, shape: int) -> bool:
    if shape == _CAPITAL_SHAPE:
        return case >> 8 == CAPITAL
    if shape == _DIGIT_SHAPE:
        return case >> 8 == DIGIT or case & 1 << DIGIT != 0
    found = False
    for letter in range(start, stop):
        found |= chars[letter] == _HYPHEN
    return found


@inlined
def set_bit(index: Keys, row: int, place: int, on: bool) -> None:
    bit = np.uint64(1) << np.uint64(place & 63)
    index[row, place >> 6] = index[row, place >> 6] | bit if on else index[row, place >> 6] & ~bit


@kernel
def build_index(
    ids: Ints, offsets: Ints, choices: Choices, facts: Keys, layout: IndexLayout
) -> tuple[Keys, NDArray[np.bool_], Ints]:
    """The index, which of its rows have a bit, and the token at each place.

    `facts` has `word_facts` for each type. A block of 64 blank places stands at each end.
    """
    rows, options, weights = choices
    tag_count, row_count, reach, fact_slots, fact_starts, fact_rows = layout
    blocks = (len(ids) + reach * len(offsets)) // 64 + 3
    index = np.zeros((row_count, blocks), np.uint64)
    used = np.zeros(row_count, np.bool_)
    token_at = np.empty(blocks * 64, np.int32)
    last_place = np.zeros(len(facts), np.int32)  # with `earlier`, a list of each word type's places
    earlier = np.empty(blocks * 64, np.int32)
    index[EDGE, :] = ~np.uint64(0)
    used[EDGE] = used[AMBIGUOUS] = True
    for sentence in range(len(offsets) - 1):
        for token in range(offsets[sentence], offsets[sentence + 1]):
            place, row = 64 + reach * sentence + token, rows[token]
            token_at[place] = token
            if len(facts):
                earlier[place] = last_place[ids[token]]
                last_place[ids[token]] = place
            set_bit(index, EDGE, place, False)
            set_bit(index, AMBIGUOUS, place, weights[row, 1] > 0)
            for option in range(options.shape[1]):
                tag = options[row, option]
                if tag < 0:
                    break
                if option == 0:
                    set_bit(index, FIRST_TAG + tag, place, True)
                    used[FIRST_TAG + tag] = True
                set_bit(index, FIRST_TAG + tag_count + tag, place, True)
                used[FIRST_TAG + tag_count + tag] = True
    for word in range(len(facts)):
        for column in range(facts.shape[1]):
            fact = find(fact_slots, facts[word, column])
            for entry in range(fact_starts[fact], fact_starts[fact + 1]):
                used[fact_rows[entry]] = True
                place = last_place[word]
                while place:
                    set_bit(index, fact_rows[entry], place, True)
                    place = earlier[place]
    return index, used, token_at
