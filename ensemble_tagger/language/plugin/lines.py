"""The line syntax that word lists and rule files share: fields, quotes and comments."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass

import regex

from ensemble_tagger.errors import LanguageError

_FIELD = re.compile(r'(?P<comment>#.*)|("(?:[^"\\]|\\.)*"|“[^“”]+”)(?:(:)|,)?(?!\S)|\S+')
_NEEDS_QUOTES = re.compile(r'^$|^[#"“]|^[\'‘].+[\'’]$|[\s*]|.,|,.|:$|^-.|.-$')
# Habits from other notations, which would otherwise give words that no text has.
_has_list_comma = regex.compile(r"\W*+\w.*,").fullmatch
_is_not_a_word = regex.compile(r"[\p{L}\p{M}],\p{L}|^['‘]\w+['’]$").search


class Quoted(str):
    """A field that stood in quotes, so that it is neither a keyword nor a wildcard."""

    __slots__ = ()


@dataclass(frozen=True)
class Line:
    file: str
    number: int
    text: str
    fields: list[str]

    def error(self, message: str) -> LanguageError:
        return LanguageError(f"{self.file}, line {self.number}: {message}")

    def word(self, field: str) -> str:
        """Check a field that stands for a word."""
        if is_bare(field) and _is_not_a_word(field):
            raise self.error(f'{field!r:.60}: put spaces between words, and quote one as "word" if need be')
        return field


def split_lines(text: str, file: str) -> Iterator[Line]:
    """The lines that say something. A colon that ends a field becomes a field; a comma there is dropped."""
    for number, content in enumerate(text.split("\n"), 1):
        line = Line(file, number, content.strip(), [])
        for field in _FIELD.finditer(content):
            if field["comment"]:
                break
            if field[2]:
                line.fields.append(Quoted(_unquote(field[2], line)))
                line.fields.extend(field[3] or "")
            elif field[0].startswith('"'):
                raise line.error('a quotation is not closed. The quotation mark itself is written "\\""')
            elif len(field[0]) > 1 and field[0].endswith(":"):
                line.fields.extend((field[0][:-1], ":"))
            else:
                line.fields.append(field[0][:-1] if _has_list_comma(field[0]) else field[0])
        if line.fields:
            yield line


def is_bare(field: str) -> bool:
    return not isinstance(field, Quoted)


def is_keyword(field: str, *keywords: str) -> bool:
    return field in keywords and is_bare(field)


def split_at(fields: list[str], *keywords: str) -> list[list[str]]:
    """The runs of fields between keywords."""
    runs: list[list[str]] = [[]]
    for field in fields:
        if is_keyword(field, *keywords):
            runs.append([])
        else:
            runs[-1].append(field)
    return runs


def quote(text: str, keywords: frozenset[str] = frozenset()) -> str:
    """Write text so that it is read back as one plain field."""
    if text in keywords or _NEEDS_QUOTES.search(text) or not text.isprintable():
        return json.dumps(text, ensure_ascii=not text.isprintable())
    return text


def _unquote(field: str, line: Line) -> str:
    try:
        return field[1:-1] if field.startswith("“") else str(json.loads(field, strict=False))
    except ValueError:
        raise line.error(f"in {field}, a backslash must be doubled") from None
