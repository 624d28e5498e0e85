"""A folder of copies loses nothing: sidecars are added to, companions stay paired, and the rest is named."""

import builtins
import csv
import io
import json
import os
import shutil
import subprocess
from contextlib import AsyncExitStack
from dataclasses import replace
from itertools import count
from pathlib import Path

import pytest

from pibe_mcp.pictures import hashes
from pibe_mcp.progress import silent
from pibe_mcp.service.api import Pibe
from pibe_mcp.service.arguments.exchanging import Export
from pibe_mcp.service.dispatch import begin
from pibe_mcp.service.exchanging import size
from tests.pictures.clips import clip, scenes
from tests.pictures.samples import bag, details, movie, takeout, write, xmp
from tests.scanning.libraries import jpeg, raw
from tests.state import state
from tests.stress.inline import scan_inline

pytestmark = pytest.mark.anyio
needs_exiftool = pytest.mark.skipif(not shutil.which("exiftool"), reason="exiftool is not installed")
SHOT = "2020-01-05T10:00:00"
PARIS = {"latitude": 48.8566, "longitude": 2.3522}
FACE = '<rdf:Description rs:Name="Zoë Lee" rs:Type="Face"/>'
LIGHTROOM = xmp(
    bag("dc:subject", "Coast")
    + bag("lr:hierarchicalSubject", "Travel|Coast")
    + '<dc:description><rdf:Alt><rdf:li xml:lang="x-default">Old</rdf:li><rdf:li xml:lang="de">Alt</rdf:li></rdf:Alt>'
    + f'</dc:description><rs:Regions rdf:parseType="Resource">{bag("rs:RegionList", FACE)}</rs:Regions>',
    'crs:Exposure2012="+0.35" xap:Rating="5" xap:Label="two&#xA;lines" ps:SidecarForExtension="dng"',
)
DARKTABLE = xmp(
    '<!-- edits --><darktable:history><rdf:Seq><rdf:li darktable:operation="exposure" darktable:params="gz09eJ"/>'
    "</rdf:Seq></darktable:history>" + bag("lr:hierarchicalSubject", "darktable|format|dng"),
    'xmlns:darktable="http://darktable.sf.net/" darktable:history_end="1"',
)


@pytest.fixture
async def scanned(tmp_path):
    """Scans a folder, or a new one with these files, into a collection of its own."""
    numbers = count()
    async with AsyncExitStack() as stack:

        async def scanned(files):
            folder = files if isinstance(files, Path) else write(tmp_path / "library", files)
            pibe = await stack.enter_async_context(Pibe.open(tmp_path / f"collection {next(numbers)}"))
            await scan_inline(pibe, [folder], descriptor="color")
            return pibe

        yield scanned


async def export(pibe, format="copies", **arguments):
    """The folder, and by name why each file stayed behind."""
    facts = (await pibe.call("export", format=format, **arguments)).facts
    names = (Path(path).name for path in facts["stayed_behind"])
    return Path(facts["path"]), dict(zip(names, facts["stayed_behind_reasons"], strict=True))


def names(folder):
    return sorted(path.name for path in folder.rglob("[!.]*") if not path.is_dir())


async def described(pibe):
    """By content, all that a scan knows of each image: its metadata, and the bytes of its companions but XMP."""
    visible, found = pibe.collection.visible, {}
    for record in visible.records([int(ref[1:]) for ref in (await state(pibe)).images]).values():
        beside = (each for listed in visible.companions([record.id]).values() for each in listed if each.kind != "xmp")
        found[record.hash] = record.metadata, len(record.raws), {Path(each.path).read_bytes() for each in beside}
    return found


def exiftool(path):
    (tags,) = json.loads(
        subprocess.check_output(["exiftool", "-json", "-G1", "-struct", "-validate", "-xmp:all", path])
    )
    return {name: value for name, value in tags.items() if name != "SourceFile"}


