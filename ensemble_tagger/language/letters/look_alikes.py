"""Characters that look alike, by Unicode's list of confusables and its character names."""

import functools
import unicodedata
from collections import defaultdict

import regex

_DIRECTION_MARK = "\u200e"  # the list wraps right-to-left characters in these
_JOINER = "\u200d"
_ends_sentence = regex.compile(r"\p{Sentence_Terminal}").match


def name_of(character: str) -> str:
    return unicodedata.name(character, "")


def script_of(character: str) -> str:
    """The first word of a letter's name, such as LATIN or TELUGU."""
    return name_of(character).partition(" ")[0]


def is_sign(character: str) -> bool:
    """Punctuation, a symbol, or a raised letter such as ʼ, which is typed in place of either."""
    category = unicodedata.category(character)
    return category[0] in "PS" or category == "Lm"


def compatible(character: str) -> str:
    """The plain characters behind a ligature or presentation form. An accent such as ´ has none."""
    plain = unicodedata.normalize("NFKC", character)
    return character if " " in plain and plain != " " else plain


@functools.cache
def look_alikes(character: str) -> list[str]:
    """The other characters of the same kind that may be typed for this one, in any script."""
    pieces = unicodedata.normalize("NFD", character)
    variants = {
        unicodedata.normalize("NFC", pieces[:at] + other + pieces[at + 1 :])
        for at, piece in enumerate(pieces)
        for other in _confusables().get(piece, ())
        if _kind(other) == _kind(piece)
    }
    return sorted(each for each in variants - {character} if len(each) == 1 and compatible(each) == each)


def older_spelling(letter: str) -> str | None:
    """The consonant, virama and joiner that were typed before Unicode had this letter, such as a chillu."""
    name = regex.fullmatch(r"(\w+) LETTER (?:CHILLU|KHANDA) (\w+?)A?", name_of(letter))
    if not name:
        return None
    script, sound = name.groups()
    try:
        consonant = unicodedata.lookup(f"{script} LETTER {'R' if sound == 'RR' else sound}A")
        return consonant + unicodedata.lookup(f"{script} SIGN VIRAMA") + _JOINER
    except KeyError:
        return None


def misread_as(letter: str) -> list[str]:
    """The letters that Western fonts and code pages show as this one, as they show Hungarian ő as õ."""
    code = letter.encode("cp1252", "ignore")
    return [code.decode(page, "ignore") for page in ("cp1250", "cp1254", "cp1257")]


def _kind(character: str) -> object:
    if is_sign(character):
        return bool(_ends_sentence(character))  # the Urdu full stop looks like a hyphen, and is not one
    category = unicodedata.category(character)
    return category if category[0] == "L" else (category, script_of(character))


@functools.cache
def _confusables() -> dict[str, list[str]]:
    """For each character, all those that have the same prototype."""
    from confusable_homoglyphs.confusables import confusables_data as listed

    groups = defaultdict(list)
    for text, others in listed.items():
        # A prototype lists all its variants, and a variant only its prototype.
        prototype = max(text, others[0]["c"], key=lambda each: (len(listed[each]), each))
        if len(character := text.strip(_DIRECTION_MARK)) == 1:
            groups[prototype].append(character)
    return {character: group for group in groups.values() for character in group}
