"""Initials and short titles in scripts that have no capitals to mark them: కె. వి. రావు, डॉ. पाटील."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import regex

from ensemble_tagger.language.segment.atoms import is_terminator, starts_word, visible
from ensemble_tagger.language.segment.words import NO_BREAK, SENTENCE, Words

STOPS = (".", "۔")

_LEAST_SENTENCES = 100  # after so many, a corpus has shown the short words that commonly end one
_SURELY_FINAL = 2
_LONGEST = 8
_FIRST_CASELESS = "\u0590"  # Latin, Greek, Cyrillic and Armenian come before it
# One syllable or letter; or a vowel and a consonant, as Indic scripts spell F, L, M, N, R and S.
_is_short = regex.compile(
    r"""
    (?=[\p{Lo}--[\p{Han}\p{Hangul}\p{Hiragana}\p{Katakana}]])\X
    | \p{InSC=Vowel_Independent} \p{InSC=Consonant} \p{InSC=Virama}?
    """,
    regex.VERBOSE | regex.V1,
).fullmatch
_could_name_a_letter = regex.compile(r"(?:(?=\p{Arabic})\X){1,3}").fullmatch  # as Urdu spells them out


def may_be_initial(word: str, stop: str) -> bool:
    if len(word) > _LONGEST or word < _FIRST_CASELESS or stop not in STOPS:
        return False
    return bool((_is_short if stop == "." else _could_name_a_letter)(visible(word)))


def _script(word: str) -> str:
    return unicodedata.name(visible(word)[:1] or " ", "").partition(" ")[0]


@dataclass(frozen=True)
class Initials:
    """Tells an initial from a short word that ends its sentence.

    `finals` counts the short words that end a corpus's sentences, `scripts` names those in which it has
    many sentences, and `apart` says that it gives an initial's stop a token of its own.
    """

    finals: dict[str, int]
    scripts: frozenset[str]
    apart: bool

    @classmethod
    def learn(cls, forms: Sequence[str], sentence_bounds: Sequence[int]) -> Self:
        last_words: Counter[str] = Counter()
        initials: Counter[str] = Counter()
        apart = 0
        for start, stop in pairwise(sentence_bounds):
            while stop > start and not starts_word(forms[stop - 1]):
                stop -= 1
            last_words.update(visible(word).rstrip(".۔") for word in forms[max(start, stop - 1) : stop])
            for word, following in pairwise(forms[start:stop]):
                if word[-1] in STOPS and may_be_initial(word[:-1], word[-1]):
                    initials[visible(word[:-1])] += 1
                elif following in STOPS and may_be_initial(word, following):
                    initials[visible(word)] += 1
                    apart += 1
        scripts = Counter(map(_script, last_words.elements()))
        return cls(
            {
                word: min(count, _SURELY_FINAL)
                for word, count in (last_words - initials).items()
                if any(may_be_initial(word, stop) for stop in STOPS)
            },
            frozenset(script for script, count in scripts.items() if count >= _LEAST_SENTENCES),
            apart > max(2, initials.total() - apart),
        )

    def stops(self, words: Words, first: int) -> list[int]:
        """The positions, from `first` on, of the stops that belong to initials."""
        likely = self._after_short_words(words, first)
        beside = {at + step for at in likely for step in (-2, 2)}
        return [at for at in likely if at in beside or self._stands_alone(words, at)]

    def _after_short_words(self, words: Words, first: int) -> list[int]:
        """The stops that touch a short word, not a surely final one, and have a word next on their line."""
        forms, touches, found = words.forms, words.touches, []
        for at in [at for at in words.marked if forms[at - 1] >= _FIRST_CASELESS and forms[at][0] in STOPS]:
            word = forms[at - 1]
            if at > first and may_be_initial(word, visible(forms[at])) and touches[at]:
                is_whole = not (touches[at - 1] and starts_word(forms[at - 2]))
                goes_on = words.breaks[at + 1] == NO_BREAK and starts_word(forms[at + 1])
                if is_whole and goes_on and self.finals.get(visible(word), 0) < _SURELY_FINAL:
                    found.append(at)
        return found

    def _stands_alone(self, words: Words, at: int) -> bool:
        """Whether a short word is an initial with no other beside it. In Urdu, too many are short."""
        word = visible(words.forms[at - 1])
        opens_sentence = words.breaks[at - 1] >= SENTENCE or is_terminator(visible(words.forms[at - 2]))
        is_never_final = _script(word) in self.scripts and word not in self.finals
        return words.forms[at][0] == "." and bool(opens_sentence or is_never_final)


def with_whole_initials(words: Words, stops: Sequence[int]) -> Words:
    """Make one word of each initial, its stop, and any letters that touch that."""
    stretches: list[tuple[int, int]] = []
    for at in stops:
        first = stretches.pop()[0] if stretches and stretches[-1][1] == at else at - 1
        stretches.append((first, at + 1 + int(words.touches[at + 1])))
    return words.joined(stretches, "")
