"""A step that marks the names of a list."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ensemble_tagger.corpus.name_lists import read_names
from ensemble_tagger.corpus.spans import OUTSIDE
from ensemble_tagger.engine.batch import Batch
from ensemble_tagger.engine.features.spelling import spelling
from ensemble_tagger.engine.layer import Layer
from ensemble_tagger.engine.state import State
from ensemble_tagger.language.normaliser import lower_case
from ensemble_tagger.model.training import TrainingSet
from ensemble_tagger.pipeline.steps.step import Step

_MOST_WORDS = 20  # in a name


class Gazetteer(Step):
    """Marks each listed name as a span, taking the longest where several start at one word.

    gazetteer: a file with a name a line, and perhaps its type after a tab; or such a list or mapping
    ignore_case: match names in any letter case
    """

    gazetteer: str | Path | Mapping[str, str] | Sequence[str] = ""
    ignore_case: bool = False
    kind: str | None = "spans"

    learns_from_corpus = False

    def learn(self, data: TrainingSet) -> None:
        if isinstance(self.gazetteer, str | Path):
            self.gazetteer = read_names(self.gazetteer)
        listed = self.gazetteer if isinstance(self.gazetteer, Mapping) else dict.fromkeys(self.gazetteer, "")
        self.gazetteer = {name: kind or self.writes.upper() for name, kind in listed.items()}
        self._types: dict[str, str] = {}
        self._beginnings: set[str] = set()
        for name, kind in self.gazetteer.items():
            # A corpus may cut a name at its spaces alone, or also at its hyphens and full stops.
            cut = [word for sentence in self.inventory_.segmenter.words(name) for word in sentence]
            for words in (name.split(), " ".join(cut).split()):
                [read] = self.inventory_.encode([words]).word_lists()
                words = self._folded(self.inventory_.language.normalise("\n".join(read))).split("\n")
                self._types.setdefault(" ".join(words), kind)
                self._beginnings.update(
                    " ".join(words[:size]) for size in range(1, min(len(words), _MOST_WORDS) + 1)
                )

    def _folded(self, text: str) -> str:
        return lower_case(text) if self.ignore_case else text

    def apply(self, batch: Batch) -> Mapping[str, Layer]:
        forms = self._folded(spelling(batch, self.inventory_.language).text).split("\n")
        opens = np.array([form in self._beginnings for form in forms], np.bool_)[batch.ids]
        ids, ends = batch.ids.tolist(), batch.per_token(batch.offsets[1:])
        labels, done = [OUTSIDE] * len(batch), 0
        for start, end in zip(np.flatnonzero(opens).tolist(), ends[opens].tolist(), strict=True):
            name, kind, stop = "", "", start
            for position in range(start, end if start >= done else start):
                name = f"{name} {forms[ids[position]]}" if name else forms[ids[position]]
                if name not in self._beginnings:
                    break
                if name in self._types:
                    kind, stop = self._types[name], position + 1
            if kind:
                labels[start:stop], done = [f"B-{kind}"] + [f"I-{kind}"] * (stop - start - 1), stop
        return {self.writes: Layer.of(labels)}

    def set_state(self, state: State) -> None:
        if not isinstance(self.gazetteer, Mapping):  # a model file never names another file to read
            raise ValueError("its gazetteer lacks its names")
        nothing: Any = None
        self.learn(nothing)
