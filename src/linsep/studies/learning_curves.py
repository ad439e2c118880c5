"""How accuracy grows: with the number of training rows, and with a perceptron's epochs."""

from dataclasses import dataclass, replace

import numpy as np

from linsep.base.arrays import Floats
from linsep.base.tasks import TaskMap
from linsep.data.dataset import Dataset
from linsep.learn.perceptron.settings import PerceptronSettings
from linsep.studies.search_plan import SearchPlan, sample_rows
from linsep.studies.select import run_trials
from linsep.studies.training import Recipe, train_model
from linsep.studies.trials import Contest, Split

_SHARES = (1 / 16, 1 / 8, 1 / 4, 1 / 2, 1)
_MIN_ROWS_PER_CLASS = 3
_ENOUGH_TEST_ROWS = 2000


@dataclass(frozen=True)
class LearningCurves:
    sizes: tuple[int, ...]  # training rows; none, if the table is too small to hold any out
    on_training: tuple[float, ...]
    on_held_out: tuple[float, ...]
    by_epoch: Floats  # a perceptron's accuracy on its training rows
    stop_reason: str


def learning_curves(
    dataset: Dataset, recipe: Recipe, plan: SearchPlan, seed: int, tasks: TaskMap
) -> LearningCurves:
    """Both curves use the rows that the search looked at, so they cost a fraction of it."""
    folds = [plan.without(0, fold) for fold in range(plan.folds)]
    folds = folds[: 1 + _ENOUGH_TEST_ROWS * plan.folds // len(plan.rows)]
    fewest = _MIN_ROWS_PER_CLASS * len(dataset.classes)
    shares = [share for share in _SHARES if folds and share * len(folds[0].train) >= fewest]
    splits = []
    for share in shares:
        for train, test in folds:
            part = train[sample_rows(dataset.y[train], round(share * len(train)), seed)]
            splits.append(Split(part, np.concatenate([part, test])))
    trials = run_trials(Contest(dataset, (recipe,)), splits, "Learning curves", tasks)
    points = np.zeros((3, len(splits)))
    for place, (split, trial) in enumerate(zip(splits, trials, strict=True)):
        right, size = trial.predicted[0] == dataset.y[trial.rows], len(split.train)
        points[:, place] = size, right[:size].mean(), right[size:].mean()
    sizes, on_training, on_held_out = points.reshape(3, len(shares), len(folds) or 1).mean(axis=2).tolist()

    if not isinstance(recipe.settings, PerceptronSettings):
        recipe = replace(recipe, settings=PerceptronSettings(seed=seed))
    fit = train_model(dataset, recipe, plan.rows).fit
    return LearningCurves(
        tuple(map(round, sizes)),
        tuple(on_training),
        tuple(on_held_out),
        fit.history["accuracy"],
        fit.stop_reason,
    )
