import logging

import pytest

from linsep.cluster.connect import LOCAL_CONFIG

dask = pytest.importorskip("dask")
distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="package")
def cluster():
    """Two worker processes on loopback, shared by all these tests. A worker that dies is replaced."""
    with (
        dask.config.set(LOCAL_CONFIG),
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
            silence_logs=logging.CRITICAL,
        ) as started,
    ):
        yield started


@pytest.fixture
def client(cluster):
    with distributed.Client(cluster) as connected:
        connected.wait_for_workers(2)
        yield connected


@pytest.fixture
def on_cluster(cluster):
    return "--cluster", cluster.scheduler_address
