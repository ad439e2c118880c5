"""The learning rules: how a row is judged, and how the weights change."""

from math import inf
from typing import Any

from linsep.kernels.compiler import helper, inlined
from linsep.kernels.perceptron_rows import add_scaled
from linsep.kernels.perceptron_state import (
    AVERAGE,
    BATCH,
    BEST,
    BIAS,
    CURRENT,
    DEBT,
    INVERSE,
    LAG,
    MARGIN,
    MEAN,
    OWED,
    PAID,
    SCALE,
    SIGN,
)
from linsep.kernels.rows import U, as_packed, row_add


@inlined
def judge(
    scores: Any, unit: int, targets: Any, joint: bool, is_matrix: bool, plan: Any
) -> tuple[float, bool, int, int]:
    """How far the right answer leads, whether it is given, the target's sign, and the output it moves.

    In a joint model that output is the leading rival, with sign -1; the row's own class moves the other way.
    There is no branch on the class, which no processor could predict.
    """
    if joint:
        own = targets[0]
        own_score, rival, rival_score = scores[U(own)], 0, -inf
        for k in range(len(scores)):
            ahead = (scores[k] > rival_score + plan.tie) & (k != own)
            rival, rival_score = (k if ahead else rival), (scores[k] if ahead else rival_score)
        lead, wins_ties, sign, output = own_score - rival_score, own < rival, -1, rival
    else:
        label = plan.first_class + unit
        positive = targets[U(label)] > 0 if is_matrix else targets[0] == label
        sign, output = 2 * positive - 1, unit
        lead, wins_ties = sign * scores[U(unit)], positive == (plan.rule == BATCH)
    return lead, (lead > plan.tie) | (wins_ties & (lead >= -plan.tie)), sign, output


@inlined
def update_size(lead: float, right: bool, plan: Any) -> int:
    """How many times η·x a row is added, given that its lead is at most θ."""
    if plan.rule == MARGIN:
        return 1
    if plan.rule == SIGN:
        return 1 + (lead < -plan.tie)
    return 1 - right


@inlined
def _is_averaged(plan: Any) -> bool:
    return (plan.keep == AVERAGE) | (plan.keep == BEST)


@inlined
def update(X: Any, row: int, k: int, amount: float, time: int, plan: Any, net: Any, scaling: Any) -> None:
    for copy in range(2 if _is_averaged(plan) else 1):
        w = net[LAG if copy else CURRENT][k]
        size = amount * time if copy else amount
        bias_step = 1.0
        if plan.scaled:
            bias_step += plan.bias_owed - add_scaled(X, row, size, w, scaling)
        else:
            row_add(X, row, size, w)
        if plan.has_bias:
            w[scaling.shape[1] + BIAS] += size * bias_step


@inlined
def decay(k: int, factor: float, plan: Any, net: Any) -> bool:
    """Multiply an output's weights by `factor`, if no bias or average has to follow; say if that was so."""
    if plan.scaled or _is_averaged(plan):
        return False
    w = net[CURRENT][k]
    for j in range(len(w) - 2):
        w[j] *= factor
    return True


@helper
def shrink(k: int, factor: float, due: float, time: int, plan: Any, net: Any, scaling: Any) -> None:
    """Multiply an output's weights by `factor`, and bring their L1 penalty so far up to `due`.

    That is the cumulative penalty of Tsuruoka, Tsujii and Ananiadou (2009), which leaves exact zeros.
    """
    w, lag, paid = net[CURRENT][k], net[LAG][k], net[PAID][k]
    columns, averaged = scaling.shape[1], _is_averaged(plan)
    if w.strides[0] == w.itemsize:  # the loop vectorises only if the compiler knows that
        shift = _shrink_each(
            as_packed(w), as_packed(lag), as_packed(paid), factor, due, time * averaged, scaling
        )
    else:
        shift = _shrink_each(w, lag, paid, factor, due, time * averaged, scaling)
    w[columns + DEBT] = 0.0
    w[columns + BIAS] -= shift
    lag[columns + BIAS] -= time * shift


@helper
def _shrink_each(w: Any, lag: Any, paid: Any, factor: float, due: float, time: int, scaling: Any) -> float:
    """Returns MEAN·change."""
    debt, shift = w[scaling.shape[1] + DEBT], 0.0
    for j in range(scaling.shape[1]):
        old = w[j] - debt * scaling[OWED, j]
        new = old * factor
        if due:
            before = new * scaling[SCALE, j]
            down, up = before - due - paid[j], before + due - paid[j]
            after = (down if (before > 0) & (down > 0) else 0.0) + (up if (before < 0) & (up < 0) else 0.0)
            paid[j] += after - before
            new = after * scaling[INVERSE, j]
        w[j] = new
        if time:
            lag[j] += time * (new - old)
        shift += (new - old) * scaling[MEAN, j]
    return shift
