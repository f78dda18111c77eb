"""A step reads some layers, and writes one."""

from collections.abc import Mapping, Sequence
from dataclasses import field
from functools import cached_property
from typing import Any, ClassVar, Self

from ensemble_tagger.corpus.corpus import Corpus
from ensemble_tagger.engine.batch import Batch
from ensemble_tagger.engine.jit import Floats
from ensemble_tagger.engine.layer import Layer
from ensemble_tagger.engine.state import State
from ensemble_tagger.model.inventory import Inventory
from ensemble_tagger.model.options import Configurable, clone
from ensemble_tagger.model.tagger import Tagger
from ensemble_tagger.model.training import TrainingSet
from ensemble_tagger.pipeline.kinds.catalogue import find_kind
from ensemble_tagger.pipeline.kinds.kind import Kind


class Step(Configurable):
    """One step of a pipeline.

    writes: the layer's name
    reads: the layers that it takes features from: those of earlier steps, or columns of the input
    kind: tags, spans, chunks, features, lemmas, trees or a registered kind; by default as the layer suggests
    hidden: only later steps see the layer
    """

    writes: str = ""
    reads: Sequence[str] | None = None
    kind: str | None = None
    hidden: bool = False
    random_state: int = field(default=0, kw_only=True)
    n_jobs: int | None = field(default=-1, kw_only=True)

    learns_from_corpus: ClassVar[bool] = True  # whether the corpus must have the layer
    fills_gaps_only: ClassVar[bool] = False  # its guesses never replace a file's values
    gives_confidence: ClassVar[bool] = False

    # What a step writes.

    def learn(self, data: TrainingSet) -> None:
        """`data.batch.layers` has the layers that it reads and, if it learns from them, the right answers."""

    def apply(self, batch: Batch) -> Mapping[str, Layer]:
        raise NotImplementedError

    def confidences(self, batch: Batch) -> Floats:
        raise NotImplementedError

    def get_state(self) -> State:
        return {}

    def set_state(self, state: State) -> None:
        """Restore `get_state`'s result. It comes from a file, so check it."""

    def check(self, corpus: Corpus) -> None:
        """Refuse values that cannot be learned, while their file and line are known."""

    def stand_in(self) -> "Step":
        """An unfitted step that errs much as this one does, and is quick enough to train on every fold."""
        return clone(self)

    def choices(self) -> Sequence[str]:
        """The values that it chooses among, if it has a list of them."""
        return ()

    def input_layers(self) -> list[str]:
        return list(self.reads or ())

    @property
    def plain_tagger(self) -> Tagger | None:
        """The fitted tagger whose own labels are the layer's values, if there is one."""
        return None

    # What a pipeline calls.

    @cached_property
    def rules(self) -> Kind:
        """What its kind of layer says."""
        return find_kind(self.kind or "tags")

    @property
    def layers(self) -> tuple[str, ...]:
        return self.rules.layers_with(self.writes)

    def fitted(self, data: TrainingSet) -> Self:
        step = clone(self)
        step._take(data.inventory)
        step.learn(data)
        return step

    def restored(self, inventory: Inventory, state: State) -> Self:
        step = clone(self)
        step._take(inventory)
        step.set_state(state)
        return step

    def _take(self, inventory: Inventory) -> None:
        self.inventory_ = inventory

    def spec(self, defaults: bool = False) -> dict[str, Any]:
        """As in a config, whose seed and cores are the pipeline's."""
        return {key: value for key, value in self.options().items() if key not in ("random_state", "n_jobs")}

    def saved_spec(self) -> dict[str, Any]:
        return self.spec()


def right_name(layer: str) -> str:
    return f"right\t{layer}"


def right_version(batch: Batch, layer: str) -> Layer:
    """In training, a layer that is read as the corpus has it, though the step learns from a predicted one."""
    return batch.layers.get(right_name(layer)) or batch.layers[layer]
