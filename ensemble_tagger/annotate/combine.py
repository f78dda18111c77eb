"""One corpus from the outputs of several taggers for the same text."""

import unicodedata
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice, zip_longest

from ensemble_tagger.annotate import ballots
from ensemble_tagger.corpus.corpus import Corpus, Rows
from ensemble_tagger.corpus.flaws import excerpt
from ensemble_tagger.corpus.layers import TAG, TAG_WITH_FEATURES, Values, join_features, proper_layer
from ensemble_tagger.corpus.reading import Files, collector_paused, read_corpus
from ensemble_tagger.corpus.spans import Scheme, as_labels, is_span_label, scheme_of
from ensemble_tagger.errors import ConfigError, DataError, DataWarning
from ensemble_tagger.pipeline.kinds.features import NO_FEATURES, in_order

Layers = dict[str, Rows]

_NOT_VOTED = ("misc", "deps")  # the first output's are kept
# A relation is to a head, and features are of a part of speech: only those who chose that one vote on them.
_DEPENDS_ON = {"deprel": "head", "feats": "upos"}
_LEAST_AGREEMENT = 0.2  # between two taggers of one tagset


@collector_paused()
def combine(outputs: Sequence[Corpus | Files], gold: Corpus | Files | None = None) -> Corpus:
    """Vote on every layer of several taggers' outputs, each a corpus or its file. Ties go to the earlier.

    `gold` has the right values for some of their sentences, from which each output's weight is learned.

    >>> outputs = [Corpus([["We", "book"]], [["PRON", tag]]) for tag in ("NOUN", "VERB", "VERB")]
    >>> combine(outputs).tags
    [['PRON', 'VERB']]
    """
    if isinstance(outputs, str | Corpus) or not isinstance(outputs, Sequence):
        raise ConfigError("combine takes a list of outputs, each a corpus or a file")
    return Election(list(map(_as_corpus, outputs)), None if gold is None else _as_corpus(gold)).result()


def _as_corpus(given: Corpus | Files) -> Corpus:
    return given if isinstance(given, Corpus) else read_corpus(given)


