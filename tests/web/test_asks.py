"""What only the page asks for, without a browser."""

from unittest.mock import patch

import pytest

from pibe_mcp.errors import PibeError
from pibe_mcp.service.asks import images
from pibe_mcp.service.page import answer

pytestmark = pytest.mark.anyio


@pytest.fixture
def ask(pibe):
    return lambda name, **given: answer(pibe.collection, "the page", "tab", {"ask": name, "arguments": given})


def spelt_out(runs):
    return {f"i{image}" for first, last in runs for image in range(first, last + 1)}


@pytest.mark.parametrize("view", [{}, {"order": "date"}, {"where": {"since": "2021-03"}}])
async def test_a_stretch_has_the_images_of_the_pages_that_it_stands_for(ask, view):
    page = await ask("browse", subtree=True, limit=25, page=3, **view)
    stretch = await ask("stretch", first=51, last=75, **view)
    assert spelt_out(stretch["runs"]) == {tile["ref"] for tile in page["tiles"]}
    assert stretch["total"] == page["total"]


async def test_a_stretch_of_too_many_runs_says_where_it_stopped(ask, monkeypatch):
    found = await ask("search", like=["i1"], limit=1)
    monkeypatch.setattr(images, "MOST_RUNS", 1)
    stretch = await ask("stretch", ranking=found["sheet"], last=10)
    assert (stretch["last"], spelt_out(stretch["runs"])) == (1, {tile["ref"] for tile in found["tiles"]})


async def test_a_gathered_sheet_stands_for_its_runs_and_parts_and_no_more(ask):
    part = {"where": {"file": "0001"}}
    gathered = await ask("gather", runs=[[3, 5], [4, 6], [179, 10**9]], parts=[part])
    expected = spelt_out([[3, 6], [179, 180], *(await ask("stretch", **part))["runs"]])
    shown = await ask("browse", sheet=gathered["sheet"], subtree=True)
    assert {tile["ref"] for tile in shown["tiles"]} == expected


async def test_past_events_are_told_again_without_their_trees_until_something_is_excluded(own, photos):
    async def told():
        asks = [{"ask": "deeds", "arguments": {"events": [event]}}, {"ask": "session_list"}]
        deeds, listed = [await answer(own.collection, "the page", "tab", ask) for ask in asks]
        return deeds["deeds"][0]["tally"], [each["tally"] for each in listed["sessions"] if each.get("tally")]

    event = (await own.change({"do": "tag", "tag": "all", "images": ["c0"]})).facts["event"]
    first = await told()
    with patch.object(own.collection, "tree_at", side_effect=AssertionError):
        assert await told() == first
    (next(photos.iterdir()) / ".pibeignore").write_text("*")
    deed, sessions = await told()
    assert deed == "30 images tagged (“all”)" != first[0] and sessions != first[1]


async def test_no_ask_tells_of_an_excluded_image(own, photos):
    async def ask(name, **given):
        return await answer(own.collection, "the page", "tab", {"ask": name, "arguments": given})

    folder = next(photos.iterdir())
    hidden = sorted(spelt_out((await ask("stretch", where={"folder": folder.name}))["runs"]))
    preview = await ask("preview", actions=[{"do": "tag", "tag": "all", "images": ["c0"]}])
    event = (await ask("commit", preview=preview["preview"]))["event"]
    (photos / ".pibeignore").write_text(f"{folder.name}/\n")
    for version in ({}, {"at": event}, {"preview": preview["preview"]}):
        assert spelt_out((await ask("stretch", **version))["runs"]).isdisjoint(hidden)
        with pytest.raises(PibeError, match="no image"):
            await ask("story", image=hidden[0], **version)
    assert (await ask("files", images=hidden))["files"] == []
    assert (await ask("gather", runs=[[1, 36]]))["count"] == 30
    assert (await ask("deeds", events=[event]))["deeds"][0]["tally"] == "30 images tagged (“all”)"
