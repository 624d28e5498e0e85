"""What earlier events did to images' albums and tags, whether or not the images were in the tree at the time.

An excluded image is in no tree, but it still has a place, which is where it comes back to. It starts with the place
that it had. If its album is dissolved or merged, it goes along with the rest, and an undo, redo, revert or return does
to it what it does to any image. All this follows from the log, so nothing is stored about it.
"""

import asyncio
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

from pibe_mcp.log.annotating import Order
from pibe_mcp.log.choosing import Choosers
from pibe_mcp.log.effects import Effects
from pibe_mcp.log.events import BY_SCANS, BY_USERS
from pibe_mcp.log.overruled import Overruled
from pibe_mcp.log.partial import Partial
from pibe_mcp.log.places import Moves, Place, places_in
from pibe_mcp.log.steps import (
    Add,
    BackStep,
    Forget,
    MoveCluster,
    Rebuild,
    Removal,
    Rename,
    Return,
    ReturnPart,
    Revert,
    RevertPart,
    ScanStep,
    Step,
    Tagging,
)
from pibe_mcp.log.store import BATCH, Store
from pibe_mcp.log.timeline import Timeline
from pibe_mcp.tree.albums import album_path, caseless, tag_spellings
from pibe_mcp.tree.annotations import Edits, entries
from pibe_mcp.tree.change import Change
from pibe_mcp.tree.patch import ROOT
from pibe_mcp.tree.texts import TURN, is_turn
from pibe_mcp.tree.tree import Tree


async def ever_excluded(store: Store, last: int) -> set[int]:
    return set[int]().union(*(await store.exclusions(last)).values())


async def lifted_since(store: Store, event: int, last: int) -> set[int]:
    """The images that came back from an exclusion after an event."""
    scanned = any(kind in BY_SCANS for kind in (await store.kinds(event, last)).values())
    if not scanned or not (excluded := await ever_excluded(store, last)):
        return set()
    arrivals: list[tuple[int, ScanStep]] = await store.steps(BY_SCANS, [Add, Rebuild], event, last)
    return excluded.intersection(image for _, step in arrivals for image in step.images)


class Decisions:
    """The images that one change moved, tagged, untagged or ordered. A revert or a return chooses nothing anew."""

    def __init__(self, steps: Sequence[Step], moved: Sequence[int]) -> None:
        self.any = not all(isinstance(step, BackStep) for step in steps)
        self.moved = set(moved) if self.any else set()
        self.tags: dict[str, set[int]] = defaultdict(set)
        for step in steps:
            if isinstance(step, Tagging | Order):
                self.tags[caseless(step.name)].update(step.images)


