"""The start and the end of an epoch whose rows came in several parts."""

from typing import Any

from linsep.kernels.compiler import kernel
from linsep.kernels.perceptron import order_rows
from linsep.kernels.perceptron_watch import close_epoch


@kernel
def order_epoch(order: Any, count: int, rows: Any, plans: Any) -> None:
    order_rows(order, count, rows, plans[0])


@kernel
def close_epochs(
    plans: Any, units: Any, nets: Any, scalings: Any, rows: int, weight: float, held: Any, history: Any
) -> None:
    """`nets` is (problems, copies, outputs, columns + 2), and `held` has `close_epoch`'s for each unit."""
    for problem in range(len(plans)):
        plan, scaling, record = plans[problem], scalings[problem], history[problem, 0]
        plan.epoch += 1
        for unit in range(units.shape[1]):
            state, net = units[problem, unit], nets[problem]
            if not state.stop:
                outputs = range(unit, net.shape[1] if plan.joint else unit + 1)
                close_epoch(rows, weight, held[problem, unit], outputs, state, plan, net, scaling, record)
