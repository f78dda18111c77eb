"""The one out-of-fold loop: training on part of a corpus, to see what is said of the rest."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ensemble_tagger.engine.batch import Batch
from ensemble_tagger.engine.jit import Flags
from ensemble_tagger.engine.layer import Layer
from ensemble_tagger.model.training import TrainingSet
from ensemble_tagger.progress import track


class Fold(NamedTuple):
    """`tokens` marks the held-out tokens in the whole corpus. Without them, all of it is for `training`."""

    name: Hashable
    training: TrainingSet
    held_out: TrainingSet | None = None
    tokens: Flags | None = None


def folds_of(data: TrainingSet, name: Hashable, parts: Callable[[], Sequence[Flags]]) -> list[Fold]:
    """A fold for each of the `parts`, which mark the sentences that it holds out."""

    def cut() -> list[Fold]:
        return [
            Fold((name, number), data.subset(~part), data.subset(part), data.batch.per_token(part))
            for number, part in enumerate(parts())
        ]

    folds: list[Fold] = data.shared(("folds", name), cut)
    return folds


def every_fold(data: TrainingSet, count: int) -> list[Fold]:
    numbers = data.fold_numbers(count)
    return folds_of(data, count, lambda: [numbers == fold for fold in np.unique(numbers)])


def run_folds(
    jobs: Mapping[Hashable, Callable[[Fold], Any]],
    folds: Sequence[Fold],
    data: TrainingSet,
    n_jobs: int | None,
) -> dict[Hashable, list[Any]]:
    """What each job gives on each fold, in parallel. A job whose key has run on these folds is not rerun."""
    from joblib import Parallel, delayed

    # Jobs that run together are on different folds, so none waits for shared features.
    due = {
        (key, fold.name): delayed(job)(fold)
        for key, job in jobs.items()
        for fold in folds
        if (key, fold.name) not in data.trained
    }
    results = Parallel(n_jobs, prefer="threads", return_as="generator", batch_size=1)(due.values())
    data.trained.update(zip(due, track(results, "Training", len(due)), strict=True))
    return {key: [data.trained[key, fold.name] for fold in folds] for key in jobs}


Answer = Callable[[TrainingSet, Batch], Mapping[str, Layer]]


def predicted_layers(
    answer: Answer, key: Hashable, data: TrainingSet, count: int, n_jobs: int | None
) -> dict[str, Layer]:
    """Layers of the training text that are as wrong as those of unseen text will be.

    `answer` learns from its first argument, and gives the layers of its second.
    """
    folds = every_fold(data, count)
    [found] = run_folds({("layers", key): partial(_answer, answer)}, folds, data, n_jobs).values()
    places: list[Any] = [fold.tokens for fold in folds]
    return {name: Layer.joined([each[name] for each in found], places, len(data.batch)) for name in found[0]}


def _answer(answer: Answer, fold: Fold) -> Mapping[str, Layer]:
    assert fold.held_out
    return answer(fold.training, fold.held_out.batch)
