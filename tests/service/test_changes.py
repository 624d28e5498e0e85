import asyncio

import numpy as np
import pytest

from pibe_mcp.errors import PibeError
from pibe_mcp.service.api import Pibe
from pibe_mcp.tree import geometry
from pibe_mcp.tree.distances import distance_named
from tests import samples
from tests.state import create, move, refs, state

pytestmark = pytest.mark.anyio


async def test_a_preview_changes_nothing_and_its_commit_is_what_it_showed(pibe):
    before = await state(pibe)
    reds = before.in_folder("red")
    preview = await pibe.call("preview", actions=[create("Warm", []), create("Reds", reds, under="warm")])
    assert (await state(pibe)).digest == before.digest
    assert "moves 30 images" in preview.text and refs(preview, "before") and refs(preview, "after")
    seen = await pibe.call("browse", preview=preview.facts["preview"], cluster="Warm/Reds", subtree=True)
    assert set(refs(seen)) == set(reds)
    await pibe.call("commit", preview=preview.facts["preview"])
    after = await state(pibe)
    assert after.digest == preview.facts["digest"]
    assert after.albums() == {"Warm": set(reds), "Reds": set(reds)}


async def test_retried_writes_are_applied_once(pibe):
    preview = (await pibe.call("preview", actions=[create("A", ["i1"])])).facts["preview"]
    for tool, arguments, event in (
        ("commit", {"preview": preview}, "e2"),
        ("undo", {"event": "e2"}, "e3"),
        ("redo", {"event": "e2"}, "e4"),
        ("mark", {"name": "tidy"}, "e5"),
    ):
        replies = await asyncio.gather(*(pibe.call(tool, **arguments) for _ in range(3)))
        assert {reply.facts["event"] for reply in replies} == {event}
    assert (await state(pibe)).head == "e5"


async def test_undo_and_redo_go_back_and_forth_across_restarts(collection):
    async def reopened(tool=None, action=None):
        async with Pibe.open(collection) as pibe:
            await (pibe.change(action) if action else pibe.call(tool))
            return (await state(pibe)).digest

    digests = [await reopened("status"), *[await reopened(action=create(f"A{n}x", [f"i{n}"])) for n in (1, 2, 3)]]
    assert [await reopened("undo") for _ in range(3)] == digests[2::-1]
    assert [await reopened("redo") for _ in range(3)] == digests[1:]


async def test_a_stale_preview_is_refused_with_what_changed_and_an_unrelated_one_is_not(pibe):
    before = await state(pibe)
    reds, blues = before.in_folder("red"), before.in_folder("blue")
    batches = (
        [create("A", reds[:2])],
        [create("B", reds[:1])],
        [create("C", blues[:2])],
        [create("a", before.in_folder("green")[:1])],
    )
    first, same, unrelated, namesake = [
        (await pibe.call("preview", actions=batch)).facts["preview"] for batch in batches
    ]
    await pibe.call("commit", preview=first)
    for stale in (same, namesake):
        with pytest.raises(PibeError, match=r"is stale.*e2 by a Python program \(Created “A”.*`preview` again"):
            await pibe.call("commit", preview=stale)
    await pibe.call("commit", preview=unrelated)
    assert (await state(pibe)).albums() == {"A": set(reds[:2]), "C": set(blues[:2])}
    await pibe.verify(recompute=True)


async def test_move_cluster_deletes_the_source_and_a_ref_to_it_says_where_it_went(pibe):
    before = await state(pibe)
    source, target = before.children("c0")[:2]
    await pibe.change({"do": "move_cluster", "cluster": source, "to": target})
    after = await state(pibe)
    assert source not in after.clusters
    assert after.members(target) == before.members(target) | before.members(source)
    with pytest.raises(PibeError, match=rf"{source} was removed by e2 .*Its images are now in c\d+"):
        await pibe.call("browse", cluster=source)


async def test_a_bulk_selection_leaves_other_albums_whole_unless_told(pibe):
    await pibe.change(create("First", ["i1", "i2", "i3"]))
    preview = await pibe.call("preview", actions=[create("All", ["c0", "i3"])])
    assert "Left out 2 images in other albums: 2 in “First”" in preview.text
    await pibe.call("commit", preview=preview.facts["preview"])
    assert (await state(pibe)).members("First") == {"i1", "i2"}
    await pibe.change(move(["c0"], "All", take=True))
    assert (await state(pibe)).members("First") == set()


