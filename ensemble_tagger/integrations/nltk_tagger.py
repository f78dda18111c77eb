"""Our taggers as subclasses of NLTK's."""

from collections.abc import Sequence
from typing import Any

from nltk.tag import SequentialBackoffTagger

from ensemble_tagger.model.tagger import Tagger


class NLTKTagger(SequentialBackoffTagger):  # type: ignore[misc]
    def __init__(self, tagger: Tagger) -> None:
        super().__init__()
        self.tagger = tagger
        self._last: tuple[Any, list[str]] = None, []

    def tag(self, tokens: Sequence[str]) -> list[tuple[Any, str]]:
        return self.tagger.tag(tokens)

    def tag_sents(self, sentences: Sequence[Sequence[str]]) -> list[list[tuple[Any, str]]]:
        return self.tagger.tag_sents(sentences)

    def choose_tag(self, tokens: Sequence[str], index: int, history: Sequence[str]) -> str:
        # NLTK asks for one word at a time, so the last sentence's answer is kept.
        question, last = (self.tagger.inventory, list(tokens)), self._last
        if last[0] != question:
            self._last = last = question, self.tagger.predict([tokens])[0]
        return last[1][index]


def as_nltk(tagger: Tagger) -> NLTKTagger:
    """A true `TaggerI`, with NLTK's scoring methods, that can also be another tagger's `backoff`."""
    return NLTKTagger(tagger)
