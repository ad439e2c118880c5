"""Perceptrons in training: sets up the kernel's memory, and spreads its problems over threads."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from linsep.base.arrays import Floats, Ints, is_sparse
from linsep.base.errors import LinsepError
from linsep.base.threads import thread_count, thread_map
from linsep.kernels import perceptron_state as state
from linsep.kernels.perceptron import run_epochs
from linsep.kernels.perceptron_scaling import set_scalings
from linsep.kernels.perceptron_state import BIAS, DEBT, INVERSE, MEAN, OWED, SCALE
from linsep.kernels.shuffle import order_length
from linsep.learn.checks import require_finite
from linsep.learn.moments import Moments
from linsep.learn.perceptron.examples import Examples
from linsep.learn.perceptron.settings import KEEPS, RULES, PerceptronSettings

STOP_REASONS = ("partial_fit", "converged", "min_change", "plateau", "early_stopping", "max_iter")

_WORK_FOR_THREADS = 1 << 19  # multiplications per epoch
_ROWS_FOR_EXACT_POCKET, _WORK_FOR_EXACT_POCKET = 500, 30_000
_CACHED_VALUES = 1 << 16  # a design this small needs no prefetching
_VALUES_AHEAD, _WIDE_ROW, _VERY_WIDE_ROW = 400, 128, 1024
_NO_STEPS = np.empty((0, 0, 0))
_NEVER = 2**62
_FRESH_UNIT = np.zeros((), state.UNIT)
_FRESH_UNIT["longest_run"], _FRESH_UNIT["pocket_errors"], _FRESH_UNIT["best_errors"] = -1, np.inf, np.inf


def _plan(settings: PerceptronSettings) -> tuple[Any, ...]:
    """The fields of `state.SETTINGS`. Learning in units of η makes η = 0.1 take the very steps of η = 1."""
    alpha, l1_share = (settings.alpha, settings.l1_share) if settings.penalty else (0.0, 0.0)
    return (
        RULES.index(settings.rule),
        KEEPS.index(settings.keep),
        settings.max_iter,
        _NEVER if settings.tol is None else settings.n_iter_no_change,
        settings.seed,
        settings.eta0,
        settings.theta / settings.eta0 * (1 + 1e-12),  # 0.3 / 0.1 falls just short of 3
        settings.tol or 0.0,
        settings.min_change or 0.0,
        alpha * l1_share,
        alpha * (1 - l1_share) * settings.eta0,
        settings.shuffle,
        settings.standardize,
        settings.fit_intercept,
    )


@lru_cache(maxsize=256)
def _random_start(seed: int, outputs: int, columns: int) -> Floats:
    return np.random.default_rng(seed).uniform(-0.5, 0.5, (outputs, columns + 1))


class Nets:
    """One fit per set of `examples` or per entry of `settings`; a single one of either is shared."""

    def __init__(self, examples: Examples, n_classes: int, settings: Sequence[PerceptronSettings]) -> None:
        self.fits, self.columns = max(examples.sets, len(settings)), examples.X.shape[1]
        binary = n_classes <= 2 and not examples.is_matrix
        self.outputs = examples.targets.shape[1] if examples.is_matrix else 1 if binary else n_classes
        self.joint = not (binary or examples.is_matrix) and settings[0].multiclass == "joint"
        self.sparse = is_sparse(examples.X)
        # One-vs-rest outputs learn apart, so a large fit gives each thread a group of them.
        threaded = self.fits == 1 and not self.joint and examples.X.size * self.outputs > _WORK_FOR_THREADS
        self._width = -(-self.outputs // thread_count()) if threaded else self.outputs
        self._groups = -(-self.outputs // self._width)
        problems = self.fits * self._groups

        fixed = (self.joint, int(binary))
        rest = fixed + (0,) * (len(state.PLAN.names or ()) - len(state.SETTINGS) - len(fixed))
        self.plans = np.array([_plan(one) + rest for one in settings], state.PLAN)
        if len(settings) < problems:
            self.plans = self.plans.repeat(problems)
        if self._groups > 1:
            self.plans["first_class"] = np.arange(self._groups) * self._width
        self.all_units = _FRESH_UNIT.repeat(problems * (1 if self.joint else self._width)).reshape(
            problems, -1
        )
        if self._groups * self._width > self.outputs:
            self.all_units.reshape(-1)["stop"][self.outputs :] = state.CONVERGED
        self.penalised = any(one.penalty for one in settings)
        copies = state.PAID + self.penalised
        shape = (self.columns + 2, self._width) if self.sparse else (self._width, self.columns + 2)
        self._nets = np.zeros((problems, copies, *shape))
        self.scaling = np.zeros((problems, 5, self.columns))
        self.scaling[:, SCALE : INVERSE + 1] = 1.0
        self._needs_row_length = any(one.tol is not None and not one.standardize for one in settings)
        self._periods: Ints | None = None

    @property
    def units(self) -> NDArray[Any]:
        """(fits, units) records."""
        return self.all_units.reshape(self.fits, -1)[:, : self.outputs]

    @property
    def period(self) -> int:
        """The rows for each payment of a single fit's penalty."""
        return 1 if self._periods is None else int(self._periods[0])

    def weights(self, copies: list[int]) -> Floats:
        """A new (fits, copies, outputs, columns + 1) array, with the bias last, in units of η."""
        stored = self.by_output.take(copies, axis=1)
        if self.sparse and stored[..., self.columns + DEBT].any():
            stored[..., :-2] -= stored[..., self.columns + DEBT, None] * self.scaling[:, None, None, OWED]
        if self._groups > 1:
            stored = np.concatenate(stored, axis=1)[None, :, : self.outputs]
        return stored[..., :-1].copy()

    def prepare(self, examples: Examples, moments: Moments | None) -> None:
        """Fit the plans to the rows that come next. `moments` is needed if any fit rescales its columns."""
        plans, data = self.plans, examples.data
        if examples.sets > 1:
            plans["first_row"] = np.arange(examples.sets) * examples.n_rows
        if self._needs_row_length:
            plans["radius"] = examples.row_length()
        if moments is not None:
            mean_weight = data.training_weight / data.n_training
            if not set_scalings(np.array(moments[:4]), mean_weight, self.sparse, plans, self.scaling):
                require_finite(examples.X)
        work = data.n_training * self.columns * self.outputs
        if data.n_training <= _ROWS_FOR_EXACT_POCKET and work <= _WORK_FOR_EXACT_POCKET:
            plans["exact_pocket"] = True
        if self.penalised:
            # A penalty touches every weight, so on wide, mostly empty rows it is paid for several at once.
            rows = np.clip(1 / (examples.density() + 8 / self.columns), 1, data.n_training)
            self._periods = np.full(len(plans), rows if self.columns > 64 else 1).astype(np.int64)

    def start(self, settings: Sequence[PerceptronSettings], given: Floats | None = None) -> None:
        """Start at `given` (outputs, columns + 1) in the user's units, or else as `init` says."""
        if given is None and all(one.init == "zeros" for one in settings):
            return
        start = np.zeros((self.fits, self._groups * self._width, self.columns + 1))
        for own, one in zip([start] if len(settings) == 1 else start, settings, strict=True):
            if given is not None:
                own[..., : self.outputs, :] = given
            elif one.init != "zeros":
                random = one.init == "random"
                own[..., : self.outputs, :] = (
                    _random_start(one.seed, self.outputs, self.columns) if random else 1
                )
        start = start.reshape(len(self.plans), self._width, -1) / self.plans["eta"][:, None, None]
        start[..., -1] *= self.plans["has_bias"][:, None]
        learned = start.copy()
        if given is None:
            start[..., :-1] *= self.scaling[:, None, INVERSE]
            start[..., -1] -= np.vecdot(start[..., :-1], self.scaling[:, None, MEAN])
        else:
            start[..., :-1] *= self.scaling[:, None, INVERSE] > 0
            learned[..., :-1] *= self.scaling[:, None, SCALE]
            learned[..., -1] += np.vecdot(start[..., :-1], self.scaling[:, None, MEAN])
        self.by_output[:, : state.LAG, :, :-1] = start[:, None]
        squares = np.vecdot(learned, learned)
        self.all_units["start_norm"] = np.sqrt(squares.sum(axis=1, keepdims=True) if self.joint else squares)

    def move_to(self, examples: Examples, moments: Moments | None) -> None:
        """Go on with other rows, which may have another storage and may widen the columns' scales."""
        old, nets = None if moments is None else self.scaling.copy(), self.by_output
        if old is not None:
            nets[..., : self.columns] -= nets[..., self.columns + DEBT, None] * old[:, None, None, OWED]
            nets[..., self.columns + DEBT] = 0.0
        self.sparse = is_sparse(examples.X)
        self._nets = np.ascontiguousarray(nets.swapaxes(2, 3) if self.sparse else nets)
        self.prepare(examples, moments)
        self.plans["exact_pocket"] = False  # errors on different rows do not compare
        if old is None:
            return
        # A weight learned while its column looked narrow would be far too large for the true spread.
        weights = self.by_output[:, : state.PAID, :, : self.columns]
        excess = weights * (1 - np.minimum(old[:, SCALE] * self.scaling[:, INVERSE], 1.0))[:, None, None]
        weights -= excess
        self.by_output[:, : state.PAID, :, self.columns + BIAS] += np.vecdot(excess, old[:, None, None, MEAN])

    def resume(self) -> None:
        """Undo every stop, and set none but a clean epoch."""
        self.units["stop"] = state.RUNNING
        self.plans["max_epochs"] = self.plans["patience"] = _NEVER
        self.plans["min_change"], self._needs_row_length = 0.0, False
        # The threads' groups of outputs may have stopped at different epochs, and would now shuffle apart.
        self.plans["epoch"] = self.plans["epoch"].max()

    def run(
        self,
        examples: Examples,
        epochs: int,
        rows_before: int = 0,
        *,
        steps: Floats = _NO_STEPS,
        paths: bool = False,
    ) -> tuple[Floats, Floats]:
        """Run up to `epochs` more. Returns the kernel's history (of a single fit) and its paths."""
        problems, data = len(self.plans), examples.data
        data = data._replace(rows_before=rows_before) if rows_before else data
        history = np.zeros((problems, epochs if self.fits == 1 else 1, 3))
        recorded = np.empty((problems, epochs if paths else 0, self._width, self.columns + 3))
        joint = self.joint if self.outputs > 1 else None
        ahead = self._rows_ahead(examples)
        owing = (
            examples.n_rows
            if self.sparse and self.fits == 1 and epochs > 1 and self.plans[0]["scaled"]
            else 0
        )

        def run_problems(part: slice) -> None:
            order = np.empty(order_length(data.n_training), np.uint32)
            scores = np.empty((state.SCORE_ROWS, self._width))
            scratch = state.Scratch(order, scores, np.empty(self._width, np.int64), np.full(owing, np.nan))
            memory = state.Memory(
                self.plans[part], self.all_units[part], self._nets[part], self.scaling[part]
            )
            records = state.Records(history[part], steps, recorded[part])
            periods = None if self._periods is None else self._periods[part]
            run_epochs(data, memory, scratch, records, epochs, ahead, joint, periods)

        if problems == 1:
            run_problems(slice(None))
        else:
            step = 1 if self.fits == 1 else max(16, -(-problems // (4 * thread_count())))
            list(thread_map(run_problems, [slice(first, first + step) for first in range(0, problems, step)]))
        return history, recorded

    def _rows_ahead(self, examples: Examples) -> int:
        """How far ahead rows are prefetched. Wide rows that meet several outputs see to that themselves, and
        the processor sees very wide ones coming.
        """
        size = examples.X.size
        wide = not self.sparse and self.columns >= (_WIDE_ROW if self.outputs > 1 else _VERY_WIDE_ROW)
        if size < _CACHED_VALUES or self.fits > 1 or wide:
            return 0
        return max(4, min(32, _VALUES_AHEAD * examples.n_rows // size))

    def running(self, examples: Examples | None = None) -> bool:
        """Whether any unit has yet to stop. It is an error if one met a score that is not finite."""
        stops = set(self.all_units["stop"].ravel().tolist())
        if state.NOT_FINITE in stops:
            if examples is not None:
                require_finite(examples.X)
            raise LinsepError("The scores overflowed; rescale the columns, or set standardize=True.")
        return state.RUNNING in stops

    @property
    def by_output(self) -> Floats:
        """A view of the weights as (problems, copies, outputs, columns + 2)."""
        return self._nets.swapaxes(2, 3) if self.sparse else self._nets