class Past:
    """The log up to some event. It follows only the excluded images that it is asked about."""

    def __init__(self, timeline: Timeline, effects: Effects) -> None:
        self.timeline, self.effects = timeline, effects
        # The places of the followed images that are excluded now, and how their tags were last spelt.
        self.excluded: dict[int, Place] = {}
        self.spellings: dict[str, str] = {}
        self._by_album: dict[int, set[int]] = defaultdict(set)
        # For each followed image, its place from some events on. None stands for wherever the tree has it.
        self._history: dict[int, list[tuple[int, Place | None]]] = defaultdict(list)
        # For each event, the places before and after it of the excluded images that it moved.
        self._excluded_moves: dict[int, dict[int, tuple[Place, Place]]] = defaultdict(dict)
        self._decisions: dict[int, Decisions] = {}
        self._movers, self._taggers = Choosers(effects, self._moved_in), Choosers(effects, self._tagged_in)
        self._annotators = Choosers(effects, self._annotated_in)
        # For some events, the images in their trees that changed album.
        self._refiled: dict[int, set[int]] = {}
        self.partial = Partial(timeline, effects, self.moves, self.places_at)
        # The last event that excluded a followed image, and the last that changed the place of one.
        self._last_exclusion = self._last_change = 0

    @staticmethod
    async def of(timeline: Timeline, first: int, last: int, following: set[int]) -> "Past":
        """The past from event `first` to `last`, or from the start if there are excluded images to follow."""
        store = timeline.store
        if not following:
            return Past(timeline, await Effects.of(store, first, last))
        past, steps = Past(timeline, Effects()), defaultdict[int, list[Step]](list)
        start = min(seq for seq, images in (await store.exclusions(last)).items() if not following.isdisjoint(images))
        found: list[tuple[int, Step]] = await store.steps(BY_USERS, [BackStep, Removal, Rename], 0, last)
        scans: list[tuple[int, Step]] = await store.steps(BY_SCANS, [Forget, Add, Rebuild], start - 1, last)
        for seq, step in found + scans:
            steps[seq].append(step)
        for seq, kind in (await store.kinds(0, last)).items():
            if kind in BY_SCANS:
                await past._scan(seq, [step for step in steps[seq] if isinstance(step, ScanStep)], following)
            else:
                await past.follow(seq, steps[seq])
            past.effects.add(seq, kind)
        return past

    async def places_at(self, event: int, images: Collection[int]) -> dict[int, Place]:
        """The places of followed images after an event."""
        tree = await self.timeline.tree_at(event)
        self.spellings |= tag_spellings(tree)
        places = dict.fromkeys(images, Place()) | await asyncio.to_thread(places_in, tree, images)
        for image in images:
            history = self._history.get(image, [])
            count = bisect_right(history, event, key=lambda entry: entry[0])
            if count and (place := history[count - 1][1]) is not None:
                places[image] = place
        return places

    async def moves(self, event: int, change: Change) -> Moves:
        """What an event did to the images in its tree, and to the followed ones that were excluded then."""
        moves = await asyncio.to_thread(Moves.of, change)
        moves.add(self._excluded_moves.get(event, {}))
        return moves

    async def unless_chosen_since(self, event: int, moves: Moves) -> Moves:
        """An event's moves, without the images whose album or tag was chosen again by a change still in effect."""
        await self._movers.cover(event)
        left = Moves({image: both for image, both in moves.albums.items() if not await self._is_refiled(image, event)})
        for tag, changed in moves.tags.items():
            await self._taggers.cover(event)
            left.tags[tag] = {i: had for i, had in changed.items() if not await self._is_retagged(i, tag, event)}
        return left

    async def moved_since(self, event: int, images: Iterable[int]) -> set[int]:
        """Those of the images that were moved on purpose by later changes, as far as those are still in effect."""
        await self._movers.cover(event)
        moved = set()
        for image in images:
            for seq in self._movers.since(event, image):
                if image in self._decisions[seq].moved and image not in (await self.partial.taken(seq)).images:
                    moved.add(image)
                    break
        return moved

    async def annotated_since(self, event: int, edits: Edits) -> set[tuple[str, str]]:
        """Those of the annotations that they set. An image's turn in an order stays if its tag does."""
        await self._annotators.cover(event)
        if any(map(is_turn, edits)):
            await self._taggers.cover(event)
        annotated = set()
        for kind, key, _ in entries(edits):
            if is_turn(kind) and await self._is_retagged(int(key[1:]), kind.removeprefix(TURN), event):
                annotated.add((kind, key))
            for seq in self._annotators.since(event, (kind, key)):
                if (kind, key) not in (await self.partial.taken(seq)).annotations:
                    annotated.add((kind, key))
                    break
        return annotated

    async def read_ahead(self, events: Sequence[int]) -> None:
        """Before several events are reverted: read what moved their images last, in one pass along the log.

        Otherwise each would be reached from a snapshot, which may be thousands of events away.
        """
        await self._movers.cover(first := min(events))
        images = set[int]().union(*(await self._moved_in(events)).values())
        latest = {next(self._movers.since(first, image), first) for image in images}
        for seq in sorted(latest.difference(events)):
            await self._refiled_in(seq)

    async def _is_refiled(self, image: int, since: int) -> bool:
        for seq in self._movers.since(since, image):
            if image not in (await self.partial.taken(seq)).images:
                before, after = self._excluded_moves.get(seq, {}).get(image, (Place(), Place()))
                if before.album != after.album or image in await self._refiled_in(seq):
                    return True
        return False

    async def _is_retagged(self, image: int, tag: str, since: int) -> bool:
        for seq in self._taggers.since(since, (tag, image)):
            if image not in (await self.partial.taken(seq)).tagged:
                return True
        return False

    async def _refiled_in(self, event: int) -> set[int]:
        if event not in self._refiled:
            change = await self.timeline.change(event)
            self._refiled[event] = await asyncio.to_thread(lambda: set(change.refiled.images.tolist()))
        return self._refiled[event]

    async def _decided_in(self, events: Collection[int]) -> dict[int, Decisions]:
        unread = [seq for seq in events if seq not in self._decisions]
        for start in range(0, len(unread), BATCH):
            for seq, intent in (await self.timeline.store.intents(unread[start : start + BATCH])).items():
                self._decisions[seq] = Decisions(intent.steps, intent.moved)
        return {seq: self._decisions[seq] for seq in events if self._decisions[seq].any}

    async def _moved_in(self, events: Collection[int]) -> dict[int, set[int]]:
        decided = await self._decided_in(events)
        return {seq: each.moved.union(self._excluded_moves.get(seq, ())) for seq, each in decided.items()}

    async def _tagged_in(self, events: Collection[int]) -> dict[int, list[tuple[str, int]]]:
        decided = await self._decided_in(events)
        return {seq: [(tag, i) for tag, some in each.tags.items() for i in some] for seq, each in decided.items()}

    async def _annotated_in(self, events: Collection[int]) -> dict[int, set[tuple[str, str]]]:
        return await self.timeline.store.annotated(await self._decided_in(events))

    async def follow(self, seq: int, steps: Sequence[Step]) -> None:
        """Take in the steps of the next event by a user."""
        if not self.excluded or not any(map(self._may_move_excluded, steps)):
            for step in steps:
                self.effects.go_back(seq, step)
            return
        before = await self.timeline.tree_at(seq - 1)
        # The albums that there are, step by step: an image goes back only to one that exists.
        albums = {ROOT, *before.names}
        for step in steps:
            if isinstance(step, Return):
                albums = {ROOT, *(await self.timeline.tree_at(step.events[0])).names}
                self._move(seq, await self.places_at(step.events[0], list(self.excluded)))
                self.effects.go_back(seq, step)
            elif isinstance(step, ReturnPart):
                await self._return_part(seq, step, before, albums)
                self._hand_on(seq, step.heirs[0] if step.heirs else {}, albums)
                self.effects.go_back(seq, step)
            elif isinstance(step, Revert | RevertPart):
                overruled = Overruled()
                for number, event in enumerate(sorted(step.events, reverse=True)):
                    await self._revert(seq, step, event, albums, overruled)
                    self._hand_on(seq, step.heirs[number] if step.heirs else {}, albums)
                    self.effects.invert(seq, event, step)
            elif isinstance(step, Rename):
                albums.add(step.cluster)
            elif isinstance(step, Removal) and step.heirs:
                self._hand_on(seq, step.heirs[0], albums)
        if not all(map(_records_heirs, steps)):
            self._hand_on(seq, _unrecorded_heirs(before, await self.timeline.tree_at(seq), steps), albums)

    def moved_excluded(self, seq: int) -> bool:
        return bool(self._excluded_moves.get(seq))

    def _may_move_excluded(self, step: Step) -> bool:
        """Whether a step could move an excluded image. Most can't, and their trees need not be read."""
        if isinstance(step, Return | ReturnPart):
            return step.events[0] < self._last_change
        if isinstance(step, Revert | RevertPart):
            # The first release's reverts do not say which albums they removed.
            if not step.exact or any(e < self._last_exclusion or self.moved_excluded(e) for e in step.events):
                return True
            return any(self._by_album.get(album) for heirs in step.heirs for album in heirs)
        return isinstance(step, Removal | Rename) and bool(self._by_album.get(step.cluster))

    async def _scan(self, seq: int, steps: Sequence[ScanStep], following: set[int]) -> None:
        for step in steps:
            images = following.intersection(step.images)
            if not isinstance(step, Forget):
                for image in images & self.excluded.keys():
                    self._put(seq, image, None)
            elif images:
                self._last_exclusion = seq
                for image, place in (await self.places_at(seq - 1, images)).items():
                    self._put(seq, image, place)

    async def _return_part(self, seq: int, step: ReturnPart, now: Tree, albums: set[int]) -> None:
        change, moves, part = await self.partial.moves_since(step, now, self.excluded)
        albums |= part.clusters & change.before.names.keys()
        self._move_back(seq, part.of_moves(moves.only(self.excluded)), albums)

    async def _revert(
        self, seq: int, step: Revert | RevertPart, event: int, albums: set[int], overruled: Overruled
    ) -> None:
        change = await self.timeline.change(event)
        part, moves = await self.partial.due(step, event, change)
        restored = change.before.names.keys() - change.after.names.keys() - overruled.albums.removed
        albums |= restored if part is None else restored & part.clusters
        self.spellings = tag_spellings(change.before) | self.spellings
        moves = moves.only(self.excluded)
        if step.together and not self.effects.is_taken_back(event):
            overruled.note_images(moves, self.excluded)
            overruled.note_removed(change, albums)
        if moves.images():
            self._move_back(seq, overruled.without(await self.unless_chosen_since(event, moves)), albums)

    def _move_back(self, seq: int, moves: Moves, albums: set[int]) -> None:
        for image, (was, became) in moves.albums.items():
            if self.excluded[image].album == became and was in albums:
                self._move(seq, {image: self.excluded[image]._replace(album=was)})
        for tag, changed in moves.tags.items():
            for image, had in changed.items():
                place = self.excluded[image]
                self._move(seq, {image: place._replace(tags=place.tags | {tag} if had else place.tags - {tag})})

    def _hand_on(self, seq: int, heirs: Mapping[int, int], albums: set[int]) -> None:
        for album, heir in heirs.items():
            albums.discard(album)
            self._move(seq, {image: self.excluded[image]._replace(album=heir) for image in self._by_album[album]})

    def _move(self, seq: int, places: Mapping[int, Place]) -> None:
        unseen = self._excluded_moves[seq]
        for image, place in places.items():
            if place != (now := self.excluded[image]):
                before, _ = unseen.pop(image, (now, now))
                if before != place:
                    unseen[image] = before, place
                self._put(seq, image, place)

    def _put(self, seq: int, image: int, place: Place | None) -> None:
        if (old := self.excluded.pop(image, None)) is not None:
            self._by_album[old.album].discard(image)
        if place is not None:
            self.excluded[image] = place
            self._by_album[place.album].add(image)
        self._history[image].append((seq, place))
        self._last_change = seq


def _records_heirs(step: Step) -> bool:
    return step.exact if isinstance(step, BackStep) else isinstance(step, Removal) and bool(step.heirs)


def _unrecorded_heirs(before: Tree, after: Tree, steps: Sequence[Step]) -> dict[int, int]:
    """The first release recorded no heirs. Take a merge's target, or else the nearest heading that is left."""
    targets = {step.cluster: step.to for step in steps if isinstance(step, MoveCluster) and after.find(step.to)}
    return {
        album: after.album_of(targets[album])
        if album in targets
        else next((above for above in reversed(album_path(before, album)) if above in after.names), ROOT)
        for album in before.names.keys() - after.names.keys()
    }
