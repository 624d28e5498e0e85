"""Videos and screenshots in a collection, from the scan to the answers."""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from pibe_mcp.pictures import hashes, thumbnails
from pibe_mcp.pictures.decode import reel
from pibe_mcp.service.api import Pibe
from tests import samples
from tests.models import Colours, Pixels, registered
from tests.pictures.clips import SIZE, apple, clip, scenes
from tests.pictures.samples import encoded, exif, takeout, text, write, xmp
from tests.scanning.libraries import raw
from tests.state import create, state
from tests.stress.inline import scan_inline

pytestmark = pytest.mark.anyio
STORY = ("red", "red", "blue", "red", "red")


class Library:
    def __init__(self, pibe, folder):
        self.pibe, self.folder, self.visible = pibe, folder, pibe.collection.visible

    async def scan(self, descriptor="color", **choices):
        return await scan_inline(self.pibe, [self.folder], descriptor=descriptor, **choices)

    def ref(self, name):
        return f"i{self.visible.image_at(str(self.folder / name))}"

    async def items(self):
        images = (await state(self.pibe)).images.values()
        return sorted([os.path.basename(path) for path in image["paths"]] for image in images)

    async def look(self, name):
        return await self.pibe.call("look", images=[self.ref(name)])

    def named(self, kind):
        return sorted(os.path.basename(r.paths[0]) for r in self.visible.records(self.visible.of_kind(kind)).values())

    def stored(self, query, file="catalog.sqlite"):
        with closing(sqlite3.connect(self.pibe.collection.folder / file)) as db:
            return db.execute(query).fetchall()


@pytest.fixture
async def library(tmp_path):
    async with Pibe.open(tmp_path / "collection") as pibe:
        yield Library(pibe, tmp_path / "photos")


def colours_on(reply):
    """How many of a sheet's pixels are clearly red, and how many clearly blue."""
    red, green, blue = np.asarray(thumbnails.opened(reply.jpeg).reduce(4), int).transpose(2, 0, 1)
    return (red > blue + 30).sum(), (blue > green + 30).sum()


async def test_a_video_is_an_item_with_a_length_and_a_strip_of_frames(library):
    clip(library.folder / "a.mp4", scenes(*STORY))
    samples.save(library.folder / "b.jpg", samples.picture(1, "green"))
    assert "2 images (1 video)" in (await library.scan()).text
    browsed = await library.pibe.call("browse", subtree=True)
    assert {(tile["kind"], tile.get("duration")) for tile in browsed.facts["tiles"]} == {("video", 5), ("photo", None)}
    assert "video 0:05" in browsed.text and colours_on(browsed)[1] == 0
    looked = await library.look("a.mp4")
    (found,) = looked.facts["details"]
    assert (found["kind"], found["video"]["codec"], found["format"]) == ("video", "H.264", "MP4")
    assert "frames at 0:00.0, " in looked.text and min(colours_on(looked)) > 500


@pytest.mark.parametrize("lost", ["cache", "file"])
async def test_the_strip_outlasts_the_cache_or_the_file(library, lost):
    path = clip(library.folder / "a.mp4", scenes(*STORY))
    await library.scan()
    if lost == "file":
        path.unlink()
    else:
        library.pibe.collection.pictures.cache.erase([hashes.hash_of(path)])
    assert min(colours_on(await library.look("a.mp4"))) > 500


async def test_search_finds_and_shows_what_is_only_in_the_middle(library):
    for seed in range(24):
        samples.save(library.folder / f"{seed}.jpg", samples.picture(seed, ("red", "green", "yellow")[seed % 3]))
    clip(library.folder / "story.mp4", scenes(*STORY))
    clip(library.folder / "plain.mp4", scenes("red", "red", seed=1))
    with registered(Colours()):
        await library.scan("semantic")
        found = await library.pibe.call("search", text="blue", limit=1)
        (tile,) = found.facts["tiles"]
        assert tile["ref"] == library.ref("story.mp4") and 2 <= tile["at"] < 3 and found.facts.get("cut") != 0
        red, blue = colours_on(found)
        assert "(video 0:05, at 0:02" in found.text and blue > 10 * red
        again = await library.pibe.call("search", sheet=found.facts["sheet"], limit=1)
        assert again.facts["tiles"][0]["at"] == tile["at"]
        marked = await library.pibe.call("search", text="blue", unlike=[library.ref("1.jpg")], limit=1)
        assert marked.facts["tiles"][0]["ref"] == tile["ref"]


async def test_look_names_the_town_and_gives_coordinates_only_when_asked(library):
    clip(library.folder / "a.mp4", scenes("red"), tags={"location": "+38.7223-009.1393/"})
    await library.scan()
    looked = await library.look("a.mp4")
    place = looked.facts["details"][0]["place"]
    assert (place["town"], place["country"]) == ("Lisbon", "Portugal") and "Lisbon, Portugal" in looked.text
    assert "38.7" not in looked.text + repr(looked.facts)
    assert "at 38.72230, -9.13930" in (await library.pibe.call("look", images=["i1"], coordinates=True)).text


