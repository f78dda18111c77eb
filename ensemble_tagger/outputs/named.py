"""An output file that the user names."""

import hashlib
import itertools
import logging
import os
import shutil
import zipfile
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

from ensemble_tagger.errors import DataError
from ensemble_tagger.files import (
    FileOrStream,
    FilePath,
    atomic_write,
    cache_folder,
    checksum,
    protect_inputs,
    suffix_of,
)

MODEL_SUFFIX = ".etm"


class Kind(NamedTuple):
    """What an output is. It may replace only a file with such content, or with a suffix kept for its kind."""

    name: str
    is_content_of: Callable[[Path], bool]
    suffixes: Collection[str]
    is_edited_by_hand: bool


def holds_model(path: Path) -> bool:
    with suppress(zipfile.BadZipFile, OSError), zipfile.ZipFile(path) as archive:
        return "model.json" in archive.namelist()
    return False


MODEL = Kind("model", holds_model, [MODEL_SUFFIX], is_edited_by_hand=False)


def check_output(path: FilePath, kind: Kind, inputs: Iterable[FileOrStream] = ()) -> None:
    """Refuse an output that is an input or a file of another kind. Call it before any long work."""
    protect_inputs(path, inputs)
    file, suffix = Path(path), suffix_of(path)
    if file.is_dir() or not file.parent.is_dir():
        raise DataError(f"cannot write {path}: it must be a file in a folder that exists")
    if kind is not MODEL and (suffix == MODEL_SUFFIX or (_has_content(file) and holds_model(file))):
        raise DataError(f"{path} names a model, and the output is a {kind.name}; choose another name")
    if _has_content(file) and not (
        suffix in kind.suffixes or kind.is_content_of(file) or _is_ours(file, kind)
    ):
        raise DataError(
            f"{path} exists and is not a {kind.name}, so it is not replaced. Delete it, or use another name"
        )


@contextmanager
def named_output(path: FilePath, kind: Kind, inputs: Iterable[FileOrStream] = ()) -> Iterator[BinaryIO]:
    """Give a stream whose bytes replace `path` if the block ends without an error.

    An earlier file that may hold someone's work is kept beside it, as `NAME.bak`.
    """
    check_output(path, kind, inputs)
    file, written = Path(path), ""

    def keep_earlier_work(draft: Path) -> None:
        nonlocal written
        written = checksum(draft)
        if _has_content(file) and (kind.is_edited_by_hand or not kind.is_content_of(file)):
            earlier = checksum(file)
            if earlier != written and _note(kind, earlier) != _last_note(file):
                _back_up(file)

    with atomic_write(path, keep_earlier_work) as stream:
        yield stream
    if written and kind.is_edited_by_hand:
        with suppress(OSError):  # a lost note costs only a needless backup
            _note_file(file).parent.mkdir(parents=True, exist_ok=True)
            _note_file(file).write_bytes(_note(kind, written))


@contextmanager
def changed_input(path: FilePath) -> Iterator[BinaryIO]:
    """The same for an input that is changed in place. Its caller vouches that nothing is lost."""
    if not Path(path).is_file():
        raise DataError(f"cannot change {path} in place: there is no such file")
    before = checksum(path)

    def refuse_if_edited(draft: Path) -> None:
        if checksum(path) != before:
            raise DataError(f"{path} was edited while the command ran, so it is not replaced")

    with atomic_write(path, refuse_if_edited) as stream:
        yield stream


def _has_content(file: Path) -> bool:
    return file.is_file() and file.stat().st_size > 0


def _note(kind: Kind, written: str) -> bytes:
    return f"{kind.name} {written}".encode()


def _note_file(file: Path) -> Path:
    """What we last wrote under a name is noted in the cache, to leave no litter in the user's folder."""
    return cache_folder() / "written" / hashlib.sha256(os.fsencode(file.resolve())).hexdigest()[:32]


def _last_note(file: Path) -> bytes:
    with suppress(OSError):
        return _note_file(file).read_bytes()
    return b""


def _is_ours(file: Path, kind: Kind) -> bool:
    return _last_note(file) == _note(kind, checksum(file))


def _back_up(file: Path) -> None:
    endings = itertools.chain([".bak"], (f".{number}.bak" for number in itertools.count(2)))
    backup = next(name for ending in endings if not os.path.lexists(name := f"{file}{ending}"))
    with file.open("rb") as earlier, atomic_write(backup, lambda draft: shutil.copymode(file, draft)) as copy:
        shutil.copyfileobj(earlier, copy)
    logging.getLogger(__name__).warning(
        "The earlier %s may hold your own work; it is kept as %s", file, backup
    )
