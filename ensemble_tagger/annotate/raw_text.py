"""Raw text, cut into sentences as it arrives."""

import select
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

from ensemble_tagger.corpus.reading import SentenceReader
from ensemble_tagger.corpus.sentence import Origin, Sentence
from ensemble_tagger.language.segment.block import Block
from ensemble_tagger.language.segment.segmenter import BLOCK_CHARACTERS, Segmenter

PAUSE_SECONDS = 0.25


def sentence_batches(
    reader: SentenceReader, stream: BinaryIO, segmenter: Segmenter
) -> Iterator[list[Sentence]]:
    """The sentences of a corpus as they stand, or those that the segmenter finds in raw text."""
    if not reader.is_raw:
        return reader.batches()
    return _sentence_batches(raw_blocks(reader, stream, segmenter), reader)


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


def _sentence_batches(blocks: Iterable[Block], reader: SentenceReader) -> Iterator[list[Sentence]]:
    # A pipe's name, such as <stdin>, names no document.
    name = Path(reader.name).name
    opening = [] if reader.name.startswith("<") or reader.is_live else [f"newdoc id = {name}"]
    for block in blocks:
        sentences = _sentences(block, reader)
        if opening and len(block):
            sentences[0].comments, opening = [*opening, *sentences[0].comments], []
        yield sentences


def _sentences(block: Block, reader: SentenceReader) -> list[Sentence]:
    offsets = block.by_sentence(list(zip(block.starts.tolist(), block.ends.tolist(), strict=True)))
    columns = block.written(), block.texts(), offsets, block.lines.tolist(), block.paragraphs.tolist()
    sentences = [
        Sentence(
            words,
            comments=("newpar",) if starts_paragraph else (),
            text=text,
            offsets=spans,
            origin=Origin(reader.name, reader.format, [line] * len(words)),
        )
        for words, text, spans, line, starts_paragraph in zip(*columns, strict=True)
    ]
    if len(block) in block.markup:
        sentences.append(Sentence([]))
    for number, markup in block.markup.items():
        sentences[number].markup = markup
    return sentences
