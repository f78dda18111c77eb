"""Checking sentences against a context-free grammar over tags."""

import heapq
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Self

import numpy as np
from nltk import CFG, Nonterminal, Tree
from nltk.grammar import read_grammar, standard_nonterm_parser

from ensemble_tagger.engine.jit import Floats
from ensemble_tagger.errors import DataError, LanguageError
from ensemble_tagger.files import FilePath, read_lines
from ensemble_tagger.language.language import GRAMMAR_FILE
from ensemble_tagger.limits import MAX_GRAMMAR_CHARACTERS, MAX_PARSED_WORDS
from ensemble_tagger.model.tagger import Tagger
from ensemble_tagger.model.training import Tags, as_sentences
from ensemble_tagger.pipeline.syntax.earley import Budget, Recognition, TooHardError

TRIES = 20
_LEAST_ODDS = 0.1  # of other tags against the best; less lets in more shuffled sentences than real ones

Choices = list[
    tuple[float, str]
]  # a word's tags, each with how much less likely it is than the first, in nats


@dataclass(frozen=True)
class Parse:
    """A sentence's `tree`, or the `problem` with it.

    `stop` is the position, from 0, of the first word that does not fit; the sentence's length if it ends too
    soon; None if it fits or the parser gave up. `expected` lists the tags that could have stood there.
    `retagged` lists the positions whose tag is not the tagger's best.
    """

    words: list[str]
    tags: list[str]
    tree: Tree | None = None
    problem: str | None = None
    stop: int | None = None
    expected: Sequence[str] = ()
    retagged: Sequence[int] = ()


