"""The interface that every backend and ensemble shares."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import field, replace
from itertools import chain
from typing import Annotated, Any, ClassVar, Self, TypeVar

import numpy as np
from annotated_types import Ge, Interval, Le

from ensemble_tagger.corpus.corpus import Corpus, Rows
from ensemble_tagger.corpus.layers import TAG
from ensemble_tagger.corpus.spans import scheme_of
from ensemble_tagger.engine.batch import Batch, Sentences, Token
from ensemble_tagger.engine.features.lexicon import Lexicon
from ensemble_tagger.engine.features.shortlist import Shortlist, shortlist
from ensemble_tagger.engine.jit import Floats, Ints
from ensemble_tagger.engine.lanes import padded_width
from ensemble_tagger.engine.layer import Layer
from ensemble_tagger.engine.state import State
from ensemble_tagger.errors import ConfigError, DataError, ModelError
from ensemble_tagger.language.language import Language
from ensemble_tagger.language.registry import load_language
from ensemble_tagger.model.batches import map_ahead, map_batches
from ensemble_tagger.model.guidance import Guidance, UserLexicon
from ensemble_tagger.model.inventory import NO_TAG, Inventory, Tags
from ensemble_tagger.model.labels import SpanLabels
from ensemble_tagger.model.names import TAGGERS
from ensemble_tagger.model.options import Configurable
from ensemble_tagger.model.options import clone as clone
from ensemble_tagger.model.raw_text import Stretch, TaggedStretch, stretches, tagged_text
from ensemble_tagger.model.results import Annotations, Findings, TaggedText, spec_html
from ensemble_tagger.model.saving import save
from ensemble_tagger.model.training import (
    TrainingSet,
    as_corpus,
    as_layers,
    as_sentences,
    check_span_labels,
    needed_layers,
    words_and_tags,
)

Result = TypeVar("Result")
Text = Sentences | Corpus  # a corpus brings the layers that a model reads


class Tagger(Configurable):
    """A tagger: it gives each word its part of speech, or its value in another layer.

    A backend declares its options as fields, and writes `learn`, `decode` or `probabilities` (or both),
    `get_state` and `set_state`. `SimpleTagger` offers the same without arrays.

    language: a registered code, the path of a language folder, or a Language
    random_state: the seed of everything random in training
    n_jobs: how many cores to use; -1 for all
    """

    language: Any = field(default=None, kw_only=True)
    random_state: Annotated[int, Interval(ge=0, lt=2**32)] = field(default=0, kw_only=True)
    n_jobs: Annotated[int, Ge(1)] | Annotated[int, Le(-1)] | None = field(default=-1, kw_only=True)

    has_steps: ClassVar[bool] = False  # such a model learns from a corpus's layers, so cannot be a member
    builds_on_tags: ClassVar[bool] = False  # it is for text that may come tagged, and is scored on that too

    # What a backend writes.

    def learn(self, data: TrainingSet) -> None:
        raise ConfigError(
            f"{type(self).__name__} has no `learn`; to work with plain lists, subclass SimpleTagger"
        )

    def decode(self, batch: Batch) -> Ints:
        """One tag id per token, or `NO_TAG` to abstain. By default, the most probable."""
        tags: Ints = self.scored(batch).argmax(axis=1).astype(np.int32)
        return tags

    def probabilities(self, batch: Batch) -> Floats:
        """One row per token, padded with zeros to `width`. By default, all on the decoded tag."""
        tags = self.decode(batch)
        rows = np.zeros((len(batch), self.width), np.float32)
        rows[np.arange(len(batch)), np.maximum(tags, 0)] = 1
        rows[tags == NO_TAG, : len(self.inventory.classes)] = 1 / len(self.inventory.classes)
        return rows

    def get_state(self) -> State:
        """What was learned, as JSON values, NumPy arrays and fitted taggers."""
        raise NotImplementedError

    def set_state(self, state: State) -> None:
        """Restore `get_state`'s result. It comes from a file, so check it (see `engine.state`)."""
        raise NotImplementedError

    def possible_tags(self, seen: list[str], language: Language) -> list[str]:
        """The tags that this tagger may give, when its corpus has those `seen`."""
        if not seen:
            raise DataError("there are no tagged words to train on")
        return seen

    def input_layers(self) -> list[str]:
        """The layers that must come with the words, for it or its parts."""
        parts = (part for _, part in self._parts() if isinstance(part, Tagger))
        return [name for part in parts for name in part.input_layers()]

    # What a backend may add, so that a large tagset does not slow a stack.

    def shortlisting_lexicon(self) -> Lexicon | None:
        """The lexicon whose plausible tags for a word are all that this tagger gives it, if there is one."""
        return None

    def listed_probabilities(self, batch: Batch, listed: Shortlist) -> Floats:
        """`scored`, for only the tags on that lexicon's shortlist."""
        return listed.narrow(self.scored(batch))

    def shortlist(self, batch: Batch) -> Shortlist | None:
        lexicon = self.shortlisting_lexicon()
        return shortlist(batch, lexicon) if lexicon else None

    # Training.

    def fit(self, words: Any, tags: Any = None, *, dev: Any = None, raw: Any = None) -> Self:
        """Learn from sentences and their tags; a corpus or NLTK's tagged sentences may stand for both.

        `dev` (a corpus) and `raw` (untagged sentences) serve the backends that have a use for them.
        """
        self.check_options()
        # A copy does the training, so that an error leaves this tagger as it was.
        fitted = clone(self).fit_encoded(self.training_set(words, tags, dev=dev, raw=raw))
        vars(self).update(vars(fitted), **self.get_params(deep=False), loaded_from_=None)
        return self

    def training_set(self, words: Any, tags: Any = None, *, dev: Any = None, raw: Any = None) -> TrainingSet:
        corpus, needs = as_corpus(words, tags), self.input_layers()
        check_span_labels(corpus, corpus.tags)
        data = TrainingSet.of(corpus, load_language(self.language), needs, dev, raw)
        return data.learning(corpus.tag_layer, corpus.tags, self.possible_tags, needs)

    def fit_encoded(self, data: TrainingSet) -> Self:
        """Learn from an encoded corpus, in its language unless this tagger has its own."""
        if self.language is not None:
            data = data.in_language(load_language(self.language))
        self.inventory_, self.outdated_ = data.inventory, False
        self.loaded_from_: str | None = None
        self.learn(data)
        return self

    def set_params(self, **params: Any) -> Self:
        if hasattr(self, "inventory_") and not all(name.endswith("n_jobs") for name in params):
            self.outdated_ = True  # what was learned may no longer fit the options
        return super().set_params(**params)

    @property
    def inventory(self) -> Inventory:
        if not hasattr(self, "inventory_"):
            raise ModelError(f"this {type(self).__name__} is not trained yet: call fit first")
        return self.inventory_

    @property
    def classes_(self) -> list[str]:
        return list(self.inventory_.labels.names)

    @property
    def layer(self) -> str:
        """The layer that `predict` gives."""
        return self.inventory.layer

    @property
    def writes(self) -> dict[str, str]:
        """The layers that `analyse` gives, each with the name of its kind."""
        return {self.layer: "spans" if scheme_of(self.inventory.classes) else "tags"}

    @property
    def hidden_tags(self) -> dict[str, set[str]]:
        """The parts of speech that it finds only for its own use, by layer."""
        return {}

    @property
    def headline(self) -> str:
        """The layer whose scores lead."""
        return self.layer

    @property
    def main_tagger(self) -> "Tagger":
        """The backend or ensemble that gives its `layer`."""
        return self

    def scored_members(self) -> dict[str, "Tagger"]:
        """For an ensemble, the models that its headline scores are compared with."""
        return dict(getattr(self, "members_", {}))

    @property
    def width(self) -> int:
        return padded_width(len(self.inventory.classes))

    # Tagging.

    def predict(
        self, sentences: Text, *, known: Tags | None = None, lexicon: UserLexicon | None = None
    ) -> Rows:
        """The tags of each sentence; None where the tagger abstains.

        `known` has a tag or None for each word: its tags are kept, and guide their neighbours.
        `lexicon` maps words to the tag, or tags, that they may take.
        """
        return self.in_batches(
            lambda batch: batch.by_sentence(self.labelled(batch).values()), sentences, known, lexicon
        )

    def predict_proba(
        self, sentences: Text, *, known: Tags | None = None, lexicon: UserLexicon | None = None
    ) -> list[Floats]:
        """One tokens × tags array per sentence; the columns are `classes_`."""
        tags = len(self.inventory.labels.names)
        return self.in_batches(
            lambda batch: batch.by_sentence(self._label_probabilities(batch)[:, :tags]),
            sentences,
            known,
            lexicon,
        )

    def annotate(
        self, sentences: Text, *, known: Tags | None = None, lexicon: UserLexicon | None = None
    ) -> Annotations:
        """`predict`'s tags, with the probability of each, and whether training lacked its word."""
        rows = self.in_batches(
            lambda batch: _by_sentence(batch, [self.labelled(batch).values(), *self._marks(batch)]),
            sentences,
            known,
            lexicon,
        )
        return Annotations(*([row[column] for row in rows] for column in range(3)))

    def analyse(self, text: str | Text, tags: Tags | None = None) -> Corpus:
        """Raw text, sentences of words or a corpus, with every layer that the model writes.

        Any `tags` that are given are kept, and a corpus keeps its other layers.
        """
        given = text if isinstance(text, Corpus) else None
        sentences: Any = self.inventory.segmenter.words(text) if isinstance(text, str) else text
        words: Any = sentences.words if given is not None else as_sentences(sentences)
        found = self.find_layers(words if given is None else given, tags).layers
        names = {name: self.inventory.proper_layer if name == self.layer else name for name in found}
        if given is None or (TAG in given.layers and self.layer == TAG):
            names = {name: name for name in found}
        others = {name: rows for name, rows in (given.layers if given else {}).items() if any(map(any, rows))}
        return Corpus(
            words,
            layers=others | {names[name]: rows for name, rows in found.items()},
            tag_layer=names.get(self.layer) or next(iter(names.values())),
            origins=(given and given.origins) or None,
            comments=(given and given.comments) or None,
        )

    def find_layers(
        self,
        sentences: Text,
        kept: Tags | Mapping[str, Tags] | None = None,
        lexicon: UserLexicon | None = None,
        marks: bool = False,
    ) -> Findings:
        """Every layer that the model writes and, with `marks`, what `annotate` adds to `predict`.

        `kept` has values to leave as they are: those of the model's `layer`, or of several layers by name.
        """
        names = list(self.writes)
        kept = {} if kept is None else dict(kept) if isinstance(kept, Mapping) else {self.layer: kept}
        for name, known in self.hidden_tags.items():  # what we write must agree with the tags that stay
            if given := isinstance(sentences, Corpus) and sentences.layer(name):
                kept.setdefault(name, [[tag if tag in known else None for tag in row] for row in given])

        def columns(batch: Batch) -> Iterable[tuple[Any, ...]]:
            layers = self.all_layers(batch)
            return _by_sentence(
                batch, [*(layers[name].values() for name in names), *((marks and self._marks(batch)) or ())]
            )

        rows = self.in_batches(columns, sentences, kept, lexicon)
        found = [[row[column] for row in rows] for column in range(len(names) + 2 * marks)]
        return Findings(dict(zip(names, found, strict=False)), *found[len(names) :])

    def unknown_words(self, sentences: Text) -> list[list[bool]]:
        """Marks the words whose normal form did not occur in training."""
        return self.in_batches(
            lambda batch: batch.by_sentence(self.inventory.unknown(batch).tolist()), sentences
        )

    def tag(self, tokens: Sequence[Token]) -> list[tuple[Any, str]]:
        return self.tag_sents([tokens])[0]

    def tag_sents(self, sentences: Sentences) -> list[list[tuple[Any, str]]]:
        sentences = as_sentences(sentences)
        return [
            list(zip(*pair, strict=True)) for pair in zip(sentences, self.predict(sentences), strict=True)
        ]

    def tag_text(self, text: str, *, lexicon: UserLexicon | None = None) -> TaggedText:
        """Cut raw text into sentences and words as the training corpus was cut, and tag them."""
        if not isinstance(text, str):
            raise DataError("tag_text takes one string; for sentences of words, use predict")
        inventory = self.inventory
        if inventory.needs != ("label",):
            needed_layers(text, inventory.needs)
        guidance = Guidance(inventory, lexicon) if lexicon else None

        def tag(stretch: Stretch) -> TaggedStretch:
            batch = inventory.encode(stretch.batch())
            if guidance:
                batch.allowed = guidance.allowed(batch)
            found = self.all_layers(batch)
            layers = {name: found[name] for name in self.writes}
            return TaggedStretch(stretch, layers, self.confidences(batch), inventory.unknown(batch))

        parts = stretches(inventory.segmenter.blocks(text), self.width)
        return tagged_text(list(map_ahead(tag, parts, self.n_jobs)), self.layer)

    def score(self, words: Any, tags: Any = None) -> float:
        """Token accuracy, over the words that have a tag."""
        corpus = as_corpus(words, tags)
        tags = self.right_tags(corpus)
        pairs = zip(chain.from_iterable(tags), chain.from_iterable(self.predict(corpus)), strict=True)
        respelled = self.inventory.language.respell_tags(filter(None, set(chain.from_iterable(tags))))
        right = [respelled.get(gold, gold) == found for gold, found in pairs if gold is not None]
        if not right:
            raise DataError("there are no tagged words to score")
        return sum(right) / len(right)

    def right_tags(self, corpus: Corpus) -> Rows:
        """The layer of a corpus that `predict` is to be compared with."""
        return corpus.layer_like(self.layer, self.inventory.proper_layer)

    # Tagging a batch.

    def all_layers(self, batch: Batch) -> Mapping[str, Layer]:
        return {self.layer: self.labelled(batch)}

    def labelled(self, batch: Batch) -> Layer:
        """The model's `layer`, as users see it."""
        found = self.inventory.labels.layer(batch, self._chosen(batch))
        kept = batch.kept.get(self.layer)
        return found.replaced(kept.has_value(), kept) if kept else found

    def confidences(self, batch: Batch) -> Floats:
        """The probability of each token's value in `labelled`."""
        shares = self.label_confidences(batch)
        kept = batch.kept.get(self.layer)
        return np.where(kept.has_value(), np.float32(1), shares) if kept else shares

    def label_confidences(self, batch: Batch) -> Floats:
        found = self.inventory.labels.layer(batch, self._chosen(batch)).ids
        shares: Floats = np.minimum(self._label_probabilities(batch)[np.arange(len(batch)), found], 1)
        shares[found == NO_TAG] = 0
        return shares

    def _marks(self, batch: Batch) -> tuple[list[float], list[bool]]:
        return self.confidences(batch).tolist(), self.inventory.unknown(batch).tolist()

    def _chosen(self, batch: Batch) -> Ints:
        labels = self.inventory.labels
        if isinstance(labels, SpanLabels):
            return batch.derived((self, "chosen"), lambda: labels.best(batch, self.scored(batch)))
        return batch.derived((self, "chosen"), lambda: self.guided_tags(batch))

    def _label_probabilities(self, batch: Batch) -> Floats:
        chosen = self._chosen(batch) if self.inventory.scheme else None
        return self.inventory.labels.probabilities(batch, self.scored(batch), chosen)

    def scored(self, batch: Batch) -> Floats:
        """`probabilities` within the caller's guidance, computed once for a batch."""

        def compute() -> Floats:
            rows = self.probabilities(batch)
            if batch.allowed is not None:
                rows = (rows + np.float32(1e-20)) * batch.allowed
                rows /= rows.sum(axis=1, keepdims=True)
            return rows

        return batch.derived(self, compute)

    def guided_tags(self, batch: Batch) -> Ints:
        tags = self.decode(batch)
        if batch.allowed is None:
            return tags
        narrowed = ~batch.allowed[:, : len(self.inventory.classes)].all(axis=1)
        wrong = narrowed & ((tags == NO_TAG) | ~batch.allowed[np.arange(len(batch)), tags])
        return (
            np.where(wrong, self.scored(batch).argmax(axis=1), tags).astype(np.int32) if wrong.any() else tags
        )

    def in_batches(
        self,
        work: Callable[[Batch], Iterable[Result]],
        text: Text,
        kept: Tags | Mapping[str, Tags] | None = None,
        lexicon: UserLexicon | None = None,
    ) -> list[Result]:
        """Join what `work` gives for each batch of the sentences."""
        inventory = self.inventory
        sentences = as_sentences(text.words if isinstance(text, Corpus) else text)
        are_pairs = inventory.needs == ("label",)
        given = {} if are_pairs else needed_layers(text, inventory.needs)
        kept = {} if kept is None else kept if isinstance(kept, Mapping) else {inventory.layer: kept}
        checked = {name: words_and_tags(sentences, rows)[1] for name, rows in kept.items()}
        guidance = Guidance(inventory, lexicon) if inventory.layer in checked or lexicon else None

        def run(part: slice) -> Iterable[Result]:
            batch = inventory.encode(sentences[part], as_layers(given, part))
            batch.kept = as_layers(checked, part)
            if guidance:
                batch.allowed = guidance.allowed(batch)
            return work(batch)

        return map_batches(run, sentences, self.width, self.n_jobs)

    # Saving, and other libraries' protocols.

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model file; an existing one is replaced only on success."""
        save(self, path)

    def with_script(self, script: str | None) -> Self:
        """This fitted tagger, for text in "wx" notation or in the language's "native" script."""
        rescripted: dict[Inventory, Inventory] = {}

        def convert(value: Any) -> Any:
            if isinstance(value, dict):
                return {key: convert(item) for key, item in value.items()}
            if isinstance(value, list):
                return list(map(convert, value))
            if not isinstance(value, Tagger):
                return value
            if value.inventory not in rescripted:
                language = value.inventory.language.with_script(script)
                segmenter = value.inventory.segmenter.with_language(language)
                rescripted[value.inventory] = replace(value.inventory, language=language, segmenter=segmenter)
            return clone(value).restore(rescripted[value.inventory], convert(value.get_state()))

        converted: Self = convert(self)
        return converted

    def restore(self, inventory: Inventory, state: State) -> Self:
        """Become the fitted tagger that had this inventory and state."""
        self.inventory_, self.outdated_, self.loaded_from_ = inventory, False, None
        if self.language is not None:
            self.language = inventory.language
        self.set_state(state)
        return self

    def spec(self, defaults: bool = False) -> dict[str, Any]:
        """What `make_tagger` would make this tagger from; with `defaults`, every option is spelled out."""
        return {"type": self.type_name(), **self.options(defaults)}

    def saved_spec(self) -> dict[str, Any]:
        return self.spec(defaults=True)

    @classmethod
    def type_name(cls) -> str:
        return TAGGERS.name_of(cls) or cls.__name__

    def accuracy(self, gold: Any) -> float:
        """NLTK's name for `score`."""
        return self.score(gold)

    def _repr_html_(self) -> str:
        fitted = self.__sklearn_is_fitted__()
        state = f"trained, with {len(self.classes_):,} tags" if fitted else "not trained yet"
        return f"<div>{spec_html(self.spec())}<p><small>{state}</small></p></div>"

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "inventory_")

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import Tags, TargetTags

        # Not a classifier: scikit-learn would try to stratify ragged lists of tags.
        return Tags(estimator_type=None, target_tags=TargetTags(required=True), no_validation=True)


def _by_sentence(batch: Batch, columns: Iterable[list[Any]]) -> Iterable[tuple[Any, ...]]:
    return zip(*map(batch.by_sentence, columns), strict=True)
