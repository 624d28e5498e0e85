"""Whole scans of a new library, with the first look and without, beside rclip's method."""

import csv
import json
import os
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
import psutil

from benchmarks.common import PIBE, Race, Table, exported, served
from benchmarks.quality import words_of
from benchmarks.scan_baselines import rclip_method
from benchmarks.scanning import distinct_copies, size_of
from benchmarks.tree_baseline import best_f1
from pibe_mcp.descriptors.dinov2 import files as quick_files
from pibe_mcp.descriptors.siglip import files as model_files
from pibe_mcp.scanning.first_look import MOST_EXAMPLES

CAMERA_PHOTOS, LARGE = 5_000, 100_000


class Scan(NamedTuple):
    """Seconds until the tree is on the semantic model and has every image, and until the end; and CPU seconds."""

    covered: float | None
    finished: float
    cpu: float
    # By stage, in order.
    stages: dict[str, float]


def stage_of(collection):
    with suppress(OSError):
        return json.loads((collection / ".scan.json").read_text())["stage"]
    return "starting"


def copy_running(scan, collection, to):
    """The scan stands still meanwhile. Returns for how many seconds."""
    began, processes = time.perf_counter(), [scan, *scan.children(recursive=True)]
    for process in processes:
        process.suspend()
    shutil.rmtree(to, ignore_errors=True)
    shutil.copytree(collection, to, ignore=shutil.ignore_patterns(".scan*", "*-shm"))
    for process in processes:
        process.resume()
    return time.perf_counter() - began


def timed_scan(folders, collection, *options, keep=None, environment=None):
    """The whole `pibe scan` process. `keep` gets a copy of the collection as the first look leaves it."""
    shutil.rmtree(collection, ignore_errors=True)
    words = [*PIBE, "scan", *folders, "--collection", collection, *options]
    began, cpu, covered, stages, last = time.perf_counter(), os.times(), None, {}, 0.0
    with psutil.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, env=environment) as scan:
        while scan.poll() is None:
            time.sleep(0.05)
            stage, now = stage_of(collection), time.perf_counter() - began
            stages[stage], last = stages.get(stage, 0) + now - last, now
            if stage == "embedding pictures" and "embedding a sample" in stages and covered is None:
                covered = now
                began += copy_running(scan, collection, keep) if keep else 0
    assert scan.returncode == 0
    return Scan(covered, last, sum(os.times()[2:4]) - sum(cpu[2:4]), stages)


def without_quick_model(setting):
    """An environment in which only the semantic model is to be had."""
    cache, model = setting.work / "one-model", model_files.prepare()
    shutil.copytree(model, cache / model.name, dirs_exist_ok=True)
    return os.environ | {"PIBE_MODEL_CACHE": str(cache), "HF_HUB_CACHE": str(cache / "hub"), "HF_HUB_OFFLINE": "1"}


def race(setting, words, folders, soon, finished):
    """`soon` and `finished` are targets. Returns the collection as the first look leaves it, and as finished."""
    paths = sorted(path for folder in folders for path in folder.rglob("*.jp*g"))
    early, whole, count = setting.work / "first-look", setting.work / "finished", len(paths)
    plain = timed_scan(folders, whole, environment=without_quick_model(setting))
    assert plain.covered is None
    quick_files.prepare()
    ours, theirs = timed_scan(folders, whole, keep=early), rclip_method(paths)
    table = Race(f"{count:,} {words}")
    table.faster("Until text search covers them all", ours.covered, "rclip's method", theirs, soon)
    table.faster("The finished scan", ours.finished, "rclip's method", theirs, finished)
    table.at_most("The same", ours.finished, "a scan with no first look", plain.finished, 1.2)
    print("\n" + ", ".join(f"{stage} {seconds:.1f} s" for stage, seconds in ours.stages.items()) + ".")
    print(f"Each takes {1000 * ours.cpu / count:.0f} ms of CPU, and {size_of(whole) / count / 1000:.1f} KB of disk.")
    return early, whole


async def first_look_camera(setting):
    race(setting, "camera JPEGs", [distinct_copies(setting, "camera", CAMERA_PHOTOS)], 6, 1.6)


