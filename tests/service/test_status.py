"""What `scan` says that it found, and the lists of `status`."""

import asyncio
import shutil
from dataclasses import replace

import pytest

from pibe_mcp.errors import PibeError
from pibe_mcp.progress import silent
from pibe_mcp.scanning.watching import start_scan
from pibe_mcp.service.api import Pibe
from tests import samples
from tests.state import create, refs
from tests.stress.inline import scan_inline

pytestmark = pytest.mark.anyio
# What the first release gave as the facts of `scan`.
RELEASED = """head images missing waiting digest descriptor model k folders scanning scan problem read_only albums tags
skipped unreadable videos other_files passed excluded session undo redo"""


def found(reply):
    return {what: number for what, number in reply.facts["found"].items() if number and type(number) is int}


@pytest.fixture
def scans_in_this_process(own, monkeypatch):
    """The tool's scan, without the cost of starting a process for each."""

    async def supervise(_, prepare):
        await prepare()
        await scan_inline(own)

    monkeypatch.setattr(own.collection.scanner, "_supervise", supervise)


async def test_a_scan_says_what_it_found_and_not_what_status_says(own, photos, tmp_path):
    await own.change(create("Album", ["i1"]))
    samples.library(photos, 3, first=103)
    samples.save(photos / "blue" / "00004.jpg", samples.picture(4), quality=70)
    (photos / "green").rename(photos / "emerald")
    for name in ("00005.jpg", "00011.jpg"):
        (photos / "pink" / name).rename(tmp_path / name)
    shutil.copy(photos / "cyan" / "00003.jpg", photos / "a copy.jpg")
    (photos / "broken.jpg").write_bytes(b"")
    reply = await scan_inline(own, exclude=["00000.jpg"])
    assert reply.text.startswith(
        "Scan finished. Found since e2: 3 new, 1 edited, 6 moved, 2 missing, 1 excluded, 1 skipped.\n"
        f"  “{photos / 'broken.jpg'}”: the file is empty\n38 images"
    )
    assert "Album" not in reply.text and "00000" not in reply.text + str(reply.facts["found"])
    assert reply.facts.keys() >= set(RELEASED.split()) and reply.facts["albums"][0]["name"] == "Album"
    assert len(refs(await own.call("browse", subtree=True, where={"added_after": reply.facts["found"]["since"]}))) == 3
    again = await scan_inline(own)
    assert "no change" in again.text and "2 missing, 1 unreadable in all" in again.text and "broken" not in again.text
    (tmp_path / "00005.jpg").rename(photos / "pink" / "00005.jpg")
    (tmp_path / "00011.jpg").rename(photos / "elsewhere.jpg")
    (photos / "a copy.jpg").unlink()
    assert found(await scan_inline(own)) == {"back": 1, "moved": 1}
    assert "built anew" in (await scan_inline(own, rebuild=True)).text


@pytest.mark.usefixtures("scans_in_this_process")
async def test_each_client_is_told_once_what_the_server_found_by_itself(own, photos):
    one, two = (Pibe(own.collection, replace(own.caller, via="mcp", key=key)) for key in ("one", "two"))
    samples.library(photos, 2, first=100)
    (photos / "red").rename(photos / "crimson")
    await start_scan(own.collection)
    assert [found(await client.call("scan")) for client in (one, one, two)] == [
        {"new": 2, "moved": 6},
        {},
        {"new": 2, "moved": 6},
    ]


