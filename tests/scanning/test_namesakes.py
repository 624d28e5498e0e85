"""Files that share a stem: what is an excluded file's, a picture's or a video's, in a scan and in an export."""

import re

import pytest

from pibe_mcp.pictures.decode import read_metadata
from pibe_mcp.pictures.metadata import Metadata
from pibe_mcp.pictures.xmp import with_sidecar
from pibe_mcp.service.api import Pibe
from tests import samples
from tests.pictures.clips import apple, clip, scenes
from tests.pictures.samples import bag, takeout, write, xmp
from tests.scanning.libraries import jpeg
from tests.scanning.test_videos import LIVE, Library
from tests.service.test_exported_companions import export, names
from tests.state import create

pytestmark = pytest.mark.anyio
SECRET = xmp(bag("dc:subject", "secret"))
ONE, TWO = (f"takeout-{part}/Takeout/Google Photos/Photos from 2021" for part in (1, 2))


@pytest.fixture
async def library(tmp_path):
    async with Pibe.open(tmp_path / "collection") as pibe:
        yield Library(pibe, tmp_path / "photos")


def still(path):
    return samples.save(path, *scenes("red"))


async def known(library):
    await library.pibe.call("status")
    return repr((library.visible.records(range(9)), library.visible.companions(range(9))))


@pytest.mark.parametrize("when", ["before the scan", "after the scan", "its picture comes later"])
async def test_what_may_be_an_excluded_file_s_goes_with_no_namesake(library, when):
    private, rule = {"IMG_1.JPG": jpeg(1)}, {".pibeignore": "IMG_1.JPG"}
    its = {"IMG_1.xmp": SECRET} | dict.fromkeys(["IMG_1.wav", "IMG_1.AAE", "IMG_O1.AAE", "IMG_1.txt"], "secret")
    write(library.folder, its | {"IMG_1.json": takeout("IMG_1", description="secret")})
    write(library.folder, {"IMG_1.jpeg": jpeg(2), "IMG_1.jpeg.xmp": xmp(bag("dc:subject", "own"))})
    apple(library.folder / "IMG_1.MOV", scenes("blue"), **{"content.identifier": "7B1E"})
    write(library.folder, {"before the scan": private | rule, "after the scan": private}.get(when, rule))
    await library.scan()
    if when != "before the scan":
        assert "IMG_1.xmp" in await known(library)
        write(library.folder, private | rule)
    for _ in range(2):
        assert not re.search(r"secret|IMG_O?1\.(xmp|json|AAE|MOV)", await known(library))
        out, stayed = await export(library.pibe)
        assert names(out) == ["IMG_1.jpeg", "IMG_1.jpeg.xmp"] and not stayed
        assert b"secret" not in (out / "IMG_1.jpeg.xmp").read_bytes()
        await library.scan()
    assert library.stored("SELECT keywords, caption FROM metadata") == [('["own"]', None)]


async def test_an_excluded_picture_keeps_its_files_in_another_part_of_a_takeout(library):
    write(library.folder, {f"{ONE}/a.jpg": jpeg(1), f"{TWO}/a-edited.jpg": jpeg(2)})
    write(library.folder, {f"{TWO}/a.jpg.json": takeout("a.jpg", description="secret")})
    LIVE["of its look"](library.folder / TWO / "a.MP4")
    await library.scan(exclude=["a.jpg"])
    assert await library.items() == [["a-edited.jpg"]] and "secret" not in await known(library)


CUT = "a_long_holiday_name_with_many_many_words_in_it"


