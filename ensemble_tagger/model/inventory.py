"""What a fitted tagger keeps of its corpus."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from ensemble_tagger.corpus.layers import POS_LAYERS, TAG, Values, proper_layer
from ensemble_tagger.corpus.spans import Scheme
from ensemble_tagger.engine.batch import Batch, Sentences, as_lines
from ensemble_tagger.engine.features.spelling import FORM, spelling
from ensemble_tagger.engine.jit import Flags, Ints, Keys
from ensemble_tagger.engine.keys import TEXT_BASE, KeyTable
from ensemble_tagger.engine.layer import Layer
from ensemble_tagger.engine.morphology.analyser import Analyses, analyser, analyses, analyses_by_row
from ensemble_tagger.engine.state import State, read_array
from ensemble_tagger.language.language import Language
from ensemble_tagger.language.saved import language_from_state
from ensemble_tagger.language.segment.segmenter import Segmenter
from ensemble_tagger.limits import MAX_TAGS
from ensemble_tagger.model.labels import Labels, SpanLabels, as_classes
from ensemble_tagger.model.respelling import Respeller

Tags = Sequence[Sequence[str | None]]

NO_TAG = -1
_STRETCHES = 10


@dataclass(frozen=True, eq=False)
class Inventory:
    """What every fitted tagger keeps of its corpus, and an ensemble shares with its members.

    Its backend chooses among `classes`, for the `layer` that it writes. It `needs` some layers with the
    words, and `reads` some of those as features. Spans have a `scheme`, and users see other `labels`.
    """

    classes: list[str]
    language: Language
    vocabulary: KeyTable
    segmenter: Segmenter
    analysed: Analyses | None  # the vocabulary's, where the language has an analyser
    layer: str = TAG
    reads: tuple[str, ...] = ()
    needs: tuple[str, ...] = ()
    scheme: Scheme | None = None
    sentences: KeyTable | None = None  # a key for each; version 1 files have none
    respeller: Respeller | None = None
    unknown_share: float | None = None  # of the words of held-out training text

    @classmethod
    def of(
        cls, words: Sequence[Sequence[str]], batch: Batch, language: Language, tags: Tags = ()
    ) -> "Inventory":
        """The inventory of a text, with no classes yet. Its POS `tags` show which words are numerals."""
        segmenter = Segmenter.learn(words, language)
        respeller = Respeller.learn(segmenter.alphabet, words, tags, language) if segmenter.alphabet else None
        batch = respeller.unified(batch) if respeller else batch
        vocabulary = KeyTable(np.unique(spelling(batch, language).keys[:, FORM]))
        analysed = analyses_by_row(vocabulary, batch, language) if language.analyses_words else None
        share = _unknown_share(batch, vocabulary.rows(spelling(batch, language).keys[:, FORM]))
        sentences = KeyTable(np.unique(_sentence_keys(batch, language)))
        inventory = cls([], language, vocabulary, segmenter, analysed, sentences=sentences)
        return replace(inventory, respeller=respeller, unknown_share=share)

    def encode(self, sentences: Sentences | Batch, layers: Mapping[str, Layer] | None = None) -> Batch:
        """A batch to tag, as the model reads it. Only unknown words go through the analyser."""
        batch = sentences if isinstance(sentences, Batch) else Batch.encode(sentences)
        batch.layers, batch.reads = layers or batch.layers, self.reads or batch.reads
        if self.respeller and not self.language.script:  # its alphabet is of the language's own script
            batch = self.respeller.respell(batch, self.vocabulary, self.language)
        if self.analysed:
            analyses(batch, self.language, (self.vocabulary, self.analysed))
        return batch

    def for_output(self, batch: Batch) -> Batch:
        """The words to make lemmas from: as typed, unless training had the word in another spelling."""
        typed = batch.typed
        if typed is batch:
            return batch
        known = self.vocabulary.rows(spelling(batch, self.language).keys[:, FORM]).tolist()
        words = (
            read if row and read != word and any(map(str.isalpha, word)) else word
            for word, read, row in zip(typed.words, batch.words, known, strict=False)
        )
        return typed.respelled(as_lines(list(words)))

    @cached_property
    def labels(self) -> Labels:
        return SpanLabels(self.classes, self.scheme) if self.scheme else Labels(self.classes)

    @cached_property
    def proper_layer(self) -> str:
        """Where its tags belong in a file that has several layers: only UPOS tags go under `upos`."""
        if self.layer not in POS_LAYERS or self.layer == "xpos":
            return self.layer
        return proper_layer(self.classes)

    def label_ids(self, labels: Values) -> Ints:
        """The place of each in `labels.names`, or `NO_TAG`."""
        return self._numbered(labels, self._label_ids)

    @cached_property
    def _label_ids(self) -> dict[str | None, int]:
        return {name: number for number, name in enumerate(self.labels.names)}

    @cached_property
    def tag_ids(self) -> dict[str | None, int]:
        return {tag: number for number, tag in enumerate(self.classes)}

    @cached_property
    def names(self) -> np.ndarray[Any, Any]:
        """Indexed by tag ids, this gives tags: None for `NO_TAG`."""
        return np.array([*self.classes, None], object)

    def encode_tags(self, tags: Tags) -> Ints:
        """`NO_TAG` stands for a missing tag, or one that training did not see."""
        return self._numbered(list(chain.from_iterable(as_classes(tags, self.scheme))), self.tag_ids)

    def _numbered(self, tags: Values, numbers: dict[str | None, int]) -> Ints:
        respelled = self.language.respell_tags(tag for tag in set(tags) - numbers.keys() if tag)
        if respelled:
            numbers = numbers | {tag: numbers.get(proper, NO_TAG) for tag, proper in respelled.items()}
        return np.array([numbers.get(tag, NO_TAG) for tag in tags], np.int32)

    def unknown(self, batch: Batch) -> Flags:
        unknown: Flags = self.vocabulary.rows(spelling(batch, self.language).keys[:, FORM])[batch.ids] == 0
        return unknown

    def has_seen(self, batch: Batch) -> Flags:
        """Marks the sentences that training had or, if those are not on record, whose words it all had."""
        if self.sentences is None:
            return np.equal(np.diff(np.append(0, self.unknown(batch).cumsum())[batch.offsets]), 0)
        return np.not_equal(self.sentences.rows(_sentence_keys(batch, self.language)), 0)

    def has_text_of(self, other: "Inventory") -> bool:
        """Whether the two differ only in their `layer_state`, as those of a pipeline's steps do."""
        return self.vocabulary is other.vocabulary and self.language is other.language

    def layer_state(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("classes", "layer", "reads", "needs", "scheme")}

    def with_layer_state(self, state: State) -> "Inventory":
        classes, layer, reads, needs = list(state["classes"]), state["layer"], state["reads"], state["needs"]
        names = [*classes, layer, *reads, *needs]
        if not (
            0 < len(set(classes)) == len(classes) <= MAX_TAGS and all(isinstance(each, str) for each in names)
        ):
            raise ValueError("its tags and layers are not lists of distinct names")
        inventory = replace(
            self, classes=classes, layer=layer, reads=tuple(reads), needs=tuple(needs), scheme=state["scheme"]
        )
        if not set(reads) <= set(needs) or not inventory.labels.names:
            raise ValueError("it reads a layer that it does not ask for")
        return inventory

    def get_state(self) -> State:
        return {
            **self.layer_state(),
            "language": self.language.to_state(),
            "vocabulary": self.vocabulary.keys,
            "sentences": self.sentences and self.sentences.keys,
            "segmenter": self.segmenter.to_state(),
            "analysed": self.analysed and self.analysed._asdict(),
            "respeller": self.respeller and self.respeller.get_state(),
            "unknown_share": self.unknown_share,
        }

    @classmethod
    def from_state(cls, state: State) -> "Inventory":
        language = language_from_state(state["language"])
        vocabulary, analysed = KeyTable(read_array(state, "vocabulary", np.uint64, (None,))), None
        if language.analyses_words:
            analyser(language)  # builds its tables now, not during the first call
            analysed = Analyses.from_state(state["analysed"], len(vocabulary), language)
        segmenter = Segmenter.from_state(state["segmenter"], language)
        respeller = (
            Respeller.from_state(state["respeller"], segmenter.alphabet) if segmenter.alphabet else None
        )
        share = None if state["unknown_share"] is None else min(1.0, max(0.0, float(state["unknown_share"])))
        inventory = cls(
            [], language, vocabulary, segmenter, analysed, respeller=respeller, unknown_share=share
        )
        if state["sentences"] is not None:
            keys = read_array(state, "sentences", np.uint64, (None,))
            inventory = replace(inventory, sentences=KeyTable(keys))
        return inventory.with_layer_state(state)


def _unknown_share(batch: Batch, rows: Ints) -> float | None:
    """The share of words that only one stretch of the text has. `rows` numbers the types' normal forms."""
    is_word = np.array([word[:1].isalpha() for word in batch.words], np.bool_)[batch.ids]
    words = rows[batch.ids[is_word]]
    if not len(words):
        return None
    stretches = sum(
        np.bincount(part, minlength=words.max() + 1) > 0 for part in np.array_split(words, _STRETCHES)
    )
    return float(np.mean(np.take(stretches, words) == 1))


def _sentence_keys(batch: Batch, language: Language) -> Keys:
    """The sum of a sentence's words' keys, each multiplied by an odd number that its place decides."""
    places = (np.arange(len(batch)) - batch.per_token(batch.offsets[:-1])).astype(np.uint64)
    terms = spelling(batch, language).keys[batch.ids, FORM] * (TEXT_BASE + 2) ** (7 * places + 1)
    return np.diff(np.append(np.uint64(0), terms.cumsum())[batch.offsets])
