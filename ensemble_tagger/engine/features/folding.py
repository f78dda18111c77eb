"""Telling which sentences were typed without their case or their diacritics.

Each word gives log-odds that its sentence is so folded, from how the training text spelled that word.
"""

from typing import Self

import numpy as np
from numpy.typing import NDArray

from ensemble_tagger.engine.batch import Batch
from ensemble_tagger.engine.distinct import to_codes
from ensemble_tagger.engine.features.spelling import CAPITAL, CASE, DIGIT, LOWER, Spelling, spell, spelling
from ensemble_tagger.engine.jit import Flags, Floats, Ints, Keys, inlined, kernel
from ensemble_tagger.engine.keys import KeyTable, find_all
from ensemble_tagger.engine.state import State, read_array, read_floats, read_indices
from ensemble_tagger.language.language import NO_LANGUAGE, Language
from ensemble_tagger.language.letters.folding import without_diacritics, without_marks

NO_CASE, NO_DIACRITICS = 1, 2  # the bits of a sentence's folding

# Columns of the odds: what it says that a word has a capital, a small first letter, or no diacritics.
_HAS_CAPITAL, _IS_SMALL, _IS_BARE = range(3)
_SMALL = CAPITAL + 1  # as `spelling` numbers the kinds of character
_LEAST_SHARE = 0.02  # of the tokens; with fewer capitals or diacritics than this, a corpus has none to lose
_PRIOR_WEIGHT = 0.5

# Log-odds, chosen on dev splits.
_ENOUGH_CAPITALS, _ENOUGH_SMALL, _ENOUGH_BARE = 4.0, 3.0, 2.0
_UNKNOWN_CAPITAL = 0.5  # names come in runs, so each says little
_ALL_CAPITALS = 2.0
_SHORT_SMALL, _LONG_SMALL = -0.7, -3.0  # headlines may leave short words small
_CAPITAL_START = -1.0  # a phone adds it
_MARKED = -2.5  # some writers leave out only the tones


class FoldingOdds:
    """Row 0 of `odds` is for unknown words, whose `_IS_BARE` counts once for each letter.

    small_start: the odds that a sentence gives by starting with a small letter
    marked: the codes of the corpus's small letters with diacritics
    possible: the bits of the foldings that would change this corpus
    """

    def __init__(
        self, table: KeyTable, odds: Floats, small_start: float, marked: Ints, possible: int
    ) -> None:
        self.table, self.odds, self.small_start = table, odds, small_start
        self.marked, self.possible = marked, possible
        self._is_marked = np.zeros(marked.max(initial=0) + 2, np.bool_)
        self._is_marked[marked] = True

    @classmethod
    def learn(cls, batch: Batch, language: Language) -> Self:
        letters = spelling(batch, language)
        lower = str(letters.chars.data, "utf-32-le", "surrogatepass")
        words = lower.split("\n")[:-1]
        marked = [each for each in sorted(set(lower)) if without_marks(each) != each]
        # A word's rows: as it is, without its marks, and with plain letters too.
        folded = [fold(lower).split("\n")[:-1] for fold in (without_marks, without_diacritics)]
        keys = np.column_stack([spell(each, NO_LANGUAGE).keys[:, LOWER] for each in (words, *folded)])
        table = KeyTable(np.unique(keys))
        rows = table.rows(keys)
        uses = np.bincount(batch.ids, minlength=len(rows))
        with_capital, with_small, small_start = _case_odds(batch, letters, rows[:, 0], len(table))
        rate = -np.log1p(-sum(map(lower.count, marked)) / (len(lower) + 1))
        bare = _bare_odds(rows, uses, np.exp(-rate * np.diff(letters.starts)), len(table))
        bare[0] = rate / 2  # many unknown words are foreign names
        kinds, least = _first_kinds(letters.keys), max(1, _LEAST_SHARE * len(batch))
        cased = min(uses[kinds == CAPITAL].sum(), uses[kinds == _SMALL].sum()) >= least
        possible = NO_CASE * cased + NO_DIACRITICS * (uses[rows[:, 0] != rows[:, 1]].sum() >= least)
        odds = np.column_stack([with_capital, with_small, bare]).astype(np.float32)
        return cls(table, odds, small_start, to_codes("".join(marked)).astype(np.int32), int(possible))

    def foldings(self, batch: Batch, language: Language) -> Ints:
        """For each sentence, the bits of the ways in which it is folded."""
        letters = spelling(batch, language)
        return _foldings(
            letters.chars, letters.starts, letters.keys, batch.ids, batch.offsets,
            self.table.slots, self.odds, self._is_marked, self.small_start, self.possible,
        )  # fmt: skip

    def get_state(self) -> State:
        plain = {"small_start": self.small_start, "possible": self.possible}
        return {"words": self.table.keys, "odds": self.odds, "marked": self.marked, **plain}

    @classmethod
    def from_state(cls, state: State) -> Self:
        table = KeyTable(read_array(state, "words", np.uint64, (None,)))
        odds, marked = (
            read_floats(state, "odds", (len(table), 3)),
            read_indices(state, "marked", (None,), 0x110000),
        )
        possible = int(state["possible"]) & (NO_CASE | NO_DIACRITICS)
        return cls(table, odds, float(state["small_start"]), marked, possible)


