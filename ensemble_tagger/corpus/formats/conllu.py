"""CoNLL-U and CoNLL-X."""

import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress, count
from operator import not_

from ensemble_tagger.corpus.detect.shapes import is_mostly
from ensemble_tagger.corpus.flaws import excerpt
from ensemble_tagger.corpus.formats.cells import NO_VALUE, cells_from_tags, checked, tags_from_cells
from ensemble_tagger.corpus.sentence import Origin, Sentence
from ensemble_tagger.corpus.source import Source
from ensemble_tagger.errors import ConfigError, unknown_name
from ensemble_tagger.language.segment.written import WrittenWords

ID, FORM, LEMMA, UPOS, XPOS, FEATS, HEAD, DEPREL, DEPS, MISC = range(10)
WIDTH = 10
UPOS_AND_FEATS = -1

_COLUMNS = {"upos": UPOS, "xpos": XPOS, "upos+feats": UPOS_AND_FEATS, "feats": FEATS, "lemma": LEMMA}
_COLUMNS |= {"deprel": DEPREL, "cpostag": UPOS, "postag": XPOS}
_COLUMNS |= {str(index + 1): index for index in range(LEMMA, MISC)}
_UNIVERSAL_TAGS = {"ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM", "PART", "PRON"}
_UNIVERSAL_TAGS |= {"PROPN", "PUNCT", "SCONJ", "SYM", "VERB", "X"}
_ID = re.compile(r"[0-9]{1,7}(?:[-.][0-9]{1,7})?")
_IDS = re.compile(rf"{_ID.pattern}(?:\t{_ID.pattern})*+")
_FIRST_IDS = [str(number) for number in range(1, 1000)]
_HEADS = {str(number): number for number in range(1000)}
_CHUNK = re.compile(r"(?:^|\|)Chunk=([^|\r\n]+)")


def recognise(source: Source) -> str | None:
    rows = [line.split("\t") for line in source.head if not line.startswith("#")]
    words = [row for row in rows if len(row) >= WIDTH and _ID.fullmatch(row[ID])]
    if 2 * len(words) <= len(rows):
        return None
    universal = (
        ".conllu" in source.name
        or len(rows) < len(source.head)
        or all(row[XPOS] == NO_VALUE for row in words)
        or is_mostly(row[UPOS] in _UNIVERSAL_TAGS or row[UPOS] == NO_VALUE for row in words)
    )
    return "conllu" if universal else "conllx"


def column_index(column: str | None, format: str) -> int:
    if column is None:
        return UPOS if format == "conllu" else XPOS
    if column.lower() not in _COLUMNS:
        raise ConfigError(unknown_name("CoNLL column", column, _COLUMNS))
    return _COLUMNS[column.lower()]


def _tag_column(source: Source, format: str) -> int:
    column = column_index(source.column, format)
    if source.column is not None or source.for_tagging:  # an empty column is then the one to fill
        return column

    def is_filled(index: int) -> bool:
        rows = (line.split("\t") for line in source.sample if not line.startswith("#"))
        return any(len(row) == WIDTH and row[index] not in (NO_VALUE, "") for row in rows)

    return next(filter(is_filled, (column, UPOS, XPOS)), column)


