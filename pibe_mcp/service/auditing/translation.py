"""An exported event's steps in another collection's terms: images by content hash, clusters by anchor."""

import asyncio
from collections import Counter
from dataclasses import dataclass, field

from pydantic import BaseModel

from pibe_mcp.errors import PibeError
from pibe_mcp.log.events import GOING_BACK, USER_STEPS, Anchor, Intent, Kind, Proposal, Step
from pibe_mcp.log.perform import album_names
from pibe_mcp.service.arguments import Name
from pibe_mcp.service.changing.planning import Planner
from pibe_mcp.text import counted, joined, printable, quoted
from pibe_mcp.tree import actions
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


def _anchor(step: Step, cluster: int) -> Anchor:
    return step.anchors.get(cluster) or Anchor(count=0, images=[])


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
        found = self.planner.call.collection.visible.with_contents(map(self.line.images.get, images))
        here = [image for image in found if self.tree.holds(image)]
        if report and len(here) < len(images):
            self.notes.append(f"{len(images) - len(here):,} of {counted(len(images), 'image')} not found here")
        return sorted(set(here))

    def album(self, names: list[str]) -> int:
        found = [album for album in self.tree.names if album_names(self.tree, album) == names] if names else [ROOT]
        if not found:
            raise PibeError(f"the album {quoted('/'.join(names))} is not here")
        return min(found)

    def cluster(self, step: Step, cluster: int) -> int:
        """An album by its names; any other cluster by the best overlap with its anchor, within its album."""
        if cluster == ROOT:
            return ROOT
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
            raise PibeError(f"no cluster here corresponds to its c{cluster}")
        best = max(overlap, key=lambda c: (overlap[c], -c))
        if overlap[best] < 0.5:
            self.notes.append(f"its c{cluster} matches c{best} only loosely")
        return best

    def step(self, step: Step) -> Step:
        if step.do not in USER_STEPS or any(
            name != printable(name) for name in (step.name, *(name or "" for name, _ in step.groups))
        ):
            raise PibeError("it is not an action that a user can take")
        if step.do in GOING_BACK:
            known = self.known.points if step.do == "return" else self.known.events
            if not (events := [known[event] for event in step.events if event in known]):
                raise PibeError("what it takes back was not carried over")
            return Step(do=step.do, events=events)
        to, images = self.cluster(step, step.to), self.images(step.images)
        if step.do in ("move_cluster", "nest", "rename") and not _anchor(step, step.cluster).named:
            return self._unnamed_source(step, to)
        if step.do == "move_image":
            images = actions.outside(self.planner.run.draft, images, to)
        if step.do != "create" and step.images and not images:
            raise PibeError("none of its images is here to be changed")
        cluster = ROOT if step.do == "create" else self.cluster(step, step.cluster)
        loose = Contents.outside_albums(self.tree, cluster).loose if step.groups else {}
        groups = [
            (name, kept) for name, group in step.groups if (kept := [i for i in self.images(group) if i in loose])
        ]
        if step.groups and not groups:
            raise PibeError("none of its images is in that cluster here")
        return step.model_copy(update={"cluster": cluster, "to": to, "images": images, "groups": groups})

    def _unnamed_source(self, step: Step, to: int) -> Step:
        """The user meant those very images. Unless a cluster here holds exactly them, they are moved one by one."""
        anchor = _anchor(step, step.cluster)
        if not (images := self.images(anchor.images)):
            raise PibeError("none of its images is here")
        for cluster in self.tree.path(self.tree.leaf_of(images[0]))[:0:-1]:
            if (
                cluster not in self.tree.names
                and self.tree[cluster].count <= anchor.count
                and sorted(Contents.outside_albums(self.tree, cluster).loose) == images
            ):
                return step.model_copy(update={"cluster": cluster, "to": to})
        if step.do == "rename":
            return Step(do="create", name=step.name, images=images, to=self.album(anchor.names))
        return Step(do="move_image", images=actions.outside(self.planner.run.draft, images, to), to=to)

    async def perform(self) -> Proposal:
        for step in self.line.intent.steps:
            try:
                done = await self.planner.perform(await asyncio.to_thread(self.step, step))
            except PibeError as error:
                self.notes.append(f"{step.do} was skipped: {error}")
                continue
            if done.cluster in self.tree.names:
                self.known.albums[step.cluster] = done.cluster
        line = self.line
        reason = joined(f"Replay of {line.event} [{line.hash[:12]}] by {line.who}", line.reason, by=": ")
        proposal = await self.planner.proposal(reason)
        return proposal.model_copy(update={"intent": proposal.intent.model_copy(update={"source": line.hash})})
