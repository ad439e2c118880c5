"""The epoch loop. It serves dense and CSR rows, every rule, whole and partial fits, traces and sweeps."""

from math import inf
from typing import Any

from linsep.kernels.compiler import inlined, kernel
from linsep.kernels.perceptron_rows import prefetch_location, problem_views, score_output, score_outputs
from linsep.kernels.perceptron_rules import judge, shrink, update, update_size
from linsep.kernels.perceptron_state import (
    AT_HAND,
    BATCH,
    CURRENT,
    NOT_FINITE,
    POCKETED,
    PREVIOUS,
    Data,
)
from linsep.kernels.perceptron_watch import close_epoch, offer_to_pocket, record_step
from linsep.kernels.rows import prefetch, prefetch_row
from linsep.kernels.shuffle import shuffle_into


@inlined
def _order_rows(data: Any, plan: Any, order: Any) -> None:
    if plan.shuffle:
        shuffle_into(order, data.n_training, plan.seed, plan.epoch)
    else:
        for position in range(data.n_training):
            order[position] = position
    if len(data.rows):
        for position in range(data.n_training):
            order[position] = data.rows[order[position]]


@inlined
def _run_epoch(
    data: Any, plan: Any, units: Any, net: Any, scaling: Any, scratch: Any, ahead: int, steps: Any
) -> None:
    X, order, count, scores = data.X, scratch.order, data.n_training, scratch.scores[AT_HAND]
    batch, threshold = plan.rule == BATCH, plan.theta + plan.tie
    # The batch rule judges every row by the weights that the epoch began with.
    W = net[PREVIOUS if batch else CURRENT]
    pocketing = plan.keep >= POCKETED and not batch
    for position in range(count):
        if ahead and position + 2 * ahead < count:
            prefetch_location(X, order[position + 2 * ahead])
            coming = order[position + ahead]
            prefetch_row(X, coming)
            prefetch(data.targets, coming * data.targets.strides[0])
        row = order[position]
        if plan.together:
            score_outputs(X, position, count, W, plan.scaled, scaling, scratch)
        else:
            for k in range(len(W)):
                scores[k] = score_output(X, row, W, k, plan.scaled, scaling)
        penalised = plan.penalty_period and (count - 1 - position) % plan.penalty_period == 0
        if penalised and plan.l2:
            _penalise(
                max(0.0, 1 - plan.l2) ** plan.penalty_period,
                0.0,
                position,
                plan,
                units,
                net,
                scaling,
                scratch,
            )

        for unit in range(len(units)):
            lead, right, up, down = judge(scores, unit, data.targets[row], data.is_matrix, plan)
            if threshold < lead < inf:
                continue
            state = units[unit]
            if not abs(lead) < inf:
                state.stop = NOT_FINITE
            size = update_size(lead, right, plan)
            if state.stop or size == 0:
                continue
            time = state.time + (0 if batch else position)
            run, state.last_update = time - state.last_update, time
            if pocketing and (2 * run >= state.longest_run if plan.exact_pocket else run > state.longest_run):
                offer_to_pocket(data, run, unit, state, plan, net, scaling, scratch)
            weight = data.weights[row] if len(data.weights) else 1.0
            state.mistakes += 1
            state.errors += (not right) * weight
            state.pushed += size * weight
            for side in range(2 if plan.joint else 1):
                k = down if side or up < 0 else up
                update(X, row, k, size * weight * (1 if k == up else -1), time, plan, net, scaling)
                scratch.scored_until[k] = 0

        if penalised and plan.l1:
            _penalise(1.0, plan.l1, position, plan, units, net, scaling, scratch)
        if position < len(steps):
            record_step(net[CURRENT] if position == count - 1 else W, scores, row, steps[position])


@inlined
def _penalise(
    factor: float, l1: float, position: int, plan: Any, units: Any, net: Any, scaling: Any, scratch: Any
) -> None:
    for k in range(len(scratch.scored_until)):
        state = units[0 if plan.joint else k]
        if not state.stop:
            time = state.time + position
            shrink(k, factor, l1 * (time + 1), time, plan, net, scaling)
            scratch.scored_until[k] = 0


@kernel
def run_epochs(
    stack: Any,
    plans: Any,
    all_units: Any,
    nets: Any,
    scalings: Any,
    scratch: Any,
    ahead: int,
    epochs: int,
    history: Any,
    steps: Any,
    paths: Any,
) -> None:
    """Give each problem `epochs` more epochs, unless it stops. Rows are prefetched `ahead` of their turn.

    `steps` gets the weights after each row, and `paths` those after each epoch, as far as they have room.
    """
    for problem in range(len(plans)):
        plan, units, scaling = plans[problem], all_units[problem], scalings[problem]
        X, net = problem_views(stack.X, plan.first_row, nets[problem])
        data = Data(X, stack.targets[plan.first_row :], *stack[2:])
        for turn in range(epochs):
            running = False
            for state in units:
                if not state.stop:
                    running, state.mistakes, state.errors = True, 0, 0.0
            if not running:
                break
            _order_rows(data, plan, scratch.order)
            for k in range(len(scratch.scored_until)):
                scratch.scored_until[k] = 0
            _run_epoch(data, plan, units, net, scaling, scratch, ahead, steps[plan.epoch * data.n_training :])
            plan.epoch += 1
            totals = history[problem, min(turn, history.shape[1] - 1)]
            for unit in range(len(units)):
                if not units[unit].stop:
                    close_epoch(data, unit, units[unit], plan, net, scaling, scratch, totals)
            if turn < paths.shape[1]:
                record_step(net[CURRENT], scratch.scores[AT_HAND], 0, paths[problem, turn])
