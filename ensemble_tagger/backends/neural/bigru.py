"""A bidirectional GRU. torch trains it; tagging needs only the arrays."""

from typing import Annotated

import numpy as np
from annotated_types import Ge, Interval

from ensemble_tagger.backends.linear.templates import template_names
from ensemble_tagger.engine.batch import Batch
from ensemble_tagger.engine.decode import chain
from ensemble_tagger.engine.decode.recurrence import Recurrence
from ensemble_tagger.engine.features.extraction import FeatureSpace, Templates
from ensemble_tagger.engine.features.lexicon import Lexicon
from ensemble_tagger.engine.jit import Floats
from ensemble_tagger.engine.lanes import blank_scores, padded, padded_width
from ensemble_tagger.engine.state import State, read_floats
from ensemble_tagger.errors import import_extra
from ensemble_tagger.model.tagger import Tagger
from ensemble_tagger.model.training import TrainingSet

_MOST_WEIGHTS = 20_000_000  # past this, the rarest features go


class BiGRUTagger(Tagger):
    """A bidirectional GRU. A word enters as the sum of vectors for its form, letters, known tags and label.

    hidden: the size of a word's vector, and of each direction's state
    epochs: passes over the corpus; a large corpus gets fewer
    dropout: the share of features, and of units, hidden from each step
    """

    hidden: Annotated[int, Interval(ge=1, le=1024)] = 64
    epochs: Annotated[int, Ge(1)] = 8
    dropout: Annotated[float, Interval(ge=0, le=0.9)] = 0.5

    def learn(self, data: TrainingSet) -> None:
        import_extra("torch", "neural")
        from ensemble_tagger.backends.neural.bigru_training import train

        names = template_names("full", data.language.analyses_words, len(data.batch.reads))
        own = Templates([name for name in names if "@" not in name])  # context is the GRU's job
        self.space_, features = FeatureSpace.learn(
            own, data.lexicon(), *data.held_out(), _MOST_WEIGHTS // self._units
        )
        self.vectors_, self.recurrence_, self.output_ = train(
            features, len(self.space_.table), data, self._units, self.epochs, self.dropout, self.random_state
        ).arrays()

    @property
    def _units(self) -> int:
        return padded_width(self.hidden)

    def probabilities(self, batch: Batch) -> Floats:
        blank = np.zeros((1, self.vectors_.shape[1]), np.float32)
        words = chain.sum_weights(*self.space_.extract(batch), self.vectors_, blank)
        read = np.hstack([words, *self.recurrence_.states(words, batch.offsets)])
        scores = padded(read @ self.output_[:-1] + self.output_[-1])
        return chain.softmax(scores + blank_scores(self.output_.shape[1]))

    def get_state(self) -> State:
        return {
            "space": self.space_.get_state(),
            "vectors": self.vectors_,
            "output": self.output_,
            **self.recurrence_._asdict(),
        }

    def set_state(self, state: State) -> None:
        tags, units = len(self.inventory.classes), self._units
        lexicon = Lexicon.from_state(state["space"]["lexicon"], tags, self.inventory.language)
        self.space_ = FeatureSpace.from_state(state["space"], lexicon)
        self.vectors_ = read_floats(state, "vectors", (len(self.space_.table), units))
        self.recurrence_ = Recurrence.read(state, units, units)
        self.output_ = read_floats(state, "output", (3 * units + 1, tags))
