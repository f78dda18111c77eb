"""Writing corpora: whole, or a sentence at a time."""

import io
import warnings
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, pairwise, zip_longest
from pathlib import PurePath
from typing import BinaryIO, Self

from ensemble_tagger.corpus.corpus import Corpus
from ensemble_tagger.corpus.documents import ID, NEW_DOCUMENT, PARAGRAPH, CellsFromComments, Structure
from ensemble_tagger.corpus.elements import on_lines
from ensemble_tagger.corpus.flaws import Flaws
from ensemble_tagger.corpus.formats import conllu, workbook
from ensemble_tagger.corpus.formats.catalogue import FORMATS, QUOTED_FORMATS, format_for_path, format_name
from ensemble_tagger.corpus.formats.cells import TagTrimmer, cannot_hold
from ensemble_tagger.corpus.formats.conllu import layer_named
from ensemble_tagger.corpus.layers import (
    CONLL_LAYERS,
    SPAN_LAYERS,
    STANDARD_LAYERS,
    TAG,
    TAG_WITH_FEATURES,
    proper_layer,
)
from ensemble_tagger.corpus.output_file import corpus_output, mark_for_excel
from ensemble_tagger.corpus.passage import Passage, parts_of, sentence_count, split
from ensemble_tagger.corpus.reading import SentenceReader
from ensemble_tagger.corpus.sentence import Sentence, id_in
from ensemble_tagger.errors import ConfigError, DataError, DataWarning
from ensemble_tagger.files import FileOrStream, name_of

_CONLL = ("conllu", "conllx")
_NAMING = (*_CONLL, "csv", "xlsx", "jsonl", "vrt")  # formats whose columns have names
_WRITE_PASSAGES = (*_CONLL, "tsv", "columns")
_TABLES = ("csv", "xlsx")
_HOLD_MARKUP = ("conllu", "tsv", "columns", "jsonl", "vrt")
_ADDING_COLUMNS = ("tsv", "columns")  # to the lines that they have read


