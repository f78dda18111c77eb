"""A language's stems and affixes as flat tables for the analyser."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from ensemble_tagger.engine.jit import Ints, Keys, kernel
from ensemble_tagger.engine.keys import KeyTable, text_key
from ensemble_tagger.language.language import Language
from ensemble_tagger.language.morphology import Affix, Side, word_tags

# Columns of `MorphologyTables.affixes`.
ATTACHMENT, RESULT, LISTED_ONLY, REPLACED_START, REPLACED_STOP = range(5)
KEEPS_TAG = -1


def code_points(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32).copy()


def run_starts(runs: Iterable[Sequence[object]]) -> Ints:
    """Where each run would start if all stood in one list, and where the last would end."""
    return np.cumsum([0, *map(len, runs)], dtype=np.int32)


def text_keys(texts: Sequence[str]) -> Keys:
    return _text_keys(code_points("".join(texts)), run_starts(texts))


@kernel
def _text_keys(chars: NDArray[np.uint32], starts: Ints) -> Keys:
    keys = np.empty(len(starts) - 1, np.uint64)
    for index in range(len(keys)):
        keys[index] = text_key(chars, starts[index], starts[index + 1])
    return keys


def bit_rows(sets: Sequence[Iterable[int]], size: int) -> Keys:
    """Each set of numbers below `size` as a row of bits."""
    flags = np.zeros((len(sets), size // 64 * 64 + 64), np.bool_)
    for row, members in enumerate(sets):
        flags[row, list(members)] = True
    return np.packbits(flags, axis=1, bitorder="little").view("<u8")


def keyed_runs(keys: Keys, runs: Iterable[list[int]]) -> tuple[Keys, Ints, Ints]:
    """Slots, starts and items: row `r = find(slots, key)` has `items[starts[r]:starts[r + 1]]`."""
    merged: dict[int, list[int]] = defaultdict(list)  # two texts may, if rarely, share a key
    for key, run in zip(keys.tolist(), runs, strict=True):
        merged[key] += run
    table = KeyTable(np.fromiter(merged, np.uint64, len(merged)))
    items = np.fromiter(chain.from_iterable(merged.values()), np.int32)
    return table.slots, run_starts([[], *merged.values()]), items


class MorphologyTables:
    """`arrays` are the analyser kernel's arguments.

    Affixes are filed under their side and their letters from the word's edge inward. Every beginning of
    such a path is filed too, so that a walk stops as soon as no affix can match.
    """

    def __init__(self, language: Language) -> None:
        morphology = language.morphology
        self.tags = morphology.tags
        self.numbers = {tag: number for number, tag in enumerate(self.tags)}
        self.affixes = [
            affix
            for affix in dict.fromkeys(morphology.affixes)
            if affix.side != Side.COMPOUND or len(affix.written) >= language.shortest_stem
        ]
        # Features tell tags apart only as far as a tagset does; the chain of affixes says the rest.
        translations = [
            tuple(language.tagsets.translate(tag, name) for name in language.tagsets) for tag in self.tags
        ]
        self.classes = text_keys([" ".join(each) for each in translations])
        bases = [*(each.bases for each in morphology.attachments), word_tags(morphology)]
        self.arrays = (
            *keyed_runs(text_keys(list(morphology.stems)), map(self._number, morphology.stems.values())),
            *self._paths(),
            self._affix_rows(language),
            code_points("".join(affix.replaced for affix in self.affixes)),
            bit_rows([self._number(tags) for tags in bases], len(self.tags)),
            np.array(self._number(language.guess), np.int32),
            self.classes,
            language.shortest_stem,
        )

    def _number(self, tags: Iterable[str]) -> list[int]:
        return [self.numbers[tag] for tag in tags]

    def _paths(self) -> tuple[Keys, Ints, Ints]:
        paths: dict[str, list[int]] = {}
        for number, affix in enumerate(self.affixes):
            path = _path(affix)
            paths.setdefault(path, []).append(number)
            while (path := path[:-1]) and path not in paths:
                paths[path] = []
        return keyed_runs(text_keys(list(paths)), paths.values())

    def _affix_rows(self, language: Language) -> Ints:
        effects = [
            (number, KEEPS_TAG if each.result is None else self.numbers[each.result], each.listed_only)
            for number, each in enumerate(language.morphology.attachments)
        ]
        starts = run_starts(affix.replaced for affix in self.affixes)
        rows = np.array(effects, np.int32).reshape(-1, 3)[[affix.attachment for affix in self.affixes]]
        return np.ascontiguousarray(np.column_stack([rows, starts[:-1], starts[1:]]))


def _path(affix: Affix) -> str:
    return chr(affix.side + 1) + (affix.written[::-1] if affix.side == Side.SUFFIX else affix.written)
