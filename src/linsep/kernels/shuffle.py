"""A seeded order of rows that is cheap to make and cheap to follow.

On large data nearly all of a shuffled epoch's time would go to cache and page-table misses. So there the
rows travel in runs of 16 neighbours: the runs are shuffled, and then the rows of each 64 runs together.
"""

from typing import Any

import numpy as np

from linsep.kernels.compiler import helper, inlined

U = np.uint64
_RUN, _WINDOW = 16, 1024
ROWS_FOR_RUNS = 1 << 15


def order_length(count: int) -> int:
    """The room that `shuffle_into` needs."""
    return count if count < ROWS_FOR_RUNS else count + count // _RUN + _WINDOW + 8


@helper
def _mix(state: Any) -> Any:
    """SplitMix64 (Steele, Lea and Flood, 2014)."""
    state += U(0x9E3779B97F4A7C15)
    state = (state ^ (state >> U(30))) * U(0xBF58476D1CE4E5B9)
    state = (state ^ (state >> U(27))) * U(0x94D049BB133111EB)
    return state ^ (state >> U(31))


@helper
def _permute(order: Any, count: int, seed: int, turn: int) -> None:
    """Fisher and Yates's shuffle of 0 … count - 1, drawn by a 64-bit linear congruential generator."""
    state = _mix(_mix(U(seed)) + U(turn))
    for filled in range(count):
        state = state * U(6364136223846793005) + U(1442695040888963407)
        place = ((state >> U(32)) * U(filled + 1)) >> U(32)
        order[filled] = order[place]
        order[place] = filled


@inlined
def shuffle_into(order: Any, count: int, seed: int, epoch: int) -> None:
    """Put a permutation of 0 … count - 1 at the start of `order`."""
    if count < ROWS_FOR_RUNS:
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
