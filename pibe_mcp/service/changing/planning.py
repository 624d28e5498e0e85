"""A change that a user will be shown: its steps, each with a sentence, and notes on what it leaves alone."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np

from pibe_mcp import limits
from pibe_mcp.arrays import Ids, as_ids
from pibe_mcp.collection.collection import Collection
from pibe_mcp.errors import PibeError
from pibe_mcp.log.annotating import Describe
from pibe_mcp.log.contributing import contributing
from pibe_mcp.log.events import AskedRevert, Cut, Doubts, Proposal
from pibe_mcp.log.filing import Confirm
from pibe_mcp.log.perform import Run
from pibe_mcp.log.steps import (
    AddTag,
    BackStep,
    Create,
    PartStep,
    Placing,
    Removal,
    RemoveTag,
    Rename,
    Return,
    ReturnPart,
    Revert,
    RevertPart,
    Tagging,
    UserStep,
)
from pibe_mcp.service.changing import partial, splitting, wording
from pibe_mcp.service.changing.returns import check_point, return_step
from pibe_mcp.text import counted, listed, quoted
from pibe_mcp.tree.actions import clash, label
from pibe_mcp.tree.albums import refiled
from pibe_mcp.tree.change import Change
from pibe_mcp.tree.conflicts import too_deep
from pibe_mcp.tree.draft import difference
from pibe_mcp.tree.filing import COLLECTS
from pibe_mcp.tree.patch import ROOT
from pibe_mcp.tree.texts import ABOUT, about
from pibe_mcp.tree.tree import Tree

Plannable: TypeAlias = UserStep | Revert | Return | RevertPart | ReturnPart


@dataclass
class Planner:
    collection: Collection
    run: Run
    sentences: list[str] = field(default_factory=list)
    # How many selected images were left where they are, because they are in other albums.
    left_in_other_albums: int = 0
    # As in `Proposal`.
    action_sizes: list[int] = field(default_factory=list)
    action_notes: list[list[str]] = field(default_factory=list)
    step_notes: list[str] = field(default_factory=list)
    reverts: dict[int, AskedRevert] = field(default_factory=dict)
    doubts: Doubts | None = None
    cuts: list[Cut] = field(default_factory=list)
    # Whether it names albums or tags for what files, folders or sidecars say.
    takes_names: bool = False
    # The events of which only a part was asked to be taken back.
    partly_reverted: set[int] = field(default_factory=set)

    @property
    def tree(self) -> Tree:
        return self.run.draft.tree

    @property
    def notes(self) -> list[str]:
        return self.run.draft.notes

    async def perform(self, step: Plannable) -> dict[str, int]:
        """Returns the clusters that the step names, with the album that it has made, if any."""
        if isinstance(step, Create | Rename) and splitting.album_name(step.name) != step.name:
            message = f"{quoted(step.name)} would read as a ref."
            raise PibeError(message, "Pick a name that is more than a letter and a number.", "bad_argument")
        before, noted = self.tree, len(self.notes)
        if isinstance(step, ReturnPart):
            check_point(step.events[0])
        elif isinstance(step, Return):
            step = await return_step(self.collection, self.run, step.events[0])
        step = await self.run.perform(step)
        if self.doubts and isinstance(step, Placing | Confirm):
            self.doubts = self.doubts.without(step.images)
        self.sentences.append(step.sentence(before, self.tree))
        if isinstance(step, Removal | Revert | RevertPart):
            self._note_what_albums_lose(before)
        if isinstance(step, Describe) and step.text and (old := about(before, step.cluster)) and old not in step.text:
            # Whoever is told to remember one more thing must not lose the others unawares.
            name = label(before, step.cluster)
            self.notes.append(f"{name} said {quoted(old)}. That is replaced: to keep it, put it in `text`.")
        if isinstance(step, Tagging) and (untouched := len(step.images) - step.changed(before, self.tree)):
            how = "already tagged" if isinstance(step, AddTag) else "not tagged"
            self.notes.append(f"{counted(untouched, 'image')} of the selection: {how} {quoted(step.name)}.")
        elif isinstance(step, Revert):
            await asyncio.to_thread(self._check_namesakes, before)
            await self._explain_revert(step.events)
        elif isinstance(step, PartStep):
            await asyncio.to_thread(self._check_namesakes, before)
            self._explain_part(step, before)
            if isinstance(step, RevertPart) and step.cluster != ROOT:
                self.notes.extend(await partial.halfway_back(self.run, step, before))
                self.notes.extend(await partial.passed_through(self.run, step, before))
        self.step_notes += self.notes[noted:]
        return step.clusters()

    def _note_what_albums_lose(self, before: Tree) -> None:
        """A description or a rule that the step has not itself taken back is out of sight once its album is gone."""
        gone = sorted(before.names.keys() - self.tree.names.keys())
        for kind, loss in ((COLLECTS, "stops collecting new photos"), (ABOUT, "loses its description")):
            albums = [label(before, album) for album in gone if self.tree.annotations.get(kind, f"c{album}")]
            self.notes.extend(f"{album} {loss}." for album in albums)

    async def give_tag_just(self, tag: str, images: Sequence[int]) -> None:
        members = set(self.tree.tagged(tag).tolist())
        if gained := sorted(set(images) - members):
            await self.perform(AddTag(name=tag, images=gained))
        if lost := sorted(members - set(images)):
            await self.perform(RemoveTag(name=tag, images=lost))

    def end_action(self, earlier_notes: Sequence[str] = ()) -> None:
        """The steps and notes since the last call are one action's. If it is carried over, it had notes before."""
        start = sum(map(len, self.action_notes))
        self.notes.extend([note for note in earlier_notes if note not in self.notes[start:]])
        self.action_sizes.append(len(self.run.steps) - sum(self.action_sizes))
        self.action_notes.append(self.notes[start:])

    async def revert_of(self, events: list[int], scope: PartStep | None = None) -> Revert | RevertPart | None:
        """The step that takes back what some events still contribute, or the part of that in a scope, if any."""
        self.reverts[len(self.action_sizes) + 1] = AskedRevert(events=events, scope=scope)
        needed = await contributing(self.collection.store, events, self.run.base, self.run.steps)
        if spent := sorted({*events} - {*needed}):
            refs = listed([f"e{event}" for event in spent])
            self.notes.append(f"No album or tag is left to take back from {refs}: `history` shows what came after.")
            await self._note_rebuilds(spent)
        if scope and needed:
            step = await partial.revert_part(self.run, scope, needed)
            self.partly_reverted.update(needed if step else ())
            return step
        return Revert(events=needed, together=len(needed) > 1) if needed else None

    def _check_namesakes(self, before: Tree) -> None:
        if both := clash(self.run.draft, refiled(before, self.tree, self.run.draft.touched).albums):
            album, other = both
            message = f"That would put {label(self.tree, album)} beside {label(self.tree, other)}."
            raise PibeError(
                message, f"First rename {label(before, other if other in before.names else album)}.", "exists"
            )

    async def _explain_revert(self, events: list[int]) -> None:
        store = self.collection.store
        if len(events) == 1:
            self.sentences[-1] += f" ({(await store.header(events[0])).summary[:200]})"
        await self._note_rebuilds(events)

    def _explain_part(self, step: PartStep, before: Tree) -> None:
        back = sorted(self.tree.names.keys() - before.names.keys())
        if others := [a for a in back if step.cluster == ROOT or step.cluster not in self.tree.path(a)]:
            albums = listed([label(self.tree, album) for album in others])
            self.notes.append(f"Brought back as well, to hold what came from there: {albums}.")
        if isinstance(step, ReturnPart):
            self.notes.append(f"All that does not concern {step.subject()} stays as it is today.")
        else:
            self.partly_reverted.update(step.events)

    async def _note_rebuilds(self, events: list[int]) -> None:
        if rebuilt := [f"e{event}" for event in events if await self.collection.store.spaces_around(event)]:
            self.notes.append(
                f"{listed(rebuilt)} also rebuilt the tree, and a revert takes back only albums and tags. "
                "For all of it, use revert with `to`."
            )

    async def proposal(self, reason: str) -> Proposal:
        proposal = await asyncio.to_thread(self.run.proposal, "; ".join(self.sentences), reason)
        proposal = proposal.replace(
            action_sizes=self.action_sizes,
            action_notes=self.action_notes,
            step_notes=self.step_notes,
            reverts=self.reverts,
            doubts=self.doubts,
            cuts=self.cuts,
        )
        if await asyncio.to_thread(too_deep, self.tree, proposal.outcome):
            message = f"That would nest clusters more than {limits.DEPTH} deep, which is the limit."
            raise PibeError(message, "Put them nearer the root.", "limit")
        if not proposal.outcome and not await self.run.moves_excluded():
            message = " ".join(["That would change nothing.", *self.run.remarks()])
            raise PibeError(message, "`history` shows what has been done already.", "no_change")
        if self.partly_reverted:
            self.notes.append(await partial.what_is_left(self.run, self.partly_reverted))
        proposal = proposal.replace(closing_notes=self.run.remarks()[sum(map(len, self.action_notes)) :])
        return await asyncio.to_thread(self._summed_up, proposal)

    def _summed_up(self, proposal: Proposal) -> Proposal:
        said = zip(self.run.steps, self.sentences, strict=True)
        going_back = [sentence for step, sentence in said if isinstance(step, BackStep)]
        if len(self.sentences) <= wording.FEW and not going_back:
            return proposal
        base = self.run.draft.base
        change = Change(base, self.tree, difference(self.tree, base, proposal.outcome.clusters), proposal.intent.moved)
        if len(self.sentences) <= wording.FEW:
            return wording.with_effect(proposal, change)
        return proposal.replace(summary=wording.batch_summary(change, self.sentences, going_back))

    def outside_other_albums(self, images: Ids, allowed: set[int], singled: set[int], remedy: str) -> Ids:
        albums = self.tree.albums_of(images)
        spared = ~np.isin(albums, as_ids(allowed)) & ~np.isin(images, as_ids(singled))
        if count := int(spared.sum()):
            self.left_in_other_albums += count
            where = [
                f"{n:,} in {label(self.tree, album)}" for album, n in Counter(albums[spared].tolist()).most_common()
            ]
            self.notes.append(f"Left out {counted(count, 'image')} in other albums: {listed(where, 5)}. {remedy}")
        return images[~spared]
