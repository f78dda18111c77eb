"""One token a line, in columns split by tabs or spaces."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import count, groupby, pairwise
from typing import NamedTuple

import numpy as np

from ensemble_tagger import limits
from ensemble_tagger.corpus.detect import shapes
from ensemble_tagger.corpus.detect.boundaries import Boundaries
from ensemble_tagger.corpus.detect.columns_layout import (
    DOCUMENT_START,
    Layout,
    find_boundaries,
    find_layout,
    take_sample,
)
from ensemble_tagger.corpus.detect.shapes import is_mostly
from ensemble_tagger.corpus.elements import on_lines
from ensemble_tagger.corpus.flaws import GLUED, WORDLESS
from ensemble_tagger.corpus.formats.cells import (
    BREAKS_CELL,
    BREAKS_TOKEN,
    NO_VALUE,
    cannot_hold,
    cells_from_tags,
    cells_from_values,
    checked,
    layers_for,
    split_line_end,
    values_from_cells,
)
from ensemble_tagger.corpus.formats.inline import SEPARATORS
from ensemble_tagger.corpus.grid import Flags, Grid, GridLayer, Lines, byte_table, rows_as_text
from ensemble_tagger.corpus.layers import SPAN_LAYERS, Values
from ensemble_tagger.corpus.passage import Parts, Passage, is_changed, parts_of
from ensemble_tagger.corpus.sentence import Origin, Sentence, with_id
from ensemble_tagger.corpus.source import Source
from ensemble_tagger.files import lines_of

_MAY_BE_MARKUP = byte_table(b"#<")
_MAY_BE_UNSEEN = byte_table(bytes(range(32)) + b"\xc2\xd8\xe1\xe2\xe3\xef")  # by the first byte in UTF-8


class _Taken(NamedTuple):
    """A sentence's lines, the indices of its tokens among them, and the tokens' cells, row after row."""

    first_line: int
    lines: list[str]
    rows: Sequence[int]
    cells: list[str]
    is_closed: bool = False


def recognise(source: Source, surely: bool) -> str | None:
    """If `surely`, the lines must be unmistakable: two words a line may be prose."""
    sample = take_sample(source)
    tabs, width, rows = sample.tabs, sample.width, sample.rows
    if width == 1:  # bare words, told from a list or a poem by punctuation on lines of its own
        words = [row[0] for row in rows]
        has_stops = any(shapes.ends_sentence([word]) for word in words)
        return "tsv" if has_stops and not all(map(shapes.is_punctuation, words)) else None
    if len(rows) < 0.3 * len(sample.lines):
        return None
    layout = find_layout(source, sample)
    full_rows = sum(len(layout.cells(line)) == width for line in sample.lines)
    if (surely or not tabs) and full_rows < 0.8 * len(sample.lines):
        return None
    words, tags = ([row[index] for row in rows] for index in (layout.word, layout.tag))
    if is_mostly(word.count(" ") > 2 for word in words) or is_mostly(" " in tag for tag in tags):
        return None
    if not tabs and any(
        is_mostly((mark in word[1:-1] for word in words), 0.8) for mark in SEPARATORS.values()
    ):
        return None  # sentences of word/TAG that happen to be equally long
    tagged = shapes.is_tag_column(tags, words) or set(tags) == {NO_VALUE}
    if not tagged and (surely or (not tabs and width > 3)):
        return None
    if surely and not tabs and len(rows) < 2:
        return None
    return "tsv" if tabs and width == 2 else "columns"


def read(source: Source, format: str) -> Iterator[Sentence]:
    layout = find_layout(source, take_sample(source))
    boundaries = find_boundaries(source, layout)

    def mended(first: int, lines: Iterable[str]) -> Iterator[Sentence]:
        found = _read_line_by_line(source, layout, boundaries, first, lines)
        return (_sentence(source, format, layout, each) for each in found)

    if not boundaries.are_paragraphs or not any(map(str.isspace, source.sample)):
        yield from mended(1, source.lines())
        return
    for lines in source.paragraphs(_delimiter(layout)):
        found: list[Sentence] = []
        first = 0
        for is_tidy, run in groupby(_tidy_paragraphs(layout, lines).tolist()):
            edges = lines.paragraphs[first : (first := first + len(list(run))) + 1].tolist()
            if is_tidy:
                found.append(_Paragraphs(source.name, format, layout, lines, edges).passage())
            for start, stop in () if is_tidy else pairwise(edges):
                found += mended(lines.first + start, lines_of(lines.text(start, stop)))
        yield from source.arrived(found)


def _delimiter(layout: Layout) -> str:
    return "\t" if layout.tabs or layout.width == 1 else " "


def _order(layout: Layout) -> tuple[int, int] | None:
    return None if (layout.word, layout.tag) == (0, 1) else (layout.word, layout.tag)


def _sentence(source: Source, format: str, layout: Layout, taken: _Taken) -> Sentence:
    first, lines, rows, cells, is_closed = taken
    stride, rewrite = max(layout.width, 2), partial(_rewrite, layout, lines, rows)
    return Sentence(
        cells[layout.word :: stride],
        layers={name: values_from_cells(cells[at::stride]) for name, at in layout.named.columns.items()},
        tag_layer=layout.named.tag_layer,
        comments=with_id(layout.row(cells[:stride]).sentence) if "sentence" in layout.others else (),
        origin=Origin(source.name, format, [first + row for row in rows], rewrite, is_closed, _order(layout)),
    )


def holds(layer: str, format: str) -> bool:
    """Without headings, only spans are told from the tags when the file is read."""
    return format == "columns" and layer in SPAN_LAYERS


def _tidy_paragraphs(layout: Layout, lines: Lines) -> Flags:
    """Those in which every line is a full row, with nothing to mend."""
    odd = (lines.widths != layout.width) | _MAY_BE_MARKUP[lines.initials]
    for opening in filter(None, (DOCUMENT_START, layout.header)):
        odd |= lines.starting_with(opening)
    if not layout.tabs:
        odd |= lines.holding("\t" if layout.width > 1 else " ")
    if layout.width == 1:
        unsure = (_MAY_BE_UNSEEN[lines.initials] & ~odd & ~lines.are_blank).nonzero()[0]
        odd[unsure] = [layout.is_gap(lines.text(line)) for line in unsure.tolist()]
    full = (~odd & ~lines.are_blank).nonzero()[0]
    odd[full] = Grid(lines, full, layout.width).are_padded()
    tidy: Flags = ~np.logical_or.reduceat(odd & ~lines.are_blank, lines.paragraphs[:-1])
    return tidy


class _Paragraphs(Parts):
    """Tidy sentences, which start at these `edges` among the lines and can be written back into them."""

    def __init__(self, file: str, format: str, layout: Layout, lines: Lines, edges: list[int]) -> None:
        self.file, self.format, self.layout, self.edges = file, format, layout, edges
        rows = (~lines.are_blank[edges[0] : edges[-1]]).nonzero()[0] + edges[0]
        self.grid, self.bounds = Grid(lines, rows, layout.width), rows.searchsorted(edges).tolist()
        self.read: dict[str, Values] = {
            name: GridLayer(self.grid, at) for name, at in layout.named.columns.items()
        }

    def passage(self) -> Passage:
        words, origin = self.grid.cells(self.layout.word), self._origin(0, len(self.edges) - 1)
        return Passage(words, self, layers=self.read, tag_layer=self.layout.named.tag_layer, origin=origin)

    def origins(self) -> Iterable[Origin]:
        return (self._origin(number, number + 1) for number in range(len(self.edges) - 1))

    def _origin(self, first: int, end: int) -> Origin:
        numbers = self.grid.numbers(self.bounds[first], self.bounds[end])
        rewrite = partial(self._rewrite, first, end)
        return Origin(self.file, self.format, numbers, rewrite, columns=_order(self.layout))

    def _rewrite(self, first: int, end: int, sentence: Sentence) -> bytes:
        rows = slice(self.bounds[first], self.bounds[end])

        def is_new(name: str, values: Values) -> bool:
            return is_changed(sentence, values, self.read[name], rows) if name in self.read else any(values)

        changes, stale = _changes(self.layout, sentence, is_new)
        gaps = {
            at: [NO_VALUE] * len(sentence.words) for at in range(self.grid.width, max(changes, default=0))
        }
        lines = slice(self.edges[first], self.edges[end])
        return self.grid.rewritten({**gaps, **changes, **dict.fromkeys(stale)}, rows, lines)


def _read_line_by_line(
    source: Source, layout: Layout, boundaries: Boundaries, first: int, lines: Iterable[str]
) -> Iterator[_Taken]:
    taken: list[str] = []
    rows: list[int] = []
    cells: list[str] = []
    for number, line in enumerate(lines, first):
        if layout.is_gap(line):
            if boundaries.ends_at_gap() and rows:
                yield _Taken(first, [*taken, line], rows, cells, is_closed=line.endswith("\n"))
                first, taken, rows, cells = number + 1, [], [], []
                continue
        elif not layout.is_markup(line, not rows) and (row := _token_cells(source, layout, number, line)):
            if boundaries.starts_at(layout.row(row)) and rows:
                yield _Taken(first, taken, rows, cells, is_closed=True)
                first, taken, rows, cells = number, [], [], []
            rows.append(len(taken))
            cells += row
        taken.append(line)
        if len(taken) > limits.MAX_SENTENCE_LINES:
            raise source.endless_sentence(first)
    if taken:
        yield _Taken(first, taken, rows, cells)


def _token_cells(source: Source, layout: Layout, number: int, line: str) -> list[str] | None:
    row, stride = layout.cells(line), max(layout.width, 2)
    if len(row) > stride:
        # Two lines ran together, the word holds a space, or a note follows the tag.
        source.flaw(GLUED, number, line)
        row = row[: stride if row[layout.tag] in layout.tags_seen else layout.word + 1]
    row += [""] * (stride - len(row))
    if not row[layout.word].strip():
        source.flaw(WORDLESS, number, line)
        return None
    return row


def _changes(
    layout: Layout, sentence: Sentence, is_wanted: Callable[[str, Values], bool] = lambda name, values: True
) -> tuple[dict[int, list[str]], list[int]]:
    """A sentence's cells by their column, and the columns of marks that were about its earlier tags."""
    breaks = BREAKS_CELL if _delimiter(layout) == "\t" else BREAKS_TOKEN
    named, new_column, changes = layout.named, count(max(layout.width, 2)), {}
    for name, values in layers_for(sentence, named.columns).items():
        column = named.columns[name] if name in named.columns else next(new_column)
        if is_wanted(name, values):
            changes[column] = cells_from_values(sentence, values, breaks, values is sentence.tags)
    marks = sentence.mark_columns()
    changes |= {named.marks.get(name) or next(new_column): cells for name, cells in marks.items()}
    return changes, [at for name, at in named.marks.items() if sentence.is_retagged and name not in marks]


