"""The atoms of a run, the characters between two spaces: stretches of letters, addresses and marks.

No token is ever cut inside an atom.
"""

import unicodedata
from collections.abc import Callable, Iterable
from functools import lru_cache

import regex

HYPHENS = frozenset("-‐‑")

# U+09F7 is a number to Unicode, but Assamese and Bengali typists use it as a danda.
_LETTER = r"[[\w\p{No}]--[\u09f7\p{Extended_Pictographic}]]"
_ADDRESS = r"""
    (?: (?i: (?:https?|ftp):// | www\. ) | (?<![\w.+-]) [\w.+-]++ @ (?=[\w-]++\.\w) )
    (?: [.,;:!?']*+ (?: (?=[\w/\#%&=+~@$*-])\X | \(\w*+\) ) )++
"""
_EMOTICON = r"""
    (?: [:;] ['’]? [-^]? (?: \)++ | \(++ ) | (?<!\w) (?: [:;=] -? [DPpO] | =\) | :-?/ | <3 | \^_*\^ | -_+- ) )
    (?! [\w/] | [.,]\d )
"""
_REFERENCE = r"& (?: amp | lt | gt | quot | apos | nbsp | \#\d{2,6} ) ;"
_REPEATS = " | ".join(rf"(?:(?=[{marks}])\X)++" for marks in (".", "!?؟", *"।৷۔|፡`'-"))
_ATOM = rf"""
    {_ADDRESS}
    | (?![0-9]\ufe0f?\u20e3) (?: {_LETTER}* (?={_LETTER})\X )++   # a word, but not a keycap emoji
    | (?: {_EMOTICON} | {_REFERENCE} | ::++ ) (?!\p{{Grapheme_Extend}}|\u200d|\p{{Mc}})
    | {_REPEATS}
    | \p{{Regional_Indicator}}{{1,2}} [\p{{M}}\u200c\u200d]*+   # a flag; \X is quadratic on them
    | \X
"""
_FORMATTING = regex.compile(r"\p{Cf}+")

_is_of_letters = regex.compile(r"[\p{L}\p{M}\p{Nd}]++").fullmatch
# Beside Unicode's terminators: an ellipsis, the Tibetan shad, and what typists use for a danda or for ።.
is_terminator = regex.compile(r"[\p{Sentence_Terminal}…\u09f7|\u0f0d]+|፡{2,}").fullmatch
is_emoticon = regex.compile(_EMOTICON, regex.VERBOSE).fullmatch
starts_word = regex.compile(rf"\p{{Cf}}*+{_LETTER}", regex.V1).match
graphemes = regex.compile(r"\X").findall


def is_plain_word(text: str) -> bool:
    return text.isalpha() or bool(_is_of_letters(text))


@lru_cache(maxsize=16)
def atom_finder(whole: Iterable[str] = ()) -> Callable[[str], list[str]]:
    """What breaks a run into atoms, and keeps each of these strings of marks in one."""
    named = "".join(f"(?:{regex.escape(marks)})++ |" for marks in sorted(whole, key=len, reverse=True))
    find = regex.compile(rf"(?: {named} {_ATOM} ) \u200b*+", regex.VERBOSE | regex.V1).findall

    def atoms(run: str) -> list[str]:
        if run[-1] in ",." and is_plain_word(run[:-1]):  # most runs that have a mark
            return [run[:-1], run[-1]]
        return find(run)

    return atoms


def visible(text: str) -> str:
    """The text composed, and without joiners and direction marks, which decide nothing here."""
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", text if text.isprintable() else _FORMATTING.sub("", text))
