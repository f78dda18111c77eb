"""A step that learns lemmas, by ranking the edits that fit each word."""

from collections.abc import Callable, Mapping
from typing import Annotated, Any

import numpy as np
from annotated_types import Ge

from ensemble_tagger.engine.batch import Batch
from ensemble_tagger.engine.decode.choices import Choices, choose
from ensemble_tagger.engine.jit import Flags, Floats, Ints, Keys
from ensemble_tagger.engine.keys import KeyTable
from ensemble_tagger.engine.layer import Layer
from ensemble_tagger.engine.state import State, read_array, read_floats, read_indices
from ensemble_tagger.engine.train import ranking
from ensemble_tagger.language.normaliser import lower_case
from ensemble_tagger.model.options import clone
from ensemble_tagger.model.training import TrainingSet
from ensemble_tagger.pipeline.kinds.lemmas import Edit
from ensemble_tagger.pipeline.steps.lemma_candidates import Candidates, Edits, joined, keys_of
from ensemble_tagger.pipeline.steps.step import Step, right_version

_FOLDS = 10
_STEP_OF_COUNT = np.array([0, 1, 2, 3, 3, 4, 4, 4, 4, 4, 5], np.uint64)

# More attributes of a candidate: how often the corpus has these of its attributes together.
_COUNTED = {
    "edit_count": "edit",
    "lemma_count": "lemma",
    "tagged_lemma_count": "lemma tag",
    "cased_lemma_count": "lemma casing",
    "pair_count": "word lemma",
    "tagged_pair_count": "word lemma tag",
    "exact_count": "word lemma tag feats",
    "word_count": "word",
    "form_count": "form",  # the candidate's lemma, as a word
}
# And how near these counts come to the highest among the word's candidates.
_COMPARED = {
    "pair_share": "pair_count",
    "tagged_pair_share": "tagged_pair_count",
    "exact_share": "exact_count",
}
_SHARE_STEPS = 4
_TEMPLATES = """
    edit, edit tag, edit tag feats, edit_count, edit_count tag, ending tag, ending feats, new_end tag feats,
    edit before1, edit before2, edit before3, edit before4, edit before5,
    edit tag before1, edit tag before2, edit tag before3, edit tag feats before1, edit tag feats before2,
    edit prefix1 tag, edit prefix2 tag, edit prefix3, beginning tag, beginning prefix3, beginning feats,
    tag end1, tag end2, tag end3, tag end4, tag end5, end2, end3, end4, tag length, tag length end1,
    lemma_count, lemma_count length, lemma_count tagged_lemma_count tag, tagged_lemma_count edit,
    lemma_count edit_count, lemma tag, pair_count word_count, pair_count tagged_pair_count exact_count,
    tagged_pair_count tag, form_count lemma_count is_copy, form_count tag is_copy length,
    exact_share exact_count, tagged_pair_share tagged_pair_count, exact_share tagged_pair_share pair_share,
    casing case tag, casing case tag first, casing case cased_lemma_count lemma_count, casing case lemma,
    casing case edit, casing case feats,
"""
# Added where the language has an analyser.
_OF_STEMS = (
    "stem, stem tag, stem lemma_count, stem is_copy word_count, stem_edit, stem_edit tag, stem_edit stem,"
)


