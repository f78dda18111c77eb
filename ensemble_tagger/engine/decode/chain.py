"""Scoring and decoding for every first-order model: CRF, MaxEnt, SVM and the small network.

Decoding multiplies probabilities and rescales at each token, so it never underflows. It follows only
the tags above a `beam` share of a token's total. Where a function takes `columns`, its rows hold each
token's shortlist of tags, or the whole tagset if that is None.
"""

from typing import Any

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from ensemble_tagger.engine.jit import Floats, Ints, inlined, kernel
from ensemble_tagger.engine.lanes import (
    LANES,
    Columns,
    exp,
    lane_sum,
    lanes_above,
    larger,
    list_above,
    load,
    normalise_row,
    pick,
    prefetch,
    row_max,
    softmax_row,
    spread,
    store,
    tag_at,
    used_width,
)

# A transition is never weaker than this, so that some path always survives.
_WEAKEST_TRANSITION = -25.0

GLOBAL = np.zeros((0, LANES), np.float32)


@inlined
def sum_rows(
    weights: Floats, rows: Ints, start: int, stop: int, base: Floats, row: int, out: Floats, at: int
) -> None:
    """Set `out[at]` to `base[row]` plus the weights of `rows[start:stop]`."""
    width = out.shape[1]
    # Two lanes at a time hide each other's delay. The last pair overlaps if the lanes are odd in number.
    for lane in range(0, width, 2 * LANES):
        next_lane = min(lane + LANES, width - LANES)
        first, second = load(base, row, lane), load(base, row, next_lane)
        for entry in range(np.uint64(start), np.uint64(stop)):
            first += load(weights, rows[entry], lane)
            second += load(weights, rows[entry], next_lane)
        store(out, at, lane, first)
        store(out, at, next_lane, second)


@kernel
def sum_weights(
    ids: Ints, own_starts: Ints, own: Ints, context: Ints, weights: Floats, initial: Floats
) -> Floats:
    """For each token, the one row of `initial` plus the weight rows of its features."""
    of_type = np.empty((len(own_starts) - 1, initial.shape[1]), np.float32)
    for word in range(len(of_type)):
        for entry in range(
            np.uint64(own_starts[word + 1]), np.uint64(own_starts[min(word + 2, len(of_type))])
        ):
            prefetch(weights, own[entry])
        sum_rows(weights, own, own_starts[word], own_starts[word + 1], initial, 0, of_type, word)
    sums = np.empty((len(ids), initial.shape[1]), np.float32)
    rows, templates = context.ravel(), context.shape[1]
    for token in range(len(ids)):
        for template in range(templates):
            prefetch(weights, context[min(token + 2, len(ids) - 1), template])
        sum_rows(weights, rows, token * templates, (token + 1) * templates, of_type, ids[token], sums, token)
    return sums


@inlined
def sum_picked(
    weights: Floats, rows: Ints, start: int, stop: int, columns: Columns, token: int, lane: int
) -> Any:
    """The weights of `rows[start:stop]` added up, for one lane of a token's tags."""
    total = spread(0.0)
    for entry in range(np.uint64(start), np.uint64(stop)):
        total += pick(weights, rows[entry], columns, token, lane)
    return total


@kernel
def sum_listed_weights(
    ids: Ints, own_starts: Ints, own: Ints, context: Ints, weights: Floats, initial: Floats, columns: Ints
) -> Floats:
    """`sum_weights` for each token's shortlist, with a row of `initial` for each token."""
    width, rows, templates = initial.shape[1], context.ravel(), context.shape[1]
    of_type = np.empty((len(own_starts) - 1, width), np.float32)
    summed_for = np.full(len(of_type), -1, np.int32)  # the token whose shortlist a type's row is for
    sums = initial.copy()
    for token in range(len(ids)):
        if columns[token, 1] == columns[token, 0]:  # one tag needs no score
            continue
        word = ids[token]
        stale = summed_for[word] < 0
        for place in range(0 if stale else width):
            stale |= columns[token, place] != columns[summed_for[word], place]
        summed_for[word] = token
        for lane in range(0, used_width(columns, token, width), LANES):
            if stale:
                total = sum_picked(weights, own, own_starts[word], own_starts[word + 1], columns, token, lane)
                store(of_type, word, lane, total)
            total = sum_picked(
                weights, rows, token * templates, (token + 1) * templates, columns, token, lane
            )
            store(sums, token, lane, load(sums, token, lane) + load(of_type, word, lane) + total)
    return sums


