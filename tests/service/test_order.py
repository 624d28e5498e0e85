"""A tag's order, and browsing by date."""

import pytest

from pibe_mcp.errors import PibeError
from pibe_mcp.service.page import answer
from tests import samples
from tests.service.going_back import revert
from tests.state import create, refs, state
from tests.stress.inline import scan_inline

pytestmark = pytest.mark.anyio
TWELVE = [f"i{number}" for number in (30, 2, 17, 9, 36, 1, 22, 13, 5, 28, 11, 20)]


def order(images, tag="Calendar"):
    return {"do": "order", "tag": tag, "images": list(images)}


def tagging(do, images, tag="Calendar"):
    return {"do": do, "tag": tag, "images": list(images)}


async def calendar(pibe, **arguments):
    return await pibe.call("browse", **{"where": {"tag": "calendar"}} | arguments)


async def event_of(pibe, *actions):
    return (await pibe.change(*actions)).facts["event"]


def places(reply):
    return [tile.get("rank") for tile in reply.facts["tiles"]]


async def test_an_ordered_tag_is_shown_numbered_and_large_and_touches_no_album(pibe):
    await pibe.change(create("Album", TWELVE[:3]))
    before = await state(pibe)
    await pibe.change(order(TWELVE))
    assert (await state(pibe)).leaf == before.leaf
    for arguments in ({}, {"order": "given"}, {"subtree": True}):
        shown = await calendar(pibe, **arguments)
        assert (refs(shown), places(shown), shown.facts["order"]) == (TWELVE, list(range(1, 13)), "given")
    boxes = [tile["box"] for tile in shown.facts["tiles"]]
    assert boxes == sorted(boxes, key=lambda box: (box[1], box[0])) and min(box[2] for box in boxes) > 300
    assert "in the order of “Calendar”" in shown.text and "\ni17 #3 " in shown.text
    assert "“Calendar” (12, ordered)" in (await pibe.call("status")).text
    given = {"ask": "browse", "arguments": {"subtree": True, "where": {"tag": "Calendar"}}}
    assert [tile["ref"] for tile in (await answer(pibe.collection, "the page", "a view", given))["tiles"]] == TWELVE


async def test_a_filter_and_a_page_keep_each_images_number(pibe):
    await pibe.change(order([*TWELVE, "i100"]), create("Album", ["i9", "i30"]))
    assert places(await calendar(pibe, cluster="Album")) == [1, 4]
    last = await calendar(pibe, page=2)
    assert (refs(last), places(last)) == (["i100"], [13])


async def test_an_order_is_previewed_undone_and_seen_in_the_past(pibe):
    await pibe.change(order(TWELVE))
    preview = await pibe.call("preview", actions=[order(TWELVE[:0:-1])])
    assert "Removed the tag “Calendar” from 1 image; Put the 11 images" in preview.text
    assert refs(await calendar(pibe, preview=preview.facts["preview"])) == TWELVE[:0:-1]
    await pibe.call("commit", preview=preview.facts["preview"])
    assert refs(await calendar(pibe, at="e2")) == TWELVE
    await pibe.call("undo")
    assert refs(await calendar(pibe)) == TWELVE
    with pytest.raises(PibeError, match="would change nothing"):
        await pibe.change(order(TWELVE, "CALENDAR"))
    await pibe.verify(recompute=True)


async def test_an_image_that_is_tagged_later_comes_last_and_an_undo_puts_one_back_in_place(pibe):
    await pibe.change(order(["i9", "i5", "i7"]))
    await pibe.change(tagging("tag", ["i1", "i9"]))
    await pibe.change(tagging("untag", ["i5"]))
    assert refs(await calendar(pibe)) == ["i9", "i7", "i1"]
    await pibe.call("undo")
    assert refs(await calendar(pibe)) == ["i9", "i5", "i7", "i1"]
    await pibe.change(tagging("untag", ["i9"]))
    again = await pibe.change(tagging("tag", ["i9"]))
    assert refs(await calendar(pibe)) == ["i5", "i7", "i1", "i9"]
    assert again.facts["summary"] == "Tagged 1 image “Calendar”"


async def test_a_respelt_tag_keeps_its_order_and_one_that_is_made_again_has_none(pibe):
    await pibe.change(order(TWELVE, "calendar"))
    await pibe.change(tagging("untag", TWELVE), tagging("tag", TWELVE, "CALENDAR"))
    shown = await calendar(pibe)
    assert refs(shown) == TWELVE and "“CALENDAR”" in shown.text
    await pibe.change(tagging("untag", TWELVE))
    await pibe.change(tagging("tag", TWELVE[:5]))
    assert "order" not in (await calendar(pibe)).facts
    await pibe.call("undo")
    await pibe.call("undo")
    assert refs(await calendar(pibe)) == TWELVE


