"""Tables and sheets with a sentence a row: as tagged text, or as a cell of words beside a cell of tags."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain, islice, pairwise, permutations, zip_longest

from ensemble_tagger import limits
from ensemble_tagger.corpus.detect import shapes
from ensemble_tagger.corpus.detect.roles import heading_key, roles_by_heading
from ensemble_tagger.corpus.detect.shapes import is_mostly
from ensemble_tagger.corpus.detect.table_layout import headed_layout
from ensemble_tagger.corpus.flaws import SKIPPED_SHEET, WORDLESS
from ensemble_tagger.corpus.formats import pairs, workbook
from ensemble_tagger.corpus.formats.records import WORD, Record, Token, as_sentences
from ensemble_tagger.corpus.formats.tagged_text import Cutter, find_cutter
from ensemble_tagger.corpus.layers import TAG
from ensemble_tagger.corpus.sentence import Sentence, with_id
from ensemble_tagger.corpus.source import Source
from ensemble_tagger.files import suffix_of

Row = list[str]

_SAMPLE_ROWS = 200
_LONGEST_HEADING = 4  # words
_names_tags = re.compile(r"(?:tag|label)s?$|^[ux]?pos$|tagged|ofspeech").search
_names_words = re.compile(r"token|word").search


def _cell(row: Row, index: int | None) -> str:
    return row[index].strip() if index is not None and index < len(row) else ""


def _items(cell: str) -> list[str]:
    """The values in a cell: a list as Python prints it, or else what stands between spaces."""
    listed = pairs.listed_values(cell)
    return cell.split() if listed is None else listed


def _as_one(cell: str) -> str:
    return "\0".join(cell.split())  # no file holds a NUL


def _cut_pairs(cell: str) -> list[Token]:
    values = _items(cell)
    return [{WORD: word, TAG: tag} for word, tag in zip_longest(values[::2], values[1::2], fillvalue="")]


@dataclass
class _Layout:
    """`main` is the column of the words. With `cut` it is tagged text, or else `beside` has their layers."""

    main: int
    cut: Cutter | None = None
    beside: list[int] = field(default_factory=list)
    is_spread: bool = False  # a token a cell, from `main` on
    id: int | None = None
    header: Row = field(default_factory=list)
    titles: int = 0  # rows with any text, down to the header
    delimiter: str = ","
    quoted: bool = True

    def record(self, number: int, row: Row) -> Record:
        id, text = with_id(_cell(row, self.id)), _cell(row, self.main)
        if self.is_spread:
            tokens = self._cell_tokens(row[self.main :])
            return Record.of([number] * len(tokens), tokens, id)
        if self.cut and self.main + 1 >= len(self.header) > 0 and any(row[self.main + 1 :]):
            text = self.delimiter.join(row[self.main :])
        if self.cut:
            tokens = self.cut(text)
            return Record.of([number] * len(tokens), tokens, id)
        words = _items(text)
        columns = {_cell(self.header, at) or str(at + 1): _items(_cell(row, at)) for at in self.beside}
        return Record([number] * len(words), words, columns, id)

    def _cell_tokens(self, cells: Row) -> list[Token]:
        """A word may hold spaces here, and an empty cell may be a comma that was typed without quotes."""
        texts = (
            self.delimiter + cell if not before and re.match(r"[/_\\|]\w", cell) else _as_one(cell)
            for before, cell in pairwise(["-", *cells])
        )
        tokens = self.cut(" ".join(texts)) if self.cut else []
        return [{key: text.replace("\0", " ").strip() for key, text in token.items()} for token in tokens]

    def has_tags(self, text: str) -> bool:
        tokens = self.cut(text) if self.cut else []
        return is_mostly((token.get(TAG) or token.get("2") for token in tokens), 0.3)

    def is_heading(self, row: Row, tags: set[str]) -> bool:
        """`tags` are those that the rows below have."""
        if any(len(cell.split()) > _LONGEST_HEADING or cell[:1] == "[" for cell in row):
            return False
        if self.cut:
            text = " ".join(map(_as_one, row[self.main :])) if self.is_spread else _cell(row, self.main)
            if " " not in text and _names_tags(heading_key(text)):  # pos_tags has a separator
                return True
            return not (self.has_tags(text) or shapes.ends_sentence([text.rstrip()[-1:]]))
        cell = _cell(row, self.beside[0]) if self.beside else ""
        is_unlike = tags.isdisjoint(cell.split()) and not shapes.is_capitals(cell.replace(" ", ""))
        is_named = _names_tags(heading_key(cell)) or "word" in roles_by_heading(row)
        return is_unlike or bool(is_named and not tags.issuperset(cell.split()))


def _tagged_cells(rows: list[Row], surely: bool) -> _Layout | None:
    """A token a cell, perhaps after an id."""
    start = int(is_mostly(re.fullmatch(r"[^\W_]*[-_.]?\d+", row[0].strip()) for row in rows))
    cells = [[cell for cell in row[start:] if cell.strip()] for row in rows]
    are_single = is_mostly((len(cell.split()) == 1 for row in cells for cell in row), 0.6)
    if not (are_single and is_mostly(len(row) > 1 for row in cells)):
        return None
    texts = [" ".join(map(_as_one, row)) for row in cells[len(cells) > 2 :]]
    if cut := find_cutter(texts, surely):
        tokens = [token for text in texts for token in cut(text)]
        is_tagged = is_mostly((token.get(TAG) or token.get("2") for token in tokens), 0.8)
        if is_tagged and not is_mostly(shapes.is_capitals(token[WORD]) for token in tokens):
            return _Layout(start, cut, is_spread=True, id=0 if start else None)
    return None


def _tagged_column(columns: list[list[str]], surely: bool) -> _Layout | None:
    for index, cells in enumerate(columns):
        texts = [cell[:2_000] for cell in cells[len(cells) > 1 :] if cell]
        if is_mostly(map(pairs.starts_pairs, texts)):
            return _Layout(index, _cut_pairs)
        if is_mostly(len(text.split()) > 1 or "><" in text for text in texts) and (
            cut := find_cutter(texts, surely)
        ):
            return _Layout(index, cut)
    return None


def _parallel_columns(columns: list[list[str]]) -> _Layout | None:
    """The columns that have as many values as each other, row by row, where one of them holds tags."""
    lists = {at: list(map(_items, cells)) for at, cells in enumerate(columns)}
    lists = {
        at: rows for at, rows in lists.items() if is_mostly(len(row) > 1 for row in rows[1:] or rows if row)
    }
    values = {at: list(chain.from_iterable(rows[1:] or rows)) for at, rows in lists.items()}
    headings = {at: heading_key(columns[at][0]) if len(lists[at][0]) < 4 else "" for at in lists}

    def agreement(words: int, other: int) -> float:
        sizes = [len(a) == len(b) for a, b in zip(lists[words], lists[other], strict=True) if len(b) > 1]
        return sum(sizes) / max(len(sizes), 1)

    def are_tags(at: int, words: int) -> bool:
        return bool(_names_tags(headings[at])) or shapes.is_tag_column(values[at], values[words])

    found = [
        (not _names_tags(headings[words]), share, bool(_names_words(headings[words])), -words, -at)
        for words, at in permutations(list(lists)[:12], 2)
        if (share := agreement(words, at)) > 0.6 and are_tags(at, words)
        if not is_mostly((shapes.is_capitals(word) or word.isdecimal() for word in values[words]), 0.7)
    ]
    if not found:  # lists of words that wait for their tags
        listed = (at for at in lists if _names_words(headings[at]) and columns[at][-1].startswith("["))
        return next((_Layout(at) for at in listed), None)
    main, tags = (-at for at in max(found)[-2:])
    if headings[main] in ("word", "token", "form") and not columns[main][-1].startswith("["):
        return None  # a word a row, though words and tags hold spaces
    others = (at for at in lists if at not in (main, tags) and agreement(main, at) > 0.9)
    is_text = re.compile("sentence|text|original").search
    return _Layout(main, beside=[tags, *(at for at in others if not is_text(headings[at]))])


def _rows(lines: Iterable[str], delimiter: str, quoted: bool) -> Iterator[tuple[int, Row]]:
    """The rows that hold any text, and the line that each starts on."""
    reader = csv.reader(lines, delimiter=delimiter, quotechar='"' if quoted else None, strict=True)
    number = 1
    for row in reader:
        if "".join(row).strip():
            yield number, row
        number = reader.line_num + 1


def _find_layout(lines: list[str], delimiter: str, is_table: bool, surely: bool) -> _Layout | None:
    """Unless the file is known to be a table, the commas of `word/TAG` text must not make it one."""
    with_quotes = [cell for line in lines[:2_000] if '"' in line for cell in line.strip("\r\n").split("\t")]
    quoted = delimiter != "\t" or all(
        cell[0] == cell[-1] == '"' != cell for cell in with_quotes if '"' in cell
    )
    rows: list[Row] = []
    with suppress(csv.Error):  # the sample may end inside a cell, and a real mistake is met again
        rows += (
            row[: limits.MAX_TABLE_COLUMNS]
            for _, row in islice(_rows(lines, delimiter, quoted), _SAMPLE_ROWS)
        )
    is_wide = is_mostly(sum(map(bool, row)) > 1 for row in rows[-(len(rows) + 1) // 2 :])
    full = [row for row in rows if sum(map(bool, row)) > is_wide]
    if not full or not (is_wide or is_table):
        return None
    width = sorted(map(len, full))[len(full) // 2]
    columns = [[_cell(row, at) for row in full] for at in range(width)]
    layout = _parallel_columns(columns) or _tagged_cells(full, surely) or _tagged_column(columns, surely)
    if layout is None:
        return None
    layout.delimiter, layout.quoted = delimiter, quoted
    tags = {tag for row in full[1:] for tag in _items(_cell(row, next(iter(layout.beside), None)))}
    for index, row in enumerate(rows[:30]):
        if row in full and not layout.is_heading(row, tags):
            break
        if row in full:
            layout.header = row
        elif layout.has_tags(" ".join(row)) or shapes.ends_sentence(["".join(row).strip()[-1]]):
            break  # no title, but a sentence
        layout.titles = index + 1
    if not layout.is_spread:
        ids = (
            at
            for at in range(width)
            if is_mostly(re.fullmatch(r"\S*\d\S*", cell) for cell in columns[at][1:])
        )
        layout.id = next((at for at in ids if at < layout.main), None)
    return layout


def _text_layout(source: Source, is_named: bool) -> _Layout | None:
    is_table = is_named or suffix_of(source.name) == ".csv"
    for delimiter in "\t,;":
        lines = [line for line in source.head[:_SAMPLE_ROWS] if delimiter in line]
        is_prose = delimiter != "\t" and not is_table and is_mostly(f"{delimiter} " in line for line in lines)
        if not lines or (is_prose and not is_mostly(f'{delimiter}"' in line for line in lines)):
            continue
        layout = _find_layout(source.sample, delimiter, is_table=False, surely=not is_table)
        if layout and (is_named or not _is_inline_text(lines, layout)):
            return layout
    layout = _find_layout(source.sample, ",", is_table, surely=False) if is_table else None
    has_quotes = any(line.startswith('"') and line.rstrip(",").endswith('"') for line in source.head)
    is_alone = layout and layout.cut and not (layout.main or layout.is_spread or any(layout.header[1:]))
    return layout if is_alone and layout and (is_named or layout.header or has_quotes) else None


def _is_inline_text(lines: list[str], layout: _Layout) -> bool:
    """Whether the inline formats, which can be written back, read these lines as they were meant."""
    if layout.cut in (None, _cut_pairs):
        return False
    if layout.delimiter == "\t":
        has_ids = layout.id == 0 and is_mostly(line.strip().count("\t") == 1 for line in lines)
        has_quotes = layout.quoted and any('"' in line for line in lines)
        return not has_quotes and (has_ids or (layout.is_spread and layout.id is None))
    if layout.is_spread or len(layout.header) > 1:
        return False
    return len(lines) < 2 or is_mostly(layout.has_tags(line.partition(layout.delimiter)[0]) for line in lines)


def _sheet_layout(lines: list[str], surely: bool) -> _Layout | None:
    return _find_layout(lines, ",", is_table=True, surely=surely)


def recognise(source: Source) -> str | None:
    if not source.is_workbook:
        return "rows" if _text_layout(source, is_named=False) else None
    for _, lines in workbook.sheet_lines(source.sample):
        if _sheet_layout(lines, surely=source.for_tagging):
            return "rows"
        if headed_layout(lines, declared=True):
            break
    return None


def read(source: Source, format: str) -> Iterator[Sentence]:
    if not source.is_workbook:
        if not (layout := _text_layout(source, is_named=True)):
            raise source.error(1, "found no column of tagged sentences, nor one of words beside one of tags")
        yield from _sentences(source, source.name, layout, source.lines())
        return
    for title, lines in workbook.sheet_lines(source.lines()):
        name = workbook.sheet_name(source.name, title)
        if layout := _sheet_layout(lines, surely=False):
            yield from _sentences(source, name, layout, lines)
        elif any(line.strip('",\r\n') for line in lines):
            source.flaws.add(SKIPPED_SHEET, f"{name}:1", lines[0])


def _sentences(source: Source, name: str, layout: _Layout, lines: Iterable[str]) -> Iterator[Sentence]:
    def records() -> Iterator[Record]:
        number = 0
        try:
            for number, row in islice(_rows(lines, layout.delimiter, layout.quoted), layout.titles, None):
                record = layout.record(number, row)
                record.file = name
                if not all(record.words) or (not record.words and any(record.columns.values())):
                    source.flaws.add(WORDLESS, f"{name}:{number}", layout.delimiter.join(row))
                elif row != layout.header:
                    yield record
        except csv.Error as error:
            raise source.error(number + 1, f'{error}; is a " left open?') from error

    return as_sentences(source, "rows", records(), [_cell(layout.header, at) for at in layout.beside[:1]])
