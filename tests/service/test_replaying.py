"""Replaying a history onto a collection that has work of its own, or another tree."""

import json

import pytest

from pibe_mcp.service.api import Pibe
from tests import samples
from tests.state import create, move, state

pytestmark = pytest.mark.anyio


@pytest.fixture
async def other(photos, tmp_path):
    async with Pibe.open(tmp_path / "other") as opened:
        await opened.scan(photos, descriptor="color")
        yield opened


@pytest.fixture
def replay(own, tmp_path):
    async def onto(target, edit=lambda line: line):
        with open(path := tmp_path / "history.jsonl", "w") as stream:
            await own.write(stream, format="history_jsonl")
        path.write_text("\n".join(json.dumps(edit(json.loads(line))) for line in path.read_text().splitlines()))
        return (await target.replay(path)).facts

    return onto


def folder(name):
    return {"where": {"folder": name}}


async def sizes(pibe):
    return {name: len(images) for name, images in (await state(pibe)).albums().items()}


async def test_a_return_takes_back_only_what_was_replayed(own, other, replay):
    await own.change(create("Kept", [], **folder("blue")))
    await own.change(create("Oops", [], **folder("red")), {"do": "rename", "cluster": "Kept", "name": "Renamed"})
    await replay(other)
    await other.change(create("Mine", [], **folder("green")))
    await own.change({"do": "revert", "to": "e2"})
    await replay(other)
    assert await sizes(other) == {"Kept": 6, "Mine": 6}
    await own.call("undo")
    await replay(other)
    assert await sizes(other) == {"Renamed": 6, "Oops": 6, "Mine": 6}
    await other.verify(recompute=True)


async def test_no_image_leaves_an_album_of_the_targets_own(own, other, replay):
    await own.change(create("Theirs", [], **folder("red")), move([], "Theirs", **folder("blue")))
    now = await state(other)
    await other.change(create("Mine", [now.in_folder("red")[0], now.in_folder("blue")[0]]))
    report = (await replay(other))["report"]
    assert await sizes(other) == {"Theirs": 10, "Mine": 2}
    assert len(report) == 2 and all("1 image left in this collection's own “Mine”" in line for line in report)


@pytest.mark.parametrize(
    "action",
    [
        {"do": "dissolve", "cluster": "Best"},
        {"do": "rename", "cluster": "Best", "name": "Worst"},
        move([], "Best", **folder("blue")),
    ],
    ids=lambda action: action["do"],
)
async def test_an_album_of_the_same_name_is_not_taken_for_the_sources(own, other, replay, action):
    await own.change(create("Best", [], **folder("red")))
    await own.change(action)
    await other.change(create("Best", [], **folder("green")))
    before, replayed = await state(other), await replay(other)
    assert (await state(other)).digest == before.digest and replayed["carried"] == 0
    assert any("this collection's own album" in line for line in replayed["report"])


async def test_a_backup_catches_up_with_its_original(own, replay, tmp_path):
    await own.change(create("A", ["i1"]))
    await own.backup(tmp_path / "backup")
    await own.change(move(["i2"], "A"))
    async with Pibe.open(tmp_path / "backup") as backup:
        assert (await replay(backup))["carried"] == 2
        assert await sizes(backup) == {"A": 2}


def without_albums(line):
    for step in line.get("intent", {}).get("steps", []):
        for anchor in step.get("anchors", {}).values():
            anchor.pop("albums", None)
    return line


@pytest.mark.parametrize("way", ["rename", "move_cluster", "an older rename"])
async def test_albums_go_along_with_an_unnamed_cluster_that_has_no_counterpart(own, other, photos, replay, way):
    await own.change(create("Spain", [], **folder("green")), create("Top", []))
    now = await state(own)
    cluster = now.path(now.leaf[now.in_folder("red")[0]])[1]
    await own.change({"do": "nest", "cluster": "Spain", "under": cluster})
    if way == "move_cluster":
        await own.change({"do": way, "cluster": cluster, "to": "Top"})
    else:
        await own.change({"do": "rename", "cluster": cluster, "name": "Trips"})
    samples.library(photos, 40, first=100)
    await other.scan()
    if way == "an older rename":
        assert any("6 more images, in albums" in line for line in (await replay(other, without_albums))["report"])
    else:
        await replay(other)
        assert await sizes(other) == await sizes(own)
        await other.verify(recompute=True)


async def test_the_undo_of_a_rebuild_is_no_change_to_carry_over(own, other, replay):
    await own.change(create("A", ["i1"]))
    await own.scan(rebuild=True)
    await own.call("undo")
    replayed = await replay(other)
    assert (replayed["carried"], replayed["changes"], replayed["report"]) == (1, 1, [])