class Grammar:
    """Rules in NLTK's syntax whose terminals are tags. The first rule's left side is a sentence.

    >>> grammar = Grammar("S -> NP 'VERB' \\n NP -> 'NOUN' | 'ADJ' NP")
    >>> print(grammar.parse(["old", "dogs", "bark"], ["ADJ", "NOUN", "VERB"]).tree)
    (S (NP (ADJ old) (NP (NOUN dogs))) (VERB bark))
    >>> grammar.parse(["old", "bark"], ["ADJ", "VERB"]).problem
    "word 2, 'bark' (VERB), does not fit: expected ADJ, NOUN"
    """

    def __init__(self, text: str, name: str = "the grammar") -> None:
        self.name = name
        if len(text) > MAX_GRAMMAR_CHARACTERS:
            raise LanguageError(f"{name} is longer than the limit of {MAX_GRAMMAR_CHARACTERS:,} characters")
        try:
            start, rules = read_grammar(text + "\n", standard_nonterm_parser)
        except ValueError as error:
            found = re.match(r"Unable to parse line (\d+): ", str(error))
            place = f"{name}:{found[1]}" if found else name
            reason = str(error.__cause__ or error)[:200].rstrip("!")
            raise LanguageError(f"{place}: {reason}. A rule looks like NP -> 'ADJ' NP | 'NOUN'") from None
        self._rules = CFG(start, rules, calculate_leftcorners=False)
        self._order = {rule: number for number, rule in enumerate(dict.fromkeys(rules))}
        used = [start, *(symbol for rule in rules for symbol in rule.rhs())]
        self.tags = frozenset(symbol for symbol in used if isinstance(symbol, str))
        for symbol in used:
            if isinstance(symbol, Nonterminal) and not self._rules.productions(lhs=symbol):
                raise LanguageError(
                    f"{name}:{_line_of(symbol, text)}: {symbol} has no rule. A tag is quoted: '{symbol}'"
                )

    @classmethod
    def read(cls, path: FilePath, encoding: str | None = None) -> Self:
        lines, size = [], 0
        for line in read_lines(path, encoding):
            lines.append(line.rstrip("\r\n"))
            if (size := size + len(lines[-1]) + 1) > MAX_GRAMMAR_CHARACTERS + 1:
                break
        return cls("\n".join(lines), str(path))

    @classmethod
    def of(cls, tagger: Tagger) -> Self | None:
        """The grammar of a tagger's language, if there is one and it is over that tagger's tags."""
        language = tagger.inventory.language
        grammar = cls(language.grammar, f"{language.code}/{GRAMMAR_FILE}") if language.grammar else None
        return grammar if grammar and grammar.tags.intersection(tagger.classes_) else None

    def require_tags(self, tags: Sequence[str]) -> None:
        if self.tags.isdisjoint(tags):
            raise LanguageError(
                f"{self.name} uses none of the model's tags, which are what its quoted terminals must be: "
                + ", ".join(tags[:40])
            )

    def parse(self, words: Sequence[str], tags: Sequence[str]) -> Parse:
        """Parse a sentence with just these tags."""
        if len(words) != len(tags):
            raise DataError(f"the sentence has {len(words)} words but {len(tags)} tags")
        return self._search(list(words), [[(0.0, tag)] for tag in tags], 1)

    def check(
        self,
        tagger: Tagger,
        sentences: Sequence[Sequence[str]],
        known: Tags | None = None,
        tries: int = TRIES,
    ) -> list[Parse]:
        """Tag and parse each sentence, trying other tags where the best do not fit. `known` tags stay."""
        sentences = list(map(list, as_sentences(sentences)))  # type: ignore[arg-type]
        best, classes = tagger.predict(sentences, known=known), tagger.classes_
        parses = []
        for at, rows in enumerate(tagger.predict_proba(sentences, known=known)):
            given = known[at] if known else [None] * len(rows)
            choices = [
                [(0.0, tag)] if kept or len(rows) > MAX_PARSED_WORDS else _choices(tag, row, classes)
                for tag, row, kept in zip(best[at], rows, given, strict=True)
            ]
            parses.append(self._search(list(sentences[at]), choices, tries))
        return parses

    def _search(self, words: list[str], choices: list[Choices], tries: int) -> Parse:
        """Try sequences of tags from the likeliest down, skipping those that begin as a failed one did."""
        result = Parse(words, [options[0][1] for options in choices])
        if len(words) > MAX_PARSED_WORDS:
            return replace(result, problem=f"not parsed: it has more than {MAX_PARSED_WORDS} words")
        budget, queue = Budget(), [(0.0, [0] * len(words), 0)]
        try:
            for _ in range(max(1, tries)):
                cost, picks, fixed = heapq.heappop(queue)
                tags = [options[pick][1] for options, pick in zip(choices, picks, strict=True)]
                found = Recognition(self._rules, self.tags, tags, budget)
                if found.accepted:
                    retagged = np.flatnonzero(picks).tolist()
                    return Parse(words, tags, found.tree(words, self._order), retagged=retagged)
                result = result if result.problem else _rejection(words, tags, found)
                for at, options in islice(enumerate(choices), fixed, found.fitting + 1):
                    if picks[at] + 1 < len(options):
                        dearer = cost + options[picks[at] + 1][0] - options[picks[at]][0]
                        heapq.heappush(queue, (dearer, [*picks[:at], picks[at] + 1, *picks[at + 1 :]], at))
                if not queue or queue[0][0] > -np.log(_LEAST_ODDS):
                    break
        except TooHardError as error:
            return result if result.problem else replace(result, problem=f"not parsed: {error}")
        return result


def _choices(best: str, probabilities: Floats, classes: list[str]) -> Choices:
    odds = probabilities / probabilities.max()
    others = ((-float(np.log(odds[at])), classes[at]) for at in np.flatnonzero(odds >= _LEAST_ODDS))
    return [(0.0, best), *sorted(other for other in others if other[1] != best)]


def _rejection(words: list[str], tags: list[str], found: Recognition) -> Parse:
    stop, expected = found.fitting, found.expected()
    what = (
        "it ends too soon"
        if stop == len(words)
        else f"word {stop + 1}, {words[stop]!r} ({tags[stop]}), does not fit"
    )
    wanted = " or ".join(filter(None, [", ".join(expected), "the end" * found.could_end])) or "nothing"
    return Parse(words, tags, problem=f"{what}: expected {wanted}", stop=stop, expected=expected)


def _line_of(symbol: Nonterminal, text: str) -> int:
    bare = re.compile(rf"""(?<![\w'"/^]){re.escape(str(symbol))}(?![\w'"/^-])""")
    lines = enumerate(text.split("\n"), 1)
    return next((number for number, line in lines if bare.search(line) and line.lstrip()[0] != "#"), 1)