def live_photo(folder, seed):
    """Each file differs from that of another seed."""
    return {
        f"{folder}/IMG_0001.JPG": jpeg(seed),
        f"{folder}/IMG_0001.MOV": movie(seed),
        f"{folder}/IMG_0001.AAE": f"<plist>{seed}</plist>",
        f"{folder}/IMG_O0001.AAE": f"<plist>as shot {seed}</plist>",
    }


@pytest.mark.parametrize("format", ["copies", "links"])
async def test_a_live_photos_video_and_edits_travel_with_it(scanned, format):
    files = live_photo("phone", 1)
    out, stayed = await export(await scanned(files), format)
    assert names(out) == ["IMG_0001.AAE", "IMG_0001.JPG", "IMG_0001.JPG.xmp", "IMG_0001.MOV", "IMG_O0001.AAE"]
    assert (out / "IMG_0001.MOV").read_bytes() == movie(1) and not stayed
    linked = {path.suffix for path in out.iterdir() if path.is_symlink()}
    assert linked == ({".JPG", ".MOV"} if format == "links" else set())


@pytest.mark.parametrize("ordered", [False, True])
async def test_a_new_collection_finds_everything_again_when_names_clash_or_are_numbered(scanned, ordered):
    long, year = "a_picture_with_a_rather_long_name.jpg", "Takeout/Google Photos/Photos from 2018"
    pibe = await scanned(
        live_photo("one", 1)
        | live_photo("two", 2)
        | {
            "three/IMG_0001.jpeg": jpeg(3),
            "RAW/DSC_2.dng": raw(4, SHOT),
            "RAW/DSC_2.xmp": LIGHTROOM,
            "DSC_2.jpg": jpeg(4, SHOT),
            "other/DSC_2.jpeg": jpeg(5),
            "PXL_1.MP.jpg": jpeg(6),
            "PXL_1.MP": movie(3),
            f"{year}/{long}": jpeg(7),
            f"{year}/{long}.supplemental-met.json": takeout(long, geoData=PARIS, people=[{"name": "Al"}]),
            f"{year}/new(1).jpg": jpeg(8),
            f"{year}/new.jpg.supplemental-metadata(1).json": takeout("new.jpg", description="Boats", favorited=True),
            f"{year}/tuned-edited.jpg": jpeg(9),
            f"{year}/tuned.jpg.json": takeout("tuned.jpg", geoData=PARIS),
            f"{year}/old.jpg": jpeg(10),
            f"{year}/old.json": takeout("old.jpg", geoData=PARIS),
        }
    )
    before = await described(pibe)
    await pibe.change({"do": "order", "tag": "Best", "images": ["c0"]})
    out, stayed = await export(pibe, where={"tag": "Best"} if ordered else None)
    after = await described(await scanned(out))
    assert len(before) == 10 and sum(len(beside) for *_, beside in before.values()) == 11 and not stayed
    assert after == {
        content: (replace(metadata, keywords=after[content][0].keywords), *rest)
        for content, (metadata, *rest) in before.items()
    }
    assert all(set(after[content][0].keywords) == {"Best", *before[content][0].keywords} for content in before)


@needs_exiftool
async def test_existing_sidecars_keep_all_that_they_had(scanned, tmp_path):
    files = {"a.dng": raw(1, SHOT), "a.xmp": LIGHTROOM, "a.dng.xmp": DARKTABLE}
    pibe = await scanned(files | {"a_01.dng.xmp": DARKTABLE, "a.dng.pp3": "[Exposure]"})
    await pibe.change(
        {"do": "create", "name": "Trips", "images": ["i1"]}, {"do": "describe", "image": "i1", "text": "New <&>"}
    )
    out, stayed = await export(pibe)
    out /= "Trips"
    assert names(out) == ["a.dng", "a.dng.pp3", "a.dng.xmp", "a.xmp", "a_01.dng.xmp"] and not stayed
    for name, hierarchy in (("a.xmp", ["Travel|Coast", "Trips"]), ("a.dng.xmp", ["darktable|format|dng", "Trips"])):
        old, new = exiftool(tmp_path / "library" / name), exiftool(out / name)
        assert new["XMP-lr:HierarchicalSubject"][:2] == hierarchy and "Trips" in new["XMP-dc:Subject"]
        assert (new["XMP-dc:Description"], new["XMP-iptcExt:PersonInImage"]) == ("New <&>", ["Zoë Lee"])
        changed = {tag for tag in old if old[tag] != new.get(tag)}
        assert changed <= {"XMP-lr:HierarchicalSubject", "XMP-dc:Subject", "XMP-dc:Description"} and len(old) > 3
        assert (tmp_path / "library" / name).read_bytes() == files[name]
    assert b"<!-- edits --><darktable:history>" in (out / "a.dng.xmp").read_bytes()


