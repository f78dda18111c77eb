"""Where sentences end."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import regex

from ensemble_tagger.language.segment.decisions import Case, decide, learn_decisions
from ensemble_tagger.language.segment.tokenizer import starts_word, visible

Word = tuple[str, int, int]
"""A word with its start and end in the text."""

_END, _GO_ON = "end", "go on"
_LOOK_AHEAD = 4
# Beside Unicode's terminators: an ellipsis, what typists use for a danda, and the Tibetan shad.
is_terminator = regex.compile(r"[\p{Sentence_Terminal}…\u09f7|\u0f0d]+").fullmatch
_is_pause = regex.compile(r"[\p{Terminal_Punctuation}--\p{Sentence_Terminal}]", regex.V1).fullmatch
_is_closer = regex.compile(r"\p{Pe}|''|\p{Extended_Pictographic}.*").fullmatch
_is_quote = regex.compile(r"\p{Quotation_Mark}").fullmatch


@dataclass(frozen=True)
class SentenceEnds:
    """A corpus's departures from Unicode's terminators, and the capitalised words that open its sentences."""

    decisions: dict[str, str]
    openers: frozenset[str]

    @classmethod
    def learn(cls, sentences: Sequence[Sequence[Word]]) -> Self:
        text = [word for sentence in sentences for word in sentence]
        counts = Counter(word for word, _, _ in text)
        marks = set(filter(_may_end, counts))
        answers: Counter[tuple[Case, str]] = Counter()
        start = end = 0
        for sentence in sentences:
            for at, (word, _, _) in enumerate(sentence, start):
                if word in marks and at >= end:
                    end = _after_closers(text, at)
                    case = _case(text, at, end, _is_capitalised(text, start))
                    answers[case, _END if end >= start + len(sentence) else _GO_ON] += 1
            start += len(sentence)
        openers = {
            visible(word)
            for word, count in Counter(sentence[0][0] for sentence in sentences).items()
            if word[0].isupper() and word.lower() in counts and count * 2 > counts[word]
        }
        return cls(learn_decisions(answers, least_gains=(3, 3, 3)), frozenset(openers))

    def find(
        self, words: Sequence[Word], candidates: Iterable[int], begun: Sequence[Word], cased: bool
    ) -> Iterator[int]:
        """The positions in a line after which a sentence ends. `begun` is what earlier lines left open."""
        start = end = 0
        for at in candidates:
            word = words[at][0]
            inside_token = at + 1 < len(words) and words[at + 1][1] < words[at][2]
            if at < end or inside_token:
                continue
            if starts_word(word):
                ends = self._period_ends(word, words[at + 1][0] if at + 1 < len(words) else None)
                end = at + 1
            else:
                end = _after_closers(words, at)
                capitalised = cased and _is_capitalised(words if start or not begun else begun, start)
                ends = decide(self.decisions, _case(words, at, end, capitalised)) == _END
            if ends:
                start = end
                yield end

    def _period_ends(self, word: str, following: str | None) -> bool:
        """Whether the period of an ordinal or abbreviation also ends the sentence. A title's never does."""
        if following is None:
            return word[:-1].isdigit()
        return not word.istitle() and visible(following) in self.openers


def is_candidate(word: str) -> bool:
    """Whether a sentence could end with this word."""
    return not word[-1].isalpha() and (word[-1] == "." or _may_end(word))


@lru_cache(maxsize=1024)
def _may_end(word: str) -> bool:
    if starts_word(word) or word == ",":
        return False
    return bool(is_terminator(mark := visible(word)) or _is_pause(mark))


def _after_closers(words: Sequence[Word], at: int) -> int:
    """Pass the further terminators, brackets, quotes and emoji that belong with the mark at this place."""
    for end in range(at + 1, len(words)):
        word, start, stop = words[end]
        if word[0].isalpha():
            return end
        mark = visible(word)
        touches_last = words[end - 1][2] == start
        touches_next = end + 1 < len(words) and words[end + 1][1] == stop
        closes_quote = _is_quote(mark) and (touches_last or (mark in "”’" and not touches_next))
        if not (closes_quote or is_terminator(mark) or _is_closer(mark)):
            return end
    return len(words)


def _first_letter(words: Sequence[Word], start: int) -> str:
    for word, _, _ in words[start : start + _LOOK_AHEAD]:
        if starts_word(word):
            return visible(word)[:1]
    return ""


def _is_capitalised(words: Sequence[Word], start: int) -> bool:
    return _first_letter(words, start).isupper()


def _case(words: Sequence[Word], at: int, end: int, capitalised: bool) -> Case:
    """A small letter after the mark speaks against an end only in a sentence that began with a capital."""
    marks = [visible(word) for word, _, _ in words[at:end]]
    mark = next(filter(is_terminator, reversed(marks)), marks[0])
    letter = _first_letter(words, end)
    ahead = words[end][0] if end < len(words) else ""
    if _is_pause(ahead):
        following = "pause"
    else:
        following = "small" if capitalised and letter.islower() else "digit" if letter.isdigit() else "other"
    goes_on = following == "pause" or (following == "small" and mark[0] in ".?!…|")
    default = _END if is_terminator(mark) and not goes_on else _GO_ON
    closed = f"{mark} {following} {marks[-1] != mark}"
    return Case(
        (f"{mark} {default} {following == 'pause'}", closed, f"{closed} {bool(starts_word(ahead or 'a'))}"),
        default,
    )
