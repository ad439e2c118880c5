"""One task of a sweep: train a batch of settings on one design, and score them all together."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import blake2b
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from linsep.base.arrays import Floats, Ints, Matrix, is_sparse
from linsep.base.threads import row_slices
from linsep.learn.decision import Decision
from linsep.learn.moments import Moments
from linsep.learn.perceptron.many import fit_many
from linsep.learn.perceptron.settings import PerceptronSettings
from linsep.learn.scores import linear_scores
from linsep.learn.train import Settings, train
from linsep.model.model import own_outputs
from linsep.model.rule import Rule

_SCORES_AT_ONCE = 1 << 18
_DIGITS_OF_A_MODEL = 8


@dataclass(frozen=True, eq=False)
class Design:
    """One split of the rows, under one encoding."""

    sets: list[tuple[Matrix, Ints]]  # (X, y) of the training rows, then of each test set
    n_classes: int
    moments: Moments


class Batch(NamedTuple):
    settings: list[Settings]  # of one learner and one `multiclass`
    wanted: Ints  # what they learn: class codes, or a ±1 matrix
    codes: NDArray[np.int8] | None  # each class's row of that matrix
    weights: Floats | None


class Outcome(NamedTuple):
    epochs: int
    stop_reason: str
    correct: list[int]  # in each set, by argmax
    all_right: list[int] | None  # None where the outputs were not trained each alone
    model: str  # a hash that equal models share


def can_stack(design: Design, settings: Settings, weights: Floats | None) -> bool:
    return isinstance(settings, PerceptronSettings) and weights is None and not is_sparse(design.sets[0][0])


def run_batch(design: Design, batch: Batch) -> list[Outcome]:
    X, first = design.sets[0][0], batch.settings[0]
    settings: list[Any] = batch.settings
    if len(settings) > 1 and can_stack(design, first, batch.weights):
        stacked = fit_many(X, batch.wanted, design.n_classes, settings)
        coef, intercept, epochs, stops = (
            stacked.coef,
            stacked.intercept,
            stacked.n_iter.tolist(),
            stacked.stop_reasons,
        )
        decisions = [one.decision for one in settings]
    else:
        fits = [train(X, batch.wanted, design.n_classes, one, batch.weights) for one in settings]
        coef, intercept = np.array([fit.coef for fit in fits]), np.array([fit.intercept for fit in fits])
        epochs, stops = [int(fit.n_iter) for fit in fits], [fit.stop_reason for fit in fits]
        decisions = [fit.decision for fit in fits]

    codes = own_outputs(design.n_classes, coef.shape[1]) if batch.codes is None else batch.codes
    counts = np.empty((2, len(settings), len(design.sets)), np.int64)
    alike = defaultdict(list)
    for place, decision in enumerate(decisions):
        alike[decision].append(place)
    for decision, places in alike.items():
        rules = Rule(coef[places].reshape(-1, coef.shape[2]), intercept[places].ravel(), decision)
        counts[:, places] = np.stack(
            [_count_right(*rows, rules, len(places), codes) for rows in design.sets], axis=-1
        )
    alone = coef.shape[1] == 1 or getattr(first, "multiclass", None) == "ovr"
    all_right = counts[1].tolist() if alone else [None] * len(settings)
    models = _fingerprints(coef, intercept, decisions, design.moments)
    return list(map(Outcome, epochs, stops, counts[0].tolist(), all_right, models))


def _count_right(X: Matrix, y: Ints, rules: Rule, fits: int, codes: NDArray[np.int8]) -> Ints:
    """(2, fits): the rows that are right by argmax, and those with all outputs right.

    `rules` has the outputs of all the fits, one fit after another.
    """
    outputs = codes.shape[1]
    is_own = np.array_equal(codes, own_outputs(len(codes), outputs))
    counts = np.zeros((2, fits), np.int64)
    parts = row_slices(len(y), fits * outputs, _SCORES_AT_ONCE)
    for rows in parts:
        some = X if len(parts) == 1 else X[rows]  # a slice of a CSR matrix is a copy
        scores, actual = (
            linear_scores(some, rules.coef, rules.intercept).reshape(-1, outputs),
            y[rows, None],
        )
        # With other target vectors, a class scores by how well the outputs agree with its vector.
        predicted = rules.decision.classes(scores if is_own else scores @ codes.T)
        right = predicted.reshape(-1, fits) == actual
        agreement = rules.decision.outputs(scores).reshape(-1, fits, outputs) @ codes[
            actual[:, 0].clip(0), :, None
        ].astype(np.int32)
        counts += [right.sum(axis=0), (right & (agreement[..., 0] == outputs)).sum(axis=0)]
    return counts


def _fingerprints(
    coef: Floats, intercept: Floats, decisions: Sequence[Decision], moments: Moments
) -> list[str]:
    """Weights are compared by what they add to a score, so that no column's unit hides a difference.

    A perceptron is the same model when its weights and θ are all multiplied by one number. A model of
    probabilities is not.
    """
    spread = np.where(moments.constant, np.abs(moments.mean), moments.std)
    theta = np.array([decision.theta or 0.0 for decision in decisions])
    parts = np.column_stack([(coef * spread).reshape(len(coef), -1), coef @ moments.mean + intercept, theta])
    sizes = np.abs(parts).max(axis=1)
    # The odd factor moves the halfway points of the rounding off the simple ratios that integer weights have.
    digits = np.rint(
        parts / np.where(sizes > 0, sizes, 1)[:, None] * (np.pi / 3 * 10**_DIGITS_OF_A_MODEL)
    ).astype(np.int32)
    return [
        blake2b(
            row.tobytes()
            + f"{decision.link} {decision.zero_is_positive} {size * (decision.link != 'none'):.7e}".encode(),
            digest_size=10,
        ).hexdigest()
        for row, decision, size in zip(digits, decisions, sizes.tolist(), strict=True)
    ]
