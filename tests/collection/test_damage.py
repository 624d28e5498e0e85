"""The log, the catalog and the vectors are checked against each other, and each message's next step works."""

import asyncio
import itertools
import json
import os
import re
import shlex
import shutil
import sqlite3
import subprocess
import sys
import threading
import time
import traceback
from contextlib import closing
from pathlib import PureWindowsPath

import numpy as np
import pytest
from mcp import Client

from pibe_mcp import storage
from pibe_mcp.catalog.database import Database
from pibe_mcp.cli.main import run
from pibe_mcp.errors import PibeError
from pibe_mcp.pictures.pool import Failed
from pibe_mcp.server.server import build
from pibe_mcp.service.api import Pibe
from pibe_mcp.service.tools import TOOLS
from tests import samples
from tests.models import Pixels, registered
from tests.privacy.test_marker import calls_of
from tests.state import create, refs, state
from tests.stress.inline import InlinePool, scan_inline

pytestmark = pytest.mark.anyio


@pytest.fixture
def model():
    with registered(Pixels()) as analyser:
        yield analyser


@pytest.fixture
async def semantic(photos, tmp_path, model):
    """A closed collection on a model, with an album, and what it showed."""
    async with Pibe.open(tmp_path / "collection") as pibe:
        await scan_inline(pibe, [photos])
        await pibe.change(create("Album", ["i1", "i2"]))
        return tmp_path / "collection", await shown(pibe)


async def shown(pibe):
    return (await state(pibe)).data["clusters"], refs(await pibe.call("search", text="red"))


def on_disk(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.suffix in (".sqlite", ".i8", ".i16")}


async def follow(message, **replaced):
    """Run the command that a message names."""
    (command,) = re.findall(r"`(pibe scan[^`]*)`", str(message))
    assert await asyncio.to_thread(run, [replaced.get(word, word) for word in shlex.split(command)[1:]]) == 0


