"""A step that gives a language's stems as lemmas, for a corpus that has none to learn from."""

from collections.abc import Mapping
from typing import Literal

from ensemble_tagger.engine.batch import Batch
from ensemble_tagger.engine.layer import Layer
from ensemble_tagger.engine.morphology.lemmas import lemma_candidates
from ensemble_tagger.errors import LanguageError
from ensemble_tagger.model.training import TrainingSet
from ensemble_tagger.pipeline.steps.step import Step


class StemStep(Step):
    """Gives the lemma of the likeliest analysis that has the word's tag, or else the word itself.

    stems: true asks for this step, even where the corpus has lemmas
    """

    stems: Literal[True] = True

    learns_from_corpus = False
    fills_gaps_only = True

    def learn(self, data: TrainingSet) -> None:
        if not data.language.analyses_words:
            raise LanguageError("stems need a language that has a lexicon or affixes")

    def apply(self, batch: Batch) -> Mapping[str, Layer]:
        language, words = self.inventory_.language, self.inventory_.for_output(batch)
        candidates = lemma_candidates(words, language)
        tags = batch.layers[batch.reads[0]] if batch.reads else Layer(0 * batch.ids, [None])
        tagsets = language.tagsets

        def lemma(word: int, tag: str | None) -> str:
            # A tag that none of the language's tagsets has cannot choose among the analyses.
            names = [name for name, tagset in tagsets.items() if tag in tagset]
            for each in candidates[word]:
                if not names or any(tagsets.translate(each.tag, name) == tag for name in names):
                    return each.lemma
            return words.words[word]

        return {self.writes: tags.with_each(words.ids, lemma)}

    def saved_spec(self) -> dict[str, object]:
        return self.spec() | {"stems": True}
