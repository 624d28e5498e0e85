"""History by album, by image, by event and by session."""

import json
import re

import pytest
from mcp import Client
from mcp_types import Implementation

from pibe_mcp.errors import PibeError
from pibe_mcp.log import writing
from pibe_mcp.log.events import Author
from pibe_mcp.log.filing import Collect, File, Hold
from pibe_mcp.server.server import build
from tests.service.going_back import (
    caption,
    client,
    describe,
    dissolve,
    meant,
    merge,
    nest,
    paths_of,
    rename,
    revert,
    session_of,
    tag,
)
from tests.state import create, move, refs, state
from tests.stress.inline import scan_inline

pytestmark = pytest.mark.anyio


@pytest.fixture
async def user(pibe):
    """Its albums are made in e2."""
    user = client(pibe, "user")
    await user.change(create("Farm", ["i1", "i2", "i3", "i4"]), create("Trains", ["i40"]), create("Boats", ["i80"]))
    return user


async def told(pibe, **filters):
    """What each event's line says, without the refs of clusters."""
    text = (await pibe.call("history", **filters)).text
    return dict(re.findall(r"^(e\d+) [\d:]+ · (.*)$", re.sub(r" \(c\d+\)", "", text), re.MULTILINE))


async def record(pibe, via, *steps):
    async def plan(run):
        for step in steps:
            await run.perform(step)
        return run.proposal("Filed")

    await writing.record(pibe.collection.timeline, "change", Author(name=via, via=via, session=""), plan)


async def test_a_batch_is_summed_up_and_a_few_actions_are_told(user):
    made = await user.change(*(create(f"A{n}", [f"i{100 + 2 * n}", f"i{101 + 2 * n}"]) for n in range(10)))
    assert made.facts["summary"] == "10 albums made, 20 images filed"
    mixed = await user.change(merge("A0", "A1"), rename("A2", "Z"), tag("x", ["i1"]), caption("i1", "Secret words"))
    assert mixed.facts["summary"] == (
        "1 album removed (“A0”), 1 album renamed (“Z”), 2 images moved to another album (“A1”), 1 image tagged (“x”), "
        "1 caption changed"
    )
    few = await user.change(tag("y", ["i1"]), caption("i1", "More"))
    assert few.facts["summary"] == "Tagged 1 image “y”; Captioned 1 image"
    back = await user.change(revert(event="e5"), *(tag(name, ["i2"]) for name in "abcd"))
    assert re.match(r"Reverted e5 \(.*\); in all, 1 image tagged, 1 image untagged \(“y”\), ", back.facts["summary"])


async def test_an_albums_history_says_what_each_event_did_to_it(user):
    await user.change(move(["i1", "i2", "i3"], "Trains"), move(["i40"], "Boats"), create("Cars", ["i120"]))
    await user.change(move(["i81"], "Boats"))
    await user.change(rename("Trains", "Rail"), describe("Rail", "On tracks"), create("Steam", ["i1"], under="Rail"))
    await user.change(nest("Rail", "Cars"))
    await user.call("undo")
    await user.change({"do": "split", "cluster": "Rail"})
    await user.change(merge("Rail", "Boats"))
    expected = {
        "e9": "removed, −2 to “Boats”; “Steam”: moved under “Boats”",
        "e8": "rearranged inside",
        "e7": "undo of e6: moved to the top",
        "e6": "moved under “Cars” · undone by e7",
        "e5": "renamed from “Trains” to “Rail”, −1 to “Steam”; “Steam”: made under “Rail”, +1 from “Trains”; "
        "description “On tracks”",
        "e3": "+3 from “Farm”, −1 to “Boats”",
        "e2": "made, +1 from no album",
    }
    assert await told(user, cluster="trains") == await told(user, cluster="Rail") == expected
    assert re.match(r"“Rail” \(c\d+\) is gone · 7 events", (await user.call("history", cluster="Rail")).text)


async def test_an_albums_history_has_what_was_confirmed_in_it(user):
    await user.change(create("Barn", ["i1"], under="Farm"))
    await user.change({"do": "confirm", "images": ["i2", "i3", "i40"]})
    await user.change({"do": "confirm", "images": ["i1"]}, move(["i4"], "Boats"))
    await user.change(revert(event="e4", cluster="Farm"))
    lines = await told(user, cluster="Farm", since="e3")
    assert lines.pop("e4").startswith("2 confirmed")
    assert lines == {"e6": "revert of e4: 2 no longer confirmed", "e5": "−1 to “Boats”; “Barn”: 1 confirmed"}
    assert list(await told(user, cluster="Trains")) == ["e4", "e2"]
    assert list(await told(user, cluster="Boats")) == ["e5", "e2"]
    assert "No longer confirmed: i2 i3\n" in (await user.call("history", event="e6")).text
    assert "including its creation" in (await user.call("history", cluster="Farm")).text


