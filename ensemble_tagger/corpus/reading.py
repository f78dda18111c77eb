"""Reading corpora: whole, or a sentence at a time."""

import gc
import glob
import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, pairwise
from pathlib import Path

from ensemble_tagger import limits
from ensemble_tagger.corpus.corpus import Corpus
from ensemble_tagger.corpus.detect.shapes import is_capitals, is_mostly, is_punctuation
from ensemble_tagger.corpus.flaws import HEADER, OVERLONG, UNTAGGED, Flaws, excerpt
from ensemble_tagger.corpus.formats import parallel
from ensemble_tagger.corpus.formats.catalogue import (
    QUOTED_FORMATS,
    RAW_FORMATS,
    READERS,
    format_name,
    format_of,
)
from ensemble_tagger.corpus.formats.cells import TagTrimmer
from ensemble_tagger.corpus.passage import parts_of, split
from ensemble_tagger.corpus.sentence import Sentence
from ensemble_tagger.corpus.source import Source
from ensemble_tagger.errors import DataError
from ensemble_tagger.files import FileOrStream, FilePath, name_of

Files = FileOrStream | Iterable[FileOrStream]

_LONGEST_USUAL_SENTENCE = 1_000  # words; a longer one means that the ends of sentences were not found
_NOT_DATA = re.compile(r"(?:readme|licen[cs]e|contributing)\b", re.IGNORECASE)
# What systems and editors leave beside a file. A backup would count each sentence twice.
_LITTER = re.compile(r"[.~].*|.*(?:~|\.bak|\.orig)|#.*#|thumbs\.db|desktop\.ini|__macosx", re.IGNORECASE)


class SentenceReader:
    """The sentences of one file or binary stream, in order and in constant memory. It can be read once.

    A `Sentence` without words carries lines that lie between sentences or after the last, so that a
    `SentenceWriter` can give the whole file back. An input `for_tagging` may lack tags, and may be raw
    text: then `is_raw` is true and `blocks` gives its lines. Flaws are warned of at the end, unless the
    caller collects them in `flaws`.
    """

    def __init__(
        self,
        file: FileOrStream,
        format: str | None = None,
        column: str | int | None = None,
        encoding: str | None = None,
        strict: bool = False,
        for_tagging: bool = False,
        flaws: Flaws | None = None,
    ) -> None:
        format = format and format_name(format, raw_too=for_tagging, to_read=True)
        self._warns = flaws is None
        column = None if column is None else str(column)
        self._source = Source(file, column, encoding, for_tagging, flaws or Flaws(strict))
        self.format = format_of(self._source, format)
        self.name = parallel.words_file(self._source) if self.format == "parallel" else self._source.name

    @property
    def is_raw(self) -> bool:
        return self.format in RAW_FORMATS

    @property
    def is_live(self) -> bool:
        """Whether this is a pipe or terminal, whose sender may be waiting for each answer."""
        return self._source.is_live

    def blocks(self) -> Iterator[list[str]]:
        """The input's lines, with their ends, in the groups that they arrive in."""
        return self._source.blocks()

    def __iter__(self) -> Iterator[Sentence]:
        return chain.from_iterable(split([passage]) for passage in self._passages())

    def batches(self, tokens: int = 50_000) -> Iterator[list[Sentence]]:
        """Sentences in lists of about so many tokens, or of all that a waiting sender has sent."""
        for passages in self.passage_batches(tokens):
            yield from _in_lists(split(passages), tokens, lambda: False)

    def passage_batches(self, tokens: int = 50_000) -> Iterator[list[Sentence]]:
        """The same, but with many sentences as one `Passage` where the format is read so."""
        return _in_lists(self._passages(), tokens, lambda: self._source.may_wait)

    def _passages(self) -> Iterator[Sentence]:
        source = self._source
        if self.is_raw:
            return
        wants_tags = not source.for_tagging and self.format != "tokens"
        trim = TagTrimmer()
        for passage in READERS[self.format](source, self.format):
            if self.format not in QUOTED_FORMATS:
                passage.tags = trim(passage.tags)
            words, origin = passage.words, passage.origin
            assert origin is not None
            if max(map(len, words), default=0) > limits.MAX_TOKEN_CHARACTERS:
                index = words.index(max(words, key=len))
                limit = f"the limit of {limits.MAX_TOKEN_CHARACTERS:,} characters"
                raise DataError(f"{origin.place(index)}: {excerpt(words[index])} is longer than {limit}")
            if wants_tags and len(words) > _LONGEST_USUAL_SENTENCE:
                for start, stop in pairwise(parts_of(passage).bounds):
                    if stop - start > _LONGEST_USUAL_SENTENCE:
                        source.flaws.add(OVERLONG, origin.place(start), " ".join(words[start : start + 40]))
            if wants_tags and None in passage.tags:
                for index, tag in enumerate(passage.tags):
                    if tag is None:
                        source.flaws.add(UNTAGGED, origin.place(index), words[index])
            yield passage
        if self._warns:
            source.flaws.warn()


