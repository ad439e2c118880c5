"""An exact null vector of an integer matrix, by Dixon's p-adic lifting.

Elimination happens once, modulo a prime, in machine integers. Each further digit of the answer in base p
then costs two matrix-vector products, where exact elimination would work on huge numbers throughout.
"""

import math

import numpy as np

from linsep.base.arrays import Ints
from linsep.geometry.budget import Budget, OutOfBudget
from linsep.geometry.points import Exact

# Below 2²⁵, so that MAX_ORDER products of residues, or of a residue and a limb, add up within an int64.
_PRIMES = (33_554_393, 33_554_383, 33_554_371, 33_554_347)
_LIMB_BITS = 25
MAX_ORDER = 8_000


def bit_length(integers: Exact) -> int:
    return int(np.abs(integers).max(initial=0)).bit_length()


def null_vector(M: Exact, budget: Budget) -> Exact | None:
    """Integers v, not all 0, with M·v = 0 exactly; None if the columns are independent.

    The last entry that is not 0 belongs to the first column that depends on those before it.
    """
    if M.shape[1] > MAX_ORDER:
        raise OutOfBudget
    for prime in _PRIMES:
        budget.spend(calls=12 * M.shape[1], cells=4 * M.size * M.shape[1], integers=3 * M.size)
        rows, inverse = _invert_leading_columns((M % prime).astype(np.int64), prime)
        rank = len(rows)
        if rank == M.shape[1]:
            return None
        vector = np.zeros(M.shape[1], dtype=object)
        vector[:rank], vector[rank] = _solve(M[rows, :rank], -M[rows, rank], inverse, prime, budget)
        # The prime may, rarely, divide a minor and so hide some of the rank.
        if not np.delete(M, rows, axis=0).dot(vector).any():
            return vector
    raise OutOfBudget


def _invert_leading_columns(M: Ints, prime: int) -> tuple[Ints, Ints]:
    """Gauss-Jordan in place, up to the first dependent column: the pivot rows, and that block's inverse."""
    order = np.arange(len(M))
    rank = 0
    while rank < min(M.shape):
        column = M[:, rank] % prime
        pivot = rank + int(column[rank:].argmax())
        if not column[pivot]:
            break
        for array in (M, order, column):
            array[[rank, pivot]] = array[[pivot, rank]]
        M[:, rank], M[rank, rank] = 0, 1
        row = M[rank] % prime * pow(int(column[rank]), -1, prime) % prime
        M -= column[:, None] * row
        M[rank] = row
        rank += 1
    return order[:rank], M[:rank, :rank] % prime


def _solve(M: Exact, b: Exact, inverse: Ints, prime: int, budget: Budget) -> tuple[Exact, int]:
    """The numerators and the positive denominator of x in M·x = b."""
    shifts = range(0, bit_length(M) + 1, _LIMB_BITS)
    budget.spend(integers=2 * len(shifts) * M.size)
    pieces = [(M >> shift) & (2**_LIMB_BITS - 1) for shift in shifts[:-1]] + [M >> shifts[-1]]
    limbs = np.array(pieces, dtype=np.int64)
    places = np.array([1 << shift for shift in shifts], dtype=object)
    rest, x, modulus, steps = b, np.zeros(len(b), dtype=object), 1, 4
    while True:
        words = 1 + modulus.bit_length() / 300
        budget.spend(
            calls=10 * steps,
            cells=2 * steps * (limbs.size + M.size),
            integers=steps * len(b) * (2 * len(limbs) + 4 + words) + 100 * words**2,
        )
        for _ in range(steps):
            digits = inverse @ (rest % prime).astype(np.int64) % prime
            rest = (rest - places.dot((limbs @ digits).astype(object))) // prime
            x = x + digits.astype(object) * modulus
            modulus *= prime
        numerators, denominator = _as_fractions(x, modulus)
        # M·numerators ≡ denominator·b modulo `modulus`. Once both sides are smaller, they are equal.
        left = bit_length(M) + bit_length(numerators) + len(b).bit_length()
        if denominator and max(left, denominator.bit_length() + bit_length(b)) + 2 < modulus.bit_length():
            return numerators, denominator
        steps += steps // 2


def _as_fractions(residues: Exact, modulus: int) -> tuple[Exact, int]:
    """Small fractions, over one denominator, congruent to `residues`. The denominator is 0 if none are."""
    bound, denominator = math.isqrt(modulus) >> 8, 1
    numerators = np.zeros(len(residues), dtype=object)
    for place, residue in enumerate(residues):
        # Wang's reconstruction: Euclid's algorithm, stopped half way.
        larger, remainder, before, factor = modulus, residue * denominator % modulus, 0, 1
        while remainder > bound:
            quotient, smaller = divmod(larger, remainder)
            larger, remainder, before, factor = remainder, smaller, factor, before - quotient * factor
        denominator *= abs(factor)
        if denominator > bound:
            return numerators, 0
        if abs(factor) > 1:
            numerators[:place] *= abs(factor)
        numerators[place] = remainder if factor > 0 else -remainder
    return numerators, denominator
