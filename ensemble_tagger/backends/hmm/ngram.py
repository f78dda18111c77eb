"""NLTK's n-gram taggers with backoff, as baselines."""

from typing import Any, Literal

import numpy as np

from ensemble_tagger.engine.batch import Batch
from ensemble_tagger.engine.decode import lookup
from ensemble_tagger.engine.features.spelling import FORM, spelling
from ensemble_tagger.engine.jit import Ints
from ensemble_tagger.engine.keys import KeyTable
from ensemble_tagger.engine.state import State, read_array, read_indices
from ensemble_tagger.model.tagger import Tagger
from ensemble_tagger.model.training import NO_TAG, TrainingSet


class NGramTagger(Tagger):
    """The commonest tag for a word after the same tags, backing off to fewer tags, then to the commonest tag.

    order: 1 for NLTK's unigram tagger, 2 for bigram, 3 for trigram
    """

    order: Literal[1, 2, 3] = 3

    def learn(self, data: TrainingSet) -> None:
        from nltk.tag import DefaultTagger, NgramTagger

        forms = spelling(data.batch, data.language).keys[data.batch.ids, FORM].tolist()
        tokens = list(zip(forms, data.gold.tolist(), strict=True))
        runs = [tokens[start:stop] for start, stop in data.tagged_runs().tolist()]
        commonest = int(np.bincount(data.gold[data.gold != NO_TAG]).argmax())
        tagger, contexts = DefaultTagger(commonest), {}
        for order in range(1, self.order + 1):
            tagger = NgramTagger(order, runs, backoff=tagger)
            for (history, form), tag in tagger._context_to_tag.items():  # NLTK has no public view of it
                first, second = (NO_TAG, NO_TAG, *history)[-2:]
                contexts[lookup.context_key(order, np.uint64(form), first, second)] = tag
        self.contexts_ = KeyTable(np.array(list(contexts), np.uint64))
        self.tags_: Any = np.array([commonest, *contexts.values()], np.int32)

    def decode(self, batch: Batch) -> Ints:
        forms = spelling(batch, self.inventory.language).keys[batch.ids, FORM]
        kept = np.full(len(batch), NO_TAG, np.int32)
        if batch.allowed is not None:
            kept = np.where(batch.allowed.sum(axis=1) == 1, batch.allowed.argmax(axis=1), kept).astype(
                np.int32
            )
        return lookup.back_off(forms, batch.offsets, self.contexts_.slots, self.tags_, kept)

    def get_state(self) -> State:
        return {"contexts": self.contexts_.keys, "tags": self.tags_}

    def set_state(self, state: State) -> None:
        self.contexts_ = KeyTable(read_array(state, "contexts", np.uint64, (None,)))
        self.tags_ = read_indices(state, "tags", (len(self.contexts_),), len(self.inventory.classes))
