"""Sentences in memory."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

from ensemble_tagger.corpus.layers import (
    POS_LAYERS,
    SPAN_LAYERS,
    TAG,
    TAG_WITH_FEATURES,
    Values,
    proper_layer,
    spelled_as_in,
)
from ensemble_tagger.corpus.passage import (
    Passage,
    by_sentence,
    layer_names,
    of_each_sentence,
    words_by_sentence,
)
from ensemble_tagger.corpus.sentence import Origin, Sentence
from ensemble_tagger.corpus.spans import is_span_label
from ensemble_tagger.errors import DataError

Rows = list[list[Any]]  # of str or None; Any lets a list[list[str]] in, as lists are invariant


@dataclass(repr=False, eq=False, init=False)
class Corpus:
    """Sentences of `words`, and `layers` by name that give each word a value, or None.

    `tags` is the layer named `tag_layer`: the one that a tagger learns and is scored on. `chunks`, `heads`
    and `relations` show the layers of syntax: None where the corpus has none, and an empty list for a
    sentence that lacks them.

    >>> corpus = Corpus([["Dogs", "bark"]], [["NOUN", "VERB"]], layers={"lemma": [["dog", None]]})
    >>> corpus[:1] + corpus[[]] == corpus, list(corpus.layers)
    (True, ['lemma', 'tag'])
    """

    words: list[list[str]]
    layers: dict[str, Rows]
    tag_layer: str
    origins: Sequence[Origin | None] | None
    comments: Sequence[Sequence[str]] | None

    def __init__(
        self,
        words: list[list[str]],
        tags: Rows | None = None,
        chunks: list[list[str]] | None = None,
        heads: list[list[int]] | None = None,
        relations: list[list[str]] | None = None,
        origins: Sequence[Origin | None] | None = None,
        *,
        layers: Mapping[str, Rows] | None = None,
        tag_layer: str = TAG,
        comments: Sequence[Sequence[str]] | None = None,
    ) -> None:
        self.words, self.layers, self.tag_layer = words, dict(layers or {}), tag_layer
        self.origins, self.comments = origins, comments
        if tags is not None or tag_layer not in self.layers:
            self.tags = [[None] * len(sentence) for sentence in words] if tags is None else tags
        syntax: dict[str, Any] = {"chunk": chunks, "head": heads, "deprel": relations}
        for name, rows in syntax.items():
            if rows is not None:
                padded = zip(rows, chain(words, [[]] * len(rows)), strict=False)
                self.layers[name] = [list(map(str, row)) or [None] * len(each) for row, each in padded]
        lengths = list(map(len, words))
        for name, layer in self.layers.items():
            what = "tags" if name == tag_layer else f"values of {name}"
            if len(layer) != len(words):
                raise DataError(f"there are {len(words)} sentences, but {what} for {len(layer)}")
            if list(map(len, layer)) != lengths:
                at = next(at for at, row in enumerate(layer) if len(row) != lengths[at])
                raise DataError(f"sentence {at + 1} has {lengths[at]} words, but {len(layer[at])} {what}")

    @classmethod
    def from_sentences(cls, sentences: Iterable[Sentence]) -> "Corpus":
        """A passage among them counts as those of its sentences that have words."""
        kept = list(sentences)
        # Files may name their tags differently, and still be one corpus.
        named = {sentence.tag_layer for sentence in kept} - {TAG}
        apart = named.intersection(SPAN_LAYERS)  # but a file of spans adds nothing to parts of speech
        others = (tag for each in kept if each.tag_layer not in apart for tag in each.tags if tag)
        apart = set() if not apart or all(map(is_span_label, others)) else apart
        named -= apart
        tag_layer = named.pop() if len(named) == 1 else TAG
        names = dict.fromkeys(chain.from_iterable(map(layer_names, kept)))

        def rows(values_of: Callable[[Sentence], Values | None]) -> Rows:
            found: Rows = []
            for each in kept:
                values = values_of(each) or [None] * len(each.words)
                found += by_sentence(each, values) if isinstance(each, Passage) else [list(values)]
            return found

        layers = {
            name: rows(lambda each, name=name: each.layers.get(name))  # type: ignore[misc]
            for name in names
            if name != tag_layer
            and (name != TAG or any(each.tag_layer != TAG in each.layers for each in kept))
        }
        words = list(chain.from_iterable(map(words_by_sentence, kept)))
        return cls(
            words,
            layers={tag_layer: rows(lambda each: None if each.tag_layer in apart else each.tags)}
            | {name: found for name, found in layers.items() if name != TAG or any(map(any, found))},
            tag_layer=tag_layer,
            origins=of_each_sentence(kept, "origins", len(words)),
            comments=of_each_sentence(kept, "comments", len(words)),
        )

    @classmethod
    def from_pairs(cls, sentences: Iterable[Iterable[tuple[str, str | None]]]) -> "Corpus":
        """From NLTK's tagged sentences."""
        pairs = list(map(list, sentences))
        return cls(
            [[word for word, _ in each] for each in pairs], [[tag for _, tag in each] for each in pairs]
        )

    def sentences(self) -> Iterator[Sentence]:
        for index, words in enumerate(self.words):
            yield Sentence(
                words,
                layers={name: rows[index] for name, rows in self.layers.items()},
                tag_layer=self.tag_layer,
                comments=self.comments[index] if self.comments else (),
                origin=self.origins[index] if self.origins else None,
            )

    @property
    def tags(self) -> Rows:
        return self.layers[self.tag_layer]

    @tags.setter
    def tags(self, tags: Rows) -> None:
        self.layers[self.tag_layer] = tags

    @property
    def chunks(self) -> list[list[str]] | None:
        return self._shown("chunks")

    @property
    def heads(self) -> list[list[int]] | None:
        return self._shown("heads")

    @property
    def relations(self) -> list[list[str]] | None:
        return self._shown("relations")

    def _shown(self, view: str) -> Rows | None:
        rows = [getattr(sentence, view) or [] for sentence in self.sentences()]
        return rows if any(rows) else None

    def layer(self, name: str) -> Rows | None:
        """The layer that a name means here, if any word has a value in it.

        Case is free; `tag` means the corpus's parts of speech, and unnamed ones answer to their proper name.
        """
        rows = self.layers.get(spelled_as_in(self.layers, name))
        if rows is None and name == TAG:
            rows = self.tags if self.tag_layer in POS_LAYERS else None
        elif rows is None and TAG in self.layers and name in POS_LAYERS:
            is_meant = name == proper_layer(chain.from_iterable(self.layers[TAG]), self.layers)
            rows = self.layers[TAG] if is_meant else None
        elif rows is None and TAG_WITH_FEATURES in (name, *self.layers):
            rows = [list(each.layer(name) or [None] * len(each.words)) for each in self.sentences()]
        return rows if rows and any(map(any, rows)) else None

    def layer_like(self, name: str, proper: str) -> Rows:
        """What to compare with the tags of a layer, which belong in the `proper` one. By default, `tags`."""
        if name != TAG:
            return self.layer(name) or self.layer(proper) or self.tags
        # Unnamed tags may have come from any column, so only a file's default one gives way to a likelier.
        is_default = self.tag_layer == "upos" or (proper in SPAN_LAYERS and self.tag_layer in POS_LAYERS)
        return (is_default and self.layer(proper)) or self.tags

    def choosing(self, name: str) -> "Corpus":
        """The same corpus with another layer as its tags; they are None if it has no such layer."""
        return Corpus(
            self.words,
            self.layer(name),
            layers=self.layers,
            tag_layer=name,
            origins=self.origins,
            comments=self.comments,
        )

    def place(self, sentence: int, word: int = 0) -> str:
        """`file:line` of a word, or its sentence's number if it was not read from a file."""
        origin = self.origins[sentence] if self.origins else None
        return origin.place(word) if origin else f"sentence {sentence + 1}"

    @property
    def token_count(self) -> int:
        return sum(map(len, self.words))

    def __len__(self) -> int:
        return len(self.words)

    def __iter__(self) -> Iterator[list[tuple[str, str | None]]]:
        """Each sentence as NLTK's (word, tag) pairs."""
        return (list(zip(*pair, strict=True)) for pair in zip(self.words, self.tags, strict=True))

    def __getitem__(self, chosen: slice | Iterable[int]) -> "Corpus":
        if not isinstance(chosen, slice | Iterable):
            raise TypeError(
                "a corpus takes a slice or a list of indices; one sentence is corpus.words[index]"
            )
        indices = range(len(self))[chosen] if isinstance(chosen, slice) else list(chosen)

        def cut(rows: Any) -> Any:
            return rows and [rows[index] for index in indices]

        return Corpus(
            cut(self.words),
            layers={name: cut(rows) for name, rows in self.layers.items()},
            tag_layer=self.tag_layer,
            origins=cut(self.origins),
            comments=cut(self.comments),
        )

    def __add__(self, other: "Corpus") -> "Corpus":
        return Corpus.from_sentences([*self.sentences(), *other.sentences()])

    def __eq__(self, other: object) -> bool:
        """Equal words and annotations, wherever they were read and whatever their tags are called."""
        if not isinstance(other, Corpus):
            return NotImplemented
        return (self.words, self.tags, self._others()) == (other.words, other.tags, other._others())

    def _others(self) -> dict[str, Rows]:
        filled = (name for name, rows in self.layers.items() if rows != self.tags and any(map(any, rows)))
        return {name: self.layers[name] for name in filled if name != "misc"}  # which is mostly spacing

    def __repr__(self) -> str:
        return f"<Corpus of {len(self):,} sentences, {self.token_count:,} tokens>"
