"""Each entrant runs in a forked process, which shares the data, has its own threads and can be killed."""

import ctypes
import multiprocessing
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
import warnings
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, NamedTuple

from threadpoolctl import threadpool_limits

from benchmarks.datasets import Data
from benchmarks.tasks import Entrant, Quality, Task

SCRIPTS = Path(__file__).parent / "scripts"
WARM_UP_ROWS = 200
UNTIMED_SECONDS = 300


class TooSlow(Exception):
    pass


class Failed(Exception):
    pass


class Usage(NamedTuple):
    seconds: float
    peak_bytes: int


class Run(NamedTuple):
    seconds: float
    peak_bytes: int
    quality: Quality


def run_python(*arguments: object) -> Usage:
    """Run a whole command in a new interpreter, with byte code allowed, as it is for a user."""
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    command = [sys.executable, "-S", str(SCRIPTS / "measure.py"), sys.executable, *map(str, arguments)]
    finished = subprocess.run(command, env=environment, capture_output=True, text=True)
    if finished.returncode:
        raise Failed(finished.stderr.strip().rpartition("\n")[2])
    seconds, peak_bytes = finished.stdout.split()
    return Usage(float(seconds), int(peak_bytes))


def _memory(field: str) -> int:
    return 1024 * int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def _measure(entrant: Entrant, data: Data, tolerance: float, calls: int) -> tuple[Usage, Any]:
    # Hand freed memory back and reset the high-water mark, so that the peak is this run's own.
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")
    before, start = _memory("VmRSS"), time.perf_counter()
    for _ in range(calls):
        result = entrant.run(data, tolerance)
    usage = Usage((time.perf_counter() - start) / calls, max(0, _memory("VmHWM") - before))
    return result if isinstance(result, Usage) else usage, result


def _warm_up(entrant: Entrant, data: Data) -> None:
    """Imports, compiling and thread start-up are not part of a fit's time."""
    if data.X is not None:
        entrant.run(data.sample(WARM_UP_ROWS), 1e-2)


def _serve(pipe: Connection, entrant: Entrant, task: Task, data: Data, calls: int, folder: str) -> None:
    os.chdir(folder)
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    warnings.simplefilter("ignore")
    try:
        if entrant.threads:
            threadpool_limits(entrant.threads)
        _warm_up(entrant, data)
        pipe.send(None)
        while True:
            usage, result = _measure(entrant, data, pipe.recv(), calls)
            pipe.send(usage)
            pipe.send(task.judge(data, entrant.read(result)))
            del result
    except Exception as error:
        pipe.send(Failed(f"{type(error).__name__}: {' '.join(str(error).split())[:300]}"))
        signal.pause()


class Worker:
    """A warmed-up entrant. It is suspended between runs, so that its idle threads slow no one else."""

    def __init__(self, entrant: Entrant, task: Task, data: Data, calls: int = 1) -> None:
        if entrant.compiles:
            # An error will come again in the child, which reports it.
            with warnings.catch_warnings(action="ignore"), suppress(Exception):
                _warm_up(entrant, data)
        self._calls = calls
        self._folder = tempfile.TemporaryDirectory()
        self._pipe, theirs = multiprocessing.Pipe()
        arguments = (theirs, entrant, task, data, calls, self._folder.name)
        self._process = multiprocessing.get_context("fork").Process(target=_serve, args=arguments)
        self._process.start()
        theirs.close()
        assert self._process.pid is not None
        self._group = self._process.pid
        os.setpgid(self._group, self._group)  # so that a signal also reaches the commands it starts

    def __enter__(self) -> "Worker":
        try:
            self._receive(UNTIMED_SECONDS)
        except BaseException:
            self.__exit__()
            raise
        self._signal(signal.SIGSTOP)
        return self

    def __exit__(self, *error: object) -> None:
        self._signal(signal.SIGKILL)
        self._process.join()
        self._pipe.close()
        self._folder.cleanup()

    def run(self, tolerance: float, limit: float) -> Run:
        """One timed run. Raises TooSlow past `limit` seconds, after which the worker is of no more use."""
        self._signal(signal.SIGCONT)
        self._pipe.send(tolerance)
        usage = self._receive(limit * self._calls)
        quality = self._receive(UNTIMED_SECONDS)
        self._signal(signal.SIGSTOP)
        return Run(usage.seconds, usage.peak_bytes, quality)

    def _receive(self, limit: float) -> Any:
        if not self._pipe.poll(limit):
            raise TooSlow
        try:
            message = self._pipe.recv()
        except EOFError:
            raise Failed("its process died") from None
        if isinstance(message, Failed):
            raise message
        return message

    def _signal(self, number: int) -> None:
        with suppress(ProcessLookupError):
            os.killpg(self._group, number)
