"""The step d that minimises a quadratic model, g·d + ½·dᵀHd, with or without a term Σ l1·|w + d|."""

from math import sqrt
from typing import Any, NamedTuple

import numpy as np

from linsep.kernels.compiler import helper, kernel

# Added to the diagonal, in proportion to it, so that duplicated columns leave H invertible.
JITTER = 1e-13
_MAX_ROUNDS = 20


class Lasso(NamedTuple):
    """The weights of an L1 term, and the room that `lasso_step` works in."""

    l1: Any
    support: Any
    factor: Any
    work: Any


def lasso_of(l1: Any) -> Lasso:
    size = len(l1)
    return Lasso(l1, np.empty(size, np.intp), np.empty((size, size)), np.empty((3, size)))


@kernel
def factorise(H: Any, size: int) -> float:
    """Overwrite the lower triangle with its Cholesky factor. Returns the least ratio of pivot to diagonal."""
    least = 1.0
    for a in range(0, size, 4):  # four rows share each pass over the rows above them
        b, c, d = min(a + 1, size - 1), min(a + 2, size - 1), min(a + 3, size - 1)
        for j in range(d + 1):
            s0 = s1 = s2 = s3 = 0.0
            for k in range(j):
                h = H[j, k]
                s0, s1, s2, s3 = s0 + h * H[a, k], s1 + h * H[b, k], s2 + h * H[c, k], s3 + h * H[d, k]
            for i in range(max(a, j), d + 1):
                rest = H[i, j] - (s0 if i == a else s1 if i == b else s2 if i == c else s3)
                if i > j:
                    H[i, j] = rest / H[j, j]
                elif H[j, j] < 1e-100:  # no curvature at all: the line search must set the length
                    H[j, j] = 1.0
                else:
                    least = min(least, rest / H[j, j])
                    H[j, j] = sqrt(abs(rest) + JITTER * H[j, j])
    return least


@kernel
def substitute(L: Any, x: Any) -> None:
    """x = (L·Lᵀ)⁻¹·x"""
    for i in range(len(x)):
        total = 0.0
        for j in range(i):
            total += L[i, j] * x[j]
        x[i] = (x[i] - total) / L[i, i]
    for i in range(len(x) - 1, -1, -1):
        x[i] = solved = x[i] / L[i, i]
        for j in range(i):
            x[j] -= solved * L[i, j]


@kernel
def sweep(H: Any, terms: Any, signs: Any, l1: Any, x: Any, slope: Any, along: Any) -> float:
    """One round of coordinate descent on x = w + d. Returns at least how much the model fell.

    The model's matrix is block diagonal, H being (blocks, size, size), plus terms·diag(signs)·termsᵀ.
    `slope` is kept equal to g + H·d, and `along` to diag(signs)·termsᵀ·d.
    """
    fall, size = 0.0, H.shape[1]
    for block in range(len(H)):
        part = slope[block * size : (block + 1) * size]
        for i in range(size):
            j = block * size + i
            gradient, curvature = part[i], H[block, i, i]
            for r in range(len(signs)):
                gradient += terms[j, r] * along[r]
                curvature += signs[r] * terms[j, r] * terms[j, r]
            if curvature < 1e-100:
                curvature = 1.0
            pull = curvature * x[j] - gradient
            best = (
                0.0 if abs(pull) <= l1[j] else x[j] - (gradient + (l1[j] if pull > 0 else -l1[j])) / curvature
            )
            change, x[j] = best - x[j], best
            if change != 0:
                fall += curvature * change * change / 2
                for k in range(size):
                    part[k] += change * H[block, i, k]
                for r in range(len(signs)):
                    along[r] += change * signs[r] * terms[j, r]
    return fall


@helper
def support_step(H: Any, lasso: Any, x: Any, slope: Any) -> tuple[float, bool]:
    """Newton's step on the entries that are not zero, none changing sign.

    Returns how much the model fell, and whether that is all there is to gain with these signs.
    """
    l1, support, factor, work = lasso
    count = np.intp(0)
    for j in range(len(x)):
        support[count] = j
        count += x[j] != 0 or l1[j] == 0
    gradient, step, change = work[0], work[1][:count], work[2]
    for a in range(count):
        i = support[a]
        gradient[a] = slope[i] + (l1[i] if x[i] > 0 else -l1[i])
        step[a] = -gradient[a]
        for b in range(a + 1):
            factor[a, b] = H[i, support[b]]
    factorise(factor, count)
    substitute(factor, step)
    first_zero = 1.0
    for a in range(count):
        if l1[support[a]] > 0 and step[a] * x[support[a]] < 0:
            first_zero = min(first_zero, -x[support[a]] / step[a])
    # Past the first zero, entries stop at zero, and the model may rise. Up to it, the model always falls.
    for attempt in range(5):
        length, fall = max(0.25**attempt if attempt < 4 else 0.0, first_zero * (1 + 1e-12)), 0.0
        for a in range(count):
            now = x[support[a]]
            stops = l1[support[a]] > 0 and (now + length * step[a]) * now <= 0
            change[a] = -now if stops else length * step[a]
        for a in range(count):
            bend = 0.0
            for b in range(count):
                bend += H[support[a], support[b]] * change[b]
            fall -= change[a] * (gradient[a] + bend / 2)
        if fall > 0:
            for a in range(count):
                x[support[a]] += change[a]
                for j in range(len(x)):
                    slope[j] += change[a] * H[support[a], j]
            return fall, first_zero == 1
    return 0.0, True


@kernel
def lasso_step(H: Any, lasso: Any, x: Any, slope: Any, precision: float) -> None:
    """Move x from w to the model's minimum. H is (1, size, size), and `slope` starts as g.

    Sweeps find which entries are zero; on correlated columns only Newton's step finishes the others.
    """
    no_terms, nothing, total = lasso.work[:0], slope[:0], 0.0
    for _ in range(_MAX_ROUNDS):
        fall = 0.0
        for _ in range(2 + len(x) // 16):
            last = sweep(H, no_terms, nothing, lasso.l1, x, slope, nothing)
            fall += last
            if last <= 1e-3 * fall:
                break
        for _ in range(len(x)):  # a sweep in between would bring back the entry that just left
            last, finished = support_step(H[0], lasso, x, slope)
            fall += last
            if finished:
                break
        total += fall
        if fall <= precision * total:
            break
