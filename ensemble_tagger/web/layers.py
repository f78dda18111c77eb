"""A project's layers. One is its tags, which decide whether a sentence is checked."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, Self

from pydantic import BaseModel, Field

from ensemble_tagger.corpus.layers import POS_LAYERS, TAG
from ensemble_tagger.corpus.spans import OUTSIDE, is_span_label
from ensemble_tagger.pipeline.kinds import catalogue
from ensemble_tagger.web.sentences import HEAD, NOTHING, Sentence

Kind = Literal["tags", "spans", "features", "text", "heads"]

_FOR_KIND: dict[str, Kind] = {"spans": "spans", "chunks": "spans", "features": "features", "lemmas": "text"}
_FOR_LAYER: dict[str, Kind] = {HEAD: "heads", "misc": "text", "deps": "text"}


class Layers(BaseModel):
    main: str = Field(default=TAG, description="What files and models call the project's tags.")
    kinds: dict[str, Kind] = Field(default={TAG: "tags"}, description="How each layer is corrected.")

    @classmethod
    def of(cls, settings: dict[str, Any]) -> Self:
        return cls(**settings.get("layers", {}))

    def own(self, name: str) -> str:
        """The project's name for a layer of a file or model."""
        return TAG if name == self.main else name

    def outer(self, name: str) -> str:
        return self.main if name == TAG else name

    def adopt(self, name: str, has_tags: bool) -> None:
        """Take a layer for the project's tags, unless that would misname those that people have given."""
        is_free = name not in self.kinds and (not has_tags or (self.main == TAG and name in POS_LAYERS))
        if is_free:
            self.main = name

    def note(self, sentences: Iterable[Sentence], writes: Mapping[str, str]) -> None:
        """Take in the layers that a model writes, and any others that these sentences have."""
        declared = {self.own(name): kind_of(name, set(), kind) for name, kind in writes.items()}
        values: dict[str, set[str | None]] = {}
        for sentence in sentences:
            for word in sentence.words:
                for name, label in word.labels().items():
                    values.setdefault(name, set()).add(label.shown)
        for name, found in values.items():
            if distinct := set(filter(None, found)):
                self.kinds[name] = kind_of(self.outer(name), distinct)
        self.kinds |= declared


def kind_of(name: str, values: set[str], declared: str | None = None) -> Kind:
    """A model has `declared` the kinds of its layers; a corpus shows them by their names and values."""
    return _FOR_LAYER.get(name) or _FOR_KIND.get(declared or catalogue.kind_of(name, values), "tags")


def choices(kind: Kind, values: Sequence[str]) -> list[str]:
    """What a person picks from in a layer that has these values: single features, or the types of spans."""
    if kind == "features":
        return sorted({feature for bundle in values for feature in bundle.split("|")} - {NOTHING})
    if kind == "spans":
        return [*sorted({label[2:] for label in values if is_span_label(label)} - {""}), OUTSIDE]
    return sorted(values) if kind == "tags" else []
