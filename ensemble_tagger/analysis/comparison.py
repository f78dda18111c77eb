"""Several models' results on the same sentences, side by side."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations
from typing import Any

from ensemble_tagger.analysis.members import Members
from ensemble_tagger.analysis.scores import Scores, paired_test
from ensemble_tagger.analysis.tables import Table, Tabulated

_HEADINGS = {
    **{
        f"{name}_on_predicted_tags": f"{name}, our tags"
        for name in ("f1", "precision", "recall", "uas", "las")
    },
    "tag_accuracy": "tags",
    "known_accuracy": "known",
    "unknown_accuracy": "unknown",
    "sentence_accuracy": "sentences",
    "calibration_error": "ECE",
    "f_score": "F",
}


@dataclass(frozen=True, repr=False)
class Comparison(Tabulated):
    """Evaluations by the model's name. The first model is the main one, whose details are tabulated.

    `members` has an entry for each ensemble. After cross-validation, `folds` lists each fold's sentences.
    """

    evaluations: Mapping[str, Scores]
    members: Mapping[str, Members] = field(default_factory=dict)
    folds: Sequence[Sequence[int]] = ()

    def __getitem__(self, name: str) -> Scores:
        return self.evaluations[name]

    @property
    def main(self) -> Scores:
        return next(iter(self.evaluations.values()))

    def rows(self) -> Iterator[tuple[str, Scores]]:
        """Each model, followed by its members as `ensemble/member`."""
        for name, scores in self.evaluations.items():
            yield name, scores
            if name in self.members:
                yield from ((f"{name}/{member}", each) for member, each in self.members[name].scores.items())

    def subset(self, sentences: Sequence[int]) -> "Comparison":
        """The scores of the models and their members on some of the sentences."""

        def cut(group: Mapping[str, Scores]) -> dict[str, Scores]:
            return {name: scores.subset(sentences) for name, scores in group.items()}

        models = cut(self.evaluations)
        members = {name: Members(models[name], cut(each.scores)) for name, each in self.members.items()}
        return Comparison(models, members)

    def summary(self) -> Table:
        shown = list(self.rows())
        shown += [
            (f"{name} (oracle)", best) for name, each in self.members.items() if (best := each.oracle())
        ]
        main, *others = dict.fromkeys(score for _, scores in shown for score in scores.shown())
        rows = [
            (name, scores[main], *scores.intervals[main], *map(scores.get, others)) for name, scores in shown
        ]
        columns = ["tagger", main, "low", "high", *(_HEADINGS.get(score, score) for score in others)]
        note = "Percent. Low and high bound the 95% bootstrap interval."
        if self.members:
            note += " The oracle is right wherever any member is."
        return Table(self.main.title, columns, rows, note)

    def significance(self) -> Table:
        """Paired tests between the models, and of each ensemble against its members."""
        scores = dict(self.rows())
        pairs = list(combinations(self.evaluations, 2))
        pairs += [(name, f"{name}/{member}") for name, each in self.members.items() for member in each.scores]
        rows = [(*pair, *paired_test(scores[pair[0]], scores[pair[1]])) for pair in pairs]
        note = (
            "The points by which the first leads, with the 95% interval. p is the chance of so large a gap "
            "between equally good models, not corrected for the number of tests."
        )
        return Table("Paired tests", ["first", "second", "difference", "low", "high", "p"], rows, note, ["p"])

    def by_fold(self) -> Table:
        rows = [
            (number, len(fold), *(scores.subset(fold)[scores.main] for scores in self.evaluations.values()))
            for number, fold in enumerate(self.folds, 1)
        ]
        return Table(
            "Each fold", ["fold", "sentences", *self.evaluations], rows, f"Percent {self.main.main}."
        )

    @cached_property
    def tables(self) -> dict[str, Table]:
        """Every table that has rows, by the name that it is exported under."""
        tables = {"comparison": self.summary(), "significance": self.significance(), "folds": self.by_fold()}
        if members := self.members.get(next(iter(self.evaluations))):
            tables |= {"agreement": members.agreement(), "leave_one_out": members.leave_one_out()}
        return {name: table for name, table in (tables | self.main.details()).items() if table.rows}

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON: the main model's scores at the top level, everyone's under `taggers`, and tables."""
        taggers = {
            name: {**scores, "intervals": scores.intervals, "layers": scores.by_layer()}
            for name, scores in self.rows()
        }
        tables = {name: table.to_records() for name, table in self.tables.items()}
        return {
            **self.main.to_dict(details=False),
            "taggers": taggers,
            **tables,
            "layers": self.main.by_layer(),
        }


@dataclass(frozen=True, repr=False)
class LearningCurve(Tabulated):
    """A comparison on one test set for each number of training tokens."""

    points: Mapping[int, Comparison]

    def summary(self) -> Table:
        main = next(iter(self.points.values())).main.main
        rows = [
            (name, tokens, scores[main], *scores.intervals[main])
            for tokens, comparison in sorted(self.points.items())
            for name, scores in comparison.rows()
        ]
        return Table("Learning curve", ["tagger", "training tokens", main, "low", "high"], rows)
