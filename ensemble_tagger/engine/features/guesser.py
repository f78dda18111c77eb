"""The kernels that turn a lexicon's counts into P(tag | word), for known and unknown words."""

import numpy as np

from ensemble_tagger.engine.features.spelling import (
    CASE,
    FORM,
    LOWER,
    MAX_PREFIX,
    MAX_SUFFIX,
    PREFIX,
    SHAPE,
    SUFFIX,
)
from ensemble_tagger.engine.jit import Floats, Ints, Keys, inlined, kernel
from ensemble_tagger.engine.keys import NO_KEY, combine, find_all
from ensemble_tagger.engine.lanes import (
    LANES,
    exp,
    load,
    log,
    normalise_row,
    prefetch,
    row_max,
    spread,
    store,
)

# The clues to a word's tag, in groups. Within a group each clue is narrower than the one before it, and
# leaves to that one whatever share of the probability its own counts cannot claim (Witten-Bell smoothing).
WORD = 0  # the word in lower case, and as it is
ENDING = 2  # its case, then with the case: its shape, and ever longer suffixes
_BEGINNING = ENDING + 2 + MAX_SUFFIX  # ever longer prefixes
_ANALYSIS = _BEGINNING + MAX_PREFIX  # the language's tags for it, then those with its affix chain
_CLUES = _ANALYSIS + 2

# Columns of `Lexicon.summary`, which has a row for each clue.
FIRST, DISTINCT, TOTAL, COMMONEST = range(4)

# Columns of `Evidence.keys`.
LIKELIEST = 0  # the likeliest tag
AMBIGUITY = 1  # the plausible tags, and whether the word is known
CERTAINTY = 2  # the likeliest tag, how likely it is, and how common the word
COLUMNS = 3

_WELL_KNOWN = 20  # occurrences after which a word's affixes add nothing
_PLAUSIBLE = np.float32(0.15)  # of the likeliest tag's probability
_NEGLIGIBLE = np.float32(0.01)
_WORD_DOUBT = np.float32(0.7)
# For suffixes, prefixes and analyses: their clues, how slowly counts earn trust, and the power of their odds.
_GROUP_STARTS = (ENDING, _BEGINNING, _ANALYSIS, _CLUES)
_GROUP_DOUBTS = (4.0, 2.0, 3.0)
_GROUP_WEIGHTS = (0.95, 0.75, 0.7)


@kernel
def list_clues(letters: Keys, analyses: Keys) -> Keys:
    clues = np.zeros((len(letters), _CLUES), np.uint64)
    for word in range(len(letters)):
        case = letters[word, CASE]
        clues[word, WORD] = combine(WORD, letters[word, LOWER])
        clues[word, WORD + 1] = combine(WORD + 1, letters[word, FORM])
        clues[word, ENDING] = combine(ENDING, case)
        clues[word, ENDING + 1] = combine(clues[word, ENDING], letters[word, SHAPE])
        for length in range(1, MAX_SUFFIX + 1):
            suffix = letters[word, SUFFIX + length]
            clues[word, ENDING + 1 + length] = combine(case, suffix) if suffix else NO_KEY
        for length in range(1, MAX_PREFIX + 1):
            prefix = letters[word, PREFIX + length]
            clues[word, _BEGINNING - 1 + length] = combine(_BEGINNING, prefix) if prefix else NO_KEY
        if analyses[word, 0]:
            clues[word, _ANALYSIS] = combine(_ANALYSIS, analyses[word, 0])
            clues[word, _ANALYSIS + 1] = combine(analyses[word, 0], analyses[word, 2])
    return clues


@inlined
def _back_off(
    rows: Ints,
    word: int,
    first: int,
    last: int,
    doubt: np.float32,
    summary: Ints,
    entries: Ints,
    out: Floats,
    at: int,
) -> np.float32:
    """Add a group of clues to row `at` of `out`. Returns the probability left over."""
    left = np.float32(1)
    for clue in range(last - 1, first - 1, -1):
        row = np.uint64(rows[word, clue])
        distinct, total = summary[row, DISTINCT], np.float32(summary[row, TOTAL])
        if distinct:
            unseen = doubt * np.float32(distinct)
            left /= total + unseen
            if distinct == 1:
                out[at, np.uint64(summary[row, COMMONEST])] += left * total
            else:
                for entry in range(np.uint64(summary[row, FIRST]), np.uint64(summary[row, FIRST] + distinct)):
                    out[at, np.uint64(entries[entry, 0])] += left * np.float32(entries[entry, 1])
            left *= unseen
            if left < _NEGLIGIBLE:  # the broad clues have the most entries, and would change little
                break
    return left


