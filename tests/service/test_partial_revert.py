"""`revert` with `cluster` or `images` takes back only that part, and the rest stays in effect."""

import shutil

import pytest

from pibe_mcp.errors import PibeError
from pibe_mcp.service.api import Pibe
from tests import samples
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
    replay_onto,
    revert,
    session_of,
    tag,
)
from tests.state import create, move, state
from tests.stress.inline import scan_inline

pytestmark = pytest.mark.anyio
START = {"Farm": {"i1", "i2", "i3"}, "Trains": {"i40", "i41"}, "Boats": {"i80"}}
BATCH = (
    move(["i1", "i2"], "Trains"),
    move(["i40", "i3"], "Boats"),
    rename("Trains", "Rail"),
    describe("Rail", "On tracks"),
    create("Steam", ["i100"], under="Rail"),
    create("Cars", ["i120"]),
    tag("x", ["i1", "i3"]),
    caption("i1", "A red one"),
)


@pytest.fixture
async def user(pibe):
    """Its albums are made in e2."""
    user = client(pibe, "user")
    await user.change(*(create(name, sorted(images)) for name, images in START.items()))
    return user


@pytest.fixture
def bot(user):
    return client(user, "bot")


async def albums(pibe):
    return (await meant(pibe)).albums


async def previewed(pibe, *actions):
    """Commits, and returns the preview."""
    preview = await pibe.call("preview", actions=list(actions))
    await pibe.call("commit", preview=preview.facts["preview"])
    return preview


async def assert_nothing_left(pibe, *, saying="", **what):
    with pytest.raises(PibeError, match=f"would change nothing.*{saying}"):
        await pibe.change(revert(**what))


@pytest.mark.parametrize("name", ["Trains", "Rail"])
async def test_an_albums_part_goes_back_and_the_preview_says_what_stays(user, name):
    start = await meant(user)
    await user.change(*BATCH)
    after = (await state(user)).digest
    preview = await previewed(user, revert(event="e3", cluster=name))
    now = await meant(user)
    assert now.albums == {"Farm": {"i1", "i2"}, "Trains": {"i40", "i41"}, "Boats": {"i80", "i3"}, "Cars": {"i120"}}
    assert (now.descriptions, now.tags, now.captions) == ({}, {"x": {"i1", "i3"}}, {"i1": "A red one"})
    assert preview.facts["notes"] == [
        "The rest of e3 stays in effect: 1 album made (“Cars”), 1 image filed, "
        "1 image moved to another album (“Boats”), 2 images tagged (“x”), 1 caption changed."
    ]
    assert (await user.call("undo")).facts["digest"] == after
    await user.call("redo")
    assert await meant(user) == now
    await user.change(revert(event="e3"))
    assert await meant(user) == start
    await user.verify(recompute=True)


async def test_images_get_back_their_albums_tags_and_captions(user):
    await user.change(*BATCH)
    await user.change(revert(event="e3", images=["i1", "i100"]))
    now = await meant(user)
    assert (now.albums["Farm"], now.albums["Rail"], now.albums["Rail/Steam"]) == ({"i1"}, {"i2", "i41"}, set())
    assert (now.tags, now.captions, now.descriptions) == ({"x": {"i3"}}, {}, {"Rail": "On tracks"})


async def test_an_album_that_the_event_made_goes_and_one_that_it_removed_comes_back(user):
    await user.change(create("Cars", ["i1", "i120"]), create("Bikes", ["i2"]), dissolve("Boats"))
    await user.change(revert(event="e3", cluster="Cars"), revert(event="e3", cluster="Boats"))
    assert await albums(user) == START | {"Farm": {"i1", "i3"}, "Bikes": {"i2"}}


async def test_the_preview_says_what_keeps_an_album_that_the_event_made(user):
    await user.change(create("Cars", ["i120"]))
    await user.change(move(["i121", "i122"], "Cars"))
    assert "stays, with 2 images that came later" in (await previewed(user, revert(event="e3", cluster="Cars"))).text


async def test_a_summary_tells_a_first_description_from_a_changed_one(user):
    await user.change(describe("Farm", "Cows"))
    done = await user.change(*(describe(name, "New") for name in START), tag("x", ["i1"]))
    assert done.facts["summary"].endswith("2 descriptions written, 1 description changed")


