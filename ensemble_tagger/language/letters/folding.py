"""What is left of words that are typed without case, or without diacritics."""

import functools
import unicodedata

import regex

from ensemble_tagger.language.letters.look_alikes import name_of

# Accents, and the points of Hebrew, Arabic and Syriac. The vowel signs of India are in none of these classes.
_DIACRITIC_CLASSES = frozenset([1, *range(10, 37), *range(200, 241)])
_ALTERED_LETTER = regex.compile(r"(LATIN \w+ LETTER) (?:DOTLESS |OPEN )?(\w)(?: WITH .*)?")


def is_diacritic(character: str) -> bool:
    return unicodedata.combining(character) in _DIACRITIC_CLASSES


def without_case(text: str) -> str:
    """One spelling for a word in capitals and in small letters, even where it has ß, ς or Turkish ı and İ."""
    return text.upper().casefold().replace("i\u0307", "i")


def without_diacritics(text: str) -> str:
    """As `without_marks`, and letters such as đ, ł and ı become those of an English keyboard."""
    return text.translate({ord(each): plain_letter(without_marks(each)) for each in _distinct(text)})


def without_marks(text: str) -> str:
    pieces = unicodedata.normalize("NFD", text)
    marks = dict.fromkeys(map(ord, filter(is_diacritic, _distinct(pieces))))
    return unicodedata.normalize("NFC", pieces.translate(marks))


@functools.lru_cache(4096)
def plain_letter(letter: str) -> str:
    name = _ALTERED_LETTER.fullmatch(name_of(letter)) if len(letter) == 1 else None
    return unicodedata.lookup(" ".join(name.groups())) if name else letter


def _distinct(text: str) -> list[str]:
    return [character for character in set(text) if not character.isascii()]
