"""Choosing among a few candidates for each item, where the classes are too many to score them all.

A candidate's score is the weights of its clues, plus the product of its class's vector and the item's.
"""

from typing import Any, NamedTuple

import numpy as np

from ensemble_tagger.engine.jit import Floats, Ints, inlined, kernel
from ensemble_tagger.engine.lanes import LANES, lane_sum, larger, load, spread, store


class Choices(NamedTuple):
    """Item `i` chooses among the candidates from `starts[groups[i]]` up to `starts[groups[i] + 1]`.

    Each candidate has a class, and a row of `clues` that index the clues' weights.
    """

    groups: Ints
    starts: Ints
    classes: Ints
    clues: Ints


@inlined
def activate(sums: Floats, row: int) -> None:
    """The first half of the units pass through a ReLU. The others stay linear, and so remember more."""
    for lane in range(0, sums.shape[1] // (2 * LANES) * LANES, LANES):
        store(sums, row, lane, larger(load(sums, row, lane), 0.0))


@inlined
def dot(left: Floats, left_row: Any, right: Floats, right_row: Any) -> np.float32:
    """Over the columns of `left`."""
    total = spread(0.0)
    for lane in range(0, left.shape[1], LANES):
        total += load(left, left_row, lane) * load(right, right_row, lane)
    result: np.float32 = lane_sum(total)
    return result


@kernel
def choose(choices: Choices, clue_weights: Floats, sums: Floats, vectors: Floats) -> tuple[Ints, Floats]:
    """Each item's best candidate, or -1 if it has none, and that one's probability. `sums` is overwritten."""
    groups, starts, classes, clues = choices
    of_clues = np.zeros(len(classes), np.float32)
    for candidate in range(len(classes)):
        for clue in range(clues.shape[1]):
            of_clues[candidate] += clue_weights[clues[candidate, clue]]
    best, shares = np.full(len(groups), -1, np.int32), np.zeros(len(groups), np.float32)
    scores = np.empty(len(classes), np.float32)
    for item in range(len(groups)):
        start, stop = starts[groups[item]], starts[groups[item] + 1]
        if stop - start < 2:
            best[item], shares[item] = start if stop > start else -1, stop - start
            continue
        activate(sums, item)
        best[item] = start
        for candidate in range(start, stop):
            scores[candidate] = of_clues[candidate] + dot(sums, item, vectors, classes[candidate])
            if scores[candidate] > scores[best[item]]:
                best[item] = candidate
        total = np.float32(0)
        for candidate in range(start, stop):
            gap = scores[candidate] - scores[best[item]]
            total += np.exp(gap) if gap > -10 else np.float32(0)
        shares[item] = 1 / max(total, np.float32(1))
    return best, shares


@kernel
def plausible(
    probabilities: Floats, types: Ints, lists: Ints, list_starts: Ints, listed: Ints, least: float
) -> tuple[Ints, Ints, Floats]:
    """For each pair of a word type and a list of classes, those with at least this share of the list's best.

    Gives where each pair's classes start, the classes, and their shares of the list's probability.
    """
    room = 0
    for each in lists:
        room += list_starts[each + 1] - list_starts[each]
    starts = np.zeros(len(types) + 1, np.int32)
    classes, shares = np.empty(room, np.int32), np.empty(room, np.float32)
    size = 0
    for pair in range(len(types)):
        own, row = listed[list_starts[lists[pair]] : list_starts[lists[pair] + 1]], probabilities[types[pair]]
        best, total = np.float32(0), np.float32(1e-30)
        for each in own:
            best, total = max(best, row[each]), total + row[each]
        for each in own:
            classes[size], shares[size] = each, row[each] / total
            size += row[each] >= best * least
        starts[pair + 1] = size
    return starts, classes[:size], shares[:size]
