"""Scoring each layer that a model writes, as its kind says."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate, chain, compress, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ensemble_tagger.analysis.metrics import Evaluation, as_layer
from ensemble_tagger.analysis.scores import Ratio, Scores
from ensemble_tagger.analysis.tables import Table
from ensemble_tagger.corpus.corpus import Corpus, Rows
from ensemble_tagger.corpus.layers import POS_LAYERS, TAG, proper_layer
from ensemble_tagger.corpus.spans import OUTSIDE
from ensemble_tagger.engine.batch import Batch
from ensemble_tagger.engine.layer import Layer
from ensemble_tagger.errors import DataError
from ensemble_tagger.language.language import NO_LANGUAGE, Language
from ensemble_tagger.model.inventory import Inventory
from ensemble_tagger.model.tagger import Tagger
from ensemble_tagger.pipeline.kinds.catalogue import find_kind, kind_of
from ensemble_tagger.pipeline.kinds.kind import Items, Kind
from ensemble_tagger.pipeline.kinds.spans import Spans

_Found = tuple[Mapping[str, Layer], Mapping[str, NDArray[Any]]]  # layers, and the marks of the main one


class Predictions(NamedTuple):
    """What a model said of some sentences. `kinds` names the kind of each layer.

    Its tags are the `layer`, which belongs under the `proper` name. A model that builds on tags has also
    given its layers `on_right_tags`.
    """

    kinds: Mapping[str, str]
    layer: str
    proper: str
    headline: str
    language: Language
    layers: Mapping[str, Layer]
    marks: Mapping[str, NDArray[Any]]
    on_right_tags: Mapping[str, Layer]

    @classmethod
    def of(cls, models: Sequence[Tagger], corpus: Corpus) -> list["Predictions"]:
        """Those of a model, and then of any others. Its members share its batches, and so its work."""
        first = models[0].inventory
        shares = [_reads_as(model.inventory, first) for model in models]
        sharing = list(compress(models, shares))
        found = iter(_found(sharing, corpus))
        said = []
        for model, is_shared in zip(models, shares, strict=True):
            layers, marks = next(found) if is_shared else _found([model], corpus)[0]
            kept = _found([model], corpus, model.right_tags(corpus))[0][0] if model.builds_on_tags else {}
            proper, language = model.inventory.proper_layer, model.inventory.language
            said.append(cls(model.writes, model.layer, proper, model.headline, language, layers, marks, kept))
        return said

    @classmethod
    def in_corpus(cls, tagged: Corpus, gold: Corpus) -> "Predictions":
        """Those that any tool has written into a corpus."""
        name = gold.tag_layer if tagged.layer(gold.tag_layer) else tagged.tag_layer
        layers = {name: tagged.layer(name) or tagged.tags}
        layers |= {
            key: rows for key, rows in tagged.layers.items() if key not in (TAG, "misc", "deps", *layers)
        }
        kinds = {key: kind_of(key, set(chain.from_iterable(rows))) for key, rows in layers.items()}
        if len(find_kind(kinds[name]).layers_with(name)) > 1:  # one column of a tree was chosen
            kinds[name] = "tags"
        proper = proper_layer(chain.from_iterable(layers[name])) if name == TAG else name
        return cls(
            kinds, name, proper, name, NO_LANGUAGE, {key: as_layer(layers[key]) for key in layers}, {}, {}
        )

    @classmethod
    def pooled(cls, parts: Sequence["Predictions"], places: Sequence[NDArray[Any]]) -> "Predictions":
        """Those of several folds, for the whole corpus. `places` has each fold's tokens."""
        order = np.argsort(np.concatenate(places))

        def pool(folds: list[Mapping[str, Layer]]) -> dict[str, Layer]:
            names = [name for name in folds[0] if all(name in fold for fold in folds)]
            return {name: Layer.joined([fold[name] for fold in folds], places, len(order)) for name in names}

        return parts[0]._replace(
            layers=pool([part.layers for part in parts]),
            marks={
                name: np.concatenate([part.marks[name] for part in parts])[order] for name in parts[0].marks
            },
            on_right_tags=pool([part.on_right_tags for part in parts]),
        )

    def scores(self, gold: "Gold", seed: int) -> Scores:
        """Those of the headline layer. Their `layers` has those of each layer that the corpus has too."""
        by_layer: dict[str, Scores] = {}
        for name in self.layers:
            is_first = find_kind(self.kinds[name]).layers_with(name)[0] == name
            if is_first and (name == self.headline or self._right(gold.corpus, name)):
                by_layer[name] = self._score(gold, name, self.layers, seed)
        scores = by_layer[self.headline]
        if self.on_right_tags:
            own, scores = scores, self._score(gold, self.headline, self.on_right_tags, seed)
            scores.ratios |= {f"{name}_on_predicted_tags": ratio for name, ratio in own.ratios.items()}
            if self.layer in by_layer:
                scores.ratios["tag_accuracy"] = by_layer[self.layer].ratios["accuracy"]
        scores.layers = {
            self.proper if name == self.layer == TAG else name: each for name, each in by_layer.items()
        }
        return scores

    def _right(self, gold: Corpus, name: str) -> Rows | None:
        if name != self.layer:
            return gold.layer(name)
        rows = gold.layer_like(name, self.proper)
        is_alike = (
            rows is not gold.tags
            or self.kinds[name] == "tags"
            or name == TAG
            or gold.tag_layer not in POS_LAYERS
        )
        return rows if any(map(any, rows)) and (is_alike or rows is gold.layer(name)) else None

    def _score(self, gold: "Gold", name: str, layers: Mapping[str, Layer], seed: int) -> Scores:
        corpus = gold.corpus
        kind, first = find_kind(self.kinds[name]), self._right(corpus, name)
        if first is None:
            wanted = f"the layer {name}: {kind.source_hint}" if kind.source_hint else "a tagged word"
            raise DataError(f"there is nothing to score: this needs a corpus with {wanted}")
        names = kind.layers_with(name)
        found = [layers.get(each) or Layer(np.zeros(gold.offsets[-1], np.int32), [None]) for each in names]
        scores = None
        if kind.compares_words:
            sides = [gold.flat(first), found[0]]
            respelled = self.language.respell_tags({tag for side in sides for tag in side.names if tag})
            sides = [
                Layer(side.ids, [tag and respelled.get(tag, tag) for tag in side.names]) for side in sides
            ]
            marks = self.marks if name == self.layer else {}
            scores = Evaluation(corpus.words, sides[0], sides[1], **marks, seed=seed)
        if scores and type(kind).counts is Kind.counts:
            return scores
        right = [first, *(corpus.choosing(other).tags for other in names[1:])]
        return _with_own_scores(scores, kind, corpus, right, list(map(gold.by_sentence, found)), seed)


