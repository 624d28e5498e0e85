"""Erasing what is excluded or forgotten. An image keeps only its id, its hashes and its points in the spaces."""

import asyncio
import logging

from pibe_mcp import migrations
from pibe_mcp.arrays import Images, as_ids
from pibe_mcp.catalog.catalog import Catalog
from pibe_mcp.catalog.vectors import BEING_WRITTEN
from pibe_mcp.collection.collection import Collection
from pibe_mcp.privacy.finding import Paths, hidden_by

logger = logging.getLogger(__name__)


async def erase(collection: Collection, paths: Paths) -> None:
    """An image that also has a file elsewhere stays, without these paths and what their files said."""
    await collection.store.write(collection.store.erase_previews_with_names)
    await asyncio.to_thread(_erase_files, collection, paths)


def _erase_files(collection: Collection, paths: Paths) -> None:
    catalog = collection.catalog
    collection.trail.erase_file_names()
    for backup in collection.folder.glob(migrations.BACKUPS):
        backup.unlink()
    entries = catalog.analyses.entries()
    vector_files = [collection.spaces.descriptors(entry.id) for entry in entries if entry.width]
    with catalog.transaction():
        hidden = hidden_by(catalog, paths)
        images = as_ids(sorted(hidden.images))
        collection.pictures.cache.erase({content for _, content in catalog.images.every_hash(images)})
        catalog.files.erase(paths.files, images)
        catalog.files.erase_displaced(paths.displaced)
        catalog.images.erase(images)
        for entry in entries:
            catalog.analyses.erase(entry, images)
        erase_descriptions(catalog, hidden.partly)
        # Should this be killed before they are zeroed, the next scan finds the rows so marked.
        for file in vector_files:
            file.announce(images)
        catalog.scan_state.update(erasures=catalog.scan_state.load().erasures + 1)
    for file in vector_files:
        file.clear(file.marked(BEING_WRITTEN))
    logger.info("Erased %d paths and %d images", len(paths.files), len(images))


def erase_descriptions(catalog: Catalog, images: Images) -> None:
    """What these images' files and sidecars said. Those that are in sight are read again."""
    with catalog.transaction():
        for entry in catalog.analyses.entries():
            if entry.per_file:
                catalog.analyses.erase(entry, images)
        catalog.analyses.files_changed(images)
