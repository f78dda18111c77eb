"""Searching a project without reading its sentences."""

import threading
from array import array
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic_core import from_json

from ensemble_tagger.analysis.search import Test
from ensemble_tagger.web.project import Project
from ensemble_tagger.web.sentences import NOTHING, TAG

_WORD = "word"


class Matches(NamedTuple):
    """The sentence's id and the first word of each match, in the text's order."""

    ids: NDArray[np.int64]
    starts: NDArray[np.int64]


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
        fitting = np.fromiter(map(bool, map(test.expression.match, forms)), np.bool_, len(forms))
        return fitting.take(np.frombuffer(self.codes, np.intc))


class Index:
    """The project's words in memory, end to end, with a gap after each sentence.

    A sentence that changes is added again at the end, and its old words become a gap.
    """

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._clear()

    def _clear(self) -> None:
        self._stamp = self._stale_words = 0
        self._columns: defaultdict[str, _Column] = defaultdict(_Column, {_WORD: _Column()})
        self._places: dict[int, slice] = {}
        self._firsts, self._ids, self._text_ids = array("q"), array("q"), array("q")

    def update(self, project: Project) -> None:
        with self._lock:
            if 2 * self._stale_words > len(self._columns[_WORD].codes):
                self._clear()
            forms = self._columns[_WORD].codes
            for stamp, id, text_id, words in project.written_since(self._stamp):
                if old := self._places.pop(id, None):
                    forms[old] = array("i", [0]) * (old.stop - old.start)
                    self._stale_words += old.stop - old.start
                if text_id and words:
                    self._add(id, text_id, from_json(words))
                self._stamp = stamp

    def _add(self, id: int, text_id: int, words: list[dict[str, Any]]) -> None:
        first = len(self._columns[_WORD].codes)
        self._places[id] = slice(first, first + len(words))
        self._firsts.append(first)
        self._ids.append(id)
        self._text_ids.append(text_id)
        layers = {_WORD: [word["text"] for word in words], TAG: list(map(_shown, words))}
        for name in {name for word in words for name in word.get("layers", ())}:
            layers[name] = [_shown(word.get("layers", {}).get(name, {})) for word in words]
        for name, values in layers.items():
            column = self._columns[name]
            column.pad(first)
            column.codes.extend(map(column.numbers.__getitem__, [*values, ""]))

    def find(self, project: Project, pattern: Sequence[Mapping[str, Test]], text_id: int | None) -> Matches:
        with self._lock:
            self.update(project)
            is_word = np.frombuffer(self._columns[_WORD].codes, np.intc) != 0
            size = len(is_word)
            starts = np.ones(max(size - len(pattern) + 1, 0), np.bool_)
            for offset, tests in enumerate(pattern):
                starts &= is_word[offset:][: len(starts)]
                for name, test in tests.items():
                    if starts.any():
                        self._columns[name].pad(size)
                        starts &= self._columns[name].fits(test)[offset:][: len(starts)]
            firsts, ids, text_ids = map(np.array, (self._firsts, self._ids, self._text_ids))
        places = np.flatnonzero(starts)
        rows = firsts.searchsorted(places, "right") - 1
        if text_id is not None:
            is_in_text = text_ids[rows] == text_id
            places, rows = places[is_in_text], rows[is_in_text]
        order = ids[rows].argsort(kind="stable")
        return Matches(ids[rows][order], (places - firsts[rows])[order])


def _shown(label: dict[str, Any]) -> str:
    value: str = label.get("human") or label.get("machine") or ""
    return "" if value == NOTHING else value
