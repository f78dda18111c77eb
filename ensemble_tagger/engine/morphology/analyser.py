"""What a language's lexicon, affixes, patterns and Python analyser say of each word type."""

import functools
import sys
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ensemble_tagger.engine.batch import Batch
from ensemble_tagger.engine.distinct import to_codes
from ensemble_tagger.engine.features.spelling import FORM, Spelling, spelling
from ensemble_tagger.engine.jit import Flags, Ints, Keys
from ensemble_tagger.engine.keys import KeyTable
from ensemble_tagger.engine.morphology.search import (
    LEXICON,
    NO_TAG,
    OPTIONS,
    PATTERN,
    PENDING,
    search,
)
from ensemble_tagger.engine.morphology.tables import MorphologyTables, text_keys
from ensemble_tagger.engine.state import State, read_array, read_indices
from ensemble_tagger.errors import LanguageError, unknown_name
from ensemble_tagger.language.language import Language
from ensemble_tagger.language.normaliser import substitute, within_time
from ensemble_tagger.language.plugin.rules import SOURCES

STEM = 3  # the column of `Analyses.keys`


class Analyses(NamedTuple):
    """One row for each word type."""

    options: Ints  # indices into `language.morphology.tags`, likeliest first, then `NO_TAG`
    sources: Ints  # indices into `SOURCES`
    keys: Keys

    @classmethod
    def pending(cls, rows: int) -> "Analyses":
        options = np.full((rows, OPTIONS), NO_TAG, np.int32)
        return cls(options, np.full(rows, PENDING, np.int32), np.zeros((rows, 4), np.uint64))

    @classmethod
    def from_state(cls, state: State, rows: int, language: Language) -> "Analyses":
        return cls(
            read_indices(state, "options", (rows, OPTIONS), len(language.morphology.tags), NO_TAG),
            read_indices(state, "sources", (rows,), len(SOURCES), PENDING),
            read_array(state, "keys", np.uint64, (rows, 4)),
        )


def analysis_keys(batch: Batch, language: Language) -> Keys:
    """For each type: its tags with their source, its likeliest tag, its affix chain, its stem; or zeros."""
    if not language.analyses_words:
        return np.zeros((batch.type_count, 4), np.uint64)
    return analyses(batch, language).keys


def analyses(batch: Batch, language: Language, known: tuple[KeyTable, Analyses] | None = None) -> Analyses:
    """`known` has a vocabulary and what `analyses_by_row` gave for it; its words are only looked up."""

    def compute() -> Analyses:
        letters = spelling(batch, language)
        if known:
            rows = known[0].rows(letters.keys[:, FORM])
            result = Analyses._make(np.take(column, rows, axis=0) for column in known[1])
        else:
            result = Analyses.pending(batch.type_count)
        analyser(language).complete(result, letters)
        return result

    return batch.of_words(("analyses", language.key), compute)


def analyses_by_row(vocabulary: KeyTable, batch: Batch, language: Language) -> Analyses:
    """The analyses of a batch, in the rows of its vocabulary. Row 0, for all other words, stays pending."""
    rows, table = vocabulary.rows(spelling(batch, language).keys[:, FORM]), Analyses.pending(len(vocabulary))
    table.options[rows], table.sources[rows], table.keys[rows] = analyses(batch, language)
    return table


@functools.lru_cache(maxsize=8)
def analyser(language: Language) -> "Analyser":
    return Analyser(language)


class Analyser:
    def __init__(self, language: Language) -> None:
        self._language = language
        self.tables = MorphologyTables(language)
        self._patterns: list[tuple[Any, tuple[str, ...]]] = []
        self._patterns_opening = functools.lru_cache(maxsize=4096)(self._patterns_for)
        self._opens_no_pattern = np.zeros(sys.maxunicode + 1, np.bool_)  # for each letter met so far
        self._rows = functools.lru_cache(maxsize=1024)(self._rows_for)
        if language.patterns:
            import regex

            self._patterns = [
                (regex.compile(f"^(?:{source})$", regex.MULTILINE), tuple(tags))
                for source, tags in language.patterns.items()
            ]

    def complete(self, result: Analyses, letters: Spelling) -> None:
        """Analyse the words that are pending."""
        pending = result.sources == PENDING
        search(
            letters.chars, letters.starts, result.options, result.sources, result.keys, *self.tables.arrays
        )
        if self._patterns or self._language.analyser:
            for words, tags in self._matches(letters, pending & (result.sources != LEXICON)):
                result.options[words], result.keys[words] = self._rows(tags)
                result.sources[words] = PATTERN

    def _matches(self, letters: Spelling, unlisted: Flags) -> Iterator[tuple[list[int], tuple[str, ...]]]:
        """Groups of unlisted words that the plugin's code or a pattern knows, each with its tags."""
        own_analyser, open_words = self._language.analyser, unlisted.nonzero()[0]
        if not own_analyser:
            first_letters = to_codes(letters.text)[letters.starts[open_words]]
            open_words = open_words[~self._opens_no_pattern[first_letters]]
        bounds = zip(
            letters.starts[open_words].tolist(), letters.starts[open_words + 1].tolist(), strict=True
        )
        forms = {
            word: letters.text[start : stop - 1]
            for word, (start, stop) in zip(open_words.tolist(), bounds, strict=True)
        }
        candidates: dict[int, list[int]] = defaultdict(list)
        for word, form in forms.items():
            if own_analyser and (tags := tuple(own_analyser(form) or ())):
                yield [word], tags
            else:
                for pattern in self._patterns_opening(form[:1]):
                    candidates[pattern].append(word)
        taken: set[int] = set()
        for pattern, words in sorted(candidates.items()):
            expression, tags = self._patterns[pattern]
            rests = substitute(expression, "", "\n".join([forms[word] for word in words])).split("\n")
            if matched := [
                word for word, rest in zip(words, rests, strict=True) if not rest and word not in taken
            ]:
                taken.update(matched)
                yield matched, tags

    def _patterns_for(self, letter: str) -> list[int]:
        """The patterns that can start with a letter. Most words are ruled out by this alone."""
        patterns = [
            number
            for number, (expression, _) in enumerate(self._patterns)
            if letter and within_time(expression.fullmatch, letter, partial=True)
        ]
        if letter:
            self._opens_no_pattern[ord(letter)] = not patterns
        return patterns

    def _rows_for(self, tags: tuple[str, ...]) -> tuple[Ints, Keys]:
        numbers = self.tables.numbers
        for tag in tags:
            if tag not in numbers:
                raise LanguageError(
                    f"the analyser of '{self._language.code}' gave an {unknown_name('tag', tag, numbers)}"
                )
        options = [numbers[tag] for tag in dict.fromkeys(tags)] + [NO_TAG] * OPTIONS
        keys = text_keys(["\n".join(["", *tags])]).repeat(4)
        keys[1] = self.tables.classes[options[0]]
        return np.array(options[:OPTIONS], np.int32), keys
