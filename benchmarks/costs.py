"""How costs grow with copies, events, albums and folders. It needs no data.

Times are CPU time, that of workers included. The collections that it starts from are kept for the next run.
"""

import asyncio
import os
import shutil
import time
from collections import defaultdict
from contextlib import asynccontextmanager, contextmanager, suppress
from unittest.mock import patch

import numpy as np
import psutil
from PIL import Image

from benchmarks.common import Table, peak_memory
from pibe_mcp.log.events import Author
from pibe_mcp.log.perform import Run
from pibe_mcp.log.steps import MoveImage
from pibe_mcp.scanning import watching
from pibe_mcp.service.api import Pibe

SESSION = 1_000
IDLE_SECONDS = 4


def cpu_seconds():
    """Of this process and of its children, ended or not."""
    ended, running = os.times(), 0.0
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            running += sum(child.cpu_times()[:4])
    return time.process_time() + ended.children_user + ended.children_system + running


class Growth:
    """Each piece of work at several sizes."""

    def __init__(self):
        self.figures = defaultdict(list)

    @contextmanager
    def of(self, work):
        began = cpu_seconds()
        yield
        self.figures[work].append(cpu_seconds() - began)

    def print(self, title, unit, sizes):
        table = Table(title, "work", *(f"{size:,} {unit}" for size in sizes))
        for work, figures in self.figures.items():
            table.row(work, *figures)


def picture(path, seed):
    path.parent.mkdir(parents=True, exist_ok=True)
    cells = np.random.default_rng(seed).integers(256, size=(3, 4, 3), dtype=np.uint8)
    Image.fromarray(cells).resize((32, 24), Image.Resampling.BICUBIC).save(path)
    return path


def emptied(folder):
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder


async def copy_of(built, build):
    """A fresh copy of a collection that is built only once."""
    if not built.exists():
        await build(partial := emptied(built.with_suffix(".partial")))
        partial.rename(built)
    return shutil.copytree(built, emptied(built.with_suffix(".copy")), dirs_exist_ok=True)


async def library(work, size):
    """A collection of distinct pictures, half of them in the folder `odd`."""
    photos = work / f"photos-{size}"

    async def build(folder):
        for number in range(size):
            picture(photos / ("odd" if number % 2 else "even") / f"{number}.jpg", number)
        async with Pibe.open(folder) as pibe:
            await pibe.scan(photos, descriptor="color")

    return await copy_of(work / f"library-{size}", build), photos


async def many_copies(setting, sizes=(1_000, 10_000)):
    work, growth = setting.work / "costs", Growth()
    for size in sizes:
        folder = emptied(work / f"copies-{size}")
        photos = folder / "photos"
        original = picture(photos / "original.jpg", 0)
        (photos / "a").mkdir()
        for number in range(size):
            shutil.copyfile(original, photos / "a" / f"{number}.jpg")
        async with Pibe.open(folder / "collection") as pibe:
            with growth.of("First scan"):
                await pibe.scan(photos, descriptor="color")
            with growth.of("Rescan"):
                await pibe.scan()
            with growth.of("`browse` and `look`"):
                await pibe.call("browse")
                await pibe.call("look", images=["i1"])
            with growth.of("`duplicates`"):
                await pibe.call("duplicates")
            with growth.of("`export csv`"), open(folder / "table.csv", "w", encoding="utf-8") as stream:
                await pibe.write(stream, format="csv")
            (photos / "a").rename(photos / "b")
            with growth.of("Scan after their folder was moved"):
                await pibe.scan()
            shutil.copytree(folder / "collection", folder / "second")
            with growth.of("Excluding them"):
                await pibe.scan(exclude=["b/"])
            shutil.rmtree(photos / "b")
            # Else it would hold for the second collection too.
            await pibe.scan(forget=["b/"])
        async with Pibe.open(folder / "second") as pibe:
            with growth.of("Scan after they were deleted"):
                await pibe.scan()
    growth.print("Exact copies of one file", "copies", sizes)


async def add_moves(pibe, count, session_length=SESSION):
    """Each event moves a random image to a random album, and every second one i1 too. Sessions are s0, s1 and so on."""
    rng, timeline = np.random.default_rng(0), pibe.collection.timeline
    images, albums = timeline.head.tree.members(), list(timeline.head.tree.names)

    async def append_all():
        for number in range(count):
            run = Run(timeline, timeline.head.seq, timeline.head.tree, await timeline.store.reserve(0))
            album = int(rng.choice([other for other in albums if not run.draft.tree.holds(1, other)]))
            moving = {int(rng.choice(images)), 1} if number % 2 else {int(rng.choice(images))}
            await run.perform(MoveImage(images=sorted(moving), to=album))
            await timeline.store.reserve(run.draft.next_id - run.draft.first_id)
            author = Author(name="a benchmark", via="python", session=f"s{number // session_length}")
            await timeline.advance((await timeline.append("change", author, run.proposal("Moved")))[1])

    # In one transaction, since syncing each would only slow the set-up.
    await timeline.store.write(append_all)


