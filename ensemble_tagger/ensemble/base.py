"""What voting and stacking share: named members, and a way to combine them learned out of fold."""

import copy
from collections.abc import Iterator
from dataclasses import field
from typing import Annotated, Any, Self

from annotated_types import Interval

from ensemble_tagger.engine.state import State
from ensemble_tagger.ensemble.members import HeldOut, train_members
from ensemble_tagger.ensemble.wrapper import Wrapper
from ensemble_tagger.errors import ModelError, unknown_name
from ensemble_tagger.model.options import OptionError
from ensemble_tagger.model.registry import Members, named_members
from ensemble_tagger.model.tagger import Tagger, clone
from ensemble_tagger.model.training import TrainingSet


class Ensemble(Wrapper):
    """A tagger that combines the answers of its members.

    members: the taggers to combine, each a tagger, a name or a spec, alone or in a (name, tagger) pair
    folds: how many parts the corpus is cut into, to see how members do on text that they have not seen
    """

    members: Members = ()
    folds: Annotated[int, Interval(ge=2, le=100)] = field(default=5, kw_only=True)

    def combine(self, held_out: HeldOut) -> None:
        """Learn how to combine `members_` from their held-out opinions."""
        raise NotImplementedError

    def named_members(self) -> list[tuple[str, Tagger]]:
        return named_members(self.members, taken=self.__dataclass_fields__)

    def learn(self, data: TrainingSet) -> None:
        members = [(name, self.part(member)) for name, member in self.named_members()]
        self.members_, self.held_out_ = train_members(members, data, self.folds, self.n_jobs)
        self.combine(self.held_out_)

    def without(self, name: str) -> Self:
        """This fitted ensemble less one member. Only the combination is learned again."""
        if not hasattr(self, "held_out_"):
            raise ModelError(
                "a member can be left out only just after fit: a model file keeps no held-out scores"
            )
        if name not in self.members_:
            raise OptionError(unknown_name("member", name, self.members_))
        smaller = copy.copy(self)
        smaller.members = named_members([pair for pair in self.named_members() if pair[0] != name])
        smaller.members_ = {key: self.members_[key] for key, _ in smaller.members}
        smaller.held_out_ = self.held_out_._replace(
            opinions={key: self.held_out_.opinions[key] for key in smaller.members_}
        )
        smaller.check_options()
        smaller.combine(smaller.held_out_)
        return smaller

    def check_options(self) -> None:
        super().check_options()
        for name, _ in self.named_members():
            if name in self.__dataclass_fields__:
                raise OptionError(
                    f"a member cannot be named {name!r}, which is an option's name", ("members",)
                )

    def options(self, defaults: bool = False) -> dict[str, Any]:
        members = [
            {"name": name, **member.spec(defaults)} for name, member in self.members and self.named_members()
        ]
        return super().options(defaults) | ({"members": members} if members else {})

    def get_state(self) -> State:
        return {"members": self.members_}

    def set_state(self, state: State) -> None:
        self.members_ = {name: self.saved_part(state["members"], name) for name in state["members"]}
        # The saved spec only names members' own languages; the fitted members hold them whole.
        self.members = named_members(
            [
                (
                    name,
                    clone(member).set_params(random_state=(member.random_state - self.random_state) % 2**32),
                )
                for name, member in self.members_.items()
            ]
        )

    def _parts(self) -> Iterator[tuple[str, Any]]:
        yield from super()._parts()
        if self.members:
            yield from self.named_members()

    def _set_part(self, name: str, value: Any) -> None:
        if name in self.__dataclass_fields__:
            super()._set_part(name, value)
        else:
            self.members = [(key, value if key == name else member) for key, member in self.named_members()]
