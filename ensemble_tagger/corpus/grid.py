"""Lines of cells as arrays over their bytes. A column becomes strings only when someone asks for it."""

from array import array
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.int64]
Flags = NDArray[np.bool_]

_LF, _CR, _SPACE, _BLANK_MARK = b"\n\r _"
_EVERYTHING = slice(None)


def byte_table(members: bytes | range) -> Flags:
    """Indexed by bytes, this tells which of them are members."""
    return np.isin(np.arange(256), list(members))


# How white space can start in UTF-8, and how it can end.
_MAY_START_SPACE = byte_table(bytes(range(33)) + b"\xc2\xe1\xe2\xe3")
_MAY_END_SPACE = ~byte_table(range(33, 128))


class Lines:
    """Whole lines of a file, from the one with the number `first`.

    Line `i` is `data[starts[i]:starts[i + 1]]`, and its text stops at `stops[i]`. It has `widths[i]` cells,
    each of which ends at one of the `marks`, from `marks[first_marks[i]]` on.
    """

    def __init__(self, text: str, first: int, delimiter: str) -> None:
        self.data, self.first, self.delimiter = text.encode(), first, delimiter
        line_end = b"" if text.endswith(("\n", "\r")) else b"\n"
        self.bytes = codes = np.frombuffer(self.data + line_end, np.uint8)
        is_mark = codes == _LF
        if has_returns := b"\r" in self.data:
            is_mark |= (codes == _CR) & ~np.append(is_mark[1:], False)
        is_mark |= codes == ord(delimiter)
        self.marks = is_mark.nonzero()[0]
        last_marks = (codes[self.marks] != ord(delimiter)).nonzero()[0]
        self.widths = np.diff(last_marks, prepend=-1)
        self.first_marks = last_marks + 1 - self.widths
        self.stops = self.marks[last_marks]
        self.starts = np.minimum(np.append(0, self.stops + 1), len(self.data))
        if has_returns:
            self.stops -= (self.stops > self.starts[:-1]) & (codes[self.stops - 1] == _CR)
            self.marks[last_marks] = self.stops
        self.initials = codes[self.starts[:-1]]

    def __len__(self) -> int:
        return len(self.stops)

    def text(self, start: int, stop: int | None = None) -> str:
        """One line or several, with their ends."""
        return self.data[self.starts[start] : self.starts[start + 1 if stop is None else stop]].decode()

    @cached_property
    def are_blank(self) -> Flags:
        blank: Flags = self.stops == self.starts[:-1]
        likely = _MAY_START_SPACE[self.initials] & _MAY_END_SPACE[self.bytes[self.stops - 1]] & ~blank
        blank[likely] = [self.text(line).isspace() for line in likely.nonzero()[0].tolist()]
        return blank

    @cached_property
    def paragraphs(self) -> Numbers:
        """The line at which each starts, and then the number of lines. A blank line is the last of one."""
        return np.concatenate([[0], self.are_blank[:-1].nonzero()[0] + 1, [len(self)]])

    def starting_with(self, prefix: str) -> Flags:
        wanted, found = prefix.encode(), np.zeros(len(self), np.bool_)
        lines = (self.initials == wanted[0]).nonzero()[0]
        found[lines] = [self.data.startswith(wanted, start) for start in self.starts[lines].tolist()]
        return found

    def holding(self, character: str) -> Flags:
        found = np.zeros(len(self), np.bool_)
        if character.encode() in self.data:
            found[self.starts.searchsorted((self.bytes == ord(character)).nonzero()[0], "right") - 1] = True
        return found


