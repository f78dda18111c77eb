"""CSV files and Excel sheets with one token a row."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice, tee

from ensemble_tagger import limits
from ensemble_tagger.corpus.detect import shapes
from ensemble_tagger.corpus.detect.boundaries import Boundaries
from ensemble_tagger.corpus.detect.names import Column, Named, name_columns
from ensemble_tagger.corpus.detect.roles import heading_key
from ensemble_tagger.corpus.detect.table_layout import Layout, bare_layout, has_quoted_cells, headed_layout
from ensemble_tagger.corpus.documents import CommentsFromCells, heading_of
from ensemble_tagger.corpus.flaws import GLUED, SKIPPED_SHEET, WORDLESS, excerpt
from ensemble_tagger.corpus.formats.cells import (
    NO_VALUE,
    as_text_cell,
    cannot_hold,
    checked,
    from_text_cell,
    layers_for,
)
from ensemble_tagger.corpus.formats.table_row import changed_row
from ensemble_tagger.corpus.formats.workbook import as_csv, sheet_lines, sheet_name
from ensemble_tagger.corpus.layers import Values, spelled_as_in
from ensemble_tagger.corpus.sentence import Origin, Sentence, with_id
from ensemble_tagger.corpus.source import Source
from ensemble_tagger.errors import ConfigError, DataError, unknown_name

Rows = list[list[str]]

_LINE_BREAK = re.compile(r"[\r\n\0]")
_ROW_NUMBERS = ("", "id", "unnamed0")  # headings of columns that only count the rows
_SAMPLE_ROWS = 5_000
_NO_HEADER = "found no header row; name the columns word, tag and, if there is one, sentence"


def recognise(source: Source, surely: bool) -> str | None:
    declared = source.name.lower().removesuffix(".gz").endswith(".csv")
    if layout := headed_layout(source.sample, declared):
        below = [line for line in source.sample[layout.body_start :][:200] if line.strip()]
        is_table = declared or shapes.is_mostly(layout.delimiter in line for line in below)
        return "csv" if is_table else None
    if any("\t" in line for line in source.head) and not has_quoted_cells(source.sample):
        return None
    return "csv" if bare_layout(source.head, surely and not declared) else None


def read(source: Source, format: str) -> Iterator[Sentence]:
    if not source.is_workbook:
        layout = headed_layout(source.sample, declared=True) or bare_layout(source.sample, surely=False)
        if layout is None:
            raise source.error(1, _NO_HEADER)
        yield from _Table(source, source.name, "csv", layout).read(source.sample, source.lines())
        return
    found = False
    for title, lines in sheet_lines(source.lines()):
        name = sheet_name(source.name, title)
        if layout := headed_layout(lines, declared=True) or bare_layout(lines, surely=True):
            found = True
            yield from _Table(source, name, "xlsx", layout).read(lines, iter(lines), title)
        elif any(line.strip('",\r\n') for line in lines):
            source.flaws.add(SKIPPED_SHEET, f"{name}:1", lines[0])
    if not found:
        raise DataError(f"{source.name}: {_NO_HEADER}")


class _Table:
    def __init__(self, source: Source, name: str, format: str, layout: Layout) -> None:
        self.source, self.name, self.format, self.layout = source, name, format, layout
        self.width = layout.width
        headings = {heading_of(heading): index for index, heading in enumerate(layout.header)}
        self.about = {name: at for name, at in headings.items() if name and at not in layout.roles.values()}
        self.comments_from = CommentsFromCells()

    def _name_layers(self, sample: Rows) -> Named[int]:
        layout, chosen = self.layout, self.source.column
        rows = [row + [""] * self.width for row in sample if layout.token(row)]
        cells = [[row[index].strip(" \t") for row in rows] for index in range(self.width)]
        headings = layout.header or [""] * self.width
        ids = [index for role, index in layout.roles.items() if role in ("word", "sentence", "position")]
        ids += [index for index, heading in enumerate(layout.header) if heading_key(heading) in _ROW_NUMBERS]
        ids += self.about.values()

        def name(tags: int | None, is_chosen: bool) -> Named[int]:
            columns = {
                index: Column(headings[index], str(index + 1), cells[index])
                for index in range(min(self.width, limits.MAX_TABLE_COLUMNS))
                if index == tags or index not in ids
            }
            return name_columns(columns, cells[layout.roles["word"]], tags, is_chosen)

        named = name(layout.roles.get("tag"), is_chosen=False)
        if chosen is not None:
            choices = named.columns | {str(index + 1): index for index in range(self.width)}
            choices |= {heading_key(heading): index for index, heading in enumerate(layout.header)}
            key = heading_key(chosen) if heading_key(chosen) in choices else spelled_as_in(choices, chosen)
            if key not in choices:
                raise ConfigError(f"{self.name}: {unknown_name('column', chosen, choices)}")
            named = name(choices[key], is_chosen=True)
        if named.tag_layer in named.columns:
            layout.roles["tag"] = named.columns[named.tag_layer]
        elif not self.source.for_tagging:
            listed = ", ".join(map(excerpt, layout.header[:12]))
            raise self.error(layout.body_start, f"which of {listed} holds the tags? Name it with --column")
        return named

    def error(self, line: int, message: str) -> DataError:
        return DataError(f"{self.name}:{line}: {message}")

    def read(self, sample: list[str], lines: Iterator[str], sheet_start: str = "") -> Iterator[Sentence]:
        layout, boundaries = self.layout, self._study(sample)
        titles = [sheet_start, *islice(lines, layout.body_start)]
        texts = ["".join(titles[:-1]), titles[-1]] if layout.header else titles
        rows: Rows = [[], layout.header] if layout.header else [[] for _ in texts]
        numbers: dict[int, int] = {}  # the line number of each row that is a token
        for number, row, text in self._rows(lines):
            token = layout.token(row)
            if (boundaries.starts_at(token) if token else boundaries.ends_at_gap()) and numbers:
                yield self._sentence(texts, rows, numbers)
                texts, rows, numbers = [], [], {}
            if token and self._is_token(number, row):
                numbers[len(rows)] = number
            rows.append(row)
            texts.append(text)
            if len(rows) > limits.MAX_SENTENCE_LINES:
                raise self.source.endless_sentence(number - len(rows) + 1)
        yield self._sentence(texts, rows, numbers)

    def _study(self, sample: list[str]) -> Boundaries:
        """Name the layers, and find how sentences end."""
        layout, rows = self.layout, []
        with suppress(DataError):  # the sample may end inside a cell, and a real mistake is met again
            for _, row, _ in islice(self._rows(sample[layout.body_start :]), _SAMPLE_ROWS):
                rows.append(row)
        self.named = self._name_layers(rows)
        cells = [(layout.cell(row, "word"), layout.cell(row, "tag")) for row in rows if any(row)]
        is_headed_text = heading_key(layout.cell(layout.header, "word")) == "text"
        if shapes.is_mostly(
            word.count(" ") > (0 if is_headed_text or " " in tag else 2) for word, tag in cells
        ):
            message = (
                "each row seems to hold a sentence, but no column has a tag for each of its words. "
                "To tag the sentences, save them alone as text"
            )
            raise self.error(layout.body_start + 1, message)
        return Boundaries(list(map(layout.token, rows)), ids_alone=bool(layout.header))

    def _rows(self, lines: Iterable[str]) -> Iterator[tuple[int, list[str], str]]:
        """Each row's line number, its cells, and its text as it stands."""
        layout, word = self.layout, self.layout.roles["word"]
        quote = '"' if layout.quoted else None
        lines, as_typed = tee(lines)
        reader = csv.reader(
            lines, delimiter=layout.delimiter, quotechar=quote, strict=True, skipinitialspace=True
        )
        number = layout.body_start + 1
        try:
            for row in reader:
                is_split = len(row) == self.width + 1 and row[word : word + 2] == ["", ""] and row[-1]
                if is_split and self.format == "csv":
                    row[word : word + 2] = [layout.delimiter]  # the word is a comma, typed without quotes
                after = layout.body_start + reader.line_num + 1
                yield number, row, "".join(islice(as_typed, after - number))
                number = after
        except csv.Error as error:
            raise self.error(number, f'{error}. A quotation mark that is a word is written """"') from error

    def _is_token(self, number: int, row: list[str]) -> bool:
        word, tag = self.layout.cell(row, "word"), self.layout.cell(row, "tag")
        if _LINE_BREAK.search(word + tag):
            raise self.error(number, 'a word or tag runs over several lines; is a " left open?')
        is_glued = self.format == "csv" and any(map(str.strip, row[self.width :]))
        if is_glued or (tag and not word.strip()):
            text = self.layout.delimiter.join(row)
            self.source.flaws.add(GLUED if is_glued else WORDLESS, f"{self.name}:{number}", text)
        return bool(word.strip())

    def _sentence(self, texts: list[str], rows: Rows, numbers: dict[int, int]) -> Sentence:
        layout, tokens = self.layout, [rows[index] for index in numbers]
        origin = Origin(self.name, self.format, list(numbers.values()))
        origin.rewrite = partial(_rewrite, layout, self.named, self.format, texts, rows, list(numbers))
        if self.format == "csv":  # each sheet of a workbook has a header of its own
            origin.columns = layout.delimiter, *(layout.header or layout.roles.items())
        return Sentence(
            _cells(tokens, layout.roles["word"], self.format),
            layers={name: _values(tokens, self.named, name, self.format) for name in self.named.columns},
            tag_layer=self.named.tag_layer,
            comments=self._comments(tokens[0]) if tokens else (),
            origin=origin,
        )

    def _comments(self, row: list[str]) -> list[str]:
        about = {name: from_text_cell(_cell_at(row, column)) for name, column in self.about.items()}
        id = from_text_cell(self.layout.cell(row, "sentence"))
        return [*(self.comments_from(about) if about else ()), *with_id(id)]


