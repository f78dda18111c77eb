"""What an output folder's files were made from, so that a second run can skip them."""

import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ensemble_tagger.annotate.streams import checksum
from ensemble_tagger.errors import DataError
from ensemble_tagger.files import atomic_write

JOURNAL_NAME = ".tagged.jsonl"


class Journal:
    """A line of [name, stamp, checksum] is added as each output is finished. A lost one means work redone."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._path = folder / JOURNAL_NAME
        self._entries: dict[str, tuple[str, str]] = {}
        with suppress(OSError), self._path.open("rb") as lines:
            for line in lines:
                with suppress(ValueError, TypeError, RecursionError):
                    name, stamp, written = json.loads(line)
                    self._entries[name] = stamp, written

    def has(self, name: str, stamp: str) -> bool:
        return self._is_there(name) and self._entries[name][0] == stamp

    def was_edited(self, name: str) -> bool:
        return self._is_there(name) and self._entries[name][1] != checksum(self._folder / name)

    def _is_there(self, name: str) -> bool:
        return name in self._entries and (self._folder / name).is_file()

    def forget(self, names: Iterable[str]) -> None:
        """Call this before outputs are replaced: after a crash, no old stamp may vouch for a new file."""
        for name in names:
            self._entries.pop(name, None)
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise DataError(f"cannot make the folder {self._folder}: {error.strerror}") from error
        with atomic_write(self._path) as stream:
            stream.writelines(_line(name, *entry) for name, entry in self._entries.items())

    def record(self, name: str, stamp: str) -> None:
        with self._path.open("ab") as stream:
            stream.write(_line(name, stamp, checksum(self._folder / name)))


def _line(*fields: str) -> bytes:
    return json.dumps(fields).encode() + b"\n"
