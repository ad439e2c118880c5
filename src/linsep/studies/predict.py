"""The table that `linsep predict` writes."""

from collections.abc import Sequence
from typing import Any

from linsep.base.errors import LinsepError
from linsep.data.cells import quoted
from linsep.data.read import as_series
from linsep.data.table import Table
from linsep.model.model import Model


def predictions(
    model: Model, table: Table, keep: Sequence[str] = (), probabilities: bool = False
) -> dict[str, Any]:
    """For each row of `table`: the kept columns as typed, the class, and the classes' probabilities."""
    table = model.encoding.align(table)
    kept = [table.find(name) for name in keep]
    X = model.design(table)
    results: dict[str, Any] = {"prediction": as_series(list(model.classes)).gather(model.rule.classes(X))}
    if probabilities:
        shares = model.decision.probabilities(model.output_rule.scores(X))
        results |= {f"probability_{name}": shares[:, place] for place, name in enumerate(model.classes)}
    for name in kept:
        if name in results:
            raise LinsepError(f"The output has its own column {quoted(name)}; take it out of --keep.")
    return {name: table.strings(name) for name in kept} | results
