"""Measuring models: on a test set, by cross-validation, and as the training data grows."""

import random
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import Any

from ensemble_tagger.analysis.comparison import Comparison, LearningCurve
from ensemble_tagger.analysis.layers import Gold, Predictions
from ensemble_tagger.analysis.members import Members
from ensemble_tagger.analysis.scores import Scores
from ensemble_tagger.corpus.corpus import Corpus
from ensemble_tagger.corpus.folds import fold_numbers
from ensemble_tagger.engine.batch import Sentences
from ensemble_tagger.ensemble.members import fit_together
from ensemble_tagger.errors import ConfigError, DataError, DataWarning
from ensemble_tagger.model.registry import Spec, make_tagger, named_members
from ensemble_tagger.model.tagger import Tagger
from ensemble_tagger.progress import track

Specs = Spec | Sequence[Spec] | Mapping[str, Spec]
# A model's name, then ("member", name) or ("without", name) for the variants of an ensemble.
Said = dict[tuple[str, ...], Predictions]


def evaluate(model: Tagger | Corpus, gold: Corpus, seed: int = 0) -> Scores:
    """Score a fitted model, or a corpus that any tool has tagged, against the gold corpus."""
    if isinstance(model, Corpus):
        _check_same_words(model, gold)
        return Predictions.in_corpus(model, gold).scores(Gold(gold), seed)
    _warn_of_another_tagset(model, gold)
    return Predictions.of([model], gold)[0].scores(Gold(gold), seed)


def compare(
    models: Mapping[str, Tagger | Corpus], gold: Corpus, *, leave_one_out: bool = False, seed: int = 0
) -> Comparison:
    """Score fitted models with their members, or tagged corpora, side by side.

    `leave_one_out` also scores each ensemble without each member, which a loaded model cannot do.
    """
    if not models:
        raise ConfigError("there is nothing to compare")
    evaluations: dict[str, Scores] = {}
    members: dict[str, Members] = {}
    for name, model in models.items():
        if isinstance(model, Corpus):
            evaluations[name] = evaluate(model, gold, seed)
        else:
            result = Trial({name: model}, seed=seed).test({name: model}, gold, leave_one_out)
            evaluations[name] = result.main
            members |= result.members
    if len({scores.main for scores in evaluations.values()}) > 1:
        raise ConfigError("these models give different kinds of layer, so they cannot be compared")
    return Comparison(evaluations, members)


def cross_validate(
    taggers: Specs,
    corpus: Corpus,
    folds: int = 5,
    *,
    shuffle: bool = False,
    leave_one_out: bool = False,
    seed: int = 0,
    **fitting: Any,
) -> Comparison:
    """Predict each fold with taggers trained on the others, and score all the predictions together.

    `taggers` is one spec or tagger, a list, or a dict by name. `dev` and `raw` go to `fit`.
    """
    return _trial(taggers, seed, fitting).cross_validate(corpus, folds, shuffle, leave_one_out)


def learning_curve(
    taggers: Specs,
    train: Corpus,
    test: Corpus,
    shares: Iterable[float] = (0.125, 0.25, 0.5, 1.0),
    *,
    seed: int = 0,
    **fitting: Any,
) -> LearningCurve:
    """Score taggers trained on each share of the training corpus, counted from its start."""
    return _trial(taggers, seed, fitting).learning_curve(train, test, shares)


def _trial(taggers: Any, seed: int, fitting: Mapping[str, Any]) -> "Trial":
    if isinstance(taggers, Mapping):
        taggers = [taggers] if "type" in taggers else list(taggers.items())
    models = dict(
        named_members(taggers if isinstance(taggers, list | tuple) else [taggers], make=make_tagger)
    )
    return Trial(models, seed=seed, **fitting)


