"""After going back, albums and tags are exactly what was meant, and every count is true."""

import pytest

from pibe_mcp.errors import PibeError
from pibe_mcp.service.api import Pibe
from tests import samples
from tests.state import create, move, state
from tests.stress.inline import scan_inline

pytestmark = pytest.mark.anyio


def tag(name, images, do="tag"):
    return {"do": do, "tag": name, "images": list(images)}


def revert(**what):
    return {"do": "revert", **what}


async def tagged(pibe):
    return {ref: image["tags"] for ref, image in (await state(pibe)).images.items() if image["tags"]}


@pytest.fixture
async def deep(photos, tmp_path, monkeypatch):
    """A collection with an album that has several levels, as e2, and that album's images."""
    monkeypatch.setattr("pibe_mcp.tree.clusterers.ward.FAN_OUT", 2)
    samples.library(photos, 120)
    async with Pibe.open(tmp_path / "deep") as pibe:
        await scan_inline(pibe, folders=[str(photos)], descriptor="color")
        images = {f"i{number}" for number in range(1, 121)}
        await pibe.change(create("A", images))
        yield pibe, images


async def test_an_undone_dissolve_takes_in_no_photo_that_was_scanned_since(deep, photos):
    pibe, images = deep
    await pibe.change({"do": "dissolve", "cluster": "A"})
    samples.library(photos, 2, first=504)
    await scan_inline(pibe)
    undone = await pibe.call("undo")
    assert (await state(pibe)).albums() == {"A": images}
    assert "which moves 120 images" in undone.facts["summary"]
    await pibe.verify(recompute=True)


async def test_a_reverted_dissolve_takes_in_nothing_that_was_moved_since_and_counts_what_it_moves(deep):
    pibe, images = deep
    await pibe.change(create("B", ["i1", "i3"]))
    await pibe.change({"do": "dissolve", "cluster": "A"})
    await pibe.change(move(["i1"], (await state(pibe)).leaf["i2"]))
    preview = await pibe.call("preview", actions=[revert(event="e4")])
    await pibe.call("commit", preview=preview.facts["preview"])
    assert (await state(pibe)).albums() == {"A": images - {"i1", "i3"}, "B": {"i3"}}
    assert "It moves 118 images" in preview.text


async def test_a_previewed_revert_does_not_take_in_a_photo_that_is_scanned_before_its_commit(deep, photos):
    pibe, _ = deep
    await pibe.change({"do": "dissolve", "cluster": "A"})
    preview = await pibe.call("preview", actions=[revert(event="e3")])
    samples.library(photos, 2, first=504)
    await scan_inline(pibe)
    with pytest.raises(PibeError, match="stale.*e4"):
        await pibe.call("commit", preview=preview.facts["preview"])


async def test_a_diff_counts_images_that_changed_album_with_their_whole_leaf(deep):
    pibe, _ = deep
    await pibe.change({"do": "dissolve", "cluster": "A"})
    facts = (await pibe.call("history", diff=["e2", "e3"])).facts
    assert (facts["moved"], facts["changed_album"]) == (120, 120)


DISSOLVE, MERGE = {"do": "dissolve", "cluster": "A"}, {"do": "move_cluster", "cluster": "A", "to": "B"}


@pytest.mark.parametrize(
    ("steps", "album", "has_tag"),
    [
        ([DISSOLVE, "lift"], "Top", True),
        ([MERGE, "lift"], "B", True),
        ([DISSOLVE, "lift", "undo"], "A", True),
        ([MERGE, "lift", "undo"], "A", True),
        ([MERGE, "lift", "exclude", "undo", "lift"], "A", True),
        ([MERGE, "lift", revert(to="e4")], "A", True),
        ([[{"do": "nest", "cluster": "A", "under": "B"}, DISSOLVE], "lift"], "B", True),
        (["undo", "lift"], None, False),
        (["undo", "lift", "redo"], "A", True),
        (["undo", revert(to="e3"), "lift"], "A", True),
        ([revert(event="e3"), "undo", "lift"], "A", True),
    ],
)
async def test_an_excluded_image_goes_through_what_its_album_goes_through(own, photos, steps, album, has_tag):
    hidden = (await state(own)).at(photos / "red" / "00000.jpg")
    first, second = sorted((await state(own)).in_folder("blue"))[:2]
    await own.change(create("Top", []), create("B", [first]))
    await own.change(create("A", [hidden, second], under="Top"), tag("t", [hidden]))
    for step in ["exclude", *steps]:
        if step in ("exclude", "lift"):
            await scan_inline(own, **{"exclude" if step == "exclude" else "forget": ["00000.jpg"]})
        elif step in ("undo", "redo"):
            await own.call(step)
        else:
            await own.change(*(step if isinstance(step, list) else [step]))
    now = await state(own)
    names = [name for ref in now.path(now.leaf[hidden]) if (name := now.clusters[ref]["name"])]
    assert (names[-1] if names else None, now.images[hidden]["tags"]) == (album, ["t"] if has_tag else [])
    await own.verify(recompute=True)


