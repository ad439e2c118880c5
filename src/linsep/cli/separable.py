"""`linsep separable`: verdicts with proofs."""

from typing import Annotated, Any

import typer

from linsep.base.errors import check_number
from linsep.cli.common_options import Json
from linsep.cli.data_options import DataOptions
from linsep.cli.model_options import Seed
from linsep.cli.scale import measured, workplace
from linsep.data.dataset import Dataset
from linsep.geometry.budget import DEFAULT_SECONDS
from linsep.present.separable import print_separable, separable_json
from linsep.present.terminal import print_json
from linsep.studies.separable import separable_study


def command(
    data: DataOptions,
    degree: Annotated[int, typer.Option(min=1, max=2, help="2 adds squares and products of columns.")] = 1,
    budget: Annotated[
        float, typer.Option(metavar="SECONDS", help="The most work to spend. What it leaves is undecided.")
    ] = DEFAULT_SECONDS,
    proofs: Annotated[bool, typer.Option("--proofs", help="Print every proof, however many.")] = False,
    measures: Annotated[
        bool, typer.Option(help="Give each yes its margin, mistake bound, fewest features and chance.")
    ] = True,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Prove whether a linear rule separates each pair of classes, each class from the rest, and all at once.

    A yes comes with the rule, its margin (the distance to the nearest row), Novikoff's bound on a
    perceptron's mistakes, the fewest features that suffice, and how often meaningless labels would
    separate by chance. A no comes with a few rows that no rule can all get right.

    Example: linsep separable iris
    """
    check_number("--budget", budget)
    options: dict[str, Any] = {"degree": degree, "budget_seconds": budget, "seed": seed, "measures": measures}
    with workplace(data.reading) as place:
        opened = place.open(data, proofs=True)
        if isinstance(opened, Dataset):
            study = separable_study(opened, **options)
        else:
            from linsep.studies.streamed_separable import separable_stream

            study = separable_stream(measured(opened), opened.sample, **options)
    if json:
        print_json(separable_json(study))
    else:
        print_separable(study, proofs)
