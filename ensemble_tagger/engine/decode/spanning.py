"""The best dependency tree under a matrix of arc scores, by the algorithm of Chu, Liu and Edmonds."""

import numpy as np

from ensemble_tagger.engine.jit import Floats, Ints, kernel


@kernel
def best_tree(scores: Floats) -> Ints:
    """Each word's head, from dependent × head scores in which node 0 is the root. Just one word gets head 0.

    That word is the one that scores highest for it, and under it stands the maximum spanning tree.

    Each group of words, at first one word, takes its best head outside itself. Groups that then form a circle
    become a new group, which a head may enter at any word, for what that gains over the arc that it replaces.
    """
    size, top = len(scores), 1
    gains = np.empty((2 * size, size), np.float64)  # by group and head
    entered = np.empty((2 * size, size), np.int32)  # the word of the group that such a head would get
    group_of = np.empty(size, np.int32)  # each word's outermost group
    for word in range(size):
        group_of[word] = word
        top = word if word > 0 and scores[word, 0] > scores[top, 0] else top
        for head in range(size):
            gains[word, head], entered[word, head] = scores[word, head], word
    chosen, within = np.zeros(2 * size, np.int32), np.zeros(2 * size, np.int32)
    group, groups = 1, size
    while group < groups:
        best = 0 if group == top else top
        for head in range(1, size if best else 0):
            best = head if group_of[head] != group and gains[group, head] > gains[group, best] else best
        chosen[group], above = best, group_of[best]
        while 0 < above < group:  # later groups have no head yet
            above = group_of[chosen[above]]
        if above == group:
            while not within[above]:
                for head in range(size):
                    gain = gains[above, head] - gains[above, chosen[above]]
                    if above == group or gain > gains[groups, head]:
                        gains[groups, head], entered[groups, head] = gain, entered[above, head]
                within[above], above = groups, group_of[chosen[above]]
            for word in range(size):
                group_of[word] = within[group_of[word]] or group_of[word]
            groups += 1
        group += 1

    # From the outside in, an arc replaces those of all the groups that hold its word.
    heads, replaced = np.empty(size - 1, np.int32), np.zeros(groups, np.bool_)
    for group in range(groups - 1, 0, -1):
        if not replaced[group]:
            inner = entered[group, chosen[group]]
            heads[inner - 1] = chosen[group]
            while inner != group:
                replaced[inner], inner = True, within[inner]
    return heads
