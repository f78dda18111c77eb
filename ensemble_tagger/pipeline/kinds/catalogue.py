"""The kinds of layer by name."""

from collections.abc import Iterable, Mapping

from ensemble_tagger.corpus.spans import scheme_of
from ensemble_tagger.model.names import Registry
from ensemble_tagger.model.options import OptionError
from ensemble_tagger.pipeline.kinds.kind import Kind

_KINDS = Registry(
    "kind",
    "ensemble_tagger.kinds",
    {
        "tags": "ensemble_tagger.pipeline.kinds.kind:Tags",
        "spans": "ensemble_tagger.pipeline.kinds.spans:Spans",
        "chunks": "ensemble_tagger.pipeline.kinds.spans:Chunks",
        "features": "ensemble_tagger.pipeline.kinds.features:Features",
        "lemmas": "ensemble_tagger.pipeline.kinds.lemmas:Lemmas",
        "trees": "ensemble_tagger.pipeline.kinds.trees:Trees",
    },
)


def register_kind(name: str, kind: type[Kind]) -> None:
    """Make a kind of layer available by name in this process."""
    _KINDS.register(name, kind)


def find_kind(name: str) -> Kind:
    found = _KINDS.find(name)
    if not (isinstance(found, type) and issubclass(found, Kind)):
        raise OptionError(f"the kind {name!r} is not a subclass of ensemble_tagger.Kind")
    return found()


def kind_of(layer: str, values: Iterable[str | None] = ()) -> str:
    """The name of a layer's kind: by the layer's name, or else by its distinct values."""
    named = (name for name in _KINDS.names() if layer.lower() in map(str.lower, find_kind(name).layers))
    return next(named, "spans" if scheme_of(values) else "tags")


def layers_of_kind(writes: Mapping[str, str], kind: type[Kind]) -> list[str]:
    """Those of the layers that a model writes whose kind is this one, or builds on it."""
    return [layer for layer, name in writes.items() if isinstance(find_kind(name), kind)]
