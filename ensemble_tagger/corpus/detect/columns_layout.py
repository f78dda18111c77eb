"""Finding how a file of columns is split, and which of its lines are tokens."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from ensemble_tagger.corpus.detect import shapes
from ensemble_tagger.corpus.detect.boundaries import Boundaries, Row
from ensemble_tagger.corpus.detect.names import Column, Named, name_columns
from ensemble_tagger.corpus.detect.roles import Roles, roles_by_cells, roles_by_heading
from ensemble_tagger.corpus.detect.shapes import is_mostly
from ensemble_tagger.corpus.layers import TAG, spelled_as_in
from ensemble_tagger.corpus.source import Source
from ensemble_tagger.errors import ConfigError, DataError
from ensemble_tagger.language.plugin.tagset import UPOS

DOCUMENT_START = "-DOCSTART-"

_SAMPLE_LINES = 5_000
_MOST_COLUMNS = 20
_SPACED_CELL = re.compile(r"[^ \t]+")
_is_element = re.compile(r"<[A-Za-z/!?][^\t]*>\s*+").fullmatch
_is_gap = re.compile(rf"(?:[\s\x1a{shapes.INVISIBLE}]|{shapes.ELEMENT})*+").fullmatch


@dataclass(frozen=True)
class Layout:
    """Which column holds what. `tag` is one past the last column in a file of bare words."""

    tabs: bool
    width: int
    word: int = 0
    tag: int = 1
    others: Roles = field(default_factory=dict)
    tags_seen: frozenset[str] = frozenset()
    header: str | None = None
    named: Named[int] = field(default_factory=lambda: Named({}, TAG, {}))
    sentence_end: str | None = None  # such as </kalimat>, where a file has its own word for a sentence

    def is_gap(self, line: str) -> bool:
        return bool(_is_gap(line)) or line.strip() == self.sentence_end

    def split(self, line: str) -> list[str]:
        if self.tabs:
            return [cell.strip(" ") for cell in line.rstrip("\r\n\t ").split("\t")]
        return _SPACED_CELL.findall(line.rstrip("\r\n"))

    def cells(self, line: str) -> list[str]:
        """As `split`, but putting right a line with tabs that only align it, or a space typed for a tab."""
        row = self.split(line)
        if len(row) == self.width or self.tag >= self.width:
            return row
        mended = list(filter(None, row)) if len(row) > self.width else line.split()
        if len(mended) != self.width:
            return row
        tag = mended[self.tag]
        return mended if tag in self.tags_seen or (shapes.is_capitals(tag) and line[0] != "#") else row

    def row(self, cells: list[str]) -> Row:
        columns = (
            self.word,
            self.others.get("sentence", len(cells)),
            self.others.get("position", len(cells)),
        )
        return Row(*(cells[column] if column < len(cells) else "" for column in columns))

    def is_markup(self, line: str, starts_sentence: bool) -> bool:
        """Tell comments from the word `#` and from hashtags, which have the columns of any other token."""
        if _is_element(line):
            return not self.is_gap(line)
        if not line.startswith("#"):
            return line.startswith(DOCUMENT_START) or (starts_sentence and line == self.header)
        cells = self.cells(line)
        if len(cells) == 1:
            return " " in cells[0] or (starts_sentence and cells != ["#"] and "\t" not in line)
        if self.tabs:
            return " " in cells[0]
        if len(cells) != self.width or self.word or self.width == 1:
            return True
        return not (cells[self.tag] in self.tags_seen or cells[self.tag].upper() == cells[self.tag])


class Sample(NamedTuple):
    """A file's first lines that are tokens, and the cells of those that have the usual width."""

    lines: list[str]
    tabs: bool
    width: int
    rows: list[list[str]]


def take_sample(source: Source) -> Sample:
    lines = _token_lines(source.sample[:_SAMPLE_LINES])
    is_spaced = is_mostly(" " in line.strip() and "\t" not in line.strip() for line in lines) and not any(
        " " in line.partition("\t")[0].strip() for line in lines if "\t" in line.strip()
    )
    has_tabs = any("\t" in line.strip() for line in lines) or is_mostly("\t" in line for line in lines)
    tabs = has_tabs and not is_spaced
    rows = list(map(Layout(tabs, 0).split, lines))
    # Where tabs align the columns, the rows agree in width only without their empty cells.
    readings = map(_of_usual_width, (rows, [list(filter(None, row)) for row in rows]))
    return Sample(lines, tabs, *max(readings, key=lambda reading: len(reading[1]) * (reading[0] > 1)))


