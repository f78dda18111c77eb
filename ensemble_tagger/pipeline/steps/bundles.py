"""A step that learns feature bundles, sharing what it learns among those with a common attribute."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated

import numpy as np
from annotated_types import Ge, Interval, MultipleOf

from ensemble_tagger.backends.linear.templates import template_names
from ensemble_tagger.corpus.layers import POS_LAYERS
from ensemble_tagger.engine.batch import Batch
from ensemble_tagger.engine.decode.chain import sum_weights
from ensemble_tagger.engine.decode.choices import Choices, choose, plausible
from ensemble_tagger.engine.features.extraction import FeatureSpace, Templates
from ensemble_tagger.engine.features.lexicon import Evidence, Lexicon
from ensemble_tagger.engine.jit import Floats, Ints
from ensemble_tagger.engine.layer import Layer
from ensemble_tagger.engine.state import State, read_floats
from ensemble_tagger.engine.train import ranking
from ensemble_tagger.limits import MAX_TAGS
from ensemble_tagger.model.inventory import NO_TAG
from ensemble_tagger.model.options import clone
from ensemble_tagger.model.training import TrainingSet
from ensemble_tagger.pipeline.steps.step import Step, right_version

_LEAST_ODDS = 1e-6  # of a bundle against the likeliest, by the word's letters, for it to be a candidate
_MOST_WEIGHTS = 10_000_000
_SHARE_STEPS = 24  # a word's share of a bundle is a clue, in steps of half a nat
_GROUP_OF_FREQUENCY = np.array([0, 1, 2, 2, 3, 3, 3, 3, 4], np.int32)
_CLUES = 1 + _SHARE_STEPS * (_GROUP_OF_FREQUENCY[-1] + 1)


class BundleStep(Step):
    """Chooses among the bundles that the corpus has with a word's part of speech, and that suit its letters.

    units: the size of a word's vector
    epochs: passes over the corpus
    dropout: the share of features hidden from each step
    """

    units: Annotated[int, Interval(ge=16, le=1024), MultipleOf(16)] = 64
    epochs: Annotated[int, Ge(1)] = 8
    dropout: Annotated[float, Interval(ge=0, le=0.9)] = 0.4

    gives_confidence = True

    def stand_in(self) -> Step:
        return clone(self).set_params(units=32, epochs=3)

    def learn(self, data: TrainingSet) -> None:
        batch = data.batch
        values = batch.layers[self.writes]
        labels = Layer(values.ids, [self.rules.label("", value) for value in values.names])
        labels = labels.replaced(~batch.in_sentences_with(values.has_value()), Layer(0 * values.ids, [None]))
        self.bundles_ = sorted(
            bundle for bundle, _ in Counter(filter(None, labels.values())).most_common(MAX_TAGS)
        )
        gold = _numbered(labels, self.bundles_, NO_TAG)
        data = replace(data, gold=gold, inventory=replace(data.inventory, classes=self.bundles_))

        tags = self._tags(batch, right=True)
        self.allowed_: dict[str, list[int]] = {}
        for tag, bundle in sorted(
            {pair for pair in zip(tags.values(), gold.tolist(), strict=True) if pair[0]}
        ):
            self.allowed_.setdefault(tag, []).extend([bundle] * (bundle != NO_TAG))
        self._index()

        held_out, evidence = data.held_out()
        names = [*template_names("full", data.language.analyses_words, len(batch.reads)), "inner4"]
        self.space_, features = FeatureSpace.learn(
            Templates(names), data.lexicon(), held_out, evidence, _MOST_WEIGHTS // self.units
        )
        choices = self._choices(held_out, evidence, tags)
        recipe = ranking.Recipe(
            self.epochs,
            clue_rate=0.05,
            clue_dropout=0.3,
            units=self.units,
            rate=0.05,
            dropout=self.dropout,
            margin=2.0,
        )
        parts = _parts(self.bundles_)
        right = _right_candidates(choices, gold, len(self.bundles_))
        learned = ranking.train(
            choices, right, recipe, self.random_state, features, len(self.space_.table), parts
        )
        self.clues_ = np.append(learned.clues, np.zeros(_CLUES - len(learned.clues), np.float32))
        self.features_, self.vectors_ = learned.features, ranking.class_vectors(parts, learned.parts)

    def _tags(self, batch: Batch, right: bool = False) -> Layer:
        """The parts of speech, if it reads any."""
        name = next((name for name in batch.reads if name in POS_LAYERS), None)
        if name is None:
            return Layer(np.zeros(len(batch), np.int32), [None])
        return right_version(batch, name) if right else batch.layers[name]

    def _index(self) -> None:
        everything = list(range(len(self.bundles_)))
        lists = [*(each or everything for each in self.allowed_.values()), everything]
        self._list_starts = np.cumsum([0, *map(len, lists)]).astype(np.int32)
        self._listed = np.concatenate(lists).astype(np.int32)

    def _choices(self, batch: Batch, evidence: Evidence, tags: Layer) -> Choices:
        size = len(self.allowed_) + 1
        lists = _numbered(tags, list(self.allowed_), size - 1)
        pairs, groups = np.unique(batch.ids.astype(np.int64) * size + lists, return_inverse=True)
        types, lists = (each.astype(np.int32) for each in np.divmod(pairs, size))
        starts, classes, shares = plausible(
            evidence.probabilities, types, lists, self._list_starts, self._listed, _LEAST_ODDS
        )
        steps = np.minimum(-2 * np.log(shares + np.float32(1e-20)), _SHARE_STEPS - 1).astype(np.int32)
        group = np.repeat(_GROUP_OF_FREQUENCY.take(evidence.frequency[types], mode="clip"), np.diff(starts))
        return Choices(groups.astype(np.int32), starts, classes, (1 + group * _SHARE_STEPS + steps)[:, None])

    def _chosen(self, batch: Batch) -> tuple[Ints, Floats]:
        def compute() -> tuple[Ints, Floats]:
            choices = self._choices(batch, self.space_.lexicon.evidence(batch), self._tags(batch))
            sums = sum_weights(
                *self.space_.extract(batch), self.features_, np.zeros((1, self.units), np.float32)
            )
            best, shares = choose(choices, self.clues_, sums, self.vectors_)
            return choices.classes[best], shares

        return batch.derived(self, compute)

    def apply(self, batch: Batch) -> Mapping[str, Layer]:
        return {
            self.writes: Layer(self._chosen(batch)[0], [self.rules.value("", each) for each in self.bundles_])
        }

    def confidences(self, batch: Batch) -> Floats:
        return self._chosen(batch)[1]

    def choices(self) -> list[str]:
        return list(self.bundles_)

    def get_state(self) -> State:
        weights = {"clues": self.clues_, "features": self.features_, "vectors": self.vectors_}
        return {
            "bundles": self.bundles_,
            "allowed": self.allowed_,
            "space": self.space_.get_state(),
            **weights,
        }

    def set_state(self, state: State) -> None:
        self.bundles_, self.allowed_ = list(map(str, state["bundles"])), dict(state["allowed"])
        self._index()
        if not 0 <= self._listed.min() <= self._listed.max() < len(self.bundles_):
            raise ValueError("it allows a bundle that it lacks")
        lexicon = Lexicon.from_state(state["space"]["lexicon"], len(self.bundles_), self.inventory_.language)
        self.space_ = FeatureSpace.from_state(state["space"], lexicon)
        self.clues_ = read_floats(state, "clues", (_CLUES,))
        self.features_ = read_floats(state, "features", (len(self.space_.table), self.units))
        self.vectors_ = read_floats(state, "vectors", (len(self.bundles_), self.units))


def _numbered(layer: Layer, names: list[str], other: int) -> Ints:
    numbers: dict[str | None, int] = {name: number for number, name in enumerate(names)}
    return np.array([numbers.get(name, other) for name in layer.names], np.int32)[layer.ids]


def _right_candidates(choices: Choices, gold: Ints, classes: int) -> Ints:
    """Where each item's right class stands among the candidates, which are in order, or else -1."""
    owners = np.repeat(np.arange(len(choices.starts) - 1), np.diff(choices.starts))
    listed, wanted = owners * classes + choices.classes, choices.groups.astype(np.int64) * classes + gold
    places = np.searchsorted(listed, wanted)
    return np.where((gold != NO_TAG) & (listed.take(places, mode="clip") == wanted), places, -1).astype(
        np.int32
    )


def _parts(bundles: list[str]) -> ranking.Parts:
    """A bundle is itself, each of its features, and the set of attributes that it has."""
    numbers: dict[object, int] = {}
    lists = []
    for bundle in bundles:
        items = bundle.split("|")
        own = [("bundle", bundle), tuple(item.partition("=")[0] for item in items), *dict.fromkeys(items)]
        lists.append([numbers.setdefault(part, len(numbers)) for part in own])
    return ranking.Parts(
        np.cumsum([0, *map(len, lists)]).astype(np.int32), np.concatenate(lists).astype(np.int32)
    )
