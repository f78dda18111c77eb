"""Running text whose tokens are `word/TAG`, `word_TAG`, `word\\TAG` or `word|TAG`."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from ensemble_tagger import limits
from ensemble_tagger.corpus.detect import shapes
from ensemble_tagger.corpus.detect.names import unnamed_layer
from ensemble_tagger.corpus.detect.shapes import is_mostly
from ensemble_tagger.corpus.flaws import GLUED, WRAPPED
from ensemble_tagger.corpus.formats.cells import BREAKS_TOKEN, cannot_hold, checked
from ensemble_tagger.corpus.sentence import Origin, Sentence, with_id
from ensemble_tagger.corpus.source import Source

SEPARATORS = {"slash": "/", "underscore": "_", "backslash": "\\", "pipe": "|"}

_OPENING = re.compile(rf"(?:\s*(?:{shapes.ELEMENT})(?![/_\\|]))*")  # <s>/X is a token
_CLOSING = re.compile(r"</(?i:sentence|s)>\s*$")
_OPENS_SENTENCE = re.compile(r"<(?i:sentence|s)[\s>]")
_ELEMENT_ID = re.compile(r"""<(?i:sentence|s)\s[^>]*?\bid\s*=\s*['"]?([^'">\s]+)""")
_TAG_PART = re.compile(r"[A-Za-z][A-Za-z0-9]*")
_TOKEN = re.compile(r"[^\s\ufeff]\S*")
# The parts of a compound, as in rice/n|field/n, are words.
_SLASHED_TOKEN = re.compile(r"(?!(?<=\w)\|)(?:[^\s\ufeff/]++/[A-Za-z_]++(?=\|[^\s/=]++/)|[^\s\ufeff]\S*)")
_MOST_TAG_PARTS = 5
_LONGEST_TAG = 20


def _frame(line: str) -> tuple[int, int]:
    """Where a line's text lies between its markup."""
    if "<" not in line:
        return 0, len(line)
    opening = _OPENING.match(line)
    start = opening.end() if opening else 0
    closing = _CLOSING.search(line, start)
    return start, closing.start() if closing else len(line)


def texts_of(lines: list[str]) -> list[str]:
    """The lines that are not comments, without their markup."""
    return [line[slice(*_frame(line))] for line in lines if not line.startswith("# ")]


def _has_id_cell(text: str, separator: str) -> bool:
    first, tab, rest = text.partition("\t")
    return (
        bool(tab)
        and len(first.split()) == 1
        and not _is_tagged(first, separator)
        and "\t" not in rest.strip()
    )


def _is_id(token: str, separator: str) -> bool:
    return any(map(str.isdigit, token)) and not _is_tagged(token, separator)


def _is_tagged(token: str, separator: str) -> bool:
    return separator in token and not token.rpartition(separator)[2].isdigit()


def _longer_tags(word: str, tag: str) -> Iterator[tuple[str, str]]:
    """The other ways to read `word_tag`, each moving one more part of the word into the tag."""
    for _round in range(_MOST_TAG_PARTS - 1):
        word, _, part = word.rpartition("_")
        if not (word and tag and _TAG_PART.fullmatch(part) and part.isupper() == tag.isupper()):
            return
        tag = f"{part}_{tag}"
        yield word, tag


def _compound_tags(types: set[str]) -> set[str]:
    """The tags that hold underscores: endings that several words share, or the rule in this file."""
    support: Counter[str] = Counter()
    for token in types:
        word, _, tag = token.rpartition("_")
        support.update([tag, *(longer for _, longer in _longer_tags(word, tag))])
    usual = 5 * sum(count for tag, count in support.items() if tag.count("_") == 1) > len(types)
    categories = {tag.partition("_")[0] for tag, count in support.items() if "_" in tag and count > 2}

    def is_tag(tag: str, count: int) -> bool:
        category, _, shorter = tag.partition("_")
        if usual and category in categories:
            return True
        return tag.isupper() and (count > 2 or (usual and 2 * count > support[shorter]))

    return {tag for tag, count in support.items() if "_" in tag and is_tag(tag, count)}


