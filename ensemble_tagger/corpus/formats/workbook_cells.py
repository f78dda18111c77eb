"""Changing cells inside a user's workbook. Saving it through openpyxl would drop charts, among much else."""

import io
import re
import zipfile
from itertools import zip_longest
from xml.sax.saxutils import escape

from openpyxl.utils import column_index_from_string, get_column_letter

from ensemble_tagger.corpus.formats.workbook import sheets
from ensemble_tagger.errors import DataError

Changes = dict[int, dict[int, str]]  # by row and column, both counted from 1

_ELEMENT = r"<(?P<prefix>(?:\w+:)?){0}\b(?P<attributes>[^>]*?)(?:/>|>(?P<content>.*?)</(?P=prefix){0}>)"
_ROW, _CELL, _SIZE = (re.compile(_ELEMENT.format(name), re.DOTALL) for name in ("row", "c", "dimension"))
_ADDRESS = re.compile(r"""\sr=["']([A-Z]*)([0-9]+)""")
_STYLE = re.compile(r"""\ss=["'][0-9]+["']""")
_SPANS = re.compile(r"""\sspans=["'][^"']*["']""")
_FORMULA = re.compile(r"<(?:\w+:)?f\b")
_CALCULATION = re.compile(rb"(<(?:\w+:)?calcPr)\b(?![^>]*fullCalcOnLoad)")


def with_cells_of(original: bytes, plain: bytes, name: str) -> bytes:
    """The `original` workbook, changed in just the cells where the same sheet of `plain` shows other text."""
    wanted = {sheet.title: list(sheet.rows) for sheet in sheets(io.BytesIO(plain), name)}
    changed = {
        sheet.part: (f"{name}[{sheet.title}]", _differences(list(sheet.rows), wanted[sheet.title]))
        for sheet in sheets(io.BytesIO(original), name)
        if sheet.title in wanted
    }
    packed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(original)) as old, zipfile.ZipFile(packed, "w") as new:
        for part in old.infolist():
            content = old.read(part)
            if part.filename in changed:
                text = content.decode(errors="surrogateescape")
                content = _changed_sheet(text, *changed[part.filename]).encode(errors="surrogateescape")
            elif part.filename.endswith("workbook.xml"):  # formulas may count the tags
                content = _CALCULATION.sub(rb'\1 fullCalcOnLoad="1"', content)
            new.writestr(part, content)
    for sheet in sheets(packed, name):
        if sheet.title in wanted and _differences(list(sheet.rows), wanted[sheet.title]):
            raise DataError(f"{name}[{sheet.title}] cannot be changed in place; write to another file")
    return packed.getvalue()


def _differences(old_rows: list[list[str]], new_rows: list[list[str]]) -> Changes:
    changes: Changes = {}
    for number, rows in enumerate(zip_longest(old_rows, new_rows, fillvalue=()), 1):
        for column, (old, new) in enumerate(zip_longest(*rows, fillvalue=""), 1):
            if old != new:
                changes.setdefault(number, {})[column] = new
    return changes


def _changed_sheet(xml: str, name: str, changes: Changes) -> str:
    number = 0

    def changed_row(row: re.Match[str]) -> str:
        nonlocal number
        number = int(address[2]) if (address := _ADDRESS.search(row["attributes"])) else number + 1
        if number not in changes:
            return row[0]
        prefix, cells, column = row["prefix"], {}, 0
        for cell in _CELL.finditer(row["content"] or ""):
            address = _ADDRESS.search(cell["attributes"])
            column = column_index_from_string(address[1]) if address else column + 1
            cells[column] = cell[0]
        for column, text in changes[number].items():
            place = f"{get_column_letter(column)}{number}"
            if _FORMULA.search(old := cells.get(column, "")):
                raise DataError(f"{name}: the formula in {place} would be lost; write to another file")
            style = "".join(_STYLE.findall(old.partition(">")[0]))
            value = f"<{prefix}is><{prefix}t>{escape(text)}</{prefix}t></{prefix}is>"
            cells[column] = f'<{prefix}c r="{place}"{style} t="inlineStr">{value}</{prefix}c>'
        content = "".join(cells[column] for column in sorted(cells))
        return f"<{prefix}row{_SPANS.sub('', row['attributes'])}>{content}</{prefix}row>"

    # The stated size and spans are optional, and a new column would make them wrong.
    return _ROW.sub(changed_row, _SIZE.sub("", xml, count=1)) if changes else xml
