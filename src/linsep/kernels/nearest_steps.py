"""Lawson and Hanson's non-negative least squares on min ‖Bᵀλ - e‖, where e is the last axis.

This file runs as it is, which needs no Numba, and `nearest` compiles it for studies of very many questions.
"""

from math import sqrt
from typing import Any, NamedTuple

from linsep.kernels.nearest_vectors import clear, copy, dot, mix, products, scale, subtract, subtract_outer

_EPSILON = 2.0**-52
_ZERO = 64 * _EPSILON  # a residual this short is rounding error
RULE, NO_RULE, UNPAID = range(3)


class Basis(NamedTuple):
    """Independent rows of B, with an orthonormal basis Q = T·B[members] of their span."""

    B: Any
    QT: Any  # Q and T, side by side
    members: Any
    weights: Any
    residual: Any  # e less its projection on the span
    # Scratch, for each member, each column of QT and each row of B.
    shares: Any
    image: Any
    gains: Any


def descend(
    basis: Basis, size: int, slack: float, allowed: float, per_call: float, per_cell: float
) -> tuple[int, int, float]:
    """Go on from `size` members until A·w ≥ 1 - slack. Returns the outcome, the size and the work's cost."""
    B, _, members, _, residual, _, _, gains = basis
    width, spent = B.shape[1], 0.0
    for _ in range(100 + 30 * len(members)):  # rounding could make it cycle
        while size:
            place = settle(basis, size)
            if place < 0:
                break
            size -= 1
            cost = 20 * per_call + 5 * size * (width + size) * per_cell
            if spent + cost > allowed:
                return UNPAID, size, spent
            spent += cost
            drop(basis, place, size)
        cost = 24 * per_call + (B.size + 10 * size * width) * per_cell
        if spent + cost > allowed:
            return UNPAID, size, spent
        spent += cost
        find_residual(basis, size)
        squared = dot(residual, residual)
        if size == width or not squared > _ZERO**2:
            return NO_RULE, size, spent
        # With w = -residual[:-1] / squared, a row's gain is squared·(1 - a·w).
        products(B, residual, gains)
        clear(gains, members[:size])
        best = gains.argmax()
        if not (gains[best] > slack * squared and add(basis, best, size)):
            return RULE, size, spent
        size += 1
    return RULE, size - 1, spent  # the last member has no weight yet


def project_out(basis: Basis, size: int, vector: Any) -> None:
    """Take the span's part from a vector, and from its row of T if that follows it."""
    shares, image = basis.shares[:size], basis.image[: len(vector)]
    products(basis.QT, vector[: basis.B.shape[1]], shares)
    mix(shares, basis.QT, 0, image)
    subtract(image, vector)


def find_residual(basis: Basis, size: int) -> None:
    """Projecting twice keeps a very short residual accurate."""
    residual, shares = basis.residual, basis.shares[:size]
    scale(basis.QT[:size, len(residual) - 1], -1.0, shares)
    mix(shares, basis.QT, 0, residual)
    residual[-1] += 1
    project_out(basis, size, residual)


def add(basis: Basis, member: int, size: int) -> bool:
    """False if rounding makes the row seem to be of no use."""
    QT, width = basis.QT, basis.B.shape[1]
    new = QT[size][: width + size + 1]
    direction = new[:width]
    copy(basis.B[member], direction)
    new[width:] = 0
    new[-1] = 1
    for _ in range(2):
        project_out(basis, size, new[:-1])
    length = sqrt(dot(direction, direction))
    if not (length > _EPSILON and direction[-1] > 0):
        return False
    scale(new, 1 / length, new)
    QT[:size, width + size] = 0
    basis.members[size], basis.weights[size] = member, 0
    return True


def settle(basis: Basis, size: int) -> int:
    """Move the weights towards their least-squares values. Returns the first to reach 0 on the way, or -1."""
    weights, best, width = basis.weights[:size], basis.image[:size], len(basis.residual)
    mix(basis.QT[:size, width - 1], basis.QT, width, best)
    first, step = best.argmin(), 1.0
    if not best[first] <= 0:
        copy(best, weights)
        return -1
    for place in range(size):
        if best[place] <= 0:
            reach = weights[place] / (weights[place] - best[place])
            if reach < step:
                first, step = place, reach
    subtract(weights, best)
    scale(best, -step, best)
    subtract(best, weights)
    return int(first)


def drop(basis: Basis, place: int, last: int) -> None:
    """Reflect the basis so that only its last vector draws on this member, and remove both."""
    QT, width = basis.QT, basis.B.shape[1]
    mirror, image = basis.shares[: last + 1], basis.image[: width + last + 1]
    copy(QT[: last + 1, width + place], mirror)
    length = sqrt(dot(mirror, mirror))
    mirror[last] += length if mirror[last] > 0 else -length
    mix(mirror, QT, 0, image)
    scale(image, 1 / (length * abs(mirror[last])), image)
    subtract_outer(mirror[:last], image, QT)
    copy(QT[:last, width + last], QT[:last, width + place])
    basis.members[place], basis.weights[place] = basis.members[last], basis.weights[last]
