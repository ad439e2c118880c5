"""Matches the columns of a new table to those that a model was trained on."""

from collections.abc import Sequence
from typing import NamedTuple

from linsep.base.errors import LinsepError
from linsep.base.progress import note
from linsep.data.cells import counted, listed
from linsep.data.table import SPARSE_PREFIX, Table


class Trained(NamedTuple):
    """The training table's columns."""

    features: Sequence[str]
    names: Sequence[str]  # all of them, in order; none for a sparse file
    target: str | None
    had_header: bool
    indexed: bool  # whether every feature is named as a sparse file's columns are


def _by_name(table: Table, features: Sequence[str]) -> Table:
    if all(map(table.keys.__contains__, features)):
        return table
    exact = set(features) & table.keys.keys()
    found = {name: table.match(name) for name in features if name not in exact}
    # A model may have both x and X, and one column cannot stand for the two.
    if absent := [name for name, match in found.items() if match is None or match in exact]:
        remedy = "add or rename" if len(absent) < len(features) else "check the file and its header, or add"
        raise LinsepError(
            f"{table.source} lacks the column{'s' * (len(absent) > 1)} {listed(absent)}, which the model "
            f"needs; {remedy} {'them' if len(absent) > 1 else 'it'}. The file has {listed(table.names)}."
        )
    return table


def _by_position(table: Table, trained: Trained) -> Table:
    """All the training columns, or all but the class, or only the features, with or without the class."""
    used = {*trained.features, trained.target}
    unlabelled = [name for name in trained.names if name != trained.target]
    for names in (
        trained.names,
        unlabelled,
        trained.features,
        [name for name in trained.names if name in used],
    ):
        if len(names) == len(table.names):
            if trained.had_header or table.has_header:
                note(f"{table.source}: the columns are taken by position, as {listed(names, 6)}.")
            return table.renamed(names)
    raise LinsepError(
        f"{table.source} has {counted(len(table.names), 'column')} to match by position, but the model needs "
        f"{len(trained.features):,}; give the training file's columns, or a header with "
        f"{listed(trained.features)}."
    )


def _by_index(table: Table, features: Sequence[str]) -> Table:
    """A sparse file's columns go by index, unless they are the model's own counted from the other base."""
    zero = f"{SPARSE_PREFIX}0"
    shift = (zero in features) - (zero in table.keys)
    if shift == 0 or len(table.places) != len(features):
        return table
    names = [
        name
        if name == table.stated_target
        else f"{SPARSE_PREFIX}{int(name.removeprefix(SPARSE_PREFIX)) - shift}"
        for name in table.names
    ]
    if not set(features) <= set(names):
        return table
    note(
        f"{table.source} counts its columns from {int(shift > 0)}, unlike the training file; they "
        "are shifted to match."
    )
    return table.renamed(names)


def align(table: Table, trained: Trained) -> Table:
    """The table with a column for each feature, under its name in some spelling."""
    features = trained.features
    if table.stored_patterns is not None and len(table.names) != len(trained.names):
        raise LinsepError(
            f"{table.source} has {len(table.names) - 1:,} inputs in each record, but the model was "
            "trained on "
            f"{len(trained.names) - 1 if trained.names else len(features):,}; give a file of the same size."
        )
    if table.sparse and trained.indexed:
        return _by_index(table, features)
    by_name = table.has_header and (trained.had_header or any(map(table.match, features)))
    return _by_name(table, features) if by_name else _by_position(table, trained)
