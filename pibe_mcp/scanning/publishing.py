"""Bringing the tree in line with the catalog, as one scan or rebuild event."""

import asyncio
import logging
from dataclasses import dataclass
from itertools import compress

import numpy as np

from pibe_mcp.arrays import Ids, as_ids
from pibe_mcp.collection.collection import Collection
from pibe_mcp.collection.spaces import Recipe
from pibe_mcp.log import writing
from pibe_mcp.log.events import Author, Proposal
from pibe_mcp.log.perform import Run
from pibe_mcp.log.steps import Add, AddTag, FileEdited, Forget, Rebuild, ScanStep
from pibe_mcp.scanning import returning
from pibe_mcp.scanning.deciding import Build
from pibe_mcp.text import counted, joined
from pibe_mcp.tree.patch import ROOT
from pibe_mcp.tree.tree import Tree

SCAN = Author(name="the background scan", via="scan", session="")
KEEPING = "keeping albums and pins"

logger = logging.getLogger(__name__)


@dataclass
class Backlog:
    new: Ids
    edited: list[int]
    excluded: list[int]

    def __bool__(self) -> bool:
        return bool(len(self.new) or self.edited or self.excluded)


def backlog(collection: Collection, tree: Tree, build: Build | None) -> Backlog:
    """New images wait until they have a vector to be placed by, and while they may be private."""
    catalog = collection.catalog
    excluded, edited, new = catalog.images.excluded(), catalog.images.edited(), as_ids(())
    excluded = excluded[tree.present(excluded)]
    if catalog.images.count() != tree[ROOT].count - len(excluded):
        collection.guard.refresh()
        known = catalog.images.all()
        lacking = catalog.analyses.lacking(build.model) if build else collection.spaces.unplaceable(tree.space_id)
        waiting = np.union1d(lacking, collection.guard.sight.images)
        new = np.setdiff1d(known[~tree.present(known)], waiting, assume_unique=True)
    return Backlog(new, sorted(edited[tree.present(edited)].tolist()), sorted(excluded.tolist()))


async def publish(collection: Collection, author: Author, build: Build | None = None) -> None:
    """New images descend the tree. With `build`, the whole tree is instead built anew."""
    catalog, spaces, timeline = collection.catalog, collection.spaces, collection.timeline

    async def work_for(tree: Tree) -> Backlog:
        return await asyncio.to_thread(backlog, collection, tree, build)

    async def with_hashes(step: ScanStep) -> ScanStep:
        return step.replace(hashes=await asyncio.to_thread(catalog.images.hashes, step.images))

    head = await timeline.catch_up()
    work, space = await work_for(head.tree), 0
    if build and len(
        everything := np.setdiff1d(np.concatenate([head.tree.members(), work.new]), as_ids(work.excluded))
    ):
        space = await asyncio.to_thread(lambda: spaces.create(build.model, collection.settings, everything))
    asked = bool(space and build and build.asked)

    async def plan(run: Run) -> Proposal:
        tree = run.draft.tree
        work = await work_for(tree)
        if work.excluded:
            await run.perform(Forget(images=work.excluded))
        if work.edited:
            await run.perform(await with_hashes(FileEdited(images=work.edited)))
        await asyncio.to_thread(spaces.extend, space or tree.space_id, work.new)
        by_album, by_tag = await returning.by_album_and_tag(collection, run.draft.tree, work.new)
        fresh = by_album.pop(ROOT, [])
        if space:
            await run.perform(await with_hashes(Rebuild(images=fresh, space=space, asked=asked)))
        elif fresh:
            await run.perform(await with_hashes(Add(images=fresh)))
        for album, images in by_album.items():
            await run.perform(await with_hashes(Add(to=album, images=images)))
        for name, images in by_tag.items():
            await run.perform(AddTag(name=name, images=images))
        return await asyncio.to_thread(run.proposal, _summary(collection, work, asked, tree.space_id, space))

    if work or space:
        header = await writing.record(timeline, "rebuild" if asked else "scan", author, plan)
        logger.info("e%d: %s", header.seq, header.summary)
        await asyncio.to_thread(catalog.scan_state.update, **await _last_scan(collection))
    await asyncio.to_thread(_note_logged, collection, timeline.head.tree)


async def _last_scan(collection: Collection) -> dict[str, object]:
    """Note the last scan in the catalog, so that opening need not check that event against it."""
    return dict(zip(("log_seq", "log_hash"), await collection.store.last_scan(), strict=True))


async def set_aside_hidden(collection: Collection) -> None:
    """Before a change: take what is hidden out of the tree, so that the change neither counts nor moves it.

    Nothing is erased. An image that turns out not to be private gets its album and tags back.
    """

    async def plan(run: Run) -> Proposal:
        images = (await asyncio.to_thread(collection.hidden_in, run.draft.tree)).tolist()
        await run.perform(Forget(images=images))
        return run.proposal(f"Scanned: {len(images):,} excluded")

    if len(await asyncio.to_thread(collection.hidden_in, collection.timeline.head.tree)):
        await writing.record(collection.timeline, "scan", SCAN, plan)


def _summary(collection: Collection, work: Backlog, asked: bool, old_space: int, space: int) -> str:
    changes = [
        len(work.new) and counted(len(work.new), "new image"),
        work.edited and f"{len(work.edited):,} edited",
        work.excluded and f"{len(work.excluded):,} excluded",
    ]
    found = joined(*changes, by=", ")
    old_model, model = (collection.spaces.model_of(each) for each in (old_space, space))
    if asked or (space and model.id != old_model.id):
        verb = "Rebuilt the tree on" if asked else "Switched the tree to"
        recipe = collection.spaces.recipe(space)
        distance = recipe.distance != Recipe.distance and f"the {recipe.distance} distance"
        vectors = f"{model.label.partition('@')[0]} vectors"
        method = joined(vectors, distance, bool(recipe.k) and "the paper's preset", by=", ")
        return joined(f"{verb} {method}, {KEEPING}", found, by="; ")
    return f"Scanned: {found or f'built the tree anew, {KEEPING}'}"


def _note_logged(collection: Collection, tree: Tree) -> None:
    images = collection.catalog.images.unlogged()
    if len(images := images[tree.present(images)]):
        collection.catalog.images.note_logged(images)
    if parted := collection.catalog.scan_state.load().parted:
        arrived = tree.present(as_ids(image for image, _ in parted))
        collection.catalog.scan_state.update(parted=list(compress(parted, ~arrived)))
