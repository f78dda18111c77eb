"""Folds for cross-validation and stacking."""

from collections.abc import Hashable, Sequence

from ensemble_tagger.errors import ConfigError


def fold_numbers(words: Sequence[Sequence[Hashable]], k: int) -> list[int]:
    """Give each sentence a fold, counted from 0; there are fewer than `k` if distinct sentences are few.

    Folds are contiguous, because neighbouring sentences share their rare words, and a repeated sentence
    joins its first copy. Either leak would make held-out text look easier than new text is.

    >>> fold_numbers([["a"], ["b"], ["c"], ["d"], ["a"]], 2)
    [0, 0, 1, 1, 0]
    """
    if k < 1:
        raise ConfigError(f"the number of folds must be positive, not {k}")
    distinct: dict[tuple[Hashable, ...], int] = {}
    ranks = [distinct.setdefault(tuple(sentence), len(distinct)) for sentence in words]
    folds = min(k, len(distinct))
    return [rank * folds // len(distinct) for rank in ranks]
