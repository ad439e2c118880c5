"""The memory that the perceptron kernel works on. It runs several *problems*, one after another.

A problem is a fit, or some of a fit's one-vs-rest outputs. A *unit* is a part that learns and stops by
itself: one output, or all those of a joint model. Weights are in the user's units, divided by η.
"""

from typing import Any, NamedTuple

import numpy as np

MARGIN, STEP, SIGN, BATCH = range(4)
RUNNING, CONVERGED, MIN_CHANGE, PLATEAU, EARLY_STOPPING, MAX_ITER, NOT_FINITE = range(7)
LAST, AVERAGE, POCKETED, BEST = range(4)

# Copies of the weights. LAG is Σ time·change, so that the average is CURRENT - LAG / time.
# PREVIOUS is as of the epoch's start. PAID is the L1 penalty that each weight has had so far.
CURRENT, PREVIOUS, POCKET, LAG, PAID = range(5)

# After its weights an output has two more cells. Centring a sparse row would touch every column, so it is
# left undone and counted in DEBT: the true weight j is the stored one minus DEBT·scaling[OWED, j].
BIAS, DEBT = range(2)

# Rows of `scaling`. A column is learned as (x - MEAN)·INVERSE. CENTRE is the part of MEAN that an update
# subtracts at once, and OWED is the rest times INVERSE².
MEAN, SCALE, INVERSE, CENTRE, OWED = range(5)

# Columns of `history`.
MISTAKES, ERRORS, CHANGE = range(3)

SETTINGS = [
    *[(name, "i8") for name in ("rule", "keep", "max_epochs", "patience", "seed")],
    *[(name, "f8") for name in ("eta", "theta", "tol", "min_change", "l1", "l2")],
    *[(name, "?") for name in ("shuffle", "scaled", "has_bias")],
]
PLAN = np.dtype(
    [
        *SETTINGS,
        ("joint", "?"),
        ("first_class", "i8"),  # the class, or the target matrix's column, of the problem's first output
        ("first_row", "i8"),
        ("exact_pocket", "?"),
        ("in_parts", "?"),  # the rows are only a part of an epoch, which the caller closes
        ("epoch", "i8"),
        ("tie", "f8"),  # a score within this of a threshold counts as on it
        ("radius", "f8"),  # the typical length of a row, as it is learned
        ("bias_owed", "f8"),  # Σ MEAN·OWED
    ],
    align=True,
)
UNIT = np.dtype(
    [
        *[
            (name, "i8")
            for name in ("stop", "epochs", "time", "last_update", "longest_run", "stalled", "mistakes")
        ],
        *[(name, "f8") for name in ("errors", "pocket_errors", "best_errors", "pushed", "start_norm")],
    ]
)


class Data(NamedTuple):
    X: Any
    targets: Any  # (rows, 1) class codes, or (rows, outputs) of ±1
    weights: Any  # empty if every row counts once
    rows: Any  # the training rows, then the validation rows; empty if all rows train
    n_training: int
    training_weight: float
    validation_weight: float
    is_matrix: bool
    rows_before: int = 0  # met earlier in an epoch that comes in parts


class Memory(NamedTuple):
    """Each array has an entry per problem."""

    plans: Any
    units: Any
    nets: Any  # (copies, outputs, columns + 2); for CSR rows, (copies, columns + 2, outputs)
    scalings: Any


class Records(NamedTuple):
    """Each is filled as far as it has room."""

    history: Any  # (problems, epochs, 3)
    steps: Any  # (rows met, outputs, columns + 3), for a single problem
    paths: Any  # (problems, epochs, outputs, columns + 3)


class Scratch(NamedTuple):
    order: Any  # the rows of this epoch
    scores: Any  # (SCORE_ROWS, outputs)
    scored_until: Any  # per output: scores computed ahead hold for the positions before this one
    owed: Any  # each sparse, rescaled row's x·OWED, or NaN until it is first needed; empty to keep none


# Rows of `Scratch.scores`: four rows scored ahead, the row at hand, and a row scored for a check.
AT_HAND, CHECKED, SCORE_ROWS = 4, 5, 6
