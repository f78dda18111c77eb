"""What the workbench does with the checked words: retraining on them, and looking for mistakes in them."""

import functools
import hashlib
import itertools
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from ensemble_tagger.analysis.audit import audit
from ensemble_tagger.corpus.corpus import Corpus
from ensemble_tagger.corpus.layers import TAG
from ensemble_tagger.errors import DataError
from ensemble_tagger.model.registry import make_tagger
from ensemble_tagger.model.tagger import Tagger
from ensemble_tagger.pipeline.borrowing import borrowing
from ensemble_tagger.web.judging import borrows, kind_of
from ensemble_tagger.web.models import Model, ModelRecord, is_ready_made, location, records
from ensemble_tagger.web.project import open_project
from ensemble_tagger.web.sentences import Sentence
from ensemble_tagger.web.texts import tag_layer
from ensemble_tagger.web.trial import Trial
from ensemble_tagger.web.workbench import Workbench

_UNCHECKED_SAMPLE = 2_000  # sentences
_AUDIT_FOLDS = 10
_ENOUGH_TO_BORROW = 10  # whole sentences, from which to learn how far the lender can be trusted


class Suspect(NamedTuple):
    """A checked word, by its sentence's id and its first character, which outlast most edits."""

    id: int
    text_id: int
    start: int
    word: str
    suggestion: str


class Learner:
    def __init__(self, bench: Workbench) -> None:
        self._bench = bench
        self.suspects: list[Suspect] | None = None

    def describe_training_data(self, checked_words: int) -> str:
        bench, checked = (
            self._bench,
            f"The new model learns from the words that you have checked ({checked_words:,})",
        )
        if "corpus" in bench.settings:
            names = (Path(name).name for name in bench.settings["corpus"]["source"])
            return f"{checked} and from {', '.join(names)}."
        if bench.model and not bench.model.tagger.has_steps:
            return f"{checked}. After {_ENOUGH_TO_BORROW} whole sentences, it borrows from your first model."
        return f"{checked}."

    def _corpora(self, *groups: Iterable[Sentence]) -> list[Corpus]:
        """The --corpus, then each group, all with the layer that the model gives as their tags."""
        bench, base = self._bench, self._bench.base_corpus()
        with open_project(bench.path) as project:
            exporter, offered = bench.exporter(project), bench.tags(project)
        layers = exporter.layers
        name = layers.outer(bench.model.tagger.layer if bench.model else TAG)
        column = base.tag_layer
        if not bench.settings.get("corpus", {}).get("column"):
            column = name if name != TAG and base.layer(name) else tag_layer(base, layers, offered) or column
        others = {key: rows for key, rows in base.layers.items() if key != column}
        base = Corpus(base.words, base.layer(column), layers=others, tag_layer=name)
        return [base, *(exporter.to_learn(group).choosing(name) for group in groups)]

    def _lender(self, untrained: Tagger, earlier: Sequence[ModelRecord]) -> Path | None:
        """The model that the work began with, if the new one would otherwise lack what that knows."""
        bench, outside = self._bench, [record.file for record in earlier if record.checked_words is None]
        if not outside or untrained.has_steps or borrows(untrained):
            return None
        path = bench.path.resolve().parent / outside[-1]
        return path if path.is_file() and (is_ready_made(path) or "corpus" not in bench.settings) else None

    def retrain(self) -> None:
        with open_project(self._bench.path) as project:
            if not project.progress().checked_words and "corpus" not in self._bench.settings:
                raise DataError("there is nothing to learn from yet: check some words first")
        self._bench.trainer.start("retraining", self._retrain)

    def _retrain(self) -> str:
        bench, old = self._bench, self._bench.model
        with open_project(bench.path) as project:
            corrected, ids = project.corrected(), project.ids("doubtful")
            unchecked = project.sentences(ids[:: len(ids) // _UNCHECKED_SAMPLE + 1])
            checked_words, earlier = project.progress().checked_words, records(project.settings())
        names = (bench.path.with_name(f"{bench.path.stem}-{number}.etm") for number in itertools.count(1))
        taken = {record.file for record in earlier}
        destination = next(name for name in names if not (name.exists() or name.name in taken))
        corpus, checked, coming = self._corpora(corrected, unchecked)
        untrained = bench.untrained()
        if sum(map(all, checked.tags)) >= _ENOUGH_TO_BORROW and (lender := self._lender(untrained, earlier)):
            untrained = borrowing(untrained, lender)
        ingredients = kind_of(untrained), bench.language.code, corpus.words, corpus.layers
        recipe = hashlib.sha256(repr(ingredients).encode()).hexdigest()
        is_sequel = any(
            old
            and (each.digest, each.recipe) == (old.digest, recipe)
            and (each.checked_words or 0) <= checked_words
            for each in earlier
        )
        trial = Trial(untrained, corpus, checked, coming, destination, old.path if old else None, is_sequel)
        accuracy, is_safe = bench.trainer.call(trial.run)
        new = Model.open(destination)
        file = location(destination, bench.path)
        bench.remember(
            ModelRecord(
                file=file, digest=new.digest, checked_words=checked_words, accuracy=accuracy, recipe=recipe
            )
        )
        if old and not is_safe:
            advice = "" if "corpus" in bench.settings else ", or start the server with its --corpus"
            return (
                f"saved {destination.name}, but {old.path.name} stays in use, as the new model may be worse. "
                f"Check more whole sentences{advice}."
            )
        bench.use(new)
        return f"saved {destination.name}, which is now in use"

    def audit(self) -> None:
        with open_project(self._bench.path) as project:
            if not project.progress().checked_words:
                raise DataError("there are no tags of yours to look through yet")
        self._bench.trainer.start("looking for suspect tags", self._audit)

    def _audit(self) -> str:
        bench = self._bench
        with open_project(bench.path) as project:
            unread = project.corrected()
        corrected = list(unread)
        base, checked = self._corpora(corrected)
        corpus = checked + base
        tagger = make_tagger("fast", language=bench.language)
        found = bench.trainer.call(
            functools.partial(audit, corpus, tagger, min(_AUDIT_FOLDS, max(len(corpus), 2)))
        )
        own = ((corrected[each.sentence], each) for each in found if each.sentence < len(corrected))
        self.suspects = [
            Suspect(
                sentence.id, sentence.text_id, sentence.words[each.position].start, each.word, each.suggestion
            )
            for sentence, each in own
        ]
        return f"suspect tags found: {len(self.suspects):,}"