async def test_a_scan_that_takes_long_says_how_far_it_is_and_later_all_that_it_found(own, photos, monkeypatch):
    may_end = asyncio.Event()

    async def supervise(_, prepare):
        await prepare()
        await scan_inline(own)
        async with own.collection.scanner.turn(silent) as report:
            own.collection.scanner.take_request()
            report("embedding pictures", 10, 10**9)
            await may_end.wait()

    monkeypatch.setattr(own.collection.scanner, "_supervise", supervise)
    monkeypatch.setattr("pibe_mcp.service.scan.WAIT_SECONDS", 10**6)
    monkeypatch.setattr("pibe_mcp.service.dispatch.PATIENCE_SECONDS", 0)
    own.caller = replace(own.caller, via="mcp")
    samples.library(photos, 2, first=100)
    async with asyncio.timeout(60):
        hopeless = await own.call("scan")
    # This request is never taken up, so only the deadline ends the wait.
    monkeypatch.setattr("pibe_mcp.service.scan.WAIT_SECONDS", 0.01)
    for reply in (hopeless, await own.call("scan")):
        assert reply.facts["scanning"] and reply.text.startswith("Still scanning. Found since e1: 2 new.")
        assert "embedding pictures, 10 of 1,000,000,000" in reply.text
    may_end.set()
    monkeypatch.setattr("pibe_mcp.service.scan.WAIT_SECONDS", 10**6)
    monkeypatch.setattr("pibe_mcp.service.scan.HOPELESS_SECONDS", float("inf"))
    assert (await own.call("scan")).text.startswith("Scan finished. Found since e1: 2 new.")


async def test_a_scan_that_fails_is_not_called_finished(own, monkeypatch):
    monkeypatch.setattr("pibe_mcp.scanning.child.__name__", "pibe_mcp.absent")
    reply = await own.call("scan")
    assert reply.facts["outcome"] == "stopped" and reply.text.startswith("The scan stopped early.")


async def test_albums_are_an_outline_with_a_line_for_each_heading(pibe):
    actions = [create("b/c", ["i1"]), create("Zoo", []), create("A", ["i2"], under="Zoo")]
    await pibe.change(*actions, create("x/y", ["i3", "i4"], under="A"), create("B", ["i5"], under="Zoo"))
    status = await pibe.call("status")
    ref = {album["name"]: album["ref"] for album in status.facts["albums"]}
    assert (
        "\n5 albums, and 175 images in none:\n"
        f"“b/c” {ref['b/c']} (1), “Zoo” {ref['Zoo']} (4)\n"
        f"In “Zoo”: “A” {ref['A']} (3), “B” {ref['B']} (1)\n"
        f"In “Zoo/A”: “x/y” {ref['x/y']} (2)\n"
    ) in status.text


async def test_every_album_tag_and_skipped_file_can_be_reached(own, photos):
    names = [f"Name {number:03}" for number in range(130)]
    await own.change(create("Top", []), *(create(name, [], under="Top") for name in names))
    await own.change(*({"do": "tag", "tag": name, "images": ["i1"]} for name in names))
    for name in names:
        (photos / f"{name}.jpg").write_bytes(b"")
    assert "status show=skipped" in (await scan_inline(own)).text
    summary = (await own.call("status")).text
    assert "31 more: status show=albums page=2" in summary and "30 more: status show=tags page=2" in summary
    assert "status show=skipped" in summary and "Name 100" not in summary and summary.count("Name 098") == 2
    for show in ("albums", "tags", "skipped"):
        first, second = [await own.call("status", show=show, page=page) for page in (1, 2)]
        assert all((first.text + second.text).count(name) == 1 for name in names)
        assert "page=2" in first.text and len(first.facts[show]) == 100 and second.facts["pages"] == 2
    assert "\nIn “Top”: “Name 099”" in (await own.call("status", show="albums", page=2)).text
    for arguments, message in (({"page": 2}, "show=albums"), ({"show": "tags", "page": 3}, "the last is 2")):
        with pytest.raises(PibeError, match=message):
            await own.call("status", **arguments)


async def test_status_says_which_dates_the_visible_images_span(own, photos):
    assert "Taken from 2021-01-10 to 2021-06-10.\n" in (await own.call("status")).text
    samples.save(photos / "old" / "scan.jpg", samples.picture(200), taken="1999-03-02T10:00:00")
    samples.save(photos / "plain.jpg", samples.picture(201))
    await scan_inline(own)
    assert "Taken from 1999-03-02 to 2021-06-10. Undated: 1 image." in (await own.call("status")).text
    (photos / ".pibeignore").write_text("old/\n")
    assert (await own.call("status")).facts["dates"]["earliest"] == "2021-01-10T12:00:00"
    (photos / ".pibeignore").write_text("*/\n")
    assert "No image has a date." in (await own.call("status")).text
