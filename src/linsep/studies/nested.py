"""An accuracy that the choice of model cannot flatter: no scored row has had a say in that choice."""

import math
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Literal

import numpy as np

from linsep.base.arrays import Ints
from linsep.base.tasks import TaskMap, local_tasks
from linsep.data.dataset import Dataset
from linsep.studies.copies import distinct_rows
from linsep.studies.metrics import Scores, roc_auc, score_predictions, wilson_interval
from linsep.studies.search_plan import SearchPlan, deal
from linsep.studies.select import Selection, compare, run_trials, search
from linsep.studies.trials import Contest, Split, Trial, joined

# This many rows pin an accuracy to within a point, so a large table needs no further folds.
_ENOUGH_SCORED_ROWS = 10_000
_LARGE_TABLE_FOLDS = 5

Method = Literal["nested", "separate", "leave_one_out", "truth_table"]


@dataclass(frozen=True)
class Estimate:
    """Predictions for rows that took no part in the preprocessing, the choice or the fit that made them.

    A truth table is the exception: no other rows can exist, so the rule is scored on those that it learned.
    """

    method: Method
    rows: Ints  # in file order
    predicted: Ints
    scores: Scores
    auc: float  # the mean over the folds; NaN unless there are two classes
    distinct: float = 1.0  # the share of the rows that are no copies

    @property
    def interval(self) -> tuple[float, float]:
        """Copies of a row add no evidence."""
        return wilson_interval(self.scores.correct * self.distinct, self.scores.rows * self.distinct)


def choose_and_estimate(
    dataset: Dataset, plan: SearchPlan, seed: int, tasks: TaskMap = local_tasks
) -> tuple[Selection, Estimate]:
    """The selection is the one that `select_recipe` makes on the same rows with the same seed."""
    if len(plan.rows) < dataset.n_rows:
        selection = search(dataset, plan, tasks)
        splits = _unsearched_splits(dataset, plan.rows, seed)
        estimate = _scored("separate", dataset, selection, splits, tasks)
    elif plan.folds:
        selection, estimate = _nested(dataset, plan, tasks)
    else:
        selection = search(dataset, plan, tasks)
        estimate = (
            _scored("truth_table", dataset, selection, plan.splits(), tasks)
            if _is_truth_table(dataset)
            else _leave_one_out(dataset, plan, tasks)
        )
    return selection, replace(estimate, distinct=1 - plan.copies / dataset.n_rows)


def _scored(
    method: Method, dataset: Dataset, selection: Selection, splits: list[Split], tasks: TaskMap
) -> Estimate:
    trials = run_trials(Contest(dataset, (selection.recipe,)), splits, "Scoring", tasks)
    return _estimate(method, dataset, trials)


def _is_truth_table(dataset: Dataset) -> bool:
    """Whether the rows are each combination of two or more two-valued columns, once."""
    columns = [dataset.table.coded(name).codes for name in list(dataset.readings)[: dataset.n_rows]]
    return (
        len(columns) > 1
        and all(len(set(column)) == 2 for column in columns)
        and len(set(zip(*columns, strict=True))) == dataset.n_rows == 2 ** len(columns)
    )


def _nested(dataset: Dataset, plan: SearchPlan, tasks: TaskMap) -> tuple[Selection, Estimate]:
    """The inner folds are the other outer folds. So the fit that lacks folds i and j serves twice: its
    predictions for j help to choose the model that is scored on i, and those for i the one scored on j.
    """
    pairs = list(combinations(range(plan.folds), 2)) if len(plan.recipes) > 1 else []
    places = [
        (repeat, *folds) for repeat in range(plan.repeats) for folds in [*zip(range(plan.folds)), *pairs]
    ]
    splits = [plan.without(*place) for place in places]
    trials = run_trials(Contest(dataset, plan.recipes), splits, "Comparing models", tasks)
    lacking = dict(zip(places, trials, strict=True))
    estimates = []
    for repeat, fold_of in enumerate(plan.fold_of):
        scored = []
        for fold in range(plan.folds):
            inner = [lacking[repeat, *pair] for pair in pairs if fold in pair]
            evidence = [trial.where(fold_of[trial.rows] != fold) for trial in inner]
            scored.append(_winners(dataset, plan, evidence, lacking[repeat, fold]))
        estimates.append(_estimate("nested", dataset, scored))
    # The median repeat depends little on the deal and, unlike a mean, has mistakes that can be listed.
    median = sorted(estimates, key=lambda estimate: estimate.scores.correct)[plan.repeats // 2]
    return compare(dataset, plan, [trial for place, trial in lacking.items() if len(place) == 2]), median


def _leave_one_out(dataset: Dataset, plan: SearchPlan, tasks: TaskMap) -> Estimate:
    """A tiny table's recipe is chosen on its training rows, and so is the one that each row is scored by."""
    splits = [Split(np.delete(plan.rows, row), plan.rows) for row in plan.rows]
    trials = run_trials(Contest(dataset, plan.recipes), splits, "Scoring", tasks)
    scored = [
        _winners(dataset, plan, [trial.where(trial.rows != row)], trial.where(trial.rows == row))
        for row, trial in enumerate(trials)
    ]
    return _estimate("leave_one_out", dataset, scored)


def _winners(dataset: Dataset, plan: SearchPlan, evidence: list[Trial], trial: Trial) -> Trial:
    """The part of `trial` that belongs to the recipe which `evidence` favours."""
    return trial.of(plan.recipes.index(compare(dataset, plan, evidence).recipe)) if evidence else trial


def _unsearched_splits(dataset: Dataset, searched: Ints, seed: int) -> list[Split]:
    """Folds of the rows that the search never saw. The searched rows always train."""
    y = dataset.y
    unseen = np.delete(np.arange(len(y)), searched)
    _, distinct, original = np.unique(
        distinct_rows(dataset)[1][unseen], return_index=True, return_inverse=True
    )
    folds = min(_LARGE_TABLE_FOLDS, len(distinct))
    fold_of = deal(y[unseen[distinct]], folds, seed)[original]
    needed = min(folds, math.ceil(_ENOUGH_SCORED_ROWS * folds / len(unseen)))
    tests = [unseen[fold_of == fold] for fold in range(needed)]
    return [Split(np.delete(np.arange(len(y)), test), test) for test in tests]


def _estimate(method: Method, dataset: Dataset, trials: list[Trial]) -> Estimate:
    whole = joined(trials)
    order = whole.rows.argsort()
    rows, predicted = whole.rows[order], whole.predicted[0, order]
    scores = score_predictions(dataset.y[rows], predicted, len(dataset.classes))
    # Each fold's model scores on a scale of its own, so the folds' rows cannot be ranked together.
    areas = [roc_auc(dataset.y[trial.rows], trial.score[0]) for trial in trials if len(dataset.classes) == 2]
    known = [area for area in areas if not math.isnan(area)]
    return Estimate(method, rows, predicted, scores, sum(known) / len(known) if known else math.nan)
