"""A tagged corpus as backends learn from it."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from ensemble_tagger.corpus.folds import fold_numbers
from ensemble_tagger.engine.batch import Batch, Sentences
from ensemble_tagger.engine.features.lexicon import Evidence, Lexicon, Tally
from ensemble_tagger.engine.features.spelling import FORM, spelling
from ensemble_tagger.engine.jit import Flags, Ints
from ensemble_tagger.engine.keys import KeyTable
from ensemble_tagger.engine.morphology.analyser import Analyses, analyser, analyses, analyses_by_row
from ensemble_tagger.engine.state import State, read_array
from ensemble_tagger.errors import DataError
from ensemble_tagger.language.language import Language
from ensemble_tagger.language.saved import language_from_state
from ensemble_tagger.language.segment.segmenter import Segmenter
from ensemble_tagger.limits import MAX_TAGS

Tags = Sequence[Sequence[str | None]]

NO_TAG = -1
_LEXICON_FOLDS = 10


@dataclass(frozen=True, eq=False)
class Inventory:
    """What every fitted tagger keeps of its corpus, and an ensemble shares with its members."""

    classes: list[str]
    language: Language
    vocabulary: KeyTable
    segmenter: Segmenter
    analysed: Analyses | None  # the vocabulary's, where the language has an analyser

    @classmethod
    def of(cls, sentences: Sentences, batch: Batch, classes: list[str], language: Language) -> "Inventory":
        words: Any = (
            sentences if batch.labels is None else batch.by_sentence([batch.words[i] for i in batch.ids])
        )
        vocabulary = KeyTable(np.unique(spelling(batch, language).keys[:, FORM]))
        analysed = analyses_by_row(vocabulary, batch, language) if language.analyses_words else None
        return cls(classes, language, vocabulary, Segmenter.learn(words, language), analysed)

    def encode(self, sentences: Sentences) -> Batch:
        """A batch to tag, in which only the words that training lacked go through the analyser."""
        batch = Batch.encode(sentences)
        if self.analysed:
            analyses(batch, self.language, (self.vocabulary, self.analysed))
        return batch

    @cached_property
    def tag_ids(self) -> dict[str | None, int]:
        return {tag: number for number, tag in enumerate(self.classes)}

    @cached_property
    def names(self) -> np.ndarray[Any, Any]:
        """Indexed by tag ids, this gives tags: None for `NO_TAG`."""
        return np.array([*self.classes, None], object)

    def encode_tags(self, tags: Tags) -> Ints:
        """`NO_TAG` stands for a missing tag, or one that training did not see."""
        flat = list(chain.from_iterable(tags))
        respelled = self.language.respell_tags(tag for tag in set(flat) - self.tag_ids.keys() if tag)
        ids = self.tag_ids | {tag: self.tag_ids.get(proper, NO_TAG) for tag, proper in respelled.items()}
        return np.array([ids.get(tag, NO_TAG) for tag in flat], np.int32)

    def unknown(self, batch: Batch) -> Flags:
        unknown: Flags = self.vocabulary.rows(spelling(batch, self.language).keys[:, FORM])[batch.ids] == 0
        return unknown

    def get_state(self) -> State:
        return {
            "classes": self.classes,
            "language": self.language.to_state(),
            "vocabulary": self.vocabulary.keys,
            "segmenter": self.segmenter.to_state(),
            "analysed": self.analysed and self.analysed._asdict(),
        }

    @classmethod
    def from_state(cls, state: State) -> "Inventory":
        classes = list(state["classes"])
        if not (
            0 < len(set(classes)) == len(classes) <= MAX_TAGS and all(isinstance(tag, str) for tag in classes)
        ):
            raise ValueError("its tags are not a list of distinct names")
        language = language_from_state(state["language"])
        vocabulary, analysed = KeyTable(read_array(state, "vocabulary", np.uint64, (None,))), None
        if language.analyses_words:
            analyser(language)  # builds its tables now, not during the first call
            analysed = Analyses.from_state(state["analysed"], len(vocabulary), language)
        return cls(
            classes, language, vocabulary, Segmenter.from_state(state["segmenter"], language), analysed
        )


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """`gold[i]` is the tag id of token `i` of `batch`, or `NO_TAG` for a token that only gives context.

    A fold keeps the tag ids of the whole corpus, so some of them may have no example.
    """

    batch: Batch
    gold: Ints
    inventory: Inventory
    dev: "TrainingSet | None" = None
    raw: Sentences = ()
    trained: dict[Hashable, Any] = field(default_factory=dict, init=False)  # lets ensembles share members

    @property
    def tag_count(self) -> int:
        return len(self.inventory.classes)

    @property
    def language(self) -> Language:
        return self.inventory.language

    def tags(self) -> list[list[str | None]]:
        return self.batch.by_sentence(self.inventory.names[self.gold].tolist())

    def tagged_runs(self) -> Ints:
        """The start and stop of each stretch of tagged tokens within a sentence."""
        tagged = self.gold != NO_TAG
        edge = np.zeros(len(tagged) + 1, np.bool_)
        edge[self.batch.offsets] = True
        edge[1:-1] |= tagged[1:] != tagged[:-1]
        cuts = np.flatnonzero(edge).astype(np.int32)
        runs: Ints = np.column_stack([cuts[:-1], cuts[1:]])[tagged[cuts[:-1]]]
        return runs

    def fold_numbers(self, folds: int) -> Ints:
        """The fold of each sentence: contiguous, with duplicates on one side."""
        numbers = self.batch.derived(("folds", folds), lambda: fold_numbers(self.batch.sentences(), folds))
        return np.array(numbers, np.int32)

    def subset(self, keep: Flags) -> "TrainingSet":
        """The sentences that `keep` marks."""
        return replace(self, batch=self.batch.subset(keep), gold=self.gold[self.batch.per_token(keep)])

    def in_language(self, language: Language) -> "TrainingSet":
        if language.key == self.language.key:
            return self
        inventory = Inventory.of(self.batch.sentences(), self.batch, self.inventory.classes, language)
        return replace(self, inventory=inventory, dev=self.dev and replace(self.dev, inventory=inventory))

    def shared(self, key: Hashable, compute: Any) -> Any:
        """What `compute()` gives, computed once for all members that train on this set."""
        return self.batch.derived((key, id(self.gold), self.language.key), lambda: (compute(), self.gold))[0]

    def lexicon(self) -> Lexicon:
        lexicon: Lexicon = self.shared("lexicon", self._tally().lexicon)
        return lexicon

    def held_out(self) -> tuple[Batch, Evidence]:
        """The same tokens, with evidence from lexicons that have not seen them: some words are unknown."""
        result: tuple[Batch, Evidence] = self.shared(
            "held out", lambda: self._tally().held_out(self.batch, self.fold_numbers(_LEXICON_FOLDS))
        )
        return result

    def _tally(self) -> Tally:
        tally: Tally = self.shared(
            "tally", lambda: Tally(self.batch, self.gold, self.tag_count, self.language)
        )
        return tally

    def __getstate__(self) -> State:
        return {**vars(self), "trained": {}}


def as_sentences(sentences: Any) -> Sentences:
    """Refuse the usual slip, text or one list of words where sentences belong."""
    try:
        listed = sentences if isinstance(sentences, list) else list(sentences)
    except TypeError as error:
        raise DataError(f"expected a list of sentences, each a list of words ({error})") from error
    kinds = set(map(type, listed))
    if kinds <= {list, tuple}:
        return listed
    if any(issubclass(kind, str | bytes) or not hasattr(kind, "__iter__") for kind in kinds):
        raise DataError("expected a list of sentences, as in [['a', 'b'], ['c']]; for raw text, use tag_text")
    return [sentence if isinstance(sentence, list) else list(sentence) for sentence in listed]


def words_and_tags(words: Any, tags: Any = None) -> tuple[Sentences, Tags]:
    """Take words with their tags, a corpus, or NLTK's sentences of (word, tag) pairs."""
    if tags is None and hasattr(words, "tags"):
        words, tags = words.words, words.tags
    words = as_sentences(words)
    if tags is None:
        if not all(
            isinstance(token, tuple | list) and len(token) == 2 for token in chain.from_iterable(words)
        ):
            raise DataError("expected words and their tags, a corpus, or sentences of (word, tag) pairs")
        words, tags = ([[token[side] for token in sentence] for sentence in words] for side in (0, 1))
    tags = as_sentences(tags)
    if len(words) != len(tags):
        raise DataError(f"there are {len(words)} sentences of words but {len(tags)} of tags")
    for number, (sentence, sentence_tags) in enumerate(zip(words, tags, strict=True), 1):
        if len(sentence) != len(sentence_tags):
            raise DataError(f"sentence {number} has {len(sentence)} words but {len(sentence_tags)} tags")
    kinds = set(map(type, chain.from_iterable(tags)))
    if not all(issubclass(kind, str | None) for kind in kinds) or "" in chain.from_iterable(tags):
        raise DataError("each tag must be a string, or None (not NaN or '') where a word has no tag")
    return words, tags


def distinct_tags(tags: Tags, word_count: int, language: Language) -> list[str]:
    seen = {str(tag) for tag in set(chain.from_iterable(tags)) if tag is not None}
    respelled = language.respell_tags(seen)
    classes = sorted({respelled.get(tag, tag) for tag in seen})
    if len(classes) > MAX_TAGS or len(classes) > max(300, word_count / 2):
        raise DataError(
            f"the corpus has {len(classes):,} distinct tags for {word_count:,} distinct words (the limit is "
            f"{MAX_TAGS:,}, and half the words). The tag column probably holds words or lemmas, such as "
            f"{classes[len(classes) // 2]!r}: choose another with --column, or column= in Python"
        )
    return classes
