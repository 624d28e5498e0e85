"""Undo is for what someone asked for, and over MCP for one's own."""

import json
import shutil
from contextlib import AsyncExitStack
from pathlib import Path

import pytest
from mcp import Client
from mcp_types import Implementation

from pibe_mcp.errors import PibeError
from pibe_mcp.server.server import build
from pibe_mcp.service.api import Pibe
from tests import samples
from tests.state import create, move, state
from tests.stress.machine_world import stand_in_model

pytestmark = pytest.mark.anyio

STORED = Path(__file__).parents[2] / "fixtures" / "first-release"


@pytest.fixture
async def waiting(photos, tmp_path):
    """A new collection that is still on colour, and a function that lets its scan switch to the model."""
    downloaded = []

    async def switch():
        downloaded.append(True)
        await pibe.scan()
        assert await descriptor(pibe) == "semantic"

    with stand_in_model(lambda: downloaded):
        async with Pibe.open(tmp_path / "waiting") as pibe:
            await pibe.scan(photos)
            yield pibe, switch


async def descriptor(pibe):
    return (await pibe.call("status")).facts["descriptor"]


def distance(pibe):
    return pibe.collection.spaces.recipe(pibe.collection.timeline.head.tree.space_id).distance


async def test_the_switch_is_not_undone_and_does_not_end_what_can_be_redone(waiting):
    pibe, switch = waiting
    await pibe.change(create("A", ["i1", "i2"]))
    await pibe.change(create("B", ["i2", "i3"]))
    await pibe.call("undo")
    await switch()
    await pibe.call("redo")
    assert (await state(pibe)).albums() == {"A": {"i1"}, "B": {"i2", "i3"}}
    await pibe.call("undo", event="e3")
    await pibe.call("undo", event="e2")
    with pytest.raises(PibeError, match="nothing to undo"):
        await pibe.call("undo")
    assert (await state(pibe)).albums() == {} and await descriptor(pibe) == "semantic"
    await pibe.verify(recompute=True)


async def test_a_return_to_before_the_switch_restores_albums_and_pins_on_the_model(waiting):
    pibe, switch = waiting
    before = await state(pibe)
    stray, target = before.in_folder("red")[0], before.leaf[before.in_folder("blue")[0]]
    await pibe.change(create("A", before.in_folder("green")), move([stray], target))
    await pibe.change({"do": "dissolve", "cluster": "A"})
    await switch()
    switched = await state(pibe)
    await pibe.change({"do": "revert", "to": "e2"})
    now = await state(pibe)
    assert now.albums() == {"A": set(before.in_folder("green"))} and await descriptor(pibe) == "semantic"
    assert pibe.collection.timeline.head.tree[int(now.leaf[stray][1:])].shape.held()[int(stray[1:])]
    assert (await pibe.call("undo")).facts["digest"] == switched.digest
    await pibe.verify(recompute=True)


async def test_undoing_a_change_of_distance_from_before_the_switch_keeps_the_model(waiting):
    pibe, switch = waiting
    await pibe.scan(distance="minkowski")
    await switch()
    undone = await pibe.call("undo")
    assert "the minkowski distance to google/siglip" in undone.text
    await pibe.scan(rebuild=True)
    assert (await descriptor(pibe), distance(pibe)) == ("semantic", "euclidean")


async def test_a_return_over_a_change_of_method_says_so_and_later_rebuilds_keep_to_it(own):
    await own.scan(distance="quadratic")
    preview = await own.call("preview", actions=[{"do": "revert", "to": "e1"}])
    assert "The method changes from color vectors, the quadratic distance to" in preview.text
    await own.call("commit", preview=preview.facts["preview"])
    await own.scan(rebuild=True)
    assert distance(own) == "euclidean"


async def test_a_return_does_not_take_back_the_regrowth_of_an_outgrown_tree(own, photos, monkeypatch):
    monkeypatch.setattr("pibe_mcp.scanning.deciding.OUTGROWN_TIMES", 2)
    monkeypatch.setattr("pibe_mcp.scanning.deciding.OUTGROWN_BY", 1)
    await own.change(create("A", ["i1"]))
    await own.change(move(["i2"], "A"))
    samples.library(photos, 40, first=100)
    await own.scan()
    space = own.collection.timeline.head.tree.space_id
    await own.change({"do": "revert", "to": "e2"})
    assert own.collection.timeline.head.tree.space_id == space != (await own.collection.tree_at(2)).space_id
    assert (await state(own)).albums() == {"A": {"i1"}}


async def test_a_switch_that_the_first_release_stored_is_on_no_stack(tmp_path, monkeypatch):
    """See the fixture's README for its events."""
    monkeypatch.setattr("pibe_mcp.tree.clusterers.ward.FAN_OUT", 2)
    async with Pibe.open(shutil.copytree(STORED / "collection", tmp_path / "stored")) as pibe:
        await pibe.verify(recompute=True)
        assert (await pibe.call("redo")).facts["target"] == "e6"
        assert [(await pibe.call("undo")).facts["target"] for _ in range(2)] == ["e6", "e2"]
        with pytest.raises(PibeError, match="nothing to undo"):
            await pibe.call("undo")
        with pytest.raises(PibeError, match="part of a scan"):
            await pibe.call("redo", event="e8")
        await pibe.call("redo")
        assert (await state(pibe)).members("A") >= {f"i{number}" for number in range(1, 97)}
        await pibe.change({"do": "revert", "to": "e1"})
        assert (await state(pibe)).albums() == {} and await descriptor(pibe) == "semantic"
        await pibe.verify(recompute=True)


