"""Results and refusals as data."""

import json
import pkgutil
import sqlite3
from contextlib import closing
from importlib import import_module
from typing import get_args

import pytest
from mcp import Client

from pibe_mcp import results
from pibe_mcp.cli.main import run
from pibe_mcp.errors import Code, PibeError
from pibe_mcp.results.common import Result
from pibe_mcp.server.server import build
from pibe_mcp.service.page import answer
from tests.reference import PAGE

pytestmark = pytest.mark.anyio
WORDED_BY_THE_PAGE = {"film", "offers", "page", "playing", "timeline"}


async def ask(pibe, name, **arguments):
    return await answer(pibe.collection, "the page", "a view", {"ask": name, "arguments": arguments})


def test_each_result_has_a_kind_of_its_own_and_a_wording():
    found = []
    for family in pkgutil.iter_modules(results.__path__):
        module = import_module(f"{results.__name__}.{family.name}")
        for each in vars(module).values():
            is_own = isinstance(each, type) and each.__module__ == module.__name__
            if is_own and issubclass(each, Result) and hasattr(each, "kind"):
                found.append(each.kind)
                if family.name not in WORDED_BY_THE_PAGE:
                    assert hasattr(import_module(f"pibe_mcp.presenter.{family.name}"), each.kind)
    assert "browse" in found and len(found) == len(set(found))


def test_every_code_is_documented():
    assert [code for code in get_args(Code) if f"\n| `{code}` |" not in PAGE.read_text("utf-8")] == []


async def test_a_refusal_over_mcp_has_its_parts_as_data(pibe):
    async with Client(build(pibe.collection)) as client:
        result = await client.call_tool("look", {"images": ["i9999"]})
    facts = result.meta["pibe"]
    assert result.is_error and (facts["kind"], facts["code"], facts["head"]) == ("refusal", "not_found", "e1")
    assert facts["hint"] and result.content[0].text == f"{facts['message']} {facts['hint']}"


def test_a_refusal_with_json_has_its_parts_as_data(collection, capsys):
    assert run(["look", "i9999", "--json", "--collection", str(collection)]) == 1
    facts = json.loads(capsys.readouterr().out)
    assert facts["code"] == "not_found" and facts["hint"] and facts["error"] == f"{facts['message']} {facts['hint']}"


async def test_the_page_learns_from_data_that_images_could_be_taken(pibe):
    await pibe.change({"do": "create", "name": "First", "images": ["i1", "i2"]})
    preview = await ask(pibe, "preview", actions=[{"do": "create", "name": "Second", "images": ["c0"]}])
    assert preview["left_in_other_albums"] == 2 and "take=true" not in preview["notes"][0]
    sheet = (await pibe.call("browse", cluster="First", subtree=True)).facts["sheet"]
    with pytest.raises(PibeError) as refused:
        await ask(pibe, "preview", actions=[{"do": "create", "name": "Second", "images": [sheet]}])
    assert refused.value.code == "in_other_albums"


async def test_the_page_gets_a_searchs_notes_and_ranks(pibe):
    found = await ask(pibe, "search", like=["i1"], start=3, limit=2)
    assert found["by_colour"] and [tile["rank"] for tile in found["tiles"]] == [3, 4]


async def test_only_a_local_caller_gets_the_rules_as_data(own):
    local = await own.scan(exclude=["Secret plans/"])
    assert [rule for rule, _ in local.facts["private"]["unmatched_rules"]] == ["Secret plans/"]
    async with Client(build(own.collection)) as client:
        over_mcp = (await client.call_tool("status", {})).meta["pibe"]
    for facts in (over_mcp, await ask(own, "status")):
        assert facts["unmatched_rules"] == 1 and "Secret" not in json.dumps(facts)


