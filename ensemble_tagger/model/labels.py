"""From the classes that a backend chooses among to the labels that users see."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ensemble_tagger.corpus.layers import Values
from ensemble_tagger.corpus.spans import OUTSIDE, Scheme, continues, is_span_label, relabelled
from ensemble_tagger.engine.batch import Batch
from ensemble_tagger.engine.decode import chain
from ensemble_tagger.engine.jit import Flags, Floats, Ints
from ensemble_tagger.engine.lanes import padded
from ensemble_tagger.engine.layer import Layer

# Small, but never zero, so that some path always survives. The beam drops a forbidden step at once.
_UNLIKELY = np.float32(1e-6)
_FORBIDDEN = 1e-12
_BEAM = 1e-5
_MARKS = {"bioes": {}, "bio": {"E": "I", "S": "B"}, "iob1": dict.fromkeys("BES", "I")}


class Labels:
    """Plain tags, which are the classes themselves."""

    def __init__(self, classes: list[str]) -> None:
        self.names = classes
        self._values = [*classes, None]  # so that the id -1 means no tag

    def layer(self, batch: Batch, classes: Ints) -> Layer:
        return Layer(classes, self._values)

    def probabilities(self, batch: Batch, rows: Floats, classes: Ints | None) -> Floats:
        """One column for each of `names`. `classes` are those that were chosen."""
        return rows

    def meanings(self, names: Ints) -> Flags:
        """For each of these labels, a row that marks the classes that it may stand for."""
        return np.equal.outer(names, np.arange(len(self.names)))


class SpanLabels(Labels):
    """Spans are learned as BIOES, in which their ends are easier to see, and given in the corpus's scheme."""

    def __init__(self, classes: list[str], scheme: Scheme) -> None:
        if scheme not in _MARKS or not all(map(is_span_label, classes)):
            raise ValueError("its tags are not the labels of spans")
        # IOB1 writes a span that touches another of its kind as BIO does.
        spelled = [
            [_MARKS[each].get(name[0], name[0]) + name[1:] for name in classes]
            for each in (scheme, "bio" if scheme == "iob1" else scheme)
        ]
        super().__init__(sorted({*spelled[0], *spelled[1]}))
        self._classes = classes
        self._name_of = np.searchsorted(self.names, spelled).astype(np.int32)
        self._kinds = np.unique([name[2:] for name in classes], return_inverse=True)[1]

    def best(self, batch: Batch, probabilities: Floats) -> Ints:
        """Among the sequences whose spans all open and close, the one whose classes are likeliest."""
        between, opening, closing = self._steps
        weights = probabilities + _UNLIKELY
        edges = np.unique(batch.offsets)
        weights[edges[:-1]] *= opening
        weights[edges[1:] - 1] *= closing
        return chain.best_path(
            np.log(weights + np.float32(1e-30)), batch.offsets, between, chain.GLOBAL, _BEAM
        )

    @cached_property
    def _steps(self) -> tuple[Floats, Floats, Floats]:
        """Which class may follow which, which may open a sentence, and which may close one."""
        classes = [*self._classes, OUTSIDE]  # the last stands for a sentence's edge
        unclosed = np.array([name[0] in "BI" for name in classes])
        inside = np.array([name[0] in "IE" for name in classes])
        going_on = np.array([[continues(first, second) for second in classes] for first in classes])
        factors = np.where(going_on | np.outer(~unclosed, ~inside), 1, _FORBIDDEN)
        opening, closing = padded(np.array([factors[-1, :-1], factors[:-1, -1]]))
        return padded(factors[:-1, :-1]), opening, closing

    def _touches(self, batch: Batch, classes: Ints) -> Ints:
        touches = np.zeros(len(batch) + 1, np.int32)
        touches[1:-1] = self._kinds[classes[1:]] == self._kinds[classes[:-1]]
        touches[batch.offsets] = 0
        return touches[:-1]

    def layer(self, batch: Batch, classes: Ints) -> Layer:
        return super().layer(batch, self._name_of[self._touches(batch, classes), classes])

    def probabilities(self, batch: Batch, rows: Floats, classes: Ints | None) -> Floats:
        assert classes is not None
        apart, touching = (
            rows[:, : len(self._classes)] @ np.eye(len(self.names), dtype=np.float32)[self._name_of]
        )
        shares: Floats = np.where(self._touches(batch, classes)[:, None], touching, apart)
        return shares

    def meanings(self, names: Ints) -> Flags:
        return np.asarray(np.equal.outer(names, self._name_of).any(axis=1))


def as_classes(rows: Sequence[Values], scheme: Scheme | None) -> Sequence[Values]:
    """Sentences of labels as backends learn them."""
    if scheme is None:
        return rows
    return [
        [new if old else None for old, new in zip(row, relabelled(known, "bioes"), strict=True)]
        for row in rows
        for known in [[label if label and is_span_label(label) else None for label in row]]
    ]
