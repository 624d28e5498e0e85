"""A preview can be shown again, paged and amended."""

import pytest

from pibe_mcp.errors import PibeError
from tests.service.going_back import session_of
from tests.state import create, move, refs, state

pytestmark = pytest.mark.anyio


async def previewed(pibe, *actions, **arguments):
    return (await pibe.call("preview", actions=list(actions), **arguments)).facts


async def test_actions_are_added_and_dropped_and_the_new_albums_refs_still_work(pibe):
    tag = {"do": "tag", "tag": "sea", "images": ["i9"]}
    first = await previewed(pibe, create("A", ["i1", "i2"]), tag, create("B", ["i3"], under="A"), reason="tidy")
    await previewed(pibe, create("Someone else's", ["i50"]))
    second = await previewed(pibe, move(["i4"], first["created"][1]), preview=first["preview"], drop=[2])
    third = await previewed(pibe, {"do": "rename", "cluster": "B", "name": "C"}, preview=second["preview"])
    await pibe.call("commit", preview=third["preview"])
    now = await state(pibe)
    assert now.albums() == {"A": {"i1", "i2", "i3", "i4"}, "C": {"i3", "i4"}} and not now.images["i9"]["tags"]
    assert "tidy" in (await pibe.call("history")).text
    await pibe.verify(recompute=True)
    with pytest.raises(PibeError, match="is stale"):
        await pibe.call("commit", preview=first["preview"])


async def test_an_action_that_others_need_cannot_be_dropped(pibe):
    first = await previewed(pibe, create("A", ["i1"]), move(["i2"], "A"))
    with pytest.raises(PibeError, match="action 2: It needs “A”.*Drop that action too"):
        await previewed(pibe, preview=first["preview"], drop=[1])
    with pytest.raises(PibeError, match="has no action 3: it has 2"):
        await previewed(pibe, preview=first["preview"], drop=[3])


async def test_only_an_open_and_fresh_preview_is_amended(pibe):
    first = await previewed(pibe, create("A", ["i1"]))
    event = (await pibe.change(create("B", ["i1"]))).facts
    with pytest.raises(PibeError, match="is stale"):
        await previewed(pibe, move(["i2"], "A"), preview=first["preview"])
    with pytest.raises(PibeError, match=f"was committed as {event['event']}"):
        await previewed(pibe, move(["i2"], "B"), preview=event["preview"])
    with pytest.raises(PibeError, match="need `preview`"):
        await previewed(pibe, move(["i2"], "B"), drop=[1])


async def test_notes_stay_with_their_action(pibe):
    await pibe.change(create("Mine", ["i1"]))
    first = await previewed(pibe, create("All", ["c0"]), {"do": "tag", "tag": "sea", "images": ["i9"]})
    assert first["notes"] and (await previewed(pibe, preview=first["preview"]))["notes"] == first["notes"]
    assert (await previewed(pibe, preview=first["preview"], drop=[2]))["notes"] == first["notes"]
    assert not (await previewed(pibe, preview=first["preview"], drop=[1]))["notes"]


async def test_a_sort_is_corrected_before_it_is_committed(pibe):
    now = await state(pibe)
    red, blue = now.in_folder("red"), now.in_folder("blue")
    first = await previewed(pibe, create("Red", red[:4]), create("Blue", blue[:4]), {"do": "sort"})
    second = await previewed(pibe, move([red[9]], "Blue"), preview=first["preview"])
    assert [album["count"] for album in second["sort"]["albums"]] == [29, 31]
    assert red[9] not in [tile["ref"] for tile in second["tiles"]]
    await pibe.call("commit", preview=second["preview"])
    await pibe.verify(recompute=True)


async def test_a_preview_says_all_that_it_changes_and_a_large_one_is_paged(pibe):
    await pibe.change(create("Old", ["i1", "i2"]))
    albums = [create(f"Album {number}", [f"i{number}"]) for number in range(1, 61) if number != 2]
    others = [{"do": "tag", "tag": "sea", "images": ["c0"]}, {"do": "describe", "image": "i99", "text": "A wreck"}]
    first = await pibe.call("preview", actions=[*albums, *others])
    pages = [
        await pibe.call("preview", preview=first.facts["preview"], page=n) for n in range(1, first.facts["pages"] + 1)
    ]
    text = "\n".join(page.text for page in pages)
    assert len(pages) > 2 and pages[0].text.splitlines()[1:] == first.text.splitlines()[1:]
    assert "Tags added: “sea” on 180" in first.text and "i99: caption “A wreck”" in text and "−1 to “Album 1”" in text
    assert sum(len(page.facts["albums"]) for page in pages) == 60
    groups = [group for page in pages for group in page.facts["groups"]]
    assert [sum(len(g["images"]) for g in groups if g["what"] == what) for what in ("moved", "tagged")] == [59, 180]
    with pytest.raises(PibeError, match="There is no page"):
        await pibe.call("preview", preview=first.facts["preview"], page=len(pages) + 1)


async def test_a_change_of_tags_or_order_shows_its_images_and_no_clusters(pibe):
    tagged = await previewed(pibe, {"do": "tag", "tag": "sea", "images": ["i3", "i9"]})
    assert sorted(tile["ref"] for tile in tagged["tiles"]) == ["i3", "i9"]
    await pibe.call("commit", preview=tagged["preview"])
    ordered = await previewed(pibe, {"do": "order", "tag": "sea", "images": ["i9", "i3"]})
    assert [(tile["ref"], tile["rank"]) for tile in ordered["tiles"]] == [("i9", 1), ("i3", 2)]


