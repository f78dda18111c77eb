"""Reading a gazetteer: a list of names, each perhaps with its type."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path

from ensemble_tagger.corpus.detect.shapes import is_mostly
from ensemble_tagger.corpus.flaws import Flaws
from ensemble_tagger.corpus.formats.workbook import sheet_lines
from ensemble_tagger.corpus.source import Source
from ensemble_tagger.errors import DataError
from ensemble_tagger.files import suffix_of

_TITLE_ROWS = 10
_is_name_heading = re.compile(
    r"(\w+[ _])?(names?|entity|entities|words?|terms?|text)", re.IGNORECASE
).fullmatch
_is_type_heading = re.compile(r"(\w+[ _])?(type|kind|label|tag|category|class)", re.IGNORECASE).fullmatch


def read_names(path: str | Path) -> dict[str, str]:
    source = Source(path, None, None, False, Flaws())
    sheets = [lines for _, lines in sheet_lines(source.lines())]
    names = {name: kind for lines in sheets for name, kind in _entries(source, lines)}
    if not names:
        raise DataError(f"{path} lists no names")
    return names


def _delimiter(source: Source) -> str:
    """In plain text a comma may be part of a name, as in "Austin, Texas"."""
    if source.is_workbook:
        return ","
    is_csv = suffix_of(source.name) == ".csv"
    if is_mostly(("\t" in line.strip() for line in source.head), 0.5 * is_csv):
        return "\t"
    counts = {mark: sum(bool(re.search(rf"{mark}(?! )", line)) for line in source.head) for mark in ",;"}
    mark = max(counts, key=counts.__getitem__)
    return mark if is_csv or 2 * counts[mark] > len(source.head) else "\t"


def _entries(source: Source, lines: list[str]) -> Iterator[tuple[str, str]]:
    """Each name and its type. A header says which columns they are in, and what is above it is a title."""
    delimiter = _delimiter(source)
    cells = (cell.strip() for line in lines for cell in line.split("\t") if '"' in cell)
    is_quoted = delimiter != "\t" or all(cell[0] == cell[-1] == '"' != cell for cell in cells)
    lines = ["\n" if line.startswith(("# ", "sep=")) else line for line in lines]
    reader = csv.reader(
        lines, delimiter=delimiter, quotechar='"' if is_quoted else None, strict=True, skipinitialspace=True
    )
    try:
        rows = [[" ".join(cell.split()) for cell in row] for row in reader if "".join(row).strip()]
    except csv.Error as error:
        raise source.error(reader.line_num, f'{error}; is a " left open?') from error
    first = min((next(at for at, cell in enumerate(row) if cell) for row in rows), default=0)
    names, types = first, first + 1
    for index, row in enumerate(rows[:_TITLE_ROWS]):
        headed = [
            at for at, cell in enumerate(row) if _is_type_heading(cell) and any(row[:at] + row[at + 1 :])
        ]
        named = [at for at, cell in enumerate(row) if _is_name_heading(cell)]
        if (headed and (named or not index)) or (
            not index and named and sum(map(bool, row)) == 1 and " " not in row[named[0]]
        ):
            types = headed[0] if headed else len(row) + 1
            names = named[0] if named else next(at for at, cell in enumerate(row) if cell and at != types)
            rows = [each for each in rows[index:] if each != row]
            break
    else:
        left, right = ({row[at] for row in rows if at < len(row) and row[at]} for at in (names, types))
        if 3 * len(left) <= 2 * len(right):  # types recur, and names hardly do
            names, types = types, names
    for row in rows:
        name, kind = (row[at] if at < len(row) else "" for at in (names, types))
        if name:
            yield name, kind.replace(" ", "_")