class EditStep(Step):
    """Ranks a word's possible lemmas by its letters and tags, and by whether the corpus or language has them.

    epochs: passes over the corpus's distinct words
    """

    epochs: Annotated[int, Ge(1)] = 6

    gives_confidence = True

    def stand_in(self) -> Step:
        return clone(self).set_params(epochs=2)

    def learn(self, data: TrainingSet) -> None:
        batch, lemmas = data.batch, data.batch.layers[self.writes]
        self.edits_ = Edits.learn(batch, lemmas, data.language)
        folds = batch.per_token(data.fold_numbers(_FOLDS))
        counts_by_fold = self._count(batch, lemmas, folds)

        # Each word is described by the counts of the other folds, so that training meets unknown lemmas too.
        met = self.edits_.candidates(batch, lemmas.ids, folds)
        fold = folds[met.tokens][met.owners]
        _describe(met, self.counted_, lambda rows: self.counts_[rows] - counts_by_fold[rows, fold])
        met = met.only((met.attributes["edit_count"] > 0) | (met.edits == 0)).merged()
        right, found = (
            np.full(len(met.tokens), -1, np.int32),
            np.flatnonzero(self._are_right(met, lemmas))[::-1],
        )
        right[met.owners[found]] = found

        templates = _TEMPLATES + _OF_STEMS * data.language.analyses_words
        self.templates_ = [name.strip() for name in templates.split(",")[:-1]]
        keys = self._clue_keys(met)
        distinct, counts = np.unique(keys, return_counts=True)
        self.clues_ = KeyTable(np.union1d(distinct[counts > 1], keys[found]))
        recipe = ranking.Recipe(self.epochs, clue_rate=0.2, clue_dropout=0.3, margin=1.0)
        learned = ranking.train(self._choices(met, keys), right, recipe, self.random_state).clues
        self.weights_ = np.append(learned, np.zeros(len(self.clues_) - len(learned), np.float32))

    def _count(self, batch: Batch, lemmas: Layer, folds: Ints) -> Any:
        """Count the right candidates, with the corpus's own tags. Gives each fold's part in `counts_`."""
        truth = batch.reading(batch.reads, {name: right_version(batch, name) for name in batch.reads})
        right = self.edits_.candidates(truth, lemmas.ids, folds)
        right = right.only(self._are_right(right, lemmas))
        keys = np.concatenate(list(_counted_keys(right, "word").values()))
        distinct, rows = np.unique(keys, return_inverse=True)
        self.counted_ = KeyTable(distinct)
        # A word and its stem may both give a case its lemma, which is still seen once.
        pairs = np.unique(np.tile(right.owners, len(_COUNTED)) * len(self.counted_) + rows + 1)
        cases, rows = np.divmod(pairs, len(self.counted_))
        by_fold = np.zeros((len(self.counted_), _FOLDS), np.int32)
        np.add.at(by_fold, (rows, folds[right.tokens][cases]), np.bincount(right.cases)[cases])
        self.counts_: Ints = by_fold.sum(axis=1, dtype=np.int32)
        return by_fold

    def _are_right(self, candidates: Candidates, lemmas: Layer) -> Flags:
        wanted = lemmas[candidates.tokens][candidates.owners]
        keys = keys_of([lower_case(name or "") for name in wanted.names])[wanted.ids]
        are_right: Flags = candidates.attributes["lemma"] == keys
        close = np.flatnonzero(are_right)
        # Other edits may give the same lemma by chance, and would teach nothing.
        pairs = zip(self.edits_.of(candidates, close), wanted[close].values(), strict=True)
        are_right[close] = [
            bool(lemma) and edit == Edit.between(text, lemma) for (edit, text), lemma in pairs
        ]
        return are_right

    def _clue_keys(self, candidates: Candidates) -> Keys:
        keys = [joined(number, each, candidates.attributes) for number, each in enumerate(self.templates_)]
        return np.column_stack(keys)

    def _choices(self, candidates: Candidates, keys: Keys) -> Choices:
        cases = np.arange(len(candidates.tokens), dtype=np.int32)
        return Choices(cases, candidates.starts, candidates.edits, self.clues_.rows(keys))

    def _chosen(self, read: Batch) -> tuple[Layer, Floats]:
        def compute() -> tuple[Layer, Floats]:
            met = self.edits_.candidates(
                self.inventory_.for_output(read).reading(read.reads, read.layers)
            ).merged()
            _describe(met, self.counted_, self.counts_.take)
            nothing = np.zeros((len(met.tokens), 0), np.float32)
            best, shares = choose(self._choices(met, self._clue_keys(met)), self.weights_, nothing, nothing)
            lemmas = [edit.applied(text) or text for edit, text in self.edits_.of(met, best)]
            return Layer(met.cases, lemmas), shares[met.cases]

        return read.derived(self, compute)

    def apply(self, batch: Batch) -> Mapping[str, Layer]:
        return {self.writes: self._chosen(batch)[0]}

    def confidences(self, batch: Batch) -> Floats:
        return self._chosen(batch)[1]

    def get_state(self) -> State:
        return {
            "word_edits": self.edits_.of_words,
            "stem_edits": self.edits_.of_stems,
            "counted": self.counted_.keys,
            "counts": self.counts_,
            "templates": self.templates_,
            "clues": self.clues_.keys,
            "weights": self.weights_,
        }

    def set_state(self, state: State) -> None:
        self.edits_ = Edits(state["word_edits"], state["stem_edits"], self.inventory_.language)
        self.counted_ = KeyTable(read_array(state, "counted", np.uint64, (None,)))
        self.counts_ = read_indices(state, "counts", (len(self.counted_),), 2**31)
        self.templates_ = list(state["templates"])
        self.clues_ = KeyTable(read_array(state, "clues", np.uint64, (None,)))
        self.weights_ = read_floats(state, "weights", (len(self.clues_),))
        self._chosen(Batch.encode([]))  # which refuses an unknown attribute


def _counted_keys(candidates: Candidates, form: str = "lemma") -> dict[str, Keys]:
    attributes = candidates.attributes | {"form": candidates.attributes[form]}
    return {name: joined(number, parts, attributes) for number, (name, parts) in enumerate(_COUNTED.items())}


def _describe(candidates: Candidates, counted: KeyTable, counts_in: Callable[[Ints], Any]) -> None:
    """Add the attributes that come from counting the corpus."""
    counts = {name: counts_in(counted.rows(keys)) for name, keys in _counted_keys(candidates).items()}
    candidates.attributes.update(
        {name: _STEP_OF_COUNT.take(each, mode="clip") for name, each in counts.items()}
    )
    firsts = candidates.starts[:-1]
    for name, of in _COMPARED.items():
        highest = np.maximum.reduceat(counts[of], firsts)[candidates.owners]
        candidates.attributes[name] = (_SHARE_STEPS * counts[of] // np.maximum(highest, 1)).astype(np.uint64)
