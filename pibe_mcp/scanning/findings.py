"""What scans have found between two moments, whichever process ran them: from their events, and from the catalog."""

import asyncio

import numpy as np

from pibe_mcp.arrays import Ids, as_ids
from pibe_mcp.catalog.census import Census, count_files
from pibe_mcp.collection.collection import Collection
from pibe_mcp.log.events import BY_SCANS
from pibe_mcp.log.past import ever_excluded
from pibe_mcp.log.queries import Queries
from pibe_mcp.log.steps import Add, FileEdited, Forget, Rebuild, ScanStep
from pibe_mcp.results.status import Findings, SkippedFile
from pibe_mcp.text import printable
from pibe_mcp.tree.tree import Tree

SKIPPED_NAMED = 20


async def take_census(collection: Collection, earlier: Census | None = None) -> Census:
    # The tree may not have been loaded yet, and a census does not need it.
    event = await Queries(collection.store).last()
    return await asyncio.to_thread(count_files, collection.catalog, event, earlier)


async def found_between(collection: Collection, tree: Tree, before: Census, after: Census) -> Findings:
    """`tree` is the head as it may be shown. What it lacks counts as excluded, and as nothing else."""
    steps = await collection.store.steps(BY_SCANS, [ScanStep], before.event, after.event)
    once_excluded = as_ids(await ever_excluded(collection.store, after.event))
    return await asyncio.to_thread(
        _findings, collection, tree, before, after, [step for _, step in steps], once_excluded
    )


def _findings(
    collection: Collection, tree: Tree, before: Census, after: Census, steps: list[ScanStep], once_excluded: Ids
) -> Findings:
    def images_of(*kinds: type[ScanStep]) -> Ids:
        return np.unique(as_ids(image for step in steps if isinstance(step, kinds) for image in step.images))

    arrived, moved = images_of(Add, Rebuild), after.moved_since(before)
    new, let_in = np.setdiff1d(arrived, once_excluded), np.intersect1d(arrived, once_excluded)

    def known(images: Ids) -> int:
        """How many of these are in sight and not new."""
        return int(tree.present(np.setdiff1d(images, new)).sum())

    skipped = []
    if after.unreadable - before.unreadable:
        skipped = [(path, reason) for path, reason in collection.visible.skipped() if not before.knew_unreadable(path)]
    return Findings(
        since=f"e{before.event}",
        new=int(tree.present(new).sum()),
        edited=known(images_of(FileEdited)),
        moved=known(moved),
        missing=int(tree.present(np.setdiff1d(after.missing, before.missing)).sum()),
        back=known(np.union1d(let_in, np.setdiff1d(before.missing, np.concatenate([after.missing, moved])))),
        excluded=int((~tree.present(images_of(Forget))).sum()),
        skipped=len(skipped),
        skipped_files=[SkippedFile(path=printable(path), reason=reason) for path, reason in skipped[:SKIPPED_NAMED]],
        rebuilt=len(before.places) > 0 and any(isinstance(step, Rebuild) for step in steps),
    )
