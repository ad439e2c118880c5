"""Many small perceptrons in a few compiled calls."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from linsep.base.arrays import Floats, Ints
from linsep.learn.moments import Moments
from linsep.learn.perceptron.examples import Examples
from linsep.learn.perceptron.fit import epoch_counts, new_nets, with_validation
from linsep.learn.perceptron.keep import kept_weights
from linsep.learn.perceptron.nets import STOP_REASONS
from linsep.learn.perceptron.settings import PerceptronSettings


@dataclass(frozen=True)
class Fits:
    coef: Floats  # (fits, outputs, columns)
    intercept: Floats  # (fits, outputs)
    n_iter: Ints
    stop_reasons: list[str]
    paths: list[Floats]  # if asked for: per fit, the running (epochs, outputs, columns + 1), bias last


@dataclass(frozen=True)
class _Stack(Examples):
    """Several sets, whose moments may be known already."""

    known_moments: Moments | None = None

    def moments(self) -> Moments:
        return self.known_moments or super().moments()


def fit_many(
    X: Floats,
    y: Ints,
    n_classes: int,
    settings: PerceptronSettings | Sequence[PerceptronSettings],
    *,
    path: bool = False,
    moments: Moments | None = None,
) -> Fits:
    """Each fit is what `fit_perceptron` would give.

    `X` is (fits, rows, columns) with `y` (fits, rows) or (rows,); or one (rows, columns) for all, with `y`
    class codes or a ±1 matrix. `settings` is one for all, or one per fit, with the same `multiclass`.
    Sets that share columns can be given their `moments`: of the first set's columns, then the second's.
    """
    settings = [settings] if isinstance(settings, PerceptronSettings) else settings
    if X.ndim == 2:
        examples = Examples.of(X, y)
    else:
        y = np.broadcast_to(y, X.shape[:2])
        rows, targets = X.reshape(-1, X.shape[2]), y.astype(np.int32, copy=False).reshape(-1, 1)
        moments = None if settings[0].early_stopping else moments  # which leaves some of the rows out
        examples = _Stack(rows, targets, False, sets=len(X), known_moments=moments)
    fits = max(examples.sets, len(settings))
    if fits > 1 and any(one.early_stopping for one in settings):
        # Each of these holds out rows of its own.
        sets = zip(X, y, strict=True) if X.ndim == 3 else [(X, y)] * fits
        each = zip(sets, list(settings) * (fits // len(settings)), strict=True)
        return _joined([fit_many(*arrays, n_classes, one, path=path) for arrays, one in each])

    examples = with_validation(examples, settings[0])
    nets, _ = new_nets(examples, n_classes, settings)
    counts = epoch_counts(nets, examples, max(one.max_iter for one in settings))
    recorded = [nets.run(examples, count, paths=path)[1] for count in counts]
    weights, n_iter = kept_weights(nets, examples), nets.units["epochs"].max(axis=1)
    reasons = [STOP_REASONS[stop] for stop in nets.units["stop"].max(axis=1).tolist()]
    paths = []
    if path:
        whole = recorded[0] if len(recorded) == 1 else np.concatenate(recorded, axis=1)
        etas = nets.plans["eta"].tolist()
        paths = [whole[fit, :epochs, :, :-2] * etas[fit] for fit, epochs in enumerate(n_iter.tolist())]
    return Fits(weights[..., :-1], weights[..., -1], n_iter, reasons, paths)


def _joined(parts: list[Fits]) -> Fits:
    return Fits(
        np.concatenate([part.coef for part in parts]),
        np.concatenate([part.intercept for part in parts]),
        np.concatenate([part.n_iter for part in parts]),
        [reason for part in parts for reason in part.stop_reasons],
        [path for part in parts for path in part.paths],
    )