class Dialect:
    """How one file writes its tokens and lines, decided from its sample.

    `words` finds the words in text whose tokens are more than a word, the separator and a tag.
    """

    def __init__(
        self, lines: list[str], separator: str, words: Callable[[str], list[str]] | None = None
    ) -> None:
        self.separator, self._words = separator, words
        self.token = _SLASHED_TOKEN if separator == "/" and any("|" in line for line in lines) else _TOKEN
        texts = [line[slice(*_frame(line))] for line in lines]
        tagged = [text for text in texts if separator in text]
        self.ids_end_in_tab = is_mostly(
            _has_id_cell(text, separator) and _is_id(text.partition("\t")[0], separator) for text in tagged
        )
        self.ids_are_bare = is_mostly((_is_id(text.split(None, 1)[0], separator) for text in tagged), 0.9)
        self.rows = [self.tokens(text, 0, len(text))[1] for text in texts]
        types = {token for row in self.rows for token in row}
        self.compound_tags = _compound_tags(types) if separator == "_" else set()
        endings = [token.rpartition(separator)[2] for token in types if separator in token]
        self.named_tags = is_mostly((tag.isascii() and not tag.isdigit() for tag in endings), 0.7)
        self.tags = {tag for token in types if (tag := self.split(token)[1]) and len(tag) > 1}

    def tokens(self, line: str, start: int, end: int) -> tuple[int, list[str]]:
        """Where the tokens start, past any id, and the tokens."""
        if self.ids_end_in_tab and _has_id_cell(line[start:end], self.separator):
            start = line.index("\t", start)
        elif self.ids_are_bare and (first := _TOKEN.search(line, start, end)):
            start = first.end() if _is_id(first[0], self.separator) else start
        return start, self.token.findall(line, start, end)

    def split(self, token: str) -> tuple[str, str | None]:
        word, _, tag = token.rpartition(self.separator)
        if not word or (self.named_tags and (tag.isdigit() or (tag[:1].isalnum() and not tag[0].isascii()))):
            return token, None  # the separator, if any, belongs to an untagged word such as 1/2
        if self.compound_tags and "_" in word:
            readings = [pair for pair in _longer_tags(word, tag) if pair[1] in self.compound_tags]
            word, tag = readings[-1] if readings else (word, tag)
        return word, tag or None

    def is_glued(self, word: str) -> bool:
        """Whether a tag of this file stands inside the word, with another word after it."""
        before, _, rest = word.partition(self.separator)
        sizes = range(2, min(len(rest), _LONGEST_TAG))
        return bool(before) and any(rest[:size] in self.tags and not rest[size].isupper() for size in sizes)

    def is_preamble(self, line: str, before_text: bool) -> bool:
        """Whether a line is a comment, or a header row above the ids."""
        if line.startswith("# ") and not is_mostly(self.separator in token for token in line.split()):
            return True
        has_ids = self.ids_end_in_tab or self.ids_are_bare
        return before_text and has_ids and not any(self.split(token)[1] for token in line.split()[1:])

    def is_finished(self, tokens: list[str]) -> bool:
        if self._words:
            return shapes.ends_sentence(self._words(" ".join(tokens[-6:])))
        return shapes.ends_sentence([self.split(token)[0] for token in tokens[-3:]])

    def wraps(self, lines: list[str]) -> bool:
        """Whether a line that does not end in a full stop runs on into the next."""
        if self.ids_end_in_tab or self.ids_are_bare:
            return False
        rows = [*self.rows, []]
        inner = [index for index, (row, after) in enumerate(pairwise(rows)) if row and after]
        unfinished = [index for index in inner if not self.is_finished(rows[index])]
        last = [self.is_finished(row) for row, after in pairwise(rows) if row and not after]
        if not (is_mostly(last, 0.8) and 2 * len(unfinished) > len(inner)):
            return False
        is_column = len(inner) > 1 and all(len(row) <= 1 for row in rows)
        return len(last) > 1 or is_column or all(lines[index + 1][0].isspace() for index in unfinished)


def recognise(source: Source, surely: bool) -> str | None:
    return format_of(texts_of(source.head), surely)


def format_of(texts: list[str], surely: bool) -> str | None:
    """If `surely`, nearly every token must bear something like a tag: prose holds slashes too."""
    least, found = 0.85 if surely else 0.4, {}
    for format, separator in SEPARATORS.items():
        if not any(separator in text for text in texts):
            continue
        dialect = Dialect([text[:2_000] for text in texts[:200]], separator)
        tokens = [token for row in dialect.rows for token in row]
        pairs = [(word, tag) for word, tag in map(dialect.split, tokens) if tag]
        words, tags = [word for word, _ in pairs], [tag for _, tag in pairs]
        has_header = dialect.ids_end_in_tab or dialect.ids_are_bare
        share = len(pairs) / max(len(tokens) - has_header * 2, len(pairs), 1)
        if not is_mostly((dialect.split(row[0])[1] for row in dialect.rows if row), 0.2):
            continue  # a column of bare words, beside tags that hold the separator
        ends = (row[-1] for row in dialect.rows if len(row) > 2)
        has_tagged_stops = is_mostly(separator in end and dialect.is_finished([end]) for end in ends)
        if surely and (len(pairs) < 2 or not (has_tagged_stops or shapes.is_tag_column(tags, words))):
            continue
        # In ghar\N_NN both separators are in every token; the one listed first would cut the tag in two.
        share -= 0.3 * is_mostly(
            any(other in word for other in SEPARATORS.values() if other != separator) for word in words
        )
        if share > least:
            found[format] = share, len(pairs)
    return max(found, key=found.__getitem__, default=None)


