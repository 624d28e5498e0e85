"""From a preview's actions to resolved steps, each with a sentence that says what it does."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from pibe_mcp import limits
from pibe_mcp.arrays import Ids, as_ids
from pibe_mcp.errors import PibeError
from pibe_mcp.log.events import BY_USERS, GOING_BACK, Proposal, Step
from pibe_mcp.log.perform import Run
from pibe_mcp.service.arguments import Action
from pibe_mcp.service.call import Call
from pibe_mcp.service.changing import splitting, wording
from pibe_mcp.service.changing.returns import return_step
from pibe_mcp.service.refs import Refs
from pibe_mcp.service.viewing.comparison import Cut
from pibe_mcp.service.where import matching
from pibe_mcp.text import counted, folded, listed, quoted
from pibe_mcp.tree import actions
from pibe_mcp.tree.actions import label
from pibe_mcp.tree.albums import refiled, tag_spellings
from pibe_mcp.tree.conflicts import too_deep
from pibe_mcp.tree.recluster import Contents
from pibe_mcp.tree.tree import Tree

SENTENCES = 8


@dataclass
class Planner:
    call: Call
    run: Run
    sentences: list[str] = field(default_factory=list)
    cuts: list[Cut] = field(default_factory=list)
    # How many selected images were left where they are, because they are in other albums.
    left_in_other_albums: int = 0

    @property
    def tree(self) -> Tree:
        return self.run.draft.tree

    @property
    def notes(self) -> list[str]:
        return self.run.draft.notes

    async def perform(self, step: Step) -> Step:
        if step.do in ("create", "rename") and splitting.album_name(step.name) != step.name:
            raise PibeError(
                f"{quoted(step.name)} would read as a ref. Pick a name that is more than a letter and a number."
            )
        before = self.tree
        if step.do == "return":
            step = await return_step(self.call.collection, self.run, step.events[0])
        elif step.do == "revert":
            step = step.model_copy(update={"exact": True})
        step = await self.run.perform(step)
        self.sentences.append(wording.sentence(step, before, self.tree))
        if step.do in ("tag", "untag"):
            self._note_untouched(step, before)
        elif step.do == "revert":
            await asyncio.to_thread(self._check_namesakes, before)
            await self._explain_revert(step.events)
        return step

    def _note_untouched(self, step: Step, before: Tree) -> None:
        if untouched := len(step.images) - wording.tags_changed(step, before, self.tree):
            how = "already tagged" if step.do == "tag" else "not tagged"
            self.notes.append(f"{counted(untouched, 'image')} of the selection: {how} {quoted(step.name)}.")

    def _check_namesakes(self, before: Tree) -> None:
        tree = self.tree
        for album in refiled(before, tree, self.run.draft.touched).albums:
            if album in tree.names and (
                other := actions.namesake(tree, tree.names[album], tree[album].shape.parent, album)
            ):
                in_the_way = other if other in before.names else album
                raise PibeError(
                    f"That would put {label(tree, album)} beside {label(tree, other)}. "
                    f"First rename {label(before, in_the_way)}."
                )

    async def _explain_revert(self, events: Sequence[int]) -> None:
        store = self.call.collection.store
        if len(events) == 1:
            self.sentences[-1] += f" ({(await store.header(events[0])).summary[:200]})"
        if rebuilt := [f"e{event}" for event in events if await store.spaces_around(event)]:
            self.notes.append(
                f"{listed(rebuilt)} also rebuilt the tree, and a revert takes back only albums and tags. "
                "For all of it, use revert with `to`."
            )

    async def act(self, batch: Sequence[Action]) -> None:
        for number, action in enumerate(batch, 1):
            try:
                step = await self._step(action)
                # One move that turns out to be needless does not spoil a batch.
                if step.images or step.do != "move_image":
                    await self.perform(step)
            except PibeError as error:
                raise PibeError(f"Action {number} ({action.do}): {error}" if len(batch) > 1 else str(error)) from error

    async def proposal(self, reason: str) -> Proposal:
        proposal = await asyncio.to_thread(self._proposal, reason)
        if not proposal.outcome and not await self.run.moves_excluded():
            raise PibeError(" ".join(["That would change nothing.", *self.run.remarks()]))
        return proposal

    def _proposal(self, reason: str) -> Proposal:
        sentences, more = self.sentences[:SENTENCES], len(self.sentences) - SENTENCES
        if more > 0:
            sentences.append(f"and {more:,} more")
        proposal = self.run.proposal("; ".join(sentences), reason)
        if too_deep(self.tree, proposal.outcome):
            raise PibeError(
                f"That would nest clusters more than {limits.DEPTH} deep, which is the limit. Put them nearer the root."
            )
        if any(step.do in GOING_BACK for step in self.run.steps):
            return wording.with_effect(proposal)
        return proposal

    async def _step(self, action: Action) -> Step:
        refs, visible = Refs(self.call, self.tree), self.call.collection.visible
        if action.do == "revert":
            return await self._revert(action)
        cluster, to = await refs.cluster(action.cluster), await refs.cluster(action.to or action.under)
        step = Step(do=action.do, cluster=cluster, to=to, name=action.name or action.tag)
        match action.do:
            case "move_image" | "create" | "tag" | "untag":
                spelling = tag_spellings(self.tree).get(folded(action.tag), step.name)
                return step.model_copy(update={"images": await self._images(refs, action, to), "name": spelling})
            case "set_cover":
                return step.model_copy(update={"images": [refs.image(action.image)]})
            case "split" if action.by == "look":
                return step.model_copy(update={"parts": action.parts or 2})
            case "split":
                if action.by == "folder" and action.parts:
                    raise PibeError("A split by folder makes one part for each folder. Drop `parts`.")
                loose = sorted(Contents.outside_albums(self.tree, cluster).loose)
                if action.by == "date":
                    groups = await asyncio.to_thread(splitting.by_date, visible, loose, action.parts)
                else:
                    groups = await asyncio.to_thread(splitting.by_folder, visible, loose)
                return step.model_copy(update={"groups": groups})
        return step

    async def _images(self, refs: Refs, action: Action, target: int) -> list[int]:
        if not (action.images or action.where or action.top or action.except_):
            return []
        selection = await refs.images(action.images or (["c0"] if action.where else []), action.top)
        images = np.setdiff1d(selection.images, (await refs.images(action.except_)).images, assume_unique=True)
        if action.where:
            images = await matching(self.call, self.tree, action.where, images)
        if not len(images):
            raise PibeError("That selects no images. Check `images`, `except` and `where`.")
        self.cuts += [
            Cut(quoted(action.name or action.to or action.tag), ranking, action.top or 0)
            for ranking in selection.rankings
        ]
        if action.do in ("tag", "untag"):
            return list(images.tolist())
        if not action.take:
            allowed = {*self.tree.path(target), *selection.albums}
            images = self.outside_other_albums(images, allowed, selection.singled, "Add take=true to take them.")
        if action.do == "create":
            if not len(images):
                raise PibeError(f"The album would be empty. {self.notes[-1]}")
            return list(images.tolist())
        moving = actions.outside(self.run.draft, images.tolist(), target)
        if already := len(images) - len(moving):
            self.notes.append(f"{counted(already, 'image')} of the selection: already in {label(self.tree, target)}.")
        return moving

    def outside_other_albums(self, images: Ids, allowed: set[int], singled: set[int], remedy: str) -> Ids:
        albums = self.tree.albums_of(images)
        spared = ~np.isin(albums, as_ids(allowed)) & ~np.isin(images, as_ids(singled))
        if spared.any():
            self.left_in_other_albums += int(spared.sum())
            where = [
                f"{count:,} in {label(self.tree, album)}"
                for album, count in Counter(albums[spared].tolist()).most_common()
            ]
            self.notes.append(
                f"Left out {counted(int(spared.sum()), 'image')} in other albums: {listed(where, 5)}. {remedy}"
            )
        return images[~spared]

    async def _revert(self, action: Action) -> Step:
        store = self.call.collection.store
        if action.to:
            if self.run.steps:
                raise PibeError("A return to an earlier point replaces all that comes before it. Put it first.")
            return Step(do="return", events=[await self.call.event(action.to)])
        if action.session:
            if not (events := await self.call.log.edits_of_session(action.session.strip(), self.run.base)):
                raise PibeError(
                    f"No session {quoted(action.session, 60)} has changed anything. "
                    "`history` shows each event's session."
                )
            return Step(do="revert", events=events)
        event = await self.call.event(action.event)
        if not event or (await store.header(event)).kind not in BY_USERS:
            raise PibeError(
                f"e{event} is a scan, a mark or a rebuild, and can't be reverted by itself. "
                "Use revert with `to` to return to an earlier point."
            )
        return Step(do="revert", events=[event])
