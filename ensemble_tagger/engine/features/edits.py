"""Finding the edits that fit each word, and the keys of what they would make of it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ensemble_tagger.engine.distinct import Codes, to_codes
from ensemble_tagger.engine.jit import Ints, Keys, inlined, kernel
from ensemble_tagger.engine.keys import NO_KEY, TEXT_BASE, KeyTable, combine, find, text_key

REACH = 5
# Columns of `Fits.keys`: the result, its last 1 to REACH letters, as many before the edit, and its length.
RESULT, RESULT_END, BEFORE = 0, 0, REACH
LENGTH = 2 * REACH + 1
_NEWLINE = ord("\n")
_LONGEST_WORD = 200  # a longer one is only copied


class Lines(NamedTuple):
    """Text `t` is `codes[starts[t]:starts[t + 1] - 1]`."""

    codes: Codes
    starts: Ints

    @classmethod
    def of(cls, text: str) -> "Lines":
        codes = to_codes(text)
        return cls(codes, np.append(0, np.flatnonzero(codes == _NEWLINE) + 1).astype(np.int32))


class Fits(NamedTuple):
    """Word `w` fits the edits `edits[starts[w]:starts[w + 1]]`, each of which has a row of `keys`."""

    starts: Ints
    edits: Ints
    keys: Keys


class EditTable:
    """Each edit is four texts: a word's old start, its new start, its old end and its new end."""

    def __init__(self, edits: Sequence[Sequence[str]]) -> None:
        self._letters = Lines.of("".join(f"{part}\n" for edit in edits for part in edit))
        old = line_keys(self._letters).reshape(len(edits), 4)
        keys, rows = np.unique(mixed(old[:, 0], old[:, 2]), return_inverse=True)
        self._table, self._order = KeyTable(keys), np.argsort(rows, kind="stable").astype(np.int32)
        self._starts = np.bincount(rows + 2, minlength=len(keys) + 2).cumsum().astype(np.int32)
        self._start_sizes = np.unique([0, *(len(edit[0]) for edit in edits)]).astype(np.int32)

    def fits(self, words: Lines) -> Fits:
        starts, edits = _fitting(words, self._start_sizes, self._table.slots, self._starts, self._order)
        return Fits(starts, edits, _results(words, starts, edits, self._letters))


@kernel
def mixed(first: Keys, second: Keys) -> Keys:
    keys = np.empty(len(first), np.uint64)
    for index in range(len(keys)):
        keys[index] = combine(first[index], second[index])
    return keys


@kernel
def line_keys(lines: Lines) -> Keys:
    keys = np.empty(len(lines.starts) - 1, np.uint64)
    for line in range(len(keys)):
        keys[line] = text_key(lines.codes, lines.starts[line], lines.starts[line + 1] - 1)
    return keys


@kernel
def _fitting(
    words: Lines, start_sizes: Ints, slots: Keys, row_starts: Ints, order: Ints
) -> tuple[Ints, Ints]:
    starts, edits, size = np.zeros(len(words.starts), np.int32), np.empty(1024, np.int32), 0
    for word in range(len(starts) - 1):
        first, last = words.starts[word], words.starts[word + 1] - 1
        for cut in first + start_sizes:
            beginning, ending, power = text_key(words.codes, first, min(cut, last)), NO_KEY, np.uint64(1)
            for stop in range(last, max(cut - 1, last - _LONGEST_WORD), -1):
                if stop < last:
                    ending, power = ending + power * np.uint64(words.codes[stop]), power * TEXT_BASE
                row = find(slots, combine(beginning, ending))
                for entry in range(row_starts[row], row_starts[row + 1]):
                    if size == len(edits):
                        edits = np.concatenate((edits, edits))
                    edits[size], size = order[entry], size + 1
        starts[word + 1] = size
    return starts, edits[:size]


@inlined
def _copy(source: Codes, start: int, stop: int, target: Codes, size: int) -> int:
    for position in range(start, stop):
        target[size + position - start] = source[position]
    return size + max(0, stop - start)


@kernel
def _results(words: Lines, starts: Ints, edits: Ints, letters: Lines) -> Keys:
    keys = np.zeros((len(edits), LENGTH + 1), np.uint64)
    longest = np.diff(words.starts).max() if len(edits) else 0
    result = np.empty(longest + 2 * np.diff(letters.starts).max(), np.uint32)
    for word in range(len(starts) - 1):
        for fit in range(starts[word], starts[word + 1]):
            cuts = letters.starts[4 * edits[fit] :]
            first = words.starts[word] + cuts[1] - cuts[0] - 1
            last = words.starts[word + 1] - (cuts[3] - cuts[2])
            kept = _copy(
                words.codes, first, last, result, _copy(letters.codes, cuts[1], cuts[2] - 1, result, 0)
            )
            size = _copy(letters.codes, cuts[3], cuts[4] - 1, result, kept)
            keys[fit, RESULT], keys[fit, LENGTH] = text_key(result, 0, size), size
            for reach in range(1, REACH + 1):
                keys[fit, RESULT_END + reach] = text_key(result, max(0, size - reach), size)
                keys[fit, BEFORE + reach] = text_key(result, max(0, kept - reach), kept)
    return keys
