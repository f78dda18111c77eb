"""Raw text, cut into sentences as it arrives."""

import select
from collections.abc import Iterator
from typing import BinaryIO

from ensemble_tagger.corpus.reading import SentenceReader
from ensemble_tagger.corpus.sentence import Origin, Sentence
from ensemble_tagger.errors import DataError
from ensemble_tagger.language.segment.segmenter import Segmenter
from ensemble_tagger.language.segment.sentences import Word

_BATCH_CHARACTERS = 250_000
PAUSE_SECONDS = 0.25


def sentence_batches(
    reader: SentenceReader, stream: BinaryIO, segmenter: Segmenter
) -> Iterator[list[Sentence]]:
    """The sentences of a corpus as they stand, or those that the segmenter finds in raw text."""
    return _raw_batches(reader, stream, segmenter) if reader.is_raw else reader.batches()


def _raw_batches(reader: SentenceReader, stream: BinaryIO, segmenter: Segmenter) -> Iterator[list[Sentence]]:
    """Untagged sentences, in lists of a bounded size or of all that a waiting sender has sent."""
    cutter = _BlockCutter(reader, segmenter)
    batch: list[Sentence] = []
    batch_start = 0
    for block in reader.blocks():
        batch += cutter.add(block)
        if reader.is_live and len(block) == 1 and cutter.is_open and _sender_waits(stream):
            batch += cutter.close()
        if batch and (reader.is_live or cutter.offset - batch_start >= _BATCH_CHARACTERS):
            yield batch
            batch, batch_start = [], cutter.offset
    yield batch + cutter.close()


def _sender_waits(stream: BinaryIO) -> bool:
    """Someone who sends one line and then nothing wants an answer, though its sentence has no terminator."""
    try:
        return not select.select([stream], [], [], 0 if stream.isatty() else PAUSE_SECONDS)[0]
    except (OSError, ValueError):  # Windows can only watch sockets
        return stream.isatty()


class _BlockCutter:
    """Keeps no more of the input than the sentence that is still open."""

    def __init__(self, reader: SentenceReader, segmenter: Segmenter) -> None:
        self._reader = reader
        self._segmenter = segmenter
        self._open: list[Word] = []
        self._open_line = self._line = 0
        self._text = ""
        self._text_start = self.offset = 0

    @property
    def is_open(self) -> bool:
        return bool(self._open)

    def add(self, lines: list[str]) -> list[Sentence]:
        """The sentences that these lines complete."""
        kept_from = self._open[0][1] if self._open else self.offset
        self._text = "".join([self._text[kept_from - self._text_start :], *lines])
        self._text_start = kept_from
        done = []
        for line in lines:
            self._line += 1
            if not self._open:
                self._open_line = self._line
            *closed, self._open = self._cut(line)
            for words in filter(None, closed):
                done.append(self._sentence(words))
                self._open_line = self._line
            self.offset += len(line)
        return done

    def close(self) -> list[Sentence]:
        words, self._open = self._open, []
        return [self._sentence(words)] if words else []

    def _cut(self, line: str) -> list[list[Word]]:
        sentences = [self._open]
        try:
            if self._reader.format == "lines":
                return [self._segmenter.split_sentence(line, self.offset), []]
            self._segmenter.add_line(sentences, line, self.offset)
        except DataError as error:
            raise DataError(f"{self._reader.name}:{self._line}: {error}") from error
        return sentences

    def _sentence(self, words: list[Word]) -> Sentence:
        return Sentence(
            self._segmenter.written(words, self._text, self._text_start),
            [None] * len(words),
            text=self._text[words[0][1] - self._text_start : words[-1][2] - self._text_start],
            offsets=[(start, end) for _, start, end in words],
            origin=Origin(self._reader.name, self._reader.format, [self._open_line] * len(words)),
        )
