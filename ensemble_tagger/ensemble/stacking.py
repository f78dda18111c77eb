"""Stacking: a meta-learner over members' out-of-fold probabilities."""

from collections.abc import Sequence
from dataclasses import field
from itertools import compress
from typing import Any

import numpy as np

from ensemble_tagger.engine.batch import Batch
from ensemble_tagger.engine.decode.blend import SMOOTHING, blend
from ensemble_tagger.engine.decode.chain import highest
from ensemble_tagger.engine.features.lexicon import Lexicon
from ensemble_tagger.engine.features.shortlist import LARGE_TAGSET, Shortlist, shortlist
from ensemble_tagger.engine.jit import Floats, Ints
from ensemble_tagger.engine.lanes import blank_scores
from ensemble_tagger.engine.state import State, read_floats
from ensemble_tagger.ensemble.base import Ensemble
from ensemble_tagger.ensemble.folded import FoldedTaggers
from ensemble_tagger.ensemble.members import HeldOut
from ensemble_tagger.errors import ModelError
from ensemble_tagger.model.options import OptionError
from ensemble_tagger.model.registry import Member
from ensemble_tagger.model.tagger import clone
from ensemble_tagger.model.training import TrainingSet

_GROUPS = 3  # unknown words, rare ones, and the rest
_GROUP_OF_FREQUENCY = np.array([0, 1, 1, 1, 2], np.int32)
_SHRINKAGE = 5.0
_LEAST_GAIN = 0.006  # of the held-out log loss, that a member must save to be run
_FEWEST_ACTIVE = 2
_LEAST_ODDS = 3e-3  # against the leading member's likeliest tag, for the other members to consider a tag
# The weights of p and log p are a sum of these rows, neither taken a negative number of times. Any such
# sum keeps the order of a member's tags. The second row lets the stack tone down middling confidence.
_CURVES = np.array([[1.0, 0.0], [-1.9, 1.0]])
_SOFT_VOTE = np.array([0.5, 0.6]) @ np.linalg.inv(_CURVES)


class StackingTagger(Ensemble):
    """Learns how far to trust each member on unknown, rare and common words.

    The default meta-learner is a logistic regression on each member's p and log p, with weights that all tags
    share, shrunk toward a soft vote. It has too few weights to overfit, and its probabilities are calibrated.

    estimator: a scikit-learn classifier to use instead, for analysis; such an ensemble cannot be saved
    folded_tagger: a tagger to train on the corpus without case or diacritics, for sentences typed so
    """

    estimator: Any = None
    folded_tagger: Member = field(default=None, kw_only=True)

    def check_options(self) -> None:
        super().check_options()
        if self.estimator is not None and (
            isinstance(self.estimator, type) or not hasattr(self.estimator, "fit")
        ):
            raise OptionError(
                "the estimator must be an instance of a scikit-learn classifier, given in Python",
                ("estimator",),
            )

    def learn(self, data: TrainingSet) -> None:
        self.lexicon_ = data.lexicon()
        super().learn(data)
        self.folded_ = (
            FoldedTaggers.learn(self.part(self.folded_tagger), data) if self.folded_tagger else None
        )

    def combine(self, held_out: HeldOut) -> None:
        opinions = [opinion.probabilities for opinion in held_out.opinions.values()]
        groups = _groups(held_out.frequency)
        self.estimator_, self.shortlists_, tags = None, False, len(self.inventory.classes)
        if self.estimator is not None and len(np.unique(held_out.gold)) > 1:
            self.estimator_ = clone(self.estimator).fit(self._table(opinions, groups), held_out.gold)
        elif tags > LARGE_TAGSET and self._share_shortlists():
            tokens = np.arange(len(groups), dtype=np.int32)
            listed, places = Shortlist.of(np.mean(opinions, axis=0), tokens).including(held_out.gold)
            self._use(_fit_weights(list(map(listed.narrow, opinions)), groups, places, listed.scores(0.0)))
            self.shortlists_ = True
        else:
            self._use(_fit_weights(opinions, groups, held_out.gold, blank_scores(tags)))

    def _share_shortlists(self) -> bool:
        lexicons = [member.shortlisting_lexicon() for member in self.members_.values()]
        return all(lexicon and lexicon.key == self.lexicon_.key for lexicon in lexicons)

    def _use(self, weights: Floats) -> None:
        self.weights_ = weights
        # A member with no weight cannot change the result, so it is not run.
        active = [bool(row.any()) or not weights.any() for row in weights]
        self._active = dict(compress(self.members_.items(), active))
        self._active_weights = weights[active]
        self._leader = list(self._active)[self._active_weights[:, :, 1].sum(axis=1).argmax()]
        self._blank = blank_scores(len(self.inventory.classes))

    def decode(self, batch: Batch) -> Ints:
        if not self.shortlists_:
            return highest(self.scored(batch))
        listed, blended = self._shortlisted(batch)
        tags = listed.likeliest(blended)
        for tokens, rows in self._folded(batch):
            tags[tokens] = rows.argmax(axis=1)
        return tags

    def probabilities(self, batch: Batch) -> Floats:
        rows = self._stacked(batch)
        for tokens, folded_rows in self._folded(batch):
            rows[tokens] = folded_rows
        return rows

    def _folded(self, batch: Batch) -> list[tuple[Ints, Floats]]:
        return self.folded_.opinions(batch, self.inventory_.language) if self.folded_ else []

    def _stacked(self, batch: Batch) -> Floats:
        if self.shortlists_:
            listed, blended = self._shortlisted(batch)
            return shortlist(batch, self.lexicon_).widen(blended, listed)
        groups = self._groups(batch)
        if self.estimator_ is None:
            opinions = np.concatenate([member.scored(batch) for member in self._active.values()])
            return blend(opinions, groups, self._active_weights, self._blank)
        table = self._table([member.scored(batch) for member in self.members_.values()], groups)
        rows = np.zeros((len(batch), self.width), np.float32)
        if len(batch) and hasattr(self.estimator_, "predict_proba"):
            rows[:, self.estimator_.classes_] = self.estimator_.predict_proba(table)
        elif len(batch):
            rows[np.arange(len(batch)), self.estimator_.predict(table)] = 1
        return rows

    def _shortlisted(self, batch: Batch) -> tuple[Shortlist, Floats]:
        """With a large tagset, the most trusted member picks a few of each word's tags for all to weigh."""

        def compute() -> tuple[Shortlist, Floats]:
            plausible = shortlist(batch, self.lexicon_)
            listed, first = plausible.shortened(
                self._active[self._leader].listed_probabilities(batch, plausible), _LEAST_ODDS
            )
            opinions = [
                first if name == self._leader else member.listed_probabilities(batch, listed)
                for name, member in self._active.items()
            ]
            return listed, blend(
                np.concatenate(opinions), self._groups(batch), self._active_weights, listed.scores(0.0)
            )

        return batch.derived((self, "shortlisted"), compute)

    def _groups(self, batch: Batch) -> Ints:
        return _groups(self.lexicon_.evidence(batch).frequency)[batch.ids]

    def _table(self, opinions: Sequence[Floats], groups: Ints) -> Any:
        return np.hstack(
            [*(rows[:, : len(self.inventory.classes)] for rows in opinions), np.eye(_GROUPS)[groups]]
        )

    def get_state(self) -> State:
        if self.estimator is not None:
            raise ModelError(
                "a stack with a scikit-learn estimator cannot be saved, since a model file holds no code"
            )
        return {
            **super().get_state(),
            "lexicon": self.lexicon_.get_state(),
            "weights": self.weights_,
            "folded": self.folded_ and self.folded_.get_state(),
            "shortlists": self.shortlists_,
        }

    def set_state(self, state: State) -> None:
        super().set_state(state)
        self.estimator_ = None
        self.folded_ = FoldedTaggers.from_state(state["folded"], self) if state.get("folded") else None
        self.lexicon_ = Lexicon.from_state(
            state["lexicon"], len(self.inventory.classes), self.inventory.language
        )
        self._use(read_floats(state, "weights", (len(self.members_), _GROUPS, 2)))
        self.shortlists_ = bool(state["shortlists"])
        if self.shortlists_ and not self._share_shortlists():
            raise ValueError("its members cannot share shortlists")


