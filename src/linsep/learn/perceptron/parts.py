"""An epoch that is run a part of the rows at a time, and closed once it has met them all."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from linsep.base.arrays import Floats, Ints
from linsep.kernels import perceptron_state as state
from linsep.kernels.perceptron_parts import close_epochs
from linsep.learn.blocks import add_up
from linsep.learn.perceptron.examples import Examples
from linsep.learn.perceptron.keep import candidate_errors
from linsep.learn.perceptron.nets import Nets


class Tally(NamedTuple):
    """What an epoch has met so far. The arrays have an entry for each unit."""

    rows: int
    weight: float
    mistakes: Ints
    errors: Floats

    @staticmethod
    def empty(nets: Nets) -> "Tally":
        return Tally(0, 0.0, np.zeros(nets.all_units.shape, np.int64), np.zeros(nets.all_units.shape))

    def plus(self, other: "Tally") -> "Tally":
        return add_up([self, other])


def run_part(nets: Nets, examples: Examples, rows_before: int) -> Tally:
    units = nets.all_units
    nets.run(examples, 1, rows_before)
    nets.running(examples)
    data = examples.data
    return Tally(data.n_training, data.training_weight, units["mistakes"].copy(), units["errors"].copy())


def validation_errors(nets: Nets, examples: Examples) -> tuple[Floats, float]:
    """The weight of the held-out rows that each unit gets wrong, and of all of them."""
    if examples.validation is None:
        return np.zeros(nets.units.shape), 0.0
    rows, weights = examples.validation
    held = Examples(examples.X[rows], examples.targets[rows], examples.is_matrix, weights[rows])
    errors = candidate_errors(held, nets.plans, nets.units.shape, nets.weights([state.CURRENT]))
    return errors[..., 0], examples.data.validation_weight


def close_epoch(nets: Nets, tally: Tally, held_errors: Floats | None) -> Floats:
    """Decide the stops. Returns the epoch's history, as `Nets.run` does."""
    units = nets.all_units
    running = units["stop"] == state.RUNNING
    units["mistakes"][running], units["errors"][running] = tally.mistakes[running], tally.errors[running]
    shares = np.full(units.shape, -1.0)
    if held_errors is not None:
        shares.flat[: held_errors.size] = held_errors
    history = np.zeros((len(units), 1, 3))
    close_epochs(nets.plans, units, nets.by_output, nets.scaling, tally.rows, tally.weight, shares, history)
    return history


def mix(nets: Nets, start: Nets, parts: Iterable[tuple[Nets, Tally]], add: bool) -> Tally:
    """Iterative parameter mixing (McDonald, Hall and Mann, 2010): give `nets` the mean of what copies of
    `start` learned, each from its own part. The batch rule's changes are added, which is that rule exactly.
    """
    tally, count = Tally.empty(nets), 0
    weights, units = nets.by_output, nets.all_units
    change, pushed = np.zeros_like(weights), np.zeros(units.shape)
    for copy, part in parts:
        share = 1.0 if add else part.rows
        change += share * (copy.by_output - start.by_output)
        pushed += share * (copy.all_units["pushed"] - start.all_units["pushed"])
        longer = copy.all_units["longest_run"] > units["longest_run"]
        np.copyto(weights[:, state.POCKET], copy.by_output[:, state.POCKET], where=longer[..., None])
        for name in ("longest_run", "last_update"):
            units[name] = np.maximum(units[name], copy.all_units[name])
        tally, count = tally.plus(part), count + 1
    shares = 1.0 if add else tally.rows
    change[:, state.POCKET] = 0.0
    weights += change / shares
    units["pushed"] += pushed / shares
    # The copies ran side by side, so the epoch lasted as long as one part.
    return tally._replace(rows=tally.rows if add else -(-tally.rows // count))
