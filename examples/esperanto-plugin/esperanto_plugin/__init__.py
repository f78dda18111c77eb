"""One language and one backend. The entry points in pyproject.toml make them `eo` and `ending`."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import ensemble_tagger as et

_DIGITS = "du|tri|kvar|kvin|ses|sep|ok|naŭ"


def esperanto() -> et.Language:
    """A language with no Python code needs no function: its entry point can name the folder's Path."""
    return et.load_language(Path(__file__).parent / "eo").with_code(analyser=numerals)


def numerals(word: str) -> list[str]:
    """Asked about each word that the lexicon lacks."""
    return ["NUM"] if re.fullmatch(f"({_DIGITS})(dek|cent)", word.lower()) else []


class EndingTagger(et.SimpleTagger):
    """Gives each word the commonest tag of the words that end as it does, and abstains on a new ending.

    length: how many letters count as the ending
    """

    length: int = 1

    def fit_sentences(self, words: list[list[str]], tags: list[list[str | None]]) -> None:
        counts: dict[str, Counter[str]] = defaultdict(Counter)
        for sentence in zip(words, tags, strict=True):
            for word, tag in zip(*sentence, strict=True):
                if tag is not None:
                    counts[word[-self.length :]][tag] += 1
        self.tags_ = {ending: seen.most_common(1)[0][0] for ending, seen in counts.items()}

    def predict_sentence(self, words: list[str]) -> list[str | None]:
        return [self.tags_.get(word[-self.length :]) for word in words]

    def get_state(self) -> Mapping[str, Any]:
        return {"tags": self.tags_}

    def set_state(self, state: Mapping[str, Any]) -> None:
        self.tags_ = dict(state["tags"])
