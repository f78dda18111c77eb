"""A decision tree over a word's analyses and the lexicon's evidence. scikit-learn grows it."""

from typing import Annotated, Any

import numpy as np
from annotated_types import Ge, Interval

from ensemble_tagger.backends.linear.base import feature_matrix
from ensemble_tagger.engine.batch import Batch
from ensemble_tagger.engine.decode.branches import find_leaves
from ensemble_tagger.engine.features.extraction import FeatureSpace, Templates
from ensemble_tagger.engine.features.lexicon import Lexicon
from ensemble_tagger.engine.jit import Floats
from ensemble_tagger.engine.lanes import padded
from ensemble_tagger.engine.state import State, read_indices, read_padded
from ensemble_tagger.model.tagger import Tagger
from ensemble_tagger.model.training import NO_TAG, TrainingSet

_QUESTIONS = [
    "likeliest", "ambiguity", "certainty", "word", "case", "shape", "suffix1", "suffix2", "suffix3",
    "likeliest@-2", "likeliest@-1", "likeliest@1", "likeliest@2", "word@-1", "word@1", "case@-1",
    "analysis_tags", "analysis_tag", "analysis_affixes", "analysis_tag@-1", "analysis_tag@1",
    "label", "label@-2", "label@-1", "label@1", "label@2",
]  # fmt: skip
_MOST_FEATURES = 5000
_PARENT_COUNT = 10.0  # a node's estimate leans on its parent's as on this many tokens


class TreeTagger(Tagger):
    """Asks which tags the language and the lexicon allow to a word and its neighbours, and how it is spelled.

    max_leaves: the most leaves that the tree may have
    min_leaf: the fewest training tokens in a leaf
    """

    max_leaves: Annotated[int, Interval(ge=2, le=100_000)] = 2000
    min_leaf: Annotated[int, Ge(1)] = 5

    def learn(self, data: TrainingSet) -> None:
        self.space_, tree = self.grow(data)
        tree, classes = tree.tree_, tree.classes_
        inner = tree.children_left >= 0
        branches = np.column_stack([tree.children_left, tree.children_right])
        shares = np.zeros((tree.node_count, data.tag_count))
        shares[:, classes] = tree.value[:, 0]
        trust = tree.n_node_samples / (tree.n_node_samples + _PARENT_COUNT)
        for node in np.flatnonzero(inner):  # parents come before their children
            for child in branches[node]:
                shares[child] += (1 - trust[child]) * (shares[node] - shares[child])
        numbers = np.argsort(np.argsort(~inner, kind="stable"))  # leaves go last
        self.questions_ = tree.feature[inner].astype(np.int32)
        self.branches_ = numbers[branches[inner]].astype(np.int32)
        self.leaves_ = padded(shares[~inner])

    def grow(self, data: TrainingSet) -> tuple[FeatureSpace, Any]:
        """The features, and scikit-learn's tree over them."""
        from sklearn.tree import DecisionTreeClassifier

        space, features = FeatureSpace.learn(
            Templates(_QUESTIONS), data.lexicon(), *data.held_out(), _MOST_FEATURES
        )
        tree = DecisionTreeClassifier(
            max_leaf_nodes=self.max_leaves, min_samples_leaf=self.min_leaf, random_state=self.random_state
        )
        tagged = data.gold != NO_TAG
        return space, tree.fit(feature_matrix(features, len(space.table))[tagged].sign(), data.gold[tagged])

    def probabilities(self, batch: Batch) -> Floats:
        tree = len(self.space_.table), self.questions_, self.branches_
        return self.leaves_[find_leaves(*self.space_.extract(batch), *tree)]

    def get_state(self) -> State:
        leaves = self.leaves_[:, : len(self.inventory.classes)]
        tree = {"questions": self.questions_, "branches": self.branches_, "leaves": leaves}
        return {"space": self.space_.get_state(), **tree}

    def set_state(self, state: State) -> None:
        tags = len(self.inventory.classes)
        lexicon = Lexicon.from_state(state["space"]["lexicon"], tags, self.inventory.language)
        self.space_ = FeatureSpace.from_state(state["space"], lexicon)
        self.questions_ = read_indices(state, "questions", (None,), len(self.space_.table))
        inner = len(self.questions_)
        self.branches_ = read_indices(state, "branches", (inner, 2), 2 * inner + 1)
        if (self.branches_ <= np.arange(inner)[:, None]).any():
            raise ValueError("its tree has a loop")
        self.leaves_ = read_padded(state, "leaves", (inner + 1, tags), least=0)
