"""Bringing the tree in line with the catalog, as one scan or rebuild event."""

import asyncio
from dataclasses import dataclass

import numpy as np

from pibe_mcp.arrays import Ids, as_ids
from pibe_mcp.log import writing
from pibe_mcp.log.events import Author, Kind, Proposal, Step
from pibe_mcp.log.perform import Run
from pibe_mcp.pictures.catalog import AMONG, Catalog, as_json
from pibe_mcp.service.collection import Collection
from pibe_mcp.service.scanning import returning
from pibe_mcp.text import counted, joined
from pibe_mcp.tree.patch import ROOT
from pibe_mcp.tree.tree import Tree


@dataclass
class Backlog:
    new: Ids
    edited: list[int]
    excluded: list[int]

    def __bool__(self) -> bool:
        return bool(len(self.new) or self.edited or self.excluded)


def backlog(catalog: Catalog, tree: Tree, model: int) -> Backlog:
    """New images wait until they have a vector of the model."""
    excluded = [image for image in catalog.excluded() if tree.holds(image)]
    edited = catalog.column("SELECT id FROM images WHERE logged IS NOT hash AND logged != ''")
    known = as_ids(())
    if catalog.value("SELECT count(*) FROM images WHERE excluded = 0") != tree[ROOT].count - len(excluded):
        known = np.sort(as_ids(catalog.column("SELECT id FROM images WHERE excluded = 0 AND ? IN (0, model)", model)))
    return Backlog(known[~tree.present(known)], [image for image in edited if tree.holds(image)], excluded)


async def publish(collection: Collection, author: Author, *, regrow: int | None = None, kind: Kind = "scan") -> None:
    """New images descend the tree. With `regrow`, the whole tree is instead built anew on that model's vectors."""
    catalog, spaces, timeline = collection.catalog, collection.spaces, collection.timeline

    async def work_for(tree: Tree) -> Backlog:
        return await asyncio.to_thread(
            backlog, catalog, tree, spaces.recipe(tree.space_id).model if regrow is None else regrow
        )

    def hashed(images: list[int]) -> dict[str, object]:
        return {
            "images": images,
            "hashes": catalog.column(f"SELECT hash FROM images WHERE id {AMONG} ORDER BY id", as_json(images)),
        }

    head = await timeline.catch_up()
    work = await work_for(head.tree)
    everything = (
        np.setdiff1d(np.concatenate([head.tree.members(), work.new]), as_ids(work.excluded))
        if regrow is not None
        else work.new[:0]
    )
    space = (
        await asyncio.to_thread(spaces.create, regrow or 0, collection.settings, everything) if len(everything) else 0
    )

    async def plan(run: Run) -> Proposal:
        tree = run.draft.tree
        work = await work_for(tree)
        if work.excluded:
            await run.perform(Step(do="forget", images=work.excluded))
        if work.edited:
            await run.perform(Step.model_validate({"do": "edit", **hashed(sorted(work.edited))}))
        await asyncio.to_thread(spaces.extend, space or tree.space_id, work.new)
        homes, tags = await returning.homes(collection, run.draft.tree, work.new)
        fresh = homes.pop(ROOT, [])
        if space or fresh:
            step = {"do": "rebuild", "space": space, "asked": kind == "rebuild"} if space else {"do": "add"}
            await run.perform(Step.model_validate({**step, **await asyncio.to_thread(hashed, fresh)}))
        for album, images in homes.items():
            await run.perform(Step.model_validate({"do": "add", "to": album, **hashed(images)}))
        for name, images in tags.items():
            await run.perform(Step(do="tag", name=name, images=images))
        return await asyncio.to_thread(run.proposal, _summary(collection, work, kind, tree.space_id, space))

    if work or space:
        await writing.record(timeline, kind, author, plan)
    await asyncio.to_thread(_note_logged, catalog, timeline.head.tree)


def _summary(collection: Collection, work: Backlog, kind: Kind, old_space: int, space: int) -> str:
    changes = [
        len(work.new) and counted(len(work.new), "new image"),
        work.edited and f"{len(work.edited):,} edited",
        work.excluded and f"{len(work.excluded):,} excluded",
    ]
    found = joined(*changes, by=", ")
    old_model, model = (collection.spaces.recipe(each).model for each in (old_space, space))
    if kind == "rebuild" or (space and model != old_model):
        verb = "Rebuilt the tree on" if kind == "rebuild" else "Switched the tree to"
        name = collection.spaces.model_name(model).partition("@")[0]
        return joined(f"{verb} {name} vectors, keeping all that was pinned", found, by="; ")
    return f"Scanned: {found or 'built the tree anew, keeping all that was pinned'}"


def _note_logged(catalog: Catalog, tree: Tree) -> None:
    ids = as_ids(catalog.column("SELECT id FROM images WHERE logged IS NOT hash"))
    if len(ids := ids[tree.present(ids)]):
        with catalog.transaction() as db:
            db.execute(f"UPDATE images SET logged = hash WHERE id {AMONG} AND NOT +excluded", (as_json(ids.tolist()),))
