"""The trainer's gradients, against the slopes of losses that are written out in full."""

from itertools import product

import numpy as np
import pytest
from scipy.special import logsumexp

from ensemble_tagger.engine.features.extraction import Features
from ensemble_tagger.engine.features.shortlist import Shortlist
from ensemble_tagger.engine.lanes import LANES, blank_scores, padded, padded_width
from ensemble_tagger.engine.train import descent
from ensemble_tagger.engine.train.descent import CRF, HINGE, MAXENT, Model, Parameters, Recipe, Targets

TAGS, ROWS, MARGIN = 10, 7, 0.5
GOLD = np.int32([9, 2, 9])
# The first and last tokens are one word. Row 0 is for features that training did not keep.
FEATURES = Features(*map(np.int32, ([0, 1, 0], [0, 2, 3], [1, 2, 2], [[3, 4], [0, 5], [3, 6]])))
ROWS_OF_TOKENS = [[1, 2, 3, 4], [2, 5], [1, 2, 3, 6]]
SQUARES = 1e4  # so far above any gradient's that AdaGrad's step is proportional to the gradient
RATE = 0.1


def loss_of(kind, choices, initial, features, output, transitions):
    sums = np.array([features[rows].sum(axis=0) for rows in ROWS_OF_TOKENS])
    scores = initial + (np.maximum(sums, 0) @ output if len(output) else sums)
    scores[range(len(GOLD)), GOLD] -= MARGIN
    if kind == CRF:
        paths = np.array([GOLD, *product(*choices)])
        totals = scores[range(len(GOLD)), paths].sum(1) + transitions[paths[:, :-1], paths[:, 1:]].sum(1)
        return logsumexp(totals[1:]) - totals[0]
    if kind == MAXENT:
        scores[1:] += transitions[GOLD[:-1]]
        return sum(
            logsumexp(row[tags]) - row[gold] for row, tags, gold in zip(scores, choices, GOLD, strict=True)
        )
    return sum(
        max(0, 1 - row[tag] if tag == gold else 1 + row[tag]) ** 2 / 2
        for row, tags, gold in zip(scores, choices, GOLD, strict=True)
        for tag in tags
    )


@pytest.mark.parametrize("shortlists", [False, True])
@pytest.mark.parametrize(("kind", "hidden"), [(CRF, 0), (MAXENT, 0), (HINGE, 0), (CRF, LANES)])
def test_a_step_goes_down_the_gradient(kind, hidden, shortlists):
    random = np.random.default_rng(1)
    weights = [
        random.normal(0, 0.4, shape) for shape in ((ROWS, hidden or TAGS), (hidden, TAGS), (TAGS, TAGS))
    ]
    targets, columns = Targets(GOLD, blank_scores(TAGS)), None
    choices, initial = [list(range(TAGS))] * len(GOLD), np.zeros((len(GOLD), TAGS))
    if shortlists:  # of two lanes, of one, and without the right tag
        lexical = padded(
            random.dirichlet(np.ones(TAGS), 3) * [[0] + [1] * 9, [1, 1, 1] + [0] * 7, [1] * 4 + [0] * 6]
        )
        listed, places = Shortlist.of(lexical, np.int32([0, 1, 2])).including(GOLD)
        targets, columns = Targets(places, listed.scores()), listed.columns
        choices = [tags[:count] for tags, count in zip(columns, listed.counts, strict=True)]
        assert list(map(len, choices)) == [9, 3, 5]
        for token, tags in enumerate(choices):
            initial[token, tags] = targets.initial[token, : len(tags)]

    parts = [Parameters(rows, np.full_like(rows, SQUARES), 0 * rows) for rows in map(padded, weights)]
    model = Model(*parts, np.exp(parts[-1].weights))
    recipe = Recipe(kind, 1, RATE, dropout=0.0, margin=MARGIN, hidden=hidden)
    descent.epoch(model, FEATURES, targets, columns, np.int32([[0, 3]]), recipe, 1, np.uint64(1))

    for matrix, part in zip(weights, parts, strict=True):
        slopes = np.zeros((len(matrix), padded_width(matrix.shape[1])))
        for cell in np.ndindex(matrix.shape):
            for nudge in (1e-6, -1e-6):
                matrix[cell] += nudge
                slopes[cell] += loss_of(kind, choices, initial, *weights) / (2 * nudge)
                matrix[cell] -= nudge
        # At time 1, `timed_steps` has each weight's whole change.
        np.testing.assert_allclose(-part.timed_steps * SQUARES**0.5 / RATE, slopes, atol=5e-3, rtol=2e-3)
        np.testing.assert_allclose(part.weights, padded(matrix) + part.timed_steps, atol=1e-6)
    np.testing.assert_allclose(model.factors, np.exp(model.transitions.weights), rtol=1e-4)
