"""Members that we do not train: a saved model, and a column of another tool's tags."""

import warnings
from pathlib import Path

import numpy as np

from ensemble_tagger.corpus.spans import scheme_of
from ensemble_tagger.engine.batch import Batch
from ensemble_tagger.engine.jit import Floats, Ints
from ensemble_tagger.engine.lanes import padded
from ensemble_tagger.engine.layer import Layer
from ensemble_tagger.engine.state import State, read_floats
from ensemble_tagger.errors import DataWarning
from ensemble_tagger.model.inventory import NO_TAG
from ensemble_tagger.model.labels import as_classes
from ensemble_tagger.model.model_file import load
from ensemble_tagger.model.options import OptionError
from ensemble_tagger.model.tagger import Tagger
from ensemble_tagger.model.training import TrainingSet

_TRUST_IN_NAMES = 2.0  # a tag of the same name counts as this many tokens that agree
_ENOUGH_FOR_A_NEW_WORD = 200  # tokens: so much unseen text all but always has one


class OutsideTagger(Tagger):
    """Gives tags that come from elsewhere. Training only counts what each of them means in the corpus.

    A tag that the corpus has too is given as it is. Any other becomes the one that it most often stands for.
    """

    def opinion(self, batch: Batch) -> Layer:
        raise NotImplementedError

    def _said(self, batch: Batch) -> Layer:
        said = self.opinion(batch)
        if self.inventory.scheme and scheme_of(said.names):
            rows = as_classes(batch.by_sentence(said.values()), self.inventory.scheme)
            return Layer.of(label for row in rows for label in row)
        return said

    def learn(self, data: TrainingSet) -> None:
        said, tagged = self._said(data.batch), data.gold != NO_TAG
        self.names_ = sorted({name for name in said.names if name})
        counts = np.zeros((len(self.names_) + 1, data.tag_count))  # the last row is for no tag, or a new one
        np.add.at(counts, (self._rows(said)[tagged], data.gold[tagged]), 1)
        counts += (counts.sum(axis=0) + 1) / (counts.sum() + data.tag_count)
        for row, name in enumerate(self.names_):
            if name in data.inventory.tag_ids:
                counts[row, data.inventory.tag_ids[name]] += _TRUST_IN_NAMES
        self.meanings_ = padded(counts / counts.sum(axis=1, keepdims=True))

    def _rows(self, said: Layer) -> Ints:
        rows = {name: row for row, name in enumerate(self.names_)}
        return np.array([rows.get(name or "", len(rows)) for name in said.names], np.int32)[said.ids]

    def decode(self, batch: Batch) -> Ints:
        said = self._said(batch)
        same = np.array([self.inventory.tag_ids.get(name, NO_TAG) for name in said.names], np.int32)[said.ids]
        meant = np.where(said.has_value(), self.meanings_.argmax(axis=1)[self._rows(said)], NO_TAG)
        return np.where(same == NO_TAG, meant, same).astype(np.int32)

    def probabilities(self, batch: Batch) -> Floats:
        return self.meanings_[self._rows(self._said(batch))]

    def get_state(self) -> State:
        return {"names": self.names_, "meanings": self.meanings_[:, : len(self.inventory.classes)]}

    def set_state(self, state: State) -> None:
        self.names_ = list(map(str, state["names"]))
        shape = len(self.names_) + 1, len(self.inventory.classes)
        self.meanings_ = padded(read_floats(state, "meanings", shape, least=0))


class ColumnTagger(OutsideTagger):
    """Another tool's tags, read from a column of the corpus and of every text that is tagged.

    column: the layer that holds them
    """

    column: str = ""

    def check_options(self) -> None:
        super().check_options()
        if not self.column:
            raise OptionError("say which `column` holds the other tool's tags")

    def input_layers(self) -> list[str]:
        return [self.column]

    def opinion(self, batch: Batch) -> Layer:
        return batch.layers[self.column]


class SavedTagger(OutsideTagger):
    """A saved model, left as it is. A copy of it goes into the new model's file.

    model: the path of its file, or a model that `load` has opened
    """

    model: str | Path | Tagger = ""

    def check_options(self) -> None:
        super().check_options()
        if not self.model:
            raise OptionError("say which file holds the saved `model`")

    def _opened(self) -> Tagger:
        if not isinstance(self.model, Tagger):
            self.model = load(self.model)
        return self.model

    def input_layers(self) -> list[str]:
        return list(self._opened().inventory.needs)

    def learn(self, data: TrainingSet) -> None:
        super().learn(data)
        unknown = self._opened().inventory.unknown(self._own(data.batch))
        if data.corpus and len(unknown) >= _ENOUGH_FOR_A_NEW_WORD and not unknown.any():
            message = (
                f"{self._opened().loaded_from_} was trained on every word of this corpus, "
                "so an ensemble will trust it too much. Give it text that the saved model has not seen"
            )
            warnings.warn(message, DataWarning, stacklevel=1)

    def _own(self, batch: Batch) -> Batch:
        """The batch as the saved model reads it."""
        inventory = self._opened().inventory
        return batch.derived(
            (self.model, "batch"), lambda: inventory.encode(batch.typed.word_lists(), batch.layers)
        )

    def opinion(self, batch: Batch) -> Layer:
        return self._opened().labelled(self._own(batch))

    def probabilities(self, batch: Batch) -> Floats:
        theirs, ours = self._opened().inventory, self.inventory
        if bool(theirs.scheme) != bool(ours.scheme) or ours.tag_ids.keys().isdisjoint(theirs.classes):
            return super().probabilities(batch)
        meanings = self.meanings_[self._rows(Layer.of(theirs.classes))]
        for row, name in enumerate(theirs.classes):
            if name in ours.tag_ids:
                meanings[row] = np.arange(self.width) == ours.tag_ids[name]
        return self._opened().scored(self._own(batch))[:, : len(theirs.classes)] @ meanings

    def get_state(self) -> State:
        return {**super().get_state(), "model": self._opened(), "name": self._opened().loaded_from_}

    def set_state(self, state: State) -> None:
        super().set_state(state)
        if not isinstance(state["model"], Tagger):
            raise ValueError("it lacks the model of one of its members")
        self.model = state["model"]
        self.model.loaded_from_ = str(state["name"])
