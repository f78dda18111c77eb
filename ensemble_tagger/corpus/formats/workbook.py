"""Excel workbooks, which pass through the table reader and writer as CSV."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, groupby, islice
from typing import Any, BinaryIO, NamedTuple

from ensemble_tagger import limits
from ensemble_tagger.corpus.formats.shown import as_shown
from ensemble_tagger.errors import DataError

MAGIC = b"PK\x03\x04"
SHEET_START = "\f"  # XML cannot hold a form feed, so no cell is mistaken for this

_MOST_ROWS = 1_048_576
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def read_as_csv(chunks: Iterable[bytes], name: str) -> Iterator[list[str]]:
    """Yield the rows of every sheet as lines of CSV, in blocks."""
    packed = io.BytesIO()
    for chunk in chunks:
        if packed.write(chunk) and packed.tell() > limits.MAX_WORKBOOK_BYTES:
            raise _too_large(name)
    rows = (chain([[SHEET_START + sheet.title]], sheet.rows) for sheet in sheets(packed, name))
    lines = (as_csv([row]) for row in chain.from_iterable(rows))
    yield from iter(lambda: list(islice(lines, 1_000)), [])


def sheet_lines(lines: Iterable[str]) -> Iterator[tuple[str, list[str]]]:
    """Each sheet in what `read_as_csv` gave: the line that starts it, and its own lines."""
    title = ""
    for is_title, group in groupby(lines, lambda line: line.startswith(SHEET_START)):
        if is_title:
            *_, title = group
        else:
            yield title, list(group)


def sheet_name(file: str, title: str) -> str:
    return f"{file}[{title[1:].strip()}]"


def not_text(name: str) -> DataError:
    return DataError(
        f"{name} is not plain text, and not a readable Excel workbook. "
        "Save a document as plain text in UTF-8, and a spreadsheet as .xlsx or .csv; unpack a zip archive"
    )


def _too_large(name: str) -> DataError:
    return DataError(f"{name} unpacks to more than the limit of {limits.MAX_WORKBOOK_BYTES:,} bytes")


class Sheet(NamedTuple):
    """`title` needs no quoting in CSV, and `part` is the sheet's file within the workbook."""

    title: str
    part: str
    rows: Iterator[list[str]]


def sheets(packed: BinaryIO, name: str) -> list[Sheet]:
    import openpyxl

    def rows(sheet: Any) -> Iterator[list[str]]:
        with _unreadable_if_it_fails(name):
            sheet.reset_dimensions()  # some programs state a wrong size
            for row in islice(sheet.iter_rows(), _MOST_ROWS):
                yield [
                    as_shown(cell.value, cell.number_format or "") for cell in row[: limits.MAX_TABLE_COLUMNS]
                ]

    with _unreadable_if_it_fails(name):
        with zipfile.ZipFile(packed) as archive:
            if sum(member.file_size for member in archive.infolist()) > limits.MAX_WORKBOOK_BYTES:
                raise _too_large(name)
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which we do not read
            book = openpyxl.load_workbook(packed, read_only=True, data_only=True)
    return [
        Sheet(re.sub('[,"]', " ", sheet.title).strip(), sheet._worksheet_path, rows(sheet))
        for sheet in book.worksheets
    ]


@contextmanager
def _unreadable_if_it_fails(name: str) -> Iterator[None]:
    try:
        yield
    except DataError:
        raise
    except Exception as error:  # openpyxl lets through whatever its zip and XML parsers raise
        raise not_text(name) from error


def as_csv(rows: Iterable[Iterable[str]], delimiter: str = ",") -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator="\n").writerows(rows)
    return text.getvalue()


def write_from_csv(text: str, stream: BinaryIO) -> None:
    """Save CSV as a workbook in which every cell is text, never a number or a formula."""
    import openpyxl

    book = openpyxl.Workbook()
    sheet, number = book.active, 0
    for row in csv.reader(io.StringIO(text, newline="")):
        if len(row) == 1 and row[0].startswith(SHEET_START):
            sheet, number = book.create_sheet() if number else sheet, 0
            sheet.title = row[0][1:] or sheet.title
            continue
        number += 1
        if number > _MOST_ROWS:
            raise DataError(f"a sheet holds at most {_MOST_ROWS:,} rows; write csv instead")
        for column, value in enumerate(row, 1):
            if _NOT_XML.search(value):
                raise DataError(f"xlsx cannot hold {value!r}, as it has a control character; jsonl can")
            if value:
                cell = sheet.cell(number, column, value)
                cell.data_type, cell.number_format = "s", "@"
    book.save(stream)
