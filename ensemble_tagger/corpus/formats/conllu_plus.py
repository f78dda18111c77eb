"""CoNLL-U Plus, whose first line names its columns."""

import re
from collections.abc import Iterator

from ensemble_tagger.corpus.formats.records import Record, as_sentences, paragraphs
from ensemble_tagger.corpus.layers import CONLL_LAYERS
from ensemble_tagger.corpus.sentence import Sentence
from ensemble_tagger.corpus.source import Source
from ensemble_tagger.language.segment.written import WrittenWords

_HEADER = re.compile(r"#\s*global\.columns\s*=(.*)")


def _headings(source: Source) -> list[str]:
    header = next(filter(None, map(_HEADER.match, source.head[:10])), None)
    return header[1].lower().split() if header else []


def recognise(source: Source) -> str | None:
    return None if _headings(source) in ([], ["id", "form", *CONLL_LAYERS]) else "conllup"


def _record(source: Source, headings: list[str], lines: list[tuple[int, str]]) -> Record:
    comments, numbers, multiword = [], [], []
    columns: dict[str, list[str]] = {heading: [] for heading in headings}
    for number, line in lines:
        cells = line.rstrip("\r\n\t ").split("\t")
        if line.startswith("#") and (headings[0] == "id" or len(cells) != len(headings)):
            comments += [] if _HEADER.match(line) else [line[1:].strip()]
        else:
            if len(cells) != len(headings) or not all(cells):
                found = sum(map(bool, cells))
                raise source.error(number, f"{found} tab-separated columns, not {len(headings)}")
            row = dict(zip(headings, cells, strict=True))
            if span := re.fullmatch(r"(\d{1,7})-(\d{1,7})", row.get("id", "")):
                multiword.append((int(span[1]) - 1, int(span[2]), row["form"]))
            elif "." not in row.get("id", ""):
                numbers.append(number)
                for heading, cell in row.items():
                    columns[heading].append(cell)
    columns.pop("id", None)
    glued = [index for index, cell in enumerate(columns.get("misc", ())) if "SpaceAfter=No" in cell]
    multiword = [(start, end, form) for start, end, form in multiword if 0 <= start < end <= len(numbers)]
    return Record(numbers, WrittenWords(columns.pop("form"), multiword, glued), columns, comments)


def read(source: Source, format: str) -> Iterator[Sentence]:
    if "form" not in (headings := _headings(source)):
        raise source.error(1, "the first line must name the columns: # global.columns = ID FORM UPOS ...")
    records = (_record(source, headings, lines) for lines in paragraphs(source, source.lines()))
    return as_sentences(source, format, records, ("upos", "xpos"))
