"""`linsep pairs`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from linsep.base.errors import LinsepError
from linsep.base.files import check_outputs
from linsep.base.progress import note
from linsep.cli.common_options import Json
from linsep.cli.data_options import DataOptions
from linsep.cli.model_options import PerceptronFlags, Seed, TestSize
from linsep.cli.scale import Cluster, workplace
from linsep.data.cells import listed
from linsep.data.sources import input_files
from linsep.data.write import write_csv
from linsep.present.pairs import pairs_columns, pairs_json, print_pairs
from linsep.present.terminal import print_json
from linsep.studies.pair_data import PairsPlan
from linsep.studies.pair_verdicts import Verdict, cell_verdicts
from linsep.studies.pairs import Cell, PairsStudy, pairs_study

_TABLE = "pairs.csv"


def command(
    data: DataOptions,
    *,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write the pictures and pairs.csv to this folder.")
    ] = None,
    picture_format: Annotated[
        Literal["png", "svg", "pdf"], typer.Option("--format", help="Of the pictures.")
    ] = "png",
    repeats: Annotated[int, typer.Option(help="Split so many times, and give means and spreads.")] = 1,
    top: Annotated[
        int | None, typer.Option(metavar="N", help="Study only the N most relevant features.")
    ] = None,
    test_size: TestSize = 0.2,
    stratify: Annotated[
        bool,
        typer.Option(
            help="--no-stratify splits each class pair's rows as scikit-learn's train_test_split does."
        ),
    ] = True,
    verdicts: Annotated[
        bool, typer.Option(help="Prove each cell's separability and find its best line.")
    ] = True,
    seed: Seed = 0,
    cluster: Cluster = None,
    json: Json = False,
    perceptron: PerceptronFlags,
) -> None:
    """Train a perceptron on every class pair and feature pair.

    Prints each cell's accuracy beside a proved verdict and the best that any line can do, then the means and
    the features by relevance. With --out it also draws the boundaries and the accuracy by epoch.

    Example: linsep pairs iris --repeats 50 --out iris-pairs
    """
    plan = PairsPlan(perceptron.settings(seed), test_size, repeats, stratify, top)
    if out is not None:
        if not out.is_dir() and (out.exists() or out.suffix.lower() in (".png", ".svg", ".pdf", ".csv")):
            raise LinsepError(
                f"{out} names a file; --out takes a folder, for the table and several pictures."
            )
        check_outputs([out / _TABLE], input_files(data.source))
    with workplace(data.reading, cluster) as place:
        study = pairs_study(place.load_or_sample(data), plan, place.tasks)
        found, skipped = cell_verdicts(study, place.tasks, lines=out is not None) if verdicts else ({}, [])
    notes = [*study.notes, *skipped]
    for text in notes:
        note(text)
    if json:
        print_json(pairs_json(study, found) | {"notes": notes})
    else:
        print_pairs(study, found)
    if out is None:
        note("No pictures were drawn; --out DIR writes the boundaries and the curves.")
    else:
        _write(study, found, out, picture_format)


def _write(study: PairsStudy, verdicts: dict[Cell, Verdict], folder: Path, kind: str) -> None:
    from linsep.present.figures import save_figure
    from linsep.present.pair_plots import pair_figures

    write_csv(pairs_columns(study, verdicts), folder / _TABLE)
    names = [_TABLE]
    for name, figure in pair_figures(study, verdicts):
        names.append(f"{name}.{kind}")
        save_figure(figure, folder / names[-1])
    more = f" and {len(names) - 4} more pages" if len(names) > 4 else ""
    note(f"Wrote {', '.join(names[:4])}{more} in {folder}.")
    stale = {page.name for stem in ("boundaries", "curves") for page in folder.glob(f"{stem}-*.{kind}")}
    if stale := stale - set(names):
        note(f"Not from this run, and left as they were: {listed(sorted(stale), 4)}.")