def spoil(path, how):
    data, status = bytearray(path.read_bytes()), path.stat()
    if how == "deleted":
        path.unlink()
    elif how == "cut short":
        path.write_bytes(data[: len(data) // 2])
    elif how == "random":
        path.write_bytes(np.random.default_rng(0).bytes(len(data)))
    else:
        data[-3] ^= 1
        path.write_bytes(data)
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


@pytest.mark.parametrize("how", ["deleted", "cut short", "random", "one bit, unnoticed"])
@pytest.mark.parametrize("files", ["*", "model-*", "space-2*", "space-1*", "color*"])
async def test_damaged_vectors_are_refused_and_a_scan_makes_them_again(semantic, tmp_path, files, how):
    folder, before = semantic
    for path in (folder / "vectors").glob(files):
        spoil(path, how)
    stored = on_disk(folder)
    async with Pibe.open(folder) as pibe:
        attempts = [pibe.verify(), pibe.verify(recompute=True), pibe.backup(tmp_path / "backup")]
        if "unnoticed" not in how:
            attempts += [pibe.call("search", text="red"), pibe.change(create("Other", ["i3"]))]
        for attempt in attempts:
            with pytest.raises(PibeError, match="vectors are missing or damaged") as refusal:
                await attempt
        assert on_disk(folder) == stored and not (tmp_path / "backup").exists()
        await follow(refusal.value)
        # The same process, which had the damaged files open, sees them mended.
        assert await shown(pibe) == before
        await pibe.verify(recompute=True)


@pytest.mark.parametrize("name", ["model-*", "color*"])
async def test_mending_leaves_no_garbage_in_the_rows_that_no_image_has(semantic, name):
    folder, _ = semantic
    async with Pibe.open(folder) as pibe:
        await scan_inline(pibe, exclude=["blue/"])
    (path,) = (folder / "vectors").glob(name)
    sound = path.read_bytes()
    spoil(path, "random")
    async with Pibe.open(folder) as pibe:
        await scan_inline(pibe)
    assert path.read_bytes() == sound


async def test_a_scan_with_no_vectors_and_a_new_photo_makes_them_all(semantic, photos, tmp_path):
    folder, (_, ranking) = semantic
    shutil.rmtree(folder / "vectors")
    samples.save(photos / "new.jpg", samples.picture(904))
    async with Pibe.open(folder) as pibe:
        assert "vectors are missing" in (await pibe.call("status")).text
        assert (await scan_inline(pibe)).facts["problem"] is None
        assert [ref for ref in (await shown(pibe))[1] if ref != "i37"] == ranking
        await pibe.backup(tmp_path / "backup")
    async with Pibe.open(tmp_path / "backup") as backup:
        await backup.verify(recompute=True)


async def test_damaged_imported_vectors_are_not_given_up_without_being_told_to(own, tmp_path):
    paths = [image["paths"][0] for image in (await state(own)).images.values()]
    np.save(tmp_path / "v.npy", np.random.default_rng(0).normal(size=(len(paths), 8)))
    (tmp_path / "paths.txt").write_text("\n".join(paths))
    await own.import_vectors(tmp_path / "v.npy", tmp_path / "paths.txt")
    ranking = refs(await own.call("search", like=["i1"]))
    (file,) = (own.collection.folder / "vectors").glob("model-*")
    spoil(file, "random")
    with pytest.raises(PibeError, match="Imported vectors can't be made") as refusal:
        await scan_inline(own)
    await follow(refusal.value)
    await own.import_vectors(tmp_path / "v.npy", tmp_path / "paths.txt")
    assert refs(await own.call("search", like=["i1"])) == ranking
    await own.verify()


@pytest.mark.parametrize("catalog", ["older", "another's", "missing", "emptied", "garbled"])
async def test_a_catalog_that_does_not_match_the_log_is_refused_and_repaired(semantic, photos, tmp_path, catalog):
    folder, _ = semantic
    async with Pibe.open(folder) as pibe:
        await pibe.backup(tmp_path / "backup")
        new = samples.library(photos, 3, first=100)
        await scan_inline(pibe, exclude=["00004.jpg"], rebuild=True)
        await pibe.change(create("New", map((await state(pibe)).at, new)))
        albums = (await state(pibe)).albums()
    if catalog == "another's":
        samples.library(tmp_path / "others", 50, first=300)
        async with Pibe.open(tmp_path / "another") as another:
            await scan_inline(another, [tmp_path / "others"], descriptor="color")
    (folder / "catalog.sqlite").unlink()
    if catalog in ("garbled", "emptied"):
        (folder / "catalog.sqlite").write_bytes(b"x" * 9_999 if catalog == "garbled" else b"")
    elif catalog != "missing":
        shutil.copyfile(
            tmp_path / ("backup" if catalog == "older" else "another") / "catalog.sqlite", folder / "catalog.sqlite"
        )
    samples.library(photos, 3, first=500)
    stored = on_disk(folder)
    for attempt in (scan_inline, Pibe.verify, state):
        with pytest.raises(PibeError, match="--repair") as refusal:
            async with Pibe.open(folder) as pibe:
                await attempt(pibe)
    assert on_disk(folder) == stored
    if catalog == "garbled":
        (folder / "catalog.sqlite").unlink()
    await follow(refusal.value, FOLDER=str(photos))
    async with Pibe.open(folder) as pibe:
        if catalog == "another's":
            await scan_inline(pibe, [photos], forget=[str(tmp_path / "others")])
        now = await state(pibe)
        assert now.albums() == albums and now.members("New") == set(map(now.at, new))
        assert len(now.images) == 41 and not any(image["missing"] for image in now.images.values())
        await pibe.verify()


async def test_a_log_that_is_older_than_its_catalog_gets_the_newer_photos_again(own, photos, tmp_path):
    await own.backup(tmp_path / "backup")
    samples.library(photos, 3, first=100)
    await scan_inline(own)
    await own.backup(tmp_path / "mixed")
    shutil.copyfile(tmp_path / "backup" / "log.sqlite", tmp_path / "mixed" / "log.sqlite")
    async with Pibe.open(tmp_path / "mixed") as pibe:
        assert (await scan_inline(pibe)).facts["images"] == 39
        await pibe.verify(recompute=True)


@pytest.mark.parametrize("away", ["the drive", "one folder"])
async def test_pictures_that_could_not_be_reached_are_embedded_when_they_are_back(photos, tmp_path, model, away):
    async with Pibe.open(tmp_path / "collection") as pibe:
        await scan_inline(pibe, [photos], descriptor="color")
    shutil.rmtree(tmp_path / "collection" / "cache")
    place = photos if away == "the drive" else photos / "red"
    place.rename(tmp_path / "away")
    async with Pibe.open(tmp_path / "collection") as pibe:
        assert "its file is away" in (await scan_inline(pibe, descriptor="semantic")).text
        if away == "one folder":
            assert "Only 30 of 36" in (await pibe.call("search", text="red")).text
        (tmp_path / "away").rename(place)
        assert (await scan_inline(pibe)).facts["descriptor"] == "semantic"
        now = await state(pibe)
        assert set(refs(await pibe.call("search", text="red", limit=6))) == set(now.in_folder("red"))
        assert len({tuple(point) for point in pibe.collection.timeline.head.tree.space.vectors(np.arange(1, 37))}) == 36
        await pibe.verify(recompute=True)


async def test_a_file_that_timed_out_is_tried_again_but_not_for_ever(own, photos, monkeypatch):
    slow, tries = samples.save(photos / "slow.jpg", samples.picture(900)), []

    def timing_out(function, items):
        for item in items:
            is_slow = getattr(item, "path", None) == str(slow)
            tries.extend([item] if is_slow else [])
            yield Failed("the decoder took longer than 120 s") if is_slow else function(item)

    with monkeypatch.context() as patch:
        patch.setattr(InlinePool, "map", staticmethod(timing_out))
        assert (await scan_inline(own)).facts["unreadable"] == 1
    assert (await scan_inline(own)).facts["images"] == 37
    samples.save(slow, samples.picture(901))
    tries.clear()
    with monkeypatch.context() as patch:
        patch.setattr(InlinePool, "map", staticmethod(timing_out))
        for _ in range(5):
            await scan_inline(own)
    assert len(tries) == 3
    monkeypatch.setattr("time.time", lambda real=time.time: real() + 2 * 24 * 3_600)
    assert (await scan_inline(own)).facts["unreadable"] == 0


async def test_a_scan_fetches_a_model_that_was_deleted(semantic, model):
    model.is_fetched = False
    async with Pibe.open(semantic[0]) as pibe:
        await scan_inline(pibe)
    assert model.is_fetched


CRASH = """
import os, sqlite3, sys
db = sqlite3.connect(sys.argv[1], isolation_level=None)
db.executescript("PRAGMA journal_mode=TRUNCATE; PRAGMA cache_size=1; BEGIN; CREATE TABLE junk (x);")
db.executemany("INSERT INTO junk VALUES (?)", [(bytes(4000),)] * 200)
os._exit(1)
"""


@pytest.mark.parametrize("name", ["log.sqlite", "catalog.sqlite"])
@pytest.mark.parametrize("protected", [False, True])
async def test_a_read_only_collection_opens_after_a_crash_left_a_journal(collection, monkeypatch, name, protected):
    subprocess.run([sys.executable, "-c", CRASH, collection / name])
    assert (collection / f"{name}-journal").stat().st_size
    if protected:
        # The superuser may write anywhere, so SQLite is made to open these files as it would for anyone else.
        options = storage.options
        monkeypatch.setattr(
            storage, "options", lambda path, mode="rw": options(path, "ro" if collection in path.parents else mode)
        )
    async with Pibe.open(collection, read_only=True) as pibe:
        assert len((await state(pibe)).images) == 180


def test_a_path_on_a_network_share_gives_an_address_that_sqlite_takes():
    assert (
        storage.options(PureWindowsPath(r"\\nas\a b\log.sqlite"))["database"] == "file:////nas/a%20b/log.sqlite?mode=rw"
    )
    assert storage.options(PureWindowsPath(r"C:\a#\log.sqlite"))["database"] == "file:///C:/a%23/log.sqlite?mode=rw"
    with pytest.raises(sqlite3.OperationalError, match="unable to open"):
        sqlite3.connect(**storage.options(PureWindowsPath(r"\\no such share\a\log.sqlite")))


async def test_no_tool_waits_for_the_catalog_or_the_trail_on_the_event_loop(own, monkeypatch):
    """Another process may hold their locks, and then every client would wait."""
    on_loop, loop_thread = set(), threading.current_thread()

    def watch(owner, name):
        method = getattr(owner, name)

        def watched(*arguments, **options):
            if threading.current_thread() is loop_thread:
                on_loop.add(
                    next(
                        f"{frame.filename}:{frame.lineno}"
                        for frame in reversed(traceback.extract_stack())
                        if "/service/" in frame.filename or "/server/" in frame.filename
                    )
                )
            return method(*arguments, **options)

        monkeypatch.setattr(owner, name, watched)

    await own.call("browse", subtree=True)
    await own.change(create("Album", ["i1", "i2"]))
    for owner, name in (
        (Database, "rows"),
        (Database, "column"),
        (Database, "execute"),
        (storage.Disposable, "read"),
        (storage.Disposable, "write"),
    ):
        watch(owner, name)
    async with Client(build(own.collection)) as client:
        for tool in TOOLS.values():
            for arguments in itertools.islice(calls_of(tool), 1 if tool.name == "scan" else None):
                await client.call_tool(tool.name, arguments)
    assert not on_loop


async def test_an_open_server_stops_cleanly_when_the_format_becomes_newer(pibe):
    await pibe.call("browse")
    with closing(sqlite3.connect(pibe.collection.folder / "catalog.sqlite")) as db:
        db.executescript("PRAGMA user_version = 99; DROP TABLE documents;")
    for attempt in (pibe.call("browse"), pibe.change(create("A", ["i1"])), scan_inline(pibe), pibe.verify()):
        with pytest.raises(PibeError, match="format 99.*Upgrade"):
            await attempt


async def test_a_setting_that_this_version_does_not_know_is_passed_over(pibe):
    with closing(sqlite3.connect(pibe.collection.folder / "catalog.sqlite")) as db, db:
        db.execute("UPDATE documents SET json = json_patch(json, ?)", (json.dumps({"unknown": 1}),))
    assert (await pibe.call("status")).facts["images"] == 180


async def test_the_export_folder_cannot_be_a_file(own, tmp_path):
    (tmp_path / "file").touch()
    for place in ("file", "file/below"):
        with pytest.raises(PibeError, match="is a file"):
            await own.scan(exports=str(tmp_path / place))
