from pathlib import Path
from typing import Annotated

import typer

from linsep.base.errors import LinsepError
from linsep.base.files import check_outputs, write_atomically
from linsep.cli.common_options import Json
from linsep.cli.data_options import ReadFlags
from linsep.data.patterns import format_patterns
from linsep.present.terminal import print_json, print_table
from linsep.studies.noise import noisy_copies


def command(
    data: Annotated[str, typer.Argument(metavar="DATA", help="A pattern file, or letters.")],
    read: ReadFlags,
    out: Annotated[Path, typer.Option(help="The folder for low.txt, medium.txt and high.txt.")] = Path(
        "noisy"
    ),
    low: Annotated[int, typer.Option(min=0, help="Wrong pixels per record at low noise.")] = 6,
    medium: Annotated[int | None, typer.Option(help="The same at medium noise.  [default: low + 3]")] = None,
    high: Annotated[int | None, typer.Option(help="The same at high noise.  [default: low + 6]")] = None,
    seed: Annotated[int, typer.Option(min=0, help="Fixes which pixels are flipped.")] = 0,
    as_json: Json = False,
) -> None:
    """Write three noisy copies of a pattern file.

    They are nested: medium has all of low's wrong pixels and more, and high has all of medium's.

    Example: linsep noise letters --out noisy --low 4
    """
    medium = low + 3 if medium is None else medium
    high = low + 6 if high is None else high
    if not low <= medium <= high:
        raise LinsepError(
            f"--low, --medium and --high are {low}, {medium} and {high}; each is a total that includes "
            "the one before, so none may be smaller."
        )
    counts = {"low": low, "medium": medium, "high": high}
    paths = {level: out / f"{level}.txt" for level in counts}
    check_outputs(paths.values(), [data])
    patterns = read.read(data).patterns
    if patterns is None:
        raise LinsepError(f"{data} is a table; noise needs a pattern file, such as the bundled letters.")
    for level, copy in noisy_copies(patterns, counts, seed).items():
        write_atomically(paths[level], format_patterns(copy))

    rows = [(level, str(paths[level]), count) for level, count in counts.items()]
    if as_json:
        files = [dict(zip(("level", "file", "wrong_pixels"), row, strict=True)) for row in rows]
        print_json(
            {"records": len(patterns.y), "pixels": patterns.inputs.shape[1], "seed": seed, "files": files}
        )
    else:
        print_table(["noise", "file", f"wrong pixels of {patterns.inputs.shape[1]}"], rows, left=2)
