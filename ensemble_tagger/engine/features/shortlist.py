"""The few tags that the lexicon finds plausible for a word, so that work need not grow with the tagset.

With a large tagset, a token's row of scores has a place for each of those tags, and none for the others.
"""

from typing import NamedTuple

import numpy as np

from ensemble_tagger.engine.batch import Batch
from ensemble_tagger.engine.decode.chain import highest
from ensemble_tagger.engine.features.lexicon import Lexicon
from ensemble_tagger.engine.jit import Floats, Ints, inlined, kernel
from ensemble_tagger.engine.lanes import (
    IMPOSSIBLE,
    LANES,
    if_above,
    lane_sum,
    list_above,
    load,
    log,
    pick,
    row_max,
    spread,
    store,
)

LARGE_TAGSET = 64  # up to this many tags, scoring them all is as quick as choosing among them
_LENGTH = 32
_LEAST_ODDS = 3e-5  # against the word's likeliest tag
_LEXICON_WEIGHT = 0.3  # of the lexicon's log probability, in a tag's first score
_UNSEEN = np.float32(1e-9)  # for a tag that the caller allows and the lexicon does not
_LEAST_PROBABILITY = np.float32(1e-16)
_LOWEST_RAISED_BAR, _HIGHEST_BAR = 1e-4, 0.999  # as odds against the likeliest tag
_MOST_DOUBLINGS = 15  # enough to go from the one to the other
_PLACES = np.arange(LANES, dtype=np.float32)[None]


class Shortlist(NamedTuple):
    """Token `i` may take the first `counts[i]` tags of `columns[i]`. As padding, the first repeats."""

    columns: Ints
    counts: Ints
    probabilities: Floats  # the lexicon's, for those tags; 0 for padding
    lexical: Floats  # token `i` has row `rows[i]` of these probabilities, for the whole tagset
    rows: Ints

    @classmethod
    def of(cls, lexical: Floats, rows: Ints) -> "Shortlist":
        columns, counts, shares = plausible_tags(lexical, _LEAST_ODDS, _LENGTH)
        return cls(columns.take(rows, axis=0), counts.take(rows), shares.take(rows, axis=0), lexical, rows)

    def scores(self, weight: float = _LEXICON_WEIGHT) -> Floats:
        """What scores start at: `weight` times the lexicon's log probability; `IMPOSSIBLE` for padding."""
        return _scores(self.probabilities, weight)

    def likeliest(self, values: Floats) -> Ints:
        """The tag with the highest value in each token's row."""
        tags: Ints = self.columns[np.arange(len(values)), highest(values)]
        return tags

    def narrow(self, values: Floats) -> Floats:
        """The listed tags' part of each token's row for the whole tagset."""
        return _narrow(values, self.columns, self.probabilities)

    def widen(self, probabilities: Floats, shortened: "Shortlist | None" = None) -> Floats:
        """Rows for the whole tagset, from those for this list or a `shortened` one.

        Tags that are not on this list keep the share that the lexicon gives them.
        """
        given = shortened or self
        return _widen(probabilities, given.columns, given.counts, self)

    def shortened(self, probabilities: Floats, least_odds: float) -> tuple["Shortlist", Floats]:
        """A list one lane long, of the tags that these probabilities favour, and their part of them."""
        places, counts, kept = plausible_tags(probabilities, least_odds, LANES)
        columns, lexical = _chosen(self.columns, self.probabilities, places, kept)
        return self._replace(columns=columns, counts=counts, probabilities=lexical), kept

    def including(self, gold: Ints) -> tuple["Shortlist", Ints]:
        """For training: a copy that lists each token's right tag, and that tag's place."""
        columns, counts, probabilities = self.columns.copy(), self.counts.copy(), self.probabilities.copy()
        missing = np.flatnonzero((gold >= 0) & (columns != gold[:, None]).all(axis=1))
        counts[missing] = np.minimum(counts[missing] + 1, columns.shape[1])
        added, listed = (missing, counts[missing] - 1), probabilities[missing]
        columns[added], probabilities[added] = gold[missing], listed.min(axis=1, where=listed > 0, initial=1)
        places = (columns == gold[:, None]).argmax(axis=1).astype(np.int32)
        return self._replace(columns=columns, counts=counts, probabilities=probabilities), places


def shortlist(batch: Batch, lexicon: Lexicon) -> Shortlist:
    """Made once for all members with this lexicon. It lists only tags that the caller allows."""
    return batch.derived(
        (lexicon.key, "shortlist"),
        lambda: Shortlist.of(*allowed_rows(batch, lexicon.evidence(batch).probabilities, batch.ids)),
    )


