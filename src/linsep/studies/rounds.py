"""A few long tasks, such as folds, without a core left idle at the end."""

from collections.abc import Callable, Iterator, Sequence

from linsep.base.tasks import Result, Shared, Task, TaskMap, local_tasks
from linsep.base.threads import thread_count


def in_full_rounds(
    tasks: TaskMap, function: Callable[[Shared, Task], Result], shared: Shared, items: Sequence[Task]
) -> Iterator[Result]:
    """As `tasks` yields them. An odd one out runs by itself, and so has every core for its passes."""
    odd = tasks is local_tasks and len(items) % thread_count() == 1
    for some in (items[:-1], items[-1:]) if odd else (items,):
        yield from tasks(function, shared, some)
