"""NLTK's lists of (word, tag) pairs, as Python prints them or as JSON. Nothing is evaluated but strings."""

import ast
import json
import re
import warnings
from collections.abc import Iterator
from itertools import chain

from ensemble_tagger.corpus.flaws import excerpt
from ensemble_tagger.corpus.formats.cells import has_surrogate
from ensemble_tagger.corpus.sentence import Origin, Sentence
from ensemble_tagger.corpus.source import Source

_STRING = r"""u?(?:'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+")"""
_ASSIGNMENT = r"^\w+ *= *(?=\[)"
_PIECE = re.compile(
    rf"(?P<value>{_STRING}|None|null)|(?P<open>[(\[])|(?P<close>[)\]])|{_ASSIGNMENT}|(?P<stray>[^\s,])"
)
_ITEM = re.compile(rf"{_STRING}|None|null|[0-9]++")
_LIST = re.compile(rf"\[(?:[\s,()\[\]]|{_ITEM.pattern})*+(?<=\])")
_START = re.compile(
    rf"(?:{_ASSIGNMENT})?(?:\s*[(\[]){{2,3}}\s*{_STRING}\s*,\s*(?:{_STRING}|None|null)\s*[)\]]"
)


def recognise(source: Source) -> str | None:
    return "nltk" if starts_pairs(" ".join(source.head[:8])) else None


def starts_pairs(text: str) -> bool:
    return bool(_START.match(text))


def listed_values(text: str) -> list[str] | None:
    """The strings and numbers of a list, as Python, NumPy or JSON prints it; None if it is no such list."""
    if not _LIST.fullmatch(text):
        return None
    try:
        return [item if item.isdecimal() else _value(item) or "" for item in _ITEM.findall(text)]
    except (ValueError, SyntaxError):
        return None


def _value(piece: str) -> str | None:
    if piece in ("None", "null"):
        return None
    piece = piece.removeprefix("u")
    if "\\" not in piece:
        return piece[1:-1]
    try:
        text = json.loads(piece)
    except ValueError:
        with warnings.catch_warnings(action="ignore"):  # Python keeps an unknown escape, but warns
            text = ast.literal_eval(piece)
    if has_surrogate(text):
        raise ValueError(piece)
    return str(text)


def _pairs(source: Source) -> Iterator[tuple[int, str, str | None] | None]:
    """Yield the line, word and tag of each pair, and None where a list closes."""
    values: list[str | None] = []
    depth = number = 0
    for number, line in enumerate(source.lines(), 1):
        for piece in _PIECE.finditer(line):
            kind = piece.lastgroup
            depth += (kind == "open") - (kind == "close")
            try:
                if kind == "value" and len(values) < 2 and depth:
                    values.append(_value(piece[0]))
                elif kind == "close" and len(values) == 2 and values[0]:
                    yield number, values[0], values[1] or None
                    values = []
                elif kind in ("stray", "value") or values or depth < 0:
                    raise ValueError(piece[0])
                elif kind == "close":
                    yield None
            except (ValueError, SyntaxError) as error:
                near = excerpt(line[max(piece.start() - 15, 0) :])
                raise source.error(number, f"expected lists of (word, tag) pairs near {near}") from error
    if depth:
        raise source.error(number, "the file ends inside a list")


def read(source: Source, format: str) -> Iterator[Sentence]:
    pairs = []
    for pair in chain(_pairs(source), [None]):
        if pair:
            pairs.append(pair)
        elif pairs:
            numbers, words, tags = zip(*pairs, strict=True)
            yield Sentence(list(words), list(tags), origin=Origin(source.name, format, numbers))
            pairs = []


def write(sentence: Sentence, id: str, format: str) -> str:
    pairs = zip(sentence.words, sentence.tags, strict=True)
    return f"{[(str(word), tag and str(tag)) for word, tag in pairs]}\n"
