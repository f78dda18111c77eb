"""Raw text, cut into sentences as it arrives."""

import select
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import BinaryIO

from ensemble_tagger.corpus.documents import ID, NEW_PARAGRAPH, Structure
from ensemble_tagger.corpus.elements import Markup, Tag, opened_by
from ensemble_tagger.corpus.passage import Parts, Passage
from ensemble_tagger.corpus.reading import SentenceReader
from ensemble_tagger.corpus.sentence import Origin, Sentence
from ensemble_tagger.language.segment.block import Block
from ensemble_tagger.language.segment.segmenter import BLOCK_CHARACTERS, Segmenter
from ensemble_tagger.language.segment.written import WrittenWords

PAUSE_SECONDS = 0.25


def passage_batches(
    reader: SentenceReader, stream: BinaryIO, segmenter: Segmenter
) -> Iterator[list[Sentence]]:
    """The sentences of a corpus as they stand, or those that the segmenter finds in raw text."""
    if not reader.is_raw:
        return reader.passage_batches()
    return _passage_batches(raw_blocks(reader, stream, segmenter), reader)


def raw_blocks(reader: SentenceReader, stream: BinaryIO, segmenter: Segmenter) -> Iterator[Block]:
    """Whole sentences, in blocks of a bounded size or of all that a waiting sender has sent."""
    text = segmenter.stream(reader.format == "lines", reader.name)
    gathered: list[str] = []
    size = 0
    for lines in reader.blocks():
        gathered.append("".join(lines))
        size += len(gathered[-1])
        if reader.is_live or size >= BLOCK_CHARACTERS:
            yield text.add("".join(gathered))
            gathered, size = [], 0
        if reader.is_live and len(lines) == 1 and text.is_open and _sender_waits(stream):
            yield text.close()
    yield text.close("".join(gathered))


def _sender_waits(stream: BinaryIO) -> bool:
    """Someone who sends one line and then nothing wants an answer, though its sentence has no terminator."""
    try:
        return not select.select([stream], [], [], 0 if stream.isatty() else PAUSE_SECONDS)[0]
    except (OSError, ValueError):  # Windows can only watch sockets
        return stream.isatty()


def _passage_batches(blocks: Iterable[Block], reader: SentenceReader) -> Iterator[list[Sentence]]:
    # A pipe's name, such as <stdin>, names no document.
    name = None if reader.name.startswith("<") or reader.is_live else Path(reader.name).name
    held: _CutText | None = None  # a file's last sentence takes the markup after it
    for block in blocks:
        if len(block):
            if held:
                yield [held.passage()]
            held, name = _CutText(block, reader, name), None
        if (rest := block.markup.get(len(block))) and held:
            held.add_markup(rest)
        elif rest:
            yield [Sentence([], markup=rest)]
        if held and reader.is_live:
            yield [held.passage()]
            held = None
    if held:
        yield [held.passage()]


class _CutText(Parts):
    """A block, which may be the first of the `document` of this name."""

    def __init__(self, block: Block, reader: SentenceReader, document: str | None) -> None:
        super().__init__(block.offsets.tolist())
        self._block, self._file, self._format, self._document = block, reader.name, reader.format, document
        self._markup = {number: pieces for number, pieces in block.markup.items() if number < len(block)}

    def add_markup(self, markup: Sequence[Markup]) -> None:
        """After the last word."""
        last, size = len(self._block) - 1, self.bounds[-1] - self.bounds[-2]
        self._markup[last] = [*self._markup.get(last, ()), *((size, piece) for _, piece in markup)]

    def passage(self) -> Passage:
        block = self._block
        words = WrittenWords(block.words.forms, block.multiwords, block.glued.nonzero()[0].tolist())
        return Passage(words, self, origin=Origin(self._file, self._format, [int(block.lines[0])]))

    def spellings(self, words: list[str]) -> list[str]:
        return self._block.types

    def comments(self) -> Sequence[Sequence[str]]:
        paragraphs = self._block.paragraphs.tolist()
        comments: list[Sequence[str]] = [(NEW_PARAGRAPH,) if starts else () for starts in paragraphs]
        for number, markup in self._markup.items():
            comments[number] = _opened_by(markup, paragraphs[number])
        if self._document:
            comments[0] = _naming(comments[0], self._document)
        return comments

    def markup(self) -> Mapping[int, Sequence[Markup]]:
        return self._markup

    def texts(self) -> Iterable[str]:
        return self._block.texts()

    def offsets(self) -> Iterable[Sequence[tuple[int, int]]]:
        block = self._block
        return block.by_sentence(list(zip(block.starts.tolist(), block.ends.tolist(), strict=True)))

    def origins(self) -> Iterable[Origin]:
        lines = zip(self._block.lines.tolist(), pairwise(self.bounds), strict=True)
        return (Origin(self._file, self._format, [line] * (stop - start)) for line, (start, stop) in lines)


def _naming(comments: Sequence[str], file: str) -> list[str]:
    """A file is a document, which has the file's name unless its markup gives another."""
    found = Structure.of(comments)
    given = found.document or {}
    found.document = {**given, "file": given.get("file", file)} if ID in given else {ID: file, **given}
    return found.comments()


def _opened_by(markup: Sequence[Markup], starts_paragraph: bool) -> list[str]:
    found = opened_by(Tag.of(piece) for at, piece in markup if not at)
    found.paragraph = {} if starts_paragraph and found.paragraph is None else found.paragraph
    return found.comments()
