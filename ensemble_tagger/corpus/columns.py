"""One token a line, in columns split by tabs or spaces."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise, repeat

from ensemble_tagger.corpus import shapes
from ensemble_tagger.corpus.flaws import GLUED, WORDLESS
from ensemble_tagger.corpus.sentence import Origin, Sentence
from ensemble_tagger.corpus.shapes import NO_VALUE, checked, is_mostly, split_line_end
from ensemble_tagger.corpus.source import Source
from ensemble_tagger.errors import ConfigError, DataError

_SAMPLE_LINES = 5_000
_DOCUMENT_START = "-DOCSTART-"
_SPACED_CELL = re.compile(r"[^ ]+")


@dataclass(frozen=True)
class Layout:
    """Which column holds what. `tag` is one past the last column in a file of bare words."""

    tabs: bool
    width: int
    word: int = 0
    tag: int = 1
    chunk: int | None = None
    tags_seen: frozenset[str] = frozenset()

    def split(self, line: str) -> list[str]:
        if self.tabs:
            return [cell.strip(" ") for cell in line.rstrip("\r\n\t ").split("\t")]
        return _SPACED_CELL.findall(line.rstrip("\r\n"))

    def is_markup(self, line: str, starts_sentence: bool) -> bool:
        """Tell comments from the word `#` and from hashtags, which have the columns of any other token."""
        if not line.startswith("#"):
            return line.startswith(_DOCUMENT_START) or line.isspace()
        cells = self.split(line)
        if len(cells) == 1:
            return " " in cells[0] or (starts_sentence and cells != ["#"] and "\t" not in line)
        if self.tabs:
            return " " in cells[0]
        if len(cells) != self.width or self.word or self.width == 1:
            return True
        return not (cells[self.tag] in self.tags_seen or cells[self.tag].upper() == cells[self.tag])


def _plain_lines(lines: Sequence[str]) -> list[str]:
    plain = [line for line in lines if line.strip() and not line.startswith(_DOCUMENT_START)]
    return [line for line in plain if not line.startswith("#")] or [line for line in plain if "\t" in line]


def _sample_rows(source: Source) -> tuple[Layout, list[list[str]], int]:
    """The sample's rows of the usual width, and how many rows it has in all."""
    lines = _plain_lines(source.sample[:_SAMPLE_LINES])
    tabs = any("\t" in line.strip() for line in lines) or is_mostly("\t" in line for line in lines)
    rows = list(map(Layout(tabs, 0).split, lines))
    widths = Counter(len(row) for row in rows if len(row) > 1)
    width = max(widths, key=lambda width: (widths[width], -width), default=1)
    return Layout(tabs, width), [row for row in rows if len(row) == width], len(rows)


def _layout(source: Source) -> Layout:
    bare, rows, _ = _sample_rows(source)
    columns = [[row[index] for row in rows] for index in range(min(bare.width, 20))]
    word = int(bare.width > 2 and _counts_words(columns[0]))
    later = range(word + 1, len(columns))
    chunk = next((index for index in later[1:] if shapes.is_chunk_column(columns[index])), None)
    tags = (
        index for index in later if index != chunk and shapes.is_tag_column(columns[index], columns[word])
    )
    tag = next(tags, word + 1)
    if source.column is not None:
        tag = _chosen_column(source, bare.width, chunk)
        word = 1 if tag == word == 0 else word
    elif bare.tabs and bare.width == 2 and _is_reversed(*columns):
        raise DataError(f"{source.name}: the tags seem to come before the words; if so, give --column 1")
    seen = frozenset(columns[tag]) if tag < len(columns) else frozenset()
    return Layout(bare.tabs, bare.width, word, tag, None if chunk == tag else chunk, seen)


def _is_reversed(first: list[str], second: list[str]) -> bool:
    few = 2 * len(set(first)) + 10 < len(set(second))
    return (
        few and is_mostly(map(shapes.is_capitals, first)) and not is_mostly(map(shapes.is_capitals, second))
    )


def _counts_words(values: list[str]) -> bool:
    numbers = [int(value) if value.isdecimal() and len(value) < 8 else -9 for value in values]
    steps = (after in (before + 1, numbers[0]) and after >= 0 for before, after in pairwise(numbers))
    return numbers[0] in (0, 1) and len(set(numbers)) > 1 and is_mostly(steps, 0.8)


def _chosen_column(source: Source, width: int, chunk: int | None) -> int:
    choices = {str(index + 1): index for index in range(width)} | ({"chunk": chunk} if chunk else {})
    if source.column not in choices:
        raise ConfigError(
            f"{source.name} has no column {source.column!r}: its columns have no names, "
            f"so give a number from 1 to {width}"
        )
    return choices[source.column]