async def test_an_excluded_image_leaves_no_gap_and_returns_to_its_place(own, photos):
    now = await state(own)
    red, (first, last, later, *_) = now.in_folder("red")[0], now.in_folder("blue")
    await own.change(order([last, red, first]))
    (photos / ".pibeignore").write_text("red/\n")
    for _ in ("hidden", "erased"):
        shown = await calendar(own)
        assert (refs(shown), places(shown)) == ([last, first], [1, 2])
        await scan_inline(own)
    await own.change(tagging("tag", [later]))
    (photos / ".pibeignore").unlink()
    await scan_inline(own)
    assert refs(await calendar(own)) == [last, red, first, later]


async def test_a_keyword_of_the_same_name_is_no_part_of_the_order(own, photos):
    (photos / "red" / "00000.xmp").write_text(samples.SIDECAR)
    await scan_inline(own)
    await own.change(order(["i2", "i1"], "Ruins"))
    shown = await own.call("browse", where={"tag": "ruins"})
    assert refs(shown) == ["i2", "i1", (await state(own)).at(photos / "red" / "00000.jpg")]
    assert places(shown) == [1, 2, None]


async def test_a_sheet_gives_its_images_as_shown_and_a_cluster_by_date(pibe):
    found = await pibe.call("search", like=["i1"], limit=5)
    now = await state(pibe)
    album = [now.in_folder(family)[0] for family in ("red", "green", "pink")]
    await pibe.change(create("Album", album), order([refs(found)[2], "Album", found.facts["sheet"]]))
    assert album != sorted(album, key=lambda ref: int(ref[1:]))
    assert refs(await calendar(pibe)) == list(dict.fromkeys([refs(found)[2], *album, *refs(found)]))


async def test_an_order_has_a_limit(pibe, monkeypatch):
    monkeypatch.setattr("pibe_mcp.limits.REFS", 179)
    with pytest.raises(PibeError, match="at most 179 images") as refused:
        await pibe.change(order(["c0"]))
    assert refused.value.code == "limit"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"order": "given"}, "needs the tag"),
        ({"order": "given", "where": {"tag": "plain"}}, "“Plain” has no order"),
        ({"order": "given", "where": {"tag": "other"}}, "no tag “other”"),
        ({"order": "date", "between": ["i1"]}, "Drop .*`order`"),
        ({"order": "date", "page": 5}, "the last is 4"),
    ],
)
async def test_an_order_that_cannot_be_shown_is_refused(pibe, arguments, message):
    await pibe.change(tagging("tag", ["i1"], "Plain"))
    with pytest.raises(PibeError, match=message):
        await pibe.call("browse", **arguments)


@pytest.mark.parametrize("few", [0, 5_000])
async def test_any_view_can_be_listed_by_date_with_the_undated_last(own, photos, monkeypatch, few):
    monkeypatch.setattr("pibe_mcp.catalog.dates.FEW", few)
    await own.call("browse", order="date")
    samples.save(photos / "a.jpg", samples.picture(900))
    samples.save(photos / "z.jpg", samples.picture(901), taken="1999-12-31T23:59:00")
    await scan_inline(own)
    now = await state(own)
    expected = sorted(now.images, key=lambda ref: now.images[ref]["taken"] or "undated")

    async def listed(**arguments):
        return refs(await own.call("browse", order="date", **arguments))

    assert [ref for page in (1, 2, 3) for ref in await listed(limit=15, page=page)] == expected
    some = [expected[place] for place in (0, 20, 30, -1)]
    preview = (await own.call("preview", actions=[create("Some", some), order(some[::-1])])).facts["preview"]
    assert await listed(cluster="Some", preview=preview) == some
    await own.call("commit", preview=preview)
    assert await listed(where={"tag": "Calendar"}) == some
    assert await listed(at="e1") == expected[1:-1]
    assert await listed(sheet=(await calendar(own)).facts["sheet"]) == some
    assert await listed(where={"file": "none"}) == []
    text = (await own.call("browse", order="date")).text
    assert "by date, 1 undated last" in text and text.count("2021-01-10") == 1 and f"Undated:\n{some[-1]} " in text
    (photos / ".pibeignore").write_text("z.jpg\n")
    assert await listed() == expected[1:]


