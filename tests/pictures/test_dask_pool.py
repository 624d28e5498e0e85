import asyncio
import socket
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from pibe_mcp.descriptors.siglip import files
from pibe_mcp.errors import PibeError
from pibe_mcp.pictures.dask_pool import DaskPool
from pibe_mcp.pictures.pool import Failed
from pibe_mcp.service.api import Pibe
from tests import samples
from tests.pictures import pool_tasks as tasks
from tests.state import state

distributed = pytest.importorskip("distributed")


@pytest.fixture
def cluster():
    """A real scheduler on loopback, with no workers."""
    options = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=0, scheduler_kwargs={"dashboard": False}, **options) as cluster:
        yield cluster


@pytest.fixture
def workers(cluster):
    command = [sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address]
    command += ["--host", "127.0.0.1", "--nthreads", "1", "--no-nanny", "--no-dashboard"]
    processes = [subprocess.Popen(command, cwd=Path(__file__).parents[2]) for _ in range(2)]
    try:
        cluster.wait_for_workers(2, timeout=120)
        yield processes
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_bad_items_cost_only_themselves_and_a_killed_worker_costs_nothing(cluster, workers):
    with closing(DaskPool(cluster.scheduler_address, timeout=1.5)) as pool:
        failures = [Failed("the decoder crashed"), Failed("the decoder took longer than 1.5 s")]
        assert list(pool.map(tasks.decode, [1, "crash", "hang", (abs,)])) == [2, *failures, (abs, abs)]
        assert [worker.poll() for worker in workers] == [None, None]

        results = pool.map(tasks.decode, [1, "raise"])
        assert next(results) == 2
        with pytest.raises(KeyError, match="no such thing"):
            next(results)

        doubled = []
        for result in pool.map(tasks.slowly, range(300)):
            doubled.append(result)
            if len(doubled) == 50:
                workers[0].kill()
        assert doubled == list(range(0, 600, 2))

        results = pool.map(tasks.slowly, range(10_000))
        next(results)
        pool.close()
        with pytest.raises(PibeError, match="stopped"):
            list(results)


def test_a_scan_that_loses_a_worker_midway_equals_a_local_one(cluster, workers, tmp_path, monkeypatch):
    descriptor = "semantic" if files.prepared() else "color"
    samples.library(tmp_path / "photos", 24)
    monkeypatch.setattr("pibe_mcp.scanning.batching.BATCH_FILES", 4)

    def kill_one(stage, done, _total):
        if done and stage == ("embedding pictures" if descriptor == "semantic" else "reading pictures"):
            workers[0].kill()

    async def scan(name, scheduler):
        async with Pibe.open(tmp_path / name) as pibe:
            pibe.progress = kill_one
            await pibe.scan(tmp_path / "photos", descriptor=descriptor, scheduler=scheduler)
            vectors = {path.name: path.read_bytes() for path in (tmp_path / name / "vectors").iterdir()}
            return (await state(pibe)).data, vectors

    remote = asyncio.run(scan("remote", cluster.scheduler_address))
    assert workers[0].poll() is not None and len(remote[0]["images"]) == 24
    assert remote == asyncio.run(scan("local", None))


def test_a_cluster_without_workers_is_reported(cluster):
    with (
        closing(DaskPool(cluster.scheduler_address, patience=1.5)) as pool,
        pytest.raises(PibeError, match="no workers"),
    ):
        list(pool.map(abs, [1]))


def test_an_unreachable_scheduler_is_reported():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        with pytest.raises(PibeError, match="No Dask scheduler answers"):
            DaskPool(f"tcp://127.0.0.1:{reserved.getsockname()[1]}", patience=0.2)


def test_the_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(PibeError, match=r"pibe-mcp\[dask\]"):
        DaskPool("unused")
