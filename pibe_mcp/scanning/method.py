"""Changes of method that do not come from a scan: an import of vectors, and an undo of such a change."""

import asyncio
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pibe_mcp.arrays import Ids
from pibe_mcp.catalog.analyses import IMPORTED, Registration
from pibe_mcp.collection.collection import Collection
from pibe_mcp.descriptors.projection import quantize
from pibe_mcp.log.events import Author
from pibe_mcp.progress import Progress
from pibe_mcp.scanning.deciding import Build
from pibe_mcp.scanning.publishing import publish

CHUNK = 8_192


def follow_tree(collection: Collection, space: int, left: int) -> None:
    """Make the settings those of a space that the user went back to. Otherwise the next scan would leave it again."""
    recipe, model = collection.spaces.recipe(space), collection.spaces.model_of(space)
    with collection.catalog.transaction():
        collection.catalog.settings.update(preset="paper" if recipe.k else "default", distance=recipe.distance)
        # A tree that was on colour before and after may be waiting for the model.
        if recipe.k or model != collection.spaces.model_of(left):
            imported = model.id if model.descriptor == IMPORTED else 0
            collection.catalog.settings.update(descriptor=model.descriptor, imported=imported)
            collection.catalog.scan_state.update(switch_due=False)


async def switch_to_imported(
    collection: Collection, author: Author, name: str, images: Ids, vectors: NDArray[Any], progress: Progress
) -> None:
    """Store one row for each image, and rebuild the tree on them. The caller holds the scanner's turn."""
    catalog = collection.catalog

    def store() -> int:
        model = catalog.analyses.register(Registration(-1, IMPORTED, name, vectors.shape[1]))
        for start in range(0, len(images), CHUNK):
            rows = quantize(vectors[start : start + CHUNK].astype(np.float32))
            collection.spaces.descriptors(model).write(images[start : start + CHUNK], rows)
            progress("storing vectors", start + len(rows), len(images))
        # One transaction: if this is killed after it, the next scan finishes the switch.
        with catalog.transaction():
            catalog.analyses.note_results(model, name, images, final=True)
            catalog.settings.update(descriptor=IMPORTED, preset="default", imported=model)
            catalog.scan_state.update(asked_by=author.model_dump(), switch_due=True, model_asked=True, settled=True)
        return model

    model = await asyncio.to_thread(store)
    progress("building the tree", 0, 0)
    await publish(collection, author, Build(model, asked=True))
    await asyncio.to_thread(catalog.scan_state.update, asked_by=None, switch_due=False, model_asked=False)
