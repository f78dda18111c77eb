"""Brill's transformation-based tagger."""

from typing import Annotated, Literal

import numpy as np
from annotated_types import Interval

from ensemble_tagger import limits
from ensemble_tagger.backends.rules.base import LEAST_ODDS, RuleBasedTagger
from ensemble_tagger.backends.rules.brill_templates import WordFeatures
from ensemble_tagger.engine.batch import Batch
from ensemble_tagger.engine.jit import Ints
from ensemble_tagger.engine.rules.matching import likeliest_options
from ensemble_tagger.engine.state import State
from ensemble_tagger.engine.train import transformations as training
from ensemble_tagger.language.plugin.rules import Condition, Rule
from ensemble_tagger.model.training import TrainingSet

_NLTK_MOST_TOKENS = 30_000  # NLTK's trainer takes seconds up to here, and minutes on a large corpus
_HARM = 2.0  # what an error that a rule makes costs, against 1 for one that it mends


class BrillTagger(RuleBasedTagger):
    """A lexicon and affix guesser, then rules learned from the mistakes that they make on held-out text.

    max_rules: the most rules to learn
    min_score: the fewest errors that a rule must save
    algorithm: the trainer: nltk, indexed (ours: far quicker), or auto for NLTK's up to 30,000 tokens
    """

    max_rules: Annotated[int, Interval(ge=0, le=limits.MAX_RULES)] = 300
    min_score: Annotated[int, Interval(ge=1, le=1_000_000)] = 3
    algorithm: Literal["auto", "nltk", "indexed"] = "auto"

    def learn(self, data: TrainingSet) -> None:
        self.lexicon_ = data.lexicon()
        self.algorithm_: str | None = None
        if self.rules is not None:
            self._adopt()
            return
        small = len(data.batch) <= _NLTK_MOST_TOKENS
        self.algorithm_ = self.algorithm if self.algorithm != "auto" else "nltk" if small else "indexed"
        batch, evidence = data.held_out()
        features = WordFeatures(batch, data.language, evidence.frequency)
        if self.algorithm_ == "indexed":
            options, _ = likeliest_options(evidence.probabilities, LEAST_ODDS)
            self._adopt(self._learn_indexed(batch, features, options, data.gold))
        else:
            from ensemble_tagger.backends.rules.brill_nltk import as_rules, train

            trained = train(batch, features, evidence.likeliest, data.gold, self.max_rules, self.min_score)
            self._adopt(as_rules(trained, features, self.inventory.classes))

    def get_state(self) -> State:
        return {**super().get_state(), "algorithm": self.algorithm_}

    def set_state(self, state: State) -> None:
        super().set_state(state)
        self.algorithm_ = state["algorithm"]

    def _learn_indexed(self, batch: Batch, features: WordFeatures, options: Ints, gold: Ints) -> list[Rule]:
        templates, classes = features.templates(), self.inventory.classes
        padded = [
            [(training.UNUSED, 0, 0)] * (training.MAX_SLOTS - len(slots)) + [*slots] for slots in templates
        ]
        sentence_of = batch.per_token(np.arange(len(batch.offsets) - 1, dtype=np.int32))
        corpus = features.values, batch.ids, sentence_of, options, gold, np.array(padded, np.int32)
        choices = int((options[batch.ids, 1:] >= 0).sum())
        capacity, finished = 1 << (256 + choices * len(templates) // 2).bit_length(), False
        while not finished:
            learned, finished = training.learn_rules(*corpus, self.max_rules, self.min_score, _HARM, capacity)
            capacity *= 2
        rules = []
        for template, old, new, good, bad, *values in learned.tolist():
            slots = templates[template]
            context = features.conditions(slots, values[-len(slots) :], classes)
            conditions = (*context, Condition("option", 0, 0, (classes[new],)))
            comment = f"mends {good}, spoils {bad}"
            rules.append(Rule("change", (classes[old],), conditions, classes[new], comment=comment))
        return rules
