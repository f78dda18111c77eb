"""A language's stems and affixes as flat tables for the analyser."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ensemble_tagger import limits
from ensemble_tagger.engine.jit import Ints, Keys, kernel
from ensemble_tagger.engine.keys import TEXT_BASE, KeyTable, text_key
from ensemble_tagger.errors import LanguageError
from ensemble_tagger.language.language import Language
from ensemble_tagger.language.plugin.morphology import Attachment, Side, word_tags

KEEPS_TAG = -1
SPARE_LETTERS = 4  # after the last that affixes replace, so that the kernel may read a few too many

# Taking a suffix off a text turns its key into `key * scale + shift`; a prefix adds `shift` at its own place.
AFFIX = np.dtype(
    [
        *((name, np.uint64) for name in ("scale", "shift")),
        *((name, np.int32) for name in ("side", "length", "attachment", "result", "listed_only")),
        *((name, np.int32) for name in ("replaced_start", "replaced_length")),
    ],
    align=True,
)
Records = NDArray[Any]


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

    A path is a side and some letters from the word's edge inward, and lists every affix that lies along
    it. A summary folds a set of tags into 64 bits, which rule out most affixes at a glance.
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
        self.classes = text_keys(list(map(language.tagsets.meaning, self.tags)))
        attachments = morphology.attachments
        bases = [*(each.bases for each in attachments), word_tags(morphology)]
        results = [
            self._summary(each.bases if each.result is None else [each.result]) for each in attachments
        ]
        self.records = self._records(attachments)
        self.arrays = (
            *keyed_runs(text_keys(list(morphology.stems)), map(self._number, morphology.stems.values())),
            *self._paths([results[affix.attachment] for affix in self.affixes]),
            self.records,
            code_points("".join(affix.replaced for affix in self.affixes) + " " * SPARE_LETTERS),
            bit_rows([self._number(tags) for tags in bases], len(self.tags)),
            np.array(self._number(language.guess), np.int32),
            self.classes,
            language.shortest_stem,
        )

    def _number(self, tags: Iterable[str]) -> list[int]:
        return [self.numbers[tag] for tag in tags]

    def _summary(self, tags: Iterable[str]) -> int:
        return sum({1 << number % 64 for number in self._number(tags)})

    def _paths(self, results: list[int]) -> tuple[Keys, Keys, Ints, Ints, Keys]:
        """Slots, what the affixes from each path on can give, and those along it with what each gives."""
        ending_at: dict[str, list[int]] = defaultdict(list)
        ahead: dict[str, int] = defaultdict(int)
        for number, affix in enumerate(self.affixes):
            path = chr(affix.side + 1) + (affix.written[::-1] if affix.side == Side.SUFFIX else affix.written)
            ending_at[path].append(number)
            while path and results[number] & ~ahead[path]:
                ahead[path] |= results[number]
                path = path[:-1]
        along: dict[str, list[int]] = {chr(side + 1): [] for side in Side}  # the sides have the first rows
        room = 20 * limits.MAX_AFFIX_FORMS
        for path in sorted(ahead):
            along[path] = along.get(path[:-1], []) + ending_at.get(path, [])
            if (room := room - len(along[path])) < 0:
                raise LanguageError("too many of the language's affixes are the ends of longer ones")
        slots, starts, affixes = keyed_runs(text_keys(list(along)), along.values())
        summaries = np.array([0, *map(ahead.__getitem__, along)], np.uint64)
        return slots, summaries, starts, affixes, np.array(results, np.uint64)[affixes]

    def _records(self, attachments: list[Attachment]) -> Records:
        records = np.zeros(len(self.affixes), AFFIX)
        sides, written, replaced, numbers = (
            map(list, zip(*self.affixes, strict=True)) if self.affixes else [[]] * 4
        )
        results = [KEEPS_TAG if each.result is None else self.numbers[each.result] for each in attachments]
        starts = run_starts(replaced)
        records["side"], records["length"], records["attachment"] = sides, list(map(len, written)), numbers
        records["result"] = np.array(results)[numbers]
        records["listed_only"] = np.array([each.listed_only for each in attachments])[numbers]
        records["replaced_start"], records["replaced_length"] = starts[:-1], np.diff(starts)
        inverse = np.uint64(pow(int(TEXT_BASE), -1, 2**64))
        scale = inverse ** records["length"].astype(np.uint64) * TEXT_BASE ** np.diff(starts).astype(
            np.uint64
        )
        records["scale"] = np.where(records["side"] == Side.SUFFIX, scale, np.uint64(1))
        records["shift"] = text_keys(replaced) - text_keys(written) * records["scale"]
        return records
