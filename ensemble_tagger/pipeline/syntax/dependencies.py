"""A graph-based dependency parser: it scores every arc, takes the best tree, then names its relations."""

from collections.abc import Sequence
from itertools import chain
from typing import Annotated, Any, NamedTuple

import numpy as np
from annotated_types import Ge, Interval

from ensemble_tagger.corpus.corpus import Corpus
from ensemble_tagger.corpus.sentence import Sentence
from ensemble_tagger.engine.decode import arcs
from ensemble_tagger.engine.decode.chain import sum_weights
from ensemble_tagger.engine.features.extraction import Features
from ensemble_tagger.engine.jit import Floats, Ints
from ensemble_tagger.engine.keys import KeyTable
from ensemble_tagger.engine.lanes import blank_scores, padded_width
from ensemble_tagger.engine.state import read_array, read_floats
from ensemble_tagger.engine.train import descent
from ensemble_tagger.errors import DataError
from ensemble_tagger.limits import MAX_PARSED_WORDS, MAX_TAGS
from ensemble_tagger.model.batches import batch_slices
from ensemble_tagger.pipeline.pipeline import Pairs, Pipeline, Treebank
from ensemble_tagger.pipeline.syntax.arc_features import ArcFeatures
from ensemble_tagger.pipeline.syntax.spanning import best_tree
from ensemble_tagger.progress import track

_WEIGHTS_PER_TOKEN = 200
_MOST_WEIGHTS = 16_000_000
_MOST_RELATION_WEIGHTS = 8_000_000
_RATE = 0.05
_FIRST_SQUARE = 0.1
_BATCH_WIDTH = 256
_UNSPECIFIED = "dep"


class ArcModel(NamedTuple):
    head_weights: Floats
    relations: list[str]  # the root's comes first
    relation_features: KeyTable
    relation_weights: Floats


class DependencyParser(Pipeline):
    """Tags words, then gives each a head and a relation, so that they form one tree.

    epochs: passes over the treebank
    dropout: the share of features hidden from each step
    """

    epochs: Annotated[int, Ge(1)] = 6
    dropout: Annotated[float, Interval(ge=0, le=0.9)] = 0.3

    task = "parse"
    layer = "heads"
    source_hint = "CoNLL-U or CoNLL-X with the HEAD column filled"
    output_format = "conllu"

    def learn_stage(self, data: Treebank, tokens: Pairs, corpus: Corpus) -> ArcModel:
        rows = corpus.heads or []
        for index, row in enumerate(rows):
            for word, head in enumerate(row):
                if not 0 <= head <= len(row) or head == word + 1:
                    raise DataError(
                        f"{corpus.place(index, word)}: the head {head} is not another word, nor 0"
                    )
        short = [index for index, row in enumerate(rows) if len(row) <= MAX_PARSED_WORDS]
        if not short:
            raise DataError(
                f"no sentence is short enough to learn from: the limit is {MAX_PARSED_WORDS} words"
            )
        features = ArcFeatures([tokens[index] for index in short], data.language)
        heads = _with_roots([rows[index] for index in short])
        relations = [
            each or _UNSPECIFIED
            for index in short
            for each in (corpus.layers.get("deprel") or corpus.choosing("deprel").tags)[index]
        ]
        return ArcModel(
            self._learn_heads(features, heads), *self._learn_relations(features, heads, relations)
        )

    def _learn_heads(self, features: ArcFeatures, heads: Ints) -> Floats:
        random = np.random.default_rng(self.random_state)
        words = np.flatnonzero(np.arange(len(heads)) != features.roots).astype(np.int32)
        weights = np.zeros(min(_WEIGHTS_PER_TOKEN * len(heads), _MOST_WEIGHTS), np.float32)
        squares, mean = np.full_like(weights, _FIRST_SQUARE), np.zeros_like(weights)
        nodes = features.nodes()
        for _ in track(range(self.epochs), "Learning heads"):
            kept = random.random((4093, 128)) >= self.dropout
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

    def apply_stage(self, stage: ArcModel, tokens: Pairs, sentences: Sequence[Sentence]) -> None:
        # Time grows with the square of a sentence's length, so a very long one is parsed in pieces.
        pieces, owners = [], []
        whole: list[tuple[list[int], list[str]]] = []
        for row in tokens:
            whole.append(([], []))
            for start in range(0, len(row), MAX_PARSED_WORDS):
                pieces.append(row[start : start + MAX_PARSED_WORDS])
                owners.append(whole[-1])
        parts = batch_slices(pieces, _BATCH_WIDTH) if pieces else []
        trees = chain.from_iterable(self._parse(stage, pieces[part]) for part in parts)
        for (heads, relations), (new_heads, new_relations) in zip(owners, trees, strict=True):
            if heads:  # a later piece hangs from the first one's top word
                new_relations[new_heads.index(0)] = _UNSPECIFIED
                top = heads.index(0) + 1
                new_heads = [head + len(heads) if head else top for head in new_heads]
            heads += new_heads
            relations += new_relations
        for sentence, (heads, relations) in zip(sentences, whole, strict=True):
            sentence.layers |= {"head": list(map(str, heads)), "deprel": relations}

    def _parse(self, model: ArcModel, sentences: Pairs) -> list[tuple[list[int], list[str]]]:
        features = ArcFeatures(sentences, self.inventory.language)
        nodes = features.nodes()
        trees = [
            best_tree(arcs.log_probabilities(nodes, at, model.head_weights)) for at in range(len(sentences))
        ]
        heads = _with_roots(trees)
        rows = model.relation_features.rows(features.relation_keys(heads))
        scores = sum_weights(
            *_as_features(rows), model.relation_weights, blank_scores(len(model.relations) - 1)
        )
        chosen = np.where(np.delete(heads, features.offsets[:-1]), scores.argmax(axis=1) + 1, 0)
        names = iter([model.relations[number] for number in chosen.tolist()])
        return [(tree, [next(names) for _ in tree]) for tree in trees]

    def stage_state(self, stage: ArcModel) -> Any:
        return stage._asdict() | {"relation_features": stage.relation_features.keys}

    def restore_stage(self, state: Any) -> ArcModel:
        relations, head_weights = list(state["relations"]), read_floats(state, "head_weights", (None,))
        if len(relations) < 2 or set(map(type, relations)) != {str} or len(head_weights) <= arcs.SPAN:
            raise ValueError("its parser is incomplete")
        table = KeyTable(read_array(state, "relation_features", np.uint64, (None,)))
        weights = read_floats(state, "relation_weights", (len(table), padded_width(len(relations) - 1)))
        return ArcModel(head_weights, relations, table, weights)


def _with_roots(trees: Sequence[Sequence[int]]) -> Ints:
    return np.array([head for tree in trees for head in (0, *tree)], np.int32)


def _as_features(rows: Ints) -> Features:
    """Rows of weights as the linear taggers' kernels take them: all context, and no word types."""
    return Features(np.zeros(len(rows), np.int32), np.zeros(2, np.int32), np.zeros(0, np.int32), rows)
