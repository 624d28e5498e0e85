import io
from itertools import combinations

import pytest
from PIL import Image

from pibe_mcp.errors import PibeError
from pibe_mcp.service.showing import recall
from tests import samples
from tests.state import create, refs, state

pytestmark = pytest.mark.anyio


@pytest.mark.parametrize("limit", [1, 2, 7, 13, 48, 100])
async def test_a_sheet_keeps_to_its_size_and_its_tiles_never_overlap(pibe, limit):
    reply = await pibe.call("browse", subtree=True, limit=limit)
    width, height = Image.open(io.BytesIO(reply.jpeg)).size
    boxes = [tile["box"] for tile in reply.facts["tiles"]]
    assert len(boxes) == limit and max(width, height) <= 1_568 and width * height <= 1_150_000
    assert all(x >= 0 and y >= 0 and x + w <= width and y + h <= height for x, y, w, h in boxes)
    for (x, y, w, h), (u, v, a, d) in combinations(boxes, 2):
        assert x + w <= u or u + a <= x or y + h <= v or v + d <= y
    assert all(f"\n{ref} " in reply.text for ref in refs(reply))


async def test_each_tile_shows_its_own_picture(pibe):
    now, reply = await state(pibe), await pibe.call("search", order="spread", limit=12)
    sheet = Image.open(io.BytesIO(reply.jpeg)).convert("HSV")
    for tile in reply.facts["tiles"]:
        x, y, w, h = tile["box"]
        original = Image.open(now.images[tile["ref"]]["paths"][0]).convert("HSV")
        assert abs(sheet.getpixel((x + w // 2, y + h // 2 + 12))[0] - original.getpixel((48, 36))[0]) < 15


async def test_vertical_and_subtree_browsing(pibe):
    now = await state(pibe)
    root = await pibe.call("browse")
    assert {t["ref"]: (t["image"], t["count"]) for t in root.facts["tiles"]} == {
        ref: (now.clusters[ref]["representative"], now.clusters[ref]["count"]) for ref in now.children("c0")
    }
    assert refs(await pibe.call("browse", subtree=True, limit=1)) == [now.clusters["c0"]["representative"]]
    pages = [refs(await pibe.call("browse", subtree=True, limit=50, page=page)) for page in (1, 2, 3, 4)]
    assert sorted(ref for page in pages for ref in page) == sorted(now.images)


async def test_a_horizontal_step_starts_with_the_nearest_tile_and_can_be_repeated(pibe):
    now, root = await state(pibe), await pibe.call("browse")
    tile = next(tile for tile in root.facts["tiles"] if now.children(tile["ref"]))
    x, y, w, h = tile["box"]
    step = await pibe.call("browse", sheet=root.facts["sheet"], point=[x + w / 2, y + h / 2], limit=9)
    assert len(refs(step)) == 9 and set(now.children(tile["ref"])) <= set(refs(step))
    near = now.children(tile["ref"])[:2]
    again = await pibe.call("browse", sheet=step.facts["sheet"], between=near, limit=60)
    assert now.members(near[0]) | now.members(near[1]) <= set(refs(again))
    with pytest.raises(PibeError, match="off s1"):
        await pibe.call("browse", sheet="s1", point=[5_000, 1])


async def test_search_learns_from_marks_and_a_sheet_stands_for_its_ranking(pibe):
    now = await state(pibe)
    reds, pinks = now.in_folder("red"), now.in_folder("pink")
    found = await pibe.call("search", like=reds[:3], unlike=pinks[:3], limit=10)
    sheet = found.facts["sheet"]
    assert set(refs(found)) <= set(reds)
    assert set(refs(await pibe.call("search", like=reds[:3], exclude=[sheet]))).isdisjoint(refs(found))
    stretch = await pibe.call("search", sheet=sheet, start=11, limit=20)
    preview = await pibe.call("preview", actions=[create("Reds", [sheet], top=30, **{"except": reds[:1]})])
    assert refs(preview, "above the cut") == refs(stretch)[-9:]
    assert len(refs(preview, "below the cut")) == 9
    await pibe.call("commit", preview=preview.facts["preview"])
    assert (await state(pibe)).members("Reds") == {*refs(found), *refs(stretch)} - {reds[0]}


async def test_an_album_as_the_example_suggests_what_else_belongs_and_outliers_finds_misfits(pibe):
    now = await state(pibe)
    reds, stray = now.in_folder("red"), now.in_folder("cyan")[0]
    await pibe.change(create("Reds", [*reds[3:], stray]))
    assert set(refs(await pibe.call("search", like=["Reds"], limit=3))) == set(reds[:3])
    assert refs(await pibe.call("search", within="Reds", order="outliers"))[0] == stray
    await pibe.change(create("Greens", [*now.in_folder("green"), other := now.in_folder("pink")[0]]))
    assert set(refs(await pibe.call("search", order="outliers", where={"in_album": True}, limit=2))) == {stray, other}
    first = await pibe.call("search", order="outliers", where={"in_album": True}, limit=2)
    for reply in (first, await pibe.call("search", sheet=first.facts["sheet"], start=3, limit=2)):
        drawn, _ = recall(pibe.collection.trail, reply.facts["sheet"])
        assert {tile.album for tile in drawn.tiles} == {"Reds", "Greens"}
    spread = set(refs(await pibe.call("search", order="spread", limit=12)))
    assert all(spread & set(now.in_folder(family)) for family in samples.FAMILIES)


async def test_browsing_a_searchs_sheet_prunes_the_tree_to_its_hits(pibe):
    now = await state(pibe)
    found = await pibe.call("search", like=now.in_folder("blue")[:5], limit=30)
    pruned = await pibe.call("browse", sheet=found.facts["sheet"])
    assert sum(tile["count"] for tile in pruned.facts["tiles"]) == (found.facts["cut"] or 30)
    assert now.members(found.facts["clusters"][0]["ref"]) <= set(now.in_folder("blue"))


async def test_a_file_that_is_not_scanned_yet_can_be_an_example(own, photos):
    example = samples.save(photos / "new.jpg", samples.picture(999, "green"))
    assert set(refs(await own.call("search", like=[str(example)], limit=3))) <= set(
        (await state(own)).in_folder("green")
    )


async def test_where_filters_by_every_field_and_coordinates_need_asking_for(own, photos):
    samples.save(
        photos / "Trips" / "Rome" / "Forum.JPG",
        samples.picture(900),
        taken="2019-07-31T23:59:00",
        camera="Zed 5",
        gps=(42, 12),
    )
    samples.save(photos / "undated.jpg", samples.picture(901))
    (photos / "Trips" / "Rome" / "Forum.xmp").write_text(samples.SIDECAR)
    await own.scan()
    now = await state(own)
    (forum,) = now.in_folder("Rome")
    await own.change({"do": "tag", "tag": "mine", "where": {"file": "forum"}})
    for where in (
        {"until": "2019-07"},
        {"since": "2019/7/31", "until": "2020"},
        {"folder": "trips/rome"},
        {"folder": str(photos / "Trips")},
        {"file": "f*.jpg"},
        {"camera": "zed"},
        {"tag": "ruins"},
        {"tag": "MINE"},
        {"rating": 3},
        {"near": [42.1, 12, 12]},
    ):
        assert refs(await own.call("browse", subtree=True, where=where)) == [forum], where
    for where in ({"near": [42.1, 12, 11]}, {"folder": "Trip"}, {"file": "' OR 1 --"}):
        assert refs(await own.call("browse", where=where)) == []
    assert now.images[now.at(photos / "undated.jpg")]["taken"] is None
    plain = await own.call("look", images=[forum])
    assert "42.0" not in plain.text + str(plain.facts) and b"Exif" not in plain.jpeg
    assert "at 42.00000, 12.00000" in (await own.call("look", images=[forum], coordinates=True)).text


async def test_a_filtered_sheet_stands_only_for_what_matched(pibe):
    sheet = await pibe.call("browse", where={"file": "0000"})
    await pibe.change(create("First ten", [sheet.facts["sheet"]]))
    assert len((await state(pibe)).members("First ten")) == 10


async def test_duplicates_marks_the_best_of_each_kind_and_says_why(own, photos):
    original = samples.picture(500, size=(640, 480))
    large = samples.save(photos / "large.jpg", original)
    samples.save(photos / "a small one.jpg", original.resize((320, 240)), quality=60)
    (photos / "00000 (copy).jpg").write_bytes((photos / "red" / "00000.jpg").read_bytes())
    await own.scan()
    groups = {group["kind"]: group for group in (await own.call("duplicates")).facts["groups"]}
    assert set(groups) == {"exact", "resized"}
    assert groups["exact"]["paths"] == [str(photos / "red" / "00000.jpg"), str(photos / "00000 (copy).jpg")]
    assert (groups["resized"]["paths"][0], groups["resized"]["reason"]) == (str(large), "most pixels")


async def test_new_photos_and_album_members_can_be_selected(own, photos):
    await own.change(create("Album", ["i1", "i2"]))
    samples.library(photos, 3, first=100)
    assert '{"added_after": "e2"}' in (await own.scan()).text
    assert set(refs(await own.call("search", like=["Album"], where={"added_after": "e2"}))) == {"i37", "i38", "i39"}
    assert len(refs(await own.call("browse", subtree=True, where={"in_album": False}))) == 37
    assert (await own.write(io.StringIO(), format="csv", where={"in_album": True})).facts["count"] == 2


async def test_a_preview_shows_every_cut_and_a_skim_spans_the_ranking(pibe):
    sheets = [await pibe.call("search", like=[image], skim=True, limit=10) for image in ("i1", "i100")]
    assert [sheets[0].facts["tiles"][place]["note"] for place in (0, -1)] == ["#1", "#180"]
    actions = [create(name, [sheet.facts["sheet"]], top=5) for name, sheet in zip(("One", "Two"), sheets, strict=True)]
    preview = await pibe.call("preview", actions=actions)
    assert len(refs(preview, "above the cut")) == len(refs(preview, "below the cut")) == 8
    assert "The cut for “Two”, after #5" in preview.text
