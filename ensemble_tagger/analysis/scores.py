"""Scores kept sentence by sentence, which is all that intervals and significance tests need."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ensemble_tagger.analysis.tables import Table, Tabulated
from ensemble_tagger.errors import DataError

Floats = NDArray[np.float64]
Interval = tuple[float, float] | tuple[None, None]

RESAMPLES = 1000
SHUFFLES = 10_000
_DRAWS_AT_ONCE = 2_000_000
# More sentences than this are dealt at random into so many groups, which are resampled in their place.
_MOST_SINGLE_SENTENCES, _GROUPS = 10_000, 2_000


class Ratio:
    """A score as two counts for each sentence, such as right words and all words.

    F1 is a ratio too: twice the right answers, over the answers plus the gold items. The numerator may
    have several columns, whose totals are added without their signs, as calibration error needs.
    """

    def __init__(self, numerator: ArrayLike, denominator: ArrayLike) -> None:
        self.denominator = np.asarray(denominator, dtype=np.float64)
        self.numerator = np.asarray(numerator, dtype=np.float64).reshape(len(self.denominator), -1)

    @property
    def value(self) -> float | None:
        """None where there was nothing to count."""
        total = self.denominator.sum()
        return float(np.abs(self.numerator.sum(axis=0)).sum() / total) if total else None

    def by_group(self, seed: int) -> Floats:
        """A row for each of the `groups`: its numerators, and then its denominator."""
        numbers = groups(len(self.denominator), seed)
        return np.column_stack([np.bincount(numbers, each) for each in (*self.numerator.T, self.denominator)])


def _resampled(ratios: Iterable[Ratio], sentences: int, seed: int) -> Floats:
    """A row for each ratio, with its value in each resample."""
    counts = [ratio.by_group(seed) for ratio in ratios]
    totals = ([weights @ each for each in counts] for weights in bootstrap_weights(sentences, seed))
    return np.hstack(
        [[divide(np.abs(each[:, :-1]).sum(axis=1), each[:, -1]) for each in row] for row in totals]
    )


def divide(numerator: Any, denominator: Any) -> Floats:
    """Element by element, with NaN where the denominator is zero."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.asarray(np.divide(numerator, denominator), dtype=np.float64)


