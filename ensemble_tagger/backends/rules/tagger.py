"""The rule-based tagger: a language's analyses and rules, a corpus's lexicon, and tag-bigram rules."""

from typing import Annotated

import numpy as np
from annotated_types import Interval

from ensemble_tagger import limits
from ensemble_tagger.backends.rules.base import RuleBasedTagger
from ensemble_tagger.backends.rules.bigrams import bigram_rules
from ensemble_tagger.backends.rules.translation import Translation
from ensemble_tagger.engine.batch import Batch
from ensemble_tagger.engine.features.lexicon import Lexicon
from ensemble_tagger.engine.jit import Floats, Ints
from ensemble_tagger.engine.morphology.analyser import analyses
from ensemble_tagger.engine.morphology.search import GUESS
from ensemble_tagger.engine.rules.tables import language_rules, language_start
from ensemble_tagger.engine.state import State
from ensemble_tagger.errors import DataError, ModelError
from ensemble_tagger.language.language import Language
from ensemble_tagger.language.plugin.rules import Rule
from ensemble_tagger.language.registry import load_language
from ensemble_tagger.model.inventory import Inventory
from ensemble_tagger.model.training import NO_TAG, TrainingSet

_SAME_TAGSET = 0.9  # the share of a corpus's tags that a tagset must have to count as the corpus's own


class RuleTagger(RuleBasedTagger):
    """Analyses and context rules from the language, a lexicon and affix guesser, and tag-bigram rules.

    With a language it needs no training data.

    tagset: which of the language's tagsets to answer in, where no corpus shows that
    abstain: leave untagged the words that neither training nor the language knows
    max_rules: the most tag-bigram rules to keep
    """

    tagset: str | None = None
    abstain: bool = False
    max_rules: Annotated[int, Interval(ge=0, le=limits.MAX_RULES)] = 500

    def possible_tags(self, seen: list[str], language: Language) -> list[str]:
        if not language.analyses_words:
            if not seen:
                raise DataError(
                    "there are no tagged words to train on, and no language with a lexicon or affixes"
                )
            return seen
        listed = language.tagsets[self._tagset_for(seen, language)]
        # A few sentences do not show every tag that the language can give.
        return (
            sorted({*seen, *listed})
            if sum(tag in listed for tag in seen) >= _SAME_TAGSET * len(seen)
            else seen
        )

    @property
    def inventory(self) -> Inventory:
        """A language is enough, so `fit` may be left out."""
        if not hasattr(self, "inventory_") and self.language is not None:
            if not load_language(self.language).analyses_words:
                raise ModelError("this RuleTagger's language has no lexicon or affixes: call fit first")
            self.fit([], [])
        return super().inventory

    def learn(self, data: TrainingSet) -> None:
        self.lexicon_ = data.lexicon()
        self.translation_: Translation | None = None
        if data.language.analyses_words:
            seen = data.inventory.names[data.gold[data.gold != NO_TAG]].tolist()
            self.translation_ = Translation.learn(data, self._tagset_for(seen, data.language))
        self._adopt(bigram_rules(data, self.max_rules) if self.rules is None else None)

    def decode(self, batch: Batch) -> Ints:
        tags = super().decode(batch)
        if not self.abstain:
            return tags
        unknown = self.lexicon_.evidence(batch).frequency == 0
        if self.translation_:
            unknown &= analyses(batch, self.inventory.language).sources == GUESS
        return np.where(unknown[batch.ids], np.int32(NO_TAG), tags)

    def shortlisting_lexicon(self) -> Lexicon | None:
        return None if self.translation_ else super().shortlisting_lexicon()

    def fired_rules(self, batch: Batch) -> list[list[Rule]]:
        fired, language = super().fired_rules(batch), self.inventory.language
        if self.translation_ is None:
            return fired
        written = language_rules(language).fired(batch, language_start(batch, language))
        return [first + later for first, later in zip(written, fired, strict=True)]

    def export_rules(self) -> str:
        """The language's own rules come first, as comments: they belong in its folder, and use its tags."""
        language = self.inventory.language
        if self.translation_ is None or not language.rules:
            return super().export_rules()
        written = [f"The rules of the language '{language.code}':", *language.rule_text.split("\n")]
        return "".join(f"#| {line}\n" for line in written) + super().export_rules()

    def get_state(self) -> State:
        translation = self.translation_ and self.translation_.get_state(len(self.inventory.classes))
        return {**super().get_state(), "translation": translation}

    def set_state(self, state: State) -> None:
        super().set_state(state)
        self.translation_ = None
        if (language := self.inventory.language).analyses_words:
            self.translation_ = Translation.from_state(
                state["translation"], language, len(self.inventory.classes)
            )
            language_rules(language)  # built at loading, like the analyser

    def _first_guess(self, batch: Batch) -> tuple[Floats, Ints]:
        if self.translation_ is None:
            return super()._first_guess(batch)
        evidence, inventory = self.lexicon_.evidence(batch), self.inventory
        combined = self.translation_.probabilities(
            batch, inventory.language, evidence, len(inventory.classes)
        )
        return combined, np.arange(len(batch), dtype=np.int32)

    def _tagset_for(self, seen: list[str], language: Language) -> str:
        if self.tagset is not None:
            return language.tagsets.check(self.tagset)
        return language.tagsets.closest(seen) if seen else language.default_tagset