def _cells(rows: Rows, column: int, format: str) -> list[str]:
    cells = [row[column].strip(" \t") if column < len(row) else "" for row in rows]
    return list(map(from_text_cell, cells)) if format == "csv" else cells


def _values(rows: Rows, named: Named[int], layer: str, format: str) -> Values:
    blank = ("",) if layer == named.tag_layer else ("", NO_VALUE)
    return [None if cell in blank else cell for cell in _cells(rows, named.columns[layer], format)]


def _as_cells(sentence: Sentence, values: Values, format: str) -> list[str]:
    if values is sentence.tags:  # another cell, such as a note, may well run over several lines
        _check(sentence, [value for value in values if value is not None])
    return _escape([value or "" for value in values], format)


def _check(sentence: Sentence, values: list[str]) -> list[str]:
    for value in values:
        if value != value.strip(" \t"):
            raise cannot_hold(sentence, value, "spaces round a cell are padding")
    return checked(sentence, values, _LINE_BREAK)


def _escape(cells: list[str], format: str) -> list[str]:
    return list(map(as_text_cell, cells)) if format == "csv" else cells


def _rewrite(
    layout: Layout,
    named: Named[int],
    format: str,
    texts: list[str],
    rows: Rows,
    tokens: Sequence[int],
    sentence: Sentence,
) -> str:
    """`texts` are the rows as they stand in the file, and `tokens` the indices of those that are words."""
    read = [rows[index] for index in tokens]
    marks = sentence.mark_columns()
    if sentence.is_retagged:
        marks = {name: [""] * len(read) for name in named.marks} | marks
    changes = {
        name: _as_cells(sentence, values, format)
        for name, values in layers_for(sentence, named.columns).items()
        if name not in named.columns or values != _values(read, named, name, format)
    }
    places = named.columns | named.marks
    added = [name for name in changes | marks if name not in places]
    columns, texts = changes | marks, texts[:]
    for at, index in enumerate(tokens):
        row = rows[index]
        new = {places[name]: cells[at] for name, cells in columns.items() if name in places}
        new = {column: cell for column, cell in new.items() if cell != _cell_at(row, column)}
        if added and format == "xlsx" and any(row[layout.width : layout.width + len(added)]):
            place = sentence.origin.place(at) if sentence.origin else ""
            raise DataError(f"{place}: a cell with no heading is in the way of the new column {added[0]!r}")
        if new or added:
            extra = [columns[name][at] for name in added]
            texts[index] = changed_row(texts[index], row, layout, new, extra, is_sheet=format == "xlsx")
    for index, row in enumerate(rows if added else ()):
        if row and row == layout.header:
            texts[index] = changed_row(
                texts[index], row, layout, {}, _escape(added, format), format == "xlsx"
            )
    return "".join(texts)


def _cell_at(row: list[str], column: int) -> str:
    return row[column].strip(" \t") if column < len(row) else ""


def header(sentence: Sentence, format: str) -> str:
    return as_csv([["sentence", "word", *_escape([*sentence.layers, *sentence.mark_columns()], format)]])


def write(sentence: Sentence, id: str, format: str) -> str:
    words = _escape(_check(sentence, sentence.words), format)
    columns = [_as_cells(sentence, values, format) for values in sentence.layers.values()]
    ids = _escape([id], format) * len(words)
    return as_csv(zip(ids, words, *columns, *sentence.mark_columns().values(), strict=True))
