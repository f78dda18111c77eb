"""What taggers share whose options are other taggers, each with a role."""

from collections.abc import Iterator
from typing import Any

from ensemble_tagger.engine.state import State
from ensemble_tagger.model.options import within
from ensemble_tagger.model.registry import Member, Spec, as_member, make_tagger
from ensemble_tagger.model.tagger import Tagger


class Wrapper(Tagger):
    """Its parts use its language unless they have their own, and its seed is added to theirs."""

    def part(self, spec: Spec) -> Tagger:
        """An unfitted tagger for one of the roles."""
        tagger = make_tagger(as_member(spec), n_jobs=self.n_jobs)
        return tagger.set_params(random_state=(int(self.random_state) + int(tagger.random_state)) % 2**32)

    def saved_part(self, state: State, name: str) -> Tagger:
        tagger = state[name]
        if not isinstance(tagger, Tagger) or tagger.inventory.layer_state() != self.inventory.layer_state():
            raise ValueError(f"its {name} does not share its tags")
        return tagger

    def check_options(self) -> None:
        super().check_options()
        for _, tagger in self._parts():
            tagger.check_options()

    def _parts(self) -> Iterator[tuple[str, Any]]:
        for name, value in self.get_params(deep=False).items():
            if self.__dataclass_fields__[name].type == Member and value is not None:
                with within(name):
                    member = as_member(value)
                yield name, member

    def options(self, defaults: bool = False) -> dict[str, Any]:
        roles = {name: part.spec(defaults) for name, part in Wrapper._parts(self)}
        found = super().options(defaults) | roles
        return {name: found[name] for name in self.__dataclass_fields__ if name in found}