async def test_descent_passes_albums_by(pibe):
    reds = (await state(pibe)).in_folder("red")
    await pibe.change(create("Heading", []), create("Reds", reds[1:], under="Heading"), move(reds[:1], "Heading"))
    assert (await state(pibe)).albums() == {"Heading": set(reds), "Reds": set(reds[1:])}


async def test_what_was_moved_stays_with_the_targets_representative_through_a_rebuild(pibe):
    before = await state(pibe)
    stray, target = before.in_folder("red")[0], before.path(before.leaf[before.in_folder("blue")[0]])[1]
    await pibe.change(move([stray], target), create("Greens", before.in_folder("green")))
    album = (await state(pibe)).named("Greens")
    await pibe.scan(rebuild=True)
    after = await state(pibe)
    assert after.leaf[stray] == after.leaf[before.clusters[target]["representative"]]
    assert after.members(album) == set(before.in_folder("green"))
    assert target not in after.clusters


async def test_split_by_look_date_and_folder(pibe):
    before = await state(pibe)
    families = {family: set(before.in_folder(family)) for family in samples.FAMILIES}
    await pibe.change(create("Two", [*families["red"], *families["cyan"]]), {"do": "split", "cluster": "Two"})
    after = await state(pibe)
    assert sorted(map(sorted, map(after.members, after.children(after.named("Two"))))) == sorted(
        [sorted(families["red"]), sorted(families["cyan"])]
    )
    await pibe.call("undo")
    await pibe.change({"do": "split", "cluster": "c0", "by": "folder"})
    assert (await state(pibe)).albums() == families
    await pibe.call("undo")
    await pibe.change({"do": "split", "cluster": "c0", "by": "date"})
    months = zip(("Jan", "Feb", "Mar", "Apr", "May", "Jun"), samples.FAMILIES, strict=True)
    assert (await state(pibe)).albums() == {f"10 {month} 2021": families[family] for month, family in months}


async def test_nest_rename_cover_dissolve_and_tags(pibe):
    before = await state(pibe)
    source = before.children("c0")[0]
    cover = max(before.members(source) - {before.clusters[source]["representative"]})
    await pibe.change(
        create("Top", []),
        {"do": "nest", "cluster": source, "under": "Top"},
        {"do": "rename", "cluster": source, "name": "Inner"},
        {"do": "set_cover", "cluster": "Inner", "image": cover},
        {"do": "tag", "tag": "Keep", "images": ["i1", "i2"]},
        {"do": "untag", "tag": "keep", "images": ["i2"]},
    )
    after = await state(pibe)
    assert after.path(source) == ["c0", after.named("Top"), source]
    assert after.clusters[source]["representative"] == cover
    assert [after.images[ref]["tags"] for ref in ("i1", "i2")] == [["Keep"], []]
    await pibe.change({"do": "dissolve", "cluster": "Inner"})
    assert (await state(pibe)).albums() == {"Top": before.members(source)}


