"""Writing over a user's own corpus file, which may then differ only in what was asked for."""

import codecs
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import zip_longest
from pathlib import Path
from typing import Any, BinaryIO, cast

from ensemble_tagger.corpus.flaws import GLUED, Flaws, excerpt
from ensemble_tagger.corpus.formats import workbook
from ensemble_tagger.corpus.formats.cells import split_line_end
from ensemble_tagger.corpus.formats.inline import SEPARATORS
from ensemble_tagger.corpus.output_file import packed_as_named
from ensemble_tagger.corpus.reading import SentenceReader
from ensemble_tagger.corpus.sentence import Sentence
from ensemble_tagger.corpus.writing import SentenceWriter, write_sentences
from ensemble_tagger.errors import DataError
from ensemble_tagger.files import FilePath, read_chunks, read_lines
from ensemble_tagger.outputs.named import changed_input

_MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
_LETTERS_OR_DIGITS = re.compile(r"[^\W_]+")


def refusal(place: object, reason: str) -> DataError:
    return DataError(f"{place}: cannot be changed in place, as {reason}. Write to another file with -o")


def check_round_trip(reader: SentenceReader, flaws: Flaws, path: FilePath, encoding: str | None) -> None:
    """Refuse a file that its untouched sentences would not give back. `flaws` are the reader's."""
    if reader.format == "xlsx":
        return  # of which only the cells that differ are written

    def written() -> Iterator[str]:
        stream = io.BytesIO()
        writer = SentenceWriter(stream, reader.format)
        for batch in reader.passage_batches():
            writer.write(batch)
            yield from io.StringIO(stream.getvalue().decode(), newline="")
            stream.seek(0)
            stream.truncate()

    with closing(cast(Any, read_lines(path, encoding, keep_ends=True))) as lines:
        for number, (old, new) in enumerate(zip_longest(lines, written(), fillvalue=""), 1):
            if old != new and not _gains_cells(old, new):
                raise refusal(
                    f"{path}:{number}", f"more than its tags would change here: {excerpt(old or new)}"
                )
    for flaw in flaws.first:
        if flaw.kind == GLUED and reader.format not in SEPARATORS:  # the tag's cell may hold half of the word
            raise refusal(flaw.place, "this row has too many columns to tell which holds the tag")


def _gains_cells(old: str, new: str) -> bool:
    """A table with no column for the tags gets one."""
    text, end = split_line_end(old)
    return bool(text) and new.startswith(text) and split_line_end(new)[1] == end


@contextmanager
def rewritten(path: FilePath, encoding: str | None) -> Iterator[BinaryIO]:
    """A stream for a `SentenceWriter`. The file keeps its encoding, and a workbook all its other cells."""
    with changed_input(path) as file, packed_as_named(file, path) as stream:
        with closing(cast(Any, read_chunks(path))) as chunks:
            start = next(chunks, b"")
        if start.startswith(workbook.MAGIC):
            from ensemble_tagger.corpus.formats.workbook_cells import with_cells_of

            plain = io.BytesIO()
            yield plain
            stream.write(with_cells_of(b"".join(read_chunks(path)), plain.getvalue(), str(path)))
        else:
            mark = next((mark for mark in _MARKS if start.startswith(mark)), b"")
            stream.write(mark)
            yield cast(BinaryIO, _Recoder(stream, _MARKS.get(mark) or encoding or "utf-8", path))


class _Recoder(io.RawIOBase):
    """Takes UTF-8, in whole characters."""

    def __init__(self, stream: BinaryIO, encoding: str, path: FilePath) -> None:
        self._stream, self._path = stream, path
        self._encode = codecs.getincrementalencoder(encoding)().encode

    def write(self, data: Any) -> int:
        try:
            self._stream.write(self._encode(bytes(data).decode()))
        except UnicodeEncodeError as error:
            raise refusal(self._path, f"its encoding has no {error.object[error.start]!r}") from error
        return len(data)


def convert_in_place(sentences: list[Sentence], path: Path, format: str, encoding: str | None) -> None:
    """Replace a file that the sentences came from, if every word and number of it is in the new one."""
    if path.suffix.lower() == ".xlsx" or "xlsx" in {
        format,
        *(s.origin.format for s in sentences if s.origin),
    }:
        raise refusal(path, "a workbook holds more than its sentences")
    with changed_input(path) as file, packed_as_named(file, path) as stream:
        draft = io.BytesIO()
        write_sentences(sentences, draft, format)
        spare = Counter(_LETTERS_OR_DIGITS.findall(draft.getvalue().decode()))
        for number, line in enumerate(read_lines(path, encoding), 1):
            spare.subtract(found := _LETTERS_OR_DIGITS.findall(line))
            if lost := next((each for each in found if spare[each] < 0), None):
                raise refusal(f"{path}:{number}", f"{excerpt(lost)} would be lost")
        stream.write(draft.getvalue())
