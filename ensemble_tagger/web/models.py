"""The models of a project: the one in use, and the record of each that it has had."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, Field

from ensemble_tagger.errors import ModelError
from ensemble_tagger.files import cache_folder
from ensemble_tagger.model.model_file import load
from ensemble_tagger.model.tagger import Tagger
from ensemble_tagger.web.layers import Layers
from ensemble_tagger.web.sentences import NOTHING, Sentence


@dataclass(frozen=True)
class Model:
    path: Path
    digest: str
    tagger: Tagger

    @classmethod
    def open(cls, path: Path) -> Self:
        tagger = load(path)
        tagger.tag_text("Ready.")  # so that the first request does not wait for the kernels to load
        with path.open("rb") as file:
            return cls(path, hashlib.file_digest(file, "sha256").hexdigest(), tagger)

    @property
    def writes(self) -> dict[str, str]:
        """The kind of each layer that it gives, starting with the one that has confidences."""
        return {self.tagger.layer: "tags"} | self.tagger.writes

    def values(self, layer: str) -> list[str]:
        """Those that it chooses among in a layer, where it has a list of them."""
        for step in getattr(self.tagger, "steps_", ()):
            if layer in step.layers:
                return list(step.choices())
        return self.tagger.classes_ if layer == self.tagger.layer else []

    def guess(self, sentences: Sequence[Sentence], layers: Layers) -> Sequence[list[float]]:
        """Fill in what the model says, and give the confidences of its tags."""
        forms, main = [sentence.forms for sentence in sentences], self.tagger.layer
        words = [word for sentence in sentences for word in sentence.words]
        found = self.tagger.find_layers(forms, marks=True)
        assert found.confidences is not None and found.unknown is not None
        hidden = {} if main in found.layers else {main: self.tagger.predict(forms)}
        for name, rows in (hidden | found.layers).items():
            layer, blank = layers.own(name), NOTHING if self.writes[name] == "features" else None
            for word, value in zip(words, chain(*rows), strict=True):
                word.label(layer).machine = value or blank
        for word, confidence, unknown in zip(
            words, chain(*found.confidences), chain(*found.unknown), strict=True
        ):
            word.label(layers.own(main)).confidence, word.unknown = round(confidence, 4), unknown
        return found.confidences


class Accuracy(BaseModel):
    share: float
    low: float = Field(description="With `high`, the 95% interval.")
    high: float
    words: int = Field(description="In the held-out sentences.")


class ModelRecord(BaseModel):
    file: str = Field(description="Relative to the project's folder, if it lies there.")
    digest: str
    checked_words: int | None = Field(default=None, description="Null for a model from outside the project.")
    accuracy: Accuracy | None = Field(default=None, description="On checked sentences that were held out.")
    recipe: str = Field(default="", description="A digest of the tagger's options and the corpus.")


def is_ready_made(path: Path) -> bool:
    """Such as `universal` or a language's rules, whose kind is not one to train on a person's tags."""
    return path.resolve().is_relative_to(cache_folder().resolve() / "models")


def location(path: Path, project: Path) -> str:
    """A model in the project's folder is found again when that folder has moved."""
    path, folder = path.resolve(), project.resolve().parent
    return (path.relative_to(folder) if path.is_relative_to(folder) else path).as_posix()


def records(settings: dict[str, Any]) -> list[ModelRecord]:
    return [ModelRecord(**record) for record in settings.get("models", [])]


def starting_model(model: Model | None, project: Path, settings: dict[str, Any]) -> Model | None:
    """The model that the project last used, unless one is given that it has not been started with before.

    So the command that started the work also goes on with it, after any retraining.
    """
    if "model" not in settings:
        return model
    last = project.resolve().parent / settings["model"]
    if model and (
        model.digest == settings.get("model_digest") or not _led_to(model, last, project, settings)
    ):
        return model
    try:
        return Model.open(last)
    except ModelError as error:
        raise ModelError(f"{error}. That is the model of {project}; name another: serve MODEL") from error


def _led_to(model: Model, last: Path, project: Path, settings: dict[str, Any]) -> bool:
    if not last.is_file():
        return False
    if "started_with" in settings:
        return bool(model.digest == settings["started_with"])
    # A project of version 1 kept no record, but its retrained models bear its name.
    is_retrained = [path.match(f"{project.stem}-[0-9]*.etm") for path in (model.path, last)]
    return is_retrained == [False, True] and model.path.stat().st_mtime <= last.stat().st_mtime