async def test_a_preview_says_where_each_image_goes_when_they_part(user):
    await user.change(move(["i1", "i80"], "Trains"))
    text = re.sub(r" \(c\d+\)", "", (await user.call("preview", actions=[revert(event="e3")])).text)
    assert "Moved: 2 images: (to “Farm”) i1; (to “Boats”) i80" in text


async def test_a_preview_of_many_albums_gives_their_sizes_and_shows_those_that_gain(user):
    await user.change(create("Hills", ["i5", "i6"]), create("Lakes", ["i7", "i8"]))
    await user.change(move(["i1", "i5", "i7"], "Trains"), move(["i40"], "Boats"))
    preview = await user.call("preview", actions=[revert(event="e4")])
    text = re.sub(r" \(c\d+\)", "", preview.text)
    assert "“Farm”: 3 → 4 images\n" in text and "−1 to “Lakes”, 3 → 1 image\n" in text
    after = {tile["name"] for tile in preview.facts["tiles"] if tile["section"] == "after"}
    assert after == {"Farm", "Trains", "Boats", "Hills", "Lakes"}


async def test_re_clustering_near_an_album_is_left_out_and_a_new_heading_is_not(user):
    now = await state(user)
    top, other = (now.path(now.leaf[now.in_folder(family)[-1]])[1] for family in ("green", "blue"))
    await user.change(nest("Trains", top))
    await user.change(merge(other, top))
    await scan_inline(user, rebuild=True)
    await user.call("undo")
    await user.change(rename(top, "Greens"))
    assert await told(user, cluster="Trains") == {"e7": "moved under “Greens”", "e2": "made, +1 from no album"}
    assert list(await told(user, cluster="Greens")) == ["e7"]


async def test_an_albums_history_is_paged_and_takes_the_other_filters(user, monkeypatch):
    monkeypatch.setattr("pibe_mcp.service.auditing.history.PAGE", 2)
    for image in ("i1", "i2", "i3"):
        await user.change(move([image], "Trains"))
    assert list(await told(user, cluster="Trains", page=2)) == ["e3", "e2"]
    assert list(await told(user, cluster="Trains", since="e4")) == ["e5"]
    assert list(await told(user, cluster="Trains", image="i2")) == ["e4", "e2"]


async def test_what_was_taken_back_is_marked(user):
    await user.change(move(["i1"], "Trains"), move(["i2"], "Boats"))
    await user.change(move(["i3"], "Boats"))
    await user.change(tag("x", ["i3"]))
    await user.change(revert(event="e3", cluster="Trains"))
    await user.change(revert(event="e5"))
    await user.change(revert(to="e2", images=["i2"]))
    lines = await told(user)
    assert lines["e3"].endswith("partly reverted: “Trains” by e6, some images by e8")
    assert lines["e5"].endswith("reverted by e7") and "reverted" not in lines["e4"]
    await user.call("undo")
    await user.call("undo")
    await user.change(revert(event="e10"))
    events = {event["event"]: event for event in (await user.call("history")).facts["events"]}
    assert not events["e7"]["undone"] and events["e5"]["reverted_by"] == "e11" and events["e8"]["undone_by"] == "e9"


async def test_an_images_history_speaks_of_albums(user):
    await user.change(move(["i1"], "Trains"), caption("i1", "A red one"), {"do": "order", "tag": "x", "images": ["i1"]})
    await user.change(rename("Trains", "Rail"), rename("Farm", "Fields"))
    await user.change(move(["i5"], "Rail"))
    await user.change(revert(event="e3", images=["i1"]))
    lines = await told(user, image="i1")
    assert (
        lines["e6"]
        == "revert of e3: moved on purpose, from “Rail” to “Fields”; lost the tag “x”; its caption was removed"
    )
    assert lines["e3"].startswith("moved on purpose, from “Farm” to “Trains”; given its place in the order of “x”; ")
    assert "captioned “A red one”" in lines["e3"] and lines["e1"] == "scanned in"
    assert not re.search(r"\bc\d+", " ".join(lines.values()))
    assert await told(user, image="i40") == {
        "e4": "its album was named “Rail”",
        "e2": "moved on purpose, from no album to “Trains”",
        "e1": "scanned in",
    }