class SentenceWriter:
    """Writes sentences to a binary stream as UTF-8. Use it in a `with` block; the stream stays open.

    A sentence that was read in this format is written back into its own lines if `keep_layout`, so that
    only its annotations change. `column` says where the tags of other sentences go in CoNLL-U and CoNLL-X.
    Layers that the format has no room for are named in a warning at the end. With `names_files`, each
    file that the sentences came from starts a document, unless it has its own.
    """

    def __init__(
        self,
        stream: BinaryIO,
        format: str,
        column: str | None = None,
        keep_layout: bool = True,
        names_files: bool = False,
    ) -> None:
        self.format = format_name(format)
        self._stream = stream
        self._column = column and self.format in _CONLL and layer_named(column)
        self._keep_layout = keep_layout
        self._count = 0
        self._ids: set[str] = set()
        self._trim = TagTrimmer()
        self._first: tuple[Hashable, str] | None = (
            None  # the order of the first lines' columns, and their file
        )
        self._tag_names: dict[str, str] = {}
        self._layers: list[str] = []  # a table's columns
        self._lost: dict[str, None] = {}
        self._open_end = b""  # what must close the last sentence, if its file stopped short and more follow
        self._workbook: list[bytes] = []
        self._names_files = names_files or self.format == "vrt"
        self._file = self._document = ""
        self._numbered = 0  # the highest number that has served as an id
        self._cells_from = CellsFromComments()
        composer = FORMATS[self.format].composer
        self._composer = composer and composer()

    def write(self, sentences: Iterable[Sentence]) -> None:
        """Write the sentences and flush, or write none of them if one cannot be held."""
        sentences = list(sentences) if self.format in _WRITE_PASSAGES else split(sentences)
        if self._names_files:
            sentences = list(chain.from_iterable(map(self._naming_file, sentences)))
        for layer in {
            sentence.tag_layer for sentence in sentences if sentence.words
        } - self._tag_names.keys():
            self._tag_names[layer] = self._name_for(layer, sentences)
        if FORMATS[self.format].header and not self._layers:
            renamed = [self._renamed(sentence) for sentence in sentences if sentence.words]
            filled = (name for each in renamed for name, values in each.layers.items() if any(values))
            self._layers = list(dict.fromkeys([*(each.tag_layer for each in renamed[:1]), *filled]))
            self._layers += self._columns_about(renamed)
        self._put(b"".join(map(self._render, sentences)))

    def _naming_file(self, sentence: Sentence) -> list[Sentence]:
        if not (sentence.words and sentence.origin) or sentence.origin.file == self._file:
            return [sentence]
        file = sentence.origin.file
        if file.startswith("<") or _starts_document(parts_of(sentence).comments()[0]):
            self._file = file
            return [sentence]
        if isinstance(sentence, Passage) and (self._is_own(sentence) or self.format in _ADDING_COLUMNS):
            return [sentence]
        if isinstance(sentence, Passage):
            return list(chain.from_iterable(map(self._naming_file, sentence.sentences())))
        self._file, opening = file, Structure({ID: PurePath(file).name}).comments()
        return [replace(sentence, comments=[*opening, *sentence.comments])]

    def _columns_about(self, sentences: list[Sentence]) -> list[str]:
        """A table's further columns, for documents, paragraphs and metadata."""
        if self.format not in _TABLES:
            return []
        rows = list(map(CellsFromComments(), (sentence.comments for sentence in sentences)))
        headings = dict.fromkeys(chain.from_iterable(rows))
        if list(headings) == [PARAGRAPH] and rows[0] == rows[-1]:
            return []
        return [heading for heading in headings if heading not in self._layers]

    def _put(self, data: bytes) -> None:
        if self.format == "xlsx":
            self._workbook.append(data)
        else:
            self._stream.write(data)
            self._stream.flush()

    def _name_for(self, layer: str, sentences: list[Sentence]) -> str:
        """What this format calls the tags of a layer: CoNLL needs their name, and others call them `tag`."""
        chosen = [sentence for sentence in sentences if sentence.tag_layer == layer]
        taken = {name for each in chosen for name, values in each.layers.items() if any(values)} - {layer}
        proper = proper_layer(chain.from_iterable(sentence.tags for sentence in chosen), taken)
        if self.format in _CONLL:
            is_unnamed = layer == TAG and (self.format == "conllu" or proper == TAG_WITH_FEATURES)
            return self._column or (proper if is_unnamed else layer)
        if self.format == "vrt" and proper in SPAN_LAYERS and layer in (TAG, proper):
            return proper
        is_alone = taken.isdisjoint((*STANDARD_LAYERS, *CONLL_LAYERS)) and layer not in STANDARD_LAYERS
        return TAG if TAG not in taken and (layer == proper or is_alone) else layer

    def _renamed(self, sentence: Sentence) -> Sentence:
        name = self._tag_names[sentence.tag_layer]
        if name == sentence.tag_layer:
            return sentence
        others = {key: values for key, values in sentence.layers.items() if key != sentence.tag_layer}
        return replace(sentence, layers={**others, name: sentence.tags}, tag_layer=name)

    def _compose(self, sentence: Sentence) -> str:
        format = FORMATS[self.format]
        if self.format in _NAMING:
            sentence = self._renamed(sentence)
        if self.format not in _HOLD_MARKUP and parts_of(sentence).markup():
            self._lost["markup"] = None
        if self.format in _TABLES:
            size = len(sentence.words)
            about = {
                heading: [cell, *[None if heading.startswith("sentence") else cell] * (size - 1)]
                for heading, cell in self._cells_from(sentence.comments).items()
                if heading in self._layers or heading != PARAGRAPH
            }
            sentence = replace(sentence, layers={**about, **sentence.layers})
        if format.header:
            if self._layers[0] not in sentence.layers:  # files that name their tags differently
                sentence = replace(sentence, layers={**sentence.layers, self._layers[0]: sentence.tags})
            self._note_losses(sentence, self._layers.__contains__)
            blank = [None] * len(sentence.words)
            layers = {name: sentence.layers.get(name, blank) for name in self._layers}
            sentence = replace(sentence, layers=layers, tag_layer=self._layers[0])
        else:
            self._note_losses(sentence, lambda layer: format.holds(layer, self.format))
        header = format.header(sentence, self.format) if format.header and not self._count else ""
        if self.format in _CONLL:
            return conllu.write_all(sentence, list(self._ids_of(sentence)), self.format)
        write = self._composer.write if self._composer else format.write
        id = "" if self.format in _ADDING_COLUMNS else self._id(sentence.comments)
        return header + write(sentence, id, self.format)

    def _ids_of(self, passage: Sentence) -> Iterator[str]:
        parts = parts_of(passage)
        for (start, stop), comments in zip(pairwise(parts.bounds), parts.comments(), strict=True):
            yield self._id(comments) if start < stop else ""

    def _id(self, comments: Sequence[str]) -> str:
        """A sentence's own, or else its number. With its document's name, that is unique in a folder too."""
        self._count += 1
        given = id_in(comments)
        if comments and self.format in ("conllu", "vrt") and _starts_document(comments):
            name = (Structure.of(comments).document or {}).get(ID)
            self._document = f"{'_'.join(name.split())}-" if name else ""
        id = given or f"{self._document}{self._count}"
        # Two files may well number their sentences alike.
        while id in self._ids or (
            id == given and id.isdecimal() and len(id) < 20 and int(id) <= self._numbered
        ):
            id = f"{id}-{self._count}"
        if given:
            self._ids.add(id)
        elif not self._document:
            self._numbered = self._count
        return id

    def _note_losses(self, sentence: Sentence, is_held: Callable[[str], bool]) -> None:
        for name, values in sentence.layers.items():
            if name != sentence.tag_layer and name not in self._lost and not is_held(name) and any(values):
                self._lost[name] = None

    def _is_own(self, sentence: Sentence) -> bool:
        origin = sentence.origin
        return bool(self._keep_layout and origin and origin.rewrite and origin.format == self.format)

    def _rewrites(self, sentence: Sentence) -> bool:
        """Whether a sentence goes back into its own lines, which must fit those before them."""
        origin, is_own = sentence.origin, self._is_own(sentence)
        columns = origin.columns if origin and is_own else None
        self._first = self._first or (columns, origin.file if origin else "the first sentence")
        if columns != self._first[0] and self._first[0] is not None:
            raise DataError(
                f"{origin.file if origin else 'a later sentence'} has other columns than {self._first[1]}, "
                "so they cannot share a file. Give --out-dir, or --to another format"
            )
        return is_own and columns == self._first[0]

    def _render(self, sentence: Sentence) -> bytes:
        try:
            return self._rendered(sentence)
        except UnicodeEncodeError as error:
            raise DataError(f"{error.object[error.start]!r} is half a surrogate pair, not text") from error
        except DataError:
            for one in sentence.sentences() if isinstance(sentence, Passage) else ():
                self._rendered(one)  # whose message has the right line
            raise

    def _rendered(self, sentence: Sentence) -> bytes:
        origin = sentence.origin
        if self.format not in QUOTED_FORMATS and (trimmed := self._trim(sentence.tags)) is not sentence.tags:
            for tag, read_back in zip(sentence.tags, trimmed, strict=True):
                if tag and tag != read_back:
                    raise cannot_hold(sentence, tag, "spaces and unseen marks round a tag are padding")
        is_closed = False
        if self._rewrites(sentence) and origin and origin.rewrite:
            if self.format in _CONLL and sentence.tag_layer == TAG:
                sentence = self._renamed(sentence)
            if self.format not in _ADDING_COLUMNS:
                self._note_losses(sentence, lambda layer: FORMATS[self.format].holds(layer, self.format))
            data, is_closed = _encoded(origin.rewrite(sentence)), origin.is_closed
            self._count += sentence_count(sentence)
        elif not sentence.words and self._composer:
            return self._composer.write(sentence, "", self.format).encode()
        elif not sentence.words:
            markup = sentence.markup if self.format in _ADDING_COLUMNS else ()
            return on_lines(piece for _, piece in markup).encode()
        else:
            data = self._compose(sentence).encode()
        before = self._open_end
        is_open = sentence.words and not is_closed and not data.endswith(b"\n\n")
        self._open_end = self._missing_end(data[-1000:].decode(errors="replace")).encode() if is_open else b""
        return before + data

    def _missing_end(self, text: str) -> str:
        line_end = "" if text.endswith(("\n", "\r")) else "\n"
        last_line = text.splitlines()[-1]
        needs_blank = self.format in (*_CONLL, "tsv", "columns") and last_line.strip()
        return line_end + ("\n" if needs_blank else "")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        if error_type is None and self._composer:
            self._put(_encoded(self._composer.end()))
        if error_type is None and self.format == "xlsx":
            workbook.write_from_csv(b"".join(self._workbook).decode(), self._stream)
        if error_type is None and self._lost:
            message = (
                f"the {self.format} output has no room for {', '.join(self._lost)}; jsonl holds every layer"
            )
            warnings.warn(message, DataWarning, stacklevel=2)


