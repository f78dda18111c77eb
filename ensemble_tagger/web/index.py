"""Searching a project without reading its sentences."""

import fnmatch
import threading
from array import array
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic_core import from_json

from ensemble_tagger.analysis.patterns import Test
from ensemble_tagger.corpus.layers import TAG
from ensemble_tagger.web.project import open_project
from ensemble_tagger.web.sentences import NOTHING

WORD = "word"

_ANYTHING = fnmatch.translate("*")


class Matches(NamedTuple):
    """The sentences that match, in the text's order."""

    ids: NDArray[np.int64]
    counts: NDArray[np.int32]
    bounds: NDArray[np.int64]  # where each begins and ends in `starts`
    starts: NDArray[np.bool_]  # for each word of the index, whether a match starts at it

    def page(self, offset: int, limit: int) -> list[tuple[int, int]]:
        """The sentence's id and the first word of some of the matches."""
        ends = self.counts.cumsum()
        found: list[tuple[int, int]] = []
        for row in range(ends.searchsorted(offset, "right"), len(ends))[:limit]:
            starts = np.flatnonzero(self.starts[slice(*self.bounds[row])])
            skipped = max(0, offset - ends[row] + self.counts[row])
            found += [(int(self.ids[row]), start) for start in starts[skipped:].tolist()]
        return found[:limit]


class _Column:
    """One layer's value for each word, as a number. 0 stands for none."""

    def __init__(self) -> None:
        self.codes = array("i")
        self.numbers: defaultdict[str, int] = defaultdict(lambda: len(self.numbers), {"": 0})
        self._normal_forms: dict[Callable[[str], str], list[str]] = {}

    def pad(self, size: int) -> None:
        self.codes.frombytes(bytes(self.codes.itemsize * (size - len(self.codes))))

    def fits(self, test: Test) -> NDArray[np.bool_]:
        """Each distinct value is tested once."""
        forms = self._normal_forms.setdefault(test.normalise, [])
        forms += map(test.normalise, islice(self.numbers, len(forms), None))
        fitting = np.array(test.fitting(forms), np.bool_)
        return fitting.take(np.frombuffer(self.codes, np.intc))


class Index:
    """The project's words in memory, end to end, with a gap after each sentence.

    A sentence that changes is added again at the end, and its old words become a gap.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = threading.RLock()
        self._clear()

    def _clear(self) -> None:
        self._stamp = self._stale_words = 0
        self._columns: defaultdict[str, _Column] = defaultdict(_Column, {WORD: _Column()})
        self._places: dict[int, slice] = {}
        self._firsts, self._ids, self._text_ids = array("q"), array("q"), array("q")

    def update(self) -> None:
        with self._lock:
            if 2 * self._stale_words > len(self._columns[WORD].codes):
                self._clear()
            while rows := self._unread():
                for stamp, id, text_id, words in rows:
                    if old := self._places.pop(id, None):
                        self._columns[WORD].codes[old] = array("i", [0]) * (old.stop - old.start)
                        self._stale_words += old.stop - old.start
                    if text_id and words:
                        self._add(id, text_id, from_json(words))
                    self._stamp = stamp

    def _unread(self) -> list[tuple[int, int, int | None, str | None]]:
        with open_project(self._path) as project:
            return project.written_since(self._stamp)

    def values(self, layer: str) -> list[str]:
        """All that the layer has had."""
        with self._lock:
            self.update()
            return list(self._columns[layer].numbers)[1:]

    def _add(self, id: int, text_id: int, words: list[dict[str, Any]]) -> None:
        first = len(self._columns[WORD].codes)
        self._places[id] = slice(first, first + len(words))
        self._firsts.append(first)
        self._ids.append(id)
        self._text_ids.append(text_id)
        layers = {WORD: [word["text"] for word in words], TAG: list(map(_shown, words))}
        for name in {name for word in words for name in word.get("layers", ())}:
            layers[name] = [_shown(word.get("layers", {}).get(name, {})) for word in words]
        for name, values in layers.items():
            column = self._columns[name]
            column.pad(first)
            column.codes.extend(map(column.numbers.__getitem__, [*values, ""]))

    def find(
        self, pattern: Sequence[Sequence[tuple[str, Test]]], text_id: int | None, id: int | None = None
    ) -> Matches:
        """In all the project, in one text, or in one sentence."""
        with self._lock:
            self.update()
            is_word = np.frombuffer(self._columns[WORD].codes, np.intc) != 0
            starts = is_word.copy()  # the last is a gap, so no match runs off the end
            for offset, tests in enumerate(pattern):
                rest = starts[: len(is_word[offset:])]
                rest &= is_word[offset:]
                for name, test in tests:
                    if test.expression.pattern != _ANYTHING and rest.any():
                        self._columns[name].pad(len(starts))
                        rest &= self._columns[name].fits(test)[offset:]
            firsts, ids, text_ids = map(np.array, (self._firsts, self._ids, self._text_ids))
        counts = np.add.reduceat(starts, firsts, dtype=np.int32)
        rows = np.flatnonzero(counts)
        rows = rows if text_id is None else rows[text_ids[rows] == text_id]
        rows = rows if id is None else rows[ids[rows] == id]
        rows = rows[ids[rows].argsort(kind="stable")]
        bounds = np.column_stack([firsts[rows], np.append(firsts[1:], len(starts))[rows]])
        return Matches(ids[rows], counts[rows], bounds, starts)


def _shown(label: dict[str, Any]) -> str:
    value: str = label.get("human") or label.get("machine") or ""
    return "" if value == NOTHING else value
