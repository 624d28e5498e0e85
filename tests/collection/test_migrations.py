"""Collections that the first release itself wrote open whole, and a kill leaves them in one format or the other."""

import io
import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tarfile
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from filelock import FileLock

from pibe_mcp.analysers.siglip import Siglip
from pibe_mcp.catalog.schema import FORMAT
from pibe_mcp.collection.folder import COLLECTIONS, data_folders
from pibe_mcp.descriptors.siglip import files
from pibe_mcp.errors import PibeError
from pibe_mcp.pictures import decode
from pibe_mcp.service.api import Pibe
from tests import samples
from tests.pictures.samples import bag, takeout, write, xmp
from tests.scanning.libraries import jpeg, raw
from tests.state import refs, state
from tests.stress.inline import scan_inline

pytestmark = pytest.mark.anyio
ROOT, RELEASE = Path(__file__).parents[2], "94c6466"
needs_model = pytest.mark.skipif(files.prepared() is None, reason="the model is not on this machine")
SEMANTIC = [pytest.param(kind, marks=needs_model) for kind in ("semantic", "embedding", "left on colour")]


@pytest.fixture(scope="session")
def release(tmp_path_factory):
    archive = shutil.which("git") and subprocess.run(
        ["git", "archive", RELEASE, "pibe_mcp"], cwd=ROOT, capture_output=True
    )
    if not archive or archive.returncode:
        pytest.skip("the release's commit is not in this checkout")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as code:
        code.extractall(folder := tmp_path_factory.mktemp("release"), filter="data")
    return folder


