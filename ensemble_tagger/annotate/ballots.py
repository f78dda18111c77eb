"""Votes among several taggers' values for one sentence. A tie goes to the earlier voter."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

import numpy as np

from ensemble_tagger.corpus.layers import Values
from ensemble_tagger.corpus.spans import Span, spans
from ensemble_tagger.engine.decode.spanning import best_tree

Choice = TypeVar("Choice", bound=Hashable)
Weights = Sequence[float]
# Of one dispute: 1 for each voter who was right, -1 for each who made one same mistake, and 0 for the rest.
Dispute = tuple[int, ...]

_SHRINKAGE = 1.0  # toward equal weights
_LEAST_WEIGHT = 0.01
_TIE_BREAK = 1e-4  # far less than any weight


def winner(choices: Iterable[Choice | None], weights: Weights) -> Choice | None:
    """None is no vote.

    >>> winner(["VERB", None, "NOUN", None], [1, 1, 1, 1]), winner(["VERB", "NOUN", "NOUN"], [1, 1, 1])
    ('VERB', 'NOUN')
    """
    votes: dict[Choice, float] = {}
    for choice, weight in zip(choices, weights, strict=True):
        if choice is not None:
            votes[choice] = round(votes.get(choice, 0) + weight, 6)  # so that equal sums tie
    return max(votes, key=votes.__getitem__, default=None)


def winning_spans(rows: Sequence[Values], weights: Weights) -> list[Span]:
    """The spans that win a vote for and against. Any two of them share a voter, so none overlap."""
    won = (span for span, choices in _span_ballots(rows).items() if winner(choices, weights))
    return sorted(won, key=lambda span: span.start)


def _span_ballots(rows: Sequence[Values]) -> dict[Span, list[bool]]:
    found = [set(spans(row)) for row in rows]
    return {span: [span in each for each in found] for span in set[Span]().union(*found)}


def winning_heads(rows: Sequence[Values], weights: Weights) -> list[str | None]:
    """The tree whose arcs have most votes: heads chosen word by word could run in a circle."""
    size = len(rows[0]) + 1
    nodes = {str(node): node for node in range(size)}
    heads = [winner(choices, weights) for choices in zip(*rows, strict=True)]
    if heads in map(list, rows) or not nodes.keys() >= set(heads):
        return heads
    votes = np.zeros((size, size), np.float32)
    for voter, (row, weight) in enumerate(zip(rows, weights, strict=True)):
        for word, head in enumerate(row, 1):
            if head in nodes:
                votes[word, nodes[head]] += weight + _TIE_BREAK / 2**voter
    return list(map(str, best_tree(votes).tolist()))


def disputes(choices: Sequence[Hashable], right: Hashable) -> Iterator[Dispute]:
    if right is not None and right in choices:
        for wrong in set(choices) - {right, None}:
            yield tuple((choice == right) - (choice == wrong) for choice in choices)


def span_disputes(rows: Sequence[Values], right: Values) -> Iterator[Dispute]:
    for *choices, truth in _span_ballots([*rows, right]).values():
        yield from disputes(choices, truth)


def learned_weights(seen: Counter[Dispute], voters: int) -> list[float]:
    """The weights under which the right side most surely wins the disputes, with a mean of 1.

    Weights by accuracy alone would count twice two taggers that make the same mistakes.
    """
    from scipy.optimize import minimize
    from scipy.special import expit

    sides, counts = np.reshape(list(seen), (-1, voters)), np.array(list(seen.values()))

    def loss(weights: Any) -> tuple[float, Any]:
        margins, distance = sides @ weights, weights - 1
        surprise = counts @ np.logaddexp(0, -margins) + _SHRINKAGE * distance @ distance / 2
        return surprise, _SHRINKAGE * distance - (counts * expit(-margins)) @ sides

    best = minimize(loss, np.ones(voters), jac=True, bounds=[(_LEAST_WEIGHT, None)] * voters).x
    rounded: list[float] = np.maximum(best / best.mean(), _LEAST_WEIGHT).round(2).tolist()
    return rounded
