"""Our own trainer for first-order models: averaged AdaGrad with feature dropout, a step for each sentence."""

from typing import Any, NamedTuple

import numpy as np

from ensemble_tagger.engine.decode import chain
from ensemble_tagger.engine.features.extraction import Features
from ensemble_tagger.engine.features.shortlist import Shortlist
from ensemble_tagger.engine.jit import Floats, Ints, inlined, kernel
from ensemble_tagger.engine.lanes import (
    LANES,
    Columns,
    blank_scores,
    lane_max,
    lane_sum,
    larger,
    list_above,
    load,
    padded_width,
    pick,
    put,
    spread,
    sqrt,
    store,
    used_width,
)
from ensemble_tagger.engine.train import losses

CRF, MAXENT, HINGE = range(3)

_NEGLIGIBLE = 2e-3  # a gradient that is not worth the memory traffic
_FIRST_SQUARE = 0.1
_WEIGHTS_PER_USE = 2  # with shortlists, the room that a feature gets for each time that it occurs
_FEWEST_WEIGHTS = 8
_MOST_OVERLAPPING_WEIGHTS = 16_000_000
# Knuth's 64-bit linear congruential generator, which draws the features to hide.
_NOISE_FACTOR, _NOISE_STEP = np.uint64(6364136223846793005), np.uint64(1442695040888963407)


class Recipe(NamedTuple):
    loss: int
    epochs: int
    rate: float
    dropout: float  # the share of a token's features hidden from each step
    margin: float = 0.0  # added to the score of every wrong tag
    hidden: int = 0  # units between the features and the tags; none for a linear model


class Weights(NamedTuple):
    """Padded matrices. Without a hidden layer, `output` is empty and `features` scores the tags.

    A linear model that scores shortlists has `starts`: see `overlapping_rows`.
    """

    features: Floats
    output: Floats
    transitions: Floats
    starts: Ints | None = None


class Parameters(NamedTuple):
    """A matrix of weights in training."""

    weights: Floats
    squares: Floats  # their summed squared gradients
    timed_steps: Floats  # each change times its time, from which the average over all times follows

    @classmethod
    def zeros(cls, rows: int, columns: int) -> "Parameters":
        return cls(*(np.zeros((rows, columns), np.float32) for _ in cls._fields))

    def averaged(self, steps: int) -> Floats:
        return self.weights - self.timed_steps / np.float32(max(steps, 1))


class Model(NamedTuple):
    """`Weights` in training, with the transitions also as the factors that decoding multiplies by."""

    features: Parameters
    output: Parameters
    transitions: Parameters
    factors: Floats


class Targets(NamedTuple):
    """What a model learns to say."""

    places: Ints  # where the right tag is in each token's row of scores
    initial: Floats  # the scores before any weight: one row for all tokens, or one for each


def train(
    features: Features,
    rows: int,
    runs: Ints,
    gold: Ints,
    tags: int,
    recipe: Recipe,
    seed: int,
    shortlist: Shortlist | None = None,
) -> Weights:
    """`runs` has the start and stop of each stretch of tagged tokens. Only a `shortlist`'s tags compete."""
    random = np.random.default_rng(seed)
    width, hidden = padded_width(tags), padded_width(recipe.hidden)
    targets, columns, starts, shape = Targets(gold, blank_scores(tags)), None, None, (rows, hidden or width)
    if shortlist:
        shortlist, places = shortlist.including(gold)
        targets, columns = Targets(places, shortlist.scores()), shortlist.columns
        if not hidden:
            starts = overlapping_rows(features, rows, tags)
            features, shape = moved(features, starts), (int(starts[-1]) + tags, 1)
    model = Model(
        features=Parameters.zeros(*shape),
        output=Parameters.zeros(hidden, width),
        transitions=Parameters.zeros(tags, width),
        factors=np.ones((tags, width), np.float32),
    )
    model.output.weights[:, :tags] = random.normal(0, (hidden or 1) ** -0.5, (hidden, tags))
    if hidden:
        model.features.weights[1:] = random.normal(0, 0.01, (rows - 1, hidden))
    recipe = recipe._replace(dropout=float(recipe.dropout))  # a whole number would compile another kernel
    for number in range(recipe.epochs):
        order, noise = runs[random.permutation(len(runs))], random.integers(1, 2**63, dtype=np.uint64)
        epoch(model, features, targets, columns, order, recipe, number * len(runs), noise)
    inputs, output, transitions = (part.averaged(recipe.epochs * len(runs)) for part in model[:3])
    return Weights(inputs, output, transitions, starts)


