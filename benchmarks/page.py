"""The results file, and the tables and chart that docs/performance.md shows of it."""

import json
import os
import platform
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from benchmarks.peers import PEERS, installed_version
from benchmarks.peers.common import CORES
from benchmarks.screening import Record
from benchmarks.targets import Workload
from benchmarks.verdict import quality_text, ratio_text, seconds_text, target_text, verdict
from benchmarks.workloads import COMMANDS, HEADLINE, OTHER, STUDIES, WORKLOADS

RESULTS = Path(__file__).parent / "results.json"
PAGE = Path(__file__).parent.parent / "docs" / "performance.md"
CHART = "images/performance.png"
BETWEEN_MARKERS = re.compile(r"(?<=<!-- results:start -->\n).*(?=<!-- results:end -->)", re.DOTALL)
MET, MISSED = "#0072B2", "#D55E00"


def describe_machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    gibibytes = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    packages = ["linsep", "numpy", "numba", "dask", "dask-ml", *(peer.PACKAGE for peer in PEERS)]
    versions = [f"{package} {version}" for package in packages if (version := installed_version(package))]
    hardware = (
        f"{model[1] if model else platform.machine()}, {CORES} cores, {gibibytes:.0f} GiB of memory, Linux"
    )
    return f"{hardware}; Python {platform.python_version()}, {', '.join(versions)}"


def read_results(path: Path) -> dict[str, Record]:
    return json.loads(path.read_text()) if path.exists() else {}


def merge_result(path: Path, name: str, result: Record) -> None:
    results = read_results(path) | {name: result | {"machine": describe_machine()}}
    # A line per workload, so that a rerun changes only its own line.
    lines = [
        f"{json.dumps(name)}: {json.dumps(results[name], ensure_ascii=False)}" for name in sorted(results)
    ]
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n")


def _table(heading: list[str], rows: Iterable[list[str]]) -> str:
    lines = [heading, ["---"] * len(heading), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in lines)


def _megabytes(size: int) -> str:
    return f"{size / 1e6:,.0f} MB"


def _summary_row(workload: Workload, result: Record | None) -> list[str]:
    if result is None:
        return [workload.title, "", "", "", target_text(workload), "not measured"]
    found = verdict(workload, result)
    peer = ratio = ""
    if found.peer_seconds and found.ratio:
        over = "over " if found.at_least else ""
        peer = f"{over}{seconds_text(found.peer_seconds)}, {'every peer' if found.at_least else found.peer}"
        ratio = f"{over}{ratio_text(found.ratio)}"
    outcome = found.outcome if found.outcome == "met" else f"**{found.outcome}**"
    return [
        workload.title,
        seconds_text(result["linsep"]["seconds"]),
        peer,
        ratio,
        target_text(workload),
        outcome,
    ]


def _quality_row(workload: Workload, result: Record) -> list[str]:
    both = [result["linsep"], result["peers"].get(verdict(workload, result).peer, {})]
    memory = [_megabytes(record["peak_bytes"]) if "peak_bytes" in record else "" for record in both]
    large = result.get("data_bytes", 0) >= 1e6
    data = [_megabytes(result["data_bytes"]), seconds_text(result["floor_seconds"])] if large else ["", ""]
    return [workload.title, *map(quality_text, both), *memory, *data]


def _peer_rows(workload: Workload, result: Record) -> Iterator[list[str]]:
    peers = result["peers"]
    finished = sorted((peer["seconds"], name) for name, peer in peers.items() if "seconds" in peer)
    others: dict[str, list[str]] = {}
    for name, peer in peers.items():
        if "note" in peer:
            others.setdefault(peer["note"], []).append(name)
    for seconds, name in finished:
        tolerance = f" at tolerance {peers[name]['tolerance']:.0e}" if "tolerance" in peers[name] else ""
        yield [
            workload.name,
            name,
            f"{seconds_text(seconds)}{tolerance}, median of {len(peers[name]['runs'])}",
        ]
    for note, names in others.items():
        yield [workload.name, "; ".join(names), note]


def _draw(measured: list[tuple[Workload, Record]], path: Path) -> None:
    from matplotlib.figure import Figure
    from matplotlib.patches import Patch
    from matplotlib.ticker import LogLocator

    bars = [(workload, found) for workload, result in measured if (found := verdict(workload, result)).ratio]
    figure = Figure(figsize=(10, 1.3 + 0.22 * len(bars)), layout="constrained")
    axes = figure.subplots()
    for row, (_, found) in enumerate(bars):
        assert found.ratio is not None
        axes.barh(row, found.ratio - 1, left=1, color=MET if found.outcome == "met" else MISSED)
        label = ("over " if found.at_least else "") + ratio_text(found.ratio)
        axes.text(1.01, row, label, transform=axes.get_yaxis_transform(), va="center", fontsize=8)
    wanted = [workload.ratio or 1 for workload, _ in bars]
    targets = axes.scatter(wanted, range(len(bars)), s=90, c="black", marker="|")
    axes.set_yticks(range(len(bars)), [workload.title for workload, _ in bars], fontsize=8)
    axes.set(xscale="log", ylim=(len(bars) - 0.4, -0.6), xlabel="the fastest peer's time over linsep's")
    axes.use_sticky_edges = False
    axes.margins(x=0.04)
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.xaxis.set_major_formatter("{x:g}×")
    axes.tick_params(which="minor", labelbottom=False)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.spines[["top", "right"]].set_visible(False)
    handles = [Patch(color=MET), Patch(color=MISSED), targets]
    figure.legend(handles, ["met", "missed", "target"], loc="outside upper right", ncols=3, frameon=False)
    path.parent.mkdir(exist_ok=True)
    figure.savefig(path, dpi=110)


def render(results: dict[str, Record], page: Path) -> None:
    """Rewrite the part of the page between its markers, and the chart."""
    measured = [(workload, results[workload.name]) for workload in WORKLOADS if workload.name in results]
    met = sum(verdict(*pair).outcome == "met" for pair in measured)
    machines = sorted({result["machine"] for _, result in measured})
    heading = ["work", "linsep", "fastest peer", "ratio", "target", "outcome"]
    headline, other, commands, studies = (
        _table(heading, (_summary_row(workload, results.get(workload.name)) for workload in group))
        for group in (HEADLINE, OTHER, COMMANDS, STUDIES)
    )
    costs = ["work", "linsep", "fastest peer", "linsep's memory", "the peer's memory", "data", "one read"]
    sections = [
        f"linsep meets its target on {met} of the {len(measured)} workloads measured.",
        f"![The ratio of each workload beside its target]({CHART})",
        headline,
        "### Other inputs",
        other,
        "### Whole commands on those inputs",
        commands,
        "### The other commands",
        studies,
        "### Quality, memory and the floor",
        _table(costs, (_quality_row(*pair) for pair in measured)),
        "### Every peer",
        "<details><summary>Each setting's time, or why it has none</summary>",
        _table(["workload", "peer", "result"], (row for pair in measured for row in _peer_rows(*pair))),
        "</details>",
        "### Hardware and versions",
        *(f"{machine}." for machine in machines),
    ]
    _draw(measured, page.parent / CHART)
    page.write_text(BETWEEN_MARKERS.sub(lambda _: "\n\n".join(sections) + "\n", page.read_text()))
