"""A model and a review project, and what the pages can do with the two."""

import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field

from ensemble_tagger import limits
from ensemble_tagger.analysis.review import priorities
from ensemble_tagger.corpus.corpus import Corpus
from ensemble_tagger.corpus.layers import TAG
from ensemble_tagger.corpus.reading import read_corpus
from ensemble_tagger.errors import DataError, unknown_name
from ensemble_tagger.language.language import Language
from ensemble_tagger.language.registry import load_language
from ensemble_tagger.language.segment.segmenter import Segmenter
from ensemble_tagger.model.registry import make_tagger
from ensemble_tagger.model.tagger import Tagger
from ensemble_tagger.web.edits import Confirm, Edit, MergeSentences, SetSpan, SetTag
from ensemble_tagger.web.export import Exporter
from ensemble_tagger.web.history import History, Step
from ensemble_tagger.web.index import Index
from ensemble_tagger.web.layers import Layers
from ensemble_tagger.web.models import Model, ModelRecord, is_ready_made, location, records, starting_model
from ensemble_tagger.web.project import ConflictError, Project, open_project
from ensemble_tagger.web.sentences import Sentence
from ensemble_tagger.web.texts import Upload, sentences_of_corpus, sentences_of_text, tag_layer
from ensemble_tagger.web.training import Trainer

_GUESSED_AT_ONCE = 2_000  # sentences: an edit waits no longer than it takes to store so many

Duplicates = Literal["add", "refuse"]


class Added(BaseModel):
    sentences: int
    id: int = Field(description="The new text's.")
    warning: str | None = Field(description="Given if most of its sentences were in the project already.")


