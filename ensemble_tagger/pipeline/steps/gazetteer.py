"""A step that marks the names of a list."""

import csv
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ensemble_tagger.corpus.detect.shapes import is_mostly
from ensemble_tagger.corpus.flaws import Flaws
from ensemble_tagger.corpus.formats.workbook import sheet_lines
from ensemble_tagger.corpus.source import Source
from ensemble_tagger.corpus.spans import OUTSIDE
from ensemble_tagger.engine.batch import Batch
from ensemble_tagger.engine.features.spelling import spelling
from ensemble_tagger.engine.layer import Layer
from ensemble_tagger.engine.state import State
from ensemble_tagger.errors import DataError
from ensemble_tagger.files import suffix_of
from ensemble_tagger.language.normaliser import lower_case
from ensemble_tagger.model.training import TrainingSet
from ensemble_tagger.pipeline.steps.step import Step

_MOST_WORDS = 20  # in a name
_TITLE_ROWS = 10
_is_name_heading = re.compile(
    r"(\w+[ _])?(names?|entity|entities|words?|terms?|text)", re.IGNORECASE
).fullmatch
_is_type_heading = re.compile(r"(\w+[ _])?(type|kind|label|tag|category|class)", re.IGNORECASE).fullmatch


class Gazetteer(Step):
    """Marks each listed name as a span, taking the longest where several start at one word.

    gazetteer: a file with a name a line, and perhaps its type after a tab; or such a list or mapping
    ignore_case: match names in any letter case
    """

    gazetteer: str | Path | Mapping[str, str] | Sequence[str] = ""
    ignore_case: bool = False
    kind: str | None = "spans"

    learns_from_corpus = False

    def learn(self, data: TrainingSet) -> None:
        if isinstance(self.gazetteer, str | Path):
            self.gazetteer = _read(self.gazetteer)
        listed = self.gazetteer if isinstance(self.gazetteer, Mapping) else dict.fromkeys(self.gazetteer, "")
        self.gazetteer = {name: kind or self.writes.upper() for name, kind in listed.items()}
        self._types: dict[str, str] = {}
        self._beginnings: set[str] = set()
        for name, kind in self.gazetteer.items():
            # A corpus may cut a name at its spaces alone, or also at its hyphens and full stops.
            cut = [word for sentence in self.inventory_.segmenter.words(name) for word in sentence]
            for words in (name.split(), " ".join(cut).split()):
                [read] = self.inventory_.encode([words]).word_lists()
                words = self._folded(self.inventory_.language.normalise("\n".join(read))).split("\n")
                self._types.setdefault(" ".join(words), kind)
                self._beginnings.update(
                    " ".join(words[:size]) for size in range(1, min(len(words), _MOST_WORDS) + 1)
                )

    def _folded(self, text: str) -> str:
        return lower_case(text) if self.ignore_case else text

    def apply(self, batch: Batch) -> Mapping[str, Layer]:
        forms = self._folded(spelling(batch, self.inventory_.language).text).split("\n")
        opens = np.array([form in self._beginnings for form in forms], np.bool_)[batch.ids]
        ids, ends = batch.ids.tolist(), batch.per_token(batch.offsets[1:])
        labels, done = [OUTSIDE] * len(batch), 0
        for start, end in zip(np.flatnonzero(opens).tolist(), ends[opens].tolist(), strict=True):
            name, kind, stop = "", "", start
            for position in range(start, end if start >= done else start):
                name = f"{name} {forms[ids[position]]}" if name else forms[ids[position]]
                if name not in self._beginnings:
                    break
                if name in self._types:
                    kind, stop = self._types[name], position + 1
            if kind:
                labels[start:stop], done = [f"B-{kind}"] + [f"I-{kind}"] * (stop - start - 1), stop
        return {self.writes: Layer.of(labels)}

    def set_state(self, state: State) -> None:
        if not isinstance(self.gazetteer, Mapping):  # a model file never names another file to read
            raise ValueError("its gazetteer lacks its names")
        nothing: Any = None
        self.learn(nothing)


def _read(path: str | Path) -> dict[str, str]:
    source = Source(path, None, None, False, Flaws())
    sheets = [lines for _, lines in sheet_lines(source.lines())]
    names = {name: kind for lines in sheets for name, kind in _entries(source, lines)}
    if not names:
        raise DataError(f"{path} lists no names")
    return names


def _delimiter(source: Source) -> str:
    """In plain text a comma may be part of a name, as in "Austin, Texas"."""
    if source.is_workbook:
        return ","
    is_csv = suffix_of(source.name) == ".csv"
    if is_mostly(("\t" in line.strip() for line in source.head), 0.5 * is_csv):
        return "\t"
    counts = {mark: sum(bool(re.search(rf"{mark}(?! )", line)) for line in source.head) for mark in ",;"}
    mark = max(counts, key=counts.__getitem__)
    return mark if is_csv or 2 * counts[mark] > len(source.head) else "\t"


def _entries(source: Source, lines: list[str]) -> Iterator[tuple[str, str]]:
    """Each name and its type. A header says which columns they are in, and what is above it is a title."""
    delimiter = _delimiter(source)
    cells = (cell.strip() for line in lines for cell in line.split("\t") if '"' in cell)
    is_quoted = delimiter != "\t" or all(cell[0] == cell[-1] == '"' != cell for cell in cells)
    lines = ["\n" if line.startswith(("# ", "sep=")) else line for line in lines]
    reader = csv.reader(
        lines, delimiter=delimiter, quotechar='"' if is_quoted else None, strict=True, skipinitialspace=True
    )
    try:
        rows = [[" ".join(cell.split()) for cell in row] for row in reader if "".join(row).strip()]
    except csv.Error as error:
        raise source.error(reader.line_num, f'{error}; is a " left open?') from error
    first = min((next(at for at, cell in enumerate(row) if cell) for row in rows), default=0)
    names, types = first, first + 1
    for index, row in enumerate(rows[:_TITLE_ROWS]):
        headed = [
            at for at, cell in enumerate(row) if _is_type_heading(cell) and any(row[:at] + row[at + 1 :])
        ]
        named = [at for at, cell in enumerate(row) if _is_name_heading(cell)]
        if (headed and (named or not index)) or (
            not index and named and sum(map(bool, row)) == 1 and " " not in row[named[0]]
        ):
            types = headed[0] if headed else len(row) + 1
            names = named[0] if named else next(at for at, cell in enumerate(row) if cell and at != types)
            rows = [each for each in rows[index:] if each != row]
            break
    for row in rows:
        name, kind = (row[at] if at < len(row) else "" for at in (names, types))
        if name:
            yield name, kind.replace(" ", "_")
