"""One sentence on its way from a reader to a writer."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass

from ensemble_tagger.corpus.layers import TAG, TAG_WITH_FEATURES, Values, join_features, split_features
from ensemble_tagger.corpus.spans import OUTSIDE

ID_COMMENT = "sent_id = "


@dataclass(slots=True)
class Origin:
    """Where a sentence was read.

    `rewrite` gives the lines that it was read from, with its present annotations in place of the old: as
    text, or in UTF-8.
    """

    file: str
    format: str
    lines: Sequence[int]  # one line number per word
    rewrite: "Callable[[Sentence], str | bytes] | None" = None
    is_closed: bool = False  # its file marks its end, perhaps by other means than a blank line
    columns: Hashable = None  # their order, if not ours; lines that differ in this cannot share a file
    dropped: "Callable[[Sentence], str | None] | None" = None  # what `rewrite` would leave out, if anything

    def place(self, word: int = 0) -> str:
        return f"{self.file}:{self.lines[word]}"


@dataclass(slots=True, init=False)
class Sentence:
    """Words and their `layers` by name, each as long as `words`. `tags` is the layer named `tag_layer`.

    `comments` are as in CoNLL-U, less the `#`: "newdoc id = a", "sent_id = 3". Writers add `confidences` and
    `unknown` where the format has room, and drop those of the file if the sentence `is_retagged`. `text` and
    `offsets` belong to a sentence cut from raw text, whose `words` may be a `WrittenWords`, with spacing.
    `markup` is the XML or HTML in such a text, as (the word that it stands before, the markup).
    """

    words: list[str]
    layers: dict[str, Values]
    tag_layer: str
    comments: Sequence[str]
    confidences: Sequence[float] | None
    unknown: Sequence[bool] | None
    is_retagged: bool
    text: str | None
    offsets: Sequence[tuple[int, int]] | None
    markup: Sequence[tuple[int, str]]
    origin: Origin | None

    def __init__(
        self,
        words: list[str],
        tags: Values | None = None,
        *,
        layers: Mapping[str, Values] | None = None,
        tag_layer: str = TAG,
        comments: Sequence[str] = (),
        confidences: Sequence[float] | None = None,
        unknown: Sequence[bool] | None = None,
        is_retagged: bool = False,
        text: str | None = None,
        offsets: Sequence[tuple[int, int]] | None = None,
        markup: Sequence[tuple[int, str]] = (),
        origin: Origin | None = None,
    ) -> None:
        self.words, self.layers, self.tag_layer = words, dict(layers) if layers else {}, tag_layer
        if tags is not None or tag_layer not in self.layers:
            self.layers[tag_layer] = [None] * len(words) if tags is None else tags
        self.confidences, self.unknown, self.is_retagged = confidences, unknown, is_retagged
        self.comments, self.text, self.offsets, self.origin = comments, text, offsets, origin
        self.markup = markup

    @property
    def tags(self) -> Values:
        return self.layers[self.tag_layer]

    @tags.setter
    def tags(self, tags: Values) -> None:
        self.layers[self.tag_layer] = tags

    @property
    def id(self) -> str | None:
        return id_in(self.comments)

    def layer(self, name: str) -> Values | None:
        """A layer, if the sentence has it: also `upos+feats` from its two parts, and they from it."""
        if TAG_WITH_FEATURES in self.layers and name in ("upos", "feats"):
            return split_features(self.layers[TAG_WITH_FEATURES])[name]
        if name == TAG_WITH_FEATURES and name not in self.layers and "upos" in self.layers:
            return join_features(self.layers["upos"], self.layers.get("feats", [None] * len(self.words)))
        return self.layers.get(name)

    @property
    def chunks(self) -> list[str] | None:
        """The labels of its chunks or, failing those, of its entities."""
        labels = self.layers.get("chunk") or self.layers.get("ner") or ()
        return [label or OUTSIDE for label in labels] if any(labels) else None

    @chunks.setter
    def chunks(self, labels: Values) -> None:
        self.layers["chunk"] = labels

    @property
    def heads(self) -> list[int] | None:
        """Counted from 1; the root's head is 0. None unless every word has one."""
        try:
            return [int(head or "") for head in self.layers.get("head", ())] or None
        except ValueError:
            return None

    @property
    def relations(self) -> list[str] | None:
        relations = self.layers.get("deprel", ())
        return [relation or "_" for relation in relations] if any(relations) else None

    def mark_columns(self) -> dict[str, list[str]]:
        """Confidences and unknown-word marks as named columns of text."""
        columns = {}
        if self.confidences is not None:
            columns["confidence"] = list(map("%.3f".__mod__, self.confidences))
        if self.unknown is not None:
            columns["unknown"] = ["unknown" if unknown else "known" for unknown in self.unknown]
        return columns


def id_in(comments: Sequence[str]) -> str | None:
    for comment in comments:
        key, _, value = comment.partition("=")
        if key.strip() == "sent_id":
            return value.strip()
    return None


def with_id(id: object) -> tuple[str, ...]:
    """The comments of a sentence that has this id, if any."""
    return () if id in (None, "") else (f"{ID_COMMENT}{id}",)
