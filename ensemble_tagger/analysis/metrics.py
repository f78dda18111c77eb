"""Predicted tags scored against gold ones."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ensemble_tagger.analysis.scores import Ratio, Scores, bootstrap_weights, divide, groups, interval
from ensemble_tagger.analysis.tables import Table
from ensemble_tagger.engine.layer import Layer
from ensemble_tagger.errors import DataError

Tags = Sequence[Sequence[str | None]]

NO_TAG = "(none)"
CALIBRATION_BINS = 10
_CONTEXT_WORDS = 5


@dataclass(frozen=True)
class Confusion:
    """One kind of error, with some of its places as (words before, word, words after)."""

    gold: str
    predicted: str
    count: int
    examples: list[tuple[str, str, str]]


def as_layer(tags: Tags | Layer) -> Layer:
    return tags if isinstance(tags, Layer) else Layer.of(chain.from_iterable(tags))


def _names_in_use(layer: Layer) -> Iterable[str]:
    is_used = np.zeros(len(layer.names), np.bool_)
    is_used[layer.ids] = True
    return (name for name in compress(layer.names, is_used.tolist()) if name is not None)


class Evaluation(Scores):
    """Tags compared with gold tags, token by token.

    A token without a gold tag is left out. One without a predicted tag (the tagger abstained) is wrong.

    >>> Evaluation([["a", "cat"]], gold=[["DET", "NOUN"]], predicted=[["DET", "VERB"]])["accuracy"]
    0.5
    """

    def __init__(
        self,
        words: Sequence[Sequence[str]],
        gold: Tags | Layer,
        predicted: Tags | Layer,
        *,
        unknown: Iterable[Iterable[bool]] | NDArray[np.bool_] | None = None,
        confidence: Iterable[Iterable[float]] | NDArray[np.floating] | None = None,
        seed: int = 0,
    ) -> None:
        """Each argument has a list for each sentence, or all its values in one flat array or layer."""
        lengths = list(map(len, words))
        if any(list(map(len, side)) != lengths for side in (gold, predicted) if not isinstance(side, Layer)):
            raise DataError("words, gold tags and predicted tags must have the same sentence lengths")
        gold, predicted = as_layer(gold), as_layer(predicted)
        self._scored = gold.has_value()
        if not self._scored.any():
            raise DataError("there is nothing to score: the corpus has no tagged word")
        self._offsets = np.cumsum([0, *lengths])
        self._sizes = np.diff(np.append(0, self._scored.cumsum())[self._offsets])
        sides = [Layer(self._flatten(side.ids, np.int32), side.names) for side in (gold, predicted)]
        self.tags: list[str] = sorted(set(chain.from_iterable(map(_names_in_use, sides))))
        numbers: dict[str | None, int] = {tag: number for number, tag in enumerate(self.tags)}
        # These have an item for each scored token. An abstention has the number after the last tag's.
        self._gold, self._predicted = (
            np.array([numbers.get(name, len(numbers)) for name in side.names], np.int32)[side.ids]
            for side in sides
        )
        self.right: NDArray[np.bool_] = self._gold == self._predicted
        self.unknown = None if unknown is None else self._flatten(unknown, bool)
        super().__init__(self._ratios(confidence), words, seed)

    def _flatten(self, values: Any, dtype: type) -> NDArray[Any]:
        if not (isinstance(values, np.ndarray) and values.ndim == 1):
            values = np.fromiter(chain.from_iterable(values), dtype=dtype)
        return np.asarray(values if self._scored.all() else values[self._scored], dtype)

    def _by_token(self, values: NDArray[Any]) -> NDArray[Any]:
        """Repeat a value of each sentence for each of its scored tokens."""
        return np.repeat(values, self._sizes)

    @property
    def predicted(self) -> NDArray[Any]:
        """The tag given to each scored token."""
        return np.array([*self.tags, None], object)[self._predicted]

    def agreement_with(self, other: "Evaluation") -> float:
        """The share of scored tokens that both were given the same tag."""
        numbers = {tag: number for number, tag in enumerate([*self.tags, None])}
        theirs = np.array([numbers.get(tag, -1) for tag in [*other.tags, None]], np.int32)
        return float(np.mean(self._predicted == theirs[other._predicted]))

    def per_sentence(self, values: NDArray[Any]) -> NDArray[Any]:
        """Count the scored tokens that an array marks."""
        totals, filled = np.zeros(len(self._sizes)), self._sizes > 0
        totals[filled] = np.add.reduceat(values, (self._sizes.cumsum() - self._sizes)[filled], dtype=np.int32)
        return totals

    def _ratios(self, confidence: Any) -> dict[str, Ratio]:
        count = self.per_sentence
        answered = self._predicted < len(self.tags)
        right, tokens, answers = count(self.right), self._sizes, count(answered)
        ratios = {"accuracy": Ratio(right, tokens)}
        if self.unknown is not None:
            for name, chosen in [("known_accuracy", ~self.unknown), ("unknown_accuracy", self.unknown)]:
                ratios[name] = Ratio(count(self.right & chosen), count(chosen))
        ratios["sentence_accuracy"] = Ratio((right == tokens) & (tokens > 0), tokens > 0)
        ratios["precision"] = Ratio(right, answers)
        ratios["recall"] = Ratio(right, tokens)
        ratios["f_score"] = Ratio(2 * right, answers + tokens)
        if confidence is not None:
            claimed = np.where(answered, self._flatten(confidence, float), 0.0)
            bins = np.digitize(claimed, np.linspace(0, 1, CALIBRATION_BINS + 1)[1:-1], right=True)
            bins += self._by_token(np.arange(len(tokens)) * CALIBRATION_BINS)
            gaps = np.bincount(bins, claimed - self.right, len(tokens) * CALIBRATION_BINS)
            ratios["calibration_error"] = Ratio(gaps, answers)
        return ratios

    def shown(self) -> list[str]:
        """Precision, recall and F differ from accuracy only where the tagger abstains."""
        if self.main != "accuracy":  # the scores of spans lead
            return [name for name in self if name != "f_score"]
        abstains = self["precision"] != self["recall"]
        return [name for name in self if abstains or name not in ("precision", "recall", "f_score")]

    def counts(self) -> dict[str, int]:
        unknown = {} if self.unknown is None else {"unknown_tokens": int(self.unknown.sum())}
        return {"sentences": len(self.words), "tokens": len(self.right), **unknown}

    @cached_property
    def confusion_matrix(self) -> NDArray[np.int64]:
        """Token counts: a row for each gold tag in `tags`, a column for each, and a last for abstentions."""
        size = len(self.tags)
        cells = np.bincount(
            self._gold.astype(np.int64) * (size + 1) + self._predicted, minlength=size * (size + 1)
        )
        return cells.reshape(size, size + 1)

    @cached_property
    def per_tag(self) -> Table:
        right = self.confusion_matrix.diagonal()
        gold, answers = self.confusion_matrix.sum(axis=1), self.confusion_matrix.sum(axis=0)[:-1]
        scores = np.nan_to_num(
            [divide(right, answers), divide(right, gold), divide(2 * right, answers + gold)]
        )
        f1_samples = self._resample_f1()
        rows = [
            (self.tags[tag], int(gold[tag]), *scores[:, tag].tolist(), *interval(f1_samples[:, tag]))
            for tag in np.argsort(-gold, kind="stable")
        ]
        columns = ["tag", "tokens", "precision", "recall", "f1", "f1 low", "f1 high"]
        return Table("Scores by tag", columns, rows, "Percent, with the 95% bootstrap interval of F1.")

    def _resample_f1(self) -> NDArray[np.float64]:
        from scipy.sparse import csr_array

        numbers = groups(len(self.words), self.seed)
        rows, shape = self._by_token(numbers), (numbers.max() + 1, len(self.tags) + 1)

        def by_group(tags: NDArray[Any], chosen: NDArray[np.bool_]) -> Any:
            return csr_array((np.ones(chosen.sum()), (rows[chosen], tags[chosen])), shape)

        twice_right = 2 * by_group(self._gold, self.right)
        totals = twice_right + by_group(self._gold, ~self.right) + by_group(self._predicted, ~self.right)
        resamples = bootstrap_weights(len(self.words), self.seed)
        return np.vstack([divide(weights @ twice_right, weights @ totals) for weights in resamples])

    def commonest_errors(self, kinds: int = 12, examples: int = 3) -> list[Confusion]:
        names = [*self.tags, NO_TAG]
        errors = self.confusion_matrix.copy()
        np.fill_diagonal(errors, 0)
        found = []
        for cell in np.argsort(-errors, axis=None, kind="stable")[: min(kinds, np.count_nonzero(errors))]:
            gold, predicted = divmod(int(cell), len(names))
            tokens = np.flatnonzero((self._gold == gold) & (self._predicted == predicted))
            spread = tokens[:: max(1, len(tokens) // max(1, examples))][:examples]
            found.append(
                Confusion(names[gold], names[predicted], len(tokens), [*map(self._in_context, spread)])
            )
        return found

    def _in_context(self, token: int) -> tuple[str, str, str]:
        sentence = int(self._sizes.cumsum().searchsorted(token, "right"))
        scored = self._scored[self._offsets[sentence] : self._offsets[sentence + 1]].nonzero()[0]
        words, at = self.words[sentence], scored[token - self._sizes[:sentence].sum()]
        before, after = words[max(0, at - _CONTEXT_WORDS) : at], words[at + 1 : at + 1 + _CONTEXT_WORDS]
        return " ".join(before), words[at], " ".join(after)

    def details(self) -> dict[str, Table]:
        names = [*self.tags, NO_TAG]
        cells = [
            (names[gold], names[predicted], int(self.confusion_matrix[gold, predicted]))
            for gold, predicted in np.argwhere(self.confusion_matrix)
        ]
        errors = [
            (error.gold, error.predicted, error.count, "{} [{}] {}".format(*error.examples[0]).strip())
            for error in self.commonest_errors()
        ]
        return {
            **super().details(),
            "per_tag": self.per_tag,
            "confusion": Table("Confusion matrix, cell by cell", ["gold", "predicted", "tokens"], cells),
            "errors": Table("Commonest errors", ["gold", "predicted", "tokens", "example"], errors),
        }

    def _repr_html_(self) -> str:
        return f"{super()._repr_html_()}<details><summary>By tag</summary>{self.per_tag.to_html()}</details>"
