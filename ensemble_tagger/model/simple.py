"""The easy way to write a backend: lists of words in, lists of tags out."""

from collections.abc import Sequence
from typing import Any

from ensemble_tagger.engine.batch import Batch
from ensemble_tagger.engine.jit import Ints
from ensemble_tagger.errors import ModelError
from ensemble_tagger.model.tagger import Tagger
from ensemble_tagger.model.training import TrainingSet


class SimpleTagger(Tagger):
    """Write `fit_sentences`, `predict_sentence`, `get_state` and `set_state`, and inherit the rest."""

    def fit_sentences(self, words: list[list[Any]], tags: list[list[str | None]]) -> None:
        """Learn from sentences and their tags. A word without a tag has None."""
        raise NotImplementedError

    def predict_sentence(self, words: list[Any]) -> Sequence[str | None]:
        """One tag of the training corpus for each word, or None to abstain. Threads may call this at once."""
        raise NotImplementedError

    def learn(self, data: TrainingSet) -> None:
        self.fit_sentences(data.batch.sentences(), data.tags())

    def decode(self, batch: Batch) -> Ints:
        sentences = batch.sentences()
        tags = [self.predict_sentence(words) for words in sentences]
        if list(map(len, tags)) != list(map(len, sentences)):
            raise ModelError(f"{type(self).__name__} must give one tag for each word")
        if strange := {tag for sentence in tags for tag in sentence} - {None, *self.inventory.classes}:
            raise ModelError(
                f"{type(self).__name__} gave the tag {min(map(repr, strange))}, which its corpus lacks"
            )
        return self.inventory.encode_tags(tags)
