"""A workload: a task, its data and its targets."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from benchmarks.datasets import Data, Store
from benchmarks.tasks import Task

Loader = Callable[[Store], Data]


class FileInput(NamedTuple):
    title: str
    load: Loader
    target: str = "label"  # a position means that the file has no header


@dataclass(frozen=True)
class Workload:
    name: str
    title: str
    task: Task
    load: Loader
    ratio: float | None = 2  # target: the fastest peer's time over linsep's
    seconds: float | None = None  # target: linsep's time
    accuracy: float | None = None  # target: linsep's accuracy, to three decimals
    peak_bytes: float | None = None  # target: linsep's memory
    or_floor: bool = False  # the ratio is waived if linsep takes about as long as one read of the data
    calls: int = 1  # per timed run, for work too quick to time once
    cap: float = math.inf  # seconds after which a peer is stopped, if sooner than --cap
    long_seconds: float = 20  # a round that takes longer is run only once
    in_smoke: bool = True
