"""Which parts of earlier events the partial reverts and returns take back, and what is still due of each event.

Nothing of this is stored. It follows from the steps and the trees around their events.
"""

import asyncio
from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field

from pibe_mcp.arrays import as_ids
from pibe_mcp.log.effects import Effects
from pibe_mcp.log.parts import Finder, Part, albums_under
from pibe_mcp.log.places import Moves, Place
from pibe_mcp.log.steps import PartStep, ReturnPart, Revert, RevertPart
from pibe_mcp.log.timeline import Timeline
from pibe_mcp.tree.change import Change
from pibe_mcp.tree.patch import ROOT
from pibe_mcp.tree.tree import Tree


@dataclass
class Partial:
    timeline: Timeline
    effects: Effects
    # Those of `Past`, which know about excluded images too.
    moves: Callable[[int, Change], Awaitable[Moves]]
    places_at: Callable[[int, Collection[int]], Awaitable[dict[int, Place]]]
    # By the `id` of a step, which is kept so that no other gets that. Its events may be too many to compare each time.
    _parts: dict[int, tuple[RevertPart, dict[int, Part]]] = field(default_factory=dict)
    # What `taken` has answered since the effects last changed. It is asked once for each image.
    _taken: dict[tuple[int, bool], Part] = field(default_factory=dict)
    _taken_in: tuple[int, int] = (0, 0)

    async def moves_since(self, step: ReturnPart, now: Tree, places: Mapping[int, Place]) -> tuple[Change, Moves, Part]:
        """The net change from a return's point to a tree, and the step's part of it.

        `places` are today's places of the images that one of the two trees lacks.
        """
        (point,) = step.events
        intents = await self.timeline.store.intents(self.effects.turned_since(point) - self.effects.rebuilds)
        moved = as_ids(sorted({image for intent in intents.values() for image in intent.moved}))
        then, earlier = await self.timeline.tree_at(point), await self.places_at(point, places)

        def net() -> tuple[Change, Moves, Part]:
            change = Change.between(then, now, moved[then.present(moved) & now.present(moved)].tolist())
            moves = Moves.of(change)
            images = as_ids(moves.images())
            moves = moves.only(set(images[then.present(images) & now.present(images)].tolist()))
            moves.add({image: (earlier[image], place) for image, place in places.items()})
            return change, moves, Finder(step.cluster, set(step.images)).next_part(change, moves)

        return await asyncio.to_thread(net)

    async def parts(self, step: PartStep, events: Sequence[int]) -> dict[int, Part]:
        """What concerns the step's album or images in some events, for each of them that has any."""
        finder, found = Finder(step.cluster, set(step.images)), {}
        for event in sorted(events):
            if part := await self._next_part(finder, event):
                found[event] = part, finder.outward
        passers = finder.passers()
        return {event: part.without_passers(passers, out) for event, (part, out) in found.items()}

    async def parts_of(self, step: RevertPart) -> dict[int, Part]:
        if id(step) not in self._parts:
            self._parts[id(step)] = step, await self.parts(step, step.events)
        return self._parts[id(step)][1]

    async def _next_part(self, finder: Finder, event: int) -> Part:
        change = await self.timeline.change(event)
        return await asyncio.to_thread(finder.next_part, change, await self.moves(event, change))

    async def part(self, seq: int, step: PartStep, event: int) -> Part:
        """What a step of event `seq` takes back of an earlier event."""
        if isinstance(step, RevertPart):
            return (await self.parts_of(step)).get(event, Part())
        # A return may pass over thousands of events, so only its two ends tell which images passed through.
        (point,) = step.events
        finder = Finder.after(await self.timeline.tree_at(point), step.cluster, set(step.images))
        part = await self._next_part(finder, event)
        if step.cluster == ROOT or not part.images:
            return part
        began, ended = [await self._outside(step.cluster, end, part.images) for end in (point, seq - 1)]
        return part.without_passers({image: album for image, album in began.items() if image in ended}, finder.outward)

    async def _outside(self, album: int, event: int, images: Collection[int]) -> dict[int, int]:
        """Those of the images that were not under an album after an event, each with the one that it was in."""
        tree, places = await self.timeline.tree_at(event), await self.places_at(event, images)
        inside = albums_under(tree, album)
        return {image: place.album for image, place in places.items() if place.album not in inside}

    async def taken(self, event: int, *, for_good: bool = False) -> Part:
        """The parts of an event that have been taken back. `for_good` leaves out those that may have remains."""
        state = len(self.effects.turns), len(self.effects.partings)
        if state != self._taken_in:
            self._taken_in, self._taken = state, {}
        if (event, for_good) not in self._taken:
            taken = Part()
            for seq, step in self.effects.parts_taken(event):
                if not (for_good and self.effects.has_remains(event, seq)):
                    taken |= await self.part(seq, step, event) - await self.taken(seq)
            self._taken[event, for_good] = taken
        return self._taken[event, for_good]

    async def due(self, step: Revert | RevertPart, event: int, change: Change) -> tuple[Part | None, Moves]:
        """The part of one of its events that a step has to take back, or None for all of it, and the moves in that."""
        moves, taken = await self.moves(event, change), await self.taken(event, for_good=True)
        for image, origin in (await self.taken(event)).detours:
            moves.albums[image] = origin, moves.albums[image][1]
        if isinstance(step, RevertPart):
            part = (await self.parts_of(step)).get(event, Part()) - taken
        elif taken:
            part = await asyncio.to_thread(Part.whole, change, moves) - taken
        else:
            return None, moves
        return part, part.of_moves(moves)
