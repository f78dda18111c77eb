"""The edits that a person can make to a sentence."""

from collections.abc import Sequence
from typing import Annotated, Literal

import regex
from pydantic import BaseModel, ConfigDict, Field

from ensemble_tagger.corpus.layers import TAG
from ensemble_tagger.corpus.spans import OUTSIDE
from ensemble_tagger.errors import DataError
from ensemble_tagger.limits import MAX_REVIEW_SENTENCE_WORDS, MAX_TOKEN_CHARACTERS
from ensemble_tagger.web.sentences import HEAD, Sentence, Word, moved, renumber_heads

Value = Annotated[str, Field(min_length=1, max_length=MAX_TOKEN_CHARACTERS)]
_Part = Annotated[str, Field(pattern=r"^\S+( \S+)*$", max_length=MAX_TOKEN_CHARACTERS)]


class _Edit(BaseModel):
    model_config = ConfigDict(extra="forbid")


class _WordEdit(_Edit):
    index: int = Field(ge=0, description="The word, counted from 0.")


class _RunEdit(_WordEdit):
    count: int = Field(default=1, ge=1, description="How many words, from that one on.")
    layer: str = TAG

    def words(self, sentence: Sentence) -> list[Word]:
        sentence.word(self.index + self.count - 1)
        return sentence.words[self.index : self.index + self.count]

    def quoted(self, sentence: Sentence) -> str:
        return f"“{' '.join(word.text for word in self.words(sentence))}”"


class SetTag(_RunEdit):
    """Give words a value in one layer, or hand them back to the model with null."""

    action: Literal["tag"]
    tag: Value | None

    def apply(self, sentence: Sentence) -> list[Sentence]:
        for number, word in enumerate(self.words(sentence), self.index + 1):
            if self.layer == HEAD and self.tag:
                _check_head(sentence, number, self.tag)
            word.label(self.layer).human = self.tag
        return [sentence]

    def describe(self, sentence: Sentence) -> str:
        if self.tag is None:
            return f"clearing the {self.layer} of {self.quoted(sentence)}"
        return f"the {self.layer} {self.tag} for {self.quoted(sentence)}"


def _check_head(sentence: Sentence, number: int, head: str) -> None:
    others = {str(each) for each in range(len(sentence.words) + 1)} - {str(number)}
    if head not in others:
        raise DataError("a head is the number of another word in the sentence, or 0 for the root")


class SetSpan(_RunEdit):
    """Make the words one span of a type, such as a name, or put them outside any with the type O."""

    action: Literal["span"]
    tag: Value

    def apply(self, sentence: Sentence) -> list[Sentence]:
        labels = [word.label(self.layer) for word in self.words(sentence)]
        for place, label in enumerate(labels):
            label.human = OUTSIDE if self.tag == OUTSIDE else f"{'I' if place else 'B'}-{self.tag}"
        for word in sentence.words[self.index + self.count :][:1]:
            rest = word.label(self.layer)
            rest.human, rest.machine = _opening_label(rest.human), _opening_label(rest.machine)
        return [sentence]

    def describe(self, sentence: Sentence) -> str:
        return f"the span {self.tag} for {self.quoted(sentence)}"


def _opening_label(label: str | None) -> str | None:
    """What is left of an older span must not run on from the new one."""
    return f"B-{label[2:]}" if label and label.startswith("I-") else label


class Confirm(_Edit):
    """Check the whole sentence. The values are those that the person saw, whatever the model says by now."""

    action: Literal["confirm"]
    tags: list[Value]
    layers: dict[str, list[Value | None]] = {}

    def apply(self, sentence: Sentence) -> list[Sentence]:
        layers: dict[str, Sequence[str | None]] = {**self.layers, TAG: self.tags}
        for layer, values in layers.items():
            if len(values) != len(sentence.words):
                raise DataError(f"the sentence has {len(sentence.words)} words, but {len(values)} tags came")
            for word, value in zip(sentence.words, values, strict=True):
                if value:
                    word.label(layer).human = value
        return [sentence]

    def describe(self, sentence: Sentence) -> str:
        return f"confirming {_opening(sentence)}"


def _opening(sentence: Sentence) -> str:
    return f"“{' '.join(sentence.forms[:5])}{' …' if len(sentence.words) > 5 else ''}”"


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
        added = len(self.parts) - 1
        renumber_heads(sentence.words, lambda head: head + added if head > self.index + 1 else head)
        return [sentence]

    def describe(self, sentence: Sentence) -> str:
        return f"splitting “{sentence.word(self.index).text}”"


class MergeWords(_WordEdit):
    """Make one word of this word and the next. It keeps a tag that a person gave to both."""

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
        agreed = first.human if first.human == second.human else None
        merged = Word(text=text, start=first.start, end=second.end, human=agreed)
        sentence.words[self.index : self.index + 2] = [merged]
        renumber_heads(sentence.words, lambda head: head - 1 if head > self.index + 1 else head)
        return [sentence]

    def describe(self, sentence: Sentence) -> str:
        return "merging “{}” and “{}”".format(*sentence.forms[self.index :])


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

    def describe(self, sentence: Sentence) -> str:
        return f"the new sentence at “{sentence.word(self.index).text}”"


class MergeSentences(_Edit):
    """Make one sentence of this sentence and the next."""

    action: Literal["merge_sentences"]

    def apply(self, sentence: Sentence, following: Sentence | None = None) -> list[Sentence]:
        if following is None:
            raise DataError("this is the last sentence of its text")
        renumber_heads(following.words, lambda head: head + len(sentence.words))
        sentence.words += moved(following.words, len(sentence.text))
        sentence.text += following.text
        sentence.comments += [each for each in following.comments if not each.startswith(("sent_id", "new"))]
        return [sentence]

    def describe(self, sentence: Sentence) -> str:
        return f"joining the sentence after {_opening(sentence)}"


Edit = Annotated[
    SetTag | SetSpan | Confirm | SplitWord | MergeWords | SplitSentence | MergeSentences,
    Field(discriminator="action"),
]
