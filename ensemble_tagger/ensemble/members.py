"""Training members, on the whole corpus and on folds, in parallel."""

from collections.abc import Hashable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ensemble_tagger.engine.jit import Floats, Ints
from ensemble_tagger.engine.lanes import padded_width
from ensemble_tagger.language.registry import load_language
from ensemble_tagger.model.folds import Fold, every_fold, folds_of, run_folds
from ensemble_tagger.model.tagger import Tagger, clone
from ensemble_tagger.model.training import NO_TAG, TrainingSet, as_corpus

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
    splits = _splits(data, folds)
    keys = {name: _key(member, data) for name, member in members}
    jobs = {keys[name]: partial(_train, member) for name, member in members}
    results = run_folds(jobs, [Fold("whole", data), *splits], data, n_jobs)
    held_out = [(fold.training, fold.held_out) for fold in splits if fold.held_out]

    def joined(parts: list[Any], shape: tuple[int, ...] = (), dtype: type = np.int32) -> Any:
        return np.concatenate([np.empty((0, *shape), dtype), *parts], dtype=dtype)

    gold = joined([held.gold for _, held in held_out])
    tagged = gold != NO_TAG
    frequency = joined(
        [train.lexicon().evidence(held.batch).frequency[held.batch.ids] for train, held in held_out]
    )
    opinions = {}
    for name, key in keys.items():
        parts = results[key][1:]
        probabilities = joined(
            [part.probabilities for part in parts], (padded_width(data.tag_count),), np.float32
        )
        opinions[name] = Opinion(joined([part.tags for part in parts])[tagged], probabilities[tagged])
    fitted = {name: results[key][0] for name, key in keys.items()}
    return fitted, HeldOut(gold[tagged], frequency[tagged], opinions)


def fit_together(
    taggers: Sequence[Tagger], words: Any, tags: Any = None, *, dev: Any = None, raw: Any = None
) -> list[Tagger]:
    """Fitted copies of several taggers. What they share, as members or on their own, is trained once."""
    corpus = as_corpus(words, tags)
    sets: dict[Hashable, TrainingSet] = {}
    fitted = []
    for tagger in taggers:
        tagger.check_options()
        data = tagger.training_set(corpus, dev=dev, raw=raw)
        data = sets.setdefault((data.language.key, repr(data.inventory.layer_state())), data)
        fitted.append(fit_once(tagger, data))
    return fitted


def fit_once(tagger: Tagger, data: TrainingSet) -> Tagger:
    """A fitted copy, which all that ask for an equal tagger on this data share."""
    key = _key(tagger, data), "whole"
    if key not in data.trained:
        data.trained[key] = clone(tagger).fit_encoded(data)
    fitted: Tagger = data.trained[key]
    return fitted


def _key(tagger: Tagger, data: TrainingSet) -> Hashable:
    """Equal for taggers that would learn the same from `data`."""

    def described(name: str, value: Any) -> object:
        if name.rpartition("__")[2] == "language":  # a language's code does not tell its content
            return data.language.key if value is None else load_language(value).key
        if isinstance(value, Tagger):
            return value if getattr(value, "loaded_from_", None) else type(value)
        return repr(value)

    options = tagger.get_params().items()
    return type(tagger), *(
        (name, described(name, value)) for name, value in options if not name.endswith("n_jobs")
    )


def _splits(data: TrainingSet, folds: int) -> list[Fold]:
    share = _MOST_HELD_OUT_CELLS / max(1, len(data.batch) * padded_width(data.tag_count))
    if folds < 2:
        return []
    if share >= 1:
        splits = every_fold(data, folds)
    else:  # ten stretches from all over the corpus
        stride = max(folds, round(1 / share))
        splits = folds_of(data, ("sample", stride), lambda: [data.fold_numbers(10 * stride) % stride == 0])
    return [fold for fold in splits if (fold.training.gold != NO_TAG).any()]


def _train(member: Tagger, fold: Fold) -> Tagger | Opinion:
    fitted = clone(member).fit_encoded(fold.training)
    if fold.held_out is None:
        return fitted
    return Opinion(fitted.decode(fold.held_out.batch), fitted.probabilities(fold.held_out.batch))
