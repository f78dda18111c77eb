"""A tagger that also reads another tagger's answers."""

from dataclasses import replace
from typing import Annotated

import numpy as np
from annotated_types import Interval

from ensemble_tagger.engine.batch import Batch
from ensemble_tagger.engine.jit import Floats, Ints
from ensemble_tagger.engine.layer import Layer
from ensemble_tagger.engine.state import State
from ensemble_tagger.ensemble.wrapper import Wrapper
from ensemble_tagger.model.folds import predicted_layers
from ensemble_tagger.model.registry import Member
from ensemble_tagger.model.training import NO_TAG, TrainingSet

_GUIDE = "guide's tag"
_CRF = {"type": "crf", "algorithm": "adagrad"}
_NO_VETO = np.float32(1e-3)  # added to the guide's probabilities


class HybridTagger(Wrapper):
    """A CRF whose features include an HMM's tags for the word and its neighbours.

    It trains on tags that the guide gave to text it had not seen, so it learns where the guide errs.

    guide: the tagger that answers first
    tagger: the tagger that reads those answers; by default a CRF trained by AdaGrad
    guide_weight: how much the guide's log probabilities count in the result, beside its tags
    folds: how many parts the corpus is cut into for the guide
    """

    guide: Member = "hmm"
    tagger: Member = None
    guide_weight: Annotated[float, Interval(ge=0, le=2)] = 0.3
    folds: Annotated[int, Interval(ge=2, le=100)] = 10

    def learn(self, data: TrainingSet) -> None:
        self.guide_ = self.part(self.guide).fit_encoded(data)
        dev = data.dev and replace(data.dev, batch=self._labelled(data.dev.batch))
        tags = predicted_layers(self._guide_answers, self, data, self.folds, self.n_jobs)[_GUIDE]
        guided = replace(data, batch=_with_tags(data.batch, tags), dev=dev, raw=())
        self.tagger_ = self.part(self.tagger or _CRF).fit_encoded(guided)

    def _guide_answers(self, training: TrainingSet, batch: Batch) -> dict[str, Layer]:
        has_tags = (training.gold != NO_TAG).any()
        guide = self.part(self.guide).fit_encoded(training) if has_tags else self.guide_
        return {_GUIDE: _numbers(guide.decode(batch))}

    def _labelled(self, batch: Batch) -> Batch:
        return batch.derived(
            (self, "labelled"), lambda: _with_tags(batch, _numbers(self.guide_.guided_tags(batch)))
        )

    def decode(self, batch: Batch) -> Ints:
        return super().decode(batch) if self.guide_weight else self.tagger_.decode(self._labelled(batch))

    def probabilities(self, batch: Batch) -> Floats:
        guidance = (self.guide_.scored(batch) + _NO_VETO) ** np.float32(self.guide_weight)
        rows: Floats = self.tagger_.scored(self._labelled(batch)) * guidance
        rows /= rows.sum(axis=1, keepdims=True)
        return rows

    def get_state(self) -> State:
        return {"guide": self.guide_, "tagger": self.tagger_}

    def set_state(self, state: State) -> None:
        self.guide_, self.tagger_ = self.saved_part(state, "guide"), self.saved_part(state, "tagger")


def _numbers(tags: Ints) -> Layer:
    return Layer(tags, [*map(str, range(tags.max(initial=0) + 1)), str(NO_TAG)])


def _with_tags(batch: Batch, tags: Layer) -> Batch:
    """The guide's tags become the first layer that is read, joined to any that was the first."""
    if batch.reads:
        first = batch.layers[batch.reads[0]]
        tags = tags.with_each(first.ids, lambda number, tag: f"{first.names[number] or ''} {tag}")
    return batch.reading([_GUIDE, *batch.reads[1:]], {_GUIDE: tags})
