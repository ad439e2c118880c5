"""The sums that a discriminant needs, and the within-class covariance that they give.

Columns are first centred and scaled, so that no unit or offset costs precision.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from linsep.base.arrays import Floats, Matrix, as_dense, is_sparse
from linsep.base.threads import row_slices, thread_map
from linsep.learn.blocks import Block, Blocks, add_up, slice_block
from linsep.learn.moments import Moments

_CHUNK_VALUES = 1 << 16  # a chunk stays in the cache between its products
_FEWEST_CHUNK_ROWS = 1024
_GRAM_CHUNK_VALUES = 1 << 18
_SPARSE_BELOW = 0.02  # the density under which a sparse product beats BLAS


class Scaling(NamedTuple):
    """z = (x - centre)·factor. A constant column has the factor 0."""

    centre: Floats
    factor: Floats

    @staticmethod
    def of(moments: Moments, sparse: bool) -> "Scaling":
        factor = np.divide(1.0, moments.std, out=np.zeros_like(moments.std), where=moments.std > 1e-305)
        # A column whose mean is far from 0 has hardly any zeros, so centring it keeps a matrix sparse.
        centred = np.abs(moments.mean) * factor > 4 if sparse else True
        return Scaling(np.where(centred, moments.mean, 0.0), factor)

    def apply(self, block: Block) -> Matrix:
        """The block's z, each row times the root of its weight."""
        X, _, weights = block
        if is_sparse(X) and X.size < _SPARSE_BELOW * X.shape[0] * X.shape[1]:
            from scipy.sparse import csr_array, diags_array

            roots = np.ones(X.shape[0]) if weights is None else np.sqrt(weights)
            shift = csr_array(roots[:, None]) @ csr_array(self.centre[None])
            return (diags_array(roots) @ X - shift) @ diags_array(self.factor)
        Z = as_dense(X) - self.centre
        if weights is not None:
            Z *= np.sqrt(weights)[:, None]
        Z *= self.factor
        return Z


class Within(NamedTuple):
    """The classes' means, and their shared covariance S = Σ spectrum·v·vᵀ in units of `spread`."""

    counts: Floats  # the weight of each class
    size: float  # how many observations that amounts to
    means: Floats  # (classes, columns), of z
    spread: Floats  # each column's standard deviation within classes, of z
    spectrum: Floats
    solve: Callable[[Floats, float], Floats]  # (M, λ) -> M·((1 - λ)·S + λ·I)⁻¹


def _membership(block: Block, n_classes: int) -> Floats:
    """(classes, rows): the root of each row's weight, under its class."""
    members = np.zeros((n_classes, len(block.y)))
    members[block.y, np.arange(len(block.y))] = 1.0 if block.weights is None else np.sqrt(block.weights)
    return members


def _product(left: Matrix, right: Matrix) -> Floats:
    product = left @ right
    return as_dense(product)


def _counts(block: Block, n_classes: int) -> tuple[Floats, int]:
    rows = len(block.y) if block.weights is None else int(np.count_nonzero(block.weights))
    return np.bincount(block.y, block.weights, n_classes).astype(np.float64), rows


