"""A layer as arrays: one value for each token of a batch."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ensemble_tagger.engine.jit import Flags, Ints


@dataclass(frozen=True, eq=False)
class Layer:
    """Token `i` has the value `names[ids[i]]`. Names may repeat, and the id -1 means the last of them."""

    ids: Ints
    names: Sequence[str | None]

    @classmethod
    def of(cls, values: Iterable[str | None]) -> "Layer":
        numbers: dict[str | None, int] = defaultdict(count().__next__)
        return cls(np.fromiter(map(numbers.__getitem__, values), np.int32), list(numbers))

    @classmethod
    def joined(cls, parts: Sequence["Layer"], places: Sequence[NDArray[Any]], size: int) -> "Layer":
        """A layer of `size` tokens, in which each part fills its places."""
        ids = np.zeros(size, np.int32)
        names: list[str | None] = []
        for part, place in zip(parts, places, strict=True):
            ids[place] = part.ids % max(1, len(part.names)) + len(names)
            names += part.names
        return cls(ids, names)

    def values(self) -> list[Any]:
        values: list[Any] = np.array(self.names, object)[self.ids].tolist()
        return values

    def __getitem__(self, tokens: NDArray[Any]) -> "Layer":
        return Layer(self.ids[tokens], self.names)

    def has_value(self) -> Flags:
        return np.array([name is not None for name in self.names], np.bool_)[self.ids]

    def replaced(self, where: Flags, other: "Layer") -> "Layer":
        """This layer, with the other's values at the tokens that `where` marks."""
        return (
            Layer.joined([self[~where], other[where]], [~where, where], len(where)) if where.any() else self
        )

    def with_each(self, ids: Ints, value: Callable[[int, str | None], str | None]) -> "Layer":
        """`value(ids[i], this layer's value)` for each token `i`, computed once for each distinct pair."""
        size = max(1, len(self.names))
        pairs, numbers = np.unique(ids.astype(np.int64) * size + self.ids % size, return_inverse=True)
        first, second = np.divmod(pairs, size)
        names = list(map(value, first.tolist(), map(self.names.__getitem__, second.tolist())))
        return Layer(numbers.astype(np.int32), names)
