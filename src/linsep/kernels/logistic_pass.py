"""One pass over rows for the logistic loss and its gradient. A tile of rows is read from memory once.

`sums` holds the weights, and then their gradient. For a dense X it is (2, outputs, columns). For CSR
it is (columns, 2, outputs), so that one cache line holds both. The last column is the intercept's.
A dense X is centred as it is read; for CSR, the sums are centred afterwards.
"""

from typing import Any

from linsep.kernels.compiler import kernel
from linsep.kernels.logistic_loss import SCRATCH_ROWS, binary_loss, softmax_loss
from linsep.kernels.products import add_rows, dot_rows, square_rows
from linsep.kernels.quads import aligned_zeros, lanes_of, padded_outputs, quad_of, whole_quads
from linsep.kernels.rows import U, add_four, by_storage, dot_four, is_csr, ordered_dot

_WORK_ROWS = SCRATCH_ROWS + 1


def _sparse_scores(X: Any, start: int, stop: int, centre: Any, sums: Any, scores: Any) -> None:
    outputs = sums.shape[2]
    for i in range(stop - start):
        if outputs == 1:
            scores[0, i] = ordered_dot(X, start + i, sums.flat, U(2))
        for k in range(0, outputs - 1, 4):
            totals = dot_four(X, start + i, sums, U(2 * outputs), U(k))
            scores[k, i], scores[k + 1, i], scores[k + 2, i], scores[k + 3, i] = lanes_of(totals)


def _sparse_add(X: Any, start: int, stop: int, centre: Any, sums: Any, amounts: Any) -> None:
    outputs = sums.shape[2]
    for i in range(stop - start):
        if outputs == 1:
            amount = amounts[0, i]
            for at in range(U(X.indptr[U(start + i)]), U(X.indptr[U(start + i + 1)])):
                sums.flat[U(2) * X.indices[at] + U(1)] += amount * X.data[at]
        for k in range(0, outputs - 1, 4):
            four = quad_of(amounts[k, i], amounts[k + 1, i], amounts[k + 2, i], amounts[k + 3, i])
            add_four(X, start + i, four, sums, U(2 * outputs), U(outputs + k))


def _sparse_squares(X: Any, start: int, stop: int, centre: Any, units: Any, small: Any) -> None:
    for i in range(stop - start):
        total = 0.0
        for at in range(U(X.indptr[U(start + i)]), U(X.indptr[U(start + i + 1)])):
            j = X.indices[at]
            z, empty = (X.data[at] - centre[j]) * units[j], centre[j] * units[j]
            total += z * z - empty * empty
        small[i] = total


def _dense_cell(X: Any, sums: Any, part: int, k: int, j: int) -> int:
    return U((part * sums.shape[1] + k) * sums.shape[2] + j)


def _sparse_cell(X: Any, sums: Any, part: int, k: int, j: int) -> int:
    return U((j * 2 + part) * sums.shape[2] + k)


_cell = by_storage(_dense_cell, _sparse_cell)  # the place in sums.flat of a weight (part 0) or its gradient
_tile_squares = by_storage(square_rows, _sparse_squares)
_tile_scores = by_storage(dot_rows, _sparse_scores)
_tile_add = by_storage(add_rows, _sparse_add)


@kernel
def logistic_pass(
    X: Any,
    first: int,
    y: Any,
    weights: Any,
    positive: int,
    centre: Any,
    units: Any,
    w: Any,
    gradient: Any,
    residuals: Any,
    squares: Any,
    sums: Any,
    work: Any,
) -> tuple[float, float]:
    """Fill `gradient`, and return the loss and the weight of the wrong rows, at the weights w of a `Frame`.

    Unless empty, `residuals` receives weight·(p - target) as (outputs, rows), and `squares` each row's
    |(x - centre)·units|², for CSR less that of an empty row. `sums` and `work` come from `pass_room`.

    X and y may be the rows of a block from `first` on: the gradient then goes on from the call before.
    """
    size, tile = len(units), work.shape[1]
    outputs = len(w) // size
    for k in range(outputs):
        shift = 0.0
        for j in range(size):
            sums.flat[_cell(X, sums, 0, k, j)] = weight = w[U(k * size + j)] * units[j]
            shift += weight * centre[j] if is_csr(X) else 0.0
        sums.flat[_cell(X, sums, 0, k, size - 1)] -= shift
    tile_weights, scratch, padded = work[0], work[1:], work[_WORK_ROWS:]
    scores = padded[:outputs]
    loss = wrong = 0.0
    for start in range(0, len(y), tile):
        count = min(tile, len(y) - start)
        stop = start + count
        _tile_scores(X, start, stop, centre, sums, padded)
        for k in range(outputs):
            shift = sums.flat[_cell(X, sums, 0, k, size - 1)]
            for i in range(tile):
                scores[k, i] = scores[k, i] + shift if i < count else 0.0
        for i in range(count):
            tile_weights[i] = weights[U(first + start + i)] if len(weights) else 1.0
        if outputs == 1:
            totals = binary_loss(scores, y[start:stop], tile_weights, positive)
        else:
            totals = softmax_loss(scores, y[start:stop], tile_weights, scratch)
        loss, wrong = loss + totals[0], wrong + totals[1]
        _tile_add(X, start, stop, centre, sums, padded)
        for k in range(outputs):
            total = 0.0
            for i in range(count):
                total += scores[k, i]
            sums.flat[_cell(X, sums, 1, k, size - 1)] += total
        for k in range(len(residuals)):
            for i in range(count):
                residuals[k, U(first + start + i)] = scores[k, i]
        if len(squares):
            _tile_squares(X, start, stop, centre, units, tile_weights)
            for i in range(count):
                squares[U(first + start + i)] = tile_weights[i]
    for k in range(outputs):
        total = sums.flat[_cell(X, sums, 1, k, size - 1)]
        for j in range(size):
            shift = total * centre[j] if is_csr(X) else 0.0
            gradient[U(k * size + j)] = (sums.flat[_cell(X, sums, 1, k, j)] - shift) * units[j]
    return loss, wrong


def pass_room(sparse: bool, columns: int, outputs: int, tile: int) -> tuple[Any, Any]:
    """`sums` and `work`, zeroed and padded to whole quads."""
    if sparse:
        outputs = padded_outputs(outputs)
        return aligned_zeros(columns + 1, 2, outputs), aligned_zeros(_WORK_ROWS + outputs, tile)
    return aligned_zeros(2, outputs, whole_quads(columns + 1)), aligned_zeros(_WORK_ROWS + outputs, tile)
