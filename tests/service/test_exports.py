"""An export holds what the album holds or names the file that changed, and is whole or absent."""

import asyncio
import csv
import os
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import get_args

import pytest
from PIL import Image

from pibe_mcp.errors import PibeError
from pibe_mcp.service.api import Pibe
from pibe_mcp.service.arguments.exchanging import Export
from tests import samples
from tests.pictures.samples import card, dng
from tests.state import create, state

pytestmark = pytest.mark.anyio
FORMATS = get_args(Export.model_fields["format"].annotation)
with_files = pytest.mark.parametrize("format", ["copies", "links"])


def saved_over(path, outside):
    samples.save(path, samples.picture(904))


def swapped_unnoticed(path, outside):
    """Neither size nor time shows it."""
    times, content = path.stat(), path.read_bytes()
    path.write_bytes(content[:-9] + bytes(reversed(content[-9:])))
    os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))


def made_a_link(path, outside):
    path.rename(outside)
    path.symlink_to(outside)


def under_a_link(path, outside):
    made_a_link(path.parent, outside)


def made_a_pipe(path, outside):
    path.unlink()
    os.mkfifo(path)


CHANGES = [saved_over, made_a_link, under_a_link, *([made_a_pipe] if hasattr(os, "mkfifo") else [])]


@pytest.fixture
async def album(own, photos):
    """A red and a green picture, by their paths."""
    paths, now = [photos / "red" / "00000.jpg", photos / "green" / "00002.jpg"], await state(own)
    await own.change(create("Album", [now.at(path) for path in paths]))
    return paths


def contents(folder, pattern="*.jpg"):
    return sorted(path.read_bytes() for path in folder.rglob(pattern))


@with_files
@pytest.mark.parametrize("change", [*CHANGES, swapped_unnoticed])
async def test_a_changed_file_is_left_out_and_named(own, album, tmp_path, format, change):
    red, green = album
    change(red, tmp_path / "outside")
    os.utime(green, (10**9, 10**9))
    reply = await own.call("export", format=format, cluster="Album", to=str(tmp_path / "out"))
    assert contents(tmp_path / "out") == [green.read_bytes()] and len(contents(tmp_path / "out", "*.xmp")) == 1
    assert (reply.facts["count"], reply.facts["changed"]) == (1, [str(red)]) and str(red) in reply.text


@with_files
async def test_another_copy_stands_in_for_a_changed_one(own, album, photos, tmp_path, format):
    expected = sorted(path.read_bytes() for path in album)
    shutil.copy(album[0], photos / "spare.jpg")
    await own.scan()
    saved_over(album[0], None)
    reply = await own.call("export", format=format, cluster="Album", to=str(tmp_path / "out"))
    assert contents(tmp_path / "out") == expected
    assert (reply.facts["left_out"], reply.facts["changed"]) == ([], [str(album[0])])


@with_files
async def test_a_root_that_moved_behind_a_link_is_still_exported(own, album, photos, tmp_path, format):
    made_a_link(photos, tmp_path / "other disk")
    assert (await own.call("export", format=format, cluster="Album")).facts["count"] == 2


@pytest.fixture
async def pair(own, photos):
    """A JPEG and its RAW, which are one image."""
    jpeg, raw = samples.save(photos / "IMG_1.JPG", card(256, 192)), photos / "IMG_1.DNG"
    raw.write_bytes(dng(card(256, 192), card(256, 192)))
    await own.scan()
    now = await state(own)
    assert now.at(jpeg) == now.at(raw)
    return jpeg, raw


@with_files
@pytest.mark.parametrize("changed", [0, 1])
async def test_a_raw_and_its_jpeg_are_each_checked(own, pair, tmp_path, format, changed):
    saved_over(pair[changed], None)
    reply = await own.call("export", format=format, where={"file": "IMG_1"}, to=str(tmp_path / "out"))
    assert contents(tmp_path / "out", "*G") == [pair[1 - changed].read_bytes()]
    assert reply.facts["changed"] == [str(pair[changed])]


@pytest.mark.parametrize(("jpegs", "raws"), [(2, 3), (3, 2), (1, 2)])
async def test_copies_of_a_raw_and_of_its_jpeg_are_two_groups_of_duplicates(own, pair, jpegs, raws):
    for path, count in zip(pair, (jpegs, raws), strict=True):
        for number in range(1, count):
            shutil.copy(path, path.with_stem(f"copy {number} of {path.suffix[1:]}"))
    await own.scan()
    async with asyncio.timeout(60):
        reply = await own.call("duplicates")
    kinds = [[Path(path).suffix for path in group["paths"]] for group in reply.facts["groups"]]
    assert kinds == [group for group in ([".JPG"] * jpegs, [".DNG"] * raws) if len(group) > 1]
    assert len(reply.facts["tiles"]) == sum(map(len, kinds)) and f"{jpegs + raws - 2} extra" in reply.text


