"""One adapter per library.

An adapter has a NAME, the PACKAGE that it needs, and a function for each kind of task that the library
can do. That function takes the task and the data, and yields an Entrant for each setting worth trying,
or raises Unable with the reason. The library itself is imported only inside the timed call's warm-up.
"""

from importlib.metadata import PackageNotFoundError, version
from types import ModuleType

from benchmarks.datasets import Data
from benchmarks.peers import (
    dask_ml,
    glum,
    in_memory,
    intelex,
    liblinear,
    linprog,
    mlpack,
    polars,
    scikit_learn,
    scripts,
    skglm,
    snapml,
    vowpal_wabbit,
)
from benchmarks.tasks import Entrant, Task, Unable

PEERS = (scikit_learn, intelex, liblinear, glum, skglm, snapml, mlpack, vowpal_wabbit, linprog, polars)
SCALE_PEERS = (dask_ml, in_memory)


def peers_of(task: Task) -> tuple[ModuleType, ...]:
    groups = (SCALE_PEERS, (scripts,))
    return next((group for group in groups if any(hasattr(peer, task.kind) for peer in group)), PEERS)


def installed_version(package: str) -> str | None:
    try:
        return version(package)
    except PackageNotFoundError:
        return None


def peer_entrants(task: Task, data: Data) -> dict[str, Entrant]:
    """Every peer's settings for this task, by name, those that cannot run included."""
    return {
        f"{peer.NAME} {entrant.setting}".strip(): entrant
        for peer in peers_of(task)
        if hasattr(peer, task.kind)
        for entrant in _entrants(peer, task, data)
    }


def _entrants(peer: ModuleType, task: Task, data: Data) -> list[Entrant]:
    try:
        if installed_version(peer.PACKAGE) is None:
            raise Unable("not installed")
        return list(getattr(peer, task.kind)(task, data))
    except Unable as reason:
        return [Entrant("", lambda *_: None, unable=str(reason))]
