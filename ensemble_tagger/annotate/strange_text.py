"""Saying when a text is so unlike the training text that its tags cannot be trusted."""

import math
import re
import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain

from ensemble_tagger.errors import DataWarning
from ensemble_tagger.language.letters.alphabet import Alphabet
from ensemble_tagger.language.letters.folding import without_marks
from ensemble_tagger.language.letters.look_alikes import script_of
from ensemble_tagger.model.inventory import Inventory

_SAMPLE_SENTENCES = 20  # of each batch
_MOST_TOKENS = 5_000  # of each input
_LEAST_WORDS = 30  # to judge a share of unknown words by
_TELLING_LETTERS = 20  # the commonest, which show what script a corpus is in
_FAR_MORE_ODDS = 3
_FAR_MORE_SHARE = 0.2

_is_lost = re.compile("\\?{2,}|.*\ufffd.*").fullmatch
_find_utf8 = re.compile(rb"[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}").findall
_LOST = (
    "has question marks where letters were lost, as when a Windows console pipes text or a file is saved "
    "as ANSI. Save the text as UTF-8, and give the file's name"
)
_GARBLED = "looks like UTF-8 that was read in another encoding (Ã© for é). Go back to the original text"


@dataclass
class Sample:
    """What has been seen of one input. A word is a token that starts with a letter."""

    tokens: int = 0
    words: int = 0
    unknown: list[str] = field(default_factory=list)
    lost: int = 0  # tokens such as ????
    question_marks: int = 0
    garbled: int = 0  # pairs such as Ã©

    @property
    def is_full(self) -> bool:
        return self.tokens > _MOST_TOKENS

    def add(self, tokens: list[str], are_unknown: list[bool]) -> None:
        words = [
            (word, unknown) for word, unknown in zip(tokens, are_unknown, strict=True) if word[:1].isalpha()
        ]
        text = "".join(tokens)
        self.tokens += len(tokens)
        self.words += len(words)
        self.unknown += (word for word, unknown in words if unknown)
        self.lost += sum(1 for token in tokens if _is_lost(token))
        self.question_marks += text.count("?")
        self.garbled += len(_find_utf8(text.encode("cp1252", "replace")))


class TextWatch:
    """Warns at most once, of the first input whose sample looks wrong."""

    def __init__(self, inventory: Inventory) -> None:
        self._inventory = inventory
        self._warned = False
        alphabet = inventory.segmenter.alphabet or Alphabet.learn([], inventory.language)
        letters = list(filter(str.isalpha, alphabet.characters))
        self._scripts = list(dict.fromkeys(map(script_of, letters[:_TELLING_LETTERS])))
        usual = "".join(letters[: len(letters) * 2 // 3])  # the rest may be strays
        self._has_diacritics = without_marks(usual) != usual

    def look(self, sentences: Sequence[Sequence[str]], sample: Sample, name: str) -> None:
        """Add some of a batch's sentences to the sample of the input with this name, and judge it."""
        if self._warned or sample.is_full:
            return
        some = sentences[:: 1 + len(sentences) // _SAMPLE_SENTENCES]
        sample.add(
            list(chain.from_iterable(some)), self._inventory.unknown(self._inventory.encode(some)).tolist()
        )
        if problem := self._problem(sample):
            self._warned = True
            warnings.warn(f"{name} {problem}", DataWarning, stacklevel=2)

    def _problem(self, sample: Sample) -> str | None:
        words, unknown, language = sample.words, len(sample.unknown), self._inventory.language
        if sample.lost > max(1, words / 2):
            return _LOST
        if unknown < max(2, _FAR_MORE_SHARE * words):
            return None
        if sample.garbled > max(1, unknown / 2):
            return _GARBLED
        [(script, count)] = Counter(script_of(word[0]) for word in sample.unknown).most_common(1)
        if self._scripts and script not in self._scripts and count > words / 2 and not language.script:
            hint = ". For WX notation, give --script wx" if script == "LATIN" and language.wx_alphabet else ""
            return f"is in {script.title()} script, and the model knows {self._scripts[0].title()}{hint}"
        expected = self._inventory.unknown_share
        if expected is None or words < _LEAST_WORDS or not _is_far_more(unknown / words, expected, words):
            return None
        return (
            f"has {unknown / words:.0%} unknown words, where held-out training text had {expected:.0%}, "
            f"so expect more mistakes. It {self._cause(sample)}"
        )

    def _cause(self, sample: Sample) -> str:
        text = " ".join(sample.unknown)
        if sample.question_marks > len(sample.unknown) / 3:
            return _LOST
        if sum(word[0].isupper() for word in sample.unknown) > sample.words / 2:
            return "seems to be in capitals or title case"
        if without_marks(text) == text and self._has_diacritics:
            return "seems to be typed without diacritics, or in another language"
        return "may be in another language or spelling, or of a very different kind"


def _is_far_more(share: float, expected: float, words: int) -> bool:
    """Even two standard errors lower."""
    least = share - 2 * math.sqrt(share * (1 - share) / words)
    at_those_odds = _FAR_MORE_ODDS * expected / (1 - expected + _FAR_MORE_ODDS * expected)
    return least > max(expected + _FAR_MORE_SHARE, at_those_odds)
