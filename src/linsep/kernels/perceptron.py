"""The epoch loop. It serves dense and CSR rows, every rule, whole and partial fits, traces and sweeps."""

from math import inf
from typing import Any

from linsep.kernels.compiler import inlined, kernel
from linsep.kernels.perceptron_rows import prefetch_location, problem_views, score_offset, score_outputs
from linsep.kernels.perceptron_rules import decay, judge, shrink, update, update_size
from linsep.kernels.perceptron_state import AT_HAND, BATCH, CURRENT, NOT_FINITE, POCKETED, PREVIOUS, Data
from linsep.kernels.perceptron_watch import (
    close_epoch,
    held_out_errors,
    offer_to_pocket,
    outputs_of,
    record_step,
)
from linsep.kernels.rows import U, is_csr, prefetch, prefetch_row, row_dot_ahead
from linsep.kernels.shuffle import shuffle_into


@kernel
def run_epochs(
    stack: Any, memory: Any, scratch: Any, records: Any, epochs: int, ahead: int, joint: Any, periods: Any
) -> None:
    """Give each problem `epochs` more epochs, unless it stops. Rows are prefetched `ahead` of their turn.

    `joint` is None for a single output, and `periods` (the rows per payment of each problem's penalty) is
    None with no penalty. Numba compiles those cases apart, and leaves out what they do not need.
    """
    order, scores, count = scratch.order, scratch.scores[AT_HAND], stack.n_training
    is_joint = False if joint is None else joint
    is_matrix = False if joint is None else stack.is_matrix
    for problem in range(len(memory.plans)):
        plan, units, scaling = memory.plans[problem], memory.units[problem], memory.scalings[problem]
        X, net = problem_views(stack.X, plan.first_row, memory.nets[problem])
        data = Data(X, stack.targets[plan.first_row :], *stack[2:])
        batch, threshold = plan.rule == BATCH, plan.theta + plan.tie
        pocketing = plan.keep >= POCKETED and not batch
        # The batch rule judges every row by the weights that the epoch began with.
        W = net[PREVIOUS] if batch else net[CURRENT]
        period = 1 if periods is None else periods[problem]
        factor = max(0.0, 1 - plan.l2) ** float(period)
        for turn in range(epochs):
            if not _open_epoch(units, scratch.scored_until):
                break
            order_rows(order, count, data.rows, plan)
            due = (count - 1) % period  # so that the last row pays
            for position in range(count):
                row = coming = order[U(position)]
                met = data.rows_before + position
                if ahead and position + 2 * ahead < count:
                    prefetch_location(X, order[U(position + 2 * ahead)])
                    coming = order[U(position + ahead)]
                    if joint is not None or not is_csr(X):
                        prefetch_row(X, coming)
                    prefetch(data.targets, coming * data.targets.strides[0])
                if joint is None:
                    product = row_dot_ahead(X, row, W[0], coming)
                    scores[0] = product + score_offset(X, row, W, 0, plan.scaled, scaling, scratch.owed)
                else:
                    score_outputs(X, position, count, W, plan.scaled, scaling, scratch)
                if periods is not None and position == due and plan.l2:
                    _penalise(factor, 0.0, met, plan, units, net, scaling, scratch.scored_until)

                for unit in range(1 if joint is None else len(units)):
                    lead, right, sign, k = judge(scores, unit, data.targets[row], is_joint, is_matrix, plan)
                    if threshold < lead < inf:
                        continue
                    state, size = units[unit], update_size(lead, right, plan)
                    if not abs(lead) < inf:
                        state.stop = NOT_FINITE
                    if state.stop or size == 0:
                        continue
                    time = state.time + (0 if batch else met)
                    run, state.last_update = time - state.last_update, time
                    if pocketing and run * (1 + plan.exact_pocket) > state.longest_run:
                        offer_to_pocket(data, run, unit, state, plan, net, scaling, scratch)
                    weight = data.weights[row] if len(data.weights) else 1.0
                    state.mistakes += 1
                    state.errors += (not right) * weight
                    state.pushed += size * weight
                    for _ in range(1 + is_joint):
                        update(X, row, U(k), sign * size * weight, time, plan, net, scaling)
                        scratch.scored_until[U(k)] = 0
                        k, sign = data.targets[row, 0], 1

                if periods is not None and position == due:
                    due += period
                    if plan.l1:
                        _penalise(1.0, plan.l1, met, plan, units, net, scaling, scratch.scored_until)
                if plan.epoch * count + position < len(records.steps):
                    shown = net[CURRENT] if position == count - 1 else W
                    record_step(shown, scores, row, records.steps[plan.epoch * count + position])

            if plan.in_parts:
                break
            plan.epoch += 1
            history = records.history[problem, min(turn, records.history.shape[1] - 1)]
            for unit in range(len(units)):
                if not units[unit].stop:
                    held = held_out_errors(data, unit, plan, net, scaling, scratch)
                    state, outputs = units[unit], outputs_of(unit, plan, scratch)
                    close_epoch(
                        count, data.training_weight, held, outputs, state, plan, net, scaling, history
                    )
            if turn < records.paths.shape[1]:
                record_step(net[CURRENT], scores, order[0], records.paths[problem, turn])


@inlined
def _open_epoch(units: Any, scored_until: Any) -> bool:
    """Whether any unit has yet to stop."""
    running = False
    for unit in range(len(units)):
        if not units[unit].stop:
            running, units[unit].mistakes, units[unit].errors = True, 0, 0.0
    for k in range(len(scored_until)):
        scored_until[k] = 0
    return running


@inlined
def order_rows(order: Any, count: int, rows: Any, plan: Any) -> None:
    if plan.shuffle:
        shuffle_into(order, count, plan.seed, plan.epoch)
    if len(rows) or not plan.shuffle:
        for position in range(count):
            place = order[position] if plan.shuffle else position
            order[position] = rows[place] if len(rows) else place


@inlined
def _penalise(
    factor: float, l1: float, met: int, plan: Any, units: Any, net: Any, scaling: Any, scored_until: Any
) -> None:
    for k in range(len(scored_until)):
        state = units[0 if plan.joint else k]
        if not state.stop:
            time = state.time + met
            if l1 or not decay(k, factor, plan, net):
                shrink(k, factor, l1 * (time + 1), time, plan, net, scaling)
            scored_until[k] = 0
