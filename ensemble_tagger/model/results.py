"""What tagging returns, and how it looks in a notebook."""

from collections.abc import Mapping, Sequence
from html import escape
from typing import Any, NamedTuple

from ensemble_tagger.corpus.spans import scheme_of, spans

_SENTENCES_SHOWN = 50


class Annotations(NamedTuple):
    """One list per sentence in each field."""

    tags: list[list[str]]
    confidences: list[list[float]]
    unknown: list[list[bool]]


class Findings(NamedTuple):
    """Layers by name and, if they were asked for, the marks of `Annotations`."""

    layers: dict[str, list[list[Any]]]
    confidences: Sequence[list[float]] = ()
    unknown: Sequence[list[bool]] = ()


class TaggedToken(NamedTuple):
    """A word of raw text. `start` and `end` index that text, and `tag` is None where the tagger abstains."""

    text: str
    start: int
    end: int
    tag: str | None
    confidence: float
    unknown: bool
    layers: Mapping[str, str | None] = {}  # its value in each layer that the model writes

    @property
    def lemma(self) -> str | None:
        return self.layers.get("lemma")

    @property
    def feats(self) -> str | None:
        return self.layers.get("feats")


class TextSpan(NamedTuple):
    """A chunk or named entity of raw text, which is `text[start:end]`."""

    layer: str
    type: str
    start: int
    end: int


class TaggedText(list[list[TaggedToken]]):
    """Sentences of tokens."""

    def spans(self) -> list[TextSpan]:
        """The spans of every layer that marks them, sentence by sentence."""
        found = []
        for tokens in filter(None, self):
            for name in tokens[0].layers:
                labels = [token.layers[name] for token in tokens]
                for kind, start, stop in spans(labels) if scheme_of(labels) else ():
                    found.append(TextSpan(name, kind, tokens[start].start, tokens[stop - 1].end))
        return found

    def to_records(self) -> list[dict[str, Any]]:
        """One dict for each token, as `pandas.DataFrame` takes them. Of several layers, each has a key."""
        return [
            {"sentence": number, **dict(zip(token._fields[:-1], token, strict=False))}
            | (dict(token.layers) if len(token.layers) > 1 else {})
            for number, tokens in enumerate(self)
            for token in tokens
        ]

    def _repr_html_(self) -> str:
        shown = (
            f'<p dir="auto">{" ".join(map(_token_html, tokens))}</p>' for tokens in self[:_SENTENCES_SHOWN]
        )
        hidden = len(self) - _SENTENCES_SHOWN
        return "".join(shown) + (f"<p>… and {hidden:,} more sentences</p>" if hidden > 0 else "")


def _token_html(token: TaggedToken) -> str:
    """The less sure the tag, the stronger its colour; unknown words are underlined."""
    colour = f"rgba(255,160,0,{1 - token.confidence:.2f})"
    style = f"display:inline-block;text-align:center;padding:2px;background:{colour}"
    word = f"<u>{escape(token.text)}</u>" if token.unknown else escape(token.text)
    tag = f"<small>{escape(token.tag or '–')}</small>"
    return f'<span style="{style}" title="{token.confidence:.0%}">{word}<br>{tag}</span>'


def spec_html(spec: Mapping[str, Any]) -> str:
    """A tagger's spec as nested lists."""

    def shown(value: Any) -> str:
        if isinstance(value, list) and value and isinstance(value[0], Mapping):
            return "<ul>" + "".join(f"<li>{spec_html(member)}</li>" for member in value) + "</ul>"
        return spec_html(value) if isinstance(value, Mapping) and "type" in value else escape(str(value))

    name = escape(spec.get("name", spec["type"]))
    hidden = ("name", "type") if spec.get("name", spec["type"]) == spec["type"] else ("name",)
    options = sorted((key for key in spec if key not in hidden), key=lambda key: key == "members")
    return f"<b>{name}</b> " + ", ".join(f"{escape(key)}: {shown(spec[key])}" for key in options)
