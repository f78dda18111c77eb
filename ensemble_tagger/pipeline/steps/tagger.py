"""A step in which any tagger or ensemble learns the labels of a layer."""

import copy
from collections import Counter
from collections.abc import Callable, Mapping
from os import PathLike
from typing import Any, Self

from ensemble_tagger.corpus.corpus import Corpus
from ensemble_tagger.engine.batch import Batch
from ensemble_tagger.engine.jit import Floats
from ensemble_tagger.engine.layer import Layer
from ensemble_tagger.engine.state import State
from ensemble_tagger.ensemble.base import Ensemble
from ensemble_tagger.ensemble.members import fit_once
from ensemble_tagger.limits import MAX_TAGS
from ensemble_tagger.model.options import clone, within
from ensemble_tagger.model.registry import Member, as_member, make_tagger
from ensemble_tagger.model.tagger import Tagger
from ensemble_tagger.model.training import TrainingSet, check_span_labels
from ensemble_tagger.pipeline.borrowing import Sources, borrowing
from ensemble_tagger.pipeline.kinds.kind import Kind
from ensemble_tagger.pipeline.kinds.spans import Spans
from ensemble_tagger.pipeline.steps.step import Step

_SEEDS = 2**32


class TaggerStep(Step):
    """tagger: what learns the layer: a name, or a mapping of a type and its options
    borrow: other corpora or models to learn from too, whatever their tagsets
    """

    tagger: Member = None
    borrow: Sources = ()

    gives_confidence = True

    def untrained(self) -> Tagger:
        with within("tagger"):
            tagger = make_tagger(as_member(self.tagger or "default"), n_jobs=self.n_jobs)
        tagger = self.rules.prepared(tagger) if self.reads else tagger
        tagger = borrowing(tagger, *[self.borrow] if isinstance(self.borrow, str | PathLike) else self.borrow)
        return tagger.set_params(random_state=(self.random_state + int(tagger.random_state)) % _SEEDS)

    def check_options(self) -> None:
        super().check_options()
        self.untrained().check_options()

    def input_layers(self) -> list[str]:
        return [*super().input_layers(), *(getattr(self, "tagger_", None) or self.untrained()).input_layers()]

    def check(self, corpus: Corpus) -> None:
        check_span_labels(corpus, corpus.layer(self.writes) or (), isinstance(self.rules, Spans))

    @property
    def _is_plain(self) -> bool:
        return type(self.rules).label is Kind.label

    @property
    def plain_tagger(self) -> Tagger | None:
        return self.tagger_ if self._is_plain else None

    def learn(self, data: TrainingSet) -> None:
        tagger = self.untrained()

        def lesson() -> TrainingSet:
            rows = data.batch.by_sentence(self._labels(data.batch))
            return data.learning(self.writes, rows, tagger.possible_tags, tagger.input_layers())

        own = type(tagger).possible_tags, *tagger.input_layers()
        self.tagger_ = fit_once(tagger, data.shared(("lesson", self.writes, self.kind, own), lesson))

    def _labels(self, batch: Batch) -> list[str | None]:
        right = batch.layers[self.writes]
        if self._is_plain:
            return right.values()
        labels = right.with_each(
            batch.ids, lambda word, value: self.rules.label(batch.words[word], value)
        ).values()
        most = min(MAX_TAGS, max(300, batch.type_count // 2))
        common = {label: label for label, _ in Counter(filter(None, labels)).most_common(most)}
        return list(map(common.get, labels))

    def apply(self, batch: Batch) -> Mapping[str, Layer]:
        found = self.tagger_.labelled(batch)
        if not self._is_plain:
            text = self.tagger_.inventory.for_output(batch)
            found = found.with_each(text.ids, lambda word, label: self.rules.value(text.words[word], label))
        return {self.writes: found}

    def confidences(self, batch: Batch) -> Floats:
        return self.tagger_.label_confidences(batch)

    def stand_in(self) -> Step:
        is_slow = isinstance(self.tagger_, Ensemble) and not self.tagger_.input_layers()
        return clone(self).set_params(tagger="fast", borrow=()) if is_slow else clone(self)

    def changed(self, change: Callable[[Any], Tagger]) -> Self:
        """This fitted step with another tagger, such as one of its ensemble's members."""
        step = copy.copy(self)
        step.tagger_ = change(self.tagger_)
        return step

    def saved_spec(self) -> dict[str, Any]:
        return self.spec() | {"tagger": self.tagger_.type_name(), "borrow": []}  # its members borrow

    def choices(self) -> list[str]:
        return list(self.tagger_.classes_)

    def get_state(self) -> State:
        return {"tagger": self.tagger_}

    def set_state(self, state: State) -> None:
        tagger = self.tagger_ = state["tagger"]
        if not isinstance(tagger, Tagger) or tagger.has_steps or tagger.layer != self.writes:
            raise ValueError(f"it lacks the tagger of {self.writes}")
        if list(tagger.inventory.reads) != list(self.reads or ()):
            raise ValueError(f"the tagger of {self.writes} reads other layers than its step")
        self.tagger = clone(tagger).set_params(
            random_state=(tagger.random_state - self.random_state) % _SEEDS
        )
