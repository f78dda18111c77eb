"""Our own trainer for first-order models: averaged AdaGrad with feature dropout.

A row of parameters holds three blocks side by side: the weights, their summed squared gradients, and the
time-weighted steps from which the average over all updates follows.
"""

from typing import Any, NamedTuple

import numpy as np

from ensemble_tagger.engine.decode import chain
from ensemble_tagger.engine.features.extraction import Features
from ensemble_tagger.engine.jit import Floats, Ints, inlined, kernel
from ensemble_tagger.engine.lanes import (
    LANES,
    blank_scores,
    lane_max,
    lane_sum,
    larger,
    list_above,
    load,
    padded_width,
    softmax_row,
    spread,
    sqrt,
    store,
)

CRF, MAXENT, HINGE = range(3)

_BEAM = 1e-4
_NEGLIGIBLE = 2e-3  # a gradient that is not worth the memory traffic
_FIRST_SQUARE = 0.1


class Recipe(NamedTuple):
    loss: int
    epochs: int
    rate: float
    dropout: float  # the share of a token's features hidden from each step
    margin: float = 0.0  # added to the score of every wrong tag
    hidden: int = 0  # units between the features and the tags; none for a linear model


class Weights(NamedTuple):
    """Padded matrices. Without a hidden layer, `output` is empty and `features` scores the tags."""

    features: Floats
    output: Floats
    transitions: Floats


def train(
    features: Features, rows: int, runs: Ints, gold: Ints, tags: int, recipe: Recipe, seed: int
) -> Weights:
    """`runs` has the start and stop of each stretch of tagged tokens."""
    random = np.random.default_rng(seed)
    width, hidden = padded_width(tags), padded_width(recipe.hidden)
    inputs, output, transitions = (
        np.zeros((count, 3 * columns), np.float32)
        for count, columns in ((rows, hidden or width), (hidden, width), (tags, width))
    )
    output[:, :tags] = random.normal(0, (hidden or 1) ** -0.5, (hidden, tags))
    if hidden:
        inputs[1:, :hidden] = random.normal(0, 0.01, (rows - 1, hidden))
    factors = np.ones((tags, width), np.float32)
    steps = 0
    for _ in range(recipe.epochs):
        order, noise = runs[random.permutation(len(runs))], random.integers(1, 2**63, dtype=np.uint64)
        _epoch(
            *features, order, gold, inputs, output, transitions, factors, blank_scores(tags),
            recipe.loss, float(recipe.rate), float(recipe.dropout), float(recipe.margin), steps, noise,
        )  # fmt: skip
        steps += len(runs)

    def averaged(parameters: Floats) -> Floats:
        weights, _, timed_steps = np.split(parameters, 3, axis=1)
        return weights - timed_steps / np.float32(max(steps, 1))

    return Weights(averaged(inputs), averaged(output), averaged(transitions))


@inlined
def _step(parameters: Floats, row: int, lane: int, gradient: Any, rate: float, time: int) -> None:
    block = parameters.shape[1] // 3
    squares = load(parameters, row, block + lane) + gradient * gradient
    change = gradient * rate / sqrt(squares + _FIRST_SQUARE)
    store(parameters, row, lane, load(parameters, row, lane) - change)
    store(parameters, row, block + lane, squares)
    store(parameters, row, 2 * block + lane, load(parameters, row, 2 * block + lane) - change * time)


@inlined
def _matters(gradient: Any) -> bool:
    return bool(lane_max(larger(gradient, gradient * -1.0)) > _NEGLIGIBLE)


@inlined
def _next_noise(noise: np.uint64) -> np.uint64:
    return noise * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)


@kernel
def _sequence_gradient(
    scores: Floats, gold: Ints, factors: Floats, pair_gradient: Floats, touched: Ints
) -> Floats:
    """The CRF loss's gradient for one run's scores; that of the transitions is added to `pair_gradient`."""
    offsets = np.zeros(2, np.int32)
    offsets[1] = len(scores)
    chain.softmax(scores)
    alpha, first, tags, leaving = chain.forward(scores, offsets, factors, scores[:0], _BEAM, np.bool_(False))
    gradient = chain.backward(scores, offsets, factors, alpha, first, tags, leaving)
    for token in range(len(scores)):
        gradient[token, gold[token]] -= 1
        if token:
            pair_gradient[gold[token - 1], gold[token]] -= 1
            touched[gold[token - 1]] = 1
            for entry in range(first[token - 1], first[token]):
                tag = tags[entry]
                touched[tag] = 1
                for lane in range(0, scores.shape[1], LANES):
                    pairs = load(factors, tag, lane) * load(scores, token, lane) * leaving[entry]
                    store(pair_gradient, tag, lane, load(pair_gradient, tag, lane) + pairs)
    return gradient


