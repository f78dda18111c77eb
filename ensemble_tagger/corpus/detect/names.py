"""Naming a file's columns as layers: by their headings where those say, or else by their cells."""

import re
from collections.abc import Hashable, Mapping, Sequence
from typing import Generic, NamedTuple, TypeVar

from ensemble_tagger.corpus.detect.roles import heading_key
from ensemble_tagger.corpus.detect.shapes import is_mostly, is_span_column
from ensemble_tagger.corpus.layers import CONLL_LAYERS, POS_LAYERS, STANDARD_LAYERS, TAG, proper_layer
from ensemble_tagger.corpus.spans import OUTSIDE, is_span_label

Key = TypeVar("Key", bound=Hashable)

# As `heading_key` spells them.
_HEADINGS = {
    **{name: (name,) for name in CONLL_LAYERS},
    "upos": ("upos", "upostag", "cpostag"),
    "xpos": ("xpos", "xpostag"),
    "lemma": ("lemma", "lemmas", "lemmata"),
    "feats": ("feats", "features", "morph"),
    "head": ("head", "heads"),
    "deprel": ("deprel", "deprels", "relation", "relations", "dep"),
    "chunk": ("chunk", "chunks", "chunktag", "chunktags"),
    "ner": ("ner", "nertag", "nertags", "ne", "entity", "entities"),
}
_LAYER_OF_HEADING = {heading: name for name, headings in _HEADINGS.items() for heading in headings}
# Headings that leave open what the column holds. Those of parts of speech come first, the likeliest leading.
_OF_TAGS = (
    *("tag", "tags", "pos", "postag", "upos", "upostag", "xpos", "xpostag", "partofspeech", "postags"),
    *("label", "labels", "category"),
)
_VAGUE = {*_OF_TAGS, "bio", "iob", ""} - _LAYER_OF_HEADING.keys()
_is_confidence = re.compile(r"[01]\.[0-9]{3}").fullmatch
_MARK_CELLS = {
    "confidence": re.compile(r"(?:0(?:[.,][0-9]+)?|1(?:[.,]0+)?|_)?").fullmatch,  # a spreadsheet trims zeros
    "unknown": re.compile(r"(?:known|unknown|_)?").fullmatch,
}


class Column(NamedTuple):
    """`heading` is empty where there is none; `fallback` then names the layer."""

    heading: str
    fallback: str
    cells: Sequence[str]


class Named(NamedTuple, Generic[Key]):
    """The column of each layer, the layer that holds the tags, and the columns of a tagger's marks."""

    columns: dict[str, Key]
    tag_layer: str
    marks: dict[str, Key]


def name_columns(
    columns: Mapping[Key, Column], words: Sequence[str], tags: Key | None, is_chosen: bool
) -> Named[Key]:
    """Name the columns other than words and ids, from a sample of their cells.

    `tags` is the column that seems to hold the tags or, if `is_chosen`, the one that the user said does.
    """
    marks = {mark: key for key, column in columns.items() if key != tags and (mark := _mark(column))}
    columns = {key: column for key, column in columns.items() if key not in marks.values()}
    headings = {key: heading_key(column.heading) for key, column in columns.items()}
    of_spans = [key for key, column in columns.items() if is_span_column(column.cells)]
    if not is_chosen and (tags is None or tags in of_spans or headings.get(tags) in _OF_TAGS):
        candidates = [key for key in columns if headings[key] in _OF_TAGS and key not in of_spans]
        ranks = {key: (_marks_few(columns[key].cells), _OF_TAGS.index(headings[key])) for key in candidates}
        tags = min(candidates, key=ranks.__getitem__, default=tags)

    names: dict[Key, str] = {}

    def give(key: Key, name: str | None) -> None:
        if name and key not in names and name not in names.values():
            names[key] = name

    for key in columns:
        give(key, _LAYER_OF_HEADING.get(headings[key]))
    for key in of_spans:
        if headings[key] in _VAGUE or (key == tags and not is_chosen):
            labels = set(filter(is_span_label, columns[key].cells)) - {OUTSIDE}
            give(key, proper_layer(labels or ["B-ENTITY"], names.values()))
    if tags in columns and (headings[tags] in _VAGUE or not is_chosen):
        is_treebank = not set(CONLL_LAYERS).isdisjoint(names.values())
        give(tags, proper_layer(set(columns[tags].cells) - {"_"}, names.values()) if is_treebank else TAG)
    for key, column in columns.items():
        if not column.heading and holds_lemmas(column.cells, words):
            give(key, "lemma")
        if column.heading.strip() not in POS_LAYERS:
            give(key, column.heading.strip())
        give(key, column.fallback)
    standard = (name for name in STANDARD_LAYERS if name in names.values())
    tag_layer = names[tags] if tags in names else next(standard, TAG)
    return Named({names[key]: key for key in columns if key in names}, tag_layer, marks)


def unnamed_layer(tags: Sequence[str]) -> str:
    """The name of the one layer of a format that has no columns."""
    return name_columns({0: Column("", TAG, tags)}, (), 0, is_chosen=False).tag_layer


def _marks_few(cells: Sequence[str]) -> bool:
    """As entities do, also where they have no B- and I-, or have been numbered."""
    return is_mostly(cell in (OUTSIDE, "0") for cell in cells)


def _mark(column: Column) -> str | None:
    if column.heading:
        key = heading_key(column.heading).removesuffix("s")
        is_ours = _MARK_CELLS.get(key)  # someone's own "high" and "low" are a layer like any other
        return key if is_ours and all(map(is_ours, column.cells)) else None
    if column.cells and all(map(_is_confidence, column.cells)):
        return "confidence"
    return "unknown" if column.cells and {"known", "unknown"}.issuperset(column.cells) else None


def holds_lemmas(cells: Sequence[str], words: Sequence[str]) -> bool:
    pairs = zip(cells, words, strict=False)
    return is_mostly((cell[:2].casefold() == word[:2].casefold() for cell, word in pairs), 0.6)
