"""An open collection: the one place where the log, the catalog and the caches are wired together."""

import asyncio
import os
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path

from pibe_mcp import storage
from pibe_mcp.errors import PibeError
from pibe_mcp.log.snapshots import Snapshots
from pibe_mcp.log.stacks import Stacks
from pibe_mcp.log.store import Store
from pibe_mcp.log.timeline import Timeline
from pibe_mcp.log.trail import Trail
from pibe_mcp.pictures.catalog import Catalog
from pibe_mcp.pictures.originals import Pictures
from pibe_mcp.pictures.thumbnails import Thumbnails
from pibe_mcp.service import folder as layout
from pibe_mcp.service import settings
from pibe_mcp.service.jobs import Jobs
from pibe_mcp.service.meaning import Meaning
from pibe_mcp.service.scanning.background import Scanner
from pibe_mcp.service.spaces import Spaces
from pibe_mcp.sheets.painter import Painter
from pibe_mcp.tree import actions
from pibe_mcp.tree.draft import Draft
from pibe_mcp.tree.tree import Tree


@dataclass
class Collection:
    folder: Path
    writable: bool
    catalog: Catalog
    spaces: Spaces
    timeline: Timeline
    trail: Trail
    pictures: Pictures
    painter: Painter
    meaning: Meaning
    scanner: Scanner
    jobs: Jobs = field(default_factory=Jobs)
    stacks: Stacks = field(init=False)

    @property
    def store(self) -> Store:
        return self.timeline.store

    @property
    def settings(self) -> settings.Settings:
        return settings.load(self.catalog)

    def check_writable(self) -> None:
        if not self.writable:
            raise PibeError(
                "This collection is open read-only. To change it, start PIBE without --read-only, "
                "on a collection whose folder can be written."
            )

    async def tree_at(self, event: int) -> Tree:
        """An earlier tree as it may be shown today."""
        tree = await self.timeline.tree_at(event)
        return tree if tree is self.timeline.head.tree else await asyncio.to_thread(self.without_excluded, tree)

    def without_excluded(self, tree: Tree) -> Tree:
        draft = Draft(tree, 0)
        if excluded := [image for image in self.catalog.excluded() if tree.holds(image)]:
            actions.forget(draft, excluded)
        return draft.tree


@asynccontextmanager
async def open_collection(
    path: str | os.PathLike[str], *, create: bool = False, read_only: bool = False
) -> AsyncIterator[Collection]:
    folder = Path(layout.resolved(path))
    if not layout.is_collection(folder):
        if read_only or not (create or (folder / layout.LOG).exists()):
            raise PibeError(f"There is no collection at {folder}. Make one with `pibe scan FOLDER --collection DIR`.")
        layout.create(folder)
    for name in (layout.LOG, layout.CATALOG):
        if not (folder / name).exists():
            raise PibeError(f"{folder / name} is missing. {storage.RESTORE}")
    writable = not read_only and all(os.access(folder / name, os.W_OK) for name in ("", layout.LOG, layout.CATALOG))
    async with AsyncExitStack() as stack:
        store = await stack.enter_async_context(Store.open(folder / layout.LOG, writable=writable))
        catalog = Catalog(folder / layout.CATALOG, writable=writable)
        stack.callback(catalog.close)
        spaces = Spaces(folder / layout.VECTORS, catalog)
        timeline = Timeline(store, Snapshots(folder / layout.CACHE / "snapshots", spaces, writable=writable))
        trail = Trail(folder / layout.TRAIL, writable=writable)
        pictures = Pictures(catalog, Thumbnails(folder / layout.CACHE / "thumbnails.sqlite", writable=writable))
        painter, meaning, scanner = Painter(pictures), Meaning(catalog, spaces), Scanner(folder)
        collection = Collection(folder, writable, catalog, spaces, timeline, trail, pictures, painter, meaning, scanner)
        collection.stacks = Stacks(lambda space: spaces.model_name(spaces.recipe(space).model))
        for part in (trail, pictures, painter):
            stack.callback(part.close)
        for closing in (timeline.close, store.drain, collection.jobs.close, scanner.close):
            stack.push_async_callback(closing)
        yield collection
