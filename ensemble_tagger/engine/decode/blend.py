"""The default stacker's model: members' probabilities, weighted alike for every tag."""

import numpy as np

from ensemble_tagger.engine.jit import Floats, Ints, kernel
from ensemble_tagger.engine.lanes import LANES, load, log, softmax_row, store

SMOOTHING = 1e-5  # a member that rules a tag out has no veto


@kernel
def blend(opinions: Floats, groups: Ints, weights: Floats, blank: Floats) -> Floats:
    """The softmax of the sum of `a * p + b * log p` over members, where `a, b = weights[member, group]`.

    `opinions` has the first member's rows for all tokens, then the second's, and so on. `blank` scores
    the padding `IMPOSSIBLE`, in one row for all tokens or one for each.
    """
    result = np.empty((len(groups), blank.shape[1]), np.float32)
    for token in range(len(groups)):
        for lane in range(0, blank.shape[1], LANES):
            score = load(blank, min(token, len(blank) - 1), lane)
            for member in range(len(weights)):
                p = load(opinions, member * len(groups) + token, lane)
                score += (
                    p * weights[member, groups[token], 0]
                    + log(p + SMOOTHING) * weights[member, groups[token], 1]
                )
            store(result, token, lane, score)
    for token in range(len(groups)):
        softmax_row(result, token)
    return result
