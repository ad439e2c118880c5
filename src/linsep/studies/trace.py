"""A perceptron's training as the table that a student works by hand, taken from the loop that trains."""

from dataclasses import dataclass, replace
from typing import cast

import numpy as np
from numpy.typing import NDArray

from linsep.base.arrays import Floats, Ints, is_sparse
from linsep.base.errors import check_limit
from linsep.data.dataset import Dataset
from linsep.data.encoding import fit_encoding
from linsep.data.pattern_classes import output_names
from linsep.learn.fit import Fit
from linsep.learn.perceptron.settings import PerceptronSettings
from linsep.learn.perceptron.trace import trace_perceptron
from linsep.studies.training import learning_targets

MAX_TRACED_WEIGHTS = 1_000_000  # steps × outputs × weights
MAX_SPARSE_CELLS = 20_000_000
DEFAULT_STEPS = 500
# Traced weights are right to this many digits (the learner may cut η to 40 bits); the rest is noise.
SURE_DIGITS = 11


@dataclass(frozen=True)
class TraceStudy:
    """A step is one row shown to the net. Weights have the bias last, and no rounding noise."""

    settings: PerceptronSettings
    features: tuple[str, ...]
    classes: tuple[str, ...]
    units: tuple[str, ...]  # a name for each output
    X: Floats  # (rows, features)
    y: Ints
    fit: Fit
    start: Floats  # (outputs, features + 1)
    end: Floats  # the weights that the fit returned, in the same shape
    epoch: Ints  # (steps,), from 1
    row: Ints  # (steps,), into X
    inputs: Floats  # (steps, features)
    net: Floats  # (steps, outputs)
    output: NDArray[np.int8]  # (steps, outputs), in the rule's own terms: ±1 and 0, or 0 and 1
    target: NDArray[np.int8]
    change: Floats  # (steps, outputs, features + 1)
    weights: Floats  # after each step
    total_steps: int  # in the whole training
    covered_steps: int  # how far the listed steps reach into it
    notes: tuple[str, ...]

    @property
    def updates(self) -> int:
        """In the whole training. The batch rule makes one for each epoch with a mistake."""
        mistakes = self.fit.history["mistakes"]
        return int(np.count_nonzero(mistakes) if self.settings.rule == "batch" else mistakes.sum())


def trace_study(
    dataset: Dataset, settings: PerceptronSettings, max_steps: int = DEFAULT_STEPS, updates_only: bool = False
) -> TraceStudy:
    """Train on every row, and list the first `max_steps` steps, or the first that changed a weight."""
    encoding = fit_encoding(dataset)
    X, n_classes = encoding.apply(dataset.table), len(dataset.classes)
    if is_sparse(X):
        cells = X.shape[0] * X.shape[1]
        check_limit("cells in a sparse table to trace", cells, MAX_SPARSE_CELLS, "pick fewer --features")
        X = X.toarray()
    learning, wanted, codes = learning_targets(dataset, settings)
    settings = cast(PerceptronSettings, learning)
    if codes is None:
        codes = _bipolar(np.arange(n_classes), n_classes)[:, 1 if n_classes == 2 else 0 :]
    units = output_names(dataset.classes, codes)
    per_step = len(units) * (X.shape[1] + 1)
    check_limit("weights to trace", per_step, MAX_TRACED_WEIGHTS, "pick fewer --features or --classes")
    room = MAX_TRACED_WEIGHTS // per_step
    recorded = room if updates_only else min(max_steps, room)
    trace = trace_perceptron(X, wanted, n_classes, settings, recorded)

    path = np.concatenate([trace.start[None], trace.weights])
    scale = np.maximum.accumulate(np.abs(path))
    change = _tidy(np.diff(path, axis=0), scale[1:])
    steps = np.flatnonzero(change.any(axis=(1, 2))) if updates_only else np.arange(len(change))
    covered = int(steps[max_steps - 1]) + 1 if len(steps) > max_steps else len(change)
    steps = steps[:max_steps]
    rows = trace.row[steps]
    inputs = X[rows].astype(np.float64)
    noisy = scale[steps] * (path[steps] != 0)
    net_scale = np.einsum("sof,sf->so", noisy[..., :-1], np.abs(inputs)) + noisy[..., -1]
    net = _tidy(trace.net[steps], net_scale)
    target = wanted[rows] if wanted.ndim == 2 else codes[wanted[rows]]
    end = np.column_stack([trace.fit.coef, trace.fit.intercept])
    study = TraceStudy(
        settings=settings,
        features=tuple(encoding.names),
        classes=dataset.classes,
        units=units,
        X=X,
        y=dataset.y,
        fit=trace.fit,
        start=trace.start,
        end=_tidy(end, np.maximum(scale[-1], np.abs(end))),
        epoch=trace.epoch[steps],
        row=rows,
        inputs=inputs,
        net=net,
        output=_outputs(net, settings),
        target=(target > 0).astype(np.int8) if settings.rule in ("step", "batch") else target.astype(np.int8),
        change=change[steps],
        weights=_tidy(trace.weights[steps], scale[steps + 1]),
        total_steps=trace.total_steps,
        covered_steps=covered,
        notes=(),
    )
    return replace(study, notes=_rounding_notes(study, trace.net[steps]))


def _tidy(values: Floats, scale: Floats) -> Floats:
    """Round to the digits that are sure in a sum of terms of size `scale`: 0.1 + 0.2 − 0.3 becomes 0."""
    with np.errstate(all="ignore"):
        places = SURE_DIGITS - np.ceil(np.log10(scale))
        rounded = np.rint(values * 10.0**places) / 10.0**places
    return np.where(np.isfinite(rounded) & (values != np.rint(values)), rounded, values) + 0.0


def _bipolar(classes: Ints, n_classes: int) -> NDArray[np.int8]:
    return np.where(classes[:, None] == np.arange(n_classes), 1, -1).astype(np.int8)


def _outputs(net: Floats, settings: PerceptronSettings) -> NDArray[np.int8]:
    if settings.multiclass == "joint" and net.shape[1] > 1:
        outputs = _bipolar(net.argmax(axis=1), net.shape[1])
    elif settings.rule in ("step", "batch"):
        outputs = settings.decision.outputs(net)
    else:
        theta = settings.decision.theta or 0
        outputs = (net > theta).astype(np.int8) - (net < -theta)
    return (outputs > 0).astype(np.int8) if settings.rule in ("step", "batch") else outputs


def _rounding_notes(study: TraceStudy, raw_net: Floats) -> tuple[str, ...]:
    """Where the net is on the threshold by hand but a hair off it in binary, the two can part ways."""
    differs = _outputs(raw_net, study.settings) != study.output
    if study.settings.rule == "margin":
        differs &= ~study.change.any(axis=2)  # on the threshold, this rule calls for an update
    if not differs.any():
        return ()
    step = int(differs.any(axis=1).argmax())
    return (
        f"At epoch {study.epoch[step]}, row {study.row[step] + 1}, the net is on the threshold in decimals "
        "but just off it in floating point, so from there a trace by hand may differ.",
    )
