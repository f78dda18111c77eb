"""Learning to choose among candidates: AdaGrad on their softmax, with dropout, averaged over the epochs.

A class's vector is the sum of its parts' vectors, so classes that share a part share what is learned of it.
"""

from typing import Any, NamedTuple

import numpy as np

from ensemble_tagger.engine.decode.choices import Choices, activate, dot
from ensemble_tagger.engine.features.extraction import Features
from ensemble_tagger.engine.jit import Floats, Ints, inlined, kernel
from ensemble_tagger.engine.lanes import LANES, load, sqrt, store

_FIRST_SQUARE = 0.1
_NEGLIGIBLE = 2e-3  # a gradient that is not worth the memory traffic
_NOISE = 65_521  # random numbers that dropout cycles through; a prime falls in step with nothing


class Recipe(NamedTuple):
    epochs: int
    clue_rate: float
    clue_dropout: float
    units: int = 0  # the size of the vectors; a multiple of 16
    rate: float = 0.0
    dropout: float = 0.0  # the share of an item's features hidden from each step
    margin: float = 0.0  # added to the score of every wrong candidate


class Parts(NamedTuple):
    """Class `c` is made of the parts `listed[starts[c]:starts[c + 1]]`."""

    starts: Ints
    listed: Ints


class Weights(NamedTuple):
    clues: Floats
    features: Floats
    parts: Floats


