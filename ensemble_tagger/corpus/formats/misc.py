"""CoNLL-U's MISC column, whose `Key=value` items hold the layers that have no column, and a tagger's marks.

Spans go under `Chunk` and `NER`, and any other layer under its own name. The specification's keys start with
a capital, so on reading only the others are taken for layers. The remaining items are the layer `misc`,
except for those that keep markup, and spellings that the specification does not allow.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, partial
from itertools import compress, count
from operator import ne
from unicodedata import is_normalized, normalize
from urllib.parse import quote, unquote

from ensemble_tagger.corpus.elements import Markup
from ensemble_tagger.corpus.formats.cells import NO_VALUE, cells_from_values, values_from_cells
from ensemble_tagger.corpus.grid import Later
from ensemble_tagger.corpus.layers import CONLL_LAYERS, Values
from ensemble_tagger.corpus.sentence import Sentence

NO_SPACE = "SpaceAfter=No"
KEYS = {"chunk": "Chunk", "ner": "NER"}
TYPED_FORM, TYPED_LEMMA = "TypedForm", "TypedLemma"

_LAYERS = {key: name for name, key in KEYS.items()}
_MARKS = ("Confidence", "Unknown")
_BEFORE, _AFTER = "MarkupBefore", "MarkupAfter"
_NO_LAYERS = (*_MARKS, _BEFORE, _AFTER, TYPED_FORM, TYPED_LEMMA)
_has_own_items = re.compile(rf"\|(?:{'|'.join([*_LAYERS, *_NO_LAYERS])}|[^A-Z|=_][^|=]*)=").search
_ESCAPES = {"\\": "\\\\", "|": r"\p", "\t": r"\t", "\n": r"\n", "\r": r"\r"}  # as in SpacesAfter
_ESCAPING = str.maketrans(_ESCAPES)
_UNESCAPES = {escape: character for character, escape in _ESCAPES.items()} | {r"\s": " "}
_PIECE = re.compile(
    r"<!--.*?-->|<(?i:script|style)\b.*?</(?i:script|style) ?>|<!\[CDATA\[|\]\]>|<[^<]*?>(?=<|]]>|$)"
)


@cache
def holds(layer: str) -> bool:
    return not re.search(r"[|=\t\r\n]", layer)


def _layer_of(item: str) -> str | None:
    key, equals, _ = item.partition("=")
    is_own = equals and key and not ("A" <= key[0] <= "Z" or key[0] == "_" or key in (*CONLL_LAYERS, *KEYS))
    return _LAYERS.get(key, key if is_own else None)


def _is_no_layer(item: str) -> bool:
    return item.partition("=")[0] in _NO_LAYERS


def _unescaped(value: str) -> str:
    return re.sub(r"\\.", lambda at: _UNESCAPES.get(at[0], at[0]), value)


def _items(cells: Sequence[str], *keys: str) -> Iterable[tuple[int, str, str]]:
    """The word, key and value of each item that has one of these keys."""
    if not any(map("".join(cells).__contains__, keys)):
        return ()
    found = ((at, *item.partition("=")[::2]) for at, cell in enumerate(cells) for item in cell.split("|"))
    return (item for item in found if item[1] in keys)


def add(cells: list[str], at: int, item: str) -> None:
    cells[at] = item if cells[at] == NO_VALUE else f"{cells[at]}|{item}"


def add_markup(cells: list[str], markup: Iterable[Markup], start: int, stop: int) -> None:
    """That of the sentence with these bounds. What follows its last word goes with that."""
    pieces: dict[tuple[int, str], list[str]] = {}
    for at, piece in markup:
        place = (stop - 1, _AFTER) if start + at == stop else (start + at, _BEFORE)
        pieces.setdefault(place, []).append(" ".join(piece.split()).translate(_ESCAPING).replace(" ", r"\s"))
    for (at, key), each in pieces.items():
        add(cells, at, f"{key}={''.join(each)}")


def has_markup(cells: str) -> bool:
    return _BEFORE in cells or _AFTER in cells


def has_marks(cells: str) -> bool:
    return any(mark in cells for mark in _MARKS)


def read_markup(cells: Sequence[str]) -> list[Markup]:
    found = ((at + (key == _AFTER), _unescaped(value)) for at, key, value in _items(cells, _BEFORE, _AFTER))
    return [(at, piece) for at, text in found for piece in _PIECE.findall(text)]


def in_nfc(cells: list[str], key: str | None, values: list[str]) -> list[str]:
    """The whole file must be in NFC. With a `key`, another spelling is kept, with the escapes of a URL."""
    if is_normalized("NFC", "\n".join(set(values))):
        return values
    normal = list(map(cache(partial(normalize, "NFC")), values))
    for at in compress(count(), map(ne, values, normal)) if key else ():
        add(cells, at, f"{key}={quote(values[at], safe='', errors='surrogatepass')}")
    return normal


def as_typed(cells: Sequence[str], key: str, values: list[str]) -> list[str]:
    """The reverse, except where someone has changed the value since."""
    for at, _, escaped in _items(cells, key):
        if normalize("NFC", typed := unquote(escaped)) == values[at]:
            values[at] = typed
    return values


def read(cells: list[str]) -> dict[str, Values]:
    distinct = dict.fromkeys(cells)
    if distinct.keys() <= {NO_VALUE}:
        return {}
    if not _has_own_items("|".join(["", *distinct])):
        return {"misc": Later(partial(values_from_cells, cells), len(cells))}
    layers: dict[str, dict[str, str | None]] = {}
    for cell in distinct:
        for item in cell.split("|"):
            if item not in ("", NO_VALUE) and not _is_no_layer(item):
                name = _layer_of(item)
                values = layers.setdefault(name or "misc", {})
                if name:
                    values[cell] = _unescaped(item.partition("=")[2]) or None
                else:
                    values[cell] = f"{values[cell]}|{item}" if cell in values else item
    return {name: Later(partial(_looked_up, values, cells), len(cells)) for name, values in layers.items()}


def _looked_up(values: Mapping[str, str | None], cells: list[str]) -> list[str | None]:
    return list(map(values.get, cells))


def write(cells: list[str], layers: Mapping[str, Values], sentence: Sentence) -> list[str]:
    """The cells, with these layers and the sentence's marks in place of older ones."""
    old = read(cells) if layers else {}
    changed = {
        name: values
        for name, values in layers.items()
        if holds(name) and values != old.get(name, [None] * len(cells))
    }
    items: dict[str, Values] = {}
    if sentence.is_retagged and has_marks("".join(cells)):
        items = dict.fromkeys(_MARKS, [None] * len(cells))
    if "misc" in changed:
        rest = cells_from_values(sentence, changed.pop("misc"))
        ours = ([item for item in cell.split("|") if _layer_of(item) or _is_no_layer(item)] for cell in cells)
        cells = ["|".join([first, *later]) for first, later in zip(rest, ours, strict=True)]
    for name, values in changed.items():
        escaped = {value: value and value.translate(_ESCAPING).strip() for value in set(values)}
        items[KEYS.get(name, name)] = list(map(escaped.get, values))
    if sentence.confidences is not None:
        items["Confidence"] = sentence.mark_columns()["confidence"]
    if sentence.unknown is not None:
        items["Unknown"] = ["Yes" if unknown else None for unknown in sentence.unknown]
    if not items and NO_VALUE + "|" not in "".join(cells):
        return cells
    replaced = {"", NO_VALUE, *items}

    @cache
    def cell_with(cell: str, *values: str | None) -> str:
        kept = [item for item in cell.split("|") if item.partition("=")[0] not in replaced]
        kept += [f"{key}={value}" for key, value in zip(items, values, strict=True) if value]
        return "|".join(kept) or NO_VALUE

    return list(map(cell_with, cells, *items.values()))
