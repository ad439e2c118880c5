"""From a workload's measurements to its ratio, and whether each of its targets is met."""

from typing import NamedTuple

from benchmarks.screening import GOAL, Record
from benchmarks.targets import Workload

AT_THE_FLOOR = 1.25  # times one read of the data


class Verdict(NamedTuple):
    peer: str | None
    peer_seconds: float | None
    ratio: float | None
    at_least: bool  # no peer finished, so the time and the ratio are lower bounds
    faults: list[str]  # linsep's result is wrong, however quick
    misses: list[str]

    @property
    def outcome(self) -> str:
        return "missed: " + "; ".join(self.faults + self.misses) if self.faults or self.misses else "met"


def seconds_text(seconds: float) -> str:
    scale, unit = (1, "s") if seconds >= 0.9995 else (1e3, "ms") if seconds >= 0.9995e-3 else (1e6, "µs")
    return f"{seconds * scale:.3g} {unit}"


def ratio_text(ratio: float) -> str:
    """Rounded down, so that a near miss does not read as its target."""
    digits = 2 if ratio < 2 else 1 if ratio < 100 else 0
    return f"{int(ratio * 10**digits) / 10**digits:.{digits}f}×"


def _faults(ours: Record, peer: Record) -> list[str]:
    faults = [f"{ours['gap']:.0e} above the optimum"] if ours.get("gap", 0) > GOAL else []
    if peer.get("answer", "undecided") not in (ours.get("answer"), "undecided"):
        faults.append(f"answers {ours['answer']}, against {peer['answer']}")
    return faults


def verdict(workload: Workload, result: Record) -> Verdict:
    ours, peers = result["linsep"], result["peers"]
    finished = {name: peer["seconds"] for name, peer in peers.items() if "seconds" in peer}
    times = finished or {name: peer["slower_than"] for name, peer in peers.items() if "slower_than" in peer}
    name = min(times, key=times.__getitem__, default=None)
    ratio = times[name] / ours["seconds"] if name else None
    misses = []
    at_floor = workload.or_floor and ours["seconds"] <= AT_THE_FLOOR * result["floor_seconds"]
    if workload.ratio and not at_floor and (ratio or 0) < workload.ratio:
        misses.append("speed" if ratio else "no peer was timed")
    if workload.seconds and ours["seconds"] > workload.seconds:
        misses.append("speed")
    if workload.peak_bytes and ours["peak_bytes"] > workload.peak_bytes:
        misses.append("memory")
    if workload.accuracy and round(ours["accuracy"], 3) < workload.accuracy:
        misses.append("accuracy")
    faults = _faults(ours, peers.get(name, {}))
    return Verdict(name, times.get(name), ratio, bool(name and not finished), faults, misses)


def target_text(workload: Workload) -> str:
    if workload.peak_bytes:
        memory = f"{workload.peak_bytes / 1e6:,.0f} MB of memory"
        return f"{workload.ratio:.2g}×, {memory}" if workload.ratio else memory
    speed = f"{workload.ratio:.2g}×" if workload.ratio else f"{workload.seconds} s"
    floor = " or the floor" if workload.or_floor else ""
    return speed + floor + (f", accuracy {workload.accuracy}" if workload.accuracy else "")


def quality_text(record: Record) -> str:
    forms = {"accuracy": "accuracy {:.4f}", "epochs": "{} epochs", "gap": "gap {:.0e}", "answer": "{}"}
    return ", ".join(form.format(record[key]) for key, form in forms.items() if record.get(key) is not None)
