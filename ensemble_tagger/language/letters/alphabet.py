"""The characters of a corpus, and what any other character is read as."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice, product
from typing import Self

import regex

from ensemble_tagger.language.language import NO_LANGUAGE, Language
from ensemble_tagger.language.letters.folding import is_diacritic, plain_letter
from ensemble_tagger.language.letters.look_alikes import (
    compatible,
    is_sign,
    look_alikes,
    misread_as,
    name_of,
    older_spelling,
    script_of,
)

_MOST_SPELLINGS = 12
# Uses are counted in distinct words.
_RARE = 0.02  # of a look-alike's uses: a character so rare is a slip for it
_RARE_MARK = 0.005  # of all words
_RARE_CASE = 0.001  # of the other case's uses
_STRAY_SCRIPT = 0.2  # of the main script's uses
_WORTH_TRYING = 0.1  # of a character's uses, for a rarer one that looks like it
_SHARED_SENTENCES = 3
_NUKTA = 7  # its combining class

# Tatweel, which stretches a word, causes joining as the invisible joiner does.
_is_padding = regex.compile(r"[\p{Default_Ignorable_Code_Point}\p{Joining_Type=Join_Causing}]").match
_SIGN_CLASSES = [
    regex.compile(rf"\p{{{name}}}").match
    for name in ("Sentence_Terminal", "Terminal_Punctuation", "Quotation_Mark", "Dash", "Ps", "Pe", "Sc")
]


@dataclass(frozen=True)
class Alphabet:
    """Gives the spellings that a corpus may have for a word.

    characters: those of the corpus, commonest first
    readings: for a character that has look-alikes or may be left out, what it may stand for, likeliest first
    foreign: for a letter of another script, the corpus's letter of the same shape
    """

    characters: str
    readings: dict[str, list[str]]
    foreign: dict[str, str]

    @classmethod
    def learn(cls, sentences: Sequence[Sequence[str]], language: Language = NO_LANGUAGE) -> Self:
        """The letters of the language's own stems, affixes and rules count as the corpus's."""
        words = Counter(chain.from_iterable(sentences))
        listed = [*language.morphology.stems, *(affix.written for affix in language.morphology.affixes)]
        typed = "\n".join([*words, *listed])
        uses = _count_characters(language.normalise(typed), cased=bool(listed))
        readings, foreign = _find_look_alikes(uses, sentences)
        for seen, count in uses.items():
            if _is_padding(seen):
                readings[seen] = [""]
            elif _is_optional(seen) and script_of(seen) != "COMBINING":  # an accent is part of its letter
                readings[seen] = ["", seen] if count < _RARE_MARK * len(words) else [seen, ""]
        characters = sorted({*uses, *typed, *language.rule_text} - {"\n"})
        characters.sort(key=lambda each: -uses[each] - words[each])
        return cls("".join(characters), readings, foreign)

    @cached_property
    def doubtful(self) -> re.Pattern[str]:
        """Finds the characters for which a word may have another spelling."""
        digits = {each for each in self.characters if each.isdecimal() and self._digit(each) != each}
        plain = self._seen - self.readings.keys() - self.foreign.keys() - digits
        return re.compile(f"[^\n{re.escape(''.join(sorted(plain)))}]")

    def spellings(self, word: str, language: Language = NO_LANGUAGE) -> list[str]:
        """How the corpus may spell a word, likeliest first. The language's own replacements come first."""
        word = self._in_own_script("".join(map(self._unpacked, self._normalised(word, language))))
        doubtful = list(dict.fromkeys(self.doubtful.findall(word)))
        only_signs = not any(map(str.isalnum, word))
        choices = [self._sign_choices(each) if only_signs else self.choices(each) for each in doubtful]
        spellings = (
            unicodedata.normalize("NFC", word.translate(dict(zip(map(ord, doubtful), chosen, strict=True))))
            for chosen in islice(product(*choices), _MOST_SPELLINGS)
        )
        return list(filter(None, spellings)) or [word]

    def unified(self, text: str) -> str:
        """Words of the corpus itself, with only its usual form of each apostrophe or hyphen within them."""
        others = [sign for sign in self._signs if _is_punctuation(sign) and sign not in self.choices(sign)]
        if not others:
            return text
        signs = f"[{regex.escape(''.join(others))}]"
        within_word = rf"{signs}(?:(?<=[\p{{L}}\p{{M}}].)|(?=\p{{L}}))"
        return regex.sub(within_word, lambda sign: self.choices(sign[0])[0], text)

    def letters_as_read(self, run: str) -> list[str] | None:
        """What each character of some raw text likeliest stands for, if any differs. Signs stay as typed."""
        if not self.doubtful.search(run):
            return None
        read = [
            "".join(self.choices(part)[0] for part in self._unpacked(each))
            if each.isalpha() or each.isdecimal() or _is_optional(each)
            else each
            for each in self._in_own_script(run)
        ]
        return None if "".join(read) in (run, "") else read

    def outline(self, word: str) -> str:
        """The same for words of the corpus that look alike, unless it tells their letters apart."""
        word = self._in_own_script(unicodedata.normalize("NFKC", self._normalised(word, NO_LANGUAGE)))
        return word.translate(self._outlines)

    def choices(self, character: str) -> Sequence[str]:
        """What one character of a word may stand for, likeliest first."""
        if character in self.readings:
            return self.readings[character]
        if character.isdecimal():
            return [self._digit(character)]
        if character in self._seen:
            return [character]
        if _is_padding(character):
            return [""]
        if _is_optional(character):
            return ["", *self._marks_in_place_of(character)]
        if older := older_spelling(character):
            return [older[:-1]]
        if character.isalpha() and is_sign(character) and "'" in look_alikes(character):
            return ["'"]  # though the corpus has none, since a letter would cling to its word
        if character.isalpha():
            return list(self._letter_choices(character))
        return [character]

    def _letter_choices(self, letter: str) -> Iterator[str]:
        if letter.swapcase() in self._seen:  # so the corpus has only one case
            yield letter.swapcase()
            return
        yield from (meant for meant in misread_as(letter) if meant in self._seen)
        base, *marks = list(unicodedata.normalize("NFD", letter))
        if base not in self._seen and plain_letter(base) in self._seen:
            base = plain_letter(base)
        if base not in self._seen:
            yield letter
            return
        for chosen in product(*(self.choices(mark) if _is_optional(mark) else [mark] for mark in marks)):
            yield base + "".join(chosen)

    def _sign_choices(self, sign: str) -> Sequence[str]:
        """Where a sign makes a word by itself, any of its class will do if none looks like it."""
        if sign in self._seen or not is_sign(sign):
            return self.choices(sign)
        name, category = name_of(sign), unicodedata.category(sign)
        namesakes = [
            other
            for other in self._signs
            if unicodedata.category(other) == category
            and (name.partition(" ")[2] == name_of(other) or name_of(other).partition(" ")[2] == name)
        ]
        found = [*namesakes, *self.readings.get(sign, ())]
        if (number := _sign_class(sign)) is not None:
            found += [other for other in self._signs if _sign_class(other) == number][:1]
        return found or self.choices(sign)

    def _normalised(self, word: str, language: Language) -> str:
        for old, new in self._renewed:  # before the joiner goes
            word = word.replace(old, new)
        return language.normalise(word) or word

    def _unpacked(self, character: str) -> str:
        return character if character in self._seen else compatible(character)

    def _in_own_script(self, word: str) -> str:
        """Look-alikes from another script are replaced only where that leaves the word in one script."""
        own = word.translate(self._foreign_table)
        if own == word or len({script_of(each) for each in own if each.isalpha() and not is_sign(each)}) > 1:
            return word
        # A Greek α by itself is a symbol, where a Cyrillic а is a slip for the letter of the same name.
        return word if len(word) == 1 and name_of(word).split()[1:] != name_of(own).split()[1:] else own

    def _marks_in_place_of(self, mark: str) -> list[str]:
        place = script_of(mark), unicodedata.combining(mark)
        return [other for other in self._marks if (script_of(other), unicodedata.combining(other)) == place]

    def _digit(self, digit: str) -> str:
        return chr(self._zero + int(digit)) if self._zero else digit

    @cached_property
    def _zero(self) -> int:
        """The code of zero among the corpus's usual digits, if it has any."""
        return next((ord(each) - int(each) for each in self.characters if each.isdecimal()), 0)

    @cached_property
    def _marks(self) -> list[str]:
        return list(
            dict.fromkeys(filter(_is_optional, unicodedata.normalize("NFD", " ".join(self.characters))))
        )

    @cached_property
    def _signs(self) -> list[str]:
        return list(filter(is_sign, self.characters))

    @cached_property
    def _seen(self) -> frozenset[str]:
        seen = {*self.characters, *self._marks}
        return frozenset(seen - {each for each in seen if self._renewed and _is_padding(each)})

    @cached_property
    def _renewed(self) -> list[tuple[str, str]]:
        return [(older, letter) for letter in self.characters if (older := older_spelling(letter))]

    @cached_property
    def _outlines(self) -> dict[int, str]:
        return {
            ord(character): min(filter(None, options), key=self.characters.find, default="")
            for character, options in self.readings.items()
        }

    @cached_property
    def _foreign_table(self) -> dict[int, str]:
        return str.maketrans(self.foreign)

    @classmethod
    def from_state(cls, state: Mapping[str, object]) -> Self:
        match state:
            case {"characters": str(characters), "readings": dict(readings), "foreign": dict(foreign)} if all(
                len(character) == 1 and isinstance(options, list) and options and all(map(_is_short, options))
                for character, options in [*readings.items(), *((old, [new]) for old, new in foreign.items())]
            ):
                return cls(characters, readings, foreign)
        raise ValueError("its alphabet is not a table of characters")


