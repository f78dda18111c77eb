"""A step that is a Python function."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ensemble_tagger.engine.batch import Batch
from ensemble_tagger.engine.layer import Layer
from ensemble_tagger.engine.state import State
from ensemble_tagger.errors import ModelError
from ensemble_tagger.model.names import Registry
from ensemble_tagger.model.options import within
from ensemble_tagger.pipeline.steps.step import Step

Function = Callable[..., Sequence[str | None]]

_FUNCTIONS = Registry("step function", "ensemble_tagger.steps", {})


def register_step(name: str, function: Function) -> None:
    """Make a function available by name in this process, to configs and to saved models."""
    _FUNCTIONS.register(name, function)


class FunctionStep(Step):
    """Calls a function with each sentence's words, then each layer that it reads. Threads may do so at once.

    function: a registered name, or the function itself; it gives a string or None for each word
    """

    function: str | Function = ""

    learns_from_corpus = False

    def _function(self) -> Function:
        with within("function"):
            function: Function = self.function if callable(self.function) else _FUNCTIONS.find(self.function)
        return function

    def check_options(self) -> None:
        super().check_options()
        self._function()

    def apply(self, batch: Batch) -> Mapping[str, Layer]:
        function = self._function()
        layers = [batch.by_sentence(batch.layers[name].values()) for name in batch.reads]
        values: list[str | None] = []
        for words, *read in zip(batch.typed.word_lists(), *layers, strict=True):
            found = list(function(words, *read) or ())
            if len(found) != len(words) or not all(isinstance(value, str | None) for value in found):
                raise ModelError(
                    f"the function that writes {self.writes} must give a string or None for each word"
                )
            values += found
        return {self.writes: Layer.of(value or None for value in values)}

    def spec(self, defaults: bool = False) -> dict[str, Any]:
        name = _FUNCTIONS.name_of(self.function) if callable(self.function) else self.function
        return super().spec() | {"function": name or self.function}

    def get_state(self) -> State:
        if callable(self.spec()["function"]):
            raise ModelError(
                f"the function that writes {self.writes} cannot be saved until register_step names it"
            )
        return {}
