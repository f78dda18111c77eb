"""The ways in which people type a text differently from a corpus.

Each takes one sentence, whose words or runs newlines separate. They use none of the package's own tables.
"""

import itertools
import re
import unicodedata
from collections.abc import Callable

import regex

Change = Callable[[str], str]

_CYRILLIC = dict(zip("aeopcxy", "аеорсху", strict=True))
_OTHER_KEYBOARD = str.maketrans("يكşŞőŐűŰđĐ", "یکșȘõÕûÛđÐ")
_LIGATURES = {"ffi": "ﬃ", "ff": "ﬀ", "fi": "ﬁ", "fl": "ﬂ", "st": "ﬆ", "ij": "ĳ", "nj": "ǌ", "لا": "ﻻ"}
_STROKES = str.maketrans("đĐıłŁ", "dDilL")
_DOUBLE_QUOTE = re.compile("``|''|[\"“”]")
_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]*")


def _in_each_word(change: Change) -> Change:
    return lambda text: _WORD.sub(lambda word: change(word[0]), text)


def _within(mark: str) -> Change:
    def insert(word: str) -> str:
        letters = regex.findall(r"\X", word)
        half = len(letters) // 2
        return "".join([*letters[:half], mark, *letters[half:]]) if half > 1 else word

    return _in_each_word(insert)


def _quotes(opening: str, closing: str) -> Change:
    def change(text: str) -> str:
        turns = itertools.cycle([opening, closing])
        directed = {"``": opening, "“": opening, "''": closing, "”": closing}
        if text.count('"') == 1 and text.rstrip("\n.?!").endswith('"'):
            next(turns)
        return _DOUBLE_QUOTE.sub(lambda quote: directed.get(quote[0]) or next(turns), text)

    return change


def _apostrophes(mark: str) -> Change:
    return lambda text: re.sub("(?<!')['’](?!')", mark, text)


def _other_digit(digit: re.Match[str]) -> str:
    return chr(ord("०") + int(digit[0])) if digit[0].isascii() else str(int(digit[0]))


def _no_diacritics(text: str) -> str:
    bare = re.sub("[\u0300-\u036f\u064b-\u0652]", "", unicodedata.normalize("NFD", text))
    return unicodedata.normalize("NFC", bare).translate(_STROKES)


SPELLINGS: dict[str, Change] = {
    "other keyboard": lambda text: unicodedata.normalize("NFC", text).translate(_OTHER_KEYBOARD),
    "Cyrillic": _in_each_word(lambda word: re.sub("[aeopcxy]", lambda old: _CYRILLIC[old[0]], word, count=1)),
    "’": _apostrophes("’"),
    "ʼ": _apostrophes("ʼ"),
    "“ ”": _quotes("“", "”"),
    "„ “": _quotes("„", "“"),
    '" "': _quotes('"', '"'),
    "soft hyphens": _within("\u00ad"),
    "direction marks": _in_each_word(lambda word: f"\u202b{word}\u202c"),
    "tatweel": _in_each_word(lambda word: regex.sub(r"(?<=\p{Joining_Type=D})(?=\p{L})", "ـ", word, count=1)),
    "vowel marks": lambda text: regex.sub(r"(?V1)[\p{Arabic}&&\p{Lo}](?!\p{M})", "\\g<0>\u064e", text),
    "ligatures": lambda text: re.sub("|".join(_LIGATURES), lambda old: _LIGATURES[old[0]], text),
    "digits": lambda text: re.sub(r"\d", _other_digit, text),
}
FOLDINGS: dict[str, Change] = {
    "capitals": str.upper,
    "title case": lambda text: regex.sub(r"(?<![\w'’])\p{Ll}", lambda first: first[0].upper(), text),
    "lower case": str.lower,
    "no diacritics": _no_diacritics,
}