def _groups(frequency: Ints) -> Ints:
    return _GROUP_OF_FREQUENCY.take(frequency, mode="clip")


def _fit_weights(opinions: Sequence[Floats], groups: Ints, gold: Ints, blank: Floats) -> Floats:
    """Maximum likelihood, with a penalty on the distance from a soft vote.

    Then the weakest members lose their weights, each unless the fit is measurably worse without it.
    """
    from scipy.optimize import minimize

    soft_vote = np.tile(_SOFT_VOTE, (len(opinions), _GROUPS, 1)) / len(opinions)
    inputs = [(rows, np.log(rows + np.float32(SMOOTHING))) for rows in opinions]
    tokens, joined = np.arange(len(gold)), np.concatenate(opinions)

    def weights(flat: Any) -> Floats:
        return np.asarray(flat.reshape(soft_vote.shape) @ _CURVES, np.float32)

    def loss(flat: Any) -> tuple[float, Any]:
        errors = blend(joined, groups, weights(flat), blank)
        surprise = -np.log(errors[tokens, gold] + 1e-12, dtype=np.float64).sum()
        errors[tokens, gold] -= 1
        gradient = [
            [np.bincount(groups, np.einsum("ij,ij->i", errors, rows), _GROUPS) for rows in pair]
            for pair in inputs
        ]
        distance = flat.reshape(soft_vote.shape) - soft_vote
        slope = np.swapaxes(gradient, 1, 2) @ _CURVES.T + 2 * _SHRINKAGE * distance
        return surprise + _SHRINKAGE * (distance**2).sum(), slope.ravel()

    def fit(start: Any, dropped: set[int]) -> Any:
        bounds = [(0, 0 if member in dropped else None) for member, _, _ in np.ndindex(soft_vote.shape)]
        return minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options={"ftol": 1e-6})

    dropped: set[int] = set()
    best = fit(soft_vote.ravel(), dropped)
    for member in np.argsort(best.x.reshape(len(opinions), -1).sum(axis=1))[:-_FEWEST_ACTIVE].tolist():
        if (smaller := fit(best.x, dropped | {member})).fun < best.fun * (1 + _LEAST_GAIN):
            best, dropped = smaller, dropped | {member}
    return weights(best.x)
