"""LIBSVM files: a label, then index:value for each cell that is not 0. They stay sparse.

A column is named by its index as typed, so zero-based and one-based files need no flag, and a test file may
have fewer or more columns. Indices that the file never uses take no memory.
"""

from dataclasses import replace

import numpy as np
import polars as pl
from scipy.sparse import csr_array, vstack

from linsep.base.arrays import Bools, Ints, Matrix
from linsep.base.errors import LinsepError, check_limit
from linsep.base.threads import row_slices, thread_map
from linsep.data.cells import quoted
from linsep.data.content import Content
from linsep.data.table import SPARSE_PREFIX, Table

MAX_INDEX = 100_000_000
MAX_USED_COLUMNS = 2_000_000
_BATCH_BYTES = 1 << 22


def sparse_table(source: str, matrix: Matrix, first_index: int, labels: pl.Series | None = None) -> Table:
    """The columns in use of a sparse matrix, whose first column has this index."""
    matrix = csr_array(matrix, dtype=np.float64)
    in_use = np.zeros(matrix.shape[1], dtype=bool)
    in_use[matrix.indices] = True
    used = np.flatnonzero(in_use)
    check_limit(f"columns in use in {source}", len(used), MAX_USED_COLUMNS, "drop the rarest, or hash them")
    if len(used) < matrix.shape[1]:
        indices = matrix.indices
        if len(in_use) <= len(indices):  # a look-up beats a search, where its table is small
            indices = (in_use.cumsum(dtype=indices.dtype) - 1)[indices]
        else:
            indices = np.searchsorted(used, indices).astype(indices.dtype)
        matrix = csr_array((matrix.data, indices, matrix.indptr), shape=(matrix.shape[0], len(used)))
    places = {f"{SPARSE_PREFIX}{index + first_index}": place for place, index in enumerate(used.tolist())}
    frame = pl.DataFrame() if labels is None else labels.to_frame("label")
    keys = {name: name for name in (*frame.columns, *places)}
    lines = np.arange(1, matrix.shape[0] + 1)
    return Table(source, keys, frame, lines, matrix=matrix, places=places, stated_target=keys.get("label"))


def _parse_pairs(pairs: pl.Series, counts: Ints, lines: Ints, source: str) -> Matrix:
    """Cells such as 3:0.5, of which each row has so many."""
    index, value = pairs.str.splitn(":", 2).struct.unnest()
    indices = index.cast(pl.Float64, strict=False).to_numpy()  # a float holds an index of any length
    values = value.cast(pl.Float64, strict=False).to_numpy(writable=True)
    starts = np.concatenate([[0], np.cumsum(counts)]).astype(np.int32)

    def refuse(faulty: Bools, fault: str) -> None:
        if faulty.any():
            first = int(faulty.argmax())
            line = lines[np.searchsorted(starts, first, side="right") - 1]
            raise LinsepError(f"{source}, line {line}: {quoted(pairs[first])} {fault}.")

    refuse(indices > MAX_INDEX, f"has an index past the limit of {MAX_INDEX:,}; renumber the columns")
    well_formed = (indices >= 0) & (indices == np.floor(indices)) & np.isfinite(values)
    refuse(~well_formed, "is not an index and a finite number, like 3:0.5; correct it")
    matrix = csr_array((values, indices.astype(np.int32), starts), shape=(len(counts), MAX_INDEX + 1))
    if not matrix.has_canonical_format:
        cells = pl.Series(np.repeat(np.arange(len(counts)), counts) * (MAX_INDEX + 1) + matrix.indices)
        refuse(~cells.is_first_distinct().to_numpy(), "repeats an index of its row; keep one of them")
        matrix.sort_indices()
    return matrix


def _parse_lines(text: pl.Series, first_line: int, source: str) -> tuple[Matrix, pl.Series, Ints]:
    """The cells, label and line of each row."""
    if text.str.contains(r"#|qid:|\t|  ").any():
        text = text.str.replace_all(r"#.*|\bqid:\d+", "").str.replace_all(r"\s{2,}|\t", " ")
    text = text.str.strip_chars()
    lines = np.flatnonzero((text != "").to_numpy()) + first_line
    words = text.filter(text != "").str.split(" ")
    first, counts = words.list.first(), words.list.len().to_numpy().astype(np.int64)
    # A file for prediction may leave out the labels.
    labelled = ~first.str.contains(":", literal=True)
    is_pair = np.ones(counts.sum(), dtype=bool)
    is_pair[counts.cumsum() - counts] = ~labelled.to_numpy()
    matrix = _parse_pairs(words.explode().filter(is_pair), counts - labelled.to_numpy(), lines, source)
    return matrix, pl.select(pl.when(labelled).then(first)).to_series(), lines


def read_libsvm(content: Content) -> Table:
    text = pl.read_lines(content.data, glob=False).to_series()
    text = text.head(1).str.strip_prefix("\ufeff").append(text.slice(1))
    batches = row_slices(len(text), content.size // len(text), _BATCH_BYTES)
    parsed = thread_map(lambda rows: _parse_lines(text[rows], rows.start + 1, content.name), batches)
    parts, labels, lines = zip(*parsed, strict=True)
    matrix = vstack(parts, format="csr")
    matrix.resize(matrix.shape[0], int(matrix.indices.max(initial=0)) + 1)
    table = sparse_table(content.name, matrix, 0, pl.concat(labels))
    return replace(table, stored_lines=np.concatenate(lines))