class Election:
    """The outputs, in the first one's sentences. `weights` has, by layer, a weight for each that has it."""

    def __init__(self, outputs: Sequence[Corpus], gold: Corpus | None = None) -> None:
        if len(outputs) < 2:
            raise ConfigError("give at least two outputs to combine")
        self._first = outputs[0]
        self.names = [_name(output, number) for number, output in enumerate(outputs, 1)]
        for output, name in zip(outputs[1:], self.names[1:], strict=True):
            _check_words(self._first, output, (self.names[0], name))
        self._tag_layers = _tag_layers([*outputs, *([gold] if gold else [])])
        self._layers = [
            _cut_as(self._first, output, _voted_layers(output, tag_layer))
            for output, tag_layer in zip(outputs, self._tag_layers, strict=False)
        ]
        self.weights: dict[str, dict[int, float]] = {}
        for voter, layers in enumerate(self._layers):
            for layer in layers:
                self.weights.setdefault(layer, {})[voter] = 1.0
        self._check_layers()
        self._schemes = {layer: _scheme(self._rows(layer)) for layer in self.weights}
        self.learned: dict[str, int] = {}  # by layer, from how many gold sentences
        if gold is not None:
            self._learn(gold)

    def _rows(self, layer: str) -> list[Rows]:
        return [self._layers[voter][layer] for voter in self.weights[layer]]

    def _check_layers(self) -> None:
        for name, layers in zip(self.names, self._layers, strict=True):
            if all(len(self.weights[layer]) < 2 for layer in layers):
                others = ", ".join(layer for layer in self.weights if layer not in layers)
                raise DataError(
                    f"{name} shares no layer with the other outputs: "
                    f"it has {', '.join(layers) or 'none'}, and they have {others or 'none'}"
                )
        for layer in {"upos", "xpos"} & self.weights.keys():
            (leader, first), *rivals = zip(self.weights[layer], self._rows(layer), strict=True)
            for voter, rows in rivals:
                pairs = zip(chain.from_iterable(first), chain.from_iterable(rows), strict=True)
                same = [one == other for one, other in pairs if one and other]
                if len(same) >= 20 and sum(same) < _LEAST_AGREEMENT * len(same):
                    raise DataError(
                        f"{self.names[leader]} and {self.names[voter]} agree on the {layer} of only "
                        f"{sum(same):,} words in {len(same):,}, so their tagsets differ and they cannot vote"
                    )

    def _learn(self, gold: Corpus) -> None:
        numbers = {tuple(map(_composed, words)): at for at, words in enumerate(self._first.words)}
        places = [numbers.get(tuple(map(_composed, words))) for words in gold.words]
        for layer, right in _voted_layers(gold, self._tag_layers[-1]).items():
            voters = self.weights.get(layer, {})
            known = [(at, row) for at, row in zip(places, right, strict=True) if at is not None]
            if known and len(voters) > 1:
                seen = Counter(each for at, row in known for each in self._disputes(layer, at, row))
                voters.update(zip(voters, ballots.learned_weights(seen, len(voters)), strict=True))
                self.learned[layer] = len(known)
        if not self.learned:
            lacking = "sentence" if set(places) == {None} else "layer"
            raise DataError(
                f"the gold has no {lacking} that the outputs have. "
                "It must give the right values for some of the sentences that were tagged"
            )
        if None in places:
            message = (
                f"{gold.place(places.index(None))}: {places.count(None):,} of {len(gold):,} gold sentences "
                "are not in the outputs, so nothing is learned from them"
            )
            warnings.warn(message, DataWarning, stacklevel=1)

    def _disputes(self, layer: str, sentence: int, right: Values) -> Iterator[ballots.Dispute]:
        rows = [each[sentence] for each in self._rows(layer)]
        if self._schemes[layer]:
            return ballots.span_disputes(rows, right)
        words = zip(*rows, right, strict=True)
        return (each for *choices, truth in words for each in ballots.disputes(choices, truth))

    def result(self) -> Corpus:
        """The first output with the winning values, and with the layers that only others have."""
        first, voted = self._first, Layers()
        for layer in sorted(self.weights, key=_DEPENDS_ON.__contains__):
            voted[layer] = self._voted(layer, voted)
        if "feats" in voted:
            voted["feats"] = [
                [None if each == NO_FEATURES else each for each in row] for row in voted["feats"]
            ]
        voted |= {name: first.layers[name] for name in _NOT_VOTED if name in first.layers}
        if self._tag_layers[0] == TAG_WITH_FEATURES and {"upos", "feats"} <= voted.keys():
            voted[TAG_WITH_FEATURES] = list(map(join_features, voted.pop("upos"), voted.pop("feats")))
        if self._tag_layers[0] in voted:
            voted[first.tag_layer] = voted.pop(self._tag_layers[0])
        return Corpus(
            first.words,
            layers={name: voted[name] for name in (*first.layers, *voted) if name in voted},
            tag_layer=first.tag_layer if first.tag_layer in voted else next(iter(voted)),
            origins=first.origins,
            comments=first.comments,
        )

    def _voted(self, layer: str, voted: Layers) -> Rows:
        weights, outputs = list(self.weights[layer].values()), self._rows(layer)
        if scheme := self._schemes[layer]:
            return [
                as_labels(ballots.winning_spans(rows, weights), len(rows[0]), scheme)
                for rows in zip(*outputs, strict=True)
            ]
        if layer == "head":
            return [ballots.winning_heads(rows, weights) for rows in zip(*outputs, strict=True)]
        columns = [list(chain.from_iterable(rows)) for rows in outputs]
        winners = _winners(columns, weights)
        if (basis := _DEPENDS_ON.get(layer, "")) in voted:
            for voter, column in zip(self.weights[layer], columns, strict=True):
                own = self._layers[voter].get(basis, voted[basis])
                for at, pair in enumerate(zip(*map(chain.from_iterable, (own, voted[basis])), strict=True)):
                    column[at] = column[at] if pair[0] == pair[1] else None
            winners = [new or old for new, old in zip(_winners(columns, weights), winners, strict=True)]
        return _in_sentences(self._first, winners)