async def first_look_small(setting):
    early, whole = race(setting, "small JPEGs", [setting.data / "caltech", setting.data / "stock"], 3, 1.3)
    first, last = await quality(setting, early), await quality(setting, whole)
    table = Table("When text search first covers them", "measure", "first look", "finished", "share", "target")
    for measure, target in (("Best F1", 0.85), ("Precision of the first sheet", 0.8)):
        share = first[measure] / last[measure]
        verdict = f"≥ {target:.0%}" + ", **missed**" * (share < target)
        table.row(measure, f"{first[measure]:.3f}", f"{last[measure]:.3f}", f"{share:.0%}", verdict)
    print(f"\n{first['provisional']:,} were provisional then. There were {first['texts']} texts.")


async def first_look_large(setting):
    """The scan is stopped once the map has been fitted for the last time. From there on it only embeds."""
    folder, collection = distinct_copies(setting, "caltech", LARGE), setting.work / "first-look"
    shutil.rmtree(collection, ignore_errors=True)
    words, stages = [*PIBE, "scan", folder, "--collection", collection], {}
    began = time.perf_counter()
    with psutil.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as scan:
        while not ("embedding pictures" in stages and fitted_on(collection) >= MOST_EXAMPLES):
            time.sleep(0.1)
            assert scan.poll() is None
            stage = stage_of(collection)
            stages[stage] = time.perf_counter() - began, max(stages.get(stage, (0, 0))[1], scan.memory_info().rss)
        scan.terminate()
    table = Table(f"{LARGE:,} small JPEGs", "stage", "last seen after", "peak memory, without the workers")
    for stage, (seconds, peak) in stages.items():
        table.row(stage, f"{seconds:.0f} s", f"{peak / 1e6:,.0f} MB")


def fitted_on(collection):
    with closing(sqlite3.connect(collection / "catalog.sqlite")) as db:
        query = "SELECT json ->> 'estimated_from' FROM documents WHERE name = 'ScanState'"
        return db.execute(query).fetchone()[0] or 0


async def quality(setting, collection):
    """A photo's class is its folder, or in stock its theme. Texts are the classes, and stock's middling keywords."""
    with open(setting.data / "stock" / "LABELS.csv", encoding="utf-8") as file:
        stock = {row["file"]: row for row in csv.DictReader(file)}
    state, classes, subjects = exported(collection), {}, {}
    for image in state["images"]:
        path = Path(image["paths"][0])
        row = stock[path.name] if path.parent.name == "stock" else None
        classes[image["id"]] = f"theme {row['theme']}" if row else path.parent.name
        for text in row["keywords"].split() if row else [words_of(path.parent.name).lower()]:
            subjects.setdefault(text, set()).add(image["id"])
    named = {words_of(label).lower() for label in classes.values()}
    subjects = {text: refs for text, refs in subjects.items() if text in named or 30 <= len(refs) <= 150}
    rows, members = {ref: number for number, ref in enumerate(classes)}, {}
    for cluster in reversed(state["clusters"]):
        members.setdefault(cluster["id"], []).extend(rows[ref] for ref in cluster["images"])
        members.setdefault(cluster["parent"], []).extend(members[cluster["id"]])
    precisions = []
    async with served(collection, "--read-only", settle=False) as call:
        for text, wanted in subjects.items():
            tiles = (await call("search", text=text))["tiles"][: len(wanted)]
            precisions.append(np.mean([tile["ref"] in wanted for tile in tiles]))
        provisional = (await call("status")).get("provisional", 0)
    return {
        "Best F1": best_f1(map(np.array, members.values()), np.array(list(classes.values()))),
        "Precision of the first sheet": float(np.mean(precisions)),
        "provisional": provisional,
        "texts": len(subjects),
    }


@contextmanager
def dask_cluster():
    """A scheduler on loopback, and one worker with a thread for each core."""
    from distributed import LocalCluster

    with LocalCluster(n_workers=0, host="127.0.0.1", scheduler_kwargs={"dashboard": False}) as cluster:
        options = ["--nthreads", str(os.cpu_count()), "--host", "127.0.0.1", "--no-dashboard", "--no-nanny"]
        words = [sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address, *options]
        with subprocess.Popen(words, stderr=subprocess.DEVNULL) as worker:
            try:
                yield cluster.scheduler_address
            finally:
                worker.terminate()


async def first_look_dask(setting):
    folders, here, there = [setting.data / "stock"], setting.work / "finished", setting.work / "on-dask"
    local = timed_scan(folders, here)
    with dask_cluster() as address:
        remote = timed_scan(folders, there, "--scheduler", address)
    table = Table("The stock photos, on the same cores", "workers", "until text search covers them", "finished")
    table.row("Local", local.covered, local.finished)
    table.row("Dask", remote.covered, remote.finished)
    assert exported(here)["digest"] == exported(there)["digest"]
