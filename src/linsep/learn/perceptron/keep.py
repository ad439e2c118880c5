"""Which weights a perceptron hands back: the last, their average, the pocket's, or the best of those."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from linsep.base.arrays import Floats
from linsep.kernels.perceptron_choice import add_errors, choose_weights
from linsep.kernels.perceptron_state import AVERAGE, CONVERGED, CURRENT, LAG, LAST, POCKET, POCKETED
from linsep.learn.perceptron.examples import Examples
from linsep.learn.perceptron.nets import Nets

_ETA_BITS = 40
_NO_ERRORS = np.empty((0, 0, 0))


def kept_weights(nets: Nets, examples: Examples, streamed: bool = False) -> Floats:
    """(fits, outputs, columns + 1) in the user's units.

    If `examples` is only one part of a stream, nothing is judged by it: lucky weights would win.
    """
    return kept_by_errors(
        nets, None if streamed else partial(candidate_errors, examples, nets.plans, nets.units.shape)
    )


def candidate_errors(examples: Examples, plans: Any, units: tuple[int, ...], candidates: Floats) -> Floats:
    """The weight of the rows that (fits, candidates, outputs, columns + 1) weights get wrong, by unit."""
    fits, count, outputs, size = candidates.shape
    scores = examples.scores(candidates.reshape(fits, -1, size)).reshape(
        fits, examples.n_rows, count, outputs
    )
    errors, data = np.zeros((*units, count)), examples.data
    add_errors(scores, data.targets, data.weights, data.is_matrix, plans, errors)
    return errors


def kept_by_errors(nets: Nets, count: Callable[[Floats], Floats] | None) -> Floats:
    """`count` gives the `candidate_errors` over all the rows. It is called only if they matter."""
    plans, units = nets.plans[: nets.fits], nets.units
    keeps = set(plans["keep"].tolist())
    if keeps == {LAST} and not any(plans["tie"].tolist()):
        return in_user_units(nets, nets.weights([CURRENT])[:, 0])
    # In the order LAST, AVERAGE, POCKETED; the average is the last less its lag.
    candidates = nets.weights([CURRENT, LAG, POCKET])
    candidates[:, AVERAGE] = candidates[:, LAST] - candidates[:, AVERAGE] / units["time"][..., None]
    stops = units["stop"] * np.int64(count is not None)
    settled = max(keeps) < POCKETED or (not nets.penalised and set(stops.flat) == {CONVERGED})
    choose_weights(candidates, _NO_ERRORS if count is None or settled else count(candidates), plans, stops)
    return in_user_units(nets, candidates[:, LAST])


def in_user_units(nets: Nets, weights: Floats) -> Floats:
    """Multiply (fits, outputs, columns + 1) weights by η.

    Whole-number weights give exact ties, and 0.1·3 - 0.1·2 - 0.1 is not 0. So for those η is cut to 40 bits:
    the products and their sums are then exact, and η changes no prediction, here or in any export.
    """
    eta = nets.plans["eta"][: nets.fits]
    if set(eta.tolist()) == {1.0}:
        return weights
    fraction, exponent = np.frexp(eta)
    short = np.ldexp(np.floor(np.ldexp(fraction, _ETA_BITS)), exponent - _ETA_BITS)
    return weights * np.where((weights == weights.round()).all(axis=(1, 2)), short, eta)[:, None, None]
