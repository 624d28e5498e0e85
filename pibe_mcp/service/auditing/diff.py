"""What differs between the trees after two events."""

import asyncio
from collections.abc import Mapping

import numpy as np

from pibe_mcp.arrays import Ids, as_ids
from pibe_mcp.errors import PibeError
from pibe_mcp.log.mentions import relocated
from pibe_mcp.results.auditing import Compared
from pibe_mcp.service.call import Call, View
from pibe_mcp.service.showing import show
from pibe_mcp.service.viewing import differences
from pibe_mcp.service.viewing.comparison import Comparison
from pibe_mcp.service.viewing.legends import id_of, named
from pibe_mcp.tree.albums import refiled
from pibe_mcp.tree.draft import difference
from pibe_mcp.tree.patch import ROOT


async def diff(call: Call, first: str, second: str, top: int) -> Compared:
    """Only what lies at or below the cluster `top` in either tree."""
    start, end = await call.event(first), await call.event(second)
    before, after = await call.view_of(start), await call.view_of(end)
    if not before.tree.find(top) and not after.tree.find(top):
        message = f"c{top} was not there after e{start}, nor after e{end}."
        raise PibeError(message, f"`history` with cluster=c{top} lists its events.", "not_found")
    touched = (await call.collection.timeline.between(start, end)).clusters
    return await asyncio.to_thread(_show, call, before, after, list(touched), top)


def _show(call: Call, first: View, second: View, touched: list[int], top: int) -> Compared:
    before, after = first.tree, second.tree
    within = None if top == ROOT else differences.images_in(before, after, top)

    def inside(images: Ids) -> Ids:
        return np.sort(images) if within is None else np.intersect1d(images, within)

    def counts(tags: Mapping[str, list[int]]) -> dict[str, int]:
        return {tag: count for tag, images in tags.items() if (count := len(inside(as_ids(images))))}

    patch = difference(before, after, touched)
    leaves = relocated(patch, difference(after, before, touched))
    added = inside(as_ids(image for image, (old, _) in leaves.items() if old is None))
    removed = inside(as_ids(image for image, (_, new) in leaves.items() if new is None))
    rehomed = inside(refiled(before, after, touched).images)
    # An image can change album with its whole leaf.
    moved = np.union1d(rehomed, inside(as_ids(image for image, both in leaves.items() if None not in both)))
    albums = differences.album_changes(before, after, differences.albums_in(before, after, top), within)
    clusters, subject = set(patch.clusters), None
    if top != ROOT:
        trees = [tree for tree in (after, before) if tree.find(top)]
        clusters, subject = clusters & {node.id for tree in trees for node in tree.walk(top)}, named(trees[0], top)
    telling = (rehomed, "Moved"), (added, "Added"), (moved, "Regrouped")
    marked, verb = next((pair for pair in telling if len(pair[0])), telling[0])
    focus = [*([top] if subject else []), *(id_of(change.album.ref) for change in albums)]
    comparison = Comparison(call.collection.meaning, before, after, marked, focus, verb)
    title = f"From e{first.event} to e{second.event}"
    sheet, sections = comparison.arranged(f"{title}, in {subject.label}" if subject else title)
    return Compared(
        **vars(show(call, second, sheet)),
        first=f"e{first.event}",
        second=f"e{second.event}",
        earlier=f"e{min(first.event, second.event)}",
        within=subject,
        added=len(added),
        removed=len(removed),
        moved=len(moved),
        changed_album=len(rehomed),
        clusters_touched=len(clusters),
        albums=albums,
        texts=differences.text_changes(before, after, top),
        tags_added=counts(patch.tagged),
        tags_removed=counts(patch.untagged),
        sections=sections,
    )
