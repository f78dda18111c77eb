"""Words and layers to and from a file's cells, and what a format cannot hold."""

import re
from collections.abc import Container, Sequence
from operator import eq
from typing import Any

from ensemble_tagger import limits
from ensemble_tagger.corpus.detect.shapes import INVISIBLE
from ensemble_tagger.corpus.flaws import excerpt
from ensemble_tagger.corpus.grid import GridLayer
from ensemble_tagger.corpus.grid import values_from_cells as values_from_cells
from ensemble_tagger.corpus.layers import TAG_WITH_FEATURES, Values, split_features
from ensemble_tagger.corpus.sentence import Sentence
from ensemble_tagger.errors import DataError

NO_VALUE = "_"
BREAKS_CELL = re.compile(r"[\t\r\n\0]")
BREAKS_TOKEN = re.compile(r"[\s\0\ufeff]")

_SURROGATE = re.compile(r"[\ud800-\udfff]")
_VISIBLE_STRETCH = re.compile(rf"[^\s{INVISIBLE}](?:.*[^\s{INVISIBLE}])?", re.DOTALL)
# A spreadsheet would run these as formulas. Numbers and bare signs are harmless.
_FORMULA = re.compile(r"'*+\s*+(?:[=@].|[-+](?![0-9.,]*$|[-+]*$))", re.DOTALL)


def has_surrogate(text: str) -> bool:
    return bool(_SURROGATE.search(text))


class TagTrimmer:
    """Takes spaces and unseen marks off the ends of tags, where they would make a second tag of each."""

    def __init__(self) -> None:
        self._trim: set[str | None] = {None}

    def __call__(self, tags: Sequence[str | None]) -> Sequence[str | None]:
        if (isinstance(tags, GridLayer) and tags.has_plain_ends()) or self._trim.issuperset(tags):
            return tags
        trimmed = {
            tag: found[0] if (found := _VISIBLE_STRETCH.search(tag or "")) else None for tag in set(tags)
        }
        if len(self._trim) <= limits.MAX_TAGS:
            self._trim.update(trimmed.values())
        return tags if all(map(eq, trimmed, trimmed.values())) else list(map(trimmed.get, tags))


def cells_from_tags(sentence: Sentence, breaks: re.Pattern[str] = BREAKS_CELL) -> list[str]:
    return cells_from_values(sentence, sentence.tags, breaks, refuse_blank_mark=True)


def cells_from_values(
    sentence: Sentence, values: Values, breaks: re.Pattern[str] = BREAKS_CELL, refuse_blank_mark: bool = False
) -> list[str]:
    cells: list[Any] = list(values)
    distinct = set(cells)
    if refuse_blank_mark and NO_VALUE in distinct and sentence.tag_layer != "lemma":  # _ is its own lemma
        raise cannot_hold(sentence, NO_VALUE, "that means no tag")
    checked(sentence, sorted(distinct - {None}), breaks)
    return list(map({None: NO_VALUE}.get, cells, cells)) if None in distinct else cells


def layers_for(sentence: Sentence, columns: Container[str]) -> dict[str, Values]:
    """A sentence's layers, for a file that has these columns: it may keep tags and features apart."""
    layers = dict(sentence.layers)
    if TAG_WITH_FEATURES in layers and TAG_WITH_FEATURES not in columns and "upos" in columns:
        layers |= split_features(layers.pop(TAG_WITH_FEATURES))
    return layers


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


def as_text_cell(text: str) -> str:
    """Put an apostrophe before what a spreadsheet would run. Our CSV reader takes it off again."""
    return "'" + text if _FORMULA.match(text) else text


def from_text_cell(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def split_line_end(line: str) -> tuple[str, str]:
    text = line.rstrip("\r\n")
    return text, line[len(text) :]