async def test_a_gallery_names_a_changed_file_and_shows_a_touched_one_in_full(own, photos, tmp_path):
    touched, changed = (samples.save(photos / f"big{n}.jpg", samples.picture(900 + n, size=(800, 600))) for n in (0, 1))
    await own.scan()
    os.utime(touched, (10**9, 10**9))
    samples.save(changed, samples.picture(904, size=(600, 800)))
    reply = await own.call("export", format="gallery", where={"file": "big"}, to=str(tmp_path / "out"))
    sizes = [Image.open(tmp_path / "out" / "pictures" / "0" / f"{number}.jpg").size for number in (0, 1)]
    assert sizes == [(800, 600), (320, 240)] and reply.facts["changed"] == [str(changed)]


@pytest.mark.parametrize("change", CHANGES)
async def test_a_manifest_gives_no_path_that_holds_something_else(own, album, photos, tmp_path, change):
    red, green = album
    change(red, tmp_path / "outside")
    green.unlink()
    reply = await own.call("export", format="csv", cluster="Album", to=str(tmp_path / "out.csv"))
    with open(tmp_path / "out.csv", encoding="utf-8") as file:
        assert {(row["path"], row["missing"]) for row in csv.DictReader(file)} == {("", "true"), (str(green), "false")}
    assert reply.facts["changed"] == [str(red)]


class Stop(BaseException):
    pass


@pytest.mark.parametrize("format", [*FORMATS, "storyboard"])
async def test_an_export_that_is_stopped_leaves_nothing(own, album, photos, tmp_path, format):
    out = tmp_path / "exports" / "out"

    def stop_at_the_second(stage, done, total):
        assert not out.exists()
        if done == 2:
            raise Stop

    if format.startswith("removable"):
        for number, path in enumerate(sorted(photos.glob("red/*"))):
            shutil.copy(path, photos / f"copy {number}.jpg")
        await own.scan()
        await own.change({"do": "settle", "images": ["c0"]})
    session = (await own.call("history")).facts["events"][0]["session"]
    own.progress = stop_at_the_second
    with pytest.raises(Stop):
        await (
            own.storyboard(session, out) if format == "storyboard" else own.call("export", format=format, to=str(out))
        )
    assert os.listdir(out.parent) == []


@pytest.mark.parametrize("format", ["copies", "csv"])
async def test_a_cancelled_export_has_cleaned_up_when_its_task_ends(own, tmp_path, format):
    loop, cancelled, steps = asyncio.get_running_loop(), threading.Event(), []

    async def cancel():
        task.cancel()
        # Two turns of the loop bring the cancellation to the task.
        for _ in range(2):
            await asyncio.sleep(0)
        cancelled.set()

    def progress(stage, done, total):
        steps.append(done)
        asyncio.run_coroutine_threadsafe(cancel(), loop)
        cancelled.wait()

    own.progress = progress
    task = asyncio.create_task(own.call("export", format=format, to=str(tmp_path / "exports" / "out")))
    with pytest.raises(asyncio.CancelledError):
        await task
    assert steps == [1] and os.listdir(tmp_path / "exports") == []


@pytest.mark.parametrize("format", ["copies", "csv"])
async def test_exports_in_one_second_get_names_of_their_own(own, monkeypatch, format):
    monkeypatch.setattr("time.strftime", lambda *_: "20270101-120000")
    together = threading.Barrier(3, timeout=60)

    async def export():
        async with Pibe.open(own.collection.folder) as other:
            other.progress = lambda stage, done, total: done == 1 and together.wait()
            return (await other.call("export", format=format)).facts["path"]

    with ThreadPoolExecutor(3) as pool:
        paths = set(pool.map(lambda _: asyncio.run(export()), range(3)))
    assert len(paths) == 3 and paths == set(map(str, (own.collection.folder / "exports").iterdir()))


@pytest.mark.parametrize("format", ["copies", "csv"])
async def test_what_appears_at_the_destination_meanwhile_is_not_overwritten(own, tmp_path, format):
    out = tmp_path / "exports" / "out"
    own.progress = lambda stage, done, total: done == 1 and out.write_text("mine")
    with pytest.raises(PibeError, match="never overwrites"):
        await own.call("export", format=format, to=str(out))
    assert out.read_text() == "mine" and os.listdir(out.parent) == ["out"]


@pytest.mark.parametrize("format", ["copies", "gallery"])
async def test_an_export_is_scanned_only_when_it_is_named(own, album, photos, tmp_path, format):
    before = (await state(own)).images
    await own.call("export", format=format, cluster="Album", to=str(tmp_path / "out"))
    moved = (tmp_path / "out").rename(photos / "for Anna")
    await own.scan()
    now = await state(own)
    assert now.images == before
    assert now.data["passed_over"] == [{"path": str(moved), "reason": "an export of PIBE's; name it to scan it"}]
    await own.scan(moved)
    assert len((await state(own)).in_folder("for Anna")) == {"copies": 2, "gallery": 4}[format]
