"""Words that hold spaces, as most Vietnamese ones do."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple, Self

from ensemble_tagger.language.language import Language
from ensemble_tagger.language.normaliser import lower_case
from ensemble_tagger.language.segment.cutter import Cut
from ensemble_tagger.language.segment.multiword import form_key
from ensemble_tagger.language.segment.tokenizer import starts_word

_LONGEST_PHRASE = 6
_DIGIT = re.compile(r"\d")
# Chosen on the dev split of vi_vtb.
_SIDE_SMOOTHING = 2.0
_PAIR_SMOOTHING = 0.2
_SIDE_WEIGHT = 0.7
_BIAS = 0.4
_APART = -3.0
_CERTAIN = 100.0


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

    def __init__(self, language: Language, phrases: Phrases) -> None:
        self._odds = phrases.odds
        self._long = phrases.long
        self._listed = {tuple(map(language.fold, phrase.split())) for phrase in language.spaced}
        self._listed_starts = {phrase[0] for phrase in self._listed}

        @lru_cache(maxsize=50_000)
        def describe(text: str) -> tuple[str, str, float, float, str]:
            key, kind = _Piece.of(text)
            left, right = self._odds.get(key + "_", 0.0), self._odds.get("_" + key, 0.0)
            return key, kind, left, right, lower_case(language.normalise(text)) if self._listed else ""

        self._describe = describe

    def join(self, cut: Cut, line: str, offset: int) -> Cut:
        words = cut.words
        texts = [word for word, _, _ in words]
        joined, done = [], 0
        for first, end in sorted(self._likeliest(texts)):
            start, stop = words[first][1], words[end - 1][2]
            if line[start - offset : stop - offset].split() == texts[first:end]:
                joined += [*words[done:first], (" ".join(texts[first:end]), start, stop)]
                done = end
        return Cut.of([*joined, *words[done:]]) if done else cut

    def _likeliest(self, texts: Sequence[str]) -> Iterator[tuple[int, int]]:
        """The stretches that do not overlap and have the highest odds in all."""
        best: dict[int, tuple[int, int]] = {}
        score, last = 0.0, 0
        reached: list[tuple[float, int]] = []
        for end, first, gain in sorted(self._stretches(texts)):
            reached += [(score, last)] * (end - len(reached))
            if (total := reached[first][0] + gain) > score:
                best[end] = (first, reached[first][1])
                score, last = total, end
        while last:
            first, earlier = best[last]
            yield first, last
            last = earlier

    def _stretches(self, texts: Sequence[str]) -> Iterator[tuple[int, int, float]]:
        """(One past the last piece, the first piece, log-odds) for each stretch that could be a word."""
        if not texts:
            return
        keys, kinds, lefts, rights, folded = zip(*map(self._describe, texts), strict=True)
        odds, gaps = self._odds, [_APART]
        for at in range(1, len(texts)):
            gap = odds.get(f"{keys[at - 1]} {keys[at]}")
            if gap is None:
                gap = odds.get(kinds[at - 1] + kinds[at], -_CERTAIN) + lefts[at - 1] + rights[at]
            gaps.append(gap)
            first, gain = at, 0.0
            while gaps[first] > _APART and at - first < _LONGEST_PHRASE - 1:
                gain += gaps[first]
                first -= 1
                if gain > 0 and (
                    first == at - 1
                    or " ".join(keys[first : at + 1]) in self._long
                    or set(kinds[first : at + 1]) == {"A"}
                ):
                    yield at + 1, first, gain
        for first, piece in enumerate(folded if self._listed else ()):
            if piece in self._listed_starts:
                for end in range(first + 2, min(first + _LONGEST_PHRASE, len(texts)) + 1):
                    if folded[first:end] in self._listed:
                        yield end, first, _CERTAIN * (end - first)
