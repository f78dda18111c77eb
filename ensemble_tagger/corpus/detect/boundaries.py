"""Where sentences end in a file that has one token a row."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from ensemble_tagger.corpus.detect.shapes import is_closer
from ensemble_tagger.language.segment.atoms import is_terminator

_STOPS_FOR_EACH_MARK = 20  # with more, a file's gaps or ids mark its documents, or are stray
_FEWEST_END_MARKS = 10  # unless the file ends in one
_LONGEST_WORD_LIST = 20  # more one-word sentences than this, some of them full stops, are double spacing
_is_end_mark = re.compile(r"[*#|@=~]+|<?/?(?:eos|EOS|STOP|END)>?|</[sS]>").fullmatch


class Row(NamedTuple):
    """A token, with its sentence's id and its number in that sentence where the file has such columns."""

    word: str
    sentence: str = ""
    position: str = ""


def _stop_test(words: list[str]) -> Callable[[str], object]:
    """Full stops end sentences, unless a token such as `*` does so in their place or after them."""
    marks = Counter(after for this, after in pairwise(words) if after != this and _is_end_mark(after))
    for mark, count in marks.most_common(1):
        followers = [after for this, after in pairwise(words) if is_terminator(this)]
        fewest = 3 if words[-1] == mark else max(_FEWEST_END_MARKS, len(words) // 100)
        is_usual = fewest <= count <= len(words) / 3
        if is_usual and (len(followers) < count / 2 or 2 * followers.count(mark) > len(followers)):
            return mark.__eq__
    return is_terminator


class Boundaries:
    """Follows a file's rows, having seen in a sample of them how it marks sentences. A gap there is None.

    Gaps, new ids and word numbers that start again all end a sentence. Full stops do so where those marks
    are missing and the sample has `least_stops` of them. Ids leave no say to the others with `ids_alone`.
    """

    def __init__(self, sample: Sequence[Row | None], ids_alone: bool = False, least_stops: int = 1) -> None:
        rows = [row for row in sample if row]
        runs = [(is_gap, len(list(run))) for is_gap, run in groupby(sample, lambda row: row is None)]
        gaps = [size for is_gap, size in runs[1:-1] if is_gap]
        ids = len(list(groupby(row.sentence for row in rows if row.sentence)))
        self._is_stop = _stop_test([row.word for row in rows])
        are_stops = (self._is_stop(row.word) for row in rows)
        stops = sum(bool(this and not after) for this, after in pairwise(are_stops))
        self._ignores_gaps = ids > (0 if ids_alone else len(gaps) + 1)  # too few to mark the sentences
        self._first_position = rows[0].position if rows else ""
        restarts = sum(map(self._restarts, rows[1:]))

        is_double_spaced = all(is_gap or size == 1 for is_gap, size in runs) and (
            max(gaps, default=0) > 1 or ids > 0 or (stops > 0 and len(rows) > _LONGEST_WORD_LIST)
        )
        self._least_gap = 2 if is_double_spaced else 1
        wide_gaps = sum(size >= self._least_gap for size in gaps)
        least_stops = least_stops if self._is_stop is is_terminator else 1
        marks = max(wide_gaps, ids - 1, restarts)
        self._by_stops = stops >= least_stops + _STOPS_FOR_EACH_MARK * marks and not (ids_alone and ids)
        # Whether each paragraph is a sentence, unless markup cuts it.
        self.are_paragraphs = not (self._by_stops or is_double_spaced or ids or self._first_position)

        self._gap_size, self._last_id, self._has_stopped = 0, "", False

    def ends_at_gap(self) -> bool:
        self._gap_size += 1
        return self._gap_size >= self._least_gap and not self._ignores_gaps

    def starts_at(self, row: Row) -> bool:
        is_new_id = row.sentence not in ("", self._last_id)
        had_stopped = self._has_stopped
        self._gap_size, self._last_id = 0, row.sentence or self._last_id
        self._has_stopped = self._by_stops and (
            bool(self._is_stop(row.word)) or (had_stopped and is_closer(row.word))
        )
        return is_new_id or self._restarts(row) or (had_stopped and not self._has_stopped)

    def _restarts(self, row: Row) -> bool:
        return row.position != "" and row.position == self._first_position
