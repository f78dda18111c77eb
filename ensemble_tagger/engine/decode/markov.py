"""Viterbi and forward-backward for a trigram model, over each word's few plausible tags."""

from typing import NamedTuple

import numpy as np

from ensemble_tagger.engine.jit import Floats, Ints, kernel
from ensemble_tagger.engine.lanes import row_max

_MOST_CANDIDATES = 16


class Trigrams(NamedTuple):
    """P(tag | two before) is `table[context[first, second], tag]`. The last id is a sentence's edge."""

    context: Ints
    table: Floats


@kernel
def candidates(probabilities: Floats, prior: Floats, beam: float) -> tuple[Ints, Ints, Floats]:
    """For each row of P(tag | word): where its run starts, its plausible tags, and their emission weights."""
    starts = np.zeros(len(probabilities) + 1, np.int32)
    tags = np.empty(len(probabilities) * _MOST_CANDIDATES + len(prior), np.int32)
    weights = np.empty(len(tags), np.float32)
    for word in range(len(probabilities)):
        best = row_max(probabilities, word)
        start, least = starts[word], np.float32(best * beam)
        for _ in range(30):
            stop = start
            for tag in range(len(prior)):
                tags[stop] = tag
                stop += probabilities[word, tag] > least
            if stop - start <= _MOST_CANDIDATES:
                break
            least = np.float32(min(max(least * 2, best * 1e-4), best * 0.999))
        if stop == start:
            tags[stop] = np.argmax(probabilities[word, : len(prior)])
            stop += 1
        starts[word + 1] = min(stop, start + _MOST_CANDIDATES)
        for entry in range(start, starts[word + 1]):
            weights[entry] = probabilities[word, tags[entry]] / prior[tags[entry]] + np.float32(1e-12)
    return starts, tags, weights


@kernel
def _forward(
    ids: Ints,
    offsets: Ints,
    starts: Ints,
    tags: Ints,
    weights: Floats,
    context: Ints,
    table: Floats,
    beam: float,
    best_only: bool | np.bool_,
) -> tuple[Ints, Floats, Ints, Ints, Ints]:
    """Build the lattice. The states of token `t` are `first[t]` up to `first[t + 1]`.

    A state is a pair of tags. It has a forward weight, its own place among the token's candidates, and the
    row of `table` that gives the next tag. The states that the beam drops are never stored.
    """
    edge = len(context) - 1
    capacity = 1
    for token in range(len(ids)):
        capacity += (starts[ids[token] + 1] - starts[ids[token]]) * (
            starts[ids[token - 1] + 1] - starts[ids[token - 1]]
        )
    first = np.zeros(len(ids) + 1, np.int32)
    forward = np.empty(capacity, np.float32)
    before = np.empty(capacity, np.int32)
    place = np.empty(capacity, np.int32)
    row = np.empty(capacity, np.int32)
    for sentence in range(len(offsets) - 1):
        for token in range(offsets[sentence], offsets[sentence + 1]):
            low, high = starts[ids[token]], starts[ids[token] + 1]
            state, best = first[token], np.float32(0)
            for candidate in range(low, high):
                tag = tags[candidate]
                if token == offsets[sentence]:
                    forward[state] = table[context[edge, edge], tag] * weights[candidate]
                    before[state], place[state], row[state] = -1, candidate, context[edge, tag]
                    best = max(best, forward[state])
                    state += 1
                    continue
                # States that end in the same tag lie together, and merge into one new state.
                weight = np.float32(0)
                for earlier in range(first[token - 1], first[token]):
                    step = forward[earlier] * table[row[earlier], tag]
                    weight = max(weight, step) if best_only else weight + step
                    if earlier + 1 == first[token] or place[earlier + 1] != place[earlier]:
                        forward[state] = weight * weights[candidate]
                        before[state], place[state] = place[earlier], candidate
                        row[state] = context[tags[place[earlier]], tag]
                        best = max(best, forward[state])
                        state += 1
                        weight = np.float32(0)
            kept, scale = first[token], np.float32(1) / best
            for old in range(first[token], state):
                weight = forward[old] * scale
                forward[kept], before[kept], place[kept], row[kept] = (
                    weight,
                    before[old],
                    place[old],
                    row[old],
                )
                kept += not weight < beam
            first[token + 1] = kept
    return first, forward, before, place, row


@kernel
def best_path(
    ids: Ints,
    offsets: Ints,
    starts: Ints,
    tags: Ints,
    weights: Floats,
    context: Ints,
    table: Floats,
    beam: float,
) -> Ints:
    first, forward, before, place, row = _forward(
        ids, offsets, starts, tags, weights, context, table, beam, np.bool_(True)
    )
    path = np.empty(len(ids), np.int32)
    for sentence in range(len(offsets) - 1):
        following, wanted = len(context) - 1, -1
        for token in range(offsets[sentence + 1] - 1, offsets[sentence] - 1, -1):
            chosen, best = first[token], np.float32(-1)
            for state in range(first[token], first[token + 1]):
                weight = forward[state] * table[row[state], following]
                if weight > best and (wanted < 0 or place[state] == wanted):
                    chosen, best = state, weight
            following, wanted = tags[place[chosen]], before[chosen]
            path[token] = following
    return path


@kernel
def marginals(
    width: int,
    ids: Ints,
    offsets: Ints,
    starts: Ints,
    tags: Ints,
    weights: Floats,
    context: Ints,
    table: Floats,
    beam: float,
) -> Floats:
    first, forward, before, place, row = _forward(
        ids, offsets, starts, tags, weights, context, table, beam, np.bool_(False)
    )
    result = np.zeros((len(ids), width), np.float32)
    backward = np.empty(first[-1], np.float32)
    for sentence in range(len(offsets) - 1):
        last = offsets[sentence + 1] - 1
        for token in range(last, offsets[sentence] - 1, -1):
            total = np.float32(1e-36)
            for state in range(first[token], first[token + 1]):
                weight = np.float32(0)
                if token == last:
                    weight = table[row[state], len(context) - 1]
                else:
                    for later in range(first[token + 1], first[token + 2]):
                        step = table[row[state], tags[place[later]]] * backward[later]
                        weight += step if before[later] == place[state] else np.float32(0)
                backward[state] = weight
                total += forward[state] * weight
            scale = np.float32(1) / total
            for state in range(first[token], first[token + 1]):
                result[token, tags[place[state]]] += forward[state] * backward[state] * scale
                backward[state] *= scale * weights[place[state]]
    return result
