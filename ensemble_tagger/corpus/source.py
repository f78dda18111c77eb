"""An opened input: a sample to decide its layout from, then its lines."""

import os
import stat
from collections.abc import Iterator
from functools import cached_property
from itertools import chain, compress, count
from operator import length_hint

from ensemble_tagger import limits
from ensemble_tagger.corpus.flaws import Flaws
from ensemble_tagger.corpus.formats import workbook
from ensemble_tagger.errors import DataError
from ensemble_tagger.files import FileOrStream, decode_lines, name_of, read_chunks

_CORPUS_SAMPLE = 4_000_000  # characters: the whole of nearly any corpus that was tagged by hand
_TAGGING_SAMPLE = 250_000
_HEAD_LINES = 2_000
_DOCUMENT_MAGIC = (b"%PDF-", b"{\\rtf", b"\xd0\xcf\x11\xe0")  # the last starts .doc and .xls files
_MARKUP = ("#", "<Sentence", "<Corpora", "<document", "-DOCSTART-")


class Source:
    """The lines of one input, and what the caller asked of them."""

    def __init__(
        self, file: FileOrStream, column: str | None, encoding: str | None, for_tagging: bool, flaws: Flaws
    ) -> None:
        self.name = name_of(file)
        self.column = column
        self.for_tagging = for_tagging
        self.flaws = flaws
        self.is_live = for_tagging and _is_pipe_or_terminal(file)

        chunks = read_chunks(file)
        first = next(chunks, b"")
        chunks = chain([first] if first else [], chunks)
        if first.startswith(_DOCUMENT_MAGIC):
            raise workbook.not_text(self.name)
        self.is_workbook = first.startswith(workbook.MAGIC)
        if self.is_workbook:
            self._blocks = workbook.read_as_csv(chunks, self.name)
        else:
            self._blocks = decode_lines(chunks, self.name, encoding)
        self.sample = self._take_sample()
        self._unread: Iterator[str] = iter(())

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
        return chain.from_iterable(map(self._begin, self.blocks()))

    def _begin(self, block: list[str]) -> Iterator[str]:
        self._unread = iter(block)
        return self._unread

    @property
    def may_wait(self) -> bool:
        """Whether asking for another line could keep the sender waiting."""
        return self.is_live and not length_hint(self._unread)

    def paragraphs(self) -> Iterator[tuple[int, list[str]]]:
        """Yield the lines up to and including each blank one, and the number of the first."""
        number = 1
        lines: list[str] = []
        for block in self.blocks():
            start = 0
            for end in compress(count(1), map(str.isspace, block)):
                lines += block[start:end]
                if len(lines) > limits.MAX_SENTENCE_LINES:
                    break
                self._unread = iter(block[end : end + 1])
                yield number, lines
                number, lines, start = number + len(lines), [], end
            lines += block[start:]
            if len(lines) > limits.MAX_SENTENCE_LINES:
                raise self.endless_sentence(number)
        if lines:
            yield number, lines

    def endless_sentence(self, line: int) -> DataError:
        return self.error(line, f"the sentence runs past the limit of {limits.MAX_SENTENCE_LINES:,} lines")

    def flaw(self, kind: str, line: int, text: str) -> None:
        self.flaws.add(kind, f"{self.name}:{line}", text)

    def error(self, line: int, message: str) -> DataError:
        return DataError(f"{self.name}:{line}: {message}")


def _is_pipe_or_terminal(file: FileOrStream) -> bool:
    try:
        status = os.stat(file if isinstance(file, str | os.PathLike) else file.fileno())  # noqa: PTH116
    except (OSError, ValueError):
        return False
    return not stat.S_ISREG(status.st_mode)
