"""A block's share of the loss's Hessian: its diagonal, a matrix per class, or all of it.

A matrix comes from a sample of rows, each drawn in proportion to what it adds and weighted by the inverse
of its chance. So the rare row that alone holds a column is always drawn.
"""

from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from linsep.base.arrays import Floats, Ints, Matrix, is_sparse
from linsep.kernels.curvature import draw_rows, expand_rows, half_gram, rate_for
from linsep.kernels.rows import kernel_view
from linsep.learn.lazy_rows import LazyRows
from linsep.learn.logistic.frame import Frame

_CHUNK_VALUES = 1 << 19

Curvature = NDArray[np.floating[Any]]  # block diagonal, as (blocks, size, size)


class Form(IntEnum):
    DIAGONAL = 0
    PER_CLASS = 1
    FULL = 2


class CurvaturePlan(NamedTuple):
    form: Form
    share: float = 1.0  # of the rows
    precise: bool = True  # float64; float32 is twice as quick


def expanded_row_cost(width: int) -> float:
    """Rough nanoseconds to add a row to a matrix through BLAS."""
    return width**2 / 70 + 1.5 * width + 20


def stored_row_cost(stored: float) -> float:
    """The same for a CSR row, by the pairs of its stored values."""
    return 0.6 * stored**2 + 5 * stored + 20


def block_curvature(
    X: Matrix,
    y: Ints,
    weights: Floats | None,
    frame: Frame,
    residuals: Floats,
    squares: Floats,
    plan: CurvaturePlan,
) -> Curvature:
    """`residuals` and `squares` are as `logistic_pass` leaves them."""
    divisor = 1.0 if weights is None else np.where(weights > 0, weights, 1.0)
    bends = abs(residuals)
    bends *= abs(1 - bends / divisor)  # weight·p·(1 - p)
    if plan.form == Form.DIAGONAL:
        return rough_diagonal(bends.sum(axis=1), frame)
    empty_row = frame.centre * frame.units * is_sparse(X)
    squares += frame.units[-1] + empty_row @ empty_row
    kind = np.float64 if plan.precise else np.float32
    outputs, size = len(bends), len(frame.units)
    if plan.form == Form.PER_CLASS or outputs == 1:
        matrices = np.empty((outputs, size, size), kind)
        for bend, matrix in zip(bends, matrices, strict=True):
            rows, chances = _draw(bend, squares, plan.share)
            amounts = np.sqrt(bend[rows] / chances)
            if is_sparse(X) and stored_row_cost(X.size / max(len(y), 1)) < expanded_row_cost(size):
                _stored_gram(X, frame, rows, amounts, matrix)
            else:
                _gram(X, frame, rows, amounts[:, None], matrix)
        return matrices
    rows, chances = _draw(bends.sum(axis=0), squares, plan.share)
    weight = 1.0 if weights is None else weights[rows, None]
    probabilities = residuals.T[rows] / weight + (y[rows, None] == np.arange(outputs))
    matrix = np.empty((1, outputs * size, outputs * size), kind)
    # The floor keeps products of two float32 values clear of the slow subnormal range.
    probabilities += 0.0 if plan.precise else 1e-15
    _gram(X, frame, rows, probabilities * np.sqrt(weight / chances[:, None]), matrix[0])
    # H = Σ (diag p - ppᵀ) ⊗ zzᵀ. A class's own block is the sum of its others, as p - p² loses digits.
    by_class, own = matrix.reshape(outputs, size, outputs, size), np.arange(outputs)
    by_class[own, :, own] = 0
    by_class[own, :, own] = -by_class.sum(axis=2)
    return np.negative(matrix, out=matrix)


def rough_diagonal(bends: Floats, frame: Frame) -> Curvature:
    """From each output's Σ weight·p·(1 - p), as every column has spread 1. The true one saves no steps."""
    return np.repeat(bends, len(frame.units)).reshape(-1, 1, 1)


def _draw(bend: Floats, squares: Floats, share: float) -> tuple[Ints, Floats]:
    if share >= 1:
        rows = np.flatnonzero(bend)
        return rows, np.ones(len(rows))
    importance = bend * squares
    importance *= rate_for(importance, share * len(bend))
    return draw(importance)


def draw(chances: Floats) -> tuple[Ints, Floats]:
    """The rows that are drawn, and the chance that each had. `chances` is used up."""
    rows = np.empty(len(chances), np.intp)
    count = draw_rows(chances, rows)
    return rows[:count], chances[:count]


def _stored_gram(X: Matrix, frame: Frame, rows: Ints, amounts: Floats, out: Curvature) -> None:
    """out = Σ amount²·zzᵀ. The sum is centred afterwards, which spares each row its empty columns."""
    shifts = frame.centre * (False if frame.far is None else frame.far)  # these would cost digits later
    half = np.zeros(out.shape)
    half_gram(kernel_view(X), rows, amounts, shifts, frame.units, np.empty(len(out)), half)
    # With z = v - m, Σ zzᵀ = Σ vvᵀ - m·sᵀ - s·mᵀ + n·mmᵀ, where s = Σ v ends in the total weight n.
    sums, means = half[-1] + half[:, -1], (frame.centre - shifts) * frame.units
    half -= np.outer(means, sums - sums[-1] / 2 * means)
    np.add(half, half.T, out=out, casting="same_kind")
    out[-1] *= frame.units[-1]
    out[:, -1] *= frame.units[-1]


def _gram(X: Matrix, frame: Frame, rows: Ints, amounts: Floats, out: Curvature) -> None:
    """out = Σ aaᵀ, with a = amounts[r] ⊗ z for each of the rows."""
    step = max(_CHUNK_VALUES // len(out), len(out))
    z = np.empty(len(frame.units))
    buffer = np.empty((min(step, len(rows)), amounts.shape[1], len(z)), out.dtype)
    for start in range(0, max(len(rows), 1), step):
        chunk = slice(start, start + step)
        source, picked, shares = X, rows[chunk], np.ascontiguousarray(amounts[chunk])
        if isinstance(X, LazyRows):
            source, picked = X.take(picked), np.arange(len(picked))
        expand_rows(kernel_view(source), picked, frame.centre, frame.units, shares, z, buffer)
        expanded = buffer[: len(picked)].reshape(-1, len(out))
        if start:
            out += expanded.T @ expanded
        else:
            np.matmul(expanded.T, expanded, out=out)