@kernel
def _local_gradient(
    scores: Floats, gold: Ints, transitions: Floats, pair_gradient: Floats, touched: Ints
) -> Floats:
    """The same for MaxEnt, where the true previous tag is one more feature."""
    for token in range(len(scores)):
        for lane in range(0, scores.shape[1] if token else 0, LANES):
            store(scores, token, lane, load(scores, token, lane) + load(transitions, gold[token - 1], lane))
        softmax_row(scores, token)
        scores[token, gold[token]] -= 1
        if token:
            tag = gold[token - 1]
            touched[tag] = 1
            for lane in range(0, scores.shape[1], LANES):
                store(pair_gradient, tag, lane, load(pair_gradient, tag, lane) + load(scores, token, lane))
    return scores


@kernel
def _hinge_gradient(scores: Floats, gold: Ints) -> Floats:
    """The squared hinge loss of each tag against the rest, as in LinearSVC."""
    for token in range(len(scores)):
        right = scores[token, gold[token]]
        for lane in range(0, scores.shape[1], LANES):
            store(scores, token, lane, larger(load(scores, token, lane) + 1.0, 0.0))
        scores[token, gold[token]] = min(right - 1, 0)
    return scores


@kernel
def _epoch(
    ids: Ints,
    own_starts: Ints,
    own: Ints,
    context: Ints,
    runs: Ints,
    gold: Ints,
    inputs: Floats,
    output: Floats,
    transitions: Floats,
    factors: Floats,
    blank: Floats,
    loss: int,
    rate: float,
    dropout: float,
    margin: float,
    time: int,
    noise: np.uint64,
) -> None:
    width, inner, layered = blank.shape[1], inputs.shape[1] // 3, len(output) > 0
    threshold, boost = np.uint64(dropout * 2**32), 1 / (1 - dropout)
    pair_gradient = np.zeros((len(factors), width), np.float32)
    touched = np.zeros(len(factors), np.int32)
    active = np.empty(inner + LANES, np.int32)
    back = np.zeros((1, inner), np.float32)
    for run in range(len(runs)):
        start, length = runs[run, 0], runs[run, 1] - runs[run, 0]
        targets = gold[start : start + length]
        capacity = 1
        for token in range(start, start + length):
            capacity += own_starts[ids[token] + 1] - own_starts[ids[token]] + context.shape[1]
        rows, row_starts = np.empty(capacity, np.int32), np.zeros(length + 1, np.int32)
        sums, scores = np.empty((length, inner), np.float32), np.empty((length, width), np.float32)
        count = 0
        for at in range(length):
            low, high = own_starts[ids[start + at]], own_starts[ids[start + at] + 1]
            for entry in range(low, high + context.shape[1]):
                rows[count] = own[entry] if entry < high else context[start + at, entry - high]
                noise = _next_noise(noise)
                count += (rows[count] != 0) & (noise >> np.uint64(32) >= threshold)
            row_starts[at + 1] = count
            for lane in range(0, inner, LANES):
                total = spread(0.0)
                for entry in range(row_starts[at], count):
                    total += load(inputs, rows[entry], lane)
                store(sums, at, lane, total * boost)
            if layered:
                chain.project_row(sums, at, output, blank, active, scores)
            for lane in range(0, width, LANES):
                score = load(scores, at, lane) if layered else load(sums, at, lane) + load(blank, 0, lane)
                store(scores, at, lane, score)
            scores[at, targets[at]] -= margin

        if loss == CRF:
            gradient = _sequence_gradient(scores, targets, factors, pair_gradient, touched)
        elif loss == MAXENT:
            gradient = _local_gradient(scores, targets, transitions, pair_gradient, touched)
        else:
            gradient = _hinge_gradient(scores, targets)

        for at in range(length):
            if layered:
                units = -1
                for lane in range(0, width, LANES):
                    change = load(gradient, at, lane)
                    if not _matters(change):
                        continue
                    if units < 0:
                        units = list_above(sums, at, 0.0, active, 0)
                        back[:] = 0
                    for unit in active[:units]:
                        back[0, unit] += lane_sum(load(output, unit, lane) * change)
                        _step(output, unit, lane, change * sums[at, unit], rate, time)
                if units < 0:
                    continue
            for lane in range(0, inner, LANES):
                change = load(back, 0, lane) if layered else load(gradient, at, lane)
                if _matters(change):
                    for entry in range(row_starts[at], row_starts[at + 1]):
                        _step(inputs, rows[entry], lane, change, rate, time)
        for tag in range(len(factors)):
            for lane in range(0, width if touched[tag] else 0, LANES):
                _step(transitions, tag, lane, load(pair_gradient, tag, lane), rate, time)
                store(factors, tag, lane, chain.transition_factor(load(transitions, tag, lane)))
                store(pair_gradient, tag, lane, spread(0.0))
            touched[tag] = 0
        time += 1
