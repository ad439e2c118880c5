"""Starts a local cluster or joins a running one, and checks that it can do the work."""

import logging
import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from linsep import __version__
from linsep.base.errors import LinsepError
from linsep.base.spill import spill_folder
from linsep.base.threads import thread_count

if TYPE_CHECKING:
    from distributed import Client

WAIT_SECONDS = 3
_LOOPBACK = "127.0.0.1"
_LEAST_WORKER_MEMORY = 1_000_000_000
LOCAL_CONFIG = {
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
    "distributed.worker.profile.enabled": False,
}


@contextmanager
def connect(address: str, memory: int) -> Iterator["Client"]:
    """`address` is "local" or a scheduler's. A local cluster's workers share `memory`, and end with it."""
    if address != "local" and not re.fullmatch(r"((tcp|tls)://)?[^\s/]+:\d{1,5}/?", address):
        raise LinsepError(f"--cluster must be local or a scheduler's tcp://HOST:PORT, not {address!r}.")
    if not (find_spec("dask") and find_spec("distributed")):
        raise LinsepError("--cluster needs Dask; install it with: pip install 'linsep[cluster]'")
    with ExitStack() as stack:
        # Dask logs a traceback for each fault that it also raises, or mends.
        stack.callback(logging.disable, logging.root.manager.disable)
        logging.disable(logging.ERROR)
        client = _start(stack, memory) if address == "local" else _join(stack, address)
        check_cluster(client)
        yield client


def _start(stack: ExitStack, memory: int) -> "Client":
    import dask
    from distributed import Client, LocalCluster

    folder = stack.enter_context(
        TemporaryDirectory(prefix="linsep-", dir=spill_folder(), ignore_cleanup_errors=True)
    )
    stack.enter_context(dask.config.set(LOCAL_CONFIG | {"temporary-directory": folder}))
    workers = min(thread_count(), max(2, memory // _LEAST_WORKER_MEMORY))
    cluster = LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host=_LOOPBACK,
        # Dask opens these two ports whatever it is told. They serve nothing.
        dashboard_address=f"{_LOOPBACK}:0",
        worker_dashboard_address=None,
        scheduler_kwargs={"dashboard": False},
        memory_limit=max(memory // workers, _LEAST_WORKER_MEMORY),
        silence_logs=logging.CRITICAL,
        env={"POLARS_MAX_THREADS": os.environ.get("POLARS_MAX_THREADS", "1")},
    )
    client = stack.enter_context(Client(stack.enter_context(cluster), set_as_default=False))
    if hasattr(os, "setpgrp"):
        client.run(os.setpgrp)  # Ctrl-C then reaches this process alone, which stops the workers in order
    return client


def _join(stack: ExitStack, address: str) -> "Client":
    from distributed import Client

    try:
        return stack.enter_context(Client(address.rstrip("/"), timeout=WAIT_SECONDS, set_as_default=False))
    except (OSError, ValueError, OverflowError, RuntimeError) as error:
        raise LinsepError(
            f"No Dask scheduler answers at {address}; check the address, or start one with: dask scheduler"
        ) from error


def check_cluster(client: "Client") -> None:
    """There must be a worker, and the scheduler and every worker must have this version of linsep."""
    address = client.scheduler.address
    try:
        client.wait_for_workers(1, timeout=WAIT_SECONDS)
    except TimeoutError as error:
        raise LinsepError(f"The cluster has no worker; start one with: dask worker {address}") from error

    def version() -> str | None:
        """An inner function travels by value, so it also runs where there is no linsep."""
        try:
            return __import__("linsep").__version__
        except ImportError:
            return None

    # A worker that dies just now gives no answer, and no work either.
    places = {f"worker {name}": found for name, found in client.run(version, on_error="ignore").items()}
    for place, theirs in {f"scheduler {address}": client.run_on_scheduler(version), **places}.items():
        if theirs != __version__:
            raise LinsepError(
                f"The {place} has {f'linsep {theirs}' if theirs else 'no linsep'}, but this is linsep "
                f"{__version__}; install the same version on every machine."
            )
