"""Cutting text into words. Each distinct run, the characters between two spaces, is cut once."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import accumulate, chain, compress, count, pairwise
from operator import itemgetter

import numpy as np

from ensemble_tagger import limits
from ensemble_tagger.errors import DataError
from ensemble_tagger.language.language import Language
from ensemble_tagger.language.normaliser import lower_case
from ensemble_tagger.language.segment.atoms import (
    as_read,
    atom_finder,
    graphemes,
    is_plain_word,
    starts_word,
    visible,
)
from ensemble_tagger.language.segment.holds import Holds
from ensemble_tagger.language.segment.memo import Memo
from ensemble_tagger.language.segment.multiword import Multiwords, form_key
from ensemble_tagger.language.segment.words import Numbers, Word, Words, used_types

_REMEMBERED_RUNS = 200_000
_LAST_SPACE = 0x3000
_IS_SPACE = np.array([chr(code).isspace() for code in range(_LAST_SPACE + 2)])
_flat = chain.from_iterable

_Cut = tuple[Sequence[str], Sequence[int], Sequence[int]]
"""The words of a run, their starts in it, and their ends."""


class OverlongWordError(DataError):
    """`run` holds the word, for whoever can say where that is."""

    def __init__(self, message: str, run: str = "") -> None:
        super().__init__(message)
        self.run = run


class Cutter:
    """Cuts runs at their marks, and then where they are contractions or multiword tokens."""

    def __init__(self, language: Language, holds: Mapping[str, str], multiwords: Multiwords) -> None:
        self._language = language
        self._holds = Holds(holds, language.terminators)
        self._multiwords = multiwords
        self._contractions = {self._listed_key(form): words for form, words in language.contractions.items()}
        self._splits_tokens = bool(multiwords or self._contractions)
        abbreviations = (self._listed_key(form).rstrip(".") + "." for form in language.abbreviations)
        self._listed = {*self._contractions, *abbreviations}
        self._listed_ends = {form[-1:] for form in self._listed}
        self._cuts = Memo(self._cut_run, _REMEMBERED_RUNS)

    def cut(self, text: str) -> Words:
        numbers: dict[str, int] = defaultdict(count().__next__)
        runs = np.fromiter(map(numbers.__getitem__, text.split()), np.int64)
        sizes, table = self._table(numbers)
        # Each run of the text takes its rows from the table.
        firsts, sizes = (sizes.cumsum() - sizes)[runs], sizes[runs]
        rows = (firsts - (sizes.cumsum() - sizes)).repeat(sizes) + np.arange(sizes.sum())
        ids, starts, ends = table.take(rows, axis=1)
        origins = _run_starts(text).repeat(sizes)
        return Words.placed(text, *used_types(list(numbers), ids), origins + starts, origins + ends)

    def _table(self, numbers: dict[str, int]) -> tuple[Numbers, Numbers]:
        """How many words each numbered run has; and the number, start and end of all those words in turn."""
        cuts = list(map(self._cuts.__getitem__, numbers))
        are_cut = np.fromiter(map(bool, cuts), np.bool_, len(cuts))
        lengths = np.fromiter(map(len, numbers), np.int64, len(cuts))
        words, starts, ends = (list(map(itemgetter(part), filter(None, cuts))) for part in range(3))
        sizes = np.ones(len(cuts), np.int64)
        sizes[are_cut] = list(map(len, words))
        table = np.array([np.arange(len(cuts)), np.zeros_like(sizes), lengths]).repeat(sizes, axis=1)
        table[:, are_cut.repeat(sizes)] = [
            np.fromiter(column, np.int64)
            for column in (map(numbers.__getitem__, _flat(words)), _flat(starts), _flat(ends))
        ]
        return sizes, table

    def _cut_run(self, run: str) -> _Cut | None:
        """None stands for the usual outcome, that the run is one word."""
        if is_plain_word(run):
            read, places, tokens = run, None, [run]
        else:
            read, places = as_read(run)
            atoms = atom_finder(self._language.terminators)(read)
            tokens = self._holds.tokens(self._with_listed(atoms) if self._listed else atoms)
        if len(run) > limits.MAX_TOKEN_CHARACTERS:
            _check_lengths(run, tokens, places)
        splits = list(map(self._words_of, tokens)) if self._splits_tokens else ()
        if any(splits):
            placed = _flat(map(_place, tokens, splits, accumulate(map(len, tokens), initial=0)))
            words, starts, ends = zip(*placed, strict=True)
        elif len(tokens) > 1:
            words, ends = tuple(tokens), tuple(accumulate(map(len, tokens)))
            starts = (0, *ends[:-1])
        else:
            return None
        return (words, starts, ends) if read == run else _as_typed((words, starts, ends), read, run, places)

    def _with_listed(self, atoms: list[str]) -> list[str]:
        """Make one atom of an abbreviation or contraction that only marks surround."""
        if words := list(compress(count(), map(starts_word, atoms))):
            first, last = words[0], words[-1]
            for end in (last + 2, last + 1):
                if first + 1 < end <= len(atoms) and (
                    end == last + 1 or self._may_end_listed(atoms[end - 1])
                ):
                    form = "".join(atoms[first:end])
                    if self._key(form) in self._listed:
                        return [*atoms[:first], form, *atoms[end:]]
        return atoms

    def _may_end_listed(self, mark: str) -> bool:
        return mark[-1].replace("’", "'") in self._listed_ends

    def _listed_key(self, form: str) -> str:
        return self._language.fold(as_read(form)[0]).replace("’", "'")

    def _key(self, token: str) -> str:
        return lower_case(self._language.normalise(token)).replace("’", "'")

    def _words_of(self, token: str) -> Sequence[str]:
        """The words of a token that has several, else none."""
        words = self._contractions.get(self._key(token)) if self._contractions else None
        if words is None:
            return self._multiwords.words(token)
        written = visible(token)
        if self._listed_key("".join(words)) == self._key(token) and sum(map(len, words)) == len(written):
            return [written[start:end] for start, end in pairwise(accumulate(map(len, words), initial=0))]
        return [words[0].capitalize() if written[:1].isupper() else words[0], *words[1:]]


def _run_starts(text: str) -> Numbers:
    codes = np.frombuffer(f" {text}".encode("utf-32-le", "surrogatepass"), np.int32)
    spaces = _IS_SPACE.take(codes, mode="clip")
    return (spaces[:-1] > spaces[1:]).nonzero()[0]


def _check_lengths(run: str, tokens: Sequence[str], places: Sequence[int] | None) -> None:
    cuts = (places[at] if places else at for at in accumulate(map(len, tokens), initial=0))
    for start, end in pairwise(cuts):
        if end - start > limits.MAX_TOKEN_CHARACTERS:
            raise OverlongWordError(
                f"the word that starts {run[start : start + 20]!r} is longer than the limit "
                f"of {limits.MAX_TOKEN_CHARACTERS:,} characters",
                run,
            )


def _place(token: str, words: Sequence[str], start: int) -> list[Word]:
    """Give each word its own stretch of the token if they spell it in whole graphemes, else all of it."""
    end = start + len(token)
    if len(words) < 2:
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


def _as_typed(cut: _Cut, read: str, run: str, places: Sequence[int] | None) -> _Cut:
    """Move a cut from the run as it was read to the user's own characters."""
    place = places or range(len(run) + 1)
    words = [
        run[place[start] : place[end]] if word == read[start:end] else word
        for word, start, end in zip(*cut, strict=True)
    ]
    return words, [place[start] for start in cut[1]], [place[end] for end in cut[2]]