def overlapping_rows(features: Features, rows: int, tags: int) -> Ints:
    """Where each feature's weights start, in a matrix one cell wide that they run on through.

    A rare feature meets few of a large tagset's tags. So the next feature's row starts before its own ends,
    and their weights seldom collide. Row 0, which must stay zero, has a whole row to itself.
    """
    type_uses = np.bincount(features.ids, minlength=len(features.own_starts) - 1)
    uses = np.bincount(features.own, np.repeat(type_uses, np.diff(features.own_starts)), rows)
    uses += np.bincount(features.context.ravel(), minlength=rows)
    room = np.clip(uses * _WEIGHTS_PER_USE, _FEWEST_WEIGHTS, tags)
    room *= min(1, _MOST_OVERLAPPING_WEIGHTS / room.sum())
    room[0] = tags
    return np.cumsum([0, *np.ceil(room[:-1])], dtype=np.int32)


def moved(features: Features, starts: Ints) -> Features:
    """Features as the `overlapping_rows` that they start at."""
    context = _starts_of(features.context.ravel(), starts).reshape(features.context.shape)
    return features._replace(own=_starts_of(features.own, starts), context=context)


@kernel
def _starts_of(rows: Ints, starts: Ints) -> Ints:
    """`starts[rows]`, for which NumPy would first copy the rows as 64-bit numbers."""
    found = np.empty_like(rows)
    for index in range(len(rows)):
        found[index] = starts[np.uint32(rows[index])]
    return found


@kernel
def epoch(
    model: Model,
    features: Features,
    targets: Targets,
    columns: Columns,
    runs: Ints,
    recipe: Recipe,
    time: int,
    noise: np.uint64,
) -> None:
    """Take a step for each run of tokens. `time` counts the steps before, and `noise` seeds the dropout."""
    pair_gradient = np.zeros_like(model.factors)
    for run in range(len(runs)):
        start, stop = runs[run, 0], runs[run, 1]
        right, listed = targets.places[start:stop], columns
        if columns is not None:
            listed = columns[start:stop]
        rows, row_starts, noise = _drop_out(features, start, stop, recipe.dropout, noise)
        scores = np.empty((stop - start, targets.initial.shape[1]), np.float32)
        hidden = np.zeros((stop - start, len(model.output.weights)), np.float32)
        for token in range(stop - start):
            initial = min(start + token, len(targets.initial) - 1)
            for lane in range(0, scores.shape[1], LANES):
                store(scores, token, lane, load(targets.initial, initial, lane))
        if recipe.hidden:
            _add_weights(model.features.weights, rows, row_starts, recipe.dropout, hidden, None)
            scores = chain.project(hidden, model.output.weights, scores, listed)
        else:
            _add_weights(model.features.weights, rows, row_starts, recipe.dropout, scores, listed)
        for token in range(stop - start):
            scores[token, right[token]] -= recipe.margin

        if recipe.loss == CRF:
            gradient, pairs = losses.of_sequence(scores, right, model.factors, pair_gradient, listed)
        elif recipe.loss == MAXENT:
            gradient, pairs = losses.of_next_tags(
                scores, right, model.transitions.weights, pair_gradient, listed
            )
        else:
            gradient, pairs = losses.of_hinges(scores, right)

        if recipe.hidden:
            gradient = _step_output(model.output, hidden, gradient, listed, recipe.rate, time)
            _step_features(model.features, rows, row_starts, gradient, None, recipe.rate, time)
        else:
            _step_features(model.features, rows, row_starts, gradient, listed, recipe.rate, time)
        _step_transitions(model, pair_gradient, pairs, scores.shape[1], listed, recipe.rate, time)
        time += 1


