"""The events that did something to one album, and what each did.

The log's index finds every event that changed anything at or below the album. Most need no further look, so only a few
trees are read, however long the history is.
"""

import asyncio
from dataclasses import dataclass, field

from pibe_mcp.log.events import BY_USERS
from pibe_mcp.log.steps import Return
from pibe_mcp.results.auditing import AlbumChange, TextChange
from pibe_mcp.service.call import Call
from pibe_mcp.service.viewing.differences import changes_in, text_changes
from pibe_mcp.tree.patch import ROOT
from pibe_mcp.tree.tree import Tree

Deeds = tuple[list[AlbumChange], list[TextChange]]


async def touching(call: Call, cluster: int) -> set[int]:
    """The events that changed a cluster or anything below it, if only by re-clustering."""
    events = set(await call.log.mentioning([f"c{cluster}"], 0, call.head.seq, or_wide=False))
    return events.union(seq for seq, _ in await call.collection.store.patching(cluster, call.head.seq))


@dataclass
class AlbumStory:
    call: Call
    album: int
    _deeds: dict[int, Deeds] = field(default_factory=dict)
    _reshaping: dict[int, list[int]] = field(default_factory=dict)

    async def events(self) -> set[int]:
        """Scans and rebuilds are left out: they only re-cluster an album, or hide and show excluded images."""
        call, store, last = self.call, self.call.collection.store, self.call.head.seq
        inside, doubtful = await self._inside_and_around()
        # A return may have done no more than rebuild it, and another event may have moved only excluded images.
        doubtful |= inside.intersection(seq for seq, _ in await store.steps(BY_USERS, [Return], 0, last))
        if hidden := [f"i{image}" for image in call.collection.guard.sight.images.tolist()]:
            doubtful |= inside.intersection(await call.log.mentioning(hidden, 0, last, or_wide=True))
        by_users = {seq for seq, kind in (await store.kinds(0, last)).items() if kind in BY_USERS}
        confirmed = [event for event in sorted(doubtful & by_users, reverse=True) if any(await self.deeds(event))]
        return ((inside - doubtful) & by_users).union(confirmed)

    async def deeds(self, event: int) -> Deeds:
        def compare(before: Tree, after: Tree) -> Deeds:
            return changes_in(before, after, self.album), text_changes(before, after, self.album, of_images=False)

        if event not in self._deeds:
            after, before = await self.call.collection.tree_at(event), await self.call.collection.tree_at(event - 1)
            self._deeds[event] = await asyncio.to_thread(compare, before, after)
        return self._deeds[event]

    async def _inside_and_around(self) -> tuple[set[int], set[int]]:
        """The events that changed something in it while it was an album, and those that may have moved or renamed it.

        Its heading changes with any cluster on the way up to that, so this goes back from one such event to the next.
        """
        call, album = self.call, self.album
        touched, inside, around = await touching(call, album), set[int](), set[int]()
        cursor: int | None = call.head.seq
        while cursor:
            tree = await call.collection.timeline.tree_at(cursor)
            if album in tree.names:
                path = tree.path(album)
                way_up = set(path[path.index(tree.album_of(path[-2])) :]) - {ROOT}
                event = max([await self._last_reshaping(cluster, cursor) for cluster in way_up])
                inside.update(seq for seq in touched if event < seq <= cursor)
                around.add(event)
                cursor = event - 1
            elif cursor := await call.log.last_as_album(album, cursor):
                around.add(cursor + 1)
        return inside, around

    async def _last_reshaping(self, cluster: int, last: int) -> int:
        """There is one, since making a cluster counts."""
        if cluster not in self._reshaping:
            self._reshaping[cluster] = await self.call.log.reshaping(cluster, self.call.head.seq)
        return max(event for event in self._reshaping[cluster] if event <= last)