class Assistant:
    """An MCP client with a server of its own."""

    def __init__(self, folder, name):
        self.folder, self.name, self.stack = folder, name, AsyncExitStack()

    async def __aenter__(self):
        pibe = await self.stack.enter_async_context(Pibe.open(self.folder))
        client = Client(build(pibe.collection), client_info=Implementation(name=self.name, version="1"))
        self.client = await self.stack.enter_async_context(client)
        return self

    async def __aexit__(self, *_):
        await self.stack.aclose()

    async def call(self, tool, **arguments):
        result = await self.client.call_tool(tool, arguments)
        return result.is_error, result.content[0].text

    async def create(self, name, image):
        preview = await self.client.call_tool("preview", {"actions": [create(name, [image])]})
        assert not (await self.call("commit", preview=preview.meta["pibe"]["preview"]))[0]


@pytest.mark.parametrize("name", ["Bob", "Ann"], ids=["another name", "the same name"])
async def test_a_plain_undo_over_mcp_stops_at_another_authors_change(pibe, collection, name):
    async with Assistant(collection, "Ann") as ann, Assistant(collection, name) as other:
        await ann.create("Mine", "i1")
        await other.create("Theirs", "i2")
        refused, text = await ann.call("undo")
        assert refused and (await state(pibe)).head == "e3"
        for words in ("e3 (Created “Theirs”", f"“{name}” over MCP", "undo event=e3", '"revert", "event": "e2"'):
            assert words in text
        refused, text = await ann.call("undo", event="e3")
        assert not refused and "e3 was made by" in text and f"“{name}” over MCP" in text
        for assistant in (ann, other):
            refused, text = await assistant.call("redo")
            assert refused and "redo event=e3" in text
        assert not (await ann.call("undo"))[0] and not (await ann.call("redo"))[0]


async def test_a_client_undoes_its_own_change_after_a_pause_or_a_restart_but_not_a_namesakes(collection, monkeypatch):
    async with Assistant(collection, "Ann") as ann:
        await ann.create("First", "i1")
        await ann.create("Second", "i2")
        with monkeypatch.context() as patch:
            patch.setattr("pibe_mcp.log.trail.PAUSE_SECONDS", -1)
            assert not (await ann.call("undo"))[0]
        async with Assistant(collection, "Ann") as namesake:
            assert (await namesake.call("undo"))[0]
    async with Assistant(collection, "Ann") as restarted:
        assert not (await restarted.call("undo"))[0]
        async with Assistant(collection, "Ann") as namesake:
            await namesake.create("Third", "i3")
        assert (await restarted.call("undo"))[0]


async def test_a_repeated_write_that_was_turned_round_says_so_and_how_to_turn_it_back(pibe):
    preview = (await pibe.change(create("A", ["i1"]))).facts["preview"]
    await pibe.call("undo")
    with pytest.raises(PibeError, match="as e2, but is no longer in effect: e3 .*call redo event=e2"):
        await pibe.call("commit", preview=preview)
    await pibe.change({"do": "revert", "event": "e3"})
    assert "already committed" in (await pibe.call("commit", preview=preview)).text
    with pytest.raises(PibeError, match='e4 .* brought it back.*"revert", "event": "e4"'):
        await pibe.call("undo", event="e2")
    await pibe.change({"do": "revert", "to": "e1"})
    with pytest.raises(PibeError, match='no longer in effect: e5 .*"revert", "event": "e5"'):
        await pibe.call("commit", preview=preview)
    await pibe.change({"do": "revert", "event": "e5"})
    assert (await state(pibe)).albums() == {"A": {"i1"}}


@pytest.mark.parametrize("by_first_release", [False, True])
async def test_a_second_replay_adds_only_what_is_new(pibe, template, tmp_path, monkeypatch, by_first_release):
    async def replay(name):
        await pibe.call("export", format="history_jsonl", to=str(tmp_path / name))
        return (await other.replay(tmp_path / name)).facts["head"]

    await pibe.change(create("A", ["i1"]))
    for tool in ("undo", "redo", "undo"):
        await pibe.call(tool)
    async with Pibe.open(shutil.copytree(template / "collection", tmp_path / "other")) as other:
        append = other.collection.timeline.append

        def without_source(kind, author, proposal, **more):
            intent = proposal.intent.model_copy(update={"source": ""})
            return append(kind, author, proposal.model_copy(update={"intent": intent}), **more)

        with monkeypatch.context() as patch:
            if by_first_release:
                patch.setattr(other.collection.timeline, "append", without_source)
            assert await replay("first.jsonl") == "e5"
        source = json.loads((await other.collection.store.row(2)).intent).get("source")
        assert source == (None if by_first_release else (await pibe.collection.store.row(2)).hash)
        assert await replay("same.jsonl") == "e5"
        await pibe.call("redo")
        assert await replay("longer.jsonl") == "e6"
        assert (await state(other)).albums() == {"A": {"i1"}}
