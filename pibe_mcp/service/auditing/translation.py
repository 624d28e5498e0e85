"""An exported event's steps in another collection's terms: images by content hash, clusters by anchor."""

import asyncio
from collections import Counter
from dataclasses import dataclass, field

from pydantic import BaseModel

from pibe_mcp.errors import PibeError
from pibe_mcp.log.events import Intent, Kind, Proposal
from pibe_mcp.log.steps import Anchor, Create, MoveImage, OnImages, Rename, Return, Revert, Split, Step, UserStep
from pibe_mcp.service.arguments import Name
from pibe_mcp.service.changing.planning import Plannable, Planner
from pibe_mcp.text import counted, joined, printable, quoted
from pibe_mcp.tree import actions
from pibe_mcp.tree.albums import album_names, caseless
from pibe_mcp.tree.patch import ROOT
from pibe_mcp.tree.recluster import Contents
from pibe_mcp.tree.tree import Tree


class Line(BaseModel):
    format: int
    event: str
    kind: Kind
    who: str
    hash: str
    reason: str = ""
    target: str | None = None
    name: Name | None = None
    intent: Intent = Intent()
    images: dict[int, str] = {}


class Skipped(Exception):
    """Why a step has no counterpart here."""


def _anchor(step: UserStep, cluster: int) -> Anchor:
    return step.anchors.get(cluster) or Anchor(names=[], named=False, count=0, images=[])


def _names(step: UserStep) -> list[str]:
    return [name or "" for name, _ in step.groups] if isinstance(step, Split) else [getattr(step, "name", "")]


@dataclass
class Counterparts:
    """What the events and albums of the other collection are in this one, from their ids there to those here."""

    # The event that a change, undo or redo became.
    events: dict[int, int] = field(default_factory=dict)
    # For any event, the last event here once the replay had got that far. A return and a mark refer to such a point.
    points: dict[int, int] = field(default_factory=dict)
    albums: dict[int, int] = field(default_factory=dict)


@dataclass
class Translator:
    """One event's steps, in this collection's ids."""

    planner: Planner
    line: Line
    known: Counterparts
    notes: list[str] = field(default_factory=list)

    @property
    def tree(self) -> Tree:
        return self.planner.tree

    def images(self, images: list[int], *, report: bool = True) -> list[int]:
        found = self.planner.collection.visible.with_contents(map(self.line.images.get, images))
        here = [image for image in found if self.tree.holds(image)]
        if report and len(here) < len(images):
            self.notes.append(f"{len(images) - len(here):,} of {counted(len(images), 'image')} not found here")
        return sorted(set(here))

    def album(self, names: list[str]) -> int:
        found = [album for album in self.tree.names if album_names(self.tree, album) == names] if names else [ROOT]
        if not found:
            raise Skipped(f"the album {quoted('/'.join(names))} is not here")
        return min(found)

    def cluster(self, step: UserStep, cluster: int) -> int:
        """An album by its names; any other cluster by the best overlap with its anchor, within its album."""
        anchor = _anchor(step, cluster)
        if anchor.named:
            known = self.known.albums.get(cluster, ROOT)
            return known if known in self.tree.names else self.album(anchor.names)
        album, images = self.album(anchor.names), self.images(anchor.images, report=False)
        held = Counter(c for image in images for c in self.tree.path(self.tree.leaf_of(image)))
        overlap = {
            c: 2 * count / len(images) * anchor.count / (anchor.count + self.tree[c].count)
            for c, count in held.items()
            if c != album and self.tree.album_of(c) == album
        }
        if not overlap:
            raise Skipped(f"no cluster here corresponds to its c{cluster}")
        best = max(overlap, key=lambda c: (overlap[c], -c))
        if overlap[best] < 0.5:
            self.notes.append(f"its c{cluster} matches c{best} only loosely")
        return best

    def step(self, step: Step) -> Plannable:
        if isinstance(step, Revert | Return):
            known = self.known.points if isinstance(step, Return) else self.known.events
            if not (events := [known[event] for event in step.events if event in known]):
                raise Skipped("what it takes back was not carried over")
            return type(step)(events=events)
        if not isinstance(step, UserStep) or any(name != printable(name) for name in _names(step)):
            raise Skipped("it is not an action that a user can take")
        clusters = step.clusters()
        source, to = clusters.get("cluster", ROOT), self.cluster(step, clusters["to"]) if "to" in clusters else ROOT
        here = step.replace(anchors={}).with_images(self.images)
        if "to" in clusters:
            here = here.replace(to=to)
        if step.means_its_images and not _anchor(step, source).named:
            return self._unnamed_source(here, _anchor(step, source), to)
        if isinstance(here, Create):
            return here
        if isinstance(here, MoveImage):
            here = here.replace(images=actions.outside(self.planner.run.draft, here.images, to))
        if isinstance(here, OnImages) and not here.images:
            raise Skipped("none of its images is here to be changed")
        if source != ROOT:
            here = here.replace(cluster=self.cluster(step, source))
        if isinstance(here, Split) and here.groups:
            loose = Contents.outside_albums(self.tree, here.cluster).loose
            groups = [(name, inside) for name, group in here.groups if (inside := [i for i in group if i in loose])]
            if not groups:
                raise Skipped("none of its images is in that cluster here")
            return here.replace(groups=groups)
        return here

    def _unnamed_source(self, step: UserStep, anchor: Anchor, to: int) -> UserStep:
        """The user meant those very images. Unless a cluster here holds exactly them, they are moved one by one."""
        if not (images := self.images(anchor.images)):
            raise Skipped("none of its images is here")
        for cluster in self.tree.path(self.tree.leaf_of(images[0]))[:0:-1]:
            may_fit = cluster not in self.tree.names and self.tree[cluster].count <= anchor.count
            if may_fit and sorted(Contents.outside_albums(self.tree, cluster).loose) == images:
                return step.replace(cluster=cluster)
        if isinstance(step, Rename):
            return Create(name=step.name, images=images, to=self.album(anchor.names))
        return MoveImage(images=actions.outside(self.planner.run.draft, images, to), to=to)

    async def perform(self) -> Proposal:
        line = self.line
        # Two albums that only look the same were two in the other collection, and stay two.
        self.planner.run.draft.fold = caseless
        for step in line.intent.steps:
            try:
                done = await self.planner.perform(await asyncio.to_thread(self.step, step))
            except (Skipped, PibeError) as error:
                self.notes.append(f"{step.do} was skipped: {error}")
                continue
            if done.get("cluster") in self.tree.names:
                self.known.albums[step.clusters().get("cluster", ROOT)] = done["cluster"]
        reason = joined(f"Replay of {line.event} [{line.hash[:12]}] by {line.who}", line.reason, by=": ")
        proposal = await self.planner.proposal(reason)
        return proposal.replace(intent=proposal.intent.replace(source=line.hash))
