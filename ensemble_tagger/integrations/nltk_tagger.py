"""Our taggers as subclasses of NLTK's."""

import functools
from collections.abc import Sequence
from typing import Any

from nltk.tag import SequentialBackoffTagger

from ensemble_tagger.taggers.base import Tagger


class NLTKTagger(SequentialBackoffTagger):  # type: ignore[misc]
    def __init__(self, tagger: Tagger) -> None:
        super().__init__()
        self.tagger = tagger

    def tag(self, tokens: Sequence[str]) -> list[tuple[Any, str]]:
        return self.tagger.tag(tokens)

    def tag_sents(self, sentences: Sequence[Sequence[str]]) -> list[list[tuple[Any, str]]]:
        return self.tagger.tag_sents(sentences)

    def choose_tag(self, tokens: Sequence[str], index: int, history: Sequence[str]) -> str:
        return _tags(self.tagger, self.tagger.inventory, tuple(tokens))[index]


@functools.lru_cache(maxsize=8)
def _tags(tagger: Tagger, training: object, tokens: tuple[str, ...]) -> list[str]:
    """NLTK asks for one word at a time. `training` keeps a refitted tagger's answers apart."""
    return tagger.predict([tokens])[0]


def as_nltk(tagger: Tagger) -> NLTKTagger:
    """A true `TaggerI`, with NLTK's scoring methods, that can also be another tagger's `backoff`."""
    return NLTKTagger(tagger)
