"""What a run found."""

import platform
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from importlib import metadata
from pathlib import Path
from typing import Any

from ensemble_tagger import __version__
from ensemble_tagger.analysis.comparison import Comparison, LearningCurve
from ensemble_tagger.analysis.tables import Table
from ensemble_tagger.model.tagger import Tagger

_LIBRARIES = (
    "numpy", "numba", "scipy", "scikit-learn", "sklearn-crfsuite", "python-crfsuite", "nltk", "hmmlearn",
    "torch", "transformers",
)  # fmt: skip


def _versions() -> dict[str, str]:
    found = {name: each.version for name in _LIBRARIES for each in metadata.distributions(name=name)}
    return {"ensemble-tagger": __version__, "python": platform.python_version(), **found}


@dataclass(frozen=True, repr=False)
class Run:
    """The fitted `models`, and their `results` on each test set. The first of each is the main one."""

    name: str
    description: str
    models: Mapping[str, Tagger]
    results: Mapping[str, Comparison]
    curve: LearningCurve | None
    overlap: Mapping[str, int]  # how many of each test set's sentences are also in train
    training_seconds: float
    config: str  # as YAML, with every default filled in
    seed: int
    files: Table  # the data, with checksums
    versions: Mapping[str, str] = field(default_factory=_versions)
    tagged: Path | None = None  # the folder of the texts that the config asked to have tagged

    @property
    def model(self) -> Tagger:
        return next(iter(self.models.values()))

    def overlap_warning(self, name: str) -> str:
        count, total = self.overlap[name], len(self.results[name].main.words)
        return (
            f"{count:,} of the {total:,} sentences of '{name}' also occur in train, which flatters its scores"
        )

    def to_dict(self) -> dict[str, Any]:
        """The content of `metrics.json`. At its top are the main model's scores on the first test set."""
        results = {
            name: {**comparison.to_dict(), "overlap_sentences": self.overlap.get(name, 0)}
            for name, comparison in self.results.items()
        }
        return {
            **next(iter(self.results.values())).main.to_dict(details=False),
            "results": results,
            "learning_curve": self.curve.to_records() if self.curve else [],
            "training_seconds": round(self.training_seconds, 2),
            "seed": self.seed,
            "data": self.files.to_records(),
            "versions": self.versions,
        }

    def to_records(self) -> list[dict[str, Any]]:
        return [{"set": name, **row} for name, result in self.results.items() for row in result.to_records()]

    def summaries(self) -> list[Table]:
        """The taggers' scores on each test set."""
        summaries = {name: result.tables["comparison"] for name, result in self.results.items()}
        return [replace(table, title=f"{name}: {table.title}") for name, table in summaries.items()]

    def __repr__(self) -> str:
        return "\n\n".join(map(repr, self.summaries()))

    def _repr_html_(self) -> str:
        return "<br>".join(table._repr_html_() for table in self.summaries())
