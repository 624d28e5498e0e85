"""The list of files that are safe to remove."""

import csv
import io
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from mcp import Client

from pibe_mcp.errors import PibeError
from pibe_mcp.server.server import build
from tests import samples
from tests.duplicates.libraries import copy, dismiss, read, removable, scanned, settle, smaller, view, with_grain, write
from tests.pictures.samples import dng
from tests.state import state

pytestmark = pytest.mark.anyio
EITHER_KIND = pytest.mark.parametrize("duplicate", [copy, smaller])


async def settled(pibe, lib):
    await scanned(pibe, lib)
    await pibe.change(settle())
    return await removable(pibe)


def rot(path):
    status, data = path.stat(), bytearray(path.read_bytes())
    data[-10] ^= 1
    path.write_bytes(data)
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


def replace_by_a_link(path):
    path.unlink()
    path.symlink_to(path.parent.parent / "extra" / "a copy.jpg")


MISHAPS = {
    "deleted": Path.unlink,
    "overwritten": lambda path: write(path, view(2)),
    "saved smaller": lambda path: write(path, read(path).reduce(3)),
    "rotten": rot,
    "excluded": lambda path: (path.parent / ".pibeignore").write_text("*.jpg"),
    "a link": replace_by_a_link,
}


@EITHER_KIND
@pytest.mark.parametrize("mishap", MISHAPS)
async def test_nothing_is_listed_whose_keeper_is_not_there_as_it_was(pibe, lib, duplicate, mishap):
    extra = duplicate(keeper := write(lib / "kept" / "a.jpg", view(1)), lib / "extra" / "a copy.jpg")
    assert await settled(pibe, lib) == ([extra], [])
    MISHAPS[mishap](keeper)
    assert (await removable(pibe))[0] == []
    await scanned(pibe, lib)
    assert (await removable(pibe))[0] == []


@EITHER_KIND
async def test_nor_is_an_extra_that_has_changed(pibe, lib, duplicate):
    extra = duplicate(write(lib / "a.jpg", view(1)), lib / "a copy.jpg")
    await settled(pibe, lib)
    write(extra, read(extra).point(lambda level: level * 0.8))
    assert await removable(pibe) == ([], ["the file has changed"])
    await scanned(pibe, lib)
    assert (await removable(pibe))[0] == []


@EITHER_KIND
@pytest.mark.parametrize("name", ["IMG_1.xmp", "IMG_1.jpg.json", "img_1.MOV", "IMG_O1.AAE", "IMG_1.txt"])
async def test_nor_one_with_a_companion_that_its_keeper_lacks(pibe, lib, duplicate, name):
    extra = duplicate(write(lib / "a" / "IMG_1.jpg", view(1)), lib / "b" / "IMG_1.jpg")
    (lib / "a" / name).write_text(samples.SIDECAR)
    (lib / "b" / name).write_text(samples.SIDECAR)
    assert await settled(pibe, lib) == ([extra], [])
    (lib / "b" / name).write_text(samples.SIDECAR.replace("Ruins", "Walls"))
    listed, (reason,) = await removable(pibe)
    assert not listed and "sidecar" in reason


async def test_the_copy_with_the_sidecar_is_the_one_that_stays(pibe, lib):
    copy(plain := write(lib / "a.jpg", view(1)), lib / "a copy.jpg")
    (lib / "a copy.xmp").write_text(samples.SIDECAR)
    assert await settled(pibe, lib) == ([plain], [])


async def test_a_takeouts_copies_stay_in_each_album_and_only_that_of_the_year_goes(pibe, lib):
    top = lib / "Takeout" / "Google Photos"
    in_year = write(top / "Photos from 2020" / "a.jpg", view(1))
    for album in ("Lake", "Summer"):
        copy(in_year, top / album / "a.jpg")
        (top / album / "metadata.json").write_text(json.dumps({"title": album}))
    assert (await settled(pibe, lib))[0] == [in_year]


async def test_a_raw_beside_its_jpeg_stays_and_so_does_a_jpeg_with_a_raw(pibe, lib):
    jpeg = write(lib / "a" / "IMG_1.jpg", view(1))
    (raw := lib / "a" / "IMG_1.dng").write_bytes(dng(view(1), view(1)))
    spare_jpeg, _ = copy(jpeg, lib / "b" / "IMG_1.jpg"), copy(raw, lib / "b" / "IMG_1.dng")
    lone_raw = copy(raw, lib / "c" / "1.dng")
    smaller(write(lib / "large.jpg", view(2)), lib / "IMG_2.jpg")
    (lib / "IMG_2.dng").write_bytes(dng(view(2), view(2)))
    listed, reasons = await settled(pibe, lib)
    assert listed == [spare_jpeg, lone_raw] and sorted(reasons) == ["it has a RAW", "it is a RAW beside its JPEG"]


