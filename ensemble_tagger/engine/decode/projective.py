"""The best dependency tree whose arcs do not cross, by Eisner's algorithm, and letting a few cross."""

import numpy as np

from ensemble_tagger.engine.jit import Floats, Ints, kernel

# A stretch of words hangs from its first or its last. It is open while the other may take more dependents.
_FROM_LAST, _FROM_FIRST, _OPEN_FROM_LAST, _OPEN_FROM_FIRST = range(4)
_CROSSING_COST = 0.5


@kernel
def projective_tree(scores: Floats) -> Ints:
    """Each word's head, from dependent × head scores in which node 0 is the root. One word gets head 0."""
    size = len(scores)
    best, cuts = np.zeros((4, size, size), np.float32), np.zeros((4, size, size), np.int64)
    for width in range(1, size - 1):
        for first in range(1, size - width):
            last = first + width
            for shape in (_OPEN_FROM_LAST, _FROM_LAST, _FROM_FIRST):
                top, top_cut = np.float32(-np.inf), first + (shape == _FROM_FIRST)
                for cut in range(first + (shape == _FROM_FIRST), last + (shape == _FROM_FIRST)):
                    if shape == _OPEN_FROM_LAST:
                        score = best[_FROM_FIRST, first, cut] + best[_FROM_LAST, cut + 1, last]
                    elif shape == _FROM_LAST:
                        score = best[_FROM_LAST, first, cut] + best[_OPEN_FROM_LAST, cut, last]
                    else:
                        score = best[_OPEN_FROM_FIRST, first, cut] + best[_FROM_FIRST, cut, last]
                    if score > top:
                        top, top_cut = score, cut
                best[shape, first, last], cuts[shape, first, last] = top, top_cut
                if shape == _OPEN_FROM_LAST:  # the two open shapes differ only in their arc
                    best[shape, first, last], cuts[_OPEN_FROM_FIRST, first, last] = (
                        top + scores[first, last],
                        top_cut,
                    )
                    best[_OPEN_FROM_FIRST, first, last] = top + scores[last, first]

    heads = np.zeros(size, np.int32)
    root = 1 + int(np.argmax(scores[1:, 0] + best[_FROM_LAST, 1, 1:] + best[_FROM_FIRST, 1:, size - 1]))
    due = [(_FROM_LAST, 1, root), (_FROM_FIRST, root, size - 1)]
    while due:
        shape, first, last = due.pop()
        cut = int(cuts[shape, first, last])
        if first == last:
            continue
        if shape == _FROM_LAST:
            due += [(_FROM_LAST, first, cut), (_OPEN_FROM_LAST, cut, last)]
        elif shape == _FROM_FIRST:
            due += [(_OPEN_FROM_FIRST, first, cut), (_FROM_FIRST, cut, last)]
        else:
            heads[first if shape == _OPEN_FROM_LAST else last] = last if shape == _OPEN_FROM_LAST else first
            due += [(_FROM_FIRST, first, cut), (_FROM_LAST, cut + 1, last)]
    return heads[1:]


@kernel
def _let_cross(scores: Floats, heads: Ints, cost: float) -> None:
    """Move each word to a head that scores at least `cost` more, if a tree remains."""
    for word in range(1, len(scores)):
        least = scores[word, heads[word - 1]] + cost
        for head in range(1, len(scores) if heads[word - 1] else 0):
            above = head
            while scores[word, head] > least and above != 0 and above != word:
                above = heads[above - 1]
            if above == 0:
                heads[word - 1], least = head, scores[word, head]


@kernel
def nearly_projective_tree(log_probabilities: Floats) -> Ints:
    """The tree expected to have the most right heads, where an arc may cross another only if it is sure."""
    probabilities = np.exp(log_probabilities)
    heads = projective_tree(probabilities)
    _let_cross(probabilities, heads, _CROSSING_COST)
    return heads
