"""A project's sentences as a corpus."""

import io
import re
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import PurePath
from typing import Literal, NamedTuple

from ensemble_tagger.corpus.corpus import Corpus
from ensemble_tagger.corpus.formats.catalogue import FORMATS, format_name
from ensemble_tagger.corpus.layers import TAG
from ensemble_tagger.corpus.sentence import Sentence as CorpusSentence
from ensemble_tagger.corpus.writing import write_sentences
from ensemble_tagger.errors import DataError
from ensemble_tagger.language.segment.segmenter import Segmenter
from ensemble_tagger.web.layers import Layers
from ensemble_tagger.web.sentences import NOTHING, Label, Sentence

Content = Literal["checked", "human", "all"]

_MARKED_FORMATS = ("conllu", "jsonl")  # where confidences change no column that other tools read
_MOST_MACHINE_CONFIDENCE = 0.999  # so that 1 always means a person
_WHOLE_KINDS = ("features", "spans", "heads")  # in which a gap would be learned as a value


class Download(NamedTuple):
    name: str
    data: bytes
    left_out: list[str]  # the layers that the format has no room for


@dataclass(frozen=True)
class Exporter:
    layers: Layers
    segmenter: Segmenter

    def sentence(self, sentence: Sentence, with_guesses: bool = False) -> CorpusSentence:
        spans = [(word.text, word.start, word.end) for word in sentence.words]
        layers = {}
        for name in self.layers.kinds:
            labels = _labels(sentence, name)
            values = [label.shown if with_guesses else label.human for label in labels]
            if name == TAG or any(values):
                layers[self.layers.outer(name)] = [None if value == NOTHING else value for value in values]
        return CorpusSentence(
            self.segmenter.written(spans, sentence.text),
            layers=layers,
            tag_layer=self.layers.main,
            comments=sentence.comments,
            text=sentence.text.strip(),
        )

    def to_learn(self, sentences: Iterable[Sentence]) -> Corpus:
        """Only what people have given."""
        whole = [name for name, kind in self.layers.kinds.items() if kind in _WHOLE_KINDS and name != TAG]
        converted = []
        for sentence in sentences:
            converted.append(self.sentence(sentence))
            for name in whole:
                if not all(label.human for label in _labels(sentence, name)):
                    converted[-1].layers.pop(name, None)
        return Corpus.from_sentences(converted)

    def download(
        self,
        sentences: Iterable[Sentence],
        names: Mapping[int, str],
        format: str,
        content: Content,
        apart: bool,
    ) -> Download:
        """One file in which each text opens a document or, `apart`, a zip archive with a file for each."""
        format = format_name(format)
        chosen = (sentence for sentence in sentences if content != "checked" or sentence.checked)
        texts = {
            names[text_id]: self._text(names[text_id], group, content, format in _MARKED_FORMATS)
            for text_id, group in groupby(chosen, lambda sentence: sentence.text_id)
        }
        if not texts:
            raise DataError(
                f"there are no {'checked ' if content == 'checked' else ''}sentences to export yet"
            )
        everything = [sentence for text in texts.values() for sentence in text]
        others = {name for sentence in everything for name in sentence.layers} - {self.layers.main}
        left_out = sorted(name for name in others if not FORMATS[format].holds(name, format))
        for sentence in everything if left_out else ():
            sentence.layers = {
                name: values for name, values in sentence.layers.items() if name not in left_out
            }
        if apart:
            return Download(f"corpus-{content}.zip", _archive(texts, format), left_out)
        return Download(f"corpus-{content}{FORMATS[format].suffix}", _written(everything, format), left_out)

    def _text(
        self, name: str, sentences: Iterable[Sentence], content: Content, marks: bool
    ) -> list[CorpusSentence]:
        text = []
        for sentence in sentences:
            text.append(self.sentence(sentence, with_guesses=content == "all"))
            if content == "all" and marks:
                text[-1].confidences = [
                    1.0 if word.human else min(word.confidence or 0.0, _MOST_MACHINE_CONFIDENCE)
                    for word in sentence.words
                ]
        if not any(comment.startswith("newdoc") for comment in text[0].comments):
            text[0].comments = [f"newdoc id = {name}", *text[0].comments]
        return text


def _labels(sentence: Sentence, layer: str) -> Sequence[Label]:
    return sentence.words if layer == TAG else [word.layers.get(layer) or Label() for word in sentence.words]


def _written(sentences: list[CorpusSentence], format: str) -> bytes:
    file = io.BytesIO()
    write_sentences(sentences, file, format)
    return file.getvalue()


def _archive(texts: Mapping[str, list[CorpusSentence]], format: str) -> bytes:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for number, (name, sentences) in enumerate(texts.items(), 1):
            stem = PurePath(re.sub(r'[\\/:*?"<>|\x00-\x1f]', "_", name)).stem[:60]
            archive.writestr(f"{number}-{stem}{FORMATS[format].suffix}", _written(sentences, format))
    return file.getvalue()
