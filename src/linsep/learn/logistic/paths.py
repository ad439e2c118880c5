"""Which solver a problem gets, and where it starts."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from linsep.base.arrays import Floats
from linsep.base.threads import serial_blas
from linsep.learn.blocks import Block, Blocks, MemoryBlocks
from linsep.learn.logistic import wide
from linsep.learn.logistic.conjugate import conjugate_path, suits_conjugate
from linsep.learn.logistic.curvature import CurvaturePlan, Form
from linsep.learn.logistic.descent import descend
from linsep.learn.logistic.dual import dual_start
from linsep.learn.logistic.exact import exact_newton, has_room_for_hessian, settle_existence
from linsep.learn.logistic.frame import Penalty, plain_frame, scaled_frame
from linsep.learn.logistic.near_copies import RotatedBlocks, Triangle, could_hide, has_near_copies
from linsep.learn.logistic.objective import Objective, Outcome, Target
from linsep.learn.logistic.quasi_newton import Lent, QuasiNewton
from linsep.learn.logistic.schedule import MAX_CURVATURE_ENTRIES
from linsep.learn.logistic.settings import LogisticSettings
from linsep.learn.logistic.small import is_small, small_path, small_table
from linsep.learn.logistic.survey import Survey, has_wild_values, pilot_block, pilot_sample, survey

_SAMPLE_TOL, _SAMPLE_MAX_ITER = 1e-3, 30
_EXACT_STEPS = 100


def solve_path(
    target: Target,
    blocks: Blocks,
    settings: LogisticSettings,
    Cs: Sequence[float],
    start: Floats | None,
    rotated: bool = False,
) -> list[Outcome]:
    """A rule for each C. `start` is a rule too."""
    auto, weakest = settings.solver == "auto", max(Cs)
    may_rotate = auto and not (rotated or settings.l1_ratio / weakest) and blocks.n_rows > blocks.n_columns
    if (
        auto
        and isinstance(blocks, MemoryBlocks)
        and is_small(blocks.n_rows, blocks.n_columns, target.outputs)
    ):
        table = small_table(blocks.whole, target.outputs, settings)
        frame, weight = table.frame, table.weight
        if (
            may_rotate
            and could_hide(frame, weakest, weight)
            and has_near_copies(blocks, frame, table.gram(), weakest)
        ):
            return list(_rotated_path(target, blocks, settings, Cs, Triangle.of(blocks, frame, weight)))
        return small_path(table, target, settings, Cs, start)
    done: list[Outcome] = []
    if auto and isinstance(blocks, MemoryBlocks) and suits_conjugate(blocks, target, settings):
        done, start = conjugate_path(blocks.whole, target, settings, Cs, start)
    left = Cs[len(done) :]
    return done + _path_by_passes(target, blocks, settings, left, start, may_rotate) if left else done


def _path_by_passes(
    target: Target,
    blocks: Blocks,
    settings: LogisticSettings,
    Cs: Sequence[float],
    start: Floats | None,
    may_rotate: bool,
) -> list[Outcome]:
    auto, weakest = settings.solver == "auto", max(Cs)
    with serial_blas, np.errstate(over="ignore", invalid="ignore"):  # a line search cuts such steps
        seen = survey(blocks, target, settings.standardize)
        plain = not (auto or settings.standardize)
        frame = plain_frame(blocks.n_columns, settings) if plain else scaled_frame(seen.moments, settings)
        reach = np.append(seen.moments.high - seen.moments.low, 1.0) * frame.units
        objective = Objective(blocks, frame, target, seen.class_weights, seen.values, reach)
        if (
            may_rotate
            and could_hide(frame, weakest, objective.weight)
            and len(frame.units) ** 2 <= MAX_CURVATURE_ENTRIES
            and has_near_copies(blocks, frame, _rough_gram(objective, seen), weakest)
        ):
            triangle = Triangle.of(blocks, frame, objective.weight)
            return list(_rotated_path(target, blocks, settings, Cs, triangle))
        w = None if start is None else frame.from_rule(start)
        if auto:
            outcomes = list(_optimum_path(objective, seen, settings, Cs, w))
        else:
            penalties = (frame.penalty(C, settings.l1_ratio, target.outputs) for C in Cs)
            w = np.zeros(target.outputs * len(frame.units)) if w is None else w
            outcomes = [descend(objective, penalty, settings, w) for penalty in penalties]
        return [outcome._replace(weights=frame.to_rule(outcome.weights)) for outcome in outcomes]


def _rough_gram(objective: Objective, seen: Survey) -> Floats:
    """The curvature at zero weights, from a few rows for each column."""
    blocks = seen.sample if seen.sample and seen.sample_has_every_column else objective.blocks
    size = len(objective.frame.units)
    plan = CurvaturePlan(Form.FULL, min((4 * size + 200) / blocks.n_rows, 1.0))
    gram = objective._replace(blocks=blocks, target=Target(1)).measure(np.zeros(size), plan).curvature
    assert gram is not None
    return gram[0]


def _rotated_path(
    target: Target, blocks: Blocks, settings: LogisticSettings, Cs: Sequence[float], triangle: Triangle
) -> Iterator[Outcome]:
    for C in Cs:
        rotation = triangle.rotation(C)
        rotated: Blocks = RotatedBlocks(blocks, rotation)
        if isinstance(blocks, MemoryBlocks) and len(blocks.blocks) == 1:
            rotated = MemoryBlocks(*rotation.of(blocks.whole))
        [outcome] = solve_path(target, rotated, replace(settings, standardize=False), [C], None, rotated=True)
        yield rotation.undo(outcome)


def _optimum_path(
    objective: Objective, seen: Survey, settings: LogisticSettings, Cs: Sequence[float], w: Floats | None
) -> Iterator[Outcome]:
    blocks, frame, target = objective.blocks, objective.frame, objective.target
    data = blocks.whole if isinstance(blocks, MemoryBlocks) else None
    solve = partial(solve_path, target)
    span_starts: Iterator[tuple[Floats, int]] = iter(())
    if data and not settings.l1_ratio and max(Cs) < np.inf and wide.suits_row_span(blocks):
        span_starts = wide.row_span_starts(data, objective, settings, Cs, solve)
    if data and w is None:
        w = dual_start(data, objective, seen.moments, settings, Cs[0])
    solver = None
    wild, unchecked = (has_room_for_hessian(objective) and bool(sign) for sign in (seen.wild, seen.sample))
    for C in Cs:
        penalty, steps = frame.penalty(C, settings.l1_ratio, target.outputs), 0
        if wild:
            yield exact_newton(objective, penalty, settings.tol, settings.max_iter)
            continue
        if span_start := next(span_starts, None):
            (w, steps), solver = span_start, None
        elif data and solver is None and penalty.l1 is not None and wide.suits_working_set(objective):
            w = objective.cold_start() if w is None else w
            outcome = wide.working_set_fit(data, objective, penalty.l1, replace(settings, C=C), w, solve)
            w, steps = outcome[:2]
            if outcome.stop_reason == "converged":
                yield outcome
                continue
        solver = solver or _solver(objective, seen, penalty, w)
        outcome = _finish(solver, penalty, settings.tol, max(settings.max_iter - steps, 1))
        if unchecked and solver.surprised:
            wild, unchecked = has_wild_values(blocks, target), False
            outcome = exact_newton(objective, penalty, settings.tol, settings.max_iter) if wild else outcome
        yield outcome._replace(n_iter=min(steps + outcome.n_iter, settings.max_iter))


def _finish(solver: QuasiNewton, penalty: Penalty, tol: float, max_iter: int) -> Outcome:
    """Where rough steps drag on until exact ones would have been cheaper, exact ones take over."""
    objective, schedule = solver.objective, solver.schedule
    patience = max_iter
    if has_room_for_hessian(objective):
        patience = min(int(_EXACT_STEPS * schedule.costs[Form.FULL] / schedule.shares[Form.FULL]), max_iter)
    outcome = solver.minimise(penalty, tol, patience)
    if outcome.stop_reason == "max_iter" and patience < max_iter:
        exact = exact_newton(objective, penalty, tol, max_iter - outcome.n_iter)
        return exact._replace(n_iter=outcome.n_iter + exact.n_iter)
    return settle_existence(objective, penalty, outcome, tol, max_iter) if penalty.absent else outcome


def _solver(objective: Objective, seen: Survey, penalty: Penalty, w: Floats | None) -> QuasiNewton:
    """A sample gives a start and a first Hessian. All the rows then have the last word."""
    if seen.sample is not None:
        start = _rough_start(objective, seen.sample, seen.sample_has_every_column, penalty, w)
    elif w is None and (number := pilot_block(objective.blocks, objective.target, seen)) is not None:
        blocks = objective.blocks
        bare = objective._replace(blocks=None)  # type: ignore[arg-type]
        start = blocks.on_block(number, _pilot_start, bare, seen._replace(rarest=()), blocks.n_rows, penalty)
    else:
        start = w, None
    return QuasiNewton(objective, penalty, *start)


def _pilot_start(
    block: Block, objective: Objective, seen: Survey, n_rows: int, penalty: Penalty
) -> tuple[Floats | None, Lent | None]:
    return _rough_start(objective, *pilot_sample(block, objective.target, seen, n_rows), penalty, None)


def _rough_start(
    objective: Objective, sample: MemoryBlocks, lend: bool, penalty: Penalty, w: Floats | None
) -> tuple[Floats | None, Lent | None]:
    # A ridge worth one row holds the weights that the sample says nothing about near zero.
    penalised = np.tile(objective.frame.sizes > 0, objective.target.outputs)
    floor = penalised * objective.weight / sample.n_rows / 4
    cautious = penalty._replace(ridge=np.maximum(penalty.ridge, floor))
    rough = QuasiNewton(objective._replace(blocks=sample, values=sample.whole.X.size), cautious, w)
    if w is None:
        w = rough.minimise(cautious, _SAMPLE_TOL, _SAMPLE_MAX_ITER).weights
    return w, rough.lend_curvature(w) if lend else None