async def test_an_order_keeps_its_images_when_the_action_that_tagged_them_is_dropped(pibe):
    tag, order = ({"do": do, "tag": "K", "images": ["i3", "i1"]} for do in ("tag", "order"))
    amended = await previewed(pibe, preview=(await previewed(pibe, tag, order))["preview"], drop=[1])
    await pibe.call("commit", preview=amended["preview"])
    assert refs(await pibe.call("browse", where={"tag": "K"})) == ["i3", "i1"]


async def test_taking_back_an_album_names_the_images_that_the_same_session_also_put_elsewhere(pibe):
    await pibe.change(create("Hills", ["i1", "i2", "i3"]), create("Trains", ["i4", "i5", "i6"]))
    await pibe.change(move(["i1"], "Trains"), move(["i4"], "Hills"))
    revert = {"do": "revert", "session": (await pibe.call("status")).facts["session"], "cluster": "Trains"}
    text = (await pibe.call("preview", actions=[revert])).text
    assert "Back where they were put since e2, not where they began: i1 in “Hills”." in text
    assert "staying there: i4." in text


async def test_a_note_about_a_dropped_action_goes_with_it(pibe):
    one, two = ({"do": "describe", "cluster": "c0", "text": text} for text in ("one", "two"))
    both = await previewed(pibe, one, two)
    assert "“one”. That is replaced" in both["notes"][0]
    assert (await previewed(pibe, create("A", ["i1"]), preview=both["preview"]))["notes"] == both["notes"]
    assert not (await previewed(pibe, preview=both["preview"], drop=[1]))["notes"]


async def test_the_images_that_a_rule_learns_from_cannot_be_dropped(pibe):
    actions = create("A", []), move(["i1", "i2", "i3"], "A"), {"do": "collect", "cluster": "A"}
    first = await previewed(pibe, *actions)
    with pytest.raises(PibeError, match="action 3: .* has 0 images of its own.*Drop that action too"):
        await previewed(pibe, preview=first["preview"], drop=[2])
    await previewed(pibe, create("B", ["i9"]), preview=first["preview"])


@pytest.mark.parametrize("dropped", ["e3", "e4"])
@pytest.mark.parametrize("scope", [{}, {"cluster": "A"}, {"images": ["i3"]}])
async def test_an_amended_revert_does_and_says_what_a_new_one_would(pibe, dropped, scope):
    for action in (create("A", ["i1", "i2"]), create("B", ["i3", "i4"]), move(["i5"], "A")):
        await pibe.change(action)
    revert = {"do": "revert", "session": await session_of(pibe), **scope}
    other = {"do": "tag", "tag": "sea", "images": ["i9"]}
    new = await previewed(pibe, revert, other)
    both = await previewed(pibe, {"do": "revert", "event": dropped}, revert)
    added = await previewed(pibe, other, preview=both["preview"])
    assert added["notes"] == both["notes"]
    amended = await previewed(pibe, preview=added["preview"], drop=[1])
    assert (amended["summary"], amended["notes"]) == (new["summary"], new["notes"])


async def test_a_revert_that_is_shown_again_still_says_what_it_leaves(pibe):
    await pibe.change(create("A", ["i1", "i2"]), create("B", ["i3"]), create("C", ["i4"]))
    await pibe.change(move(["i1", "i3"], "A"), move(["i2", "i4"], "B"))
    await pibe.change(move(["i3"], "C"))
    first = await previewed(pibe, {"do": "revert", "event": "e3", "cluster": "A"})
    assert any("The rest of e3 stays in effect" in note for note in first["notes"])
    assert any("Left where a later change put them: i3" in note for note in first["notes"])
    assert (await previewed(pibe, preview=first["preview"]))["notes"] == first["notes"]


async def test_with_several_tags_each_tile_says_which_it_gains_or_loses(pibe):
    await pibe.change({"do": "tag", "tag": "old", "images": ["i9"]})
    changes = ("tag", "sea", ["i3", "i9"]), ("tag", "sky", ["i4"]), ("untag", "old", ["i9"])
    facts = await previewed(pibe, *({"do": do, "tag": tag, "images": images} for do, tag, images in changes))
    notes = {tile["ref"]: tile["note"] for tile in facts["tiles"]}
    assert notes == {"i3": "+“sea”", "i4": "+“sky”", "i9": "+“sea”, −“old”"}


async def test_a_cut_is_shown_again_and_goes_with_its_action(pibe):
    def cuts(facts):
        return [section["title"] for section in facts["sections"] if "cut" in section["title"]]

    sheet = (await pibe.call("search", like=["i1"])).facts["sheet"]
    tag = {"do": "tag", "tag": "sea", "images": ["i9"]}
    first = await previewed(pibe, tag, create("A", [sheet]) | {"top": 7})
    assert cuts(first) and (await previewed(pibe, preview=first["preview"]))["sections"] == first["sections"]
    amended = await previewed(pibe, tag, preview=first["preview"], drop=[1])
    assert cuts(amended) == cuts(first)
    assert not cuts(await previewed(pibe, preview=amended["preview"], drop=[1]))


async def test_a_preview_speaks_of_an_order_only_as_it_will_show(pibe):
    def order(*images):
        return {"do": "order", "tag": "T", "images": list(images)}

    untag = {"do": "untag", "tag": "T", "images": ["c0"]}
    assert not (await previewed(pibe, order("i3", "i2"), untag, {"do": "tag", "tag": "T", "images": ["i5"]}))["texts"]
    for action in (order("i9", "i2"), untag, order("i1", "i3")):
        await pibe.change(action)
    (change,) = (await previewed(pibe, {"do": "revert", "event": "e4"}))["texts"]
    assert change["state"] == "gone" and not change.get("images")
