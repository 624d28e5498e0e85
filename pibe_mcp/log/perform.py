"""Running a step on a draft. Previews, scans, undo and both replays all come through here."""

import asyncio
from typing import TypeVar

import numpy as np

from pibe_mcp.arrays import Ids, as_ids
from pibe_mcp.log import first_release
from pibe_mcp.log.events import Intent, Proposal
from pibe_mcp.log.going_back import GoingBack
from pibe_mcp.log.past import Past, ever_excluded
from pibe_mcp.log.steps import BackStep, ScanStep, Step, TreeStep
from pibe_mcp.log.timeline import Timeline
from pibe_mcp.text import listed
from pibe_mcp.tree.albums import refiled
from pibe_mcp.tree.draft import Draft
from pibe_mcp.tree.tree import Tree

S = TypeVar("S", bound=Step)


class Run:
    """Steps applied to the tree as it stood after event `base`."""

    def __init__(self, timeline: Timeline, base: int, tree: Tree, first_id: int, seed: int = 0) -> None:
        self.timeline, self.base = timeline, base
        self.draft = Draft(tree, first_id, seed)
        self.steps: list[Step] = []
        # Images that a revert had to leave where a later change put them.
        self.left: set[int] = set()

    async def perform(self, step: S) -> S:
        """Returns the step as it is recorded: for `create`, with the new album's id."""
        if isinstance(step, TreeStep):
            step = await asyncio.to_thread(step.perform, self.draft)
        elif isinstance(step, BackStep) and step.exact:
            going = GoingBack(self.timeline, self.base, self.draft, self.steps)
            step = await going.perform(step)
            self.draft.moved |= going.moved
            self.left = (self.left - going.moved) | going.left
        elif isinstance(step, BackStep):
            await first_release.go_back(self.timeline, self.base, self.draft, step)
        self.steps.append(step)
        return step

    async def moves_excluded(self) -> bool:
        """Whether going back changes where an excluded image belongs, which the draft does not show."""
        steps = [step for step in self.steps if isinstance(step, BackStep)]
        if not steps or not (excluded := await ever_excluded(self.timeline.store, self.base)):
            return False
        past = await Past.of(self.timeline, 1, self.base, excluded)
        await past.follow(self.base + 1, steps)
        return past.moved_excluded(self.base + 1)

    def remarks(self) -> list[str]:
        if left := listed([f"i{image}" for image in sorted(self.left)], 40):
            return [*self.draft.notes, f"Left where a later change put them: {left}."]
        return list(self.draft.notes)

    def _moved(self) -> Ids:
        """The images that changed album, and those that a step moved and that did end up in another leaf."""
        before, after = self.draft.base, self.draft.tree
        # A scan moves nothing on purpose, and its patch may be the whole tree.
        if any(isinstance(step, ScanStep) for step in self.steps):
            return as_ids(())
        chosen = as_ids(self.draft.moved)
        chosen = chosen[before.leaves_of(chosen) != after.leaves_of(chosen)]
        return np.union1d(chosen, refiled(before, after, self.draft.touched).images)

    def proposal(self, summary: str, reason: str = "") -> Proposal:
        draft, moved = self.draft, self._moved().tolist()
        intent = Intent(steps=self.steps, base=self.base, first_id=draft.first_id, seed=draft.seed, moved=moved)
        return Proposal(intent=intent, outcome=draft.patch(), read=sorted(draft.read), summary=summary, reason=reason)