async def test_a_preview_names_where_its_images_go_once(user):
    text = (await previewed(user, move(["i1", "i2", "i3"], "Boats"), move(["i40"], "Farm"))).text
    assert text.count("(to “Boats”") == text.count("(to “Farm”") == 1


@pytest.mark.parametrize("scope", [{"cluster": "Trains"}, {"images": ["i1", "i2", "i3"]}])
async def test_an_album_that_was_merged_away_comes_back_for_its_images(user, scope):
    await user.change(merge("Farm", "Trains"), dissolve("Boats"))
    preview = await previewed(user, revert(event="e3", **scope))
    assert await albums(user) == {"Farm": START["Farm"], "Trains": START["Trains"]}
    assert "Brought back as well, to hold what came from there: “Farm”" in preview.text


async def test_an_album_that_was_nested_in_it_leaves_with_what_else_was_done_to_it(user):
    await user.change(nest("Boats", "Trains"), rename("Boats", "Ships"), move(["i81"], "Ships"), nest("Trains", "Farm"))
    preview = await previewed(user, revert(event="e3", cluster="Trains"))
    assert await albums(user) == {"Farm": START["Farm"], "Trains": START["Trains"], "Ships": {"i80", "i81"}}
    assert "later change" not in preview.text


async def test_a_cover_and_a_split_belong_to_their_album(user):
    await user.change(move([f"i{image}" for image in range(42, 70)], "Trains"))
    before = await state(user)
    trains = before.named("Trains")
    other = next(image for image in ("i40", "i41") if image != before.clusters[trains]["representative"])
    split, cover = (
        {"do": "split", "cluster": trains, "parts": 3},
        {"do": "set_cover", "cluster": trains, "image": other},
    )
    await user.change(split, cover, move(["i81"], "Boats"))
    await user.change(revert(event="e4", cluster="Trains"))
    now = await state(user)
    assert now.clusters[trains] == before.clusters[trains] and now.members("Boats") == {"i80", "i81"}
    assert all(now.leaf[image] == before.leaf[image] for image in before.members("Trains"))


async def test_a_session_counts_as_one_batch(user, bot):
    await bot.change(move(["i1", "i2"], "Trains"), move(["i40"], "Boats"))
    await user.change(move(["i42"], "Trains"))
    await bot.change(create("Cars", ["i40", "i120"]))
    await bot.change(move(["i2"], "Boats"))
    await bot.change(dissolve("Farm"))
    await bot.change(move(["i81"], "Boats"))
    preview = await previewed(user, revert(session=await session_of(bot), cluster="Trains"))
    # i40 returns over two moves, i1 brings its album back, and i2, which only passed through, stays.
    assert await albums(user) == {
        "Trains": {"i40", "i41", "i42"},
        "Farm": {"i1"},
        "Boats": {"i2", "i80", "i81"},
        "Cars": {"i120"},
    }
    assert preview.facts["summary"].startswith("Reverted what e3, e5, e6, e7 did to “Trains”")
    assert not preview.facts["left"]
    await user.change(revert(session=await session_of(bot)))
    assert await albums(user) == START | {"Trains": {"i40", "i41", "i42"}}
    await user.verify(recompute=True)


@pytest.mark.parametrize("returning", [False, True])
async def test_an_image_that_passed_through_an_album_that_is_gone_still_finds_its_way_back(user, bot, returning):
    await bot.change(create("Cars", ["i1", "i2"]))
    await bot.change(move(["i1"], "Boats"))
    session = {"session": await session_of(bot)}
    await user.change(revert(cluster="Cars", **({"to": "e2"} if returning else session)))
    assert await albums(user) == START | {"Farm": {"i2", "i3"}, "Boats": {"i1", "i80"}}
    assert not (await previewed(user, revert(**session))).facts["left"]
    assert await albums(user) == START


@pytest.mark.parametrize("order", [("Cars", "Bikes"), ("Bikes", "Cars")])
async def test_two_albums_go_although_an_image_went_from_one_to_the_other(user, bot, order):
    await bot.change(create("Cars", ["i1", "i2"]), create("Bikes", ["i3"]))
    await bot.change(move(["i1"], "Bikes"))
    session = await session_of(bot)
    await user.change(*(revert(session=session, cluster=album) for album in order))
    assert await albums(user) == START