@kernel
def _estimate(rows: Ints, summary: Ints, entries: Ints, prior: Floats) -> tuple[Floats, Ints]:
    """P(tag | word) and the word's frequency, from the rows of its clues.

    Suffixes, prefixes and analyses each give odds against the prior, and the odds are multiplied.
    """
    width = prior.shape[1]
    probabilities = np.zeros((len(rows), width), np.float32)
    frequency = np.empty(len(rows), np.int32)
    opinion, guess = np.zeros((1, width), np.float32), np.empty((1, width), np.float32)
    for word in range(len(rows)):
        for clue in range(_CLUES):
            prefetch(summary, rows[min(word + 2, len(rows) - 1), clue])
        frequency[word] = summary[rows[word, WORD], TOTAL]
        for lane in range(0, width, LANES):
            store(guess, 0, lane, spread(0.0))
        for group in range(3 if frequency[word] < _WELL_KNOWN else 0):
            first, last, doubt = (
                _GROUP_STARTS[group],
                _GROUP_STARTS[group + 1],
                np.float32(_GROUP_DOUBTS[group]),
            )
            if rows[word, first] == 0:
                continue
            left = _back_off(rows, word, first, last, doubt, summary, entries, opinion, 0)
            for lane in range(0, width, LANES):
                odds = load(opinion, 0, lane) / (load(prior, 0, lane) + 1e-20) + (left + np.float32(1e-4))
                store(guess, 0, lane, load(guess, 0, lane) + log(odds) * _GROUP_WEIGHTS[group])
                store(opinion, 0, lane, spread(0.0))
        best = row_max(guess, 0)
        for lane in range(0, width, LANES):
            store(guess, 0, lane, exp(load(guess, 0, lane) - best) * load(prior, 0, lane))
        normalise_row(guess, 0)
        left = _back_off(rows, word, WORD, ENDING, _WORD_DOUBT, summary, entries, probabilities, word)
        for lane in range(0, width, LANES):
            store(probabilities, word, lane, load(probabilities, word, lane) + load(guess, 0, lane) * left)
    return probabilities, frequency


@kernel
def _describe(probabilities: Floats, frequency: Ints) -> tuple[Ints, Keys]:
    """Each word's likeliest tag, and the keys that sum up its probabilities."""
    likeliest = np.zeros(len(frequency), np.int32)
    keys = np.empty((len(frequency), COLUMNS), np.uint64)
    for word in range(len(frequency)):
        best, seen = row_max(probabilities, word), frequency[word]
        least = best * _PLAUSIBLE
        plausible, top = NO_KEY, 0
        for tag in range(probabilities.shape[1] - 1, -1, -1):
            share = probabilities[word, tag]
            plausible += np.uint64(share >= least) * combine(0, tag)
            top = tag if share == best else top
        likeliest[word] = top
        keys[word, LIKELIEST] = top + 1
        keys[word, AMBIGUITY] = combine(plausible, seen > 0)
        level = (best > 0.6) + (best > 0.8) + (best > 0.95) + 4 * ((seen > 0) + (seen > 2))
        keys[word, CERTAINTY] = combine(top, level)
    return likeliest, keys


@kernel
def weigh(
    letters: Keys, analyses: Keys, slots: Keys, summary: Ints, entries: Ints, prior: Floats
) -> tuple[Floats, Ints, Ints, Keys]:
    """The fields of `Evidence`."""
    rows = find_all(slots, list_clues(letters, analyses).ravel()).reshape(len(letters), _CLUES)
    probabilities, frequency = _estimate(rows, summary, entries, prior)
    likeliest, keys = _describe(probabilities, frequency)
    return probabilities, likeliest, frequency, keys
