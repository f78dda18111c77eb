"""What the classifiers on pretrained vectors share: a sample of the corpus, and a logistic regression."""

import zlib
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ensemble_tagger.engine.decode import chain
from ensemble_tagger.engine.jit import Floats
from ensemble_tagger.engine.lanes import blank_scores, padded
from ensemble_tagger.model.training import NO_TAG, TrainingSet

_MOST_TOKENS = 120_000  # so that all folds' vectors fit in what the encoder remembers
_CURVATURE = 0.008  # about how sharply one token's loss bends with a tag's score
_PROBES = 64
_ABSENT = -100  # the bias of a tag that this fold lacks


class Inputs(NamedTuple):
    """A matrix of tokens × `size`, known by its products, so that it need never be spelled out."""

    size: int
    times: Callable[[Floats], Floats]  # size × tags gives tokens × tags
    transposed_times: Callable[[Floats], Floats]  # tokens × tags gives size × tags


def sample(data: TrainingSet) -> TrainingSet:
    """The sentences that have a tag, up to a limit. Their words choose them, so that folds choose alike."""
    tagged = np.diff(np.append(0, np.cumsum(data.gold != NO_TAG))[data.batch.offsets]) > 0
    order = np.argsort([zlib.crc32(ascii(words).encode()) for words in data.batch.sentences()], kind="stable")
    lengths = (np.diff(data.batch.offsets) * tagged)[order]
    tagged[order[np.cumsum(lengths) - lengths >= _MOST_TOKENS]] = False
    return data.subset(tagged)


def regression(
    inputs: Inputs, data: TrainingSet, inverse_penalty: float, iterations: int, prior: float
) -> tuple[Floats, Floats]:
    """The weights and biases of a logistic regression, which keep the share `prior` of the tags' log odds.

    A word counts as the square root of its frequency, since pretrained vectors matter most for rare words.
    """
    from scipy.optimize import minimize

    tags, tagged = data.tag_count, data.gold != NO_TAG
    tokens, gold, blank = np.arange(len(tagged)), data.gold * tagged, blank_scores(tags)
    counts = np.bincount(data.gold[tagged], minlength=tags)
    importance = (tagged / np.sqrt(np.bincount(data.batch.ids)[data.batch.ids])).astype(np.float32)

    # L-BFGS needs far fewer steps where the loss bends alike for all weights. Noise measures the inputs.
    noise = np.random.default_rng(0).standard_normal((len(tokens), _PROBES), np.float32)
    squares = (inputs.transposed_times(noise * np.sqrt(importance)[:, None]) ** 2).mean(axis=1)
    bends = np.append(_CURVATURE * importance.sum(), _CURVATURE * squares + 1 / inverse_penalty)
    scales = (bends[:, None] ** -0.5).astype(np.float32)

    def unpacked(flat: Any) -> tuple[Floats, Floats]:
        rows = flat.astype(np.float32).reshape(-1, tags) * scales
        return rows[1:], np.where(counts, rows[0], _ABSENT)

    def loss(flat: Any) -> tuple[float, Any]:
        weights, bias = unpacked(flat)
        blank[0, :tags] = bias
        errors = chain.softmax(padded(inputs.times(weights)) + blank)[:, :tags]
        surprise = -np.log(errors[tokens, gold] + 1e-12, dtype=np.float64) @ importance
        errors[tokens, gold] -= 1
        errors = errors * importance[:, None]
        slope = np.vstack([errors.sum(axis=0), inputs.transposed_times(errors) + weights / inverse_penalty])
        penalty = np.square(weights).sum(dtype=np.float64) / (2 * inverse_penalty)
        return surprise + penalty, (slope * scales).astype(np.float64).ravel()

    start, options = np.zeros((inputs.size + 1) * tags), {"maxiter": iterations, "maxcor": 5}
    weights, bias = unpacked(minimize(loss, start, jac=True, method="L-BFGS-B", options=options).x)
    return weights, (bias - (1 - prior) * np.log1p(counts)).astype(np.float32)