@dataclass(frozen=True)
class Trial:
    """Unfitted models, always trained together so that the members which they share are trained once."""

    models: Mapping[str, Tagger]
    dev: Corpus | None = None
    raw: Sentences | None = None
    seed: int = 0

    def fit(self, train: Corpus) -> dict[str, Tagger]:
        fitted = fit_together(list(self.models.values()), train, dev=self.dev, raw=self.raw)
        return dict(zip(self.models, fitted, strict=True))

    def test(self, fitted: Mapping[str, Tagger], gold: Corpus, leave_one_out: bool = False) -> Comparison:
        _warn_of_another_tagset(next(iter(fitted.values())), gold)
        return self._score(gold, self._predict(fitted, gold, leave_one_out))

    def cross_validate(
        self, corpus: Corpus, folds: int, shuffle: bool = False, leave_one_out: bool = False
    ) -> Comparison:
        from joblib import Parallel, delayed

        held_out = split_folds(corpus, folds, self.seed if shuffle else None)
        n_jobs = next(iter(self.models.values())).n_jobs
        results = Parallel(n_jobs, prefer="threads", return_as="generator")(
            delayed(self._fit_and_predict)(all_but(corpus, fold), corpus[fold], leave_one_out)
            for fold in held_out
        )
        said = list(track(results, "Cross-validating", len(held_out)))
        places = list(map(Gold(corpus).tokens_of, held_out))
        pooled = {key: Predictions.pooled([fold[key] for fold in said], places) for key in said[0]}
        return self._score(corpus, pooled, held_out)

    def learning_curve(self, train: Corpus, test: Corpus, shares: Iterable[float]) -> LearningCurve:
        shares = list(shares)
        if not shares or not all(0 < share <= 1 for share in shares):
            raise ConfigError(f"a learning curve needs shares above 0 and at most 1, not {shares}")
        parts = [train[:size] for size in sorted({max(1, round(share * len(train))) for share in shares})]
        found = {
            part.token_count: self._fit_and_predict(part, test) for part in track(parts, "Learning curve")
        }
        return LearningCurve({size: self._score(test, predictions) for size, predictions in found.items()})

    def _fit_and_predict(self, train: Corpus, test: Corpus, leave_one_out: bool = False) -> Said:
        return self._predict(self.fit(train), test, leave_one_out)

    def _predict(self, fitted: Mapping[str, Tagger], corpus: Corpus, leave_one_out: bool) -> Said:
        predictions: Said = {}
        for name, model in fitted.items():
            asked: dict[tuple[str, ...], Tagger] = {(name,): model}
            members = model.scored_members()
            for member_name, member in members.items():
                asked[name, "member", member_name] = member
                if leave_one_out and len(members) > 1:
                    asked[name, "without", member_name] = model.without(member_name)  # type: ignore[attr-defined]
            predictions |= zip(asked, Predictions.of(list(asked.values()), corpus), strict=True)
        return predictions

    def _score(self, gold: Corpus, predictions: Said, folds: Sequence[list[int]] = ()) -> Comparison:
        groups: dict[tuple[str, ...], dict[str, Scores]] = defaultdict(dict)
        shared = Gold(gold)
        for key, said in predictions.items():
            groups[key[:-1]][key[-1]] = said.scores(shared, self.seed)
        members = {
            name: Members(scores, groups[name, "member"], groups[name, "without"])
            for name, scores in groups[()].items()
            if groups[name, "member"]
        }
        return Comparison(groups[()], members, folds)


def split_folds(corpus: Corpus, folds: int, seed: int | None = None) -> list[list[int]]:
    """The sentences of each fold: contiguous unless there is a seed, with duplicates on one side."""
    if folds < 2:
        raise ConfigError(f"cross-validation needs at least 2 folds, not {folds}")
    order = list(range(len(corpus)))
    if seed is not None:
        random.Random(seed).shuffle(order)
    held_out = defaultdict(list)
    for index, number in zip(order, fold_numbers([corpus.words[at] for at in order], folds), strict=True):
        held_out[number].append(index)
    if len(held_out) < 2:
        raise DataError("cross-validation needs at least 2 different sentences")
    return list(map(sorted, held_out.values()))


def all_but(corpus: Corpus, fold: Iterable[int]) -> Corpus:
    return corpus[sorted(set(range(len(corpus))) - set(fold))]


def _warn_of_another_tagset(model: Tagger, gold: Corpus) -> None:
    if model.writes.get(model.layer) != "tags" or model.builds_on_tags:
        return
    counts = Counter(chain.from_iterable(model.right_tags(gold)))
    del counts[None]
    foreign = Counter({tag: counts[tag] for tag in counts.keys() - set(model.classes_)})
    if foreign.total() > counts.total() / 2:
        commonest = max(sorted(foreign), key=counts.__getitem__)
        message = (
            f"most gold tags, such as {commonest!r}, are not among the model's. "
            "Is the corpus in another tagset, or is the wrong column read?"
        )
        warnings.warn(message, DataWarning, stacklevel=3)


def _check_same_words(tagged: Corpus, gold: Corpus) -> None:
    for index, (ours, theirs) in enumerate(zip(tagged.words, gold.words, strict=False)):
        for position, (word, gold_word) in enumerate(zip_longest(ours, theirs)):
            if word != gold_word:
                places = (
                    side.place(index, min(position, len(side.words[index]) - 1)) for side in (tagged, gold)
                )
                found = ("a sentence end" if each is None else repr(each) for each in (word, gold_word))
                raise DataError("the words differ: {0} has {2} where {1} has {3}".format(*places, *found))
    if len(tagged) != len(gold):
        raise DataError(
            f"the tagged corpus has {len(tagged):,} sentences, but the gold one has {len(gold):,}"
        )
