"""NLTK's Earley parser, with a chart that stays small and a way to read one tree from it.

NLTK's own chart keeps every derivation, and its `parse` builds every tree, of which there may be billions.
"""

from collections.abc import Sequence
from typing import Any

from nltk import CFG, Nonterminal, Production, Tree
from nltk.parse import earleychart
from nltk.parse.chart import LeafInitRule, TopDownInitRule

from ensemble_tagger.limits import MAX_CHART_STEPS, MAX_TREE_DEPTH


class TooHardError(Exception):
    """The work on one sentence has passed a limit, which the message names."""


class Budget:
    def __init__(self) -> None:
        self._left = MAX_CHART_STEPS

    def spend(self, steps: int) -> None:
        self._left -= steps
        if self._left < 0:
            raise TooHardError(
                f"the grammar is too ambiguous for it (the limit is {MAX_CHART_STEPS:,} steps)"
            )


class _Chart(earleychart.IncrementalChart):  # type: ignore[misc]
    """Keeps one derivation of each edge: the edge before it and a child, as long a one as fits."""

    def __init__(self, tokens: Sequence[str], budget: Budget) -> None:
        super().__init__(tokens)
        self.budget = budget
        self.derivations: dict[Any, tuple[Any, Any]] = {}

    def insert(self, edge: Any, *children: Any) -> bool:
        self.budget.spend(1 + len(edge.rhs()) // 10)
        return bool(super().insert(edge, ()))

    def insert_with_backpointer(self, edge: Any, previous: Any, child: Any) -> bool:
        is_new = self.insert(edge)
        if is_new or edge.start() < child.start() < self.derivations[edge][1].start():
            self.derivations[edge] = previous, child
        return is_new

    def children(self, edge: Any) -> list[Any]:
        found = []
        while edge in self.derivations:
            edge, child = self.derivations[edge]
            found.append(child)
        return found[::-1]


class Recognition:
    """What a grammar makes of one sequence of tags. The first `fitting` of them can begin a sentence."""

    def __init__(self, grammar: CFG, known: frozenset[str], tags: Sequence[str], budget: Budget) -> None:
        self._grammar = grammar
        readable = next((at for at, tag in enumerate(tags) if tag not in known), len(tags))
        # Fresh rules, because the predictor remembers its last chart, which threads must not share.
        kinds = LeafInitRule, TopDownInitRule, earleychart.CompleterRule, earleychart.ScannerRule
        rules = [kind() for kind in (*kinds, earleychart.PredictorRule)]
        # The budget stands in for NLTK's time limit, under which a result would depend on the machine.
        parser = earleychart.IncrementalChartParser(
            grammar, rules, chart_class=lambda tags: _Chart(tags, budget), max_time=None
        )
        self._chart = parser.chart_parse(tags[:readable])
        self.fitting: int = max((edge.end() for edge in self._chart.derivations), default=0)
        self.could_end = bool(self._complete(grammar.start(), 0, self.fitting))
        self.accepted = self.could_end and self.fitting == len(tags)

    def expected(self) -> list[str]:
        """The tags that could follow the part that fits."""
        wanted = {edge.nextsym() for edge in self._chart.select(self.fitting, is_complete=False)}
        # The predictor leaves out the rules that start with a tag other than the sentence's own.
        rules = (rule for symbol in wanted for rule in self._grammar.productions(lhs=symbol))
        wanted |= {rule.rhs()[0] for rule in rules if rule.rhs()}
        return sorted(symbol for symbol in wanted if isinstance(symbol, str))

    def tree(self, words: Sequence[str], order: dict[Production, int]) -> Tree:
        """One tree. A phrase takes the earliest rule that fits its words, and empty phrases are left out."""
        tried = set()

        def build(symbol: Nonterminal | str, start: int, stop: int, depth: int) -> Tree | None:
            if isinstance(symbol, str):
                return Tree(symbol, [words[start]])
            if depth > MAX_TREE_DEPTH:
                raise TooHardError(f"its tree is more than {MAX_TREE_DEPTH} levels deep")
            if (symbol, start, stop) in tried:  # the rules run in a circle
                return None
            tried.add((symbol, start, stop))
            edges = self._complete(symbol, start, stop)
            for edge in sorted(edges, key=lambda edge: order[Production(symbol, edge.rhs())]):
                spoken = filter(lambda child: child.length(), self._chart.children(edge))
                children = [build(child.lhs(), child.start(), child.end(), depth + 1) for child in spoken]
                if None not in children:
                    return Tree(symbol.symbol(), children)
            return None

        return build(self._grammar.start(), 0, len(words), 1)

    def _complete(self, symbol: Nonterminal, start: int, stop: int) -> list[Any]:
        return list(self._chart.select(stop, start=start, is_complete=True, lhs=symbol))
