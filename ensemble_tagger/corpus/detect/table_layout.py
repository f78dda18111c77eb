"""Finding a table's delimiter and its header row."""

import csv
import re
from dataclasses import dataclass, field

from ensemble_tagger.corpus.detect.boundaries import Row
from ensemble_tagger.corpus.detect.roles import Roles, roles_by_cells, roles_by_heading
from ensemble_tagger.corpus.detect.shapes import is_tag_column

_DELIMITERS = ",;\t|"
_TITLE_ROWS = 30
_is_element = re.compile(r"</\w+>|<\w+ \w+=[^<>]*>|<s>").fullmatch


@dataclass
class Layout:
    delimiter: str
    roles: Roles
    width: int
    header: list[str] = field(default_factory=list)
    body_start: int = 0  # the index of the first line below the header
    quoted: bool = True

    def cell(self, row: list[str], role: str) -> str:
        index = self.roles.get(role, len(row))
        return row[index].strip(" \t") if index < len(row) else ""

    def token(self, row: list[str]) -> Row | None:
        """None for an empty row, one of markup, or the header repeated."""
        if row == self.header or _is_gap(row):
            return None
        return Row(*(self.cell(row, role) for role in Row._fields))


def _is_gap(row: list[str]) -> bool:
    text = "".join(row).strip()
    return not text or (text == row[0] and bool(_is_element(text)))


def _split(line: str, delimiter: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    except csv.Error:
        return []


def headed_layout(lines: list[str], declared: bool) -> Layout | None:
    """Find the header. Unless the file is `declared` a table, a word column alone does not make one."""
    for index, line in enumerate(lines[:_TITLE_ROWS]):
        splits = [(delimiter, _split(line, delimiter)) for delimiter in _DELIMITERS]
        delimiter, row = max(splits, key=lambda split: len(roles_by_heading(split[1])))
        roles = roles_by_heading(row)
        if not index and roles == {"tag": 1} and len(row) == 2 and row[0][:1].isalpha() and " " not in row[0]:
            roles["word"] = 0  # headed by the language's name, say
        if "word" not in roles or (len(roles) == 1 and (index or not declared)):
            continue
        if any(_is_full_row(above, delimiter, len(row)) for above in lines[:index]):
            return None  # not a header, but a token such as "word" among others
        return Layout(
            delimiter, roles, len(row), row, index + 1, delimiter != "\t" or has_quoted_cells(lines)
        )
    return None


def has_quoted_cells(lines: list[str]) -> bool:
    """Whether a spreadsheet saved these tab-separated lines. In others, quotation marks are plain text."""
    rows = [line.rstrip("\r\n").split("\t") for line in lines if '"' in line]
    cells = {cell for row in rows for cell in row if '"' in cell}
    telling = cells & {'""""', '","'} or any(len(row) > 1 and set(row) <= cells for row in rows)
    return bool(telling) and all(len(cell) > 1 and cell[0] == cell[-1] == '"' for cell in cells)


def _is_full_row(line: str, delimiter: str, width: int) -> bool:
    cells = [cell.strip() for cell in _split(line, delimiter)]
    return len(cells) == width and all(cell and " " not in cell and cell[-1] != ":" for cell in cells)


def bare_layout(lines: list[str], surely: bool) -> Layout | None:
    """Rows of word and tag, perhaps with one more column, and no header."""
    for delimiter in ",;\t":
        rows = [row for line in lines[:500] if not _is_gap(row := _split(line, delimiter))]
        if rows and len(roles_by_heading(rows[0])) > 1:
            return None  # there is a header, but it names no column of words
        for width in (2, 3):
            full = [row for row in rows if len(row) == width and " " not in row[-1].strip()]
            if len(full) > 0.8 * len(rows):
                columns = list(zip(*full, strict=True))
                roles = roles_by_cells(columns)
                if not surely or (
                    len(full) > 1 and is_tag_column(columns[roles["tag"]], columns[roles["word"]])
                ):
                    return Layout(delimiter, roles, width)
    return None
