"""Scoring and learning dependency arcs: each word chooses its head by a softmax over hashed features.

A sentence's nodes are its root, then its words. A template's key joins a part that reads the head with one
that reads the dependent, and each part is computed once for a node.
"""

from typing import NamedTuple

import numpy as np

from ensemble_tagger.engine.decode.projective import nearly_projective_tree
from ensemble_tagger.engine.decode.spanning import best_tree
from ensemble_tagger.engine.jit import Flags, Floats, Ints, Keys, inlined, kernel
from ensemble_tagger.engine.keys import combine
from ensemble_tagger.engine.lanes import prefetch

# A key owns this many weights, side by side: one for each direction, and one for each signed distance.
SPAN = 16
_DISTANCE_BINS = np.array([0, 0, 1, 2, 3, 4, 4, 5, 5, 5, 5, 6])
_DISTANCES = int(_DISTANCE_BINS[-1]) + 1
_MOST_BETWEEN = 12  # distinct tags
_COUNTS = 3  # of what lies between: punctuation, the word's tag, and the head's
_NEGLIGIBLE = 2e-3


class Nodes(NamedTuple):
    offsets: Ints
    as_head: Keys  # nodes × templates
    as_dependent: Keys
    tags: Keys
    punctuation: Flags


@inlined
def _place(key: np.uint64, weights: Floats) -> int:
    return int(np.int64((key >> np.uint64(32)) * np.uint64(len(weights) - SPAN) >> np.uint64(32)))


@kernel
def _features(
    nodes: Nodes, root: int, stop: int, word: int, weights: Floats, places: Ints, sizes: Ints
) -> None:
    """For each possible head of a word, the places of its features' weights."""
    _, as_head, as_dependent, tags, punctuation = nodes
    between = np.empty(_MOST_BETWEEN, np.uint64)
    sizes[word - root] = 0
    for step in (-1, 1):
        distinct = marks = like_word = 0
        for head in range(word + step, stop if step > 0 else root - 1, step):
            row, size = places[head - root], 2 * as_head.shape[1]
            direction = np.int64(step > 0)
            distance = (
                2 + _DISTANCES * direction + _DISTANCE_BINS[min(abs(head - word), len(_DISTANCE_BINS) - 1)]
            )
            of_head, of_word = as_head[head], as_dependent[word]
            for template in range(len(of_head)):
                place = _place(combine(of_head[template], of_word[template]), weights)
                row[2 * template], row[2 * template + 1] = place + direction, place + distance
                prefetch(weights, place + distance)
            pair, like_head = combine(tags[head], tags[word]), 0
            for other in range(word + step, head, step):
                like_head += tags[other] == tags[head]
            for kind, count in enumerate((marks, like_word, like_head)):
                place = _place(combine(pair, 4 * kind + min(count, 3)), weights)
                row[size], row[size + 1] = place + direction, place + distance
                size += 2
            is_new = distinct < _MOST_BETWEEN
            for index in range(distinct):
                row[size] = _place(combine(pair, between[index]), weights) + direction
                size += 1
                is_new &= between[index] != tags[head]
            sizes[head - root] = size
            if is_new:
                between[distinct] = tags[head]
                distinct += 1
            marks += punctuation[head]
            like_word += tags[head] == tags[word]


@kernel
def _room(nodes: Nodes, length: int) -> tuple[Ints, Ints]:
    most = 2 * (nodes.as_head.shape[1] + _COUNTS) + _MOST_BETWEEN
    return np.empty((length, most), np.int32), np.empty(length, np.int32)


@kernel
def _log_softmax(places: Ints, sizes: Ints, weights: Floats, scale: float, itself: int, out: Floats) -> None:
    best, total = -np.inf, 0.0
    for head in range(len(out)):
        first = second = np.float32(0)  # two sums do not wait for each other
        size = sizes[head]
        for pair in range(size // 2):
            first += weights[np.uint32(places[head, 2 * pair])]
            second += weights[np.uint32(places[head, 2 * pair + 1])]
        out[head] = (first + second + (weights[places[head, size - 1]] if size % 2 else 0)) * scale
        best = best if head == itself else max(best, out[head])
    out[itself] = -np.inf
    for head in range(len(out)):
        total += np.exp(np.float32(out[head] - best))
    shift = best + np.log(total)
    for head in range(len(out)):
        out[head] -= shift


@kernel
def best_heads(nodes: Nodes, weights: Floats, crosses_freely: bool) -> Ints:
    """Each node's head in the best tree of its sentence, counted from the root. A root's own is 0."""
    heads = np.zeros(nodes.offsets[-1], np.int32)
    for sentence in range(len(nodes.offsets) - 1):
        root, stop = nodes.offsets[sentence], nodes.offsets[sentence + 1]
        scores = np.zeros((stop - root, stop - root), np.float32)
        places, sizes = _room(nodes, stop - root)
        for word in range(root + 1, stop):
            _features(nodes, root, stop, word, weights, places, sizes)
            _log_softmax(places, sizes, weights, 1.0, word - root, scores[word - root])
        for word, head in enumerate(best_tree(scores) if crosses_freely else nearly_projective_tree(scores)):
            heads[root + 1 + word] = head
    return heads


@kernel
def epoch(
    nodes: Nodes, words: Ints, heads: Ints, kept: Flags, weights: Floats, squares: Floats, rate: float
) -> None:
    """AdaGrad over these words. `heads` count from the root, and step `i` sees the features in `kept[i]`."""
    places, sizes = _room(nodes, np.diff(nodes.offsets).max())
    for step, word in enumerate(words):
        sentence = np.searchsorted(nodes.offsets, word) - 1
        root, stop = nodes.offsets[sentence], nodes.offsets[sentence + 1]
        _features(nodes, root, stop, word, weights, places, sizes)
        seen = kept[step % len(kept)]
        for head in range(stop - root):
            size = 0
            for index in range(sizes[head]):
                places[head, size] = places[head, index]
                size += seen[index % len(seen)]
            sizes[head] = size
        scores = np.empty(stop - root, np.float32)
        _log_softmax(places, sizes, weights, len(seen) / max(1, seen.sum()), word - root, scores)
        for head in range(stop - root):
            gradient = np.exp(scores[head]) - (head == heads[word])
            for index in range(sizes[head] if abs(gradient) > _NEGLIGIBLE else 0):
                place = places[head, index]
                squares[place] += gradient * gradient
                weights[place] -= rate * gradient / np.sqrt(squares[place])
