"""One token a line, in columns split by tabs or spaces."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import count, repeat
from typing import NamedTuple

from ensemble_tagger import limits
from ensemble_tagger.corpus.detect import shapes
from ensemble_tagger.corpus.detect.boundaries import Boundaries
from ensemble_tagger.corpus.detect.columns_layout import (
    DOCUMENT_START,
    Layout,
    find_boundaries,
    find_layout,
    is_gap,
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
from ensemble_tagger.corpus.layers import SPAN_LAYERS
from ensemble_tagger.corpus.sentence import Origin, Sentence, with_id
from ensemble_tagger.corpus.source import Source


class _Passage(NamedTuple):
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
    stride = max(layout.width, 2)
    order = None if (layout.word, layout.tag) == (0, 1) else (layout.word, layout.tag)
    for first, lines, rows, cells, is_closed in _passages(source, layout):
        numbers = (
            range(first, first + len(rows)) if isinstance(rows, range) else [first + row for row in rows]
        )
        rewrite = partial(_rewrite, layout, lines, rows)
        yield Sentence(
            cells[layout.word :: stride],
            layers={name: values_from_cells(cells[at::stride]) for name, at in layout.named.columns.items()},
            tag_layer=layout.named.tag_layer,
            comments=with_id(layout.row(cells[:stride]).sentence) if "sentence" in layout.others else (),
            origin=Origin(source.name, format, numbers, rewrite, is_closed, order),
        )


def holds(layer: str, format: str) -> bool:
    """Without headings, only spans are told from the tags when the file is read."""
    return format == "columns" and layer in SPAN_LAYERS


def _passages(source: Source, layout: Layout) -> Iterator[_Passage]:
    boundaries = find_boundaries(source, layout)
    if not boundaries.are_paragraphs or not any(map(str.isspace, source.sample)):
        yield from _read_line_by_line(source, layout, boundaries, 1, source.lines())
        return
    for first, lines in source.paragraphs():
        if cells := _clean_cells(layout, lines):
            yield _Passage(first, lines, range(len(cells) // layout.width), cells)
        else:
            yield from _read_line_by_line(source, layout, boundaries, first, lines)


def _clean_cells(layout: Layout, lines: list[str]) -> list[str] | None:
    """Split a whole sentence at once, if every line is a full row of it."""
    body = lines[: len(lines) - lines[-1].isspace()]
    text = "".join(body)
    delimiter, other = "\t " if layout.tabs else " \t"
    if layout.width == 1 or any(mark in text for mark in ("#", "<", other, DOCUMENT_START)):
        return None
    if layout.header in body or set(map(str.count, body, repeat(delimiter))) != {layout.width - 1}:
        return None
    cells = text.replace("\r\n", "\n").rstrip("\n").replace("\n", delimiter).split(delimiter)
    if "\r" in cells[-1] or "" in cells or len(cells) != layout.width * len(body):
        return None
    return cells


def _read_line_by_line(
    source: Source, layout: Layout, boundaries: Boundaries, first: int, lines: Iterable[str]
) -> Iterator[_Passage]:
    taken: list[str] = []
    rows: list[int] = []
    cells: list[str] = []
    for number, line in enumerate(lines, first):
        if is_gap(line):
            if boundaries.ends_at_gap() and rows:
                yield _Passage(first, [*taken, line], rows, cells, is_closed=line.endswith("\n"))
                first, taken, rows, cells = number + 1, [], [], []
                continue
        elif not layout.is_markup(line, not rows) and (row := _token_cells(source, layout, number, line)):
            if boundaries.starts_at(layout.row(row)) and rows:
                yield _Passage(first, taken, rows, cells, is_closed=True)
                first, taken, rows, cells = number, [], [], []
            rows.append(len(taken))
            cells += row
        taken.append(line)
        if len(taken) > limits.MAX_SENTENCE_LINES:
            raise source.endless_sentence(first)
    if taken:
        yield _Passage(first, taken, rows, cells)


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


def _rewrite(layout: Layout, lines: list[str], rows: Sequence[int], sentence: Sentence) -> str:
    breaks = BREAKS_CELL if layout.tabs or layout.width == 1 else BREAKS_TOKEN
    delimiter = "\t" if layout.tabs or layout.width == 1 else " "
    named, new_column = layout.named, count(max(layout.width, 2))
    layers = layers_for(sentence, named.columns)
    changes = {
        named.columns[name] if name in named.columns else next(new_column): cells_from_values(
            sentence, values, breaks, values is sentence.tags
        )
        for name, values in layers.items()
    }
    marks = sentence.mark_columns()
    changes |= {named.marks.get(name) or next(new_column): cells for name, cells in marks.items()}
    stale = [at for name, at in named.marks.items() if sentence.is_retagged and name not in marks]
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


def write(sentence: Sentence, id: str, format: str) -> str:
    columns = [checked(sentence, sentence.words), cells_from_tags(sentence)]
    for name in SPAN_LAYERS:
        if name in sentence.layers and name != sentence.tag_layer and holds(name, format):
            columns.append(cells_from_values(sentence, sentence.layers[name]))
    columns += sentence.mark_columns().values()
    lines = [*map("{}\n".format, map("\t".join, zip(*columns, strict=True))), "\n"]
    for at, piece in reversed(sentence.markup):
        lines[at] = on_lines([piece]) + lines[at]
    text = "".join(lines)
    if DOCUMENT_START in text or "#" in text or " " in text:
        for word in sentence.words:
            if word.startswith(DOCUMENT_START) or (word.startswith("#") and " " in word):
                raise cannot_hold(sentence, word, "its line would be a comment")
            if word != word.strip(" "):
                raise cannot_hold(sentence, word, "spaces round a cell are padding")
    return text
