"""The vertical format of CWB and NoSketch Engine: a word a line, between lines of XML.

Layers are columns, which a comment at the top names. Chunks and entities are elements.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from html import unescape
from urllib.parse import unquote

from ensemble_tagger import limits
from ensemble_tagger.corpus import elements
from ensemble_tagger.corpus.detect.boundaries import Boundaries, Row
from ensemble_tagger.corpus.detect.names import Column, Named, name_columns
from ensemble_tagger.corpus.detect.roles import roles_by_cells
from ensemble_tagger.corpus.detect.shapes import is_mostly
from ensemble_tagger.corpus.documents import ID, Structure
from ensemble_tagger.corpus.elements import DOCUMENTS, PARAGRAPH, SENTENCE, Markup, Tag, on_lines, start_tag
from ensemble_tagger.corpus.flaws import GLUED, WORDLESS
from ensemble_tagger.corpus.formats.cells import (
    NO_VALUE,
    cells_from_values,
    checked,
    layers_for,
    split_line_end,
    values_from_cells,
)
from ensemble_tagger.corpus.layers import SPAN_LAYERS, Values, spelled_as_in
from ensemble_tagger.corpus.sentence import Origin, Sentence
from ensemble_tagger.corpus.source import Source
from ensemble_tagger.corpus.spans import Span, as_labels, spans
from ensemble_tagger.errors import ConfigError, unknown_name
from ensemble_tagger.files import suffix_of
from ensemble_tagger.language.segment.markup import INLINE_ELEMENTS
from ensemble_tagger.language.segment.written import WrittenWords

_GLUE = "<g/>"
_HEADER = re.compile(r"<!-- #vrt positional-attributes: (.*) -->")  # as the Language Bank of Finland has it
_STRUCTURE = (*DOCUMENTS, PARAGRAPH, SENTENCE, "sentence")
_SAMPLE_LINES = 5_000
_is_markup = re.compile(r"\s*+<[A-Za-z/!?][^\t]*>\s*+").fullmatch
_ENTITY = re.compile(r"&(?:lt|gt|amp|quot|apos|#[0-9]{1,7}|#x[0-9a-fA-F]{1,6});")


def recognise(source: Source) -> str | None:
    """Raw text may have the same elements, but not a word a line."""
    rows = [line for line in source.head if not _is_markup(line)]
    tags = [Tag.of(line.strip()) for line in source.head if _is_markup(line)]
    if suffix_of(source.name) in (".vrt", ".vert") or any(map(_HEADER.match, source.head[:3])):
        return "vrt"
    has_documents = any(tag.starts_document for tag in tags)
    is_vertical = is_mostly(("\t" in row.strip() or not {*row} & {*" /_\\|"} for row in rows), 0.9)
    return "vrt" if has_documents and is_vertical and any(tag.name == SENTENCE for tag in tags) else None


@dataclass(frozen=True)
class _Layout:
    headings: tuple[str, ...]  # empty where the file names no column
    named: Named[int]
    width: int
    span_layers: list[str]


def _find_layout(source: Source) -> _Layout:
    sample = [line.strip() for line in source.sample if line.strip()]
    rows = [line.split("\t") for line in sample[:_SAMPLE_LINES] if not _is_markup(line)]
    header = next(filter(None, map(_HEADER.match, sample[:3])), None)
    headings = [unquote(name.removesuffix("/")) for name in header[1].split()] if header else []
    widths = sorted(map(len, rows))
    width = min(len(headings) or (widths[len(widths) // 2] if rows else 1), limits.MAX_TABLE_COLUMNS)
    cells = [[row[at] if at < len(row) else "" for row in rows] for at in range(width)]
    columns = {at: Column(headings[at] if headings else "", str(at + 1), cells[at]) for at in range(1, width)}
    likeliest = None if width == 1 else 1 if headings else roles_by_cells(cells)["tag"]
    named = name_columns(columns, cells[0], likeliest, is_chosen=False)
    started = {Tag.of(line).name for line in sample if line.startswith("<") and ' type="' in line}
    span_layers = [name for name in SPAN_LAYERS if name in started]
    if source.column in span_layers and source.column not in named.columns:
        named = named._replace(tag_layer=source.column)
    elif source.column is not None:
        choices = named.columns | {str(at + 1): at for at in columns}
        if (chosen := spelled_as_in(choices, source.column)) not in choices:
            raise ConfigError(f"{source.name}: {unknown_name('column', chosen, [*choices, *span_layers])}")
        named = name_columns(columns, cells[0], choices[chosen], is_chosen=True)
    return _Layout(tuple(headings), named, width, span_layers)


@dataclass
class _Lines:
    """A sentence's lines, with the markup before it. `rows` has the cells of those that are words."""

    first: int
    lines: list[str] = field(default_factory=list)
    rows: dict[int, list[str]] = field(default_factory=dict)
    markup: list[Markup] = field(default_factory=list)


