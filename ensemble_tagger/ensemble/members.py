"""Training members, on the whole corpus and on folds, in parallel."""

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ensemble_tagger.engine.jit import Floats, Ints
from ensemble_tagger.engine.lanes import padded_width
from ensemble_tagger.language.registry import load_language
from ensemble_tagger.model.tagger import Tagger, clone
from ensemble_tagger.model.training import NO_TAG, TrainingSet, words_and_tags
from ensemble_tagger.progress import track

# A corpus whose scores have more cells than this holds out one part of that size, in place of every fold.
_MOST_HELD_OUT_CELLS = 4_000_000


class Opinion(NamedTuple):
    """What a tagger said of tokens that it had not trained on."""

    tags: Ints
    probabilities: Floats


class HeldOut(NamedTuple):
    """Tagged tokens that were held out of training, and each member's opinion of them."""

    gold: Ints
    frequency: Ints  # how often the members' training text had each word
    opinions: dict[str, Opinion]


def train_members(
    members: Sequence[tuple[str, Tagger]], data: TrainingSet, folds: int, n_jobs: int | None
) -> tuple[dict[str, Tagger], HeldOut]:
    """Fit a copy of each member, and gather its out-of-fold opinions. Equal members of `data` train once."""
    from joblib import Parallel, delayed

    splits = _splits(data, folds)
    keys = {name: _key(member, data) for name, member in members}
    # Jobs that run together are on different folds, so none waits for shared features.
    jobs = {}
    for name, member in members:
        jobs[keys[name]] = delayed(_fit)(member, data)
        for number, (training, held_out) in enumerate(splits):
            jobs[keys[name], folds, number] = delayed(_hold_out)(member, training, held_out)
    jobs = {key: job for key, job in jobs.items() if key not in data.trained}
    results = Parallel(n_jobs, prefer="threads", return_as="generator", batch_size=1)(jobs.values())
    data.trained.update(zip(jobs, track(results, "Training", len(jobs)), strict=True))

    def joined(parts: list[Any], shape: tuple[int, ...] = (), dtype: type = np.int32) -> Any:
        return np.concatenate([np.empty((0, *shape), dtype), *parts], dtype=dtype)

    gold = joined([held.gold for _, held in splits])
    tagged = gold != NO_TAG
    frequency = joined(
        [train.lexicon().evidence(held.batch).frequency[held.batch.ids] for train, held in splits]
    )
    opinions = {}
    for name, key in keys.items():
        parts = [data.trained[key, folds, number] for number in range(len(splits))]
        probabilities = joined(
            [part.probabilities for part in parts], (padded_width(data.tag_count),), np.float32
        )
        opinions[name] = Opinion(joined([part.tags for part in parts])[tagged], probabilities[tagged])
    fitted = {name: data.trained[key] for name, key in keys.items()}
    return fitted, HeldOut(gold[tagged], frequency[tagged], opinions)


def fit_together(
    taggers: Sequence[Tagger], words: Any, tags: Any = None, *, dev: Any = None, raw: Any = None
) -> list[Tagger]:
    """Fitted copies of several taggers. What they share, as members or on their own, is trained once."""
    words, tags = words_and_tags(words, tags)
    sets: dict[Hashable, TrainingSet] = {}
    fitted = []
    for tagger in taggers:
        tagger.check_options()
        data = tagger.training_set(words, tags, dev=dev, raw=raw)
        data = sets.setdefault((data.language.key, *data.inventory.classes), data)
        key = _key(tagger, data)
        if key not in data.trained:
            data.trained[key] = _fit(tagger, data)
        fitted.append(data.trained[key])
    return fitted


def _key(tagger: Tagger, data: TrainingSet) -> Hashable:
    """Equal for taggers that would learn the same from `data`."""

    def described(name: str, value: Any) -> object:
        if name.rpartition("__")[2] == "language":  # a language's code does not tell its content
            return data.language.key if value is None else load_language(value).key
        return type(value) if isinstance(value, Tagger) else repr(value)

    options = tagger.get_params().items()
    return type(tagger), *(
        (name, described(name, value)) for name, value in options if not name.endswith("n_jobs")
    )


def _splits(data: TrainingSet, folds: int) -> list[tuple[TrainingSet, TrainingSet]]:
    """For each fold: what trains, and what is held out."""

    def split() -> list[tuple[TrainingSet, TrainingSet]]:
        share = _MOST_HELD_OUT_CELLS / max(1, len(data.batch) * padded_width(data.tag_count))
        if folds < 2:
            parts = []
        elif share >= 1:
            numbers = data.fold_numbers(folds)
            parts = [numbers == fold for fold in np.unique(numbers)]
        else:  # ten stretches from all over the corpus
            stride = max(folds, round(1 / share))
            parts = [data.fold_numbers(10 * stride) % stride == 0]
        splits = [(data.subset(~part), data.subset(part)) for part in parts]
        return [(train, held) for train, held in splits if (train.gold != NO_TAG).any()]

    splits: list[tuple[TrainingSet, TrainingSet]] = data.shared(("splits", folds), split)
    return splits


def _fit(member: Tagger, data: TrainingSet) -> Tagger:
    return clone(member).fit_encoded(data)


def _hold_out(member: Tagger, training: TrainingSet, held_out: TrainingSet) -> Opinion:
    fitted = _fit(member, training)
    return Opinion(fitted.decode(held_out.batch), fitted.probabilities(held_out.batch))