async def test_a_namesakes_sidecar_stays_with_its_own_picture(scanned):
    pibe = await scanned({"a.dng": raw(1, SHOT), "a.JPG": jpeg(2, "2023-08-09T18:00:00"), "a.xmp": LIGHTROOM})
    out, stayed = await export(pibe)
    assert await described(await scanned(out)) == await described(pibe) and not stayed
    out, stayed = await export(pibe, where={"file": "*.jpg"})
    assert b"Coast" not in (out / "a.JPG.xmp").read_bytes() and list(stayed) == ["a.xmp"]


async def test_embedded_hierarchies_and_people_reach_a_new_sidecar(scanned):
    out, _ = await export(await scanned({"a.jpg": jpeg(1, xmp=LIGHTROOM)}))
    text = (out / "a.jpg.xmp").read_text("utf-8")
    assert all(f">{value}<" in text for value in ("Travel|Coast", "Travel/Coast", "Zoë Lee"))
    assert text.count(">Coast<") == 1


async def test_a_guessed_date_is_not_written_as_the_capture_time(scanned):
    files = {
        "IMG-20220121-WA0004.jpg": jpeg(1),
        "modified.jpg": jpeg(2, xmp=xmp(attributes='xap:ModifyDate="2021-02-03T04:05:06"')),
        "created.jpg": jpeg(3),
        "created.jpg.xmp": xmp(attributes='xap:CreateDate="2024-08-10T21:43:21"'),
        "shot.jpg": jpeg(4, SHOT),
    }
    pibe = await scanned(files)
    assert all(image["taken"] for image in (await state(pibe)).images.values())
    out, _ = await export(pibe)
    assert [path.name for path in out.glob("*.xmp") if b"DateTimeOriginal" in path.read_bytes()] == ["shot.jpg.xmp"]


async def test_what_stays_behind_is_named_with_its_reason(scanned, tmp_path):
    same, library = xmp(bag("dc:subject", "same")), tmp_path / "library"
    pibe = await scanned(
        live_photo("Photos", 1)
        | {"Photos/Photo Details.csv": details(("IMG_0001.JPG", "Tuesday July 4,2017 1:05 PM GMT"))}
        | {f"{folder}/b.jpg": jpeg(2) for folder in "xyz"}
        | {"x/b.jpg.xmp": same, "y/b.jpg.xmp": same, "z/b.jpg.xmp": DARKTABLE, "x/b.txt": "0 0.5 0.5 1 1"}
    )
    (library / "Photos" / "IMG_0001.MOV").unlink()
    reply = await pibe.call("export", format="copies")
    assert dict(zip(reply.facts["stayed_behind"], reply.facts["stayed_behind_reasons"], strict=True)) == {
        str(library / "Photos/IMG_0001.MOV"): "the file is missing",
        str(library / "Photos/Photo Details.csv"): "it is a list that other pictures share",
        str(library / "x/b.txt"): "it has a picture's name, but no scan found it to be that picture's",
        str(library / "z/b.jpg.xmp"): "it differs from that of another copy of the picture, which was exported",
    }
    assert "4 files beside the pictures stayed behind" in reply.text and "b.txt" in reply.text
    assert "2017-07-04T13:05" in Path(reply.facts["path"], "IMG_0001.JPG.xmp").read_text("utf-8")


