"""Cutting text into words. Each distinct run, the characters between two spaces, is cut once."""

from array import array
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import accumulate, chain, compress, count, filterfalse, pairwise, repeat
from operator import itemgetter
from os.path import commonprefix

import numpy as np

from ensemble_tagger import limits
from ensemble_tagger.errors import DataError
from ensemble_tagger.language.language import Language
from ensemble_tagger.language.normaliser import lower_case
from ensemble_tagger.language.segment.atoms import (
    atom_finder,
    graphemes,
    is_plain_word,
    starts_word,
    visible,
)
from ensemble_tagger.language.segment.holds import Holds
from ensemble_tagger.language.segment.memo import Memo
from ensemble_tagger.language.segment.multiword import Multiwords, form_key
from ensemble_tagger.language.segment.reading import Places, Reading
from ensemble_tagger.language.segment.words import Numbers, Word, Words, used_types

_REMEMBERED_RUNS = 200_000
_FEW_TOKENS = 8
_LAST_SPACE = 0x3000
_IS_SPACE = np.array([chr(code).isspace() for code in range(_LAST_SPACE + 2)])
_flat = chain.from_iterable

_Cut = tuple[Sequence[str], bytes]
"""The words of a run that has several, and the start and end of each in it, as 64-bit numbers."""


class OverlongWordError(DataError):
    """`run` holds the word, for whoever can say where that is."""

    def __init__(self, message: str, run: str = "") -> None:
        super().__init__(message)
        self.run = run


class Cutter:
    """Cuts runs at their marks, and then where they are contractions or multiword tokens."""

    def __init__(
        self, language: Language, holds: Mapping[str, str], multiwords: Multiwords, read: Reading
    ) -> None:
        self._language = language
        self._read = read
        self._atoms = atom_finder(language.terminators)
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
        sizes, table = self._table(numbers, text)
        # Each run of the text takes its rows from the table.
        lasts, sizes = sizes.cumsum()[runs], sizes[runs]
        rows = (lasts - sizes.cumsum()).repeat(sizes)
        rows += np.arange(len(rows))
        ids, starts, ends = table.take(rows, axis=1)
        origins = _run_starts(text).repeat(sizes)
        return Words.placed(text, *used_types(list(numbers), ids), origins + starts, origins + ends)

    def _table(self, numbers: dict[str, int], text: str) -> tuple[Numbers, Numbers]:
        """How many words each numbered run has; and the number, start and end of all those words in turn."""
        lengths = np.fromiter(map(len, numbers), np.int64, len(numbers))
        letters_are_whole = not (
            self._splits_tokens or "ʼ" in text or (lengths > limits.MAX_TOKEN_CHARACTERS).any()
        )
        runs = list(filterfalse(str.isalpha, numbers) if letters_are_whole else numbers)
        cuts = list(map(self._cuts.__getitem__, runs))
        words, spans = (list(map(itemgetter(part), filter(None, cuts))) for part in range(2))
        sizes = np.ones(len(lengths), np.int64)
        sizes[list(map(numbers.__getitem__, compress(runs, cuts)))] = list(map(len, words))
        table = np.array([np.arange(len(sizes)), np.zeros(len(sizes), np.int64), lengths]).repeat(
            sizes, axis=1
        )
        rows = (sizes > 1).repeat(sizes).nonzero()[0]
        table[0, rows] = np.fromiter(map(numbers.__getitem__, _flat(words)), np.int64, len(rows))
        table[1:, rows] = np.frombuffer(b"".join(spans), np.int64).reshape(-1, 2).T
        return sizes, table

    def _cut_run(self, run: str) -> _Cut | None:
        """None stands for the usual outcome, that the run is one word."""
        read, places = self._read(run)
        if is_plain_word(read):
            tokens = [read]
        else:
            atoms = self._atoms(read)
            tokens = self._holds.tokens(self._with_listed(atoms) if self._listed else atoms)
        if len(run) > limits.MAX_TOKEN_CHARACTERS:
            _check_lengths(run, tokens, places)
        splits = list(map(self._words_of, tokens)) if self._splits_tokens else ()
        if not any(splits):
            if len(tokens) == 1:
                return None
            if read == run and len(tokens) <= _FEW_TOKENS:
                return tuple(tokens), _packed(tuple(map(len, tokens)))
        placed = list(
            _flat(map(_place, tokens, splits or repeat(()), accumulate(map(len, tokens), initial=0)))
        )
        if read != run:
            placed = _as_typed(placed, read, run, places)
        words, starts, ends = zip(*placed, strict=True)
        return (
            (words, array("q", _flat(zip(starts, ends, strict=True))).tobytes()) if len(words) > 1 else None
        )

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
        return self._language.fold(self._read(form)[0]).replace("’", "'")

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


def _check_lengths(run: str, tokens: Sequence[str], places: Places) -> None:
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


def _as_typed(placed: list[Word], read: str, run: str, places: Places) -> list[Word]:
    """Move words from the run as it was read to the user's own characters, as far as they spell it."""
    place = places or range(len(run) + 1)
    typed = []
    for word, start, end in placed:
        spelled = len(commonprefix([word, read[start:end]]))  # noqa: RUF071 (letters are what we compare)
        typed.append((run[place[start] : place[start + spelled]] + word[spelled:], place[start], place[end]))
    return [word for word in typed if word[0] and word[1] < word[2]]


@lru_cache(maxsize=4096)
def _packed(lengths: tuple[int, ...]) -> bytes:
    """The start and end of each of the words that lie end to end."""
    return array("q", _flat(pairwise(accumulate(lengths, initial=0)))).tobytes()
