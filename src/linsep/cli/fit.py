"""`linsep fit`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from linsep.base.arrays import Ints
from linsep.base.files import check_outputs
from linsep.base.progress import note
from linsep.cli.common_options import Json
from linsep.cli.data_options import DataOptions
from linsep.cli.model_options import ModelOptions, Seed
from linsep.data.dataset import Dataset
from linsep.data.split import holdout
from linsep.model.file import save
from linsep.present.fit import fit_json, print_fit
from linsep.present.terminal import print_json
from linsep.studies.fit import fit_study
from linsep.studies.training import Recipe

_TEST_SIZE = 0.2


def command(
    data: DataOptions,
    *,
    out: Annotated[Path | None, typer.Option(metavar="MODEL", help="Save the model here, as JSON.")] = None,
    test_size: Annotated[
        float | None,
        typer.Option(
            help="The share of rows held out to test; 0 trains on every row.  "
            f"[default: {_TEST_SIZE}; 0 for a pattern file]"
        ),
    ] = None,
    seed: Seed = 0,
    json: Json = False,
    learner: ModelOptions,
) -> None:
    """Train a classifier, score it on held-out rows, and save it.

    A pattern file is a training set: by default a perceptron learns the target vectors of all its records.

    Example: linsep fit iris --out model.json
    """
    check_outputs([out], [data.source])
    recipe = learner.recipe(seed)
    dataset = data.load()
    if dataset.table.patterns is not None:
        dataset, recipe = _for_patterns(dataset, recipe, learner, seed)
        if test_size is None:
            test_size = 0
            note("A pattern file is a training set, so every record trains (--test-size holds some out).")
    train_rows, test_rows = holdout(dataset.y, _TEST_SIZE if test_size is None else test_size, seed)
    if test_size != 0 and not len(test_rows):
        note(f"{dataset.n_rows:,} rows are too few to hold that share out, so every row trains.")
    study = fit_study(dataset, recipe or _selected(dataset, train_rows, learner, seed), train_rows, test_rows)
    if out:
        save(study.model, out)
    if json:
        print_json(fit_json(study, out))
    else:
        print_fit(study, out)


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


def _selected(dataset: Dataset, rows: Ints, learner: ModelOptions, seed: int) -> Recipe:
    from linsep.studies.select import select_recipe

    selection = select_recipe(
        dataset, rows, seed, log=learner.log, degree=learner.degree, class_weight=learner.class_weight
    )
    how = f"cross-validation on {selection.rows:,}" if selection.folds else "their fit to the"
    note(f"Compared {len(selection.candidates)} models by {how} training rows (--model names one).")
    return selection.recipe
