"""A sentence under review: its words, and what a person and the model say of each."""

import hashlib
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Annotated

from pydantic import BaseModel, Field

from ensemble_tagger.corpus.layers import TAG
from ensemble_tagger.errors import DataError

HEAD = "head"
NOTHING = "_"  # a checked value that says there is none, such as no features


@dataclass(slots=True, kw_only=True)  # a text has many words; pydantic would take several times the memory
class Label:
    """A word's value in one layer."""

    human: Annotated[str | None, Field(description="What a person chose or confirmed.")] = None
    machine: Annotated[str | None, Field(description="What the model says.")] = None
    confidence: float | None = None

    @property
    def shown(self) -> str | None:
        return self.human or self.machine


@dataclass(slots=True, kw_only=True)
class Word(Label):
    """The words of one contraction share their `start` and `end`, which count within the sentence's text."""

    text: str
    start: int
    end: int
    unknown: bool = False
    layers: Annotated[dict[str, Label], Field(description="Every layer but the tag.")] = field(
        default_factory=dict
    )

    def label(self, layer: str) -> Label:
        return self if layer == TAG else self.layers.setdefault(layer, Label())

    def labels(self) -> dict[str, Label]:
        return {TAG: self, **self.layers}


class Sentence(BaseModel):
    id: int = Field(description="Where the sentence starts in the project's text, which gives the order.")
    text_id: int = Field(default=0, description="The text that it belongs to.")
    revision: int = Field(default=0, description="The change that left the sentence as it is.")
    finished: int = Field(default=0, description="The change that checked its last word, or 0.")
    priority: float = Field(default=0.0, description="How much a correction would help.")
    text: str = Field(description="As written, with the space that follows it.")
    words: list[Word]
    comments: list[str] = Field(default=[], description="Those of the corpus that it came from.")

    @property
    def end(self) -> int:
        return self.id + len(self.text)

    @property
    def forms(self) -> list[str]:
        return [word.text for word in self.words]

    @property
    def checked(self) -> bool:
        return all(word.human for word in self.words)

    def word(self, index: int) -> Word:
        if index >= len(self.words):
            raise DataError(f"the sentence has only {len(self.words)} words")
        return self.words[index]

    def can_break_before(self, index: int) -> bool:
        return 0 < index < len(self.words) and self.words[index - 1].end <= self.words[index].start

    def cut(self, breaks: Sequence[int]) -> Iterator["Sentence"]:
        """The sentences that result from a break before each of these words."""
        offsets = [0, *(self.words[index].start for index in breaks), len(self.text)]
        bounds = pairwise([0, *breaks, len(self.words)])
        for (first, last), (start, end) in zip(bounds, pairwise(offsets), strict=True):
            words = moved(self.words[first:last], -start)
            renumber_heads(words, {old + 1: old + 1 - first for old in range(first, last)}.get)
            yield self.model_copy(
                update={
                    "id": self.id + start,
                    "text": self.text[start:end],
                    "words": words,
                    "comments": [] if first else self.comments,
                }
            )


def fingerprint(text: str) -> int:
    """A number that copies of a sentence share, however they are spaced."""
    letters = unicodedata.normalize("NFC", "".join(text.split()))
    return int.from_bytes(hashlib.blake2b(letters.encode(), digest_size=6).digest())


def moved(words: Iterable[Word], distance: int) -> list[Word]:
    return [replace(word, start=word.start + distance, end=word.end + distance) for word in words]


def renumber_heads(words: Iterable[Word], new_number: Callable[[int], int | None]) -> None:
    """Keep each head on the word that it meant, or drop it if that word has gone. Words count from 1."""

    def renumbered(head: str | None) -> str | None:
        if not (head and head.isdecimal() and int(head)):
            return head
        return str(number) if (number := new_number(int(head))) else None

    for word in words:
        if label := word.layers.get(HEAD):
            label.human, label.machine = renumbered(label.human), renumbered(label.machine)
