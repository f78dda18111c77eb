"""A file or pasted text, as sentences to review."""

import io
from collections.abc import Collection, Iterable
from itertools import chain
from typing import NamedTuple

from ensemble_tagger.corpus.corpus import Corpus
from ensemble_tagger.corpus.flaws import Flaws
from ensemble_tagger.corpus.formats.misc import NO_SPACE
from ensemble_tagger.corpus.layers import POS_LAYERS, TAG
from ensemble_tagger.corpus.reading import SentenceReader
from ensemble_tagger.corpus.sentence import Sentence as CorpusSentence
from ensemble_tagger.corpus.spans import as_labels, spans
from ensemble_tagger.errors import DataError
from ensemble_tagger.files import read_text
from ensemble_tagger.language.segment.segmenter import Segmenter
from ensemble_tagger.language.segment.written import WrittenWords
from ensemble_tagger.limits import MAX_REVIEW_SENTENCE_WORDS
from ensemble_tagger.web.layers import Layers, kind_of
from ensemble_tagger.web.sentences import HEAD, NOTHING, Sentence, Word


class Upload(NamedTuple):
    """`is_checked` says whether any annotation in it comes from people."""

    name: str
    content: bytes
    room: int  # in characters, once unpacked
    format: str | None = None
    is_checked: bool = True

    def read(self) -> str | Corpus:
        """Raw text, or a corpus in any format."""
        reader = SentenceReader(self._stream(), self.format, for_tagging=True, flaws=Flaws())
        if reader.is_raw:
            text = read_text(self._stream(), self.room)
            self._check(len(text))
            return text
        # Read for tagging, a file shows the column that is to be filled, rather than the one that is.
        sentences, size = [], 0
        for sentence in SentenceReader(self._stream(), reader.format, flaws=Flaws()):
            size += len(sentence.words) + sum(map(len, sentence.words))
            self._check(size)
            sentences.append(sentence)
        return Corpus.from_sentences(sentence for sentence in sentences if sentence.words)

    def _stream(self) -> io.BytesIO:
        stream = io.BytesIO(self.content)
        stream.name = self.name or "the text"
        return stream

    def _check(self, characters: int) -> None:
        if characters > self.room:
            raise DataError(f"the text is longer than {self.room:,} characters; add it in parts")


def sentences_of_text(text: str, segmenter: Segmenter) -> list[Sentence]:
    """Sentences that together hold all of the text but its markup."""
    sentences: list[Sentence] = []
    for block in filter(len, segmenter.blocks(text)):
        found, first = block.words, int(block.words.starts[0])
        places = zip(found.forms, (found.starts - first).tolist(), (found.ends - first).tolist(), strict=True)
        whole = Sentence(
            id=sentences[-1].end if sentences else 0,
            text=found.text[first : found.ends[-1]] + "\n",
            words=[Word(text=form, start=start, end=end) for form, start, end in places],
        )
        for sentence in whole.cut(list(filter(whole.can_break_before, block.offsets.tolist()))):
            sentences += _in_pages(sentence)
    return sentences


def tag_layer(corpus: Corpus, layers: Layers, offered: Collection[str]) -> str | None:
    """The layer of a corpus that holds the kind of tags that the project has."""
    filled = {name: set(filter(None, chain(*rows))) for name, rows in corpus.layers.items()}
    filled = {name: tags for name, tags in filled.items() if tags}
    if layers.main in filled and layers.main != TAG:
        return layers.main
    if layers.main == TAG and not offered:
        return corpus.tag_layer
    fitting = (name for name, tags in filled.items() if 2 * len(tags & set(offered)) > len(tags))
    is_unnamed = TAG in (layers.main, corpus.tag_layer) and corpus.tag_layer in POS_LAYERS
    return next(fitting, corpus.tag_layer if is_unnamed and layers.kinds[TAG] == "tags" else None)


def sentences_of_corpus(corpus: Corpus, tags: str | None, is_checked: bool) -> list[Sentence]:
    """The layer named `tags` gives the words' tags."""
    kinds = {name: kind_of(name, set(filter(None, chain(*rows)))) for name, rows in corpus.layers.items()}
    sentences: list[Sentence] = []
    for read in corpus.sentences():
        sentence = _spelled(read, sentences[-1].end if sentences else 0)
        for name, values in read.layers.items():
            if kinds[name] == "spans" and all(values):
                values = as_labels(spans(values), len(values))
            elif kinds[name] == "features" and any(values):
                values = [value or NOTHING for value in values]
            elif name == "misc":  # the text holds the spacing
                values = [_without_spacing(value) for value in values]
            for word, value in zip(sentence.words, values, strict=True):
                if value:
                    label = word.label(TAG if name == tags else "pos" if name == TAG else name)
                    label.human, label.machine = (value, None) if is_checked else (None, value)
        sentences += [sentence] if any(read.layers.get(HEAD, ())) else _in_pages(sentence)
    return sentences


def _without_spacing(items: str | None) -> str:
    return "|".join(item for item in (items or "").split("|") if item != NO_SPACE)


def _spelled(read: CorpusSentence, id: int) -> Sentence:
    """The words, placed in the text that they were cut from."""
    written = read.words if isinstance(read.words, WrittenWords) else WrittenWords(read.words)
    tokens = {start: (end, token) for start, end, token in written.multiword}
    misc = read.layers.get("misc", ())
    glued = {*written.glued, *(index for index, items in enumerate(misc) if NO_SPACE in (items or ""))}
    pieces: list[str] = []
    words: list[Word] = []
    start = 0
    while len(words) < len(written):
        end, token = tokens.get(len(words), (len(words) + 1, written[len(words)]))
        words += [Word(text=form, start=start, end=start + len(token)) for form in written[len(words) : end]]
        pieces.append(token if end - 1 in glued else f"{token} ")
        start += len(pieces[-1])
    comments = [comment for comment in read.comments if comment.partition("=")[0].strip() != "text"]
    return Sentence(id=id, text="".join(pieces), words=words, comments=comments)


def _in_pages(sentence: Sentence) -> Iterable[Sentence]:
    """A sentence that is too long for a page is broken up."""
    breaks = range(MAX_REVIEW_SENTENCE_WORDS, len(sentence.words), MAX_REVIEW_SENTENCE_WORDS)
    return sentence.cut(list(filter(sentence.can_break_before, breaks))) if breaks else [sentence]
