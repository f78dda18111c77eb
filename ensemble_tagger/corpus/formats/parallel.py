"""Words in one file and their tags in another beside it, line for line: `train.txt` and `train.pos`."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice, zip_longest
from pathlib import Path

from ensemble_tagger.corpus.detect.shapes import is_mostly, is_tag_column
from ensemble_tagger.corpus.formats import inline
from ensemble_tagger.corpus.formats.records import Record, as_sentences, paragraphs
from ensemble_tagger.corpus.sentence import Sentence
from ensemble_tagger.corpus.source import Source
from ensemble_tagger.errors import DataError
from ensemble_tagger.files import read_lines

# The part of the name in which the files differ.
_OF_WORDS = ("txt", "words", "word", "tokens", "tok", "text", "sentences", "sents", "src", "in")
_OF_TAGS = ("pos", "tags", "tag", "upos", "xpos", "labels", "label", "ner", "tgt", "out")
_OF_LAYERS = (*_OF_TAGS, "lemma", "lemmas", "feats", "chunks")
_SAMPLE_LINES = 200


def _siblings(path: Path, own: Sequence[str], others: Sequence[str]) -> dict[str, Path]:
    """The files named like this one, but with another part for one of its `own`."""
    found = {}
    for part in re.finditer(r"[a-z]+", path.name):
        for other in others if part[0] in own else ():
            sibling = path.with_name(path.name[: part.start()] + other + path.name[part.end() :])
            if sibling.is_file():
                found[other] = sibling
    return found


def _lines(source: Source, path: Path) -> Iterator[tuple[int, list[str]]]:
    return enumerate(map(str.split, read_lines(path, source.encoding)), 1)


def _sample(source: Source, path: Path) -> list[list[str]]:
    with suppress(DataError):  # a namesake need not be text
        return list(islice((items for _, items in _lines(source, path) if items), _SAMPLE_LINES))
    return []


def _files(source: Source) -> tuple[Path, dict[str, Path]] | None:
    """The file of words, and those of its layers, the tags first. The source may be any of them."""
    if source.path is None:
        return None
    for path in (source.path, *_siblings(source.path, _OF_LAYERS, _OF_WORDS).values()):
        layers = _siblings(path, _OF_WORDS, _OF_LAYERS)
        words = _sample(source, path) if layers else []
        samples = {name: _sample(source, file) for name, file in layers.items()}
        fitting = [
            name
            for name, rows in samples.items()
            if is_mostly((len(ours) == len(theirs) for ours, theirs in zip(words, rows, strict=False)), 0.6)
        ]
        tags = [name for name in fitting if is_tag_column([*chain(*samples[name])], [*chain(*words)])]
        tags.sort(key=lambda name: layers[name] != source.path)
        is_member = source.path in (path, *(layers[name] for name in fitting))
        if tags and is_member and not inline.format_of(list(map(" ".join, words)), surely=True):
            return path, {name: layers[name] for name in (tags[0], *fitting)}
    return None


def recognise(source: Source) -> str | None:
    return "parallel" if not source.for_tagging and _files(source) else None


def words_file(source: Source) -> str:
    return str(found[0]) if (found := _files(source)) else source.name


def _sentences(source: Source, path: Path, is_by_line: bool) -> Iterator[tuple[int, list[str]]]:
    if is_by_line:
        yield from ((number, items) for number, items in _lines(source, path) if items)
        return
    for lines in paragraphs(source, read_lines(path, source.encoding)):
        yield lines[0][0], [line.strip() for _, line in lines]


def read(source: Source, format: str) -> Iterator[Sentence]:
    if not (found := _files(source)):
        raise DataError(f"{source.name} has no file of words or tags beside it, as a.txt has in a.pos")
    path, layers = found
    is_by_line = is_mostly((len(items) > 1 for items in _sample(source, next(iter(layers.values())))), 0.1)

    def records() -> Iterator[Record]:
        files = [path, *layers.values()]
        for row in zip_longest(*(_sentences(source, file, is_by_line) for file in files)):
            if None in row:
                longer, (line, _) = next(pair for pair in zip(files, row, strict=True) if pair[1])
                raise DataError(f"{longer}:{line}: {files[row.index(None)]} has ended before this sentence")
            (line, words), *others = row
            numbers = [line] * len(words) if is_by_line else range(line, line + len(words))
            columns = {name: cells for name, (_, cells) in zip(layers, others, strict=True)}
            yield Record(numbers, words, columns, file=str(path))

    return as_sentences(source, format, records(), list(layers)[:1])
