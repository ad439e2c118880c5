"""Weka's ARFF files: declared attributes, then rows of cells. The class is, by custom, the last."""

import re
from dataclasses import replace

import polars as pl

from linsep.base.errors import LinsepError, check_limit
from linsep.data.cells import counted, fold, quoted
from linsep.data.content import Content
from linsep.data.delimited import Layout, read_rows
from linsep.data.dialect import Dialect
from linsep.data.header import CLASS_NAMES, Heading
from linsep.data.table import Table

MAX_SPARSE_ARFF_CELLS = 100_000_000
_WORD = r"""'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*"|[^\s,{}]+"""
_ATTRIBUTE = re.compile(
    rf"^[ \t]*@attribute[ \t]+({_WORD})[ \t]*(?:(\{{)\s*({_WORD})?)?", re.IGNORECASE | re.MULTILINE
)


def _unquoted(word: str) -> str:
    return re.sub(r"\\(.)", r"\1", word[1:-1]) if word[0] in "'\"" else word


def _dense_row(sparse: str, defaults: list[str], source: str) -> str:
    """{1 X, 3 Y} with every cell written out. One that is left out is 0, or the first nominal value."""
    cells = list(defaults)
    for index, value in re.findall(rf"(\d{{1,9}})\s+({_WORD})", sparse):
        if int(index) >= len(cells):
            raise LinsepError(
                f"{source}: the row {quoted(sparse)} has the index {index}, but there are "
                f"{counted(len(cells), 'attribute')}; correct it."
            )
        cells[int(index)] = value
    return ",".join(cells)


def read_arff(content: Content) -> Table:
    source = content.name
    # Comments become empty lines, so that the others keep their numbers.
    text = re.sub(r"(?m)^[ \t]*%.*", "", content.whole().decode())
    header, *data = re.split(r"(?im)^[ \t]*@data\b.*\n?", text, maxsplit=1)
    attributes = _ATTRIBUTE.findall(header)
    if not data or not attributes:
        raise LinsepError(
            f"{source} starts like an ARFF file but lacks its @attribute or @data lines; add them."
        )
    body = data[0]
    if re.search(r"(?m)^[ \t]*\{", body):
        cells = len(attributes) * body.count("{")
        check_limit(f"cells in {source}", cells, MAX_SPARSE_ARFF_CELLS, "save it in LIBSVM format")
        defaults = [first or "0" for _, _, first in attributes]
        body = re.sub(r"(?m)^[ \t]*\{.*\}", lambda row: _dense_row(row[0], defaults, source), body)
    quote = "'" if re.search(r"(?m)(^|,)[ \t]*'", body) else '"'
    names = tuple(_unquoted(name) for name, _, _ in attributes)
    above = header.count("\n") + 1
    dialect = Dialect("," if "," in body else " ", quote, "\\" if "\\" in body else None)
    layout = Layout(dialect, Heading(names, True, 0, ()), above, ".", frozenset())
    table = read_rows(Content(source, ("\n" * above + body).encode()), layout, last=False)
    # A nominal attribute is a category even when its values are digits.
    nominal = [pl.nth(place).cast(pl.Categorical) for place, (_, brace, _) in enumerate(attributes) if brace]
    target = next((name for name in table.names if fold(name) in CLASS_NAMES), table.names[-1])
    return replace(table, frame=table.frame.with_columns(nominal), stated_target=target)