def _is_short(text: object) -> bool:
    return isinstance(text, str) and len(text) <= 1 and text != "\n"


def _is_optional(character: str) -> bool:
    """A mark that writers may leave out."""
    return is_diacritic(character) or unicodedata.combining(character) == _NUKTA


def _is_punctuation(character: str) -> bool:
    return is_sign(character) and not character.isalpha()


def _sign_class(sign: str) -> int | None:
    return next((number for number, matches in enumerate(_SIGN_CLASSES) if matches(sign)), None)


def _count_characters(text: str, cased: bool) -> Counter[str]:
    """Where words come in both cases, a letter that is seen in one of them is known in the other too."""
    uses = Counter(text.replace("\n", ""))
    capitals, small = (sum(uses[each] for each in uses if test(each)) for test in (str.isupper, str.islower))
    if cased or min(capitals, small) > _RARE_CASE * max(capitals, small):
        others = {each: each.swapcase() for each in uses}
        uses.update(
            {other: uses[each] for each, other in others.items() if len(other) == 1 and other != each}
        )
    return uses


def _find_look_alikes(
    uses: Counter[str], sentences: Sequence[Sequence[str]]
) -> tuple[dict[str, list[str]], dict[str, str]]:
    """The `readings` and `foreign` letters of an alphabet."""
    readings: dict[str, list[str]] = {}
    foreign: dict[str, str] = {}
    scripts: Counter[str] = Counter()
    for seen, count in uses.items():
        scripts[script_of(seen)] += count
    ranks = {seen: rank for rank, (seen, _) in enumerate(uses.most_common())}
    for seen, count in uses.most_common():
        for other in look_alikes(seen):
            rare = uses[other] < _RARE * count
            if _is_punctuation(seen) and _is_punctuation(other) and other in uses:
                if ranks[seen] < ranks[other]:  # no word differs from another by its choice of apostrophe
                    readings.setdefault(other, [seen])
            elif not is_sign(seen) and script_of(other) != script_of(seen):
                if scripts[script_of(other)] < _STRAY_SCRIPT * scripts[script_of(seen)]:
                    foreign.setdefault(other, seen)
            elif rare or (count >= _WORTH_TRYING * uses[other] and not _told_apart(seen, other, sentences)):
                readings.setdefault(other, []).append(seen)
    for seen in readings.keys() & uses.keys():
        if not (_is_punctuation(seen) and _is_punctuation(readings[seen][0])):
            readings[seen].insert(uses[seen] < _RARE * uses[readings[seen][0]], seen)
    return readings, foreign


def _told_apart(one: str, other: str, sentences: Sequence[Sequence[str]]) -> bool:
    """Two letters meet in sentences about as often as chance has it. Two keyboards' forms of one do not."""
    found = Counter((one in text, other in text) for text in map("".join, sentences))
    both = found[True, True]
    by_chance = (both + found[True, False]) * (both + found[False, True]) / max(1, len(sentences))
    return both >= max(_SHARED_SENTENCES, by_chance / 4)