def read(source: Source, format: str) -> Iterator[Sentence]:
    column = _tag_column(source, format)
    for first, lines in source.paragraphs():
        start, end = 0, len(lines) - lines[-1].isspace()
        while start < end and lines[start].startswith("#"):
            start += 1
        # One split per sentence, then a slice per column, is several times faster than a split per line.
        cells = "\t".join(lines[start:end]).split("\t")
        rows: Sequence[int] = range(start, end)
        numbers: Sequence[int] = range(first + start, first + end)
        multiword: list[tuple[int, int, str]] = []
        glued: list[int] = []
        if len(cells) != WIDTH * len(rows) or cells[ID::WIDTH] != _FIRST_IDS[: len(rows)]:
            if len(cells) != WIDTH * len(rows) or not _IDS.fullmatch("\t".join(cells[ID::WIDTH])):
                rows, cells = _split_line_by_line(source, first, lines)
            rows, multiword, glued = _remove_non_words(rows, cells)
            numbers = [first + row for row in rows]
            if "1" in (later_ids := cells[WIDTH::WIDTH]):
                line = numbers[later_ids.index("1") + 1]
                raise source.error(line, "a new sentence starts with no blank line before it")
        misc = cells[MISC::WIDTH]
        glued += [index for index, cell in enumerate(misc) if "SpaceAfter=No" in cell]
        glued.sort()
        words = WrittenWords(cells[FORM::WIDTH], multiword, glued)
        if not all(words):
            raise source.error(numbers[words.index("")], "the word's column is empty")
        heads = _read_heads(cells[HEAD::WIDTH])
        chunks = None
        if "Chunk=" in "".join(misc):
            chunks = [found[1] if found else "O" for found in map(_CHUNK.search, misc)]
        relations = list(map(sys.intern, cells[DEPREL::WIDTH])) if heads else None
        as_read = _Lines(lines, rows, column, words[:], heads and heads[:], relations and relations[:])
        tags = tags_from_cells(_read_tag_cells(cells, column))
        yield Sentence(
            words, tags, chunks, heads, relations, origin=Origin(source.name, format, numbers, as_read)
        )


def _split_line_by_line(source: Source, first: int, lines: list[str]) -> tuple[list[int], list[str]]:
    """Pass over comments among the words and tabs at the ends of lines, or find the line that is wrong."""
    rows = [index for index, line in enumerate(lines) if not (line.startswith("#") or line.isspace())]
    cells: list[str] = []
    for index in rows:
        row = lines[index].split("\t")
        if len(row) < WIDTH or "".join(row[WIDTH:]).strip():
            found = f"{len(row)} tab-separated columns, not {WIDTH}"
            raise source.error(first + index, f"{found}, in {excerpt(lines[index])}")
        if not _ID.fullmatch(row[ID]):
            raise source.error(first + index, f"{excerpt(row[ID])} is not a word's number")
        cells += row[:WIDTH]
    return rows, cells


def _remove_non_words(
    rows: Sequence[int], cells: list[str]
) -> tuple[list[int], list[tuple[int, int, str]], list[int]]:
    """Take ranges and empty nodes out of `cells`; give the words' rows, and the ranges and their spacing."""
    is_word = list(map(str.isdigit, cells[ID::WIDTH]))
    word_rows = list(compress(rows, is_word))
    kept: list[str] = []
    multiword, glued = [], []
    after = 0
    for index in compress(count(), map(not_, is_word)):
        kept += cells[after : index * WIDTH]
        after = (index + 1) * WIDTH
        row = cells[index * WIDTH : after]
        low, _, high = row[ID].partition("-")
        start = len(kept) // WIDTH
        if high and start < (end := start + int(high) - int(low) + 1) <= len(word_rows):
            multiword.append((start, end, row[FORM]))
            if "SpaceAfter=No" in row[MISC]:
                glued.append(end - 1)
    cells[:after] = kept
    return word_rows, multiword, glued


def _read_heads(cells: list[str]) -> list[int] | None:
    try:
        return list(map(_HEADS.__getitem__ if len(cells) < len(_HEADS) else int, cells)) or None
    except (KeyError, ValueError):
        return None


def _read_tag_cells(cells: list[str], column: int) -> list[str]:
    if column != UPOS_AND_FEATS:
        return cells[column::WIDTH]
    pairs = zip(cells[UPOS::WIDTH], cells[FEATS::WIDTH], strict=True)
    return [upos if NO_VALUE in (upos, feats) else f"{upos}|{feats}" for upos, feats in pairs]


def _tag_cells(sentence: Sentence, column: int) -> dict[int, list[str]]:
    tags = cells_from_tags(sentence)
    if column != UPOS_AND_FEATS:
        return {column: tags}
    parts = [tag.partition("|") for tag in tags]
    return {UPOS: [part[0] for part in parts], FEATS: [part[2] or NO_VALUE for part in parts]}


def _tree_cells(sentence: Sentence) -> dict[int, list[str]]:
    cells = {HEAD: list(map(str, sentence.heads))} if sentence.heads else {}
    return cells | ({DEPREL: checked(sentence, sentence.relations)} if sentence.relations else {})


