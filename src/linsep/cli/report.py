"""`linsep report`."""

import shlex
from pathlib import Path
from typing import Annotated, Any

import typer

from linsep.base.errors import LinsepError
from linsep.base.files import check_outputs, write_atomically
from linsep.cli.common_options import Json
from linsep.cli.data_options import DataOptions
from linsep.cli.model_options import ModelOptions, Seed
from linsep.cli.scale import Cluster, measured, workplace
from linsep.data.dataset import Dataset
from linsep.data.sources import input_files
from linsep.model.file import save
from linsep.present.page.render import render_page
from linsep.present.page.summary import print_summary, report_json
from linsep.present.terminal import print_json
from linsep.studies.report import report_study


def command(
    context: typer.Context,
    data: DataOptions,
    *,
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="The folder for report.html and model.json.")
    ] = Path("linsep-report"),
    seed: Seed = 0,
    cluster: Cluster = None,
    json: Json = False,
    learner: ModelOptions,
) -> None:
    """Write one page: whether a linear rule separates the classes, the best rule, and its accuracy.

    The page needs no network and no other file. The model beside it has learned from every row.

    Example: linsep report iris
    """
    page, model_file = out / "report.html", out / "model.json"
    if blocker := next((place for place in (out, *out.parents) if place.is_file()), None):
        raise LinsepError(f"{blocker} is a file; give --out a folder for report.html and model.json.")
    check_outputs([page, model_file], input_files(data.source))
    recipe = learner.recipe(seed)
    with workplace(data.reading, cluster) as place:
        opened = place.open(data, proofs=True)
        dataset, streamed = (
            (opened, None) if isinstance(opened, Dataset) else (opened.sample, measured(opened, log=True))
        )
        preparation: dict[str, Any] = {
            "log": learner.log,
            "degree": learner.degree,
            "class_weight": learner.class_weight,
        }
        report = report_study(dataset, recipe, seed, tasks=place.tasks, streamed=streamed, **preparation)
    html = render_page(report, _as_typed(context))
    save(report.model, model_file)
    write_atomically(page, html)
    if json:
        print_json(report_json(report, page, model_file))
    else:
        print_summary(report, page, model_file)


def _as_typed(context: Any) -> str:
    """The command that makes the same report: each option that was changed and bears on it."""
    words = ["linsep", "report", context.params["source"]]
    for option in context.command.params:
        value = context.params[option.name]
        if option.name in ("source", "out", "json", "cluster") or value == option.default:
            continue
        if isinstance(value, bool):
            words.append((option.opts if value else option.secondary_opts)[0])
        else:
            words += [option.opts[0], str(value)]
    return shlex.join(words)
