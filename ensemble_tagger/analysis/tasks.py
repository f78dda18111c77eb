"""What differs between tagging, chunking and parsing. Comparisons, runs and reports build on it."""

import pkgutil
from collections.abc import Sequence
from typing import Any

from ensemble_tagger.analysis.metrics import Evaluation
from ensemble_tagger.analysis.scores import Scores
from ensemble_tagger.corpus.corpus import Corpus
from ensemble_tagger.engine.batch import Sentences
from ensemble_tagger.ensemble.members import fit_together
from ensemble_tagger.errors import ConfigError, unknown_name
from ensemble_tagger.language.language import Language
from ensemble_tagger.model.registry import Spec, make_tagger
from ensemble_tagger.model.tagger import Tagger

# The values of a config's `task`. A model that is not for tagging names its own in a `task` attribute.
TASKS = {
    "tag": "ensemble_tagger.analysis.tasks:Task",
    "chunk": "ensemble_tagger.analysis.syntax_tasks:ChunkTask",
    "parse": "ensemble_tagger.analysis.syntax_tasks:ParseTask",
}


class Task:
    """Part-of-speech tagging. Another task overrides what differs."""

    def make(self, spec: Spec, **options: Any) -> Tagger:
        """An unfitted model. `options` are `language`, `random_state` and `n_jobs`."""
        return make_tagger(spec, **options)

    def fit(
        self, models: Sequence[Tagger], train: Corpus, dev: Corpus | None = None, raw: Sentences | None = None
    ) -> list[Tagger]:
        """Fitted copies of the models."""
        return fit_together(models, train.words, train.tags, dev=dev, raw=raw)

    def members(self, model: Tagger) -> dict[str, Tagger]:
        """The parts of a fitted model that can be scored as it is."""
        return dict(getattr(model, "members_", {}))

    def without(self, model: Any, member: str) -> Tagger | None:
        """A fitted ensemble as it would be without one member, or None if it cannot say."""
        reduced: Tagger = model.without(member)
        return reduced

    def predict(self, model: Tagger, corpus: Corpus) -> list[Any]:
        """One prediction for each sentence, in the form that `score` takes. Folds' predictions are pooled."""
        return list(zip(*model.annotate(corpus.words), strict=True))

    def score(self, corpus: Corpus, predictions: Sequence[Any], language: Language, seed: int) -> Scores:
        tags, confidence, unknown = ([prediction[part] for prediction in predictions] for part in range(3))
        respelled = language.respell_tags({tag for line in [*corpus.tags, *tags] for tag in line} - {None})
        gold, tags = (
            [[respelled.get(tag, tag) for tag in line] for line in side] for side in (corpus.tags, tags)
        )
        return Evaluation(corpus.words, gold, tags, unknown=unknown, confidence=confidence, seed=seed)


def find_task(name: str) -> Task:
    if name not in TASKS:
        raise ConfigError(unknown_name("task", name, TASKS))
    task: Task = pkgutil.resolve_name(TASKS[name])()
    return task


def task_of(model: Tagger) -> Task:
    return find_task(getattr(model, "task", "tag"))
