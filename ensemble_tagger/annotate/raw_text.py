"""Raw text, cut into sentences as it arrives."""

import select
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import BinaryIO

from ensemble_tagger.corpus.documents import ID, Structure
from ensemble_tagger.corpus.elements import Markup, Tag, opened_by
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
    name = None if reader.name.startswith("<") or reader.is_live else Path(reader.name).name
    held: list[Sentence] = []  # a file's last sentence takes the markup after it
    for block in blocks:
        sentences = _sentences(block, reader)
        if name and len(block):
            sentences[0].comments, name = _naming(sentences[0].comments, name), None
        sentences = [*held, *sentences]
        if len(sentences) > 1 and not sentences[-1].words and sentences[-2].words:
            rest, last = sentences.pop(), sentences[-1]
            last.markup = [*last.markup, *((len(last.words), piece) for _, piece in rest.markup)]
        held = [] if reader.is_live or not sentences else [sentences.pop()]
        yield sentences
    yield held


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
        sentences[number].comments = _opened_by(markup, bool(sentences[number].comments))
    return sentences
