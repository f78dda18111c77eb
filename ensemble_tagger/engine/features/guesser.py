"""The kernels that turn a lexicon's counts into P(tag | word), for known and unknown words."""

from typing import NamedTuple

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
    lane_sum,
    list_above,
    load,
    log,
    padded,
    prefetch,
    row_max,
    spread,
    store,
)

# A clue is something about a word that hints at its tag, such as a suffix. Clues come in groups.
# Within a group each clue is narrower than the one before it, and leaves to that one whatever share of the
# probability its own counts cannot claim (Witten-Bell smoothing).
WORD = 0  # the word in lower case, and as it is
ENDING = 2  # its case, then with the case: its shape, and ever longer suffixes
_BEGINNING = ENDING + 2 + MAX_SUFFIX  # ever longer prefixes
_ANALYSIS = _BEGINNING + MAX_PREFIX  # the language's tags for it, then those with its affix chain
_CLUES = _ANALYSIS + 2

# Columns of `Counts.summary`.
_FIRST, _DISTINCT, _TOTAL, _VECTOR = range(4)
_INVERSE = 1  # a row of `Counts.prior`

# Columns of `Evidence.keys`.
LIKELIEST = 0  # the likeliest tag
AMBIGUITY = 1  # the plausible tags, and whether the word is known
CERTAINTY = 2  # the likeliest tag, how likely it is, and how common the word
COLUMNS = 3

_BLOCK_CELLS = 512  # the probabilities that are worked on at one time
_SHORT_ROW = 48  # tags; adding such a row costs less than deciding whether to
_WELL_KNOWN = 20  # occurrences after which a word's affixes add nothing
_PLAUSIBLE = np.float32(0.15)  # of the likeliest tag's probability
_NEGLIGIBLE = np.float32(0.01)
# For the word, suffixes, prefixes and analyses: their clues, how slowly counts earn trust, and the power of
# their odds.
_GROUP_STARTS = np.array([WORD, ENDING, _BEGINNING, _ANALYSIS, _CLUES], np.uint64)
_GROUP_DOUBTS = np.array([0.7, 4.0, 2.0, 3.0], np.float32)
_GROUP_WEIGHTS = np.array([1, 0.95, 0.75, 0.7], np.float32)
_GROUPS = len(_GROUP_DOUBTS)


