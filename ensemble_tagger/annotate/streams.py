"""Tagging files and streams, in order and in constant memory."""

import os
from collections.abc import Generator, Iterable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import BinaryIO, NamedTuple

from ensemble_tagger.annotate.annotator import Annotator
from ensemble_tagger.annotate.kept_tags import partly_tagged_format
from ensemble_tagger.annotate.lexicon_file import read_lexicon
from ensemble_tagger.annotate.raw_text import passage_batches
from ensemble_tagger.annotate.strange_text import Sample, TextWatch
from ensemble_tagger.corpus.flaws import Flaws
from ensemble_tagger.corpus.formats.catalogue import (
    FORMATS,
    RAW_FORMATS,
    format_for_path,
    format_name,
    written_as,
)
from ensemble_tagger.corpus.in_place import check_round_trip, refusal, rewritten
from ensemble_tagger.corpus.output_file import corpus_output, mark_for_excel
from ensemble_tagger.corpus.passage import split, word_lists
from ensemble_tagger.corpus.reading import Files, SentenceReader, corpus_files
from ensemble_tagger.corpus.sentence import Sentence
from ensemble_tagger.corpus.source import is_pipe_or_terminal
from ensemble_tagger.corpus.writing import SentenceWriter
from ensemble_tagger.errors import ConfigError
from ensemble_tagger.files import FileOrStream, FilePath, is_same_file, name_of, reading, suffix_of
from ensemble_tagger.model.batches import map_ahead
from ensemble_tagger.model.guidance import UserLexicon
from ensemble_tagger.model.model_file import load
from ensemble_tagger.model.tagger import Tagger
from ensemble_tagger.progress import track

_UNTAGGED_FORMATS = (*RAW_FORMATS, "tokens")
_HOLD_CONFIDENCE = ("conllu", "tsv", "columns", "csv", "xlsx", "jsonl", "vrt")


class Tagged(NamedTuple):
    """A batch of sentences, the name and format of their input, and about how many of its bytes they took."""

    passages: list[Sentence]
    name: str
    format: str
    size: int

    @property
    def sentences(self) -> list[Sentence]:
        return split(self.passages)


