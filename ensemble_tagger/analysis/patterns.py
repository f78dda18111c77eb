"""The patterns that `search` takes: `book*/NOUN` for short, and CQL's `[lemma="book" & upos!="VERB"]`."""

import fnmatch
import operator
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import regex

from ensemble_tagger import limits
from ensemble_tagger.corpus.layers import TAG
from ensemble_tagger.errors import ConfigError, LanguageError
from ensemble_tagger.language.language import NO_LANGUAGE
from ensemble_tagger.language.normaliser import within_time
from ensemble_tagger.language.plugin.settings import check_expression

WORD = "word"
_ALIASES = {"form": WORD, "pos": TAG}
_TEXT_LAYERS = (WORD, "lemma")  # whose case may be ignored

# `[x]` is a word. Only what CQL alone would write is taken for CQL.
_OPENS_CQL = re.compile(r"""\[\s*(?:\](?!/)|[(!\s]*\w[\w.+\[\]]*\s*(?:[!=<>~]*=|:?\s*["'“‘]))""")
_CONDITION = re.compile(
    r"""\s*(?P<layer>[\w+]+)(?:\.(?P<feature>\w+(?:\[\w+\])?))?\s*(?P<negated>!)?=\s*
    (?: ["“”](?P<double>(?:\\.|[^"“”\\])*)["“”] | '(?P<single>(?:\\.|[^'\\])*)'
      | (?P<bare>[^\s\]&"'“=%]+) )  # as when a shell has eaten the quotes
    \s*(?P<caseless>%c)?\s*(?P<end>[&\]])""",
    re.VERBOSE,
)
_QUOTED_WORD = re.compile(r'^"(?:\\.|[^"\\\s/])+"(?:%c)?')
_SHORT_ITEM = re.compile(r"(?:\\.|\S)+", re.DOTALL)
_REPEAT = r"(?:[+?]|\{[\d,]+\})"
_NO_REPEATS = "a pattern has one part for each word, and cannot repeat one"


class Expression:
    """Regular expressions that a value, or one of its features, must match whole or must not."""

    def __init__(self) -> None:
        self._parts: list[tuple[regex.Pattern[str], str | None, bool]] = []

    @property
    def pattern(self) -> str:
        return " & ".join(compiled.pattern for compiled, _, _ in self._parts)

    def add(self, source: str, feature: str | None, wanted: bool, ignore_case: bool) -> None:
        try:
            check_expression(source)
        except ValueError as error:
            raise ConfigError(f'in the pattern, "{source}": {error}') from None
        self._parts.append((regex.compile(source, regex.IGNORECASE if ignore_case else 0), feature, wanted))

    def match(self, value: str) -> bool:
        try:
            return all(
                any(within_time(compiled.fullmatch, each) for each in _values(value, feature)) == wanted
                for compiled, feature, wanted in self._parts
            )
        except LanguageError as error:
            raise ConfigError(str(error)) from None

    def match_all(self, values: Sequence[str]) -> list[bool]:
        """Three times as fast as one call each for the usual case, a single condition on the whole value."""
        [(compiled, feature, wanted), *others] = self._parts
        if feature is None and not others:
            with suppress(TimeoutError):  # `match` then explains
                fullmatch = partial(compiled.fullmatch, timeout=limits.MAX_EXPRESSION_SECONDS)
                return list(map(bool if wanted else operator.not_, map(fullmatch, values)))
        return list(map(self.match, values))


def _values(value: str, feature: str | None) -> Iterable[str]:
    """The value itself, or those that a bundle such as `Case=Acc,Nom|Number=Sing` gives a feature."""
    if feature is None:
        return [value]
    items = (item.partition("=") for item in value.split("|"))
    return (each for name, _, found in items if name.lower() == feature.lower() for each in found.split(","))


class Test(NamedTuple):
    """A value fits if the expression matches its normal form. An index can keep the normal forms."""

    normalise: Callable[[str], str]
    expression: re.Pattern[str] | Expression

    def fits(self, value: str | None) -> bool:
        return bool(self.expression.match(self.normalise(value or "")))

    def fitting(self, normal_forms: Sequence[str]) -> list[bool]:
        if isinstance(self.expression, Expression):
            return self.expression.match_all(normal_forms)
        return list(map(bool, map(self.expression.match, normal_forms)))