@pytest.mark.parametrize(
    ("tool", "arguments", "message"),
    [
        ("browse", {"clustr": "c1"}, "Unknown argument `clustr`. Did you mean `cluster`"),
        ("browse", {"where": {"dat": "x"}}, "Unknown argument `where.dat`"),
        ("browse", {"cluster": "c99999"}, "no cluster c99999.*browse"),
        ("browse", {"cluster": "Fihs"}, "Did you mean “Fish”"),
        ("browse", {"where": {"folder": "/a\0b"}}, "NUL"),
        ("preview", {"actions": [{"do": "create", "name": "X", "where": {"tag": " "}}]}, "no condition"),
        ("browse", {"page": 9}, "the last is 1"),
        ("browse", {"limit": 5_000}, "at most 100 tiles"),
        ("browse", {"point": [1, 2]}, "needs `sheet`"),
        ("browse", {"sheet": "s99", "point": [1, 2]}, "no sheet “s99”"),
        ("browse", {"at": "e99"}, "the last is e2"),
        ("browse", {"where": {"since": "01/02/2021"}}, "year first"),
        ("look", {"images": ["i99999"]}, "no image i99999"),
        ("search", {"text": "  "}, "`text` is empty"),
        ("search", {"text": "boats"}, "needs the semantic model"),
        ("search", {"like": ["/etc/hostname"]}, "inside a folder that this collection scans"),
        ("commit", {"preview": "p99"}, "no preview p99"),
        ("undo", {"event": "e1"}, "scan"),
        ("redo", {}, "nothing to redo"),
        ("scan", {"folders": ["/"]}, "only this collection's folders"),
        ("preview", {"actions": [{"do": "nest", "cluster": "c0", "under": "Fish"}]}, "root.*can't be moved"),
        ("preview", {"actions": [{"do": "move_cluster", "cluster": "Sea", "to": "Fish"}]}, "its own subtree"),
        (
            "preview",
            {"actions": [{"do": "rename", "cluster": "Fish", "name": "X", "to": "c1"}]},
            "`to` does not belong",
        ),
        ("preview", {"actions": [create("New", ["i9"]), move(["i9"], "Nowhere")]}, r"Action 2 \(move_image\)"),
        ("preview", {"actions": [create("sea", ["i9"])]}, "already exists"),
        ("preview", {"actions": [create("c7", ["i9"])]}, "read as a ref"),
        ("preview", {"actions": [create("a\nb", ["i9"])]}, "one line"),
        ("preview", {"actions": [move(["i1"], "Fish")]}, "already in"),
        ("preview", {"actions": [create("X", ["i9"], top=3)]}, "needs a search's sheet"),
        ("preview", {"actions": [{"do": "set_cover", "cluster": "Fish", "image": "i9"}]}, "i9 is not in"),
        ("preview", {"actions": [{"do": "revert", "event": "e1"}]}, "can't be reverted"),
    ],
)
async def test_bad_input_names_its_cause_and_changes_nothing(pibe, tool, arguments, message):
    committed = await pibe.change(create("Sea", []), create("Fish", ["i1", "i2"], under="Sea"))
    with pytest.raises(PibeError, match=message):
        await pibe.call(tool, **arguments)
    assert (await pibe.call("status")).facts["head"] == committed.facts["event"]


async def test_collections_of_no_one_and_500_identical_looking_images_work(tmp_path):
    async with Pibe.open(tmp_path / "collection") as pibe:
        assert refs(await pibe.call("browse")) == refs(await pibe.call("duplicates")) == []
        grey = samples.picture(0).convert("L").convert("RGB")
        samples.save(tmp_path / "photos" / "0.jpg", grey)
        await pibe.scan(tmp_path / "photos", descriptor="color")
        assert refs(await pibe.call("browse")) == refs(await pibe.call("search", like=["i1"])) == ["i1"]
        for number in range(1, 500):
            samples.save(tmp_path / "photos" / f"{number}.jpg", grey, camera=str(number))
        await pibe.scan()
        now = await state(pibe)
        assert len(now.leaf) == 500
        assert (
            max(len(c["images"]) for c in now.clusters.values()) <= 24
            and max(map(len, map(now.path, now.clusters))) <= 5
        )
        first, second = refs(await pibe.call("browse"))[:2]
        await pibe.change({"do": "move_cluster", "cluster": first, "to": second}, {"do": "split", "cluster": second})
        assert (await pibe.call("duplicates")).facts["total"] == 1


async def test_the_paper_preset_splits_by_one_k_until_fewer_than_k_are_left(pibe):
    k = (await pibe.scan(preset="paper")).facts["k"]
    now = await state(pibe)
    assert 8 <= k <= 12
    for ref, cluster in now.clusters.items():
        assert len(now.children(ref)) == (k if cluster["count"] >= k else 0)
    await pibe.change(move(["i1"], now.path(now.leaf["i180"])[1]))
    assert not any(node.shape.bonds for node in pibe.collection.timeline.head.tree.walk())


@pytest.mark.parametrize("distance", ["minkowski", "minkowski:3", "quadratic"])
async def test_the_other_distances_carry_the_whole_loop(pibe, distance):
    await pibe.scan(distance=distance)
    tree = pibe.collection.timeline.head.tree
    vectors, statistics = tree.space.vectors(tree.members()), geometry.statistics(tree, 0)

    def by(name):
        metric = distance_named(name).fit(statistics, lambda: vectors, tree.space.floor)
        return metric.between(vectors, statistics.centroid)

    in_use = geometry.distances(tree, 0, tree.members(), statistics.centroid)
    assert np.allclose(in_use, by(distance)) and not np.allclose(in_use, by("euclidean"))
    source, target = refs(await pibe.call("browse"))[:2]
    before = await state(pibe)
    await pibe.change({"do": "move_cluster", "cluster": source, "to": target})
    assert (await state(pibe)).members(target) == before.members(source) | before.members(target)
    await pibe.verify(recompute=True)
