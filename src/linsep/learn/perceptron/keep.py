"""Which weights a perceptron hands back: the last, their average, the pocket's, or the best of those."""

import numpy as np

from linsep.base.arrays import Floats
from linsep.kernels.perceptron_choice import choose_weights
from linsep.kernels.perceptron_state import AVERAGE, CONVERGED, CURRENT, LAG, LAST, POCKET, POCKETED
from linsep.learn.perceptron.examples import Examples
from linsep.learn.perceptron.nets import Nets

_ETA_BITS = 40


def kept_weights(nets: Nets, examples: Examples, streamed: bool = False) -> Floats:
    """(fits, outputs, columns + 1) in the user's units.

    If `examples` is only one part of a stream, nothing is judged by it: lucky weights would win.
    """
    plans, units = nets.plans[: nets.fits], nets.units
    keeps = set(plans["keep"].tolist())
    if keeps == {LAST} and not any(plans["tie"].tolist()):
        return in_user_units(nets, nets.weights([CURRENT])[:, 0])
    # In the order LAST, AVERAGE, POCKETED; the average is the last less its lag.
    candidates = nets.weights([CURRENT, LAG, POCKET])
    candidates[:, AVERAGE] = candidates[:, LAST] - candidates[:, AVERAGE] / units["time"][..., None]
    stops = units["stop"] * np.int64(not streamed)
    if streamed or max(keeps) < POCKETED or (not nets.penalised and set(stops.flat) == {CONVERGED}):
        scores = np.empty((nets.fits, 0, 3, nets.outputs))
    else:
        scores = examples.scores(candidates.reshape(nets.fits, -1, nets.columns + 1))
        scores = scores.reshape(nets.fits, examples.n_rows, 3, nets.outputs)
    data = examples.data
    choose_weights(candidates, scores, data.targets, data.weights, data.is_matrix, plans, stops)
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
