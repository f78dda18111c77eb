"""How an ensemble's members differ, and what each of them adds."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np

from ensemble_tagger.analysis.metrics import Evaluation
from ensemble_tagger.analysis.scores import Ratio, Scores, paired_test
from ensemble_tagger.analysis.tables import Table


@dataclass(frozen=True)
class Members:
    """The evaluations of an ensemble, of each member, and of the ensemble `without` each member."""

    ensemble: Scores
    scores: Mapping[str, Scores]
    without: Mapping[str, Scores] = field(default_factory=dict)

    def oracle(self) -> Scores | None:
        """The share of tokens that some member gets right, which bounds any choice among their answers."""
        members = list(self._by_token().values())
        if not members:
            return None
        right = np.any([member.right for member in members], axis=0)
        count = members[0].per_sentence
        ratio = Ratio(count(right), count(np.ones_like(right)))
        return Scores({"accuracy": ratio}, self.ensemble.words, self.ensemble.seed)

    def agreement(self) -> Table:
        rows = []
        for (name, first), (other_name, second) in combinations(self._by_token().items(), 2):
            both_wrong, either_wrong = (
                (~first.right & ~second.right).sum(),
                (~(first.right & second.right)).sum(),
            )
            same = first.agreement_with(second)
            overlap = float(both_wrong / either_wrong) if either_wrong else None
            rows.append((name, other_name, same, overlap))
        note = (
            "Agreement is the percentage of tokens given the same tag. Error overlap is the percentage that "
            "both get wrong, of those that either does: the lower it is, the more combining them can gain."
        )
        return Table(
            "Agreement between members", ["first", "second", "agreement", "error overlap"], rows, note
        )

    def leave_one_out(self) -> Table:
        rows = []
        for name, reduced in self.without.items():
            cost = paired_test(self.ensemble, reduced)
            rows.append((name, reduced.score, cost.difference, cost.low, cost.high, cost.p_value))
        note = (
            "The cost is the points lost when the other members are combined afresh, with its 95% interval."
        )
        columns = ["without", self.ensemble.main, "cost", "low", "high", "p"]
        return Table("Leaving out each member", columns, rows, note, plain=["p"])

    def _by_token(self) -> dict[str, Evaluation]:
        return {
            name: scores
            for name, scores in self.scores.items()
            if isinstance(scores, Evaluation) and scores.main == "accuracy"
        }