def allowed_rows(batch: Batch, probabilities: Floats, rows: Ints) -> tuple[Floats, Ints]:
    """Probabilities and each token's row in them, less the tags that the caller has ruled out."""
    if batch.allowed is None:
        return probabilities, rows
    return (probabilities[rows] + _UNSEEN) * batch.allowed, np.arange(len(batch), dtype=np.int32)


@inlined
def _count_above(probabilities: Floats, row: int, least: np.float32) -> np.float32:
    even = odd = spread(0.0)  # two sums do not wait for each other
    for lane in range(0, probabilities.shape[1], LANES):
        even, odd = odd, even + if_above(load(probabilities, row, lane), least, 1.0)
    count: np.float32 = lane_sum(even + odd)
    return count


@inlined
def _raised_bar(
    probabilities: Floats, row: int, best: np.float32, least: np.float32, most: int
) -> np.float32:
    """The first doubling of `least` that no more than `most` tags pass, found by bisection."""
    first, highest = max(least * 2, best * _LOWEST_RAISED_BAR), best * _HIGHEST_BAR
    low, high = 0, _MOST_DOUBLINGS
    while low < high:
        middle = (low + high) >> 1
        too_many = _count_above(probabilities, row, np.float32(min(first * (1 << middle), highest))) > most
        low, high = middle + 1 if too_many else low, high if too_many else middle
    return np.float32(min(first * (1 << low), highest))


@kernel
def plausible_tags(probabilities: Floats, least_odds: float, most: int) -> tuple[Ints, Ints, Floats]:
    """Each row's tags that are over `least_odds` times as likely as its best, their count and probabilities.

    That bar is doubled until no more than `most`, a multiple of `LANES`, pass it. Every row has a tag.
    """
    columns, counts = np.empty((len(probabilities), most), np.int32), np.empty(len(probabilities), np.int32)
    shares = np.empty(columns.shape, np.float32)
    tags = np.empty(probabilities.shape[1] + most, np.int32)
    for row in range(len(probabilities)):
        best = row_max(probabilities, row)
        least = np.float32(best * least_odds)
        if probabilities.shape[1] > most and _count_above(probabilities, row, least) > most:
            least = _raised_bar(probabilities, row, best, least, most)
        count = list_above(probabilities, row, least, tags, 0)
        if count == 0:  # a row of zeros
            tags[0], count = 0, 1
        counts[row], first = min(count, most), tags[0]
        for place in range(most):
            columns[row, place] = tags[place] if place < count else first
        for lane in range(0, most, LANES):
            if lane < count:
                found = pick(probabilities, row, columns, row, lane) + _LEAST_PROBABILITY
                store(shares, row, lane, if_above(count - lane, load(_PLACES, 0, 0), found))
            else:
                store(shares, row, lane, spread(0.0))
    return columns, counts, shares


@kernel
def _scores(probabilities: Floats, weight: float) -> Floats:
    scores = np.empty_like(probabilities)
    for token in range(len(scores)):
        for lane in range(0, scores.shape[1], LANES):
            shares = load(probabilities, token, lane)
            padding = if_above(1e-30, shares, IMPOSSIBLE)
            store(scores, token, lane, if_above(shares, 0.0, log(shares) * weight) + padding)
    return scores


@kernel
def _narrow(values: Floats, columns: Ints, listed: Floats) -> Floats:
    narrow = np.empty_like(listed)
    for token in range(len(columns)):
        for lane in range(0, columns.shape[1], LANES):
            found = pick(values, token, columns, token, lane)
            store(narrow, token, lane, if_above(load(listed, token, lane), 0.0, found))
    return narrow


@kernel
def _chosen(columns: Ints, probabilities: Floats, places: Ints, kept: Floats) -> tuple[Ints, Floats]:
    chosen = np.empty_like(places)
    for token in range(len(places)):
        for place in range(places.shape[1]):
            chosen[token, place] = columns[token, np.uint32(places[token, place])]
    return chosen, _narrow(probabilities, places, kept)


@kernel
def _widen(probabilities: Floats, columns: Ints, counts: Ints, listed: Shortlist) -> Floats:
    lexical, rows = listed.lexical, listed.rows
    wide = np.empty((len(rows), lexical.shape[1]), np.float32)
    for token in range(len(rows)):
        for lane in range(0, lexical.shape[1], LANES):
            store(wide, token, lane, load(lexical, rows[token], lane))
        share = np.float32(0)
        for place in range(listed.counts[token]):
            share += listed.probabilities[token, place]
            wide[token, listed.columns[token, place]] = 0
        for place in range(counts[token]):
            wide[token, columns[token, place]] = probabilities[token, place] * share
    return wide