@pytest.mark.parametrize(
    ("private", "rule", "its_json", "title", "shown"),
    [
        ("a.jpg", "takeout-1/", "a.jpg.json", "a.jpg", ["a-edited.jpg"]),
        ("a.jpg", "a.jpg", "a.jpg.json", "a.jpg", ["a.png", "a-edited.jpg"]),
        ("a(1).jpg", "a(1).jpg", "a.HEIC.supplemental-metadata(1).json", "a.HEIC", ["a(1)-edited.jpg"]),
        ("Party.jpg", "Party.jpg", "Party_.json", "Party?", ["Party-edited.jpg"]),
        ("Party.jpg", "Party.jpg", "Party.json", "Party.jpg", ["Party.png"]),
        ("Party.jpg", "takeout-1/", "Party.json", "Party.jpg", ["Party.png"]),
        (f"{CUT}2.jpg", f"{CUT}2.jpg", f"{CUT}.json", f"{CUT}2.jpg", [f"{CUT}.jpg"]),
    ],
)
async def test_an_excluded_picture_s_json_is_not_lent_exported_or_named(library, private, rule, its_json, title, shown):
    write(library.folder, {f"{TWO}/{name}": jpeg(number) for number, name in enumerate(shown, 2)})
    write(library.folder, {f"{ONE}/{private}": jpeg(1), f"{TWO}/{its_json}": takeout(title, description="secret")})
    await library.scan()
    write(library.folder, {".pibeignore": rule})
    for _ in range(2):
        assert not re.search(r"secret|\.json", await known(library))
        out, stayed = await export(library.pibe)
        assert not stayed and not [path for path in out.rglob("*.*") if b"secret" in path.read_bytes()]
        await library.scan()


async def test_an_excluded_picture_that_comes_later_takes_its_json_in_another_part_at_once(library):
    write(library.folder, {f"{ONE}/b.jpg": jpeg(1), f"{TWO}/a-edited.jpg": jpeg(2), ".pibeignore": "a.jpg"})
    write(library.folder, {f"{TWO}/a.jpg.json": takeout("a.jpg", description="secret")})
    await library.scan()
    assert "secret" in await known(library)
    write(library.folder, {f"{ONE}/a.jpg": jpeg(3)})
    assert "secret" not in await known(library)


async def test_an_edit_stays_out_for_as_long_as_its_excluded_original_is_marked(library):
    write(library.folder, {"a.jpg": jpeg(1), "a-edited.jpg": jpeg(2), "a.jpg.json": takeout("a.jpg", trashed=True)})
    await library.scan()
    await library.scan(exclude=["a.jpg"])
    assert await library.items() == []
    write(library.folder, {"a.jpg.json": takeout("a.jpg", description="secret")})
    await library.scan()
    assert await library.items() == [["a-edited.jpg"]] and "secret" not in await known(library)


async def test_an_export_names_no_notes_or_edits_of_an_excluded_file(library):
    files = {"C1.MP4": b"", "C1.JPG": jpeg(1), "C1M01.XML": "<notes/>", "a.jpg": jpeg(2), "a.jpg.jpeg": jpeg(3)}
    files |= {"CaptureOne/Settings153/a.jpg.cos": "edits", "a_01.jpg": jpeg(4), "a_01.jpg.xmp": SECRET}
    write(library.folder, files)
    await library.scan(exclude=["C1.MP4", "a.jpg"])
    out, stayed = await export(library.pibe)
    assert not stayed and b"secret" in (out / "a_01.jpg.xmp").read_bytes()


async def test_a_clip_stays_out_of_sight_when_its_picture_is_excluded_under_another_name(library):
    write(library.folder, {"private/b.jpg": jpeg(1), "a.jpeg": jpeg(2)})
    picture = still(library.folder / "a.jpg")
    LIVE["of its look"](library.folder / "a.MOV")
    await library.scan(exclude=["private/"])
    picture.rename(library.folder / "private" / "other.jpg")
    await library.scan()
    out, stayed = await export(library.pibe)
    assert names(out) == ["a.jpeg", "a.jpeg.xmp"] and not stayed