def read(source: Source, format: str) -> Iterator[Sentence]:
    layout = _find_layout(source)
    return (_sentence(source, layout, taken) for taken in _cut(source, layout))


def _cut(source: Source, layout: _Layout) -> Iterator[_Lines]:
    """Sentences end at their elements or at blank lines. A file that has neither goes by its full stops."""
    sample = source.sample[:_SAMPLE_LINES]
    has_elements = any(Tag.of(line.strip()).name in (SENTENCE, "sentence") for line in sample)
    words = (Row(line.partition("\t")[0].strip()) if line.strip() else None for line in sample)
    stops = Boundaries([] if has_elements else [row for row in words if not (row and _is_markup(row.word))])
    taken, has_ended = _Lines(1), False
    for number, line in enumerate(source.lines(), 1):
        piece = line.strip() if _is_markup(line) else ""
        tag, is_word = Tag.of(piece), not piece and not line.isspace()
        row = _cells(source, layout, number, line) if is_word else None
        is_structure = tag.name in _STRUCTURE or (line.isspace() and not has_elements)
        has_ended = bool(taken.rows) and (has_ended or is_structure)
        starts = bool(row and stops.starts_at(Row(row[0])))
        if taken.rows and (starts or (has_ended and (row or (piece and not tag.closes)))):
            yield taken
            taken, has_ended = _Lines(number), False
        if row:
            taken.rows[len(taken.lines)] = row
        elif piece and not _HEADER.match(piece):
            taken.markup.append((len(taken.rows), piece))
        taken.lines.append(line)
        if len(taken.lines) > limits.MAX_SENTENCE_LINES:
            raise source.endless_sentence(taken.first)
        if has_ended and source.may_wait:
            yield taken
            taken, has_ended = _Lines(number + 1), False
    if taken.lines:
        yield taken


def _cells(source: Source, layout: _Layout, number: int, line: str) -> list[str] | None:
    if "&" in line:
        line = _ENTITY.sub(lambda entity: unescape(entity[0]).strip("\t\r\n"), line)
    row = [cell.strip(" ") for cell in line.rstrip("\r\n\t ").split("\t")]
    if len(row) > layout.width:
        source.flaw(GLUED, number, line)
    if not row[0].strip():
        source.flaw(WORDLESS, number, line)
        return None
    return row + [""] * (layout.width - len(row))


def _sentence(source: Source, layout: _Layout, taken: _Lines) -> Sentence:
    rows, size = taken.rows.values(), len(taken.rows)
    layers = {name: values_from_cells([row[at] for row in rows]) for name, at in layout.named.columns.items()}
    tags = [(at, piece, Tag.of(piece)) for at, piece in taken.markup]
    layers |= {name: _labels(name, tags, size) for name in layout.span_layers if name not in layers}
    numbers = [taken.first + row for row in taken.rows]
    rewrite = partial(_rewrite, layout, taken.lines, list(taken.rows), dict(layers))
    ours = (*DOCUMENTS, PARAGRAPH, SENTENCE, "g", *layout.span_layers)
    glued = [at - 1 for at, _, tag in tags if tag.name == "g" and at > 0]
    return Sentence(
        WrittenWords([row[0] for row in rows], (), glued) if glued else [row[0] for row in rows],
        layers={name: list(values) for name, values in layers.items()},
        tag_layer=layout.named.tag_layer,
        comments=elements.opened_by(tag for at, _, tag in tags if not at).comments(),
        markup=[(at, piece) for at, piece, tag in tags if tag.name not in ours],
        origin=Origin(source.name, "vrt", numbers, rewrite, True, (layout.headings, layout.width)),
    )


