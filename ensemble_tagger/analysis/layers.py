"""Scoring each layer that a model writes, as its kind says."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from ensemble_tagger.analysis.metrics import Evaluation
from ensemble_tagger.analysis.scores import Ratio, Scores
from ensemble_tagger.analysis.tables import Table
from ensemble_tagger.corpus.corpus import Corpus, Rows
from ensemble_tagger.corpus.layers import POS_LAYERS, TAG, proper_layer
from ensemble_tagger.corpus.spans import OUTSIDE
from ensemble_tagger.errors import DataError
from ensemble_tagger.language.language import NO_LANGUAGE, Language
from ensemble_tagger.model.tagger import Tagger
from ensemble_tagger.pipeline.kinds.catalogue import find_kind, kind_of
from ensemble_tagger.pipeline.kinds.kind import Items, Kind
from ensemble_tagger.pipeline.kinds.spans import Spans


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
    layers: Mapping[str, Rows]
    marks: Mapping[str, Rows]
    on_right_tags: Mapping[str, Rows]

    @classmethod
    def of(cls, model: Tagger, corpus: Corpus) -> "Predictions":
        layers, confidence, unknown = model.find_layers(corpus, marks=True)
        kept = model.find_layers(corpus, model.right_tags(corpus)).layers if model.builds_on_tags else {}
        about = (
            model.writes,
            model.layer,
            model.inventory.proper_layer,
            model.headline,
            model.inventory.language,
        )
        return cls(*about, layers, {"confidence": list(confidence), "unknown": list(unknown)}, kept)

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
        return cls(kinds, name, proper, name, NO_LANGUAGE, layers, {}, {})

    @classmethod
    def pooled(cls, parts: Sequence["Predictions"], places: Sequence[Sequence[int]]) -> "Predictions":
        """Those of several folds, for the whole corpus. `places` has each fold's sentences."""
        order = np.argsort(np.concatenate(places)).tolist()

        def pool(field: str) -> dict[str, Rows]:
            folds = [getattr(part, field) for part in parts]
            names = [name for name in folds[0] if all(name in fold for fold in folds)]
            joined = {name: [row for fold in folds for row in fold[name]] for name in names}
            return {name: [rows[at] for at in order] for name, rows in joined.items()}

        return parts[0]._replace(
            layers=pool("layers"), marks=pool("marks"), on_right_tags=pool("on_right_tags")
        )

    def scores(self, gold: Corpus, seed: int) -> Scores:
        """Those of the headline layer. Their `layers` has those of each layer that the corpus has too."""
        by_layer: dict[str, Scores] = {}
        for name in self.layers:
            is_first = find_kind(self.kinds[name]).layers_with(name)[0] == name
            if is_first and (name == self.headline or self._right(gold, name)):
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

    def _score(self, gold: Corpus, name: str, layers: Mapping[str, Rows], seed: int) -> Scores:
        kind, first = find_kind(self.kinds[name]), self._right(gold, name)
        if first is None:
            wanted = f"the layer {name}: {kind.source_hint}" if kind.source_hint else "a tagged word"
            raise DataError(f"there is nothing to score: this needs a corpus with {wanted}")
        names = kind.layers_with(name)
        right = [first, *(gold.choosing(other).tags for other in names[1:])]
        found = [layers.get(each) or [[None] * len(words) for words in gold.words] for each in names]
        scores = None
        if kind.compares_words:
            respelled = self.language.respell_tags({tag for row in [*first, *found[0]] for tag in row if tag})
            sides = [first, found[0]]
            if respelled:
                sides = [[[respelled.get(tag, tag) for tag in row] for row in side] for side in sides]
            scores = Evaluation(gold.words, *sides, **(self.marks if name == self.layer else {}), seed=seed)
        return _with_own_scores(scores, kind, gold, right, found, seed)


def _with_own_scores(
    by_word: Scores | None, kind: Kind, gold: Corpus, right: list[Rows], found: list[Rows], seed: int
) -> Scores:
    """A kind's own scores, leading those that compare words."""
    if by_word and type(kind).counts is Kind.counts:
        return by_word
    # A sentence that lacks the layer counts for nothing, unless blanks are how this corpus says "no span".
    skips_blanks = bool(kind.item) and not (
        isinstance(kind, Spans) and all(OUTSIDE not in row for row in right[0])
    )
    pairs = []
    for index, (ours, theirs) in enumerate(
        zip(zip(*right, strict=True), zip(*found, strict=True), strict=True)
    ):
        pairs.append((ours, ours if skips_blanks and not any(ours[0]) else theirs))
        try:
            kind.items(ours)
        except DataError as error:
            raise DataError(f"{gold.place(index)}: {error}") from None
    counts = [kind.counts(*pair) for pair in pairs]
    ratios = {name: Ratio(*zip(*(each[name] for each in counts), strict=True)) for name in counts[0]}
    scores = by_word or Scores(ratios, gold.words, seed)
    scores.lead_with(ratios)
    if kind.item:
        scores.more_tables["per_kind"] = _by_type(
            kind.item, *([kind.items(pair[at]) for pair in pairs] for at in (0, 1))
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
