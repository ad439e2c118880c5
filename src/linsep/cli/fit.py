"""`linsep fit`."""

from pathlib import Path
from typing import Annotated

import typer

from linsep.base.files import check_outputs
from linsep.cli.common_options import Json
from linsep.cli.data_options import DataOptions
from linsep.cli.model_options import ModelOptions, Seed
from linsep.cli.scale import Cluster
from linsep.cli.training import FitTestSize, train_as_asked
from linsep.data.sources import input_files
from linsep.model.file import save
from linsep.present.fit import fit_json, print_fit
from linsep.present.terminal import print_json


def command(
    data: DataOptions,
    *,
    out: Annotated[Path | None, typer.Option(metavar="MODEL", help="Save the model here, as JSON.")] = None,
    test_size: FitTestSize = None,
    seed: Seed = 0,
    cluster: Cluster = None,
    json: Json = False,
    learner: ModelOptions,
) -> None:
    """Train a classifier, score it on held-out rows, and save it.

    A pattern file is a training set: by default a perceptron learns the target vectors of all its records.

    Example: linsep fit iris --out model.json
    """
    check_outputs([out], input_files(data.source))
    study = train_as_asked(data, learner, test_size, seed, cluster)
    if out:
        save(study.model, out)
    if json:
        print_json(fit_json(study, out))
    else:
        print_fit(study, out)
