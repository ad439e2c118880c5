"""Which solver data in blocks gets, and where it starts."""

from collections.abc import Iterator, Sequence

import numpy as np

from linsep.base.arrays import Floats
from linsep.base.threads import serial_blas
from linsep.learn.blocks import Blocks
from linsep.learn.logistic.descent import descend
from linsep.learn.logistic.exact import exact_newton, has_room_for_hessian, settle_existence
from linsep.learn.logistic.frame import plain_frame, scaled_frame
from linsep.learn.logistic.objective import Objective, Outcome, Target
from linsep.learn.logistic.quasi_newton import QuasiNewton
from linsep.learn.logistic.settings import LogisticSettings
from linsep.learn.logistic.survey import survey

_SAMPLE_TOL, _SAMPLE_MAX_ITER = 1e-5, 30


def blocks_path(
    blocks: Blocks,
    n_classes: int,
    target: Target,
    settings: LogisticSettings,
    Cs: Sequence[float],
    start: Floats | None,
) -> Iterator[Outcome]:
    seen = survey(blocks, n_classes, target.outputs, settings.standardize)
    plain = settings.solver != "auto" and not settings.standardize
    frame = plain_frame(blocks.n_columns, settings) if plain else scaled_frame(seen.moments, settings)
    objective = Objective(blocks, frame, target, seen.class_weights, seen.values)
    w = None if start is None else frame.from_rule(start)
    solver, tol, max_iter = None, settings.tol, settings.max_iter
    for C in Cs:
        penalty = frame.penalty(C, settings.l1_ratio, target.outputs)
        with serial_blas:
            if settings.solver != "auto":
                outcome = descend(
                    objective, penalty, settings, np.zeros(len(penalty.ridge)) if w is None else w
                )
            elif seen.wild.any() and has_room_for_hessian(objective):
                outcome = exact_newton(objective, penalty, tol, max_iter)
            else:
                if solver is None:
                    if w is None and seen.sample:
                        rough = objective._replace(blocks=seen.sample, values=seen.sample.whole.X.size)
                        w = (
                            QuasiNewton(rough, penalty, None)
                            .minimise(penalty, _SAMPLE_TOL, _SAMPLE_MAX_ITER)
                            .weights
                        )
                    solver = QuasiNewton(objective, penalty, w)
                outcome = solver.minimise(penalty, tol, max_iter)
                if penalty.absent:
                    outcome = settle_existence(objective, penalty, outcome, tol, max_iter)
        yield outcome._replace(weights=frame.to_rule(outcome.weights))
