"""`linsep predict`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from linsep.base.files import check_outputs
from linsep.cli.common_options import Json, ModelFile
from linsep.cli.data_options import ReadFlags, split_names
from linsep.cli.scale import Cluster, workplace
from linsep.data.sources import input_files
from linsep.data.table import Table
from linsep.data.write import csv_bytes, csv_output, write_csv
from linsep.model.file import load
from linsep.model.model import Model
from linsep.present.terminal import print_json
from linsep.studies.predict import predictions


def command(
    model_file: ModelFile,
    source: Annotated[
        str, typer.Argument(metavar="DATA", help="The rows to classify; - for standard input.")
    ],
    *,
    out: Annotated[
        Path | None, typer.Option(metavar="CSV", help="Write here, not to standard output.")
    ] = None,
    keep: Annotated[
        list[str] | None, typer.Option(metavar="A,B", help="Columns to copy to the output, such as an ID.")
    ] = None,
    probabilities: Annotated[
        bool, typer.Option("--probabilities", "--proba", help="Add a column for each class's probability.")
    ] = False,
    reading: ReadFlags,
    cluster: Cluster = None,
    json: Json = False,
) -> None:
    """Give the class of each row of a file, as CSV: one row for each input row, in order.

    Columns are matched by name, in any order or letter case, and others are ignored.

    Example: linsep predict model.json new.csv --keep id --out classes.csv
    """
    check_outputs([out], input_files(model_file, source))
    model = load(model_file)
    kept = [name for names in keep or () for name in split_names(names) or ()]
    with workplace(reading, cluster) as place:
        # JSON holds each column whole, so it cannot be streamed.
        if not json and (parts := place.parts(source, model.row_values)):
            from linsep.studies.batches import over_parts

            with csv_output(out) as stream:
                stream.writelines(
                    over_parts(model, parts, place.store, partial(_csv_rows, model, kept, probabilities))
                )
            return
        columns = predictions(model, reading.read(source), kept, probabilities)
        if out or not json:
            write_csv(columns, out)
    if json:
        print_json({name: list(cells) for name, cells in columns.items()})


def _csv_rows(model: Model, kept: list[str], probabilities: bool, table: Table, is_first: bool) -> bytes:
    return csv_bytes(predictions(model, table, kept, probabilities), header=is_first)
