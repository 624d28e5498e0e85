"""The work on many albums, and on a long history, grows no faster than their number."""

import gc
from itertools import cycle, islice

import pytest

from pibe_mcp.log.events import Author
from pibe_mcp.log.perform import Run
from pibe_mcp.log.steps import AddTag, Create, MoveImage
from pibe_mcp.log.store import Store
from pibe_mcp.service.api import Pibe
from pibe_mcp.tree.tree import Tree
from tests import samples
from tests.state import create, state
from tests.stress.inline import scan_inline
from tests.work import grown_over

pytestmark = pytest.mark.anyio


async def test_albums_are_imported_undone_excluded_and_brought_back_in_linear_work(meter, tmp_path):
    async def life(count):
        photos, table, works = tmp_path / f"photos-{count}", tmp_path / "albums.csv", {}
        rows = ["path,album,tags"]
        for n in range(count):
            path = samples.save(photos / ("odd" if n % 2 else "even") / f"{n}.jpg", samples.picture(n).resize((32, 24)))
            # Side by side at the top, side by side under a heading, and of one name under many headings.
            rows.append(f"{path},{(f'Album {n}', f'Trips/{n}', f'Day {n}/Edited')[n % 3]},tag {n}")
        table.write_text("\n".join(rows))
        async with Pibe.open(tmp_path / f"collection-{count}") as pibe:
            await scan_inline(pibe, [photos], descriptor="color")
            with meter.counting() as works["import"]:
                await pibe.call("commit", preview=(await pibe.import_table(table)).facts["preview"])
            imported = (await state(pibe)).albums()
            for tool in ("undo", "redo"):
                with meter.counting() as works[tool]:
                    await pibe.call(tool)
            for choice in ("exclude", "forget"):
                with meter.counting() as works[choice]:
                    await scan_inline(pibe, **{choice: ["odd/"]})
            assert (await state(pibe)).albums() == imported
        return works

    assert not grown_over(8.5, await life(18), await life(144))


async def test_the_trees_between_the_steps_of_a_change_are_freed_at_once(own):
    def trees():
        return sum(isinstance(each, Tree) for each in gc.get_objects())

    timeline = own.collection.timeline
    run = Run(timeline, timeline.head.seq, timeline.head.tree, 10_000)
    gc.disable()
    try:
        before = trees()
        for image in range(1, 31):
            Create(name=f"Album {image}", to=0, images=[image]).perform(run.draft)
        assert trees() <= before + 1
    finally:
        gc.enable()


async def add_events(pibe, session, count, images):
    """Each moves the next of the images to an album that it is not in, and tags it."""
    timeline = pibe.collection.timeline
    author = Author(name="a test", via="python", session=session)
    await timeline.catch_up()

    async def append_all():
        for image in islice(cycle(images), count):
            tree, number = timeline.head.tree, timeline.head.seq
            run = Run(timeline, number, tree, await timeline.store.reserve(100))
            free = [album for album in sorted(tree.names) if not tree.holds(image, album)]
            await run.perform(MoveImage(images=[image], to=free[image // 2 % 2]))
            await run.perform(AddTag(name="seen", images=[image]))
            await timeline.advance((await timeline.append("change", author, run.proposal("Moved")))[1])

    await timeline.store.write(append_all)


async def test_a_session_is_reverted_in_linear_work(meter, tmp_path, monkeypatch):
    async def reverts(count):
        photos, works = tmp_path / f"photos-{count}", {}
        for n in range(count + 1):
            samples.save(photos / f"{n}.jpg", samples.picture(n).resize((32, 24)))
        async with Pibe.open(tmp_path / f"collection-{count}") as pibe:
            await scan_inline(pibe, [photos], descriptor="color")
            await pibe.change(*(create(name, []) for name in "ABCD"))
            await add_events(pibe, "first", count, range(1, count + 1))
            await add_events(pibe, "last", count, range(1, count + 1, 2))
            for session in ("first", "last"):
                for scope in ({}, {"cluster": "A"}):
                    with meter.counting() as works[session, *scope]:
                        action = {"do": "revert", "session": session, **scope}
                        await pibe.call("preview", actions=[action, create("New", [f"i{count + 1}"])])
        return works

    # Else all trees of the short history would be in memory.
    monkeypatch.setattr("pibe_mcp.log.timeline.RECENT", 2)
    assert not grown_over(9, await reverts(8), await reverts(64))


async def test_the_history_of_an_image_reads_only_the_moves_that_it_shows(own, monkeypatch):
    await own.change(*(create(name, []) for name in "ABCD"))
    await add_events(own, "one", 60, [1])
    read, row = set(), Store.row
    monkeypatch.setattr(Store, "row", lambda store, seq: read.add(seq) or row(store, seq))
    facts = (await own.call("history", image="i1")).facts
    assert (facts["total"], len(facts["events"])) == (61, 20)
    assert len(read) <= 25
