"""The file that a corpus is written to."""

import codecs
import gzip
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

from ensemble_tagger.corpus.flaws import Flaws
from ensemble_tagger.corpus.formats.catalogue import FORMATS
from ensemble_tagger.corpus.reading import SentenceReader
from ensemble_tagger.errors import EnsembleTaggerError
from ensemble_tagger.files import FileOrStream, FilePath, protect_inputs
from ensemble_tagger.outputs.named import Kind, named_output

_SUFFIXES_OF_ANYTHING = {".txt", ".csv", ".xlsx", ".jsonl"}


def _holds_corpus(path: Path) -> bool:
    """By its content alone: the reader would take any two columns in a file named `.csv` for a corpus."""
    with (
        suppress(EnsembleTaggerError),
        path.open("rb") as file,
        open(file.fileno(), "rb", closefd=False) as stream,
    ):
        return any(sentence.words for sentence in SentenceReader(stream, for_tagging=True, flaws=Flaws()))
    return False


CORPUS = Kind(
    "corpus",
    _holds_corpus,
    {format.suffix for format in FORMATS.values()} - _SUFFIXES_OF_ANYTHING,
    is_edited_by_hand=True,
)


@contextmanager
def corpus_output(target: FileOrStream, inputs: Iterable[FileOrStream] = ()) -> Iterator[BinaryIO]:
    """A stream into the target, which may be none of the inputs. A path passes the gate for outputs."""
    if isinstance(target, str | os.PathLike):
        with named_output(target, CORPUS, inputs) as file, packed_as_named(file, target) as stream:
            yield stream
    else:
        protect_inputs(target, inputs)  # `>> FILE` would feed the output back in for ever
        yield target


def mark_for_excel(stream: BinaryIO, format: str) -> None:
    """Excel takes a CSV file for UTF-8 only after a byte-order mark. A program on a pipe expects none."""
    if format == "csv" and stream.seekable() and not stream.tell():
        stream.write(codecs.BOM_UTF8)


@contextmanager
def packed_as_named(file: BinaryIO, name: FilePath) -> Iterator[BinaryIO]:
    """A name that ends in `.gz` asks for compression."""
    if os.fspath(name).lower().endswith(".gz"):
        packed: Any = gzip.GzipFile("", "wb", 6, file, mtime=0)
        with packed:
            yield packed
    else:
        yield file
