"""Words that hold spaces, as most Vietnamese ones do."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, Self

from ensemble_tagger.language.segment.atoms import starts_word
from ensemble_tagger.language.segment.multiword import form_key

LONGEST_PHRASE = 6
_DIGIT = re.compile(r"\d")
# Chosen on the dev split of vi_vtb.
_SIDE_SMOOTHING = 2.0
_PAIR_SMOOTHING = 0.2
_SIDE_WEIGHT = 0.7
_BIAS = 0.4
APART = -3.0


class Piece(NamedTuple):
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
        pieces = {word: [Piece.of(piece) for piece in word.split()] for word in words}
        inside: Counter[tuple[Piece, Piece]] = Counter()
        for word, count in words.items():
            for gap in pairwise(pieces[word]):
                inside[gap] += count
        between = Counter(
            (pieces[left][-1], pieces[right][0])
            for sentence in sentences
            for left, right in pairwise(sentence)
        )
        long = {
            " ".join(key for key, _ in word) for word in pieces.values() if 2 < len(word) <= LONGEST_PHRASE
        }
        return cls(_learn_odds(inside, between), frozenset(long))


def _learn_odds(
    inside: Counter[tuple[Piece, Piece]], between: Counter[tuple[Piece, Piece]]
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
        guess = odds[kinds] + odds[left_side] + odds[right_side] if kinds in odds else APART
        if joined[pair] or guess > 0:
            odds[pair] = _log_odds(joined[pair], seen[pair], guess, _PAIR_SMOOTHING)
    return {context: round(value, 2) for context, value in odds.items()}
