"""Libraries as phones, editors and cloud exports leave them, from the scan to the answers."""

import json
import os
import shutil

import pytest

from pibe_mcp.collection.conditions import meeting
from pibe_mcp.collection.where import Where
from pibe_mcp.errors import PibeError
from pibe_mcp.pictures import decode, litter, opening
from pibe_mcp.pictures.sidecars import matching
from pibe_mcp.pictures.sidecars.beside import DELETED
from pibe_mcp.scanning import identity
from pibe_mcp.service.api import Pibe
from pibe_mcp.service.dispatch import begin
from tests.pictures.samples import bag, details, iptc, movie, takeout, with_iptc, write, xmp
from tests.scanning.libraries import jpeg, raw
from tests.state import create, state
from tests.stress.inline import scan_inline

pytestmark = pytest.mark.anyio
TOP = "Takeout/Google Photos"
YEAR = f"{TOP}/Photos from 2019"


class Library:
    def __init__(self, pibe, folder):
        self.pibe, self.folder, self.visible = pibe, folder, pibe.collection.visible

    async def scan(self, files=(), **choices):
        write(self.folder, dict(files))
        return await scan_inline(self.pibe, [self.folder], descriptor="color", **choices)

    def name(self, path):
        return os.path.relpath(path, self.folder).replace(os.sep, "/")

    def id(self, name):
        return self.visible.image_at(str(self.folder / name))

    async def images(self):
        return sorted(list(map(self.name, image["paths"])) for image in (await state(self.pibe)).images.values())

    def source_albums(self, ids):
        return {int(i): titles for titles, images in self.visible.source_albums() for i in images if i in ids}

    async def matches(self, **where):
        call = await begin(self.pibe.collection, self.pibe.caller)
        return meeting(self.visible, call.head.tree, Where(**where), call.head.tree.members())

    async def found(self, **where):
        records = self.visible.records((await self.matches(**where)).images)
        return sorted(os.path.basename(record.paths[0]) for record in records.values())

    async def look(self, name):
        return await self.pibe.call("look", images=[f"i{self.id(name)}"])

    async def everything(self):
        """All that can be had of sidecars, as text."""
        await self.pibe.call("status")
        visible, ids = self.visible, range(99)
        return repr((visible.records(ids), visible.companions(ids), visible.source_albums(), visible.skipped()))


@pytest.fixture
async def library(tmp_path_factory):
    async with Pibe.open(tmp_path_factory.mktemp("collection")) as pibe:
        yield Library(pibe, tmp_path_factory.mktemp("library"))


@pytest.fixture
def decoded(monkeypatch):
    names, real = [], decode._decode

    def spy(file, *rest):
        names.append(os.path.basename(file.name))
        return real(file, *rest)

    monkeypatch.setattr(decode, "_decode", spy)
    return names


def typed(date):
    return xmp(attributes=f'ps:DateCreated="{date}"')


DATED = {
    "year.jpg": jpeg(1, xmp=typed("1975")),
    "month.jpg": jpeg(2, xmp=typed("1975-06")),
    "IMG-19750614-WA0001.jpg": jpeg(3),
    "time.jpg": jpeg(4, "1975-06-14T12:00:00"),
    "New Year.jpg": jpeg(5, "1975-01-01T09:00:00"),
    "unset.jpg": jpeg(6, "1980-01-01T00:00:00"),
    "other/none.jpg": jpeg(7),
}


async def test_a_period_holds_the_dates_that_lie_wholly_in_it_and_counts_the_undated(library):
    await library.scan(DATED)
    day = ["IMG-19750614-WA0001.jpg", "time.jpg"]
    assert len(await library.found(since="1975", until="1975")) == 5
    assert len(await library.found(since="1975-01-01", until="1975-12-31")) == 5
    assert await library.found(since="1975-06-01", until="1975-06-30") == sorted([*day, "month.jpg"])
    assert await library.found(since="1975-06-14", until="1975-06-14") == day
    assert await library.found(since="1975-06-14T11:00") == ["time.jpg"]
    assert await library.found(undated=True) == ["none.jpg", "unset.jpg"]
    assert len(await library.found(undated=False)) == 5
    counts = [await library.matches(**where) for where in ({"until": "1990"}, {"since": "1900", "folder": "other"}, {})]
    assert [each.undated for each in counts] == [2, 1, None]
    with pytest.raises(PibeError, match="in no period"):
        await library.matches(since="1975", undated=True)
    assert "taken 1975-06 (from XMP)" in (await library.look("month.jpg")).text
    assert "taken 1975-06-14 (from the file name)" in (await library.look(day[0])).text


