"""What the `rules` and `brill` backends share: a lexicon's guess, revised by rules that can be read."""

from collections.abc import Iterable
from pathlib import Path

from ensemble_tagger.engine.batch import Batch
from ensemble_tagger.engine.features.lexicon import Lexicon
from ensemble_tagger.engine.features.shortlist import Shortlist, allowed_rows
from ensemble_tagger.engine.jit import Floats, Ints
from ensemble_tagger.engine.morphology.analyser import analyser
from ensemble_tagger.engine.rules.matching import likeliest_options, revised_probabilities
from ensemble_tagger.engine.rules.tables import Outcome, RuleSet, Start
from ensemble_tagger.engine.state import State
from ensemble_tagger.language.plugin.folder import read_list
from ensemble_tagger.language.plugin.lines import split_lines
from ensemble_tagger.language.plugin.rules import Rule, RuleReader
from ensemble_tagger.model.tagger import Tagger

LEAST_ODDS = 0.03  # a tag is an option for a word if it is at least this many times as likely as the best


class RuleBasedTagger(Tagger):
    """A tagger whose rules can be printed, edited and loaded back.

    rules: a file of rules to use in place of learned ones
    """

    rules: str | Path | None = None

    @property
    def rules_(self) -> list[Rule]:
        """The learned or loaded rules, in order; `str` gives each as a line of a rule file."""
        return list(self.rule_set_.rules)

    def decode(self, batch: Batch) -> Ints:
        return self._revise(batch)[2].tags

    def probabilities(self, batch: Batch) -> Floats:
        first, start, outcome = self._revise(batch)
        return revised_probabilities(first, start.rows, start.options, start.weights, *outcome, None)

    def shortlisting_lexicon(self) -> Lexicon | None:
        return None if self.rules else self.lexicon_  # learned rules only choose among plausible tags

    def listed_probabilities(self, batch: Batch, listed: Shortlist) -> Floats:
        first, start, outcome = self._revise(batch)
        return revised_probabilities(
            first, start.rows, start.options, start.weights, *outcome, listed.columns
        )

    def fired_rules(self, batch: Batch) -> list[list[Rule]]:
        """For each token, the rules that had an effect on it."""
        return self.rule_set_.fired(batch, self._revise(batch)[1])

    def export_rules(self) -> str:
        """The text of a file for the option `rules`."""
        return self.rule_text_

    def get_state(self) -> State:
        return {"lexicon": self.lexicon_.get_state(), "rules": self.rule_text_}

    def set_state(self, state: State) -> None:
        language = self.inventory.language
        self.lexicon_ = Lexicon.from_state(state["lexicon"], len(self.inventory.classes), language)
        self._read_rules(state["rules"], "saved rules")
        if language.analyses_words:
            analyser(language)  # built now, so that the first text is no slower than the next

    def _adopt(self, rules: Iterable[Rule] | None = None) -> None:
        """Use learned rules, or else the user's. Both go through text, as those of a saved model do."""
        if rules is not None:
            self._read_rules("\n".join(map(str, rules)), "learned rules")
        else:
            self._read_rules(read_list(self.rules) if self.rules else "", str(self.rules))

    def _read_rules(self, text: str, name: str) -> None:
        classes, language = self.inventory.classes, self.inventory.language
        rules = RuleReader(classes, language.fold, language.morphology.tags).read(split_lines(text, name))
        self.rule_text_, self.rule_set_ = text, RuleSet(rules, classes, language)

    def _first_guess(self, batch: Batch) -> tuple[Floats, Ints]:
        """Probabilities before any rule, and each token's row in them."""
        return self.lexicon_.evidence(batch).probabilities, batch.ids

    def _revise(self, batch: Batch) -> tuple[Floats, Start, Outcome]:
        def compute() -> tuple[Floats, Start, Outcome]:
            evidence = self.lexicon_.evidence(batch)
            first, rows = allowed_rows(batch, *self._first_guess(batch))
            shared_key = (self.lexicon_.key if first is evidence.probabilities else self, "options")
            options = batch.derived(shared_key, lambda: likeliest_options(first, LEAST_ODDS))
            start = Start(rows, *options, evidence.frequency, batch.allowed)
            return first, start, self.rule_set_.apply(batch, start)

        return batch.derived((self, "rules"), compute)
