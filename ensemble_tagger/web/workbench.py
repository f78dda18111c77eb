"""A model and a review project, and what the pages can do with the two."""

import hashlib
import itertools
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from ensemble_tagger import limits
from ensemble_tagger.analysis.review import priorities
from ensemble_tagger.corpus.corpus import Corpus
from ensemble_tagger.corpus.reading import read_corpus
from ensemble_tagger.errors import DataError, ModelError, unknown_name
from ensemble_tagger.language.registry import load_language
from ensemble_tagger.language.segment.segmenter import Segmenter
from ensemble_tagger.model.model_file import load
from ensemble_tagger.model.registry import make_tagger
from ensemble_tagger.model.tagger import Tagger
from ensemble_tagger.web.export import with_human_tags
from ensemble_tagger.web.project import ConflictError, Project, open_project
from ensemble_tagger.web.sentences import Confirm, Edit, MergeSentences, Sentence, SetTag, sentences_of
from ensemble_tagger.web.training import Trainer


@dataclass(frozen=True)
class Model:
    path: Path
    digest: str
    tagger: Tagger

    @classmethod
    def open(cls, path: Path) -> Self:
        tagger = load(path)
        tagger.tag_text("Ready.")  # so that the first request does not wait for the kernels to load
        with path.open("rb") as file:
            return cls(path, hashlib.file_digest(file, "sha256").hexdigest(), tagger)

    def guess(self, sentences: Sequence[Sentence], rank: bool = False) -> None:
        """Fill in the machine tags and, with `rank`, the priorities."""
        forms = [sentence.forms for sentence in sentences]
        found = self.tagger.annotate(forms)
        for sentence, row in zip(sentences, zip(*found, strict=True), strict=True):
            for word, tag, confidence, unknown in zip(sentence.words, *row, strict=True):
                word.machine, word.confidence, word.unknown = tag, round(confidence, 4), unknown
        if rank:
            for sentence, priority in zip(sentences, priorities(forms, found.confidences), strict=True):
                sentence.priority = priority


