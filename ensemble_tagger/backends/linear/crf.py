"""A linear-chain conditional random field."""

import os
import tempfile
from dataclasses import field
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from annotated_types import Ge

from ensemble_tagger.backends.linear.base import Examples, LinearTagger
from ensemble_tagger.engine.train.descent import CRF, Recipe
from ensemble_tagger.errors import import_compiled


def _folder_for_crfsuite() -> str | None:
    """On Windows it opens only ASCII paths, and the temporary folder is named after the user."""
    return None if tempfile.gettempdir().isascii() else os.environ.get("PROGRAMDATA")


class CRFTagger(LinearTagger):
    """A CRF, trained by sklearn-crfsuite or by our AdaGrad trainer.

    algorithm: "lbfgs" (CRFsuite), "adagrad", or "auto" for CRFsuite unless tokens × tags² makes it too slow
    c1: CRFsuite's L1 penalty
    c2: CRFsuite's L2 penalty
    max_iterations: CRFsuite's limit on iterations
    """

    c1: Annotated[float, Ge(0)] = 0.0
    c2: Annotated[float, Ge(0)] = 1.0
    max_iterations: Annotated[int, Ge(1)] = 100
    algorithm: Literal["auto", "lbfgs", "adagrad"] = field(default="auto", kw_only=True)

    library_algorithm = "lbfgs" if find_spec("sklearn_crfsuite") else "adagrad"

    def recipe(self) -> Recipe:
        return Recipe(CRF, self.epochs, rate=0.15, dropout=self.dropout, margin=1.0)

    def train_with_library(self, examples: Examples) -> tuple[Any, Any, Any]:
        library = import_compiled("sklearn_crfsuite", "sklearn-crfsuite", "crf with algorithm lbfgs")
        matrix, runs = examples.matrix(), examples.runs.tolist()

        def items(start: int, stop: int) -> list[list[str]]:
            # Integer names, because CRFsuite's dump of its weights breaks on some characters.
            rows = (slice(*matrix.indptr[token : token + 2]) for token in range(start, stop))
            return [
                list(map(str, matrix.indices[row].repeat(matrix.data[row].astype(int)).tolist()))
                for row in rows
            ]

        with tempfile.TemporaryDirectory(dir=_folder_for_crfsuite()) as folder:
            trainer = library.CRF(
                c1=self.c1,
                c2=self.c2,
                max_iterations=self.max_iterations,
                all_possible_transitions=True,
                model_filename=str(Path(folder, "model")),
            )
            trainer.fit(
                (items(start, stop) for start, stop in runs),
                (list(map(str, examples.gold[start:stop].tolist())) for start, stop in runs),
            )
            weights, transitions = np.zeros((examples.rows, examples.tags)), np.zeros((examples.tags,) * 2)
            for table, learned in (
                (weights, trainer.state_features_),
                (transitions, trainer.transition_features_),
            ):
                for (row, tag), weight in learned.items():
                    table[int(row), int(tag)] = weight
            bias = np.full(examples.tags, -100.0)  # for tags that this fold lacks
            bias[list(map(int, trainer.classes_))] = 0
            trainer.tagger_.close()
        return weights, bias, transitions