async def test_asking_twice_in_the_same_session_changes_nothing_more(user, bot):
    await bot.change(*BATCH)
    session = await session_of(bot)
    await bot.change(revert(session=session, cluster="Trains"))
    await assert_nothing_left(bot, session=session, cluster="Trains")
    await bot.change(revert(session=session))
    assert await albums(user) == START


async def test_what_the_user_did_again_after_a_partial_revert_survives_the_rest(user):
    await user.change(*BATCH)
    await user.change(revert(event="e3", cluster="Trains"))
    await user.change(rename("Trains", "Rail"), describe("Rail", "On tracks"), move(["i1"], "Rail"))
    await user.change(revert(event="e3"))
    now = await meant(user)
    assert now.albums == {"Farm": {"i2", "i3"}, "Rail": {"i1", "i40", "i41"}, "Boats": {"i80"}}
    assert now.descriptions == {"Rail": "On tracks"}


@pytest.mark.parametrize("way", [{"event": "e4"}, {"to": "e3"}])
async def test_a_part_that_was_taken_back_no_longer_holds_an_image(user, way):
    await user.change(move(["i1"], "Trains"), tag("x", ["i1"]), caption("i1", "one"))
    await user.change(move(["i1", "i2"], "Boats"), tag("x", ["i1"], "untag"), caption("i1", "two"))
    await user.change(revert(images=["i1"], **way))
    await user.change(revert(event="e3"))
    now = await meant(user)
    assert (now.albums["Farm"], now.tags, now.captions) == ({"i1", "i3"}, {}, {})


async def test_later_work_stays_and_can_be_taken_once_it_is_gone(user):
    await user.change(move(["i1", "i2"], "Trains"), move(["i3"], "Boats"))
    await user.change(move(["i1", "i81"], "Boats"))
    assert (await previewed(user, revert(event="e3", cluster="Trains"))).facts["left"] == ["i1"]
    await user.change(revert(event="e4", images=["i1"]))
    await user.change(revert(event="e3", cluster="Trains"))
    assert await albums(user) == START | {"Farm": {"i1", "i2"}, "Boats": {"i3", "i80", "i81"}}


async def test_reverting_a_partial_revert_puts_its_part_in_effect_again(user):
    await user.change(*BATCH)
    after = await meant(user)
    await user.change(revert(event="e3", cluster="Trains"))
    await user.change(revert(event="e4", cluster="Steam"))
    assert (await albums(user))["Trains/Steam"] == {"i100"}
    await user.change(revert(event="e4"))
    assert await meant(user) == after
    await user.change(revert(event="e3"))
    assert await albums(user) == START


@pytest.mark.parametrize("rebuild", [False, True])
async def test_an_album_or_some_images_return_to_a_point(user, rebuild):
    await user.change(*BATCH)
    await user.change(move(["i42"], "Rail"), {"do": "set_cover", "cluster": "Rail", "image": "i42"}, dissolve("Boats"))
    await scan_inline(user, rebuild=rebuild)
    await user.change(revert(to="e2", cluster="Rail"))
    now, tree = await meant(user), user.collection.timeline.head.tree
    assert now.albums == {"Farm": {"i1", "i2"}, "Trains": START["Trains"], "Cars": {"i120"}}
    assert not now.descriptions and now.captions and not any(tree[album].shape.cover for album in tree.names)
    await user.change(revert(to="e2", images=["i1", "i80"]))
    now = await meant(user)
    assert (now.albums["Boats"], now.tags, now.captions) == ({"i80"}, {"x": {"i3"}}, {})
    await user.verify(recompute=True)


@pytest.mark.parametrize("way", [{"event": "e3"}, {"to": "e2"}])
@pytest.mark.parametrize("lifted", ["before", "after"])
async def test_an_excluded_image_goes_back_with_its_part_only(user, way, lifted):
    await user.change(*BATCH)
    paths = await paths_of(user, "i1", "i3")
    await scan_inline(user, exclude=paths)
    if lifted == "before":
        await scan_inline(user, forget=paths)
    preview = await previewed(user, revert(cluster="Trains", **way))
    if lifted == "after":
        assert "caption" not in preview.text and "tagged" not in preview.text
        await scan_inline(user, forget=paths)
    now = await meant(user)
    assert (now.albums["Farm"], now.albums["Boats"], now.tags) == ({"i1", "i2"}, {"i3", "i80"}, {"x": {"i1", "i3"}})
    await user.verify(recompute=True)