async def test_a_return_may_concern_only_excluded_images_and_a_cover_comes_back(own):
    reds = (await state(own)).in_folder("red")
    await own.change(create("A", reds))
    cover = max(set(reds) - {(now := await state(own)).clusters[now.named("A")]["representative"]})
    await own.change({"do": "set_cover", "cluster": "A", "image": cover})
    await own.change(tag("t", reds[:1]))
    await scan_inline(own, exclude=["red/"])
    await own.call("undo")
    await own.change(revert(to="e4"))
    await scan_inline(own, forget=["red/"])
    assert await tagged(own) == {reds[0]: ["t"]}
    assert (await state(own)).clusters[now.named("A")]["representative"] == cover


async def test_reverting_a_session_over_a_change_of_space_takes_back_albums_and_no_clusters(own):
    await scan_inline(own, preset="paper")
    paper = await state(own)
    async with Pibe.open(own.collection.folder, name="another") as other:
        await other.call("undo")
        default = await state(other)
        await other.change(create("A", ["i1"]))
        session = (await other.call("status")).facts["session"]
    preview = await own.call("preview", actions=[revert(session=session)])
    await own.call("commit", preview=preview.facts["preview"])
    assert (await state(own)).digest == default.digest != paper.digest
    assert "e3 also rebuilt the tree" in preview.text


async def test_a_revert_leaves_what_a_later_change_chose_again_until_that_is_reverted(own):
    await own.change(create("A", []), create("B", []))
    await own.change(move(["i1", "i2"], "A"), tag("t", ["i1", "i2"]))
    await own.change(move(["i1"], "B"))
    await own.change(move(["i1"], "A"), tag("t", ["i1"]))
    await own.change(revert(event="e3"))
    assert (await state(own)).members("A") == {"i1"} and await tagged(own) == {"i1": ["t"]}
    await own.change(revert(event="e5"), revert(event="e4"), revert(event="e3"))
    assert (await state(own)).albums() == {"A": set(), "B": set()} and await tagged(own) == {}


async def test_a_revert_that_would_make_namesakes_says_which_album_to_rename(own):
    await own.change(create("A", ["i1"]))
    await own.change({"do": "dissolve", "cluster": "A"})
    await own.change(create("a", ["i2"]))
    with pytest.raises(PibeError, match="First rename “a”"):
        await own.change(revert(event="e3"))


async def test_tagging_counts_only_the_images_that_it_changes(own):
    await own.change(tag("t", ["i1", "i2"]))
    assert (await own.change(tag("t", ["i1", "i2", "i3"]))).facts["summary"] == "Tagged 1 image “t”"
    assert (await own.change(tag("t", ["c0"], "untag"))).facts["summary"] == "Removed the tag “t” from 3 images"
    assert (await own.call("undo")).facts["summary"].endswith("which adds the tag “t” to 3 images")
    assert (await own.change(revert(to="e2"))).facts["summary"].endswith("which removes the tag “t” from 1 image")


async def test_a_preview_whose_count_has_become_untrue_is_stale(own):
    preview = await own.call("preview", actions=[tag("t", ["i1", "i2"])])
    await own.change(tag("t", ["i2"]))
    with pytest.raises(PibeError, match="stale.*i2 changed in e2"):
        await own.call("commit", preview=preview.facts["preview"])


async def test_a_tag_that_is_a_number_is_not_taken_for_a_cluster(own, monkeypatch):
    monkeypatch.setattr("pibe_mcp.log.mentions.MOST", 10)
    await own.change(create("A", ["i1"]))
    album = (await state(own)).named("A")
    await own.change({"do": "dissolve", "cluster": "A"})
    await own.change(tag(album[1:], ["c0"]))
    assert [event["event"] for event in (await own.call("history", cluster=album)).facts["events"]] == ["e3", "e2"]
    with pytest.raises(PibeError, match="was removed by e3"):
        await own.call("browse", cluster=album)
