"""For the cells of a pairs study: whether any line separates the rows, and how well the best line does."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from linsep.base.arrays import Bools, Floats, Ints, Matrix
from linsep.base.progress import progress
from linsep.base.tasks import TaskMap, local_tasks
from linsep.base.threads import limit_threads
from linsep.geometry.best_line import best_line, best_split, distinct_points
from linsep.geometry.separability import separability
from linsep.studies.pair_data import PairData
from linsep.studies.pairs import Cell, PairsStudy

# Past these, the most accurate cells of each class pair get their answers and the others none.
MAX_VERDICTS = 2000
MAX_ROWS_IN_VERDICTS = 50_000_000
MAX_POINTS_OF_A_BEST_LINE = 10_000  # distinct ones
MAX_POINTS_IN_BEST_LINES = 50_000
_SECONDS_PER_PROOF = 2.0
_FEWEST_POINTS_CHARGED = 100  # a search costs this much however few its points
_CELLS_PER_BATCH = 16
_ROWS_FOR_THREADS = 20_000  # in a cell
_ROWS_TO_REFUTE_BY = 100  # of each class

_Place = tuple[tuple[int, int], Ints]  # two classes and two features


@dataclass(frozen=True)
class Verdict:
    """About all of a cell's rows that have both values, training and test alike."""

    rows: int
    separable: bool | None  # None is undecided
    errors: int | None  # the fewest of any line; None where the search was skipped
    line: Floats | None = None  # that line's two weights and bias, where it makes errors
    points: int = 0  # how many of the rows differ, as far as that decides whether to search


_Answer = Callable[[Matrix, Bools], Verdict]


def cell_verdicts(
    study: PairsStudy, tasks: TaskMap = local_tasks, lines: bool = True
) -> tuple[dict[Cell, Verdict], list[str]]:
    """The verdicts, and a note on whatever was skipped. Without `lines`, a best line has only its errors."""
    sizes, notes = np.bincount(study.data.y), []
    cells = study.best_first[:MAX_VERDICTS]
    cells = _affordable(
        cells, [sizes[list(study.class_pairs[cell.classes])].sum() for cell in cells], MAX_ROWS_IN_VERDICTS
    )
    verdicts = dict(zip(cells, _spread(_prove, "Proving the verdicts", study, cells, tasks), strict=True))
    if len(cells) < len(study.cells):
        notes.append(
            f"Verdicts are for each class pair's best cells: {len(cells):,} of {len(study.cells):,}."
        )

    unsettled = [cell for cell in cells if verdicts[cell].errors is None]
    small = [cell for cell in unsettled if verdicts[cell].points <= MAX_POINTS_OF_A_BEST_LINE]
    costs = [max(verdicts[cell].points, _FEWEST_POINTS_CHARGED) for cell in small]
    searched = _affordable(small, costs, MAX_POINTS_IN_BEST_LINES)
    found = _spread(_search if lines else _count, "Finding the best lines", study, searched, tasks)
    verdicts |= zip(searched, found, strict=True)
    if len(searched) < len(unsettled):
        notes.append(
            f"The best line is skipped in {len(unsettled) - len(searched):,} cells: the search takes up to "
            f"{MAX_POINTS_OF_A_BEST_LINE:,} distinct points in a cell "
            f"and {MAX_POINTS_IN_BEST_LINES:,} in all."
        )
    if any(np.isnan(feature.values).any() for feature in study.data.features):
        notes.append("A cell's verdict and best line leave out the rows that lack one of its two values.")
    return verdicts, notes


def _affordable(cells: list[Cell], costs: list[int], budget: int) -> list[Cell]:
    return cells[: np.searchsorted(np.cumsum(costs), budget, "right")]


def _spread(
    function: _Answer, label: str, study: PairsStudy, cells: list[Cell], tasks: TaskMap
) -> list[Verdict]:
    places = [(study.class_pairs[cell.classes], study.feature_pairs[cell.features]) for cell in cells]
    batches = [
        (function, places[at : at + _CELLS_PER_BATCH]) for at in range(0, len(places), _CELLS_PER_BATCH)
    ]
    verdicts: list[Verdict] = []
    # On few rows the work is short NumPy calls, which threads only slow by passing the GIL to and fro.
    threads = 1 if 2 * len(study.data.y) < _ROWS_FOR_THREADS * len(study.data.classes) else None
    with limit_threads(threads), progress(label, len(cells)) as advance:
        for answers in tasks(_run_batch, study.data, batches):
            verdicts += answers
            advance(len(answers))
    return verdicts


def _run_batch(data: PairData, batch: tuple[_Answer, list[_Place]]) -> list[Verdict]:
    function, places = batch
    verdicts = []
    for pair, features in places:
        rows = data.members.of(pair)
        some = slice(None) if len(rows) == len(data.y) else rows
        columns = [data.features[place].values[some] for place in features]
        y, known = data.y[some] == pair[1], ~(np.isnan(columns[0]) | np.isnan(columns[1]))
        for axis, place in enumerate(features):
            if (exact := data.precise[place]) is not None:
                columns[axis] = exact[some]
        if not known.all():
            columns, y = [column[known] for column in columns], y[known]
        verdicts.append(
            function(np.array(columns).T, y) if y.any() and not y.all() else Verdict(len(y), None, None)
        )
    return verdicts


def _prove(X: Matrix, y: Bools) -> Verdict:
    # The first values of one column may be too many already.
    points = len(np.unique(X[: 2 * MAX_POINTS_OF_A_BEST_LINE, 0]))
    if points <= MAX_POINTS_OF_A_BEST_LINE:
        distinct, places = distinct_points(*X.T)
        points = len(distinct)
        if (y != y[distinct].take(places)).any():  # two equal rows of different classes
            return Verdict(len(y), False, None, points=points)
    # Rows that no line separates settle it, and a few are usually enough.
    few = np.concatenate([own[:: 1 + len(own) // _ROWS_TO_REFUTE_BY] for own in map(np.flatnonzero, (y, ~y))])
    for rows in (few, slice(None)) if 4 * len(few) < len(y) else (slice(None),):
        separable = separability(X[rows], y[rows], budget_seconds=_SECONDS_PER_PROOF, margin=False).separable
        if separable is False:
            break
    return Verdict(len(y), True, 0) if separable else Verdict(len(y), separable, None, points=points)


def _count(X: Matrix, y: Bools) -> Verdict:
    errors = best_split(X, y)[0]
    return Verdict(len(y), errors == 0, errors)


def _search(X: Matrix, y: Bools) -> Verdict:
    best = best_line(X, y)
    line = np.append(best.coef, best.intercept).astype(float) if best.errors else None
    return Verdict(len(y), best.errors == 0, best.errors, line)