class Workbench:
    """The project remembers its `settings` (corpus, language, tagger), its tags and the model last used."""

    def __init__(
        self, path: Path, model: Path | None = None, tags: Sequence[str] = (), **settings: Any
    ) -> None:
        self.path = path
        self.trainer = Trainer()
        self.index = Index(path)
        self._guessing = threading.Lock()  # new text must not slip in between two models
        given = {name: value for name, value in settings.items() if value}
        with open_project(path) as project:
            saved = project.settings()
        self.settings = saved | given
        self._given = Model.open(model) if model else None
        self.model = starting_model(self._given, path, saved)
        self._is_new_start = (
            self.model is self._given and self.model and self.model.digest != saved.get("model_digest")
        )
        self._language = load_language(self.settings.get("language"))
        self.untrained()  # a wrong name shows now, and not after an hour's work
        if "corpus" in given:
            self.base_corpus()
        if given or tags:
            with open_project(path, write=True) as project:
                project.set(**given)
                _change_tags(project, project.settings().get("tags", []), tags, ())
        if self.model and path.exists() and self.model.digest != saved.get("model_digest"):
            self.use(self.model)
        elif self.model and self._given and self._given is not self.model:
            with open_project(path, write=True) as project:
                self._record(project, self.model)

    @property
    def language(self) -> Language:
        if self.model and "language" not in self.settings:
            return self.model.tagger.inventory.language
        return self._language

    @property
    def segmenter(self) -> Segmenter:
        return self.model.tagger.inventory.segmenter if self.model else Segmenter.learn([], self._language)

    # The tagset.

    def tags(self, project: Project) -> list[str]:
        """The project's own tags or else its language's, and the model's."""
        settings = project.settings()
        own: Sequence[str] = settings.get("tags", [])
        is_models = self.model and Layers.of(settings).own(self.model.tagger.layer) == TAG
        known = self.model.tagger.classes_ if self.model and (is_models or "model" not in settings) else []
        if not own and "language" in self.settings:
            tagsets = self._language.tagsets
            tagset = tagsets[tagsets.closest(known) if known else self._language.default_tagset]
            own = list(tagset) if 2 * sum(tag in tagset for tag in known) >= len(known) else []
        return list(dict.fromkeys([*own, *known]))

    def change_tags(self, add: Sequence[str], remove: Sequence[str]) -> None:
        with open_project(self.path, write=True) as project:
            _change_tags(project, self.tags(project), add, remove)

    # Changes.

    def add_text(self, upload: Upload, author: str, duplicates: Duplicates = "add") -> Added:
        content = upload.read()
        with self._guessing:
            sentences, layers = self._prepare(content, upload.is_checked)
            with open_project(self.path, write=True) as project:
                warning = _duplicate_warning(project, sentences)
                if warning and duplicates == "refuse":
                    raise ConflictError(warning)
                project.set(layers=layers.model_dump())
                if self.model:
                    self._record(project, self.model)
                offered = self.tags(project)
                brought = {tag for each in sentences for word in each.words if (tag := word.shown)}
                if layers.kinds[TAG] == "tags" and (new_tags := sorted(brought - set(offered))):
                    _change_tags(project, [*offered, *new_tags], (), ())
                text_id = History(project, author).add_text(_free_name(project, upload.name), sentences)
        return Added(sentences=len(sentences), id=text_id, warning=warning)

    def _prepare(self, content: str | Corpus, is_checked: bool) -> tuple[list[Sentence], Layers]:
        """A new text's sentences, with the model's guesses, and the project's layers once it has them."""
        with open_project(self.path) as project:
            layers, offered = self._layers(project, self.model), self.tags(project)
        if isinstance(content, str):
            sentences = sentences_of_text(content, self.segmenter)
        else:
            tags = tag_layer(content, layers, offered)
            if tags and layers.main == TAG and tags not in layers.kinds:
                layers.main = tags
            sentences = sentences_of_corpus(content, tags, is_checked)
        if not sentences:
            raise DataError("the text has no words")
        if self.model:
            ranks = priorities([each.forms for each in sentences], self.model.guess(sentences, layers))
            for sentence, priority in zip(sentences, ranks, strict=True):
                sentence.priority = priority
        layers.note(sentences, self.model.writes if self.model else {})
        return sentences, layers

    def _layers(self, project: Project, model: Model | None) -> Layers:
        layers = Layers.of(project.settings())
        has_tags = project.progress().checked_words or any(text.removed for text in project.texts())
        if model:
            layers.adopt(model.tagger.layer, bool(has_tags))
            layers.note([], model.writes)
        return layers

    def change_text(self, text_id: int, name: str | None, removed: bool | None, author: str) -> None:
        with open_project(self.path, write=True) as project:
            texts = project.texts(text_id)
            if not texts:
                raise ConflictError("there is no such text")
            if name and name != texts[0].name:
                project.rename(text_id, _free_name(project, name))
            if removed is not None and removed != texts[0].removed:
                History(project, author).set_removed(text_id, texts[0].name, removed)

    def edit(self, edits: Sequence[tuple[int, int, Edit]], author: str) -> list[Sentence]:
        """Make edits, each to the sentence of that id and revision, as one change."""
        old: dict[int, Sentence] = {}
        new: dict[int, Sentence] = {}
        with open_project(self.path, write=True) as project:
            offered, layers = self.tags(project), Layers.of(project.settings())
            for id, revision, edit in edits:
                sentence = old.get(id) or project.sentence(id)
                if sentence is None or sentence.revision != revision:
                    raise ConflictError(
                        "the sentence has been changed elsewhere, so that was not done; look again"
                    )
                inputs = [sentence]
                if isinstance(edit, MergeSentences) and (following := project.sentence(sentence.end)):
                    inputs.append(following)
                old |= {each.id: each for each in inputs}
                results = edit.apply(*(new.get(each.id) or each.model_copy(deep=True) for each in inputs))
                new |= {each.id: each for each in results}
                if isinstance(edit, SetTag | SetSpan | Confirm):
                    _check_values(sentence, results[0], offered, layers)
                elif self.model:
                    self.model.guess(results, layers)
            description = edits[0][2].describe(old[edits[0][0]])
            description += f" and {len(edits) - 1:,} more" if edits[1:] else ""
            History(project, author).replace(list(old.values()), list(new.values()), description)
        return list(new.values())

    def take(self, step: Step, author: str) -> list[Sentence]:
        with open_project(self.path, write=True) as project:
            history = History(project, author)
            description, restored = history.upcoming(step), history.take(step)
            if self.model and restored:  # it may be newer than the change
                unchecked = [sentence for sentence in restored if not sentence.checked]
                self.model.guess(unchecked, Layers.of(project.settings()))
                project.store_guesses(unchecked)
        if restored is None:
            raise ConflictError(
                f"cannot {step} {description}, as that has since been changed elsewhere; skipped it"
            )
        return restored

    # Models.

    def untrained(self) -> Tagger:
        """The tagger and the layers that were asked for, or else the model's own."""
        name, steps = self.settings.get("tagger"), self.settings.get("steps")
        model = self.model.tagger if self.model else None
        if self.model and not (name or steps or is_ready_made(self.model.path)):
            return make_tagger(self.model.tagger, language=self.language)
        if model and not steps and len(model.writes) > 1:
            steps = [layer for layer in model.writes if layer != "deprel"]  # which comes with the heads
        if steps:
            return make_tagger("pipeline", steps=steps, tagger=name or "default", language=self.language)
        return make_tagger(name or "default", language=self.language)

    def base_corpus(self) -> Corpus:
        options = dict(self.settings.get("corpus", {}))
        corpus = read_corpus(options.pop("source"), **options) if options else Corpus([], [])
        corpus.origins = None  # they hold each file's lines, which the trainer's process has no use for
        return corpus

    def exporter(self, project: Project) -> Exporter:
        return Exporter(Layers.of(project.settings()), self.segmenter)

    def remember(self, record: ModelRecord) -> None:
        with open_project(self.path, write=True) as project:
            if self.model:
                self._record(project, self.model)
            project.set(models=[*project.settings().get("models", []), record.model_dump()])

    def return_to(self, file: str) -> None:
        """Put another of the project's models to use."""
        with open_project(self.path) as project:
            files = [record.file for record in records(project.settings())]
        if file not in files:
            raise DataError(unknown_name("model", file, files))
        model = Model.open(self.path.resolve().parent / file)
        self.trainer.start("retagging", lambda: self.use(model))

    def use(self, model: Model) -> str:
        """Retag and reorder the unchecked sentences. The tags on offer stay, whichever the model lacks."""
        with self._guessing:
            with open_project(self.path, write=True) as project:
                if self.model is not model:
                    project.set(tags=self.tags(project))
                ids, layers = project.ids("doubtful"), self._layers(project, model)
                project.set(layers=layers.model_dump())
            self.model = model
            guessed, forms = [], []
            confidences: list[list[float]] = []
            for start in range(0, len(ids), _GUESSED_AT_ONCE):
                with open_project(self.path) as project:
                    sentences = project.sentences(ids[start : start + _GUESSED_AT_ONCE])
                confidences += model.guess(sentences, layers)
                guessed += [each.id for each in sentences]
                forms += [each.forms for each in sentences]
                with open_project(self.path, write=True) as project:
                    project.store_guesses(sentences)
            ranks = priorities(forms, confidences)
            with open_project(self.path, write=True) as project:
                project.store_priorities(guessed, ranks)
                self._record(project, model)
        return f"{model.path.name} is now in use"

    def _record(self, project: Project, model: Model) -> None:
        for each in filter(None, (self._given, model)):
            known = project.settings().get("models", [])
            if all(record["digest"] != each.digest for record in known):
                record = ModelRecord(file=location(each.path, self.path), digest=each.digest)
                project.set(models=[*known, record.model_dump()])
        if self._given and self._is_new_start:
            project.set(started_with=self._given.digest)
        project.set(model=location(model.path, self.path), model_digest=model.digest)


