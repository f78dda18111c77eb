"""What annotation tools export: a text with labelled stretches, which are its words' tags or its entities."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ensemble_tagger.corpus.detect.columns_layout import DOCUMENT_START
from ensemble_tagger.corpus.detect.shapes import is_mostly, is_punctuation, words_and_marks
from ensemble_tagger.corpus.formats.records import WORD, Record, Token, as_sentences, paragraphs
from ensemble_tagger.corpus.layers import TAG, proper_layer
from ensemble_tagger.corpus.sentence import Sentence
from ensemble_tagger.corpus.source import Source
from ensemble_tagger.corpus.spans import OUTSIDE

_STUDIO_ROW = re.compile(r"(\S+)\s+-X-\s+_\s+(\S(?:.*\S)?)\s*+").fullmatch


class Stretch(NamedTuple):
    """`start` and `stop` count characters."""

    start: int
    stop: int
    label: str


def tokens_of(text: str, stretches: Sequence[Stretch]) -> list[Token]:
    """Cut a text at its spaces and at the ends of its stretches, and label the words as spans."""
    tokens: list[Token] = []
    done = 0
    for start, stop, label in [*sorted(stretches), Stretch(len(text), len(text), "")]:
        if start < done:
            raise ValueError(f"two labels overlap at {text[start:done][:40]!r}; a word can have only one")
        tokens += ({WORD: word, "ner": OUTSIDE} for word in words_and_marks(text[done:start]))
        for index, word in enumerate(text[start:stop].split()):
            tokens.append({WORD: word, "ner": f"{'I' if index else 'B'}-{'_'.join(label.split())}"})
        done = stop
    return tokens


def are_tags(records: Sequence[Record]) -> bool:
    """Whether the spans are parts of speech: they are single words, and nearly every word is one."""
    rows = (zip(each.words, each.columns["ner"], strict=True) for each in records if is_labelled(each))
    labels = [label for row in rows for word, label in row if not is_punctuation(word)]
    marked = [label for label in labels if label != OUTSIDE]
    is_universal = proper_layer(label[2:] for label in marked) == "upos"
    is_covered = len(marked) > 0.8 * len(labels)
    return is_mostly((label[0] == "B" for label in marked), 0.8) and (is_covered or is_universal)


def is_labelled(record: Record) -> bool:
    return bool(set(record.columns.get("ner", ())) - {OUTSIDE})


def with_tags(record: Record) -> Record:
    """The same sentence with each span as one tagged word."""
    tokens: list[Token] = []
    numbers = []
    for number, word, label in zip(record.lines, record.words, record.columns.get("ner", ()), strict=False):
        if label.startswith("I-") and tokens and tokens[-1][TAG] == label[2:]:
            tokens[-1][WORD] += f" {word}"
        else:
            tokens.append({WORD: word, TAG: label[2:]})
            numbers.append(number)
    return Record.of(numbers, tokens, record.comments)


def recognise(source: Source) -> str | None:
    """Label Studio's CoNLL export, whose second and third columns say nothing."""
    is_studio = is_mostly(map(_STUDIO_ROW, source.head[1:]), 0.9)
    return "labelstudio" if is_studio and source.column is None else None


def read(source: Source, format: str) -> Iterator[Sentence]:
    def record(lines: list[tuple[int, str]]) -> Record:
        tokens = {}
        for number, line in lines:
            if row := _STUDIO_ROW(line):
                tokens[number] = {WORD: row[1], "ner": row[2]}
            elif not line.startswith(DOCUMENT_START):
                raise source.error(number, "expected a word, -X-, _ and a label")
        return Record.of(list(tokens), list(tokens.values()))

    sample = [row for line in source.head if (row := _STUDIO_ROW(line))]
    records = map(record, paragraphs(source, source.lines()))
    if are_tags([Record.of((), [{WORD: row[1], "ner": row[2]} for row in sample])]):
        records = map(with_tags, records)
    return as_sentences(source, format, records)
