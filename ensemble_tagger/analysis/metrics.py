"""Predicted tags scored against gold ones."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ensemble_tagger.analysis.scores import Ratio, Scores, bootstrap_weights, divide, interval
from ensemble_tagger.analysis.tables import Table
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


class Evaluation(Scores):
    """Tags compared with gold tags, token by token.

    A token without a gold tag is left out. One without a predicted tag (the tagger abstained) is wrong.

    >>> Evaluation([["a", "cat"]], gold=[["DET", "NOUN"]], predicted=[["DET", "VERB"]])["accuracy"]
    0.5
    """

    def __init__(
        self,
        words: Sequence[Sequence[str]],
        gold: Tags,
        predicted: Tags,
        *,
        unknown: Iterable[Iterable[bool]] | None = None,
        confidence: Iterable[Iterable[float]] | None = None,
        seed: int = 0,
    ) -> None:
        lengths = list(map(len, words))
        if not lengths == list(map(len, gold)) == list(map(len, predicted)):
            raise DataError("words, gold tags and predicted tags must have the same sentence lengths")
        self._scored = np.array([tag is not None for tag in chain.from_iterable(gold)], dtype=bool)
        if not self._scored.any():
            raise DataError("there is nothing to score: the corpus has no tagged word")
        self._sentence_count = len(words)
        self._sentence = np.repeat(np.arange(len(words)), lengths)[self._scored]
        self._position = np.concatenate([np.arange(length) for length in lengths])[self._scored]
        gold_tags, predicted_tags = self._flatten(gold, object), self._flatten(predicted, object)
        self.tags: list[str] = sorted({*gold_tags, *predicted_tags} - {None})
        numbers = {tag: number for number, tag in enumerate([*self.tags, None])}
        self._gold = np.array([numbers[tag] for tag in gold_tags])
        self._predicted = np.array([numbers[tag] for tag in predicted_tags])
        # These three have an item for each scored token.
        self.predicted = predicted_tags
        self.right: NDArray[np.bool_] = self._gold == self._predicted
        self.unknown = None if unknown is None else self._flatten(unknown, bool)
        super().__init__(self._ratios(confidence), words, seed)

    def _flatten(self, sentences: Iterable[Iterable[Any]], dtype: type) -> NDArray[Any]:
        return np.compress(self._scored, np.fromiter(chain.from_iterable(sentences), dtype=dtype))

    def per_sentence(self, values: NDArray[Any]) -> NDArray[Any]:
        """Sum a value of each scored token."""
        return np.bincount(self._sentence, values, self._sentence_count)

    def _ratios(self, confidence: Iterable[Iterable[float]] | None) -> dict[str, Ratio]:
        count = self.per_sentence
        answered = self._predicted < len(self.tags)
        right, tokens, answers = count(self.right), count(np.ones_like(self.right)), count(answered)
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
            gaps = [count((claimed - self.right) * (bins == number)) for number in range(CALIBRATION_BINS)]
            ratios["calibration_error"] = Ratio(np.transpose(gaps), answers)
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
        cells = np.bincount(self._gold * (size + 1) + self._predicted, minlength=size * (size + 1))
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

        def by_sentence(tags: NDArray[Any], values: NDArray[Any]) -> Any:
            return csr_array((values, (self._sentence, tags)), (len(self.words), len(self.tags) + 1))

        ones = np.ones(len(self.right))
        twice_right = by_sentence(self._gold, 2.0 * self.right)
        totals = by_sentence(self._gold, ones) + by_sentence(self._predicted, ones)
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
        words, at = self.words[self._sentence[token]], self._position[token]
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