@pytest.mark.parametrize("way", [{"event": "e3"}, {"to": "e2"}])
async def test_a_preview_is_stale_only_if_its_part_has_changed(user, way):
    await user.change(*BATCH)
    first, second = [await user.call("preview", actions=[revert(images=["i1"], **way)]) for _ in range(2)]
    await user.change(tag("y", ["i120"]))
    await user.call("commit", preview=first.facts["preview"])
    await user.call("undo")
    await user.change(caption("i1", "Another"))
    with pytest.raises(PibeError, match="stale"):
        await user.call("commit", preview=second.facts["preview"])


@pytest.mark.parametrize("own_work", [False, True])
async def test_partial_reverts_are_carried_to_another_collection(user, template, tmp_path, own_work):
    await user.change(*BATCH, dissolve("Boats"))
    async with Pibe.open(shutil.copytree(template / "collection", tmp_path / "other")) as other:
        if own_work:
            await replay_onto(other, user, tmp_path)
            await other.change(create("Mine", ["i150"]))
        await user.change(revert(event="e3", cluster="Trains"))
        await user.change(revert(event="e3", cluster="Boats"))
        await user.change(revert(event="e3", images=["i1"]))
        await user.change(revert(to="e2", cluster="Cars"))
        assert (await replay_onto(other, user, tmp_path))["carried"] == 6
        theirs = await meant(other)
        assert theirs.albums.pop("Mine", None) == ({"i150"} if own_work else None)
        assert theirs == await meant(user)
        await other.verify(recompute=True)


@pytest.mark.parametrize("way", [{"event": "e3"}, {"to": "e2"}])
async def test_a_photo_that_was_scanned_since_leaves_the_album_only_in_a_return(own, photos, way):
    await own.change(create("Trains", ["i1"]))
    await own.change(move(["i2"], "Trains"), create("Boats", ["i3"]))
    samples.library(photos, 12, first=100)
    await scan_inline(own)
    await own.change(move(["i40"], "Trains"), move(["i41"], "Boats"))
    await own.change(revert(cluster="Trains", **way))
    assert await albums(own) == {"Trains": {"i1"} if "to" in way else {"i1", "i40"}, "Boats": {"i3", "i41"}}
    await own.verify(recompute=True)


async def test_a_preview_with_a_partial_revert_can_be_amended(user):
    await user.change(*BATCH)
    first = await user.call("preview", actions=[revert(event="e3", cluster="Trains")])
    second = await user.call("preview", preview=first.facts["preview"], actions=[revert(event="e3", cluster="Cars")])
    await user.call("commit", preview=second.facts["preview"])
    assert await albums(user) == START | {"Farm": {"i1", "i2"}, "Boats": {"i3", "i80"}}
    assert second.text.count("The rest of e3") == 1 and "album made" not in second.text


async def test_refusals_name_the_cause(user):
    await user.change(move(["i81"], "Boats"))
    await assert_nothing_left(user, event="e3", cluster="Trains", saying="e3 did nothing to “Trains”")
    unnamed = (await state(user)).leaf["i170"]
    for what, words in [
        ({"event": "e3", "cluster": "Trains", "images": ["i1"]}, "not both"),
        ({"event": "e3", "cluster": "c0"}, "Drop `cluster`"),
        ({"event": "e3", "cluster": unnamed}, "never was one.*say images"),
        ({"event": "e3", "cluster": "Trans"}, "Did you mean “Trains”"),
        ({"event": "e3", "except": ["i1"]}, "need `images`"),
        ({"to": "e0", "cluster": "Trains"}, "empty collection"),
        ({"cluster": "Trains"}, "one of `event`"),
    ]:
        with pytest.raises(PibeError, match=words):
            await user.change(revert(**what))
    await user.change(rename("Trains", "Rail"))
    await user.change(create("Trains", []))
    with pytest.raises(PibeError, match="First rename “Trains”"):
        await user.change(revert(event="e4", cluster="Rail"))