def _labels(layer: str, tags: Sequence[tuple[int, str, Tag]], size: int) -> Values:
    found, opened = [], None
    for at, _, tag in [*tags, (size, "", Tag(layer, closes=True))]:
        if tag.name == layer:
            if opened and opened.start < at:
                found.append(opened._replace(stop=at))
            opened = Span(tag.attributes.get("type") or layer, at, at) if tag.opens else None
    return as_labels(found, size)


def _as_cells(sentence: Sentence, values: Values) -> list[str]:
    return _escaped(cells_from_values(sentence, values, refuse_blank_mark=values is sentence.tags))


def _escaped(cells: list[str]) -> list[str]:
    return elements.escaped("\t".join(cells)).split("\t") if cells else []


def _header(names: Sequence[str]) -> str:
    fit = (
        re.sub(r"[\s%>/]", lambda at: "".join(f"%{b:02X}" for b in at[0].encode()), name) for name in names
    )
    return f"<!-- #vrt positional-attributes: {' '.join(fit)} -->"


def _span_tags(layers: dict[str, Values]) -> tuple[dict[int, str], dict[int, str]]:
    """The lines that go before and after each word at which spans start or end. Longer ones go outside."""
    found = [(start, -stop, name, kind) for name in layers for kind, start, stop in spans(layers[name])]
    before: dict[int, str] = {}
    after: dict[int, str] = {}
    for start, end, name, kind in sorted(found):
        before[start] = before.get(start, "") + start_tag(name, {"type": kind}) + "\n"
        after[-end - 1] = f"</{name}>\n" + after.get(-end - 1, "")
    return before, after


def _rewrite(
    layout: _Layout, lines: list[str], rows: list[int], read: dict[str, Values], sentence: Sentence
) -> str:
    named, places = layout.named, layout.named.columns | layout.named.marks
    layers = layers_for(sentence, named.columns) if rows else {}
    layers = {name: values for name, values in layers.items() if values != read.get(name)}
    as_elements = {*SPAN_LAYERS} - places.keys() | {*layout.span_layers}
    of_spans = {name: values for name, values in layers.items() if name in as_elements}
    changes = {
        name: _as_cells(sentence, values)
        for name, values in layers.items()
        if name in places or name not in of_spans
    }
    if sentence.is_retagged:
        changes |= dict.fromkeys(named.marks, [NO_VALUE] * len(rows))
    changes |= sentence.mark_columns()
    added = [name for name in changes if name not in places]
    places |= {name: at for at, name in enumerate(added, layout.width)}
    before, after = _span_tags(of_spans)
    lines = ["" if of_spans and Tag.of(line.strip()).name in of_spans else line for line in lines]
    for index, row in enumerate(rows if changes or of_spans else ()):
        text, end = split_line_end(lines[row])
        cells = text.split("\t")
        cells += [NO_VALUE] * (layout.width + len(added) - len(cells))
        for name, column in changes.items():
            cells[places[name]] = column[index]
        line = before.get(index, "") + "\t".join(cells) + "\n" + after.get(index, "")
        lines[row] = line[:-1].replace("\n", end or "\n") + end
    if added and layout.headings:
        lines[:3] = [_HEADER.sub(lambda _: _header([*layout.headings, *added]), line) for line in lines[:3]]
    return "".join(lines)


def _in_columns(sentence: Sentence) -> list[str]:
    """Word, tag and lemma lead, as concordancers expect."""
    others = (name for name in sentence.layers if name not in SPAN_LAYERS)
    return list(dict.fromkeys([sentence.tag_layer, *sorted(others, key="lemma".__ne__)]))


def header(sentence: Sentence, format: str) -> str:
    return _header(["word", *_in_columns(sentence), *sentence.mark_columns()]) + "\n"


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
    columns = [_as_cells(sentence, sentence.layers[name]) for name in _in_columns(sentence)]
    cells = zip(_escaped(checked(sentence, words)), *columns, *sentence.mark_columns().values(), strict=True)
    rows = ["\t".join(row) + "\n" for row in cells]
    before, after = _span_tags(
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
