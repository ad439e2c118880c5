"""Training one perceptron, whole or a batch at a time."""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from zlib import crc32

import numpy as np

from linsep.base.arrays import Array, Floats, Ints, Matrix, is_sparse
from linsep.base.errors import LinsepError
from linsep.base.progress import progress
from linsep.kernels.perceptron_state import CHANGE, ERRORS, MISTAKES
from linsep.learn.checks import require_finite
from linsep.learn.fit import Fit
from linsep.learn.lazy_rows import LazyRows
from linsep.learn.moments import Moments, merge_moments
from linsep.learn.perceptron.compiling import wait_for_compilers
from linsep.learn.perceptron.examples import Examples
from linsep.learn.perceptron.keep import kept_weights
from linsep.learn.perceptron.nets import STOP_REASONS, Nets
from linsep.learn.perceptron.settings import PerceptronSettings

# Between calls of the kernel, Python can show progress and hear Ctrl-C.
_WORK_PER_CALL = 1 << 27
_MOST_EPOCHS_PER_CALL = 1024
_VALUES_FOR_BACKUP = 1 << 19  # from here on, a copy of the weights is quicker than a check of the rows


def fit_perceptron(
    X: Matrix, y: Ints, n_classes: int, settings: PerceptronSettings, weights: Floats | None = None
) -> Fit:
    """`y` is class codes, or a (rows, outputs) matrix of ±1."""
    return Training(n_classes, settings).fit(Examples.of(X, y, weights))


def new_nets(
    examples: Examples, n_classes: int, settings: Sequence[PerceptronSettings], start: Floats | None = None
) -> tuple[Nets, Moments | None]:
    wait_for_compilers()
    nets = Nets(examples, n_classes, settings)
    moments = examples.moments() if any(one.standardize for one in settings) else None
    nets.prepare(examples, moments)
    nets.start(settings, start)
    return nets, moments


def epoch_counts(nets: Nets, examples: Examples, most: int) -> Iterator[int]:
    """How many epochs to ask of each next call of the kernel, until every unit has stopped."""
    work = (examples.X.size + 8 * examples.X.shape[0]) // examples.sets * nets.fits * nets.outputs
    count = max(1, min(most, _MOST_EPOCHS_PER_CALL, _WORK_PER_CALL // work))
    yield count
    if nets.running(examples):
        with progress("Training", most) as advance:
            while nets.running(examples):
                advance(count)
                yield count


def with_validation(examples: Examples, settings: PerceptronSettings) -> Examples:
    if settings.early_stopping:
        return examples.holding_out(settings.validation_fraction, settings.seed)
    return examples


class Training:
    """A perceptron that can be trained further. It holds no rows."""

    def __init__(self, n_classes: int, settings: PerceptronSettings, start: Floats | None = None) -> None:
        self.n_classes, self.settings, self._start = n_classes, settings, start
        self.nets: Nets
        self._moments: Moments | None = None
        self._rows_seen: tuple[int, ...] | None = None
        self._history = np.empty((3, 0))

    def fit(self, examples: Examples) -> Fit:
        examples = with_validation(examples, self.settings)
        self.begin(examples)
        counts = epoch_counts(self.nets, examples, self.settings.max_iter)
        return self.finish(examples, [self._run(examples, count) for count in counts])

    def partial_fit(self, examples: Examples) -> Fit:
        """One more epoch. Rows that differ from the last call's are taken as the next part of a stream.

        A value that is not finite leaves the training as it was.
        """
        if not hasattr(self, "nets") or examples.X.size < _VALUES_FOR_BACKUP + 8 * self.nets.by_output.size:
            require_finite(examples.X)
            return self._next_epoch(examples)
        before = vars(self) | {"nets": deepcopy(self.nets)}
        try:
            return self._next_epoch(examples)
        except LinsepError:
            vars(self).update(before)
            raise

    def _next_epoch(self, examples: Examples) -> Fit:
        if not hasattr(self, "nets"):
            self.begin(examples)
        elif self._rows_seen is None or _fingerprint(examples) != self._rows_seen:
            self._rows_seen = None
            if self._moments is not None:
                self._moments = merge_moments(self._moments, examples.moments())
            self.nets.move_to(examples, self._moments)
        self.nets.resume()
        history = self._run(examples, 1)
        self.nets.running(examples)
        return self.finish(examples, [history])

    def _run(self, examples: Examples, epochs: int) -> Floats:
        if not isinstance(examples.X, LazyRows):
            return self.nets.run(examples, epochs)[0]
        from linsep.learn.perceptron.gathered import gathered_epoch

        histories = [gathered_epoch(self.nets, examples) for _ in range(epochs) if self.nets.running()]
        return np.concatenate(histories, axis=1)

    def finish(self, examples: Examples, histories: list[Floats]) -> Fit:
        """The fit so far, given what the kernel returned since the last one."""
        weights = kept_weights(self.nets, examples, streamed=self._rows_seen is None)[0]
        return self.record(histories, examples.data.training_weight, weights)

    def record(self, histories: list[Floats], training_weight: float, weights: Floats) -> Fit:
        units = self.nets.units[0]
        epochs, done = units["epochs"].tolist(), self._history.shape[1]
        # As (measures, groups of outputs, epochs).
        history = np.concatenate(histories, axis=1)[:, : max(epochs) - done].transpose(2, 0, 1)
        totals = history[:, 0].copy()
        if history.shape[1] > 1:
            totals[MISTAKES], totals[ERRORS] = history[MISTAKES].sum(axis=0), history[ERRORS].sum(axis=0)
            totals[CHANGE] = history[CHANGE].max(axis=0)
        for unit, stopped in enumerate(epochs):
            if stopped < max(epochs):
                totals[ERRORS, stopped - done :] += units["errors"][unit] / training_weight
        self._history = np.concatenate([self._history, totals], axis=1) if done else totals
        stops = units["stop"].tolist()
        return Fit(
            np.ascontiguousarray(weights[:, :-1]),
            weights[:, -1].copy(),
            self.settings.decision,
            max(epochs),
            STOP_REASONS[min(stops) and max(stops)],
            {
                "mistakes": self._history[MISTAKES].astype(np.int64),
                "accuracy": 1 - self._history[ERRORS] / len(epochs),
                "max_change": self._history[CHANGE],
            },
        )

    def begin(self, examples: Examples) -> None:
        self.nets, self._moments = new_nets(examples, self.n_classes, [self.settings], self._start)
        self._rows_seen = _fingerprint(examples)


def _fingerprint(examples: Examples) -> tuple[int, ...]:
    values = examples.X.data if is_sparse(examples.X) else examples.X
    samples = (np.asarray(part[:: 1 + len(part) // 64]) for part in (values, examples.targets))
    return (is_sparse(examples.X), *examples.X.shape, *map(_checksum, samples))


def _checksum(rows: Array) -> int:
    """Long rows are read where they lie: gathering them would cost more than the sum."""
    total = 0
    for piece in rows if rows.size > 1 << 16 else [rows]:
        total = crc32(np.ascontiguousarray(piece).data, total)
    return total
