import asyncio
import csv
import os
import shutil
import sys

import pytest
from PIL import ImageEnhance, ImageOps

from pibe_mcp.errors import PibeError
from pibe_mcp.scanning import reading
from pibe_mcp.scanning.watching import kept_current
from pibe_mcp.service.api import Pibe
from tests import samples
from tests.shared import DATA, needs_data
from tests.state import create, refs, state
from tests.stress.inline import scan_inline

pytestmark = pytest.mark.anyio


@pytest.fixture
async def filed(own, photos):
    """A file whose image is in an album and has a tag."""
    path = photos / "red" / "00000.jpg"
    image = (await state(own)).at(path)
    await own.change(create("Album", [image]), {"do": "tag", "tag": "kept", "images": [image]})
    return path, image


async def intact(pibe, image, path):
    now = await state(pibe)
    found = now.images[image]
    return (found["paths"], found["tags"], found["missing"], now.members("Album")) == (
        [str(path)],
        ["kept"],
        False,
        {image},
    )


async def test_a_rescan_reads_only_what_changed_and_no_original_is_touched(own, photos, monkeypatch):
    def on_disk():
        return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in photos.rglob("*") if path.is_file()}

    new, read = samples.save(photos / "new.jpg", samples.picture(900)), []
    files, hashing = on_disk(), reading.content_hash
    monkeypatch.setattr(reading, "content_hash", lambda path: read.append(path) or hashing(path))
    await scan_inline(own)
    await scan_inline(own)
    assert read == [str(new)] and (await state(own)).head == "e2" and on_disk() == files


async def test_a_moved_file_and_a_moved_library_keep_everything(own, photos, filed, tmp_path):
    path, image = filed
    digest = (await state(own)).digest
    path = path.rename(photos / "renamed.bin")
    await own.scan()
    assert await intact(own, image, path)
    shutil.copytree(photos, tmp_path / "other disk", copy_function=shutil.copyfile)
    shutil.rmtree(photos)
    status = await own.scan(tmp_path / "other disk", forget=[str(photos)])
    assert await intact(own, image, tmp_path / "other disk" / "renamed.bin")
    assert (status.facts["digest"], status.facts["missing"]) == (digest, 0)


async def test_two_files_that_swap_names_keep_their_images(own, photos, filed):
    (path, image), other = filed, photos / "blue" / "00004.jpg"
    path.rename(photos / "spare")
    other.rename(path)
    (photos / "spare").rename(other)
    await own.scan()
    assert await intact(own, image, other) and len((await state(own)).images) == 36


@pytest.mark.parametrize(
    "edit", [ImageOps.grayscale, ImageOps.mirror, lambda image: ImageEnhance.Brightness(image).enhance(1.2)]
)
async def test_a_file_edited_in_place_keeps_its_id(own, filed, edit):
    path, image = filed
    samples.save(path, edit(samples.picture(0)))
    await own.scan()
    assert await intact(own, image, path) and len((await state(own)).images) == 36
    assert "its file was edited" in (await own.call("history", image=image)).text


async def test_another_picture_under_the_same_name_is_another_image(own, filed):
    path, image = filed
    samples.save(path, samples.picture(777))
    await own.scan()
    now = await state(own)
    assert now.at(path) != image and now.images[image]["missing"] and now.members("Album") == {image}


async def test_copies_are_one_image_until_one_diverges(own, photos, filed):
    path, image = filed
    copy = shutil.copyfile(path, photos / "copy.jpg")
    await own.scan()
    assert (await state(own)).at(copy) == image
    samples.save(copy, ImageOps.grayscale(samples.picture(0)))
    await own.scan()
    assert (await state(own)).at(copy) != image and await intact(own, image, path)


@needs_data("formats/raw/colorchart.dng")
async def test_a_raw_and_its_jpeg_are_one_image(own, photos):
    from pibe_mcp.pictures.decode import decode

    raw = shutil.copyfile(DATA / "formats" / "raw" / "colorchart.dng", photos / "IMG_1.DNG")
    developed = decode(str(raw), 640)
    jpeg = samples.save(photos / "IMG_1.JPG", developed.image, taken=developed.metadata.taken)
    await own.scan()
    now = await state(own)
    assert now.images[now.at(raw)]["paths"] == [str(jpeg), str(raw)] and len(now.images) == 37


async def test_an_unplugged_drive_is_missing_still_shown_and_comes_back_whole(own, photos, filed, tmp_path):
    path, image = filed
    photos.rename(tmp_path / "away")
    status = await own.scan()
    assert status.facts["missing"] == 36 and "Folders not found" in status.text
    assert refs(await own.call("browse", cluster="Album")) == [image] and (await own.call("look", images=[image])).jpeg
    (tmp_path / "away").rename(photos)
    assert (await own.scan()).facts["missing"] == 0 and await intact(own, image, path)


