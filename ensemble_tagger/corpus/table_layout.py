"""Finding a table's delimiter, its header row, and what each column holds."""

import csv
from dataclasses import dataclass, field

from ensemble_tagger import limits
from ensemble_tagger.corpus.shapes import is_tag_column

_DELIMITERS = ",;\t|"
_TITLE_ROWS = 30
# Each role's headings, the likeliest first, as `heading_key` spells them.
_HEADINGS = {
    "word": ("word", "token", "form", "wordform", "words", "tokens", "text"),
    "tag": ("tag", "pos", "postag", "upos", "xpos", "partofspeech", "tags", "postags", "label", "category"),
    "sentence": (
        *("sentenceid", "sentid", "sentenceno", "sentencenumber", "sentencenum", "sentno", "sentenceindex"),
        *("sentence", "sent", "sid"),
    ),
    "chunk": ("chunk", "chunktag", "chunks", "bio", "iob"),
    "confidence": ("confidence",),
    "unknown": ("unknown",),
}


@dataclass
class Layout:
    delimiter: str
    roles: dict[str, int]
    header: list[str] = field(default_factory=list)
    body_start: int = 0  # the index of the first line below the header
    quoted: bool = True

    @property
    def width(self) -> int:
        return len(self.header or self.roles)

    def cell(self, row: list[str], role: str) -> str:
        index = self.roles.get(role, len(row))
        return row[index].strip(" \t") if index < len(row) else ""


def heading_key(heading: str) -> str:
    return "".join(filter(str.isalnum, heading[:100].lower()))


def _roles(row: list[str]) -> dict[str, int]:
    headings = row[: limits.MAX_TABLE_COLUMNS]
    roles = _matches(list(map(heading_key, headings)))
    # Failing that, "Khasi word" and "BIS tag" go by their second word.
    seconds = [
        heading_key(parts[1]) if len(parts := heading.strip().split(" ")) == 2 else "" for heading in headings
    ]
    return {role: index for role, index in _matches(seconds).items() if index not in roles.values()} | roles


def _matches(keys: list[str]) -> dict[str, int]:
    found = {role: [keys.index(name) for name in names if name in keys] for role, names in _HEADINGS.items()}
    return {role: indices[0] for role, indices in found.items() if indices}


def _split(line: str, delimiter: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    except csv.Error:
        return []


def headed_layout(lines: list[str], declared: bool) -> Layout | None:
    """Find the header. Unless the file is `declared` a table, a word column alone does not make one."""
    for index, line in enumerate(lines[:_TITLE_ROWS]):
        splits = [(delimiter, _split(line, delimiter)) for delimiter in _DELIMITERS]
        delimiter, row = max(splits, key=lambda split: len(_roles(split[1])))
        roles = _roles(row)
        if not index and roles == {"tag": 1} and len(row) == 2 and row[0][:1].isalpha() and " " not in row[0]:
            roles["word"] = 0  # headed by the language's name, say
        if "word" not in roles or (len(roles) == 1 and (index or not declared)):
            continue
        if any(_is_full_row(above, delimiter, len(row)) for above in lines[:index]):
            return None  # not a header, but a token such as "word" among others
        return Layout(delimiter, roles, row, index + 1, delimiter != "\t" or has_quoted_cells(lines))
    return None


def has_quoted_cells(lines: list[str]) -> bool:
    """Whether a spreadsheet saved these tab-separated lines. In others, quotation marks are plain text."""
    rows = [line.rstrip("\r\n").split("\t") for line in lines if '"' in line]
    cells = {cell for row in rows for cell in row if '"' in cell}
    telling = cells & {'""""', '","'} or any(len(row) > 1 and set(row) <= cells for row in rows)
    return bool(telling) and all(len(cell) > 1 and cell[0] == cell[-1] == '"' for cell in cells)


def _is_full_row(line: str, delimiter: str, width: int) -> bool:
    cells = [cell.strip() for cell in _split(line, delimiter)]
    return len(cells) == width and all(cell and " " not in cell and cell[-1] != ":" for cell in cells)


def bare_layout(lines: list[str], surely: bool) -> Layout | None:
    """Rows of word and tag, or of sentence, word and tag, with no header."""
    for delimiter in ",;\t":
        rows = [row for line in lines[:500] if any(row := _split(line, delimiter))]
        if rows and len(_roles(rows[0])) > 1:
            return None  # there is a header, but it names no column of words
        for roles in ({"word": 0, "tag": 1}, {"sentence": 0, "word": 1, "tag": 2}):
            full = [row for row in rows if len(row) == len(roles) and " " not in row[-1].strip()]
            words, tags = [row[-2] for row in full], [row[-1] for row in full]
            if len(full) > 0.8 * len(rows) and (not surely or (len(full) > 1 and is_tag_column(tags, words))):
                return Layout(delimiter, roles)
    return None
