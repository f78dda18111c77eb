"""What tags, labels of spans and sentence ends look like."""

import re
from collections.abc import Iterable, Sequence

import regex

from ensemble_tagger.corpus.spans import is_span_label
from ensemble_tagger.language.segment.atoms import is_terminator

# Parts of expressions: the markup round sentences, and what editors and keyboards leave unseen.
ELEMENT = (
    r"</?(?i:sentence|s|p|corpora|corpus|doc|document|text|body)(?:\s[^<>]{0,500})?>|<\?xml[^<>]{0,500}>"
)
INVISIBLE = r"\u00ad\u061c\u200b-\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff"

_UNSEEN = rf"[\xa0{INVISIBLE}]*+"
_CAPITALS = re.compile(_UNSEEN + r"(?=[^A-Z]*[A-Z])[!-`{-~]{1,20}(?:\|\S+)?" + _UNSEEN)
_CLOSER = regex.compile(r"[\p{Pe}\p{Pf}\"']+")
# Apostrophes and hyphens are letters in many spellings, so they stay with their word.
_MARK = r"[\p{Term}\p{Ps}\p{Pe}\"“”«»„¿¡…]"
_PIECE = regex.compile(rf"\.{{2,}}|{_MARK}|\S(?:\S*(?!{_MARK})\S)?")


def is_mostly(flags: Iterable[object], share: float = 0.5) -> bool:
    """Whether there are any flags, and more than `share` of them are true."""
    truths = [bool(flag) for flag in flags]
    return sum(truths) > share * len(truths)


def is_capitals(text: str) -> bool:
    return bool(_CAPITALS.fullmatch(text))


def is_punctuation(text: str) -> bool:
    return not any(map(str.isalnum, text))


def is_span_column(values: Sequence[str]) -> bool:
    return is_mostly((is_span_label(value) for value in values if value not in ("", "_")), 0.95)


def is_tag_column(values: Sequence[str], words: Sequence[str]) -> bool:
    """Tags are capitals beside words that are not, or far fewer in kind than the words."""
    named = [value for value in values if not is_punctuation(value)]
    if is_mostly(map(is_capitals, named), 0.7) and not is_mostly(map(is_capitals, words), 0.7):
        return True
    return is_mostly(not value.isdigit() for value in named) and 2 * len(set(named)) <= len(set(words)) - 6


def ends_sentence(words: Sequence[str]) -> bool:
    """Whether the words end in a full stop of any script, closing quotes and brackets aside."""
    last = next((word for word in reversed(words) if not _CLOSER.fullmatch(word)), "")
    return bool(is_terminator(last))


def words_and_marks(text: str) -> list[str]:
    """Cut at spaces, and take the punctuation off the ends of words.

    >>> words_and_marks('"Ka\\' 3.5 km," (ok)')
    ['"', "Ka'", '3.5', 'km', ',', '"', '(', 'ok', ')']
    """
    return _PIECE.findall(text)


def is_closer(word: str) -> bool:
    return bool(_CLOSER.fullmatch(word))
