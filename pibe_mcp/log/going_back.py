"""The steps that go back, of which undo and redo are made too. docs/undo.md says what each promises."""

import asyncio
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

from pibe_mcp.arrays import as_ids
from pibe_mcp.log.overruled import Overruled
from pibe_mcp.log.parts import Part
from pibe_mcp.log.past import Past, lifted_since
from pibe_mcp.log.places import Moves, Place, places_in
from pibe_mcp.log.steps import BackStep, Return, ReturnPart, Revert, RevertPart, Step
from pibe_mcp.log.timeline import Timeline
from pibe_mcp.text import listed, quoted
from pibe_mcp.tree import compensate
from pibe_mcp.tree.albums import caseless, tag_spellings
from pibe_mcp.tree.annotations import Edits, entries
from pibe_mcp.tree.change import Change, has_subject
from pibe_mcp.tree.draft import Draft
from pibe_mcp.tree.membership import Altered, Spared, file_into, plan_taking_back, settle
from pibe_mcp.tree.patch import Patch
from pibe_mcp.tree.texts import is_turn

S = TypeVar("S", bound=BackStep)


@dataclass
class GoingBack:
    """One step, on a draft of the tree after event `base` that `earlier_steps` have worked on."""

    timeline: Timeline
    base: int
    draft: Draft
    earlier_steps: Sequence[Step]
    # The images that it takes back, and those that it has to leave where a later change put them.
    moved: set[int] = field(default_factory=set)
    left: set[int] = field(default_factory=set)

    async def perform(self, step: S) -> S:
        """Returns the step as it is recorded."""
        first = min(step.events)
        lifted = await lifted_since(self.timeline.store, first, self.base)
        lifted = set(filter(self.draft.tree.holds, lifted))
        # A return also brings back the changes from before its point that have been undone since.
        past = await Past.of(self.timeline, 1 if isinstance(step, Return | ReturnPart) else first, self.base, lifted)
        if isinstance(step, Return):
            await self._return(past, step, lifted)
            return step
        for earlier in self.earlier_steps:
            past.effects.go_back(self.base + 1, earlier)
        heirs, overruled = [], Overruled()
        if isinstance(step, ReturnPart):
            heirs.append(await self._return_part(past, step))
        elif isinstance(step, Revert | RevertPart):
            if len(step.events) > 1:
                await past.read_ahead(step.events)
            for event in sorted(step.events, reverse=True):
                heirs.append(await self._revert(past, step, event, overruled))
                past.effects.invert(self.base + 1, event, step)
        if isinstance(step, RevertPart):
            # It was not later work that kept the images which only passed through.
            parts = await past.partial.parts_of(step)
            self.left -= {image for part in parts.values() for image, _ in part.detours}
        return step.replace(heirs=heirs if any(heirs) else [])

    async def _return(self, past: Past, step: Return, lifted: set[int]) -> None:
        timeline, (event,) = self.timeline, step.events
        earlier, patch = await timeline.tree_at(event), await timeline.between(self.base, event)
        differing = {*patch.clusters, *self.draft.touched}
        await asyncio.to_thread(compensate.restore, self.draft, earlier, differing, step.space)
        places = await past.places_at(event, [image for image in sorted(lifted) if not earlier.holds(image)])
        await asyncio.to_thread(self._put, places, past.spellings)
        turned = past.effects.turned_since(event) - past.effects.rebuilds
        for intent in (await timeline.store.intents(turned)).values():
            self.moved.update(filter(self.draft.tree.holds, intent.moved))

    def _put(self, places: Mapping[int, Place], spellings: Mapping[str, str]) -> None:
        """Give images that are in no album, and have no tags, their places."""
        file_into(self.draft, as_ids(places), as_ids(place.album for place in places.values()))
        tagged = defaultdict(list)
        spellings = {**spellings, **tag_spellings(self.draft.tree)}
        for image, place in places.items():
            for tag in place.tags:
                tagged[spellings[tag]].append(image)
        self.draft.apply(Patch(tagged=dict(tagged)))

    async def _return_part(self, past: Past, step: ReturnPart) -> dict[int, int]:
        """As a revert of the net change since its point, which no later work follows."""
        then, today = await self.timeline.tree_at(step.events[0]), self.draft.tree
        images = await asyncio.to_thread(today.members)
        newer = await asyncio.to_thread(places_in, today, images[~then.present(images)].tolist())
        change, moves, part = await past.partial.moves_since(step, today, newer)
        moves = part.of_moves(moves)
        await asyncio.to_thread(self._retag, change, moves, past.spellings, part)
        await asyncio.to_thread(self._annotate_back, part.of_change(change), set())
        return await asyncio.to_thread(self._refile, change, part, moves, moves, set(), Spared())

    async def _revert(self, past: Past, step: Revert | RevertPart, event: int, overruled: Overruled) -> dict[int, int]:
        """Returns the albums that it removed, with their heirs."""
        change = await self.timeline.change(event)
        part, moves = await past.partial.due(step, event, change)
        images = as_ids(moves.images())
        moves = moves.only(set(images[self.draft.tree.present(images)].tolist()))
        if step.together and not past.effects.is_taken_back(event):
            await asyncio.to_thread(self._note_overruled, overruled, change, moves)
        due = overruled.without(await past.unless_chosen_since(event, moves))
        moved_later = await past.moved_since(event, change.moved)
        await asyncio.to_thread(self._retag, change, due, past.spellings, part)
        if change.inverse.annotations:
            spared = overruled.annotations | await past.annotated_since(event, change.inverse.annotations)
            texts = change if part is None else part.of_change(change)
            overruled.annotations |= await asyncio.to_thread(self._annotate_back, texts, spared)
        return await asyncio.to_thread(self._refile, change, part, moves, due, moved_later, overruled.albums)

    def _note_overruled(self, overruled: Overruled, change: Change, moves: Moves) -> None:
        today = self.draft.tree
        overruled.note_images(moves, places_in(today, moves.images()))
        overruled.note_removed(change, today.names)
        overruled.note_altered(change, change.refiled.albums, today)

    def _refile(
        self, change: Change, part: Part | None, moves: Moves, due: Moves, moved_later: set[int], spared: Spared
    ) -> dict[int, int]:
        draft, before, after, albums = self.draft, change.before, change.after, change.refiled.albums
        only, take_back = None, compensate.take_back
        if part is not None:
            only, take_back = Altered(part.clusters, part.headings), compensate.piece_by_piece
            change = part.of_change(change)
        plan = plan_taking_back(before, after, draft.tree, albums, due.albums, spared, only)
        # Images that changed album with their whole leaf are not put back one by one.
        moved = as_ids(change.moved)
        moved = moved[draft.tree.present(moved) & (before.leaves_of(moved) != after.leaves_of(moved))]
        with draft.stage():
            # The clusters from before a change of space would mean nothing on today's vectors.
            if before.space_id == after.space_id:
                left = set(take_back(draft, replace(change, moved=moved.tolist()), moved_later))
                self.moved |= set(moved.tolist()) - left - moves.albums.keys()
                self.left |= left - moves.albums.keys()
            elif part is not None:
                compensate.restore_covers(draft, change)
            settle(draft, plan, before)
        images = as_ids(moves.albums)
        is_back = draft.tree.albums_of(images) == as_ids(was for was, _ in moves.albums.values())
        self.left = (self.left | set(images[~is_back].tolist())) - plan.images.keys()
        draft.notes += plan.notes
        return plan.heirs

    def _annotate_back(self, change: Change, spared: set[tuple[str, str]]) -> set[tuple[str, str]]:
        """An annotation goes back only if it is still as the change left it. Returns those that stay."""
        today, edits, staying = self.draft.tree, Edits(), set()
        for kind, key, earlier in entries(change.inverse.annotations):
            now = today.annotations.get(kind, key)
            if now == change.after.annotations.get(kind, key) and (kind, key) not in spared:
                edits.setdefault(kind, {})[key] = earlier
            elif now != earlier:
                staying.add((kind, key))
        self.draft.apply(Patch(annotations=edits))
        if subjects := sorted({key for kind, key in staying if not is_turn(kind) and has_subject(today, key)}):
            refs = [f"the tag {quoted(key[1:])}" if key.startswith("#") else key for key in subjects]
            self.draft.notes.append(f"Left as a later change set it: the text or setting of {listed(refs)}.")
        return staying

    def _retag(self, change: Change, due: Moves, spellings: Mapping[str, str], part: Part | None) -> None:
        draft = self.draft
        before, after, today = map(tag_spellings, (change.before, change.after, draft.tree))
        tagged, untagged, respelt = {}, {}, {}
        for tag in sorted({*due.tags, *map(caseless, change.inverse.tagged)}):
            name = today.get(tag) or before.get(tag) or spellings.get(tag, tag)
            changed = due.tags.get(tag, {})
            tagged[name] = [image for image, had in changed.items() if had]
            untagged[name] = [image for image, had in changed.items() if not had]
            # The change also gave the tag another spelling.
            if part is None and name == after.get(tag) and before.get(tag, name) != name:
                respelt[name] = before[tag]
        draft.apply(Patch(tagged=tagged, untagged=untagged))
        for name, earlier in respelt.items():
            images = draft.tree.tagged(name).tolist()
            draft.apply(Patch(tagged={earlier: images}, untagged={name: images}))
