"""Albums that take new photos by themselves."""

from dataclasses import asdict

import pytest

from pibe_mcp.errors import PibeError
from pibe_mcp.service.api import Pibe
from tests import samples
from tests.models import Pixels, registered
from tests.state import create, move, refs, state
from tests.stress.inline import scan_inline

pytestmark = pytest.mark.anyio


def collect(album, **fields):
    return {"do": "collect", "cluster": album, **fields}


async def arrive(pibe, photos, *families, folder="inbox", first=100, **details):
    """Scans one new picture of each family, and returns their refs."""
    paths = [
        samples.save(photos / folder / f"{first + n}.jpg", samples.picture(first + n, family), **details)
        for n, family in enumerate(families)
    ]
    await scan_inline(pibe)
    now = await state(pibe)
    return [now.at(path) for path in paths]


async def members(pibe, album):
    return (await state(pibe)).members(album)


@pytest.fixture
async def red(own):
    images = (await state(own)).in_folder("red")
    await own.change(create("Red", images))
    await own.change(collect("Red"))
    return set(images)


async def test_the_sure_are_filed_as_the_rules_own_event_which_undo_passes_by(own, photos, red):
    new, other, second = await arrive(own, photos, "red", "blue", "red")
    assert await members(own, "Red") == red | {new, second}
    status = await own.call("status")
    assert "2 filed, 0 unsure" in status.text and "“Red” (c" in status.text and status.facts["undo"] == "e3"
    event = (await own.call("history")).facts["events"][0]
    assert (event["via"], event["who"]) == ("rule", "the rule of “Red”") and "look like its own" in event["reason"]
    assert "the rule of “Red”" in (story := (await own.call("history", image=new)).text) and "% sure" in story
    assert "Nobody chose" in (await own.call("history", image=other)).text
    with pytest.raises(PibeError, match="rule.*revert"):
        await own.call("undo", event=event["event"])
    assert (await own.call("undo")).facts["target"] == "e3"
    await arrive(own, photos, "red", first=200)
    assert await members(own, "Red") == red | {new, second}
    await own.call("redo")
    (last,) = await arrive(own, photos, "red", first=300)
    assert await members(own, "Red") == red | {new, second, last}
    await own.verify(recompute=True)


async def test_what_the_user_took_out_or_reverted_never_goes_back(own, photos, red):
    taken, reverted = await arrive(own, photos, "red", "red")
    event = (await own.call("status")).facts["collecting"]["collected"][0]["event"]
    await own.change(move([taken], "c0"))
    await own.change({"do": "revert", "event": event})
    assert "filed" not in (await own.call("status")).text
    await scan_inline(own, rebuild=True)
    (last,) = await arrive(own, photos, "red", first=200)
    assert await members(own, "Red") == red | {last} and reverted not in red


async def test_a_scan_that_is_killed_after_the_rules_event_does_not_judge_again(own, photos, red):
    before = own.collection.catalog.scan_state.load()
    (new,) = await arrive(own, photos, "red")
    await own.change({"do": "revert", "event": (await own.call("status")).facts["head"]})
    own.collection.catalog.scan_state.update(**{k: v for k, v in asdict(before).items() if "collected" in k})
    await scan_inline(own)
    assert new not in await members(own, "Red")


async def test_photos_that_were_there_before_the_rule_stay(own, photos):
    images = (await state(own)).in_folder("red")
    await own.change(create("Red", images[:5]), collect("Red"))
    own.collection.catalog.scan_state.update(collected_up_to=0)
    await scan_inline(own)
    assert await members(own, "Red") == set(images[:5])


async def test_a_condition_decides_alone_or_together_with_the_look(own, photos):
    now = await state(own)
    await own.change(
        create("Red", now.in_folder("red")), create("Scans", []), create("Green", [], where={"folder": "green"})
    )
    rules = [collect("Red", where={"camera": "X1"}), collect("Scans", where={"folder": "scans"})]
    await own.change(*rules, collect("Green", where={"folder": "green"}))
    assert [rule["learns"] for rule in (await own.call("status")).facts["collecting"]["rules"]] == [True, False, False]
    both, _ = await arrive(own, photos, "red", "blue", camera="X1")
    await arrive(own, photos, "red", first=200)
    scanned = await arrive(own, photos, "pink", "cyan", folder="scans", first=300)
    (by_folder,) = await arrive(own, photos, "yellow", folder="green", first=400)
    made = (await state(own)).albums()
    assert (made["Red"], made["Scans"]) == ({*now.in_folder("red"), both}, set(scanned)) and by_folder in made["Green"]
    await own.change(collect("Red", where={"camera": "X1"}, all=True), collect("Scans", off=True))
    (any_look,) = await arrive(own, photos, "blue", folder="scans", camera="X1", first=500)
    assert any_look in await members(own, "Red")


async def test_a_photo_that_two_albums_claim_waits_for_review_unless_one_is_inside_the_other(own, photos, red):
    await own.change(create("Inbox", []), collect("Inbox", where={"folder": "inbox"}))
    torn, plain = await arrive(own, photos, "red", "blue")
    assert "1 filed, 1 unsure" in (await own.call("status")).text and await members(own, "Inbox") == {plain}
    sheet = await own.call("search", order="unsure")
    assert refs(sheet) == [torn]
    await own.change(
        {"do": "move_image", "images": [sheet.facts["sheet"]]}, {"do": "nest", "cluster": "Red", "under": "Inbox"}
    )
    (inner,) = await arrive(own, photos, "red", first=200)
    assert inner in await members(own, "Red") and not (await own.call("status")).facts["collecting"]["waiting"]


