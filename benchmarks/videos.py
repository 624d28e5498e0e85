"""What videos cost a scan, and whether search finds what shows only in their middle.

python -m benchmarks.videos WORK [--photos FOLDER]

The 4K clips pan over a generated scene, and the long one repeats the short one's packets. With a folder that has a
subfolder of photos for each subject, such as Caltech 101, clips are made from those and searched by name.
Times are CPU times, the worker's included.
"""

import argparse
import asyncio
import resource
import shutil
import time
from pathlib import Path

import av
import numpy as np
from PIL import Image, ImageOps

from benchmarks.common import Table
from pibe_mcp.service.api import Pibe
from tests import samples
from tests.pictures.clips import clip, repeated

WIDTH, HEIGHT, RATE, SECONDS = 3_840, 2_160, 30, 10
SUBJECTS, OTHERS = 12, 100


def write_4k(path):
    """Two seconds, with a key frame in each, as phones have them. The grain brings it to a phone's bit rate."""
    scene = np.asarray(samples.picture(0, size=(WIDTH + 240, HEIGHT)))
    scene = (scene * 0.8 + np.random.default_rng(0).integers(0, 24, (*scene.shape[:2], 1))).astype(np.uint8)
    with av.open(str(path), "w") as file:
        stream = file.add_stream("libx264", RATE, options={"preset": "ultrafast", "crf": "21"})
        stream.width, stream.height, stream.gop_size = WIDTH, HEIGHT, RATE
        for step in range(2 * RATE):
            view = np.ascontiguousarray(scene[:, 4 * step : 4 * step + WIDTH])
            file.mux(stream.encode(av.VideoFrame.from_ndarray(view)))
        file.mux(stream.encode())
    return path


def cpu():
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


async def scan(folder, collection, descriptor):
    """CPU seconds."""
    began = cpu()
    async with Pibe.open(collection) as pibe:
        await pibe.scan(folder, descriptor=descriptor)
    return cpu() - began


async def costs(work):
    source = work / "4k.mp4"
    if not source.exists():
        write_4k(source)
    table = Table("A scan of one 4K clip", "length", "size", "scan by colour", "scan with the model", "rescan")
    for name, seconds in (("10 s", SECONDS), ("10 min", 600)):
        (folder := work / f"{seconds} s").mkdir(exist_ok=True)
        if not (path := folder / "clip.mp4").exists():
            repeated(source, path, seconds // 2)
        times = []
        for descriptor in ("color", "semantic"):
            shutil.rmtree(work / "collection", ignore_errors=True)
            times.append(await scan(folder, work / "collection", descriptor))
        times.append(await scan(folder, work / "collection", "semantic"))
        table.row(name, f"{path.stat().st_size / 1e6:,.0f} MB", *times)


async def searching(work, photos):
    """Each clip has its subject for two of its ten seconds, and another photo before and after."""
    folders = sorted(path for path in photos.iterdir() if path.is_dir())
    folders = [folders[place] for place in np.random.default_rng(0).permutation(len(folders))]
    subjects, others = (
        folders[:SUBJECTS],
        [path for folder in folders[SUBJECTS:] for path in sorted(folder.iterdir())[:2]],
    )
    (library := work / "library").mkdir(exist_ok=True)
    for number, path in enumerate(others[:OTHERS]):
        shutil.copyfile(path, library / f"{number}{path.suffix}")
    for number, folder in enumerate(subjects):
        around, middle = (
            ImageOps.pad(Image.open(path).convert("RGB"), (640, 480))
            for path in (others[-1 - number], min(folder.iterdir()))
        )
        if not (path := library / f"clip {number}.mp4").exists():
            clip(path, [around] * 4 + [middle] * 2 + [around] * 4)
    async with Pibe.open(work / "searched") as pibe:
        await pibe.scan(library)
        table = Table("A subject in the middle of a clip", "subject", "rank of its clip", "found at", "cut")
        for number, folder in enumerate(subjects):
            video = pibe.collection.visible.image_at(str(library / f"clip {number}.mp4"))
            found = (await pibe.call("search", text=folder.name.replace("_", " "), limit=100)).facts
            tile = next((tile for tile in found["tiles"] if tile["ref"] == f"i{video}"), {})
            table.row(folder.name, tile.get("rank", "below 100"), tile.get("at", "its picture"), str(found.get("cut")))


async def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="a folder for about 4 GB, reused between runs")
    parser.add_argument("--photos", type=Path)
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    await costs(args.work.resolve())
    if args.photos:
        await searching(args.work.resolve(), args.photos)


if __name__ == "__main__":
    asyncio.run(main())
