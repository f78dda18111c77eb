"""What the feature-based backends share. They differ only in how they learn their weights."""

from collections.abc import Sequence
from dataclasses import field
from typing import Annotated, Any, ClassVar, Literal, NamedTuple

import numpy as np
from annotated_types import Ge, Interval

from ensemble_tagger.backends.linear.mentions import Mentions, also_reading, finds_entities
from ensemble_tagger.backends.linear.templates import template_names
from ensemble_tagger.engine.batch import Batch
from ensemble_tagger.engine.decode import chain
from ensemble_tagger.engine.features.extraction import Features, FeatureSpace, Templates
from ensemble_tagger.engine.features.lexicon import Lexicon
from ensemble_tagger.engine.features.shortlist import LARGE_TAGSET, Shortlist
from ensemble_tagger.engine.features.templates import by_position
from ensemble_tagger.engine.jit import Floats, Ints
from ensemble_tagger.engine.lanes import IMPOSSIBLE, aligned, blank_scores, padded, padded_width
from ensemble_tagger.engine.state import State, read_floats, read_indices, read_padded
from ensemble_tagger.engine.train import descent
from ensemble_tagger.engine.train.descent import Recipe, Weights
from ensemble_tagger.model.options import OptionError
from ensemble_tagger.model.tagger import Tagger
from ensemble_tagger.model.training import NO_TAG, TrainingSet

_MOST_WEIGHTS = 40_000_000  # per model; past this, the rarest features go
_MOST_LIBRARY_WORK = 30_000_000  # tokens × tags²; past this, "auto" finds the library's trainer too slow
_AFFORDABLE_MISSES = 0.01  # the share of tokens that shortlists may keep from a tag that a layer gives away
_ENOUGH_STEPS = 3_000_000  # a large corpus needs fewer epochs


class Examples(NamedTuple):
    """A training set as features. `runs` has the start and stop of each stretch of tagged tokens."""

    features: Features
    rows: int
    runs: Ints
    gold: Ints
    tags: int

    def matrix(self) -> Any:
        """A SciPy matrix of tokens × feature rows, for scikit-learn."""
        return feature_matrix(self.features, self.rows)

    def weights(self, coefficients: Any, intercepts: Any, classes: Any) -> Any:
        """A scikit-learn linear model as rows × tags, with a last row for its intercepts."""
        learned = np.column_stack([coefficients, intercepts]).T
        weights = np.zeros((len(learned), self.tags), np.float32)
        weights[-1] = -100  # for tags that this fold lacks
        weights[:, classes] = np.hstack([-learned, learned]) / 2 if len(classes) == 2 else learned
        return weights


_Extracted = tuple[FeatureSpace, Mentions | None, Examples]