async def test_versions_frames_and_hard_links_are_never_listed(pibe, lib):
    write(lib / "dark.jpg", read(write(lib / "a.jpg", view(1))).point(lambda level: level * 0.8))
    for frame in range(2):
        write(lib / f"frame {frame}.jpg", with_grain(view(2), frame), shot=frame)
    os.link(write(lib / "b.jpg", view(3)), lib / "b linked.jpg")
    spare = copy(lib / "b.jpg", lib / "c.jpg")
    await scanned(pibe, lib)
    await pibe.change(settle(text="dark.jpg"))
    assert await removable(pibe) == ([spare], [])


async def test_picking_a_keeper_does_not_give_up_metadata(pibe, lib):
    smaller(write(lib / "a.jpg", view(1), shot=0, place=True), lib / "small.jpg")
    await scanned(pibe, lib)
    await pibe.change(settle(text="small.jpg"))
    listed, (reason,) = await removable(pibe)
    assert not listed and "a place" in reason


async def test_one_file_of_a_picture_stays_however_rulings_cross(pibe, lib):
    large = write(lib / "large.jpg", view(1))
    files = {large, copy(large, lib / "large too.jpg"), small := smaller(large, lib / "small.jpg")}
    files.add(copy(small, lib / "small too.jpg"))
    assert files - {*(await settled(pibe, lib))[0]} == {large}
    sheet = (await pibe.call("duplicates", all=True)).facts["sheet"]
    await pibe.change(settle(f"{sheet}.1", text="large too.jpg"))
    assert files - {*(await removable(pibe))[0]} == {lib / "large too.jpg"}
    await pibe.change(dismiss(f"{sheet}.2"))
    assert (await removable(pibe))[0] == [large]
    # Each of the two images now names the other as its keeper.
    event = (await pibe.change(settle(f"{sheet}.2"), settle(f"{sheet}.3", text="small.jpg"))).facts["event"]
    await pibe.change({"do": "revert", "event": event, "images": [(await state(pibe)).at(small)]})
    assert files - {*(await removable(pibe))[0]} >= {lib / "large too.jpg", small}


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse these names")
async def test_odd_names_reach_the_command_line_python_and_mcp_whole(pibe, lib):
    keeper = write(lib / "a.jpg", view(1))
    odd = ["a.jpg\nb.jpg", "a.jpg b.jpg", '=1+1,"x"\'.jpg', "-rf $(x) *.jpg", os.fsdecode(b"caf\xe9\r.jpg")]
    extras = sorted(copy(keeper, lib / name) for name in odd)
    assert (await settled(pibe, lib))[0] == extras
    expected = b"".join(os.fsencode(path) + b"\0" for path in extras)
    command = [sys.executable, "-m", "pibe_mcp", "export", "removable", "--collection", str(pibe.collection.folder)]
    assert subprocess.run(command, capture_output=True, check=True).stdout == expected
    async with Client(build(pibe.collection)) as client:
        facts = (await client.call_tool("export", {"format": "removable"})).meta["pibe"]
    assert Path(facts["path"]).read_bytes() == expected
    assert (facts["count"], facts["unit"], facts["size"]) == (5, "file", 5 * keeper.stat().st_size)
    await pibe.write(table := io.StringIO(newline=""), format="removable_csv")
    rows = csv.DictReader(io.StringIO(table.getvalue(), newline=""))
    assert [(row["path"], row["keeper"]) for row in rows] == [(str(path), str(keeper)) for path in extras]
    assert all(path.exists() for path in extras)


@pytest.mark.parametrize("given", [{"at": "e0"}, {"where": {"folder": "a"}}])
async def test_the_list_is_of_today_and_takes_no_filter(pibe, given):
    with pytest.raises(PibeError, match="takes no"):
        await pibe.call("export", format="removable", **given)


@pytest.mark.parametrize("name", ["a_10.jpg.xmp", "aM01.XML", "CaptureOne/Settings153/a.jpg.cos"])
async def test_a_copy_stays_for_a_companion_that_is_numbered_or_in_a_folder_of_its_own(pibe, lib, name):
    copy(write(lib / "one" / "a.jpg", view(1)), lib / "two" / "a.jpg")
    for folder in ("one", "two"):
        (path := lib / folder / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(samples.SIDECAR.replace("Ruins", folder))
    assert (await settled(pibe, lib))[0] == []


async def test_a_copy_stays_for_a_file_managers_tag(pibe, lib):
    tagged = copy(write(lib / "one" / "a.jpg", view(1)), lib / "two" / "a.jpg")
    try:
        os.setxattr(tagged, "user.xdg.tags", b"wedding")
    except (AttributeError, OSError):
        pytest.skip("files have no attributes here")
    assert tagged not in (await settled(pibe, lib))[0]


@pytest.mark.parametrize("name", ["Backup/a.jpg", "Rome/copy1.jpg", "Rome/a (1).jpg", "Kopie von Rome/a.jpg"])
async def test_of_exact_copies_one_that_is_named_as_a_copy_goes_though_its_name_is_shorter(pibe, lib, name):
    spare = copy(write(lib / "Rome" / "IMG_0001.jpg", view(1)), lib / name)
    assert (await settled(pibe, lib))[0] == [spare]