async def test_a_rescan_and_a_move_decode_no_video(library, monkeypatch):
    path = clip(library.folder / "a.mkv", scenes(*STORY))
    await library.scan()
    ref = library.ref("a.mkv")
    with monkeypatch.context() as patch:
        patch.delattr(reel, "opened")
        patch.delattr(hashes, "hash_of")
        await library.scan()
    monkeypatch.delattr(reel.Reel, "frames")
    path.rename(library.folder / "b.mkv")
    await library.scan()
    assert library.ref("b.mkv") == ref


async def test_only_copies_of_a_video_are_its_duplicates(library):
    (picture,) = scenes("red")
    samples.save(library.folder / "still.jpg", picture)
    shutil.copy(clip(library.folder / "a.mkv", [picture]), library.folder / "copy.mkv")
    clip(library.folder / "longer.mp4", [picture] * 2)
    write(library.folder, {"a.dng": raw(0)})
    await library.scan()
    assert await library.items() == [["a.dng"], ["a.mkv", "copy.mkv"], ["longer.mp4"], ["still.jpg"]]
    tiles = (await library.pibe.call("duplicates")).facts["tiles"]
    assert [tile["ref"] for tile in tiles if tile["kind"] == "video"] == [library.ref("a.mkv")] * 2


@pytest.fixture
def all_are_large(monkeypatch):
    for name, value in (("SAMPLED_ABOVE", 1_000), ("_END", 100), ("_BLOCK", 1)):
        monkeypatch.setattr(hashes, name, value)


async def test_a_large_video_that_is_copied_out_of_sight_and_deleted_is_erased(library, all_are_large):
    path = clip(library.folder / "a.mp4", scenes(*STORY))
    write(library.folder, {"private/notes.txt": "mine"})
    await library.scan(exclude=["private/"])
    os.utime(shutil.copy(path, library.folder / "private"), (1, 1))
    path.unlink()
    await library.scan()
    assert await library.items() == []


@pytest.mark.parametrize("together", [True, False])
async def test_large_videos_are_copies_only_if_every_byte_agrees(library, all_are_large, together):
    path = clip(library.folder / "a.mp4", scenes(*STORY))
    if not together:
        await library.scan()
    changed = bytearray(path.read_bytes())
    changed[101] ^= 1
    write(library.folder, {"b.mp4": bytes(changed), "c.mp4": path.read_bytes()})
    assert hashes.hash_of(library.folder / "b.mp4", sampled=True) == hashes.hash_of(path, sampled=True)
    await library.scan()
    assert await library.items() == [["a.mp4", "c.mp4"], ["b.mp4"]]
    assert sorted(hashes.is_sampled(content) for (content,) in library.stored("SELECT hash FROM images")) == [0, 1]


async def test_a_video_is_exported_as_its_file_and_shown_in_a_gallery(library, tmp_path):
    path = clip(library.folder / "a.mp4", scenes(*STORY))
    await library.scan(exports=str(tmp_path / "out"))
    for format in ("copies", "gallery"):
        await library.pibe.call("export", format=format, to=str(tmp_path / "out" / format))
    assert [copy.read_bytes() for copy in (tmp_path / "out" / "copies").rglob("a.mp4")] == [path.read_bytes()]
    assert list((tmp_path / "out" / "gallery").rglob("*.jpg"))


async def test_sidecars_serve_videos(library):
    year, icloud = "Takeout/Google Photos/Photos from 2018", "iCloud Photos/Photos"
    for seed, name in enumerate([f"{year}/a.mp4", f"{year}/gone.mp4", f"{icloud}/b.mov", "c.avi"]):
        clip(library.folder / name, scenes("red", seed=seed), tags={"creation_time": "2024-01-01T10:00:00Z"})
    sidecars = {
        f"{year}/a.mp4.supplemental-metadata.json": takeout("a.mp4", geoData={"latitude": 38.7, "longitude": -9.1}),
        f"{year}/gone.mp4.json": takeout("gone.mp4", trashed=True),
        f"{icloud}/Photo Details.csv": 'imgName,favorite,originalCreationDate\nb.mov,yes,"July 4,2017 1:05 PM GMT"\n',
        "c.xmp": xmp(attributes='exif:DateTimeOriginal="1999-05-06T07:08:09"'),
    }
    write(library.folder, sidecars)
    await library.scan()
    records = library.visible.records(range(9)).values()
    assert sorted((r.metadata.taken, r.metadata.latitude, r.metadata.favourite) for r in records) == [
        ("1999-05-06T07:08:09", None, False),
        ("2017-07-04T13:05:00", None, True),
        ("2018-03-11T12:00:00", 38.7, False),
    ]


