from pathlib import Path
from typing import Annotated, Literal

import typer

from linsep.base.errors import LinsepError
from linsep.base.files import check_outputs, write_atomically
from linsep.base.progress import note
from linsep.cli.common_options import Json
from linsep.cli.data_options import DataOptions
from linsep.cli.model_options import PerceptronFlags, Seed
from linsep.data.sources import input_files
from linsep.data.write import write_csv
from linsep.learn.perceptron.settings import TEXTBOOK
from linsep.present.terminal import print_json
from linsep.present.trace import remarks, trace_columns, trace_json, trace_latex, trace_markdown, trace_text
from linsep.studies.trace import DEFAULT_STEPS, TraceStudy, trace_study

_FORMAT_OF = {".md": "markdown", ".csv": "csv", ".tex": "latex"}
_ANIMATIONS = (".gif", ".html", ".htm")
_WRITERS = {"text": trace_text, "markdown": trace_markdown, "latex": trace_latex}


def command(
    data: DataOptions,
    perceptron: PerceptronFlags,
    form: Annotated[
        Literal["text", "markdown", "csv", "latex"] | None,
        typer.Option("--format", help="The table's form.  [default: by the ending of --out, else text]"),
    ] = None,
    out: Annotated[Path | None, typer.Option(help="Write the table to this file.")] = None,
    animate: Annotated[
        Path | None,
        typer.Option(help="For two features and two classes: a .gif, or an .html page to step through."),
    ] = None,
    max_steps: Annotated[int, typer.Option(min=1, help="The most steps to list.")] = DEFAULT_STEPS,
    updates_only: Annotated[
        bool, typer.Option("--updates-only", help="List only the steps that changed a weight.")
    ] = False,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Print a perceptron's steps, as a student works them by hand.

    It trains on every row, in the textbook setting unless a flag says otherwise.

    Example: linsep trace iris --classes setosa,versicolor --rule step --updates-only
    """
    check_outputs([out, animate], input_files(data.source))
    if animate and animate.suffix.lower() not in _ANIMATIONS:
        raise LinsepError(f"Cannot tell what kind of animation {animate} is; end its name in .gif or .html.")
    if out and out.suffix.lower() in _ANIMATIONS:
        raise LinsepError(f"--out takes the table, as .txt, .md, .csv or .tex; give --animate {out} instead.")
    settings = perceptron.settings(seed, **TEXTBOOK)
    study = trace_study(data.load(), settings, max_steps, updates_only)
    if animate:
        _animate(study, animate)

    kind = form or _FORMAT_OF.get(out.suffix.lower() if out else "", "text")
    if out or not as_json:
        if kind == "csv":
            write_csv({column.name: column.cells for column in trace_columns(study, shorten=False)}, out)
        elif out:
            write_atomically(out, _WRITERS[kind](study))
        else:
            print(_WRITERS[kind](study), end="")
    if as_json:
        print_json(trace_json(study))
    if out or as_json or kind == "csv":
        for remark in remarks(study):
            note(remark)
    for path in filter(None, (out, animate)):
        note(f"Wrote {path}.")


def _animate(study: TraceStudy, path: Path) -> None:
    if len(study.features) != 2:
        raise LinsepError(
            f"--animate draws two features, not {len(study.features)}; pick two with --features."
        )
    if len(study.units) != 1:
        raise LinsepError(f"--animate draws one output, not {len(study.units)}; pick two --classes.")
    from linsep.present.animation import trace_gif, trace_page

    write_atomically(path, trace_gif(study) if path.suffix.lower() == ".gif" else trace_page(study))
