"""How the first release ran `revert` and `return`, faults included, so that `replay --recompute` can check its events.

Nothing new is written this way: see `going_back`.
"""

import asyncio

import numpy as np

from pibe_mcp.arrays import as_ids
from pibe_mcp.log.events import BY_SCANS
from pibe_mcp.log.steps import Add, AddTag, BackStep, Return
from pibe_mcp.log.timeline import Timeline
from pibe_mcp.tree import actions, compensate
from pibe_mcp.tree.change import Change
from pibe_mcp.tree.draft import Draft
from pibe_mcp.tree.membership import file_into
from pibe_mcp.tree.patch import ROOT, Patch
from pibe_mcp.tree.tree import Tree


async def go_back(timeline: Timeline, base: int, draft: Draft, step: BackStep) -> None:
    if isinstance(step, Return):
        await _return(timeline, base, draft, *step.events)
        return
    # The last event of each change that has been applied or turned an odd number of times since.
    query = (
        "SELECT max(seq) FROM events WHERE seq > ? AND seq <= ? AND kind IN ('change', 'undo', 'redo') "
        "GROUP BY coalesce(target, seq) HAVING count(*) % 2"
    )
    later = {seq for (seq,) in await timeline.store.query(query, min(step.events), base)} - set(step.events)
    moved_later = {image for intent in (await timeline.store.intents(later)).values() for image in intent.moved}
    for event in sorted(step.events, reverse=True):
        await asyncio.to_thread(_revert, draft, await timeline.change(event), moved_later)


def _revert(draft: Draft, change: Change, moved_later: set[int]) -> None:
    today, before, after, inverse = draft.tree, change.before, change.after, change.inverse
    tagged = {tag: list(filter(today.holds, images)) for tag, images in inverse.tagged.items()}
    compensate.take_back(draft, change, moved_later)
    draft.apply(Patch(tagged=tagged, untagged=inverse.untagged))
    if today.digest == after.digest:
        return
    clusters = [cluster for cluster in inverse.clusters if _role(before, cluster) != _role(after, cluster)]
    parts = [tree.members(cluster) for cluster in clusters for tree in (before, after, today) if tree.find(cluster)]
    images = np.unique(np.concatenate([as_ids(()), *parts]))
    images = images[today.present(images)]
    albums, knew = today.albums_of(images), before.present(images) & after.present(images)
    known = images[knew]
    chosen_since = np.isin(known, as_ids(moved_later)) & (today.leaves_of(known) != after.leaves_of(known))
    goes_back = (albums[knew] == after.albums_of(known)) & ~chosen_since
    albums[knew] = np.where(goes_back, before.albums_of(known), albums[knew])
    file_into(draft, images, albums)


def _role(tree: Tree, cluster: int) -> tuple[int, bool] | None:
    """For an album or a pinned cluster: its parent, and whether it is an album."""
    shape = tree.shape(cluster)
    return (shape.parent, shape.name is not None) if shape and shape.kept else None


async def _return(timeline: Timeline, base: int, draft: Draft, event: int) -> None:
    earlier, patch = await timeline.tree_at(event), await timeline.between(base, event)
    await asyncio.to_thread(compensate.restore, draft, earlier, {*patch.clusters, *draft.touched}, earlier.space_id)

    def newer(images: list[int]) -> list[int]:
        return [image for image in images if draft.tree.holds(image) and not earlier.holds(image)]

    for _, add in await timeline.store.steps(BY_SCANS, [Add], event, base):
        if add.to != ROOT and (images := newer(add.images)):
            await asyncio.to_thread(file_into, draft, as_ids(images), np.full(len(images), add.to))
    for _, tag in await timeline.store.steps(BY_SCANS, [AddTag], event, base):
        actions.tag(draft, newer(tag.images), tag.name, present=True)
