"""A seeded order of rows that is cheap to make and cheap to follow.

On large data nearly all of a shuffled epoch's time would go to cache and page-table misses. So there the
rows travel in runs of 16 neighbours: the runs are shuffled, and then the rows of each 64 runs together.
"""

from typing import Any

import numpy as np

from linsep.kernels.compiler import helper, inlined

U = np.uint64
_RUN, _WINDOW = 16, 1024
_ROWS_FOR_RUNS = 1 << 15


def order_length(count: int) -> int:
    """The room that `shuffle_into` needs."""
    return count + 1 if count < _ROWS_FOR_RUNS else count + count // _RUN + _WINDOW + 8


@helper
def _mix(state: Any) -> Any:
    """SplitMix64 (Steele, Lea and Flood, 2014)."""
    state += U(0x9E3779B97F4A7C15)
    state = (state ^ (state >> U(30))) * U(0xBF58476D1CE4E5B9)
    state = (state ^ (state >> U(27))) * U(0x94D049BB133111EB)
    return state ^ (state >> U(31))


@helper
def _permute(order: Any, count: int, seed: int, turn: int) -> None:
    """Put a permutation of 0 … count - 1 in `order`, which needs one spare place.

    Adding, multiplying by an odd number and x ^= x >> h each permute the integers of a fixed bit width.
    Keyed rounds of those scramble a counter, and the values past `count` are passed over.
    """
    bits = U(4)
    while U(1) << bits < U(count):
        bits += U(1)
    mask, half = (U(1) << bits) - U(1), bits >> U(1)
    a = _mix(_mix(U(seed)) + U(turn))
    b = _mix(a)
    c = _mix(b)
    filled = U(0)
    for counter in range(np.intp(mask) + 1):
        x = (U(counter) * (a | U(1)) + (a >> U(32))) & mask
        x = ((x ^ (x >> half)) * (b | U(1)) + (b >> U(32))) & mask
        x = ((x ^ (x >> half)) * (c | U(1)) + (c >> U(32))) & mask
        x ^= x >> half
        order[filled] = x
        filled += U(x < U(count))


@inlined
def shuffle_into(order: Any, count: int, seed: int, epoch: int) -> None:
    """Put a permutation of 0 … count - 1 at the start of `order`."""
    if count < _ROWS_FOR_RUNS:
        _permute(order, count, seed, 2 * epoch)
        return
    n_runs = (count + _RUN - 1) // _RUN
    window, runs = order[count + 1 :], order[count + _WINDOW + 2 :]
    _permute(runs, n_runs, seed, 2 * epoch)
    _permute(window, np.intp(_WINDOW), seed, 2 * epoch + 1)
    filled = U(0)
    for first in range(0, n_runs, _WINDOW // _RUN):
        for place in range(_WINDOW):
            run = first + window[place] // _RUN
            row = runs[U(run)] * _RUN + window[place] % _RUN if run < n_runs else count
            order[filled] = row
            filled += U(row < count)