def layer_name(typed: str) -> str:
    return _ALIASES.get(typed.lower(), typed.lower())


def parse_pattern(pattern: str, ignore_case: bool = False) -> list[dict[str, Test]]:
    """For each word of the pattern, a test of "word", of "tag" or of any other layer that it names."""
    items, rest = [], pattern.strip()
    if not rest:
        raise ConfigError("""the pattern is empty; examples are '/DET * book*/NOUN' and '[lemma="go"]'""")
    while rest:
        rest = _QUOTED_WORD.sub(r"[word=\g<0>]", rest)
        item, rest = (_parse_cql if _OPENS_CQL.match(rest) else _parse_short)(rest, ignore_case)
        items.append(item)
        rest = rest.lstrip()
    return items


def _parse_cql(text: str, ignore_case: bool) -> tuple[dict[str, Test], str]:
    expressions: dict[str, Expression] = {}
    rest = text[1:].lstrip()
    is_closed = rest.startswith("]")
    rest = rest[is_closed:]
    while not is_closed:
        if not (found := _CONDITION.match(rest)):
            raise ConfigError(
                f"cannot read '{text}' from '{rest}' on. In brackets, write conditions such as "
                '[lemma="go|come" & upos!="AUX"]; for a word that starts with a bracket, write \\['
            )
        layer = layer_name(found["layer"])
        expressions.setdefault(layer, Expression()).add(
            NO_LANGUAGE.normalise(found["double"] or found["single"] or found["bare"] or ""),
            found["feature"],
            not found["negated"],
            bool(found["caseless"]) or (ignore_case and layer in _TEXT_LAYERS),
        )
        is_closed, rest = found["end"] == "]", rest[found.end() :]
    if rest[:1].strip() not in ("", "[") or re.match(rf"\s+(?:{_REPEAT}(?<!\?)|\|)(?!\S)", rest):
        reason = (
            _NO_REPEATS if re.match(rf"\s*(?:{_REPEAT}|\*)", rest) else "the next word's part must follow"
        )
        raise ConfigError(f"cannot read '{rest.strip()}' after ']': {reason}")
    return {name: Test(NO_LANGUAGE.normalise, each) for name, each in expressions.items()}, rest


def _parse_short(text: str, ignore_case: bool) -> tuple[dict[str, Test], str]:
    item = next(_SHORT_ITEM.finditer(text))[0]
    word, tag, *more = [*_split(item, "/"), ""]
    if len(more) > 1 or not (word or tag):
        raise ConfigError(f"cannot read '{item}' as word/TAG; write \\/ for a slash within a word or tag")
    if re.search(rf"[\w*)]{_REPEAT}$", tag):
        raise ConfigError(f"cannot read '{item}': {_NO_REPEATS}. If the tag ends so, put \\ before the mark")
    normalise = NO_LANGUAGE.fold if ignore_case else NO_LANGUAGE.normalise
    return {WORD: _glob(word or "*", normalise), TAG: _glob(tag or "*", str)}, text[len(item) :]


def _split(text: str, separator: str) -> list[str]:
    """Split where the separator has no backslash before it. The parts keep their backslashes."""
    parts = [""]
    for piece in re.findall(r"\\.|.", text, re.DOTALL):
        if piece == separator:
            parts.append("")
        else:
            parts[-1] += piece
    return parts


def _glob(alternatives: str, normalise: Callable[[str], str]) -> Test:
    def literal(text: str) -> str:
        return re.sub(r"[*?[]", r"[\g<0>]", normalise(re.sub(r"\\(.)", r"\1", text)))

    # fnmatch's expressions cannot backtrack exponentially, however many stars there are.
    globs = ("*".join(map(literal, _split(option, "*"))) for option in _split(alternatives, "|"))
    return Test(normalise, re.compile("|".join(map(fnmatch.translate, globs))))
