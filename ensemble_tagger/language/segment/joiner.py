"""Joining the pieces of words that hold spaces."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from ensemble_tagger.language.language import Language
from ensemble_tagger.language.letters.folding import without_diacritics
from ensemble_tagger.language.normaliser import lower_case
from ensemble_tagger.language.segment.memo import Memo
from ensemble_tagger.language.segment.phrases import APART, LONGEST_PHRASE, Phrases, Piece
from ensemble_tagger.language.segment.reading import Reading
from ensemble_tagger.language.segment.words import NO_BREAK, Flags, Numbers, Words

_TELLING_WORDS = 5  # fewer that all have capitals are likely a name
_UNMARKED, _TITLED = 1, 2
_UNMARKED_SIGN = "\t"  # before the key of a piece that was typed without its diacritics
_CERTAIN = 100.0
_REMEMBERED = 100_000

_Stretch = tuple[int, int, float]
"""Pieces that could be one word: one past the last, the first, and the log-odds."""


class Joiner:
    """Joins the pieces of the words that the language lists or the corpus suggests."""

    def __init__(self, language: Language, phrases: Phrases, read: Reading) -> None:
        self._phrases = phrases
        self._listed = {tuple(map(language.fold, phrase.split())) for phrase in language.spaced}
        self._listed_starts = {phrase[0] for phrase in self._listed}
        self._pieces: Memo[str, Piece] = Memo(lambda text: Piece.of(read(text)[0]), _REMEMBERED)
        self._folded: Memo[str, str] = Memo(lambda text: lower_case(language.normalise(text)), _REMEMBERED)

    def join(self, words: Words) -> Words:
        # Only a space joins, and only pieces that have their stretch of text to themselves.
        spaced = ~words.touches & (words.breaks == NO_BREAK)
        shared = np.pad(words.ends[:-1] > words.starts[1:], 1)
        spaced[1:-1] &= ~(shared[:-2] | shared[2:])
        stretches = [*self._suggested(words, spaced), *self._listed_in(words, spaced)] if len(words) else []
        return words.joined(list(_likeliest(stretches)), " ")

    def _suggested(self, words: Words, spaced: Flags) -> Iterator[_Stretch]:
        if not self._phrases.odds:
            return
        keys, kinds, ids = self._as_pieces(words)
        odds, long = self._phrases.odds, self._phrases.long
        if any(key.startswith(_UNMARKED_SIGN) for key in keys[len(words.types) :]):
            odds, long = self._with_unmarked.odds, self._with_unmarked.long
        before = np.where(
            spaced, np.concatenate([[APART], _gap_odds(odds, keys, kinds, ids), [APART]]), APART
        )
        gaps, pieces = before.tolist(), ids.tolist()
        for at in _promising(before):
            first, gain = at, 0.0
            while gaps[first] > APART and at - first < LONGEST_PHRASE - 1:
                gain += gaps[first]
                first -= 1
                if gain > 0 and (
                    first == at - 1
                    or " ".join([keys[piece] for piece in pieces[first : at + 1]]) in long
                    or {kinds[piece] for piece in pieces[first : at + 1]} == {"A"}
                ):
                    yield at + 1, first, gain

    def _as_pieces(self, words: Words) -> tuple[list[str], list[str], Numbers]:
        """The keys and kinds of the distinct pieces, and each word's number among them.

        Between two marks, words that lack all diacritics or all have capitals are other pieces than usual.
        """
        keys, kinds = map(list, zip(*map(self._pieces.__getitem__, words.types), strict=True))
        kind, is_ascii = np.array(kinds)[words.ids], np.fromiter(map(str.isascii, keys), np.bool_)[words.ids]
        has_letters = (kind != ".") & (kind != "0")
        clauses = ((kind == ".") | (words.breaks[:-1] != NO_BREAK)).cumsum()

        def throughout(holds: Flags, least: int) -> Flags:
            fails, fits = (np.bincount(clauses, has_letters & flags) for flags in (~holds, holds))
            is_so: Flags = ((fails == 0) & (fits >= least))[clauses] & has_letters
            return is_so

        typings = _TITLED * throughout(kind != "a", _TELLING_WORDS)
        if self._has_diacritics:
            typings += _UNMARKED * throughout(is_ascii, 2)
        ids, unusual = words.ids.copy(), typings.nonzero()[0]
        others, numbers = np.unique(ids[unusual] * 4 + typings[unusual], return_inverse=True)
        ids[unusual] = len(keys) + numbers
        for number, typing in (divmod(other, 4) for other in others.tolist()):
            keys.append(_UNMARKED_SIGN * (typing & _UNMARKED) + keys[number])
            kinds.append("a" if typing & _TITLED else kinds[number])
        return keys, kinds, ids

    @cached_property
    def _has_diacritics(self) -> bool:
        """Whether the corpus has them in most words, as Vietnamese does."""
        return sum(map(str.isascii, self._phrases.odds)) * 2 < len(self._phrases.odds)

    @cached_property
    def _with_unmarked(self) -> Phrases:
        """The corpus's odds, and for pieces without diacritics the mean of all that they may stand for."""

        def unmarked(pieces: str) -> str:
            return " ".join(_UNMARKED_SIGN + piece for piece in without_diacritics(pieces).split(" "))

        found = defaultdict(list)
        for context, odds in self._phrases.odds.items():
            found["_" + unmarked(context[1:]) if context[:1] == "_" else unmarked(context)].append(odds)
        means = {context: fmean(odds) for context, odds in found.items()}
        return Phrases(
            means | self._phrases.odds, self._phrases.long.union(map(unmarked, self._phrases.long))
        )

    def _listed_in(self, words: Words, spaced: Flags) -> Iterator[_Stretch]:
        if not self._listed:
            return
        folded = list(map(self._folded.__getitem__, words.types))
        opens = np.fromiter(map(self._listed_starts.__contains__, folded), np.bool_)
        for first in opens[words.ids].nonzero()[0].tolist():
            phrase = tuple(folded[piece] for piece in words.ids[first : first + LONGEST_PHRASE].tolist())
            for size in range(2, len(phrase) + 1):
                if phrase[:size] in self._listed and spaced[first + 1 : first + size].all():
                    yield first + size, first, _CERTAIN * size


