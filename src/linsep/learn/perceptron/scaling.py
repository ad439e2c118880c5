"""How a perceptron rescales columns. The data is never rewritten: the kernel rescales its updates."""

import numpy as np

from linsep.base.arrays import Floats
from linsep.kernels.perceptron_state import CENTRE, INVERSE, MEAN, OWED, SCALE
from linsep.learn.moments import Moments

# No value is learned as further than this from its column's mean. By its standard deviation alone, a word
# seen in one text of a million would be 1,000, and would drown every other column.
LARGEST_Z = 4.0
_SMALLEST_SCALE = 1e-300


def no_scaling(fits: int, columns: int) -> Floats:
    scaling = np.zeros((fits, 5, columns))
    scaling[:, SCALE : INVERSE + 1] = 1.0
    return scaling


def column_scaling(moments: Moments, fits: int, centred: bool, sparse: bool) -> tuple[Floats, Floats]:
    """The kernel's (fits, 5, columns) table, and each fit's typical row length. `moments` is fit by fit."""
    mean, std = moments.mean, moments.std
    if not centred:
        mean, std = np.zeros_like(mean), np.hypot(mean, std)
    scale = np.maximum(std, np.maximum(moments.high - mean, mean - moments.low) / LARGEST_Z)
    scaling = np.zeros((5, len(mean)))
    inverse = np.divide(1.0, scale, out=scaling[INVERSE], where=scale > _SMALLEST_SCALE)
    scaling[MEAN], scaling[SCALE] = mean, scale
    if sparse:
        # A column with no zeros is stored in every row, so it is centred at once, at any offset.
        scaling[CENTRE] = np.where((moments.low > 0) | (moments.high < 0), mean, 0.0)
        scaling[OWED] = (mean - scaling[CENTRE]) * inverse * inverse
    spreads = (std * inverse).reshape(fits, -1)
    radius = np.sqrt(1 + np.vecdot(spreads, spreads))
    return np.ascontiguousarray(scaling.reshape(5, fits, -1).swapaxes(0, 1)), radius


def tie_width(scaling: Floats) -> Floats:
    """A bound on the rounding in a rescaled score. It grows with the columns' offsets.

    A score that is exactly 0 in one unit must count as 0 in every other, or the unit would steer the fit.
    """
    return np.minimum(1e-9 + 1e-12 * np.vecdot(np.abs(scaling[:, MEAN]), scaling[:, INVERSE]), 1e-3)
