"""The solver for large problems: quasi-Newton steps on top of a rough Hessian, a pass for each."""

from math import exp, inf, isfinite, log, sqrt

import numpy as np

from linsep.base.arrays import Floats
from linsep.base.progress import progress
from linsep.learn.logistic.curvature import Curvature, CurvaturePlan, Form, rough_diagonal
from linsep.learn.logistic.frame import Penalty
from linsep.learn.logistic.local_model import LocalModel
from linsep.learn.logistic.objective import Measure, Objective, Outcome
from linsep.learn.logistic.schedule import Schedule

_MAX_CUTS = 40
_FLOAT32_PIVOT = 1e-5  # columns more nearly collinear than this need curvature in float64
# A diagonal knows nothing of correlated columns, so far more may be left to gain than it promises.
_ROUGH_DISTRUST, _LARGE_L1_DISTRUST = 1e4, 30.0
_STALE_DRIFT, _STALE_SWING = 0.03, 2.0
_RARE_REACH = 10.0  # in spreads

Lent = tuple[CurvaturePlan, Curvature | None]


class QuasiNewton:
    """Keeps its place and its curvature from one penalty to the next."""

    def __init__(
        self, objective: Objective, penalty: Penalty, start: Floats | None, lent: Lent | None = None
    ) -> None:
        self.objective, self.schedule = objective, Schedule(objective)
        outputs, shares = objective.target.outputs, objective.class_weights / objective.weight
        # In float32, rounding would give softmax's flat directions a curvature that may be negative.
        self.schedule.precise = outputs > 1 and penalty.l1 is not None
        diagonal = rough_diagonal(objective.weight * (shares * (1 - shares))[-outputs:], objective.frame)
        self.model = LocalModel(diagonal, penalty, outputs)
        self.promise, self.damping = inf, 0.0
        self.reach = np.tile(objective.reach, outputs)
        self.surprised = False  # by a start or a step that was far worse than expected
        self._begin(objective.cold_start() if start is None else start, lent)
        if start is not None and not self.here.loss <= 1.01 * objective.weight * log(len(shares)):
            self.surprised = True  # the start was worse than guessing
            self._begin(objective.cold_start(), None)

    def minimise(self, penalty: Penalty, tol: float, max_iter: int) -> Outcome:
        if penalty is not self.model.penalty:
            self.model.set_penalty(penalty)
            self.schedule.promises.clear()
        tol, weight = max(tol / self.schedule.thoroughness, 1e-14), self.objective.weight
        with progress("Fitting") as advance:
            for iteration in range(1, max_iter + 1):
                if self.here.wrong == 0 and self.here.loss < 1e-4 * weight and penalty.absent:
                    return Outcome(self.w, iteration, "no_finite_optimum")
                value = self.here.loss + penalty.at(self.w)
                step, promise = self.model.step(self.w, self.here.gradient)
                self.promise = promise
                goal = 2 * tol * (value + 1e-14 * weight) / self._distrust(promise)
                # A short last step needs no pass to check it. A long one, on flat ground, might meet a wall.
                if promise <= goal and self._swing(step) < 0.1:
                    return Outcome(self.w + step, iteration, "converged")
                if promise <= goal / 100:
                    return Outcome(self.w, iteration, "converged")
                if not self._advance(step, value, promise, self.schedule.next(promise, goal, self._stale())):
                    return Outcome(self.w, iteration, "converged" if promise < 1e-10 * value else "max_iter")
                advance(1)
        return Outcome(self.w, max_iter, "max_iter")

    def lend_curvature(self, w: Floats) -> Lent | None:
        """The curvature of all these rows, for a solver on the rows of which they are a sample."""
        plan = self.schedule.first()
        return plan and (plan, self.objective.measure(w, plan._replace(share=1.0)).curvature)

    def _begin(self, w: Floats, lent: Lent | None) -> None:
        plan = None if lent else self.schedule.first()
        self.w, self.here = w, self.objective.measure(w, plan)
        self.anchor = w, self.here.gradient  # where the curvature was taken
        if lent:
            self._take_curvature(*lent)
        elif plan:
            self._take_curvature(plan, self.here.curvature)

    def _advance(self, step: Floats, value: float, promise: float, plan: CurvaturePlan | None) -> bool:
        """Move along the step as far as lowers the objective enough. Returns False if no length does."""
        for _ in range(_MAX_CUTS):
            w = self.w + step
            there = self.objective.measure(w, plan)
            rise = there.loss + self.model.penalty.at(w) - value
            if rise <= 1e-14 * value - 1e-4 * promise:
                self.model.learn(step, there.gradient - self.here.gradient)
                self.w, self.here = w, there
                if plan:
                    self._take_curvature(plan, there.curvature)
                return True
            cut = self._cut(step, there, rise, promise)
            step, promise = cut * step, cut * promise
            plan = self.schedule.after_misstep() if cut <= 0.1 else None
            self.surprised |= cut <= 0.1
        return False

    def _cut(self, step: Floats, there: Measure, rise: float, promise: float) -> float:
        """The share of a failed step to try: a parabola's minimum, or less if the tangents meet sooner."""
        bend = float((there.gradient - self.here.gradient + self.model.penalty.ridge * step) @ step)
        if not isfinite(rise + bend):
            return 1e-6
        parabola = promise / (2 * (rise + promise))
        corner = 1 - (rise + promise) / bend if bend > rise + promise else 1.0
        return min(max(parabola, 0.1), 0.5, max(corner, 1e-6))

    def _take_curvature(self, plan: CurvaturePlan, curvature: Curvature | None) -> None:
        assert curvature is not None
        if plan.form == Form.FULL or plan.form != self.schedule.form:
            self.model.pairs.clear()
        self.model.set_curvature(curvature, self._damp() if plan.form != Form.DIAGONAL else 0.0)
        self.schedule.taken(plan)
        self.anchor = self.w, self.here.gradient
        if not (plan.precise or self.model.preconditioner.least_pivot > _FLOAT32_PIVOT):
            self.schedule.precise = True
            plan = self.schedule.plan(plan.form)
            self._take_curvature(plan, self.objective.measure(self.w, plan).curvature)

    def _damp(self) -> Floats:
        """Extra curvature for rare columns: their few rows lose theirs, and Newton's step then overshoots.

        It is that of a tenth of a row, and fades with what is left to gain.
        """
        objective, reach = self.objective, self.reach
        bend = min(objective.weight / objective.blocks.n_rows / 10, self.promise / 16)
        extra = np.maximum(bend * reach**2 - self.model.penalty.ridge, 0.0) * (reach > _RARE_REACH)
        self.damping = bend if extra.any() else 0.0
        return extra

    def _swing(self, change: Floats) -> float:
        """The most that one weight's change moves a score. A row's curvature changes by up to exp of that."""
        return float(np.maximum.reduce(abs(change * self.reach)))

    def _stale(self) -> bool:
        """The drift ΔwᵀHΔw / loss is about the mean squared change of the scores."""
        change = self.w - self.anchor[0]
        drift = float(change.dot(self.here.gradient - self.anchor[1]))
        moved = drift > _STALE_DRIFT * self.here.loss or self._swing(change) > _STALE_SWING
        return moved or self.damping > 100 * self.promise

    def _distrust(self, promise: float) -> float:
        """How many times the promise may be left to gain after this step."""
        ridge, l1 = self.model.penalty
        form = self.schedule.form
        distrust = _ROUGH_DISTRUST
        if form == Form.FULL or (form == Form.PER_CLASS and l1 is None):
            distrust = exp(min(self._swing(self.w - self.anchor[0]), 10)) * self.schedule.share_left(promise)
            # A step that met a wall inflates the scale, and damping hides up to √(promise·damping).
            distrust = max(distrust * max(self.model.scale, 1.0), sqrt(self.damping / (promise or inf)) / 2)
        elif l1 is not None and Form.FULL not in self.schedule.costs:
            distrust = _LARGE_L1_DISTRUST
        if l1 is not None:
            return distrust
        # A ridge bounds what is left by Σ g²/ridge. The bound is sure, so it may use up the safety margin.
        gradient = self.here.gradient + ridge * self.w
        bound = float((gradient * self.model.slack).dot(gradient))
        return min(max(bound / promise / 20, 0.1), distrust) if bound and promise > 0 else distrust
