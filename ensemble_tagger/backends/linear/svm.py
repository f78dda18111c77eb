"""A linear support vector machine that tags each word from its context."""

from dataclasses import field
from typing import Annotated, Any, Literal

import numpy as np
from annotated_types import Gt

from ensemble_tagger.backends.linear.base import Examples, LinearTagger
from ensemble_tagger.engine.batch import Batch
from ensemble_tagger.engine.features.shortlist import Shortlist
from ensemble_tagger.engine.jit import Floats
from ensemble_tagger.engine.train.descent import HINGE, Recipe
from ensemble_tagger.model.training import NO_TAG

_SHARPNESS = np.float32(3.5)  # turns margins into roughly calibrated log probabilities


class SVMTagger(LinearTagger):
    """One squared-hinge classifier per tag, with no tag transitions.

    algorithm: "liblinear" (scikit-learn), "adagrad", or "auto" for scikit-learn unless that would be slow
    C: scikit-learn's inverse penalty
    """

    C: Annotated[float, Gt(0)] = 0.05
    algorithm: Literal["auto", "liblinear", "adagrad"] = field(default="auto", kw_only=True)

    library_algorithm = "liblinear"

    def recipe(self) -> Recipe:
        return Recipe(HINGE, self.epochs, rate=0.03, dropout=self.dropout)

    def train_with_library(self, examples: Examples) -> tuple[Any, Any, Any]:
        from sklearn.svm import LinearSVC

        tagged = examples.gold != NO_TAG
        # The dual solver draws on one random generator for all threads, so its result would depend on n_jobs.
        model = LinearSVC(C=self.C, dual=False, tol=1e-3)
        model.fit(examples.matrix()[tagged], examples.gold[tagged])
        weights = examples.weights(model.coef_, model.intercept_, model.classes_)
        return weights[:-1], weights[-1], None

    def scores(self, batch: Batch, listed: Shortlist | None = None) -> Floats:
        scores = super().scores(batch, listed)
        scores *= _SHARPNESS
        return scores
