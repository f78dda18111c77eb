"""The file formats by name, and telling them apart."""

from collections.abc import Callable, Iterator
from pathlib import PurePath
from typing import NamedTuple, Protocol

from ensemble_tagger.corpus.formats import (
    brackets,
    columns,
    conllu,
    inline,
    jsonl,
    pairs,
    ssf,
    table,
    tokens,
    vrt,
    vrt_writing,
)
from ensemble_tagger.corpus.sentence import Sentence
from ensemble_tagger.corpus.source import Source
from ensemble_tagger.errors import ConfigError, unknown_name
from ensemble_tagger.files import FilePath


class Composer(Protocol):
    """Writes the sentences of one file, in a format whose elements span several."""

    def write(self, sentence: Sentence, id: str, format: str) -> str: ...

    def end(self) -> str: ...


class Format(NamedTuple):
    """Each function also takes the format's name; `write` takes the sentence's id before it.

    `holds` says whether there is room for a layer beside the tags. With a `header`, every sentence must have
    the layers of the first.
    """

    suffix: str
    read: Callable[[Source, str], Iterator[Sentence]]
    write: Callable[[Sentence, str, str], str]
    holds: Callable[[str, str], bool] = lambda layer, format: False
    header: Callable[[Sentence, str], str] | None = None
    composer: Callable[[], Composer] | None = None


FORMATS = {
    "conllu": Format(".conllu", conllu.read, conllu.write, conllu.holds),
    "conllx": Format(".conll", conllu.read, conllu.write, conllu.holds),
    "tsv": Format(".tsv", columns.read, columns.write, columns.holds),
    "columns": Format(".bio", columns.read, columns.write, columns.holds),
    "slash": Format(".txt", inline.read, inline.write),
    "underscore": Format(".pos", inline.read, inline.write),
    "backslash": Format(".txt", inline.read, inline.write),
    "pipe": Format(".txt", inline.read, inline.write),
    "ssf": Format(".ssf", ssf.read, ssf.write, ssf.holds),
    "brackets": Format(".chunks", brackets.read, brackets.write, brackets.holds),
    "csv": Format(".csv", table.read, table.write, lambda layer, format: True, table.header),
    "xlsx": Format(".xlsx", table.read, table.write, lambda layer, format: True, table.header),
    "vrt": Format(
        ".vrt",
        vrt.read,
        vrt_writing.write,
        lambda layer, format: True,
        vrt_writing.header,
        vrt_writing.Composer,
    ),
    "jsonl": Format(".jsonl", jsonl.read, jsonl.write, jsonl.holds),
    "nltk": Format(".txt", pairs.read, pairs.write),
    "tokens": Format(".tok", tokens.read, tokens.write),
}
RAW_FORMATS = ("text", "lines")
QUOTED_FORMATS = ("jsonl", "nltk")  # their strings are read exactly as they stand

_ALIASES = {
    "vert": "vrt",
    "vertical": "vrt",
    "conll-u": "conllu",
    "conll-x": "conllx",
    "inline": "slash",
    "word/tag": "slash",
    "raw": "text",
}


def format_name(name: str, raw_too: bool = False) -> str:
    valid = [*FORMATS, *(RAW_FORMATS if raw_too else ())]
    known = _ALIASES.get(name.lower(), name.lower())
    if known not in valid:
        raise ConfigError(unknown_name("format", name, valid))
    return known


def format_for_path(path: FilePath) -> str | None:
    """The format that a file's name suggests for writing it."""
    suffix = PurePath(str(path).lower().removesuffix(".gz")).suffix
    suffix = ".vrt" if suffix == ".vert" else suffix
    return next((name for name, format in FORMATS.items() if format.suffix == suffix), None)


def recognise(source: Source) -> str:
    """Name the format from the content; anything else is `text`.

    Formats that prose can imitate are tried first on strong evidence. Weak evidence counts only where
    the input has to be a corpus.
    """
    if source.is_workbook:
        return "xlsx"
    if not source.head:
        return "text"
    for distinctive in (conllu, ssf, vrt, jsonl, pairs, brackets):
        if format := distinctive.recognise(source):
            return str(format)
    for surely in (True,) if source.for_tagging else (True, False):
        for imitable in (table, inline, columns):
            if format := imitable.recognise(source, surely):
                return str(format)
    return "text"
