"""A model of any layers, from a list of steps."""

from collections.abc import Sequence
from dataclasses import field
from typing import Annotated, Any

from ensemble_tagger.corpus.corpus import Corpus
from ensemble_tagger.corpus.layers import spelled_as_in
from ensemble_tagger.engine.state import State
from ensemble_tagger.errors import unknown_name
from ensemble_tagger.model.options import OptionError, within
from ensemble_tagger.model.registry import Member
from ensemble_tagger.pipeline.planning import every_layer, listed_steps, make_step, plan
from ensemble_tagger.pipeline.steps.step import Step
from ensemble_tagger.pipeline.stepwise import Stepwise

Steps = Annotated[Any, "a list of steps"]


class Pipeline(Stepwise):
    """Learns several layers of a corpus, each step reading what earlier ones wrote.

    steps: "all", or a list of layers' names and of mappings that describe steps; by default the corpus's tags
    tagger: what learns the tags and entities of steps that name no tagger
    reads: columns of the input, for every step that does not say what it reads
    scored_by: the layer whose scores lead; by default the parts of speech, or else the first
    """

    steps: Steps = None
    tagger: Member = field(default="default", kw_only=True)
    reads: Sequence[str] = field(default=(), kw_only=True)
    scored_by: str | None = field(default=None, kw_only=True)

    @property
    def _lists_steps(self) -> bool:
        return not (self.steps is None or (isinstance(self.steps, str) and self.steps.lower() == "all"))

    def _asked(self) -> list[Step]:
        """The steps that are listed. "all" depends on the corpus."""
        listed = self.steps.split(",") if isinstance(self.steps, str) else self.steps
        if not isinstance(listed, list | tuple) or not listed:
            raise OptionError("steps must be 'all', or a list of at least one step", ("steps",))
        steps = []
        for number, spec in enumerate(listed_steps(listed)):
            with within("steps", number):
                steps.append(make_step(spec))
                steps[-1].check_options()
        return steps

    def check_options(self) -> None:
        super().check_options()
        if self._lists_steps:
            self._asked()

    def steps_for(self, corpus: Corpus) -> list[Step]:
        if not self._lists_steps:
            asked = list(
                map(make_step, every_layer(corpus, self._has_stems) if self.steps else [corpus.tag_layer])
            )
        else:
            asked = self._asked()
        steps = plan(asked, corpus, self.tagger, self.reads, self._has_stems)
        written = [step.writes for step in steps if not step.hidden]
        if self.scored_by and spelled_as_in(written, self.scored_by) not in written:
            raise OptionError(unknown_name("layer", self.scored_by, written), ("scored_by",))
        return steps

    @property
    def headline(self) -> str:
        name = spelled_as_in(self.writes, self.scored_by or "")
        return name if name in self.writes else super().headline

    def saved_spec(self) -> dict[str, Any]:
        """The state has the steps, with the content of their files in place of the names."""
        return super().saved_spec() | {"steps": None, "tagger": "default"}

    def set_state(self, state: State) -> None:
        super().set_state(state)
        self.steps = list(self.steps_)
