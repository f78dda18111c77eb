"""The kernels' own `exp` and `log`, against NumPy's."""

import numba
import numpy as np

from ensemble_tagger.engine.lanes import LANES, exp, load, log, store


def applied(function, values):
    @numba.njit
    def apply(rows):
        for row in range(len(rows)):
            store(rows, row, 0, function(load(rows, row, 0)))
        return rows

    return apply(np.repeat(np.float32(values)[:, None], LANES, axis=1))[:, -1]


def test_exp_has_five_digits_and_is_zero_far_below():
    values = np.linspace(-39.99, 80, 100_001, dtype=np.float32)
    found = applied(exp, [*values, 0, -40, -100, -1e30])
    np.testing.assert_allclose(found[:-4], np.exp(values, dtype=np.float64), rtol=1e-5)
    assert found[-4:].tolist() == [1, 0, 0, 0]


def test_log_has_five_digits():
    values = np.float32([*np.geomspace(1e-37, 1e37, 100_001), *np.linspace(0.5, 2, 10_001), 1])
    found = applied(log, values)
    np.testing.assert_allclose(found, np.log(values, dtype=np.float64), rtol=2e-7, atol=3e-6)
    assert found[-1] == 0
