"""Bundles of morphological features, such as `Case=Nom|Number=Sing`."""

import functools
from collections.abc import Sequence

from ensemble_tagger.corpus.layers import TAG, Values
from ensemble_tagger.pipeline.kinds.kind import Counts, Kind

NO_FEATURES = "_"

# The CoNLL 2018 shared task scored these alone, and published figures follow it.
_UNIVERSAL = frozenset(
    [
        "PronType",
        "NumType",
        "Poss",
        "Reflex",
        "Foreign",
        "Abbr",
        "Gender",
        "Animacy",
        "Number",
        "Case",
        "Definite",
        "Degree",
        "VerbForm",
        "Mood",
        "Tense",
        "Aspect",
        "Voice",
        "Evident",
        "Polarity",
        "Person",
        "Polite",
    ]
)


class Features(Kind):
    layers = ("feats",)
    reads = (TAG,)
    needs_tags = True
    step = "bundles"
    format = "conllu"
    source_hint = "CoNLL-U with the FEATS column filled"
    is_whole = True
    compares_words = False

    def label(self, word: str, value: str | None) -> str:
        return in_order(value) if value else NO_FEATURES

    def value(self, word: str, label: str | None) -> str | None:
        return None if label == NO_FEATURES else label

    def counts(self, right: Sequence[Values], found: Sequence[Values]) -> Counts:
        pairs = [
            (self.label("", one), self.label("", other)) for one, other in zip(*right, *found, strict=True)
        ]
        return {
            "accuracy": (sum(_universal(one) == _universal(other) for one, other in pairs), len(pairs)),
            "whole_bundle_accuracy": (sum(one == other for one, other in pairs), len(pairs)),
        }


@functools.lru_cache(10_000)
def in_order(bundle: str) -> str:
    """Sorted as Universal Dependencies asks. Features in another notation may go by their position."""
    items = bundle.split("|")
    return "|".join(sorted(items, key=str.lower)) if all("=" in item for item in items) else bundle


@functools.lru_cache(10_000)
def _universal(bundle: str) -> tuple[str, ...]:
    """A bundle less the features that are a treebank's own, if it is written as Universal Dependencies'."""
    pairs = ((item, *item.partition("=")) for item in bundle.split("|") if item != NO_FEATURES)
    return tuple(
        item for item, name, equals, _ in pairs if name in _UNIVERSAL or not (equals and name[:1].isupper())
    )
