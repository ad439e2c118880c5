"""linsep itself with room for all the data, which is what streaming is measured against."""

from collections.abc import Iterator

from benchmarks import ours, tasks
from benchmarks.datasets import Data
from benchmarks.tasks import Entrant

NAME, PACKAGE = "linsep in memory", "linsep"


def streamed_fit(task: tasks.StreamedFit, data: Data) -> Iterator[Entrant]:
    yield ours.fit_command(task.line + "1TB", data)
