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
from ensemble_tagger.corpus.elements import DOCUMENTS, PARAGRAPH, SENTENCE, Markup, Tag
from ensemble_tagger.corpus.flaws import GLUED, WORDLESS
from ensemble_tagger.corpus.formats.cells import (
    NO_VALUE,
    layers_for,
    split_line_end,
    values_from_cells,
)
from ensemble_tagger.corpus.formats.vrt_writing import as_cells, naming_columns, span_tags
from ensemble_tagger.corpus.layers import SPAN_LAYERS, Values, spelled_as_in
from ensemble_tagger.corpus.sentence import Origin, Sentence
from ensemble_tagger.corpus.source import Source
from ensemble_tagger.corpus.spans import Span, as_labels
from ensemble_tagger.errors import ConfigError, unknown_name
from ensemble_tagger.files import suffix_of
from ensemble_tagger.language.segment.written import WrittenWords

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
    layers: dict[str, Values] = {
        name: values_from_cells([row[at] for row in rows]) for name, at in layout.named.columns.items()
    }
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


def _rewrite(
    layout: _Layout, lines: list[str], rows: list[int], read: dict[str, Values], sentence: Sentence
) -> str:
    named, places = layout.named, layout.named.columns | layout.named.marks
    layers = layers_for(sentence, named.columns) if rows else {}
    layers = {name: values for name, values in layers.items() if values != read.get(name)}
    as_elements = {*SPAN_LAYERS} - places.keys() | {*layout.span_layers}
    of_spans = {name: values for name, values in layers.items() if name in as_elements}
    changes = {
        name: as_cells(sentence, values)
        for name, values in layers.items()
        if name in places or name not in of_spans
    }
    if sentence.is_retagged:
        changes |= dict.fromkeys(named.marks, [NO_VALUE] * len(rows))
    changes |= sentence.mark_columns()
    added = [name for name in changes if name not in places]
    places |= {name: at for at, name in enumerate(added, layout.width)}
    before, after = span_tags(of_spans)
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
        lines[:3] = [
            _HEADER.sub(lambda _: naming_columns([*layout.headings, *added]), line) for line in lines[:3]
        ]
    return "".join(lines)
