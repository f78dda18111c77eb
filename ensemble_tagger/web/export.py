"""A project's sentences as a corpus."""

import io
from collections.abc import Iterable
from typing import Literal

from ensemble_tagger.corpus.formats.catalogue import FORMATS, format_name
from ensemble_tagger.corpus.sentence import Sentence as CorpusSentence
from ensemble_tagger.corpus.writing import write_sentences
from ensemble_tagger.errors import DataError
from ensemble_tagger.language.segment.segmenter import Segmenter
from ensemble_tagger.web.sentences import Sentence

Content = Literal["checked", "human", "all"]

_MARKED_FORMATS = ("conllu", "jsonl")  # where confidences change no column that other tools read
_MOST_MACHINE_CONFIDENCE = 0.999  # so that 1 always means a person


def with_human_tags(sentence: Sentence, segmenter: Segmenter) -> CorpusSentence:
    words = segmenter.written([(word.text, word.start, word.end) for word in sentence.words], sentence.text)
    return CorpusSentence(words, [word.human for word in sentence.words], text=sentence.text.strip())


def export(
    sentences: Iterable[Sentence], segmenter: Segmenter, format: str, content: Content
) -> tuple[str, bytes]:
    """A file's name and content."""
    format = format_name(format)
    chosen = []
    for sentence in sentences:
        if content == "checked" and not sentence.checked:
            continue
        chosen.append(exported := with_human_tags(sentence, segmenter))
        if content == "all":
            exported.tags = [word.human or word.machine for word in sentence.words]
        if content == "all" and format in _MARKED_FORMATS:
            exported.confidences = [
                1.0 if word.human else min(word.confidence or 0.0, _MOST_MACHINE_CONFIDENCE)
                for word in sentence.words
            ]
    if not chosen:
        raise DataError(f"there are no {'checked ' if content == 'checked' else ''}sentences to export yet")
    file = io.BytesIO()
    write_sentences(chosen, file, format)
    return f"corpus-{content}{FORMATS[format].suffix}", file.getvalue()