class Counts(NamedTuple):
    """How often each clue came with each tag, laid out for the kernel.

    `summary` has a row for each clue: its first entry, its number of distinct tags, their total count, and
    its row in `vectors`, which holds each tag's share of that total. A clue has row 0 if its tags are so few
    of a large tagset that it is quicker to read its `entries`, (tag, count), one by one.
    """

    summary: Ints
    entries: Ints
    vectors: Floats
    prior: Floats  # P(tag), then its inverse

    @classmethod
    def of(cls, starts: Ints, entries: Ints, prior: Floats) -> "Counts":
        prior = padded(np.stack([prior, 1 / prior]))
        width, distinct = prior.shape[1], np.diff(starts)
        totals = np.diff(np.append(0, entries[:, 1].cumsum())[starts])
        whole = distinct > (width // LANES if width > _SHORT_ROW else 1)
        rows = np.cumsum(whole) * whole
        vectors = np.zeros((whole.sum() + 1, width), np.float32)
        clues, chosen = np.repeat(np.flatnonzero(whole), distinct[whole]), entries[np.repeat(whole, distinct)]
        vectors[rows[clues], chosen[:, 0]] = chosen[:, 1] / np.maximum(totals[clues], 1)
        if width <= _SHORT_ROW:  # clues with one tag share a row for that tag
            rows[distinct == 1] = len(vectors) + entries[starts[:-1][distinct == 1], 0]
            vectors = np.vstack([vectors, np.eye(width, dtype=np.float32)])
        summary = np.column_stack([starts[:-1], distinct, totals, rows]).astype(np.int32)
        return cls(summary, entries, vectors, prior)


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
def _back_off(rows: Ints, word: int, group: int, counts: Counts, out: Floats, at: int) -> np.float32:
    """Add a group's clues to `out[at]`, from the narrowest. Gives the probability that is left over."""
    summary, entries, vectors, _ = counts
    first, last, left = _GROUP_STARTS[group], _GROUP_STARTS[group + 1], np.float32(1)
    for step in range(last - first):
        row = np.uint32(rows[word, last - np.uint64(1) - step])
        distinct, total = summary[row, _DISTINCT], np.float32(summary[row, _TOTAL])
        if distinct:
            unseen = _GROUP_DOUBTS[group] * np.float32(distinct)
            scale = np.float32(1) / (total + unseen)
            share, vector, start = left * scale, summary[row, _VECTOR], np.uint64(summary[row, _FIRST])
            if vector:
                for lane in range(0, out.shape[1], LANES):
                    store(out, at, lane, load(out, at, lane) + load(vectors, vector, lane) * (share * total))
            else:
                for entry in range(start, start + np.uint64(distinct)):
                    out[at, np.uint32(entries[entry, 0])] += share * np.float32(entries[entry, 1])
            left *= unseen * scale
            if left < _NEGLIGIBLE:  # broader clues would change little
                break
    return left


@inlined
def _estimate(
    rows: Ints, frequency: Ints, counts: Counts, probabilities: Floats, opinions: Floats, left: Floats
) -> None:
    """Write P(tag | word) for a block of words. `opinions`, which is left all 0, and `left` are room to work.

    A word's own counts leave some share to a guess. For that, suffixes, prefixes and analyses each give odds
    against the prior, and the odds are multiplied. Each step is done for all the words before the next, so
    that the processor has other work while it waits for a result.
    """
    width, prior = probabilities.shape[1], counts.prior
    for group in range(1, _GROUPS):
        for word in range(len(rows)):
            has_clues = frequency[word] < _WELL_KNOWN and rows[word, _GROUP_STARTS[group]] != 0
            left[word] = _back_off(rows, word, group, counts, opinions, word) if has_clues else -1
        for word in range(len(rows)):
            least, weight = left[word] + np.float32(1e-4), _GROUP_WEIGHTS[group]
            for lane in range(0, width if least > 0 else 0, LANES):
                odds = load(opinions, word, lane) * load(prior, _INVERSE, lane) + least
                store(probabilities, word, lane, load(probabilities, word, lane) + log(odds) * weight)
                store(opinions, word, lane, spread(0.0))
    for word in range(len(rows)):
        total = spread(1e-36)
        for lane in range(0, width, LANES):
            guess = exp(load(probabilities, word, lane)) * load(prior, 0, lane)
            store(probabilities, word, lane, guess)
            total += guess
        left[word] = np.float32(1) / lane_sum(total)
    for word in range(len(rows)):
        scale = left[word] * _back_off(rows, word, 0, counts, opinions, word)
        for lane in range(0, width, LANES):
            store(
                probabilities,
                word,
                lane,
                load(opinions, word, lane) + load(probabilities, word, lane) * scale,
            )
            store(opinions, word, lane, spread(0.0))


@inlined
def _describe(probabilities: Floats, word: int, seen: int, plausible: Ints, keys: Keys) -> int:
    """Write the keys that sum up a word's probabilities, and give its likeliest tag."""
    best, ambiguity, top = row_max(probabilities, word), NO_KEY, 0
    for entry in range(list_above(probabilities, word, best * _PLAUSIBLE, plausible, 0) - 1, -1, -1):
        tag = plausible[np.uint64(entry)]
        ambiguity += combine(0, tag)
        top = tag if probabilities[word, np.uint32(tag)] == best else top
    keys[word, LIKELIEST] = top + 1
    keys[word, AMBIGUITY] = combine(ambiguity, seen > 0)
    level = (best > 0.6) + (best > 0.8) + (best > 0.95) + 4 * ((seen > 0) + (seen > 2))
    keys[word, CERTAINTY] = combine(top, level)
    return top


@kernel
def weigh(letters: Keys, analyses: Keys, slots: Keys, counts: Counts) -> tuple[Floats, Ints, Ints, Keys]:
    """The fields of `Evidence`. `slots` gives a clue's row in `counts`."""
    rows = find_all(slots, list_clues(letters, analyses).ravel()).reshape(len(letters), _CLUES)
    words, width, summary = len(rows), counts.prior.shape[1], counts.summary
    probabilities, keys = np.empty((words, width), np.float32), np.empty((words, COLUMNS), np.uint64)
    likeliest, frequency = np.empty(words, np.int32), np.empty(words, np.int32)
    size = max(1, _BLOCK_CELLS // width)
    opinions, left = np.zeros((size, width), np.float32), np.empty(size, np.float32)
    plausible = np.empty(width + LANES, np.int32)
    for start in range(0, words, size):
        stop = min(start + size, words)
        for word in range(start, stop):
            for clue in range(_CLUES):
                prefetch(summary, rows[word, clue])
            frequency[word] = summary[rows[word, WORD], _TOTAL]
            for lane in range(0, width, LANES):
                store(probabilities, word, lane, spread(0.0))
        _estimate(rows[start:stop], frequency[start:stop], counts, probabilities[start:stop], opinions, left)
        for word in range(start, stop):
            likeliest[word] = _describe(probabilities, word, frequency[word], plausible, keys)
    return probabilities, likeliest, frequency, keys
