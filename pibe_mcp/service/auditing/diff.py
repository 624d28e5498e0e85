"""What differs between the trees after two events."""

import asyncio

import numpy as np

from pibe_mcp.arrays import as_ids
from pibe_mcp.log.mentions import relocated
from pibe_mcp.service.call import Call, View
from pibe_mcp.service.reply import Reply
from pibe_mcp.service.viewing.comparison import Comparison
from pibe_mcp.text import counted, joined, listed, quoted
from pibe_mcp.tree.actions import label
from pibe_mcp.tree.albums import album_at, refiled
from pibe_mcp.tree.draft import difference
from pibe_mcp.tree.tree import Tree

ALBUMS = 30


async def diff(call: Call, first: str, second: str) -> Reply:
    start, end = await call.event(first), await call.event(second)
    before, after = await call.view_of(start), await call.view_of(end)
    touched = (await call.collection.timeline.between(start, end)).clusters
    return await asyncio.to_thread(_show, call, before, after, list(touched))


def _album_changes(before: Tree, after: Tree) -> dict[int, str]:
    changes = {}
    for album in sorted(before.names.keys() | after.names.keys()):
        old, new = before.find(album), after.find(album)
        if not old or not old.shape.name:
            changes[album] = f"{label(after, album)} is new, with {counted(after[album].count, 'image')}"
        elif not new or not new.shape.name:
            changes[album] = f"{label(before, album)} is gone"
        elif old.digest != new.digest or album_at(before, album) != album_at(after, album):
            gained = len(np.setdiff1d(after.members(album), before.members(album)))
            heading = after.album_of(new.shape.parent)
            words = [
                old.shape.name != new.shape.name and f"was {quoted(old.shape.name)}",
                before.album_of(old.shape.parent) != heading and f"is now under {label(after, heading)}",
                old.shape.cover != new.shape.cover and "has another cover",
                gained and f"gained {gained:,}",
                (lost := old.count + gained - new.count) and f"lost {lost:,}",
            ]
            if any(words):
                changes[album] = f"{label(after, album)} {joined(*words, by=', ')}"
    return changes


def _show(call: Call, first: View, second: View, touched: list[int]) -> Reply:
    before, after = first.tree, second.tree
    patch = difference(before, after, touched)
    leaves = relocated(patch, difference(after, before, touched))
    added = sorted(image for image, (old, _) in leaves.items() if old is None)
    removed = sum(new is None for _, new in leaves.values())
    rehomed = refiled(before, after, touched).images
    # An image can change album with its whole leaf.
    moved = np.union1d(rehomed, as_ids(image for image, both in leaves.items() if None not in both))
    albums = _album_changes(before, after)
    title = f"From e{first.event} to e{second.event}"
    facts = {"added": len(added), "removed": removed, "moved": len(moved), "changed_album": len(rehomed)}
    lines = [
        f"{title}: {counted(len(added), 'image')} added, {removed:,} removed, {len(moved):,} in another place, "
        f"{len(rehomed):,} of them in another album; {counted(len(patch.clusters), 'cluster')} differ."
    ]
    if albums:
        more = f"; and {len(albums) - ALBUMS} more" if len(albums) > ALBUMS else ""
        lines.append(f"Albums: {'; '.join(list(albums.values())[:ALBUMS])}{more}")
    for words, tags in (("Tags added", patch.tagged), ("Tags removed", patch.untagged)):
        if tags:
            lines.append(
                f"{words}: {listed([f'{quoted(tag)} on {len(images):,}' for tag, images in tags.items()], 20)}"
            )
    telling = (rehomed, "Moved"), (as_ids(added), "Added"), (moved, "Regrouped")
    marked, verb = next((pair for pair in telling if len(pair[0])), telling[0])
    sheet, sections = Comparison(call, before, after, marked, list(albums), verb).show(title)
    next_steps = (
        f"Next: browse at=e{first.event} or at=e{second.event}; "
        f"history since=e{min(first.event, second.event)} says who did what."
    )
    return call.show(second, sheet, [*lines, *sections, next_steps], {**facts, "albums": list(albums.values())})
