"""What tags, chunk labels and sentence ends look like, and what a format cannot hold."""

import re
import sys
from collections.abc import Iterable, Sequence

import regex

from ensemble_tagger.corpus.flaws import excerpt
from ensemble_tagger.corpus.sentence import Sentence
from ensemble_tagger.errors import DataError

NO_VALUE = "_"
BREAKS_CELL = re.compile(r"[\t\r\n\0]")
BREAKS_TOKEN = re.compile(r"[\s\0\ufeff]")

_NO_TAG = frozenset((NO_VALUE, ""))
_CAPITALS = re.compile(r"(?=[^A-Z]*[A-Z])[!-`{-~]{1,20}(?:\|\S+)?")
_SURROGATE = re.compile(r"[\ud800-\udfff]")
_CHUNK_LABEL = re.compile(r"O|[BIES]-\S+")
# U+09F7 and the bar stand in for the danda in many corpora.
_SENTENCE_END = regex.compile(r"[\p{Sentence_Terminal}\u09f7|…]+")
_CLOSER = regex.compile(r"[\p{Pe}\p{Pf}\"']+")


def is_mostly(flags: Iterable[object], share: float = 0.5) -> bool:
    """Whether there are any flags, and more than `share` of them are true."""
    truths = [bool(flag) for flag in flags]
    return sum(truths) > share * len(truths)


def is_capitals(text: str) -> bool:
    return bool(_CAPITALS.fullmatch(text))


def is_punctuation(text: str) -> bool:
    return not any(map(str.isalnum, text))


def is_chunk_column(values: Sequence[str]) -> bool:
    return is_mostly(map(_CHUNK_LABEL.fullmatch, values), 0.95)


def is_tag_column(values: Sequence[str], words: Sequence[str]) -> bool:
    """Tags are capitals beside words that are not, or far fewer in kind than the words."""
    named = [value for value in values if not is_punctuation(value)]
    if is_mostly(map(is_capitals, named), 0.7) and not is_mostly(map(is_capitals, words), 0.7):
        return True
    return is_mostly(not value.isdigit() for value in named) and 2 * len(set(named)) <= len(set(words)) - 6


def ends_sentence(words: Sequence[str]) -> bool:
    """Whether the words end in a full stop of any script, closing quotes and brackets aside."""
    last = next((word for word in reversed(words) if not _CLOSER.fullmatch(word)), "")
    return bool(_SENTENCE_END.fullmatch(last))


def is_closer(word: str) -> bool:
    return bool(_CLOSER.fullmatch(word))


def has_surrogate(text: str) -> bool:
    return bool(_SURROGATE.search(text))


def tags_from_cells(cells: list[str]) -> Sequence[str | None]:
    if _NO_TAG.isdisjoint(cells):
        return list(map(sys.intern, cells))  # a million tags are then a few strings
    return [None if cell in _NO_TAG else cell for cell in cells]


def cells_from_tags(sentence: Sentence, breaks: re.Pattern[str] = BREAKS_CELL) -> list[str]:
    if NO_VALUE in sentence.tags:
        raise cannot_hold(sentence, NO_VALUE, "that means no tag")
    return checked(sentence, [NO_VALUE if tag is None else tag for tag in sentence.tags], breaks)


def checked(sentence: Sentence, values: list[str], breaks: re.Pattern[str] = BREAKS_CELL) -> list[str]:
    """Give the values back, unless one is blank or holds a character that `breaks` the format."""
    if breaks.search("".join(values)) or not all(map(str.strip, values)):
        value = next(value for value in values if not value.strip() or breaks.search(value))
        found = breaks.search(value)
        raise cannot_hold(sentence, value, f"it holds {found[0]!r}" if found else "it is blank")
    return values


def cannot_hold(sentence: Sentence, value: str, reason: str) -> DataError:
    place = f"{sentence.origin.place()}: " if sentence.origin else ""
    return DataError(f"{place}this format cannot hold {excerpt(value)}, as {reason}; jsonl holds any text")


def split_line_end(line: str) -> tuple[str, str]:
    text = line.rstrip("\r\n")
    return text, line[len(text) :]
