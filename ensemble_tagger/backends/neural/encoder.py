"""A logistic regression on the frozen word vectors of a pretrained multilingual model."""

import os
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from annotated_types import Ge, Gt, Interval

from ensemble_tagger.backends.neural.hub import DEFAULT_MODEL
from ensemble_tagger.backends.neural.pretrained import WordEncoder, open_encoder
from ensemble_tagger.backends.neural.regression import Inputs, regression, sample
from ensemble_tagger.engine.batch import Batch
from ensemble_tagger.engine.decode import chain
from ensemble_tagger.engine.features.spelling import spelling
from ensemble_tagger.engine.jit import Floats
from ensemble_tagger.engine.lanes import blank_scores, padded
from ensemble_tagger.engine.state import State, read_floats
from ensemble_tagger.errors import ModelError
from ensemble_tagger.language.language import Language
from ensemble_tagger.model.tagger import Tagger
from ensemble_tagger.model.training import TrainingSet

_NEIGHBOUR_SCALE = 0.5  # smaller inputs need larger weights, so the penalty holds them back more


class EncoderTagger(Tagger):
    """Tags a word from its vector in a pretrained transformer, which a model file names and does not hold.

    model: a name on the Hugging Face hub, or a folder
    revision: a branch, tag or commit on the hub; by default the newest, which the model file records
    layers: how many layers to run; the upper half of them are averaged
    C: the inverse penalty
    prior: how much a tag's frequency counts; less than 1 suits a stack, whose other members count it too
    precision: the numbers that the transformer multiplies; "auto" is the quickest kind for this processor
    """

    model: str | os.PathLike[str] = DEFAULT_MODEL
    revision: str | None = None
    layers: Annotated[int, Ge(1)] = 8
    C: Annotated[float, Gt(0)] = 0.005
    prior: Annotated[float, Interval(ge=0, le=1)] = 1.0
    precision: Literal["auto", "float32", "bfloat16", "int8"] = "auto"

    def learn(self, data: TrainingSet) -> None:
        self.set_state(self.learned(sample(data)))

    def learned(self, data: TrainingSet, corpora: Sequence[int] = ()) -> State:
        """What to know of `data`. If it joins `corpora` of so many tokens each, only what they share."""
        encoder = open_encoder(os.fspath(self.model), self.revision, self.layers, self.precision)
        vectors = _vectors(encoder, data.batch, data.language)
        centre = vectors.mean(axis=0)
        vectors -= centre
        spread = np.sqrt(np.einsum("ij,ij->j", vectors, vectors) / len(vectors)) + np.float32(1e-4)
        spread[encoder.size :] /= _NEIGHBOUR_SCALE
        vectors /= spread
        inputs = (
            Inputs.with_own_columns(vectors, [0, *accumulate(corpora)]) if corpora else Inputs.of(vectors)
        )
        weights, bias = regression(inputs, data.gold, data.tag_count, 1, self.C, self.prior)
        weights = weights[: len(spread)] / spread[:, None]
        weights = np.vstack([weights, bias - centre @ weights])
        return {"model": encoder.name, "revision": encoder.revision, "weights": weights}

    def probabilities(self, batch: Batch) -> Floats:
        # A folder that has moved is found again through the option.
        name = os.fspath(self.model) if Path(self.model).is_dir() else self.model_
        encoder = open_encoder(name, self.revision_, self.layers, self.precision)
        if 2 * encoder.size != len(self.weights_) - 1:
            raise ModelError(f"this tagger was not trained on the vectors of {name}")
        scores = _vectors(encoder, batch, self.inventory.language) @ self.weights_[:-1] + self.weights_[-1]
        return chain.softmax(padded(scores) + blank_scores(scores.shape[1]))

    def get_state(self) -> State:
        return {"model": self.model_, "revision": self.revision_, "weights": self.weights_}

    def set_state(self, state: State) -> None:
        self.model_, self.revision_ = state["model"], state["revision"]
        if not all(isinstance(text, str) and text for text in (self.model_, self.revision_)):
            raise ValueError("it names no encoder and revision")
        self.weights_ = read_floats(state, "weights", (None, len(self.inventory.classes)))


def _vectors(encoder: WordEncoder, batch: Batch, language: Language) -> Floats:
    """Each word's vector, then the first half of those of the words before and after it."""
    forms = spelling(batch, language).text.split("\n")
    sentences = batch.by_sentence([forms[number] for number in batch.ids.tolist()])
    vectors = np.zeros((len(batch), 2 * encoder.size), np.float32)
    own, before, after = np.split(vectors, [encoder.size, encoder.size * 3 // 2], axis=1)
    own[:] = encoder.vectors(sentences)
    followers = np.setdiff1d(np.arange(len(batch)), batch.offsets)
    before[followers] = own[followers - 1, : encoder.size // 2]
    after[followers - 1] = own[followers, : encoder.size // 2]
    return vectors
