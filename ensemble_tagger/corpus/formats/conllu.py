"""CoNLL-U and CoNLL-X."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress, count
from operator import not_
from unicodedata import normalize

from ensemble_tagger.corpus.detect.shapes import is_mostly
from ensemble_tagger.corpus.flaws import excerpt
from ensemble_tagger.corpus.formats import misc
from ensemble_tagger.corpus.formats.cells import NO_VALUE, cells_from_values, checked, values_from_cells
from ensemble_tagger.corpus.layers import (
    CONLL_LAYERS,
    TAG,
    TAG_WITH_FEATURES,
    Values,
    proper_layer,
    split_features,
)
from ensemble_tagger.corpus.sentence import ID_COMMENT, Origin, Sentence
from ensemble_tagger.corpus.source import Source
from ensemble_tagger.errors import ConfigError, unknown_name
from ensemble_tagger.language.plugin.tagset import UPOS as UNIVERSAL_TAGS
from ensemble_tagger.language.segment.written import WrittenWords

ID, FORM, LEMMA, UPOS, XPOS, FEATS, HEAD, DEPREL, DEPS, MISC = range(10)
WIDTH = 10

_COLUMNS = dict(zip(CONLL_LAYERS[:-1], count(LEMMA)))  # MISC is shared by several layers
_LAYERS = {name: name for name in (*_COLUMNS, TAG_WITH_FEATURES, *misc.KEYS)}
_LAYERS |= {"cpostag": "upos", "postag": "xpos", **{str(at + 1): name for name, at in _COLUMNS.items()}}
_TYPED = {FORM: misc.TYPED_FORM, LEMMA: misc.TYPED_LEMMA}
_ID = re.compile(r"[0-9]{1,7}(?:[-.][0-9]{1,7})?")
_IDS = re.compile(rf"{_ID.pattern}(?:\t{_ID.pattern})*+")
_FIRST_IDS = [str(number) for number in range(1, 1000)]
_is_id_or_text = re.compile(r"(?:sent_id|text)\s*=").match


def recognise(source: Source) -> str | None:
    rows = [line.split("\t") for line in source.head if not line.startswith("#")]
    words = [row for row in rows if len(row) >= WIDTH and _ID.fullmatch(row[ID])]
    if 2 * len(words) <= len(rows):
        return None
    universal = (
        ".conllu" in source.name
        or len(rows) < len(source.head)
        or all(row[XPOS] == NO_VALUE for row in words)
        or is_mostly(row[UPOS] in UNIVERSAL_TAGS or row[UPOS] == NO_VALUE for row in words)
    )
    return "conllu" if universal else "conllx"


def layer_named(column: str) -> str:
    if column.lower() not in _LAYERS:
        raise ConfigError(unknown_name("CoNLL column", column, _LAYERS))
    return _LAYERS[column.lower()]


def holds(layer: str, format: str) -> bool:
    is_universal = format == "conllu" and misc.holds(layer)
    return is_universal or layer in (*CONLL_LAYERS[:-2], TAG_WITH_FEATURES)


def _layout(source: Source, format: str) -> tuple[dict[str, int], str]:
    """The columns to read, and the layer that holds the tags."""
    lines = (line for line in source.sample if not line.startswith("#"))
    rows = [row for line in lines if len(row := line.split("\t")) == WIDTH]
    tags = {name: values_from_cells([row[_COLUMNS[name]] for row in rows]) for name in ("upos", "xpos")}
    columns = dict(_COLUMNS)
    if format == "conllx" and tags["upos"] == tags["xpos"] and proper_layer(tags["upos"]) == "xpos":
        del columns["upos"]  # a corpus without coarse tags repeats its fine ones
    if source.column is not None:
        return _COLUMNS, layer_named(source.column)
    usual = "upos" if format == "conllu" else "xpos"
    if source.for_tagging:  # an empty column is then the one to fill
        return columns, usual
    filled = [name for name in (usual, *tags) if any(tags[name])]
    filled += [name for name, key in misc.KEYS.items() if any(f"{key}=" in row[MISC] for row in rows[:1])]
    return columns, next(iter(filled), usual)


def read(source: Source, format: str) -> Iterator[Sentence]:
    columns, tag_layer = _layout(source, format)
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
        remarks = list(map(str.rstrip, cells[MISC::WIDTH]))
        glued += [index for index, cell in enumerate(remarks) if misc.NO_SPACE in cell]
        glued.sort()
        words = WrittenWords(misc.as_typed(remarks, misc.TYPED_FORM, cells[FORM::WIDTH]), multiword, glued)
        cells[LEMMA::WIDTH] = misc.as_typed(remarks, misc.TYPED_LEMMA, cells[LEMMA::WIDTH])
        if not all(words):
            raise source.error(numbers[words.index("")], "the word's column is empty")
        layers = {
            name: values_from_cells(column)
            for name, index in columns.items()
            if (column := cells[index::WIDTH]).count(NO_VALUE) < len(column)
        }
        sentence = Sentence(
            words,
            layers=layers | misc.read(remarks),
            tag_layer="upos" if tag_layer == TAG_WITH_FEATURES else tag_layer,
            comments=[line[1:].strip() for line in lines[:start]],
            markup=misc.read_markup(remarks),
            origin=Origin(source.name, format, numbers, _Lines(lines, rows)),
        )
        if tag_layer == TAG_WITH_FEATURES:
            sentence.layers[tag_layer], sentence.tag_layer = sentence.layer(tag_layer) or (), tag_layer
            sentence.layers.pop("feats", None)
            del sentence.layers["upos"]
        yield sentence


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
            if misc.NO_SPACE in row[MISC]:
                glued.append(end - 1)
    cells[:after] = kept
    return word_rows, multiword, glued


def _placed(sentence: Sentence) -> tuple[dict[int, Values], dict[str, Values]]:
    """The layers that have a column, by its number, and those that go into MISC."""
    layers = dict(sentence.layers)
    if TAG_WITH_FEATURES in layers:
        layers |= split_features(layers.pop(TAG_WITH_FEATURES))
    return {_COLUMNS[name]: layers.pop(name) for name in _COLUMNS if name in layers}, layers


@dataclass(slots=True)
class _Lines:
    """A sentence's lines as read, which it can be written back into."""

    lines: list[str]
    rows: Sequence[int]

    def __call__(self, sentence: Sentence) -> str:
        lines = self.lines[:]
        if not self.rows:
            return "".join(lines)
        columns = list(zip(*(lines[row].split("\t", MISC) for row in self.rows), strict=True))
        own, others = _placed(sentence)
        old = list(map(str.rstrip, columns[MISC]))
        for index, values in {FORM: sentence.words, **own}.items():
            read = list(columns[index])
            read = misc.as_typed(old, _TYPED[index], read) if index in _TYPED else read
            if values != (read if index == FORM else values_from_cells(read)):
                is_tags = values is sentence.tags
                columns[index] = tuple(cells_from_values(sentence, values, refuse_blank_mark=is_tags))
        if (new := misc.write(old, others, sentence)) != old:
            endings = (whole[len(cell) :] for whole, cell in zip(columns[MISC], old, strict=True))
            columns[MISC] = tuple(map(str.__add__, new, endings))
        for row, line in zip(self.rows, map("\t".join, zip(*columns, strict=True)), strict=True):
            lines[row] = line
        return "".join(lines)


