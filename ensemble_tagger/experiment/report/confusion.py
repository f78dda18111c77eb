"""The confusion matrix, cut down to what a heat map can show."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ensemble_tagger.analysis.metrics import NO_TAG, Evaluation

TAGS_CHARTED = 30
OTHER_TAGS = "(others)"


@dataclass(frozen=True)
class HeatMap:
    """Gold tags by predicted ones. `right` has the right answers of each tag that has a row to itself."""

    rows: list[str]
    columns: list[str]
    right: NDArray[np.int64]
    errors: NDArray[np.int64]

    @classmethod
    def of(cls, evaluation: Evaluation) -> Self:
        """The most confused tags come first, where a small screen shows them. The last row sums the rest."""
        size = len(evaluation.tags)
        errors = evaluation.confusion_matrix.copy()
        right = errors.diagonal().copy()
        np.fill_diagonal(errors, 0)
        involved = errors.sum(axis=1) + errors.sum(axis=0)[:size]
        kept = np.argsort(-involved, kind="stable")[:TAGS_CHARTED]
        rows = [evaluation.tags[tag] for tag in kept] + [OTHER_TAGS] * (size > len(kept))
        place = np.full(size + 1, len(kept))
        place[kept], place[size] = range(len(kept)), len(rows)
        summed = np.zeros((len(rows), len(rows) + 1), np.int64)
        np.add.at(summed, (place[:size, None], place), errors)
        columns = rows + [NO_TAG] * bool(summed[:, -1].any())
        return cls(rows, columns, right[kept], summed[:, : len(columns)])

    @property
    def shades(self) -> NDArray[np.float64]:
        """From 0 to 1, by the worst confusion of two tags: the sums would outshine every one of those."""
        worst = max(1, self.errors[: len(self.right), : len(self.right)].max())
        return np.asarray(np.minimum(self.errors / worst, 1) ** 0.6, np.float64)
