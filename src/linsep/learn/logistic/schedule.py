"""When new curvature is worth its cost, and in which form.

A dearer form is bought once the passes spent without it have cost as much, so a wrong choice loses at most
a small factor. Costs are rough nanoseconds worked out from shapes, never from a clock: a fit repeats exactly.
"""

from math import inf, log

from linsep.learn.blocks import MemoryBlocks
from linsep.learn.logistic.curvature import CurvaturePlan, Form, expanded_row_cost, stored_row_cost
from linsep.learn.logistic.objective import Objective

MAX_CURVATURE_ENTRIES = 1 << 23


class Schedule:
    def __init__(self, objective: Objective) -> None:
        blocks, outputs = objective.blocks, objective.target.outputs
        rows, size = blocks.n_rows, blocks.n_columns + 1
        per_value = (1.0 + 0.6 * outputs) if blocks.sparse else (0.5 + 0.15 * outputs)
        one_pass = objective.values * per_value + 5 * rows * outputs + 30 * size * outputs + 2e5
        # Where a few more passes cost next to nothing, they buy more digits in the weights.
        self.thoroughness = 1000 if one_pass < 4e5 else 1
        most_per_weight = inf
        if not isinstance(blocks, MemoryBlocks):
            one_pass *= 8  # a file or a network is slower than memory
            most_per_weight = 1000  # more rows than this would save no pass
        self.costs = {Form.DIAGONAL: 1.0}  # in passes
        self.shares = {Form.DIAGONAL: 1.0}
        for form, matrices, width in ((Form.PER_CLASS, outputs, size), (Form.FULL, 1, outputs * size)):
            if matrices * width**2 <= MAX_CURVATURE_ENTRIES and (outputs > 1 or form == Form.FULL):
                per_row = matrices * expanded_row_cost(width)
                if blocks.sparse and width == size:
                    per_row = min(per_row, matrices * stored_row_cost(objective.values / rows))
                # With m rows drawn for each weight, a step leaves about 1/m of what there was to gain.
                needed = max((12 if outputs == 1 else 8) * width, min(24 * width, 3000))
                drawn = min(rows, max(needed, min(one_pass / 3 / per_row, most_per_weight * width)))
                fixed = matrices * (width**3 / 60 + 15 * width**2 + 1e5) + 10 * rows * outputs
                self.costs[form] = 0.5 + (drawn * per_row + fixed) / one_pass
                self.shares[form] = drawn / rows
        self.form, self.precise, self.enlarged = Form.DIAGONAL, False, False
        self.passes_in_form = 0
        self.promises: list[float] = []  # one for each step since the curvature was taken

    def plan(self, form: Form) -> CurvaturePlan:
        return CurvaturePlan(form, self.shares[form], self.precise)

    def first(self) -> CurvaturePlan | None:
        """Curvature that is cheap enough to take on the first pass."""
        cheap = [form for form, cost in self.costs.items() if form != Form.DIAGONAL and cost <= 3]
        return self.plan(max(cheap)) if cheap else None

    def next(self, promise: float, goal: float, stale: bool) -> CurvaturePlan | None:
        """The curvature to take on the coming pass, if any. `stale`: the scores have moved since the last."""
        self.promises.append(promise)
        self.passes_in_form += 1
        recent = self.promises[-4:]
        rate = log(recent[0] / promise) / (len(recent) - 1) if len(recent) > 1 else 1.0
        passes_left = log(promise / goal) / max(rate, 1e-3)
        for form in sorted(self.costs, reverse=True):
            cost = self.costs[form]
            if form > self.form and cost <= self.passes_in_form + 2 and 2 * cost < passes_left:
                return self.plan(form)
        cost = self.costs[self.form]
        # Even if no score moves, a sample may have missed what matters.
        patience = cost - 1 if stale else 3 * cost + 3
        return self.plan(self.form) if len(self.promises) >= patience and cost + 2 < passes_left else None

    def after_misstep(self) -> CurvaturePlan:
        """A step was far too long, so the sample may lack rows that matter. Later ones are larger."""
        if self.shares[self.form] < 1 and not self.enlarged:
            self.shares[self.form] = min(4 * self.shares[self.form], 1.0)
            self.costs[self.form] *= 2
        self.enlarged = True
        return self.plan(self.form)

    def share_left(self, promise: float) -> float:
        """About how much of this promise would remain after its step, to judge by the step before."""
        return min(max(promise / self.promises[-1], 0.1), 1.0) if self.promises else 1.0

    def taken(self, plan: CurvaturePlan) -> None:
        if plan.form != self.form:
            self.form, self.passes_in_form = plan.form, 0
        self.promises.clear()
        self.enlarged = False
