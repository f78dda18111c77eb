"""A tagged corpus as backends learn from it."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ensemble_tagger.corpus.corpus import Corpus
from ensemble_tagger.corpus.folds import fold_numbers
from ensemble_tagger.corpus.layers import spelled_as_in
from ensemble_tagger.corpus.spans import OUTSIDE, is_span_label, scheme_of
from ensemble_tagger.engine.batch import Batch, Sentences
from ensemble_tagger.engine.features.lexicon import Evidence, Lexicon, Tally
from ensemble_tagger.engine.jit import Ints
from ensemble_tagger.engine.layer import Layer
from ensemble_tagger.engine.state import State
from ensemble_tagger.errors import DataError
from ensemble_tagger.language.language import Language
from ensemble_tagger.limits import MAX_TAGS
from ensemble_tagger.model.inventory import NO_TAG as NO_TAG
from ensemble_tagger.model.inventory import Inventory
from ensemble_tagger.model.inventory import Tags as Tags
from ensemble_tagger.model.labels import as_classes

_LEXICON_FOLDS = 10
_MOST_SLIPS = 0.01  # of the tags: with more, they are another notation than B-, I- and O


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """`gold[i]` is the tag id of token `i` of `batch`, or `NO_TAG` for a token that only gives context.

    A fold keeps the tag ids of the whole corpus, so some of them may have no example. It has no `corpus`.
    """

    batch: Batch
    gold: Ints
    inventory: Inventory
    dev: "TrainingSet | None" = None
    raw: Sentences = ()
    corpus: Corpus | None = None
    trained: dict[Hashable, Any] = field(default_factory=dict, init=False)  # lets ensembles share members

    @classmethod
    def of(
        cls, corpus: Corpus, language: Language, needs: Iterable[str] = (), dev: Any = None, raw: Any = None
    ) -> "TrainingSet":
        """A corpus's words and some of its layers, with nothing to learn yet."""
        batch = Batch.encode(corpus.words)
        words = batch.word_lists() if batch.reads else corpus.words
        batch = batch.reading(batch.reads, as_layers(needed_layers(corpus, needs)))
        inventory = Inventory.of(words, batch, language, corpus.layer("upos") or corpus.tags)
        batch = inventory.respeller.unified(batch) if inventory.respeller else batch
        gold = np.full(len(batch), NO_TAG, np.int32)
        if dev is not None:
            dev = cls(inventory.encode((held := as_corpus(dev)).words), gold[:0], inventory, corpus=held)
        raw = () if raw is None else as_sentences(getattr(raw, "words", raw))
        return cls(batch, gold, inventory, dev, raw, corpus)

    def learning(
        self,
        layer: str,
        tags: Tags,
        possible: Callable[[list[str], Language], list[str]],
        needs: Iterable[str],
    ) -> "TrainingSet":
        """The same words, with these tags to learn. `possible` gives the classes from those seen."""
        distinct = set(chain.from_iterable(tags))
        scheme = scheme_of(distinct, tags)
        if scheme and OUTSIDE not in distinct:  # as in a spreadsheet, where only the spans are filled in
            tags = [[tag or OUTSIDE for tag in row] for row in tags]
        seen = distinct_tags(as_classes(tags, scheme), self.batch.type_count, self.language)
        inventory = replace(
            self.inventory,
            classes=sorted({*seen, OUTSIDE}) if scheme else possible(seen, self.language),
            layer=layer,
            reads=tuple(self.batch.reads),
            needs=tuple(dict.fromkeys([*self.batch.reads, *needs])),
            scheme=scheme,
        )
        data = replace(self, gold=inventory.encode_tags(tags), inventory=inventory, dev=None, raw=())
        if inventory.needs:  # which text to stop by, and text to learn from, do not come with
            return data
        dev = self.dev and self.dev.corpus
        if self.dev and dev:
            gold = inventory.encode_tags(dev.layer_like(layer, inventory.proper_layer))
            return replace(data, dev=TrainingSet(self.dev.batch, gold, inventory), raw=self.raw)
        return replace(data, raw=self.raw)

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
        numbers = self.batch.of_words(("folds", folds), lambda: fold_numbers(self.batch.word_lists(), folds))
        return np.array(numbers, np.int32)

    def subset(self, sentences: NDArray[Any]) -> "TrainingSet":
        """The sentences that an array marks or lists."""
        gold = self.gold[self.batch.tokens_of(sentences)]
        return replace(self, batch=self.batch.subset(sentences), gold=gold, corpus=None)

    def in_language(self, language: Language) -> "TrainingSet":
        if language.key == self.language.key:
            return self
        inventory = Inventory.of(self.batch.word_lists(), self.batch, language)
        inventory = replace(inventory, **self.inventory.layer_state())
        return replace(self, inventory=inventory, dev=self.dev and replace(self.dev, inventory=inventory))

    def shared(self, key: Hashable, compute: Any) -> Any:
        """What `compute()` gives, computed once for all members that train on this set."""
        return self.batch.derived((key, id(self.gold), self.language.key), lambda: (compute(), self.gold))[0]

    def lexicon(self) -> Lexicon:
        lexicon: Lexicon = self.shared("lexicon", self._tally().lexicon)
        return lexicon

    def held_out(self) -> tuple[Batch, Evidence]:
        """The same tokens, with evidence from lexicons that have not seen them: some words are unknown."""

        def compute() -> tuple[Batch, Evidence]:
            batch, evidence = self._tally().held_out(self.batch, self.fold_numbers(_LEXICON_FOLDS))
            return batch.reading(self.batch.reads, self.batch.layers), evidence

        result: tuple[Batch, Evidence] = self.shared("held out", compute)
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


