"""A model that fills layers one step after another."""

import copy
from collections.abc import Callable, Mapping
from dataclasses import field, replace
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np

from ensemble_tagger.corpus.corpus import Corpus
from ensemble_tagger.corpus.layers import POS_LAYERS
from ensemble_tagger.engine.batch import Batch
from ensemble_tagger.engine.jit import Floats, Ints
from ensemble_tagger.engine.layer import Layer
from ensemble_tagger.engine.state import State
from ensemble_tagger.ensemble.wrapper import Wrapper
from ensemble_tagger.errors import ModelError
from ensemble_tagger.language.registry import load_language
from ensemble_tagger.model.options import OptionError
from ensemble_tagger.model.tagger import Tagger
from ensemble_tagger.model.training import TrainingSet, as_corpus
from ensemble_tagger.pipeline.planning import check_order, make_step
from ensemble_tagger.pipeline.steps.step import Step
from ensemble_tagger.pipeline.steps.tagger import TaggerStep
from ensemble_tagger.pipeline.training import GOLD, PREDICTED, Stages, outside_layers, train_steps


class Stepwise(Wrapper):
    """As a tagger it gives the layer of its main step, usually parts of speech. `analyse` gives every layer.

    train_on: steps learn from "predicted" inputs, "gold" ones (for text that comes tagged), or "both"
    """

    train_on: Literal["both", "gold", "predicted"] = field(default="predicted", kw_only=True)

    has_steps = True

    def steps_for(self, corpus: Corpus) -> list[Step]:
        """Its steps, completed by `planning.plan`."""
        raise NotImplementedError

    @property
    def _has_stems(self) -> bool:
        return load_language(self.language).analyses_words

    # Training.

    def training_set(self, words: Any, tags: Any = None, *, dev: Any = None, raw: Any = None) -> TrainingSet:
        corpus = as_corpus(words, tags)
        self.steps_for(corpus)  # a missing layer shows before any work is done
        return TrainingSet.of(corpus, load_language(self.language), (), dev, raw)

    def learn(self, data: TrainingSet) -> None:
        assert data.corpus is not None
        steps = [step.set_params(**self._shared) for step in self.steps_for(data.corpus)]
        sources = (GOLD, PREDICTED) if self.train_on == "both" else (self.train_on,)
        self._use(train_steps(steps, data, data.corpus, sources, self.n_jobs))

    @property
    def _shared(self) -> dict[str, Any]:
        return {"random_state": int(self.random_state), "n_jobs": self.n_jobs}

    def _use(self, stages: list[Stages]) -> None:
        self.stages_ = stages
        self.steps_ = [each.get(PREDICTED) or each[GOLD] for each in stages]
        self._writer = {name: number for number, step in enumerate(self.steps_) for name in step.layers}
        able = [number for number, step in enumerate(self.steps_) if step.gives_confidence]
        if not able:
            raise OptionError("a pipeline needs a step that learns tags, spans, features or lemmas")
        self._main = min(
            able, key=lambda at: (self.steps_[at].hidden, self.steps_[at].writes not in POS_LAYERS)
        )
        main = self.steps_[self._main]
        inventory = (
            main.plain_tagger.inventory if main.plain_tagger else replace(self.inventory_, classes=["_"])
        )
        needs = tuple(outside_layers(self.steps_))
        self.inventory_ = replace(inventory, layer=main.writes, reads=(), needs=needs)

    # What it is.

    @property
    def writes(self) -> dict[str, str]:
        _ = self.inventory  # which refuses a model that is not trained
        return {name: step.kind or "tags" for step in self.steps_ if not step.hidden for name in step.layers}

    @property
    def guessed_layers(self) -> set[str]:
        return {step.writes for step in self.steps_ if step.fills_gaps_only}

    @property
    def hidden_tags(self) -> dict[str, set[str]]:
        return {
            step.writes: set(step.plain_tagger.classes_)
            for step in self.steps_
            if step.hidden and step.writes in POS_LAYERS and step.plain_tagger
        }

    @property
    def headline(self) -> str:
        return self.layer if self.layer in self.writes else next(iter(self.writes))

    @property
    def main_tagger(self) -> Tagger:
        if tagger := self.steps_[self._main].plain_tagger:
            return tagger
        raise ModelError(f"this model gives {self.layer}, which has no fixed list of tags with probabilities")

    @cached_property
    def members_(self) -> dict[str, Tagger]:
        """Those of the main step's ensemble."""
        return self._members(self._main)

    def scored_members(self) -> dict[str, Tagger]:
        return self._members(self._writer[self.headline])

    def _members(self, number: int) -> dict[str, Tagger]:
        """The members of a step's ensemble: alone if they read only words, or else in this model's place."""
        step = self.steps_[number]
        members: dict[str, Tagger] = getattr(getattr(step, "tagger_", None), "members_", {})
        if number == self._main and step.plain_tagger and not step.input_layers():
            return dict(members)
        last = max(number, self._main)
        return {
            name: self._with(number, lambda tagger, name=name: tagger.members_[name], last)
            for name in members
        }

    def without(self, name: str) -> Self:
        """This model less one member of the ensemble that gives its headline layer."""
        return self._with(self._writer[self.headline], lambda tagger: tagger.without(name), len(self.steps_))

    def _with(self, number: int, change: Callable[..., Tagger], last: int) -> Self:
        model, stages = copy.copy(self), self.stages_[: last + 1]
        vars(model).pop("members_", None)
        stages[number] = {
            source: step.changed(change)
            for source, step in stages[number].items()
            if isinstance(step, TaggerStep)
        }
        model._use(stages)
        return model

    # Tagging a batch. Each step runs once, and only if its layer is wanted.

    def _input(self, batch: Batch, number: int) -> Batch:
        def make() -> Batch:
            step, writer = self.steps_[number], self._writer
            found = {
                name: self._output(batch, writer[name])[name]
                for name in step.input_layers()
                if name in writer
            }
            view = batch.reading(tuple(step.reads or ()), found)
            view.kept, view.allowed = (
                {},
                batch.allowed if number == self._main and step.plain_tagger else None,
            )
            return view

        return batch.derived((self, "input", number), make)

    def _output(self, batch: Batch, number: int) -> Mapping[str, Layer]:
        def run() -> Mapping[str, Layer]:
            step, view = self.steps_[number], self._input(batch, number)
            came = np.zeros(len(batch), np.bool_)
            for name in batch.kept.keys() & view.reads if len(self.stages_[number]) > 1 else ():
                came |= batch.in_sentences_with(batch.kept[name].has_value())
            found = dict((self.stages_[number][GOLD] if came.any() else step).apply(view))
            if came.any() and not came.all():
                found = {name: layer.replaced(came, found[name]) for name, layer in step.apply(view).items()}
            if names := batch.kept.keys() & found:
                # A tree's layers go together: relations for other heads than the kept ones would be wrong.
                kept = np.logical_or.reduce([batch.kept[name].has_value() for name in names])
                if step.rules.is_whole and not (number == self._main and step.plain_tagger):
                    kept = batch.in_sentences_with(kept)
                found |= {name: found[name].replaced(kept, batch.kept[name]) for name in names}
            return found

        return batch.derived((self, "output", number), run)

    def all_layers(self, batch: Batch) -> Mapping[str, Layer]:
        return {name: self._output(batch, self._writer[name])[name] for name in self.writes}

    def labelled(self, batch: Batch) -> Layer:
        return self._output(batch, self._main)[self.layer]

    def label_confidences(self, batch: Batch) -> Floats:
        return self.steps_[self._main].confidences(self._input(batch, self._main))

    def decode(self, batch: Batch) -> Ints:
        return self.main_tagger.decode(self._input(batch, self._main))

    def probabilities(self, batch: Batch) -> Floats:
        return self.main_tagger.scored(self._input(batch, self._main))

    # Saving.

    def get_state(self) -> State:
        return {
            "steps": [
                {
                    "stages": {source: each.get_state() for source, each in stages.items()},
                    "spec": step.saved_spec(),
                }
                for step, stages in zip(self.steps_, self.stages_, strict=True)
            ]
        }

    def set_state(self, state: State) -> None:
        stages = []
        for saved in state["steps"]:
            step = make_step(saved["spec"]).set_params(**self._shared)
            stages.append(
                {source: step.restored(self.inventory, each) for source, each in saved["stages"].items()}
            )
        self._use(stages)
        check_order(self.steps_)
