"""Newton's method with an exact Hessian, which also tells whether a finite optimum exists.

It sees the data through `measure` and `movement`. Compiled, those act on `SmallData`; run as plain Python
(`newton.py_func`), they call the methods of the same names on any object.
"""

from typing import Any

import numpy as np
from numba.extending import overload

from linsep.kernels.compiler import OPTIONS, merged
from linsep.kernels.logistic_small import small_measure, small_movement
from linsep.kernels.quadratic import factorise, lasso_step, substitute

STOP_REASONS = ("converged", "max_iter", "no_finite_optimum")
CONVERGED, MAX_ITER, NO_FINITE_OPTIMUM = range(3)
_STILL = 1e-4  # a step that changes no margin by more leaves an error of about its square
_FLAT = 1e-11  # the gain per row at which the loss has levelled off
_MAX_CUTS = 60


def measure(data: Any, w: Any, gradient: Any, hessian: Any) -> float:
    """Return the loss at w, and fill in its gradient and at least the lower triangle of `hessian[0]`."""
    return data.measure(w, gradient, hessian)


def movement(data: Any, w: Any, step: Any) -> tuple[float, float]:
    """The largest fall and rise of a margin, over a step from w."""
    return data.movement(w, step)


_OVERLOAD: dict[str, Any] = {"jit_options": OPTIONS, "strict": False}
overload(measure, **_OVERLOAD)(lambda data, w, gradient, hessian: small_measure)
overload(movement, **_OVERLOAD)(lambda data, w, step: small_movement)


@merged
def newton(
    data: Any,
    weight: float,
    ridge: Any,
    lasso: Any,
    w: Any,
    tol: float,
    max_iter: int,
    hessian: Any,
    work: Any,
) -> tuple[int, int]:
    """Minimise loss + ½·Σ ridge·w² + Σ l1·|w| from w, in place. Returns the steps and a stop reason's index.

    `weight` is that of all rows, `lasso` may be None, and `work` is (3, size).
    Near a finite optimum the steps shrink to nothing. Where there is none, the loss levels off, yet every
    step raises some margin by 1 or more and lowers none.
    """
    size = len(w)
    gradient, step, trial = work[0], work[1], work[2]
    unpenalised = lasso is None
    for j in range(size):
        step[j] = 0.0
        unpenalised &= ridge[j] == 0
    value, promise = np.inf, 0.0
    for iteration in range(max_iter + 1):
        length = 1.0
        for cut in range(_MAX_CUTS + 1):
            if cut == _MAX_CUTS:
                return iteration, MAX_ITER
            reached = 0.0
            for j in range(size):
                trial[j] = w[j] + length * step[j]
                reached += ridge[j] * trial[j] * trial[j] / 2
                if lasso is not None:
                    reached += lasso.l1[j] * abs(trial[j])
            reached += measure(data, trial, gradient, hessian)
            if reached <= value * (1 + 1e-13) - 1e-4 * length * promise:
                break
            if promise <= _FLAT * value and not unpenalised:  # rounding now hides what little is left
                return iteration, CONVERGED
            length /= 2 if cut < 3 else 8
        value = reached
        for j in range(size):
            w[j] = trial[j]
            gradient[j] += ridge[j] * w[j]
            hessian[0, j, j] += ridge[j]
            step[j] = -gradient[j] if lasso is None else gradient[j]
        promise = 0.0
        if lasso is None:
            factorise(hessian[0], size)
            substitute(hessian[0], step)
        else:
            for j in range(size):
                for i in range(j):
                    hessian[0, i, j] = hessian[0, j, i]
            lasso_step(hessian, lasso, trial, step, 1e-10)
            for j in range(size):
                step[j] = trial[j] - w[j]
                promise += lasso.l1[j] * (abs(w[j]) - abs(trial[j]))
        for j in range(size):
            promise -= gradient[j] * step[j]
        goal = 2 * (tol + 1e-15) * (value + 1e-14 * weight)
        if promise <= goal + _FLAT * weight:
            fall, rise = movement(data, w, step)
            if unpenalised and rise > 0.1:
                if promise <= (_FLAT if fall < rise / 1000 else _FLAT / 1000) * weight:
                    return iteration, NO_FINITE_OPTIMUM
            elif max(fall, rise) <= max(_STILL, tol) and promise <= goal:
                for j in range(size):
                    w[j] = w[j] + step[j]
                return min(iteration + 1, max_iter), CONVERGED
    return max_iter, MAX_ITER