def _starts_document(comments: Sequence[str]) -> bool:
    return any(each.startswith(NEW_DOCUMENT) for each in comments)


def _encoded(text: str | bytes) -> bytes:
    return text if isinstance(text, bytes) else text.encode()


def write_corpus(
    corpus: Corpus, target: FileOrStream, format: str | None = None, column: str | None = None
) -> None:
    """Write a corpus to a path, which is replaced only on success, or to a binary stream.

    Without `format`, the path's suffix chooses it. Sentences read from CoNLL-U keep their comments, ranges
    and other columns. A word or tag that would not read back the same raises `DataError`.
    """
    write_sentences(list(corpus.sentences()), target, format, column)


def output_format(target: FileOrStream, format: str | None) -> str:
    """The format asked for, or else the one that the target's suffix suggests."""
    chosen = format_name(format) if format else format_for_path(name_of(target))
    if chosen is None:
        raise ConfigError(f"say which format to write (--to): {', '.join(FORMATS)}")
    return chosen


def write_sentences(
    sentences: list[Sentence], target: FileOrStream, format: str | None = None, column: str | None = None
) -> None:
    format = output_format(target, format)
    draft = io.BytesIO()
    # Other formats have headers and wrappers that belong to a whole file, not to any selection from it.
    files = {sentence.origin.file for sentence in sentences if sentence.origin}
    with SentenceWriter(draft, format, column, format in _CONLL, names_files=len(files) > 1) as writer:
        writer.write(sentences)
    data = draft.getvalue()
    if format not in (*_CONLL, "xlsx"):
        _verify([each for each in sentences if each.words], data, format)
    with corpus_output(target) as stream:
        mark_for_excel(stream, format)
        stream.write(data)


def _verify(sentences: list[Sentence], data: bytes, format: str) -> None:
    """Read the output back. Whether `NEW_YORK_NNP` is ambiguous, say, depends on the whole file."""
    reader = SentenceReader(io.BytesIO(data), format, flaws=Flaws()) if sentences else ()
    copies = (copy for copy in reader if copy.words)
    for sentence in sentences:
        copy = next(copies, Sentence([], []))
        tags = sentence.tags if format == "tokens" or sentence.tags in copy.layers.values() else copy.tags
        if copy.words != sentence.words or list(tags) != list(sentence.tags):
            written = zip(sentence.words, sentence.tags, strict=True)
            pairs = zip_longest(written, zip(copy.words, tags, strict=False))
            word = next((ours[0] for ours, read in pairs if ours and ours != read), sentence.words[-1])
            raise cannot_hold(sentence, word, "it or its tag would read back as something else")
