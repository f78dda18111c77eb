"""Scoring and decoding for every first-order model: CRF, MaxEnt, SVM and the small network.

Decoding multiplies probabilities and rescales at each token, so it never underflows. It follows only
the tags above a `beam` share of a token's total, so a large tagset costs little more than a small one.
"""

from typing import Any

import numpy as np

from ensemble_tagger.engine.jit import Floats, Ints, inlined, kernel
from ensemble_tagger.engine.lanes import (
    LANES,
    exp,
    lane_sum,
    larger,
    list_above,
    load,
    normalise_row,
    prefetch,
    softmax_row,
    spread,
    store,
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
def project_row(
    hidden: Floats, row: int, output: Floats, initial: Floats, active: Ints, scores: Floats
) -> int:
    """Score one token from its hidden layer, through a ReLU. Returns how many units are `active`."""
    count = list_above(hidden, row, 0.0, active, 0)
    for lane in range(0, scores.shape[1], LANES):
        total = load(initial, 0, lane)
        for index in range(count):
            total += load(output, active[index], lane) * hidden[row, active[index]]
        store(scores, row, lane, total)
    return count


@kernel
def project(hidden: Floats, output: Floats, initial: Floats) -> Floats:
    scores = np.empty((len(hidden), initial.shape[1]), np.float32)
    active = np.empty(len(output) + LANES, np.int32)
    for token in range(len(hidden)):
        project_row(hidden, token, output, initial, active, scores)
    return scores


@kernel
def softmax(scores: Floats) -> Floats:
    """Turn each row into probabilities, in place."""
    for token in range(len(scores)):
        softmax_row(scores, token)
    return scores


@inlined
def transition_factor(weight: Any) -> Any:
    return exp(larger(weight, _WEAKEST_TRANSITION))


def transition_factors(transitions: Floats) -> Floats:
    """What decoding multiplies by, from a padded matrix of previous tag × tag weights."""
    factors: Floats = np.exp(np.maximum(transitions - transitions.max(), _WEAKEST_TRANSITION))
    return factors


@inlined
def _dot(left: Floats, left_row: int, right: Floats, right_row: int) -> np.float32:
    total = spread(0.0)
    for lane in range(0, right.shape[1], LANES):
        total += load(left, left_row, lane) * load(right, right_row, lane)
    result: np.float32 = lane_sum(total)
    return result


@kernel
def forward(
    emissions: Floats, offsets: Ints, factors: Floats, local: Floats, beam: float, best_only: bool | np.bool_
) -> tuple[Floats, Ints, Ints, Floats]:
    """The forward weights of each token, from rows that `softmax` has normalised.

    The tags followed from token `t` are `tags[first[t]:first[t + 1]]`, and `leaving` has the weight that each
    passes on. A MaxEnt model normalises the next tag's probabilities for each of them, over `local`: the
    emissions before any tag was ruled out. Other models pass `GLOBAL`.
    """
    width = emissions.shape[1]
    alpha = np.empty_like(emissions)
    first = np.zeros(len(emissions) + 1, np.int32)
    tags = np.empty(len(emissions) * width + LANES, np.int32)
    leaving = np.empty(len(tags), np.float32)
    least = np.float32(min(beam, 0.5 / len(factors)))
    count = np.uint64(0)
    for sentence in range(len(offsets) - 1):
        start, stop = offsets[sentence], offsets[sentence + 1]
        for token in range(start, stop):
            low = np.uint64(first[token - 1]) if token > start else count
            if len(local):
                for entry in range(low, count):
                    leaving[entry] /= _dot(factors, tags[entry], local, token) + np.float32(1e-30)
            for lane in range(0, width, LANES):
                total = spread(token == start)
                for entry in range(low, count):
                    step = load(factors, tags[entry], lane) * leaving[entry]
                    total = larger(total, step) if best_only else total + step
                store(alpha, token, lane, total * load(emissions, token, lane))
            normalise_row(alpha, token)
            first[token + 1] = list_above(alpha, token, least, tags, np.int64(count))
            for entry in range(count, np.uint64(first[token + 1])):
                tags[entry] = min(tags[entry], len(factors) - 1)  # never padding, whatever the weights
                leaving[entry] = alpha[token, np.uint64(tags[entry])]
            count = np.uint64(first[token + 1])
    return alpha, first, tags, leaving


@kernel
def best_path(scores: Floats, offsets: Ints, factors: Floats, local: Floats, beam: float) -> Ints:
    """Viterbi's tags. `scores` is overwritten."""
    _, first, tags, leaving = forward(softmax(scores), offsets, factors, local, beam, np.bool_(True))
    path = np.zeros(len(first) - 1, np.int32)
    for sentence in range(len(offsets) - 1):
        last = offsets[sentence + 1] - 1
        for token in range(last, offsets[sentence] - 1, -1):
            best = np.float32(-1)
            for entry in range(first[token], first[token + 1]):
                weight = leaving[entry] * (
                    factors[tags[entry], path[token + 1]] if token < last else np.float32(1)
                )
                if weight > best:
                    best, path[token] = weight, tags[entry]
    return path


@kernel
def backward(
    emissions: Floats, offsets: Ints, factors: Floats, alpha: Floats, first: Ints, tags: Ints, leaving: Floats
) -> Floats:
    """Turn `alpha` into marginals, in place.

    `emissions` becomes what arrives at each token from the right, scaled so that the probability of a pair of
    tags is `leaving[previous] * factors[previous, tag] * emissions[token, tag]`.
    """
    width = emissions.shape[1]
    beta = np.empty((1, width), np.float32)
    for sentence in range(len(offsets) - 1):
        start, stop = offsets[sentence], offsets[sentence + 1]
        for token in range(stop - 1, start, -1):
            total = np.float32(1e-36)
            for lane in range(0, width, LANES):
                store(beta, 0, lane, spread(0.0))
            for entry in range(first[token - 1], first[token]):
                joint = leaving[entry] * _dot(factors, tags[entry], emissions, token)
                beta[0, tags[entry]] = joint
                total += joint
            scale = np.float32(1) / total
            for lane in range(0, width, LANES):
                marginal = load(beta, 0, lane) * scale
                ratio = marginal / (load(alpha, token - 1, lane) + 1e-30)
                store(emissions, token, lane, load(emissions, token, lane) * scale)
                store(emissions, token - 1, lane, load(emissions, token - 1, lane) * ratio)
                store(alpha, token - 1, lane, marginal)
    return alpha


@kernel
def marginals(scores: Floats, offsets: Ints, factors: Floats, local: Floats, beam: float) -> Floats:
    """Each token's probabilities, over all paths. `scores` is overwritten."""
    alpha, first, tags, leaving = forward(softmax(scores), offsets, factors, local, beam, np.bool_(False))
    return backward(scores, offsets, factors, alpha, first, tags, leaving)