@inlined
def project_row(
    hidden: Floats, token: int, output: Floats, active: Ints, scores: Floats, columns: Columns
) -> None:
    """Add to a token's scores from its hidden layer, through a ReLU. `active` is room to work in."""
    count = list_above(hidden, token, 0.0, active, 0)
    for lane in range(0, used_width(columns, token, scores.shape[1]), LANES):
        total = load(scores, token, lane)
        for index in range(count):
            unit: Any = np.uint32(active[index])
            total += pick(output, unit, columns, token, lane) * hidden[token, unit]
        store(scores, token, lane, total)


@kernel
def project(hidden: Floats, output: Floats, initial: Floats, columns: Columns) -> Floats:
    """Scores from a hidden layer. `initial` has one row for all tokens, or one for each."""
    scores = np.empty((len(hidden), initial.shape[1]), np.float32)
    active = np.empty(len(output) + LANES, np.int32)
    for token in range(len(hidden)):
        for lane in range(0, scores.shape[1], LANES):
            store(scores, token, lane, load(initial, min(token, len(initial) - 1), lane))
        project_row(hidden, token, output, active, scores, columns)
    return scores


@kernel
def softmax(scores: Floats) -> Floats:
    """Turn each row into probabilities, in place."""
    for token in range(len(scores)):
        softmax_row(scores, token)
    return scores


@kernel
def highest(rows: Floats) -> Ints:
    """Where each row first has its highest value. NumPy's `argmax` is slow on short rows."""
    places = np.empty(len(rows), np.int32)
    for row in range(len(rows)):
        best, place = row_max(rows, row), 0
        for lane in range(rows.shape[1] - LANES, -1, -LANES):
            lower = int(np.int64(trailing_zeros(~lanes_above(best, load(rows, row, lane)))))
            place = lane + lower if lower < LANES else place
        places[row] = place
    return places


@inlined
def transition_factor(weight: Any) -> Any:
    return exp(larger(weight, _WEAKEST_TRANSITION))


def transition_factors(transitions: Floats) -> Floats:
    """What decoding multiplies by, from a padded matrix of previous tag × tag weights."""
    factors: Floats = np.exp(np.maximum(transitions - transitions.max(), _WEAKEST_TRANSITION))
    return factors


@kernel
def best_path(
    scores: Floats, offsets: Ints, factors: Floats, local: Floats, beam: float, columns: Columns = None
) -> Ints:
    """Viterbi's tags. `scores` is overwritten."""
    _, first, places, leaving = forward(
        softmax(scores), offsets, factors, local, beam, np.bool_(True), columns
    )
    return _trace_back(offsets, factors, first, places, leaving, columns)


@kernel
def marginals(
    scores: Floats, offsets: Ints, factors: Floats, local: Floats, beam: float, columns: Columns = None
) -> Floats:
    """Each token's probabilities, over all paths. `scores` is overwritten."""
    alpha, first, places, leaving = forward(
        softmax(scores), offsets, factors, local, beam, np.bool_(False), columns
    )
    return backward(scores, offsets, factors, alpha, first, places, leaving, columns)


@inlined
def _onward(factors: Floats, tag: int, weights: Floats, token: int, columns: Columns) -> np.float32:
    """The total weight of going on from a tag to any of a token's tags."""
    total = spread(0.0)
    for lane in range(0, used_width(columns, token, weights.shape[1]), LANES):
        total += pick(factors, tag, columns, token, lane) * load(weights, token, lane)
    result: np.float32 = lane_sum(total)
    return result