async def test_a_search_can_be_listed_by_date(pibe):
    now, found = await state(pibe), await pibe.call("search", like=["i1", "i100"], limit=20)
    hits = await pibe.call("browse", sheet=found.facts["sheet"], subtree=True, limit=100)
    dated = await pibe.call("browse", sheet=found.facts["sheet"], order="date", limit=100)
    assert refs(dated) == sorted(refs(hits), key=lambda ref: now.images[ref]["taken"]) != []


async def test_tagging_more_images_does_not_stand_in_the_way_of_reverting_an_order(pibe):
    await pibe.change(order(["i1", "i2", "i3"]))
    reordered = await pibe.change(order(["i3", "i2", "i1"]))
    for image in ("i9", "i5"):
        await pibe.change(tagging("tag", [image]))
    await pibe.change({"do": "revert", "event": reordered.facts["event"]})
    assert refs(await calendar(pibe)) == ["i1", "i2", "i3", "i9", "i5"]


async def test_amending_a_preview_that_tags_changes_no_other_images_tag(own, photos):
    now = await state(own)
    hidden, (back, gone, stays, later, *_) = now.in_folder("red")[0], now.in_folder("blue")
    await own.change(order([back, hidden, gone, stays]))
    await own.change(tagging("untag", [back, gone]), tagging("tag", [later]))
    (photos / ".pibeignore").write_text("red/\n")
    first = await own.call("preview", actions=[tagging("tag", [back])])
    amended = await own.call("preview", preview=first.facts["preview"], actions=[create("Album", [stays])])
    assert (amended.facts["tagged"], amended.facts["untagged"]) == (1, 0)
    await own.call("commit", preview=amended.facts["preview"])
    assert refs(await calendar(own)) == [stays, later, back]


async def test_reverting_an_order_leaves_a_later_one_whole(pibe):
    first = await pibe.change(order(["i1", "i2", "i3"]), create("Album", ["i9"]))
    await pibe.change(order(["i3", "i4", "i2", "i1"]))
    await pibe.change({"do": "revert", "event": first.facts["event"]})
    assert refs(await calendar(pibe)) == ["i3", "i4", "i2", "i1"]


@pytest.mark.parametrize("meanwhile", [tagging("untag", ["i1"]), tagging("tag", ["i7"])])
async def test_an_order_is_stale_once_its_tag_has_other_images(pibe, meanwhile):
    await pibe.change(tagging("tag", ["i1", "i2"]))
    preview = await pibe.call("preview", actions=[order(["i2", "i1"])])
    await pibe.change(meanwhile)
    with pytest.raises(PibeError, match="is stale"):
        await pibe.call("commit", preview=preview.facts["preview"])


async def test_an_order_is_stale_once_one_of_its_images_was_tagged_anew(pibe):
    await pibe.change(order(["i1", "i2"]))
    preview = await pibe.call("preview", actions=[order(["i2", "i1"])])
    await pibe.change(tagging("untag", ["i2"]))
    await pibe.change(tagging("tag", ["i2"]))
    with pytest.raises(PibeError, match="is stale"):
        await pibe.call("commit", preview=preview.facts["preview"])


@pytest.mark.parametrize("more", [[], ["i5"]])
async def test_an_order_is_reverted_around_an_image_that_was_tagged_anew(pibe, more):
    await pibe.change(order(["i1", "i2", "i3", "i4"]))
    reordered = await event_of(pibe, order(["i4", "i3", "i2", "i1", *more]))
    await pibe.change(tagging("untag", ["i3"]))
    await pibe.change(tagging("tag", ["i3"]))
    await pibe.change(revert(event=reordered))
    assert refs(await calendar(pibe)) == ["i1", "i2", "i4", "i3"]


@pytest.mark.parametrize("scope", [{}, {"images": ["i2", "i3"]}])
async def test_taggings_are_reverted_in_any_order(pibe, scope):
    await pibe.change(order(["i4", "i3", "i2", "i1"]))
    untagged = await event_of(pibe, tagging("untag", ["i3", "i2"]))
    tagged = [await event_of(pibe, tagging("tag", [image])) for image in ("i3", "i2")]
    for event in (*tagged, untagged):
        await pibe.change(revert(event=event, **scope))
    assert refs(await calendar(pibe)) == ["i4", "i3", "i2", "i1"]