async def test_a_sidecar_written_since_the_scan_is_carried(scanned, tmp_path):
    pibe = await scanned({"a.jpg": jpeg(1)})
    write(tmp_path / "library", {"a.jpg.xmp": DARKTABLE})
    out, _ = await export(pibe)
    assert b"gz09eJ" in (out / "a.jpg.xmp").read_bytes()


async def test_a_malformed_sidecar_is_copied_as_it_is_and_said_to_be(scanned):
    reply = await (await scanned({"a.jpg": jpeg(1), "a.jpg.xmp": DARKTABLE[:-40]})).call("export", format="copies")
    assert Path(reply.facts["path"], "a.jpg.xmp").read_bytes() == DARKTABLE[:-40]
    assert reply.facts["count"] == 1 and "i1 (its albums, tags and caption: the sidecar is not well" in reply.text


@pytest.mark.parametrize("rescanned", [False, True])
async def test_an_excluded_companion_is_neither_opened_nor_named(scanned, tmp_path, monkeypatch, rescanned):
    private = {"a.jpg.xmp": LIGHTROOM, "a.MOV": movie(2), "a.json": takeout("a.jpg"), "a.jpg.pp3": "x", "a.txt": "x"}
    pibe = await scanned({"a.jpg": jpeg(1), "a.AAE": "<plist/>", **private})
    write(tmp_path / "library", {".pibeignore": "\n".join(private)})
    if rescanned:
        await scan_inline(pibe)
    opened, real_open = set(), open
    monkeypatch.setattr(builtins, "open", lambda path, *a, **k: opened.add(str(path)) or real_open(path, *a, **k))
    out, stayed = await export(pibe)
    in_library = {path.name for path in map(Path, opened) if path.parent == tmp_path / "library"}
    assert in_library - {".pibeignore"} == {"a.jpg"} and not stayed
    assert names(out) == ["a.jpg", "a.jpg.xmp"] and b"Coast" not in (out / "a.jpg.xmp").read_bytes()


async def test_a_companion_that_became_a_link_is_not_followed(scanned, tmp_path):
    pibe, video = await scanned({"a.jpg": jpeg(1), "a.MOV": movie(2)}), tmp_path / "library" / "a.MOV"
    video.symlink_to(video.rename(tmp_path / "outside"))
    for format in ("copies", "links"):
        out, stayed = await export(pibe, format)
        assert names(out) == ["a.jpg", "a.jpg.xmp"] and stayed == {"a.MOV": "the file has changed"}


@pytest.mark.parametrize("format", ["copies", "gallery", "csv", "json"])
async def test_no_coordinates_are_returned_or_added(scanned, format):
    pibe = await scanned({"a.jpg": jpeg(1), "a.jpg.json": takeout("a.jpg", geoData=PARIS)})
    pibe.caller = replace(pibe.caller, via="mcp")
    reply = await pibe.call("export", format=format)
    out = Path(reply.facts["path"])
    written = [path for path in (out, *out.rglob("*")) if path.is_file() and path.name != "a.jpg.json"]
    assert written and "48.8" not in f"{reply.text}{reply.facts}{[path.read_bytes() for path in written]}"


async def test_a_video_keeps_a_stem_of_its_own_and_is_a_still_in_a_gallery(scanned, tmp_path):
    path = clip(tmp_path / "library/films/a.mkv", scenes("red", "blue"), tags={"creation_time": f"{SHOT}Z"})
    pibe = await scanned({"a.jpg": jpeg(1)})
    out, stayed = await export(pibe)
    assert names(out) == ["a (2).mkv", "a (2).mkv.xmp", "a.jpg", "a.jpg.xmp"] and not stayed
    assert (out / "a (2).mkv").read_bytes() == path.read_bytes()
    assert b"DateTimeOriginal" not in (out / "a (2).mkv.xmp").read_bytes()
    assert [row["kind"] for row in (await manifest(pibe))[1]] == ["photo", "video"]
    out, _ = await export(pibe, "gallery")
    assert (out / "index.html").read_text("utf-8").count("<span>Still from a video of 0:02</span>") == 1
    assert len(list(out.rglob("*.jpg"))) == 4 and not list(out.rglob("*.mkv"))


