"""The first release let two albums or tags differ only in a kind of space. Collections that have them keep working."""

import pytest

from pibe_mcp.errors import PibeError
from pibe_mcp.log import steps, writing
from pibe_mcp.log.events import Author
from pibe_mcp.service.api import Pibe
from pibe_mcp.tree.albums import caseless
from tests.state import create, move, state

pytestmark = pytest.mark.anyio
PLAIN, NO_BREAK, THIN = "Family 1", "Family\xa01", "Family\u20091"


@pytest.fixture
async def both(own):
    async def plan(run):
        run.draft.fold = caseless
        for name, image in ((PLAIN, 1), (NO_BREAK, 2)):
            await run.perform(steps.Create(name=name, images=[image], to=0))
            await run.perform(steps.AddTag(name=name, images=[image, 3]))
        return run.proposal("Made look-alikes")

    await writing.record(own.collection.timeline, "change", Author(name="old", via="python", session="s"), plan)
    return own


async def test_they_recompute_and_replay_elsewhere(both, photos, tmp_path):
    await both.verify(recompute=True)
    await both.call("export", format="history_jsonl", to=str(tmp_path / "history.jsonl"))
    async with Pibe.open(tmp_path / "other") as other:
        await other.scan(photos, descriptor="color")
        await other.replay(tmp_path / "history.jsonl")
        assert (await state(other)).albums().keys() == {PLAIN, NO_BREAK}


@pytest.mark.parametrize(("meant", "other"), [(PLAIN, NO_BREAK), (NO_BREAK, PLAIN)])
async def test_each_tag_is_removed_by_its_own_spelling_and_undo_brings_it_back(both, meant, other):
    before = await state(both)
    await both.change({"do": "untag", "tag": meant, "images": ["c0"]})
    assert (await state(both)).images["i3"]["tags"] == [other]
    await both.call("undo")
    assert (await state(both)).digest == before.digest


async def test_each_album_is_found_by_its_own_spelling_and_no_third_is_made(both):
    await both.change(move(["i4"], NO_BREAK), move(["i5"], PLAIN.lower()))
    assert (await state(both)).albums() == {PLAIN: {"i1", "i5"}, NO_BREAK: {"i2", "i4"}}
    with pytest.raises(PibeError, match="already exists") as refusal:
        await both.change(create("Other", ["i6"]), create(THIN, ["i7"]))
    assert refusal.value.code == "exists" and refusal.value.hint.startswith("Add to it")
