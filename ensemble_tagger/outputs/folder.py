"""Output files whose names we choose, in a folder that the user names."""

import hashlib
import json
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from ensemble_tagger.errors import DataError
from ensemble_tagger.files import atomic_write, checksum, writing


class OutputFolder:
    """A folder of files whose names we choose. Only a file that we wrote, and nobody changed, is replaced.

    Its record has a line of [name, stamp, checksum] for each file, where the stamp says what the file was
    made from. A line is added before its file is put in place, so whenever a run stops, both the old file
    and the new one are known to be ours.
    """

    def __init__(self, path: Path, record_name: str = ".written.jsonl") -> None:
        self.path = path
        self._record = path / record_name
        self._versions: dict[str, dict[str, str]] = {}  # name -> checksum -> stamp, the newest last
        with suppress(OSError), self._record.open("rb") as lines:
            for line in lines:
                with suppress(ValueError, TypeError, RecursionError):
                    self.adopt(*map(str, json.loads(line)))

    def adopt(self, name: str, stamp: str, written: str) -> None:
        """Count a file with this name and checksum as ours."""
        versions = self._versions.setdefault(name, {})
        versions.pop(written, None)
        versions[written] = stamp

    def stamp_of(self, name: str) -> str | None:
        """What the file was made from, even if it has been edited since. None if missing or not ours."""
        if name not in self._versions or not (self.path / name).is_file():
            return None
        return self._versions[name][self._present_version(name)]

    def _present_version(self, name: str) -> str:
        versions, file = self._versions[name], self.path / name
        if len(versions) > 1 and file.is_file() and (present := checksum(file)) in versions:
            return present
        return next(reversed(versions))

    def names(self, stamp: str) -> list[str]:
        """The files here that were made with this stamp."""
        inside = self.path.resolve()
        found = (name for name in self._versions if self.stamp_of(name) == stamp)
        return [name for name in found if (self.path / name).resolve().is_relative_to(inside)]

    def objection(self, name: str, new_checksum: str | None = None) -> str | None:
        """Why the file may not be replaced, if it may not."""
        file = self.path / name
        if not os.path.lexists(file):
            return None
        if file.is_file() and checksum(file) in (new_checksum, *self._versions.get(name, ())):
            return None
        why = (
            "is out of date, but was edited"
            if name in self._versions
            else "was not written by an earlier run"
        )
        return f"{file} {why}, so it is not replaced. Move or delete it, or choose another folder"

    def check(self, checksums: Mapping[str, str | None]) -> None:
        for name, new_checksum in checksums.items():
            if objection := self.objection(name, new_checksum):
                raise DataError(objection)

    def make(self) -> None:
        try:
            self.path.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise DataError(f"cannot make the folder {self.path}: {error.strerror}") from error

    def claim(self, checksums: Mapping[str, str], stamp: str) -> None:
        """Call this just before files with these names and checksums are put in place. It may refuse."""
        self.check(checksums)
        self.make()
        with writing(self._record), self._record.open("ab") as record:
            record.write(b"\n")  # ends a line that a crash cut off
            record.writelines(_line(name, stamp, written) for name, written in checksums.items())
        for name, written in checksums.items():
            self.adopt(name, stamp, written)

    def tidy(self) -> None:
        """Shorten the record to the files that are there."""
        lines = []
        for name in self._versions:
            if (stamp := self.stamp_of(name)) is not None:
                lines.append(_line(name, stamp, self._present_version(name)))
        with atomic_write(self._record) as record:
            record.writelines(lines)

    def write(self, contents: Mapping[str, bytes], stamp: str) -> None:
        checksums = {name: hashlib.sha256(content).hexdigest() for name, content in contents.items()}
        self.claim(checksums, stamp)
        for name, content in contents.items():
            with atomic_write(self.path / name) as file:
                file.write(content)
        self.tidy()


def _line(*fields: str) -> bytes:
    return json.dumps(fields).encode() + b"\n"
