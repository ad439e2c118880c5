"""The slow stage, done once and remembered: each peer's loosest good tolerance, or why it is out."""

import hashlib
import json
import math
import sys
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from benchmarks import ours
from benchmarks.datasets import Data
from benchmarks.objective import in_float64, lower_bound, objective
from benchmarks.peers import installed_version, peers_of
from benchmarks.peers.common import hessian_too_large
from benchmarks.targets import Workload
from benchmarks.tasks import Entrant, Fitted, Logistic, Quality
from benchmarks.worker import UNTIMED_SECONDS, Failed, Run, TooSlow, Worker

GOAL = 1e-6  # how far above the optimal objective a result may be, relatively
CLEARLY_SLOWER = 1.3
# Tolerances are tried in half decades: step k is 10 ** (-k / 2).
FIRST_STEP, LAST_STEP = 6, 24

Record = dict[str, Any]


class Unproved(Exception):
    """The optimum is not known well enough to judge anyone by."""


@dataclass(frozen=True)
class _Optimum(Logistic):
    def judge(self, data: Data, outcome: Fitted) -> Quality:
        problem = (data.X, data.y, outcome.weights, self.C, self.l1)
        return {"objective": objective(*problem), "bound": lower_bound(*problem)}


def as_record(runs: list[Run], **more: Any) -> Record:
    times = [run.seconds for run in runs]
    peak_bytes = int(np.median([run.peak_bytes for run in runs]))
    return {
        "seconds": float(np.median(times)),
        "runs": times,
        "peak_bytes": peak_bytes,
        **runs[-1].quality,
        **more,
    }


class Screening:
    """What is known of one workload's peers, until the task, the data or a peer's version changes."""

    def __init__(self, workload: Workload, data: Data, cache: Path) -> None:
        self.workload, self.data = workload, data
        versions = [installed_version(peer.PACKAGE) for peer in peers_of(workload.task)]
        contents = data.path if data.X is None else (data.X.shape, data.X[:50].sum().sum(), data.y[:50])
        key = hashlib.sha256(repr((workload.task, contents, versions)).encode()).hexdigest()[:12]
        self._path = cache / f"{workload.name}-{key}.json"
        known = json.loads(self._path.read_text()) if self._path.exists() else {}
        self.optima: dict[str, Quality] = known.get("optima", {})
        self.peers: dict[str, Record] = known.get("peers", {})

    def save(self) -> None:
        self._path.write_text(json.dumps({"optima": self.optima, "peers": self.peers}))

    def gap(self, quality: Quality) -> float:
        """How far a result is above the optimum, relatively. 0 for a task with no objective."""
        if "objective" not in quality:
            return 0.0
        C = str(quality["C"])
        optimum = self.optima.get(C) or self._find_optimum(quality["C"])
        optimum["objective"] = min(optimum["objective"], quality["objective"])
        self.optima[C] = optimum
        gap = quality["objective"] / optimum["objective"] - 1
        gap = max(gap, quality.get("fold_gap", gap))
        return gap if math.isfinite(gap) else 1.0

    def _find_optimum(self, C: float) -> Quality:
        """linsep proposes it, at a tight tolerance; duality must then prove it."""
        assert isinstance(self.workload.task, Logistic)
        task, data = _Optimum(C, self.workload.task.l1), replace(self.data, X=in_float64(self.data.X))
        with Worker(ours.logistic(task, data, tol=1e-15), task, data) as worker:
            optimum = worker.run(0, UNTIMED_SECONDS).quality
        if not (doubt := abs(1 - optimum["bound"] / optimum["objective"])) <= GOAL / 10:
            raise Unproved(f"the optimum at C = {C:g} is proved only to {doubt:.0e}")
        return optimum

    def screen(self, entrants: dict[str, Entrant], accuracy: float, cap: float) -> list[str]:
        """Try the unknown peers and return their names. The likely winner goes first, to save time."""
        new = sorted(entrants.keys() - self.peers.keys(), key=list(entrants).index)
        for name in sorted(new, key=lambda name: not name.startswith(self._likely_winner())):
            best = min(
                (peer["seconds"] for peer in self.peers.values() if "seconds" in peer), default=math.inf
            )
            if self.workload.task.ladder and best < math.inf:
                break
            limit = min(cap, CLEARLY_SLOWER * best + 0.02 / self.workload.calls)
            record = self._try(entrants[name], limit)
            if record.get("accuracy", 1.0) < accuracy - self.workload.task.accuracy_slack:
                note = f"less accurate: {record['accuracy']:.4f} in {record['seconds']:.3g} s"
                record = {"note": note, "slower_than": record["seconds"]}
            outcome = record.get("note") or f"{record['seconds']:.3g} s"
            print(f"    {name}: {outcome}", file=sys.stderr)
            self.peers[name] = record
            self.save()
        return new

    def _likely_winner(self) -> str:
        if sparse.issparse(self.data.X) and hessian_too_large(self.data):
            return "liblinear-multicore"
        if getattr(self.workload.task, "l1", False):
            return "glum"
        return "scikit-learn newton-cg" if self.data.y is not None and self.data.n_classes > 2 else ""

    def _try(self, entrant: Entrant, limit: float) -> Record:
        if entrant.unable:
            return {"note": entrant.unable}
        try:
            with Worker(entrant, self.workload.task, self.data, self.workload.calls) as worker:
                if entrant.has_tolerance:
                    return self._search(worker, limit)
                return as_record([worker.run(0, limit)])
        except TooSlow:
            return {"note": f"stopped after {limit:.3g} s", "slower_than": limit}
        except Failed as error:
            return {"note": f"failed: {error}"}

    def _search(self, worker: Worker, limit: float) -> Record:
        """Tighten the tolerance until the goal is reached, then bisect back to the loosest that does."""
        short, step, last_gap = 0, FIRST_STEP, math.inf
        while (gap := self.gap((run := worker.run(10 ** (-step / 2), limit)).quality)) > GOAL:
            if step >= LAST_STEP:
                return {"note": f"stops {gap:.0e} above the optimum"}
            # The gap goes as the tolerance squared, so one step is about one decade of it.
            stride = 4 if gap > last_gap / 2 else min(3, math.ceil(math.log10(gap / GOAL)))
            short, step, last_gap = step, step + stride, gap
        while step - short > 1:
            middle = (short + step) // 2
            looser = worker.run(10 ** (-middle / 2), UNTIMED_SECONDS)
            if self.gap(looser.quality) <= GOAL:
                step, run = middle, looser
            else:
                short = middle
        return as_record([run], tolerance=10 ** (-step / 2))
