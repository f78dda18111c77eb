"""Brill rules from NLTK's trainer. To NLTK a word is its row of features, and a tag is its number."""

from typing import Any

import nltk.tbl
import numpy as np
from nltk.tag.brill_trainer import BrillTaggerTrainer

from ensemble_tagger.backends.rules.brill_templates import Slot, WordFeatures
from ensemble_tagger.engine.batch import Batch
from ensemble_tagger.engine.jit import Ints
from ensemble_tagger.engine.train.transformations import NO_VALUE, TAG_COLUMN
from ensemble_tagger.language.plugin.rules import Rule
from ensemble_tagger.model.training import NO_TAG

_MIN_ACCURACY = 0.7


class _Feature(nltk.tbl.Feature):  # type: ignore[misc]
    def __init__(self, slot: Slot) -> None:
        super().__init__(slot.first, slot.last)
        self.slot = slot

    def extract_property(self, tokens: Any, index: int) -> Any:
        return tokens[index][1] if self.slot.column == TAG_COLUMN else tokens[index][0][self.slot.column]

    def __repr__(self) -> str:
        return f"Feature{tuple(self.slot)}"

    def __eq__(self, other: Any) -> bool:
        return bool(self.slot == other.slot)


class _Template(nltk.tbl.Template):  # type: ignore[misc]
    def __init__(self, number: int, slots: tuple[Slot, ...]) -> None:
        # NLTK's own constructor would add each template to a global list, and number it by that list.
        self.id = f"{number:03d}"
        self._features = tuple(map(_Feature, slots))

    def _applicable_conditions(self, tokens: Any, index: int) -> Any:
        conditions = super()._applicable_conditions(tokens, index)
        return [[pair for pair in choices if pair[1] != NO_VALUE] for choices in conditions]


class _FirstGuess:
    """The initial tagger: a word's last feature is its likeliest tag."""

    def tag(self, words: list[tuple[int, ...]]) -> list[tuple[tuple[int, ...], int]]:
        return [(word, word[-1]) for word in words]


class _Trainer(BrillTaggerTrainer):  # type: ignore[misc]
    exhausted = False

    def _best_rule(self, *arguments: Any) -> Any:
        rule = super()._best_rule(*arguments)
        self.exhausted = rule is None
        return rule


def as_words(batch: Batch, features: WordFeatures, likeliest: Ints) -> list[tuple[int, ...]]:
    types = list(map(tuple, np.column_stack([features.values, likeliest]).tolist()))
    return [types[number] for number in batch.ids.tolist()]


def train(
    batch: Batch, features: WordFeatures, likeliest: Ints, gold: Ints, max_rules: int, min_score: int
) -> Any:
    """NLTK's tagger. It needs a tag for every word, so an untagged word counts as rightly guessed."""
    tags = np.where(gold == NO_TAG, likeliest[batch.ids], gold).tolist()
    sentences = batch.by_sentence(list(zip(as_words(batch, features, likeliest), tags, strict=True)))
    templates = [_Template(number, slots) for number, slots in enumerate(features.templates())]
    trainer = _Trainer(_FirstGuess(), templates, deterministic=True)
    tagger = trainer.train(sentences, max_rules, min_score, _MIN_ACCURACY)
    if len(tagger.rules()) < max_rules and not trainer.exhausted:
        raise KeyboardInterrupt  # NLTK catches it, and would pass half a model off as whole
    return tagger


def as_rules(tagger: Any, features: WordFeatures, classes: list[str]) -> list[Rule]:
    rules = []
    for rule, score in zip(tagger.rules(), tagger.train_stats("rulescores"), strict=True):
        asked, values = zip(*rule.encode_json_obj()["conditions"], strict=True)
        conditions = features.conditions([feature.slot for feature in asked], values, classes)
        old, new = classes[rule.original_tag], classes[rule.replacement_tag]
        rules.append(Rule("change", (old,), conditions, new, comment=f"saves {score}"))
    return rules
