"""How far two annotators agree, and where they differ."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ensemble_tagger.analysis.tables import Table, Tabulated
from ensemble_tagger.corpus.corpus import Corpus
from ensemble_tagger.corpus.layers import POS_LAYERS, Values
from ensemble_tagger.errors import DataError

_CONTEXT_WORDS = 3
_NONE = "_"


class Disagreement(NamedTuple):
    """`place` is the word's file and line in the first corpus."""

    place: str
    layer: str
    context: str
    first: str
    second: str


class LayerAgreement(NamedTuple):
    """Over the `words` that both have annotated. Kappa is None if both gave one and the same value to all."""

    words: int
    share: float
    kappa: float | None


@dataclass(frozen=True, repr=False)
class Agreement(Tabulated):
    layers: dict[str, LayerAgreement]  # the tags come first
    differences: list[Disagreement]
    names: tuple[str, str] = ("first", "second")

    @property
    def kappa(self) -> float | None:
        """Cohen's, of the tags."""
        return next(iter(self.layers.values())).kappa

    def summary(self) -> Table:
        rows = [(*self.names, name, *each) for name, each in self.layers.items()]
        note = "Over the words that both have annotated. Cohen's kappa is 1 if all agree, 0 for chance."
        columns = ["first", "second", "layer", "words", "agreement", "kappa"]
        return Table("Agreement", columns, rows, note, plain=["kappa"])


def agreement(first: Corpus, second: Corpus, names: tuple[str, str] = ("first", "second")) -> Agreement:
    """Compare each layer that two corpora share, in the sentences that they share.

    >>> words = [["We", "book", "a", "book"]]
    >>> found = agreement(Corpus(words, [["P", "V", "D", "N"]]), Corpus(words, [["P", "N", "D", "N"]]))
    >>> round(found.kappa, 2), found.differences[0].context
    (0.67, 'We «book» a book')
    """
    first, second = common_sentences([first, second])
    layers, differences = {}, []
    for name, (ours, theirs) in _shared_layers(first, second).items():
        pairs: Counter[tuple[str, str]] = Counter()
        for index, rows in enumerate(zip(ours, theirs, strict=True)):
            for at, one, other in _annotated_by_both(name, *rows):
                pairs[one, other] += 1
                if one != other:
                    context = _in_context(first.words[index], at)
                    differences.append(Disagreement(first.place(index, at), name, context, one, other))
        if pairs:
            layers[name] = _measured(pairs)
    if not layers:
        raise DataError("no word has been annotated in both corpora")
    return Agreement(layers, differences, names)


def common_sentences(corpora: Sequence[Corpus]) -> list[Corpus]:
    """Each corpus with only the sentences that all have, in the order of the first."""
    places: list[defaultdict[tuple[str, ...], deque[int]]] = [defaultdict(deque) for _ in corpora]
    for corpus, found in zip(corpora, places, strict=True):
        for index, words in enumerate(corpus.words):
            found[tuple(words)].append(index)
    chosen = [
        [found[words].popleft() for found in places]
        for words in map(tuple, corpora[0].words)
        if all(found[words] for found in places)
    ]
    if not chosen:
        raise DataError("the corpora have no sentence with the same words")
    return [corpus[indices] for corpus, indices in zip(corpora, zip(*chosen, strict=True), strict=True)]


def _shared_layers(first: Corpus, second: Corpus) -> dict[str, tuple[Sequence[Values], Sequence[Values]]]:
    is_unnamed = first.tag_layer in POS_LAYERS and second.tag_layer in POS_LAYERS
    tags = second.layer(first.tag_layer) or (second.tags if is_unnamed else None)
    theirs = {first.tag_layer: tags} | {
        name: second.layer(name) for name in first.layers if name not in (first.tag_layer, "misc")
    }
    return {name: (first.layers[name], rows) for name, rows in theirs.items() if rows}


def _annotated_by_both(layer: str, ours: Values, theirs: Values) -> Iterator[tuple[int, str, str]]:
    """A word may rightly have no features, so there a gap counts once its sentence has any."""
    gap = _NONE if layer == "feats" and any(ours) and any(theirs) else None
    for at, (one, other) in enumerate(zip(ours, theirs, strict=True)):
        if (one := one or gap) and (other := other or gap):
            yield at, one, other


def _in_context(words: Sequence[str], at: int) -> str:
    return " ".join(
        [*words[max(at - _CONTEXT_WORDS, 0) : at], f"«{words[at]}»", *words[at + 1 : at + 1 + _CONTEXT_WORDS]]
    )


def _measured(pairs: Counter[tuple[str, str]]) -> LayerAgreement:
    """scikit-learn's kappa would build a matrix of every lemma against every other."""
    ours, theirs = (Counter(pair[side] for pair in pairs.elements()) for side in (0, 1))
    words = pairs.total()
    share = sum(count for (one, other), count in pairs.items() if one == other) / words
    by_chance = sum(count * theirs[value] for value, count in ours.items()) / words**2
    return LayerAgreement(words, share, (share - by_chance) / (1 - by_chance) if by_chance < 1 else None)
