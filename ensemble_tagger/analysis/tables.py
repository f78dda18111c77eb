"""A table of results, which shows itself in a terminal, a notebook, a spreadsheet or a paper."""

import csv
import html
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from rich.cells import cell_len

from ensemble_tagger.corpus.formats.cells import as_text_cell

_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_LATEX = str.maketrans(
    {mark: "\\" + mark for mark in "&%$#_{}"}
    | {mark: "{" + mark + "}" for mark in "[*`"}  # each would join the \\ or the ! before it
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
)


def printable(text: str) -> str:
    """Spell out the characters that would steer a terminal or reorder a line."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


@dataclass(frozen=True)
class Table:
    """Rows of text, counts and fractions. Fractions are shown as percentages, but for `plain` columns."""

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str | int | float | None]]
    note: str = ""
    plain: Sequence[str] = ()

    def to_records(self) -> list[dict[str, Any]]:
        """One dict a row, as `pandas.DataFrame` takes them."""
        return [dict(zip(self.columns, row, strict=True)) for row in self.rows]

    def to_csv(self) -> str:
        """Unrounded values. Text that a spreadsheet would run as a formula gets an apostrophe."""
        rows = [self.columns, *self.rows]
        cells = ([as_text_cell(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
        output = io.StringIO()
        csv.writer(output).writerows(cells)
        return output.getvalue()

    def to_latex(self) -> str:
        """A `tabular` for the booktabs package."""
        head, *body = (" & ".join(map(_as_latex, row)) + r" \\" for row in self._cells())
        alignment = "".join("l" if is_text else "r" for is_text in self._text_columns())
        begin, end = rf"\begin{{tabular}}{{{alignment}}}", r"\end{tabular}"
        return "\n".join([begin, r"\toprule", head, r"\midrule", *body, r"\bottomrule", end, ""])

    def exports(self) -> dict[str, str]:
        """A file's text for each suffix. Excel takes CSV for UTF-8 only after a byte-order mark."""
        return {"csv": "\ufeff" + self.to_csv(), "tex": self.to_latex()}

    def to_html(self) -> str:
        sides = ["left" if is_text else "right" for is_text in self._text_columns()]

        def render(row: list[str], element: str) -> str:
            cells = (
                f'<{element} style="text-align:{side}"><bdi>{html.escape(cell)}</bdi></{element}>'
                for cell, side in zip(row, sides, strict=True)
            )
            return f"<tr>{''.join(cells)}</tr>"

        head, *body = self._cells()
        rows = "\n".join(render(row, "td") for row in body)
        return f"<table><thead>{render(head, 'th')}</thead><tbody>{rows}</tbody></table>"

    def _repr_html_(self) -> str:
        return f"<b>{html.escape(self.title)}</b>{self.to_html()}<small>{html.escape(self.note)}</small>"

    def __repr__(self) -> str:
        cells, text_columns = self._cells(), self._text_columns()
        widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
        cells.insert(1, ["-" * width for width in widths])

        def pad(cell: str, width: int, is_text: bool) -> str:
            space = " " * (width - cell_len(cell))
            return cell + space if is_text else space + cell

        lines = ("  ".join(map(pad, row, widths, text_columns)).rstrip() for row in cells)
        return "\n".join([printable(self.title), *lines])

    def _text_columns(self) -> list[bool]:
        return [any(isinstance(row[at], str) for row in self.rows) for at in range(len(self.columns))]

    def _cells(self) -> list[list[str]]:
        plain = [column in self.plain for column in self.columns]
        return [list(map(_show, row, plain)) for row in [self.columns, *self.rows]]


class Tabulated:
    """A result that prints, displays and converts as its summary table does."""

    def summary(self) -> Table:
        raise NotImplementedError

    def to_records(self) -> list[dict[str, Any]]:
        return self.summary().to_records()

    def __repr__(self) -> str:
        return repr(self.summary())

    def _repr_html_(self) -> str:
        return self.summary()._repr_html_()


def _show(value: str | int | float | None, plain: bool) -> str:
    if value is None:
        return "–"
    if isinstance(value, str):
        return printable(value)
    if isinstance(value, float):
        return f"{value:.4f}" if plain else f"{100 * value:.2f}"
    return f"{value:,}"


def _as_latex(text: str) -> str:
    return re.sub("-(?=-)", "-{}", text.translate(_LATEX))  # or a tag's -- would become one dash