async def test_a_split_by_date_keeps_a_year_or_a_month_out_of_the_occasions_in_it(library):
    await library.scan(DATED)
    await library.pibe.change({"do": "split", "cluster": "c0", "by": "date"})
    albums = {name: len(images) for name, images in (await state(library.pibe)).albums().items()}
    assert albums == {"Sometime in 1975": 1, "Sometime in June 1975": 1, "1 Jan 1975": 1, "14 Jun 1975": 2}


async def test_only_a_camera_s_own_time_can_make_a_burst(library):
    await library.scan({**DATED, "Screenshot_20220121-212530.jpg": jpeg(8)})
    timed = {image for image, _, _, seconds, _ in library.visible.prints(range(99)) if seconds is not None}
    assert timed == {library.id("time.jpg"), library.id("New Year.jpg")}


async def test_keywords_people_and_captions_are_found_and_shown(library):
    face = '<rs:Regions rdf:parseType="Resource">' + bag("rs:RegionList", '<rdf:Description rs:Name="Zoë Ann Lee"/>')
    await library.scan(
        {
            "old.jpg": with_iptc(jpeg(1), iptc((25, b"quay"), (120, b"Two boats at the caf\xe9"))),
            "face.jpg": jpeg(2, xmp=xmp(face + "</rs:Regions>" + bag("dc:description", "A cat in a boat"))),
            "shown.jpg": jpeg(3, xmp=xmp(bag("ext:PersonInImage", "Annabel") + bag("dc:title", "港の猫 vacation"))),
            "coast.jpg": jpeg(4),
            "coast.jpg.xmp": xmp(bag("dc:subject", "Coast") + bag("lr:hierarchicalSubject", "Travel|Wales|Coast")),
        }
    )
    for tag in ("travel", "Wales", "Coast", "Travel|Wales", "Wales / Coast"):
        assert await library.found(tag=tag) == ["coast.jpg"]
    assert await library.found(tag="Travel|Coast") == await library.found(person="quay") == []
    assert await library.found(tag="quay") == await library.found(caption="CAFE, two") == ["old.jpg"]
    assert await library.found(tag="Zoë Ann Lee") == await library.found(person="lee zoe") == ["face.jpg"]
    assert await library.found(person="Ann") == await library.found(caption="cat") == ["face.jpg"]
    assert await library.found(caption="猫") == ["shown.jpg"]
    assert await library.found(caption="boat") == ["face.jpg", "old.jpg"]
    assert "caption “A cat in a boat” · people “Zoë Ann Lee”" in (await library.look("face.jpg")).text

    captions = {"face.jpg": "On the lake", "old.jpg": "", "coast.jpg": "No boat in sight"}
    await library.pibe.change(
        *({"do": "describe", "image": f"i{library.id(name)}", "text": text} for name, text in captions.items())
    )
    assert await library.found(caption="boat") == ["coast.jpg"]
    assert (await library.look("face.jpg")).facts["details"][0]["caption"] == "On the lake"
    await library.pibe.call("undo")
    assert await library.found(caption="boat") == ["face.jpg", "old.jpg"]


TAKEOUT = {
    f"1/{YEAR}/a.jpg": jpeg(1),
    f"2/{YEAR}/a.jpg.supplemental-metadata.json": takeout("a.jpg", favorited=True, people=[{"name": "Quill"}]),
    f"1/{YEAR}/b.jpg": jpeg(2),
    f"1/{YEAR}/b.MP4": movie(2),
    f"1/{YEAR}/lost.jpg.json": takeout("lost.jpg"),
    f"1/{TOP}/Beach_/a.jpg": jpeg(1),
    f"2/{TOP}/Beach_/metadata.json": json.dumps({"title": "Beach?"}),
    f"2/{TOP}/Wedding/a.jpg": jpeg(1),
    f"2/{TOP}/Wedding/metadata.json": json.dumps({"title": "Vows"}),
    f"1/{TOP}/Bin/c.jpg": jpeg(3),
    f"1/{TOP}/Bin/c.jpg.json": takeout("c.jpg", trashed=True),
}


