import numpy as np
from numba import njit

from linsep.kernels.elementary import exp_negative, log_one_plus


@njit
def _both(x):
    return exp_negative(-x), log_one_plus(x)


def test_the_polynomials_match_numpy():
    x = np.append(10 ** np.random.default_rng(0).uniform(-20, 2.4, 5000), [0, 1, 2**0.5 - 1])
    np.testing.assert_allclose(
        [_both(value) for value in x], np.column_stack([np.exp(-x), np.log1p(x)]), rtol=2e-14
    )
