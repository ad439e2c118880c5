"""Scores and probabilities of many rows, made while each tile of them is in cache.

Each kernel returns whether its probabilities hold. If a score was extreme, NumPy must make them again.
"""

from typing import Any

from linsep.kernels.compiler import inlined, kernel
from linsep.kernels.elementary import exp_moderate
from linsep.kernels.products import dot_rows
from linsep.kernels.rows import U, by_storage, ordered_dot

TILE = 64
_MODERATE = 340.0  # up to this score, odds and their ratios are normal floats


def _sparse_rows(X: Any, start: int, stop: int, centre: Any, w: Any, scores: Any) -> None:
    for i in range(stop - start):
        scores[0, i] = ordered_dot(X, start + i, w.flat, U(1))


_tile_scores = by_storage(dot_rows, _sparse_rows)


@kernel
def one_output(X: Any, first: int, zeros: Any, w: Any, intercept: float, tile: Any, out: Any) -> bool:
    """From row `first` on, fill `out`: one column with the scores, or two with the probabilities."""
    ordinary, flat = True, out.flat
    for done in range(0, len(out), TILE):
        count = min(TILE, len(out) - done)
        _tile_scores(X, first + done, first + done + count, zeros, w, tile)
        if out.shape[1] == 1:
            for i in range(count):
                flat[U(done + i)] = tile[0, i] + intercept
            continue
        for i in range(count):
            score = tile[0, i] + intercept
            ordinary &= abs(score) <= 2 * _MODERATE
            odds = exp_moderate(score)
            tile[0, i] = against = 1 / (1 + odds)
            tile[1, i] = 1 - against if score > 0 else odds * against
        for i in range(count):
            flat[U(2 * (done + i))], flat[U(2 * (done + i) + 1)] = tile[0, i], tile[1, i]
    return ordinary


@inlined
def _to_odds(scores: Any, intercepts: Any, each_alone: bool) -> bool:
    ordinary = True
    for i in range(len(scores)):
        score = scores[i] + intercepts[i]
        ordinary &= abs(score) <= _MODERATE
        scores[i] = exp_moderate(score)
    for i in range(len(scores) if each_alone else 0):
        scores[i] /= 1 + scores[i]
    return ordinary


@kernel
def several_outputs(products: Any, outputs: int, intercepts: Any, each_alone: bool) -> bool:
    """Turn flat (rows, outputs) products into probabilities. `intercepts` is repeated for a tile of rows."""
    ordinary = True
    for start in range(0, len(products), len(intercepts)):
        odds = products[start : start + len(intercepts)]
        ordinary &= _to_odds(odds, intercepts, each_alone)
        for row in range(0, len(odds), outputs):
            total = 0.0
            for k in range(outputs):
                total += odds[U(row + k)]
            share = 1 / total
            for k in range(outputs):
                odds[U(row + k)] *= share
    return ordinary
