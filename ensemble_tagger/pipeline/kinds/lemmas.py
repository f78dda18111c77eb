"""Lemmas, which are learned as the edits that make them from their words."""

import functools
import json
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from ensemble_tagger.corpus.layers import TAG, Values
from ensemble_tagger.language.normaliser import lower_case
from ensemble_tagger.pipeline.kinds.kind import Counts, Kind

LOWER, KEEP, CAPITAL = range(3)


class Edit(NamedTuple):
    """Replaces a word's first and last letters, which are given in lower case, and sets the rest's `case`."""

    old_start: str
    new_start: str
    old_end: str
    new_end: str
    case: int

    @classmethod
    @functools.lru_cache(100_000)
    def between(cls, word: str, lemma: str) -> "Edit":
        """The edit that keeps the longest run of letters that the two share."""
        small, small_lemma = lower_case(word), lower_case(lemma)
        start, lemma_start, size = 0, 0, len(small_lemma)
        if not small.startswith(small_lemma):
            start, lemma_start, size = SequenceMatcher(None, small, small_lemma, False).find_longest_match()
        ends = small[:start], lemma[:lemma_start], small[start + size :], lemma[lemma_start + size :]
        edits = (cls(*ends, case) for case in ((LOWER, KEEP, CAPITAL) if word != small else (LOWER,)))
        fitting = next((edit for edit in edits if edit.applied(word) == lemma), None)
        if fitting or size < 2:
            return fitting or cls("", "", small, lemma, LOWER)
        # The lemma has a capital that the word lacks.
        edit = cls(small[: start + 1], lemma[: lemma_start + 1], *ends[2:], LOWER)
        return edit if edit.applied(word) == lemma else cls("", "", small, lemma, LOWER)

    def applied(self, word: str) -> str | None:
        """The lemma, or None if the word lacks the letters to replace."""
        small = lower_case(word)
        start, stop = len(self.old_start), len(word) - len(self.old_end)
        if start > stop or not (small.startswith(self.old_start) and small.endswith(self.old_end)):
            return None
        kept = (word if self.case == KEEP else small)[start:stop]
        if self.case == CAPITAL:
            kept = kept[:1].upper() + kept[1:]
        return self.new_start + kept + self.new_end or None


class Lemmas(Kind):
    layers = ("lemma",)
    reads = (TAG, "feats")
    needs_tags = True
    step = "edits"
    format = "conllu"
    source_hint = "CoNLL-U, SSF, or a table with a column headed lemma"
    compares_words = False

    def label(self, word: str, value: str | None) -> str | None:
        return json.dumps(Edit.between(word, value), ensure_ascii=False) if value else None

    def value(self, word: str, label: str | None) -> str:
        return (label and _edit(label).applied(word)) or word

    def counts(self, right: Sequence[Values], found: Sequence[Values]) -> Counts:
        are_equal = [one == other for one, other in zip(*right, *found, strict=True) if one]
        return {"accuracy": (sum(are_equal), len(are_equal))}


@functools.lru_cache(10_000)
def _edit(label: str) -> Edit:
    return Edit(*json.loads(label))