LIVE = {
    "marked": lambda path: apple(path, scenes("blue"), **{"content.identifier": "7B1E"}),
    "of its moment": lambda path: clip(path, scenes("red"), tags={"creation_time": "2021-05-05T07:59:59Z"}),
    "of its look": lambda path: clip(path, scenes("red", "red")),
}
UNRELATED = {
    "of a far zone": lambda path: clip(path, scenes("blue"), tags={"creation_time": "2021-05-05T14:15:03Z"}),
    "marked, of another year": lambda path: apple(
        path, scenes("blue"), creationdate="2015-01-01T10:07:00+0100", **{"content.identifier": "7B1E"}
    ),
    "long": lambda path: clip(path, scenes("red") * 11, rate=1),
    "of another day": lambda path: clip(path, scenes("red"), tags={"creation_time": "2022-05-05T10:00:00Z"}),
    "of another look": lambda path: clip(path, scenes("blue")),
}


@pytest.mark.parametrize("first", ["both", "picture", "video"])
@pytest.mark.parametrize("how", [*LIVE, *UNRELATED])
async def test_a_video_is_part_of_a_picture_only_if_it_is_its_live_photo(library, how, first):
    def picture():
        samples.save(library.folder / "IMG_1.JPG", *scenes("red"), taken="2021-05-05T10:00:00")

    def video():
        (LIVE | UNRELATED)[how](library.folder / "IMG_1.MOV")

    for arrivals in {"both": [[picture, video]], "picture": [[picture], [video]], "video": [[video], [picture]]}[first]:
        for arrive in arrivals:
            arrive()
        scanned = await library.scan()
    companions = [each.path for found in library.visible.companions(range(9)).values() for each in found]
    if how in LIVE:
        assert await library.items() == [["IMG_1.JPG"]] and companions == [str(library.folder / "IMG_1.MOV")]
    else:
        assert await library.items() == [["IMG_1.JPG"], ["IMG_1.MOV"]] and companions == []
    counts = [scanned.facts[name] for name in ("videos", "live_photos", "missing")]
    assert counts == ([0, 1, 0] if how in LIVE else [1, 0, 0])


async def test_a_picture_takes_over_the_album_of_its_video(library):
    LIVE["of its look"](library.folder / "IMG_1.MOV")
    await library.scan()
    await library.pibe.change(create("Kept", [ref := library.ref("IMG_1.MOV")]))
    samples.save(library.folder / "IMG_1.JPG", *scenes("red"))
    await library.scan()
    (found,) = (await library.look("IMG_1.JPG")).facts["details"]
    assert (found["ref"], found["kind"]) == (ref, "photo") and "Kept" in [each.get("name") for each in found["path"]]


async def test_an_excluded_live_photo_does_not_show_through_its_video(library):
    for name in ("1.JPG", "2.JPG", "3.JPG", "private/4.JPG"):
        samples.save(library.folder / name, *scenes("red", seed=int(name[-5])))
    clip(library.folder / "1.MOV", scenes("red", seed=1))
    UNRELATED["of another look"](library.folder / "2.MOV")
    clip(library.folder / "3.MOV", scenes("red", seed=3))
    LIVE["marked"](library.folder / "4.MOV")
    await library.scan(exclude=["1.JPG", "2.JPG", "private/"])
    assert await library.items() == [["3.JPG"]]
    (library.folder / "3.JPG").rename(library.folder / "private" / "3.JPG")
    await library.scan(forget=["2.JPG"])
    assert await library.items() == [["2.JPG"], ["2.MOV"]]


async def test_an_excluded_video_s_frames_are_hidden_and_then_erased(library):
    clip(library.folder / "private" / "a.mp4", scenes(*STORY))
    samples.save(library.folder / "b.jpg", samples.picture(1))
    await library.scan()
    video = int(library.ref("private/a.mp4")[1:])
    assert library.visible.frames(0) and len(library.stored("SELECT 1 FROM thumbnails", "cache/thumbnails.sqlite")) > 2
    (library.folder / ".pibeignore").write_text("private/")
    assert (await library.pibe.call("status")).facts["videos"] == 0
    assert not library.visible.frames(0) and not library.pibe.collection.pictures.frames(video, [0])
    await library.scan()
    assert library.stored("SELECT 1 FROM frames UNION SELECT 1 FROM images WHERE video IS NOT NULL") == []
    assert len(library.stored("SELECT 1 FROM thumbnails", "cache/thumbnails.sqlite")) == 1


