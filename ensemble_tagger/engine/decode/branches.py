"""Walking a decision tree whose questions ask whether a token has a feature."""

import numpy as np

from ensemble_tagger.engine.jit import Ints, kernel


@kernel
def find_leaves(
    ids: Ints, own_starts: Ints, own: Ints, context: Ints, rows: int, questions: Ints, branches: Ints
) -> Ints:
    """Node `n` asks for the feature `questions[n]`, and leads to `branches[n, 0]` if not and `[n, 1]` if so.

    Nodes from `len(questions)` on are the leaves.
    """
    leaves = np.empty(len(ids), np.int32)
    last_seen = np.full(rows, -1, np.int32)
    for token in range(len(ids)):
        for entry in range(own_starts[ids[token]], own_starts[ids[token] + 1]):
            last_seen[own[entry]] = token
        for template in range(context.shape[1]):
            last_seen[context[token, template]] = token
        node = 0
        while node < len(questions):
            node = branches[node, np.int64(last_seen[questions[node]] == token)]
        leaves[token] = node - len(questions)
    return leaves