def _gap_odds(
    odds: Mapping[str, float], keys: list[str], kinds: list[str], ids: Numbers
) -> NDArray[np.float64]:
    """The log-odds that each piece but the first is of one word with the piece before it."""
    pairs, numbers = np.unique(ids[:-1] * len(keys) + ids[1:], return_inverse=True)
    lefts, rights = np.divmod(pairs, len(keys))
    names, kind = np.unique(kinds, return_inverse=True)
    guesses = np.array([[odds.get(left + right, -_CERTAIN) for right in names] for left in names])[
        kind[lefts], kind[rights]
    ]
    guesses += np.array([odds.get(key + "_", 0.0) for key in keys])[lefts]
    guesses += np.array([odds.get("_" + key, 0.0) for key in keys])[rights]
    seen = map(
        " ".join,
        zip(map(keys.__getitem__, lefts.tolist()), map(keys.__getitem__, rights.tolist()), strict=True),
    )
    return np.fromiter(map(odds.get, seen, guesses.tolist()), np.float64, len(pairs))[numbers]


def _promising(gaps: NDArray[np.float64]) -> list[int]:
    """The pieces with which a stretch of good odds may end."""
    best = gaps = np.where(gaps > APART, gaps, -np.inf)
    for _ in range(LONGEST_PHRASE - 2):
        best = gaps + np.concatenate([[0], np.maximum(best[:-1], 0)])
    pieces: list[int] = (best > 0).nonzero()[0].tolist()
    return pieces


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
