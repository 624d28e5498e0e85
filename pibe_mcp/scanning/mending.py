"""Making again what was lost: vectors from the photos, and the catalog's images from the log."""

import asyncio
import logging
import shutil

import numpy as np

from pibe_mcp.arrays import as_ids
from pibe_mcp.catalog.vectors import BEING_WRITTEN, LOST
from pibe_mcp.collection.collection import Collection
from pibe_mcp.collection.soundness import Unknown
from pibe_mcp.collection.spaces import Recipe
from pibe_mcp.tree.tree import Tree

logger = logging.getLogger(__name__)


async def repair_catalog(collection: Collection) -> None:
    """Give the catalog the images and spaces that only the log has. The rest of the scan finds their files."""
    store = collection.store
    last, _ = await store.last_scan()
    if unknown := await collection.soundness.unknown(0, last):
        head = await collection.timeline.catch_up()
        await asyncio.to_thread(_adopt, collection, unknown, head.tree)


def _adopt(collection: Collection, unknown: Unknown, tree: Tree) -> None:
    catalog, spaces = collection.catalog, collection.spaces
    logger.warning("Taking %d images and %d spaces from the log", len(unknown.images), len(unknown.spaces))
    images = as_ids(sorted(unknown.images))
    held = images[tree.present(images)]
    with catalog.transaction():
        # These ids may have been given to other pictures. Those get new ones.
        catalog.files.erase((), images)
        # With no path, no rule can say whether a picture is private. It shows again once its file is found in sight.
        collection.pictures.cache.erase({content for contents in unknown.images.values() for content in contents})
        catalog.images.adopt(unknown.images, excluded=set(np.setdiff1d(images, held).tolist()))
        for entry in catalog.analyses.entries():
            catalog.analyses.erase(entry, images)
            catalog.analyses.make_due(held, [entry.id])
            if entry.width:
                spaces.descriptors(entry.id).mark(images, BEING_WRITTEN)
        for space in sorted(unknown.spaces):
            # Its recipe is gone. Colour is always at hand, and the scan then switches to the model that is wanted.
            spaces.add(Recipe(distance=collection.settings.distance, size=tree[0].count), identity=space)
            spaces.points(space).mark(np.union1d(catalog.images.all(), catalog.images.excluded()), LOST)
        spaces.refresh()
        for space in spaces.recipes:
            spaces.points(space).mark(images, LOST)
        catalog.scan_state.update(points_lost=True, settled=True, switch_due=True)


def note_damage(collection: Collection, tree: Tree, *, repair: bool) -> None:
    """Make the damaged vectors due. Without `repair`, refuse where that would give up imported ones."""
    catalog, spaces = collection.catalog, collection.spaces
    spaces.refresh()
    damage = collection.soundness.damage(tree, thoroughly=repair)
    if collection.soundness.imported(damage) and not repair:
        raise collection.soundness.refusal(damage)
    if damage:
        logger.warning("Vectors of %d models and %d spaces are damaged", len(damage.models), len(damage.spaces))
    for space in spaces.recipes:
        file = spaces.points(space)
        if space in damage.spaces:
            with catalog.transaction():
                file.mark(np.union1d(damage.spaces[space], file.damaged()), LOST)
                catalog.scan_state.update(points_lost=True)
        file.accept()
    for model in spaces.models:
        file = spaces.descriptors(model)
        # Rows that a killed scan was writing may hold anything.
        lost = file.marked(BEING_WRITTEN)
        if model in damage.models:
            # So may those that no image has, and search learns what is usual from a sample of all rows.
            lost = np.union1d(damage.models[model], file.unwritten(np.arange(len(file.all()))))
        if len(lost):
            with catalog.transaction():
                catalog.analyses.note_lost(model, lost)
                file.mark(lost, BEING_WRITTEN)
            file.clear(lost)
        file.accept()


async def remake_points(collection: Collection) -> None:
    """Once the models' vectors are back. They give the same points, unless a picture was edited or excluded since."""

    def remake() -> None:
        state = collection.catalog.scan_state
        for space, recipe in collection.spaces.recipes.items():
            points = collection.spaces.points(space)
            if recipe.provisional and len(points.marked(LOST)):
                state.update(estimates_lost=sorted({space, *state.load().estimates_lost}))
            collection.spaces.extend(space, np.union1d(points.marked(LOST), points.marked(BEING_WRITTEN)))
        # Snapshots hold sums of points.
        shutil.rmtree(collection.timeline.snapshots.folder, ignore_errors=True)
        state.update(points_lost=False)

    await asyncio.to_thread(remake)
    await collection.timeline.forget()