@dataclass(frozen=True)
class FileTagger:
    """Tags raw text and corpus files. The options are those of the `tag` command.

    model: a fitted tagger, or the path of its file
    format: of the input: `text`, `lines`, `tokens` or a corpus format; recognised if None
    to: of the output; by default what its name suggests, else the input's, else `tsv`
    lexicon: words with the tags that they may take, or the path of such a list
    keep_tags: keep the input's tags, and let them guide their neighbours
    confidence: add each tag's probability, and whether training lacked the word
    script: `wx` for text in WX notation
    """

    model: Tagger | FilePath
    _: KW_ONLY
    format: str | None = None
    to: str | None = None
    column: str | None = None
    encoding: str | None = None
    strict: bool = False
    lexicon: UserLexicon | FilePath | None = None
    keep_tags: bool = False
    confidence: bool = False
    script: str | None = None

    def __post_init__(self) -> None:
        if self.format:
            format_name(self.format, raw_too=True)
        if self.to:
            self._check_room(format_name(self.to))

    @cached_property
    def annotator(self) -> Annotator:
        tagger = self.model if isinstance(self.model, Tagger) else load(self.model)
        if self.script:
            tagger = tagger.with_script(self.script)
        lexicon = self.lexicon
        if not (lexicon is None or isinstance(lexicon, Mapping)):
            lexicon = read_lexicon(lexicon, tagger.main_tagger.classes_)
        return Annotator(tagger, lexicon, self.keep_tags, self.confidence, self.column is not None)

    @cached_property
    def _watch(self) -> TextWatch:
        return TextWatch(self.annotator.tagger.inventory)

    @property
    def own_files(self) -> list[FilePath]:
        """The model's and the lexicon's files, which no output may replace."""
        return [part for part in (self.model, self.lexicon) if isinstance(part, str | os.PathLike)]

    def tag(self, inputs: Files, output: FileOrStream, *, overwrite_input: bool = False) -> None:
        """Tag files, folders, globs or binary streams, one after another, into one path or binary stream.

        A path is replaced only on success. `overwrite_input` lets it be the one input, of which only the
        annotations then change.
        """
        files = corpus_files(inputs)
        flaws = Flaws(self.strict)
        batches = (batch for file in files for batch in self.read(file, flaws))
        is_in_place = overwrite_input and any(is_same_file(file, output) for file in files)
        if is_in_place and isinstance(output, str | os.PathLike):
            self._write_in_place(batches, output, files)
        else:
            self.write(batches, output, files)
        flaws.warn()

    def read(self, file: FileOrStream, flaws: Flaws) -> Iterator[Tagged]:
        """One input's sentences with their new annotations, a batch at a time."""
        annotator = self.annotator

        def placed() -> Iterator[tuple[Tagged, dict[str, str] | None]]:
            places, sample = None, Sample()
            for batch in self.untagged(file, flaws):
                if filled := [passage for passage in batch.passages if passage.words]:
                    places = places or annotator.places(filled)
                    if not sample.is_full:
                        self._watch.look(word_lists(filled), sample, batch.name)
                yield batch, places

        def annotated(job: tuple[Tagged, dict[str, str] | None]) -> Tagged:
            annotator.annotate(job[0].passages, job[1])
            return job[0]

        if is_pipe_or_terminal(file):  # whose sender may wait for an answer before sending more
            return map(annotated, placed())
        return map_ahead(annotated, placed(), annotator.tagger.n_jobs)

    def untagged(self, file: FileOrStream, flaws: Flaws) -> Iterator[Tagged]:
        """The same batches, as they stand in the input."""
        annotator, position = self.annotator, 0
        with opened(file) as stream:
            reader = self._reader(stream, flaws)
            for batch in passage_batches(reader, stream, annotator.segmenter):
                before, position = position, stream.tell() if stream.seekable() else 0
                yield Tagged(batch, reader.name, reader.format, position - before)

    def _reader(self, stream: BinaryIO, flaws: Flaws) -> SentenceReader:
        reader = SentenceReader(
            stream, self.format, self.column, self.encoding, for_tagging=True, flaws=flaws
        )
        if self.keep_tags and reader.is_raw and not self.format:
            known = self.annotator.tagger.classes_
            reader.format = partly_tagged_format(next(reader.blocks(), []), known) or reader.format
        return reader

    def _write_in_place(self, batches: Iterable[Tagged], path: FilePath, inputs: list[FileOrStream]) -> None:
        def checked(batch: Tagged) -> Tagged:
            if displaced := self.annotator.displaced(batch.passages, batch.format):
                raise refusal(path, f"it has no room for both the model's tags and {displaced[0]}")
            for sentence in batch.passages:
                if (origin := sentence.origin) and origin.dropped and (lost := origin.dropped(sentence)):
                    raise refusal(origin.place(), f"{lost} would be lost")
            return batch

        with opened(path) as stream:
            reader = self._reader(stream, flaws := Flaws())
            if len(inputs) > 1:
                raise refusal(path, "other inputs would be added to it")
            if reader.format in _UNTAGGED_FORMATS:
                raise refusal(path, "it is plain text, with no place for tags")
            if reader.format not in FORMATS:
                raise refusal(path, f"its format, {reader.format}, is read but not written")
            if self.to and format_name(self.to) != reader.format:
                raise refusal(path, f"its format is {reader.format}, not {self.to}")
            check_round_trip(reader, flaws, path, self.encoding)
        with rewritten(path, self.encoding) as stream:
            self.write_stream(map(checked, batches), stream, name_of(inputs[0]), inputs)

    def write(self, batches: Iterable[Tagged], output: FileOrStream, inputs: list[FileOrStream]) -> None:
        """Write what `read` gives for these inputs."""
        with corpus_output(output, [*self.own_files, *inputs]) as stream:
            self.write_stream(batches, stream, name_of(output), inputs)

    def write_stream(
        self, batches: Iterable[Tagged], stream: BinaryIO, name: str, inputs: list[FileOrStream]
    ) -> None:
        """The same, into an open stream. `name` may suggest the format."""
        size = sum(map(_size_of, inputs))
        with ExitStack() as stack:
            if not any(map(_is_terminal, [*inputs, stream])):  # where a bar would be mixed up with the text
                batches = stack.enter_context(closing(_with_bar(batches, size)))
            writer = None
            for batch in batches:
                if batch.passages and writer is None:
                    format = self._output_format(batch, name)
                    if format == "xlsx" and _is_terminal(stream):
                        raise ConfigError("a workbook cannot be shown on a terminal; give --output")
                    mark_for_excel(stream, format)
                    are_several = len(inputs) > 1
                    keep_layout = not (are_several and FORMATS[format].header)  # headers may differ
                    writer = SentenceWriter(stream, format, self.column, keep_layout, names_files=are_several)
                    stack.enter_context(writer)
                if writer and writer.format in ("conllu", "conllx"):
                    self.annotator.name_for_conll(batch.passages)
                if writer:
                    writer.write(batch.passages)
            if writer is None and (format_name(self.to) if self.to else format_for_path(name)) == "xlsx":
                stack.enter_context(SentenceWriter(stream, "xlsx"))  # an empty file is no workbook

    def _output_format(self, first: Tagged, output_name: str) -> str:
        if self.to:
            return format_name(self.to)
        format = first.format if first.format in RAW_FORMATS else written_as(first.format)
        # The input's own suffix says nothing new if it can be written back, and .txt may hold anything.
        silent = (".txt", suffix_of(first.name) if first.format == format else "")
        if format in _UNTAGGED_FORMATS:
            format = self.annotator.roomy_format
        elif self.annotator.displaced(first.passages, format):
            format = "jsonl"
        if suffix_of(output_name) not in silent:
            format = format_for_path(output_name) or format
        return self._check_room(format)

    def _check_room(self, format: str) -> str:
        if format == "tokens":
            raise ConfigError("the format tokens has no room for tags; try --to tsv")
        if self.confidence and format not in _HOLD_CONFIDENCE:
            raise ConfigError(
                f"the format {format} has no room for confidences; "
                f"give --to one of {', '.join(_HOLD_CONFIDENCE)}"
            )
        return format


def _size_of(file: FileOrStream) -> int:
    """A file's size, or 0 for a pipe. It also finds a missing file before hours are spent on others."""
    if isinstance(file, str | os.PathLike):
        with reading(file):
            return Path(file).stat().st_size
    try:
        return os.fstat(file.fileno()).st_size
    except OSError:
        return 0


def _is_terminal(file: FileOrStream) -> bool:
    return not isinstance(file, str | os.PathLike) and file.isatty()


@contextmanager
def opened(file: FileOrStream) -> Iterator[BinaryIO]:
    if not isinstance(file, str | os.PathLike):
        yield file
        return
    with reading(file):
        stream = Path(file).open("rb")  # noqa: SIM115
    with stream:
        yield stream


def _with_bar(batches: Iterable[Tagged], size: int) -> Generator[Tagged, None, None]:
    """Pass the batches on, under a bar that counts hundredths of `size` bytes, or pulses if that is 0."""
    steps = track(count(), "Tagging", total=100 if size else None)
    shown, done = next(steps), 0
    for batch in batches:
        yield batch
        done += batch.size
        while size and shown < 100 * done // size:
            shown = next(steps)
