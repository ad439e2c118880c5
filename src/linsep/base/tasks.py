"""How a study spreads its independent tasks: over local threads, or over a cluster."""

from collections.abc import Callable, Iterator, Sequence
from typing import Protocol, TypeVar

from linsep.base.threads import serial_blas, thread_map

Shared = TypeVar("Shared")
Task = TypeVar("Task")
Result = TypeVar("Result")


class TaskMap(Protocol):
    def __call__(
        self, function: Callable[[Shared, Task], Result], shared: Shared, tasks: Sequence[Task]
    ) -> Iterator[Result]:
        """Yield `function(shared, task)` in task order. `function` is a plain module-level function."""


def local_tasks(
    function: Callable[[Shared, Task], Result], shared: Shared, tasks: Sequence[Task]
) -> Iterator[Result]:
    with serial_blas:
        yield from thread_map(lambda task: function(shared, task), tasks)
