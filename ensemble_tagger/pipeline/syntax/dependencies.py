"""A graph-based dependency parser: it scores every arc, takes the best tree, then names its relations."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Annotated

import numpy as np
from annotated_types import Ge, Interval

from ensemble_tagger.corpus.corpus import Corpus
from ensemble_tagger.engine.batch import Batch
from ensemble_tagger.engine.decode import arcs
from ensemble_tagger.engine.decode.chain import sum_weights
from ensemble_tagger.engine.features.extraction import Features
from ensemble_tagger.engine.jit import Floats, Ints
from ensemble_tagger.engine.keys import KeyTable
from ensemble_tagger.engine.lanes import blank_scores, padded_width
from ensemble_tagger.engine.layer import Layer
from ensemble_tagger.engine.state import State, read_array, read_floats, read_padded
from ensemble_tagger.engine.train import descent
from ensemble_tagger.errors import DataError
from ensemble_tagger.limits import MAX_PARSED_WORDS, MAX_TAGS
from ensemble_tagger.model.training import TrainingSet
from ensemble_tagger.pipeline.steps.step import Step
from ensemble_tagger.pipeline.syntax.arc_features import ArcFeatures, usual_templates
from ensemble_tagger.progress import track

_WEIGHTS_PER_TOKEN = 200
_MOST_WEIGHTS = 16_000_000
_MOST_RELATION_WEIGHTS = 8_000_000
_RATE = 0.05
_FIRST_SQUARE = 0.1
_DROPOUT_MASKS = (4093, 128)  # how many are drawn for an epoch, and their length; steps and features cycle
_MANY_CROSSINGS = 0.05  # of a treebank's arcs; with fewer, trees come out better if crossing is avoided
_UNSPECIFIED = "dep"


class ParserStep(Step):
    """Gives each word a head and a relation, so that they form one tree.

    epochs: passes over the treebank
    dropout: the share of features hidden from each step
    """

    epochs: Annotated[int, Ge(1)] = 6
    dropout: Annotated[float, Interval(ge=0, le=0.9)] = 0.3

    def check(self, corpus: Corpus) -> None:
        for index, row in enumerate(corpus.layer("head") or ()):
            others = {None, *map(str, range(len(row) + 1))}
            for word, head in enumerate(row):
                if head not in others or head == str(word + 1):
                    raise DataError(
                        f"{corpus.place(index, word)}: the head {head} is not another word, nor 0"
                    )

    def learn(self, data: TrainingSet) -> None:
        rows = data.batch.by_sentence(data.batch.layers["head"].values())
        usable = np.array([0 < len(row) <= MAX_PARSED_WORDS and all(row) for row in rows], np.bool_)
        if not usable.any():
            raise DataError(
                f"no sentence has a whole tree to learn from, of at most {MAX_PARSED_WORDS} words"
            )
        batch = data.batch.subset(usable)
        self.head_templates_, self.relation_templates_ = usual_templates(batch.reads)
        features = self._features(batch)
        heads = _with_roots([list(map(int, row)) for row in batch.by_sentence(batch.layers["head"].values())])
        relations = [name or _UNSPECIFIED for name in batch.layers["deprel"].values()]
        self.crosses_freely_ = _crossing_share(features.roots + heads) > _MANY_CROSSINGS
        self.head_weights_ = self._learn_heads(features, heads)
        self.relations_, self.relation_features_, self.relation_weights_ = self._learn_relations(
            features, heads, relations
        )

    def _features(self, batch: Batch) -> ArcFeatures:
        return ArcFeatures(batch, self.inventory_.language, self.head_templates_, self.relation_templates_)

    def _learn_heads(self, features: ArcFeatures, heads: Ints) -> Floats:
        random = np.random.default_rng(self.random_state)
        words = np.flatnonzero(np.arange(len(heads)) != features.roots).astype(np.int32)
        weights = np.zeros(min(_WEIGHTS_PER_TOKEN * len(heads), _MOST_WEIGHTS), np.float32)
        squares, mean = np.full_like(weights, _FIRST_SQUARE), np.zeros_like(weights)
        nodes = features.nodes()
        for _ in track(range(self.epochs), "Learning heads"):
            kept = random.random(_DROPOUT_MASKS) >= self.dropout
            arcs.epoch(nodes, random.permutation(words), heads, kept, weights, squares, _RATE)
            mean += weights / np.float32(self.epochs)
        return mean

    def _learn_relations(
        self, features: ArcFeatures, heads: Ints, relations: list[str]
    ) -> tuple[list[str], KeyTable, Floats]:
        at_root = np.delete(heads, features.offsets[:-1]) == 0
        of_roots, of_others = (np.array(relations, object)[chosen].tolist() for chosen in (at_root, ~at_root))
        others = sorted(set(of_others)) or [_UNSPECIFIED]
        if len(others) > MAX_TAGS:
            raise DataError(f"the corpus has {len(others):,} distinct relations; the limit is {MAX_TAGS:,}")
        numbers = {name: number for number, name in enumerate(others)}
        gold = np.array([numbers[name] for name in of_others], np.int32)
        keys = features.relation_keys(heads)[~at_root]
        distinct, counts = np.unique(keys, return_counts=True)
        commonest = np.argsort(-counts, kind="stable")[: _MOST_RELATION_WEIGHTS // padded_width(len(others))]
        table = KeyTable(distinct[commonest[counts[commonest] > 1]])
        runs = np.column_stack([np.arange(len(gold)), np.arange(len(gold)) + 1]).astype(np.int32)
        recipe = descent.Recipe(descent.MAXENT, self.epochs, rate=0.05, dropout=self.dropout, margin=1.0)
        learned = descent.train(
            _as_features(table.rows(keys)), len(table), runs, gold, len(others), recipe, self.random_state
        )
        root = max(sorted(set(of_roots)), key=of_roots.count, default="root")
        return [root, *others], table, learned.features

    def apply(self, batch: Batch) -> Mapping[str, Layer]:
        # Time grows with the square of a sentence's length, so a very long one is parsed in pieces.
        starts = batch.per_token(batch.offsets[:-1])
        cuts = np.flatnonzero((np.arange(len(batch)) - starts) % MAX_PARSED_WORDS == 0)
        pieces = batch.reading(batch.reads)
        pieces.offsets = np.append(cuts, len(batch)).astype(np.int32)
        heads, relations = self._parse(pieces)
        for start, stop in pairwise(pieces.offsets.tolist()):
            if first := start - starts[start]:  # a later piece hangs from the first one's top word
                own, top = heads[start:stop], heads[starts[start] : start].argmin() + 1
                relations[start + own.argmin()] = len(self.relations_)
                own[:] = np.where(own, own + first, top)
        numbers = list(map(str, range(heads.max(initial=0) + 1)))
        return {"head": Layer(heads, numbers), "deprel": Layer(relations, [*self.relations_, _UNSPECIFIED])}

    def _parse(self, batch: Batch) -> tuple[Ints, Ints]:
        """Each word's head, and the number of its relation."""
        if not len(batch):
            return np.zeros(0, np.int32), np.zeros(0, np.int32)
        features = self._features(batch)
        heads = arcs.best_heads(features.nodes(), self.head_weights_, self.crosses_freely_)
        rows = self.relation_features_.rows(features.relation_keys(heads))
        scores = sum_weights(
            *_as_features(rows), self.relation_weights_, blank_scores(len(self.relations_) - 1)
        )
        heads = np.delete(heads, features.offsets[:-1])
        return heads, np.where(heads, scores.argmax(axis=1) + 1, 0).astype(np.int32)

    def choices(self) -> list[str]:
        return list(self.relations_)

    def get_state(self) -> State:
        return {
            "crosses_freely": self.crosses_freely_,
            "head_templates": self.head_templates_,
            "head_weights": self.head_weights_,
            "relations": self.relations_,  # the root's comes first
            "relation_templates": self.relation_templates_,
            "relation_features": self.relation_features_.keys,
            "relation_weights": self.relation_weights_[:, : len(self.relations_) - 1],
        }

    def set_state(self, state: State) -> None:
        self.crosses_freely_ = bool(state["crosses_freely"])
        self.relations_, self.head_weights_ = (
            list(state["relations"]),
            read_floats(state, "head_weights", (None,)),
        )
        if (
            len(self.relations_) < 2
            or set(map(type, self.relations_)) != {str}
            or len(self.head_weights_) <= arcs.SPAN
        ):
            raise ValueError("its parser is incomplete")
        self.head_templates_, self.relation_templates_ = state["head_templates"], state["relation_templates"]
        self._features(Batch.encode([]))  # which refuses wrong templates
        self.relation_features_ = KeyTable(read_array(state, "relation_features", np.uint64, (None,)))
        shape = len(self.relation_features_), len(self.relations_) - 1
        self.relation_weights_ = read_padded(state, "relation_weights", shape)


def _crossing_share(heads: Ints) -> float:
    """The share of nodes whose arc passes over a word that hangs from outside it."""
    nodes = np.arange(len(heads))
    ends = zip(np.minimum(nodes, heads).tolist(), np.maximum(nodes, heads).tolist(), strict=True)
    above = heads.tolist()
    return sum(any(not low <= head <= high for head in above[low + 1 : high]) for low, high in ends) / len(
        heads
    )


def _with_roots(trees: Sequence[Sequence[int]]) -> Ints:
    return np.array([head for tree in trees for head in (0, *tree)], np.int32)


def _as_features(rows: Ints) -> Features:
    """Rows of weights as the linear taggers' kernels take them: all context, and no word types."""
    return Features(np.zeros(len(rows), np.int32), np.zeros(2, np.int32), np.zeros(0, np.int32), rows)
