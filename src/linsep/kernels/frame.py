"""The arithmetic of a `Frame` (see learn/logistic/frame.py), for Python and for the compiled solver alike."""

from math import log
from typing import Any

from linsep.kernels.compiler import kernel
from linsep.kernels.rows import U


@kernel
def fill_rule(centre: Any, units: Any, w: Any, rule: Any) -> None:
    size = len(units)
    for k in range(len(rule)):
        shift = 0.0
        for j in range(size):
            rule[k, j] = weight = w[U(k * size + j)] * units[j]
            shift += weight * centre[j]
        rule[k, size - 1] -= shift


@kernel
def fill_cold_start(units: Any, class_weights: Any, w: Any) -> None:
    """The best rule that ignores the columns."""
    outputs, floor = len(w) // len(units), 1e-320
    for k in range(len(class_weights)):
        floor += 1e-16 * class_weights[k]
    for j in range(len(w)):
        w[j] = 0.0
    for k in range(outputs if units[-1] else 0):
        w[(k + 1) * len(units) - 1] = log((class_weights[k - outputs] + floor) / (class_weights[0] + floor))
