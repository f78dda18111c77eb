"""Decision lists: a default, and the ever narrower contexts in which a corpus does otherwise."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple


class Case(NamedTuple):
    """Something to decide: its contexts, widest first, and the answer if none of them is known.

    A context of None teaches nothing at its level.
    """

    contexts: tuple[str | None, ...]
    default: str


def decide(decisions: Mapping[str, str], case: Case) -> str:
    """Give the answer of the narrowest context that has one."""
    for context in reversed(case.contexts):
        if context is not None and context in decisions:
            return decisions[context]
    return case.default


def learn_decisions(
    answers: Mapping[tuple[Case, str], int],
    least_gains: Sequence[int],
    dearer: Mapping[str, int] | None = None,
) -> dict[str, str]:
    """Keep the contexts whose commonest answer mends at least their level's `least_gains` of the mistakes.

    `dearer` names answers that must mend more than that, and how many.
    """
    decisions: dict[str, str] = {}
    for level, least_gain in enumerate(least_gains):
        seen: defaultdict[str, Counter[str]] = defaultdict(Counter)
        right_already: Counter[str] = Counter()
        for (case, answer), count in answers.items():
            if (context := case.contexts[level]) is not None:
                seen[context][answer] += count
                right_already[context] += count * (decide(decisions, case) == answer)
        for context, counts in seen.items():
            answer, count = counts.most_common(1)[0]
            if count - right_already[context] >= max(least_gain, (dearer or {}).get(answer, 0)):
                decisions[context] = answer
    return decisions
