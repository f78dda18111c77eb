"""CoNLL-U and CoNLL-X."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import compress, count, pairwise
from unicodedata import is_normalized, normalize

import numpy as np

from ensemble_tagger.corpus.detect.shapes import is_mostly
from ensemble_tagger.corpus.elements import Markup
from ensemble_tagger.corpus.flaws import excerpt
from ensemble_tagger.corpus.formats import misc
from ensemble_tagger.corpus.formats.cells import NO_VALUE, cells_from_values, checked, values_from_cells
from ensemble_tagger.corpus.grid import Grid, GridLayer, Lines, Numbers, rows_as_text
from ensemble_tagger.corpus.layers import (
    CONLL_LAYERS,
    TAG,
    TAG_WITH_FEATURES,
    Values,
    proper_layer,
    split_features,
)
from ensemble_tagger.corpus.passage import Parts, Passage, is_changed, parts_of
from ensemble_tagger.corpus.sentence import ID_COMMENT, Origin, Sentence
from ensemble_tagger.corpus.source import Source
from ensemble_tagger.errors import ConfigError, unknown_name
from ensemble_tagger.files import lines_of
from ensemble_tagger.language.plugin.tagset import UPOS as UNIVERSAL_TAGS
from ensemble_tagger.language.segment.written import WrittenWords

ID, FORM, LEMMA, UPOS, XPOS, FEATS, HEAD, DEPREL, DEPS, MISC = range(10)
WIDTH = 10

_COLUMNS = dict(zip(CONLL_LAYERS[:-1], count(LEMMA)))  # MISC is shared by several layers
_LAYERS = {name: name for name in (*_COLUMNS, TAG_WITH_FEATURES, *misc.KEYS)}
_LAYERS |= {"cpostag": "upos", "postag": "xpos", **{str(at + 1): name for name, at in _COLUMNS.items()}}
_TYPED = {FORM: misc.TYPED_FORM, LEMMA: misc.TYPED_LEMMA}
_ID = re.compile(r"[0-9]{1,7}(?:[-.][0-9]{1,7})?")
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
    for lines in source.paragraphs("\t"):
        passage = _passage(source, format, lines, columns)
        if tag_layer == TAG_WITH_FEATURES:
            passage.layers[tag_layer] = passage.layer(tag_layer) or ()
            del passage.layers["upos"], passage.layers["feats"]
        passage.layers.setdefault(tag_layer, [None] * len(passage.words))
        passage.tag_layer = tag_layer
        yield passage


def _passage(source: Source, format: str, lines: Lines, columns: dict[str, int]) -> Passage:
    grid, others = _rows(source, lines)
    bounds = grid.rows.searchsorted(lines.paragraphs)
    remarks = grid.cells(MISC)
    distinct = set(remarks)
    if any(cell != cell.rstrip() for cell in distinct):
        distinct = set(remarks := list(map(str.rstrip, remarks)))
    forms = grid.cells(FORM)
    if not all(forms):
        raise source.error(lines.first + grid.rows[forms.index("")], "the word's column is empty")
    read: dict[int, Values] = {index: GridLayer(grid, index) for index in _COLUMNS.values()}
    if any(key in "".join(distinct) for key in _TYPED.values()):
        forms = misc.as_typed(remarks, misc.TYPED_FORM, forms)
        read[LEMMA] = values_from_cells(misc.as_typed(remarks, misc.TYPED_LEMMA, grid.cells(LEMMA)))

    multiword, glued = _multiword_tokens(grid, bounds, others)
    if spaceless := {cell for cell in distinct if misc.NO_SPACE in cell}:
        glued += compress(count(), map(spaceless.__contains__, remarks))
    read[FORM] = words = WrittenWords(forms, multiword, sorted(glued))
    parts = _Paragraphs(bounds.tolist(), source.name, format, grid, read, remarks)
    return Passage(
        words,
        parts,
        layers={name: read[index] for name, index in columns.items()} | parts.in_misc,
        tag_layer="xpos",  # one that it has, until `read` chooses
        origin=parts.origin(0, len(bounds) - 1),
    )


def _rows(source: Source, lines: Lines) -> tuple[Grid, Numbers]:
    """The words, and the lines of ranges and empty nodes."""
    rows = (~lines.are_blank & (lines.initials != ord("#"))).nonzero()[0]
    for row in rows[lines.widths[rows] != WIDTH].tolist():
        cells = lines.text(row).split("\t")
        if len(cells) < WIDTH or "".join(cells[WIDTH:]).strip():  # tabs at the end do no harm
            found = f"{len(cells)} tab-separated columns, not {WIDTH}"
            raise source.error(lines.first + row, f"{found}, in {excerpt(lines.text(row))}")
    starts, stops = Grid(lines, rows, WIDTH).spans(ID)
    sizes, digits = stops - starts, lines.bytes[starts] - np.uint8(ord("0"))
    is_word = (digits < 10) & (sizes <= 2) & (lines.bytes[stops - 1] - np.uint8(ord("0")) < 10)
    for at in (~is_word).nonzero()[0].tolist():
        if not _ID.fullmatch(id := lines.data[starts[at] : stops[at]].decode()):
            raise source.error(lines.first + rows[at], f"{excerpt(id)} is not a word's number")
        is_word[at] = id.isdigit()
    words, is_first = rows[is_word], ((sizes == 1) & (digits == 1))[is_word]
    openings = words.searchsorted(lines.paragraphs)
    is_first[openings[openings < len(words)]] = False
    if is_first.any():
        line = lines.first + words[is_first.argmax()]
        raise source.error(line, "a new sentence starts with no blank line before it")
    return Grid(lines, words, WIDTH), rows[~is_word]


def _multiword_tokens(
    grid: Grid, bounds: Numbers, others: Numbers
) -> tuple[list[tuple[int, int, str]], list[int]]:
    """The ranges among these other lines, and the last words of those that no space follows."""
    multiword, glued = [], []
    starts = grid.rows.searchsorted(others).tolist()
    limits = bounds[grid.lines.paragraphs.searchsorted(others, "right")].tolist()
    cells = map(Grid(grid.lines, others, WIDTH).cells, (ID, FORM, MISC))
    for start, limit, id, form, remark in zip(starts, limits, *cells, strict=True):
        low, _, high = id.partition("-")
        if high and start < (end := start + int(high) - int(low) + 1) <= limit:
            multiword.append((start, end, form))
            if misc.NO_SPACE in remark:
                glued.append(end - 1)
    return multiword, glued


@dataclass
class _Paragraphs(Parts):
    """Sentences as they were `read`, by column. They can be written back into their lines."""

    bounds: list[int]
    file: str
    format: str
    grid: Grid
    read: dict[int, Values]
    remarks: list[str]

    drops_blank_layers = True

    @cached_property
    def in_misc(self) -> dict[str, Values]:
        return misc.read(self.remarks)

    @cached_property
    def _has_typed_words(self) -> bool:
        return misc.TYPED_FORM in "".join(set(self.remarks))

    @cached_property
    def _has_marks(self) -> bool:
        return misc.has_marks("".join(set(self.remarks)))

    def comments(self) -> Sequence[Sequence[str]]:
        lines = self.grid.lines
        starts, others = (
            lines.paragraphs[:-1],
            np.append((lines.initials != ord("#")).nonzero()[0], len(lines)),
        )
        return [
            [line[1:].strip() for line in lines_of(lines.text(start, stop))] if start < stop else []
            for start, stop in zip(starts.tolist(), others[others.searchsorted(starts)].tolist(), strict=True)
        ]

    def markup(self) -> Mapping[int, Sequence[Markup]]:
        if not misc.has_markup("".join(set(self.remarks))):
            return {}
        found = (misc.read_markup(self.remarks[start:stop]) for start, stop in pairwise(self.bounds))
        return {number: markup for number, markup in enumerate(found) if markup}

    def origins(self) -> Iterable[Origin]:
        return (self.origin(number, number + 1) for number in range(len(self.bounds) - 1))

    def origin(self, first: int, end: int) -> Origin:
        """That of the sentences from `first` up to `end`."""
        numbers = self.grid.numbers(self.bounds[first], self.bounds[end])
        return Origin(self.file, self.format, numbers, partial(self._rewrite, first, end))

    def _rewrite(self, first: int, end: int, sentence: Sentence) -> bytes:
        rows = slice(self.bounds[first], self.bounds[end])
        own, others = _placed(sentence)
        changes: dict[int, list[str] | None] = {
            index: cells_from_values(sentence, values, refuse_blank_mark=values is sentence.tags)
            for index, values in {FORM: sentence.words, **own}.items()
            if is_changed(sentence, values, self.read[index], rows)
        }
        if (lemmas := changes.get(LEMMA)) and self._has_typed_words:  # the file is in NFC, and they are not
            changes[LEMMA] = misc.in_nfc([], None, lemmas)
        others = {name: values for name, values in others.items() if values is not self.in_misc.get(name)}
        has_marks = sentence.confidences or sentence.unknown or self._has_marks
        old = self.remarks[rows]
        if (others or has_marks) and (new := misc.write(old, others, sentence)) != old:
            padding = map(str.removeprefix, self.grid.cells(MISC, rows), old)
            changes[MISC] = list(map(str.__add__, new, padding))
        return self.grid.rewritten(changes, rows, slice(*self.grid.lines.paragraphs[[first, end]]))


def _placed(sentence: Sentence) -> tuple[dict[int, Values], dict[str, Values]]:
    """The layers that have a column, by its number, and those that go into MISC."""
    layers = dict(sentence.layers)
    if TAG_WITH_FEATURES in layers:
        layers |= split_features(layers.pop(TAG_WITH_FEATURES))
    return {_COLUMNS[name]: layers.pop(name) for name in _COLUMNS if name in layers}, layers


def write(sentence: Sentence, id: str, format: str) -> str:
    return write_all(sentence, [id], format)


def write_all(passage: Sentence, ids: Sequence[str], format: str) -> str:
    """A sentence or a passage, with an id for each of its sentences."""
    words, parts = passage.words, parts_of(passage)
    spellings = checked(passage, parts.spellings(words))
    own, others = _placed(passage)
    if format == "conllx" and TAG in others:
        own = dict.fromkeys([UPOS, XPOS], others[TAG]) | own
    numbers: list[str] = []
    ends = ["\n"] * len(words)
    for start, stop in pairwise(parts.bounds):
        size = stop - start
        numbers += _FIRST_IDS[:size] if size <= len(_FIRST_IDS) else map(str, range(1, size + 1))
        ends[stop - 1] = "\n\n"
    columns = {FORM: words}
    for index, values in own.items():
        if (any(values) or "" in values) and (format == "conllu" or index != DEPS):  # CoNLL-X has no DEPS
            columns[index] = cells_from_values(passage, values, refuse_blank_mark=values is passage.tags)
    if format == "conllu":
        remarks = _remarks(passage, parts, others)
        for index, cells in columns.items():
            if index != FORM or not is_normalized("NFC", "\n".join(spellings)):
                columns[index] = misc.in_nfc(remarks, _TYPED.get(index), cells)
        columns[MISC] = misc.in_nfc(remarks, None, remarks)
        for at, lines in _lines_before_words(passage, parts, ids, remarks):
            numbers[at] = normalize("NFC", lines) + numbers[at]
    return rows_as_text([numbers, *(columns.get(index, NO_VALUE) for index in range(FORM, WIDTH))], ends)


def _as_written(words: list[str]) -> WrittenWords:
    return words if isinstance(words, WrittenWords) else WrittenWords(words)


def _remarks(passage: Sentence, parts: Parts, layers: dict[str, Values]) -> list[str]:
    written, cells = _as_written(passage.words), [NO_VALUE] * len(passage.words)
    for index in written.glued:
        cells[index] = misc.NO_SPACE
    for start, end, _ in written.multiword:
        cells[start:end] = [NO_VALUE] * (end - start)
    if layers or passage.confidences is not None or passage.unknown is not None:
        cells = misc.write(cells, layers, passage)
    for number, markup in parts.markup().items():
        if parts.bounds[number] < parts.bounds[number + 1]:
            misc.add_markup(cells, markup, *parts.bounds[number : number + 2])
    return cells


def _lines_before_words(
    passage: Sentence, parts: Parts, ids: Sequence[str], remarks: list[str]
) -> Iterator[tuple[int, str]]:
    """The lines of multiword tokens, and then each sentence's comments, by the word that they precede."""
    written = _as_written(passage.words)
    glued = set(written.glued if written.multiword else ())
    for start, end, token in written.multiword:
        first = parts.bounds[bisect_right(parts.bounds, start) - 1]
        remark = misc.NO_SPACE if end - 1 in glued else NO_VALUE
        cells = [f"{start - first + 1}-{end - first}", *checked(passage, [token]), *[NO_VALUE] * 7, remark]
        yield start, "\t".join(cells) + "\n"
    spelled: list[str] = []
    for (start, stop), id, comments, text in zip(
        pairwise(parts.bounds), ids, parts.comments(), parts.texts(), strict=False
    ):
        if start < stop:
            if not text:
                spelled = spelled or _spell(written, remarks)
                text = "".join(spelled[start:stop])
            given = "".join(map(_comment_line, comments))
            id = "_".join(id.replace("/", " ").split())
            yield start, f"{given}# {ID_COMMENT}{id}\n# text = {_on_a_line(text)}\n"


def _comment_line(comment: str) -> str:
    """Its id and text are written afresh."""
    return "" if _is_id_or_text(comment) else f"# {_on_a_line(comment)}\n"


def _on_a_line(text: str) -> str:
    return text.strip() if text.isprintable() and "  " not in text else " ".join(text.split())


def _spell(words: WrittenWords, remarks: list[str]) -> list[str]:
    """What each word adds to the text that it was cut from."""
    tokens, spaces = list(words), ["" if misc.NO_SPACE in cell else " " for cell in remarks]
    for index in words.glued:
        spaces[index] = ""
    for start, end, token in words.multiword:
        tokens[start:end] = [token] + [""] * (end - start - 1)
        spaces[start : end - 1] = [""] * (end - start - 1)
    return list(map(str.__add__, tokens, spaces))
