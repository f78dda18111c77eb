"""Cutting a line into words."""

from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from ensemble_tagger.language.language import Language
from ensemble_tagger.language.normaliser import lower_case
from ensemble_tagger.language.segment.multiword import Multiwords, form_key
from ensemble_tagger.language.segment.sentences import Word, is_candidate
from ensemble_tagger.language.segment.tokenizer import cut_run, graphemes, visible

_REMEMBERED_RUNS = 100_000
_LONGEST_REMEMBERED_RUN = 60


class Cut(NamedTuple):
    """Words, and the positions of those that could end a sentence."""

    words: Sequence[Word]
    candidates: Sequence[int]

    @classmethod
    def of(cls, words: Sequence[Word]) -> "Cut":
        return cls(words, [at for at, (word, _, _) in enumerate(words) if is_candidate(word)])


class Cutter:
    """Cuts each distinct run of non-space characters once, and remembers a bounded number of them."""

    def __init__(self, language: Language, holds: Mapping[str, str], multiwords: Multiwords) -> None:
        self._language = language
        self._holds = holds
        self._multiwords = multiwords
        self._contractions = {self._listed_key(form): words for form, words in language.contractions.items()}
        abbreviations = (self._listed_key(form).rstrip(".") + "." for form in language.abbreviations)
        self._listed = {*self._contractions, *abbreviations}
        self._cuts: dict[str, Cut | None] = {}

    def cut(self, line: str, offset: int) -> Cut:
        words: list[Word] = []
        candidates = []
        cuts, find, add = self._cuts, line.find, words.append
        at = 0
        for run in line.split():
            at = find(run, at)
            start = at + offset
            at += len(run)
            try:
                cut = cuts[run]
            except KeyError:
                cut = self._remember(run)
            if cut is None:
                add((run, start, at + offset))
                continue
            for candidate in cut.candidates:
                candidates.append(len(words) + candidate)
            for word, first, last in cut.words:
                add((word, start + first, start + last))
        return Cut(words, candidates)

    def _remember(self, run: str) -> Cut | None:
        """None stands for the usual outcome, that the run is one ordinary word."""
        words: list[Word] = []
        start = 0
        for token in cut_run(run, self._holds, self._is_listed if self._listed else None):
            words += _place(token, self._words_of(token), start)
            start += len(token)
        cut = Cut.of(words) if len(words) > 1 or is_candidate(run) else None
        if len(run) <= _LONGEST_REMEMBERED_RUN:
            if len(self._cuts) >= _REMEMBERED_RUNS:
                self._cuts.clear()
            self._cuts[run] = cut
        return cut

    def _listed_key(self, form: str) -> str:
        return self._language.fold(form).replace("’", "'")

    def _key(self, token: str) -> str:
        return lower_case(self._language.normalise(token)).replace("’", "'")

    def _is_listed(self, form: str) -> bool:
        return self._key(form) in self._listed

    def _words_of(self, token: str) -> Sequence[str]:
        words = self._contractions.get(self._key(token)) if self._contractions else None
        if words is None:
            return self._multiwords.words(token)
        written = visible(token)
        if self._listed_key("".join(words)) == self._key(token) and sum(map(len, words)) == len(written):
            return [written[start:end] for start, end in pairwise(accumulate(map(len, words), initial=0))]
        return [words[0].capitalize() if written[0].isupper() else words[0], *words[1:]]


def _place(token: str, words: Sequence[str], start: int) -> list[Word]:
    """Give each word its own stretch of the token if they spell it in whole graphemes, else all of it."""
    end = start + len(token)
    if len(words) == 1:
        return [(token, start, end)]
    clusters = iter(graphemes(token))
    placed, at = [], start
    for word in map(visible, words):
        written = ""
        while len(visible(written)) < len(word) and (cluster := next(clusters, "")):
            written += cluster
        if not written or form_key(written) != form_key(word):
            break
        placed.append((written, at, at + len(written)))
        at += len(written)
    if len(placed) == len(words) and at == end:
        return placed
    return [(word, start, end) for word in words if word] or [(token, start, end)]