@pytest.fixture
def all_videos_are_large(monkeypatch):
    for name, value in (("SAMPLED_ABOVE", 1_000), ("_END", 100), ("_BLOCK", 1)):
        monkeypatch.setattr(hashes, name, value)


@pytest.mark.parametrize("format", ["copies", "links"])
async def test_a_large_video_is_exported_until_it_is_touched(scanned, tmp_path, all_videos_are_large, format):
    path = clip(tmp_path / "library/a.mp4", scenes("red", "blue"))
    pibe = await scanned({})
    assert hashes.is_sampled((await manifest(pibe))[1][0]["sha256"])
    assert ((await export(pibe, format))[0] / "a.mp4").read_bytes() == path.read_bytes()
    os.utime(path, (10**9, 10**9))
    facts = (await pibe.call("export", format=format)).facts
    assert facts["changed"] == [str(path)] and not names(Path(facts["path"]))


async def test_a_large_video_is_removable_only_while_every_byte_is_its_keepers(scanned, tmp_path, all_videos_are_large):
    keeper = clip(tmp_path / "library/a.mp4", scenes("red", "blue"))
    pibe = await scanned({"a copy.mp4": keeper.read_bytes()})
    await pibe.change({"do": "settle", "images": ["c0"]})
    assert (await pibe.call("export", format="removable")).facts["count"] == 1
    times, rotten = keeper.stat(), bytearray(keeper.read_bytes())
    rotten[101] ^= 1
    keeper.write_bytes(rotten)
    os.utime(keeper, ns=(times.st_atime_ns, times.st_mtime_ns))
    facts = (await pibe.call("export", format="removable")).facts
    assert (facts["count"], facts["left_out_reasons"]) == (0, ["it is no longer the same as the one to keep"])


async def manifest(pibe, **arguments):
    await pibe.write(stream := io.StringIO(newline=""), format="csv", **arguments)
    return stream.getvalue(), list(csv.DictReader(io.StringIO(stream.getvalue(), newline="")))


async def test_a_manifest_has_a_row_for_each_file_and_imports_back(scanned, tmp_path):
    places = ["train/cat/0.jpg", "train/dog/1.jpg", "val/cat/2.jpg", "val/dog/3.jpg"]
    files = {place: jpeg(seed, SHOT) for seed, place in enumerate(places)}
    files |= {"val/dog/9.jpg": files[places[0]], "train/dog/1.dng": raw(1, SHOT)}
    pibe = await scanned(files)
    await pibe.call("commit", preview=(await pibe.import_folders()).facts["preview"])
    text, rows = await manifest(pibe)
    by_path = {Path(row["path"]).relative_to(tmp_path / "library").as_posix(): row for row in rows}
    assert len(rows) == 6 and by_path.keys() == files.keys()
    assert by_path["val/dog/9.jpg"] | {"path": ""} == by_path["train/cat/0.jpg"] | {"path": ""}
    assert [path for path, row in by_path.items() if row["raw"] == "true"] == ["train/dog/1.dng"]
    assert len({row["sha256"] for row in rows}) == 5

    _, in_val = await manifest(pibe, where={"folder": "val"})
    assert sorted(Path(row["path"]).name for row in in_val) == ["2.jpg", "3.jpg", "9.jpg"]
    assert "9.jpg" in names((await export(pibe, where={"folder": "val"}))[0])

    other = await scanned(tmp_path / "library")
    table = write(tmp_path, {"all.csv": text}) / "all.csv"
    await other.call("commit", preview=(await other.import_table(table)).facts["preview"])
    albums = [{row["path"]: row["album"] for row in each} for each in (rows, (await manifest(other))[1])]
    assert albums[0] == albums[1]


