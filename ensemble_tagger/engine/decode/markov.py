"""Viterbi and forward-backward for a trigram model, over each word's few plausible tags."""

from typing import Any, NamedTuple

import numpy as np

from ensemble_tagger.engine.features.shortlist import plausible_tags
from ensemble_tagger.engine.jit import Floats, Ints, inlined, kernel
from ensemble_tagger.engine.lanes import (
    LANES,
    lane_max,
    lane_sum,
    larger,
    list_lane,
    load,
    pick,
    spread,
    store,
)

_MOST_CANDIDATES = 16
_PLACE_BITS = 8  # while states are being listed, one number holds both their places


class Trigrams(NamedTuple):
    """P(tag | two before) is `table[context[first, second], tag]`. The last id is a sentence's edge."""

    context: Ints
    table: Floats


class Candidates(NamedTuple):
    """Token `i` may take the first `counts[r]` tags of `columns[r]`, where `r = rows[i]`."""

    rows: Ints
    columns: Ints
    counts: Ints
    emissions: Floats  # for each of those tags, P(word | tag) times any constant; 0 for padding

    @classmethod
    def of(cls, lexical: Floats, rows: Ints, prior: Floats, beam: float) -> "Candidates":
        """The tags over a `beam` share of the best, in each row of P(tag | word)."""
        columns, counts, probabilities = plausible_tags(lexical, beam, _MOST_CANDIDATES)
        return cls(rows, columns, counts, emissions(probabilities, columns, counts, prior))


class Lattice(NamedTuple):
    """The states of token `t` are `first[t]` up to `first[t + 1]`. State 0 stands before every sentence.

    A state is a pair of tags. Those that the beam drops are never stored.
    """

    first: Ints
    forward: Floats
    before: Ints  # the place of its first tag among the candidates of the token before
    place: Ints  # that of its second tag, among this token's
    row: Ints  # the row of `Trigrams.table` that gives the next tag


@kernel
def emissions(probabilities: Floats, columns: Ints, counts: Ints, prior: Floats) -> Floats:
    weights, priors = np.zeros_like(probabilities), prior.reshape(1, -1)
    for row in range(len(counts)):
        for lane in range(0, counts[row], LANES):
            store(weights, row, lane, load(probabilities, row, lane) / pick(priors, 0, columns, row, lane))
    return weights


@kernel
def best_path(offsets: Ints, candidates: Candidates, model: Trigrams, beam: float) -> Ints:
    return _trace_back(offsets, candidates, model, _forward(offsets, candidates, model, beam, np.bool_(True)))


@kernel
def marginals(offsets: Ints, candidates: Candidates, model: Trigrams, beam: float, width: int) -> Floats:
    """Each token's probabilities: in rows of the whole tagset that are `width` wide; with 0, by place."""
    lattice = _forward(offsets, candidates, model, beam, np.bool_(False))
    return _backward(offsets, candidates, model, lattice, width)


@kernel
def _forward(
    offsets: Ints, candidates: Candidates, model: Trigrams, beam: float, best_only: bool | np.bool_
) -> Lattice:
    rows, counts, width = candidates.rows, candidates.counts, candidates.columns.shape[1]
    capacity = 1 + LANES
    for token in range(len(rows)):
        capacity += counts[rows[token]] * counts[rows[token - 1]]
    lattice = Lattice(
        np.ones(len(rows) + 1, np.int32),
        np.empty(capacity, np.float32),
        np.empty(capacity, np.int32),
        np.empty(capacity, np.int32),
        np.empty(capacity, np.int32),
    )
    edge = len(model.context) - 1
    lattice.forward[0], lattice.place[0], lattice.row[0] = 1, 0, model.context[edge, edge]
    pairs = np.zeros((width, width), np.float32)
    for sentence in range(len(offsets) - 1):
        for token in range(offsets[sentence], offsets[sentence + 1]):
            _advance(token, token == offsets[sentence], candidates, model, beam, best_only, pairs, lattice)
    return lattice


