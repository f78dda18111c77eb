"""Word and tag patterns in tagged text."""

import fnmatch
import functools
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from ensemble_tagger.corpus.corpus import Corpus
from ensemble_tagger.corpus.sentence import Sentence
from ensemble_tagger.errors import ConfigError
from ensemble_tagger.language.language import NO_LANGUAGE


class Test(NamedTuple):
    """A value fits if the expression matches its normal form. An index can keep the normal forms."""

    normalise: Callable[[str], str]
    expression: re.Pattern[str]

    def fits(self, value: str | None) -> bool:
        return self.expression.match(self.normalise(value or "")) is not None


class Match(NamedTuple):
    """`words[start:end]` of the sentence numbered `sentence`, from 0. `place` is its file and line."""

    sentence: int
    start: int
    end: int
    words: list[str]
    tags: Sequence[str | None]
    place: str


def search(
    corpus: Corpus | Iterable[Sentence], pattern: str, *, ignore_case: bool = False
) -> Iterator[Match]:
    """Yield each run of words that fits the pattern.

    A pattern has one `word`, `/TAG` or `word/TAG` for each word. In either part `*` stands for any text and
    `|` separates alternatives; a backslash makes the next character ordinary.

    >>> corpus = Corpus([["We", "book", "a", "book"]], [["PRON", "VERB", "DET", "NOUN"]])
    >>> [match.words[match.start : match.end] for match in search(corpus, "a|the b*/NOUN")]
    [['a', 'book']]
    """
    items = parse_pattern(pattern, ignore_case)
    return _matches(corpus.sentences() if isinstance(corpus, Corpus) else corpus, items)


def parse_pattern(pattern: str, ignore_case: bool = False) -> list[dict[str, Test]]:
    """For each word of the pattern, a test of "word", of "tag" or of any other layer that it names."""
    if not pattern.strip():
        raise ConfigError("the pattern is empty; an example is '/DET * book*/NOUN'")
    return [_parse_item(item, ignore_case) for item in _split(pattern.strip(), r"\s") if item]


def _matches(sentences: Iterable[Sentence], tests: list[dict[str, Test]]) -> Iterator[Match]:
    remembered = functools.lru_cache(100_000)
    items = [(remembered(item["word"].fits), remembered(item["tag"].fits)) for item in tests]
    for number, sentence in enumerate(sentences):
        words, tags = sentence.words, sentence.tags
        starts: Iterable[int] = range(len(words) - len(items) + 1)
        for offset, (word_fits, tag_fits) in enumerate(items):
            starts = [at for at in starts if word_fits(words[at + offset]) and tag_fits(tags[at + offset])]
        for start in starts:
            place = sentence.origin.place(start) if sentence.origin else f"sentence {number + 1}"
            yield Match(number, start, start + len(items), words, tags, place)


def _split(text: str, separator: str) -> list[str]:
    """Split where the separator has no backslash before it. The parts keep their backslashes."""
    parts = [""]
    for piece in re.findall(r"\\.|.", text, re.DOTALL):
        if re.fullmatch(separator, piece):
            parts.append("")
        else:
            parts[-1] += piece
    return parts


def _parse_item(item: str, ignore_case: bool) -> dict[str, Test]:
    word, tag, *more = [*_split(item, "/"), ""]
    if len(more) > 1 or not (word or tag):
        raise ConfigError(f"cannot read '{item}' as word/TAG; write \\/ for a slash within a word or tag")
    normalise = NO_LANGUAGE.fold if ignore_case else NO_LANGUAGE.normalise
    return {"word": _test(word or "*", normalise), "tag": _test(tag or "*", str)}


def _test(alternatives: str, normalise: Callable[[str], str]) -> Test:
    def literal(text: str) -> str:
        return re.sub(r"[*?[]", r"[\g<0>]", normalise(re.sub(r"\\(.)", r"\1", text)))

    # fnmatch's expressions cannot backtrack exponentially, however many stars there are.
    globs = ("*".join(map(literal, _split(option, r"\*"))) for option in _split(alternatives, r"\|"))
    return Test(normalise, re.compile("|".join(map(fnmatch.translate, globs))))
