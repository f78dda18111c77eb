"""What the formats that are only read have in common: each sentence is words, and columns beside them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, groupby, islice, pairwise

from ensemble_tagger import limits
from ensemble_tagger.corpus.detect import shapes
from ensemble_tagger.corpus.detect.names import Column, Named, holds_lemmas, name_columns
from ensemble_tagger.corpus.flaws import UNEVEN
from ensemble_tagger.corpus.formats.cells import values_from_cells
from ensemble_tagger.corpus.layers import TAG_WITH_FEATURES, spelled_as_in
from ensemble_tagger.corpus.sentence import Origin, Sentence
from ensemble_tagger.corpus.source import Source
from ensemble_tagger.errors import ConfigError, unknown_name
from ensemble_tagger.language.segment.atoms import is_terminator

WORD = "word"
PUNCTUATION_TAG = "PUNCT"  # for the marks that interlinear texts and TEI leave without a tag

_SAMPLE_RECORDS = 1_000

Token = dict[str, str]


@dataclass
class Record:
    """A sentence as its file has it. A column goes by its heading, or else by its number as a string."""

    lines: Sequence[int]
    words: list[str]
    columns: dict[str, list[str]] = field(default_factory=dict)
    comments: Sequence[str] = ()
    file: str = ""  # if it is not the one that was opened

    @classmethod
    def of(cls, lines: Sequence[int], tokens: Sequence[Token], comments: Sequence[str] = ()) -> "Record":
        """From tokens, each of which has a `WORD` and any other fields."""
        headings = list(dict.fromkeys(chain([WORD], *tokens)))[: limits.MAX_TABLE_COLUMNS]
        columns = {heading: [token.get(heading, "") for token in tokens] for heading in headings}
        return cls(lines, columns.pop(WORD), columns, comments)

    def cut_at_stops(self) -> Iterator["Record"]:
        """The sentences of a longer passage."""
        starts, has_stopped = [0], False
        for index, word in enumerate(self.words):
            is_end = bool(is_terminator(word)) or (has_stopped and shapes.is_closer(word))
            if has_stopped and not is_end:
                starts.append(index)
            has_stopped = is_end
        for start, stop in pairwise([*starts, len(self.words)]):
            columns = {heading: cells[start:stop] for heading, cells in self.columns.items()}
            comments = () if start else self.comments
            yield Record(self.lines[start:stop], self.words[start:stop], columns, comments, self.file)


def paragraphs(source: Source, lines: Iterable[str]) -> Iterator[list[tuple[int, str]]]:
    """The lines between blank ones, with their numbers."""
    for is_blank, group in groupby(enumerate(lines, 1), lambda line: not line[1].strip()):
        if not is_blank:
            taken = list(islice(group, limits.MAX_SENTENCE_LINES + 1))
            if len(taken) > limits.MAX_SENTENCE_LINES:
                raise source.endless_sentence(taken[0][0])
            yield taken


def as_sentences(
    source: Source, format: str, records: Iterable[Record], tag_headings: Sequence[str] = ()
) -> Iterator[Sentence]:
    """Name the columns as layers. `tag_headings` are this format's words for the tags, likeliest first."""
    records = (_even(source, record) for record in records if record.words)
    first = list(islice(records, 1 if source.is_live else _SAMPLE_RECORDS))
    sample = _Sample(source, tag_headings)
    named = sample.named_with(first)
    for record in chain(first, records):
        if any(key not in sample.cells and _is_filled(cells) for key, cells in record.columns.items()):
            named = sample.named_with([record])
        columns = ((name, record.columns.get(key, ())) for name, key in named.columns.items())
        sentence = Sentence(
            record.words,
            layers={name: values_from_cells(cells) for name, cells in columns if _is_filled(cells)},
            tag_layer=named.tag_layer,
            comments=record.comments,
            origin=Origin(record.file or source.name, format, record.lines),
        )
        if source.column == TAG_WITH_FEATURES:
            sentence.layers[source.column] = sentence.layer(source.column) or sentence.tags
            sentence.tag_layer = source.column
        yield sentence


def _is_filled(cells: Sequence[str]) -> bool:
    return any(values_from_cells(cells))


def _even(source: Source, record: Record) -> Record:
    """Leave out a column with too many or too few values: nobody can tell which word each belongs to."""
    uneven = [key for key, cells in record.columns.items() if len(cells) != len(record.words)]
    if any([record.columns.pop(key) for key in uneven]):  # noqa: C419 (all must go)
        source.flaws.add(UNEVEN, f"{record.file or source.name}:{record.lines[0]}", " ".join(record.words))
    return record


class _Sample:
    """The cells that each column has shown so far, and the words beside them."""

    def __init__(self, source: Source, tag_headings: Sequence[str]) -> None:
        self.source, self.tag_headings = source, tag_headings
        self.cells: dict[str, list[str]] = defaultdict(list)
        self.words: list[str] = []

    def named_with(self, records: list[Record]) -> Named[str]:
        for record in records:
            self.words += record.words
            for key, cells in record.columns.items():
                if key in self.cells or _is_filled(cells):
                    self.cells[key] += cells
        if len(self.cells) > limits.MAX_TABLE_COLUMNS:
            limit = f"the limit of {limits.MAX_TABLE_COLUMNS}"
            raise self.source.error(records[-1].lines[0], f"the words have more kinds of fields than {limit}")
        columns = {
            key: Column("", key, cells) if key.isdecimal() else Column(key, f"{key}_", cells)
            for key, cells in self.cells.items()
        }
        named = name_columns(columns, self.words, self._likeliest(self.cells), is_chosen=False)
        if self.source.column in (None, TAG_WITH_FEATURES):
            return named
        choices = named.columns | {key: key for key in columns}
        if (chosen := spelled_as_in(choices, self.source.column or "")) in choices:
            return name_columns(columns, self.words, choices[chosen], is_chosen=True)
        if self.source.for_tagging:  # the column is still to be filled
            return named._replace(tag_layer=chosen)
        raise ConfigError(f"{self.source.name}: {unknown_name('column', chosen, choices)}")

    def _likeliest(self, columns: Mapping[str, list[str]]) -> str | None:
        if found := [key for key in self.tag_headings if key in columns]:
            return found[0]
        unnamed = [key for key in columns if key.isdecimal() and not holds_lemmas(columns[key], self.words)]

        def doubts(key: str) -> tuple[bool, bool]:
            return shapes.is_span_column(columns[key]), not shapes.is_tag_column(columns[key], self.words)

        return min(unnamed, key=doubts, default=None)
