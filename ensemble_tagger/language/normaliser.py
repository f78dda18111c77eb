"""One spelling for each word, whichever way it was typed. Only features and look-ups see it."""

import unicodedata
from collections.abc import Callable, Mapping
from typing import Any

from ensemble_tagger import limits
from ensemble_tagger.errors import LanguageError

# Joiners, the soft hyphen, direction marks and stray byte-order marks change how a word looks, if that.
_INVISIBLE = "\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff"
_MOST_GROWTH = 20
_REST_OF_WORD = "\ue000"  # a private character, which no replacement names


class Normaliser:
    """Applies Unicode's composed form and a language's replacements to words that newlines separate."""

    def __init__(self, replacements: Mapping[str, str]) -> None:
        self._steps: list[tuple[Any, str]] = []
        for old, new in replacements.items():
            old, new = _compose(old), _compose(new)
            if is_expression(old):
                import regex

                self._steps.append((regex.compile(old[1:-1], regex.MULTILINE), new.replace("\\", r"\\")))
            elif old:
                capitals = {old.upper(): new.upper(), old.capitalize(): new.capitalize()}
                self._steps += [
                    step for step in capitals.items() if step[0] != old and step[0] not in replacements
                ]
                self._steps.append((old, new))

    def __call__(self, text: str) -> str:
        text = _compose(text)
        longest = _MOST_GROWTH * (len(text) + 1)
        for old, new in self._steps:
            text = text.replace(old, new) if isinstance(old, str) else substitute(old, new, text)
            if len(text) > longest:
                raise LanguageError(f"`normalise` may make text at most {_MOST_GROWTH} times as long")
        return text


def is_expression(old: str) -> bool:
    return len(old) > 2 and old[0] == old[-1] == "/"


def lower_case(text: str) -> str:
    """Letter by letter, as batches are: `str.lower` lengthens İ, and treats Σ by its context."""
    return text.replace("İ", "i").replace("Σ", "σ").lower()


def fold_suffix(fold: Callable[[str], str], letters: str) -> str:
    """Fold a word's last letters, to which replacements at the start of a word do not apply."""
    return fold(_REST_OF_WORD + letters).removeprefix(_REST_OF_WORD)


def fold_prefix(fold: Callable[[str], str], letters: str) -> str:
    return fold(letters + _REST_OF_WORD).removesuffix(_REST_OF_WORD)


def _compose(text: str) -> str:
    if text.isascii():
        return text
    for character in _INVISIBLE:  # several times as quick as an expression, on a batch's words
        if character in text:
            text = text.replace(character, "")
    return unicodedata.normalize("NFC", text)


def substitute(expression: Any, new: str, text: str) -> str:
    """Replace within each line: one call serves them all, unless a match runs over a line's end."""
    result: str = within_time(expression.sub, new, text)
    if result.count("\n") == text.count("\n"):
        return result
    return "\n".join(within_time(expression.sub, new, word) for word in text.split("\n"))


def within_time(method: Any, *arguments: str, **options: bool) -> Any:
    """Call a method of a regular expression on the last argument; some expressions would run for years."""
    seconds = limits.MAX_EXPRESSION_SECONDS * (1 + len(arguments[-1]) / 100_000)
    try:
        return method(*arguments, timeout=seconds, **options)
    except TimeoutError:
        raise LanguageError(
            f"the regular expression {method.__self__.pattern!r:.200} takes too long. "
            "Look for a repeat inside a repeat, such as (a+)+"
        ) from None
