"""One thread pool for kernels that release the GIL. It survives forks and calls from several threads."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar, copy_context
from functools import cache, partial
from typing import Any, Generic, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_limit: ContextVar[int | None] = ContextVar("thread_limit", default=None)
_abandoned: ContextVar[threading.Event | None] = ContextVar("abandoned", default=None)


@cache
def _cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    # joblib and Dask set this in their workers, to share the cores out.
    allowed = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, min(cores, int(allowed))) if allowed.isdecimal() else cores


def thread_count() -> int:
    """How many threads the current job may use: 1 inside a task of the pool."""
    return _limit.get() or _cores()


def limit_threads(n_jobs: int | None) -> AbstractContextManager[None]:
    """Apply `n_jobs`: -1 is every core, -2 all but one, and None changes nothing."""
    return _limited(max(1, _cores() + 1 + n_jobs) if n_jobs < 0 else n_jobs) if n_jobs else nullcontext()


@contextmanager
def _limited(threads: int) -> Iterator[None]:
    token = _limit.set(threads)
    try:
        yield
    finally:
        _limit.reset(token)


@cache
def _pool() -> ThreadPoolExecutor:
    """The caller's own thread takes the last core."""
    return ThreadPoolExecutor(max(_cores() - 1, 1), thread_name_prefix="linsep")


def _run_alone(function: Callable[[Item], Result], item: Item, abandoned: threading.Event) -> Result:
    _limit.set(1)
    _abandoned.set(abandoned)
    return function(item)


def end_if_abandoned() -> None:
    """After Ctrl-C or an error in its caller, a long task of the pool ends at its next pass over the rows."""
    if (abandoned := _abandoned.get()) and abandoned.is_set():
        raise CancelledError


class _Task(Generic[Result]):
    def __init__(self, run: Callable[[], Result]) -> None:
        self.run = run
        self.future = _pool().submit(run)

    def take_over(self) -> None:
        """Run in the caller's thread, unless the pool has begun."""
        if self.future.cancel():
            future: Future[Result] = Future()
            try:
                future.set_result(self.run())
            except Exception as error:  # raised in its turn, so that it is the same on any thread count
                future.set_exception(error)
            self.future = future


def _next_result(running: deque[_Task[Result]], abandoned: threading.Event) -> Result:
    """The caller works instead of sleeping: that spares a wake-up, which may wait for a busy core."""

    def abandon_on_error(first: "Future[Result]") -> None:
        if not first.cancelled() and first.exception():
            abandoned.set()

    running[0].future.add_done_callback(abandon_on_error)
    for task in running:
        if running[0].future.done():
            break
        task.take_over()
    result = running[0].future.result()
    running.popleft()
    return result


def thread_map(function: Callable[[Item], Result], items: Iterable[Item], most: int = 0) -> Iterator[Result]:
    """Yield `function(item)` in order. Only a few results are held at a time: `most`, if given."""
    end_if_abandoned()
    threads = thread_count()
    if threads == 1 or (isinstance(items, list | range | tuple) and len(items) < 2):
        yield from map(function, items)
        return
    # With the whole pool at hand, queue ahead so that no thread waits for the consumer.
    window = 4 * threads if threads >= _cores() else threads
    window = min(window, most or window)
    running: deque[_Task[Result]] = deque()
    abandoned = threading.Event()
    try:
        for item in items:
            if len(running) == window:
                yield _next_result(running, abandoned)
            running.append(_Task(partial(copy_context().run, _run_alone, function, item, abandoned)))
        while running:
            yield _next_result(running, abandoned)
    finally:
        abandoned.set()
        wait([task.future for task in running if not task.future.cancel()])


def row_slices(rows: int, values_per_row: int, values: int = 1 << 20) -> list[slice]:
    """Cut rows into tasks of about `values` values. The cuts do not depend on the number of threads."""
    step = max(1, values // max(1, values_per_row))
    return [slice(start, min(start + step, rows)) for start in range(0, rows, step)]


class _SerialBlas:
    """Holds BLAS to one thread while any caller is inside: its own threads would fight the pool."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._callers = 0
        self._controller: Any = None
        self._limiter: Any = None

    def __enter__(self) -> None:
        with self._lock:
            if self._controller is None:
                from threadpoolctl import ThreadpoolController

                self._controller = ThreadpoolController()
            if self._callers == 0:
                self._limiter = self._controller.limit(limits=1, user_api="blas")
            self._callers += 1

    def __exit__(self, *error: object) -> None:
        with self._lock:
            self._callers -= 1
            if self._callers == 0:
                self._limiter.restore_original_limits()


serial_blas = _SerialBlas()


def _forget_threads() -> None:
    """A forked child has none of its parent's threads, and may have inherited a held lock."""
    _pool.cache_clear()
    serial_blas._lock = threading.Lock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_threads)
