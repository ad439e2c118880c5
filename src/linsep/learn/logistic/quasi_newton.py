"""The solver for large problems: quasi-Newton steps on top of a rough Hessian, a pass for each."""

from typing import NamedTuple

import numpy as np

from linsep.base.arrays import Floats
from linsep.base.progress import progress
from linsep.learn.logistic.curvature import Curvature, CurvaturePlan, Form, rough_diagonal
from linsep.learn.logistic.frame import Penalty
from linsep.learn.logistic.local_model import LocalModel
from linsep.learn.logistic.objective import Measure, NotFinite, Objective, Outcome, cold_start
from linsep.learn.logistic.schedule import Schedule

_MAX_CUTS = 40
_FLOAT32_PIVOT = 1e-5  # columns more nearly collinear than this need curvature in float64
_DISTRUST = {Form.DIAGONAL: 1e4, Form.PER_CLASS: 1.0, Form.FULL: 1.0}
_L1_DISTRUST = 3.0


class Lent(NamedTuple):
    plan: CurvaturePlan
    curvature: Curvature | None


class QuasiNewton:
    """Keeps its place and its curvature from one penalty to the next."""

    def __init__(
        self, objective: Objective, penalty: Penalty, start: Floats | None, lent: Lent | None = None
    ) -> None:
        self.objective, self.schedule = objective, Schedule(objective)
        outputs, shares = objective.target.outputs, objective.class_weights / objective.weight
        diagonal = rough_diagonal(objective.weight * (shares * (1 - shares))[-outputs:], objective.frame)
        self.model = LocalModel(diagonal, penalty, outputs)
        cold = cold_start(objective.frame, objective.target, objective.class_weights)
        self._begin(cold if start is None else start, lent)
        if start is not None and not self.here.loss <= objective.weight * np.log(max(outputs, 2)):
            self._begin(cold, None)  # the start was worse than guessing

    def minimise(self, penalty: Penalty, tol: float, max_iter: int) -> Outcome:
        if penalty is not self.model.penalty:
            self.model.set_penalty(penalty)
            self.schedule.promises.clear()
        with progress("Fitting") as advance:
            for iteration in range(1, max_iter + 1):
                if self.here.wrong == 0 and self.here.loss < 1e-4 * self.objective.weight and penalty.absent:
                    return Outcome(self.w, iteration, "no_finite_optimum")
                value = self.here.loss + penalty.at(self.w)
                step, promise = self.model.step(self.w, self.here.gradient)
                goal = (
                    2 * max(tol / self.schedule.thoroughness, 1e-14) * (value + 1e-14 * self.objective.weight)
                )
                goal /= max(self._distrust(promise) * self.schedule.share_left(promise), 0.1)
                if promise <= goal:
                    return Outcome(self.w + step, iteration, "converged")
                plan = self.schedule.next(promise, goal, self._drift())
                if not self._advance(step, value, promise, plan):
                    return Outcome(self.w, iteration, "converged" if promise < 1e-10 * value else "max_iter")
                advance(1)
        return Outcome(self.w, max_iter, "max_iter")

    def lend_curvature(self, w: Floats) -> Lent | None:
        """The curvature of all these rows, for a solver on the rows of which they are a sample."""
        plan = self.schedule.first()
        plan = plan and plan._replace(share=1.0)
        return plan and Lent(plan, self.objective.measure(w, plan).curvature)

    def _begin(self, w: Floats, lent: Lent | None) -> None:
        plan = None if lent else self.schedule.first()
        self.w, self.here = w, self.objective.measure(w, plan)
        if not np.isfinite(self.here.gradient).all():
            raise NotFinite
        self.anchor = w, self.here.gradient
        if lent:
            self._take_curvature(*lent)
        elif plan:
            self._take_curvature(plan, self.here.curvature)

    def _advance(self, step: Floats, value: float, promise: float, plan: CurvaturePlan | None) -> bool:
        """Move along the step as far as lowers the objective enough. Returns False if no length does."""
        length = 1.0
        for _ in range(_MAX_CUTS):
            w = self.w + length * step
            there = self.objective.measure(w, plan)
            rise = there.loss + self.model.penalty.at(w) - value
            if rise <= 1e-14 * value - 1e-4 * length * promise:
                self._move(w, there, plan)
                return True
            # The minimum of the parabola through both ends, within bounds.
            best = length * promise / (2 * (rise + length * promise))
            length *= min(best, 0.5) if best > 0.01 else 0.01
            plan = self.schedule.plan(self.schedule.form) if best < 0.1 and self.schedule.form else None
        return False

    def _move(self, w: Floats, there: Measure, plan: CurvaturePlan | None) -> None:
        self.model.learn(w - self.w, there.gradient - self.here.gradient)
        self.w, self.here = w, there
        if plan:
            self._take_curvature(plan, self.here.curvature)

    def _take_curvature(self, plan: CurvaturePlan, curvature: Curvature | None) -> None:
        assert curvature is not None
        if plan.form == Form.FULL or plan.form != self.schedule.form:
            self.model.pairs.clear()
        self.model.set_curvature(curvature)
        self.schedule.taken(plan)
        self.anchor = self.w, self.here.gradient
        if not (plan.precise or self.model.preconditioner.least_pivot > _FLOAT32_PIVOT):
            self.schedule.precise = True
            plan = self.schedule.plan(plan.form)
            self.here = self.objective.measure(self.w, plan)
            self._take_curvature(plan, self.here.curvature)

    def _drift(self) -> float:
        """About the mean squared change of the scores since the curvature was taken: ΔwᵀHΔw / Σ p(1 - p)."""
        w, gradient = self.anchor
        return float((self.w - w) @ (self.here.gradient - gradient)) / (self.here.loss + 1e-300)

    def _distrust(self, promise: float) -> float:
        """How many times more there may be left to gain than the model promises."""
        ridge, l1 = self.model.penalty
        if l1 is not None:
            return 1.0 if self.schedule.form == Form.FULL else _L1_DISTRUST
        distrust = _DISTRUST[self.schedule.form]
        # A ridge bounds what is left by Σ g²/ridge. The bound is sure, so it may use up the safety margin.
        gradient = self.here.gradient + ridge * self.w
        bound = np.divide(gradient * gradient, ridge, out=np.zeros(len(ridge)), where=ridge > 0).sum()
        return min(max(bound / promise / 20, 0.1), distrust) if bound and promise > 0 else distrust
