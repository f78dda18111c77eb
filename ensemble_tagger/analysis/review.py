"""Which sentences a person should correct first."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from ensemble_tagger.model.tagger import Tagger
from ensemble_tagger.model.training import as_sentences

_WORTH_OF_A_REPEAT = 0.1
_EFFORT_PER_SENTENCE = 2  # in words


class RankedSentence(NamedTuple):
    """The sentence numbered `sentence`, from 0, as the tagger sees it."""

    sentence: int
    priority: float
    words: list[str]
    tags: list[str]
    confidences: list[float]
    unknown: list[bool]


def review(tagger: Tagger, text: str | Sequence[Sequence[str]]) -> list[RankedSentence]:
    """Tag raw text, or sentences of words, and put first those whose correction would teach the most."""
    if isinstance(text, str):
        text = tagger.inventory.segmenter.words(text)
    sentences: Any = as_sentences(getattr(text, "words", text))
    found = tagger.annotate(sentences)
    columns = zip(priorities(sentences, found.confidences), sentences, *found, strict=True)
    return sorted(
        (RankedSentence(number, *row) for number, row in enumerate(columns)), key=lambda each: -each.priority
    )


def priorities(sentences: Sequence[Sequence[str]], confidences: Sequence[Sequence[float]]) -> list[float]:
    """Expected errors per word read, where a word that higher sentences ask about counts for less."""

    def worth(index: int, asked: defaultdict[str, float]) -> float:
        expected = 0.0
        for word, confidence in zip(map(str.lower, sentences[index]), confidences[index], strict=True):
            expected += (1 - confidence) * _WORTH_OF_A_REPEAT ** asked[word]
            asked[word] += 1 - confidence
        return expected / (len(sentences[index]) + _EFFORT_PER_SENTENCE)

    # Choosing again after each sentence would be quadratic, so the order of asking is that of a first pass.
    order = sorted(range(len(sentences)), key=lambda index: -worth(index, defaultdict(float)))
    asked: defaultdict[str, float] = defaultdict(float)
    found = {index: worth(index, asked) for index in order}
    return [found[index] for index in range(len(sentences))]
