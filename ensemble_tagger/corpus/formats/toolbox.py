"""Interlinear texts from Toolbox and Shoebox, read at the level of words."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable, Iterator
from itertools import accumulate, pairwise

from ensemble_tagger import limits
from ensemble_tagger.corpus.detect.shapes import is_mostly, is_punctuation, words_and_marks
from ensemble_tagger.corpus.documents import ID, Structure
from ensemble_tagger.corpus.flaws import UNEVEN
from ensemble_tagger.corpus.formats.interlinear import BREAKS, is_affix, joined, with_punctuation_tagged
from ensemble_tagger.corpus.formats.records import WORD, Record, Token, as_sentences
from ensemble_tagger.corpus.layers import TAG
from ensemble_tagger.corpus.sentence import Sentence
from ensemble_tagger.corpus.source import Source

_FIELD = re.compile(r"\\(\S+)(.*)")
_MARKERS = {  # the likeliest first
    WORD: ("tx", "t", "wd", "w", "text"),
    TAG: ("ps", "p", "pos"),
    "morphemes": ("mb", "m", "mo", "mph"),
    "gloss": ("ge", "g", "gl", "gls"),
    "lemma": ("lx", "lem", "lemma"),
    "translation": ("ft", "f", "fte", "tr"),
}
# Toolbox lines its columns up by bytes or, in later versions, by characters, with or without accents.
_WIDTHS: tuple[Callable[[str], int], ...] = (
    lambda text: len(text.encode()),
    len,
    lambda text: sum(unicodedata.category(character) != "Mn" for character in text),
)

Groups = list[list[int]]  # for each word, the indices of its items on another line


def _markers(source: Source) -> dict[str, str]:
    """What each marker of this file holds."""
    used = {field[1] for line in source.sample if (field := _FIELD.match(line))}
    found = {name: [marker for marker in markers if marker in used] for name, markers in _MARKERS.items()}
    if source.column and (chosen := source.column.removeprefix("\\")) in used:
        found[source.column] = [chosen]
    return {markers[0]: name for name, markers in found.items() if markers}


def recognise(source: Source) -> str | None:
    if not is_mostly((re.match(r"\\\w+(?:\s|$)", line) for line in source.head), 0.3):
        return None
    return "toolbox" if WORD in _markers(source).values() else None


def _by_hyphens(items: list[str]) -> Groups:
    groups: Groups = []
    for index, (before, item) in enumerate(pairwise(["", *items])):
        if not groups or not (before.endswith(BREAKS) or item.startswith(BREAKS)):
            groups.append([])
        groups[-1].append(index)
    return groups


def _by_columns(text: str, line: str, width: Callable[[str], int]) -> Groups | None:
    """The items that stand under each word, provided that the first of them starts where the word does."""

    def starts(line: str) -> list[int]:
        return list(accumulate(map(width, re.findall(r"^\s*+|\S++\s*+", line))))[:-1]

    words = starts(text)
    groups: Groups = [[] for _ in words]
    for index, start in enumerate(starts(line)):
        at = bisect_right(words, start) - 1
        if at < 0 or (not groups[at] and start != words[at]):
            return None
        groups[at].append(index)
    return groups


def _aligned(text: str, line: str, morphemes: list[str]) -> Groups | None:
    words, items = text.split(), line.split()
    spoken = [index for index, word in enumerate(words) if not is_punctuation(word)]
    groups = _by_hyphens(morphemes if len(morphemes) == len(items) else items)
    found = [each for width in _WIDTHS if (each := _by_columns(text, line, width))]
    if found and ("  " in text.strip() or len(groups) not in (len(words), len(spoken))):
        return max(found, key=lambda groups: sum(map(bool, groups)))
    if len(groups) == len(spoken):
        of_word = dict(zip(spoken, groups, strict=True))
        return [of_word.get(index, []) for index in range(len(words))]
    singles = [[index] for index in range(len(items))]
    return next((each for each in (groups, singles) if len(each) == len(words)), None)


def _tokens(source: Source, number: int, lines: dict[str, str]) -> list[Token]:
    """The words of one line of text, with what the lines under it say of them."""
    text, morphemes = lines[WORD], lines.get("morphemes", "").split()
    fields: list[Token] = [{} for _ in text.split()]
    for name, line in lines.items():
        if name == WORD or not (items := line.split()):
            continue
        if (groups := _aligned(text, line, morphemes)) is None:
            source.flaw(UNEVEN, number, text.strip())
        shapes = morphemes if len(morphemes) == len(items) else items
        for token, group in zip(fields, groups or (), strict=False):
            if group and name not in ("morphemes", "gloss"):  # a word has the tag and lemma of its stem
                group = [min(group, key=lambda index: is_affix(shapes[index]) or is_affix(items[index]))]
            value = joined([items[index] for index in group])
            token[name] = value if value.strip("*") else ""  # stars stand for what the lexicon lacked
    tokens: list[Token] = []
    for token, written in zip(fields, text.split(), strict=True):
        pieces = words_and_marks(written)
        word = next((piece for piece in pieces if not is_punctuation(piece)), pieces[0])
        tokens += (token | {WORD: piece} if piece is word else {WORD: piece} for piece in pieces)
    return tokens


def _fields(source: Source) -> Iterator[tuple[int, str, str]]:
    """Each field's line, marker and text. A line without a marker goes on with the field above."""
    first, marker, texts = 0, "", [""]
    for number, line in enumerate(source.lines(), 1):
        if field := _FIELD.match(line.rstrip("\r\n")):
            yield first, marker, " ".join(texts)
            first, marker, texts = number, field[1], [field[2][1:]]
        elif line.strip():
            texts.append(line.strip())
        if len(texts) > limits.MAX_SENTENCE_LINES:
            raise source.endless_sentence(first)
    yield first, marker, " ".join(texts)
    yield first, "ref", ""


def _records(source: Source) -> Iterator[Record]:
    """A sentence runs from one \\ref to the next, or in a file without those, to its translation."""
    names = _markers(source)
    tags = source.column if source.column and source.column not in _MARKERS else TAG
    has_references = any(line.startswith("\\ref") for line in source.head)
    has_ends = has_references or "translation" in names.values()
    bundles: list[tuple[int, dict[str, str]]] = []  # a long sentence is wrapped into several
    about = Structure()
    for number, marker, text in _fields(source):
        name, said = names.get(marker), " ".join(text.split())
        is_next = name == WORD and not has_references and (not has_ends or "translation" in about.sentence)
        if bundles and (marker in ("ref", "id") or is_next):
            rows = [(line, token) for line, lines in bundles for token in _tokens(source, line, lines)]
            tokens = with_punctuation_tagged([token for _, token in rows], tags)
            yield Record.of([line for line, _ in rows], tokens, about.comments())
            bundles, about = [], Structure()
        if name == WORD:
            bundles.append((number, {WORD: text}))
        elif marker == "id":
            about.document = {ID: said}
        elif marker == "ref":
            about.sentence = {ID: said} if said else {}
        elif name == "translation" and said:
            about.sentence["translation"] = f"{about.sentence.get('translation', '')} {said}".strip()
        elif name and bundles:
            bundles[-1][1][name] = (
                f"{bundles[-1][1].get(name, '')} {text}" if name in bundles[-1][1] else text
            )


def read(source: Source, format: str) -> Iterator[Sentence]:
    return as_sentences(source, format, _records(source))
