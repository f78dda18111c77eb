"""Where sentences end."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

from ensemble_tagger.language.language import Language
from ensemble_tagger.language.segment.atoms import starts_word, visible
from ensemble_tagger.language.segment.decisions import Case, decide, learn_decisions
from ensemble_tagger.language.segment.initials import may_be_initial
from ensemble_tagger.language.segment.memo import Memo
from ensemble_tagger.language.segment.stops import END, GO_ON, Tokens, mark_table
from ensemble_tagger.language.segment.words import SENTENCE, Words

# Text with no terminators must not make one endless sentence: past this many words, a line's end ends it.
WRAPPED_SENTENCE_WORDS = 500

_LEAST_GAIN = 3
_LONGEST_SHORT_FORM = 3
_SLIPS = 0.005  # of a corpus's sentences; a terminator that ends nothing in fewer may be a mistake


@dataclass(frozen=True)
class SentenceEnds:
    """A corpus's departures from Unicode's terminators, and the capitalised words that open its sentences."""

    decisions: dict[str, str]
    openers: frozenset[str]

    @classmethod
    def learn(cls, forms: Sequence[str], touches: Sequence[bool], sentence_bounds: Sequence[int]) -> Self:
        counts = Counter(forms)
        # The first word may come after a quote or dash.
        firsts = Counter(
            forms[start + (not starts_word(forms[start]) and start + 1 < stop)]
            for start, stop in pairwise(sentence_bounds)
        )
        openers = {
            visible(word)
            for word, count in firsts.items()
            if word[0].isupper() and word.lower() in counts and count * 2 > counts[word]
        }
        answers = Counter(_answers(Tokens(forms, touches, mark_table()), sentence_bounds))
        slips = round(_SLIPS * len(sentence_bounds))
        decisions = learn_decisions(answers, [_LEAST_GAIN] * 3, dearer={GO_ON: slips})
        if sum(forms[stop - 1] == "." for stop in sentence_bounds[1:]) <= slips:
            # A corpus that ends its sentences otherwise cannot tell what a full stop does at the end of one.
            decisions = _without(decisions, ["."])
        return cls(decisions, frozenset(openers))


def _answers(tokens: Tokens, sentence_bounds: Sequence[int]) -> Iterator[tuple[Case, str]]:
    """Each place where a sentence of a corpus could end, and whether it does."""
    forms, end = tokens.forms, 0
    enders = {
        form for form in set(forms) if not form[0].isalpha() and (mark := tokens.marks[form]) and mark.may_end
    }
    for start, stop in pairwise(sentence_bounds):
        for at in range(start, stop):
            if forms[at] in enders and at >= end:
                closing = tokens.closing(at, len(forms))
                end = at + len(closing)
                if end >= stop or not may_be_initial(forms[at - 1], forms[at]):
                    yield tokens.case(closing, end, len(forms), start), END if end >= stop else GO_ON


def _without(decisions: dict[str, str], marks: Container[str]) -> dict[str, str]:
    return {
        context: answer for context, answer in decisions.items() if context.partition(" ")[0] not in marks
    }


class SentenceFinder:
    """Finds the ends of sentences. Those that a language names as its terminators outrank the corpus."""

    def __init__(self, language: Language, ends: SentenceEnds) -> None:
        self._has_case = language.script is None
        self._marks = mark_table(language.terminators)
        self._openers = ends.openers
        self._decisions = _without(ends.decisions, language.terminators)
        self._before_letters = Memo(self._ends_before_letter, 10_000)

    def find(self, words: Words, first: int, within_lines: bool, passed: Container[int] = ()) -> None:
        """Put a break after each sentence. The words before `first` began the first sentence.

        Only `within_lines` may one end before its line does, and none ends at a position to be `passed`.
        """
        tokens = Tokens(words.forms, words.touches.tolist(), self._marks)
        candidates = [at for at in words.marked if at not in passed]
        line_ends = words.breaks[first + 1 :].nonzero()[0] + first + 1
        start, ends = first if words.breaks[first] >= SENTENCE else 0, []
        for stop, kind in zip(line_ends.tolist(), words.breaks[line_ends].tolist(), strict=True):
            end = first
            for at in candidates[bisect_left(candidates, first) : bisect_left(candidates, stop)]:
                is_inside_token = tokens.touches[at + 1] and words.starts[at + 1] < words.ends[at]
                if at >= end and not is_inside_token:
                    end, is_end = self._judge(tokens, at, start, stop)
                    if is_end and (within_lines or end == stop):
                        ends.append(start := end)
            if kind >= SENTENCE or stop - start > WRAPPED_SENTENCE_WORDS:
                ends.append(start := stop)
            first = stop
        words.end_sentences(ends)

    def _judge(self, tokens: Tokens, at: int, start: int, stop: int) -> tuple[int, bool]:
        """Where the sentence that began at `start` would end, if at this token, and whether it does."""
        letter = tokens.forms[at + 1][0] if at + 1 < stop else ""
        mark = self._marks[tokens.forms[at]]
        if mark and not mark.may_end:
            return at + 1, False
        if mark and letter.isalpha() and not letter.islower():  # the usual case, in which no more counts
            return at + 1, self._before_letters[tokens.forms[at], letter]
        if mark is None:
            return at + 1, self._period_ends(
                tokens.forms[at], tokens.forms[at + 1] if at + 1 < stop else None
            )
        if (
            at > start
            and mark.text == "."
            and letter.islower()
            and self._starts_anew(*tokens.forms[at - 1 : at + 2 : 2])
        ):
            return at + 1, self._before_letters[".", letter.upper()]
        return self._judge_mark(tokens, at, start, stop)

    def _judge_mark(self, tokens: Tokens, at: int, start: int, stop: int) -> tuple[int, bool]:
        closing = tokens.closing(at, stop)
        end = at + len(closing)
        return end, decide(
            self._decisions, tokens.case(closing, end, stop, start if self._has_case else None)
        ) == END

    def _starts_anew(self, word: str, following: str) -> bool:
        """In chat a sentence starts with a small letter, but with a usual word, and after no short form."""
        return (
            len(word := visible(word)) > _LONGEST_SHORT_FORM
            and word.isalpha()
            and visible(following).capitalize() in self._openers
        )

    def _ends_before_letter(self, forms: tuple[str, str]) -> bool:
        return self._judge_mark(Tokens(forms, [False] * 3, self._marks), 0, 0, 2)[1]

    def _period_ends(self, word: str, following: str | None) -> bool:
        """Whether the period of an ordinal or abbreviation also ends the sentence. A title's never does."""
        word = visible(word)
        if not word.endswith("."):
            return False
        return (
            word[:-1].isdigit()
            if following is None
            else not word.istitle() and visible(following) in self._openers
        )
