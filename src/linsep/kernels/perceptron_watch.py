"""What watches a perceptron as it learns: the pocket, the stops and the record of steps."""

from math import inf, sqrt
from typing import Any

from linsep.kernels.compiler import helper, inlined
from linsep.kernels.perceptron_rows import score_offset
from linsep.kernels.perceptron_rules import judge
from linsep.kernels.perceptron_state import (
    BATCH,
    BIAS,
    CHANGE,
    CHECKED,
    CONVERGED,
    CURRENT,
    DEBT,
    EARLY_STOPPING,
    ERRORS,
    MAX_ITER,
    MEAN,
    MIN_CHANGE,
    MISTAKES,
    OWED,
    PLATEAU,
    POCKET,
    PREVIOUS,
    SCALE,
)
from linsep.kernels.rows import row_dot

# The plateau stop waits for proof that any margin is narrower than this share of a row's length.
NARROW_MARGIN = 0.003


@inlined
def outputs_of(unit: int, plan: Any, scratch: Any) -> Any:
    return range(unit, scratch.scores.shape[1] if plan.joint else unit + 1)


@helper
def copy_weights(source: Any, target: Any, outputs: Any) -> None:
    for k in outputs:
        for j in range(source.shape[1]):
            target[k, j] = source[k, j]


@helper
def count_errors(
    data: Any, rows: Any, give_up: float, unit: int, W: Any, plan: Any, scaling: Any, scratch: Any
) -> float:
    """The weight of the rows that a unit gets wrong, counted no further than `give_up`."""
    scores, errors = scratch.scores[CHECKED], 0.0
    for row in rows:
        for k in outputs_of(unit, plan, scratch):
            scores[k] = row_dot(data.X, row, W[k]) + score_offset(
                data.X, row, W, k, plan.scaled, scaling, scratch.owed
            )
        right = judge(scores, unit, data.targets[row], plan.joint, data.is_matrix, plan)[1]
        errors += (not right) * (data.weights[row] if len(data.weights) else 1.0)
        if errors >= give_up:
            break
    return errors


@inlined
def offer_to_pocket(
    data: Any, run: int, unit: int, state: Any, plan: Any, net: Any, scaling: Any, scratch: Any
) -> None:
    """Gallant's pocket (1990): weights that lasted `run` rows are kept if none lasted longer.

    On small data any weights that lasted half that long are scored on every row instead: his ratchet.
    """
    better = run > state.longest_run
    state.longest_run = max(run, state.longest_run)
    W = net[CURRENT]
    if plan.exact_pocket:
        rows = scratch.order[: data.n_training]
        errors = count_errors(data, rows, state.pocket_errors, unit, W, plan, scaling, scratch)
        better = errors < state.pocket_errors
        state.pocket_errors = min(errors, state.pocket_errors)
    if better:
        copy_weights(W, net[POCKET], outputs_of(unit, plan, scratch))


@helper
def measure(W: Any, previous: Any, outputs: Any, scaling: Any) -> tuple[float, float]:
    """The largest change of a weight, and the weights' length as they are learned."""
    columns, change, squares = scaling.shape[1], 0.0, 0.0
    for k in outputs:
        bias, debt = W[k, columns + BIAS], W[k, columns + DEBT]
        new_debt = debt - previous[k, columns + DEBT]
        change = max(change, abs(bias - previous[k, columns + BIAS]))
        for j in range(columns):
            change = max(change, abs(W[k, j] - previous[k, j] - new_debt * scaling[OWED, j]))
            weight = W[k, j] - debt * scaling[OWED, j]
            squares += (weight * scaling[SCALE, j]) * (weight * scaling[SCALE, j])
            bias += weight * scaling[MEAN, j]
        squares += bias * bias
    return change, sqrt(squares)


@inlined
def held_out_errors(data: Any, unit: int, plan: Any, net: Any, scaling: Any, scratch: Any) -> float:
    """The share of the validation rows that a unit gets wrong, or -1 if there are none."""
    if not data.validation_weight > 0:
        return -1.0
    rows = data.rows[data.n_training :]
    return count_errors(data, rows, inf, unit, net[CURRENT], plan, scaling, scratch) / data.validation_weight


@inlined
def close_epoch(
    rows: int,
    weight: float,
    held: float,
    outputs: Any,
    state: Any,
    plan: Any,
    net: Any,
    scaling: Any,
    history: Any,
) -> None:
    """Add a unit's epoch to the history, and decide whether it stops. `held` is its `held_out_errors`."""
    W, previous = net[CURRENT], net[PREVIOUS]
    change, norm = measure(W, previous, outputs, scaling)
    errors = state.errors / weight
    history[MISTAKES] += state.mistakes
    history[ERRORS] += errors
    history[CHANGE] = max(history[CHANGE], change * plan.eta)
    if plan.rule == BATCH and errors < state.pocket_errors:
        state.pocket_errors = errors
        copy_weights(previous, net[POCKET], outputs)
    copy_weights(W, previous, outputs)
    # Clean epochs after the first do not weigh on the average: `fit` would have stopped before them.
    if state.mistakes or state.last_update >= state.time - rows:
        state.time += rows

    validating = held >= 0
    errors = held if validating else errors
    state.stalled = 0 if errors < state.best_errors - plan.tol else state.stalled + 1
    state.best_errors = min(errors, state.best_errors)
    # Novikoff: along a rule of margin γ, each update moves the weights by at least γ times its size.
    moved = norm + state.start_norm + plan.radius
    no_margin = moved < NARROW_MARGIN * plan.radius * state.pushed

    state.epochs = plan.epoch
    if state.mistakes == 0:
        state.stop = CONVERGED
    elif change * plan.eta < plan.min_change:
        state.stop = MIN_CHANGE
    elif state.stalled >= plan.patience and (validating or no_margin):
        state.stop = EARLY_STOPPING if validating else PLATEAU
    elif plan.epoch >= plan.max_epochs:
        state.stop = MAX_ITER


@helper
def record_step(W: Any, scores: Any, row: int, step: Any) -> None:
    """Write (outputs, columns + 3): the weights and bias, then the score before the step, and the row."""
    for k in range(len(W)):
        for j in range(W.shape[1] - 1):
            step[k, j] = W[k, j]
        step[k, -2], step[k, -1] = scores[k], row
