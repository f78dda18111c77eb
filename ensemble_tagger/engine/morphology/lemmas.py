"""The lemmas that a language's analyses give to each word type."""

import functools
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from ensemble_tagger import limits
from ensemble_tagger.engine.batch import Batch
from ensemble_tagger.engine.features.spelling import Spelling, spelling
from ensemble_tagger.engine.jit import Flags, Ints, kernel
from ensemble_tagger.engine.morphology.analyser import analyser, analyses
from ensemble_tagger.engine.morphology.search import (
    GUESS,
    NO_TAG,
    OPTIONS,
    PATTERN,
    PENDING,
    STEM_TAG,
    STEP,
    TAG,
    Letters,
    search,
)
from ensemble_tagger.engine.morphology.tables import KEEPS_TAG, Records
from ensemble_tagger.language.language import Language
from ensemble_tagger.language.plugin.morphology import Side
from ensemble_tagger.language.plugin.rules import SOURCES
from ensemble_tagger.language.wx import wx_reader, wx_writer

# What stands between an analysis's stem and its base, which is the word without its inflections.
_NOTHING, _PREFIXES, _SUFFIXES = range(3)
_SUFFIX = int(Side.SUFFIX)
_NEWLINE = ord("\n")
_ROOM_FOR_TEXTS = 2 * (limits.MAX_ANALYSED_LENGTH + 1)


class Candidate(NamedTuple):
    """`tag` is one of the language's own tags or subtags, and `source` one of `SOURCES`."""

    lemma: str
    tag: str
    source: str


def lemma_candidates(batch: Batch, language: Language) -> list[list[Candidate]]:
    """For each word type, the lemmas of its analyses, likeliest first; then the stems of derived words.

    A lemma comes once with each tag. A word that the language cannot analyse has none.
    """

    def compute() -> list[list[Candidate]]:
        found: list[list[tuple[str, str, str]]] = [[] for _ in range(batch.type_count)]
        roots = []
        for word, lemmas, stems, tag, source in lemmas_by_analysis(batch, language):
            for lemma in lemmas:
                found[word].append((lemma, tag, source))
            for stem in stems:
                roots.append((word, (stem, tag, source)))
        for word, root in roots:
            found[word].append(root)
        make = functools.partial(tuple.__new__, Candidate)
        return [list(map(make, dict.fromkeys(each))) for each in found]

    return batch.of_words(("lemma candidates", language.key), compute)


# A word type, an analysis's lemmas, those of its stem if the word is derived from that, its tag, its source.
_Lemmas = tuple[int, Sequence[str], Sequence[str], str, str]


def lemmas_by_analysis(batch: Batch, language: Language) -> Iterator[_Lemmas]:
    """Each word type's analyses come in the analyser's order."""
    if not language.analyses_words:
        return
    options, sources, _ = analyses(batch, language)
    tags, words = language.morphology.tags, batch.text.split("\n")
    matched = np.flatnonzero(sources == PATTERN)
    for word, row in zip(matched.tolist(), options[matched].tolist(), strict=True):
        yield from ((word, [words[word]], (), tags[tag], SOURCES[PATTERN]) for tag in row if tag != NO_TAG)
    letters = spelling(batch, language)
    if language.script is None:
        yield from _lemmatiser(language).lemmas(words, letters, sources)
        return
    native = wx_reader(language.wx_alphabet)(batch.text).split("\n")
    write = functools.cache(wx_writer(language.wx_alphabet))
    for word, lemmas, stems, tag, source in _lemmatiser(language).lemmas(native, letters, sources):
        spell = write if native[word] != words[word] else str
        yield word, list(map(spell, lemmas)), list(map(spell, stems)), tag, source


@functools.lru_cache(maxsize=8)
def _lemmatiser(language: Language) -> "_Lemmatiser":
    return _Lemmatiser(language)


class _Lemmatiser:
    def __init__(self, language: Language) -> None:
        self._tables, self._dictionary = analyser(language).tables, language.dictionary
        self._derives = np.array([each.derives for each in language.morphology.attachments], np.bool_)
        self._listed = functools.lru_cache(maxsize=1 << 16)(self._dictionary.listed)

    def lemmas(self, words: list[str], letters: Spelling, sources: Ints) -> Iterator[_Lemmas]:
        tags, dictionary, tables = self._tables.tags, self._dictionary, self._tables
        rows, chars = _list_bases(
            letters.chars, letters.starts, sources, self._derives, tables.records, tables.arrays
        )
        forms, texts, source_of = _lines(letters.chars), _lines(chars), sources.tolist()
        for word, tag, stem_tag, base_tag, between, stem, base in zip(
            *rows.T.tolist(), texts[::2], texts[1::2], strict=False
        ):
            written, folded, source = words[word], forms[word], source_of[word]
            stems = self._listed(stem, tags[stem_tag]) if source != GUESS else []
            if len(stems) > 1:
                stems = dictionary.nearest_first(stems, written)
            if stems and between == _NOTHING:
                yield word, stems, (), tags[tag], SOURCES[source]
                continue
            lemma = None
            if between == _PREFIXES and base_tag == stem_tag:
                lemma = dictionary.prefixed(base, stem, tags[stem_tag], written, folded)
            # A word too long to take apart has no base.
            lemma = lemma or dictionary.unlisted(base or folded, tags[base_tag], written, folded) or written
            yield word, (lemma,), stems if between == _SUFFIXES else (), tags[tag], SOURCES[source]


def _lines(chars: Letters) -> list[str]:
    return chars.tobytes().decode("utf-32-le", "surrogatepass").split("\n")


@kernel
def _list_bases(
    chars: Letters, starts: Ints, sources: Ints, derives: Flags, affixes: Records, tables: tuple[Any, ...]
) -> tuple[Ints, Letters]:
    """A row for each analysis: its word, its tag, its stem's, its base's, and what is between those two.

    Each row has two lines of text: the stem, and the base.
    """
    rows, lines = np.empty((1, 5), np.int32), np.empty(1, np.uint32)
    options, pending = np.empty((1, OPTIONS), np.int32), np.empty(1, np.int32)
    keys = np.empty((1, 4), np.uint64)
    count = length = 0
    for word in range(len(sources)):
        if sources[word] == PATTERN:
            continue
        pending[0] = PENDING
        found, steps, texts = search(chars, starts[word:], options, pending, keys, *tables)
        while count + len(found) > len(rows):
            rows = np.concatenate((rows, rows))
        while length + len(found) * _ROOM_FOR_TEXTS > len(lines):
            lines = np.concatenate((lines, lines))
        for analysis in range(len(found)):
            stem = base = step = np.int64(found[analysis, STEP])
            base_tag = tag = found[analysis, STEM_TAG]
            between = passed = _NOTHING
            while step:
                affix, step = affixes[steps[step]["affix"]], np.int64(steps[step]["parent"])
                tag = tag if affix["result"] == KEEPS_TAG else affix["result"]
                passed = max(passed, _SUFFIXES if affix["side"] == _SUFFIX else _PREFIXES)
                if derives[affix["attachment"]]:
                    base, base_tag, between = step, tag, passed
            row = word, found[analysis, TAG], found[analysis, STEM_TAG], base_tag, between
            rows[count, 0], rows[count, 1], rows[count, 2], rows[count, 3], rows[count, 4] = row
            count += 1
            for step in (stem, base):
                for letter in range(steps[step]["length"]):
                    lines[length + letter] = texts[step, letter]
                length += steps[step]["length"] + 1
                lines[length - 1] = _NEWLINE
    return rows[:count], lines[:length]
