"""From what an action says to ids, in the tree as the earlier actions of its preview have left it."""

import asyncio
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pibe_mcp.collection.where import Where
from pibe_mcp.errors import PibeError
from pibe_mcp.log.events import BY_USERS
from pibe_mcp.service.call import Call, number_of
from pibe_mcp.service.changing.planning import Planner
from pibe_mcp.service.refs import Refs
from pibe_mcp.service.showing import recall
from pibe_mcp.service.viewing.comparison import cut_at
from pibe_mcp.service.where import matching
from pibe_mcp.text import counted, quoted
from pibe_mcp.tree.actions import label, outside
from pibe_mcp.tree.tree import Tree


class Chosen(NamedTuple):
    images: list[str]
    except_: list[str]
    where: Where | None
    top: int | None

    def is_bulk(self) -> bool:
        """Whether anything but images' own refs selects."""
        return not self.images or any(number_of(ref, "i") is None for ref in self.images)


@dataclass
class Resolver:
    call: Call
    planner: Planner
    amended: Tree | None = None

    @property
    def tree(self) -> Tree:
        return self.planner.tree

    @property
    def refs(self) -> Refs:
        return Refs(self.call, self.tree, self.amended)

    async def cluster(self, ref: str) -> int:
        return await self.refs.cluster(ref)

    async def images(self, chosen: Chosen, title: str, bound_for: int | None = None) -> list[int]:
        """Images that are `bound_for` a cluster stay in other albums, unless the user pointed at them."""
        if not chosen.top and chosen.is_bulk():
            await asyncio.to_thread(self._check_found_something, chosen.images)
        selection = await self.refs.images(chosen.images or (["c0"] if chosen.where else []), chosen.top)
        images = np.setdiff1d(selection.images, (await self.refs.images(chosen.except_)).images, assume_unique=True)
        if chosen.where:
            images = await matching(self.call, self.tree, chosen.where, images)
        if not len(images):
            raise PibeError("That selects no images.", "Check `images`, `except` and `where`.", "not_found")
        action = len(self.planner.action_sizes) + 1
        self.planner.cuts += [cut_at(ranking, chosen.top or 0, action, quoted(title)) for ranking in selection.rankings]
        if bound_for is not None:
            allowed = {*self.tree.path(bound_for), *selection.albums}
            # The page has a button for it.
            remedy = "" if self.call.caller.via == "page" else "Add take=true to take them."
            images = self.planner.outside_other_albums(images, allowed, selection.singled, remedy)
        return list(images.tolist())

    def _check_found_something(self, refs: list[str]) -> None:
        """A `top` of 0 reads as not given, so passing on a cut of 0 would otherwise select the whole sheet."""
        for ref in refs:
            if number_of(ref, "s") is not None and recall(self.call.collection.trail, ref)[0].cut == 0:
                hint = "If some of its images are right after all, name them, or give a `top` of 1 or more."
                raise PibeError(f"The search of {ref} found nothing that fits.", hint, "not_found")

    def not_yet_in(self, target: int, images: list[int]) -> list[int]:
        moving = outside(self.planner.run.draft, images, target)
        if already := len(images) - len(moving):
            note = f"{counted(already, 'image')} of the selection: already in {label(self.tree, target)}."
            self.planner.notes.append(note)
        return moving

    async def events_of(self, session: str) -> list[int]:
        if events := await self.call.log.edits_of_session(session.strip(), self.planner.run.base):
            return events
        message = f"No session {quoted(session, 60)} has changed anything."
        raise PibeError(message, "`history` shows each event's session.", "not_found")

    async def revertible(self, ref: str) -> int:
        if (event := await self.call.event(ref)) and (await self.call.collection.store.header(event)).kind in BY_USERS:
            return event
        message = f"e{event} is a scan, a mark or a rebuild, and can't be reverted by itself."
        raise PibeError(message, "Use revert with `to` to return to an earlier point.", "not_allowed")
