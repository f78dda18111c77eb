"""The best dependency tree under a matrix of arc scores."""

import numpy as np

from ensemble_tagger.engine.jit import Floats


def best_tree(scores: Floats) -> list[int]:
    """Each word's head, from dependent × head scores in which node 0 is the root. Just one word gets head 0.

    That word is the one that scores highest for it, and under it stands the maximum spanning tree.
    """
    size = len(scores)
    top = 1 + int(scores[1:, 0].argmax())
    scores = scores.copy()
    scores[1:, 0] = -np.inf
    np.fill_diagonal(scores, -np.inf)
    heads = scores.argmax(axis=1)
    heads[[0, top]] = 0
    ancestors = heads
    for _ in range(size.bit_length()):
        ancestors = ancestors[ancestors]
    if ancestors.any():
        _untangle(scores, heads, loose=np.flatnonzero(ancestors), settled=np.flatnonzero(ancestors == 0)[1:])
    found: list[int] = heads[1:].tolist()
    return found


def _untangle(scores: Floats, heads: np.ndarray, loose: np.ndarray, settled: np.ndarray) -> None:
    """Chu-Liu-Edmonds for the `loose` words, whose best heads run in a circle.

    The library is slow, so it gets the least graph with the same answer. The algorithm never moves a word
    whose best heads lead to the root, so those are left out, as is any arc no better than one from them.
    """
    import networkx

    anchors = settled[scores[np.ix_(loose, settled)].argmax(axis=1)]
    gains = scores[np.ix_(loose, loose)] - scores[loose, anchors][:, None]
    graph = networkx.DiGraph()
    graph.add_weighted_edges_from(
        (int(head), int(word), float(gains[word, head])) for word, head in np.argwhere(gains > 0)
    )
    heads[loose] = anchors
    for head, word in networkx.maximum_branching(graph).edges:
        heads[loose[word]] = loose[head]