class Workbench:
    """The project remembers its `settings` (corpus, language, tagger), its tags and the model last used."""

    def __init__(
        self, path: Path, model: Path | None = None, tags: Sequence[str] = (), **settings: Any
    ) -> None:
        self.path = path
        self.trainer = Trainer()
        self._guessing = threading.Lock()  # new text must not slip in between two models
        given = {name: value for name, value in settings.items() if value}
        with open_project(path) as project:
            saved = project.settings()
        self._settings = saved | given
        self.model = Model.open(model) if model else self._last_model(saved)
        self._language = load_language(self._settings.get("language"))
        self._untrained()  # a wrong name shows now, and not after an hour's work
        if "corpus" in given:
            self._base_corpus()
        if given or tags:
            with open_project(path, write=True) as project:
                project.set(**given)
                _change_tags(project, project.settings().get("tags", []), tags, ())
        if self.model and path.exists() and self.model.digest != saved.get("model_digest"):
            self._use(self.model)

    def _last_model(self, saved: dict[str, Any]) -> Model | None:
        if "model" not in saved:
            return None
        try:
            return Model.open(self.path.resolve().parent / saved["model"])
        except ModelError as error:
            raise ModelError(
                f"{error}. That is the model of {self.path}; name another: serve MODEL"
            ) from error

    @property
    def segmenter(self) -> Segmenter:
        return self.model.tagger.inventory.segmenter if self.model else Segmenter.learn([], self._language)

    def tags(self, project: Project) -> list[str]:
        """The model's tags and the project's own; failing both, those of the language."""
        tags: list[str] = project.settings().get("tags", [])
        if not tags and "language" in self._settings and not self.model:
            return list(self._language.tagsets[self._language.default_tagset])
        return list(dict.fromkeys([*tags, *(self.model.tagger.classes_ if self.model else ())]))

    def change_tags(self, add: Sequence[str], remove: Sequence[str]) -> None:
        with open_project(self.path, write=True) as project:
            _change_tags(project, self.tags(project), add, remove)

    def add_text(self, text: str, author: str) -> int:
        with self._guessing:
            model = self.model
            sentences = sentences_of(text, self.segmenter.split(text))
            if model:
                model.guess(sentences, rank=True)
            with open_project(self.path, write=True) as project:
                project.append(sentences, author)
                if model:
                    self._record(project, model)
        return len(sentences)

    def edit(self, id: int, revision: int, edit: Edit, author: str) -> list[Sentence]:
        with open_project(self.path, write=True) as project:
            sentence = project.sentence(id)
            if sentence is None or sentence.revision != revision:
                raise ConflictError(
                    "the sentence has been changed elsewhere, so that was not done; look again"
                )
            old = [sentence]
            if isinstance(edit, MergeSentences) and (following := project.sentence(sentence.end)):
                old.append(following)
            new = edit.apply(*(each.model_copy(deep=True) for each in old))
            if isinstance(edit, SetTag | Confirm):
                chosen = {word.human for word in new[0].words} - {None}
                seen = {tag for word in sentence.words for tag in (word.human, word.machine)}
                for tag in chosen - seen - set(self.tags(project)):
                    raise DataError(unknown_name("tag", tag, self.tags(project)))
            elif self.model:
                self.model.guess(new)
            project.replace(old, new, author)
        return new

    def undo(self, author: str) -> list[Sentence]:
        with open_project(self.path, write=True) as project:
            restored = project.undo(author)
            if self.model:  # it may be newer than the change
                self.model.guess(restored)
                project.store_guesses(restored)
        return restored

    def describe_training_data(self, checked_words: int) -> str:
        checked = f"The new model learns from the words that you have checked ({checked_words:,})"
        if "corpus" in self._settings:
            names = (Path(name).name for name in self._settings["corpus"]["source"])
            return f"{checked} and from {', '.join(names)}."
        if self.model:
            return (
                f"{checked} and nothing else. A model file does not hold its corpus: to keep what "
                f"{self.model.path.name} learned from one, start the server with --corpus."
            )
        return f"{checked}."

    def retrain(self) -> None:
        with open_project(self.path) as project:
            if not project.progress().checked_words and "corpus" not in self._settings:
                raise DataError("there is nothing to learn from yet: check some words first")
        self.trainer.start(self._retrain)

    def _retrain(self) -> str:
        with open_project(self.path) as project:
            corrected = [each for each in project.sentences() if any(word.human for word in each.words)]
        names = (self.path.with_name(f"{self.path.stem}-{number}.etm") for number in itertools.count(1))
        destination = next(name for name in names if not name.exists())
        checked = Corpus.from_sentences(map(with_human_tags, corrected, itertools.repeat(self.segmenter)))
        self.trainer.fit(self._untrained(), self._base_corpus() + checked, destination)
        new = Model.open(destination)
        if self.model and "corpus" not in self._settings and _known(new) * 2 < _known(self.model):
            return (
                f"saved {destination.name}, but {self.model.path.name} stays in use, as it knows far more "
                "words. To learn from its corpus too, start the server with --corpus."
            )
        self._use(new)
        return f"saved {destination.name}, which is now in use"

    def _untrained(self) -> Tagger:
        """The kind of tagger that was asked for, or else the model's own."""
        language = self._language
        if self.model and "language" not in self._settings:
            language = self.model.tagger.inventory.language
        kind = self._settings.get("tagger") or (self.model.tagger if self.model else "default")
        # Review corrects tags alone, so of a chunker or parser only the POS tagger is trained again.
        return make_tagger(getattr(kind, "pos", kind), language=language)

    def _base_corpus(self) -> Corpus:
        options = dict(self._settings.get("corpus", {}))
        return read_corpus(options.pop("source"), **options) if options else Corpus([], [])

    def _use(self, model: Model) -> None:
        with self._guessing:
            self.model = model
            with open_project(self.path) as project:
                sentences = project.sentences("doubtful")
            model.guess(sentences, rank=True)
            with open_project(self.path, write=True) as project:
                project.store_guesses(sentences)
                self._record(project, model)

    def _record(self, project: Project, model: Model) -> None:
        """A model in the project's folder is found again when that folder has moved."""
        path, folder = model.path.resolve(), self.path.resolve().parent
        location = path.relative_to(folder) if path.is_relative_to(folder) else path
        project.set(model=location.as_posix(), model_digest=model.digest)


def _known(model: Model) -> int:
    return len(model.tagger.inventory.vocabulary.keys)


def _change_tags(project: Project, present: Sequence[str], add: Sequence[str], remove: Sequence[str]) -> None:
    unwanted = set(remove)
    tags = [tag for tag in dict.fromkeys([*present, *add]) if tag not in unwanted]
    if len(tags) > limits.MAX_TAGS:
        raise DataError(f"a tagset may have at most {limits.MAX_TAGS:,} tags")
    for tag in set(add) - {*present, *unwanted}:  # a corpus may have given the model any tags
        if (
            tag.split() != [tag]
            or not tag.isprintable()
            or tag == "_"
            or len(tag) > limits.MAX_NEW_TAG_CHARACTERS
        ):
            raise DataError(
                f"{tag[:50]!r} cannot be a tag: a tag has 1 to {limits.MAX_NEW_TAG_CHARACTERS} characters "
                "and no spaces, and _ means no tag"
            )
    project.set(tags=tags)
