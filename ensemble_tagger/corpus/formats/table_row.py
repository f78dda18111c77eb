"""Changing cells in a row of a table, while its other cells, quotes and line end stay as they were typed."""

import re
from collections.abc import Mapping

from ensemble_tagger.corpus.detect.table_layout import Layout
from ensemble_tagger.corpus.formats.cells import split_line_end


def changed_row(
    text: str, row: list[str], layout: Layout, new: Mapping[int, str], added: list[str], is_sheet: bool
) -> str:
    """`row` is what `text` was read as. `new` has cells by their column, and `added` follow the last column.

    Stray cells past the last column move along to make room, except in a sheet, where none may move.
    """
    text, end = split_line_end(text)
    delimiter = layout.delimiter
    if layout.quoted and '"' in text:
        cells = re.findall(rf'( *"(?:[^"]|"")*+"|[^{delimiter}]*)[{delimiter}]', text + delimiter)
    else:
        cells = text.split(delimiter)
    if len(cells) > len(row):  # the word is a comma, typed without quotes
        word = layout.roles["word"]
        cells[word : word + 2] = [delimiter.join(cells[word : word + 2])]
    cells += [""] * ((layout.width if added else max(new) + 1) - len(cells))

    def typed_like(old: str, value: str) -> str:
        indent = old[: len(old) - len(old.lstrip(" "))]
        if layout.quoted and (
            old.endswith('"') or any(mark in value for mark in ('"', delimiter, "\r", "\n"))
        ):
            value = '"' + value.replace('"', '""') + '"'
        return indent + value

    for column, value in new.items():
        cells[column] = typed_like(cells[column], value)
    cells[layout.width : layout.width + len(added) * is_sheet] = [typed_like("", value) for value in added]
    return delimiter.join(cells) + end