async def test_a_takeout_in_parts_gives_albums_and_companions_and_its_trash_stays_out(library, decoded):
    status = await library.scan(TAKEOUT)
    a, b = library.id(f"1/{YEAR}/a.jpg"), library.id(f"1/{YEAR}/b.jpg")
    assert (status.facts["images"], status.facts["passed"]) == (2, {DELETED: 1, litter.UNCLAIMED: 1})
    assert "c.jpg" not in decoded and "c.jpg" not in json.dumps((await state(library.pibe)).data)
    assert library.source_albums([a, b]) == {a: ["Beach?", "Vows"]}
    companions = library.visible.companions([a, b])
    assert {
        library.name(path): [(library.name(c.path), c.kind) for c in each] for path, each in companions.items()
    } == {
        f"1/{YEAR}/a.jpg": [(f"2/{YEAR}/a.jpg.supplemental-metadata.json", "json")],
        f"1/{YEAR}/b.jpg": [(f"1/{YEAR}/b.MP4", "video")],
    }
    text = (await library.look(f"1/{YEAR}/a.jpg")).text
    assert "taken 2018-03-11T12:00:00+00:00 (from Google Takeout) · favourite · people “Quill”" in text


async def test_a_rescan_matches_nothing_and_follows_every_change_without_decoding(library, decoded, monkeypatch):
    await library.scan(TAKEOUT)
    a, head = library.id(f"1/{YEAR}/a.jpg"), (await state(library.pibe)).head
    decoded.clear()
    with monkeypatch.context() as patch:
        patch.delattr(matching.Sidecars, "_match_anew")
        assert (await library.scan()).facts["passed"] == {DELETED: 1, litter.UNCLAIMED: 1}

    await library.scan(
        {f"2/{TOP}/Beach_/metadata.json": '{"title": "Shore"}', f"3/{YEAR}/b.jpg.json": takeout("b.jpg")}
    )
    assert library.source_albums([a]) == {a: ["Shore", "Vows"]} and await library.found(undated=True) == []
    shutil.rmtree(library.folder / "2")
    await library.scan()
    assert library.source_albums([a]) == {} and await library.found(undated=True) == ["a.jpg"]
    (library.folder / f"1/{YEAR}/a.jpg").rename(library.folder / "IMG-20220121-WA0004.jpg")
    await library.scan()
    assert await library.found(since="2022") == ["a.jpg"]
    assert decoded == [] and (await state(library.pibe)).head == head


async def test_a_photo_comes_in_once_it_is_no_longer_deleted_and_one_that_is_in_stays(library):
    date = "Tuesday July 4,2017 1:05 PM GMT"
    table = "Photos/Photo Details.csv"
    files = {"Photos/a.jpg": jpeg(1), "Photos/b.jpg": jpeg(2), "Albums/Summer.csv": "imageName\na.jpg\nb.jpg"}
    await library.scan(files | {table: details(("a.jpg", date), ("b.jpg", date, "deleted"))})
    assert await library.images() == [["Photos/a.jpg"]] and library.source_albums([1]) == {1: ["Summer"]}
    await library.pibe.change(create("Album", ["i1"]))
    await library.scan({table: details(("a.jpg", date, "deleted"), ("b.jpg", date)), "Recently Deleted/b.jpg": jpeg(2)})
    assert await library.images() == [["Photos/a.jpg"], ["Photos/b.jpg"]]
    assert await library.found(since="2017-07-04", until="2017-07-04") == ["a.jpg", "b.jpg"]
    (library.folder / "Photos/a.jpg").rename(library.folder / "Recently Deleted/a.jpg")
    await library.scan({"Recently Deleted/copy.jpg": jpeg(2)})
    assert await library.images() == [["Photos/b.jpg"], ["Recently Deleted/a.jpg"]]
    assert (await state(library.pibe)).albums() == {"Album": {"i1"}}
    assert DELETED in (await library.look("Recently Deleted/a.jpg")).text


