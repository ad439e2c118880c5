"""Which weights a perceptron hands back: the last, their average, the pocket's, or the best of those."""

import numpy as np

from linsep.base.arrays import Floats
from linsep.kernels.perceptron_state import AVERAGE, BATCH, BEST, CONVERGED, LAG, LAST, POCKET, POCKETED
from linsep.learn.perceptron.examples import Examples
from linsep.learn.perceptron.nets import Nets

_ETA_BITS = 40


def kept_weights(nets: Nets, examples: Examples | None) -> Floats:
    """(fits, outputs, columns + 1) in the user's units. With no rows to judge by, best is the average."""
    plans, units, last = nets.plans[: nets.fits], nets.units, nets.weights()
    keeps = set(plans["keep"].tolist())
    if keeps == {LAST}:
        return in_user_units(nets, _break_ties(nets, last))
    keep = plans["keep"][:, None]
    separated = (units["stop"] == CONVERGED) & (plans["l1"] + plans["l2"] == 0)[:, None]
    if examples is not None and AVERAGE not in keeps and separated.all():
        return in_user_units(nets, _break_ties(nets, last))

    # In the order of LAST, AVERAGE and POCKETED.
    average = last - nets.weights(LAG) / units["time"][..., None]
    candidates = _break_ties(nets, np.array([last, average, nets.weights(POCKET)]))
    if examples is None or keeps <= {LAST, AVERAGE}:
        choice = np.where(keep == BEST, AVERAGE, keep)
    else:
        errors = _errors(nets, examples, candidates)
        separated |= errors[LAST] == 0
        # The average has no exact zeros, which are what an L1 penalty is for.
        errors[AVERAGE, (plans["keep"] == POCKETED) | (plans["l1"] > 0)] = np.inf
        best = np.where(errors[AVERAGE] <= errors[POCKETED], AVERAGE, POCKETED)
        best[separated | (errors[LAST] < np.minimum(errors[AVERAGE], errors[POCKETED]))] = LAST
        choice = np.where(keep >= POCKETED, best, keep)
    return in_user_units(nets, np.choose(choice[..., None], candidates))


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


def _break_ties(nets: Nets, weights: Floats) -> Floats:
    """Move each bias by the width of a tie, so that a tie in training falls the same way in prediction."""
    plans = nets.plans[: nets.fits]
    if any(plans["tie"].tolist()):
        tie = (plans["tie"] * plans["has_bias"])[:, None]
        direction = (
            np.arange(nets.outputs) if nets.joint else np.where(plans["rule"] == BATCH, -1, 1)[:, None]
        )
        weights[..., -1] -= tie * direction
    return weights


def _errors(nets: Nets, examples: Examples, candidates: Floats) -> Floats:
    """The weight of the rows that each unit of each candidate gets wrong: (candidates, fits, units)."""
    scores = examples.scores(candidates.swapaxes(0, 1).reshape(nets.fits, -1, nets.columns + 1))
    scores = scores.reshape(nets.fits, examples.n_rows, len(candidates), nets.outputs)
    targets = examples.targets.reshape(examples.sets, examples.n_rows, -1).swapaxes(1, 2)
    # Rows go last, so that NumPy's inner loops are long.
    if nets.joint:
        wrong = scores.argmax(axis=3).transpose(2, 0, 1)[:, :, None] != targets
    else:
        classes = np.arange(nets.outputs)[:, None] + nets.plans["first_class"][0]
        # Above this is positive; the batch rule counts 0 as positive too.
        zero = -5e-324 * (nets.plans["rule"][: nets.fits, None, None] == BATCH)
        wrong = np.greater(scores.transpose(2, 0, 3, 1), zero, order="C")
        wrong ^= targets > 0 if examples.is_matrix else targets == classes
    return wrong.sum(axis=3, dtype=float) if examples.weights is None else wrong @ examples.weights
