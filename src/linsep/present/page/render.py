"""Fills the page's templates. Jinja2 escapes every value, and the scripts get theirs as JSON."""

from importlib.resources import files
from pathlib import PurePath

from jinja2 import Environment, PackageLoader, StrictUndefined

from linsep import __version__
from linsep.data.cells import counted
from linsep.present.fit import learner_lines
from linsep.present.names import short
from linsep.present.page import tables, wording
from linsep.present.page.calculator import calculator_data
from linsep.present.page.plot_data import pair_verdicts, plot_data
from linsep.present.palette import class_colour
from linsep.studies.report import Report

_SCRIPTS = ("chart.js", "plots.js", "calculator.js", "page.js")


def _static(name: str) -> str:
    return files(__package__).joinpath("static", name).read_text(encoding="utf-8")


def render_page(report: Report, command: str) -> str:
    """One HTML file that fetches nothing. `command` is shown as the way to make it again."""
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(short=short, share=wording.share, colour=class_colour, counted=counted)
    environment.policies["json.dumps_kwargs"] = {
        "separators": (",", ":"),
        "ensure_ascii": False,
        "allow_nan": False,
    }
    views = (view.classes for view in report.pairs)
    return environment.get_template("report.html").render(
        report=report,
        dataset=report.dataset,
        scores=report.estimate.scores,
        shown=report.shown.tolist(),
        source=PurePath(report.dataset.table.source).name,
        wording=wording,
        tables=tables,
        learner=learner_lines(report.selection.recipe, report.model, report.trained.fit),
        cells={
            pair: (place, *found)
            for place, (pair, found) in enumerate(zip(views, pair_verdicts(report), strict=True))
        },
        data={"plots": plot_data(report), "calculator": calculator_data(report.model, report.dataset)},
        command=command,
        version=__version__,
        style=_static("page.css"),
        script="\n".join(map(_static, _SCRIPTS)),
    )
