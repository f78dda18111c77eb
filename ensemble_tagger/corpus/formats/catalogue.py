"""The file formats by name, and telling them apart."""

from collections.abc import Callable, Iterator
from pathlib import PurePath
from types import ModuleType
from typing import NamedTuple, Protocol

from ensemble_tagger.corpus.detect.foreign import foreign_format
from ensemble_tagger.corpus.flaws import excerpt
from ensemble_tagger.corpus.formats import (
    brackets,
    columns,
    conllu,
    conllu_plus,
    flex,
    inline,
    json_file,
    jsonl,
    marked_spans,
    pairs,
    parallel,
    penn,
    rows,
    ssf,
    table,
    tagged_text,
    tokens,
    toolbox,
    vrt,
    vrt_writing,
    xml_words,
)
from ensemble_tagger.corpus.sentence import Sentence
from ensemble_tagger.corpus.source import Source
from ensemble_tagger.errors import ConfigError, DataError, unknown_name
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
READERS = {name: format.read for name, format in FORMATS.items()} | {  # and those that are never written
    "angle": tagged_text.read,
    "fields": tagged_text.read,
    "rows": rows.read,
    "parallel": parallel.read,
    "conllup": conllu_plus.read,
    "trees": penn.read_trees,
    "penn": penn.read_tagged,
    "xml": xml_words.read,
    "flex": flex.read,
    "toolbox": toolbox.read,
    "json": json_file.read,
    "labelstudio": marked_spans.read,
}
RAW_FORMATS = ("text", "lines")
QUOTED_FORMATS = ("jsonl", "json", "nltk")  # their strings are read exactly as they stand
_LENIENT = ("tsv", "columns", "csv", *inline.SEPARATORS)  # they find words and tags in nearly any text

_ALIASES = {
    "vert": "vrt",
    "vertical": "vrt",
    "conll-u": "conllu",
    "conll-x": "conllx",
    "inline": "slash",
    "word/tag": "slash",
    "raw": "text",
    "tei": "xml",
    "flextext": "flex",
    "doccano": "json",
}


def format_name(name: str, raw_too: bool = False, to_read: bool = False) -> str:
    """Our name for a format to write or, if asked, one `to_read`; `raw_too` adds raw text to those."""
    valid = [*(READERS if to_read or raw_too else FORMATS), *(RAW_FORMATS if raw_too else ())]
    known = _ALIASES.get(name.lower(), name.lower())
    if known in READERS and known not in valid:
        raise ConfigError(f"the format {known} is read but not written; choose one of {', '.join(FORMATS)}")
    if known not in valid:
        raise ConfigError(unknown_name("format", name, valid))
    return known


def written_as(format: str) -> str:
    """The format itself or, if it is only read, one with room for all that it holds."""
    return format if format in FORMATS else "jsonl" if format == "json" else "conllu"


def format_for_path(path: FilePath) -> str | None:
    """The format that a file's name suggests for writing it."""
    suffix = PurePath(str(path).lower().removesuffix(".gz")).suffix
    suffix = ".vrt" if suffix == ".vert" else suffix
    return next((name for name, format in FORMATS.items() if format.suffix == suffix), None)


def format_of(source: Source, named: str | None) -> str:
    """The format to read an input in. One that is `named`, but would give nonsense, is refused."""
    if source.is_workbook:
        if named not in (None, "xlsx", "rows"):
            raise DataError(f"{source.name} is a zip archive or Excel workbook, not {named}")
        return "rows" if named == "rows" or rows.recognise(source) else "xlsx"
    if not source.head:
        return named or "text"
    if named in (None, *_LENIENT) and not source.for_tagging and (foreign := foreign_format(source.head)):
        raise DataError(f"{source.name} {foreign}")
    if named in _LENIENT:
        found = _first(source, penn, flex, xml_words, toolbox, json_file)
        if found or (named in inline.SEPARATORS and (found := tagged_text.recognise(source, surely=True))):
            raise DataError(f"{source.name} looks like the format {found}, not {named}; leave out --format")
        named = named if named in inline.SEPARATORS else rows.recognise(source) or named
    format = named or _recognise(source)
    if format == "text" and not source.for_tagging:
        raise DataError(
            f"{source.name} is in no tagged format that can be recognised; it starts with "
            f"{excerpt(source.head[0])}. A corpus has a tag for each word: write word/TAG, or put each word "
            "on a line of its own, with a tab and its tag"
        )
    return format


def _first(source: Source, *modules: ModuleType) -> str | None:
    return next(filter(None, (module.recognise(source) for module in modules)), None)


def _recognise(source: Source) -> str:
    """Name the format from the content; anything else is `text`.

    Formats that prose can imitate are tried first on strong evidence. Weak evidence counts only where
    the input has to be a corpus.
    """
    distinctive = (conllu_plus, conllu, ssf, flex, xml_words, vrt, json_file, pairs, toolbox, penn, brackets)
    if format := _first(source, *distinctive, marked_spans, parallel, rows):
        return format
    for surely in (True,) if source.for_tagging else (True, False):
        for imitable in (table, tagged_text, inline, columns):
            if format := imitable.recognise(source, surely):
                return str(format)
    return "text"
