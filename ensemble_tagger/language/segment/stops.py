"""The marks that may end a sentence, and what stands round them."""

from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import NamedTuple

import regex

from ensemble_tagger.language.segment.atoms import is_emoticon, is_terminator, starts_word, visible
from ensemble_tagger.language.segment.decisions import Case
from ensemble_tagger.language.segment.memo import Memo

ANSWERS = END, GO_ON = "end", "go on"

_LOOK_AHEAD = 4
_is_pause = regex.compile(r"[\p{Terminal_Punctuation}--\p{Sentence_Terminal}]+", regex.V1).fullmatch
_is_closer = regex.compile(r"\p{Pe}|''|\p{Extended_Pictographic}.*").fullmatch
_is_quote = regex.compile(r"\p{QuotationMark}|''|``").fullmatch
_asks_or_exclaims = regex.compile(r"[?!؟？！፧]+").fullmatch


class Mark(NamedTuple):
    """What a token that is no word does at the end of a sentence."""

    text: str
    is_terminator: bool
    is_pause: bool
    is_closer: bool
    is_quote: bool

    @property
    def may_end(self) -> bool:
        return self.is_terminator or (self.is_pause and self.text != ",")


def mark_table(terminators: Collection[str] = ()) -> Memo[str, Mark | None]:
    """A table of tokens, which has None for a word."""

    def describe(token: str) -> Mark | None:
        if starts_word(token):
            return None
        text = visible(token)
        ends = bool(is_terminator(text)) or any(text and not text.replace(mark, "") for mark in terminators)
        closes = ends or bool(_is_closer(text) or is_emoticon(text))
        return Mark(text, ends, not ends and bool(_is_pause(text)), closes, bool(_is_quote(text)))

    return Memo(describe, 10_000)


class Tokens(NamedTuple):
    """Tokens in turn, and whether each touches the one before. No method looks at or past its `stop`."""

    forms: Sequence[str]
    touches: Sequence[bool]
    marks: Memo[str, Mark | None]

    def mark(self, at: int) -> Mark | None:
        form = self.forms[at]
        return None if form[0].isalpha() else self.marks[form]

    def closing(self, at: int, stop: int) -> tuple[Mark, ...]:
        """The mark here, with the further terminators, brackets, quotes and emoji that belong with it."""
        found: list[Mark] = []
        while at < stop and (mark := self.mark(at)):
            if found and not (mark.is_closer or (mark.is_quote and self._closes_quotation(at))):
                break
            found.append(mark)
            at += 1
        return tuple(found)

    def _closes_quotation(self, at: int) -> bool:
        return self.touches[at] or (self.forms[at] in "”’" and not self.touches[at + 1])

    def first_letter(self, start: int, stop: int) -> str:
        for form in self.forms[start : min(start + _LOOK_AHEAD, stop)]:
            if form[0].isalpha():
                return form[0]
            if not self.marks[form]:
                return visible(form)[:1]
        return ""

    def case(self, closing: tuple[Mark, ...], end: int, stop: int, start: int | None) -> Case:
        """Whether the marks before `end` end the sentence that began at `start`, which is None without case.

        A small letter after them speaks against it only in a sentence that began with a capital.
        """
        letter, ahead = self.first_letter(end, stop), self.mark(end) if end < stop else None
        if ahead and ahead.is_pause:
            following = "pause"
        elif letter.islower() and start is not None and self.first_letter(start, stop).isupper():
            following = "small"
        elif (
            len(closing) > 1 and letter.isalpha() and not (ahead or letter.isupper()) and _is_speech(closing)
        ):
            following = "speaker"
        else:
            following = "digit" if letter.isdigit() else "other"
        return _case(closing, following, ahead is None)


def _is_speech(closing: Sequence[Mark]) -> bool:
    """After a quoted question or cry, the words that say who spoke belong to the same sentence."""
    return closing[-1].is_quote and bool(_asks_or_exclaims(closing[-2].text))


@lru_cache(maxsize=1024)
def _case(closing: tuple[Mark, ...], following: str, word_is_next: bool) -> Case:
    mark = next((mark for mark in reversed(closing) if mark.is_terminator), closing[0])
    goes_on = following in ("pause", "speaker") or (following == "small" and mark.text[0] in ".?!…|")
    default = END if mark.is_terminator and not goes_on else GO_ON
    closed = f"{mark.text} {following} {closing[-1] != mark}"
    return Case(
        (f"{mark.text} {default} {following == 'pause'}", closed, f"{closed} {word_is_next}"), default
    )
