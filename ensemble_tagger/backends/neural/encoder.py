"""A logistic regression on the frozen word vectors of a pretrained multilingual model."""

import os
import threading
import warnings
from pathlib import Path
from typing import Annotated

import numpy as np
from annotated_types import Ge, Gt

from ensemble_tagger.backends.linear.base import logistic_regression
from ensemble_tagger.backends.neural.hub import DEFAULT_MODEL
from ensemble_tagger.backends.neural.pretrained import WordEncoder, open_encoder
from ensemble_tagger.backends.neural.regression import sample
from ensemble_tagger.engine.batch import Batch
from ensemble_tagger.engine.decode import chain
from ensemble_tagger.engine.features.spelling import spelling
from ensemble_tagger.engine.jit import Floats, Ints
from ensemble_tagger.engine.lanes import blank_scores, padded
from ensemble_tagger.engine.state import State, read_floats
from ensemble_tagger.errors import ModelError
from ensemble_tagger.model.tagger import Tagger
from ensemble_tagger.model.training import NO_TAG, TrainingSet

_ITERATIONS = 40
_NEIGHBOUR_SCALE = 0.5  # smaller inputs need larger weights, so the penalty holds them back more

# Folds take turns: warning filters belong to the whole process, and one regression already uses every core.
_turn = threading.Lock()


class EncoderTagger(Tagger):
    """Tags a word from its vector in a pretrained transformer, which a model file names and does not hold.

    model: a name on the Hugging Face hub, or a folder
    revision: a branch, tag or commit on the hub; by default the newest, which the model file records
    layers: how many layers to run; the upper half of them are averaged
    C: scikit-learn's inverse penalty
    """

    model: str | os.PathLike[str] = DEFAULT_MODEL
    revision: str | None = None
    layers: Annotated[int, Ge(1)] = 8
    C: Annotated[float, Gt(0)] = 0.005

    def learn(self, data: TrainingSet) -> None:
        encoder = open_encoder(os.fspath(self.model), self.revision, self.layers)
        self.model_, self.revision_ = encoder.name, encoder.revision
        data = sample(data)
        tagged = data.gold != NO_TAG
        vectors = self._vectors(encoder, data.batch)[tagged]
        centre, spread = vectors.mean(axis=0), vectors.std(axis=0) + np.float32(1e-4)
        spread[encoder.size :] /= _NEIGHBOUR_SCALE
        vectors -= centre
        vectors /= spread
        weights = self._regression(vectors, data.gold[tagged], data.tag_count)
        weights[:-1] /= spread[:, None]
        weights[-1] -= centre @ weights[:-1]
        self.weights_: Floats = weights

    def _regression(self, vectors: Floats, gold: Ints, tags: int) -> Floats:
        """Units × tags, with a last row for the intercepts."""
        from sklearn.exceptions import ConvergenceWarning

        weights = np.zeros((vectors.shape[1] + 1, tags), np.float32)
        weights[-1, np.bincount(gold, minlength=tags) == 0] = -100  # tags that this fold lacks
        if (gold == gold[0]).all():  # which scikit-learn refuses
            return weights
        with _turn, warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            fitted = logistic_regression(vectors, gold, self.C, max_iter=_ITERATIONS, tol=1e-3)
        scored = fitted.classes_[-len(fitted.coef_) :]  # of two tags, only the second has weights
        weights[:-1, scored], weights[-1, scored] = fitted.coef_.T, fitted.intercept_
        return weights

    def _vectors(self, encoder: WordEncoder, batch: Batch) -> Floats:
        """Each word's vector, then the first half of those of the words before and after it."""
        forms = spelling(batch, self.inventory.language).text.split("\n")
        sentences = batch.by_sentence([forms[number] for number in batch.ids.tolist()])
        vectors = np.zeros((len(batch), 2 * encoder.size), np.float32)
        own, before, after = np.split(vectors, [encoder.size, encoder.size * 3 // 2], axis=1)
        own[:] = encoder.vectors(sentences)
        followers = np.setdiff1d(np.arange(len(batch)), batch.offsets)
        before[followers] = own[followers - 1, : encoder.size // 2]
        after[followers - 1] = own[followers, : encoder.size // 2]
        return vectors

    def probabilities(self, batch: Batch) -> Floats:
        # A folder that has moved is found again through the option.
        name = os.fspath(self.model) if Path(self.model).is_dir() else self.model_
        encoder = open_encoder(name, self.revision_, self.layers)
        if 2 * encoder.size != len(self.weights_) - 1:
            raise ModelError(f"this tagger was not trained on the vectors of {name}")
        scores = self._vectors(encoder, batch) @ self.weights_[:-1] + self.weights_[-1]
        return chain.softmax(padded(scores) + blank_scores(scores.shape[1]))

    def get_state(self) -> State:
        return {"model": self.model_, "revision": self.revision_, "weights": self.weights_}

    def set_state(self, state: State) -> None:
        self.model_, self.revision_ = state["model"], state["revision"]
        if not all(isinstance(text, str) and text for text in (self.model_, self.revision_)):
            raise ValueError("it names no encoder and revision")
        self.weights_ = read_floats(state, "weights", (None, len(self.inventory.classes)))