async def long_history(work, size):
    async def build(folder):
        shutil.copytree((await library(work, 2_000))[0], folder, dirs_exist_ok=True)
        async with Pibe.open(folder) as pibe:
            await pibe.change(*({"do": "create", "name": f"Album {number}"} for number in range(100)))
            await add_moves(pibe, size)

    return await copy_of(work / f"events-{size}", build)


async def many_events(setting, sizes=(2_000, 20_000)):
    work, growth = setting.work / "costs", Growth()
    for size in sizes:
        last = f"s{size // SESSION - 1}"
        calls = {
            "`history`": ("history", {}),
            "`history` of an image that few events moved": ("history", {"image": "i2"}),
            "`history` of an image that half of them moved": ("history", {"image": "i1"}),
            "`history` of an album": ("history", {"cluster": "Album 7"}),
            "`history` of sessions": ("history", {"sessions": True}),
            "Reverting an album's part of the last session": _revert(session=last, cluster="Album 7"),
            "The same of the first session": _revert(session="s0", cluster="Album 7"),
            "Reverting all of the first session": _revert(session="s0"),
        }
        async with Pibe.open(await long_history(work, size)) as pibe:
            await pibe.call("browse")
            for name, (tool, arguments) in calls.items():
                with growth.of(name):
                    await pibe.call(tool, **arguments)
    growth.print(f"A long history, in sessions of {SESSION:,} events", "events", sizes)


def _revert(**fields):
    # With a tag, there is something to preview even if later events have overruled the whole session.
    return "preview", {"actions": [{"do": "revert", **fields}, {"do": "tag", "tag": "seen", "images": ["i1"]}]}


async def many_albums(setting, sizes=(2_000, 5_000)):
    work, growth = setting.work / "costs", Growth()
    for size in sizes:
        folder, photos = await library(work, size)
        rows = (f"{path},Album {path.stem},tag {path.stem}\n" for path in sorted(photos.rglob("*.jpg")))
        (table := work / "albums.csv").write_text("path,album,tags\n" + "".join(rows), encoding="utf-8")
        with growth.of("`pibe import csv`"):
            _, memory = await asyncio.to_thread(peak_memory, "import", "csv", table, "--commit", "--collection", folder)
        growth.figures["Its peak memory"].append(memory)
        async with Pibe.open(folder) as pibe:
            with growth.of("Undo and redo"):
                await pibe.call("undo")
                await pibe.call("redo")
            with growth.of("Excluding half of the pictures"):
                await pibe.scan(exclude=["odd/"])
            with growth.of("Lifting that, which reads them again"):
                await pibe.scan(forget=["odd/"])
    growth.print("As many albums and tags as pictures", "albums", sizes)


@asynccontextmanager
async def watched(collection, *, polling):
    """Yields the list of scans that are asked for. None is run."""
    scans = []
    with (
        patch.dict(os.environ, WATCHFILES_FORCE_POLLING=str(polling)),
        # An exclusion that any other collection is given meanwhile would ask for a scan too.
        patch.object(watching, "_rules", lambda _: None),
        patch.object(watching, "start_scan", lambda *_, **options: scans.append(options)),
    ):
        async with watching.kept_current(collection):
            yield scans


async def longest_stall(seconds):
    """The most that the event loop was late."""
    longest, end = 0.0, time.perf_counter() + seconds
    while (began := time.perf_counter()) < end:
        await asyncio.sleep(0.01)
        longest = max(longest, time.perf_counter() - began - 0.01)
    return longest


async def until_noticed(path, scans):
    """The share of a core over a stretch with at least one look at every file, and how long a write went unnoticed."""
    scans.clear()
    began, cpu = time.perf_counter(), time.process_time()
    path.write_text(str(began))
    while not scans:
        await asyncio.sleep(0.25)
    delay = time.perf_counter() - began
    await asyncio.sleep(max(2 * IDLE_SECONDS - delay, 0))
    return (time.process_time() - cpu) / (time.perf_counter() - began), delay


async def many_folders(setting, size=20_000):
    work = setting.work / "costs"
    columns = "longest stall of the server", "scans after 5 writes there", "polling: share of a core", "its delay"
    table = Table("Watching for changes", "beside one photo", *columns)
    for name, inner, count in (
        ("Nothing", "none", 1),
        (f"{size:,} folders in a Photos library", "Photos.photoslibrary", size),
        (f"{size:,} folders that are scanned", "days", size),
    ):
        photos = work / f"folders-{inner}"
        picture(photos / "one.jpg", 0)
        for number in range(count):
            (photos / inner / str(number // 100) / str(number)).mkdir(parents=True, exist_ok=True)
        async with Pibe.open(emptied(work / "watched")) as pibe:
            pibe.collection.catalog.settings.update(roots=[str(photos)])
            stalls = asyncio.create_task(longest_stall(IDLE_SECONDS))
            async with watched(pibe.collection, polling=False) as told:
                stall = await stalls
                told.clear()
                for number in range(5):
                    (photos / inner / "0" / "0" / "database").write_text(str(number))
                    await asyncio.sleep(0.7)
            async with watched(pibe.collection, polling=True) as scans:
                await asyncio.sleep(IDLE_SECONDS)
                share, delay = await until_noticed(photos / "note.txt", scans)
        table.row(name, stall, len(told), f"{share:.1%}", delay)
