"""Composing the vertical format: rows of cells, inside elements for spans, sentences and documents."""

import re
from collections.abc import Sequence

from ensemble_tagger.corpus import elements
from ensemble_tagger.corpus.documents import ID, Structure
from ensemble_tagger.corpus.elements import DOCUMENTS, PARAGRAPH, SENTENCE, Markup, Tag, on_lines, start_tag
from ensemble_tagger.corpus.formats.cells import (
    cells_from_values,
    checked,
)
from ensemble_tagger.corpus.layers import SPAN_LAYERS, Values
from ensemble_tagger.corpus.sentence import Sentence
from ensemble_tagger.corpus.spans import spans
from ensemble_tagger.language.segment.markup import INLINE_ELEMENTS
from ensemble_tagger.language.segment.written import WrittenWords

_GLUE = "<g/>"


def as_cells(sentence: Sentence, values: Values) -> list[str]:
    return _escaped(cells_from_values(sentence, values, refuse_blank_mark=values is sentence.tags))


def _escaped(cells: list[str]) -> list[str]:
    return elements.escaped("\t".join(cells)).split("\t") if cells else []


def naming_columns(names: Sequence[str]) -> str:
    fit = (
        re.sub(r"[\s%>/]", lambda at: "".join(f"%{b:02X}" for b in at[0].encode()), name) for name in names
    )
    return f"<!-- #vrt positional-attributes: {' '.join(fit)} -->"


def span_tags(layers: dict[str, Values]) -> tuple[dict[int, str], dict[int, str]]:
    """The lines that go before and after each word at which spans start or end. Longer ones go outside."""
    found = [(start, -stop, name, kind) for name in layers for kind, start, stop in spans(layers[name])]
    before: dict[int, str] = {}
    after: dict[int, str] = {}
    for start, end, name, kind in sorted(found):
        before[start] = before.get(start, "") + start_tag(name, {"type": kind}) + "\n"
        after[-end - 1] = f"</{name}>\n" + after.get(-end - 1, "")
    return before, after


def _in_columns(sentence: Sentence) -> list[str]:
    """Word, tag and lemma lead, as concordancers expect."""
    others = (name for name in sentence.layers if name not in SPAN_LAYERS)
    return list(dict.fromkeys([sentence.tag_layer, *sorted(others, key="lemma".__ne__)]))


def header(sentence: Sentence, format: str) -> str:
    return naming_columns(["word", *_in_columns(sentence), *sentence.mark_columns()]) + "\n"


def write(sentence: Sentence, id: str, format: str) -> str:
    composer = Composer()
    return composer.write(sentence, id, format) + composer.end()


class Composer:
    """Writes one file's sentences inside elements for their documents and paragraphs.

    Where their own markup has such an element, that one stands in place of ours.
    """

    def __init__(self) -> None:
        self._ours: list[str] = []  # the elements that we have opened
        self._theirs: set[str] = set()
        self._waiting: list[str] = []  # end tags, which may have to follow that of a paragraph

    def write(self, sentence: Sentence, id: str, format: str) -> str:
        if not sentence.words:
            self._waiting += [piece for _, piece in sentence.markup]
            return ""
        if not (sentence.comments or sentence.markup or self._waiting):
            return f"{start_tag(SENTENCE, {ID: id})}\n{_rows(sentence, [])}</{SENTENCE}>\n"
        found = Structure.of(sentence.comments)
        leading, inner, trailing = _sorted_markup(sentence.markup, len(sentence.words))
        own = [piece for piece in leading if Tag.of(piece)[:2] == (SENTENCE, True)]
        opening = own[-1] if own else start_tag(SENTENCE, {ID: id} | found.sentence | {ID: id})
        text = on_lines([*self._before(found, leading), opening])
        self._waiting = trailing
        return text + _rows(sentence, inner) + f"</{SENTENCE}>\n"

    def end(self) -> str:
        return on_lines(self._before(Structure(), [], is_last=True))

    def _before(self, found: Structure, leading: list[str], is_last: bool = False) -> list[str]:
        pieces = [(piece, Tag.of(piece)) for piece in [*self._waiting, *leading]]
        later = range(len(self._waiting), len(pieces))
        ending = next((at for at in later if not pieces[at][1].closes), len(pieces))
        for _, tag in pieces:
            if tag.closes:
                self._theirs.discard(tag.name)
            elif tag.opens and (tag.name == PARAGRAPH or tag.starts_document):
                self._theirs.add(tag.name)
        pieces = [("", tag) if tag.name == SENTENCE else (piece, tag) for piece, tag in pieces]
        ends_document = is_last or found.document is not None
        return [
            piece
            for piece in (
                *(piece for piece, tag in pieces[:ending] if tag.name in INLINE_ELEMENTS),
                self._close(PARAGRAPH) if ends_document or found.paragraph is not None else "",
                *(piece for piece, tag in pieces[:ending] if tag.name not in INLINE_ELEMENTS),
                self._close(DOCUMENTS[0]) if ends_document else "",
                self._open(DOCUMENTS[0], found.document),
                *(piece for piece, tag in pieces[ending:] if tag.name not in INLINE_ELEMENTS),
                self._open(PARAGRAPH, found.paragraph),
                *(piece for piece, tag in pieces[ending:] if tag.name in INLINE_ELEMENTS),
            )
            if piece
        ]

    def _open(self, name: str, attributes: dict[str, str] | None) -> str:
        if attributes is None or self._theirs & {*(DOCUMENTS if name in DOCUMENTS else [name])}:
            return ""
        self._ours.append(name)
        return start_tag(name, attributes)

    def _close(self, name: str) -> str:
        if name not in self._ours:
            return ""
        self._ours.remove(name)
        return f"</{name}>"


def _sorted_markup(markup: Sequence[Markup], size: int) -> tuple[list[str], list[Markup], list[str]]:
    """What goes before a sentence's element, inside it and after it, so that pairs of tags stay together."""
    inside = {index for index, (at, _) in enumerate(markup) if 0 < at < size}
    opened: dict[str, list[int]] = {}
    for index, (_, piece) in enumerate(markup):
        tag = Tag.of(piece)
        if tag.opens:
            opened.setdefault(tag.name, []).append(index)
        elif tag.closes and opened.get(tag.name) and inside & {index, start := opened[tag.name].pop()}:
            inside |= {index, start}
    outside = [each for index, each in enumerate(markup) if index not in inside]
    return (
        [piece for at, piece in outside if not at],
        [markup[index] for index in sorted(inside)],
        [piece for at, piece in outside if at],
    )


def _rows(sentence: Sentence, markup: list[Markup]) -> str:
    words = sentence.words
    columns = [as_cells(sentence, sentence.layers[name]) for name in _in_columns(sentence)]
    cells = zip(_escaped(checked(sentence, words)), *columns, *sentence.mark_columns().values(), strict=True)
    rows = ["\t".join(row) + "\n" for row in cells]
    before, after = span_tags(
        {name: sentence.layers[name] for name in SPAN_LAYERS if name in sentence.layers}
    )
    between = [""] * (len(rows) + 1)
    for at, piece in markup:
        between[at] += on_lines([piece])
    if isinstance(words, WrittenWords):
        for at in {*words.glued, *(at for start, end, _ in words.multiword for at in range(start, end - 1))}:
            between[at + 1] += f"{_GLUE}\n" * (at + 1 < len(rows))
    for at in before.keys() | after.keys():
        rows[at] = before.get(at, "") + rows[at] + after.get(at, "")
    return "".join(map(str.__add__, between, [*rows, ""]))
