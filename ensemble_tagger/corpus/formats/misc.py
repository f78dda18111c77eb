"""CoNLL-U's MISC column, whose `Key=value` items hold the layers that have no column, and a tagger's marks.

Spans go under `Chunk` and `NER`, and any other layer under its own name. The specification's keys start with
a capital, so on reading only the others are taken for layers. The remaining items are the layer `misc`.
"""

import re
from collections.abc import Mapping

from ensemble_tagger.corpus.formats.cells import NO_VALUE, cells_from_values, values_from_cells
from ensemble_tagger.corpus.layers import CONLL_LAYERS, Values
from ensemble_tagger.corpus.sentence import Sentence

NO_SPACE = "SpaceAfter=No"
KEYS = {"chunk": "Chunk", "ner": "NER"}

_LAYERS = {key: name for name, key in KEYS.items()}
_MARKS = ("Confidence", "Unknown")
_has_own_items = re.compile(r"\|(?:Chunk|NER|Confidence|Unknown|[^A-Z|=_][^|=]*)=").search
_ESCAPES = {"\\": "\\\\", "|": r"\p", "\t": r"\t", "\n": r"\n", "\r": r"\r"}  # as in SpacesAfter
_ESCAPING = str.maketrans(_ESCAPES)
_UNESCAPES = {escape: character for character, escape in _ESCAPES.items()}


def holds(layer: str) -> bool:
    return not re.search(r"[|=\t\r\n]", layer)


def _layer_of(item: str) -> str | None:
    key, equals, _ = item.partition("=")
    is_own = equals and key and not ("A" <= key[0] <= "Z" or key[0] == "_" or key in (*CONLL_LAYERS, *KEYS))
    return _LAYERS.get(key, key if is_own else None)


def _is_mark(item: str) -> bool:
    return item.partition("=")[0] in _MARKS


def read(cells: list[str]) -> dict[str, Values]:
    if cells.count(NO_VALUE) == len(cells):
        return {}
    if not _has_own_items("|".join(["", *cells])):
        return {"misc": values_from_cells(cells)}
    layers: dict[str, list[str | None]] = {}
    for index, cell in enumerate(cells):
        for item in cell.split("|"):
            if item not in ("", NO_VALUE) and not _is_mark(item):
                name = _layer_of(item)
                values = layers.setdefault(name or "misc", [None] * len(cells))
                if name:
                    value = item.partition("=")[2]
                    values[index] = re.sub(r"\\.", lambda at: _UNESCAPES.get(at[0], at[0]), value) or None
                else:
                    values[index] = f"{values[index]}|{item}" if values[index] else item
    return dict(layers)


def write(cells: list[str], layers: Mapping[str, Values], sentence: Sentence) -> list[str]:
    """The cells, with these layers and the sentence's marks in place of older ones."""
    old = read(cells)
    changed = {
        name: values
        for name, values in layers.items()
        if holds(name) and values != old.get(name, [None] * len(cells))
    }
    items: dict[str, Values] = {}
    if sentence.is_retagged and any(mark in "".join(cells) for mark in _MARKS):
        items = dict.fromkeys(_MARKS, [None] * len(cells))
    if "misc" in changed:
        rest = cells_from_values(sentence, changed.pop("misc"))
        ours = ([item for item in cell.split("|") if _layer_of(item) or _is_mark(item)] for cell in cells)
        cells = ["|".join([first, *later]) for first, later in zip(rest, ours, strict=True)]
    for name, values in changed.items():
        items[KEYS.get(name, name)] = [value and value.translate(_ESCAPING).strip() for value in values]
    if sentence.confidences is not None:
        items["Confidence"] = sentence.mark_columns()["confidence"]
    if sentence.unknown is not None:
        items["Unknown"] = ["Yes" if unknown else None for unknown in sentence.unknown]
    if not items and NO_VALUE + "|" not in "".join(cells):
        return cells
    written = []
    for index, cell in enumerate(cells):
        kept = [item for item in cell.split("|") if item.partition("=")[0] not in ("", NO_VALUE, *items)]
        kept += [f"{key}={values[index]}" for key, values in items.items() if values[index]]
        written.append("|".join(kept) or NO_VALUE)
    return written
