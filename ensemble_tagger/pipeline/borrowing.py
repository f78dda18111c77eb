"""Learning from another corpus or model, whatever its tagset."""

import os
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from ensemble_tagger.backends.neural.regression import Inputs, rare_words_first, regression, sample
from ensemble_tagger.corpus.corpus import Corpus
from ensemble_tagger.corpus.datasets import file_or_dataset, is_dataset_name
from ensemble_tagger.corpus.reading import read_corpus
from ensemble_tagger.engine.batch import Batch
from ensemble_tagger.engine.decode import chain
from ensemble_tagger.engine.features.spelling import spelling
from ensemble_tagger.engine.jit import Flags, Floats
from ensemble_tagger.engine.lanes import blank_scores, padded
from ensemble_tagger.engine.state import State, read_floats
from ensemble_tagger.ensemble.stacking import StackingTagger
from ensemble_tagger.errors import DataError
from ensemble_tagger.model.inventory import NO_TAG, Inventory
from ensemble_tagger.model.model_file import load
from ensemble_tagger.model.options import OptionError
from ensemble_tagger.model.registry import Spec, make_tagger
from ensemble_tagger.model.tagger import Tagger
from ensemble_tagger.model.training import TrainingSet
from ensemble_tagger.outputs.named import MODEL_SUFFIX, holds_model
from ensemble_tagger.pipeline.ready import names_ready_model, ready_model

Source = str | os.PathLike[str] | Tagger
Sources = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]

_INVERSE_PENALTY = 5.0
_PRIOR = 0.5  # the stack's other members count the tags' frequencies too
_NEIGHBOUR_SCALE = 0.3  # smaller inputs need larger weights, so the penalty holds them back more
_TRUST_IN_NAMES = 6.0  # the weight from which a tag starts for the tag of the same name
_ENOUGH_TO_CHECK = 100  # tokens

# The folds of a corpus share its inventory, so each source is opened or trained once for them all.
_lenders: WeakKeyDictionary[Inventory, dict[Source, Tagger]] = WeakKeyDictionary()
_lock = threading.Lock()


def borrowing(tagger: Spec, *sources: Source) -> Tagger:
    """An unfitted stack of `tagger`, or of its members if it is a stack, and a member for each source.

    A source is a corpus's path, a named dataset, a model's path, a ready model's name, or a loaded model.
    """
    made = make_tagger(tagger)
    if not sources:
        return made
    if not isinstance(made, StackingTagger):
        shared = {"language": made.language, "n_jobs": made.n_jobs}
        made = make_tagger("stacking", members=[made.set_params(language=None)], **shared)
    assert isinstance(made, StackingTagger)
    members = dict(made.named_members())
    for source in sources:
        names = (f"borrowed{number if number > 1 else ''}" for number in range(1, len(members) + 2))
        members[next(name for name in names if name not in members)] = make_tagger("borrowed", source=source)
    return made.set_params(members=list(members.items()))


