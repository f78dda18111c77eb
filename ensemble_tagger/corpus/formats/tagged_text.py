"""Running text in other dress than `word/TAG`: `word<TAG>`, and tokens with more fields, `word|lemma|TAG`."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from itertools import groupby

from ensemble_tagger.corpus.detect.names import holds_lemmas
from ensemble_tagger.corpus.detect.shapes import is_capitals, is_mostly, is_tag_column
from ensemble_tagger.corpus.flaws import GLUED
from ensemble_tagger.corpus.formats import inline
from ensemble_tagger.corpus.formats.records import WORD, Record, Token, as_sentences
from ensemble_tagger.corpus.layers import TAG
from ensemble_tagger.corpus.sentence import Sentence, with_id
from ensemble_tagger.corpus.source import Source

Cutter = Callable[[str], list[Token]]

_WORD, _TAG = r"(?P<word>[^\s<]++|<)", r"<(?P<tag>[^\s<>]{1,40})>"
_TAG_LAST = re.compile(rf"{_WORD}(?:\s*+{_TAG})?")
_TAG_FIRST = re.compile(rf"(?:{_TAG}\s*+)?{_WORD}")
_FEWEST_FOR_A_RULE = 4


def _texts(source: Source) -> list[str]:
    return [text[:2_000] for text in inline.texts_of(source.head[:200]) if text.strip()]


def recognise(source: Source, surely: bool) -> str | None:
    texts = _texts(source)
    return "angle" if _angle_pattern(texts) else "fields" if _fields(texts, surely) else None


def find_cutter(texts: list[str], surely: bool) -> Cutter | None:
    """What cuts texts such as these into tokens, if they are tagged in any of the inline ways."""
    if pattern := _angle_pattern(texts):
        return partial(_cut_angles, pattern)
    if fields := _fields(texts, surely):
        return partial(_cut_fields, *fields)
    if format := inline.format_of(texts, surely):
        return partial(_cut_pairs, inline.Dialect(texts, inline.SEPARATORS[format]))
    return None


def _cut_pairs(dialect: inline.Dialect, text: str) -> list[Token]:
    return [{WORD: word, TAG: tag or ""} for word, tag in map(dialect.split, dialect.token.findall(text))]


def _cut_angles(pattern: re.Pattern[str], text: str) -> list[Token]:
    return [{WORD: found["word"], TAG: found["tag"] or ""} for found in pattern.finditer(text)]


def _cut_fields(separator: str, count: int, text: str) -> list[Token]:
    rows = (token.rsplit(separator, count) for token in text.split())
    rows = (row if row[0] and len(row) > count else [separator.join(row)] for row in rows)
    return [{WORD: word, **{str(at): cell for at, cell in enumerate(cells, 2)}} for word, *cells in rows]


def _angle_pattern(texts: list[str]) -> re.Pattern[str] | None:
    """Unlike in markup, nearly every word has a tag beside it, and no tag is closed."""
    if not is_mostly(text.count("<") > 1 for text in texts):
        return None
    is_first = is_mostly(text.lstrip()[0] == "<" and text.rstrip()[-1] != ">" for text in texts)
    pattern = _TAG_FIRST if is_first else _TAG_LAST
    tokens = [token for text in texts for token in _cut_angles(pattern, text)]
    words, tags = [token[WORD] for token in tokens], [token[TAG] for token in tokens]
    is_markup = any(tag[:1] == "/" and tag[1:] in tags for tag in set(tags) - {"/"}) or len(set(tags)) < 2
    return pattern if is_mostly(tags, 0.85) and is_tag_column(tags, words) and not is_markup else None


def _fields(texts: list[str], surely: bool) -> tuple[str, int] | None:
    """The separator, and how many fields follow the word. An underscore may be part of a tag."""
    tokens = [token for text in texts for token in text.split()]
    for separator in "|/\\":
        counts = Counter(token.count(separator) for token in tokens if token[0] != separator)
        count = max(counts, key=counts.__getitem__, default=0)
        if count < 2 or counts[count] <= max(0.8 * len(tokens), _FEWEST_FOR_A_RULE):
            continue
        rows = [token.split(separator) for token in tokens if token.count(separator) == count]
        words, *columns = zip(*rows, strict=True)
        if is_mostly("/" in word or "\\" in word for word in words):
            continue  # word/TAG|Case=Nom|Number=Sing
        tags = [cells for cells in columns if is_tag_column(cells, words)]
        is_clear = any(is_mostly(map(is_capitals, cells)) or cells is columns[-1] for cells in tags)
        if not surely or is_clear or (tags and any(holds_lemmas(cells, words) for cells in columns)):
            return separator, count
    return None


def read(source: Source, format: str) -> Iterator[Sentence]:
    texts = _texts(source)
    if format == "angle":
        separator, cut = "<", partial(_cut_angles, _angle_pattern(texts) or _TAG_LAST)
    else:
        separator, count = _fields(texts, surely=False) or ("|", 2)
        cut = partial(_cut_fields, separator, count)

    def record(passage: inline.Passage) -> Record:
        numbers, tokens = [], []
        for number, items in groupby(zip(passage.numbers, passage.tokens, strict=True), lambda item: item[0]):
            for token in cut(" ".join(item for _, item in items)):
                if format == "fields" and len(token) > 1 and separator in token[WORD]:
                    source.flaw(GLUED, number, separator.join(token.values()))
                numbers.append(number)
                tokens.append(token)
        return Record.of(numbers, tokens, with_id(passage.id))

    dialect = inline.Dialect(source.sample, separator, lambda text: [token[WORD] for token in cut(text)])
    return as_sentences(source, format, map(record, inline.passages(source, dialect)))
