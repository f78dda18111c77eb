"""Cutting words into a pretrained model's pieces, and scoring tokens from a table of those pieces."""

import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ensemble_tagger.engine.distinct import Codes, to_codes
from ensemble_tagger.engine.jit import Floats, Ints, Keys, inlined, kernel
from ensemble_tagger.engine.keys import NO_KEY, TEXT_BASE, find, text_key
from ensemble_tagger.engine.lanes import LANES, load, prefetch, store

WORD_START = "▁"  # SentencePiece's sign for the space before a word

# The roles of a piece. Its first three are in the likeliest cut of its word, and `INSIDE` is anywhere in the
# word, however that is cut. The last two are `MEAN` for the word before a token, and for the word after it.
MEAN, FIRST, LAST, INSIDE, BEFORE, AFTER = range(6)
ROLES = 6

_START, _NEWLINE, _SPACE = map(ord, f"{WORD_START}\n ")
_LONGEST_PIECE = 16
_END_LETTERS = 24  # a longer word keeps this many letters at each end
_MOST_ENTRIES = (2 * _END_LETTERS + 1) * (_LONGEST_PIECE + 1) + 3
_UNKNOWN_SCORE = -30.0


class Pieces(NamedTuple):
    """Word `w` has entries `starts[w]` up to `starts[w + 1]`. Piece 0 stands for an unknown letter."""

    starts: Ints
    rows: Ints  # piece × ROLES + role
    shares: Floats


def piece_keys(pieces: Sequence[str]) -> Keys:
    return _keys(to_codes("".join(pieces)), np.cumsum([0, *map(len, pieces)], dtype=np.int32))


def cut_words(lines: str, slots: Keys, scores: Floats) -> Pieces:
    """The pieces of each line's word. `slots` numbers the pieces; `scores` are log probabilities."""
    return Pieces(*_cut(to_codes(unicodedata.normalize("NFKC", lines)), lines.count("\n"), slots, scores))


@kernel
def _keys(codes: Codes, starts: Ints) -> Keys:
    keys = np.empty(len(starts) - 1, np.uint64)
    for piece in range(len(keys)):
        keys[piece] = text_key(codes, starts[piece], starts[piece + 1])
    return keys


@inlined
def _read_word(codes: Codes, start: int, word: Codes) -> tuple[int, int]:
    """Copy the line at `start` as SentencePiece would read it. Returns its length, and the next start."""
    stop = start
    while stop < len(codes) and codes[stop] != _NEWLINE:
        stop += 1
    word[0], length = _START, 1
    for at in range(start, stop):
        if at < start + _END_LETTERS or at >= stop - _END_LETTERS:
            word[length] = _START if codes[at] == _SPACE else codes[at]
            length += 1
    return length, stop + 1


@inlined
def _list_inner_pieces(
    word: Codes, slots: Keys, scores: Floats, best: Floats, steps: Ints, rows: Ints, shares: Floats
) -> int:
    """List every piece inside a word, the longer with more weight, and find its likeliest cut on the way.

    The best cut of `word[:stop]` has the score `best[stop]`, and `steps[stop]` is its last start and piece.
    """
    count, squares = 0, 0.0
    best[0], best[1:] = 0, -np.inf
    for start in range(len(word)):
        key = NO_KEY
        for stop in range(start + 1, min(len(word), start + _LONGEST_PIECE) + 1):
            key = key * TEXT_BASE + np.uint64(word[stop - 1])
            piece = find(slots, key)
            if piece:
                rows[count], shares[count] = piece * ROLES + INSIDE, (stop - start) ** 2
                count, squares = count + 1, squares + (stop - start) ** 4
            elif stop > start + 1:
                continue
            score = best[start] + (scores[piece - 1] if piece else _UNKNOWN_SCORE)
            if score > best[stop]:
                best[stop], steps[stop, 0], steps[stop, 1] = score, start, piece
    for entry in range(count):
        shares[entry] /= np.sqrt(squares)
    return count


@inlined
def _list_best_cut(word: Codes, steps: Ints, rows: Ints, shares: Floats) -> int:
    count, stop = 0, len(word)
    while stop:
        start = steps[stop, 0]
        if stop > start + 1 or word[start] != _START:  # a space alone says nothing
            rows[count] = steps[stop, 1] * ROLES + MEAN
            count += 1
        stop = start
    if count == 0:
        return 0
    shares[:count] = 1 / count
    rows[count], rows[count + 1] = rows[count - 1] + FIRST, rows[0] + LAST
    shares[count : count + 2] = 1
    return count + 2


@kernel
def _cut(codes: Codes, words: int, slots: Keys, scores: Floats) -> tuple[Ints, Ints, Floats]:
    starts = np.zeros(words + 1, np.int32)
    rows, shares = np.empty(4 * len(codes), np.int32), np.empty(4 * len(codes), np.float32)
    letters = np.empty(2 * _END_LETTERS + 1, np.uint32)
    best, steps = np.empty(len(letters) + 1, np.float32), np.empty((len(letters) + 1, 2), np.int32)
    at = count = 0
    for number in range(words):
        while count + _MOST_ENTRIES > len(rows):
            rows, shares = np.concatenate((rows, rows)), np.concatenate((shares, shares))
        length, at = _read_word(codes, at, letters)
        word = letters[:length]
        count += _list_inner_pieces(word, slots, scores, best, steps, rows[count:], shares[count:])
        count += _list_best_cut(word, steps, rows[count:], shares[count:])
        starts[number + 1] = count
    return starts, rows[:count], shares[:count]


@kernel
def word_sums(starts: Ints, rows: Ints, shares: Floats, table: NDArray[np.int8]) -> Floats:
    """For each word, the table's sum for the word itself, for the token after it, and for the one before."""
    sums = np.zeros((len(starts) - 1, 3, table.shape[1]), np.float32)
    for word in range(len(sums)):
        for entry in range(starts[word], starts[word + 1]):
            prefetch(table, rows[min(entry + 16, len(rows) - 1)])
            row, share = np.uint64(rows[entry]), shares[entry]
            for side in range(3 if rows[entry] % ROLES == MEAN else 1):
                source = row + np.uint64(BEFORE + side - 1 if side else 0)
                for column in range(table.shape[1]):
                    sums[word, side, column] += share * table[source, column]
    return sums


@kernel
def token_scores(sums: Floats, ids: Ints, offsets: Ints, output: Floats, initial: Floats) -> Floats:
    """Add each token's sum to its neighbours', and multiply by `output`, which has a column for each tag."""
    scores = np.empty((len(ids), initial.shape[1]), np.float32)
    total = np.empty(len(output), np.float32)
    for sentence in range(len(offsets) - 1):
        start, stop = offsets[sentence], offsets[sentence + 1]
        for token in range(start, stop):
            for column in range(len(total)):
                total[column] = sums[ids[token], 0, column]
                if token > start:
                    total[column] += sums[ids[token - 1], 1, column]
                if token + 1 < stop:
                    total[column] += sums[ids[token + 1], 2, column]
            for lane in range(0, scores.shape[1], LANES):
                score = load(initial, 0, lane)
                for column in range(len(total)):
                    score += load(output, column, lane) * total[column]
                store(scores, token, lane, score)
    return scores