def _token_lines(lines: Sequence[str]) -> list[str]:
    plain = [
        line for line in lines if not (_is_gap(line) or _is_element(line) or line.startswith(DOCUMENT_START))
    ]
    return [line for line in plain if not line.startswith("#")] or [line for line in plain if "\t" in line]


def _of_usual_width(rows: list[list[str]]) -> tuple[int, list[list[str]]]:
    widths = Counter(len(row) for row in rows if len(row) > 1)
    width = max(widths, key=lambda width: (widths[width], -width), default=1)
    return width, [row for row in rows if len(row) == width]


def find_layout(source: Source, sample: Sample) -> Layout:
    columns = [[row[index] for row in sample.rows] for index in range(min(sample.width, _MOST_COLUMNS))]
    roles, header = roles_by_cells(columns), None
    if sample.lines and not sample.tabs:  # with tabs, a header makes the file a table
        headed = roles_by_heading(first := sample.lines[0].split())
        if {"word", "tag"} <= headed.keys() and len(first) == sample.width:
            roles, header = roles | headed, sample.lines[0]
    word, tag = roles.pop("word"), roles.pop("tag")
    if source.column is None and sample.tabs and sample.width == 2 and _is_reversed(*columns):
        raise DataError(f"{source.name}: the tags seem to come before the words; if so, give --column 1")
    others = {role: index for role, index in roles.items() if role in ("sentence", "position")}
    headings = header.split() if header else [""] * max(sample.width, 2)

    def name(is_chosen: bool) -> Named[int]:
        layers = {
            index: Column(heading, str(index + 1), columns[index] if index < len(columns) else ())
            for index, heading in enumerate(headings)
            if index == tag or index not in (word, *others.values())
        }
        return name_columns(layers, columns[word], tag, is_chosen)

    named = name(is_chosen=False)
    if source.column is not None:
        tag = _chosen_column(source, sample.width, named)
        word = 1 if tag == word == 0 else word
        others = {role: index for role, index in others.items() if index != tag}
        named = name(is_chosen=True)
    tag = named.columns[named.tag_layer]
    seen = frozenset(columns[tag]) if tag < len(columns) else frozenset()
    return Layout(sample.tabs, sample.width, word, tag, others, seen, header, named, _sentence_end(source))


def _sentence_end(source: Source) -> str | None:
    """The end of the commonest element that is nearly always followed at once by another of its kind."""
    lines = [line.strip() for line in source.head]
    ends = [(end, after) for end, after in pairwise(lines) if end.startswith("</") and _is_element(end)]
    for end, _ in Counter(end for end, _ in ends).most_common():
        followers = [after for each, after in ends if each == end]
        if is_mostly((re.match(rf"</|<{re.escape(end[2:-1])}[\s>]", after) for after in followers), 0.9):
            return end if any(not after.startswith("</") for after in followers) else None
    return None


def find_boundaries(source: Source, layout: Layout) -> Boundaries:
    lines = [line for line in source.sample[:_SAMPLE_LINES] if not layout.is_markup(line, True)]
    rows = [None if layout.is_gap(line) else layout.row(layout.cells(line)) for line in lines]
    # One sentence that a blank line closes may well hold a full stop or two.
    return Boundaries(rows, least_stops=1 if rows and rows[-1] else 3)


def _is_reversed(first: list[str], second: list[str]) -> bool:
    few = 2 * len(set(first)) + 10 < len(set(second)) or len(UPOS.keys() & set(first)) > 1
    return (
        few and is_mostly(map(shapes.is_capitals, first)) and not is_mostly(map(shapes.is_capitals, second))
    )


def _chosen_column(source: Source, width: int, named: Named[int]) -> int:
    choices = named.columns | {str(index + 1): index for index in range(width)}
    if "chunk" not in choices and "ner" in choices:
        choices["chunk"] = choices["ner"]
    if (name := spelled_as_in(choices, source.column or "")) not in choices:
        raise ConfigError(
            f"{source.name} has no column {source.column!r}: its columns have no names, "
            f"so give a number from 1 to {width}"
        )
    return choices[name]
