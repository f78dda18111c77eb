"""The words of a stretch of text, as arrays."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import compress, count
from operator import itemgetter
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ensemble_tagger.language.segment.atoms import is_plain_word

Word = tuple[str, int, int]
"""A word with its start and end in the text."""
Numbers = NDArray[np.int64]
Flags = NDArray[np.bool_]

# What lies between two words. Each implies those before it.
NO_BREAK, LINE, SENTENCE, PARAGRAPH = range(4)
SENTENCE_BREAK, PARAGRAPH_BREAK = "\x1e", "\u2029"  # both are white space

_BREAKS = re.compile(rf"[\r\n{SENTENCE_BREAK}{PARAGRAPH_BREAK}]\s*")
_BLANK_LINE = re.compile(rf"(?>\r\n|[\r\n])[^\S{SENTENCE_BREAK}]*?[\r\n]|{PARAGRAPH_BREAK}")


@dataclass(frozen=True)
class Words:
    """Word `i` is `types[ids[i]]`, and stands at `text[starts[i]:ends[i]]`. No type is listed twice.

    `breaks[i]` is the break before word `i`; one more, the last, is the break after the last word.
    """

    text: str
    types: list[str]
    ids: Numbers
    starts: Numbers
    ends: Numbers
    breaks: Numbers

    @classmethod
    def placed(cls, text: str, types: list[str], ids: Numbers, starts: Numbers, ends: Numbers) -> Self:
        """Words in a text that starts a line, with the breaks that its white space makes."""
        breaks, spaces = np.zeros(len(ids) + 1, np.int64), list(_BREAKS.finditer("\n" + text))
        places = starts.searchsorted([space.start() - 1 for space in spaces])
        breaks[places] = [_break_of(space[0]) for space in spaces]
        return cls(text, types, ids, starts, ends, breaks)

    @classmethod
    def of(cls, text: str, words: Sequence[Word]) -> Self:
        numbers: dict[str, int] = {}
        rows = [(numbers.setdefault(word, len(numbers)), start, end) for word, start, end in words]
        return cls.placed(text, list(numbers), *np.array(rows, np.int64).reshape(-1, 3).T)

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def forms(self) -> list[str]:
        """Every word in turn."""
        forms: list[str] = np.array(self.types, object)[self.ids].tolist()
        return forms

    @cached_property
    def touches(self) -> Flags:
        """Whether each word touches the one before it, and then False for the end."""
        touches = np.zeros(len(self) + 1, np.bool_)
        touches[1:-1] = self.ends[:-1] >= self.starts[1:]
        return touches

    @cached_property
    def marked(self) -> list[int]:
        """The positions of the words that end in a mark, but for commas, which are many and end nothing."""
        lasts = list(map(itemgetter(-1), self.types))
        marks = {last for last in set(lasts) if not (is_plain_word(last) or last == ",")}
        is_marked = np.fromiter(map(marks.__contains__, lasts), np.bool_, len(lasts))
        positions: list[int] = is_marked[self.ids].nonzero()[0].tolist()
        return positions

    def end_sentences(self, positions: list[int]) -> None:
        """Make the breaks at these positions at least those between sentences."""
        ends = np.array(positions, np.int64)
        self.breaks[ends] = np.maximum(self.breaks[ends], SENTENCE)

    def part(self, first: int, stop: int, text_start: int, text_stop: int) -> "Words":
        """Some of the words, in the stretch of text that holds them, with only their own types."""
        return Words(
            self.text[text_start:text_stop],
            *used_types(self.types, self.ids[first:stop]),
            self.starts[first:stop] - text_start,
            self.ends[first:stop] - text_start,
            self.breaks[first : stop + 1],
        )

    def after(self, earlier: "Words") -> "Words":
        """These words, with those of the text before them."""
        if not earlier.text:
            self.breaks[0] = max(earlier.breaks[-1], self.breaks[0])
            return self
        types, ids = self._numbered(earlier.forms)
        breaks = np.concatenate([earlier.breaks[:-1], self.breaks])
        breaks[len(earlier)] = max(earlier.breaks[-1], self.breaks[0])
        return Words(
            earlier.text + self.text,
            types,
            np.concatenate([ids, self.ids]),
            np.concatenate([earlier.starts, self.starts + len(earlier.text)]),
            np.concatenate([earlier.ends, self.ends + len(earlier.text)]),
            breaks,
        )

    def joined(self, stretches: Sequence[tuple[int, int]], joint: str) -> Self:
        """With one word in place of each (first, one past the last)."""
        if not stretches:
            return self
        types, joined = self._numbered([joint.join(self.forms[first:stop]) for first, stop in stretches])
        firsts, stops = np.array(stretches).T
        ids, ends, inside = self.ids.copy(), self.ends.copy(), np.zeros(len(self) + 1, np.int64)
        ids[firsts], ends[firsts] = joined, ends[stops - 1]
        inside[firsts + 1] += 1
        inside[stops] -= 1
        kept = inside.cumsum() == 0
        ids, starts, ends = (column[kept[:-1]] for column in (ids, self.starts, ends))
        return replace(self, types=types, ids=ids, starts=starts, ends=ends, breaks=self.breaks[kept])

    def parted(self, positions: Sequence[int]) -> Self:
        """With the last character of the word at each position as a word of its own."""
        if not positions:
            return self
        at, forms = np.array(positions), [self.forms[position] for position in positions]
        types, new = self._numbered([form[:-1] for form in forms] + [form[-1] for form in forms])
        ids, cuts = self.ids.copy(), self.ends[at] - 1
        ids[at] = new[: len(at)]
        return replace(
            self,
            types=types,
            ids=np.insert(ids, at + 1, new[len(at) :]),
            starts=np.insert(self.starts, at + 1, cuts),
            ends=np.insert(self.ends, at, cuts),
            breaks=np.insert(self.breaks, at + 1, NO_BREAK),
        )

    def _numbered(self, forms: Sequence[str]) -> tuple[list[str], Numbers]:
        """The types with any of these forms that they lack, and the number of each form."""
        wanted = dict.fromkeys(forms)
        known = compress(count(), map(wanted.__contains__, self.types)) if wanted else ()
        numbers = {self.types[at]: at for at in known}
        new = [form for form in wanted if form not in numbers]
        numbers.update(zip(new, count(len(self.types))))
        return self.types + new, np.array([numbers[form] for form in forms], np.int64)


def used_types(types: list[str], ids: Numbers) -> tuple[list[str], Numbers]:
    """The types that `ids` name, and the same words as numbers among those."""
    if not len(ids):
        return [], ids
    used = np.zeros(len(types), np.bool_)
    used[ids] = True
    kept = list(compress(types, used.tolist()))
    return (types, ids) if len(kept) == len(types) else (kept, used.cumsum()[ids] - 1)


@lru_cache(maxsize=64)
def _break_of(space: str) -> int:
    return PARAGRAPH if _BLANK_LINE.search(space) else SENTENCE if SENTENCE_BREAK in space else LINE
