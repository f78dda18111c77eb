"""Showing users' text on a terminal, so that no word from a file can command it."""

import io
import json
import re
import sys
import textwrap
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, BinaryIO, cast

from ensemble_tagger.errors import ConfigError

if TYPE_CHECKING:
    from ensemble_tagger.analysis.tables import Table

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_NOTE_WIDTH = 79


def printable(text: str) -> str:
    """Spell out control characters, but for tabs and newlines."""
    return _CONTROLS.sub(lambda control: f"\\x{ord(control[0]):02x}", text)


def say(message: str) -> None:
    """Tell the user something that is no result."""
    print(printable(message), file=sys.stderr)


def print_json(value: Any, **options: Any) -> None:
    """Words stay readable in their own script."""
    text = json.dumps(value, ensure_ascii=False, indent=2, **options)
    print(_CONTROLS.sub(lambda control: f"\\u{ord(control[0]):04x}", text))


def print_tables(tables: "Iterable[Table]") -> None:
    """Each with the note that explains its columns."""
    shown = ([repr(table), *textwrap.wrap(printable(table.note), _NOTE_WIDTH)] for table in tables)
    print(*map("\n".join, shown), sep="\n\n", flush=True)


class _Terminal(io.RawIOBase):
    """Writes through `sys.stdout`, which alone can show every script on a Windows console (PEP 528)."""

    def isatty(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        print(printable(bytes(data).decode().replace("\r\n", "\n")), end="", flush=True)
        return len(data)


def standard_output(format: str | None = None) -> BinaryIO:
    """Where a corpus in this format goes when no file is named."""
    if not sys.stdout.isatty():
        return sys.stdout.buffer
    if format == "xlsx":
        raise ConfigError("a workbook cannot be shown on a terminal; send it to a file")
    return cast(BinaryIO, _Terminal())
