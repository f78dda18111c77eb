"""A logistic regression on a pretrained model's vectors for pieces of words. No transformer runs."""

import os
from typing import Annotated, Any

import numpy as np
from annotated_types import Gt, Interval
from numpy.typing import NDArray

from ensemble_tagger.backends.neural.hub import DEFAULT_MODEL
from ensemble_tagger.backends.neural.piece_vectors import piece_vectors, scripts_of
from ensemble_tagger.backends.neural.regression import Inputs, rare_words_first, regression, sample
from ensemble_tagger.engine.batch import Batch
from ensemble_tagger.engine.decode import chain
from ensemble_tagger.engine.features.spelling import spelling
from ensemble_tagger.engine.jit import Floats
from ensemble_tagger.engine.keys import KeyTable
from ensemble_tagger.engine.lanes import blank_scores, padded
from ensemble_tagger.engine.pieces import BEFORE, MEAN, ROLES, Pieces, cut_words, token_scores, word_sums
from ensemble_tagger.engine.state import State, read_array, read_floats
from ensemble_tagger.model.tagger import Tagger
from ensemble_tagger.model.training import TrainingSet

_COMPONENTS = 192
_EMPHASIS = 0.35  # a component is scaled by this power of its variance: the strong ones say more about tags
_NEIGHBOUR_SCALE = 0.7  # smaller inputs need larger weights, so the penalty holds them back more
_MOST_COLUMNS = 32  # more tags than this share the table's columns


class SubwordTagger(Tagger):
    """Tags a word from the pretrained vectors of its pieces and its neighbours'. Only training needs them.

    model: a name on the Hugging Face hub, or a folder
    revision: a branch, tag or commit on the hub; by default the newest
    C: the inverse penalty
    prior: how much a tag's frequency counts; less than 1 suits a stack, whose other members count it too
    """

    model: str | os.PathLike[str] = DEFAULT_MODEL
    revision: str | None = None
    C: Annotated[float, Gt(0)] = 0.05
    prior: Annotated[float, Interval(ge=0, le=1)] = 1.0

    def learn(self, data: TrainingSet) -> None:
        data = sample(data)
        scripts = scripts_of(spelling(data.batch, data.language).text)
        self.pieces_, self.scores_, vectors = piece_vectors(os.fspath(self.model), self.revision, scripts)
        found = self._pieces(data.batch)
        centre, axes = _principal_axes(vectors[np.unique(found.rows[found.rows % ROLES == MEAN] // ROLES)])
        used, numbers = np.unique(found.rows // ROLES, return_inverse=True)
        found = found._replace(rows=numbers * ROLES + found.rows % ROLES)
        inputs = _inputs(found, (vectors[used] - centre) @ axes, data.batch)
        importance = rare_words_first(data.batch)
        weights, self.bias_ = regression(inputs, data.gold, data.tag_count, importance, self.C, self.prior)

        # The classifier is folded into the table, which then has a few scores for each piece in each role.
        weights, output = _factored(weights)
        weights = weights.reshape(axes.shape[1], ROLES, -1)
        weights[:, BEFORE:] *= _NEIGHBOUR_SCALE
        folded = axes @ weights.reshape(len(weights), -1)
        table = vectors @ folded
        table -= centre @ folded
        table, step = _as_bytes(table)
        self.table_, self.output_ = table.reshape(-1, len(output)), output * step

    def _pieces(self, batch: Batch) -> Pieces:
        return cut_words(spelling(batch, self.inventory.language).text, self.pieces_.slots, self.scores_)

    def probabilities(self, batch: Batch) -> Floats:
        sums = word_sums(*self._pieces(batch), self.table_)
        initial = blank_scores(len(self.bias_))
        initial[0, : len(self.bias_)] = self.bias_
        return chain.softmax(token_scores(sums, batch.ids, batch.offsets, padded(self.output_), initial))

    def get_state(self) -> State:
        return {
            "pieces": self.pieces_.keys,
            "scores": self.scores_,
            "table": self.table_,
            "output": self.output_,
            "bias": self.bias_,
        }

    def set_state(self, state: State) -> None:
        tags = len(self.inventory.classes)
        self.pieces_ = KeyTable(read_array(state, "pieces", np.uint64, (None,)))
        self.scores_ = read_floats(state, "scores", (len(self.pieces_.keys),))
        self.output_ = read_floats(state, "output", (None, tags))
        self.table_ = read_array(state, "table", np.int8, (len(self.pieces_) * ROLES, len(self.output_)))
        self.bias_ = read_floats(state, "bias", (tags,))


def _principal_axes(vectors: Floats) -> tuple[Floats, Floats]:
    """The vectors' mean, and the axes along which they vary most, scaled to a mean variance of 1."""
    from scipy.linalg import eigh

    centre = vectors.sum(axis=0) / max(1, len(vectors))
    centred = vectors - centre
    variances, axes = eigh(centred.T @ centred / max(1, len(vectors)), driver="evd")
    variances = np.maximum(variances[-_COMPONENTS:], 0)
    scales = variances**_EMPHASIS
    return centre, axes[:, -_COMPONENTS:] * scales / (np.sqrt(np.mean(variances * scales**2)) or 1)


def _inputs(found: Pieces, vectors: Floats, batch: Batch) -> Inputs:
    """Each token's vector in each role. Products go by way of pieces and words, which are far fewer."""
    from scipy.sparse import csr_array, hstack, vstack

    shape = len(found.starts) - 1, len(vectors) * ROLES
    own = csr_array((found.shares, found.rows, found.starts), shape)
    words = np.repeat(np.arange(shape[0]), np.diff(found.starts))
    means = found.rows % ROLES == MEAN
    sides = [
        csr_array((found.shares[means] * _NEIGHBOUR_SCALE, (words[means], found.rows[means] + role)), shape)
        for role in range(BEFORE, ROLES)
    ]
    of_words = vstack([own, *sides], "csr")

    def words_at(tokens: Any, shift: int) -> Any:
        ones = np.ones(len(tokens), np.float32)
        return csr_array((ones, (tokens, batch.ids[tokens + shift])), (len(batch), shape[0]))

    followers = np.setdiff1d(tokens := np.arange(len(batch)), batch.offsets)
    of_tokens = hstack([words_at(tokens, 0), words_at(followers, -1), words_at(followers - 1, 1)], "csr")

    def times(weights: Floats) -> Any:
        table = vectors @ weights.reshape(vectors.shape[1], -1)
        return of_tokens @ (of_words @ table.reshape(-1, weights.shape[1]))

    def transposed_times(errors: Floats) -> Any:
        table = (of_words.T @ (of_tokens.T @ errors)).reshape(len(vectors), ROLES * errors.shape[1])
        return (vectors.T @ table).reshape(-1, errors.shape[1])

    return Inputs(vectors.shape[1] * ROLES, times, transposed_times)


def _factored(weights: Floats) -> tuple[Floats, Floats]:
    """Two matrices, with few columns between them, whose product is the weights or as near as may be."""
    if weights.shape[1] <= _MOST_COLUMNS:
        return weights, np.eye(weights.shape[1], dtype=np.float32)
    output = np.linalg.svd(weights, full_matrices=False).Vh[:_MOST_COLUMNS]
    return weights @ output.T, output


def _as_bytes(table: Floats) -> tuple[NDArray[np.int8], np.float32]:
    step = np.float32(max(table.max(), -table.min(), 1e-20) / 127)
    table /= step
    return table.round(out=table).astype(np.int8), step
