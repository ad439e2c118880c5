"""Pieces of data held by Dask's workers, and a study's tasks spread over them.

Nothing is scattered. Each piece is the result of a task, so Dask can make it again if its worker dies.
"""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial, reduce
from itertools import chain
from operator import itemgetter
from typing import Any, NamedTuple, TypeVar

import cloudpickle
from distributed import Client, Future, KilledWorker
from distributed.comm import CommClosedError

from linsep.base.errors import LinsepError
from linsep.base.store import Job, Store
from linsep.base.threads import limit_threads, serial_blas

Result = TypeVar("Result")

_FAN_IN = 16  # results are merged on the workers, so many at a time, until no more than so many are left
_AHEAD = 64  # jobs for each of the cluster's threads that may be ahead of the reader of their results
_GATHERED = 4  # results for each thread that are fetched at once
_BATCHES_PER_THREAD = 8


@dataclass(frozen=True)
class _Sealed:
    """Dask looks into tuples, lists and partials for tasks of its own, and rebuilds them. Not into this."""

    value: Any


class _Kept(NamedTuple):
    """The handle to a piece that is stored with its summary, which spares Dask a task for each piece."""

    pair: Future


def _of_piece(function: Callable[[Any], Result], pair: tuple[Any, Any]) -> Result:
    return function(pair[0])


def _run(function: _Sealed, argument: Any) -> Any:
    # The cluster already gives each core a task.
    with serial_blas, limit_threads(1):
        return function.value(argument.value if isinstance(argument, _Sealed) else argument)


@contextmanager
def _talking() -> Iterator[None]:
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            yield
    except KilledWorker as error:
        raise LinsepError(
            "One task ended worker after worker; give them more memory, or a smaller --memory."
        ) from error
    except (CancelledError, CommClosedError) as error:
        raise LinsepError(
            "The cluster's scheduler went away; start it again, and repeat the command."
        ) from error


class ClusterStore(Store):
    remote = True

    def __init__(self, client: Client) -> None:
        self.client = client
        self.threads = max(1, sum(client.nthreads().values()))
        self._shared: tuple[Any, Future] | None = None

    def _submit(self, jobs: Sequence[Job[Any]]) -> list[Future]:
        jobs = [
            (partial(_of_piece, job[0]), job[1].pair) if isinstance(job[1], _Kept) else job for job in jobs
        ]
        functions = [_Sealed(function) for function, _ in jobs]
        arguments = [one if isinstance(one, Future) else _Sealed(one) for _, one in jobs]
        with _talking():
            return self.client.map(_run, functions, arguments, pure=False)

    def _compute(self, delayed: Sequence[Any]) -> list[Future]:
        with _talking():
            return self.client.compute(list(delayed))

    def _gather(self, futures: Sequence[Future]) -> list[Any]:
        with _talking():
            return self.client.gather(list(futures))

    def run(self, jobs: Sequence[Job[Result]]) -> Iterator[Result]:
        return (
            self._in_order(jobs) if len(jobs) > _AHEAD * self.threads else self._results(self._submit(jobs))
        )

    def _in_order(self, jobs: Sequence[Job[Result]]) -> Iterator[Result]:
        """One batch runs while the results of the one before are read."""
        step, running = _AHEAD * self.threads // 2, list[Future]()
        for first in range(0, len(jobs), step):
            done, running = running, self._submit(jobs[first : first + step])
            yield from self._results(done)
        yield from self._results(running)

    def _results(self, futures: list[Future]) -> Iterator[Any]:
        step = _GATHERED * self.threads
        for first in range(0, len(futures), step):
            yield from self._gather(futures[first : first + step])

    def fold(self, jobs: Sequence[Job[Result]], merge: Callable[[Result, Result], Result]) -> Result:
        futures = self._submit(jobs)
        while len(futures) > _FAN_IN:
            groups = [futures[first : first + _FAN_IN] for first in range(0, len(futures), _FAN_IN)]
            with _talking():
                futures = self.client.map(partial(reduce, merge), groups, pure=False)
        return reduce(merge, self._gather(futures))

    def keep(self, jobs: Sequence[Job[tuple[Any, Result]]]) -> Iterator[tuple[Any, Result]]:
        return self._with_summaries(self._submit(jobs))

    def keep_delayed(self, pairs: Sequence[Any]) -> Iterator[tuple[Any, Any]]:
        return self._with_summaries(self._compute(pairs))

    def _with_summaries(self, pairs: list[Future]) -> Iterator[tuple[Any, Any]]:
        summaries = self._results(self._submit([(itemgetter(1), pair) for pair in pairs]))
        return zip(map(_Kept, pairs), summaries, strict=True)

    def shuffle(
        self, jobs: Sequence[Job[Iterable[tuple[int, Any]]]], join: Callable[[list[Any]], Any]
    ) -> list[Any]:
        import dask.bag
        from dask import delayed

        parts = self._submit(
            [(partial(_split, place, split), piece) for place, (split, piece) in enumerate(jobs)]
        )
        grouped = dask.bag.from_delayed(list(map(delayed, parts))).groupby(itemgetter(0), shuffle="tasks")
        bins = self._compute(grouped.map_partitions(partial(_join_groups, join)).to_delayed())
        del parts
        # Dask picks each number's partition by a hash.
        held = self.run([(_numbers, one) for one in bins])
        places = sorted(
            (number, at, place) for at, numbers in enumerate(held) for place, number in enumerate(numbers)
        )
        return self._submit([(partial(_joined_piece, place), bins[at]) for _, at, place in places])

    def tasks(
        self, function: Callable[[Any, Any], Result], shared: Any, tasks: Sequence[Any]
    ) -> Iterator[Result]:
        """A `TaskMap`. `shared` is sent once, and Dask passes it from worker to worker."""
        if self._shared is None or self._shared[0] is not shared:
            self._shared = shared, self._submit([(_load_sealed, cloudpickle.dumps(shared))])[0]
        size = max(1, len(tasks) // (_BATCHES_PER_THREAD * self.threads))
        batches = [tasks[first : first + size] for first in range(0, len(tasks), size)]
        return chain.from_iterable(
            self.run([(partial(_run_batch, function, batch), self._shared[1]) for batch in batches])
        )


def _load_sealed(pickled: bytes) -> _Sealed:
    return _Sealed(cloudpickle.loads(pickled))


def _run_batch(function: Callable[[Any, Any], Result], batch: Sequence[Any], shared: Any) -> list[Result]:
    return [function(shared, task) for task in batch]


def _split(
    place: int, split: Callable[[Any], Iterable[tuple[int, Any]]], piece: Any
) -> list[tuple[int, int, Any]]:
    return [(number, place, fragment) for number, fragment in split(piece)]


def _join_groups(
    join: Callable[[list[Any]], Any], groups: Iterable[tuple[int, list[Any]]]
) -> list[tuple[int, Any]]:
    return [
        (number, join([fragment for *_, fragment in sorted(group, key=itemgetter(1))]))
        for number, group in sorted(groups, key=itemgetter(0))
    ]


def _numbers(groups: list[tuple[int, Any]]) -> list[int]:
    return [number for number, _ in groups]


def _joined_piece(place: int, groups: list[tuple[int, Any]]) -> Any:
    return groups[place][1]
