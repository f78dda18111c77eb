"""Strings and features as 64-bit keys, and a table that numbers them. Key 0 means "none"."""

import hashlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ensemble_tagger.engine.jit import Ints, Keys, inlined, kernel
from ensemble_tagger.engine.lanes import prefetch

NO_KEY = np.uint64(0)
# Text is hashed as a polynomial in this base, so that a key can grow from either end of a word.
TEXT_BASE = np.uint64(0x9E3779B97F4A7C15)

_MIXER = np.uint64(0xD6E8FEB86659FD93)
_BLOCK = 512  # keys that are looked up together
_ROW_MASK = np.uint64(2**26 - 1)


@inlined
def combine(first: Any, second: Any) -> np.uint64:
    """One well-mixed key for an ordered pair of keys or small numbers."""
    mixed = (np.uint64(first) + TEXT_BASE) * _MIXER
    mixed = ((mixed ^ (mixed >> np.uint64(32))) + np.uint64(second)) * _MIXER
    return mixed ^ (mixed >> np.uint64(32))


@inlined
def extend(key: np.uint64, value: np.uint64) -> np.uint64:
    """A quicker `combine`, for a key that is already well mixed, and whose result only `find` will read."""
    return key * _MIXER + value


@inlined
def text_key(chars: NDArray[np.uint32], start: int, stop: int) -> np.uint64:
    key = NO_KEY
    for position in range(start, stop):
        key = key * TEXT_BASE + np.uint64(chars[position])
    return key


@inlined
def _home(slots: Keys, key: np.uint64) -> tuple[np.uint64, np.uint64]:
    """Where a key's search starts, and the fingerprint that shares a slot with its row."""
    mixed = key * _MIXER
    mixed ^= mixed >> np.uint64(32)
    return mixed & np.uint64(len(slots) - 1), mixed & ~_ROW_MASK


@inlined
def _has_another_key(content: np.uint64, fingerprint: np.uint64) -> bool:
    return bool((content != 0) & (content ^ fingerprint > _ROW_MASK))


@inlined
def find(slots: Keys, key: np.uint64) -> int:
    """The row of a key in `KeyTable.slots`, or 0."""
    slot, fingerprint = _home(slots, key)
    last = np.uint64(len(slots) - 1)
    # The first step takes no branch, since a wrong guess by the processor costs more than the step.
    slot = (slot + np.uint64(_has_another_key(slots[slot], fingerprint))) & last
    while _has_another_key(slots[slot], fingerprint):
        slot = (slot + np.uint64(1)) & last
    return int(np.int64(slots[slot] & _ROW_MASK))


@kernel
def _fill(slots: Keys, keys: Keys) -> None:
    for index in range(len(keys)):
        slot, fingerprint = _home(slots, keys[index])
        while slots[slot] != 0:
            slot = (slot + np.uint64(1)) & np.uint64(len(slots) - 1)
        slots[slot] = fingerprint | np.uint64(index + 1)


@kernel
def find_all(slots: Keys, keys: Keys) -> Ints:
    """`find` for many keys. A block's slots are fetched together, and its collisions are settled last."""
    rows, count = np.empty(len(keys), np.int32), np.uint64(len(keys))
    homes, fingerprints = np.empty(_BLOCK, np.uint64), np.empty(_BLOCK, np.uint64)
    collided = np.empty(_BLOCK, np.uint64)
    for start in range(np.uint64(0), count, np.uint64(_BLOCK)):
        size, collisions = min(np.uint64(_BLOCK), count - start), np.uint64(0)
        for index in range(size):
            homes[index], fingerprints[index] = _home(slots, keys[start + index])
            prefetch(slots, homes[index])
        for index in range(size):
            content = slots[homes[index]]
            rows[start + index], collided[collisions] = content & _ROW_MASK, start + index
            collisions += np.uint64(_has_another_key(content, fingerprints[index]))
        for index in range(collisions):
            rows[collided[index]] = find(slots, keys[collided[index]])
    return rows


class KeyTable:
    """Numbers distinct keys from 1, in the order given; every other key has row 0."""

    def __init__(self, keys: Keys) -> None:
        ordered = np.sort(keys)
        if len(keys) > _ROW_MASK or (ordered[1:] == ordered[:-1]).any():
            raise ValueError("a key table holds repeated keys, or too many")
        self.keys = keys
        self.slots = np.zeros(1 << (3 * len(keys) + 1).bit_length(), np.uint64)
        _fill(self.slots, keys)

    def __len__(self) -> int:
        """The number of rows, row 0 included."""
        return len(self.keys) + 1

    def rows(self, keys: Keys) -> Ints:
        return find_all(self.slots, keys.ravel()).reshape(keys.shape)


def digest(*arrays: NDArray[Any]) -> str:
    """A name for the content of arrays, by which equal parts of different members share their work."""
    summary = hashlib.sha256()
    for array in arrays:
        summary.update(f"{array.dtype}{array.shape}".encode())
        summary.update(np.ascontiguousarray(array).data)
    return summary.hexdigest()[:32]
