"""Scans beside their baselines. PIBE's times are of the whole `pibe scan` process, start-up included."""

import asyncio
import os
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress

import numpy as np
from PIL import Image

from benchmarks.common import PIBE, Race, Table, command, median, peak_memory, seconds, served
from benchmarks.large import collection_of
from benchmarks.scan_baselines import rclip_method, transformers_method
from pibe_mcp.service.api import Pibe

VIPS = """
import os, sys, pyvips
from concurrent.futures import ThreadPoolExecutor
def thumbnail(name): return pyvips.Image.thumbnail(os.path.join(sys.argv[1], name), 320).jpegsave_buffer()
pyvips.concurrency_set(1)
with ThreadPoolExecutor(os.cpu_count()) as threads: list(threads.map(thumbnail, os.listdir(sys.argv[1])))
"""


def distinct_copies(setting, name, count):
    """Each copy has a comment of its own, and so a hash of its own. PIBE never compares pixels to save work."""
    folder, sources = setting.work / f"{name}-{count}", setting.photos(name)
    folder.mkdir(exist_ok=True)
    for number in range(count):
        data = sources[number * max(1, len(sources) // count) % len(sources)].read_bytes()
        first_segment = 4 + int.from_bytes(data[4:6])
        (folder / f"{number:04}.jpg").write_bytes(
            data[:first_segment] + b"\xff\xfe\x00\x08%06d" % number + data[first_segment:]
        )
    os.sync()
    return folder


def fresh(setting):
    shutil.rmtree(folder := setting.work / "scratch", ignore_errors=True)
    return folder


def first_tree(folder, collection):
    """Seconds until every picture is in the tree."""
    began, count = time.perf_counter(), len(os.listdir(folder))
    with subprocess.Popen(
        [*PIBE, "scan", folder, "--collection", collection], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as scan:
        while scan.poll() is None:
            time.sleep(0.03)
            with (
                suppress(sqlite3.Error),
                closing(sqlite3.connect(f"{(collection / 'catalog.sqlite').as_uri()}?mode=ro", uri=True)) as db,
            ):
                if db.execute("SELECT count(logged) FROM images").fetchone()[0] == count:
                    scan.kill()
                    return time.perf_counter() - began
    raise RuntimeError("the scan ended without a whole tree")


def size_of(folder):
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


async def first_scan(setting):
    race, camera = Race("First scans"), distinct_copies(setting, "camera", 560)
    runs = [
        (
            first_tree(camera, fresh(setting)),
            seconds(command, "scan", camera, "--descriptor", "color", "--collection", fresh(setting)),
            seconds(subprocess.check_call, [sys.executable, "-c", VIPS, camera]),
        )
        for _ in range(3)
    ]
    previews, ours, theirs = map(median, zip(*runs, strict=True))
    race.row("560 camera JPEGs to a first tree, from embedded previews", previews, "", "", "", "")
    race.faster("The same to a finished scan by colour, with real thumbnails", ours, "libvips thumbnails", theirs, 2)
    disk = []
    for name, count, words, target in (("camera", 140, "camera JPEGs", 1.6), ("caltech", 400, "small JPEGs", 1.3)):
        folder, collection = distinct_copies(setting, name, count), fresh(setting)
        ours, paths = seconds(command, "scan", folder, "--collection", collection), sorted(folder.iterdir())
        race.faster(f"{count} {words} to a finished semantic scan", ours, "rclip's method", rclip_method(paths), target)
        disk.append(f"{size_of(collection) / count / 1000:.1f} KB for {words}")
    if setting.torch_python:
        theirs = transformers_method(paths[::8], setting.torch_python) * 8
        race.faster("The same", ours, "transformers, timed on an eighth of them", theirs, 5)
    print(f"\nDisk an image: {', '.join(disk)}.")


async def while_scanning(setting):
    collection = shutil.copytree(setting.scanned("grocery"), fresh(setting))
    incoming = setting.work / "incoming"
    shutil.rmtree(incoming, ignore_errors=True)
    incoming.mkdir()
    source = distinct_copies(setting, "camera", 560)
    async with served(collection, str(setting.data / "grocery"), str(incoming)) as call:
        tops = [tile["ref"] for tile in (await call("browse"))["tiles"]]

        async def percentile():
            times = []
            for turn in range(300):
                times.append(await call.timed("browse", cluster=tops[turn % len(tops)]))
                await asyncio.sleep(0.03)
            return float(np.percentile(times, 95))

        await percentile()
        idle = await percentile()
        for path in source.iterdir():
            os.link(path, incoming / path.name)
        while not ((await call("status"))["scan"] or {}).get("done"):
            await asyncio.sleep(0.2)
        busy = await percentile()
        assert (await call("status"))["scanning"]
    Race("While a scan runs").at_most("`browse`, 95th percentile", busy, "idle", idle, 3)


def bare_walk(folder):
    with os.scandir(folder) as entries:
        for entry in entries:
            bare_walk(entry.path) if entry.is_dir() else entry.stat()


async def rescan(setting):
    folder, collection, rng = setting.work / "50000", fresh(setting), np.random.default_rng(0)
    for number in range(50_000 * (not folder.exists())):
        (folder / f"{number // 250:03}").mkdir(parents=True, exist_ok=True)
        Image.fromarray(rng.integers(0, 256, (3, 4, 3), np.uint8)).resize((64, 48)).save(
            folder / f"{number // 250:03}" / f"IMG_{number:05}.jpg"
        )
    first = peak_memory("scan", folder, "--descriptor", "color", "--collection", collection)
    Table("A first scan of 50,000 tiny files", "time", "peak memory without workers", "budget").row(*first, "375 MB")
    ours, walks = [], []
    async with Pibe.open(collection) as pibe:
        for _ in range(7):
            began = time.perf_counter()
            await pibe.scan()
            ours.append(time.perf_counter() - began)
            walks.append(seconds(bare_walk, folder))
    race = Race("A rescan of 50,000 unchanged files")
    race.at_most("In an open collection", median(ours), "scandir and stat", median(walks), 3)
    script = (
        "import os, sys\nfor top, _, names in os.walk(sys.argv[1]):\n for name in names: "
        "os.stat(os.path.join(top, name))"
    )
    pairs = [
        (
            seconds(command, "scan", "--collection", collection),
            seconds(subprocess.check_call, [sys.executable, "-c", script, folder]),
        )
        for _ in range(5)
    ]
    race.at_most(
        "As a command, start-up included",
        median(p[0] for p in pairs),
        "a script with os.walk and stat",
        median(p[1] for p in pairs),
        3,
    )


async def rebuilds(setting):
    table = Table("`pibe rebuild`, which is also how a first scan ends", "images", "time", "peak memory", "budget")
    for size in (100_000, 1_000_000):
        figures = peak_memory("rebuild", "--collection", await collection_of(setting, size))
        table.row(f"{size:,}", *figures, f"{300 + size * 0.0015:,.0f} MB")
