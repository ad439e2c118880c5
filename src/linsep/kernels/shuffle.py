"""A seeded order of rows, made with no random access to memory."""

from typing import Any

import numpy as np

from linsep.kernels.compiler import helper

U = np.uint64


@helper
def _mix(state: Any) -> Any:
    """SplitMix64 (Steele, Lea and Flood, 2014)."""
    state += U(0x9E3779B97F4A7C15)
    state = (state ^ (state >> U(30))) * U(0xBF58476D1CE4E5B9)
    state = (state ^ (state >> U(27))) * U(0x94D049BB133111EB)
    return state ^ (state >> U(31))


@helper
def shuffle_into(order: Any, count: int, seed: int, epoch: int) -> None:
    """Put a permutation of 0 … count - 1 in `order`, which needs one spare place.

    Adding, multiplying by an odd number and x ^= x >> h each permute the integers of a fixed bit width.
    Keyed rounds of those scramble a counter, and the values past `count` are passed over.
    """
    bits = U(4)
    while U(1) << bits < U(count):
        bits += U(1)
    mask, half = (U(1) << bits) - U(1), bits >> U(1)
    a = _mix(_mix(U(seed)) + U(epoch))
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