@inlined
def _advance(
    token: int,
    opens: bool,
    candidates: Candidates,
    model: Trigrams,
    beam: float,
    best_only: bool | np.bool_,
    pairs: Floats,
    lattice: Lattice,
) -> None:
    """Add a token's states. `pairs` is room for their weights, by the two places, and is left all 0."""
    rows, columns, counts, weights = candidates
    first, forward, before, place, row = lattice
    word: Any = np.uint32(rows[token])  # unsigned indices spare Numba's check for negative ones
    earlier = np.uint32(rows[token - (not opens)])
    start, earlier_count = np.uint64(first[token]), 1 if opens else counts[earlier]
    low, high = (np.uint64(0), np.uint64(1)) if opens else (np.uint64(first[token - 1]), start)
    best = spread(0.0)
    for lane in range(0, counts[word], LANES):
        for state in range(low, high):
            step = pick(model.table, row[state], columns, word, lane) * forward[state]
            step *= load(weights, word, lane)
            other = load(pairs, place[state], lane)
            merged = larger(other, step) if best_only else other + step
            store(pairs, place[state], lane, merged)
            best = larger(best, merged)
    top, count = lane_max(best), int(np.int64(start))
    least = np.float32(top * beam)
    for lane in range(0, counts[word], LANES):
        for at in range(earlier_count):
            count = list_lane(load(pairs, at, lane), least, at << _PLACE_BITS | lane, place, count)
    if count == np.int64(start):  # every weight is 0, as only a damaged model allows
        place[start], count = 0, count + 1
    for state in range(start, np.uint64(count)):
        last, own = np.uint32(place[state] >> _PLACE_BITS), np.uint32(place[state] & (1 << _PLACE_BITS) - 1)
        forward[state], before[state], place[state] = pairs[last, own] / top, last, own
        tag = len(model.context) - 1 if opens else columns[earlier, last]
        row[state] = model.context[np.uint32(tag), np.uint32(columns[word, own])]
    for lane in range(0, counts[word], LANES):
        for at in range(earlier_count):
            store(pairs, at, lane, spread(0.0))
    first[token + 1] = count


@kernel
def _trace_back(offsets: Ints, candidates: Candidates, model: Trigrams, lattice: Lattice) -> Ints:
    first, forward, before, place, row = lattice
    rows, columns, table = candidates.rows, candidates.columns, model.table
    path = np.empty(len(rows), np.int32)
    for sentence in range(len(offsets) - 1):
        following, wanted = len(model.context) - 1, -1
        for token in range(offsets[sentence + 1] - 1, offsets[sentence] - 1, -1):
            chosen, best = np.uint64(first[token]), np.float32(-1)
            for state in range(chosen, np.uint64(first[token + 1])):
                weight = forward[state] * table[np.uint32(row[state]), np.uint32(following)]
                better = (weight > best) & ((wanted < 0) | (place[state] == wanted))
                chosen, best = np.uint64(state) if better else chosen, weight if better else best
            following, wanted = columns[rows[token], place[chosen]], before[chosen]
            path[token] = following
    return path


@kernel
def _backward(offsets: Ints, candidates: Candidates, model: Trigrams, lattice: Lattice, width: int) -> Floats:
    rows, columns, counts, weights = candidates
    first, forward, before, place, row = lattice
    table, places = model.table, columns.shape[1]
    result = np.zeros((len(rows), width or places), np.float32)
    backward = np.empty(first[-1], np.float32)
    arriving = np.zeros((places, places), np.float32)  # the next token's states' weights, by the two places
    for sentence in range(len(offsets) - 1):
        start, stop = offsets[sentence], offsets[sentence + 1]
        for token in range(stop - 1, start - 1, -1):
            last, total = token == stop - 1, np.float32(1e-36)
            word = np.uint32(rows[token])
            later: Any = np.uint32(rows[token + (not last)])
            low, high = np.uint64(first[token]), np.uint64(first[token + 1])
            for state in range(low, high):
                onward = spread(0.0)
                for lane in range(0, counts[later], LANES):
                    onward += pick(table, row[state], columns, later, lane) * load(
                        arriving, place[state], lane
                    )
                backward[state] = table[row[state], -1] if last else lane_sum(onward)
                total += forward[state] * backward[state]
            for lane in range(0, counts[later], LANES):
                for at in range(counts[word]):
                    store(arriving, at, lane, spread(0.0))
            scale, goes_on = np.float32(1) / total, np.float32(token > start)
            for state in range(low, high):
                own, weight = np.uint32(place[state]), backward[state] * scale
                result[token, np.uint32(columns[word, own]) if width else own] += forward[state] * weight
                arriving[np.uint32(before[state]), own] = weight * weights[word, own] * goes_on
    return result
