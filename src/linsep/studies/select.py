"""Chooses a learner, its penalty and the columns' scale, by cross-validation."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass

import numpy as np

from linsep.base.arrays import Ints
from linsep.base.progress import progress
from linsep.base.tasks import TaskMap, local_tasks
from linsep.data.dataset import Dataset
from linsep.learn.perceptron.compiling import compiling_meanwhile
from linsep.learn.weights import row_weights
from linsep.studies.search_plan import SearchPlan, plan_search
from linsep.studies.training import Recipe
from linsep.studies.trials import Contest, Split, Trial, joined, run_trial

# A lead in accuracy counts only if it is this many standard errors of the paired difference.
_CLEAR_LEAD = 2.0


@dataclass(frozen=True)
class Candidate:
    recipe: Recipe
    accuracy: float  # balanced, if the classes are weighted
    brier: float  # NaN for a perceptron


@dataclass(frozen=True)
class Selection:
    recipe: Recipe
    candidates: tuple[Candidate, ...]
    rows: int  # how many rows the candidates were compared on
    folds: int  # 0 where the rows are too few to hold any out: the scores are then on the training rows
    repeats: int


def select_recipe(
    dataset: Dataset,
    rows: Ints | None = None,
    seed: int = 0,
    *,
    log: bool = False,
    degree: int = 1,
    class_weight: str | None = None,
    tasks: TaskMap = local_tasks,
) -> Selection:
    """The best recipe for `rows`, which are the only ones looked at. `log` rules out raw columns.

    >>> from linsep.data.dataset import load_dataset
    >>> selection = select_recipe(load_dataset("iris"))
    >>> max(candidate.accuracy for candidate in selection.candidates) > 0.95
    True
    """
    dataset = dataset if rows is None else dataset.take(rows)
    plan = plan_search(dataset, seed, log=log, degree=degree, class_weight=class_weight)
    return search(dataset, plan, tasks)


def search(dataset: Dataset, plan: SearchPlan, tasks: TaskMap) -> Selection:
    trials = run_trials(Contest(dataset, plan.recipes), plan.splits(), "Comparing models", tasks)
    return compare(dataset, plan, trials)


def _compiling(contest: Contest, tasks: TaskMap) -> AbstractContextManager[None]:
    """On a first run, another core compiles the perceptron while the learners before it compile here."""
    dataset, recipes = contest
    follows_others = len(recipes) > 1 and recipes[-1].settings.kind == "perceptron"
    if not follows_others or tasks is not local_tasks:
        return nullcontext()
    return compiling_meanwhile(len(dataset.classes), dataset.table.matrix if dataset.table.sparse else None)


def run_trials(contest: Contest, splits: Sequence[Split], label: str, tasks: TaskMap) -> list[Trial]:
    trials = []
    with _compiling(contest, tasks), progress(label, len(splits)) as advance:
        for trial in tasks(run_trial, contest, splits):
            trials.append(trial)
            advance(1)
    return trials


def compare(dataset: Dataset, plan: SearchPlan, trials: Sequence[Trial]) -> Selection:
    """The most accurate recipe wins, if its lead is clear. Among those it does not clearly beat, the one
    with the best probabilities does: that score is much less noisy than a count of mistakes.
    """
    trial = joined(trials)
    y = dataset.y[trial.rows]
    weights = row_weights(y, len(dataset.classes), plan.recipes[0].class_weight)
    shares = np.full(len(y), 1 / len(y)) if weights is None else weights / weights.sum()
    right = trial.predicted == y
    accuracy, brier = (right * shares).sum(axis=1), (trial.brier * shares).sum(axis=1)
    leader = accuracy.argmax()
    # Repeats score the same rows again, so they do not add to the evidence.
    rows = len(np.unique(trial.rows))
    noise = np.sqrt(((right != right[leader]) * shares**2).sum(axis=1) * len(y) / rows) if plan.folds else 0
    close = np.flatnonzero(accuracy[leader] - accuracy <= _CLEAR_LEAD * noise + 1e-12)
    # Rounded, so that the last bits of a sum never decide: among equals the first, simplest recipe wins.
    winner = close[np.nan_to_num(brier[close], nan=np.inf).round(6).argmin()]
    candidates = tuple(map(Candidate, plan.recipes, accuracy.tolist(), brier.tolist()))
    return Selection(plan.recipes[winner], candidates, rows, plan.folds, plan.repeats)
