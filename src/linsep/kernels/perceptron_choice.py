"""Picks, for each unit, the weights to hand back."""

from math import inf
from typing import Any

from linsep.kernels.compiler import kernel
from linsep.kernels.perceptron_rules import judge
from linsep.kernels.perceptron_state import AVERAGE, BATCH, BEST, CONVERGED, LAST, POCKETED


@kernel
def add_errors(scores: Any, targets: Any, weights: Any, is_matrix: bool, plans: Any, errors: Any) -> None:
    """From (fits, rows, candidates, outputs) scores, the wrong rows' weight as (fits, units, candidates)."""
    for fit in range(len(errors)):
        plan = plans[fit]
        for row in range(scores.shape[1]):
            own, weight = targets[plan.first_row + row], weights[row] if len(weights) else 1.0
            for unit in range(errors.shape[1]):
                for candidate in range(errors.shape[2]):
                    right = judge(scores[fit, row, candidate], unit, own, plan.joint, is_matrix, plan)[1]
                    errors[fit, unit, candidate] += (not right) * weight


@kernel
def choose_weights(candidates: Any, errors: Any, plans: Any, stops: Any) -> None:
    """Put the kept weights in place of the last ones. With no errors to judge by, the best is the average.

    `candidates` is (fits, 3, outputs, columns + 1) and `errors` is (fits, units, 3), each in the order
    LAST, AVERAGE, POCKETED. `stops` is (fits, units).
    """
    outputs, bias = candidates.shape[2], candidates.shape[3] - 1
    for fit in range(len(candidates)):
        plan = plans[fit]
        for unit in range(stops.shape[1]):
            choice = plan.keep
            if choice >= POCKETED and stops[fit, unit] == CONVERGED and plan.l1 + plan.l2 == 0:
                choice = LAST
            if choice >= POCKETED and len(errors):
                fewest = inf
                for candidate in (AVERAGE, POCKETED, LAST):
                    # The average has no exact zeros, which are what an L1 penalty is for.
                    if candidate == AVERAGE and (plan.keep == POCKETED or plan.l1):
                        continue
                    wrong = errors[fit, unit, candidate]
                    if wrong < fewest or (wrong == 0 and candidate == LAST):
                        fewest, choice = wrong, candidate
            elif choice == BEST:
                choice = AVERAGE
            for k in range(unit, outputs if plan.joint else unit + 1):
                for j in range(bias + 1):
                    candidates[fit, LAST, k, j] = candidates[fit, choice, k, j]
                # Move the bias by the width of a tie, so that a tie falls in prediction as in training.
                direction = k if plan.joint else -1 if plan.rule == BATCH else 1
                candidates[fit, LAST, k, bias] -= plan.tie * plan.has_bias * direction
