"""The commands on real worker processes."""

import os
import signal
import socket
import sys

import psutil
import pytest

import linsep
from linsep.cluster import connect as connecting
from linsep.cluster.store import ClusterStore
from tests.streams import HEADER, TINY, assert_same_fit, classified, mixed_rows, numbers_text
from tests.tables import save, text_of

SMALL = ("--memory", "100KB")
SWEEP = ("sweep", "iris", "--grid", "rule=margin,step,sign", "--grid", "max-iter=1..12", "--json")


@pytest.fixture
def table(tmp_path):
    return save(tmp_path, text_of([HEADER, *mixed_rows(classes=("cat", "dog", "emu"))]))


@pytest.mark.parametrize(
    "options",
    [("--model", "logistic"), ("--model", "discriminant"), ("--rule", "batch", "--max-iter", "5"), ()],
    ids=" ".join,
)
def test_workers_read_their_own_parts_and_reach_the_same_model(options, table, on_cluster, cli, tmp_path):
    assert_same_fit(cli, tmp_path, table.name, *options, scaled=(*SMALL, *on_cluster))


def test_predict_and_evaluate(table, on_cluster, cli):
    cli("fit", table, "--model", "discriminant", "--out", "m.json")
    for command in (("predict", "m.json", table, "--keep", "id"), ("evaluate", "m.json", table, "--json")):
        spread = cli(*command, *TINY, *on_cluster)
        assert "The workers read" in spread.err and spread.out == cli(*command).out


@pytest.mark.parametrize(
    "command",
    [SWEEP, ("pairs", "iris", "--repeats", "3", "--json"), ("fit", "iris", "--json")],
    ids=lambda command: command[0],
)
def test_a_study_equals_the_local_one_exactly(command, on_cluster, cli, monkeypatch):
    sent, submit = [], ClusterStore._submit
    monkeypatch.setattr(ClusterStore, "_submit", lambda store, jobs: sent.extend(jobs) or submit(store, jobs))
    assert cli(*command, *on_cluster).json == cli(*command).json
    assert len(sent) > 1


@pytest.fixture
def kill_a_worker(client, monkeypatch):
    """At the given round, kill the worker that holds the most, with all that it holds."""

    def arm(at):
        rounds, gather, killed = iter(range(1, 10**6)), ClusterStore._gather, []

        def gather_or_kill(store, futures):
            if next(rounds) == at:
                held = client.has_what()
                victim = max(held, key=lambda worker: len(held[worker]))
                killed.append(client.run(os.getpid, workers=[victim])[victim])
                os.kill(killed[0], signal.SIGKILL)
            return gather(store, futures)

        monkeypatch.setattr(ClusterStore, "_gather", gather_or_kill)
        return killed

    return arm


@pytest.mark.parametrize(
    ("command", "at"),
    [
        (("fit", "table.csv", "--model", "logistic", "--json", *SMALL), 7),
        (("fit", "table.csv", "--model", "perceptron", "--max-iter", "8", "--json", *SMALL), 12),
        (SWEEP, 2),
    ],
    ids=["logistic", "perceptron", "sweep"],
)
def test_a_killed_worker_changes_nothing(command, at, table, on_cluster, cli, kill_a_worker):
    undisturbed = cli(*command, *on_cluster).json
    killed = kill_a_worker(at)
    assert cli(*command, *on_cluster).json == undisturbed
    assert len(killed) == 1


def test_a_partition_with_other_columns_is_named(on_cluster, cli, tmp_path):
    for part in range(5):
        save(tmp_path, numbers_text(*classified(300, 3 if part == 3 else 4)), f"part{part}.csv")
    outcome = cli("fit", "part*.csv", *SMALL, *on_cluster)
    assert outcome.code == 2 and "part3.csv has other columns than part0.csv: it lacks 'x3'" in outcome.err


def test_a_file_that_the_workers_cannot_see(table, on_cluster, cli, monkeypatch):
    keep = ClusterStore.keep

    def keep_without_the_file(store, jobs):
        hidden = table.rename(table.with_suffix(".hidden"))
        try:
            return iter(list(keep(store, jobs)))
        finally:
            hidden.rename(table)

    monkeypatch.setattr(ClusterStore, "keep", keep_without_the_file)
    assert f"A worker has no file {table}" in cli("fit", table, *SMALL, *on_cluster).err


def test_another_version_on_a_worker(client, on_cluster, cli):
    def set_version(version):
        __import__("linsep").__version__ = version

    worker = next(iter(client.nthreads()))

    client.run(set_version, "0.0.1", workers=[worker])
    try:
        outcome = cli("fit", "iris", *on_cluster)
    finally:
        client.run(set_version, linsep.__version__)
    assert outcome.code == 2 and f"worker {worker} has linsep 0.0.1" in outcome.err


def test_an_unreachable_scheduler(cli, monkeypatch):
    monkeypatch.setattr(connecting, "WAIT_SECONDS", 0.3)
    with socket.socket() as reserved:  # bound, so that it is ours, and not listening
        reserved.bind(("127.0.0.1", 0))
        outcome = cli("fit", "iris", "--cluster", f"tcp://127.0.0.1:{reserved.getsockname()[1]}")
    assert outcome.code == 2 and outcome.err.count("\n") == 1 and "No Dask scheduler answers" in outcome.err


def test_a_missing_extra_and_a_bad_address(cli, monkeypatch):
    assert "must be local or" in cli("fit", "iris", "--cluster", "yes").err
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "pip install 'linsep[cluster]'" in cli("fit", "iris", "--cluster", "local").err


def test_a_local_cluster_listens_on_loopback_alone_and_leaves_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(connecting, "spill_folder", lambda: tmp_path)
    with connecting.connect("local", 2_000_000_000) as client:
        workers = list(map(psutil.Process, client.run(os.getpid).values()))
        sockets = [one for process in (psutil.Process(), *workers) for one in process.net_connections()]
        assert {one.laddr.ip for one in sockets if one.status == "LISTEN"} == {"127.0.0.1"}
        assert list(tmp_path.iterdir())
    assert not any(worker.is_running() for worker in workers) and not list(tmp_path.iterdir())
