"""Decision lists: a default, and the ever narrower contexts in which a corpus does otherwise."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple


class Case(NamedTuple):
    """Something to decide: its contexts, widest first, and the answer if none of them is known."""

    contexts: tuple[str, ...]
    default: str


def decide(decisions: Mapping[str, str], case: Case) -> str:
    """Give the answer of the narrowest context that has one."""
    for context in reversed(case.contexts):
        if context in decisions:
            return decisions[context]
    return case.default


def learn_decisions(answers: Mapping[tuple[Case, str], int], least_gains: Sequence[int]) -> dict[str, str]:
    """Keep the contexts whose commonest answer mends at least their level's `least_gains` of the mistakes."""
    decisions: dict[str, str] = {}
    for level, least_gain in enumerate(least_gains):
        seen: defaultdict[str, Counter[str]] = defaultdict(Counter)
        right_already: Counter[str] = Counter()
        for (case, answer), count in answers.items():
            seen[case.contexts[level]][answer] += count
            if decide(decisions, case) == answer:
                right_already[case.contexts[level]] += count
        for context, counts in seen.items():
            answer, count = counts.most_common(1)[0]
            if count - right_already[context] >= least_gain:
                decisions[context] = answer
    return decisions