@pytest.mark.parametrize("format", ["copies", "links", "gallery", "csv"])
async def test_an_exports_size_is_known_beforehand(scanned, format):
    files = {"b.dng": raw(2, SHOT), "b.jpg": jpeg(2, SHOT), "copy.jpg": jpeg(2, SHOT), "b.xmp": LIGHTROOM}
    pibe = await scanned(live_photo("phone", 1) | files)
    expected = await size.export_size(await begin(pibe.collection, pibe.caller, silent), Export(format=format))
    out, _ = await export(pibe, format)
    written = [path for path in (out, *out.rglob("[!.]*")) if not path.is_dir()]
    assert (expected.images, expected.files) == (2, len(written))
    if format == "copies":
        assert expected.bytes == pytest.approx(sum(path.stat().st_size for path in written), rel=0.02)


async def test_a_sample_stands_for_the_companions_of_a_large_export(own, monkeypatch):
    call = await begin(own.collection, own.caller, silent)
    whole = await size.export_size(call, Export(format="copies"))
    monkeypatch.setattr(size, "SAMPLE", 5)
    assert await size.export_size(call, Export(format="copies")) == whole and whole.files == 72


LONG = "Screenshot_2019-02-02-10-00-00-123_com.some.long.name"


@pytest.mark.parametrize(
    ("private", "its_json", "edit"),
    [
        ("R&D.jpg", "R_D.jpg.json", "R&D-edited.jpg"),
        ("a(1).jpg", "a.jpg(1).json", "a(1)-edited.jpg"),
        ("a(1).jpg", "a.jpg.supplemental-metadata(1).json", "a-edited(1).jpg"),
        (f"{LONG[:47]}.jpg", f"{LONG[:46]}.json", f"{LONG[:47]}(1).jpg"),
    ],
)
async def test_an_excluded_pictures_json_lends_its_edit_nothing_however_it_is_named(scanned, private, its_json, edit):
    title = f"{LONG}.jpg" if private.startswith("Screenshot") else private.replace("(1)", "")
    files = {private: jpeg(1), its_json: takeout(title, description="Secret"), edit: jpeg(2)}
    pibe = await scanned({**files, ".pibeignore": private})
    out, _ = await export(pibe)
    assert [image.get("caption") for image in (await state(pibe)).images.values()] == [None]
    assert not [path for path in out.rglob("*.*") if b"Secret" in path.read_bytes()]


async def test_a_picture_keeps_the_json_of_its_whole_name_beside_an_excluded_one_with_a_longer_name(scanned):
    files = {
        f"{LONG}.jpg": jpeg(1),
        f"{LONG}.json": takeout(f"{LONG}.jpg", description="Mine"),
        f"{LONG}2.jpg": jpeg(2),
    }
    pibe = await scanned({**files, ".pibeignore": f"{LONG}2.jpg"})
    assert [image.get("caption") for image in (await state(pibe)).images.values()] == ["Mine"]


async def test_capture_ones_edits_and_a_sony_clips_notes_are_named_as_left_behind(scanned):
    pibe = await scanned({"a.jpg": jpeg(1), "aM01.XML": "<notes/>", "CaptureOne/Settings153/a.jpg.cos": "edits"})
    assert set((await export(pibe))[1]) == {"aM01.XML", "a.jpg.cos"}


async def test_a_date_from_a_name_outlasts_an_export_under_another_name(scanned, tmp_path):
    video = clip(tmp_path / "a.mp4", scenes("red"), tags={"creation_time": "2023-02-02T10:00:00Z"}).read_bytes()
    files = {"Family/mum.jpg": jpeg(1), "Phone/IMG-20220121-WA0004.jpg": jpeg(1)}
    pibe = await scanned(files | {"Family/dad.mp4": video, "Phone/VID-20220121-WA0005.mp4": video})
    out, _ = await export(pibe)
    assert names(out) == ["dad.mp4", "dad.mp4.xmp", "mum.jpg", "mum.jpg.xmp"]
    async with Pibe.open(tmp_path / "again") as again:
        await scan_inline(again, [out], descriptor="color")
        assert [image["taken"] for image in (await state(again)).images.values()] == ["2022-01-21"] * 2