async def test_a_cut_off_video_is_listed_until_it_is_whole(library):
    whole = (path := clip(library.folder / "a.mp4", scenes(*STORY))).read_bytes()
    path.write_bytes(whole[:2_000])
    assert (await library.scan()).facts["skipped"] == [{"path": str(path), "reason": "the file is cut off"}]
    path.write_bytes(whole)
    assert (await library.scan()).facts["videos"] == 1


async def test_a_collection_of_format_2_gains_videos_and_kinds_and_embeds_no_photo_again(tmp_path):
    class Counting(Pixels):
        embedded = 0

        def analyse(self, subject):
            self.embedded += 1
            return super().analyse(subject)

    photos, folder = tmp_path / "photos", tmp_path / "collection"
    samples.save(photos / "Screenshot_1.jpg", samples.picture(1))
    with registered(Counting()) as model:
        async with Pibe.open(folder) as pibe:
            await pibe.scan(photos)
        status = (video := clip(photos / "a.mp4", scenes("red"))).stat()
        with closing(sqlite3.connect(folder / "catalog.sqlite")) as db:
            query = "INSERT INTO files (path, size, mtime, sidecar, raw, missing, kind) VALUES (?, ?, ?, 0, 0, 1, ?)"
            db.execute(query, (bytes(video), status.st_size, status.st_mtime_ns, "video"))
            db.executescript("""
                DROP TABLE frames; DROP INDEX images_videos; ALTER TABLE images DROP COLUMN video;
                DROP INDEX analyses_provisional;
                ALTER TABLE metadata DROP COLUMN screenshot; UPDATE analysers SET version = '2' WHERE name = 'metadata';
                UPDATE analyses SET version = '2' WHERE analyser = (SELECT id FROM analysers WHERE name = 'metadata');
                PRAGMA user_version = 2""")
        async with Pibe.open(folder) as pibe:
            library = Library(pibe, photos)
            assert library.named("photo") == ["Screenshot_1.jpg"]
            await pibe.scan()
            assert (library.named("video"), library.named("screenshot")) == (["a.mp4"], ["Screenshot_1.jpg"])
        assert model.embedded == 2


async def test_screenshots_are_known_by_metadata_name_or_size(library):
    seeds, software = iter(range(99)), PngInfo()
    software.add_text("Software", "gnome-screenshot")

    def picture(format, size=SIZE, **options):
        return encoded(Image.new("RGB", size, (next(seeds) * 9, 90, 40)), format, **options)

    names = [
        "Screenshot_20220121-212530.png",
        "Bildschirmfoto 1.png",
        "Capture d’e\u0301cran 2.png",
        "Снимок экрана.png",
    ]
    shots = {
        name: picture("PNG") for name in [*names, "スクリーンショット.png", "屏幕截图.png", "Screenshots/1.png"]
    } | {
        "comment.jpg": picture("JPEG", exif=exif({0x8769: {0x9286: ("u", b"ASCII\0\0\0Screenshot")}})),
        "android.jpg": picture("JPEG", exif=exif({305: text("Android TP1A.220624.014")})),
        "software.png": picture("PNG", pnginfo=software),
        "phone.jpg": picture("JPEG", (1334, 750)),
        "laptop.png": picture("PNG", (1366, 768)),
    }
    photos = {
        "Screenshot of a wall.jpg": picture("JPEG", exif=exif({272: text("EOS R5")})),
        "sunscreen capital.png": picture("PNG"),
        "scaled.jpg": picture("JPEG", (1366, 768)),
    }
    write(library.folder, shots | photos)
    clip(library.folder / "Screenshots" / "recording.mp4", scenes("red"))
    await library.scan()
    assert library.named("screenshot") == sorted(map(os.path.basename, shots))
    assert (library.named("photo"), library.named("video")) == (sorted(photos), ["recording.mp4"])
    assert " · screenshot · " in (await library.look("laptop.png")).text


def test_neither_a_server_nor_a_photo_loads_ffmpeg(tmp_path):
    photo = samples.save(tmp_path / "a.jpg", samples.picture(0))
    script = (
        "import sys, pibe_mcp.server.server, pibe_mcp.service.api\n"
        "from pibe_mcp.scanning.reading import Assignment, read\n"
        "assert read(Assignment(sys.argv[1], None, ())).content and 'av' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script, photo], check=True)


async def test_a_filter_picks_each_kind(library):
    samples.save(library.folder / "a.jpg", samples.picture(1))
    samples.picture(2).save(library.folder / "Screenshot 2021-03-04 at 10.11.12.png")
    clip(library.folder / "c.mp4", scenes(*STORY))
    await library.scan()
    for kind, endings in {
        "photo": ["jpg"],
        "screenshot": ["png"],
        "video": ["mp4"],
        "any": ["jpg", "mp4", "png"],
    }.items():
        tiles = (await library.pibe.call("browse", subtree=True, where={"kind": kind})).facts["tiles"]
        assert sorted(tile["file"][-3:] for tile in tiles) == endings
