"""`linsep inspect`: shows how a file is read."""

from datetime import date, timedelta
from typing import Annotated

import numpy as np
import typer

from linsep.cli.data_options import DataOptions
from linsep.cli.scale import measured, workplace
from linsep.data.categories import fit_category
from linsep.data.cells import counted, listed
from linsep.data.dataset import Dataset
from linsep.data.statistics import Column, Statistics
from linsep.present.terminal import print_json, print_line, print_table

_MOST_COLUMNS_SHOWN = 200


def _summary(statistics: Statistics, column: Column) -> str:
    if column.kind == "category":
        levels = fit_category(column.name, statistics.spellings[column.name]).levels
        return f"{counted(len(levels), 'level')}: {listed(levels, 4)}"
    if column.mean is None:
        return ""
    if column.kind == "date":
        return f"mean {date(1970, 1, 1) + timedelta(column.mean)}"
    return f"{column.mean:.0%} true" if column.kind == "boolean" else f"mean {column.mean:.6g}"


def command(
    data: DataOptions, json: Annotated[bool, typer.Option("--json", help="Print the result as JSON.")] = False
) -> None:
    """Show how a file is read: its rows, classes and features, and each decision made on the way.

    Example: linsep inspect iris
    """
    with workplace(data.reading) as place:
        opened = place.open(data)
        if isinstance(opened, Dataset):
            dataset, statistics, notes = opened, opened.statistics, opened.notes
            counts = np.bincount(dataset.y, minlength=len(dataset.classes)).tolist()
        else:
            dataset, statistics, counts = opened.sample, measured(opened).whole, opened.sizes.tolist()
            notes = (*dataset.notes, *statistics.notes())
    sizes, columns = dict(zip(dataset.classes, counts, strict=True)), statistics.features
    if json:
        print_json(
            {
                "rows": statistics.rows,
                "target": dataset.target,
                "classes": sizes,
                "columns": [column._asdict() for column in columns],
                "left_out": [
                    name
                    for name in dataset.table.names
                    if name not in dataset.readings and name != dataset.target
                ],
                "notes": notes,
            }
        )
        return
    rows, features = counted(statistics.rows, "row"), counted(len(columns), "feature")
    print_line(f"{dataset.table.source}: {rows}, {len(sizes):,} classes, {features}")
    print_line()
    print_table([dataset.target, "rows"], [(name, f"{size:,}") for name, size in sizes.items()])
    print_line()
    shown = columns[:_MOST_COLUMNS_SHOWN]
    print_table(
        ["feature", "kind", "values", "missing"],
        [(column.name, column.kind, _summary(statistics, column), f"{column.missing:,}") for column in shown],
        left=3,
    )
    if len(shown) < len(columns):
        print_line(f"and {len(columns) - len(shown):,} more, which --json lists")