def train(
    choices: Choices,
    right: Ints,
    recipe: Recipe,
    seed: int,
    features: Features | None = None,
    rows: int = 1,
    parts: Parts | None = None,
) -> Weights:
    """`right` has each item's right candidate, or -1. Without `features` and `parts`, only clues count."""
    random, nothing = np.random.default_rng(seed), np.zeros(0, np.int32)
    features = features or Features(nothing, nothing, nothing, np.zeros((0, 0), np.int32))
    parts = parts or Parts(np.zeros(choices.classes.max(initial=0) + 2, np.int32), nothing)
    shapes = (
        (choices.clues.max(initial=0) + 1,),
        (rows, recipe.units),
        (parts.listed.max(initial=0) + 1, recipe.units),
    )
    weights = Weights(*(np.zeros(shape, np.float32) for shape in shapes))
    weights.features[1:] = random.normal(0, 0.01, (rows - 1, recipe.units))
    weights.parts[:] = random.normal(0, (recipe.units or 1) ** -0.5, shapes[2])
    squares = Weights(*(np.full(shape, _FIRST_SQUARE, np.float32) for shape in shapes))
    mean = Weights(*map(np.zeros_like, weights))
    items = np.flatnonzero((right >= 0) & (np.diff(choices.starts)[choices.groups] > 1)).astype(np.int32)
    averaged = -(-recipe.epochs * 2 // 3)
    for epoch in range(recipe.epochs):
        noise = random.random(_NOISE, np.float32)
        _epoch(choices, right, random.permutation(items), features, parts, weights, squares, recipe, noise)
        for total, each in zip(mean, weights, strict=True) if recipe.epochs - epoch <= averaged else ():
            total += each / np.float32(averaged)
    return mean


def class_vectors(parts: Parts, vectors: Floats) -> Floats:
    summed: Floats = np.add.reduceat(vectors[parts.listed], parts.starts[:-1])
    return summed


@inlined
def _step(weights: Floats, squares: Floats, row: Any, gradient: Floats, scale: Any, rate: float) -> None:
    for lane in range(0, weights.shape[1], LANES):
        change = load(gradient, 0, lane) * scale
        square = load(squares, row, lane) + change * change
        store(squares, row, lane, square)
        store(weights, row, lane, load(weights, row, lane) - change * rate / sqrt(square))


@inlined
def _add(total: Floats, weights: Floats, row: Any, scale: Any) -> None:
    for lane in range(0, total.shape[1], LANES):
        store(total, 0, lane, load(total, 0, lane) + load(weights, row, lane) * scale)


@inlined
def _kept_features(features: Features, item: Any, dropout: float, noise: Floats, at: int, rows: Ints) -> int:
    """List in `rows` the item's features that dropout leaves, and say how many they are."""
    ids, own_starts, own, context = features
    low, high, size = own_starts[ids[item]], own_starts[ids[item] + 1], 0
    for entry in range(low, high + context.shape[1]):
        rows[size] = own[entry] if entry < high else context[item, entry - high]
        size += (rows[size] != 0) & (noise[(at + entry - low) % _NOISE] >= dropout)
    return size


@kernel
def _epoch(
    choices: Choices,
    right: Ints,
    items: Ints,
    features: Features,
    parts: Parts,
    weights: Weights,
    squares: Weights,
    recipe: Recipe,
    noise: Floats,
) -> None:
    """One step for each of the `items`. `squares` sums each weight's squared gradients."""
    groups, starts, classes, clues = choices
    units, at = recipe.units, 0
    hidden, back = np.zeros((1, units), np.float32), np.zeros((1, units), np.float32)
    scores, heard = np.empty(len(classes), np.float32), np.empty(clues.shape[1], np.bool_)
    rows = np.empty(
        (np.diff(features.own_starts).max() if units else 0) + features.context.shape[1] + 1, np.int32
    )
    # Each part is scored and updated once for an item, however many of its candidates have it.
    of_part, is_met = np.zeros(len(weights.parts), np.float32), np.zeros(len(weights.parts), np.bool_)
    met = np.empty(len(weights.parts), np.int32)
    for item in items:
        start, stop, met_count = starts[groups[item]], starts[groups[item] + 1], 0
        size = _kept_features(features, item, recipe.dropout, noise, at, rows) if units else 0
        hidden[:] = 0
        for index in range(size):
            _add(hidden, weights.features, rows[index], 1 / (1 - recipe.dropout))
        activate(hidden, 0)
        at += len(rows) + len(heard)
        for clue in range(len(heard)):  # a kind of clue is hidden from all the candidates alike
            heard[clue] = noise[(at - clue) % _NOISE] >= recipe.clue_dropout

        for candidate in range(start, stop):
            score = np.float32(0)
            for clue in range(len(heard)):
                score += weights.clues[clues[candidate, clue]] * np.float32(heard[clue])
            score /= np.float32(1 - recipe.clue_dropout)
            for entry in range(parts.starts[classes[candidate]], parts.starts[classes[candidate] + 1]):
                part = parts.listed[entry]
                if not is_met[part]:
                    of_part[part], is_met[part] = dot(hidden, 0, weights.parts, part), True
                    met[met_count] = part
                    met_count += 1
                score += of_part[part]
            scores[candidate] = score
        _to_gradient(scores, start, stop, right[item], recipe.margin)
        for index in range(met_count):
            of_part[met[index]], is_met[met[index]] = 0, False
        if scores[right[item]] > -_NEGLIGIBLE:
            continue

        for candidate in range(start, stop):
            change = scores[candidate]
            for clue in range(len(heard) if abs(change) > _NEGLIGIBLE else 0):
                row = clues[candidate, clue]
                if heard[clue] and row != 0:
                    squares.clues[row] += change * change
                    weights.clues[row] -= recipe.clue_rate * change / np.sqrt(squares.clues[row])
            for entry in range(parts.starts[classes[candidate]], parts.starts[classes[candidate] + 1]):
                of_part[parts.listed[entry]] += change
        back[:] = 0
        for index in range(met_count):
            if abs(of_part[met[index]]) > _NEGLIGIBLE:
                _add(back, weights.parts, met[index], of_part[met[index]])
                _step(weights.parts, squares.parts, met[index], hidden, of_part[met[index]], recipe.rate)
        for unit in range(units // (2 * LANES) * LANES):
            back[0, unit] *= np.float32(hidden[0, unit] > 0)
        for index in range(size):
            _step(weights.features, squares.features, rows[index], back, 1.0, recipe.rate)


@inlined
def _to_gradient(scores: Floats, start: Any, stop: Any, right: Any, margin: float) -> None:
    """Turn one item's scores into the gradient of their softmax's loss."""
    scores[right] -= margin
    best, total = scores[start], np.float32(0)
    for candidate in range(start, stop):
        best = max(best, scores[candidate])
    for candidate in range(start, stop):
        scores[candidate] = np.exp(scores[candidate] - best)
        total += scores[candidate]
    for candidate in range(start, stop):
        scores[candidate] /= total
    scores[right] -= 1
