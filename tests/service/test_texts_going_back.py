"""Captions, descriptions and orders under undo, redo, revert, return and replay."""

import json
import shutil

import pytest

from pibe_mcp.errors import PibeError
from pibe_mcp.service.api import Pibe
from tests.service.going_back import (
    caption,
    client,
    describe,
    dissolve,
    meant,
    paths_of,
    replay_onto,
    revert,
    session_of,
    tag,
)
from tests.state import create, state
from tests.stress.inline import scan_inline

pytestmark = pytest.mark.anyio
ORDERS = {"one": ["i3", "i1", "i2"], "two": ["i2", "i3", "i1"]}


def texts(word):
    order = {"do": "order", "tag": "x", "images": ORDERS[word]}
    return caption("i1", word), describe("A", word), describe("c0", word), order


async def assert_texts(pibe, word):
    now = await meant(pibe)
    expected = ({"i1": word}, {"": word, "A": word}, {"x": ORDERS[word]}) if word else ({}, {}, {})
    assert (now.captions, now.descriptions, now.orders) == expected


@pytest.fixture
async def user(pibe):
    """The texts say "one" from e3 on."""
    user = client(pibe, "user")
    await user.change(create("A", ["i1", "i2"]))
    await user.change(*texts("one"))
    return user


@pytest.fixture
async def other(template, tmp_path):
    async with Pibe.open(shutil.copytree(template / "collection", tmp_path / "other")) as opened:
        yield client(opened, "other")


@pytest.mark.parametrize("way", ["undo", {"event": "e4"}, {"to": "e3"}])
@pytest.mark.parametrize("excluded", [False, True])
async def test_texts_go_back_and_forth(user, way, excluded):
    await user.change(*texts("two"))
    paths = await paths_of(user, "i1") if excluded else []
    await scan_inline(user, exclude=paths)
    await (user.call("undo") if way == "undo" else user.change(revert(**way)))
    await scan_inline(user, forget=paths)
    await assert_texts(user, "one")
    await user.call("redo" if way == "undo" else "undo")
    await assert_texts(user, "two")
    await user.verify(recompute=True)


async def test_a_return_says_that_it_takes_texts_back(user):
    summary = (await user.change(revert(to="e2"))).facts["summary"]
    assert summary.endswith("; 1 caption changed, 2 descriptions removed, 1 order changed")
    await assert_texts(user, None)


@pytest.mark.parametrize("later", [["two"], ["two", "one"]])
async def test_a_revert_keeps_a_later_text_even_if_it_reads_the_same(user, later):
    for word in later:
        await user.change(*texts(word))
    with pytest.raises(PibeError, match="would change nothing. Left as a later change set it"):
        await user.change(revert(event="e3"))
    await assert_texts(user, later[-1])


async def test_a_session_that_wrote_twice_goes_back_to_the_start(user):
    bot = client(user, "bot")
    await bot.change(*texts("two"))
    await bot.change(caption("i1", ""), describe("A", "three"))
    await user.change(revert(session=await session_of(bot)))
    await assert_texts(user, "one")


async def test_a_description_comes_back_with_its_album(user):
    await user.change(dissolve("A"))
    await user.change(revert(event="e4", images=["i1"]))
    await assert_texts(user, "one")


@pytest.mark.parametrize("action", [*texts("two"), revert(event="e3")], ids=lambda action: action["do"])
async def test_a_preview_is_stale_once_its_text_has_changed(user, action):
    preview = (await user.call("preview", actions=[action])).facts["preview"]
    await user.change(*texts("two"))
    with pytest.raises(PibeError, match="stale"):
        await user.call("commit", preview=preview)


async def test_a_preview_is_stale_once_its_image_is_excluded_but_not_after_another_text(user):
    first, second = [await user.call("preview", actions=[caption(image, "new")]) for image in ("i1", "i2")]
    await user.change(caption("i3", "other"))
    await scan_inline(user, exclude=await paths_of(user, "i1"))
    await user.call("commit", preview=second.facts["preview"])
    with pytest.raises(PibeError, match="stale") as refusal:
        await user.call("commit", preview=first.facts["preview"])
    assert "i1" not in str(refusal.value)


async def test_texts_and_their_going_back_are_carried_to_another_collection(user, other, tmp_path):
    await user.change(*texts("two"))
    await replay_onto(other, user, tmp_path)
    await assert_texts(other, "two")
    await user.change(revert(event="e4"))
    await user.change(caption("i1", "three"))
    await user.call("undo")
    await replay_onto(other, user, tmp_path)
    await assert_texts(other, "one")
    await other.verify(recompute=True)


async def test_a_replay_does_not_write_over_the_collections_own_texts(user, other, tmp_path):
    await other.change(caption("i1", "mine"), describe("c0", "mine"))
    report = (await replay_onto(other, user, tmp_path))["report"]
    now = await meant(other)
    assert (now.captions, now.descriptions) == ({"i1": "mine"}, {"": "mine", "A": "one"})
    assert len(report) == 2 and all("has its own" in line for line in report)


async def test_an_export_holds_nothing_of_an_excluded_image(user, other, tmp_path):
    await user.change(caption("i1", "Hidden words"))
    await user.change(revert(event="e3", images=["i1", "i2"]))
    await user.call("undo")
    await scan_inline(user, exclude=(paths := await paths_of(user, "i1")))
    await replay_onto(other, user, tmp_path)
    lines = [json.loads(line) for line in (tmp_path / "history.jsonl").read_text("utf-8").splitlines()]
    steps = [step for line in lines for step in line.get("intent", {}).get("steps", ())]
    assert "Hidden" not in str(lines) and all(1 not in step.get("images", ()) for step in steps)
    await scan_inline(user, forget=paths)
    assert (await meant(other)).orders == {"x": ["i3", "i2"]} and not (await meant(other)).captions


@pytest.mark.parametrize("text", ["\x1b[2J", "x" * 2_001])
async def test_an_edited_file_brings_in_no_text_that_preview_would_refuse(user, other, tmp_path, text):
    with open(path := tmp_path / "history.jsonl", "w", encoding="utf-8") as stream:
        await user.write(stream, format="history_jsonl")
    path.write_text(path.read_text("utf-8").replace('"text": "one"', f'"text": {json.dumps(text)}'), "utf-8")
    await other.replay(path)
    assert not (await meant(other)).captions and (await state(other)).members("A")


def order(*images):
    return {"do": "order", "tag": "x", "images": list(images)}


async def test_a_replay_leaves_the_images_of_an_order_that_is_the_collections_own(user, other, tmp_path):
    await user.change(order("i3", "i4"))
    await user.change(tag("x", ["i6"]))
    await other.change(order("i2", "i1", "i7"))
    await replay_onto(other, user, tmp_path)
    assert (await meant(other)).orders == {"x": ["i2", "i1", "i7"]}


async def test_a_replay_forgets_the_order_of_a_tag_that_was_made_again(user, other, tmp_path):
    await user.change(tag("x", ORDERS["one"], "untag"))
    await user.change(tag("x", ORDERS["one"]))
    await replay_onto(other, user, tmp_path)
    assert (await meant(other)).orders == (await meant(user)).orders == {}


@pytest.mark.parametrize("removal", [revert(event="e2"), dissolve("A")])
async def test_a_preview_says_that_an_albums_description_and_rule_go_with_it(user, removal):
    await user.change({"do": "collect", "cluster": "A", "where": {"camera": "x"}, "all": True})
    notes = " ".join((await user.call("preview", actions=[removal])).facts["notes"])
    assert "stops collecting" in notes and "description" in notes
