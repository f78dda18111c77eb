"""Text that is already cut: one sentence a line, with spaces between its untagged tokens."""

from collections.abc import Iterator

from ensemble_tagger.corpus.formats.cells import BREAKS_TOKEN, checked
from ensemble_tagger.corpus.sentence import Origin, Sentence
from ensemble_tagger.corpus.source import Source


def read(source: Source, format: str) -> Iterator[Sentence]:
    for number, line in enumerate(source.lines(), 1):
        words = line.split()
        yield Sentence(words, [None] * len(words), origin=Origin(source.name, format, [number] * len(words)))


def write(sentence: Sentence, id: str, format: str) -> str:
    return " ".join(checked(sentence, sentence.words, BREAKS_TOKEN)) + "\n"
