"""`linsep evaluate`."""

from pathlib import Path
from typing import Annotated

import typer

from linsep.base.files import check_outputs
from linsep.base.progress import note
from linsep.cli.common_options import Json, ModelFile
from linsep.cli.data_options import ReadFlags
from linsep.model.file import load
from linsep.present.evaluation import Tested, evaluations_json, print_evaluations, write_results
from linsep.present.terminal import print_json
from linsep.studies.evaluate import evaluate, label_notes


def command(
    model_file: ModelFile,
    sources: Annotated[list[str], typer.Argument(metavar="DATA...", help="One or more labelled files.")],
    *,
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Write each row's actual and predicted class: as CSV, or for a threshold net as a results "
            "file unless the name ends in .csv.",
        ),
    ] = None,
    reading: ReadFlags,
    json: Json = False,
) -> None:
    """Score a saved model on labelled files.

    A threshold net gets two scores: the rows with all outputs right, and those whose top output is right
    (argmax).

    Example: linsep evaluate model.json january.csv february.csv
    """
    check_outputs([out], [model_file, *sources])
    model = load(model_file)
    results = []
    for source in sources:
        table = model.encoding.align(reading.read(source))
        results.append(Tested(table, evaluate(model, table)))
        for text in label_notes(model, *results[-1]):
            note(text)
    if out:
        write_results(model, results, out)
    if json:
        print_json(evaluations_json(model, results))
    else:
        print_evaluations(model, results)