def _batches(rounds: int, sentences: int) -> Iterator[int]:
    step = max(1, _DRAWS_AT_ONCE // sentences)
    return (min(step, rounds - done) for done in range(0, rounds, step))


@lru_cache(maxsize=1)
def groups(sentences: int, seed: int) -> NDArray[np.int64]:
    """Each sentence's group. Sums over random groups vary as the sentences' own do, at a bounded cost."""
    if sentences <= _MOST_SINGLE_SENTENCES:
        return np.arange(sentences)
    return np.random.default_rng(seed).permutation(sentences) % _GROUPS


def bootstrap_weights(sentences: int, seed: int) -> Iterator[Floats]:
    """How often each of the `groups` is drawn in each resample, a bounded number of resamples at a time."""
    return (part.astype(np.float64) for part in _times_drawn(int(groups(sentences, seed).max()) + 1, seed))


@lru_cache(maxsize=1)  # all the models of a comparison are resampled alike
def _times_drawn(size: int, seed: int) -> list[NDArray[np.uint8]]:
    random = np.random.default_rng(seed)
    draws = (random.integers(size, size=(rows, size)) for rows in _batches(RESAMPLES, size))
    return [np.array([np.bincount(row, minlength=size) for row in part], np.uint8) for part in draws]


def interval(samples: Floats) -> Interval:
    """The middle 95% of the resamples in which the score is defined."""
    defined = samples[~np.isnan(samples)]
    if not len(defined):
        return None, None
    low, high = np.percentile(defined, [2.5, 97.5])
    return float(low), float(high)


class Scores(Tabulated, Mapping[str, float | None]):
    """Named scores of one model on one corpus; the first is the main one. Every layer's evaluation is one."""

    def __init__(self, ratios: Mapping[str, Ratio], words: Sequence[Sequence[str]], seed: int = 0) -> None:
        self.ratios = dict(ratios)
        self.words = words
        self.seed = seed
        self.main = next(iter(ratios))
        self.more_tables: dict[str, Table] = {}
        self.layers: dict[str, Scores] = {}  # of each layer that the model writes and the corpus has

    def lead_with(self, ratios: Mapping[str, Ratio]) -> None:
        """Put other scores first, in place of any of the same names."""
        self.ratios = {**ratios, **{name: each for name, each in self.ratios.items() if name not in ratios}}
        self.main = next(iter(ratios))

    def __getitem__(self, name: str) -> float | None:
        return self.ratios[name].value

    def __iter__(self) -> Iterator[str]:
        return iter(self.ratios)

    def __len__(self) -> int:
        return len(self.ratios)

    @property
    def score(self) -> float:
        """The main score."""
        return self[self.main] or 0.0

    @cached_property
    def intervals(self) -> dict[str, Interval]:
        """Each score's 95% bootstrap interval. Whole sentences are drawn, since their errors go together."""
        samples = _resampled(self.ratios.values(), len(self.words), self.seed)
        return dict(zip(self.ratios, map(interval, samples), strict=True))

    def subset(self, sentences: Sequence[int]) -> "Scores":
        """The same scores on some of the sentences."""
        chosen = list(sentences)
        ratios = {
            name: Ratio(ratio.numerator[chosen], ratio.denominator[chosen])
            for name, ratio in self.ratios.items()
        }
        return Scores(ratios, [self.words[index] for index in chosen], self.seed)

    def shown(self) -> list[str]:
        """The scores that are worth a place in a table."""
        return list(self)

    def counts(self) -> dict[str, int]:
        return {"sentences": len(self.words), "tokens": sum(map(len, self.words))}

    @property
    def title(self) -> str:
        counts = (f"{n:,} {name.removesuffix('s') if n == 1 else name}" for name, n in self.counts().items())
        return f"Scores on {', '.join(counts).replace('_', ' ')}"

    def summary(self) -> Table:
        rows = [(name, self[name], *self.intervals[name]) for name in self.shown()]
        return Table(
            self.title, ["score", "value", "low", "high"], rows, "Percent, with the 95% bootstrap interval."
        )

    def details(self) -> dict[str, Table]:
        """Further tables, by the name that they are exported under."""
        rows = [
            (layer, name, scores[name], *scores.intervals[name])
            for layer, scores in self.layers.items()
            for name in scores
            if len(self.layers) > 1 and name in (scores.main, "las")
        ]
        note = "Percent, with the 95% bootstrap interval. Each layer is predicted from the words alone."
        layers = Table("Scores by layer", ["layer", "score", "value", "low", "high"], rows, note)
        return ({"layers": layers} if rows else {}) | self.more_tables

    def to_dict(self, details: bool = True) -> dict[str, Any]:
        """Everything as plain JSON, with the scores at the top level."""
        tables = {name: table.to_records() for name, table in self.details().items()} if details else {}
        return {**self, **self.counts(), "intervals": self.intervals, **tables, "layers": self.by_layer()}

    def by_layer(self) -> dict[str, dict[str, float | None]]:
        return {name: dict(scores) for name, scores in self.layers.items()}


class Difference(NamedTuple):
    """By how much one model's score is above another's, with the 95% interval and a two-sided p-value."""

    difference: float
    low: float | None
    high: float | None
    p_value: float


def paired_test(first: Scores, second: Scores) -> Difference:
    """Test whether two evaluations of the same sentences differ in their main score by more than chance.

    This is approximate randomisation: if the two were equally good, swapping their answers on any
    sentences would give as large a difference as often as not.
    """
    are_alike = first.words is second.words or list(map(list, first.words)) == list(map(list, second.words))
    if first.main != second.main or not are_alike:
        raise DataError("a paired test needs two evaluations of the same sentences")
    ours, theirs = first.ratios[first.main], second.ratios[first.main]
    observed = first.score - second.score
    samples = _resampled([ours, theirs], len(first.words), first.seed)
    p_value = (1 + _shuffles_as_far_apart(ours, theirs, abs(observed), first.seed)) / (1 + SHUFFLES)
    low, high = interval(samples[0] - samples[1])
    return Difference(observed, low, high, p_value)


def _shuffles_as_far_apart(first: Ratio, second: Ratio, distance: float, seed: int) -> int:
    ours, theirs = first.by_group(seed), second.by_group(seed)
    gaps = (theirs - ours)[(theirs != ours).any(axis=1)]  # swapping equal answers changes nothing
    random = np.random.default_rng(seed)
    count = 0
    for rows in _batches(SHUFFLES, len(gaps) + 1):
        moved = random.integers(2, size=(rows, len(gaps)), dtype=np.uint8) @ gaps
        differences = divide(*(ours.sum(axis=0) + moved).T) - divide(*(theirs.sum(axis=0) - moved).T)
        count += int((np.abs(np.nan_to_num(differences)) >= distance - 1e-12).sum())
    return count
