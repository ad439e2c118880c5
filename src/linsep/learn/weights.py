"""Class weights and sample weights, as one weight per row."""

from collections.abc import Mapping

import numpy as np

from linsep.base.arrays import Floats, Ints
from linsep.base.errors import LinsepError, check_number


def row_weights(
    y: Ints,
    n_classes: int,
    class_weight: str | Mapping[int, float] | None,
    sample_weight: Floats | None = None,
) -> Floats | None:
    """None where every row counts once. "balanced" gives each class the same total weight."""
    if class_weight is None:
        return sample_weight
    if isinstance(class_weight, Mapping):
        for weight in class_weight.values():
            check_number("A class weight", weight)
        per_class = np.array([class_weight.get(code, 1.0) for code in range(n_classes)], dtype=float)
    elif class_weight == "balanced":
        totals = np.bincount(y, sample_weight, n_classes)
        per_class = totals.sum() / (np.count_nonzero(totals) * np.where(totals > 0, totals, 1))
    else:
        raise LinsepError(f"class_weight must be None, 'balanced' or a dict, not {class_weight!r}.")
    return per_class[y] if sample_weight is None else per_class[y] * sample_weight
