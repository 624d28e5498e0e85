"""A generated Google Takeout against the same pictures without their JSON: the first scan and a rescan.

python -m benchmarks.takeout WORK [--pictures 12500 50000]

A fifth of the pictures are in one folder. The export has two parts, and one JSON in ten is in the other part than its
picture. Names are plain, numbered, cut or edited. Times are CPU times, the workers' included.
"""

import argparse
import asyncio
import io
import json
import os
import shutil
import time
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.common import Race, Table, median
from pibe_mcp.service.api import Pibe

IN_A_FOLDER = 250
RESCANS = 9


def names_of(number):
    """A picture's name, its title, and its JSON's name."""
    stem, mark = f"IMG_{number:06}", ""
    if number % 5 == 1:
        stem, mark = f"IMG_{number - 1:06}", "(1)"
    elif number % 5 == 2:
        stem = f"PXL_20190704_{number:09}.PORTRAIT"
    elif number % 5 == 3:
        stem = f"{number:06}_a_picture_that_was_saved_from_a_page_with_a_long_title"
    edited = "-edited" if number % 20 == 4 else ""
    sidecar = f"{stem}.jpg.supplemental-metadata"[:46]
    return f"{stem[:47]}{edited}{mark}.jpg", f"{stem}.jpg", f"{sidecar}{mark}.json"


def write(folder, count):
    rng = np.random.default_rng(0)
    for number in range(count):
        in_year = number < count // 5
        album = "Photos from 2019" if in_year else f"Album {number // IN_A_FOLDER}"
        name, title, sidecar = names_of(number)
        Image.fromarray(rng.integers(0, 256, (3, 4, 3), np.uint8)).resize((64, 48)).save(jpeg := io.BytesIO(), "JPEG")
        said = {"title": title, "photoTakenTime": {"timestamp": str(1_550_000_000 + 60 * number)}}
        part, other = number % 2, (number + (number % 10 == 7)) % 2
        files = {
            ("plain", part, name): jpeg.getvalue(),
            ("takeout", part, name): jpeg.getvalue(),
            ("takeout", other, sidecar): json.dumps(said).encode(),
        }
        if not in_year and number % IN_A_FOLDER == 0:
            files["takeout", 0, "metadata.json"] = json.dumps({"title": album}).encode()
        for (library, at, file), content in files.items():
            top = "Takeout/Google Photos" if library == "takeout" else "Pictures/Mine"
            (path := folder / library / f"part {at}" / top / album / file).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)


def cpu_seconds():
    """A worker's time counts once it has ended, as they all have when a scan returns."""
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


async def timed(scan):
    began = cpu_seconds()
    await scan
    return cpu_seconds() - began


async def measure(work, count):
    """For the Takeout and the plain library: the first scan, and the median rescan."""
    folder, collections = work / f"takeout-{count}", work / "takeout-collections"
    if not folder.exists():
        write(folder, count)
    shutil.rmtree(collections, ignore_errors=True)
    async with Pibe.open(collections / "takeout") as takeout, Pibe.open(collections / "plain") as plain:
        both = {"takeout": takeout, "plain": plain}
        first = [await timed(pibe.scan(folder / name, descriptor="color")) for name, pibe in both.items()]
        assert takeout.collection.visible.counts() == (count, 0) and not len(takeout.collection.visible.undated())
        rescans = [[await timed(pibe.scan()) for pibe in both.values()] for _ in range(RESCANS)]
    return first, list(map(median, zip(*rescans, strict=True)))


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.takeout", description=__doc__)
    parser.add_argument("work", type=Path, help="a folder for the libraries, reused between runs")
    parser.add_argument("--pictures", type=int, nargs="+", default=[12_500, 50_000])
    args = parser.parse_args()
    results = {count: asyncio.run(measure(args.work.resolve(), count)) for count in args.pictures}
    table = Table("A first scan of a Takeout", "pictures", "time", "for each picture", "without sidecars")
    for count, ((takeout, plain), _) in results.items():
        table.row(f"{count:,}", takeout, takeout / count, plain)
    race = Race("A rescan of a Takeout")
    for count, (_, (takeout, plain)) in results.items():
        race.at_most(f"{count:,} pictures", takeout, "the same without sidecars", plain, 2)


if __name__ == "__main__":
    main()