def recognise(source: Source, surely: bool) -> str | None:
    """If `surely`, the lines must be unmistakable: two words a line may be prose."""
    bare, rows, row_count = _sample_rows(source)
    if bare.width == 1:  # bare words, told from a list or a poem by punctuation on lines of its own
        words = [row[0] for row in rows]
        has_stops = any(shapes.ends_sentence([word]) for word in words)
        return "tsv" if has_stops and not all(map(shapes.is_punctuation, words)) else None
    if len(rows) < (0.8 if surely or not bare.tabs else 0.3) * row_count:
        return None
    layout = _layout(source)
    words, tags = ([row[index] for row in rows] for index in (layout.word, layout.tag))
    if is_mostly(word.count(" ") > 2 for word in words) or is_mostly(" " in tag for tag in tags):
        return None
    tagged = shapes.is_tag_column(tags, words) or set(tags) == {NO_VALUE}
    if not tagged and (surely or (not bare.tabs and bare.width > 3)):
        return None
    if surely and not bare.tabs and len(rows) < 2:
        return None
    return "tsv" if bare.tabs and bare.width == 2 else "columns"


def read(source: Source, format: str) -> Iterator[Sentence]:
    layout = _layout(source)
    for first, lines in source.paragraphs():
        rows, cells = _read_clean(layout, lines) or _read_line_by_line(source, layout, first, lines)
        stride = max(layout.width, 2)
        yield Sentence(
            cells[layout.word :: stride],
            shapes.tags_from_cells(cells[layout.tag :: stride]),
            [cell or "O" for cell in cells[layout.chunk :: stride]] if layout.chunk else None,
            origin=Origin(
                source.name,
                format,
                range(first, first + len(rows)) if isinstance(rows, range) else [first + row for row in rows],
                partial(_rewrite, layout, lines, rows),
            ),
        )


def _read_clean(layout: Layout, lines: list[str]) -> tuple[Sequence[int], list[str]] | None:
    """Split a whole sentence at once, if every line is a full row of it."""
    body = lines[: len(lines) - lines[-1].isspace()]
    text = "".join(body)
    delimiter = "\t" if layout.tabs else " "
    if layout.width == 1 or "#" in text or _DOCUMENT_START in text or (layout.tabs and " " in text):
        return None
    if set(map(str.count, body, repeat(delimiter))) != {layout.width - 1}:
        return None
    cells = text.replace("\r\n", "\n").rstrip("\n").replace("\n", delimiter).split(delimiter)
    if "\r" in cells[-1] or "" in cells or len(cells) != layout.width * len(body):
        return None
    return range(len(body)), cells


def _read_line_by_line(
    source: Source, layout: Layout, first: int, lines: list[str]
) -> tuple[Sequence[int], list[str]]:
    rows: list[int] = []
    cells: list[str] = []
    stride = max(layout.width, 2)
    for index, line in enumerate(lines):
        if layout.is_markup(line, starts_sentence=not rows):
            continue
        row = layout.split(line)
        if len(row) > stride:
            # Two lines ran together, the word holds a space, or a note follows the tag.
            source.flaw(GLUED, first + index, line)
            row = row[: stride if row[layout.tag] in layout.tags_seen else layout.word + 1]
        row += [""] * (stride - len(row))
        if not row[layout.word].strip():
            source.flaw(WORDLESS, first + index, line)
            continue
        rows.append(index)
        cells += row
    return rows, cells


def _rewrite(layout: Layout, lines: list[str], rows: Sequence[int], sentence: Sentence) -> str:
    breaks = shapes.BREAKS_CELL if layout.tabs or layout.width == 1 else shapes.BREAKS_TOKEN
    changes = {layout.tag: shapes.cells_from_tags(sentence, breaks)}
    added = list(sentence.mark_columns().values())
    if sentence.chunks and layout.chunk:
        changes[layout.chunk] = checked(sentence, sentence.chunks, breaks)
    elif sentence.chunks:
        added.insert(0, checked(sentence, sentence.chunks, breaks))
    changes |= dict(enumerate(added, max(layout.width, 2)))
    delimiter = "\t" if layout.tabs or layout.width == 1 else " "
    lines = lines[:]
    for index, row in enumerate(rows):
        text, end = split_line_end(lines[row])
        cells = text.split("\t") if layout.tabs else layout.split(text)
        cells += [NO_VALUE] * (max(changes) + 1 - len(cells))
        for column, values in changes.items():
            cells[column] = values[index]
        lines[row] = delimiter.join(cells) + end
    return "".join(lines)


def write(sentence: Sentence, number: int, column: str | None, format: str) -> str:
    columns = [checked(sentence, sentence.words), shapes.cells_from_tags(sentence)]
    if sentence.chunks and format == "columns":
        columns.append(checked(sentence, sentence.chunks))
    columns += sentence.mark_columns().values()
    text = "\n".join(map("\t".join, zip(*columns, strict=True))) + "\n\n"
    if _DOCUMENT_START in text or "#" in text or " " in text:
        for word in sentence.words:
            if word.startswith(_DOCUMENT_START) or (word.startswith("#") and " " in word):
                raise shapes.cannot_hold(sentence, word, "its line would be a comment")
            if word != word.strip(" "):
                raise shapes.cannot_hold(sentence, word, "spaces round a cell are padding")
    return text
