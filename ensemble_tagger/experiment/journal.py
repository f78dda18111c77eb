"""What an output folder's files were made from, so that a second run can skip them."""

import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ensemble_tagger.errors import DataError
from ensemble_tagger.files import atomic_write

JOURNAL_NAME = ".tagged.jsonl"


class Journal:
    """A line of [name, stamp] is added as each output is finished. A lost line only means work done again."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._path = folder / JOURNAL_NAME
        self._stamps: dict[str, str] = {}
        with suppress(OSError), self._path.open("rb") as lines:
            for line in lines:
                with suppress(ValueError, TypeError, RecursionError):
                    self._stamps.update([json.loads(line)])

    def has(self, name: str, stamp: str) -> bool:
        return self._stamps.get(name) == stamp and (self._folder / name).is_file()

    def forget(self, names: Iterable[str]) -> None:
        """Call this before outputs are replaced: after a crash, no old stamp may vouch for a new file."""
        for name in names:
            self._stamps.pop(name, None)
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise DataError(f"cannot make the folder {self._folder}: {error.strerror}") from error
        with atomic_write(self._path) as stream:
            stream.writelines(map(_line, self._stamps, self._stamps.values()))

    def record(self, name: str, stamp: str) -> None:
        with self._path.open("ab") as stream:
            stream.write(_line(name, stamp))


def _line(name: str, stamp: str) -> bytes:
    return json.dumps([name, stamp]).encode() + b"\n"
