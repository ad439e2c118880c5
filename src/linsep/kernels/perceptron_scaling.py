"""How a perceptron rescales columns. The data is never rewritten: the epoch loop rescales its updates."""

from math import hypot, sqrt
from typing import Any

from linsep.kernels.compiler import kernel
from linsep.kernels.perceptron_rows import rescaled_step
from linsep.kernels.perceptron_state import CENTRE, INVERSE, MEAN, OWED, SCALE

# No value is learned as further than this from its column's mean. By its standard deviation alone, a word
# seen in one text of a million would be 1,000, and would drown every other column.
LARGEST_Z = 4.0
_SMALLEST_SCALE = 1e-300


@kernel
def set_scalings(moments: Any, mean_weight: float, sparse: bool, plans: Any, scalings: Any) -> bool:
    """Fill in each problem that rescales, and return whether all is finite.

    `moments` is the mean, deviation, lowest and highest value: (4, columns), or (4, problems · columns).
    """
    columns, finite = scalings.shape[2], True
    for problem in range(len(plans)):
        plan, scaling = plans[problem], scalings[problem]
        if not plan.scaled:
            continue
        first = problem * columns % moments.shape[1]
        squares, offsets, plan.bias_owed = 1.0, 0.0, 0.0
        for j in range(columns):
            mean, std = moments[0, first + j], moments[1, first + j]
            low, high = moments[2, first + j], moments[3, first + j]
            finite &= mean * 0 + std * 0 == 0
            if not plan.has_bias:
                mean, std = 0.0, hypot(mean, std)
            scale = max(std, max(high - mean, mean - low) / LARGEST_Z)
            inverse = 1 / scale if scale > _SMALLEST_SCALE else 0.0
            # A column with no zeros is stored in every row, so it is centred at once, at any offset.
            centre = 0.0 if sparse and low <= 0 <= high else mean
            scaling[MEAN, j], scaling[SCALE, j], scaling[INVERSE, j] = mean, scale, inverse
            scaling[CENTRE, j], scaling[OWED, j] = centre, rescaled_step(mean, centre, inverse)
            plan.bias_owed += mean * scaling[OWED, j]
            squares += rescaled_step(std, 0.0, inverse) * std
            offsets += abs(mean) * inverse
        plan.radius = sqrt(squares)
        # A score that is exactly 0 in one unit must count as 0 in every other, or the unit would steer the
        # fit. The rounding that this must cover grows with the columns' offsets.
        plan.tie = min(1e-9 + 1e-12 * offsets, 1e-3) * mean_weight
    return finite
