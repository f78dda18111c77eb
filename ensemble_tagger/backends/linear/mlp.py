"""A CRF whose features pass through one small hidden layer."""

from dataclasses import field
from typing import Annotated, Literal

from annotated_types import Interval

from ensemble_tagger.backends.linear.base import LinearTagger
from ensemble_tagger.engine.train.descent import CRF, Recipe


class MLPTagger(LinearTagger):
    """A feed-forward network under a CRF. It learns feature combinations, so it errs unlike linear members.

    algorithm: always "adagrad"
    hidden: the number of hidden units
    """

    hidden: Annotated[int, Interval(ge=1, le=1024)] = 32
    dropout: Annotated[float, Interval(ge=0, le=0.9)] = field(default=0.45, kw_only=True)
    algorithm: Literal["adagrad"] = field(default="adagrad", kw_only=True)

    def recipe(self) -> Recipe:
        return Recipe(CRF, self.epochs, rate=0.05, dropout=self.dropout, margin=1.0, hidden=self.hidden)
