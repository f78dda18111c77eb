"""Rules as tables for the kernel, and a language's own rules applied to a batch."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ensemble_tagger.engine.batch import Batch
from ensemble_tagger.engine.features.spelling import spelling
from ensemble_tagger.engine.jit import Flags, Floats, Ints, Keys
from ensemble_tagger.engine.morphology.analyser import STEM, analyses
from ensemble_tagger.engine.morphology.search import NO_TAG, OPTIONS
from ensemble_tagger.engine.morphology.tables import keyed_runs, text_keys
from ensemble_tagger.engine.rules.index import (
    AMBIGUOUS,
    FIRST_TAG,
    Choices,
    IndexLayout,
    fact_keys,
    word_facts,
)
from ensemble_tagger.engine.rules.matching import OR_END, SETTLES, Program, apply_rules
from ensemble_tagger.language.language import Language
from ensemble_tagger.language.plugin.rules import END, SHAPES, SOURCES, START, TESTS, Condition, Rule

_NO_FLAGS = np.zeros((0, 0), np.bool_)
_NO_NUMBERS = np.zeros(0, np.int32)
_NO_ANALYSES = np.zeros((0, OPTIONS), np.int32), _NO_NUMBERS, np.zeros(0, np.uint64)
_NO_FACTS = np.zeros((0, 0), np.uint64)
_HALVING = np.float32(0.5) ** np.arange(OPTIONS, dtype=np.float32)


class Start(NamedTuple):
    """What the rules start from: token `i` has the options and weights in row `rows[i]`."""

    rows: Ints
    options: Ints
    weights: Floats
    frequency: Ints = _NO_NUMBERS  # of each word type in training
    allowed: Flags | None = None


class Outcome(NamedTuple):
    tags: Ints
    weights: Floats


def facts_of(batch: Batch, language: Language, frequency: Ints, asked: Ints) -> Keys:
    letters, analysed = spelling(batch, language), _NO_ANALYSES
    if language.analyses_words:
        options, sources, keys = analyses(batch, language)
        analysed = options, sources, keys[:, STEM].copy()
    return word_facts(letters.chars, letters.starts, letters.keys, frequency, *analysed, asked)


def question(test: str, value: str) -> tuple[int, int]:
    """What `word_facts` must be asked to tell whether a word has this value."""
    detail = len(value) if test in ("suffix", "prefix") else SHAPES.index(value) if test == "shape" else 0
    return TESTS.index(test), detail


class RuleSet:
    """Ordered rules about `tags`. In a run of `prefer` rules, those with the same conditions are one step."""

    def __init__(self, rules: Sequence[Rule], tags: Sequence[str], language: Language) -> None:
        self.rules, self.language = list(rules), language
        self._numbers = {tag: number for number, tag in enumerate(tags)}
        self._word_tests: dict[tuple[str, tuple[str, ...]], int] = {}
        self._conditions: list[tuple[int, ...]] = []
        self._condition_rows: list[int] = []
        self._steps = _steps(self.rules)
        steps: list[tuple[int, ...]] = []
        factors: list[Floats] = []
        for number, step in enumerate(self._steps):
            rule, first = step[0], len(self._conditions)
            self._add_conditions(rule)
            result = NO_TAG if rule.result is None else self._numbers[rule.result]
            runs_on = [each[0].action for each in self._steps[number : number + 2]] == ["prefer"] * 2
            steps.append(
                (first, len(self._conditions), result, len(factors), result == NO_TAG and not runs_on)
            )
            factors += [self._factors(step)] if result == NO_TAG else []
        asked = {question(test, value) for test, values in self._word_tests for value in values}
        self._asked = np.array(sorted(asked), np.int32).reshape(-1, 2)
        reach = max((max(-each.first, each.last) for rule in rules for each in rule.conditions), default=0)
        self._program = Program(
            np.array(steps, np.int32).reshape(-1, SETTLES + 1),
            np.array(self._conditions, np.int32).reshape(-1, OR_END + 1),
            np.array(self._condition_rows, np.int32),
            np.array(factors, np.float32).reshape(-1, len(tags)),
            IndexLayout(
                len(tags), FIRST_TAG + 2 * len(tags) + len(self._word_tests), reach, *self._fact_table()
            ),
        )

    def apply(self, batch: Batch, start: Start, fired: Flags = _NO_FLAGS) -> Outcome:
        facts = (
            facts_of(batch, self.language, start.frequency, self._asked) if len(self._asked) else _NO_FACTS
        )
        choices, allowed = Choices(*start[:3]), _NO_FLAGS if start.allowed is None else start.allowed
        return Outcome(*apply_rules(self._program, batch.ids, batch.offsets, choices, facts, allowed, fired))

    def fired(self, batch: Batch, start: Start) -> list[list[Rule]]:
        """For each token, the rules that had an effect on it, in order."""
        fired = np.zeros((len(self._steps), len(batch)), np.bool_)
        self.apply(batch, start, fired)
        rules: list[list[Rule]] = [[] for _ in range(len(batch))]
        for step, token in np.argwhere(fired).tolist():
            options = start.options[start.rows[token]].tolist()
            rules[token] += [
                rule
                for rule in self._steps[step]
                if rule.action != "prefer" or any(self._numbers[tag] in options for tag in rule.tags)
            ]
        return rules

    def _add_conditions(self, rule: Rule) -> None:
        """The kernel stops at the first condition that nothing meets, so tests of words go first."""
        conditions = [*rule.conditions]
        if rule.action != "prefer":
            conditions.append(Condition("tag" if rule.action == "change" else "option", 0, 0, rule.tags))
        for each in sorted(
            conditions, key=lambda each: (each.negated, each.test not in ("word", "stem", "suffix"))
        ):
            edges = START in each.values, END in each.values
            self._add_condition(self._index_rows(each), each.first, each.last, each.negated, *edges)
        if rule.action != "change":
            self._add_condition([AMBIGUOUS], 0, 0, False, False, False)

    def _add_condition(self, rows: list[int], *rest: int) -> None:
        self._conditions.append((len(self._condition_rows), len(self._condition_rows) + len(rows), *rest))
        self._condition_rows += rows

    def _index_rows(self, condition: Condition) -> list[int]:
        values = tuple(value for value in condition.values if value not in (START, END))
        if condition.test in ("tag", "option"):
            first = FIRST_TAG + len(self._numbers) * (condition.test == "option")
            return [first + self._numbers[tag] for tag in values]
        next_row = FIRST_TAG + 2 * len(self._numbers) + len(self._word_tests)
        return [self._word_tests.setdefault((condition.test, values), next_row)]

    def _factors(self, step: list[Rule]) -> Floats:
        factors = np.full(len(self._numbers), step[0].action != "select", np.float32)
        for rule in step:
            for tag in map(self._numbers.__getitem__, rule.tags):
                preferred = min(max(factors[tag] * rule.factor, 1e-6), 1e6)
                factors[tag] = preferred if rule.action == "prefer" else rule.action == "select"
        return factors

    def _fact_table(self) -> tuple[Keys, Ints, Ints]:
        entries = [(test, value, row) for (test, values), row in self._word_tests.items() for value in values]
        values = text_keys([value for _, value, _ in entries])
        numbered = {"shape": SHAPES, "source": SOURCES, "analysis": self.language.morphology.tags}
        for entry, (test, value, _) in enumerate(entries):
            if test in numbered:
                values[entry] = numbered[test].index(value)
        tests = np.array([TESTS.index(test) for test, _, _ in entries], np.int32)
        return keyed_runs(fact_keys(tests, values), ([row] for _, _, row in entries))


def _steps(rules: Sequence[Rule]) -> list[list[Rule]]:
    steps: list[list[Rule]] = []
    run: dict[tuple[Condition, ...], list[Rule]] = {}
    for rule in rules:
        if rule.action != "prefer":
            run = {}
            steps.append([rule])
        elif rule.conditions in run:
            run[rule.conditions].append(rule)
        else:
            steps.append(run.setdefault(rule.conditions, [rule]))
    return steps


@functools.lru_cache(maxsize=8)
def language_rules(language: Language) -> RuleSet:
    return RuleSet(language.rules, language.morphology.tags, language)


def language_start(batch: Batch, language: Language) -> Start:
    options = analyses(batch, language).options
    return Start(batch.ids, options, (options != NO_TAG) * _HALVING)


def language_tags(batch: Batch, language: Language) -> Outcome:
    """What the language's own analyses and rules make of each token, as indices into its tags."""
    return batch.of_words(
        ("language tags", language.key),
        lambda: language_rules(language).apply(batch, language_start(batch, language)),
    )