def _free_name(project: Project, name: str) -> str:
    taken = [text.name for text in project.texts()]
    name = " ".join(name.split()) or f"Text {len(taken) + 1}"
    names = (name if number == 1 else f"{name} ({number})" for number in range(1, len(taken) + 2))
    return next(each for each in names if each not in taken)


def _duplicate_warning(project: Project, sentences: Sequence[Sentence]) -> str | None:
    copies, name = project.copies(sentences)
    if 2 * copies <= len(sentences):
        return None
    share = (
        "this text is" if copies == len(sentences) else f"{copies:,} of its {len(sentences):,} sentences are"
    )
    return f"{share} in the project already, as “{name}”"


def _check_values(old: Sentence, new: Sentence, offered: Sequence[str], layers: Layers) -> None:
    for name in {name for word in new.words for name in word.layers} - layers.kinds.keys():
        raise DataError(unknown_name("layer", name, layers.kinds))
    seen = {
        value for word in old.words for each in word.labels().values() for value in (each.human, each.machine)
    }
    for word in new.words:
        for name, label in word.labels().items():
            value = label.human
            if value is None or value in seen:
                continue
            if name == TAG and layers.kinds[TAG] == "tags" and value not in offered:
                raise DataError(unknown_name("tag", value, offered))
            if value != " ".join(value.split()):
                raise DataError(
                    f"{value[:50]!r} has a tab, a line end or spaces that no corpus file could hold"
                )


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
