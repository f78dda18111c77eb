"""Emissions for an HMM that cuts each word into a stem and a suffix."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from ensemble_tagger.engine.batch import Batch
from ensemble_tagger.engine.features.lexicon import Lexicon, Tally
from ensemble_tagger.engine.features.spelling import spelling
from ensemble_tagger.engine.jit import Floats
from ensemble_tagger.engine.lanes import padded
from ensemble_tagger.engine.state import State
from ensemble_tagger.language.language import NO_LANGUAGE, Language
from ensemble_tagger.language.plugin.morphology import Side
from ensemble_tagger.model.training import TrainingSet

_SHORTEST_STEM = 3
_LONGEST_SUFFIX = 8
_MOST_SUFFIXES = 300
_COMMON = 3  # a word that training saw this often stays whole


class StemModel(NamedTuple):
    """A tag emits a stem and then a suffix, so a new pairing of known parts is no unknown word.

    That equals tagging the parts as two tokens that must agree, but it keeps tag contexts a word wide.
    """

    suffixes: frozenset[str]
    of_stems: Lexicon
    of_suffixes: Lexicon

    @classmethod
    def learn(cls, data: TrainingSet) -> "StemModel":
        words = _forms(data.batch, data.language)
        listed = {affix.written for affix in data.language.morphology.affixes if affix.side == Side.SUFFIX}
        suffixes = frozenset(listed or _productive_suffixes(set(words)))
        stems, endings = _parts(words, suffixes)
        return cls(
            suffixes,
            *(
                Tally(
                    Batch(part.types, part.ids[data.batch.ids], data.batch.offsets),
                    data.gold,
                    data.tag_count,
                    NO_LANGUAGE,
                ).lexicon()
                for part in (stems, endings)
            ),
        )

    def probabilities(self, batch: Batch, whole: Lexicon, prior: Floats) -> Floats:
        """P(tag | word) for each type."""
        stems, endings = _parts(_forms(batch, whole.language), self.suffixes)
        joint = (
            self.of_stems.evidence(stems).probabilities[stems.ids, : len(prior)]
            * self.of_suffixes.evidence(endings).probabilities[endings.ids, : len(prior)]
            / prior
        ) + np.float32(1e-20)
        evidence = whole.evidence(batch)
        common = evidence.frequency[:, None] >= _COMMON
        return np.where(common, evidence.probabilities, padded(joint / joint.sum(axis=1, keepdims=True)))

    def get_state(self) -> State:
        return {
            "suffixes": sorted(self.suffixes),
            "of_stems": self.of_stems.get_state(),
            "of_suffixes": self.of_suffixes.get_state(),
        }

    @classmethod
    def from_state(cls, state: State, tag_count: int) -> "StemModel":
        parts = (Lexicon.from_state(state[name], tag_count, NO_LANGUAGE) for name in cls._fields[1:])
        return cls(frozenset(state["suffixes"]), *parts)


def _forms(batch: Batch, language: Language) -> list[str]:
    return spelling(batch, language).text.split("\n")[:-1]


def _cuts(word: str) -> range:
    """Where a word may be cut, for the longest suffix first."""
    return range(max(_SHORTEST_STEM, len(word) - _LONGEST_SUFFIX), len(word))


def _parts(words: list[str], suffixes: frozenset[str]) -> tuple[Batch, Batch]:
    """Each word's stem, and its longest listed suffix after a hyphen."""
    cuts = [next((cut for cut in _cuts(word) if word[cut:] in suffixes), len(word)) for word in words]
    return (
        Batch.encode([[word[:cut] for word, cut in zip(words, cuts, strict=True)]]),
        Batch.encode([["-" + word[cut:] for word, cut in zip(words, cuts, strict=True)]]),
    )


def _productive_suffixes(words: set[str]) -> list[str]:
    """The endings that most often turn one word of the corpus into another."""
    counts = Counter(word[cut:] for word in sorted(words) for cut in _cuts(word) if word[:cut] in words)
    return [suffix for suffix, count in counts.most_common(_MOST_SUFFIXES) if count > 1]
