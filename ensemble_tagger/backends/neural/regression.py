"""What the classifiers on pretrained vectors share: a sample of the corpus, and a logistic regression."""

import zlib
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from ensemble_tagger.engine.batch import Batch
from ensemble_tagger.engine.decode import chain
from ensemble_tagger.engine.jit import Floats, Ints
from ensemble_tagger.engine.lanes import blank_scores, padded
from ensemble_tagger.model.training import NO_TAG, TrainingSet

_MOST_TOKENS = 120_000  # so that all folds' vectors fit in what the encoder remembers
_CURVATURE = 0.008  # about how sharply one token's loss bends with a tag's score
_PROBES = 64
_ITERATIONS = 25
_ABSENT = -100  # the bias of a tag that this fold lacks


class Inputs(NamedTuple):
    """A matrix of tokens × `size`, known by its products, so that it need never be spelled out."""

    size: int
    times: Callable[[Floats], Floats]  # size × tags gives tokens × tags
    transposed_times: Callable[[Floats], Floats]  # tokens × tags gives size × tags

    @classmethod
    def of(cls, matrix: Floats) -> "Inputs":
        return cls(matrix.shape[1], lambda weights: matrix @ weights, lambda errors: (errors.T @ matrix).T)

    @classmethod
    def with_own_columns(cls, matrix: Floats, bounds: Sequence[int]) -> "Inputs":
        """The matrix, then a copy for each run of tokens between `bounds`, which is zero for the other runs.

        What holds for only one run goes into the weights of its copy (Daumé's domain adaptation).
        """
        runs = [slice(*pair) for pair in pairwise(bounds)]

        def times(weights: Floats) -> Floats:
            shared, *own = np.split(weights, len(runs) + 1)
            return np.vstack([matrix[run] @ (shared + its) for run, its in zip(runs, own, strict=True)])

        def transposed_times(errors: Floats) -> Floats:
            own = [(errors[run].T @ matrix[run]).T for run in runs]
            return np.vstack([np.sum(own, axis=0), *own])

        return cls(matrix.shape[1] * (len(runs) + 1), times, transposed_times)


def rare_words_first(batch: Batch) -> Any:
    """Each token's importance, if a word counts as the square root of its frequency."""
    return np.bincount(batch.ids)[batch.ids] ** -0.5


def sample(data: TrainingSet) -> TrainingSet:
    """The sentences that have a tag, up to a limit. Their words choose them, so that folds choose alike."""
    tagged = np.diff(np.append(0, np.cumsum(data.gold != NO_TAG))[data.batch.offsets]) > 0
    order = np.argsort([zlib.crc32(ascii(words).encode()) for words in data.batch.sentences()], kind="stable")
    lengths = (np.diff(data.batch.offsets) * tagged)[order]
    tagged[order[np.cumsum(lengths) - lengths >= _MOST_TOKENS]] = False
    return data.subset(tagged)


def regression(
    inputs: Inputs, gold: Ints, tags: int, importance: Any, inverse_penalty: float, prior: float
) -> tuple[Floats, Floats]:
    """The weights and biases of a logistic regression, which keep the share `prior` of the tags' log odds.

    `importance` says how much each token counts.
    """
    from scipy.optimize import minimize

    tokens, tagged, blank = np.arange(len(gold)), gold != NO_TAG, blank_scores(tags)
    counts = np.bincount(gold[tagged], minlength=tags)
    gold, importance = gold * tagged, (importance * tagged).astype(np.float32)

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

    start, options = np.zeros((inputs.size + 1) * tags), {"maxiter": _ITERATIONS, "maxcor": 5}
    weights, bias = unpacked(minimize(loss, start, jac=True, method="L-BFGS-B", options=options).x)
    return weights, (bias - (1 - prior) * np.log1p(counts)).astype(np.float32)
