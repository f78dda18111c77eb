"""Writing corpora: whole, or a sentence at a time."""

import gzip
import io
import os
from collections.abc import Iterable
from itertools import zip_longest
from typing import BinaryIO, Self

from ensemble_tagger.corpus.corpus import Corpus
from ensemble_tagger.corpus.flaws import Flaws
from ensemble_tagger.corpus.formats import workbook
from ensemble_tagger.corpus.formats.catalogue import FORMATS, QUOTED_FORMATS, format_for_path, format_name
from ensemble_tagger.corpus.formats.cells import TagTrimmer, cannot_hold
from ensemble_tagger.corpus.reading import SentenceReader
from ensemble_tagger.corpus.sentence import Sentence
from ensemble_tagger.errors import ConfigError, DataError
from ensemble_tagger.files import FileOrStream, atomic_write, name_of

_CONLL = ("conllu", "conllx")


class SentenceWriter:
    """Writes sentences to a binary stream as UTF-8. Use it in a `with` block; the stream stays open.

    A sentence that was read in this format is written back into its own lines if `keep_layout`, so that
    only its annotations change. `column` says where the tags of other sentences go in CoNLL-U and CoNLL-X.
    """

    def __init__(
        self, stream: BinaryIO, format: str, column: str | None = None, keep_layout: bool = True
    ) -> None:
        self.format = format_name(format)
        self._stream = stream
        self._column = column
        self._keep_layout = keep_layout
        self._count = 0
        self._trim = TagTrimmer()
        self._open_end = ""  # what must close the last sentence, if its file stopped short and more follow
        self._workbook: list[str] = []

    def write(self, sentences: Iterable[Sentence]) -> None:
        """Write the sentences and flush, or write none of them if one cannot be held."""
        text = "".join(map(self._render, sentences))
        if self.format == "xlsx":
            self._workbook.append(text)
            return
        try:
            self._stream.write(text.encode())
        except UnicodeEncodeError as error:
            raise DataError(f"{error.object[error.start]!r} is half a surrogate pair, not text") from error
        self._stream.flush()

    def _render(self, sentence: Sentence) -> str:
        format, origin = FORMATS[self.format], sentence.origin
        self._count += bool(sentence.words)
        if self.format not in QUOTED_FORMATS and (trimmed := self._trim(sentence.tags)) is not sentence.tags:
            for tag, read_back in zip(sentence.tags, trimmed, strict=True):
                if tag and tag != read_back:
                    raise cannot_hold(sentence, tag, "spaces and unseen marks round a tag are padding")
        is_closed = False
        if self._keep_layout and origin and origin.rewrite and origin.format == self.format:
            text, is_closed = origin.rewrite(sentence), origin.is_closed
        elif not sentence.words:
            return ""
        else:
            text = format.write(sentence, self._count, self._column, self.format)
            if format.header and self._count == 1:
                text = format.header(sentence) + text
        before = self._open_end
        self._open_end = self._missing_end(text) if sentence.words and not is_closed else ""
        return before + text

    def _missing_end(self, text: str) -> str:
        if text.endswith("\n\n"):
            return ""
        line_end = "" if text.endswith(("\n", "\r")) else "\n"
        last_line = text[-1000:].splitlines()[-1]
        needs_blank = self.format in (*_CONLL, "tsv", "columns") and last_line.strip()
        return line_end + ("\n" if needs_blank else "")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        if error_type is None and self.format == "xlsx":
            workbook.write_from_csv("".join(self._workbook), self._stream)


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
    with SentenceWriter(draft, format, column, keep_layout=format in _CONLL) as writer:
        writer.write(sentences)
    data = draft.getvalue()
    if format not in (*_CONLL, "xlsx"):
        _verify([each for each in sentences if each.words], data, format)
    if isinstance(target, str | os.PathLike):
        with atomic_write(target) as stream:
            stream.write(gzip.compress(data, mtime=0) if name_of(target).lower().endswith(".gz") else data)
    else:
        target.write(data)


def _verify(sentences: list[Sentence], data: bytes, format: str) -> None:
    """Read the output back. Whether `NEW_YORK_NNP` is ambiguous, say, depends on the whole file."""
    reader = SentenceReader(io.BytesIO(data), format, flaws=Flaws()) if sentences else ()
    copies = (copy for copy in reader if copy.words)
    for sentence in sentences:
        copy = next(copies, Sentence([], []))
        tags = sentence.tags if format == "tokens" else copy.tags
        if copy.words != sentence.words or list(tags) != list(sentence.tags):
            written = zip(sentence.words, sentence.tags, strict=True)
            pairs = zip_longest(written, zip(copy.words, tags, strict=False))
            word = next((ours[0] for ours, read in pairs if ours and ours != read), sentence.words[-1])
            raise cannot_hold(sentence, word, "it or its tag would read back as something else")