async def test_the_scan_tool_reports_each_catch_once(own, photos, red):
    await own.call("scan")
    samples.save(photos / "new.jpg", samples.picture(100, "red"))
    assert "1 filed, 0 unsure" in (await own.call("scan")).text
    assert "filed" not in (await own.call("scan")).text


async def test_undoing_the_album_takes_what_only_its_rule_put_there(own, photos):
    await own.change(create("Red", (await state(own)).in_folder("red")), collect("Red"))
    (new,) = await arrive(own, photos, "red")
    await own.call("undo")
    assert not (await state(own)).albums()
    await own.call("redo")
    assert new in await members(own, "Red")
    await own.verify(recompute=True)


async def test_a_rule_ends_with_its_album_and_comes_back_with_it(own, photos, red):
    preview = await own.call("preview", actions=[{"do": "dissolve", "cluster": "Red"}])
    assert "stops collecting" in preview.text
    await own.call("commit", preview=preview.facts["preview"])
    (missed,) = await arrive(own, photos, "red")
    await own.call("undo")
    (new,) = await arrive(own, photos, "red", first=200)
    assert await members(own, "Red") == red | {new} and missed not in red


async def test_an_excluded_catch_is_not_counted_and_returns_to_its_album(own, photos, red):
    (new,) = await arrive(own, photos, "red", folder="private")
    (photos / "private" / ".pibeignore").write_text("*")
    assert not (await own.call("status")).facts["collecting"]["filed"]
    await scan_inline(own)
    (photos / "private" / ".pibeignore").unlink()
    found = (await scan_inline(own)).facts["found"]
    assert await members(own, "Red") == red | {new} and (found["new"], found["back"]) == (0, 1)


async def test_a_rule_waits_for_the_model_and_is_carried_to_another_collection(own, photos, red, tmp_path):
    with open(tmp_path / "history.jsonl", "w") as file:
        await own.write(file, format="history_jsonl")
    model = Pixels()
    model.prepare, model.is_fetched = lambda *_: _unavailable(), False
    with registered(model):
        async with Pibe.open(tmp_path / "other") as other:
            await other.scan(photos)
            await other.replay(tmp_path / "history.jsonl")
            (new,) = await arrive(other, photos, "red")
            assert new not in await members(other, "Red")
            model.prepare, model.is_fetched = lambda *_: None, True
            await other.scan()
            assert new in await members(other, "Red")


def _unavailable():
    raise PibeError("There is no network.", "Try later.", "no_model")


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (collect("Two"), "has 2 images of its own, and needs 3"),
        (collect("c0"), "not an album"),
        (collect("Two", all=True), "Give a `where`"),
        (collect("Two", off=True, where={"rating": 3}), "Drop `where`"),
        (collect("Two", where={"added_after": "e1"}), "only new photos anyway"),
        (collect("Two", where={"since": "soon"}), "not a date"),
        (collect("Two", off=True), "would change nothing"),
    ],
)
async def test_a_rule_that_could_not_work_is_refused(pibe, action, message):
    await pibe.change(create("Two", ["i1", "i2"]))
    with pytest.raises(PibeError, match=message):
        await pibe.call("preview", actions=[action])


async def test_undoing_a_rebuild_keeps_what_a_rule_filed_since(own, photos, red):
    await scan_inline(own, rebuild=True)
    (new,) = await arrive(own, photos, "red")
    for turn in ("undo", "redo"):
        await own.call(turn)
        assert await members(own, "Red") == red | {new}
    await own.verify(recompute=True)


async def test_an_undo_after_a_rules_event_is_carried_to_another_collection(own, photos, red, tmp_path):
    await own.change(create("Undone", (await state(own)).in_folder("blue")))
    await arrive(own, photos, "red")
    await own.call("undo")
    with open(tmp_path / "history.jsonl", "w") as file:
        await own.write(file, format="history_jsonl")
    async with Pibe.open(tmp_path / "other") as other:
        await scan_inline(other, [photos], descriptor="color")
        assert not (await other.replay(tmp_path / "history.jsonl")).facts["report"]
        assert {name: len(images) for name, images in (await state(other)).albums().items()} == {"Red": 7}


async def test_a_sort_fills_an_album_with_a_condition_and_keeps_out_what_was_reverted(own, photos):
    images = (await state(own)).in_folder("red")
    await own.change(create("Red", images[:4]), collect("Red", where={"folder": "inbox"}, all=True))
    await arrive(own, photos, "red")
    await own.change({"do": "revert", "event": (await own.call("status")).facts["head"]})
    await own.change({"do": "sort", "images": ["c0"], "where": {"folder": "red"}, "all": True})
    with pytest.raises(PibeError, match="would change nothing"):
        await own.change({"do": "sort", "where": {"folder": "inbox"}, "all": True})
    assert await members(own, "Red") == set(images)