class BorrowedTagger(Tagger):
    """A member that learns what another model's probabilities, for a word and its neighbours, mean here.

    source: a corpus or a model with any tagset: its path or name, or a model that `load` has opened
    """

    source: Source = ""

    def check_options(self) -> None:
        super().check_options()
        if not self.source:
            raise OptionError("say which corpus or model is the `source`")
        if isinstance(self.source, Tagger) and not getattr(self.source, "loaded_from_", None):
            raise OptionError("to borrow from a tagger, save it and give its file", ("source",))

    def learn(self, data: TrainingSet) -> None:
        with _lock:
            lenders = _lenders.setdefault(data.inventory, {})
            if self.source not in lenders:
                lenders[self.source] = self._lender(data.inventory)
        self.lender_, data = lenders[self.source], sample(data)
        opinions, seen = self._opinions(data.batch)
        inputs, gold = _with_neighbours(opinions, data.batch), np.where(seen, NO_TAG, data.gold)
        start = np.zeros((inputs.size, data.tag_count), np.float32)
        # With hardly any examples, the stack could not check a trust in names either.
        trust = _TRUST_IN_NAMES * min(1, np.count_nonzero(gold != NO_TAG) / _ENOUGH_TO_CHECK)
        start[: opinions.shape[1]] = trust * np.equal.outer(
            np.array(self.lender_.inventory.classes, object), np.array(data.inventory.classes, object)
        )
        self.weights_, self.bias_ = start, np.zeros(data.tag_count, np.float32)
        if (gold != NO_TAG).any():
            from_start = inputs._replace(times=lambda weights: inputs.times(start + weights))
            importance = rare_words_first(data.batch)
            change, self.bias_ = regression(
                from_start, gold, data.tag_count, importance, _INVERSE_PENALTY, _PRIOR
            )
            self.weights_ = start + change

    def _lender(self, inventory: Inventory) -> Tagger:
        found = self.source if isinstance(self.source, Tagger) else _open(os.fspath(self.source))
        if isinstance(found, Corpus):
            corpus = found.choosing(inventory.layer) if found.layer(inventory.layer) else found
            new = np.flatnonzero(~inventory.has_seen(inventory.encode(corpus.words))).tolist()
            if not any(any(corpus.tags[index]) for index in new):
                raise DataError(f"{self.source} has no tagged sentence that the training corpus lacks")
            return make_tagger("default", language=inventory.language, n_jobs=self.n_jobs).fit(corpus[new])
        if needs := found.inventory.needs:
            raise DataError(f"cannot borrow from {self._name()}, which needs the column {needs[0]!r}")
        return found

    def _name(self) -> str:
        return str(self.source.loaded_from_) if isinstance(self.source, Tagger) else Path(self.source).name

    def _opinions(self, batch: Batch) -> tuple[Floats, Flags]:
        """The roots of the lender's probabilities, and the tokens of sentences that both have trained on.

        The lender knows those by heart, so a stack that heard it on them would trust it far too much.
        """
        language, theirs = self.inventory.language, self.lender_.inventory
        typed = batch.respelled(spelling(batch, language).text) if language.script else batch.typed
        own = theirs.encode(typed.word_lists())
        seen = batch.per_token(theirs.has_seen(own) & self.inventory.has_seen(batch))
        return np.sqrt(self.lender_.scored(own)[:, : len(theirs.classes)]), seen

    def probabilities(self, batch: Batch) -> Floats:
        opinions, seen = self._opinions(batch)
        scores = _with_neighbours(opinions, batch).times(self.weights_) + self.bias_
        scores[seen] = 0
        return chain.softmax(padded(scores) + blank_scores(len(self.bias_)))

    def get_state(self) -> State:
        # In a tuple, `with_script` leaves the lender as it is: it gets words in their own script.
        return {"lender": (self.lender_,), "name": self._name(), "weights": self.weights_, "bias": self.bias_}

    def set_state(self, state: State) -> None:
        [lender] = state["lender"]
        if not isinstance(lender, Tagger) or lender.inventory.needs:
            raise ValueError("it lacks the model that it borrows from")
        lender.loaded_from_ = str(state["name"])
        self.source = self.lender_ = lender  # so that training it again needs no other file
        tags = len(self.inventory.classes)
        self.weights_ = read_floats(state, "weights", (3 * len(lender.inventory.classes), tags))
        self.bias_ = read_floats(state, "bias", (tags,))


def _open(name: str) -> Corpus | Tagger:
    path = Path(name)
    if names_ready_model(name) and not is_dataset_name(name):
        return load(ready_model(name))
    if path.suffix == MODEL_SUFFIX or (path.is_file() and holds_model(path)):
        return load(path)
    return read_corpus(file_or_dataset(name))


def _with_neighbours(rows: Floats, batch: Batch) -> Inputs:
    """Each token's row, then those of the tokens before and after it in its sentence."""
    joins = np.full((len(batch) + 1, 1), _NEIGHBOUR_SCALE, np.float32)
    joins[batch.offsets] = 0
    joins = joins[1:-1]

    def times(weights: Floats) -> Any:
        own, before, after = (rows @ part for part in np.split(weights, 3))
        own[1:] += before[:-1] * joins
        own[:-1] += after[1:] * joins
        return own

    def transposed_times(errors: Floats) -> Floats:
        return np.vstack(
            [rows.T @ errors, rows[:-1].T @ (errors[1:] * joins), rows[1:].T @ (errors[:-1] * joins)]
        )

    return Inputs(3 * rows.shape[1], times, transposed_times)