async def test_an_images_history_says_which_sort_or_rule_placed_it_and_how_surely(user):
    trains = int((await state(user)).named("Trains")[1:])
    await record(user, "python", File(to=trains, images=[51, 50], sureness=[99, 80]), Hold(to=trains, images=[52]))
    await record(user, "python", Collect(cluster=trains, learns=True))
    await record(user, "rule", File(to=trains, images=[53], sureness=[97]), File(to=trains, images=[54]))
    first = [(await user.call("history", image=f"i{image}")).text.splitlines()[0] for image in (50, 53, 54)]
    assert first[0].endswith("was e3, by a sort of python, 80% sure.")
    assert first[1].endswith(f"was e5, by the rule of “Trains” (c{trains}), 97% sure.")
    assert first[2].endswith(f"was e5, by the rule of “Trains” (c{trains}).")
    assert (await told(user, image="i52"))["e3"] == "left to review, as it may belong in “Trains”"
    assert (await told(user, cluster="Trains"))["e4"] == "set to collect"


async def test_images_are_said_to_be_left_to_review_only_if_they_wait(user):
    trains, boats = [int((await state(user)).named(name)[1:]) for name in ("Trains", "Boats")]
    await record(user, "python", Hold(to=trains, images=[51, 52]), Hold(to=boats, images=[53, 54]))
    await user.change(move(["i51", "i52"], "Trains"), move(["i53"], "Boats"))
    session = await session_of(user)
    preview = await user.call("preview", actions=[revert(session=session, cluster="Trains")])
    assert "left to review" not in preview.text
    await user.call("commit", preview=preview.facts["preview"])
    assert refs(await user.call("search", order="unsure")) == ["i54"]
    assert "to review" not in (await user.call("history", event="e5")).text
    assert "to review" not in (await told(user, image="i51"))["e5"]

    # This one does wait again, since its album stays.
    assert "1 image left to review" in (await user.change(revert(event="e4", images=["i53"]))).facts["summary"]
    assert "Left to review: i53" in (await user.call("history", event="e6")).text
    assert "it may belong in “Boats”" in (await told(user, image="i53"))["e6"]


async def test_what_stays_of_an_event_leaves_out_the_images_that_wait_no_longer(user):
    trains, boats = [int((await state(user)).named(name)[1:]) for name in ("Trains", "Boats")]
    await record(user, "python", File(to=trains, images=[50]), Hold(to=boats, images=[52, 53, 54]))
    await user.change(move(["i53"], "Boats"))
    preview = await user.call("preview", actions=[revert(event="e3", cluster="Trains")])
    assert "stays in effect: 2 images left to review." in preview.text


async def test_one_event_opens_in_full_a_page_at_a_time(user, monkeypatch):
    many = [f"i{image}" for image in range(100, 150)]
    await user.change(create("Cars", many), move(["i1"], "Boats"), tag("x", ["i1", "i2"]), caption("i2", "Two"))
    whole = await user.call("history", event="e3")
    text = re.sub(r" \(c\d+\)", "", whole.text)
    assert f"Moved from no album to “Cars”: {' '.join(many)}\n" in text and "Tagged “x”: i1 i2\n" in text
    assert "“Boats”: +1 from “Farm”\n" in text and "i2: caption “Two”\n" in text
    narrowed = (await user.call("history", event="e3", cluster="Boats")).facts
    assert [group["images"] for group in narrowed["groups"]] == [["i1"], ["i1"]] and len(narrowed["albums"]) == 1
    monkeypatch.setattr("pibe_mcp.service.viewing.rows.ROWS", 3)
    pages = [(await user.call("history", event="e3", page=page)).facts for page in range(1, 5)]
    assert pages[0]["pages"] == 4
    for rows in ("albums", "texts", "groups"):
        assert [row for page in pages for row in page[rows]] == whole.facts[rows]
    assert "Scanned in: i1 i2 " in (await user.call("history", event="e1")).text
    for arguments, words in [({"page": 5}, "no page 5"), ({"since": "e1"}, "Drop `since`"), ({"event": "e0"}, "empty")]:
        with pytest.raises(PibeError, match=words):
            await user.call("history", **{"event": "e3"} | arguments)