@kernel
def forward(
    emissions: Floats,
    offsets: Ints,
    factors: Floats,
    local: Floats,
    beam: float,
    best_only: bool | np.bool_,
    columns: Columns,
) -> tuple[Floats, Ints, Ints, Floats]:
    """The forward weights of each token, from rows that `softmax` has normalised.

    The tags followed from token `t` are at `places[first[t]:first[t + 1]]` in its row, and `leaving` has the
    weight that each passes on. A MaxEnt model normalises the next tag's probabilities for each of them, over
    `local`: the emissions before any tag was ruled out. Other models pass `GLOBAL`.
    """
    width = emissions.shape[1]
    alpha = np.zeros_like(emissions)
    first = np.zeros(len(emissions) + 1, np.int32)
    places = np.empty(len(emissions) * width + LANES, np.int32)
    leaving = np.empty(len(places), np.float32)
    choices = min(len(factors), width)
    least = np.float32(min(beam, 0.5 / choices))
    count = np.uint64(0)
    for sentence in range(len(offsets) - 1):
        start, stop = offsets[sentence], offsets[sentence + 1]
        low = count
        for token in range(start, stop):
            if len(local):
                for entry in range(low, count):
                    tag = tag_at(columns, token - 1, places[entry])
                    leaving[entry] /= _onward(factors, tag, local, token, columns) + np.float32(1e-30)
            for lane in range(0, used_width(columns, token, width), LANES):
                total = spread(token == start)
                for entry in range(low, count):
                    tag = tag_at(columns, token - 1, places[entry])
                    step = pick(factors, tag, columns, token, lane) * leaving[entry]
                    total = larger(total, step) if best_only else total + step
                store(alpha, token, lane, total * load(emissions, token, lane))
            normalise_row(alpha, token)
            low, count = count, np.uint64(list_above(alpha, token, least, places, np.int64(count)))
            first[token + 1] = count
            for entry in range(low, count):
                places[entry] = min(places[entry], choices - 1)  # never padding, whatever the weights
                leaving[entry] = alpha[token, np.uint64(places[entry])]
    return alpha, first, places, leaving


@kernel
def _trace_back(
    offsets: Ints, factors: Floats, first: Ints, places: Ints, leaving: Floats, columns: Columns
) -> Ints:
    path = np.zeros(len(first) - 1, np.int32)
    for sentence in range(len(offsets) - 1):
        following = -1
        for token in range(offsets[sentence + 1] - 1, offsets[sentence] - 1, -1):
            best, chosen = np.float32(-1), 0
            for entry in range(np.uint64(first[token]), np.uint64(first[token + 1])):
                tag, weight = tag_at(columns, token, places[entry]), leaving[entry]
                if following >= 0:
                    weight *= factors[np.uint64(tag), np.uint64(following)]
                best, chosen = max(best, weight), tag if weight > best else chosen
            path[token] = following = chosen
    return path


@kernel
def backward(
    emissions: Floats,
    offsets: Ints,
    factors: Floats,
    alpha: Floats,
    first: Ints,
    places: Ints,
    leaving: Floats,
    columns: Columns,
) -> Floats:
    """Turn `alpha` into marginals, in place.

    `emissions` becomes what arrives at each token from the right, scaled so that the probability of a pair of
    tags is `leaving[previous] * factors[previous, tag] * emissions[token, tag]`.
    """
    width = emissions.shape[1]
    beta = np.zeros((1, width), np.float32)
    for sentence in range(len(offsets) - 1):
        start, stop = offsets[sentence], offsets[sentence + 1]
        for token in range(stop - 1, start, -1):
            total = np.float32(1e-36)
            for entry in range(np.uint64(first[token - 1]), np.uint64(first[token])):
                tag = tag_at(columns, token - 1, places[entry])
                joint = leaving[entry] * _onward(factors, tag, emissions, token, columns)
                beta[0, np.uint64(places[entry])] = joint
                total += joint
            scale = np.float32(1) / total
            for lane in range(0, width, LANES):
                marginal = load(beta, 0, lane) * scale
                ratio = marginal / (load(alpha, token - 1, lane) + 1e-30)
                store(emissions, token, lane, load(emissions, token, lane) * scale)
                store(emissions, token - 1, lane, load(emissions, token - 1, lane) * ratio)
                store(alpha, token - 1, lane, marginal)
                store(beta, 0, lane, spread(0.0))
    return alpha