class Grid:
    """Those of some lines that are `rows`, each of at least `width` cells."""

    def __init__(self, lines: Lines, rows: Numbers, width: int) -> None:
        self.lines, self.rows, self.width = lines, rows, width
        self._first_marks = lines.first_marks[rows]

    def __len__(self) -> int:
        return len(self.rows)

    def numbers(self, start: int, stop: int) -> Sequence[int]:
        """The line numbers of some rows."""
        rows, first = self.rows[start:stop], self.lines.first
        if not len(rows) or (low := rows.item(0)) + len(rows) - 1 != rows.item(-1):
            return array("q", (rows + first).tobytes())
        return range(first + low, first + low + len(rows))

    def spans(self, column: int, rows: slice = _EVERYTHING) -> tuple[Numbers, Numbers]:
        """Where each cell of a column starts and stops."""
        lines, marks = self.lines, self._first_marks[rows] + column
        return lines.marks[marks - 1] + 1 if column else lines.starts[self.rows[rows]], lines.marks[marks]

    def are_padded(self) -> Flags:
        """Whether each row has a cell that is empty, or has a space at either end."""
        found, codes = np.zeros(len(self), np.bool_), self.lines.bytes
        for starts, stops in map(self.spans, range(self.width)):
            found |= (starts == stops) | (codes[starts] == _SPACE) | (codes[stops - 1] == _SPACE)
        return found

    def cells(self, column: int, rows: slice = _EVERYTHING) -> list[str]:
        starts, stops = self.spans(column, rows)
        sizes = stops - starts + 1
        gathered = self.lines.bytes[_places(starts, sizes)]
        gathered[sizes.cumsum() - 1] = _LF
        cells = str(gathered.data, "utf-8").split("\n")
        cells.pop()
        return cells

    def values(self, column: int) -> list[str | None]:
        """None stands for an empty cell or `_`. Most columns of some files have nothing else."""
        if column < self.width:
            starts, stops = self.spans(column)
            if (stops - starts != 1).any() or (self.lines.bytes[starts] != _BLANK_MARK).any():
                return values_from_cells(self.cells(column))
        return [None] * len(self)

    def rewritten(self, changes: Mapping[int, list[str] | None], rows: slice, lines: slice) -> bytes:
        """The bytes of some lines, with new cells in some columns of their rows.

        A column that is None is taken out, and any past the last are added in their order.
        """
        start, stop = self.lines.starts[[lines.start, lines.stop]].tolist()
        size = rows.stop - rows.start
        if not (changes and size):
            return self.lines.data[start:stop]
        # Each row's changes in turn: where the old bytes start and stop, and what stands in their place.
        spans = np.empty((2, size, len(changes)), np.int64)
        new = [""] * (size * len(changes))
        for at, (column, cells) in enumerate(sorted(changes.items())):
            starts, stops = self.spans(min(column, self.width - 1), rows)
            spans[:, :, at] = stops if column >= self.width else starts - (cells is None), stops
            if cells is not None:
                is_added = column >= self.width
                new[at :: len(changes)] = map(self.lines.delimiter.__add__, cells) if is_added else cells
        starts, stops = spans.reshape(2, -1) - start
        return _spliced(self.lines.bytes[start:stop], starts, stops - starts, new)


def _places(starts: Numbers, sizes: Numbers) -> Numbers:
    """Every index in these stretches, one stretch after another."""
    places: Numbers = np.repeat(starts - sizes.cumsum() + sizes, sizes)
    places += np.arange(len(places))
    return places


def _spliced(old: NDArray[np.uint8], starts: Numbers, sizes: Numbers, texts: list[str]) -> bytes:
    """The bytes, with a text in place of each of these stretches."""
    new = np.frombuffer(("\n".join(texts) + "\n").encode(), np.uint8)
    is_text = new != _LF
    new_sizes = np.diff((~is_text).nonzero()[0], prepend=-1) - 1
    growth = new_sizes - sizes
    new_places = _places(starts + growth.cumsum() - growth, new_sizes)
    stays, was_there = np.ones(len(old), np.bool_), np.ones(len(old) + growth.sum(), np.bool_)
    stays[_places(starts, sizes)] = was_there[new_places] = False
    result = np.empty(len(was_there), np.uint8)
    result[was_there], result[new_places] = old[stays], new[is_text]
    return result.tobytes()


def values_from_cells(cells: Sequence[str]) -> list[str | None]:
    """Equal cells become one string, which saves most of a corpus's memory."""
    values: dict[str, str | None] = {"_": None, "": None}
    return list(map(values.setdefault, cells, cells))


class Later(Sequence[Any]):
    """A list of a known size, which is made when it is first looked at."""

    def __init__(self, make: Callable[[], list[Any]], size: int) -> None:
        self._make, self._size = make, size

    @cached_property
    def values(self) -> list[Any]:
        return self._make()

    def __len__(self) -> int:
        return self._size

    def __getitem__(self, at: Any) -> Any:
        return self.values[at]

    def __iter__(self) -> Iterator[Any]:
        return iter(self.values)

    def __contains__(self, value: object) -> bool:
        return value in self.values

    def __eq__(self, other: object) -> bool:
        return self.values == (other.values if isinstance(other, Later) else other)

    def __repr__(self) -> str:
        return repr(self.values)


class GridLayer(Later):
    """A column as a layer."""

    def __init__(self, grid: Grid, column: int) -> None:
        super().__init__(partial(grid.values, column), len(grid))
        self._grid, self._column = grid, column

    def has_plain_ends(self) -> bool:
        """Whether each value starts and ends with a visible ASCII character. Nothing is read to tell."""
        grid = self._grid
        if self._column >= grid.width:
            return True
        starts, stops = grid.spans(self._column)
        return not _MAY_END_SPACE[grid.lines.bytes[np.append(starts, stops - 1)]].any()


def rows_as_text(columns: Sequence[list[str] | str], ends: list[str]) -> str:
    """Rows of tab-separated cells, each with its own ending. A string stands for a column of it."""
    pieces: list[list[str]] = []
    between = ""
    for column in columns:
        if isinstance(column, str):
            between += f"{column}\t"
        else:
            pieces += [[between] * len(ends), column] if between else [column]
            between = "\t"
    pieces += [[between[:-1]] * len(ends), ends] if between[:-1] else [ends]
    flat = [""] * (len(ends) * len(pieces))
    for at, column in enumerate(pieces):
        flat[at :: len(pieces)] = column
    return "".join(flat)
