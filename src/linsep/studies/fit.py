"""The job of `linsep fit`: hold some rows out, train on the others, and score both."""

from dataclasses import dataclass

from linsep.base.arrays import Ints
from linsep.data.dataset import Dataset
from linsep.learn.fit import Fit
from linsep.model.model import Model
from linsep.studies.evaluate import Evaluation, judge
from linsep.studies.training import Recipe, train_for_saving


@dataclass(frozen=True)
class FitStudy:
    dataset: Dataset
    test_rows: Ints
    recipe: Recipe
    model: Model  # learned from the training rows alone
    fit: Fit
    train: Evaluation
    test: Evaluation | None


def fit_study(dataset: Dataset, recipe: Recipe, train_rows: Ints, test_rows: Ints) -> FitStudy:
    trained, on_training = train_for_saving(dataset, recipe, train_rows if len(test_rows) else None)
    model, on_test = trained.model, None
    if len(test_rows):
        held_out = dataset.take(test_rows)
        on_test = judge(model, model.design(held_out.table), held_out.y)
    return FitStudy(dataset, test_rows, recipe, model, trained.fit, on_training, on_test)
