"""Greedy tagging from tables of n-gram contexts."""

import numpy as np

from ensemble_tagger.engine.jit import Ints, Keys, kernel
from ensemble_tagger.engine.keys import combine, find


@kernel
def context_key(order: int, word: np.uint64, first: int, second: int) -> np.uint64:
    """The key of a word after two tags (-1 before the sentence), as far as `order` sees them."""
    return combine(combine(word, second + 2 if order > 1 else 0), first + 2 if order > 2 else 0)


@kernel
def back_off(words: Keys, offsets: Ints, slots: Keys, answers: Ints, tags: Ints) -> Ints:
    """Fill each -1 in `tags` with the answer of the longest context in the table, or else `answers[0]`."""
    for sentence in range(len(offsets) - 1):
        first = second = -1
        for token in range(offsets[sentence], offsets[sentence + 1]):
            row, order = 0, 3
            while row == 0 and order > 0:
                row = find(slots, context_key(order, words[token], first, second))
                order -= 1
            if tags[token] < 0:
                tags[token] = answers[row]
            first, second = second, tags[token]
    return tags
