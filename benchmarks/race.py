"""The quick stage: interleaved runs of linsep and the closest peers."""

import math
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from benchmarks import ours
from benchmarks.datasets import Data, Store
from benchmarks.peers import peer_entrants
from benchmarks.peers.common import CORES
from benchmarks.screening import CLEARLY_SLOWER, Record, Screening, as_record
from benchmarks.targets import Workload
from benchmarks.worker import UNTIMED_SECONDS, Run, Worker

ROUNDS_SECONDS, MAX_ROUNDS = 2, 9
SHORT_SECONDS = 2
CLOSE_PEERS = 2


@dataclass(frozen=True)
class Plan:
    cap: float  # seconds for one run of a peer
    alone: bool
    rescreen: bool


def _buffers(data: Data) -> list[np.ndarray]:
    if data.X is None:
        return [np.memmap(data.path, mode="r")] if data.path else []
    arrays = [data.X.data, data.X.indices] if sparse.issparse(data.X) else [np.asarray(data.X)]
    return [array.ravel(order="K").view(np.uint8) for array in arrays]


def floor(data: Data) -> Record:
    """The data's size, and the time for all cores to read it once."""
    parts = [part for buffer in _buffers(data) for part in np.array_split(buffer, CORES)]
    times = []
    with ThreadPoolExecutor(CORES) as pool:
        for _ in range(3):
            start = time.perf_counter()
            list(pool.map(np.max, parts))
            times.append(time.perf_counter() - start)
    return {"data_bytes": sum(map(len, parts)), "floor_seconds": min(times)}


def _closest(peers: dict[str, Record]) -> list[str]:
    times = {name: peer["seconds"] for name, peer in peers.items() if "seconds" in peer}
    fastest = sorted(times, key=times.__getitem__)[:CLOSE_PEERS]
    return [name for name in fastest if times[name] <= CLEARLY_SLOWER * times[fastest[0]]]


def _interleave(workers: dict[str, Worker], peers: dict[str, Record], long: float) -> dict[str, list[Run]]:
    runs: dict[str, list[Run]] = {name: [] for name in workers}
    spent = 0.0
    for done in range(1, MAX_ROUNDS + 1):
        for name, worker in workers.items():
            runs[name].append(worker.run(peers.get(name, {}).get("tolerance", 0), UNTIMED_SECONDS))
            spent += runs[name][-1].seconds
        if spent > ROUNDS_SECONDS and (done >= 3 or spent > done * long):
            break
    return runs


def measure(workload: Workload, store: Store, plan: Plan) -> Record:
    """One workload's entry in the results."""
    task, data = workload.task, workload.load(store)
    screening, entrants = Screening(workload, data, store.cache), peer_entrants(task, data)
    if plan.rescreen:
        screening.peers.clear()
    whole_read = floor(data) if getattr(task, "rows", math.inf) > 1 else {}
    with ExitStack() as stack:
        linsep = stack.enter_context(Worker(getattr(ours, task.kind)(task, data), task, data, workload.calls))
        # The first run may compile, so it is not counted.
        runs = {"linsep": [linsep.run(0, UNTIMED_SECONDS)]}
        accuracy = runs["linsep"][0].quality.get("accuracy", 0.0)
        just_run = [] if plan.alone else screening.screen(entrants, accuracy, min(plan.cap, workload.cap))
        if not store.smoke:
            workers = {"linsep": linsep}
            for name in [] if plan.alone else _closest(screening.peers):
                peer = screening.peers[name]
                if name not in just_run or peer["seconds"] < workload.long_seconds:
                    workers[name] = stack.enter_context(Worker(entrants[name], task, data, workload.calls))
                if peer["seconds"] < SHORT_SECONDS and not task.ladder:  # where a cold start would show
                    workers[name].run(peer.get("tolerance", 0), UNTIMED_SECONDS)
            runs = _interleave(workers, screening.peers, workload.long_seconds)
    result = as_record(runs.pop("linsep"))
    for name, peer_runs in runs.items():
        screening.peers[name] |= as_record(peer_runs)
    for record in (*screening.peers.values(), result):
        if "objective" in record:
            record["gap"] = screening.gap(record)
    screening.save()
    return {"linsep": result, "peers": screening.peers, **whole_read}
