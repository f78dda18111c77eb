"""A user's lexicon: on each line a word, then the tags that it may take."""

import csv
import re
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from ensemble_tagger.corpus.flaws import Flaws, excerpt
from ensemble_tagger.corpus.source import Source
from ensemble_tagger.errors import unknown_name
from ensemble_tagger.files import FilePath

_BETWEEN_TAGS = re.compile(r"[\s,;|/]+")
_is_word_heading = re.compile(r"(word|token|form)s?", re.IGNORECASE).fullmatch
_is_tag_heading = re.compile(r"([ux]?pos|(pos[ _]?)?tags?|labels?) ?\d*", re.IGNORECASE).fullmatch
_LINES_ABOVE_HEADER = 10


class _Header(NamedTuple):
    """`others` are the columns that have a heading and hold no tags, such as the word's and remarks."""

    line: int
    delimiter: str
    word: int
    others: list[int]


def read_lexicon(path: FilePath, tags: Collection[str]) -> dict[str, list[str]]:
    """Read a lexicon of these tags, typed by hand or saved from a spreadsheet. A word may recur."""
    source = Source(path, None, None, False, Flaws())
    header = _find_header(source.sample[:_LINES_ABOVE_HEADER])
    known = set(tags)
    lexicon: dict[str, list[str]] = {}
    for number, line in enumerate(source.lines(), 1):
        if header and number <= header.line:
            continue
        splits = _by_header(line, header) if header else _without_header(line, known)
        readings = [(word, listed) for word, cells in splits if word and (listed := _tags(cells, known))]
        if entry := next((reading for reading in readings if known.issuperset(reading[1])), None):
            word, listed = entry
            lexicon[word] = list(dict.fromkeys([*lexicon.get(word, ()), *listed]))
        elif line.startswith("#") or not line.strip().strip(',;" \t'):
            continue
        elif readings:
            wrong = next(tag for tag in readings[0][1] if tag not in known)
            raise source.error(number, unknown_name("tag", wrong[:40], known))
        else:
            raise source.error(number, f"expected a word and its tags, not {excerpt(line)}")
    return lexicon


def _cells(line: str, delimiter: str) -> list[str]:
    try:
        cells = next(csv.reader([line.rstrip()], delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error:  # a quotation mark is a word too
        cells = line.split(delimiter)
    return [cell.strip() for cell in cells] or [""]


def _find_header(lines: list[str]) -> _Header | None:
    for number, line in enumerate(lines, 1):
        for delimiter in "\t;, ":
            cells = _cells(line, delimiter)
            others = [at for at, cell in enumerate(cells) if cell and not _is_tag_heading(cell)]
            words = [at for at in others if _is_word_heading(cells[at])]
            if words and any(map(_is_tag_heading, cells)) and (delimiter != " " or len(cells) == 2):
                return _Header(number, delimiter, words[0], others)
    return None


def _by_header(line: str, header: _Header) -> Iterator[tuple[str, list[str]]]:
    cells = _cells(line, header.delimiter)
    if header.word < len(cells):
        yield cells[header.word], [cell for at, cell in enumerate(cells) if at not in header.others]


def _without_header(line: str, known: set[str]) -> Iterator[tuple[str, list[str]]]:
    """Each way of splitting the line into a word and the rest. The one that gives known tags is right."""
    line = line.partition(" # ")[0].strip()
    if "\t" in line:
        word, *cells = _cells(line, "\t")
        yield word, cells
        return
    for delimiter in ";,":
        word, *cells = _cells(line, delimiter)
        if known.isdisjoint(word.split()[1:]):  # else the delimiter stands between two tags
            yield word, cells
    pieces = line.split()
    tags_at = (at for at in range(1, len(pieces)) if not known.isdisjoint(_tags([pieces[at]], known)))
    first_tag = next(tags_at, len(pieces) - 1)
    yield " ".join(pieces[:first_tag]), pieces[first_tag:]
    word, _, tag = line.rpartition("/")
    yield word, [tag]


def _tags(cells: Iterable[str], known: set[str]) -> list[str]:
    parts = ([cell] if cell in known else _BETWEEN_TAGS.split(cell) for cell in cells)
    return [tag for part in parts for tag in part if tag]