def block_sums(block: Block, scaling: Scaling, n_classes: int) -> tuple[Floats, int, Floats, Floats]:
    """Each class's weight, the rows that count, each class's Σz, and Σz·zᵀ."""

    def chunk_sums(chunk: Block) -> tuple[Floats, Floats]:
        Z = scaling.apply(chunk)
        return _membership(chunk, n_classes) @ Z, _product(Z.T, Z)

    rows, columns = block.X.shape
    step = max(_CHUNK_VALUES // max(columns, n_classes), _FEWEST_CHUNK_ROWS, 4 * columns)
    chunks = (slice_block(block, start, min(start + step, rows)) for start in range(0, max(rows, 1), step))
    return *_counts(block, n_classes), *add_up(map(chunk_sums, chunks))


def _describe(counts: Floats, rows: int, sums: Floats, squares: Floats) -> tuple[float, Floats, Floats]:
    """The number of observations, the class means, and each column's spread within classes."""
    total = counts.sum()
    size = max(total, rows)  # weights are counts, unless they are too small to be
    means = sums / np.where(counts > 0, counts, 1)[:, None]
    variances = (squares - np.einsum("kj,kj->j", sums, means)) / total
    # A column that is constant within each class decides the matter, and must not be divided by 0.
    return size, means, np.sqrt(np.maximum(variances, max(1 / size, 1e-6)))


def within_by_columns(blocks: Blocks, scaling: Scaling, n_classes: int) -> Within:
    """From the (columns, columns) scatter, in one pass over the blocks."""
    counts, rows, sums, scatter = blocks.total(block_sums, scaling, n_classes)
    size, means, spread = _describe(counts, rows, sums, scatter.diagonal())
    scatter -= means.T @ sums
    scatter /= counts.sum() * spread * spread[:, None]
    spectrum = np.asarray(np.linalg.eigvalsh(scatter), np.float64)
    lift = -2 * min(spectrum[0], 0)  # rounding can leave an eigenvalue just below 0

    def solve(M: Floats, shrinkage: float) -> Floats:
        shrunk = (1 - shrinkage) * scatter + (shrinkage + lift) * np.eye(len(scatter))
        return np.asarray(np.linalg.solve(shrunk, M.T).T, np.float64)

    return Within(counts, size, means, spread, spectrum, solve)


def within_by_rows(block: Block, scaling: Scaling, n_classes: int) -> Within:
    """From the (rows, rows) Gram matrix, which has the same spectrum: for more columns than rows."""
    X, members, (counts, rows) = block.X, _membership(block, n_classes), _counts(block, n_classes)
    whole = scaling.apply(block) if is_sparse(X) else None
    width = X.shape[1] if is_sparse(X) else max(_GRAM_CHUNK_VALUES // X.shape[0], X.shape[0] // 2)
    chunks = row_slices(X.shape[1], 1, width)
    sums, squares = np.empty((n_classes, X.shape[1])), np.empty(X.shape[1])

    def part(chunk: slice) -> Matrix:
        """Dense z is made a few columns at a time, so that X is not copied."""
        own = Scaling(scaling.centre[chunk], scaling.factor[chunk])
        return own.apply(block._replace(X=X[:, chunk])) if whole is None else whole

    def gram(chunk: slice) -> Floats:
        Z = part(chunk)
        sums[:, chunk] = members @ Z
        squares[chunk] = Z.multiply(Z).sum(axis=0) if is_sparse(Z) else np.einsum("ij,ij->j", Z, Z)
        Z = Z * (1 / _describe(counts, rows, sums[:, chunk], squares[chunk])[2])
        return _product(Z, Z.T)

    inner = add_up(thread_map(gram, chunks)) / counts.sum()
    size, means, spread = _describe(counts, rows, sums, squares)
    units = 1 / (spread * np.sqrt(counts.sum()))
    members /= np.sqrt(np.where(counts > 0, counts, 1))[:, None]

    def less_class_means(M: Floats) -> Floats:
        return M - (M @ members.T) @ members

    spectrum, vectors = np.linalg.eigh(less_class_means(less_class_means(inner).T))
    spectrum = np.maximum(spectrum, 0)

    def solve(M: Floats, shrinkage: float) -> Floats:
        """By Woodbury's identity."""
        damping = (1 - shrinkage) / ((1 - shrinkage) * spectrum + shrinkage)
        scores = add_up(thread_map(lambda chunk: part(chunk) @ (M[:, chunk] * units[chunk]).T, chunks))
        along = less_class_means((less_class_means(scores.T) @ vectors * damping) @ vectors.T)
        return (
            M - np.hstack(list(thread_map(lambda chunk: along @ part(chunk), chunks))) * units
        ) / shrinkage

    return Within(counts, size, means, spread, spectrum, solve)
