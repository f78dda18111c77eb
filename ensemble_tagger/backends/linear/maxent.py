"""A maximum-entropy Markov model: logistic regression that also sees the previous tag."""

from dataclasses import field
from typing import Annotated, Any, Literal

import numpy as np
from annotated_types import Ge, Gt

from ensemble_tagger.backends.linear.base import Examples, LinearTagger, logistic_regression
from ensemble_tagger.engine.train.descent import MAXENT, Recipe
from ensemble_tagger.model.training import NO_TAG


class MaxEntTagger(LinearTagger):
    """Logistic regression on word, affix, shape, context and previous-tag features, decoded as a sequence.

    algorithm: "lbfgs" (scikit-learn), "adagrad", or "auto" for scikit-learn unless that would be slow
    C: scikit-learn's inverse penalty
    max_iterations: scikit-learn's limit on iterations
    """

    C: Annotated[float, Gt(0)] = 0.5
    max_iterations: Annotated[int, Ge(1)] = 1000
    algorithm: Literal["auto", "lbfgs", "adagrad"] = field(default="auto", kw_only=True)

    library_algorithm = "lbfgs"
    locally_normalised = True

    def recipe(self) -> Recipe:
        return Recipe(MAXENT, self.epochs, rate=0.15, dropout=self.dropout, margin=1.0)

    def train_with_library(self, examples: Examples) -> tuple[Any, Any, Any]:
        from scipy.sparse import csr_matrix, hstack

        tagged = examples.gold != NO_TAG
        later = np.setdiff1d(np.flatnonzero(tagged), examples.runs[:, 0])
        previous = csr_matrix(
            (np.ones(len(later)), (later, examples.gold[later - 1])), (len(tagged), examples.tags)
        )
        inputs = hstack([examples.matrix(), previous], "csr")[tagged]
        model = logistic_regression(inputs, examples.gold[tagged], self.C, max_iter=self.max_iterations)
        weights = examples.weights(model.coef_, model.intercept_, model.classes_)
        return weights[: examples.rows], weights[-1], weights[examples.rows : -1]
