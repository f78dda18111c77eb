"""The default stacker's model: members' probabilities, weighted alike for every tag."""

from ensemble_tagger.engine.jit import Floats, Ints, kernel
from ensemble_tagger.engine.lanes import LANES, load, log, store

SMOOTHING = 1e-3  # a member that rules a tag out has no veto


@kernel
def add_member(scores: Floats, probabilities: Floats, groups: Ints, weights: Floats) -> None:
    """Add `weights[group, 0] * p + weights[group, 1] * log p` to each token's scores."""
    for token in range(len(scores)):
        linear, logarithmic = weights[groups[token], 0], weights[groups[token], 1]
        for lane in range(0, scores.shape[1], LANES):
            p = load(probabilities, token, lane)
            store(
                scores, token, lane, load(scores, token, lane) + p * linear + log(p + SMOOTHING) * logarithmic
            )