def _with_marks(misc: list[str], sentence: Sentence) -> list[str]:
    """Put chunks, confidences and unknown-word marks into the MISC cells, in place of older ones."""
    marks: dict[str, Sequence[str]] = {}
    if sentence.chunks:
        marks["Chunk"] = checked(sentence, sentence.chunks)
    if sentence.confidences is not None:
        marks["Confidence"] = sentence.mark_columns()["confidence"]
    if sentence.unknown is not None:
        marks["Unknown"] = ["Yes" if unknown else "" for unknown in sentence.unknown]
    marked = []
    for index, cell in enumerate(misc):
        text = cell.rstrip("\r\n")
        items = {item.partition("=")[0]: item for item in text.split("|")}
        items |= {key: values[index] and f"{key}={values[index]}" for key, values in marks.items()}
        kept = "|".join(item for item in items.values() if item not in ("", NO_VALUE))
        marked.append((kept or NO_VALUE) + cell[len(text) :])
    return marked


def _has_marks(sentence: Sentence) -> bool:
    return bool(sentence.chunks) or sentence.confidences is not None or sentence.unknown is not None


@dataclass(slots=True)
class _Lines:
    """A sentence's lines as read, which it can be written back into."""

    lines: list[str]
    rows: Sequence[int]
    column: int
    words: list[str]
    heads: list[int] | None
    relations: list[str] | None

    def __call__(self, sentence: Sentence) -> str:
        lines = self.lines[:]
        changes = {} if sentence.words == self.words else {FORM: checked(sentence, sentence.words)}
        if sentence.heads != self.heads or sentence.relations != self.relations:
            changes |= _tree_cells(sentence)
        if _has_marks(sentence):
            changes[MISC] = _with_marks([lines[row].split("\t")[MISC] for row in self.rows], sentence)
        for column, values in (changes | _tag_cells(sentence, self.column)).items():
            for row, value in zip(self.rows, values, strict=True):
                cells = lines[row].split("\t", column + 1)
                cells[column] = value
                lines[row] = "\t".join(cells)
        return "".join(lines)


def write(sentence: Sentence, number: int, column: str | None, format: str) -> str:
    words = checked(sentence, sentence.words)
    size = len(words)
    columns = [[NO_VALUE] * size] * WIDTH
    columns[ID] = _FIRST_IDS[:size] if size <= len(_FIRST_IDS) else list(map(str, range(1, size + 1)))
    columns[FORM] = words
    changes = _tree_cells(sentence) | _tag_cells(sentence, column_index(column, format))
    for index, values in changes.items():
        columns[index] = values
    if format == "conllx":
        columns[UPOS] = changes.get(UPOS) or columns[XPOS]
        return "\n".join(map("\t".join, zip(*columns, strict=True))) + "\n\n"

    written = words if isinstance(words, WrittenWords) else WrittenWords(words)
    glued = set(written.glued)
    inside = {index for start, end, _ in written.multiword for index in range(start, end)}
    misc = columns[MISC] = [NO_VALUE] * size
    for index in glued - inside:
        misc[index] = "SpaceAfter=No"
    if _has_marks(sentence):
        columns[MISC] = _with_marks(misc, sentence)
    lines = list(map("\t".join, zip(*columns, strict=True)))
    for start, end, token in written.multiword:
        spacing = "SpaceAfter=No" if end - 1 in glued else NO_VALUE
        cells = [f"{start + 1}-{end}", *checked(sentence, [token]), *[NO_VALUE] * 7, spacing]
        lines[start] = "\t".join(cells) + "\n" + lines[start]
    text = " ".join((sentence.text or _spell(written)).split())
    return f"# sent_id = {number}\n# text = {text}\n" + "\n".join(lines) + "\n\n"


def _spell(words: WrittenWords) -> str:
    """The text that the words were cut from."""
    tokens, spaces = list(words), [" "] * len(words)
    for index in words.glued:
        spaces[index] = ""
    for start, end, token in words.multiword:
        tokens[start:end] = [token] + [""] * (end - start - 1)
        spaces[start : end - 1] = [""] * (end - start - 1)
    return "".join(map(str.__add__, tokens, spaces))
