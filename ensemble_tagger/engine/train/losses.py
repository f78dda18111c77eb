"""The gradients of the trainer's losses, for one run of tokens.

Each function takes the tokens' scores, which it overwrites, and the places of the right tags among them.
It gives the gradient of the scores. That of the transitions is added to `pair_gradient`, and the function
also gives pairs that say where: a tag, which names a row, and the token whose tags come after it.
"""

from typing import Any

import numpy as np

from ensemble_tagger.engine.decode import chain
from ensemble_tagger.engine.jit import Floats, Ints, inlined, kernel
from ensemble_tagger.engine.lanes import (
    LANES,
    Columns,
    larger,
    load,
    pick,
    put,
    softmax_row,
    store,
    tag_at,
    used_width,
)

_BEAM = 1e-4


@kernel
def of_sequence(
    scores: Floats, right: Ints, factors: Floats, pair_gradient: Floats, columns: Columns
) -> tuple[Floats, Ints]:
    """A CRF's loss: minus the log probability of the whole sequence of right tags."""
    offsets = np.zeros(2, np.int32)
    offsets[1] = len(scores)
    alpha, first, places, leaving = chain.forward(
        chain.softmax(scores), offsets, factors, scores[:0], _BEAM, np.bool_(False), columns
    )
    gradient = chain.backward(scores, offsets, factors, alpha, first, places, leaving, columns)
    pairs, count = np.empty((first[-1] + len(scores), 2), np.int32), 0
    for token in range(len(scores)):
        gradient[token, right[token]] -= 1
        if token == 0:
            continue
        tag = tag_at(columns, token - 1, right[token - 1])
        pair_gradient[tag, tag_at(columns, token, right[token])] -= 1
        pairs[count, 0], pairs[count, 1] = tag, token
        count += 1
        for entry in range(first[token - 1], first[token]):
            tag = tag_at(columns, token - 1, places[entry])
            pairs[count, 0], pairs[count, 1] = tag, token
            count += 1
            for lane in range(0, used_width(columns, token, scores.shape[1]), LANES):
                joint = pick(factors, tag, columns, token, lane) * load(scores, token, lane) * leaving[entry]
                _add(pair_gradient, tag, columns, token, lane, joint)
    return gradient, pairs[:count]


@kernel
def of_next_tags(
    scores: Floats, right: Ints, transitions: Floats, pair_gradient: Floats, columns: Columns
) -> tuple[Floats, Ints]:
    """MaxEnt's loss: minus the log probability of each right tag, given the right tag before it."""
    pairs = np.empty((len(scores) - 1, 2), np.int32)
    for token in range(len(scores)):
        width = used_width(columns, token, scores.shape[1]) if token else 0
        tag = tag_at(columns, token - 1, right[token - 1]) if token else 0
        for lane in range(0, width, LANES):
            store(
                scores, token, lane, load(scores, token, lane) + pick(transitions, tag, columns, token, lane)
            )
        softmax_row(scores, token)
        scores[token, right[token]] -= 1
        for lane in range(0, width, LANES):
            _add(pair_gradient, tag, columns, token, lane, load(scores, token, lane))
        if token:
            pairs[token - 1, 0], pairs[token - 1, 1] = tag, token
    return scores, pairs


@kernel
def of_hinges(scores: Floats, right: Ints) -> tuple[Floats, Ints]:
    """Half the squared hinge loss of each tag against the rest, as in LinearSVC. It has no transitions."""
    for token in range(len(scores)):
        score = scores[token, right[token]]
        for lane in range(0, scores.shape[1], LANES):
            store(scores, token, lane, larger(load(scores, token, lane) + 1.0, 0.0))
        scores[token, right[token]] = min(score - 1, 0)
    return scores, np.empty((0, 2), np.int32)


@inlined
def _add(matrix: Floats, row: int, columns: Columns, token: int, lane: int, values: Any) -> None:
    put(matrix, row, columns, token, lane, pick(matrix, row, columns, token, lane) + values)
