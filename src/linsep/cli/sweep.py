"""`linsep sweep`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from linsep.base.errors import LinsepError
from linsep.base.files import check_outputs
from linsep.base.progress import note
from linsep.cli.common_options import Json
from linsep.cli.data_options import DataOptions
from linsep.cli.model_options import ModelOptions, Seed
from linsep.cli.scale import Cluster, workplace
from linsep.data.dataset import label_codes
from linsep.data.encoding import fit_encoding
from linsep.data.sources import input_files
from linsep.data.write import write_csv
from linsep.present.formats import picture_format
from linsep.present.sweep import print_sweep, sweep_columns, sweep_json
from linsep.present.terminal import print_json
from linsep.studies.sweep import sweep_journal, sweep_study
from linsep.studies.sweep_grid import DEFAULTS, Grid, expand_grid, parameters_of, parse_grid, value_text
from linsep.studies.training import Recipe

_FOLDS = 5


def command(
    data: DataOptions,
    *,
    grid: Annotated[
        list[str],
        typer.Option(
            metavar="NAME=V,V…",
            help="A parameter and its values; 0..9 is a run of whole numbers. NAME is a learner's flag, "
            "or seed, model, log, degree or class-weight. Give as many as you like.",
        ),
    ],
    test: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FILE…", help="Labelled files to score on; give DATA first.  [default: cross-validation]"
        ),
    ] = None,
    folds: Annotated[
        int | None, typer.Option(help=f"The folds of the cross-validation.  [default: {_FOLDS}]")
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="CSV", help="Write a row per setting. With it, an interrupted sweep resumes."),
    ] = None,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw each factor's effect: .png, .svg or .pdf.")
    ] = None,
    seed: Seed = 0,
    cluster: Cluster = None,
    json: Json = False,
    learner: ModelOptions,
) -> None:
    """Try every combination of settings, name the best, and measure each factor's effect.

    The learner's flags set whatever --grid does not vary. By default the learner is a perceptron.

    Example: linsep sweep iris --grid rule=margin,step,sign --grid max-iter=5,50 --out sweep.csv
    """
    sources = test or []
    if sources and folds is not None:
        raise LinsepError("--test and --folds are two ways to score; give one of them.")
    if learner.others.cv is not None and not sources and folds is None:
        note("--cv picks C inside each fit; it is --folds that sets the folds of the sweep.")
    check_outputs([out, plot], input_files(data.source, *sources))
    varied = parse_grid(grid)
    bases = _bases(learner, varied, seed)
    if plot and picture_format(plot) and max(map(len, varied.values())) < 2:
        raise LinsepError("--plot draws the effect of a factor; give --grid two values or more.")
    with workplace(data.reading, cluster) as place:
        dataset, tests = place.load_or_sample(data), [data.reading.read(source) for source in sources]
        if data.classes:
            aligned = map(fit_encoding(dataset).align, tests)
            tests = [
                table.take(label_codes(table, dataset.target, dataset.classes) >= 0) for table in aligned
            ]
        if dataset.targets is not None and "perceptron" in bases and learner.perceptron.multiclass is None:
            # As in `fit`, a perceptron on a pattern file is a threshold net.
            net = bases["perceptron"]
            bases["perceptron"] = replace(net, settings=replace(net.settings, multiclass="ovr"))  # type: ignore[arg-type]
        settings = expand_grid(varied, bases)
        cv = _FOLDS if folds is None else folds
        # A pipe or a device has no folder to keep a journal in.
        resumable = out is not None and (out.is_file() or not out.exists())
        journal = (
            sweep_journal(out.resolve(), dataset, settings, tests, cv, seed) if out and resumable else None
        )
        sweep = sweep_study(dataset, varied, settings, tests, cv, seed, journal, place.tasks)
    if out:
        write_csv(sweep_columns(sweep), out)
    if journal:
        journal.remove()
    if json:
        print_json(sweep_json(sweep))
    else:
        print_sweep(sweep)
    if plot:
        from linsep.present.figures import save_figure
        from linsep.present.sweep_plot import effects_figure

        save_figure(effects_figure(sweep), plot)
    written = " and ".join(str(path) for path in (out, plot) if path)
    note(
        f"Wrote {written}."
        if written
        else "--out CSV writes a row per setting; --plot FILE draws the effects."
    )


def respell(words: list[str]) -> list[str]:
    """An option takes one word, so `--test A B` becomes `--test A --test B`; so does `--grid X=1 Y=2`."""
    respelled: list[str] = []
    option = None
    for word in words:
        if word.startswith("-") and word != "-":
            option = word.partition("=")[0]
        elif respelled[-1:] != [option] and (option == "--test" or (option == "--grid" and "=" in word)):
            respelled.append(option)
        elif option == "--grid" and word.replace(".", "").replace(",", "").isdecimal():
            raise LinsepError(f"{word!r} is unexpected; join a parameter's values by commas, with no spaces.")
        respelled.append(word)
    return respelled


def _bases(learner: ModelOptions, grid: Grid, seed: int) -> dict[str, Recipe]:
    """For each kind of model, the recipe that the flags give. The grid's names help to pick the learner."""
    if learner.model == "auto":
        raise LinsepError(
            "A sweep varies named learners; name one with --model, or several with --grid model=A,B."
        )
    # A flag at its default names a parameter without conflicting with any other.
    named = {
        name: value_text(DEFAULTS[name]) if isinstance(DEFAULTS[name], tuple | None) else DEFAULTS[name]
        for name in grid
    }
    bases = {}
    for kind in grid.get("model", [learner.model]):
        groups = {}
        for group in ("perceptron", "others"):
            given = {name: named.get(name, value) for name, value in vars(getattr(learner, group)).items()}
            if "model" in grid:
                # Among several kinds, a flag is for those that have it.
                own = parameters_of(str(kind)) | ({"textbook"} if kind == "perceptron" else set())
                given = {name: value for name, value in given.items() if name in own}
            groups[group] = type(getattr(learner, group))(**given)
        options = replace(learner, model=kind, **groups)
        recipe = options.recipe(seed) or replace(options, model="perceptron").recipe(seed)
        assert recipe is not None
        bases[recipe.settings.kind] = recipe
    return bases
