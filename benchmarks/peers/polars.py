"""A bare `polars.read_csv`: what reading costs with no questions asked of the file."""

from collections.abc import Iterator
from typing import Any

from benchmarks import tasks
from benchmarks.datasets import Data
from benchmarks.tasks import Entrant

NAME, PACKAGE = "polars.read_csv", "polars"


def read_file(task: tasks.ReadFile, data: Data) -> Iterator[Entrant]:
    def run(data: Data, _: float) -> Any:
        import polars

        return polars.read_csv(str(data.path))

    yield Entrant("", run, len)
