"""Words that hold spaces, as most Vietnamese ones do."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from ensemble_tagger.language.language import Language
from ensemble_tagger.language.normaliser import lower_case
from ensemble_tagger.language.segment.atoms import starts_word
from ensemble_tagger.language.segment.memo import Memo
from ensemble_tagger.language.segment.multiword import form_key
from ensemble_tagger.language.segment.reading import Reading
from ensemble_tagger.language.segment.words import NO_BREAK, Flags, Words

_LONGEST_PHRASE = 6
_DIGIT = re.compile(r"\d")
# Chosen on the dev split of vi_vtb.
_SIDE_SMOOTHING = 2.0
_PAIR_SMOOTHING = 0.2
_SIDE_WEIGHT = 0.7
_BIAS = 0.4
_APART = -3.0
_CERTAIN = 100.0
_REMEMBERED = 100_000

_Stretch = tuple[int, int, float]
"""Pieces that could be one word: one past the last, the first, and the log-odds."""


class _Piece(NamedTuple):
    """What stands between two spaces. Numbers of one length have one key."""

    key: str
    kind: str

    @classmethod
    def of(cls, text: str) -> Self:
        if not starts_word(text):
            kind = "."
        else:
            kind = "0" if text[0].isdigit() else "A" if text.istitle() else "a" if text.islower() else "x"
        return cls(_DIGIT.sub("0", form_key(text)), kind)


def _log_odds(joined: int, seen: int, prior: float, weight: float) -> float:
    """The evidence of some counts, drawn towards prior log-odds."""
    chance = 1 / (1 + math.exp(-prior))
    return math.log((joined + weight * chance) / (seen - joined + weight * (1 - chance)))


@dataclass(frozen=True)
class Phrases:
    """Log-odds that a space lies inside a word, and the words of over two pieces.

    A pair of pieces that the corpus has shown has its own odds. Any other has the sum of those of its
    kinds (`Aa`), of its left piece (`piece_`) and of its right one (`_piece`).
    """

    odds: dict[str, float]
    long: frozenset[str]

    @classmethod
    def learn(cls, sentences: Sequence[Sequence[str]]) -> Self:
        words = Counter(word for sentence in sentences for word in sentence)
        if not any(" " in word for word in words):
            return cls({}, frozenset())
        pieces = {word: [_Piece.of(piece) for piece in word.split()] for word in words}
        inside: Counter[tuple[_Piece, _Piece]] = Counter()
        for word, count in words.items():
            for gap in pairwise(pieces[word]):
                inside[gap] += count
        between = Counter(
            (pieces[left][-1], pieces[right][0])
            for sentence in sentences
            for left, right in pairwise(sentence)
        )
        long = {
            " ".join(key for key, _ in word) for word in pieces.values() if 2 < len(word) <= _LONGEST_PHRASE
        }
        return cls(_learn_odds(inside, between), frozenset(long))


def _learn_odds(
    inside: Counter[tuple[_Piece, _Piece]], between: Counter[tuple[_Piece, _Piece]]
) -> dict[str, float]:
    seen: Counter[str] = Counter()
    joined: Counter[str] = Counter()
    pairs = {}
    for gaps, is_inside in ((between, 0), (inside, 1)):
        for (left, right), count in gaps.items():
            pair = f"{left.key} {right.key}"
            pairs[pair] = (left.kind + right.kind, left.key + "_", "_" + right.key)
            seen[pair] += count
            joined[pair] += count * is_inside
            # Here each pair counts once: new pairs are like the rare ones, not like the frequent.
            for context in pairs[pair]:
                seen[context] += 1
                joined[context] += is_inside
    base = _log_odds(len(inside), len(inside) + len(between), 0, 1)
    odds = {}
    for pair, (kinds, left_side, right_side) in pairs.items():
        if kinds not in odds and "." not in kinds:
            odds[kinds] = _log_odds(joined[kinds], seen[kinds], base, 1) + _BIAS
        for side in (left_side, right_side):
            if side not in odds:
                odds[side] = _SIDE_WEIGHT * (
                    _log_odds(joined[side], seen[side], base, _SIDE_SMOOTHING) - base
                )
        guess = odds[kinds] + odds[left_side] + odds[right_side] if kinds in odds else _APART
        if joined[pair] or guess > 0:
            odds[pair] = _log_odds(joined[pair], seen[pair], guess, _PAIR_SMOOTHING)
    return {context: round(value, 2) for context, value in odds.items()}


class Joiner:
    """Joins the pieces of the words that the language lists or the corpus suggests."""

    def __init__(self, language: Language, phrases: Phrases, read: Reading) -> None:
        self._odds = odds = phrases.odds
        self._long = phrases.long
        self._listed = {tuple(map(language.fold, phrase.split())) for phrase in language.spaced}
        self._listed_starts = {phrase[0] for phrase in self._listed}

        def describe(text: str) -> tuple[str, str, float, float]:
            key, kind = _Piece.of(read(text)[0])
            return key, kind, odds.get(key + "_", 0.0), odds.get("_" + key, 0.0)

        self._described = Memo(describe, _REMEMBERED)
        self._folded = Memo(lambda text: lower_case(language.normalise(text)), _REMEMBERED)

    def join(self, words: Words) -> Words:
        # Only a space joins, and only pieces that have their stretch of text to themselves.
        spaced = ~words.touches & (words.breaks == NO_BREAK)
        shared = np.pad(words.ends[:-1] > words.starts[1:], 1)
        spaced[1:-1] &= ~(shared[:-2] | shared[2:])
        stretches = [*self._suggested(words, spaced), *self._listed_in(words, spaced)] if len(words) else []
        return words.joined(list(_likeliest(stretches)), " ")

    def _suggested(self, words: Words, spaced: Flags) -> Iterator[_Stretch]:
        if not self._odds:
            return
        keys, kinds, lefts, rights = zip(*map(self._described.__getitem__, words.types), strict=True)
        pairs, pair_ids = np.unique(words.ids[:-1] * len(keys) + words.ids[1:], return_inverse=True)
        odds, pair_odds = self._odds.get, []
        for left, right in zip((pairs // len(keys)).tolist(), (pairs % len(keys)).tolist(), strict=True):
            gap = odds(f"{keys[left]} {keys[right]}")
            if gap is None:
                gap = odds(kinds[left] + kinds[right], -_CERTAIN) + lefts[left] + rights[right]
            pair_odds.append(gap)
        before = np.where(spaced, np.pad(np.array(pair_odds)[pair_ids], 1), _APART)
        gaps, ids = before.tolist(), words.ids.tolist()
        for at in (before > _APART).nonzero()[0].tolist():
            first, gain = at, 0.0
            while gaps[first] > _APART and at - first < _LONGEST_PHRASE - 1:
                gain += gaps[first]
                first -= 1
                if gain > 0 and (
                    first == at - 1
                    or " ".join([keys[piece] for piece in ids[first : at + 1]]) in self._long
                    or {kinds[piece] for piece in ids[first : at + 1]} == {"A"}
                ):
                    yield at + 1, first, gain

    def _listed_in(self, words: Words, spaced: Flags) -> Iterator[_Stretch]:
        if not self._listed:
            return
        folded = list(map(self._folded.__getitem__, words.types))
        opens = np.fromiter(map(self._listed_starts.__contains__, folded), np.bool_)
        for first in opens[words.ids].nonzero()[0].tolist():
            phrase = tuple(folded[piece] for piece in words.ids[first : first + _LONGEST_PHRASE].tolist())
            for size in range(2, len(phrase) + 1):
                if phrase[:size] in self._listed and spaced[first + 1 : first + size].all():
                    yield first + size, first, _CERTAIN * size


def _likeliest(stretches: Iterable[_Stretch]) -> Iterator[tuple[int, int]]:
    """The stretches that do not overlap and have the highest odds in all, as (first, one past the last)."""
    best: dict[int, tuple[int, int]] = {}
    score = last = 0
    reached: list[tuple[int, int]] = []
    for end, first, gain in sorted(stretches):
        reached += [(score, last)] * (end - len(reached))
        # In whole numbers, so that rounding errors from earlier in the text break no tie.
        if (total := reached[first][0] + round(gain * 100)) > score:
            best[end] = (first, reached[first][1])
            score, last = total, end
    while last:
        first, earlier = best[last]
        yield first, last
        last = earlier