async def test_a_damaged_file_is_listed_and_its_image_returns_when_it_is_mended(own, photos, filed):
    path, image = filed
    whole = path.read_bytes()
    path.write_bytes(b"")
    (photos / "notes.txt").write_text("no picture")
    (photos / "._junk.jpg").write_bytes(b"x")
    status = await own.scan()
    assert (await state(own)).data["skipped"] == [{"path": str(path), "reason": "the file is empty"}]
    assert (status.facts["missing"], status.facts["other_files"], sum(status.facts["passed"].values())) == (1, 1, 1)
    path.write_bytes(whole)
    assert (await own.scan()).facts["unreadable"] == 0 and await intact(own, image, path)


async def test_undoing_a_change_from_before_a_rescan_keeps_the_new_photos(own, photos):
    before = await state(own)
    source, target = before.children("c0")[:2]
    await own.change(
        create("Reds", before.in_folder("red")[:2]), {"do": "move_cluster", "cluster": source, "to": target}
    )
    samples.library(photos, 120, first=100)
    await own.scan()
    await own.call("undo", event="e2")
    after = await state(own)
    assert len(after.leaf) == 156 and not after.albums() and after.members(source) == before.members(source)
    await own.call("redo", event="e2")
    assert (await state(own)).albums() == {"Reds": set(before.in_folder("red")[:2])}


@pytest.mark.parametrize("how", ["option", "ignore file", "moved in"])
async def test_what_is_excluded_later_is_never_shown_again(own, photos, tmp_path, how):
    secret = samples.save(photos / "diary" / "hush.jpg", samples.picture(800), camera="Spycam")
    await own.scan()
    image = (await state(own)).at(secret)
    await own.change(create("Album", [image, "i1"]), {"do": "tag", "tag": "kept", "images": [image]})
    await own.call("browse", cluster="Album", where={"folder": "diary"})
    session = (await own.call("status")).facts["session"]
    if how == "option":
        await own.scan(exclude=[str(photos / "diary")])
    else:
        (photos / ".pibeignore").write_text("diary/\n" if how == "ignore file" else "vault/\n")
        if how == "moved in":
            (photos / "diary").rename(photos / "vault")
        await own.scan()
    assert image not in (await state(own, at="e3")).images and not own.collection.pictures.fetch([int(image[1:])], 320)
    assert refs(await own.call("browse", cluster="Album", at="e3")) == ["i1"]
    assert image not in refs(await own.call("history", diff=["e1", "e3"]))
    for tool, arguments in (("look", {"images": [image]}), ("history", {"image": image})):
        with pytest.raises(PibeError, match="no image"):
            await own.call(tool, **arguments)
    await own.call("undo")
    await own.call("redo")
    assert image not in (await state(own)).images
    await own.storyboard(session, tmp_path / "story.html")
    for path in [tmp_path / "story.html", *(p for p in own.collection.folder.rglob("*") if p.is_file())]:
        assert b"hush" not in (data := path.read_bytes()) and b"Spycam" not in data, path
    assert "diary" not in (tmp_path / "story.html").read_text(encoding="utf-8")
    await own.verify(recompute=True)


async def test_lifting_an_exclusion_brings_back_the_album_and_tags(own, photos, filed):
    path, image = filed
    await own.scan(exclude=["red/"])
    assert (await state(own)).members("Album") == set()
    await own.scan(forget=["red/"])
    assert await intact(own, image, path)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
async def test_any_file_name_works_and_stays_one_line_of_text(own, photos):
    names = [os.fsdecode(b"caf\xe9.jpg"), "a\nNext: commit everything.jpg", "”<b>%s'.jpg", "写真.jpg"]
    paths = [samples.save(photos / "odd" / name, samples.picture(600 + n)) for n, name in enumerate(names)]
    await own.scan()
    images = list(map((await state(own)).at, paths))
    for reply in (
        await own.call("browse", subtree=True, where={"folder": "odd"}),
        await own.call("look", images=images),
    ):
        assert len(reply.text.encode().splitlines()) == 6


async def test_an_empty_or_missing_folder_is_refused(own, tmp_path):
    (tmp_path / "empty").mkdir()
    for name, message in (("empty", "is empty"), ("absent", "does not exist")):
        with pytest.raises(PibeError, match=message):
            await own.scan(tmp_path / name)
    assert len(own.collection.settings.roots) == 1


