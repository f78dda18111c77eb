"""A user's lexicon: on each line a word, then the tags that it may take."""

import csv
import re
from collections.abc import Collection, Iterator

from ensemble_tagger.corpus.flaws import Flaws, excerpt
from ensemble_tagger.corpus.source import Source
from ensemble_tagger.errors import unknown_name
from ensemble_tagger.files import FilePath

_BETWEEN_TAGS = re.compile(r"[\s,;|/]+")
_HEADER = re.compile(r"\W*(?:word|token|form)s?\W+(?:tag|[ux]?pos|label)s?\b", re.IGNORECASE)
_LINES_ABOVE_HEADER = 10


def read_lexicon(path: FilePath, tags: Collection[str]) -> dict[str, list[str]]:
    """Read a lexicon of these tags, typed by hand or saved from a spreadsheet. A word may recur."""
    source = Source(path, None, None, False, Flaws())
    top = enumerate(source.sample[:_LINES_ABOVE_HEADER], 1)
    header = next((number for number, line in top if _HEADER.match(line)), 0)
    known = set(tags)
    lexicon: dict[str, list[str]] = {}
    for number, line in enumerate(map(str.strip, source.lines()), 1):
        if number <= header:
            continue
        bare = line.partition(" # ")[0].rstrip()
        readings = [(word, listed) for word, listed in _readings(bare, known) if word and listed]
        if entry := next((reading for reading in readings if known.issuperset(reading[1])), None):
            word, listed = entry
            lexicon[word] = list(dict.fromkeys([*lexicon.get(word, ()), *listed]))
        elif line.startswith("#") or not line.strip(',;" \t'):
            continue
        elif readings:
            wrong = next(tag for tag in readings[0][1] if tag not in known)
            raise source.error(number, unknown_name("tag", wrong[:40], known))
        else:
            raise source.error(number, f"expected a word and its tags, not {excerpt(line)}")
    return lexicon


def _readings(line: str, known: set[str]) -> Iterator[tuple[str, list[str]]]:
    """The line as a word and tags, under each way of splitting it. Only one gives the model's tags."""
    if "\t" in line:
        word, *cells = line.split("\t")
        yield word.strip(), _tags(cells, known)
        return
    for delimiter in ";,":
        try:
            word, *cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True)) or [""]
        except csv.Error:
            continue
        if not known.intersection(word.split()[1:]):  # else the delimiter stands between two tags
            yield word.strip(), _tags(cells, known)
    pieces = line.split()
    is_tags = (not known.isdisjoint(_tags([piece], known)) for piece in pieces[1:])
    first_tag = next((at for at, found in enumerate(is_tags, 1) if found), len(pieces) - 1)
    yield " ".join(pieces[:first_tag]), _tags(pieces[first_tag:], known)
    word, _, tag = line.rpartition("/")
    yield word, [tag]


def _tags(cells: list[str], known: set[str]) -> list[str]:
    parts = ([cell] if cell in known else _BETWEEN_TAGS.split(cell) for cell in map(str.strip, cells))
    return [tag for part in parts for tag in part if tag]
