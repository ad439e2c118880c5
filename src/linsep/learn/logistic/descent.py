"""Full-batch gradient descent and Adam from zero weights, for teaching: one step an epoch, each recorded."""

import numpy as np

from linsep.base.arrays import Floats
from linsep.base.errors import LinsepError
from linsep.base.progress import progress
from linsep.learn.logistic.frame import Penalty
from linsep.learn.logistic.objective import Objective, Outcome
from linsep.learn.logistic.settings import LogisticSettings

_BETA1, _BETA2, _EPSILON = 0.9, 0.999, 1e-8  # Kingma and Ba's


def descend(objective: Objective, penalty: Penalty, settings: LogisticSettings, w: Floats) -> Outcome:
    """The objective is divided by the weight of all rows, so that the loss is a mean."""
    weight, here = objective.weight, objective.measure(w)
    momentum, power = np.zeros(len(w)), np.zeros(len(w))
    losses, accuracies, stop_reason = [], [], "max_iter"
    with progress("Fitting", settings.max_iter) as advance, np.errstate(over="ignore", invalid="ignore"):
        for epoch in range(1, settings.max_iter + 1):
            gradient = (here.gradient + penalty.ridge * w) / weight
            direction, rate = gradient, np.full(len(w), settings.eta0)
            if settings.solver == "adam":
                momentum += (1 - _BETA1) * (gradient - momentum)
                power += (1 - _BETA2) * (gradient * gradient - power)
                direction = momentum / (1 - _BETA1**epoch)
                rate = settings.eta0 / (np.sqrt(power / (1 - _BETA2**epoch)) + _EPSILON)
            before, w = w, w - rate * direction
            if penalty.l1 is not None:  # the proximal step, which gives exact zeros
                w -= np.clip(w, -rate * penalty.l1 / weight, rate * penalty.l1 / weight)
            here = objective.measure(w)
            losses.append((here.loss + penalty.at(w)) / weight)
            accuracies.append(1 - here.wrong / weight)
            if not np.isfinite(losses[-1]):
                raise LinsepError(
                    f"The weights overflowed in epoch {epoch}; lower eta0, or use solver 'auto'."
                )
            advance(1)
            if (abs(w - before) <= settings.tol * rate).all():
                stop_reason = "converged"
                break
    if penalty.absent and here.wrong == 0 and w.any():
        stop_reason = "no_finite_optimum"
    return Outcome(w, epoch, stop_reason, {"loss": np.array(losses), "accuracy": np.array(accuracies)})
