"""Two Dask workers on loopback that hold a data set, and what a fit sends between them and its client.

`python -m benchmarks.cluster` prints the rounds and bytes of each learner, for docs/scaling.md.
"""

import logging
from collections.abc import Callable
from functools import cache
from typing import Any
from unittest.mock import patch

from benchmarks.datasets import Data, correlated

WORKERS, PARTITIONS = 2, 8
_ROUNDS = ("run", "fold", "keep", "keep_delayed", "shuffle")


@cache
def _client() -> Any:
    import dask
    from distributed import Client

    from linsep.cluster.connect import LOCAL_CONFIG

    dask.config.set(LOCAL_CONFIG | {"distributed.admin.large-graph-warning-threshold": "10GB"})
    return Client(
        n_workers=WORKERS,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        silence_logs=logging.CRITICAL,
    )


def _held(data: Data) -> tuple[Any, Any]:
    import dask.array as da
    from distributed import wait

    rows = -(-len(data.y) // PARTITIONS)
    arrays = _client().persist([da.from_array(data.X, (rows, -1)), da.from_array(data.y, rows)])
    wait(arrays)
    _client().rebalance()
    return arrays


def on_cluster(data: Data, fit: Callable[[Any, Any, float], Any]) -> Callable[[Data, float], Any]:
    """An entrant's call. Its warm-up, on a sample, also hands all the data to the workers."""
    whole = cache(lambda: _held(data))

    def run(given: Data, tolerance: float) -> Any:
        held = whole()
        return fit(*(held if given is data else _held(given)), tolerance)

    return run


def _traffic(estimator: Any, arrays: tuple[Any, Any]) -> str:
    """Every byte on the loopback interface counts, so the machine should be idle."""
    import psutil

    from linsep.cluster.store import ClusterStore

    estimator.fit(*arrays)
    watches = [
        patch.object(ClusterStore, name, autospec=True, side_effect=getattr(ClusterStore, name))
        for name in _ROUNDS
    ]
    calls = [watch.start() for watch in watches]
    before = psutil.net_io_counters(pernic=True)["lo"].bytes_sent
    estimator.fit(*arrays)
    sent = psutil.net_io_counters(pernic=True)["lo"].bytes_sent - before
    patch.stopall()
    return f"{sum(one.call_count for one in calls)} | {sent / 1e6:.2f} MB"


def main() -> None:
    import linsep

    print("| learner | rows | classes | rounds | bytes |\n|---|---|---|---|---|")
    for rows, classes in ((250_000, 2), (1_000_000, 2), (1_000_000, 10)):
        arrays = _held(correlated(rows, 50, classes))
        for name in ("LogisticRegression", "LinearDiscriminant", "Perceptron"):
            print(
                f"| `{name}` | {rows:,} | {classes} | {_traffic(getattr(linsep, name)(), arrays)} |",
                flush=True,
            )
    _client().shutdown()


if __name__ == "__main__":
    main()
