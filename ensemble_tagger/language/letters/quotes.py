"""A corpus's own quotation marks, and which of them another mark stands for."""

import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain

import regex

from ensemble_tagger.language.letters.look_alikes import name_of

is_quote = regex.compile(r"[\p{Quotation_Mark}`´ʼ]|([`'´‘’])\1").fullmatch


def is_double(quote: str) -> bool:
    return len(quote) == 2 or not (quote in "'`´ʼ" or "SINGLE" in name_of(quote))


def opens(quote: str) -> bool:
    """Whether the mark's shape says so."""
    return quote[0] == "`" or unicodedata.category(quote[0]) in ("Pi", "Ps")


def usual_pairs(sentences: Sequence[Sequence[str]]) -> tuple[list[str], list[str]]:
    """The double marks that a corpus opens and closes a quotation with, if any, and the single ones."""
    marks = set(filter(is_quote, set(chain.from_iterable(sentences))))
    doubles = set(filter(is_double, marks))
    return _usual_pair(sentences, doubles, True), _usual_pair(sentences, marks - doubles, False)


def _usual_pair(sentences: Sequence[Sequence[str]], marks: set[str], double: bool) -> list[str]:
    found = [[word for word in words if word in marks] for words in sentences if not marks.isdisjoint(words)]
    pairs = Counter(tuple(quotes) for quotes in found if len(quotes) == 2)
    if not double:  # two apostrophes are no pair
        pairs = Counter({pair: count for pair, count in pairs.items() if opens(pair[0])})
    pairs = pairs or Counter((quote, quote) for quote in chain.from_iterable(found))
    return list(max(pairs, key=pairs.__getitem__, default=()))


def directions(words: Sequence[str]) -> Iterator[tuple[int, bool]]:
    """The place of each double mark in a sentence, and whether it opens a quotation.

    The same mark opens in English and closes in German, so shape decides only where no quotation is open.
    """
    places = [at for at, word in enumerate(words) if is_quote(word) and is_double(word)]
    inside = False
    for number, at in enumerate(places):
        if number == 0 and len(places) % 2:  # one quotation runs over an end of the sentence
            inside = not _starts_quotation(words, at)
        inside = not inside
        yield at, inside


def _starts_quotation(words: Sequence[str], at: int) -> bool:
    if at in (0, len(words) - 1):
        return at == 0
    if opens(words[at]) or unicodedata.category(words[at][0]) in ("Pf", "Pe"):
        return opens(words[at])
    # As in `said, "We` and `a "fine`, against `fine," she`.
    return words[at + 1][:1].isupper() or (words[at - 1][-1:].isalnum() and words[at + 1][:1].isalnum())
