"""Reading text as people save it, and writing files that are never left half-written."""

import codecs
import gzip
import hashlib
import io
import os
import re
import secrets
import shutil
import stat
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain
from pathlib import Path, PurePath
from typing import Any, BinaryIO

import webencodings

from ensemble_tagger import limits
from ensemble_tagger.errors import ConfigError, DataError

FilePath = str | os.PathLike[str]
FileOrStream = FilePath | BinaryIO

_CHUNK_BYTES = 1 << 16
_ENCODING_ADVICE = "Name the file's encoding with --encoding, or save it as UTF-8."
_LEADING_MARKS = re.compile(r"(?<![^\r\n])\ufeff+")
_GZIP_MAGIC = b"\x1f\x8b"
_WINDOWS_FILE_IN_USE = (5, 32)  # access is denied; sharing violation


def name_of(source: FileOrStream) -> str:
    """What messages call a file or stream."""
    if isinstance(source, str | os.PathLike):
        return os.fspath(source)
    name = getattr(source, "name", None)
    return name if isinstance(name, str) else "<stream>"


def suffix_of(path: FilePath) -> str:
    """In lower case, and without any `.gz`."""
    return PurePath(os.fspath(path).lower().removesuffix(".gz")).suffix


def cache_folder() -> Path:
    import platformdirs

    return Path(os.environ.get("ENSEMBLE_TAGGER_CACHE") or platformdirs.user_cache_dir("ensemble-tagger"))


@contextmanager
def reading(path: FilePath) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise DataError(f"cannot read {path}: {_reason(error)}") from error


@contextmanager
def writing(path: FilePath) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        is_locked = getattr(error, "winerror", None) in _WINDOWS_FILE_IN_USE
        hint = ". If it is open in another program, such as Excel, close it there" if is_locked else ""
        raise DataError(f"cannot write {path}: {_reason(error)}{hint}") from error


def checksum(path: FilePath) -> str:
    with reading(path), Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def read_chunks(source: FileOrStream) -> Iterator[bytes]:
    """Yield the bytes of a file or stream as they arrive, unpacking gzip."""
    try:
        with ExitStack() as stack:
            stream: Any = source
            if isinstance(source, str | os.PathLike):
                stream = stack.enter_context(Path(source).open("rb"))
            elif not hasattr(stream, "peek"):
                stream = io.BufferedReader(stream)
                stack.callback(stream.detach)  # the caller's stream stays open
            start = stream.peek(2)
            if start.startswith(_GZIP_MAGIC):
                yield from _unpack(stream)
            elif start:  # a terminal says only once that its input has ended
                yield from iter(lambda: stream.read1(_CHUNK_BYTES), b"")
    except (OSError, EOFError, zlib.error) as error:
        raise DataError(f"cannot read {name_of(source)}: {_reason(error)}") from error


class _CountingReader:
    def __init__(self, stream: BinaryIO) -> None:
        self.stream = stream
        self.count = 0

    def read(self, size: int) -> bytes:
        data = self.stream.read(min(size, 4096))  # so that little is counted before it is unpacked
        self.count += len(data)
        return data


def _unpack(stream: BinaryIO) -> Iterator[bytes]:
    """Each stretch is judged before any of it is given out, as parsing costs far more than unpacking."""
    packed: Any = _CountingReader(stream)
    with gzip.GzipFile(fileobj=packed, mode="rb") as unpacked:
        while stretch := unpacked.read(limits.GZIP_RATIO_FREE_BYTES + 1):
            if len(stretch) > max(limits.GZIP_RATIO_FREE_BYTES, packed.count * limits.MAX_GZIP_RATIO):
                raise OSError(f"it unpacks to over {limits.MAX_GZIP_RATIO} times its size, the limit")
            yield from (
                stretch[start : start + _CHUNK_BYTES] for start in range(0, len(stretch), _CHUNK_BYTES)
            )
            stretch, packed.count = b"", 0


def decode_lines(
    chunks: Iterable[bytes], name: str, encoding: str | None = None, advice: str = _ENCODING_ADVICE
) -> Iterator[list[str]]:
    """Decode chunks, and yield the lines that each completes, with their line ends."""
    return map(lines_of, decode_text(chunks, name, encoding, advice))


