"""Which fold of a cross-validation each row belongs to."""

import numpy as np

from linsep.base.arrays import Ints
from linsep.base.errors import check_number

ALWAYS_TRAINING = -1


def fold_numbers(y: Ints, k: int, seed: int) -> Ints:
    """Deal the rows of each class to folds 0 … k - 1, so that the folds differ by at most one row per class.

    The only row of a class gets `ALWAYS_TRAINING` and is in no fold: every training set holds every class.
    With fewer rows than folds, the last folds are empty.
    """
    check_number("The number of folds", k, 2, whole=True)
    shuffled = np.random.default_rng(seed).permutation(np.flatnonzero(np.bincount(y)[y] > 1))
    narrow = y.astype(np.min_scalar_type(y.max(initial=0)))  # NumPy sorts short integers by radix
    by_class = shuffled[np.argsort(narrow[shuffled], kind="stable")]
    numbers = np.full(len(y), ALWAYS_TRAINING, np.int32)
    numbers[by_class] = np.arange(len(by_class)) % k
    return numbers