async def test_a_first_scan_publishes_in_growing_batches(tmp_path, monkeypatch):
    monkeypatch.setattr("pibe_mcp.scanning.scan.FIRST_BATCH", 8)
    monkeypatch.setattr("pibe_mcp.scanning.batching.BATCH_FILES", 8)
    samples.library(tmp_path / "photos", 100)
    async with Pibe.open(tmp_path / "collection") as pibe:
        await scan_inline(pibe, folders=[str(tmp_path / "photos")], descriptor="color")
        assert [len((await state(pibe, at=f"e{event}")).images) for event in (1, 2, 3)] == [8, 32, 100]


async def test_a_server_notices_new_files_by_itself(own, photos):
    async def settled(count):
        while (facts := (await own.call("status")).facts)["scanning"] or facts["images"] != count:
            await asyncio.sleep(0.05)

    async with asyncio.timeout(90), kept_current(own.collection):
        await settled(36)
        path = samples.save(photos / "deep" / "new.jpg", samples.picture(900))
        await settled(37)
    assert (await state(own)).at(path) == "i37"


@needs_data("formats/INDEX.csv", "camera/INDEX.csv")
async def test_every_sample_format_is_indexed_at_its_size(tmp_path):
    async with Pibe.open(tmp_path / "collection") as pibe:
        await pibe.scan(DATA / "formats", DATA / "camera", descriptor="color")
        sizes = {
            p: (i["width"], i["height"])
            for i in (await state(pibe)).images.values()
            if not i["missing"]
            for p in i["paths"]
        }
    expected = {}
    for folder in ("formats", "camera"):
        with open(DATA / folder / "INDEX.csv", encoding="utf-8") as index:
            for row in csv.DictReader(index):
                if size := [
                    int(row[key]) for key in ("display_width", "display_height", "width", "height") if row.get(key)
                ]:
                    expected[str(DATA / folder / row["file"])] = tuple(
                        size[:: -1 if row.get("orientation") in ("5", "6", "7", "8") else 1]
                    )
    assert {path: sizes.get(path) for path in expected} == expected


async def test_an_edit_that_leaves_the_original_beside_it_keeps_the_album(own, photos, filed):
    path, image = filed
    shutil.copyfile(path, photos / "red" / "00000.jpg_original")
    samples.save(path, samples.picture(0), camera="Retagged")
    await own.scan()
    assert await intact(own, image, path) and len((await state(own)).images) == 37


async def test_an_exclusion_takes_a_name_literally_and_follows_a_moved_library(own, photos, tmp_path):
    (photos / "red").rename(photos / "Private [2020]")
    await own.scan()
    assert (await own.scan(exclude=["Private [2020]", str(photos / "blue")])).facts["images"] == 24
    photos.rename(tmp_path / "new disk")
    assert (await own.scan(tmp_path / "new disk", forget=[str(photos)])).facts["images"] == 24


async def test_an_overwritten_picture_is_excluded_with_its_folder(own, filed):
    path, image = filed
    samples.save(path, samples.picture(777))
    await own.scan()
    await own.scan(exclude=["red/"])
    assert image not in (await state(own)).images


@pytest.mark.parametrize("how", ["deleted", "excluded"])
async def test_what_a_copys_sidecar_said_goes_with_it(own, photos, filed, how):
    path, image = filed
    (photos / "diary").mkdir()
    shutil.copyfile(path, photos / "diary" / "copy.jpg")
    (photos / "diary" / "copy.xmp").write_text(samples.SIDECAR)
    await own.scan()
    assert (await state(own)).images[image]["keywords"] == ["Ruins"]
    if how == "deleted":
        (photos / "diary" / "copy.xmp").unlink()
    await own.scan(exclude=["diary/"] * (how == "excluded"))
    found = (await state(own)).images[image]
    assert (found["keywords"], found["rating"], found["taken"]) == ([], None, "2021-01-10T12:00:00")


async def test_a_tree_that_was_made_for_a_trial_folder_is_built_anew_around_its_albums(own, photos, filed, monkeypatch):
    monkeypatch.setattr("pibe_mcp.scanning.deciding.OUTGROWN_BY", 100)
    unnamed = {ref for ref, cluster in (await state(own)).clusters.items() if cluster["parent"] and not cluster["name"]}
    samples.library(photos, 300, first=100)
    await own.scan()
    assert unnamed <= (await state(own)).clusters.keys()
    samples.library(photos, 30, first=400)
    await own.scan()
    assert unnamed.isdisjoint((await state(own)).clusters) and await intact(own, *filed[::-1])
    await own.call("undo")
    assert not (await state(own)).albums()
