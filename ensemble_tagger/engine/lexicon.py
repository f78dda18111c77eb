"""The tags that training saw with each word and affix, and from them P(tag | word) for any word."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ensemble_tagger.engine.batch import Batch
from ensemble_tagger.engine.jit import Floats, Ints, Keys, inlined, kernel
from ensemble_tagger.engine.keys import NO_KEY, TEXT_BASE, KeyTable, combine, digest, find
from ensemble_tagger.engine.lanes import LANES, exp, load, log, normalise_row, row_max, store
from ensemble_tagger.engine.morphology import analysis_keys
from ensemble_tagger.engine.spelling import (
    CASE,
    FORM,
    LOWER,
    MAX_PREFIX,
    MAX_SUFFIX,
    PREFIX,
    SHAPE,
    SUFFIX,
    spelling,
)
from ensemble_tagger.engine.state import State, read_array, read_floats, read_indices, read_starts
from ensemble_tagger.language.language import Language

# The clues to a word's tag. Each group runs from the most telling clue to the least, and a clue
# passes on to the next whatever share of the probability its own counts leave open.
_WORD = 0  # the form, then its lower case
_ENDING = 2  # suffixes from long to short, each with the word's case, then the shape, then the case alone
_BEGINNING = _ENDING + MAX_SUFFIX + 2  # prefixes from long to short
_ANALYSIS = _BEGINNING + MAX_PREFIX  # the language's affix chain, then its tags
_ANY = _ANALYSIS + 2
_CLUES = _ANY + 1

_WORD_DOUBT = 0.3
_AFFIX_DOUBT = 3.0
_BEGINNING_WEIGHT = 0.6
_ANALYSIS_WEIGHT = 0.7
_WELL_KNOWN = 20  # occurrences after which a word's affixes add nothing
_SHORTEST_PART = 3
_LONGEST_PART = 24

# Columns of `Evidence.keys`.
LIKELIEST = 0  # the likeliest tag
AMBIGUITY = 1  # the plausible tags, and whether the word is known
CERTAINTY = 2  # the likeliest tag, how likely it is, and how common the word
STEM_TAG = 3  # the commonest tag of the longest known word that this one starts with
STEM_ENDING = 4  # that tag, with the letters that follow the stem
HEAD_TAG = 5  # the commonest tag of the longest known word that this one ends with
COLUMNS = 6


class Evidence(NamedTuple):
    """What a lexicon says of each word type in a batch."""

    probabilities: Floats  # P(tag | word), in padded rows
    likeliest: Ints
    frequency: Ints  # occurrences in training, in any letter case; 0 for an unknown word
    keys: Keys  # the same knowledge, as features


class Lexicon:
    """The clue in row `r` of `table` was seen `counts[i]` times with `tags[i]`, for `i` from `starts[r]` on.

    A word counts its occurrences. An affix counts distinct words, because unknown words resemble rare ones.
    """

    def __init__(
        self, table: KeyTable, starts: Ints, tags: Ints, counts: Floats, tag_count: int, language: Language
    ) -> None:
        self.table, self.starts, self.tags, self.counts = table, starts, tags, counts
        self.tag_count, self.language = tag_count, language
        self.key = (digest(table.keys, starts, tags, counts), tag_count, language.key)

    def evidence(self, batch: Batch) -> Evidence:
        return batch.derived(self.key, lambda: self._weigh(batch))

    def _weigh(self, batch: Batch) -> Evidence:
        letters = spelling(batch, self.language)
        rows = self.table.rows(_clues(letters.keys, analysis_keys(batch, self.language)))
        prior_row = int(self.table.rows(_ANY_KEY)[0]) if not len(rows) else rows[0, _ANY]
        probabilities, frequency = _estimate(
            rows, prior_row, self.starts, self.tags, self.counts, self.tag_count
        )
        likeliest, keys = _summarise(
            probabilities,
            frequency,
            letters.chars,
            letters.starts,
            self.table.slots,
            self.starts,
            self.tags,
            self.counts,
        )
        return Evidence(probabilities, likeliest, frequency, keys)

    def get_state(self) -> State:
        return {"clues": self.table.keys, "starts": self.starts, "tags": self.tags, "counts": self.counts}

    @classmethod
    def from_state(cls, state: State, tag_count: int, language: Language) -> "Lexicon":
        table = KeyTable(read_array(state, "clues", np.uint64, (None,)))
        tags = read_indices(state, "tags", (None,), tag_count)
        starts = read_starts(state, "starts", len(table), len(tags))
        return cls(
            table, starts, tags, read_floats(state, "counts", tags.shape, least=0), tag_count, language
        )


_ANY_KEY = np.ones(1, np.uint64)


class Tally:
    """Where each training token is counted, worked out once for the lexicons of all folds."""

    def __init__(self, batch: Batch, gold: Ints, tag_count: int, language: Language) -> None:
        self.batch, self.tag_count, self.language = batch, tag_count, language
        self.tagged = gold >= 0
        pairs, self.pair_of_token = np.unique(
            batch.ids[self.tagged].astype(np.int64) * tag_count + gold[self.tagged], return_inverse=True
        )
        clues = _clues(spelling(batch, language).keys, analysis_keys(batch, language))[pairs // tag_count]
        self.pair, self.column = np.nonzero(clues)
        keys, rows = np.unique(clues[self.pair, self.column], return_inverse=True)
        entries, self.entry = np.unique(
            (rows + 1) * tag_count + pairs[self.pair] % tag_count, return_inverse=True
        )
        self.table = KeyTable(keys)
        self.tags = (entries % tag_count).astype(np.int32)
        self.starts = np.searchsorted(entries // tag_count, np.arange(len(self.table) + 1)).astype(np.int32)

    def lexicon(self, counted: NDArray[np.bool_] | None = None) -> Lexicon:
        """The lexicon of the tokens that `counted` marks, or of all."""
        weights = None if counted is None else counted[self.tagged]
        seen = np.bincount(self.pair_of_token, weights)[self.pair]
        counts = np.bincount(self.entry, np.where(self.column < _ENDING, seen, seen > 0)).astype(np.float32)
        return Lexicon(self.table, self.starts, self.tags, counts, self.tag_count, self.language)

    def held_out(self, folds: NDArray[Any]) -> tuple[Batch, Evidence]:
        """The training text as if unseen: each sentence's evidence comes from the other folds alone.

        In the batch returned, a word is a separate type in each fold.
        """
        fold_of_token = self.batch.per_token(folds)
        ids = np.empty(len(self.batch), np.int32)
        types: list[Any] = []
        parts = []
        for fold in np.unique(folds):
            inside = fold_of_token == fold
            part = self.batch.subset(folds == fold)
            ids[inside] = part.ids + len(types)
            types += part.types
            parts.append(self.lexicon(~inside).evidence(part))
        columns: Any = map(np.concatenate, zip(*parts or [self.lexicon().evidence(self.batch)], strict=True))
        return Batch(types, ids, self.batch.offsets), Evidence(*columns)


@inlined
def _word_clue(lower: np.uint64) -> np.uint64:
    return combine(_WORD + 1, lower)


@kernel
def _clues(letters: Keys, analyses: Keys) -> Keys:
    clues = np.zeros((len(letters), _CLUES), np.uint64)
    for word in range(len(letters)):
        case = letters[word, CASE]
        clues[word, _WORD] = combine(_WORD, letters[word, FORM])
        clues[word, _WORD + 1] = _word_clue(letters[word, LOWER])
        for length in range(1, MAX_SUFFIX + 1):
            if letters[word, SUFFIX + length]:
                clues[word, _ENDING + MAX_SUFFIX - length] = combine(case, letters[word, SUFFIX + length])
        clues[word, _BEGINNING - 2] = combine(_BEGINNING - 2, letters[word, SHAPE])
        clues[word, _BEGINNING - 1] = combine(_BEGINNING - 1, case)
        for length in range(1, MAX_PREFIX + 1):
            if letters[word, PREFIX + length]:
                clues[word, _ANALYSIS - length] = combine(_BEGINNING, letters[word, PREFIX + length])
        if analyses[word, 0]:
            clues[word, _ANALYSIS] = combine(analyses[word, 0], analyses[word, 2])
            clues[word, _ANALYSIS + 1] = combine(_ANALYSIS, analyses[word, 0])
        clues[word, _ANY] = 1
    return clues


@inlined
def _back_off(
    rows: Ints,
    word: int,
    first: int,
    last: int,
    doubt: float,
    entries: tuple[Ints, Ints, Floats],
    out: Floats,
    at: int,
) -> np.float32:
    """Add a group of clues to row `at` of `out` (Witten-Bell), and return the probability left over."""
    starts, tags, counts = entries
    left = np.float32(1)
    for clue in range(first, last):
        row = rows[word, clue]
        total = unseen = np.float32(0)
        for entry in range(starts[row], starts[row + 1]):
            total += counts[entry]
            unseen += np.float32(doubt) * np.float32(counts[entry] > 0)
        if total > 0:
            left /= total + unseen
            for entry in range(starts[row], starts[row + 1]):
                out[at, tags[entry]] += left * counts[entry]
            left *= unseen
    return left


@kernel
def _estimate(
    rows: Ints, prior_row: int, starts: Ints, tags: Ints, counts: Floats, tag_count: int
) -> tuple[Floats, Ints]:
    width = -(-tag_count // LANES) * LANES
    probabilities = np.zeros((len(rows), width), np.float32)
    frequency = np.zeros(len(rows), np.int32)
    prior, guess, opinion = 0, 1, 2
    work = np.zeros((3, width), np.float32)
    work[prior, :tag_count] = 0.01
    for entry in range(starts[prior_row], starts[prior_row + 1]):
        work[prior, tags[entry]] += counts[entry]
    normalise_row(work, prior)
    entries = (starts, tags, counts)
    for word in range(len(rows)):
        for entry in range(starts[rows[word, _WORD + 1]], starts[rows[word, _WORD + 1] + 1]):
            frequency[word] += np.int32(counts[entry])
        source = prior
        if frequency[word] < _WELL_KNOWN:
            source = guess
            for lane in range(0, width, LANES):
                store(work, guess, lane, load(work, prior, lane) * 0)
            for first, last, weight in (
                (_ENDING, _BEGINNING, 1.0),
                (_BEGINNING, _ANALYSIS, _BEGINNING_WEIGHT),
                (_ANALYSIS, _ANY, _ANALYSIS_WEIGHT),
            ):
                if rows[word, last - 1] == 0:
                    continue
                for lane in range(0, width, LANES):
                    store(work, opinion, lane, load(work, prior, lane) * 0)
                left = _back_off(rows, word, first, last, _AFFIX_DOUBT, entries, work, opinion)
                for lane in range(0, width, LANES):
                    odds = load(work, opinion, lane) / (load(work, prior, lane) + 1e-20) + (left + 1e-4)
                    store(work, guess, lane, load(work, guess, lane) + log(odds) * weight)
            best = row_max(work, guess)
            for lane in range(0, width, LANES):
                store(work, guess, lane, exp(load(work, guess, lane) - best) * load(work, prior, lane))
            normalise_row(work, guess)
        left = _back_off(rows, word, _WORD, _ENDING, _WORD_DOUBT, entries, probabilities, word)
        for lane in range(0, width, LANES):
            store(
                probabilities, word, lane, load(probabilities, word, lane) + load(work, source, lane) * left
            )
    return probabilities, frequency


@inlined
def _commonest_tag(slots: Keys, lower: np.uint64, starts: Ints, tags: Ints, counts: Floats) -> int:
    row = find(slots, _word_clue(lower))
    tag, most = -1, np.float32(0)
    for entry in range(starts[row], starts[row + 1]):
        if counts[entry] > most:
            tag, most = tags[entry], counts[entry]
    return tag


@kernel
def _summarise(
    probabilities: Floats,
    frequency: Ints,
    chars: NDArray[np.uint32],
    char_starts: Ints,
    slots: Keys,
    starts: Ints,
    tags: Ints,
    counts: Floats,
) -> tuple[Ints, Keys]:
    likeliest = np.zeros(len(frequency), np.int32)
    keys = np.ones((len(frequency), COLUMNS), np.uint64)
    beginnings = np.zeros(_LONGEST_PART + 1, np.uint64)
    endings = np.zeros(_LONGEST_PART + 1, np.uint64)
    for word in range(len(frequency)):
        best = row_max(probabilities, word)
        plausible = NO_KEY
        for tag in range(probabilities.shape[1] - 1, -1, -1):
            if probabilities[word, tag] >= best * np.float32(0.15):
                plausible = plausible * TEXT_BASE + np.uint64(tag + 1)
                if probabilities[word, tag] == best:
                    likeliest[word] = tag
        seen = frequency[word]
        keys[word, LIKELIEST] = likeliest[word] + 1
        keys[word, AMBIGUITY] = combine(plausible, seen > 0)
        level = (best > 0.6) + (best > 0.8) + (best > 0.95) + 4 * ((seen > 0) + (seen > 2))
        keys[word, CERTAINTY] = combine(likeliest[word], level)
        if seen >= _WELL_KNOWN:
            continue
        start, stop = char_starts[word], char_starts[word + 1] - 1
        longest = min(stop - start - 1, _LONGEST_PART)
        power = np.uint64(1)
        for length in range(1, longest + 1):
            beginnings[length] = beginnings[length - 1] * TEXT_BASE + np.uint64(chars[start + length - 1])
            endings[length] = endings[length - 1] + power * np.uint64(chars[stop - length])
            power *= TEXT_BASE
        for length in range(longest, _SHORTEST_PART - 1, -1):
            tag = _commonest_tag(slots, beginnings[length], starts, tags, counts)
            if tag >= 0:
                keys[word, STEM_TAG] = combine(tag, min(length, 5))
                keys[word, STEM_ENDING] = combine(tag, endings[min(stop - start - length, longest)])
                break
        for length in range(longest, _SHORTEST_PART - 1, -1):
            tag = _commonest_tag(slots, endings[length], starts, tags, counts)
            if tag >= 0:
                keys[word, HEAD_TAG] = combine(tag, min(length, 5))
                break
    return likeliest, keys
