"""Dask arrays and frames, as partitions of rows."""

from collections.abc import Callable, Iterator, Sequence
from importlib.util import find_spec
from typing import Any

import dask
import dask.array as da
import numpy as np

from linsep.base.errors import LinsepError
from linsep.base.store import DiskStore, Store


def _partitions(data: Any) -> list[Any]:
    if not isinstance(data, da.Array):
        return data.to_delayed()
    return list(data.rechunk(dict.fromkeys(range(1, data.ndim), -1)).to_delayed().ravel())


def _lengths(data: Any) -> tuple[float, ...]:
    """NaN where a length is not known without computing the partition."""
    return data.chunks[0] if isinstance(data, da.Array) else (np.nan,) * data.npartitions


def _known_lengths(data: Any) -> Any:
    lengths = _lengths(data)
    return dask.compute(*map(dask.delayed(len), _partitions(data))) if np.isnan(lengths).any() else lengths


def _cut_like(column: Any, X: Any) -> Any:
    """A value for each row, in X's partitions."""
    if dask.is_dask_collection(column):
        own, wanted = np.array(_lengths(column)), np.array(_lengths(X))
        both_frames = not (isinstance(column, da.Array) or isinstance(X, da.Array))
        unknown = np.isnan(own).all() and np.isnan(wanted).all()
        if len(own) == len(wanted) and (both_frames or unknown or np.array_equal(own, wanted)):
            return column
        if not isinstance(column, da.Array):
            column = column.to_dask_array(lengths=True)
        elif np.isnan(own).any():
            column = column.copy().compute_chunk_sizes()
    else:
        column = (
            da.from_array(np.asarray(column), -1)
            if np.ndim(column)
            else da.full(sum(_known_lengths(X)), column)
        )
    lengths = _known_lengths(X)
    if len(column) != sum(lengths):
        raise LinsepError(f"X has {sum(lengths):,} rows, but {len(column):,} labels or weights are given.")
    return column.rechunk({0: lengths})


def row_partitions(X: Any, *columns: Any) -> list[Any]:
    """For each partition, X's rows and each column's values, all delayed; None stays None."""
    parts = _partitions(X)
    others = [[None] * len(parts) if one is None else _partitions(_cut_like(one, X)) for one in columns]
    return list(map(list, zip(parts, *others, strict=True)))


def keep_partitions(
    parts: Sequence[Any], functions: Sequence[Callable[[Any], Any]]
) -> tuple[Store, Iterator[Any]]:
    """`Store.keep`: on the workers of the current client or, with none, in temporary files."""
    if client := _current_client():
        from linsep.cluster.connect import check_cluster
        from linsep.cluster.store import ClusterStore

        check_cluster(client)
        remote = ClusterStore(client)
        return remote, remote.keep_delayed(
            [dask.delayed(then)(part) for then, part in zip(functions, parts, strict=True)]
        )
    store = DiskStore()
    jobs = [
        (lambda part, then=then: then(dask.compute(*part, scheduler="sync")), part)
        for then, part in zip(functions, parts, strict=True)
    ]
    return store, store.keep(jobs)


def _current_client() -> Any:
    if not find_spec("distributed"):
        return None
    from distributed import get_client

    try:
        return get_client()
    except ValueError:
        return None


def map_rows(function: Callable[[Any], Any], X: Any, empty: Any) -> da.Array:
    """A lazy array of `function` of each partition. `empty` is its result for no rows."""
    apply, shared = dask.delayed(_unless_empty), dask.delayed(function, traverse=False)
    parts = [
        da.from_delayed(apply(shared, part, empty), (length, *empty.shape[1:]), meta=empty)
        for part, length in zip(_partitions(X), _lengths(X), strict=True)
    ]
    return da.concatenate(parts)


def _unless_empty(function: Callable[[Any], Any], rows: Any, empty: Any) -> Any:
    return function(rows) if rows.shape[0] else empty


def sum_over(function: Callable[[Any], Any], parts: Sequence[Any]) -> Any:
    shared = dask.delayed(function, traverse=False)
    return sum(dask.compute(*(dask.delayed(_called)(shared, part) for part in parts)))


def _called(function: Callable[[Any], Any], part: Any) -> Any:
    return function(part)
