"""Rows of floats as rows of bytes, for products that run on whole numbers.

A transformer has a few units far larger than the rest, and a row rounded to fit them loses all else. So
rows are first rotated, which shares each unit among many. Rotating both sides leaves a product the same.
"""

import numpy as np
from numpy.typing import NDArray

from ensemble_tagger.engine.jit import Floats, inlined, kernel
from ensemble_tagger.engine.lanes import LANES, lane_max, larger, load, spread, store

ZERO = 128  # the byte that stands for 0
_MOST_BLOCKS = 32


@inlined
def _rotate(row: Floats) -> int:
    """Apply a Hadamard matrix across equal blocks of one row. Returns how many times its square grew."""
    width = row.shape[1]
    span, blocks = width, 1
    while span % (2 * LANES) == 0 and blocks < _MOST_BLOCKS:
        half = span // 2
        for start in range(0, width, span):
            for lane in range(start, start + half, LANES):
                first, second = load(row, 0, lane), load(row, 0, lane + half)
                store(row, 0, lane, first + second)
                store(row, 0, lane + half, first - second)
        span, blocks = half, 2 * blocks
    return blocks


@kernel
def rotated_bytes(rows: Floats, largest: int) -> tuple[NDArray[np.uint8], Floats]:
    """Each row, rotated, is about `(bytes - ZERO) * scale`, with bytes within `largest` of `ZERO`.

    The width must be a multiple of `LANES`.
    """
    width = rows.shape[1]
    rounded, scales = np.empty(rows.shape, np.uint8), np.empty((len(rows), 1), np.float32)
    row = np.empty((1, width), np.float32)
    for number in range(len(rows)):
        for lane in range(0, width, LANES):
            store(row, 0, lane, load(rows, number, lane))
        growth = _rotate(row)
        peaks = spread(1e-20)
        for lane in range(0, width, LANES):
            values = load(row, 0, lane)
            peaks = larger(peaks, larger(values, values * -1.0))
        factor = np.float32(largest) / lane_max(peaks)
        for unit in range(width):
            rounded[number, unit] = np.int32(row[0, unit] * factor + np.float32(ZERO + 0.5))
        scales[number, 0] = 1 / (factor * np.sqrt(growth))
    return rounded, scales