def _in_lists(
    sentences: Iterable[Sentence], tokens: int, is_due: Callable[[], bool]
) -> Iterator[list[Sentence]]:
    batch: list[Sentence] = []
    size = 0
    for sentence in sentences:
        batch.append(sentence)
        size += len(sentence.words) or 1
        if size >= tokens or is_due():
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def corpus_readers(
    files: Iterable[FileOrStream],
    format: str | None,
    column: str | int | None,
    encoding: str | None,
    flaws: Flaws | None = None,
) -> Iterator[SentenceReader]:
    """One for each file, but only one for a file of words together with those of its tags."""
    names: set[str] = set()
    for file in files:
        reader = SentenceReader(file, format, column, encoding, flaws=flaws)
        if reader.format != "parallel" or reader.name not in names:
            yield reader
        names.add(reader.name)


def corpus_files(paths: Files) -> list[FileOrStream]:
    """Expand folders and globs into their files, in natural order (`2.txt` before `10.txt`)."""
    if isinstance(paths, str | os.PathLike):
        return [*_expand(paths)]
    if hasattr(paths, "read"):
        return [paths]  # type: ignore[list-item]
    return [file for path in paths for file in corpus_files(path)]


def _expand(path: FilePath) -> list[Path]:
    root = Path(os.path.expanduser(path))  # noqa: PTH111 (pathlib's raises for an unknown user)
    if root.is_dir():
        found = [
            file
            for file in root.rglob("*")
            if not any(
                _NOT_DATA.match(name) or _LITTER.fullmatch(name) for name in file.relative_to(root).parts
            )
        ]
    elif root.exists() or not glob.has_magic(str(root)):
        return [root]
    else:
        matches = map(Path, glob.glob(str(root), recursive=True))  # noqa: PTH207 (it may be absolute)
        wants_litter = _LITTER.fullmatch(root.name)
        found = [file for file in matches if wants_litter or not _LITTER.fullmatch(file.name)]
    found = [file for file in found if file.is_file()]
    if not found:
        raise DataError(f"there are no files in {path}")
    return sorted(found, key=lambda file: re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(file)))


@contextmanager
def collector_paused() -> Iterator[None]:
    """A growing corpus holds no cycles, yet the collector would search it for them again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _note_header(sentences: list[Sentence], flaws: Flaws) -> None:
    """Headings in a language that we do not know show as a first tag that is unlike all the rest."""
    first = sentences[0]
    tag = first.tags[0]
    if not (tag and first.origin) or first.origin.lines[0] > 1 or is_capitals(tag) or is_punctuation(tag):
        return
    counts = Counter(chain.from_iterable(sentence.tags for sentence in sentences))
    others = [other for other in counts if other and other != tag and not is_punctuation(other)]
    if counts[tag] == 1 and counts.total() > 10 and is_mostly(map(is_capitals, others), 0.9):
        flaws.add(HEADER, first.origin.place(), f"{first.words[0]} {tag}")


@collector_paused()
def read_sentences(
    paths: Files, format: str | None, column: str | int | None, encoding: str | None, flaws: Flaws
) -> list[Sentence]:
    """Every sentence of the files; having none is an error."""
    return [each for each in split(read_passages(paths, format, column, encoding, flaws)) if each.words]


@collector_paused()
def read_passages(
    paths: Files, format: str | None, column: str | int | None, encoding: str | None, flaws: Flaws
) -> list[Sentence]:
    """The same, with many as one `Passage` where a format is read so."""
    files = corpus_files(paths)
    sentences = []
    for reader in corpus_readers(files, format, column, encoding, flaws):
        found = [passage for batch in reader.passage_batches() for passage in batch if passage.words]
        if found and reader.format in ("tsv", "columns", "csv", "xlsx"):
            _note_header(found, flaws)
        sentences += found
    if not sentences:
        raise DataError(
            f"there are no sentences in {', '.join(map(name_of, files)) or 'an empty list of files'}"
        )
    return sentences


@collector_paused()
def read_corpus(
    paths: Files,
    format: str | None = None,
    column: str | int | None = None,
    encoding: str | None = None,
    strict: bool = False,
) -> Corpus:
    """Read a file, folder, glob or binary stream, or a list of them, recognising each file's format.

    Untagged and glued tokens are kept and summed up in one `DataWarning`, or refused if `strict`.
    """
    flaws = Flaws(strict)
    corpus = Corpus.from_sentences(read_passages(paths, format, column, encoding, flaws))
    tags: set[str | None] = set()
    for index, sentence_tags in enumerate(corpus.tags):
        tags.update(sentence_tags)
        if len(tags) - (None in tags) > limits.MAX_TAGS and (column or corpus.tag_layer != "lemma"):
            examples = ", ".join(excerpt(tag) for tag in sentence_tags[:3] if tag)
            raise DataError(
                f"{corpus.place(index)}: by here there are more than {limits.MAX_TAGS:,} different tags, the "
                f"limit ({examples}, ...). The column probably holds words or lemmas; choose it with --column"
            )
    flaws.warn()
    return corpus
