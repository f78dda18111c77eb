"""An opened input: a sample to decide its layout from, then its lines."""

import os
import stat
from collections.abc import Iterator
from functools import cached_property
from itertools import chain
from operator import length_hint
from pathlib import Path
from typing import TypeVar

import numpy as np
import regex

from ensemble_tagger import limits
from ensemble_tagger.corpus.flaws import Flaws
from ensemble_tagger.corpus.formats import workbook
from ensemble_tagger.corpus.grid import Lines
from ensemble_tagger.errors import DataError
from ensemble_tagger.files import FileOrStream, count_line_ends, decode_text, lines_of, name_of, read_chunks

Item = TypeVar("Item")

_CORPUS_SAMPLE = 4_000_000  # characters: the whole of nearly any corpus that was tagged by hand
_TAGGING_SAMPLE = 250_000
_PASSAGE_CHARACTERS = 500_000
_last_blank_line = regex.compile(r"(?r)(?<![^\r\n])(?!(?<=\r)\n)[^\S\r\n]*(?:\r\n|\n|\r)").search
_HEAD_LINES = 2_000
_DOCUMENT_MAGIC = (b"%PDF-", b"{\\rtf", b"\xd0\xcf\x11\xe0")  # the last starts .doc and .xls files
_MARKUP = ("#", "<Sentence", "<Corpora", "<document", "-DOCSTART-")


class Source:
    """The lines of one input, and what the caller asked of them."""

    def __init__(
        self, file: FileOrStream, column: str | None, encoding: str | None, for_tagging: bool, flaws: Flaws
    ) -> None:
        self.name = name_of(file)
        self.path = Path(file) if isinstance(file, str | os.PathLike) else None
        self.encoding = encoding
        self.column = column
        self.for_tagging = for_tagging
        self.flaws = flaws
        self.is_live = for_tagging and is_pipe_or_terminal(file)

        chunks = read_chunks(file)
        first = next(chunks, b"")
        chunks = chain([first] if first else [], chunks)
        if first.startswith(_DOCUMENT_MAGIC):
            raise workbook.not_text(self.name)
        self.is_workbook = first.startswith(workbook.MAGIC)
        self._texts: Iterator[str] = iter(())
        if self.is_workbook:
            self._blocks = workbook.read_as_csv(chunks, self.name)
        else:
            self._texts = decode_text(chunks, self.name, encoding)
            self._blocks = map(lines_of, self._texts)
        self.sample = self._take_sample()
        self._unread: Iterator[object] = iter(())

    def _take_sample(self) -> list[str]:
        sample: list[str] = []
        size = 0
        for block in self._blocks:
            sample += block
            size += sum(map(len, block))
            if size > (_TAGGING_SAMPLE if self.for_tagging else _CORPUS_SAMPLE):
                break
            if self.is_live and not all(line.startswith(_MARKUP) and "\t" not in line for line in block):
                break  # someone may be waiting for an answer before they send more
        return sample

    @cached_property
    def head(self) -> list[str]:
        """The first lines that are not blank, without their line ends."""
        return [line.rstrip("\r\n") for line in self.sample[:_HEAD_LINES] if line.strip()]

    def blocks(self) -> Iterator[list[str]]:
        """All the lines, with their ends, in the groups that they arrive in."""
        return chain([self.sample] if self.sample else [], self._blocks)

    def lines(self) -> Iterator[str]:
        return chain.from_iterable(map(self.arrived, self.blocks()))

    def arrived(self, items: list[Item]) -> Iterator[Item]:
        """Go through lines that came together, or what was made of them. After the last, it `may_wait`."""
        self._unread = unread = iter(items)
        return unread

    @property
    def may_wait(self) -> bool:
        """Whether asking for another line could keep the sender waiting."""
        return self.is_live and not length_hint(self._unread)

    def paragraphs(self, delimiter: str) -> Iterator[Lines]:
        """Many whole paragraphs at a time, or all that a waiting sender has sent."""
        first = 1
        for text in self._up_to_blank_lines():
            lines = Lines(text, first, delimiter)
            if len(endless := (np.diff(lines.paragraphs) > limits.MAX_SENTENCE_LINES).nonzero()[0]):
                raise self.endless_sentence(first + lines.paragraphs[endless[0]])
            yield lines
            first += len(lines)

    def _up_to_blank_lines(self) -> Iterator[str]:
        """A paragraph that is past the limit is given as far as it has come."""
        gathered: list[str] = []
        size = open_lines = 0
        for text in chain(["".join(self.sample)], self._texts):
            blank = _last_blank_line(text)
            size, open_lines = size + len(text), 0 if blank else open_lines + count_line_ends(text)
            if open_lines > limits.MAX_SENTENCE_LINES or (
                blank and (self.is_live or size > _PASSAGE_CHARACTERS)
            ):
                end = blank.end() if blank else len(text)
                yield "".join([*gathered, text[:end]])
                gathered, text, size = [], text[end:], len(text) - end
            gathered.append(text)
        if size:
            yield "".join(gathered)

    def endless_sentence(self, line: int) -> DataError:
        return self.error(line, f"the sentence runs past the limit of {limits.MAX_SENTENCE_LINES:,} lines")

    def flaw(self, kind: str, line: int, text: str) -> None:
        self.flaws.add(kind, f"{self.name}:{line}", text)

    def error(self, line: int, message: str) -> DataError:
        return DataError(f"{self.name}:{line}: {message}")


def is_pipe_or_terminal(file: FileOrStream) -> bool:
    try:
        status = os.stat(file if isinstance(file, str | os.PathLike) else file.fileno())  # noqa: PTH116
    except (OSError, ValueError):
        return False
    return not stat.S_ISREG(status.st_mode)
