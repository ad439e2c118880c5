"""The solver for large problems: quasi-Newton steps on top of a rough Hessian, a pass for each."""

import numpy as np

from linsep.base.arrays import Floats
from linsep.base.progress import progress
from linsep.learn.logistic.curvature import CurvaturePlan, Form
from linsep.learn.logistic.frame import Penalty
from linsep.learn.logistic.local_model import LocalModel
from linsep.learn.logistic.objective import Measure, NotFinite, Objective, Outcome, cold_start
from linsep.learn.logistic.schedule import Schedule

_MAX_CUTS = 40
_FLOAT32_PIVOT = 1e-5  # columns more nearly collinear than this need curvature in float64
# How many times more there may be left to gain than a model of each form expects.
_DISTRUST = {Form.DIAGONAL: 1e4, Form.PER_CLASS: 1.0, Form.FULL: 1.0}


class QuasiNewton:
    """Keeps its place and its curvature from one penalty to the next."""

    def __init__(self, objective: Objective, penalty: Penalty, start: Floats | None) -> None:
        self.objective, self.schedule = objective, Schedule(objective)
        outputs, shares = objective.target.outputs, objective.class_weights / objective.weight
        shares = shares if outputs > 1 else np.array([shares[objective.target.positive]])
        # At the cold start the Hessian's diagonal follows from the columns' spread being 1.
        diagonal = np.repeat(objective.weight * shares * (1 - shares), len(objective.frame.units))
        memory = int(np.clip(objective.values * outputs // (16 * len(diagonal)), 5, 20))
        self.model = LocalModel(diagonal.reshape(-1, 1, 1), penalty, outputs, memory)
        cold = cold_start(objective.frame, objective.target, objective.class_weights)
        self._begin(cold if start is None else start)
        if start is not None and not self.here.loss <= objective.weight * np.log(max(outputs, 2)):
            self._begin(cold)  # the start was worse than guessing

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
                goal = 2 * max(tol, 1e-14) * (value + 1e-14 * self.objective.weight)
                goal /= self._distrust(promise)
                if promise <= goal:
                    return Outcome(self.w + step, iteration, "converged")
                plan = self.schedule.next(promise, goal, self._drift())
                if not self._advance(step, value, promise, plan):
                    return Outcome(self.w, iteration, "converged" if promise < 1e-10 * value else "max_iter")
                advance(1)
        return Outcome(self.w, max_iter, "max_iter")

    def _begin(self, w: Floats) -> None:
        plan = self.schedule.first()
        self.w, self.here = w, self.objective.measure(w, plan)
        if not np.isfinite(self.here.gradient).all():
            raise NotFinite
        self.anchor = w, self.here.gradient
        if plan:
            self._take_curvature(plan)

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
            self._take_curvature(plan)

    def _take_curvature(self, plan: CurvaturePlan) -> None:
        assert self.here.curvature is not None
        if plan.form == Form.FULL or plan.form != self.schedule.form:
            self.model.pairs.clear()
        self.model.set_curvature(self.here.curvature)
        self.schedule.taken(plan)
        self.anchor = self.w, self.here.gradient
        if not (plan.precise or self.model.preconditioner.least_pivot > _FLOAT32_PIVOT):
            self.schedule.precise = True
            plan = self.schedule.plan(plan.form)
            self.here = self.objective.measure(self.w, plan)
            self._take_curvature(plan)

    def _drift(self) -> float:
        """About the mean squared change of the scores since the curvature was taken: ΔwᵀHΔw / Σ p(1 - p)."""
        w, gradient = self.anchor
        return float((self.w - w) @ (self.here.gradient - gradient)) / (self.here.loss + 1e-300)

    def _distrust(self, promise: float) -> float:
        """A ridge bounds what is left to gain by ½·Σ g²/ridge, which may spare the model some distrust."""
        distrust, (ridge, l1) = _DISTRUST[self.schedule.form], self.model.penalty
        if distrust == 1 or promise <= 0:
            return 1.0
        if l1 is not None:
            return 10.0
        gradient = self.here.gradient + ridge * self.w
        bound = np.divide(gradient * gradient, ridge, out=np.zeros(len(ridge)), where=ridge > 0).sum()
        return float(np.clip(bound / promise / 100, 1, distrust)) if bound else distrust
