"""Finding an album that may since have been renamed or removed. History and a partial revert both take such ones."""

from collections.abc import AsyncIterator
from typing import NamedTuple

from pibe_mcp.log.queries import Queries
from pibe_mcp.log.timeline import Timeline
from pibe_mcp.service.call import number_of
from pibe_mcp.service.refs import Refs, albums_called
from pibe_mcp.text import folded
from pibe_mcp.tree.tree import Tree


class Found(NamedTuple):
    """An album, and a tree that has it. That tree may hold excluded images."""

    album: int
    tree: Tree

    @property
    def name(self) -> str:
        return self.tree.names[self.album]


async def album_ever(refs: Refs, ref: str) -> Found | None:
    """Today's album of that name, or else the last to have had it. None if `ref` is no name, and never was an album."""
    call, tree = refs.call, refs.tree
    timeline, last = call.collection.timeline, call.head.seq
    if (cluster := number_of(ref, "c")) is None:
        if not albums_called(tree, ref):
            async for found in once_called(timeline, last, ref):
                return Found(found.album, tree) if found.album in tree.names else found
        cluster = await refs.cluster(ref)
    return await by_id(timeline, last, tree, cluster)


async def by_id(timeline: Timeline, last: int, today: Tree, cluster: int) -> Found | None:
    if cluster in today.names:
        return Found(cluster, today)
    event = await Queries(timeline.store).last_as_album(cluster, last)
    return None if event is None else Found(cluster, await timeline.tree_at(event))


async def once_called(timeline: Timeline, last: int, ref: str) -> AsyncIterator[Found]:
    """The albums that have gone by a name or a path of names, the latest first."""
    for event, album, name in await Queries(timeline.store).earlier_names(last):
        if folded(ref).endswith(folded(name)):
            tree = await timeline.tree_at(event)
            if album in albums_called(tree, ref):
                yield Found(album, tree)