def write(sentence: Sentence, id: str, format: str) -> str:
    words = checked(sentence, sentence.words)
    size = len(words)
    columns = [[NO_VALUE] * size] * WIDTH
    columns[ID] = _FIRST_IDS[:size] if size <= len(_FIRST_IDS) else list(map(str, range(1, size + 1)))
    columns[FORM] = words
    own, others = _placed(sentence)
    if format == "conllx" and TAG in others:
        own = dict.fromkeys([UPOS, XPOS], others[TAG]) | own
    for index, values in own.items():
        columns[index] = cells_from_values(sentence, values, refuse_blank_mark=values is sentence.tags)
    if format == "conllx":
        columns[DEPS] = columns[MISC]  # which hold other things there
        return "\n".join(map("\t".join, zip(*columns, strict=True))) + "\n\n"

    written = words if isinstance(words, WrittenWords) else WrittenWords(words)
    glued = set(written.glued)
    inside = {index for start, end, _ in written.multiword for index in range(start, end)}
    spacing = [NO_VALUE] * size
    for index in glued - inside:
        spacing[index] = misc.NO_SPACE
    columns[MISC] = misc.write(spacing, others, sentence)
    misc.add_markup(columns[MISC], sentence.markup)
    for index, key in _TYPED.items():
        misc.add_typed(columns[MISC], key, columns[index])
    lines = list(map("\t".join, zip(*columns, strict=True)))
    for start, end, token in written.multiword:
        remark = misc.NO_SPACE if end - 1 in glued else NO_VALUE
        cells = [f"{start + 1}-{end}", *checked(sentence, [token]), *[NO_VALUE] * 7, remark]
        lines[start] = "\t".join(cells) + "\n" + lines[start]
    glued.update(index for index, cell in enumerate(columns[MISC]) if misc.NO_SPACE in cell)
    comments = [
        *(comment for comment in sentence.comments if not _is_id_or_text(comment)),
        ID_COMMENT + "_".join(id.replace("/", " ").split()),
        f"text = {sentence.text or _spell(written, glued)}",
    ]
    head = "".join(f"# {' '.join(comment.split())}\n" for comment in comments)
    return normalize("NFC", head + "\n".join(lines) + "\n\n")


def _spell(words: WrittenWords, glued: set[int]) -> str:
    """The text that the words were cut from."""
    tokens, spaces = list(words), [" "] * len(words)
    for index in glued:
        spaces[index] = ""
    for start, end, token in words.multiword:
        tokens[start:end] = [token] + [""] * (end - start - 1)
        spaces[start : end - 1] = [""] * (end - start - 1)
    return "".join(map(str.__add__, tokens, spaces))
