"""Newton's method over blocks, where a rough Hessian will not do: to decide whether an optimum exists."""

import numpy as np

from linsep.base.arrays import Floats
from linsep.kernels.newton import STOP_REASONS, newton
from linsep.kernels.quadratic import lasso_of
from linsep.learn.blocks import Block, add_up
from linsep.learn.lazy_rows import row_chunks
from linsep.learn.logistic.curvature import CurvaturePlan, Form
from linsep.learn.logistic.frame import Penalty
from linsep.learn.logistic.local_model import Preconditioner
from linsep.learn.logistic.objective import Objective, Outcome, Target
from linsep.learn.logistic.schedule import MAX_CURVATURE_ENTRIES

_EXACT = CurvaturePlan(Form.FULL)


def has_room_for_hessian(objective: Objective) -> bool:
    return (objective.target.outputs * len(objective.frame.units)) ** 2 <= MAX_CURVATURE_ENTRIES


class _ExactData:
    def __init__(self, objective: Objective) -> None:
        self.objective, self.movement = objective, objective.movement

    def measure(self, w: Floats, gradient: Floats, hessian: Floats) -> float:
        loss, _, gradient[:], hessian[:] = self.objective.measure(w, _EXACT)
        return loss


def exact_newton(objective: Objective, penalty: Penalty, tol: float, max_iter: int) -> Outcome:
    w = objective.cold_start()
    lasso = None if penalty.l1 is None else lasso_of(penalty.l1)
    room = np.empty((1, len(w), len(w))), np.empty((3, len(w)))
    data = _ExactData(objective)
    steps, reason = newton.py_func(data, objective.weight, penalty.ridge, lasso, w, tol, max_iter, *room)
    return Outcome(w, steps, STOP_REASONS[reason])


def settle_existence(
    objective: Objective, penalty: Penalty, found: Outcome, tol: float, max_iter: int
) -> Outcome:
    """An unpenalised loss levels off whether or not it has a minimum. Find out which."""
    if found.stop_reason == "no_finite_optimum":
        return found
    if not has_room_for_hessian(objective):
        against = objective.blocks.total(_signs_against, objective.target)
        separated = ((against[0] == 0) != (against[1] == 0)).any()
        return found._replace(stop_reason="no_finite_optimum") if separated else found
    if found.stop_reason == "converged" and _has_optimum_near(objective, penalty, found.weights):
        return found
    return exact_newton(objective, penalty, tol, max_iter)


def _has_optimum_near(objective: Objective, penalty: Penalty, w: Floats) -> bool:
    """An optimum exists if every direction has curvature and Newton's step changes no margin by 1."""
    _, _, gradient, hessian = objective.measure(w, _EXACT)
    assert hessian is not None
    outputs = objective.target.outputs
    preconditioner = Preconditioner(hessian, penalty.ridge, outputs)
    used = np.tile(objective.frame.units > 0, outputs)
    least = preconditioner.least_pivot * hessian[0].diagonal()[used].min(initial=objective.weight)
    return (
        least > 1e-9 * objective.weight and max(objective.movement(w, -preconditioner.solve(gradient))) < 0.1
    )


def _signs_against(block: Block, target: Target) -> Floats:
    """How many values stand in the way of raising, and of lowering, each weight by itself without end."""
    X, y, weights = block
    own = y[:, None] == (np.arange(target.outputs) if target.outputs > 1 else target.positive)
    members = np.hstack([own, ~own]) & (True if weights is None else weights[:, None] > 0)
    counts = add_up(
        np.stack([side.T @ members[chunk].astype(np.float32) for side in (part > 0, part < 0)])
        for chunk, part in row_chunks(X)
    )
    (own_above, own_below), (others_above, others_below) = np.split(counts, 2, axis=2)
    return np.stack([own_below + others_above, own_above + others_below])