class LinearTagger(Tagger):
    """Sums the weights of a token's features, then decodes the sentence.

    features: "full", or "light", which leaves out letter n-grams inside words and some context
    templates: more templates, such as "suffix2 word@1"; they may name any layer that the tagger reads
    epochs: AdaGrad's passes over the corpus; a large corpus gets fewer
    dropout: the share of features that AdaGrad hides from each step
    beam: decoding drops the tags below this share of a word's probability
    """

    algorithm: str = field(default="auto", kw_only=True)
    features: Literal["full", "light"] = field(default="full", kw_only=True)
    templates: Sequence[str] = field(default=(), kw_only=True)
    epochs: Annotated[int, Ge(1)] = field(default=12, kw_only=True)
    dropout: Annotated[float, Interval(ge=0, le=0.9)] = field(default=0.2, kw_only=True)
    beam: Annotated[float, Interval(ge=0, le=0.5)] = field(default=1e-5, kw_only=True)

    library_algorithm: ClassVar[str]
    locally_normalised: ClassVar[bool] = False

    def recipe(self) -> Recipe:
        """How our own trainer learns this model."""
        raise NotImplementedError

    def train_with_library(self, examples: Examples) -> tuple[Any, Any, Any]:
        """The weights of features × tags, each tag's bias, and previous tag × tag (or None)."""
        raise NotImplementedError

    def learn(self, data: TrainingSet) -> None:
        self.algorithm_ = self.algorithm
        if self.algorithm == "auto":
            affordable = len(data.batch) * data.tag_count**2 <= _MOST_LIBRARY_WORK
            self.algorithm_ = self.library_algorithm if affordable else "adagrad"
        if len(np.unique(data.gold[data.gold != NO_TAG])) < 2:  # which the libraries refuse
            self.algorithm_ = "adagrad"
        self.shortlists_ = self.algorithm_ == "adagrad" and _shortlists_serve(data)
        self.space_, self.mentions_, examples = self.examples(data, self.shortlists_)
        bias = np.zeros(data.tag_count)
        if self.algorithm_ == "adagrad":
            recipe = self.recipe()
            recipe = recipe._replace(epochs=min(recipe.epochs, max(3, _ENOUGH_STEPS // len(data.batch))))
            listed = _held_out_shortlist(data) if self.shortlists_ else None
            weights = descent.train(*examples, recipe, self.random_state, listed)
        else:
            rows, bias, transitions = self.train_with_library(examples)
            transitions = np.zeros((data.tag_count,) * 2) if transitions is None else transitions
            weights = Weights(padded(rows), np.zeros((0, self.width), np.float32), padded(transitions))
        self._use(weights, bias.astype(np.float32))

    def examples(self, data: TrainingSet, shortlists: bool = False) -> _Extracted:
        """Features are read off held-out evidence, so that training meets unknown words as tagging will."""
        width = 0 if shortlists else padded_width(data.tag_count)
        most = _MOST_WEIGHTS // max(LARGE_TAGSET, width, getattr(self, "hidden", 0))

        def extract() -> _Extracted:
            entities = self.features == "full" and finds_entities(data.inventory)
            names = template_names(
                self.features, data.language.analyses_words, len(data.batch.reads), entities
            )
            try:
                templates = Templates(
                    [*names, *(by_position(own, data.batch.reads) for own in self.templates)]
                )
            except ValueError as error:
                raise OptionError(str(error), ("templates",)) from None
            (batch, evidence), mentions = data.held_out(), None
            if entities:
                mentions, held_out = Mentions.learn(data)
                batch = also_reading(batch, held_out)
            space, features = FeatureSpace.learn(templates, data.lexicon(), batch, evidence, most)
            examples = Examples(features, len(space.table), data.tagged_runs(), data.gold, data.tag_count)
            return space, mentions, examples

        result: _Extracted = data.shared(("features", self.features, *self.templates, most), extract)
        return result

    def _use(self, weights: Weights, bias: Floats) -> None:
        self.weights_, self.bias_ = weights._replace(features=aligned(weights.features)), bias
        self._blank = blank_scores(len(bias))
        self._blank[0, : len(bias)] = bias
        self._hidden = np.zeros((1, len(weights.output)), np.float32)
        self._factors = chain.transition_factors(weights.transitions) if weights.transitions.any() else None

    def shortlisting_lexicon(self) -> Lexicon | None:
        return self.space_.lexicon if self.shortlists_ else None

    def scores(self, batch: Batch, listed: Shortlist | None = None) -> Floats:
        """Each token's score for each tag, or for each on its shortlist, before transitions."""
        features = self.space_.extract(self.mentions_.added_to(batch) if self.mentions_ else batch)
        weights = self.weights_
        initial, columns = (listed.scores(), listed.columns) if listed else (self._blank, None)
        if self._hidden.size:
            hidden = chain.sum_weights(*features, weights.features, self._hidden)
            return chain.project(hidden, weights.output, initial, columns)
        if columns is None or weights.starts is None:
            return chain.sum_weights(*features, weights.features, initial)
        return chain.sum_listed_weights(
            *descent.moved(features, weights.starts), weights.features, initial, columns
        )

    def decode(self, batch: Batch) -> Ints:
        listed = self.shortlist(batch)
        if self._factors is not None:
            return chain.best_path(*self._lattice(batch, listed))
        return listed.likeliest(self.scores(batch, listed)) if listed else super().decode(batch)

    def probabilities(self, batch: Batch) -> Floats:
        listed = self.shortlist(batch)
        return listed.widen(self._marginals(batch, listed)) if listed else self._marginals(batch, None)

    def listed_probabilities(self, batch: Batch, listed: Shortlist) -> Floats:
        return self._marginals(batch, listed)

    def _marginals(self, batch: Batch, listed: Shortlist | None) -> Floats:
        lattice = self._lattice(batch, listed)
        return chain.softmax(lattice[0]) if self._factors is None else chain.marginals(*lattice)

    def _lattice(self, batch: Batch, listed: Shortlist | None) -> tuple[Any, ...]:
        scores = local = self.scores(batch, listed)  # the decoder's softmax then serves both
        if batch.allowed is not None and not listed:
            scores = np.where(batch.allowed, scores, np.float32(IMPOSSIBLE))
            chain.softmax(local)
        return (
            scores,
            batch.offsets,
            self._factors,
            local if self.locally_normalised else chain.GLOBAL,
            float(self.beam),
            listed and listed.columns,
        )

    def get_state(self) -> State:
        features, output, transitions, starts = self.weights_
        tags = len(self.bias_)
        return {
            "algorithm": self.algorithm_,
            "shortlists": self.shortlists_,
            "space": self.space_.get_state(),
            "mentions": self.mentions_ and self.mentions_.get_state(),
            "bias": self.bias_,
            "features": features[:, : len(output) or tags],
            "output": output[:, :tags],
            "transitions": transitions[:, :tags],
            "starts": starts,
        }

    def set_state(self, state: State) -> None:
        tags = len(self.inventory.classes)
        self.algorithm_, self.shortlists_ = str(state["algorithm"]), bool(state["shortlists"])
        lexicon = Lexicon.from_state(state["space"]["lexicon"], tags, self.inventory.language)
        self.space_ = FeatureSpace.from_state(state["space"], lexicon)
        self.mentions_ = Mentions.from_state(state["mentions"], self.inventory) if state["mentions"] else None
        output, rows, starts = read_floats(state, "output", (None, tags)), len(self.space_.table), None
        if self.shortlists_ and not len(output):
            features = read_floats(state, "features", (None, 1))
            starts = read_indices(state, "starts", (rows,), len(features) - tags + 1)
        else:
            features = read_padded(state, "features", (rows, len(output) or tags))
        output = padded(padded(output.T).T)
        transitions = read_padded(state, "transitions", (tags, tags))
        self._use(Weights(features, output, transitions, starts), read_floats(state, "bias", (tags,)))


def _shortlists_serve(data: TrainingSet) -> bool:
    """They do with a large tagset, unless a layer that is read often gives away a tag that they lack."""
    if data.tag_count <= LARGE_TAGSET:
        return False
    tagged = data.gold != NO_TAG
    gold, unlisted = data.gold[tagged], (_held_out_shortlist(data).columns != data.gold[:, None]).all(axis=1)
    for name in data.batch.reads:
        values = np.unique(data.batch.layers[name].ids[tagged], return_inverse=True)[1]
        _, pairs, counts = np.unique(values * data.tag_count + gold, return_inverse=True, return_counts=True)
        given_away = 2 * (counts[pairs] - 1) > np.bincount(values)[values]  # as most others with its value
        if (given_away & unlisted[tagged]).mean() > _AFFORDABLE_MISSES:
            return False
    return True


def _held_out_shortlist(data: TrainingSet) -> Shortlist:
    batch, evidence = data.held_out()
    listed: Shortlist = data.shared("shortlist", lambda: Shortlist.of(evidence.probabilities, batch.ids))
    return listed


def logistic_regression(inputs: Any, gold: Ints, inverse_penalty: float, **options: Any) -> Any:
    """Weighting each example by C equals passing C, an option that scikit-learn 1.10 deprecates."""
    from sklearn.linear_model import LogisticRegression

    model = LogisticRegression(**options)
    model.fit(inputs, gold, np.full(len(gold), inverse_penalty))
    return model


def feature_matrix(features: Features, rows: int) -> Any:
    """A SciPy matrix that counts each token's features; column 0, for those not kept, is empty."""
    from scipy.sparse import csr_matrix

    def counted(columns: Any, starts: Any) -> Any:
        return csr_matrix(
            ((columns != 0).astype(np.float64), columns.copy(), starts), (len(starts) - 1, rows)
        )

    context_starts = np.arange(len(features.ids) + 1) * features.context.shape[1]
    matrix = counted(features.own, features.own_starts)[features.ids] + counted(
        features.context.ravel(), context_starts
    )
    matrix.sum_duplicates()
    return matrix