def _first_kinds(keys: Keys) -> Ints:
    return ((keys[:, CASE] - np.uint64(1)) >> np.uint64(8)).astype(np.int32)


def _case_odds(batch: Batch, letters: Spelling, rows: Ints, size: int) -> tuple[Floats, Floats, float]:
    """Only a word that follows another shows whether it has a capital of its own."""
    kinds = _first_kinds(letters.keys)[batch.ids]
    first = batch.offsets[:-1][np.diff(batch.offsets) > 0]
    follows = np.roll(kinds <= DIGIT, 1)
    follows[first] = False
    capital, small = (
        np.bincount(rows[batch.ids[follows & (kinds == kind)]], minlength=size) for kind in (CAPITAL, _SMALL)
    )
    once = capital + small == 1
    prior = (capital[once].sum() + 1) / (once.sum() + 2)
    share = (capital + _PRIOR_WEIGHT * prior) / (capital + small + _PRIOR_WEIGHT)
    with_capital, with_small = -np.log(share), -np.log1p(-share)
    unseen = capital + small == 0
    with_capital[unseen] = np.minimum(with_capital[unseen], _UNKNOWN_CAPITAL)
    with_small[capital <= small] = 0  # or any long sentence without a name would look folded
    small_start = np.log((len(first) + 1) / ((kinds[first] == _SMALL).sum() + 0.05))
    return with_capital, with_small, float(small_start)


def _bare_odds(rows: Ints, uses: NDArray[np.intp], chance: Floats, size: int) -> Floats:
    """`chance` is that of a word of this length having no diacritics."""
    as_it_is, prior = np.bincount(rows[:, 0], uses, size), np.ones(size)
    prior[rows] = chance[:, None]
    is_new = rows[:, 1:] != rows[:, :-1]
    by_folding = np.bincount(rows[:, 1:][is_new], np.repeat(uses, is_new.sum(axis=1)), size)
    odds: Floats = np.log((as_it_is + by_folding + _PRIOR_WEIGHT) / (as_it_is + _PRIOR_WEIGHT * prior + 1e-3))
    return odds


@inlined
def _has_mark(chars: NDArray[np.uint32], start: int, stop: int, is_marked: Flags) -> bool:
    found, last = False, np.uint64(len(is_marked) - 1)
    for at in range(np.uint64(start), np.uint64(stop)):
        found |= is_marked[min(np.uint64(chars[at]), last)]
    return found


@kernel
def _foldings(
    chars: NDArray[np.uint32],
    starts: Ints,
    keys: Keys,
    ids: Ints,
    offsets: Ints,
    slots: Keys,
    odds: Floats,
    is_marked: Flags,
    small_start: float,
    possible: int,
) -> Ints:
    rows = find_all(slots, keys[:, LOWER].copy())
    # A type's odds for capitals, small letters and no diacritics; then the first two when it comes first.
    says, is_word = np.zeros((len(keys), 5), np.float32), np.empty(len(keys), np.bool_)
    for word in range(len(keys)):
        row, case, length = rows[word], np.int64(keys[word, CASE]) - 1, starts[word + 1] - starts[word] - 1
        kind, shouts = case >> 8, _ALL_CAPITALS * (case >> CAPITAL & 1)
        is_word[word] = kind <= DIGIT
        if kind == CAPITAL:
            says[word, 0], says[word, 1] = odds[row, _HAS_CAPITAL] + shouts, -np.inf
            says[word, 3], says[word, 4] = shouts, _CAPITAL_START
        elif kind == _SMALL:
            says[word, 0], says[word, 1] = _LONG_SMALL if length > 3 else _SHORT_SMALL, odds[row, _IS_SMALL]
            says[word, 3], says[word, 4] = _LONG_SMALL, small_start + odds[row, _IS_SMALL]
        if possible & NO_DIACRITICS and kind != DIGIT:
            marked = _has_mark(chars, starts[word], starts[word + 1], is_marked)
            says[word, 2] = _MARKED if marked else odds[row, _IS_BARE] * (1 if row else length)
    foldings = np.zeros(len(offsets) - 1, np.int32)
    for sentence in range(len(foldings)):
        capitals = small = bare = np.float32(0)
        column = 3
        for token in range(offsets[sentence], offsets[sentence + 1]):
            word = ids[token]
            capitals, small, bare = (
                capitals + says[word, column],
                small + says[word, column + 1],
                bare + says[word, 2],
            )
            column = 0 if is_word[word] else column
        no_diacritics = bare > _ENOUGH_BARE
        # Whoever drops diacritics often drops capitals too, so less shows it.
        no_case = capitals > _ENOUGH_CAPITALS or small > (0 if no_diacritics else _ENOUGH_SMALL)
        foldings[sentence] = (NO_CASE * no_case + NO_DIACRITICS * no_diacritics) & possible
    return foldings
