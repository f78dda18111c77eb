"""A bidirectional GRU's forward pass, with the gates in torch's order: reset, update, new."""

from typing import NamedTuple

import numpy as np

from ensemble_tagger.engine.jit import Floats, Ints, inlined, kernel
from ensemble_tagger.engine.state import State, read_floats


class Recurrence(NamedTuple):
    """Each array has the rightward direction first. The last row of each matrix is its bias."""

    from_input: Floats  # 2 × (inputs + 1) × (3 × units)
    from_state: Floats  # 2 × (units + 1) × (3 × units)

    @classmethod
    def read(cls, state: State, inputs: int, units: int) -> "Recurrence":
        return cls(
            read_floats(state, "from_input", (2, inputs + 1, 3 * units)),
            read_floats(state, "from_state", (2, units + 1, 3 * units)),
        )

    def states(self, inputs: Floats, offsets: Ints) -> list[Floats]:
        """Each direction's state at each token."""
        return [
            _run(inputs @ from_input[:-1] + from_input[-1], offsets, from_state, bool(leftward))
            for leftward, (from_input, from_state) in enumerate(zip(*self, strict=True))
        ]


@inlined
def _sigmoid(value: np.float32) -> np.float32:
    return np.float32(1 / (1 + np.exp(-value)))


@kernel
def _run(gates: Floats, offsets: Ints, weights: Floats, leftward: bool) -> Floats:
    units = len(weights) - 1
    states = np.empty((len(gates), units), np.float32)
    state, carried = np.empty(units, np.float32), np.empty(3 * units, np.float32)
    for sentence in range(len(offsets) - 1):
        start, stop = offsets[sentence], offsets[sentence + 1]
        state[:] = 0
        for step in range(stop - start):
            token = stop - 1 - step if leftward else start + step
            for gate in range(3 * units):
                carried[gate] = weights[units, gate]
            for unit in range(units):
                value = state[unit]
                for gate in range(3 * units):
                    carried[gate] += value * weights[unit, gate]
            for unit in range(units):
                reset = _sigmoid(gates[token, unit] + carried[unit])
                update = _sigmoid(gates[token, units + unit] + carried[units + unit])
                new = np.tanh(gates[token, 2 * units + unit] + reset * carried[2 * units + unit])
                state[unit] = states[token, unit] = new + update * (state[unit] - new)
    return states