@pytest.fixture
def written(release, tmp_path):
    def write(kind):
        samples.library(tmp_path / "photos", 18)
        command = [sys.executable, "-P", Path(__file__).with_name("released.py"), kind, tmp_path]
        done = subprocess.run(command, env=os.environ | {"PYTHONPATH": str(release)}, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        assert version_of(tmp_path / "collection") == 1
        return tmp_path / "collection", json.loads(done.stdout)

    return write


def version_of(folder):
    with closing(sqlite3.connect(folder / "catalog.sqlite")) as db:
        return db.execute("PRAGMA user_version").fetchone()[0]


def events_of(folder):
    with closing(sqlite3.connect(folder / "log.sqlite")) as db:
        return db.execute("SELECT * FROM events").fetchall()


async def is_as_it_was(pibe, then):
    assert (await state(pibe)).has_all_of(then["state"])
    assert (await pibe.verify(then["hash"] or None, recompute=True)).facts["hash"] == then["hash"]
    return "like" not in then or refs(await pibe.call("search", like=["i9"])) == then["like"]


@pytest.mark.parametrize("kind", ["colour", "imported", "paper", "exclusions", "reading", *SEMANTIC])
async def test_a_released_collection_opens_whole_and_nothing_is_embedded_again(written, monkeypatch, kind):
    folder, then = written(kind)
    events, stored = events_of(folder), {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    async with Pibe.open(folder, read_only=True) as pibe:
        assert await is_as_it_was(pibe, then)
    assert stored == {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}

    embedded, analyse = [], Siglip.analyse
    monkeypatch.setattr(Siglip, "analyse", lambda *arguments: embedded.append(1) or analyse(*arguments))
    async with Pibe.open(folder) as pibe:
        assert await is_as_it_was(pibe, then) and version_of(folder) == FORMAT
        status = await scan_inline(pibe)
        assert len(embedded) == then["to embed"] and status.facts["images"] == (15 if kind == "exclusions" else 18)
        descriptors = dict.fromkeys(("semantic", "embedding", "left on colour"), "semantic") | {"imported": "imported"}
        assert status.facts["descriptor"] == descriptors.get(kind, "color")
        if kind in ("colour", "imported", "paper", "exclusions", "semantic"):
            assert await is_as_it_was(pibe, then)
        if kind == "exclusions":
            await scan_inline(pibe, forget=["blue/"])
        if kind != "reading":
            now = await state(pibe)
            assert now.albums() == {"Album": {"i1", "i2", "i9"}} and now.images["i1"]["tags"] == ["kept"]
        await pibe.verify(recompute=True)
    assert events_of(folder)[: len(events)] == events
    assert (folder / "catalog.format-1.sqlite").stat().st_size == len(stored[folder / "catalog.sqlite"])


async def test_a_migrated_catalog_has_the_tables_of_a_new_one_after_a_scan(written, template):
    def tables(folder):
        with closing(sqlite3.connect(folder / "catalog.sqlite")) as db:
            names = db.execute("SELECT type, name FROM sqlite_master").fetchall()
            return {
                (kind, name): db.execute(f"PRAGMA {'index' if kind == 'index' else 'table'}_xinfo({name})").fetchall()
                for kind, name in names
            }

    async with Pibe.open(folder := written("colour")[0]) as pibe:
        await scan_inline(pibe)
        assert tables(folder) == tables(template / "collection")


async def test_a_released_collection_gets_better_metadata_from_headers_and_keeps_its_albums(
    written, tmp_path, monkeypatch
):
    sidecar = xmp(
        bag("dc:subject", "skiing"), 'ps:SidecarForExtension="DNG" exif:DateTimeOriginal="2015-02-03T10:00:00"'
    )
    files = {
        "a/trashed.jpg": jpeg(51),
        "a/trashed.jpg.json": takeout("trashed.jpg", trashed=True, description="Gone"),
        # Unrelated, and joined by the sidecar's date.
        "b/IMG_1.JPG": jpeg(52, "2023-08-09T18:00:00"),
        "b/IMG_1.dng": raw(53, "2015-02-03T10:00:00"),
        "b/IMG_1.xmp": sidecar,
        # A true pair, whose JPEG was given another date.
        "c/IMG_2.JPG": jpeg(54, "2016-01-01T08:00:00"),
        "c/IMG_2.dng": raw(54, "2015-02-03T10:00:00"),
        "c/IMG_2.xmp": sidecar,
        # A true pair that was left apart.
        "d/DSC_3.jpg": jpeg(55, "2020-01-05T10:00:00"),
        "d/RAW/DSC_3.dng": raw(55, "2020-01-05T10:00:00"),
        "e/IMG-20220121-WA0004.jpg": jpeg(56),
        "e/layers.psd": b"8BPS\0\1",
    }
    photos = write(tmp_path / "photos", {f"0/{name}": content for name, content in files.items()}) / "0"
    folder, _ = written("colour")
    decoded, real = [], decode._decode
    monkeypatch.setattr(decode, "_decode", lambda file, *rest: decoded.append(file.name) or real(file, *rest))
    async with Pibe.open(folder) as pibe:
        before = await state(pibe)
        assert before.at(photos / "b/IMG_1.dng") == before.at(photos / "b/IMG_1.JPG") == "i2"
        await scan_inline(pibe)
        await scan_inline(pibe)
        now = await state(pibe)
        assert decoded == [str(photos / "b/IMG_1.dng"), str(photos / "c/IMG_2.dng")]
        (parted,) = now.images.keys() - before.images.keys()
        assert parted == now.at(photos / "b/IMG_1.dng")
        assert before.albums() == {"Album": {"i1", "i2", "i9"}} and now.albums() == {
            "Album": {"i1", "i2", "i9", parted}
        }
        assert (now.images["i2"]["taken"], now.images["i2"]["keywords"]) == ("2023-08-09T18:00:00", [])
        assert now.images[now.at(photos / "b/IMG_1.dng")]["keywords"] == ["skiing"]
        assert now.at(photos / "c/IMG_2.dng") == now.at(photos / "c/IMG_2.JPG")
        assert now.images[now.at(photos / "e/IMG-20220121-WA0004.jpg")]["taken"] == "2022-01-21"
        assert [each["path"] for each in now.data["skipped"]] == [str(photos / "e/layers.psd")]
        text = (await pibe.call("look", images=["i1"])).text
        assert "“Gone”" in text and "marks as deleted" in text
        await pibe.verify(recompute=True)


async def test_what_an_excluded_sidecar_told_the_release_is_hidden_before_any_scan(written, tmp_path):
    write(tmp_path / "photos", {"red/00000.xmp": samples.SIDECAR})
    async with Pibe.open(written("colour")[0]) as pibe:
        assert "Ruins" in str((await state(pibe)).data)
        (tmp_path / "photos" / ".pibeignore").write_text("*.xmp\n")
        assert "Ruins" not in str((await state(pibe)).data)


async def test_a_released_collections_exclusions_hold_in_a_new_collection(written, tmp_path):
    folder, _ = written("exclusions")
    shutil.move(folder, data_folders()[0] / COLLECTIONS / "old")
    async with Pibe.open(tmp_path / "new") as pibe:
        assert (await scan_inline(pibe, [tmp_path / "photos"], descriptor="color")).facts["images"] == 15


async def test_an_exclusion_removes_the_backup_that_still_has_its_paths(written):
    async with Pibe.open(folder := written("colour")[0]) as pibe:
        await scan_inline(pibe, exclude=["00000.jpg"])
    assert not any(b"red/00000" in path.read_bytes() for path in folder.rglob("*") if path.is_file())


@pytest.mark.parametrize("name", ["color.i16", "space-1.i16", "everything"])
async def test_vectors_that_were_damaged_before_the_migration_are_found_and_made_again(written, name):
    folder, then = written("colour")
    if name == "everything":
        shutil.rmtree(folder / "vectors")
    else:
        (path := folder / "vectors" / name).write_bytes(np.random.default_rng(0).bytes(path.stat().st_size))
    async with Pibe.open(folder) as pibe:
        with pytest.raises(PibeError, match="vectors are missing or damaged"):
            await pibe.call("browse")
        await scan_inline(pibe)
        assert await is_as_it_was(pibe, then)


KILLED = """
import os, sqlite3, sys
from pathlib import Path
from pibe_mcp.collection import opening
left, connect = int(sys.argv[2]), sqlite3.connect
def count(statement):
    global left
    if (left := left - 1) == 0:
        os._exit(9)
def traced(*arguments, **options):
    db = connect(*arguments, **options)
    # With no cache, every statement reaches the file.
    db.execute("PRAGMA cache_size = 1")
    db.set_trace_callback(count)
    return db
sqlite3.connect = traced
opening._migrate(Path(sys.argv[1]))
"""


async def test_a_kill_at_any_point_of_a_migration_leaves_one_format_whole(written, tmp_path):
    folder, then = written("imported")
    for statements in range(1, 999, 7):
        copy = shutil.copytree(folder, tmp_path / str(statements))
        status = subprocess.run([sys.executable, "-c", KILLED, copy, str(statements)]).returncode
        assert (status, version_of(copy)) in ((9, 1), (0, FORMAT))
        async with Pibe.open(copy) as pibe:
            assert await is_as_it_was(pibe, then)
        if status == 0:
            break
    assert statements > 50


async def test_a_migration_does_not_begin_while_the_release_is_scanning(written, monkeypatch):
    folder, _ = written("colour")
    monkeypatch.setattr("pibe_mcp.collection.opening.SCAN_WAIT_SECONDS", 0)
    with FileLock(folder / ".scan.lock"), pytest.raises(PibeError, match="An older PIBE is scanning"):
        async with Pibe.open(folder):
            pass
    assert version_of(folder) == 1
