"""Voting: one vote each, weighted, or soft."""

import copy
from collections.abc import Mapping, Sequence
from typing import Annotated, Literal, Self

import numpy as np
from annotated_types import Interval

from ensemble_tagger.engine.batch import Batch
from ensemble_tagger.engine.jit import Floats, Ints
from ensemble_tagger.engine.state import State, read_floats
from ensemble_tagger.ensemble.base import Ensemble
from ensemble_tagger.ensemble.members import HeldOut
from ensemble_tagger.errors import unknown_name
from ensemble_tagger.model.options import OptionError
from ensemble_tagger.model.training import NO_TAG

Weight = Annotated[float, Interval(ge=0, le=1e6)]


class VotingTagger(Ensemble):
    """Members vote, and a tie goes to the one that was more often right on held-out text.

    A member that abstains casts no vote. Where all do, so does the ensemble.

    voting: "hard" counts members' tags; "soft" averages their probabilities
    weights: one for each member, in order or by name; "learned" from held-out accuracy; by default all equal
    """

    voting: Literal["hard", "soft"] = "hard"
    weights: Literal["learned"] | Sequence[Weight] | Mapping[str, Weight] | None = None

    def check_options(self) -> None:
        super().check_options()
        if not any(self._given_weights().values()):
            raise OptionError("some member's weight must be above 0", ("weights",))

    def _given_weights(self) -> dict[str, float]:
        names = [name for name, _ in self.named_members()]
        if self.weights is None or isinstance(self.weights, str):
            return dict.fromkeys(names, 1.0)
        if isinstance(self.weights, Mapping):
            for name in self.weights.keys() - names:
                raise OptionError(unknown_name("member", name, names), ("weights", name))
            return {name: self.weights.get(name, 1.0) for name in names}
        if len(self.weights) != len(names):
            raise OptionError(f"there are {len(self.weights)} weights for {len(names)} members", ("weights",))
        return dict(zip(names, self.weights, strict=True))

    def without(self, name: str) -> Self:
        if self.weights is None or isinstance(self.weights, str):
            return super().without(name)
        weights = {key: weight for key, weight in self._given_weights().items() if key != name}
        reweighted = copy.copy(self)
        reweighted.weights = weights
        return Ensemble.without(reweighted, name)

    def combine(self, held_out: HeldOut) -> None:
        right = np.array([(opinion.tags == held_out.gold).sum() for opinion in held_out.opinions.values()])
        answered = np.array([(opinion.tags != NO_TAG).sum() for opinion in held_out.opinions.values()])
        self.reliability_ = ((right + 1) / (answered + 2)).astype(np.float32)
        weights = np.array(list(self._given_weights().values()))
        if isinstance(self.weights, str):
            # The best weights for independent voters whose errors spread evenly over the other tags.
            odds = self.reliability_ / (1 - self.reliability_) * max(1, len(self.classes_) - 1)
            weights = np.maximum(np.log(odds), 0.01)
        self.weights_ = weights.astype(np.float32)

    def decode(self, batch: Batch) -> Ints:
        shares = self.scored(batch)
        tied = shares >= shares.max(axis=1, keepdims=True) * np.float32(1 - 1e-6)
        winners: Ints = shares.argmax(axis=1).astype(np.int32)
        if self.voting == "hard":
            winners[:] = NO_TAG
        ballots = self._ballots(batch)
        for member in np.argsort(-self.reliability_, kind="stable")[
            ::-1
        ]:  # the most reliable has the last word
            tags = ballots[member]
            wins = (tags != NO_TAG) & tied[np.arange(len(batch)), tags] & (self.weights_[member] > 0)
            winners[wins] = tags[wins]
        winners[(ballots == NO_TAG).all(axis=0)] = NO_TAG
        return winners

    def probabilities(self, batch: Batch) -> Floats:
        """Each tag's share of the vote."""
        votes = np.zeros((len(batch), self.width), np.float32)
        for member, tags, weight in zip(
            self.members_.values(), self._ballots(batch), self.weights_, strict=True
        ):
            voters = np.flatnonzero(tags != NO_TAG)
            if self.voting == "soft":
                votes[voters] += weight * member.scored(batch)[voters]
            else:
                votes[voters, tags[voters]] += weight
        votes[~votes.any(axis=1), : len(self.inventory.classes)] = 1
        votes /= votes.sum(axis=1, keepdims=True)
        return votes

    def _ballots(self, batch: Batch) -> Ints:
        return batch.derived(
            (self, "ballots"),
            lambda: np.array([member.guided_tags(batch) for member in self.members_.values()]),
        )

    def get_state(self) -> State:
        return {**super().get_state(), "weights": self.weights_, "reliability": self.reliability_}

    def set_state(self, state: State) -> None:
        super().set_state(state)
        self.weights_ = read_floats(state, "weights", (len(self.members_),), least=0)
        self.reliability_ = read_floats(state, "reliability", (len(self.members_),), least=0)