def decode_text(
    chunks: Iterable[bytes], name: str, encoding: str | None = None, advice: str = _ENCODING_ADVICE
) -> Iterator[str]:
    """The same lines, with those of each chunk in one text."""
    decoder = webencodings.IncrementalDecoder(_codec(encoding or "utf-8"), errors="strict")
    unfinished: list[str] = []
    unfinished_size = offset = lines_done = 0
    for chunk in chain(chunks, [b""]):
        offset += len(chunk)
        try:
            text = decoder.decode(chunk, final=not chunk)
        except UnicodeDecodeError as error:
            before = error.object[: error.start].decode(error.encoding, "ignore")
            line = lines_done + len(lines_of("".join([*unfinished, before, "."])))
            position = offset - len(error.object) + error.start
            raise DataError(
                f"{name}:{line}: byte {position} (0x{error.object[error.start]:02x}) "
                f"is not valid {decoder.encoding.name}. {advice}"
            ) from error
        except UnicodeError as error:
            raise DataError(f"{name}: {error}. {advice}") from error
        if "\0" in text:
            line = lines_done + len(lines_of("".join([*unfinished, text[: text.index("\0") + 1]])))
            raise DataError(f"{name}:{line}: a NUL byte, so this is not text, or it is UTF-16. {advice}")
        unfinished.append(text)
        unfinished_size += len(text)
        if chunk and unfinished_size <= limits.MAX_LINE_CHARACTERS and "\n" not in text and "\r" not in text:
            continue
        text, longest = "".join(unfinished), limits.MAX_LINE_CHARACTERS
        if len(text) > longest and any(len(line) > longest for line in lines_of(text)[:2]):
            raise DataError(
                f"{name}:{lines_done + 1}: the line is longer than the limit "
                f"of {limits.MAX_LINE_CHARACTERS:,} characters"
            )
        # A final CR waits too, since the next chunk may start with its LF.
        end = max(last := text.rfind("\n"), text.rfind("\r", last + 1, -1)) + 1 if chunk else len(text)
        text, unfinished, unfinished_size = text[:end], [text[end:]], len(text) - end
        lines_done += count_line_ends(text)
        if "\ufeff" in text:  # joining files leaves their byte-order marks at the starts of lines
            text = _LEADING_MARKS.sub("", text)
        if text:
            yield text


def lines_of(text: str) -> list[str]:
    """With their ends. `str.splitlines` would also cut at U+2028 and others."""
    return io.StringIO(text, newline="").readlines()


def count_line_ends(text: str) -> int:
    return text.count("\n") + (text.count("\r") - text.count("\r\n") if "\r" in text else 0)


def _codec(encoding: str) -> Any:
    try:
        "a".encode(encoding)  # refuses codecs such as hex, which are not for text
    except (LookupError, ValueError) as error:
        raise ConfigError(f"unknown encoding {encoding!r}; examples are utf-16le and cp1252") from error
    return webencodings.Encoding(encoding, codecs.lookup(encoding))


def read_lines(source: FileOrStream, encoding: str | None = None, keep_ends: bool = False) -> Iterator[str]:
    """Yield the lines of a file or binary stream, each as soon as it has arrived."""
    for lines in decode_lines(read_chunks(source), name_of(source), encoding):
        yield from lines if keep_ends else [line.rstrip("\r\n") for line in lines]


def read_text(source: FileOrStream, room: int) -> str:
    """The text of a file whose encoding no option names, each line ending in a newline.

    Reading stops once there are more than `room` characters, which is for the caller to refuse.
    """
    text = io.StringIO()
    for line in chain.from_iterable(
        decode_lines(read_chunks(source), name_of(source), None, "Save it as UTF-8.")
    ):
        text.write(line.rstrip("\r\n") + "\n")
        if text.tell() > room:
            break
    return text.getvalue()


def draft_of(target: Path) -> Path:
    """A new hidden name beside the target."""
    return target.with_name(f".{target.name[:40]}.{secrets.token_hex(4)}.part")


@contextmanager
def new_draft(draft: Path, target: Path) -> Iterator[BinaryIO]:
    """A file that is fit to be renamed over the target once the block has ended."""
    if target.exists() and not os.access(target, os.W_OK):  # renaming would succeed all the same
        raise DataError(f"cannot write {target}: it is read-only")
    with draft.open("xb") as stream:
        if target.exists():
            shutil.copymode(target, draft)
        yield stream
        stream.flush()
        os.fsync(stream.fileno())


def remove_drafts(folder: Path) -> None:
    """A process that was killed could not remove its own."""
    for draft in folder.glob(f".*.{'[0-9a-f]' * 8}.part"):
        draft.unlink(missing_ok=True)


@contextmanager
def atomic_write(
    path: FilePath, before_replacing: Callable[[Path], object] | None = None
) -> Iterator[BinaryIO]:
    """Give a stream whose bytes replace `path` only if the block ends without an error.

    This asks nothing about the earlier file: a user's output goes through `ensemble_tagger.outputs`.
    `before_replacing` is given the finished draft.
    """
    target = Path(path)
    with writing(path):
        if target.exists() and not target.is_file():  # a device or pipe must not be renamed over
            with target.open("wb") as stream:
                yield stream
            return
        target = Path(os.path.realpath(target))
        draft = draft_of(target)
        try:
            with new_draft(draft, target) as stream:
                yield stream
            if before_replacing:
                before_replacing(draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def is_same_file(first: FileOrStream, second: FileOrStream) -> bool:
    """Whether both are one ordinary file, under any names."""
    try:
        statuses = [
            Path(file).stat() if isinstance(file, str | os.PathLike) else os.fstat(file.fileno())
            for file in (first, second)
        ]
    except (OSError, AttributeError):  # a stream in memory has no number
        return False
    return stat.S_ISREG(statuses[0].st_mode) and os.path.samestat(*statuses)


def protect_inputs(output: FileOrStream, inputs: Iterable[FileOrStream]) -> None:
    if any(is_same_file(output, source) for source in inputs):
        raise DataError(f"{name_of(output)} is also an input; choose another output")


def _reason(error: Exception) -> str:
    return getattr(error, "strerror", None) or str(error)
