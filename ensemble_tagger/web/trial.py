"""Training a new model and measuring it: the work of the trainer's process."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ensemble_tagger.analysis.metrics import Evaluation
from ensemble_tagger.analysis.validation import all_but
from ensemble_tagger.corpus.corpus import Corpus
from ensemble_tagger.errors import DataError
from ensemble_tagger.model.model_file import load
from ensemble_tagger.model.registry import make_tagger
from ensemble_tagger.model.tagger import Tagger
from ensemble_tagger.web.judging import Contest
from ensemble_tagger.web.models import Accuracy
from ensemble_tagger.web.sentences import fingerprint

_HELD_OUT_ONE_IN = 5


class Outcome(NamedTuple):
    accuracy: Accuracy | None
    is_safe: bool


@dataclass(frozen=True)
class Trial:
    """`checked` holds people's tags. The fields that judge the new model are those of a `Contest`."""

    untrained: Tagger
    corpus: Corpus
    checked: Corpus
    unchecked: Corpus
    destination: Path
    in_use: Path | None = None
    is_sequel: bool = False

    def run(self) -> Outcome:
        """The saved model learns from everything. A twin without the held-out sentences is measured."""
        make_tagger(self.untrained).fit(self.corpus + self.checked).save(self.destination)
        twin = new = load(self.destination)
        chosen = [
            index for index, row in enumerate(self.checked.tags) if all(row) and self._is_held_out(index)
        ]
        try:
            twin = (
                make_tagger(self.untrained).fit(self.corpus + all_but(self.checked, chosen))
                if chosen
                else new
            )
        except DataError:  # the rest lacks a layer, or is nothing at all
            chosen = []
        held_out = self.checked[chosen]
        corpora = self.corpus, self.checked, held_out, self.unchecked
        is_safe = not self.in_use or Contest(load(self.in_use), new, twin, *corpora, self.is_sequel).is_safe()
        return Outcome(_accuracy(twin, held_out) if chosen else None, is_safe)

    def _is_held_out(self, index: int) -> bool:
        """By its letters, so that a sentence stays on its side for good, with all its copies."""
        return fingerprint("".join(self.checked.words[index])) % _HELD_OUT_ONE_IN == 0


def _accuracy(tagger: Tagger, gold: Corpus) -> Accuracy:
    scores = Evaluation(gold.words, gold.tags, tagger.predict(gold.words))
    low, high = scores.intervals[scores.main]
    return Accuracy(
        share=scores.score, low=low or 0, high=1 if high is None else high, words=gold.token_count
    )
