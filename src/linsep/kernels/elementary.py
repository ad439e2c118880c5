"""exp and log as polynomials, right to about 1e-15. A loop that calls the C library's is not vectorised."""

from math import log

import numpy as np

from linsep.kernels.compiler import inlined

_LN2 = log(2)
_SQRT_HALF_BITS = 0x3FE6A09E667F3BCD
# The product of two results of exp is still a normal float; smaller ones are very slow to compute with.
LOWEST_EXPONENT = -300.0


@inlined
def exp_negative(x: float) -> float:
    """exp(x) for x ≤ 0, as 2ᵏ·exp(r)."""
    x = LOWEST_EXPONENT if x < LOWEST_EXPONENT else x
    k = np.int32(x * (1 / _LN2) - 0.5)
    return _exp_near_zero(x - k * _LN2) * np.int64((k + 1023) << 52).view(np.float64)


@inlined
def exp_moderate(x: float) -> float:
    """exp(x) for |x| ≤ 700. Further out the result means nothing."""
    k = np.rint(x * (1 / _LN2))
    # Beside 2⁵², a whole number fills the last bits of a float.
    exponent = np.float64(k + (2.0**52 + 1023)).view(np.int64)
    return _exp_near_zero(x - k * _LN2) * np.int64(exponent << 52).view(np.float64)


@inlined
def _exp_near_zero(r: float) -> float:
    """For |r| ≤ ln(2)/2."""
    r2 = r * r
    odd = 1 + r2 * (1 / 6 + r2 * (1 / 120 + r2 * (1 / 5040 + r2 * (1 / 362880 + r2 * (1 / 39916800)))))
    even = 1 / 24 + r2 * (1 / 720 + r2 * (1 / 40320 + r2 * (1 / 3628800 + r2 * (1 / 479001600))))
    return 1 + r * odd + r2 * (0.5 + r2 * even)


@inlined
def log_one_plus(x: float) -> float:
    """log(1 + x) for x ≥ 0. With 1 + x = 2ᵏ·m and m near 1, log m = 2·atanh((m - 1)/(m + 1))."""
    k = (np.float64(1 + x).view(np.int64) - _SQRT_HALF_BITS) >> 52
    power = np.int64((k + 1023) << 52).view(np.float64)
    z = (x if k == 0 else 1 + x - power) / (1 + x + power)
    s = z * z
    tail = 1 / 11 + s * (1 / 13 + s * (1 / 15 + s * (1 / 17 + s * (1 / 19))))
    return np.int32(k) * _LN2 + 2 * z * (1 + s * (1 / 3 + s * (1 / 5 + s * (1 / 7 + s * (1 / 9 + s * tail)))))