def _rewrite(layout: Layout, lines: list[str], rows: Sequence[int], sentence: Sentence) -> str:
    (changes, stale), delimiter = _changes(layout, sentence), _delimiter(layout)
    lines = lines[:]
    for index, row in enumerate(rows):
        text, end = split_line_end(lines[row])
        cells = layout.cells(text)
        padded = text.split("\t") if layout.tabs and cells == layout.split(text) else cells[:]
        cells += [""] * (max(changes) + 1 - len(cells))
        new = {
            at: values[index] for at, values in changes.items() if values[index] != (cells[at] or NO_VALUE)
        }
        if new or stale:
            padded += [NO_VALUE] * (max(changes) + 1 - len(padded))
            kept = (new.get(at, cell) for at, cell in enumerate(padded) if at not in stale)
            lines[row] = delimiter.join(kept) + end
    return "".join(lines)


def write(sentence: Sentence, id: object, format: str) -> str:
    """A sentence or a passage."""
    parts, ends = parts_of(sentence), ["\n"] * len(sentence.words)
    spellings = checked(sentence, parts.spellings(sentence.words))
    columns = [sentence.words[:] if parts.markup() else sentence.words, cells_from_tags(sentence)]
    for name in SPAN_LAYERS:
        if name in sentence.layers and name != sentence.tag_layer and holds(name, format):
            columns.append(cells_from_values(sentence, sentence.layers[name]))
    columns += sentence.mark_columns().values()
    if DOCUMENT_START in (text := "".join(spellings)) or "#" in text or " " in text:
        for word in dict.fromkeys(spellings):
            if word.startswith(DOCUMENT_START) or (word.startswith("#") and " " in word):
                raise cannot_hold(sentence, word, "its line would be a comment")
            if word != word.strip(" "):
                raise cannot_hold(sentence, word, "spaces round a cell are padding")
    for number, markup in parts.markup().items():
        start, stop = parts.bounds[number : number + 2]
        for at, piece in reversed(markup):
            if start + at < stop:
                columns[0][start + at] = on_lines([piece]) + columns[0][start + at]
        ends[stop - 1] += on_lines(piece for at, piece in markup if start + at == stop)
    for stop in {*parts.bounds} - {0}:
        ends[stop - 1] += "\n"
    return rows_as_text(columns, ends)
