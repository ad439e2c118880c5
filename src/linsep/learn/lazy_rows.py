"""A dense table that is not stored as rows of floats: a frame, a Fortran-ordered array, or integers.

Learners read it a chunk of rows at a time, so a fit holds no second copy of it.
"""

from collections.abc import Iterator, Sequence
from copy import copy
from typing import Any, NamedTuple

import numpy as np

from linsep.base.arrays import Array, Ints, Matrix
from linsep.base.threads import row_slices, thread_map

MAX_ROWS = 2**31 - 1
_CHUNK_VALUES = 1 << 17
_TILE_ROWS = 512  # so many of a column are read at a stretch
_TILE_OF_ROWS = 16  # where rows are contiguous, so many stay in cache while their columns are walked
_TASK_VALUES = 1 << 17


class _Group(NamedTuple):
    """Columns of one type, whose values lie equally far apart."""

    like: Array  # empty, of that type
    step: int  # in bytes
    places: Ints
    addresses: Ints  # (pieces, places)


class LazyRows:
    """`X[start:stop]` is a view. An index of rows, or `X[:, columns]`, gives a C-ordered array."""

    ndim = 2

    def __init__(self, owner: object, groups: list[_Group], cuts: Ints) -> None:
        """`owner` keeps the memory alive. Piece p of each column has the rows cuts[p] to cuts[p + 1]."""
        self._owner, self._groups, self._cuts, self._rows = owner, groups, cuts, range(cuts[-1])
        narrow = all(group.like.dtype == np.float32 for group in groups)
        self.dtype = np.dtype(np.float32 if narrow else np.float64)

    @staticmethod
    def of_array(X: Array, owner: object = None) -> "LazyRows":
        places = np.arange(X.shape[1])
        group = _Group(_like(X.dtype), X.strides[0], places, X.ctypes.data + X.strides[1] * places[None])
        return LazyRows((X, owner), [group], np.array([0, len(X)]))

    @staticmethod
    def of_columns(pieces: Sequence[Sequence[Array]], owner: object = None) -> "LazyRows":
        """From consecutive pieces of rows, each a list of columns."""
        if len(pieces) > 1:  # a column's pieces must be stored alike
            dtypes = [
                np.result_type(*{part.dtype for part in column}) for column in zip(*pieces, strict=True)
            ]
            pieces = [list(map(np.ascontiguousarray, piece, dtypes)) for piece in pieces]
        kinds: dict[tuple[Any, int], list[int]] = {}
        for place, column in enumerate(max(pieces, key=lambda piece: len(piece[0]))):
            kinds.setdefault((column.dtype, column.strides[0]), []).append(place)
        addresses = np.array([[column.ctypes.data for column in piece] for piece in pieces])
        groups = [
            _Group(_like(dtype), step, np.array(places), addresses.take(places, axis=1))
            for (dtype, step), places in kinds.items()
        ]
        return LazyRows((pieces, owner), groups, np.cumsum([0, *(len(piece[0]) for piece in pieces)]))

    @property
    def shape(self) -> tuple[int, int]:
        return len(self._rows), sum(len(group.places) for group in self._groups)

    @property
    def size(self) -> int:
        return len(self) * self.shape[1]

    def __len__(self) -> int:
        return len(self._rows)

    def __reduce__(self) -> Any:
        """Addresses mean nothing in another process."""
        return np.asarray, (np.asarray(self),)

    def __copy__(self) -> "LazyRows":
        view = object.__new__(LazyRows)
        vars(view).update(vars(self))
        return view

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return self.take(np.arange(len(self))).astype(dtype or self.dtype, copy=False)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, tuple):
            return self.take(np.arange(self.shape[1])[index[1]], axis=1)[index[0]]
        if not isinstance(index, slice):
            return self.take(index)
        view = copy(self)
        view._rows = self._rows[index]
        return view

    def take(self, index: Ints, axis: int = 0) -> Array:
        """These rows in this order, or these distinct columns."""
        if axis:
            return np.asarray(self._only(index), self.dtype)
        (rows, columns), index = self.shape, np.asarray(index, np.int64)
        if len(index) and not 0 <= index.min() <= index.max() < rows:
            raise IndexError(f"A row is not between 0 and {rows - 1}.")
        out = np.empty((len(index), columns), self.dtype)
        moves = self._moves(index)
        moves.sort()  # each column is then read in one sweep
        tasks = row_slices(len(index), min(columns, _TASK_VALUES // _TILE_ROWS), _TASK_VALUES)
        list(thread_map(lambda task: self._fill(moves[task], out), tasks))
        return out

    def chunks(self) -> Iterator[tuple[slice, Array]]:
        rows, columns = self.shape
        step = max(_CHUNK_VALUES // columns, min(_TILE_ROWS, rows // 8), 1)
        buffer, moves = np.empty((min(step, rows), columns), self.dtype), self._moves(np.arange(step))
        for chunk in row_slices(rows, 1, step):
            count = chunk.stop - chunk.start
            self._fill(moves[:count] + (chunk.start * self._rows.step << 32), buffer)
            yield chunk, buffer[:count]

    def _moves(self, index: Ints) -> Ints:
        return (self._rows.start + self._rows.step * index << 32) + np.arange(len(index))

    def _only(self, columns: Ints) -> "LazyRows":
        new_places, view = np.full(self.shape[1], -1), copy(self)
        new_places[columns] = np.arange(len(columns))
        view._groups = [
            group._replace(
                places=new_places[group.places[kept]], addresses=group.addresses.compress(kept, axis=1)
            )
            for group in self._groups
            if (kept := new_places[group.places] >= 0).any()
        ]
        return view

    def _fill(self, rising_moves: Ints, out: Array) -> None:
        from linsep.kernels.gather import gather

        bounds = rising_moves.searchsorted(self._cuts << 32)
        for like, step, places, addresses in self._groups:
            tile = _TILE_ROWS if abs(step) <= 64 else _TILE_OF_ROWS
            gather(like, addresses, step, places, self._cuts, bounds, rising_moves, tile, out)


def _like(dtype: Any) -> Array:
    return np.empty(0, np.uint8 if dtype.kind == "b" else dtype)


def row_chunks(X: Matrix) -> Iterator[tuple[slice, Matrix]]:
    """Consecutive rows as kernels take them, and where they are in X. The next chunk overwrites each."""
    return X.chunks() if isinstance(X, LazyRows) else iter([(slice(0, X.shape[0]), X)])
