"""Sentences in, annotated sentences out."""

from collections.abc import Sequence
from dataclasses import dataclass

from ensemble_tagger.corpus.sentence import Sentence
from ensemble_tagger.language.segment.segmenter import Segmenter
from ensemble_tagger.model.guidance import UserLexicon
from ensemble_tagger.model.tagger import Tagger
from ensemble_tagger.pipeline.pipeline import Pipeline


@dataclass(frozen=True)
class Annotator:
    """A model, with what its user adds to it and asks of it."""

    tagger: Tagger
    lexicon: UserLexicon | None = None
    keep_tags: bool = False
    confidence: bool = False

    @property
    def segmenter(self) -> Segmenter:
        return self.tagger.inventory.segmenter

    def annotate(self, sentences: Sequence[Sentence]) -> None:
        """Fill in the sentences' annotations; wordless ones are left alone."""
        sentences = [sentence for sentence in sentences if sentence.words]
        words = [sentence.words for sentence in sentences]
        known = [sentence.tags for sentence in sentences] if self.keep_tags else None
        for sentence in sentences:
            sentence.is_retagged = not self.keep_tags
        if self.confidence:
            found = self.tagger.annotate(words, known=known, lexicon=self.lexicon)
            for sentence, marks in zip(sentences, zip(*found, strict=True), strict=True):
                sentence.tags, sentence.confidences, sentence.unknown = marks
        else:
            tags = self.tagger.predict(words, known=known, lexicon=self.lexicon)
            for sentence, sentence_tags in zip(sentences, tags, strict=True):
                sentence.tags = sentence_tags
        if isinstance(self.tagger, Pipeline):
            self.tagger.add_syntax(sentences, known)