async def test_a_bad_sidecar_is_listed_until_it_is_mended_even_if_its_time_is_put_back(library):
    sidecar, whole = library.folder / "a.xmp", xmp(attributes='xap:Rating="3"')
    status = await library.scan({"a.jpg": jpeg(1, "2019-07-14T12:20:56"), "a.xmp": whole.replace(b"</x:", b"<?x:")})
    assert status.facts["unreadable"] == 1 and await library.found(since="2019") == ["a.jpg"]
    assert (await state(library.pibe)).data["skipped"] == [
        {"path": str(sidecar), "reason": "the sidecar is not well-formed XML, or has a DTD"}
    ]
    before = sidecar.stat()
    sidecar.write_bytes(whole + b"\n" if os.name == "nt" else whole)  # Windows has no time of the last change.
    os.utime(sidecar, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert (await library.scan()).facts["unreadable"] == 0 and await library.found(rating=3) == ["a.jpg"]


@pytest.mark.parametrize(
    ("rule", "secret"),
    [
        ("Wedding/", "Vows"),
        ("Wed*/", "Wedding"),
        ("2/", "Quill"),
        ("*.json", "Beach?"),
        ("a.jpg", "supplemental"),
        ("*.MP4", "b.MP4"),
        ("Affair.csv", "Affair"),
        ("*.xmp", "d.xmp"),
    ],
)
async def test_what_is_excluded_is_hidden_at_once_then_erased_and_read_only_for_marks(
    library, monkeypatch, rule, secret
):
    others = {"x/Photos/d.jpg": jpeg(4), "x/Photos/d.xmp": "broken", "x/Albums/Affair.csv": "Images\nd.jpg"}
    await library.scan(TAKEOUT | others)
    assert secret in await library.everything()
    write(library.folder, {".pibeignore": rule})
    opened, real = [], opening.start_of
    monkeypatch.setattr(opening, "start_of", lambda path, length: opened.append(path) or real(path, length))
    assert secret not in await library.everything()
    await library.scan()
    assert secret not in await library.everything()
    may_mark_a_shown_photo = {f"2/{YEAR}/a.jpg.supplemental-metadata.json", f"1/{TOP}/Bin/c.jpg.json"}
    assert {library.name(path) for path in opened if not library.pibe.collection.guard.shows(path)} <= (
        may_mark_a_shown_photo
    )
    stored = [path for path in library.pibe.collection.folder.rglob("*") if path.is_file()]
    assert not [path.name for path in stored if secret.encode() in path.read_bytes()]
    (library.folder / ".pibeignore").unlink()
    await library.scan()
    assert secret in await library.everything()


async def test_an_excluded_album_s_title_is_erased_from_previews_that_were_never_committed(library):
    def files_with_it():
        return [path.name for path in pibe.collection.folder.rglob("*.sqlite") if b"Vows" in path.read_bytes()]

    pibe = library.pibe
    await library.scan(TAKEOUT | {f"2/{TOP}/Wedding/a.jpg": jpeg(7)})
    preview = (await pibe.call("preview", actions=[{"do": "import_albums"}])).facts["preview"]
    await pibe.call("preview", preview=preview)
    await pibe.call("preview", preview=preview, actions=[{"do": "tag", "tag": "x", "images": ["i1"]}])
    await pibe.call("browse", preview=preview)
    await pibe.call("browse", preview=preview, cluster="Vows")
    assert {"log.sqlite", "trail.sqlite"} <= set(files_with_it())
    await library.scan(exclude=["*.json"])
    assert files_with_it() == []


async def test_an_open_preview_goes_stale_as_soon_as_the_sidecar_with_its_title_is_excluded(library):
    await library.scan(TAKEOUT | {f"2/{TOP}/Wedding/a.jpg": jpeg(7)})
    preview = await library.pibe.call("preview", actions=[{"do": "import_albums"}])
    assert "Vows" in preview.text
    write(library.folder, {".pibeignore": "metadata.json"})
    for tool in ("browse", "preview", "commit"):
        with pytest.raises(PibeError, match="exclusions have changed"):
            await library.pibe.call(tool, preview=preview.facts["preview"])


async def test_what_a_sidecar_said_is_hidden_once_it_is_moved_into_an_excluded_folder(library):
    await library.scan(TAKEOUT | {"vault/note.txt": "x"}, exclude=["vault/"])
    assert "Quill" in await library.everything()
    shutil.move(library.folder / f"2/{YEAR}/a.jpg.supplemental-metadata.json", library.folder / "vault")
    assert "Quill" not in await library.everything()

    def stop(stage, done, total):
        if stage == "analysing pictures":
            raise PibeError("The power failed.")

    library.pibe.progress = stop
    with pytest.raises(PibeError, match="power"):
        await library.scan()
    assert "Quill" not in await library.everything()


async def test_an_excluded_takeout_is_known_by_its_pictures_after_a_move_between_disks(library):
    private = {f"Private/{n}.jpg": jpeg(n) for n in range(3)} | {f"Private/{n}.jpg.json": takeout("") for n in range(3)}
    await library.scan({"a.jpg": jpeg(9)} | private, exclude=["Private/"])
    shutil.copytree(library.folder / "Private", library.folder / "Moved")
    shutil.rmtree(library.folder / "Private")
    assert (await library.scan()).facts["images"] == 1


async def test_the_trail_forgets_a_person_and_a_caption_that_were_asked_for(library):
    await library.scan(TAKEOUT)
    await library.pibe.call("browse", where={"person": "Quill"})
    await library.pibe.call("browse", where={"caption": "Quill"})
    await library.scan(exclude=["a.jpg"])
    assert b"Quill" not in (library.pibe.collection.folder / "trail.sqlite").read_bytes()


NOON, SOON, NIGHT = "2025-01-26T12:00:00", "2025-01-26T12:00:01", "2025-01-26T12:00:25"
PIXEL = "PXL_20250126_120000991"


@pytest.mark.parametrize("first", [0, 1])
@pytest.mark.parametrize(
    ("files", "images"),
    [
        ({f"{PIXEL}.RAW-01.MP.COVER.jpg": jpeg(1, SOON), f"{PIXEL}.RAW-02.ORIGINAL.dng": raw(1, NOON)}, 1),
        ({f"{PIXEL}.NIGHT.jpg": jpeg(1, NIGHT), f"{PIXEL}.dng": raw(1, NOON)}, 1),
        ({"MVIMG_1.jpg": jpeg(1, "2025-01-26T17:30:00"), "img_1.DNG": raw(1, NOON)}, 1),
        ({"DSC_2.jpg": jpeg(1, NOON), "RAW/DSC_2.dng": raw(1, NOON)}, 1),
        ({"JPG/2025/DSC_2.jpg": jpeg(1, SOON), "Rohdaten/2025/DSC_2.dng": raw(1, NOON)}, 1),
        ({"DSC_2.jpg": jpeg(2, NOON), "RAW/DSC_2.dng": raw(1, NOON)}, 2),
        ({"DSC_3.jpg": jpeg(1, NOON), "DSC_2.dng": raw(1, NOON)}, 2),
        ({f"{PIXEL}.RAW-01.COVER~2.jpg": jpeg(1, NOON), f"{PIXEL}.RAW-02.ORIGINAL.dng": raw(1, NOON)}, 2),
        ({"IMG_20250126_120000.jpg": jpeg(2), "IMG_20250126_120000.dng": raw(1, NOON)}, 2),
    ],
    ids=["Pixel", "night", "zones", "below", "mirrored", "unlike", "next frame", "an edit", "a date in the name"],
)
async def test_a_raw_and_a_jpeg_are_one_image_as_cameras_name_them(library, files, images, first):
    await library.scan([list(files.items())[first]])
    await library.scan(files)
    assert len(await library.images()) == images


async def test_a_raw_goes_with_the_jpeg_beside_it_and_not_with_an_export(library):
    await library.scan({"A/1.jpg": jpeg(1, NOON, comment="export"), "B/1.dng": raw(1, NOON), "B/1.jpg": jpeg(1, NOON)})
    assert await library.images() == [["A/1.jpg"], ["B/1.jpg", "B/1.dng"]]


@pytest.mark.parametrize("names", ['ps:SidecarForExtension="dng"', ""])
async def test_a_sidecar_joins_no_namesakes_and_speaks_for_a_true_pair(library, names):
    sidecar = xmp(bag("dc:subject", "skiing"), f'{names} exif:DateTimeOriginal="2015-02-03T10:00:00"')
    unrelated = {"1.JPG": jpeg(1, "2023-08-09T18:00:00"), "1.dng": raw(2, "2015-02-03T10:00:00"), "1.xmp": sidecar}
    await library.scan(unrelated | {"2.JPG": jpeg(3, NOON), "2.dng": raw(3, NOON), "2.xmp": sidecar})
    assert await library.images() == [["1.JPG"], ["1.dng"], ["2.JPG", "2.dng"]]
    assert await library.found(tag="skiing") == await library.found(until="2015") == ["1.dng", "2.JPG"]
    assert await library.found(since="2023") == ["1.JPG"]


async def test_a_time_in_utc_becomes_that_of_its_place(library):
    place = {"latitude": 34.05, "longitude": -118.24}
    files = {"winter.jpg": jpeg(1), "winter.jpg.json": takeout("winter.jpg", "2019-12-26T04:30:00", geoData=place)}
    files |= {"PXL_20190704_043000123.jpg": jpeg(2), "copy.jpg": jpeg(2)}
    files["copy.jpg.xmp"] = xmp(attributes='exif:GPSLatitude="34,3N" exif:GPSLongitude="118,14W"')
    await library.scan(files)
    assert "taken 2019-12-25T20:30:00-08:00" in (await library.look("winter.jpg")).text
    assert "taken 2019-07-03T21:30:00-07:00" in (await library.look("copy.jpg")).text


async def test_favourites_are_found_without_an_import(library):
    await library.scan({"a.jpg": jpeg(1), "a.jpg.json": takeout("a.jpg", favorited=True), "b.jpg": jpeg(2)})
    assert await library.found(tag="Favourites") == await library.found(tag="favorites") == ["a.jpg"]


async def test_two_parts_of_three_do_not_go_to_one_vague_year(library):
    dates = ["1975", "1975-06", "2019-05-01", "2019-05-20", "2019-08-01"]
    await library.scan({f"{number}.jpg": jpeg(number, xmp=typed(date)) for number, date in enumerate(dates)})
    await library.pibe.change({"do": "split", "cluster": "c0", "by": "date", "parts": 3})
    assert set((await state(library.pibe)).albums()) == {"1975", "1–20 May 2019", "1 Aug 2019"}


async def test_a_raw_that_is_parted_from_a_namesake_keeps_the_album_and_tags(library, monkeypatch):
    files = {"a.dng": raw(1, "2015-02-03T10:00:00"), "a.jpg": jpeg(2, "2023-08-09T18:00:00"), "b.jpg": jpeg(3)}
    with monkeypatch.context() as wrongly:
        wrongly.setattr(identity, "at_one_time", lambda *_: True)
        await library.scan(files)
    joined, catalog = [f"i{library.id('a.jpg')}"], library.pibe.collection.catalog
    await library.pibe.change({"do": "create", "name": "Kept", "images": joined})
    await library.pibe.change({"do": "tag", "tag": "Print", "images": joined})
    # As a scan does with a pair of the first release whose times differ.
    catalog.files.save(catalog.files.at(str(library.folder / "a.dng"))._replace(due=0))
    await library.scan({"new.jpg": jpeg(4)})
    assert await library.found(in_album=True) == await library.found(tag="Print") == ["a.dng", "a.jpg"]
    assert not catalog.scan_state.load().parted
    assert (await library.pibe.verify(recompute=True)).facts["recomputed"]
