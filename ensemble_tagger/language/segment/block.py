"""Whole sentences of raw text, as arrays."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import TypeVar

import numpy as np

from ensemble_tagger.language.segment.spacing import letters_meet
from ensemble_tagger.language.segment.words import PARAGRAPH, Flags, Numbers, Word, Words
from ensemble_tagger.language.segment.written import WrittenWords

Value = TypeVar("Value")


@dataclass(frozen=True)
class Block:
    """Word `i` is `types[ids[i]]`, and sentence `s` holds the words from `offsets[s]` up to `offsets[s + 1]`.

    `starts` and `ends` count the input's characters, and `lines` has the line on which each sentence starts;
    `words` places the same words in the text without its markup. `markup[s]` lists what was taken out of a
    sentence as (the word in it that the markup stands before, the markup). What follows the input's last
    sentence is listed as if in one more.
    """

    words: Words
    offsets: Numbers
    starts: Numbers
    ends: Numbers
    lines: Numbers
    markup: dict[int, list[tuple[int, str]]] = field(default_factory=dict)
    letters_join: bool = True  # not where a plugin's tokenizer parts words that no space does

    def __len__(self) -> int:
        """The number of sentences."""
        return len(self.offsets) - 1

    @property
    def types(self) -> list[str]:
        return self.words.types

    @property
    def ids(self) -> Numbers:
        return self.words.ids

    @property
    def paragraphs(self) -> Flags:
        """Whether each sentence starts a paragraph."""
        starts: Flags = self.words.breaks[self.offsets[:-1]] == PARAGRAPH
        return starts

    @cached_property
    def glued(self) -> Flags:
        """Whether each word has no space after it."""
        glued = self.words.touches[1:].copy()
        if len(glued):
            glued[-1] = bool(self.words.text[self.words.ends[-1] :][:1].strip())
        return glued

    @cached_property
    def multiwords(self) -> list[tuple[int, int, str]]:
        """(First word, one past the last word, the token as written) for each token of several words."""
        words, inside = self.words, self.words.touches.copy()
        inside[self.offsets] = False
        seconds = inside.nonzero()[0]
        # Most words that touch the one before are commas and stops, which need no closer look.
        wordlike = [
            number for number in np.unique(words.ids[seconds]).tolist() if words.types[number][0].isalnum()
        ]
        overlaps = words.ends[seconds - 1] > words.starts[seconds]
        likely = overlaps | (np.isin(words.ids[seconds], wordlike) & self.letters_join)
        found: list[tuple[int, int, str]] = []
        for at, overlap in zip(seconds[likely].tolist(), overlaps[likely].tolist(), strict=True):
            if overlap or letters_meet(*words.forms[at - 1 : at + 1]):
                first = found.pop()[0] if found and found[-1][1] == at else at - 1
                found.append((first, at + 1, words.text[words.starts[first] : words.ends[at]]))
        return found

    def by_sentence(self, values: list[Value]) -> list[list[Value]]:
        """Cut a list with one item for each word into sentences."""
        return [values[start:stop] for start, stop in pairwise(self.offsets.tolist())]

    def spans(self) -> list[list[Word]]:
        """Each sentence's words, with their places in the input."""
        return self.by_sentence(
            list(zip(self.words.forms, self.starts.tolist(), self.ends.tolist(), strict=True))
        )

    def texts(self) -> list[str]:
        """Each sentence as it was written, less its markup."""
        starts, ends = self.words.starts[self.offsets[:-1]], self.words.ends[self.offsets[1:] - 1]
        return [self.words.text[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]

    def written(self) -> list[WrittenWords]:
        """Each sentence's words, with their spacing and multiword tokens."""
        glued = self.glued.nonzero()[0]
        firsts = self.offsets[self.offsets.searchsorted(glued, "right") - 1]
        places, bounds = (glued - firsts).tolist(), glued.searchsorted(self.offsets).tolist()
        multiwords: list[Sequence[tuple[int, int, str]]] = [()] * len(self)
        for number, first, tokens in self._multiwords_by_sentence():
            multiwords[number] = [(start - first, stop - first, form) for start, stop, form in tokens]
        spacing = (places[start:stop] for start, stop in pairwise(bounds))
        return list(map(WrittenWords, self.by_sentence(self.words.forms), multiwords, spacing))

    def _multiwords_by_sentence(self) -> Iterator[tuple[int, int, list[tuple[int, int, str]]]]:
        bounds = np.searchsorted([first for first, _, _ in self.multiwords], self.offsets)
        for number in np.diff(bounds).nonzero()[0].tolist():
            yield number, int(self.offsets[number]), self.multiwords[bounds[number] : bounds[number + 1]]
