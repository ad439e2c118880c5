"""`linsep evaluate`."""

from collections.abc import Callable, Iterator
from contextlib import nullcontext
from functools import partial, reduce
from pathlib import Path
from typing import Annotated, BinaryIO

import typer

from linsep.base.files import atomic_output, check_outputs
from linsep.base.progress import note
from linsep.cli.common_options import Json, ModelFile
from linsep.cli.data_options import ReadFlags
from linsep.cli.scale import Cluster, workplace
from linsep.data.sources import input_files
from linsep.data.table import Table
from linsep.model.file import load
from linsep.model.model import Model
from linsep.present.evaluation import (
    Tested,
    evaluations_json,
    is_results_file,
    print_evaluations,
    results_csv,
    results_text,
)
from linsep.present.terminal import print_json
from linsep.studies.evaluate import Labelling, evaluate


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
    cluster: Cluster = None,
    json: Json = False,
) -> None:
    """Score a saved model on labelled files.

    A threshold net gets two scores: the rows with all outputs right, and those whose top output is right
    (argmax).

    Example: linsep evaluate model.json january.csv february.csv
    """
    check_outputs([out], input_files(model_file, *sources))
    model = load(model_file)
    as_text, results = out is not None and is_results_file(model, out), []
    with workplace(reading, cluster) as place, atomic_output(out) if out else nullcontext() as stream:
        for position, source in enumerate(sources):
            write = (
                partial(results_text if as_text else results_csv, titled=len(sources) > 1) if out else None
            )
            test = partial(_test, model, write, not position)
            # A results file ends with its totals, so it is written from all the rows at once.
            parts = None if as_text else place.parts(source, model.row_values)
            if parts is None:
                table = model.encoding.align(reading.read(source))
                source, batches = table.source, iter([test(table, True)])
            else:
                from linsep.studies.batches import over_parts

                batches = over_parts(model, parts, place.store, test)
            total = reduce(Labelling.plus, _written(batches, stream))
            for text in total.notes(model, source):
                note(text)
            results.append(Tested(source, total.evaluation))
    if json:
        print_json(evaluations_json(model, results))
    else:
        print_evaluations(model, results)


def _test(
    model: Model, write: Callable[..., bytes] | None, first_file: bool, table: Table, first_part: bool
) -> tuple[Labelling, bytes]:
    evaluation = evaluate(model, table)
    rows = write(model, table, evaluation, is_first=first_file and first_part) if write else b""
    return Labelling.of(model, table, evaluation), rows


def _written(batches: Iterator[tuple[Labelling, bytes]], stream: BinaryIO | None) -> Iterator[Labelling]:
    for labelling, rows in batches:
        if stream:
            stream.write(rows)
        yield labelling