async def test_a_video_leaves_a_picture_its_sidecar_and_edits(library):
    write(library.folder, {"a.jpg": jpeg(1), "a.xmp": SECRET, "a.AAE": "", "a.wav": "", "b.xmp": SECRET, "b.AAE": ""})
    for name in ("a.MOV", "b.MOV"):
        clip(library.folder / name, scenes("red", seed=ord(name[0])) * 11, rate=1)
    await library.scan()
    out, _ = await export(library.pibe, where={"kind": "video"})
    assert names(out) == ["a.MOV", "a.MOV.xmp", "b.AAE", "b.MOV", "b.MOV.xmp", "b.xmp"]
    assert b"secret" not in (out / "a.MOV.xmp").read_bytes()


@pytest.mark.parametrize("fate", ["deleted", "moved", "overwritten"])
async def test_a_clip_without_its_picture_is_an_item_again(library, fate):
    LIVE["of its look"](library.folder / "a.MOV")
    await library.scan()
    await library.pibe.change(create("Kept", [ref := library.ref("a.MOV")]))
    picture = still(library.folder / "a.jpg")
    await library.scan()
    if fate == "deleted":
        picture.unlink()
    elif fate == "moved":
        picture.rename(library.folder / "b.jpg")
    else:
        samples.save(picture, *scenes("blue"))
    await library.scan()
    assert library.named("video") == ["a.MOV"]
    assert library.ref({"deleted": "a.MOV", "moved": "b.jpg", "overwritten": "a.jpg"}[fate]) == ref


async def test_a_marked_clip_is_an_item_until_its_picture_comes_in_another_part(library):
    LIVE["marked"](library.folder / TWO / "a.MOV")
    await library.scan()
    assert await library.items() == [["a.MOV"]]
    still(library.folder / ONE / "a.JPG")
    await library.scan()
    assert await library.items() == [["a.JPG"]]
    assert names((await export(library.pibe))[0]) == ["a.JPG", "a.JPG.xmp", "a.MOV"]


async def test_a_cut_off_video_is_reported_beside_a_namesake(library):
    still(library.folder / "a.JPG")
    path = clip(library.folder / "a.MOV", scenes("red") * 11, rate=1)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    assert (await library.scan()).facts["live_photos"] == 0
    assert library.visible.skipped() == [(str(path), "the file is cut off")]


def described(text):
    return xmp(f'<dc:description><rdf:Alt><rdf:li xml:lang="x-default">{text}</rdf:li></rdf:Alt></dc:description>')


async def test_an_export_cuts_no_caption_and_keeps_a_removed_one_away(library):
    long = "one\ntwo " + "w " * 1_500 + "end"
    files = {"a.jpg": jpeg(1, xmp=described(long)), "b.jpg": jpeg(2), "b.jpg.json": takeout("b.jpg", description=long)}
    write(library.folder, files | {"c.jpg": jpeg(3, xmp=described("Old")), "empty.xmp": described("")})
    await library.scan()
    await library.pibe.change({"do": "describe", "image": library.ref("c.jpg"), "text": ""})
    out, _ = await export(library.pibe)
    assert "description" not in (out / "a.jpg.xmp").read_text("utf-8")
    assert long in (out / "b.jpg.xmp").read_text("utf-8")
    assert with_sidecar(Metadata(caption="Old"), str(out / "c.jpg.xmp")).caption is None
    assert with_sidecar(Metadata(caption="Old"), str(library.folder / "empty.xmp")).caption == "Old"


@pytest.mark.parametrize("name", ["Favoriten", "Favoriten-1"])
async def test_an_imported_list_of_favourites_is_known_as_a_scan_knows_it(library, tmp_path, name):
    still(library.folder / "a.jpg")
    write(tmp_path, dict.fromkeys(["Favoriten.csv", "Favoriten-1.csv"], "Images\na.jpg\n"))
    await library.scan()
    preview = await library.pibe.import_table(tmp_path / f"{name}.csv")
    assert "Favourites" in preview.text


def test_a_year_of_release_does_not_outrank_a_video_s_time(tmp_path):
    path = clip(tmp_path / "a.mp4", scenes("red"), tags={"date": "2010", "creation_time": "2020-06-01T12:00:00Z"})
    assert read_metadata(str(path)).taken == "2020-06-01T12:00:00"
