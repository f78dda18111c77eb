"""Checked reading of saved state: no kernel may see an array of the wrong type, shape or range."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ensemble_tagger.engine.jit import Floats, Ints
from ensemble_tagger.engine.lanes import padded

State = Mapping[str, Any]
Shape = tuple[int | None, ...]

_LARGEST_NUMBER = 1e12  # far above any weight or count, and far below where sums overflow


def read_array(state: State, name: str, dtype: DTypeLike, shape: Shape) -> NDArray[Any]:
    """The named array; `None` in `shape` allows any length."""
    array = state[name]
    if not (
        isinstance(array, np.ndarray)
        and array.dtype == dtype
        and array.ndim == len(shape)
        and all(wanted in (None, found) for wanted, found in zip(shape, array.shape, strict=True))
    ):
        raise ValueError(f"'{name}' has the wrong type or shape")
    return np.ascontiguousarray(array)


def read_floats(state: State, name: str, shape: Shape, least: float = -_LARGEST_NUMBER) -> Floats:
    array = read_array(state, name, np.float32, shape)
    if array.size and not least <= array.min() <= array.max() <= _LARGEST_NUMBER:
        raise ValueError(f"'{name}' holds a number out of range")
    return array


def read_padded(state: State, name: str, shape: Shape, least: float = -_LARGEST_NUMBER) -> Floats:
    """A matrix as kernels take it. Their padding suits the machine, so it is never saved."""
    return padded(read_floats(state, name, shape, least))


def read_indices(state: State, name: str, shape: Shape, below: int, least: int = 0) -> Ints:
    array = read_array(state, name, np.int32, shape)
    if array.size and not least <= array.min() <= array.max() < below:
        raise ValueError(f"'{name}' holds an index out of range")
    return array


def read_starts(state: State, name: str, rows: int, entries: int) -> Ints:
    """Where each of `rows` runs starts in a list of `entries` items, and where the last one ends."""
    starts = read_indices(state, name, (rows + 1,), entries + 1)
    if starts[0] != 0 or starts[-1] != entries or (np.diff(starts) < 0).any():
        raise ValueError(f"'{name}' is out of order")
    return starts
