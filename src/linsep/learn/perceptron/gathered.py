"""An epoch on `LazyRows`: while it meets one part of its order, other threads gather the next."""

import numpy as np

from linsep.base.arrays import Floats, Ints
from linsep.base.threads import thread_map
from linsep.kernels.perceptron_parts import order_epoch
from linsep.kernels.shuffle import order_length
from linsep.learn.perceptron.examples import Examples
from linsep.learn.perceptron.nets import Nets
from linsep.learn.perceptron.parts import Tally, close_epoch, run_part, validation_errors

_PART_VALUES, _LEAST_PART_ROWS = 1 << 19, 2048
_PARTS_AHEAD, _FEWEST_PARTS = 3, 28  # with the part at hand, a seventh of the data


def gathered_epoch(nets: Nets, examples: Examples) -> Floats:
    """Takes the steps of `nets.run(examples, 1)`, and returns its history.

    An error about a cell counts the rows of its part. The estimator then finds the cell in the whole.
    """
    plans, count = nets.plans, examples.data.n_training
    order = np.empty(order_length(count), np.uint32)
    order_epoch(order, count, examples.data.rows, plans)
    shuffled = plans["shuffle"].copy()
    plans["shuffle"], plans["in_parts"] = False, True
    try:
        tally = _run_parts(nets, examples, order[:count])
    finally:
        plans["shuffle"], plans["in_parts"] = shuffled, False
    errors, weight = validation_errors(nets, examples)
    return close_epoch(nets, tally, errors / weight if weight else None)


def _run_parts(nets: Nets, examples: Examples, order: Ints) -> Tally:
    X, weights, tally = examples.X, examples.weights, Tally.empty(nets)
    size = min(max(_PART_VALUES // nets.columns, _LEAST_PART_ROWS), len(X) // _FEWEST_PARTS + 1)
    # A penalty falls due in periods that end with the epoch, so the parts do too.
    size += -size % nets.period

    def gather(stop: int) -> Examples:
        rows = order[max(stop - size, 0) : stop]
        targets = examples.targets.take(rows, axis=0)
        return Examples(X.take(rows), targets, examples.is_matrix, None if weights is None else weights[rows])

    for part in thread_map(gather, range(len(order), 0, -size)[::-1], _PARTS_AHEAD):
        tally = tally.plus(run_part(nets, part, tally.rows))
    return tally
