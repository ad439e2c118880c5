"""Time linsep against its peers. The method is in docs/performance.md."""

import argparse
import os
import sys
import tempfile
from fnmatch import fnmatch
from pathlib import Path

from benchmarks.datasets import Store, Unavailable
from benchmarks.page import PAGE, RESULTS, merge_result, read_results, render
from benchmarks.race import Plan, measure
from benchmarks.screening import Record, Unproved
from benchmarks.targets import Workload
from benchmarks.verdict import quality_text, ratio_text, seconds_text, target_text, verdict
from benchmarks.worker import Failed, TooSlow
from benchmarks.workloads import WORKLOADS

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "linsep-benchmarks")
FASHION = Path("/usr/share/datasets/fashion-mnist")  # Debian's dataset-fashion-mnist
SMOKE_CAP = 5.0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", help="workloads, by name, prefix or pattern (default: all)")
    add("--list", action="store_true", help="list the workloads and their targets")
    add("--smoke", action="store_true", help="tiny data, one run each: checks the harness and saves nothing")
    add(
        "--alone",
        action="store_true",
        help="time only linsep, against the stored peer times; saves no result",
    )
    add("--rescreen", action="store_true", help="forget which peers were too slow, and their tolerances")
    add("--cap", type=float, default=60, help="seconds after which a peer is stopped (default: 60)")
    add("--render", action="store_true", help="write the saved results into docs/performance.md")
    add(
        "--data",
        type=Path,
        help="a folder with a9a, adult.data, letter-recognition.data and Fish.csv below it",
    )
    add("--fashion", type=Path, default=FASHION, help="the folder of Fashion-MNIST's four .gz files")
    add("--cache", type=Path, default=CACHE, help="where generated data and the screening are kept")
    add("--results", type=Path, default=RESULTS, help="the JSON file that results merge into")
    return parser


def _describe(workload: Workload, result: Record) -> str:
    ours, found = result["linsep"], verdict(workload, result)
    parts = [seconds_text(ours["seconds"]), quality_text(ours), f"{ours['peak_bytes'] / 1e6:.0f} MB"]
    if "floor_seconds" in result:
        parts.append(f"one read {seconds_text(result['floor_seconds'])}")
    line = "  linsep " + ", ".join(filter(None, parts))
    if found.ratio and found.peer_seconds:
        line += f"\n  {'over ' * found.at_least}{ratio_text(found.ratio)} {found.peer}"
        line += f" ({seconds_text(found.peer_seconds)})"
    return f"{line}; target {target_text(workload)}: {found.outcome}"


def _run(workloads: list[Workload], store: Store, plan: Plan, results: Path | None) -> list[str]:
    """Returns the workloads on which linsep failed or was wrong. A missed target is not a failure."""
    broken = []
    for workload in workloads:
        print(f"{workload.name}: {workload.title}", flush=True)
        try:
            result = measure(workload, store, plan)
        except Unavailable as reason:
            print(f"  skipped: {reason}", flush=True)
            continue
        except (Failed, TooSlow, Unproved) as error:
            print(f"  failed: {error!r}", flush=True)
            broken.append(workload.name)
            continue
        faults = verdict(workload, result).faults
        # A smoke run's times mean nothing.
        checked = f"  {'; '.join(faults) or 'ok'}"
        print(checked if store.smoke else _describe(workload, result), flush=True)
        if faults:
            broken.append(workload.name)
        if results:
            merge_result(results, workload.name, result)
    return broken


def main() -> None:
    parser = _parser()
    options = parser.parse_args()
    chosen = []
    for name in options.names or [""]:
        matches = [workload for workload in WORKLOADS if fnmatch(workload.name, f"{name}*")]
        chosen += matches or parser.error(f"no workload is named {name!r}; see --list")
    if options.smoke and not options.names:
        chosen = [workload for workload in chosen if workload.in_smoke]
    if options.list:
        for workload in chosen:
            print(f"{workload.name:28}{workload.title}: {target_text(workload)}")
    elif options.render:
        render(read_results(options.results) or parser.error(f"{options.results} holds no results"), PAGE)
    else:
        with tempfile.TemporaryDirectory() as scratch:
            cache = Path(scratch) if options.smoke else options.cache.resolve()
            cache.mkdir(parents=True, exist_ok=True)
            store = Store(cache, options.fashion, options.data, options.smoke)
            plan = Plan(SMOKE_CAP if options.smoke else options.cap, options.alone, options.rescreen)
            publishing = options.results == RESULTS
            results = None if options.alone or (options.smoke and publishing) else options.results
            if broken := _run(chosen, store, plan, results):
                sys.exit(f"linsep failed or was wrong on {', '.join(broken)}")


if __name__ == "__main__":
    main()
