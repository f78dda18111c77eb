"""The interface that every backend and ensemble shares."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import field, replace
from itertools import chain
from typing import Annotated, Any, Self, TypeVar

import numpy as np
from annotated_types import Ge, Interval, Le

from ensemble_tagger.engine.batch import Batch, Sentences, Token
from ensemble_tagger.engine.jit import Floats, Ints
from ensemble_tagger.engine.lanes import padded_width
from ensemble_tagger.engine.state import State
from ensemble_tagger.errors import ConfigError, DataError, ModelError
from ensemble_tagger.language.language import Language
from ensemble_tagger.language.registry import load_language
from ensemble_tagger.model.batches import map_batches
from ensemble_tagger.model.guidance import Guidance, UserLexicon
from ensemble_tagger.model.options import Configurable
from ensemble_tagger.model.options import clone as clone
from ensemble_tagger.model.results import Annotations, TaggedText, TaggedToken, spec_html
from ensemble_tagger.model.training import (
    NO_TAG,
    Inventory,
    Tags,
    TrainingSet,
    as_sentences,
    distinct_tags,
    words_and_tags,
)

Result = TypeVar("Result")


class Tagger(Configurable):
    """A part-of-speech tagger.

    A backend declares its options as fields, and writes `learn`, `decode` or `probabilities` (or both),
    `get_state` and `set_state`. `SimpleTagger` offers the same without arrays.

    language: a registered code, the path of a language folder, or a Language
    random_state: the seed of everything random in training
    n_jobs: how many cores to use; -1 for all
    """

    language: Any = field(default=None, kw_only=True)
    random_state: Annotated[int, Interval(ge=0, lt=2**32)] = field(default=0, kw_only=True)
    n_jobs: Annotated[int, Ge(1)] | Annotated[int, Le(-1)] | None = field(default=-1, kw_only=True)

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

    # Training.

    def fit(self, words: Any, tags: Any = None, *, dev: Any = None, raw: Any = None) -> Self:
        """Learn from sentences and their tags; a corpus or NLTK's tagged sentences may stand for both.

        `dev` (a corpus) and `raw` (untagged sentences) serve the backends that have a use for them.
        """
        self.check_options()
        # A copy does the training, so that an error leaves this tagger as it was.
        fitted = clone(self).fit_encoded(self.training_set(words, tags, dev=dev, raw=raw))
        vars(self).update(vars(fitted), **self.get_params(deep=False))
        return self

    def training_set(self, words: Any, tags: Any = None, *, dev: Any = None, raw: Any = None) -> TrainingSet:
        words, tags = words_and_tags(words, tags)
        language = load_language(self.language)
        batch = Batch.encode(words)
        inventory = Inventory.of(
            words,
            batch,
            self.possible_tags(distinct_tags(tags, len(batch.types), language), language),
            language,
        )
        if dev is not None:
            dev_words, dev_tags = words_and_tags(dev)
            dev = TrainingSet(Batch.encode(dev_words), inventory.encode_tags(dev_tags), inventory)
        raw = () if raw is None else as_sentences(getattr(raw, "words", raw))
        return TrainingSet(batch, inventory.encode_tags(tags), inventory, dev, raw)

    def fit_encoded(self, data: TrainingSet) -> Self:
        """Learn from an encoded corpus, in its language unless this tagger has its own."""
        if self.language is not None:
            data = data.in_language(load_language(self.language))
        self.inventory_, self.outdated_ = data.inventory, False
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
        return list(self.inventory_.classes)

    @property
    def width(self) -> int:
        return padded_width(len(self.inventory.classes))

    # Tagging.

    def predict(
        self, sentences: Sentences, *, known: Tags | None = None, lexicon: UserLexicon | None = None
    ) -> list[list[str]]:
        """The tags of each sentence; None where the tagger abstains.

        `known` has a tag or None for each word: its tags are kept, and guide their neighbours.
        `lexicon` maps words to the tag, or tags, that they may take.
        """
        names = self.inventory.names
        parts, guidance = self._in_batches(
            lambda batch: batch.by_sentence(names[self.guided_tags(batch)].tolist()),
            sentences,
            known,
            lexicon,
        )
        return guidance.restore(parts) if guidance else parts

    def predict_proba(
        self, sentences: Sentences, *, known: Tags | None = None, lexicon: UserLexicon | None = None
    ) -> list[Floats]:
        """One tokens × tags array per sentence; the columns are `classes_`."""
        tags = len(self.inventory.classes)
        return self._in_batches(
            lambda batch: batch.by_sentence(self.scored(batch)[:, :tags]), sentences, known, lexicon
        )[0]

    def annotate(
        self, sentences: Sentences, *, known: Tags | None = None, lexicon: UserLexicon | None = None
    ) -> Annotations:
        """`predict`'s tags, with the probability of each, and whether training lacked its word."""

        def columns(batch: Batch) -> Iterable[tuple[Any, ...]]:
            tags = self.guided_tags(batch)
            confidences = np.minimum(self.scored(batch)[np.arange(len(batch)), tags], 1) * (tags != NO_TAG)
            found = self.inventory.names[tags], confidences, self.inventory.unknown(batch)
            return zip(*(batch.by_sentence(column.tolist()) for column in found), strict=True)

        rows, guidance = self._in_batches(columns, sentences, known, lexicon)
        tags, confidences, unknown = ([row[column] for row in rows] for column in range(3))
        if guidance:
            tags, confidences = guidance.restore(tags), guidance.restore(confidences, 1.0)
        return Annotations(tags, confidences, unknown)

    def unknown_words(self, sentences: Sentences) -> list[list[bool]]:
        """Marks the words whose normal form did not occur in training."""
        return self._in_batches(
            lambda batch: batch.by_sentence(self.inventory.unknown(batch).tolist()), sentences
        )[0]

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
        sentences = self.inventory.segmenter.split(text)
        found = self.annotate([[word for word, _, _ in sentence] for sentence in sentences], lexicon=lexicon)
        return TaggedText(
            list(map(TaggedToken, *zip(*spans, strict=True), tags, confidences, unknown))
            for spans, tags, confidences, unknown in zip(sentences, *found, strict=True)
        )

    def score(self, words: Any, tags: Any = None) -> float:
        """Token accuracy, over the words that have a tag."""
        words, tags = words_and_tags(words, tags)
        pairs = zip(chain.from_iterable(tags), chain.from_iterable(self.predict(words)), strict=True)
        respelled = self.inventory.language.respell_tags(filter(None, set(chain.from_iterable(tags))))
        right = [respelled.get(gold, gold) == found for gold, found in pairs if gold is not None]
        if not right:
            raise DataError("there are no tagged words to score")
        return sum(right) / len(right)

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

    def _in_batches(
        self,
        work: Callable[[Batch], Iterable[Result]],
        sentences: Sentences,
        known: Tags | None = None,
        lexicon: UserLexicon | None = None,
    ) -> tuple[list[Result], Guidance | None]:
        """Join what `work` gives for each batch of the sentences."""
        sentences = as_sentences(sentences)
        guidance = (
            Guidance(self.inventory, sentences, known, lexicon) if known is not None or lexicon else None
        )

        def run(part: slice) -> Iterable[Result]:
            batch = self.inventory.encode(sentences[part])
            if guidance:
                batch.allowed = guidance.allowed(batch, part)
            return work(batch)

        return map_batches(run, sentences, self.width, self.n_jobs), guidance

    # Saving, and other libraries' protocols.

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model file; an existing one is replaced only on success."""
        from ensemble_tagger.model.model_file import save

        save(self, path)

    def with_script(self, script: str | None) -> Self:
        """This fitted tagger, for text in "wx" notation or in the language's "native" script."""
        rescripted: dict[Inventory, Inventory] = {}

        def convert(value: Any) -> Any:
            if isinstance(value, dict):
                return {key: convert(item) for key, item in value.items()}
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
        self.inventory_, self.outdated_ = inventory, False
        if self.language is not None:
            self.language = inventory.language
        self.set_state(state)
        return self

    def spec(self, defaults: bool = False) -> dict[str, Any]:
        """What `make_tagger` would make this tagger from; with `defaults`, every option is spelled out."""
        from ensemble_tagger.model.registry import spec_of

        return spec_of(self, defaults)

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
