"""Large collections with synthetic vectors, entered into the catalog directly as an import would leave them.

Each image has a vector, an id, a path, a date and a fingerprint of its own. Thumbnails are real ones, used in turn.
"""

import asyncio
import os
import shutil
import sqlite3
import time
from contextlib import closing, contextmanager
from multiprocessing import get_context
from types import SimpleNamespace

import numpy as np

from benchmarks import synthetic
from pibe_mcp.log.steps import MoveImage
from pibe_mcp.log.writing import record
from pibe_mcp.progress import silent
from pibe_mcp.scanning.batching import Batch
from pibe_mcp.scanning.method import switch_to_imported
from pibe_mcp.service.api import Pibe
from pibe_mcp.service.dispatch import begin

# A scan stores about as many vectors every 2 s. This is four times as often, so that each call follows a write.
BATCH, PAUSE = 30, 0.5


def _empty_files(folder, size):
    """One path for each image, so that scans and the check of the folders cost what they would. None is a picture."""
    paths = [folder / f"{i // 500:04}" / f"IMG_{i:07}.jpg" for i in range(1, size + 1)]
    if not folder.exists():
        for number, path in enumerate(paths):
            if number == 0 or path.parent != paths[number - 1].parent:
                path.parent.mkdir(parents=True)
                (first := path).write_bytes(b"x")
                os.utime(first, ns=(1, 1))
            else:
                os.link(first, path)
    return [os.fsencode(path) for path in paths]


async def _build(folder, size, source):
    rng = np.random.default_rng(0)
    with closing(sqlite3.connect(source / "catalog.sqlite")) as db:
        real = db.execute("SELECT hash, width, height, print FROM images JOIN prints ON image = id").fetchall()
    async with Pibe.open(folder) as pibe:
        collection = pibe.collection
        (folder / "cache").mkdir(exist_ok=True)
        shutil.copyfile(source / "cache" / "thumbnails.sqlite", folder / "cache" / "thumbnails.sqlite")
        ids, catalog = range(1, size + 1), collection.catalog
        times = np.datetime64("2010-01-01T00:00:00") + np.cumsum(rng.exponential(4e8 / size, size + 1)).astype(
            "timedelta64[s]"
        )
        paths = _empty_files(root := folder.parent / f"files-{size}", size)
        catalog.settings.update(roots=[str(root)])
        with closing(sqlite3.connect(folder / "catalog.sqlite")) as db, db:
            db.executemany(
                "INSERT INTO images (id, hash, width, height, format) VALUES (?, ?, ?, ?, 'JPEG')",
                ((i, *real[i % len(real)][:3]) for i in ids),
            )
            db.executemany("INSERT INTO metadata (image, taken) VALUES (?, ?)", ((i, str(times[i])) for i in ids))
            db.executemany(
                "INSERT INTO files VALUES (?, 1, 1, 0, ?, ?, 0, 0, NULL, NULL, NULL, 0)",
                ((paths[i - 1], i, real[i % len(real)][0]) for i in ids),
            )
            db.executemany(
                "INSERT INTO prints VALUES (?, ?, 1)", ((i, rng.bytes(256) + real[i % len(real)][3][256:]) for i in ids)
            )
        author = (await begin(collection, pibe.caller)).author
        await switch_to_imported(collection, author, "synthetic", np.array(ids), synthetic.vectors(size, 0)[0], silent)
        await pibe.scan()


async def _add_events(folder, events):
    rng = np.random.default_rng(1)
    async with Pibe.open(folder) as pibe:
        await pibe.change(*({"do": "create", "name": f"Album {n}"} for n in range(40)))
        # Straight to the log, since drawing ten thousand previews would only slow the set-up.
        call = await begin(pibe.collection, pibe.caller)
        timeline = pibe.collection.timeline
        images = iter(rng.permutation(timeline.head.tree.members()).tolist())

        async def plan(run):
            await run.perform(MoveImage(images=[next(images)], to=int(rng.choice(list(run.draft.tree.names)))))
            return run.proposal("Moved 1 image")

        while timeline.head.seq < events:
            await record(timeline, "change", call.author, plan)


async def collection_of(setting, size, events=0):
    """A fresh copy of the log and caches on each run, so that one run's changes do not meet the next."""
    built = setting.work / f"large-{size}-{events}"
    if not built.exists():
        partial = built.with_suffix(".partial")
        shutil.rmtree(partial, ignore_errors=True)
        if events:
            shutil.copytree(await collection_of(setting, size), partial)
            await _add_events(partial, events)
        else:
            await _build(partial, size, await asyncio.to_thread(setting.scanned, "caltech", "--descriptor", "color"))
        partial.rename(built)
    copy = built.with_suffix(".copy")
    shutil.rmtree(copy, ignore_errors=True)
    return shutil.copytree(built, copy)


async def _embed(folder, replacing, ready, running):
    rng = np.random.default_rng(2)
    async with Pibe.open(folder) as pibe:
        collection = pibe.collection
        model = collection.spaces.model_of((await collection.current()).tree.space_id)
        file, analyses, images = (
            collection.spaces.descriptors(model.id),
            collection.catalog.analyses,
            collection.catalog.images.all(),
        )
        if replacing:
            due = rng.permutation(images)
            analyses.note_results(model.id, model.version, due, final=False)
        else:
            due = images[-len(images) // 10 :]
            analyses.note_lost(model.id, due)
            file.announce(due)
            os.truncate(file.path, due[0] * file.width)
            file.clear(due)
        analyser = SimpleNamespace(version=model.version, per_file=False)
        ready.set()
        for some in np.array_split(due, len(due) // BATCH):
            running.wait()
            with Batch(collection, {model.id: analyser}).saving() as batch:
                for image, vector in zip(
                    some.tolist(), file.take(rng.choice(images[: len(images) // 2], len(some))), strict=True
                ):
                    batch.store(model.id, image, vector, from_stand_in=False)
            time.sleep(PAUSE)


def _embed_in_process(*arguments):
    asyncio.run(_embed(*arguments))


@contextmanager
def embedding(folder, *, replacing):
    """A process that stores vectors with a scan's own code, for as long as the event that this yields is set.

    Either it is `replacing` provisional vectors, which all images have, or it adds those that the last tenth lack.
    """
    context = get_context("spawn")
    ready, running = context.Event(), context.Event()
    process = context.Process(target=_embed_in_process, args=(folder, replacing, ready, running))
    process.start()
    try:
        assert ready.wait(120)
        yield running
        assert process.is_alive()
    finally:
        process.terminate()
        process.join()
