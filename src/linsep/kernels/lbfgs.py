"""The step of L-BFGS, on top of a block-diagonal preconditioner."""

from typing import Any

from linsep.kernels.compiler import helper, kernel
from linsep.kernels.quadratic import substitute


@kernel
def precondition(factors: Any, outputs: int, x: Any) -> None:
    """Solve in place. `factors` is (blocks, size, size): Cholesky factors, or at size 1 the inverses."""
    size, columns = factors.shape[1], len(x) // outputs
    if size == 1:
        for j in range(len(x)):
            x[j] *= factors.flat[j]
    for block in range(len(factors) if size > 1 else 0):
        substitute(factors[block], x[block * size : (block + 1) * size])
    for j in range(columns if outputs > 1 else 0):  # at the optimum the classes' weights sum to zero
        total = 0.0
        for k in range(outputs):
            total += x[k * columns + j]
        for k in range(outputs):
            x[k * columns + j] -= total / outputs


@helper
def _add_then_dot(x: Any, amount: float, added: Any, other: Any) -> float:
    """x += amount·added, and then x·other. Each addition waits to share a pass with the next product."""
    total = 0.0
    for j in range(len(x)):
        x[j] = value = x[j] + amount * added[j]
        total += value * other[j]
    return total


@kernel
def two_loops(
    pairs: Any, bends: Any, first: int, count: int, factors: Any, outputs: int, x: Any, work: Any
) -> float:
    """x = H⁻¹·x. Returns how many times the preconditioner's curvature fell short along the latest step.

    `pairs` is a ring of (s, y), with `count` in use from `first` on. bends[0] has each pair's s·y, and
    bends[1] is scratch.
    """
    ring, scale = len(pairs), 1.0
    amount, added = 0.0, pairs[first, 0]
    for age in range(count - 1, -1, -1):
        at = (first + age) % ring
        bends[1, at] = _add_then_dot(x, amount, added, pairs[at, 0]) / bends[0, at]
        amount, added = -bends[1, at], pairs[at, 1]
    if count:
        at = (first + count - 1) % ring
        for j in range(len(x)):
            work[j] = pairs[at, 1, j]
        precondition(factors, outputs, work)
        scale = _add_then_dot(work, 0.0, added, pairs[at, 1]) / bends[0, at] or 1.0
        for j in range(len(x)):
            x[j] = (x[j] + amount * added[j]) / scale
    precondition(factors, outputs, x)
    amount = 0.0
    for age in range(count):
        at = (first + age) % ring
        amount, added = (
            bends[1, at] - _add_then_dot(x, amount, added, pairs[at, 1]) / bends[0, at],
            pairs[at, 0],
        )
    if count:
        _add_then_dot(x, amount, added, added)
    return scale