async def test_a_search_sheet_that_was_stored_without_its_query_still_opens(pibe):
    first = await pibe.call("search", like=["i1"])
    assert "Search like 1 image · ranks 49–96" in (await pibe.call("search", sheet="s1", start=49)).text
    (trail,) = pibe.collection.folder.rglob("trail.sqlite")
    with closing(sqlite3.connect(trail)) as db, db:
        db.execute("UPDATE sheets SET sheet = json_remove(sheet, '$.query')")
    again = await pibe.call("search", sheet="s1")
    assert again.facts["title"] == "The ranking of s1 · ranks 1–48" and again.facts["tiles"] == first.facts["tiles"]


async def test_a_diff_says_what_became_of_each_album_as_data(pibe):
    await pibe.change(*({"do": "create", "name": f"Album {n}", "images": [f"i{n}", f"i{n + 10}"]} for n in (1, 2, 3)))
    await pibe.change(
        {"do": "rename", "cluster": "Album 1", "name": "Trains"},
        {"do": "move_image", "images": ["i2"], "to": "Trains"},
        {"do": "dissolve", "cluster": "Album 3"},
        {"do": "create", "name": "Travel"},
        {"do": "nest", "cluster": "Trains", "under": "Travel"},
    )
    diff = await pibe.call("history", diff=["e2", "e3"])
    changes = {change["album"]["name"]: change for change in diff.facts["albums"]}
    assert {name: (change["state"], change["gained"], change["lost"]) for name, change in changes.items()} == {
        "Trains": ("changed", 1, 0),
        "Album 2": ("changed", 0, 1),
        "Album 3": ("gone", 0, 0),
        "Travel": ("new", 0, 0),
    }
    trains, travel = changes["Trains"], changes["Travel"]["album"]
    assert (trains["former_name"], trains["new_heading"]) == ("Album 1", travel)
    assert f"was “Album 1”, is now under “Travel” ({travel['ref']}), gained 1;" in diff.text


async def test_an_images_history_says_what_happened_to_it_as_data(pibe):
    await pibe.change(
        {"do": "create", "name": "Trains", "images": ["i1"]}, {"do": "tag", "tag": "{x}", "images": ["i1"]}
    )
    history = await pibe.call("history", image="i1")
    (moved, tagged), (added,) = (event["effects"] for event in history.facts["events"])
    assert (added["what"], moved["what"], moved["source"]) == ("added", "moved", added["cluster"])
    assert tagged == {"what": "tagged", "tag": "{x}"} and "; tagged “{x}”" in history.text
    path = (await pibe.call("look", images=["i1"])).facts["details"][0]["path"]
    assert (path[-1]["ref"], path[-1]["name"]) == (moved["cluster"], "Trains")


async def test_a_blank_filter_does_not_stop_an_action_that_selects_no_images(pibe):
    blank = {"folder": "", "rating": 0}
    await pibe.change({"do": "create", "name": "Trains", "images": ["i1"]})
    await pibe.change({"do": "rename", "cluster": "Trains", "name": "Boats", "where": blank})
    assert [album["name"] for album in (await pibe.call("status")).facts["albums"]] == ["Boats"]
    with pytest.raises(PibeError, match="For an empty album, drop `where`"):
        await pibe.change({"do": "create", "name": "Heading", "where": blank})


@pytest.mark.parametrize(
    ("tool", "arguments", "step"),
    [
        ("preview", {"actions": [{"do": "revert", "to": "e1"}]}, "`history`"),
        ("preview", {"actions": [{"do": "nest", "cluster": "c1", "to": "c2"}]}, "call again"),
        ("search", {"text": "cat"}, "--descriptor semantic"),
    ],
)
async def test_a_hint_is_a_next_step(pibe, tool, arguments, step):
    with pytest.raises(PibeError) as refused:
        await pibe.call(tool, **arguments)
    assert step in refused.value.hint


async def test_a_sections_tiles_have_the_boxes_of_the_sheet(pibe):
    facts = (await pibe.call("preview", actions=[{"do": "create", "name": "Trains", "images": ["i1"]}])).facts
    listed = [tile for section in facts["sections"] for tile in section["tiles"]]
    assert listed and [tile["box"] for tile in listed] == [tile["box"] for tile in facts["tiles"]]