@kernel
def _drop_out(
    features: Features, start: int, stop: int, dropout: float, noise: np.uint64
) -> tuple[Ints, Ints, np.uint64]:
    """The rows of the features that a run's tokens keep, where each token's start, and the next noise."""
    ids, own_starts, own, context = features
    capacity, threshold = 1, np.uint64(dropout * 2**32)
    for token in range(start, stop):
        capacity += own_starts[ids[token] + 1] - own_starts[ids[token]] + context.shape[1]
    rows, row_starts = np.empty(capacity, np.int32), np.zeros(stop - start + 1, np.int32)
    count = np.uint64(0)
    for token in range(start, stop):
        low, high = own_starts[ids[token]], own_starts[ids[token] + 1]
        for entry in range(low, high + context.shape[1]):
            rows[count] = own[entry] if entry < high else context[token, entry - high]
            noise = noise * _NOISE_FACTOR + _NOISE_STEP
            count += np.uint64((rows[count] != 0) & (noise >> np.uint64(32) >= threshold))
        row_starts[token - start + 1] = count
    return rows, row_starts, noise


@inlined
def _add_weights(
    weights: Floats, rows: Ints, row_starts: Ints, dropout: float, sums: Floats, columns: Columns
) -> None:
    boost = 1 / (1 - dropout)  # the features that are kept stand in for all
    for token in range(len(sums)):
        for lane in range(0, used_width(columns, token, sums.shape[1]), LANES):
            total = chain.sum_picked(
                weights, rows, row_starts[token], row_starts[token + 1], columns, token, lane
            )
            store(sums, token, lane, load(sums, token, lane) + total * boost)


@inlined
def _matters(gradient: Any) -> bool:
    return bool(lane_max(larger(gradient, gradient * -1.0)) > _NEGLIGIBLE)


@inlined
def _step(
    parameters: Parameters, cells: tuple[int, Columns, int, int], gradient: Any, rate: float, time: int
) -> None:
    """AdaGrad's step for eight weights. `cells` names them as `pick` does."""
    weights, squares, timed_steps = parameters
    row, columns, token, lane = cells
    summed = pick(squares, row, columns, token, lane) + gradient * gradient
    change = gradient * rate / sqrt(summed + _FIRST_SQUARE)
    put(squares, row, columns, token, lane, summed)
    put(weights, row, columns, token, lane, pick(weights, row, columns, token, lane) - change)
    put(timed_steps, row, columns, token, lane, pick(timed_steps, row, columns, token, lane) - change * time)


@inlined
def _step_features(
    parameters: Parameters,
    rows: Ints,
    row_starts: Ints,
    gradient: Floats,
    columns: Columns,
    rate: float,
    time: int,
) -> None:
    for token in range(len(gradient)):
        for lane in range(0, gradient.shape[1], LANES):
            change = load(gradient, token, lane)
            if _matters(change):
                for entry in range(np.uint64(row_starts[token]), np.uint64(row_starts[token + 1])):
                    _step(parameters, (rows[entry], columns, token, lane), change, rate, time)


@kernel
def _step_output(
    output: Parameters, hidden: Floats, gradient: Floats, columns: Columns, rate: float, time: int
) -> Floats:
    """Gives the gradient of the hidden layer."""
    back, active = np.zeros_like(hidden), np.empty(hidden.shape[1] + LANES, np.int32)
    weights = output.weights
    for token in range(len(hidden)):
        units = list_above(hidden, token, 0.0, active, 0)
        for lane in range(0, gradient.shape[1], LANES):
            change = load(gradient, token, lane)
            for index in range(units if _matters(change) else 0):
                unit = active[index]
                back[token, unit] += lane_sum(pick(weights, unit, columns, token, lane) * change)
                _step(output, (unit, columns, token, lane), change * hidden[token, unit], rate, time)
    return back


@inlined
def _step_transitions(
    model: Model, pair_gradient: Floats, pairs: Ints, width: int, columns: Columns, rate: float, time: int
) -> None:
    """A gradient that is too small to matter stays in `pair_gradient` until it has grown."""
    for pair in range(len(pairs)):
        tag, token = pairs[pair, 0], pairs[pair, 1]
        for lane in range(0, used_width(columns, token, width), LANES):
            change = pick(pair_gradient, tag, columns, token, lane)
            if _matters(change):
                _step(model.transitions, (tag, columns, token, lane), change, rate, time)
                weights = pick(model.transitions.weights, tag, columns, token, lane)
                put(model.factors, tag, columns, token, lane, chain.transition_factor(weights))
                put(pair_gradient, tag, columns, token, lane, spread(0.0))
