"""The specialised HMM of Molina and Pla (2002), for chunking."""

from collections import Counter
from typing import Annotated, Any

import numpy as np
from annotated_types import Interval

from ensemble_tagger.engine.batch import Batch
from ensemble_tagger.engine.decode import specialised
from ensemble_tagger.engine.decode.specialised import ANY_STATE, CONTEXTS, LABEL, STATE, UNSEEN
from ensemble_tagger.engine.features.spelling import LOWER, spelling
from ensemble_tagger.engine.features.templates import label_keys
from ensemble_tagger.engine.jit import Floats, Ints, Keys
from ensemble_tagger.engine.keys import KeyTable
from ensemble_tagger.engine.state import State, read_array, read_floats, read_indices, read_starts
from ensemble_tagger.model.tagger import Tagger
from ensemble_tagger.model.training import NO_TAG, TrainingSet

_EDGE, _UNKNOWN = range(2)  # the observations that come before those of the table
_DOUBT = 16.0
_WORD_BASE = np.uint64(0xD1342543DE82EF95)


class SpecialisedHMM(Tagger):
    """A trigram HMM whose states are chunk labels joined to the POS tag and, for common words, to the word.

    words: how many of the commonest words get states of their own
    min_count: how often a word must occur with a POS tag to get them
    """

    words: Annotated[int, Interval(ge=0, le=5000)] = 500
    min_count: Annotated[int, Interval(ge=1)] = 10

    def learn(self, data: TrainingSet) -> None:
        batch, edge_label = data.batch, data.tag_count
        of_word, of_tag = (keys[data.gold != NO_TAG] for keys in self._keys(batch))
        common = Counter(of_word.tolist()).most_common(self.words)
        chosen = np.array([key for key, count in common if count >= self.min_count], np.uint64)
        self.observed_ = KeyTable(np.union1d(of_tag, chosen))

        # A state's number sorts by observation, then label.
        size = edge_label + 1
        gold = data.gold[data.gold != NO_TAG]
        seen = self._observations(batch)[data.gold != NO_TAG].astype(np.int64) * size + gold
        wordless = (self.observed_.rows(of_tag).astype(np.int64) + 1) * size + gold
        states = np.unique(np.concatenate([[edge_label], _UNKNOWN * size + gold, seen, wordless]))
        path = np.searchsorted(states, seen)
        self.starts_ = np.searchsorted(states // size, np.arange(len(self.observed_) + 2)).astype(np.int32)
        numbers = np.arange(len(states))
        self.views_ = np.column_stack([numbers, numbers, states % size, 0 * numbers]).astype(np.int32)
        self.views_[path, specialised.WORDLESS] = np.searchsorted(states, wordless)

        run_starts = np.cumsum([0, *np.diff(data.tagged_runs()).ravel()])
        self._count(np.insert(path, run_starts, _EDGE), size)

    def _count(self, path: Any, labels: int) -> None:
        """Witten-Bell interpolation, down to P(label | label before) × P(observation | label)."""
        first, second, third = (self.views_[part] for part in (np.append(0, path)[:-2], path[:-1], path[1:]))
        first[second[:, STATE] == _EDGE] = self.views_[_EDGE]
        bigrams = np.full((labels, labels), 1e-3, np.float32)
        np.add.at(bigrams, (second[:, LABEL], third[:, LABEL]), 1)
        self.label_bigrams_ = bigrams / bigrams.sum(axis=1, keepdims=True)
        uses = np.bincount(third[:, STATE], minlength=len(self.views_)) + 0.5
        label = self.views_[:, LABEL]
        self.emissions_ = (uses / np.bincount(label, uses)[label]).astype(np.float32)

        keys, values = [], [np.zeros(1)]
        for level, (first_view, second_view) in enumerate(CONTEXTS):
            found = specialised.transition_keys(
                level, first[:, first_view], second[:, second_view], third[:, STATE]
            )
            events, counts = np.unique(found, return_counts=True)
            contexts, context = np.unique(events | np.uint64(ANY_STATE), return_inverse=True)
            doubt = _DOUBT * np.bincount(context)
            total = np.bincount(context, counts) + doubt
            keys += [events, contexts]
            values += [counts / total[context], doubt / total]
        self.transitions_ = KeyTable(np.concatenate(keys))
        self.values_ = np.concatenate(values).astype(np.float32)

    def _keys(self, batch: Batch) -> tuple[Keys, Keys]:
        """For each token, a key of its word and POS tag, and one of the tag alone."""
        words, tags = (
            spelling(batch, self.inventory.language).keys[batch.ids, LOWER],
            label_keys(batch, "label"),
        )
        return (words + np.uint64(1)) * _WORD_BASE + tags, tags

    def _observations(self, batch: Batch) -> Ints:
        of_word, of_tag = map(self.observed_.rows, self._keys(batch))
        return np.where(of_word, of_word, of_tag) + np.int32(_UNKNOWN)

    def probabilities(self, batch: Batch) -> Floats:
        return specialised.marginals(
            self._observations(batch), batch.offsets, self.starts_, self.views_, self.label_bigrams_,
            self.emissions_, self.transitions_.slots, self.values_, self.width,
        )  # fmt: skip

    def get_state(self) -> State:
        return {
            "observed": self.observed_.keys,
            "starts": self.starts_,
            "views": self.views_,
            "label_bigrams": self.label_bigrams_,
            "emissions": self.emissions_,
            "transitions": self.transitions_.keys,
            "values": self.values_,
        }

    def set_state(self, state: State) -> None:
        labels = len(self.inventory.classes)
        self.observed_ = KeyTable(read_array(state, "observed", np.uint64, (None,)))
        self.views_ = read_indices(state, "views", (None, UNSEEN + 1), ANY_STATE)
        self.starts_ = read_starts(state, "starts", len(self.observed_) + 1, len(self.views_))
        choices, label = np.diff(self.starts_), self.views_[:, LABEL]
        if not (0 < choices.min() <= choices.max() <= labels and choices[0] == 1):
            raise ValueError("an observation has no states, or too many")
        if label[_EDGE] != labels or label[1:].max() >= labels:
            raise ValueError("a state has an unknown label")
        self.label_bigrams_ = read_floats(state, "label_bigrams", (labels + 1, labels + 1), least=0)
        self.emissions_ = read_floats(state, "emissions", (len(self.views_),), least=0)
        self.transitions_ = KeyTable(read_array(state, "transitions", np.uint64, (None,)))
        self.values_ = read_floats(state, "values", (len(self.transitions_),), least=0)