def _winners(columns: Sequence[Values], weights: ballots.Weights) -> list[str | None]:
    known = {choices: ballots.winner(choices, weights) for choices in set(zip(*columns, strict=True))}
    return list(map(known.__getitem__, zip(*columns, strict=True)))


def _name(output: Corpus, number: int) -> str:
    return output.origins[0].file if output.origins and output.origins[0] else f"output {number}"


def _composed(word: str) -> str:
    return unicodedata.normalize("NFC", word)


def _check_words(first: Corpus, other: Corpus, names: tuple[str, str]) -> None:
    def words(corpus: Corpus) -> Iterator[tuple[str, int, int]]:
        return ((word, at, place) for at, row in enumerate(corpus.words) for place, word in enumerate(row))

    if first.words == other.words:
        return
    for pair in zip_longest(words(first), words(other)):
        if None in pair or _composed(pair[0][0]) != _composed(pair[1][0]):
            one, two = (
                f"{_place(corpus, name, *word[1:])} has {excerpt(word[0])}" if word else f"{name} has ended"
                for corpus, name, word in zip((first, other), names, pair, strict=True)
            )
            raise DataError(f"{two} where {one}. The outputs must have the same words, in the same order")


def _place(corpus: Corpus, name: str, sentence: int, word: int) -> str:
    return ("" if corpus.origins and corpus.origins[sentence] else f"{name}, ") + corpus.place(sentence, word)


def _tag_layers(corpora: Sequence[Corpus]) -> list[str]:
    """What each corpus's tags are. Unnamed ones are judged together, lest a rare tag part them."""
    tags = [set(chain.from_iterable(each.tags)) - {None} for each in corpora]
    are_spans = [all(map(is_span_label, each)) for each in tags]
    pooled: dict[bool, set[str]] = {False: set(), True: set()}
    for corpus, own, is_spans in zip(corpora, tags, are_spans, strict=True):
        if corpus.tag_layer == TAG:
            pooled[is_spans] |= own
    return [
        proper_layer(pooled[is_spans], each.layers) if each.tag_layer == TAG else each.tag_layer
        for each, is_spans in zip(corpora, are_spans, strict=True)
    ]


def _voted_layers(corpus: Corpus, tag_layer: str) -> Layers:
    layers = {(tag_layer if name == corpus.tag_layer else name): rows for name, rows in corpus.layers.items()}
    if TAG_WITH_FEATURES in layers:
        joined = Corpus(corpus.words, layers.pop(TAG_WITH_FEATURES), tag_layer=TAG_WITH_FEATURES)
        layers |= {name: joined.layer(name) or [] for name in ("upos", "feats")}
    layers = {name: rows for name, rows in layers.items() if name not in _NOT_VOTED and any(map(any, rows))}
    if "feats" in layers:  # here a blank is a vote
        layers["feats"] = [[in_order(each or NO_FEATURES) for each in row] for row in layers["feats"]]
    return layers


def _cut_as(first: Corpus, other: Corpus, layers: Layers) -> Layers:
    """Tools may end their sentences in different places."""
    for at, (ours, theirs) in enumerate(zip(first.words, other.words, strict=False)):
        if len(ours) != len(theirs) and "head" in layers:
            raise DataError(
                f"{other.place(at)}: this sentence has {len(theirs)} words, and {len(ours)} in "
                f"{first.place(at)}. Trees can be combined only if their sentences are the same"
            )
    if list(map(len, first.words)) == list(map(len, other.words)):
        return layers
    return {name: _in_sentences(first, list(chain.from_iterable(rows))) for name, rows in layers.items()}


def _in_sentences(corpus: Corpus, values: Values) -> Rows:
    rest = iter(values)
    return [list(islice(rest, len(words))) for words in corpus.words]


def _scheme(outputs: Sequence[Rows]) -> Scheme | None:
    """If the values are labels of spans, the scheme of the first output that has any."""
    distinct = [set(chain.from_iterable(rows)) for rows in outputs]
    schemes = filter(None, map(scheme_of, distinct, outputs))
    return next(schemes, None) if scheme_of(chain.from_iterable(distinct)) else None