class Passage(NamedTuple):
    """A sentence's lines. `spans` has the index of each line with tokens, and where they lie in it."""

    lines: list[str]
    spans: list[tuple[int, int, int]]
    tokens: list[str]
    numbers: list[int]

    @property
    def id(self) -> str:
        if not self.spans:
            return ""
        index, start, _ = self.spans[0]
        before = "".join(self.lines[:index]) + self.lines[index][:start]
        if element := _ELEMENT_ID.search(before):
            return element[1]
        return "" if "<" in before else before.rpartition("\n")[2].strip("\ufeff \t\r")


def read(source: Source, format: str) -> Iterator[Sentence]:
    dialect = Dialect(source.sample, SEPARATORS[format])
    layer = unnamed_layer([tag for row in dialect.rows[:500] for _, tag in map(dialect.split, row) if tag])
    for passage in passages(source, dialect):
        pairs = list(map(dialect.split, passage.tokens))
        for (word, _), token, number in zip(pairs, passage.tokens, passage.numbers, strict=True):
            if dialect.separator in word and dialect.is_glued(word):
                source.flaw(GLUED, number, token)
        origin = Origin(source.name, format, passage.numbers, partial(_rewrite, passage, dialect, pairs))
        words, tags = [word for word, _ in pairs], [tag for _, tag in pairs]
        yield Sentence(words, tags, tag_layer=layer, comments=with_id(passage.id), origin=origin)


def passages(source: Source, dialect: Dialect) -> Iterator[Passage]:
    wraps = dialect.wraps(source.sample)
    lines, spans, tokens, numbers = taken = Passage([], [], [], [])
    in_element, before_text = False, True
    for number, line in enumerate(source.lines(), 1):
        start, end = _frame(line)
        opens = bool(start and _OPENS_SENTENCE.search(line, 0, start))
        if opens and tokens:  # the element before was never closed
            yield taken
            lines, spans, tokens, numbers = taken = Passage([], [], [], [])
        in_element = (in_element or opens) and not ("</" in line and _CLOSING.search(line))
        start, found = (0, []) if dialect.is_preamble(line, before_text) else dialect.tokens(line, start, end)
        if found:
            if tokens and not in_element and end == len(line):
                source.flaw(WRAPPED, number, line)
            spans.append((len(lines), start, end))
            tokens += found
            numbers += [number] * len(found)
            before_text = False
        lines.append(line)
        if len(lines) > limits.MAX_SENTENCE_LINES:
            raise source.endless_sentence(number - len(lines) + 1)
        if not in_element and not (wraps and found and not dialect.is_finished(tokens)):
            yield taken
            lines, spans, tokens, numbers = taken = Passage([], [], [], [])
    if lines:
        yield taken


def _join(sentence: Sentence, separator: str) -> list[str]:
    tags = [tag or "" for tag in sentence.tags]
    checked(sentence, [tag for tag in sentence.tags if tag is not None], BREAKS_TOKEN)
    if separator != "_" and separator in "".join(tags):
        tag = next(tag for tag in tags if separator in tag)
        raise cannot_hold(sentence, tag, f"it is a tag with {separator!r} in it")
    return list(map(separator.join, zip(sentence.words, tags, strict=True)))


def _rewrite(
    passage: Passage, dialect: Dialect, as_read: list[tuple[str, str | None]], sentence: Sentence
) -> str:
    new = zip(_join(sentence, dialect.separator), sentence.words, sentence.tags, as_read, strict=True)
    tokens = (None if (word, tag) == old else token for token, word, tag, old in new)
    lines = passage.lines[:]
    for index, start, end in passage.spans:
        line = lines[index]
        lines[index] = (
            line[:start] + dialect.token.sub(lambda old: next(tokens) or old[0], line[start:end]) + line[end:]
        )
    return "".join(lines)


def write(sentence: Sentence, id: str, format: str) -> str:
    checked(sentence, sentence.words, BREAKS_TOKEN)
    return " ".join(_join(sentence, SEPARATORS[format])) + "\n"
