"""Trains one model as the options ask, for `linsep fit` and `linsep plot`."""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

import numpy as np
import typer

from linsep.base.arrays import Ints
from linsep.base.errors import LinsepError
from linsep.base.progress import note
from linsep.base.tasks import TaskMap
from linsep.cli.data_options import DataOptions
from linsep.cli.model_options import ModelOptions, flag_name
from linsep.cli.scale import measured, workplace
from linsep.data.dataset import Dataset
from linsep.studies.copies import holdout_with_copies
from linsep.studies.fit import FitStudy, fit_study
from linsep.studies.training import Recipe

if TYPE_CHECKING:
    from linsep.data.stream import Stream

_TEST_SIZE = 0.2
# Flags that a learner would silently ignore, unless another has one of these values.
_NEEDS = {
    "alpha": ("perceptron", "penalty", ("l2", "l1", "elasticnet")),
    "l1_ratio": ("perceptron", "penalty", ("elasticnet",)),
    "validation_fraction": ("perceptron", "early_stopping", (True,)),
    "eta0": ("logistic", "solver", ("gd", "adam")),
}
FitTestSize = Annotated[
    float | None,
    typer.Option(
        help="The share of rows held out to test; 0 trains on every row.  "
        f"[default: {_TEST_SIZE}; 0 for a pattern file]"
    ),
]


def train_as_asked(
    data: DataOptions, learner: ModelOptions, test_size: float | None, seed: int, cluster: str | None = None
) -> FitStudy:
    """Read, split, choose a model if none is named, and train. Each default that is taken gets a note."""
    recipe = learner.recipe(seed)
    if recipe:
        _refuse_idle_flags(learner, recipe.settings.kind)
    with workplace(data.reading, cluster) as place:
        opened = place.open(data)
        train = _train_in_memory if isinstance(opened, Dataset) else _train_streamed
        return train(opened, recipe, learner, test_size, seed, place.tasks)  # type: ignore[arg-type]


def _train_streamed(
    stream: "Stream",
    recipe: Recipe | None,
    learner: ModelOptions,
    test_size: float | None,
    seed: int,
    tasks: TaskMap,
) -> FitStudy:
    from linsep.studies.streamed_fit import fit_stream

    split = measured(
        stream, _TEST_SIZE if test_size is None else test_size, seed, log=recipe is None or recipe.log
    )
    recipe = recipe or _selected(stream.sample, np.flatnonzero(~split.sample_held), learner, seed, tasks)
    return fit_stream(split, recipe)


def _train_in_memory(
    dataset: Dataset,
    recipe: Recipe | None,
    learner: ModelOptions,
    test_size: float | None,
    seed: int,
    tasks: TaskMap,
) -> FitStudy:
    if dataset.table.patterns is not None:
        dataset, recipe = _for_patterns(dataset, recipe, learner, seed)
        if test_size is None:
            test_size = 0
            note("A pattern file is a training set, so every record trains (--test-size holds some out).")
    train_rows, test_rows = holdout_with_copies(dataset, _TEST_SIZE if test_size is None else test_size, seed)
    if test_size != 0 and not len(test_rows):
        note(f"{dataset.n_rows:,} rows are too few to hold that share out, so every row trains.")
    return fit_study(
        dataset, recipe or _selected(dataset, train_rows, learner, seed, tasks), train_rows, test_rows
    )


def _refuse_idle_flags(learner: ModelOptions, kind: str) -> None:
    given = learner.perceptron.given() | learner.others.given()
    for name, (owner, needed, values) in _NEEDS.items():
        if name in given and kind == owner and given.get(needed) not in values:
            wanted = " ".join([flag_name(needed), " or ".join(v for v in values if isinstance(v, str))])
            raise LinsepError(f"{flag_name(name)} has no effect without {wanted.strip()}; add that.")


def _for_patterns(
    dataset: Dataset, recipe: Recipe | None, learner: ModelOptions, seed: int
) -> tuple[Dataset, Recipe | None]:
    """A threshold net, unless the options ask for a model of the labels."""
    if recipe is None and learner.model is None:
        recipe = replace(learner, model="perceptron").recipe(seed)
    if recipe is None or recipe.settings.kind != "perceptron" or learner.perceptron.multiclass == "joint":
        return replace(dataset, targets=None), recipe
    if dataset.targets is not None:
        note("A perceptron learns the target vectors of the pattern file, each output by itself.")
    return dataset, recipe


def _selected(dataset: Dataset, rows: Ints, learner: ModelOptions, seed: int, tasks: TaskMap) -> Recipe:
    from linsep.studies.select import select_recipe

    selection = select_recipe(
        dataset,
        rows,
        seed,
        log=learner.log,
        degree=learner.degree,
        class_weight=learner.class_weight,
        tasks=tasks,
    )
    how = f"cross-validation on {selection.rows:,}" if selection.folds else "their fit to the"
    note(f"Compared {len(selection.candidates)} models by {how} training rows (--model names one).")
    return selection.recipe
