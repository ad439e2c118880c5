"""`linsep plot`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer

from linsep.base.arrays import Ints
from linsep.base.errors import LinsepError
from linsep.base.files import check_outputs
from linsep.base.progress import note
from linsep.cli.common_options import Json
from linsep.cli.data_options import DataOptions, split_names
from linsep.cli.model_options import ModelOptions, Seed
from linsep.cli.training import FitTestSize, train_as_asked
from linsep.data.dataset import label_codes
from linsep.data.sources import input_files
from linsep.data.table import Table
from linsep.model.file import load
from linsep.model.model import Model
from linsep.present.fit import fit_json, print_training
from linsep.present.formats import picture_format
from linsep.present.scores import evaluation_json, print_accuracies
from linsep.present.terminal import print_json
from linsep.studies.evaluate import evaluate, label_notes
from linsep.studies.scene import make_scene


def command(
    saved: Annotated[
        list[Path] | None,
        typer.Argument(metavar="MODEL", help="A saved model to draw, instead of training one."),
    ] = None,
    *,
    data: DataOptions,
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="The picture: .png, .svg or .pdf.  [default: DATA's name + -plot.png]"
        ),
    ] = None,
    axes: Annotated[
        str | None,
        typer.Option(
            metavar="A,B", help="The two features to show, of a model with more.  [default: the most telling]"
        ),
    ] = None,
    history: Annotated[
        bool,
        typer.Option(
            "--history",
            help="Also draw each epoch: a perceptron's errors, or the loss and accuracy of gd or adam.",
        ),
    ] = False,
    test_size: FitTestSize = None,
    seed: Seed = 0,
    json: Json = False,
    learner: ModelOptions,
) -> None:
    """Draw a classifier's boundary: of a saved model, or of one trained as `fit` trains it.

    With more than two features it shows two of them, and each row's distance from the boundary. For a pattern
    file it shows the letters and each output's weights.

    Example: linsep plot iris --features petal_length,petal_width --out iris.svg
    """
    out = out or Path(f"{Path(data.source).stem.strip('-*?') or 'linsep'}-plot.png")
    picture_format(out)
    check_outputs([out], input_files(data.source, *(saved or ())))
    if not saved:
        result = _plot_trained(
            data,
            _with_epochs(learner, seed) if history else learner,
            test_size,
            seed,
            out,
            axes,
            history,
            json,
        )
    elif len(saved) > 1:
        raise LinsepError("plot takes one DATA file, with at most one MODEL before it.")
    elif history or test_size or data.positive or learner.recipe(seed) or learner.log or learner.degree > 1:
        raise LinsepError(f"{saved[0]} is trained already; leave out the options for training, or the model.")
    else:
        result = _plot_saved(load(saved[0]), data, out, axes, json)
    if json:
        print_json(result | {"picture": str(out)})
    note(f"Wrote {out}.")


def _with_epochs(learner: ModelOptions, seed: int) -> ModelOptions:
    recipe = learner.recipe(seed)
    if recipe is None:
        return replace(learner, model="perceptron")
    if recipe.settings.kind != "perceptron" and getattr(recipe.settings, "solver", "auto") == "auto":
        raise LinsepError(
            "--history draws epochs, which this model lacks; use a perceptron, or --solver gd or adam."
        )
    return learner


def _plot_trained(
    data: DataOptions,
    learner: ModelOptions,
    test_size: float | None,
    seed: int,
    out: Path,
    axes: str | None,
    history: bool,
    json: bool,
) -> dict[str, Any]:
    study = train_as_asked(data, learner, test_size, seed)
    epochs, scored = (
        study.fit.history,
        study.train.scores.rows + (study.test.scores.rows if study.test else 0),
    )
    if study.dataset.n_rows < scored:
        note(f"The picture shows a sample of {study.dataset.n_rows:,} of the {scored:,} rows.")
    _draw(
        study.model,
        study.dataset.table,
        study.test_rows,
        axes,
        study.recipe.label,
        epochs if history else None,
        out,
    )
    if not json:
        print_training(study)
    updates = {"updates": epochs["mistakes"].sum()} if "mistakes" in epochs else {}
    return fit_json(study, None) | updates | ({"history": epochs} if history else {})


def _plot_saved(model: Model, data: DataOptions, out: Path, axes: str | None, json: bool) -> dict[str, Any]:
    table = model.encoding.align(data.reading.read(data.source))
    model = replace(model, target=table.find(data.target)) if data.target else model
    if wanted := split_names(data.classes):
        table = table.take(label_codes(table, model.target, wanted) >= 0)
    evaluation = evaluate(model, table) if table.match(model.target) or table.stated_target else None
    for text in label_notes(model, table, evaluation) if evaluation else ():
        note(text)
    _draw(model, table, np.arange(0), axes or data.features, f"saved {model.kind} model", None, out)
    if evaluation and not json:
        print_accuracies("file", [(table.source, evaluation)])
    return evaluation_json(evaluation, model.classes) if evaluation else {"rows": table.n_rows}


def _draw(
    model: Model,
    table: Table,
    test_rows: Ints,
    axes: str | None,
    label: str,
    history: dict[str, Any] | None,
    out: Path,
) -> None:
    from linsep.present.figures import save_figure
    from linsep.present.letters import plot_letters
    from linsep.present.plot import history_figure, scene_figure

    patterns = table.patterns
    if patterns and not axes and 2 < patterns.inputs.shape[1] == model.coef.shape[1]:
        save_figure(plot_letters(patterns, model.coef, model.intercept, model.classes), out)
        if history:
            beside = out.with_stem(f"{out.stem}-history")
            save_figure(history_figure(history, model.classes), beside)
            note(f"Wrote {beside}.")
        return
    scene = make_scene(model, table, None, test_rows, split_names(axes))
    save_figure(scene_figure(scene, label[0].upper() + label[1:], history), out)
