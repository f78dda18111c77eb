"""Context rules: the one syntax that people write and that learned rules print in."""

import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from ensemble_tagger import limits
from ensemble_tagger.errors import unknown_name
from ensemble_tagger.language.normaliser import fold_prefix, fold_suffix
from ensemble_tagger.language.plugin.lines import Line, is_bare, is_keyword, quote, split_at
from ensemble_tagger.language.plugin.tagset import matching_tags

ACTIONS = ("select", "remove", "change", "prefer")
TESTS = ("tag", "option", "word", "suffix", "prefix", "stem", "shape", "source", "analysis")
SHAPES = ("capital", "digit", "hyphen")
SOURCES = ("corpus", "lexicon", "pattern", "compound", "guess")
START, END = "\nSTART", "\nEND"  # what lies beyond a sentence's edges; no tag holds a newline

_EDGES = {"START": START, "END": END}
_KEYWORDS = frozenset({"if", "and", "or", "is", "not", "to", "by", "=", *_EDGES})
_TEST = re.compile(r"([a-z]+)(?:\[([-+]?\d{1,4})(?:\.\.([-+]?\d{1,4}))?\])?")


class Condition(NamedTuple):
    """Some token from offset `first` to `last` has one of the values or, if `negated`, none has."""

    test: str
    first: int
    last: int
    values: tuple[str, ...]
    negated: bool = False

    def __str__(self) -> str:
        span = "..".join(
            f"{offset:+}" if offset else "0" for offset in dict.fromkeys((self.first, self.last))
        )
        place = "" if span == "0" else f"[{span}]"
        return f"{self.test}{place} is {'not ' * self.negated}{' or '.join(map(_write, self.values))}"


@dataclass(frozen=True)
class Rule:
    """Selects, removes or prefers `tags`, or changes them to `result`. One that was read keeps its `text`."""

    action: str
    tags: tuple[str, ...]
    conditions: tuple[Condition, ...]
    result: str | None = None
    factor: float = 1.0
    comment: str = field(default="", compare=False)
    text: str = field(default="", compare=False)

    def __str__(self) -> str:
        if self.text:
            return self.text
        parts = [self.action, *map(_write, self.tags)]
        if self.result is not None:
            parts += ["to", _write(self.result)]
        if self.action == "prefer":
            parts += ["by", f"{self.factor:g}"]
        if self.conditions:
            parts += ["if", " and ".join(map(str, self.conditions))]
        return " ".join(parts) + (f"  # {self.comment}" if self.comment else "")


def _write(value: str) -> str:
    return value[1:] if value in (START, END) else quote(value, _KEYWORDS)