async def test_sessions_are_listed_with_what_each_changed(user):
    bot = client(user, "bot")
    await bot.change(create("Cars", ["i120", "i121"]))
    await user.change(move(["i81"], "Boats"))
    await bot.change(move(["i1"], "Trains"))
    await bot.change(tag("x", ["i1"]))
    await bot.call("undo")
    theirs, mine = (await user.call("history", sessions=True)).facts["sessions"]
    assert (theirs["session"], theirs["who"], theirs["events"]) == (await session_of(bot), "bot", 4)
    assert theirs["tally"] == "1 album made (“Cars”), 2 images filed, 1 image moved to another album (“Trains”)"
    assert (theirs["taken_back"], mine["is_callers"], mine["first"], mine["last"]) == (1, True, "e2", "e4")
    assert (await user.call("history", sessions=True, cluster="Boats")).facts["total"] == 1


async def test_a_diff_takes_an_album_and_tells_of_texts(user):
    await user.change(caption("i1", "One"), describe("Farm", "Old"))
    order = {"do": "order", "tag": "x", "images": ["i2", "i1"]}
    await user.change(move(["i1"], "Trains"), move(["i2"], "Boats"), caption("i1", "Uno"), describe("Farm", ""), order)
    await user.change(describe("c0", "Lions go in Safari"), caption("i2", "Two"), dissolve("Trains"))
    text = re.sub(r" \(c\d+\)", "", (await user.call("history", diff=["e3", "e5"])).text)
    for words in ("standing note “Lions go in Safari”", "“Farm”: description removed, was “Old”", "ordered i2, i1"):
        assert words in text
    diff = await user.call("history", diff=["e3", "e4"], cluster="Trains")
    assert (diff.facts["changed_album"], diff.facts["tags_added"], refs(diff, "moved")) == (1, {"x": 1}, ["i1"])
    assert "+1 from “Farm”" in diff.text and "Texts and rules: i1: caption “Uno”, was “One”\n" in diff.text
    with pytest.raises(PibeError, match="was not there"):
        await user.call("history", diff=["e1", "e5"], cluster="Trains")


async def test_nothing_of_an_excluded_image_shows(user):
    await user.change(move(["i177"], "Trains"))
    await user.change(caption("i177", "Hidden words"), {"do": "order", "tag": "x", "images": ["i1", "i177"]})
    await user.change(caption("i177", "Hidden too"))
    await scan_inline(user, exclude=await paths_of(user, "i177"))
    asked = [{}, {"cluster": "Trains"}, {"sessions": True}, {"image": "i1"}, {"diff": ["e2", "e5"]}]
    asked += [{"diff": ["e5", "e1"], "cluster": "Trains"}, *({"event": f"e{event}"} for event in range(1, 7))]
    replies = [await user.call("history", **arguments) for arguments in asked]
    replies.append(await user.call("preview", actions=[revert(event="e4")]))
    for reply in replies:
        assert not re.search("i177|Hidden", reply.text + json.dumps(reply.facts)), reply.text
    assert list(await told(user, cluster="Trains")) == ["e2"]


async def test_a_new_assistant_takes_back_what_it_did_to_one_album_in_three_calls(user):
    info = Implementation(name="assistant", version="1")

    async def call(assistant, tool, **arguments):
        reply = await assistant.call_tool(tool, arguments)
        assert not reply.is_error, reply.content[0].text
        return reply.content[0].text

    async with Client(build(user.collection), client_info=info) as earlier:
        for number, actions in enumerate([[move(["i1"], "Trains"), move(["i2"], "Boats")], [rename("Trains", "Rail")]]):
            await call(earlier, "preview", actions=actions)
            await call(earlier, "commit", preview=f"p{number + 2}")
    await user.change(move(["i41"], "Rail"))
    async with Client(build(user.collection), client_info=info) as new:
        action = re.search(r"Next: preview (\{.*?\})", await call(new, "history", cluster="trains"))[1]
        preview = re.search(r"commit preview=(p\d+)", await call(new, "preview", actions=[json.loads(action)]))[1]
        await call(new, "commit", preview=preview)
    assert (await meant(user)).albums == {"Farm": {"i1", "i3", "i4"}, "Trains": {"i40", "i41"}, "Boats": {"i2", "i80"}}