def as_corpus(words: Any, tags: Any = None) -> Corpus:
    """Take a corpus, words with their tags, or NLTK's sentences of (word, tag) pairs."""
    checked: Any = words_and_tags(words, tags)
    return words if isinstance(words, Corpus) and tags is None else Corpus(*checked)


def needed_layers(text: Any, names: Iterable[str]) -> dict[str, Tags]:
    """The layers that a model reads, of a corpus that must have them."""
    layers: dict[str, Tags] = {}
    for name in names:
        if not isinstance(text, Corpus):
            raise DataError(
                f"this model reads the column {name!r}, so it needs a corpus that has that column"
            )
        rows = text.layer(name) or text.layers.get(spelled_as_in(text.layers, name))
        if rows is None:
            place = f"{text.origins[0].file}: " if text.origins and text.origins[0] else ""
            filled = [each for each in text.layers if text.layer(each)]
            others = f" Its columns are: {', '.join(filled)}" if filled else ""
            raise DataError(f"{place}this model reads the column {name!r}, which the text lacks.{others}")
        layers[name] = rows
    return layers


def as_layers(rows: Mapping[str, Tags], part: slice = slice(None)) -> dict[str, Layer]:
    return {name: Layer.of(chain.from_iterable(each[part])) for name, each in rows.items()}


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


def check_span_labels(corpus: Corpus, tags: Tags, must_be_spans: bool = False) -> None:
    """Refuse a slip among the labels of spans, which would make plain tags of them all."""
    counts = Counter(filter(None, chain.from_iterable(tags)))
    slips = {tag for tag in counts if not is_span_label(tag)}
    are_few = sum(counts[tag] for tag in slips) <= _MOST_SLIPS * counts.total()
    if slips and (must_be_spans or (are_few and scheme_of(counts.keys() - slips))):
        index, word = next((i, j) for i, row in enumerate(tags) for j, tag in enumerate(row) if tag in slips)
        message = f"{tags[index][word]!r} is no label of a span: they look like B-NP, I-NP and O"
        raise DataError(f"{corpus.place(index, word)}: {message}")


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
