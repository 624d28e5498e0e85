"""A revert takes back only what its events still contribute."""

import pytest

from pibe_mcp.errors import PibeError
from pibe_mcp.service.api import Pibe
from pibe_mcp.service.call import Caller
from tests.service.going_back import revert, session_of
from tests.state import create, move, state

pytestmark = pytest.mark.anyio
SIX = [f"i{number}" for number in range(2, 8)]
REARRANGE = (
    {"do": "rename", "cluster": "A", "name": "Z"},
    {"do": "nest", "cluster": "B", "under": "T"},
    {"do": "dissolve", "cluster": "C"},
)


@pytest.fixture
def bot(own):
    return Pibe(own.collection, Caller("bot", "python", "bot"))


async def take_back(pibe, way, event):
    await (pibe.call("undo") if way == "undo" else pibe.change(revert(**{way: event})))


async def assert_nothing_left(pibe, **what):
    with pytest.raises(PibeError, match="would change nothing"):
        await pibe.change(revert(**what))


@pytest.mark.parametrize("undoer", ["the assistant", "the user"])
async def test_a_change_that_was_undone_brings_back_nothing_that_the_user_removed_since(own, bot, undoer):
    await own.change(create("A", ["i1"]))
    await own.change(move(SIX, "A"), {"do": "tag", "tag": "x", "images": SIX})
    await bot.change(move(SIX, "c0"), {"do": "untag", "tag": "x", "images": SIX})
    await (own if undoer == "the user" else bot).call("undo")
    await own.call("undo")
    await assert_nothing_left(own, session=await session_of(bot))
    await assert_nothing_left(own, event="e4")


@pytest.mark.parametrize(("way", "event"), [("undo", ""), ("event", "e3"), ("to", "e2")])
async def test_what_the_user_did_again_on_purpose_stays(own, bot, way, event):
    await own.change(create("A", ["i1"]), create("B", ["i2"]), create("C", ["i3"]), create("T", []))
    await bot.change(*REARRANGE)
    await take_back(bot, way, event)
    await own.change(*REARRANGE)
    await assert_nothing_left(own, session=await session_of(bot))
    await assert_nothing_left(own, event="e3")
    await bot.change(create("Extra", ["i4"]))
    await own.change(revert(session=await session_of(bot)))
    assert (await state(own)).albums() == {"Z": {"i1"}, "B": {"i2"}, "T": {"i2"}}
    await own.verify(recompute=True)


async def test_a_later_undo_is_a_choice_too(own, bot):
    await own.change(create("A", SIX))
    await bot.call("undo")
    await own.call("redo")
    await own.call("undo")
    await assert_nothing_left(own, session=await session_of(bot))


async def test_an_undo_of_the_users_work_and_a_change_that_was_redone_are_taken_back(own, bot):
    await own.change(create("Mine", SIX))
    for tool in ("undo", "redo", "undo"):
        await bot.call(tool)
    await bot.change(create("Theirs", ["i1"]))
    await own.call("undo")
    await own.call("redo")
    await own.change(revert(session=await session_of(bot)))
    assert (await state(own)).albums() == {"Mine": set(SIX)}


async def test_a_previewed_revert_is_stale_once_its_change_was_undone_and_made_again(own):
    await own.change(create("A", ["i1"]))
    await own.change(REARRANGE[0])
    preview = (await own.call("preview", actions=[revert(event="e3")])).facts["preview"]
    await own.call("undo")
    await own.change(REARRANGE[0])
    with pytest.raises(PibeError, match="is stale"):
        await own.call("commit", preview=preview)


@pytest.mark.parametrize("excluded", [False, True])
async def test_later_choices_stay_when_the_session_took_its_change_back_along_with_other_work(own, bot, excluded):
    red = (await state(own)).in_folder("red")[0]
    one, two, three, four = sorted((await state(own)).in_folder("blue"))[:4]
    await own.change(create("A", [one]), create("B", [two]), create("C", [three]), create("T", []))
    await own.change(move([red], "A"), {"do": "tag", "tag": "x", "images": [red]})
    await bot.change(*REARRANGE, move([red], "c0"), {"do": "untag", "tag": "x", "images": [red]})
    await own.change(create("Mine", [four]))
    await bot.change(revert(to="e3"))
    await own.change(revert(event="e3"), *REARRANGE)
    if excluded:
        await own.scan(exclude=["red/"])
    await own.change(revert(session=await session_of(bot)))
    if excluded:
        await own.scan(forget=["red/"])
    now = await state(own)
    assert now.albums() == {"Z": {one}, "B": {two}, "T": {two}, "Mine": {four}}
    assert not now.images[red]["tags"]
    await own.verify(recompute=True)


async def test_the_summary_of_a_revert_names_the_album_that_it_removes(pibe):
    made = await pibe.change(create("Kept", ["i1"]), create("Gone", ["i2", "i3"]))
    back = await pibe.change({"do": "revert", "event": made.facts["event"], "cluster": "Gone"})
    assert back.facts["summary"].endswith("which moves 2 images; 1 album removed (“Gone”)")
