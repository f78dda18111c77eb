"""Training on a tagger's own confident tags of raw text."""

import copy
import warnings
from dataclasses import replace
from itertools import chain
from typing import Annotated

import numpy as np
from annotated_types import Interval

from ensemble_tagger.engine.batch import Batch
from ensemble_tagger.engine.jit import Floats, Ints
from ensemble_tagger.engine.state import State
from ensemble_tagger.ensemble.base import Ensemble
from ensemble_tagger.ensemble.members import train_members
from ensemble_tagger.ensemble.wrapper import Wrapper
from ensemble_tagger.errors import DataWarning
from ensemble_tagger.language.language import Language
from ensemble_tagger.model.registry import Member
from ensemble_tagger.model.tagger import Tagger
from ensemble_tagger.model.training import NO_TAG, TrainingSet


class SelfTrainingTagger(Wrapper):
    """A teacher tags raw text; a student learns from its confident tags and the corpus, and alone is kept.

    teacher: the tagger that tags the raw text
    student: the tagger to train on the result; by default the teacher again or, for an ensemble, its members
    confidence: a word whose tag is less probable than this stays untagged, and gives only context
    """

    teacher: Member = "default"
    student: Member = None
    confidence: Annotated[float, Interval(ge=0, le=1)] = 0.5

    def possible_tags(self, seen: list[str], language: Language) -> list[str]:
        return self.part(self.teacher).possible_tags(seen, language)

    def learn(self, data: TrainingSet) -> None:
        student = self.part(self.teacher if self.student is None else self.student)
        if not any(map(len, data.raw)):
            warnings.warn("self-training has no raw text to learn from", DataWarning, stacklevel=1)
            self.student_ = student.fit_encoded(data)
            return
        teacher = self.part(self.teacher).fit_encoded(data)
        enlarged = self._enlarged(data, teacher)
        if self.student is None and isinstance(teacher, Ensemble):
            # How far to trust each member is kept: only the corpus's own tags can show that.
            retrained = copy.copy(teacher)
            enlarged = enlarged.in_language(teacher.inventory.language)
            retrained.members_, _ = train_members(list(teacher.members_.items()), enlarged, 0, self.n_jobs)
            retrained.combine(teacher.held_out_)
            student = retrained
        else:
            student.fit_encoded(enlarged)
        self.student_ = student

    def _enlarged(self, data: TrainingSet, teacher: Tagger) -> TrainingSet:
        found = teacher.annotate(data.raw)
        tags = data.inventory.encode_tags(found.tags)
        tags[np.fromiter(chain.from_iterable(found.confidences), float) < self.confidence] = NO_TAG
        batch = Batch.encode([*data.batch.sentences(), *data.raw])
        return replace(data, batch=batch, gold=np.append(data.gold, tags))

    def decode(self, batch: Batch) -> Ints:
        return self.student_.decode(batch)

    def probabilities(self, batch: Batch) -> Floats:
        return self.student_.scored(batch)

    def get_state(self) -> State:
        return {"student": self.student_}

    def set_state(self, state: State) -> None:
        self.student_ = self.saved_part(state, "student")