async def test_images_follow_as_they_were_tagged_until_the_next_order(pibe):
    await pibe.change(order(["i5", "i4"]))
    await pibe.change(tagging("tag", ["i9"]))
    await pibe.change(tagging("tag", ["i8", "i7"]), tagging("tag", ["i2", "i9"]))
    assert refs(await calendar(pibe)) == ["i5", "i4", "i9", "i7", "i8", "i2"]
    await pibe.change(order(again := ["i2", "i5", "i8", "i9"]))
    assert refs(await calendar(pibe)) == again
    with pytest.raises(PibeError, match="would change nothing"):
        await pibe.change(order(again))
    await pibe.verify(recompute=True)


async def test_an_image_whose_tag_a_revert_leaves_stays_last(pibe):
    await pibe.change(order(["i3", "i2", "i1"]))
    await pibe.change(tagging("untag", ["i3"]))
    tagged = await event_of(pibe, tagging("tag", ["i3", "i9"]), create("Album", ["i3"]))
    await pibe.change(tagging("tag", ["i3", "i8"]))
    for scope in ({"cluster": "Album"}, {}):
        preview = await pibe.call("preview", actions=[revert(event=tagged, **scope)])
        await pibe.call("commit", preview=preview.facts["preview"])
        assert "Left as a later change" not in preview.text
        assert [ref for ref in refs(await calendar(pibe)) if ref != "i9"] == ["i2", "i1", "i3", "i8"]


async def test_an_order_is_said_to_change_only_if_images_change_places(pibe):
    first = await event_of(pibe, order(["i3", "i2", "i1"]))
    await pibe.change(tagging("untag", ["i3"]))
    tagged = (await pibe.call("preview", actions=[tagging("tag", ["i3"])])).facts
    assert [tile["ref"] for tile in tagged["tiles"]] == ["i3"] and not tagged["texts"]
    await pibe.call("commit", preview=tagged["preview"])
    back = (await pibe.call("preview", actions=[revert(to=first, images=["i3"])])).facts
    assert back["summary"].endswith("1 order changed") and back["texts"][0]["images"] == ["i3", "i2", "i1"]
    assert [tile["ref"] for tile in back["tiles"]] == ["i3", "i2", "i1"]
    assert "order" not in (await pibe.call("undo")).facts["summary"]


async def test_an_image_that_is_tagged_anew_comes_last_when_the_action_that_placed_it_is_dropped(pibe):
    await pibe.change(order(["i3", "i2", "i1"]))
    await pibe.change(tagging("untag", ["i3"]))
    first = await pibe.call("preview", actions=[order(["i1", "i3", "i2"]), tagging("tag", ["i3"])])
    amended = await pibe.call("preview", preview=first.facts["preview"], drop=[1])
    assert refs(await calendar(pibe, preview=amended.facts["preview"])) == ["i2", "i1", "i3"]


async def test_an_image_that_an_order_drops_comes_last_when_the_same_change_tags_it_again(pibe):
    await pibe.change(order(["i1", "i2", "i3", "i6"]))
    await pibe.change(order(["i3", "i2", "i1"]), tagging("tag", ["i4"]), tagging("tag", ["i6"]))
    assert refs(await calendar(pibe)) == ["i3", "i2", "i1", "i4", "i6"]


async def test_so_it_does_when_that_order_repeats_the_earlier_one(pibe):
    await pibe.change(order(["i2", "i1"]))
    await pibe.change(tagging("tag", ["i3"]))
    await pibe.change(order(["i2", "i1"]), tagging("tag", ["i4"]), tagging("tag", ["i3"]))
    assert refs(await calendar(pibe)) == ["i2", "i1", "i4", "i3"]


async def test_an_image_that_an_import_tags_anew_comes_last(pibe, tmp_path):
    await pibe.change(order(["i3", "i2", "i1"]))
    await pibe.change(tagging("untag", ["i3"]))
    path = (await state(pibe)).images["i3"]["paths"][0]
    (table := tmp_path / "tags.csv").write_text(f"path,tags\n{path},Calendar\n")
    await pibe.call("commit", preview=(await pibe.import_table(table)).facts["preview"])
    assert refs(await calendar(pibe)) == ["i2", "i1", "i3"]


async def test_tagging_and_untagging_an_image_at_once_changes_nothing(pibe):
    await pibe.change(order(["i3", "i2", "i1"]))
    with pytest.raises(PibeError, match="would change nothing"):
        await pibe.change(tagging("tag", ["i9"]), tagging("untag", ["i9"]))
