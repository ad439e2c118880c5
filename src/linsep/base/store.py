"""Where pieces of data wait when they do not fit in memory together: on disk here, or on a cluster."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import reduce
from typing import Any, Protocol, TypeAlias, TypeVar

from linsep.base.spill import Spill, Spilled
from linsep.base.threads import serial_blas, thread_map

Result = TypeVar("Result")

# A function of one argument, and that argument. A handle from `keep` or `shuffle` stands for its piece.
Job: TypeAlias = tuple[Callable[[Any], Result], Any]


class Store(Protocol):
    """Runs jobs where their pieces are. A function is a module-level one, or a `partial` of one."""

    remote: bool

    def run(self, jobs: Sequence[Job[Result]]) -> Iterator[Result]:
        """Yield the results in order. Only a few are held at a time."""

    def fold(self, jobs: Sequence[Job[Result]], merge: Callable[[Result, Result], Result]) -> Result:
        """Merge the results in an order that depends on their count alone."""
        return reduce(merge, self.run(jobs))

    def keep(self, jobs: Sequence[Job[tuple[Any, Result]]]) -> Iterator[tuple[Any, Result]]:
        """Each job gives a piece and a summary. Yield a handle to the piece, and the summary."""

    def shuffle(
        self, jobs: Sequence[Job[Iterable[tuple[int, Any]]]], join: Callable[[list[Any]], Any]
    ) -> list[Any]:
        """Each job gives numbered fragments. Those of one number, in job order, are joined into a piece."""


class DiskStore(Store):
    """Threads of this process, and temporary files that last as long as a handle to them does."""

    remote = False

    def run(self, jobs: Sequence[Job[Result]]) -> Iterator[Result]:
        with serial_blas:
            yield from thread_map(_run, list(jobs))

    def keep(self, jobs: Sequence[Job[tuple[Any, Result]]]) -> Iterator[tuple[Any, Result]]:
        spill = Spill()

        def kept(job: Job[tuple[Any, Result]]) -> tuple[Any, Result]:
            piece, summary = _run(job)
            return spill.put(piece), summary

        return self.run([(kept, job) for job in jobs])

    def shuffle(
        self, jobs: Sequence[Job[Iterable[tuple[int, Any]]]], join: Callable[[list[Any]], Any]
    ) -> list[Any]:
        spill = Spill()

        def split(job: Job[Iterable[tuple[int, Any]]]) -> list[tuple[int, Spilled]]:
            return [(number, spill.put(fragment)) for number, fragment in _run(job)]

        def joined(fragments: list[Spilled]) -> tuple[Any, None]:
            return join([fragment.get() for fragment in fragments]), None

        groups: dict[int, list[Spilled]] = {}
        for fragments in self.run([(split, job) for job in jobs]):
            for number, fragment in fragments:
                groups.setdefault(number, []).append(fragment)
        return [piece for piece, _ in self.keep([(joined, groups[number]) for number in sorted(groups)])]


def _run(job: Job[Result]) -> Result:
    function, argument = job
    return function(argument.get() if isinstance(argument, Spilled) else argument)
