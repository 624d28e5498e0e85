"""Seeded histories, in which each batch is taken back a part at a time."""

import random
import shutil
from contextlib import suppress

import pytest

from pibe_mcp.errors import PibeError
from pibe_mcp.service.api import Pibe
from pibe_mcp.service.viewing.differences import changes_in, text_changes
from pibe_mcp.tree.albums import album_path
from tests.service.going_back import (
    Meant,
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
from tests.state import create, move
from tests.stress.inline import scan_inline

pytestmark = pytest.mark.anyio
IMAGES = list(range(1, 181, 6))


def random_action(rng, tree, name):
    def album():
        return f"c{rng.choice(sorted(tree.names))}"

    images = [f"i{image}" for image in rng.sample(IMAGES, rng.choice([1, 4]))]
    unnamed = f"c{tree[tree.leaf_of(rng.choice(IMAGES))].shape.parent or tree.leaf_of(2)}"
    if len(tree.names) < 3:
        return create(name, images)
    return rng.choice(
        [
            create(name, images, under=rng.choice(["c0", album()])),
            move(images, album()),
            move(images, rng.choice(["c0", unnamed, album()])),
            rename(rng.choice([unnamed, album()]), name),
            nest(album(), rng.choice(["c0", unnamed, album(), album()])),
            rng.choice([merge(album(), album()), dissolve(album())]),
            describe(album(), name),
            rng.choice([tag(rng.choice("xy"), images, rng.choice(["tag", "untag"])), caption(images[0], name)]),
        ]
    )


def subtree(tree, album):
    """All that belongs to an album, by id: names, headings, images and descriptions."""
    images = tree.members()
    return {
        inner: (
            tree.names[inner],
            tree.album_of(tree[inner].shape.parent),
            set(images[tree.albums_of(images) == inner].tolist()),
            tree.annotations.get("about", f"c{inner}"),
        )
        for inner in tree.names
        if album in album_path(tree, inner)
    }


def place(tree, image):
    return tree.album_of(tree.leaf_of(image)), tree.tags_of(image), tree.annotations.get("caption", f"i{image}")


class History:
    def __init__(self, pibe, seed):
        self.pibe, self.rng, self.names, self.parts = client(pibe, "user"), random.Random(seed), 0, 0

    @property
    def head(self):
        return self.pibe.collection.timeline.head

    async def batch(self, author=None):
        start = self.head.seq
        while self.head.seq == start:
            self.names += 4
            actions = [random_action(self.rng, self.head.tree, f"n{self.names + n}") for n in range(4)]
            with suppress(PibeError):
                await (author or self.pibe).change(*actions)

    async def go_back(self, **what):
        try:
            await self.pibe.change(revert(**what))
        except PibeError as error:
            assert error.code == "no_change", error
            return False
        return True

    async def take_a_part(self, way, before):
        """With an undo and a redo, or while some images are excluded."""
        rng, pibe, after = self.rng, self.pibe, self.head.tree
        album, images, paths = rng.choice(sorted({*before.names, *after.names})), rng.sample(IMAGES, 8), []
        by_album = rng.random() < 0.7
        if rng.random() < 0.3:
            paths = await paths_of(pibe, *(f"i{image}" for image in rng.sample(sorted({*IMAGES} - {*images}), 8)))
            await scan_inline(pibe, exclude=paths)
        scope = {"cluster": f"c{album}"} if by_album else {"images": [f"i{image}" for image in images]}
        changed = await self.go_back(**way, **scope)
        self.parts += changed
        if paths:
            await scan_inline(pibe, forget=paths)
        now = self.head.tree
        if by_album:
            assert subtree(now, album) == subtree(before, album)
            assert (Meant.of(now).tags, Meant.of(now).captions) == (Meant.of(after).tags, Meant.of(after).captions)
            albums = {album, *subtree(before, album), *(after.names.keys() - now.names.keys())}
            trees = before, after
            images = [i for i in IMAGES if any(albums.intersection(album_path(t, t.leaf_of(i))) for t in trees)]
        else:
            assert all(place(now, image) == place(before, image) for image in images)
        assert all(place(now, image) == place(after, image) for image in IMAGES if image not in images)
        if changed and not paths and rng.random() < 0.3:
            assert (await pibe.call("undo")).facts["digest"] == after.digest
            assert (await pibe.call("redo")).facts["digest"] == now.digest

    async def round(self):
        before, point = self.head.tree, self.head.seq
        author = client(self.pibe, f"author {point}")
        await self.batch(author)
        whole = {"event": f"e{point + 1}"}
        if self.rng.random() < 0.4:
            await self.batch(author)
            whole = {"session": await session_of(author)}
        way = self.rng.choice([whole, whole, {"to": f"e{point}"}])
        if self.rng.random() < 0.15:
            await scan_inline(self.pibe, rebuild=True)
        for _ in range(2):
            await self.take_a_part(way, before)
        if self.rng.random() < 0.6:
            await self.go_back(**whole)
            assert Meant.of(self.head.tree) == Meant.of(before)
        await self.batch()

    async def check_album_histories(self):
        """Against a look at every event."""
        timeline, expected = self.pibe.collection.timeline, {}
        for event, kind in (await timeline.store.kinds(0, self.head.seq)).items():
            before, after = await timeline.tree_at(event - 1), await timeline.tree_at(event)
            for album in {*before.names, *after.names} if kind not in ("scan", "rebuild") else ():
                if changes_in(before, after, album) or text_changes(before, after, album, of_images=False):
                    expected.setdefault(album, []).insert(0, f"e{event}")
        for album, events in expected.items():
            facts = (await self.pibe.call("history", cluster=f"c{album}")).facts
            assert ([event["event"] for event in facts["events"]], facts["total"]) == (events[:20], len(events))


@pytest.mark.parametrize("seed", [0, 1])
async def test_each_part_goes_back_exactly_and_all_parts_make_the_whole(pibe, template, tmp_path, seed):
    await pibe.collection.current()
    history = History(pibe, seed)
    await history.batch()
    for _ in range(5):
        await history.round()
    assert history.parts
    await history.check_album_histories()
    await pibe.verify(recompute=True)
    async with Pibe.open(shutil.copytree(template / "collection", tmp_path / "other")) as other:
        await replay_onto(other, pibe, tmp_path)
        assert await meant(other) == await meant(pibe)