class RuleReader:
    """Reads rules about `tags`; `fold` gives the form in which words are compared.

    With `subtags`, a tag also stands for those that extend it after a dot. `analyses` are the tags of the
    language's own files, which the test `analysis` asks about.
    """

    def __init__(
        self,
        tags: Iterable[str],
        fold: Callable[[str], str],
        analyses: Iterable[str] = (),
        subtags: bool = False,
    ) -> None:
        self._tags = dict.fromkeys(tags)
        self._analyses = dict.fromkeys(analyses)
        self._fold = fold
        self._subtags = subtags
        self._sets: dict[str, list[str]] = {}

    def read(self, lines: Iterable[Line]) -> list[Rule]:
        rules = []
        for line in lines:
            if is_keyword(line.fields[0], "set"):
                self._read_set(line)
            else:
                rules.append(self._read_rule(line))
            if len(rules) > limits.MAX_RULES:
                raise line.error(f"there may be {limits.MAX_RULES:,} rules")
        return rules

    def _read_set(self, line: Line) -> None:
        if len(line.fields) < 4 or not is_keyword(line.fields[2], "="):
            raise line.error("a set reads like `set NOMINAL = NOUN PROPN PRON`")
        if line.fields[1] in self._tags or line.fields[1] in self._sets:
            raise line.error(f"the name {line.fields[1]} is taken")
        self._sets[line.fields[1]] = self._values(line, line.fields[3:])

    def _read_rule(self, line: Line) -> Rule:
        action = line.fields[0]
        if action not in ACTIONS:
            raise line.error(unknown_name("action", action, [*ACTIONS, "set"]))
        head, *context = split_at(line.fields[1:], "if")
        if len(context) > 1:
            raise line.error('a rule has one `if`. Join conditions with `and`, and quote the word "if"')
        conditions = tuple(
            self._read_condition(line, each) for part in context for each in split_at(part, "and")
        )
        result, factor = None, 1.0
        if action == "change":
            head, result = self._split_last(line, head, "to", "change NOUN to VERB if tag[-1] is PRON")
            if result not in self._tags:
                raise line.error(unknown_name("tag", result, self._tags))
        elif action == "prefer":
            head, number = self._split_last(line, head, "by", "prefer NOUN by 2.5 if tag[-1] is DET")
            if not re.fullmatch(r"\d*\.?\d+", number) or not 0.001 <= (factor := float(number)) <= 1000:
                raise line.error(f"expected a factor from 0.001 to 1000 after `by`, but found {number!r:.60}")
        tags = self._read_tags(line, self._values(line, head), self._tags, self._subtags)
        return Rule(action, tags, conditions, result, factor, text=line.text)

    def _split_last(self, line: Line, head: list[str], keyword: str, example: str) -> tuple[list[str], str]:
        if len(head) < 3 or not is_keyword(head[-2], keyword):
            raise line.error(f"this kind of rule reads like `{example}`")
        return head[:-2], str(head[-1])

    def _read_condition(self, line: Line, fields: list[str]) -> Condition:
        place = _TEST.fullmatch(fields[0]) if len(fields) > 2 and is_keyword(fields[1], "is") else None
        if place is None:
            found = " ".join(fields)
            raise line.error(f"expected a condition like `tag[-1] is NOUN`, but found {found!r:.60}")
        test, first = place[1], int(place[2] or 0)
        first, last = sorted((first, int(place[3] or first)))
        if test not in TESTS:
            raise line.error(unknown_name("test", test, TESTS))
        if max(-first, last) > limits.MAX_RULE_REACH:
            raise line.error(f"a rule may look {limits.MAX_RULE_REACH} words away")
        negated = is_keyword(fields[2], "not")
        values = self._values(line, fields[2 + negated :])
        edges = [_EDGES[value] for value in values if is_keyword(value, *_EDGES)]
        values = [value for value in values if not is_keyword(value, *_EDGES)]
        return Condition(test, first, last, (*self._read_values(line, test, values), *edges), negated)

    def _values(self, line: Line, fields: list[str]) -> list[str]:
        values = []
        for each in fields:
            if is_keyword(each, "is"):
                raise line.error('conditions are joined with `and`. To mean the word, write "is"')
            if not is_keyword(each, "or"):
                values += self._sets[each] if each in self._sets and is_bare(each) else [each]
        if not values:
            raise line.error("a tag or word is missing")
        return list(dict.fromkeys(values))

    def _read_values(self, line: Line, test: str, values: list[str]) -> tuple[str, ...]:
        if test in ("tag", "option"):
            return self._read_tags(line, values, self._tags, self._subtags)
        if test == "analysis":
            return self._read_tags(line, values, self._analyses, self._subtags)
        if test in ("shape", "source"):
            for value in values:
                if value not in (valid := SHAPES if test == "shape" else SOURCES):
                    raise line.error(unknown_name(test, value, valid))
            return tuple(values)
        return tuple(self._read_letters(line, test, line.word(value)) for value in values)

    def _read_letters(self, line: Line, test: str, value: str) -> str:
        """An affix may be written with its hyphen, as in affixes.txt."""
        if is_bare(value) and "*" in value and value.strip("*"):
            raise line.error(f"{value!r:.60}: only tags take a *. For letters, use `prefix` or `suffix`")
        may_have_hyphen = is_bare(value) and value != "-"
        if test == "suffix":
            return fold_suffix(self._fold, value.removeprefix("-") if may_have_hyphen else value)
        if test == "prefix":
            return fold_prefix(self._fold, value.removesuffix("-") if may_have_hyphen else value)
        return self._fold(value)

    def _read_tags(
        self, line: Line, names: list[str], tags: Collection[str], subtags: bool
    ) -> tuple[str, ...]:
        found: list[str] = []
        for name in names:
            matches = matching_tags(name, tags)
            if subtags:
                matches += [tag for tag in tags if tag.startswith(f"{name}.")]
            if not matches:
                raise line.error(unknown_name("tag", str(name), [*tags, *self._sets]))
            found += matches
        return tuple(dict.fromkeys(found))
