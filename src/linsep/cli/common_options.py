"""Options kept apart from the learners', so that a command on a saved model imports no training code."""

from pathlib import Path
from typing import Annotated

import typer

ModelFile = Annotated[Path, typer.Argument(metavar="MODEL", help="A file that fit or report saved.")]
Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
