"""What differs between the trees after two events."""

import asyncio

import numpy as np

from pibe_mcp.arrays import as_ids
from pibe_mcp.log.mentions import relocated
from pibe_mcp.results.auditing import AlbumChange, Compared
from pibe_mcp.service.call import Call, View
from pibe_mcp.service.showing import show
from pibe_mcp.service.viewing.comparison import Comparison
from pibe_mcp.service.viewing.legends import named
from pibe_mcp.tree.albums import album_at, refiled
from pibe_mcp.tree.draft import difference
from pibe_mcp.tree.tree import Tree


async def diff(call: Call, first: str, second: str) -> Compared:
    start, end = await call.event(first), await call.event(second)
    before, after = await call.view_of(start), await call.view_of(end)
    touched = (await call.collection.timeline.between(start, end)).clusters
    return await asyncio.to_thread(_show, call, before, after, list(touched))


def _album_changes(before: Tree, after: Tree) -> dict[int, AlbumChange]:
    changes = {}
    for album in sorted(before.names.keys() | after.names.keys()):
        if album not in before.names:
            changes[album] = AlbumChange(album=named(after, album), state="new")
        elif album not in after.names:
            changes[album] = AlbumChange(album=named(before, album), state="gone")
        elif change := _change_within(before, after, album):
            changes[album] = change
    return changes


def _change_within(before: Tree, after: Tree, album: int) -> AlbumChange | None:
    """For an album that both trees have. Re-clustering inside it is no change."""
    old, new = before[album], after[album]
    if old.digest == new.digest and album_at(before, album) == album_at(after, album):
        return None
    gained = len(np.setdiff1d(after.members(album), before.members(album)))
    heading = after.album_of(new.shape.parent)
    change = AlbumChange(
        album=named(after, album),
        state="changed",
        former_name=old.shape.name if old.shape.name != new.shape.name else None,
        new_heading=named(after, heading) if before.album_of(old.shape.parent) != heading else None,
        new_cover=old.shape.cover != new.shape.cover,
        gained=gained,
        lost=old.count + gained - new.count,
    )
    return None if change == AlbumChange(album=change.album, state="changed") else change


def _show(call: Call, first: View, second: View, touched: list[int]) -> Compared:
    before, after = first.tree, second.tree
    patch = difference(before, after, touched)
    leaves = relocated(patch, difference(after, before, touched))
    added = sorted(image for image, (old, _) in leaves.items() if old is None)
    removed = sum(new is None for _, new in leaves.values())
    rehomed = refiled(before, after, touched).images
    # An image can change album with its whole leaf.
    moved = np.union1d(rehomed, as_ids(image for image, both in leaves.items() if None not in both))
    albums = _album_changes(before, after)
    telling = (rehomed, "Moved"), (as_ids(added), "Added"), (moved, "Regrouped")
    marked, verb = next((pair for pair in telling if len(pair[0])), telling[0])
    comparison = Comparison(call.collection.meaning, before, after, marked, list(albums), verb)
    sheet, sections = comparison.arranged(f"From e{first.event} to e{second.event}")
    return Compared(
        **vars(show(call, second, sheet)),
        first=f"e{first.event}",
        second=f"e{second.event}",
        earlier=f"e{min(first.event, second.event)}",
        added=len(added),
        removed=removed,
        moved=len(moved),
        changed_album=len(rehomed),
        clusters_touched=len(patch.clusters),
        albums=list(albums.values()),
        tags_added={tag: len(images) for tag, images in patch.tagged.items()},
        tags_removed={tag: len(images) for tag, images in patch.untagged.items()},
        sections=sections,
    )
