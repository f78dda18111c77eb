"""Sentences in memory."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from typing import Any

from ensemble_tagger.corpus.sentence import Origin, Sentence
from ensemble_tagger.errors import DataError


@dataclass(repr=False, eq=False)
class Corpus:
    """Parallel lists with one entry per sentence. A word without a tag has the tag None.

    `chunks` (BIO labels), `heads` (counted from 1; the root's is 0) and `relations` are None unless the
    corpus has them. A sentence that lacks them, in a corpus that has them, holds an empty list.

    >>> corpus = Corpus([["Dogs", "bark"], ["Hello"]], [["NOUN", "VERB"], [None]])
    >>> corpus[:1] + corpus[[1]] == corpus
    True
    """

    words: list[list[str]]
    tags: list[list[Any]]  # str or None; Any lets a list[list[str]] in, as lists are invariant
    chunks: list[list[str]] | None = None
    heads: list[list[int]] | None = None
    relations: list[list[str]] | None = None
    origins: Sequence[Origin | None] | None = None

    def __post_init__(self) -> None:
        for name, layer in self._layers().items():
            if layer is not None and len(layer) != len(self.words):
                raise DataError(f"there are {len(self.words)} sentences, but {name} for {len(layer)}")
        for number, (words, tags) in enumerate(zip(self.words, self.tags, strict=True), 1):
            if len(words) != len(tags):
                raise DataError(f"sentence {number} has {len(words)} words, but {len(tags)} tags")

    @classmethod
    def from_sentences(cls, sentences: Iterable[Sentence]) -> "Corpus":
        kept = list(sentences)

        def optional(name: str) -> Any:
            layer = [getattr(sentence, name) or [] for sentence in kept]
            return layer if any(layer) else None

        return cls(
            [sentence.words for sentence in kept],
            [list(sentence.tags) for sentence in kept],
            optional("chunks"),
            optional("heads"),
            optional("relations"),
            [sentence.origin for sentence in kept],
        )

    @classmethod
    def from_pairs(cls, sentences: Iterable[Iterable[tuple[str, str | None]]]) -> "Corpus":
        """From NLTK's tagged sentences."""
        pairs = list(map(list, sentences))
        return cls(
            [[word for word, _ in each] for each in pairs], [[tag for _, tag in each] for each in pairs]
        )

    def sentences(self) -> Iterator[Sentence]:
        for index, (words, tags) in enumerate(zip(self.words, self.tags, strict=True)):
            yield Sentence(
                words,
                tags,
                chunks=(self.chunks and self.chunks[index]) or None,
                heads=(self.heads and self.heads[index]) or None,
                relations=(self.relations and self.relations[index]) or None,
                origin=self.origins[index] if self.origins else None,
            )

    def place(self, sentence: int, word: int = 0) -> str:
        """`file:line` of a word, or its sentence's number if it was not read from a file."""
        origin = self.origins[sentence] if self.origins else None
        return origin.place(word) if origin else f"sentence {sentence + 1}"

    @property
    def token_count(self) -> int:
        return sum(map(len, self.words))

    def _layers(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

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
        layers: dict[str, Any] = {
            name: [layer[index] for index in indices]
            for name, layer in self._layers().items()
            if layer is not None
        }
        return Corpus(**layers)

    def __add__(self, other: "Corpus") -> "Corpus":
        return Corpus.from_sentences([*self.sentences(), *other.sentences()])

    def __eq__(self, other: object) -> bool:
        """Equal words and annotations, wherever they were read."""
        if not isinstance(other, Corpus):
            return NotImplemented
        return self._layers() | {"origins": None} == other._layers() | {"origins": None}

    def __repr__(self) -> str:
        return f"<Corpus of {len(self):,} sentences, {self.token_count:,} tokens>"
