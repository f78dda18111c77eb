"""Tag-bigram rules, extracted from a corpus with their probabilities."""

import numpy as np

from ensemble_tagger.language.plugin.rules import END, START, Condition, Rule
from ensemble_tagger.model.training import NO_TAG, TrainingSet

_DOUBT = 3.0
_POWER = 0.7  # the evidence of two neighbours is not independent
_LEAST_SURPRISE = 2.0
_SIDES = ((-1, START), (1, END))


def bigram_rules(data: TrainingSet, max_rules: int) -> list[Rule]:
    """How much likelier a tag is beside another than anywhere, for the pairs furthest from chance."""
    classes, edge, size = data.inventory.classes, data.tag_count, data.tag_count + 1
    sequence = np.insert(data.gold, np.unique(data.batch.offsets), edge)
    left, right = sequence[:-1], sequence[1:]
    tagged = (left != NO_TAG) & (right != NO_TAG)
    pairs = np.bincount(left[tagged] * size + right[tagged], minlength=size**2).reshape(size, size)
    counts = np.stack([pairs, pairs.T])[:, :, :edge]  # by side, neighbour and tag
    totals = counts.sum(axis=2, keepdims=True)
    expected = totals * counts.sum(axis=1, keepdims=True) / np.maximum(totals.sum(axis=1, keepdims=True), 1)
    ratios = (counts + _DOUBT) / (expected + _DOUBT)
    surprise = ((counts - expected) * np.log(ratios)).ravel()
    telling = np.flatnonzero(surprise > _LEAST_SURPRISE)
    kept = np.sort(telling[np.argsort(-surprise[telling], kind="stable")[:max_rules]])
    rules = []
    for side, neighbour, tag in np.transpose(np.unravel_index(kept, counts.shape)).tolist():
        offset, beyond = _SIDES[side]
        condition = Condition("tag", offset, offset, (beyond if neighbour == edge else classes[neighbour],))
        factor = float(f"{min(max(ratios[side, neighbour, tag] ** _POWER, 0.001), 1000):.3g}")
        comment = f"probability {counts[side, neighbour, tag] / totals[side, neighbour, 0]:.3f}"
        rules.append(Rule("prefer", (classes[tag],), (condition,), factor=factor, comment=comment))
    return rules
