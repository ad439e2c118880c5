"""`linsep export`."""

import re
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from linsep.base.errors import LinsepError
from linsep.base.files import check_outputs, write_atomically
from linsep.base.progress import note
from linsep.cli.common_options import Json, ModelFile
from linsep.model.exports import export_model
from linsep.model.exports.excel import placement
from linsep.model.file import load
from linsep.present.terminal import print_json, printable

_ENDINGS = {".sql": "sql", ".py": "python", ".onnx": "onnx"}


def command(
    model_file: ModelFile,
    *,
    to: Annotated[
        Literal["formula", "sql", "excel", "python", "onnx"] | None,
        typer.Option(help="The format.  [default: by the ending of --out, or formula]"),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write here, not to standard output.")
    ] = None,
    json: Json = False,
) -> None:
    """Write a model's rule as a formula, SQL, Excel, Python or ONNX.

    Each holds the encoding of categories and missing values. SQL is one expression over the columns; Excel is
    a formula to paste beside the table; Python defines predict(row: dict) and needs no package.

    Example: linsep export model.json --to sql --out rule.sql
    """
    check_outputs([out], [model_file])
    ending = out.suffix.lower() if out else ""
    form: str = to or _ENDINGS.get(ending, "formula")
    if form == "onnx" and out is None:
        raise LinsepError("An ONNX model is not text; name a file for it with --out.")
    if ending in (".xlsx", ".xls", ".ods"):
        raise LinsepError(
            f"{out} would hold text, not a workbook; use --to excel with a .txt file, and paste."
        )
    model = load(model_file)
    rule = export_model(model, form)
    if out:
        write_atomically(out, rule)
    text = rule if isinstance(rule, str) else None
    if json:
        print_json({"format": form, "saved": out and str(out), "text": text})
    elif text and not out:
        # Only a terminal acts on control characters; a pipe must get the names as they are.
        sys.stdout.write(
            re.sub("[^\t\n]+", lambda run: printable(run[0]), text) if sys.stdout.isatty() else text
        )
    if form == "excel":
        note(placement(model))