class Gold:
    """A corpus that answers are scored on. Its layers become arrays once, for all who answer."""

    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        self.offsets = list(accumulate(map(len, corpus.words), initial=0))
        self._flat: list[tuple[Rows, Layer]] = []

    def flat(self, rows: Rows) -> Layer:
        if not (known := [layer for each, layer in self._flat if each is rows]):
            self._flat.append((rows, as_layer(rows)))
        return known[0] if known else self._flat[-1][1]

    def by_sentence(self, layer: Layer) -> Rows:
        values = layer.values()
        return [values[start:stop] for start, stop in pairwise(self.offsets)]

    def tokens_of(self, sentences: Iterable[int]) -> NDArray[Any]:
        return np.fromiter(
            chain.from_iterable(range(*self.offsets[at : at + 2]) for at in sentences), np.int64
        )


def _reads_as(inventory: Inventory, other: Inventory) -> bool:
    """Whether a batch that the other has encoded serves this one too."""
    is_alike = inventory.reads == other.reads and inventory.needs == other.needs
    return is_alike and inventory.has_text_of(other) and inventory.respeller is other.respeller


def _found(models: Sequence[Tagger], corpus: Corpus, kept: Rows | None = None) -> list[_Found]:
    """The layers and marks that each model gives, from batches that the first encodes."""

    def ask(batch: Batch) -> list[list[_Found]]:
        unknown = models[0].inventory.unknown(batch)
        return [
            [
                (each.all_layers(batch), {"confidence": each.confidences(batch), "unknown": unknown})
                for each in models
            ]
        ]

    def joined(parts: Sequence[_Found]) -> _Found:
        layers, marks = zip(*parts, strict=True)
        ends = list(accumulate((len(part["unknown"]) for part in marks), initial=0))
        places: list[Any] = list(map(slice, ends, ends[1:]))
        return (
            {name: Layer.joined([part[name] for part in layers], places, ends[-1]) for name in layers[0]},
            {name: np.concatenate([part[name] for part in marks]) for name in marks[0]},
        )

    if not corpus.token_count:
        raise DataError("there is nothing to score: this needs a corpus with a tagged word")
    return list(map(joined, zip(*models[0].in_batches(ask, corpus, kept), strict=True)))


def _with_own_scores(
    by_word: Scores | None, kind: Kind, gold: Corpus, right: list[Rows], found: list[Rows], seed: int
) -> Scores:
    """A kind's own scores, leading those that compare words."""
    # A sentence that lacks the layer counts for nothing, unless blanks are how this corpus says "no span".
    skips_blanks = kind.is_whole and not (
        isinstance(kind, Spans) and all(OUTSIDE not in row for row in right[0])
    )
    # Beside a tree, blank features are a treebank's answer, and the CoNLL 2018 scorer counts them.
    trees = gold.layer("head") if not kind.item else None
    pairs, wanted = [], []
    for index, (ours, theirs) in enumerate(
        zip(zip(*right, strict=True), zip(*found, strict=True), strict=True)
    ):
        is_skipped = skips_blanks and not any(ours[0]) and not (trees and any(trees[index]))
        pairs.append(([[]] * len(ours),) * 2 if is_skipped else (ours, theirs))
        try:
            wanted.append(kind.items(ours))
        except DataError as error:
            raise DataError(f"{gold.place(index)}: {error}") from None
    counts = [kind.counts(*pair) for pair in pairs]
    ratios = {name: Ratio(*zip(*(each[name] for each in counts), strict=True)) for name in counts[0]}
    scores = by_word or Scores(ratios, gold.words, seed)
    scores.lead_with(ratios)
    if kind.item:
        scores.more_tables["per_kind"] = _by_type(
            kind.item, wanted, [kind.items(theirs) for _, theirs in pairs]
        )
    return scores


def _by_type(heading: str, gold: list[Items], found: list[Items]) -> Table:
    def count(sentences: Iterable[Items]) -> Counter[str]:
        return Counter(item[0] for items in sentences for item in items)

    wanted, given, right = count(gold), count(found), count(map(set.intersection, gold, found))
    rows = [
        (
            name,
            wanted[name],
            right[name] / (given[name] or 1),
            right[name] / (wanted[name] or 1),
            2 * right[name] / (given[name] + wanted[name]),
        )
        for name in sorted(wanted | given, key=lambda name: (-wanted[name], name))
    ]
    return Table(f"Scores by {heading}", [heading, "count", "precision", "recall", "f1"], rows, "Percent.")
