"""A whole small fit in one call: from Python, each step of its set-up would cost as much as the solver."""

from typing import Any

from linsep.kernels.compiler import kernel
from linsep.kernels.frame import fill_cold_start, fill_rule
from linsep.kernels.logistic_small import SmallData
from linsep.kernels.newton import MAX_ITER, newton

VECTORS = 4


@kernel
def small_newton(
    table: Any,
    y: Any,
    positive: int,
    weight: float,
    centre: Any,
    units: Any,
    ridge: Any,
    lasso: Any,
    tol: float,
    max_iter: int,
    warm: bool,
    vectors: Any,
    hessian: Any,
    rule: Any,
) -> tuple[int, int]:
    """As `newton`, and fills `rule`. `table` is as `rescale` leaves it. The weights are vectors[0]."""
    size, outputs, w = len(units), len(rule), vectors[0]
    weights, room = table[0], table[1 + size :]
    data = SmallData(
        table[1 : 1 + size],
        y,
        weights,
        positive,
        room[:outputs],
        room[outputs : 2 * outputs],
        room[2 * outputs :],
    )
    for cold in range(not warm, 2):
        if cold:
            class_weights = vectors[1][: max(outputs, 2)]
            for k in range(len(class_weights)):
                total = 0.0
                for i in range(len(y)):
                    total += weights[i] * (y[i] == k if outputs > 1 else (y[i] == positive) == k)
                class_weights[k] = total
            fill_cold_start(units, class_weights, w)
        steps, reason = newton(data, weight, ridge, lasso, w, tol, max_iter, hessian, vectors[1:])
        if reason != MAX_ITER or steps == max_iter:  # or else it is stuck, far from the data
            break
    fill_rule(centre, units, w, rule)
    return steps, reason
