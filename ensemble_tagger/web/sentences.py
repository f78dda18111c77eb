"""A sentence under review, and the edits that a person can make to it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Annotated, Literal

import regex
from pydantic import BaseModel, ConfigDict, Field

from ensemble_tagger.errors import DataError
from ensemble_tagger.limits import MAX_REVIEW_SENTENCE_WORDS, MAX_TOKEN_CHARACTERS

Span = tuple[str, int, int]
_Part = Annotated[str, Field(pattern=r"^\S+( \S+)*$", max_length=MAX_TOKEN_CHARACTERS)]


@dataclass(slots=True)  # a text has many words, and a pydantic model would take several times the memory
class Word:
    """The words of one contraction share their `start` and `end`, which count within the sentence's text."""

    text: str
    start: int
    end: int
    human: Annotated[str | None, Field(description="The tag that a person chose or confirmed.")] = None
    machine: Annotated[str | None, Field(description="The model's tag.")] = None
    confidence: float | None = None
    unknown: bool = False


class Sentence(BaseModel):
    id: int = Field(description="Where the sentence starts in the project's text, which gives the order.")
    revision: int = Field(default=0, description="The change that left the sentence as it is.")
    priority: float = Field(default=0.0, description="How much a correction would help.")
    text: str = Field(description="As written, with the space that follows it.")
    words: list[Word]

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
            words = _moved(self.words[first:last], -start)
            yield Sentence(id=self.id + start, priority=self.priority, text=self.text[start:end], words=words)


def _moved(words: Iterable[Word], distance: int) -> list[Word]:
    return [replace(word, start=word.start + distance, end=word.end + distance) for word in words]


def sentences_of(text: str, segmented: Iterable[Sequence[Span]]) -> list[Sentence]:
    """Sentences that together hold all of the text. One too long for a page is broken up."""
    whole = Sentence(id=0, text=text, words=[])
    breaks = [0]
    for spans in segmented:
        for place, (form, start, end) in enumerate(spans):
            index = len(whole.words)
            whole.words.append(Word(text=form, start=start, end=end))
            due = place == 0 or index - breaks[-1] >= MAX_REVIEW_SENTENCE_WORDS
            if due and whole.can_break_before(index):
                breaks.append(index)
    if not whole.words:
        raise DataError("the text has no words")
    return list(whole.cut(breaks[1:]))


class _Edit(BaseModel):
    model_config = ConfigDict(extra="forbid")


class _WordEdit(_Edit):
    index: int = Field(ge=0, description="The word, counted from 0.")


class SetTag(_WordEdit):
    """Give one word a tag, or hand it back to the model with null."""

    action: Literal["tag"]
    tag: str | None

    def apply(self, sentence: Sentence) -> list[Sentence]:
        sentence.word(self.index).human = self.tag
        return [sentence]


class Confirm(_Edit):
    """Check the whole sentence. The tags are those that the person saw, whatever the model says by now."""

    action: Literal["confirm"]
    tags: list[Annotated[str, Field(min_length=1)]]

    def apply(self, sentence: Sentence) -> list[Sentence]:
        if len(self.tags) != len(sentence.words):
            raise DataError(f"the sentence has {len(sentence.words)} words, but {len(self.tags)} tags came")
        for word, tag in zip(sentence.words, self.tags, strict=True):
            word.human = tag
        return [sentence]


class SplitWord(_WordEdit):
    """Make several words of one. Parts that do not spell it (`de`, `el` for `del`) form a contraction."""

    action: Literal["split_word"]
    parts: list[_Part] = Field(max_length=MAX_REVIEW_SENTENCE_WORDS)

    def apply(self, sentence: Sentence) -> list[Sentence]:
        word = sentence.word(self.index)
        if len(self.parts) < 2:
            raise DataError("put a space where the word should be split")
        if any(regex.match(r"\p{M}", part) for part in self.parts):
            raise DataError("a word cannot start with a vowel sign or accent; type the full letter instead")
        pattern = regex.compile(r"\s*".join(f"({regex.escape(part)})" for part in self.parts))
        spelled = pattern.fullmatch(sentence.text, word.start, word.end)
        whole = [(word.start, word.end)] * len(self.parts)
        spans = (
            spelled.regs[1:] if spelled and not _in_contraction(sentence, self.index, self.index) else whole
        )
        sentence.words[self.index : self.index + 1] = [
            Word(text=part, start=start, end=end)
            for part, (start, end) in zip(self.parts, spans, strict=True)
        ]
        return [sentence]


class MergeWords(_WordEdit):
    """Make one word of this word and the next."""

    action: Literal["merge_words"]

    def apply(self, sentence: Sentence) -> list[Sentence]:
        if self.index + 1 >= len(sentence.words):
            raise DataError("no word follows in this sentence")
        first, second = sentence.words[self.index : self.index + 2]
        if not _in_contraction(sentence, self.index, self.index + 1):
            text = " ".join(sentence.text[first.start : second.end].split())
        elif first.start == second.start:
            text = first.text + second.text
        else:
            raise DataError("merge the words of the contraction first")
        sentence.words[self.index : self.index + 2] = [Word(text=text, start=first.start, end=second.end)]
        return [sentence]


def _in_contraction(sentence: Sentence, first: int, last: int) -> bool:
    """Whether a word outside this run shares its written form with one inside."""
    edges = (index for index in (first, last + 1) if 0 < index < len(sentence.words))
    return not all(map(sentence.can_break_before, edges))


class SplitSentence(_WordEdit):
    """Start a new sentence at this word."""

    action: Literal["split_sentence"]

    def apply(self, sentence: Sentence) -> list[Sentence]:
        if not sentence.can_break_before(self.index):
            raise DataError("a new sentence cannot start at the first word or inside a contraction")
        return list(sentence.cut([self.index]))


class MergeSentences(_Edit):
    """Make one sentence of this sentence and the next."""

    action: Literal["merge_sentences"]

    def apply(self, sentence: Sentence, following: Sentence | None = None) -> list[Sentence]:
        if following is None:
            raise DataError("this is the last sentence of its text")
        sentence.words += _moved(following.words, len(sentence.text))
        sentence.text += following.text
        return [sentence]


Edit = Annotated[
    SetTag | Confirm | SplitWord | MergeWords | SplitSentence | MergeSentences, Field(discriminator="action")
]
