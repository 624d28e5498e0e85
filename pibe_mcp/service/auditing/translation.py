"""An exported event's steps in another collection's terms: images by content hash, clusters by anchor."""

import asyncio
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

from pydantic import BaseModel, TypeAdapter, ValidationError

from pibe_mcp.arrays import as_ids
from pibe_mcp.errors import PibeError
from pibe_mcp.log.annotating import Caption, Describe, Order
from pibe_mcp.log.events import Intent, Kind, Proposal
from pibe_mcp.log.filing import Collect
from pibe_mcp.log.steps import (
    Anchor,
    BackStep,
    Create,
    MoveImage,
    Nest,
    OnImages,
    PartStep,
    Rename,
    Return,
    ReturnPart,
    Revert,
    RevertPart,
    Split,
    Step,
    Tagging,
    UserStep,
)
from pibe_mcp.log.store import Store
from pibe_mcp.service.arguments import Name, Prose
from pibe_mcp.service.changing import partial
from pibe_mcp.service.changing.former_albums import Found, by_id, once_called
from pibe_mcp.service.changing.planning import Plannable, Planner
from pibe_mcp.text import counted, joined, printable, quoted
from pibe_mcp.tree import actions, filing, texts
from pibe_mcp.tree.actions import label
from pibe_mcp.tree.albums import album_called, album_names, caseless
from pibe_mcp.tree.annotations import entries
from pibe_mcp.tree.patch import ROOT, Patch
from pibe_mcp.tree.recluster import Contents
from pibe_mcp.tree.tree import Tree

PROSE: TypeAdapter[str] = TypeAdapter(Prose)


class Line(BaseModel):
    format: int
    event: str
    kind: Kind
    who: str
    via: str = ""
    hash: str
    reason: str = ""
    target: str | None = None
    name: Name | None = None
    intent: Intent = Intent()
    images: dict[int, str] = {}


class Skipped(Exception):
    """Why a step has no counterpart here."""


def _anchor(step: UserStep | PartStep, cluster: int) -> Anchor:
    return step.anchors.get(cluster) or Anchor(names=[], named=False, count=0, images=[], albums=[])


def _names(step: UserStep) -> list[str]:
    return [name or "" for name, _ in step.groups] if isinstance(step, Split) else [getattr(step, "name", "")]


def _could_be_asked(step: UserStep) -> bool:
    """A file may have been edited, so its names and texts are held to what `preview` takes."""
    try:
        PROSE.validate_python(getattr(step, "text", ""))
    except ValidationError:
        return False
    return all(name == printable(name) for name in _names(step))


@dataclass
class Counterparts:
    """What the events and albums of the other collection are in this one, from their ids there to those here."""

    # The event that a change, undo or redo became.
    events: dict[int, int] = field(default_factory=dict)
    # For any event, the last event here once the replay had got that far. A return and a mark refer to such a point.
    points: dict[int, int] = field(default_factory=dict)
    albums: dict[int, int] = field(default_factory=dict)
    # The albums here that its changes have made.
    made: set[int] = field(default_factory=set)
    # The annotations that they have set: kind, key and text.
    written: set[tuple[str, str, str | None]] = field(default_factory=set)

    async def note_albums(self, store: Store, event: int) -> None:
        row = await store.row(event)
        after, before = await asyncio.to_thread(lambda: (row.parsed_outcome(), row.parsed_inverse()))
        self.made |= _named_in(after) - _named_in(before)
        self.written.update(entries(after.annotations))


def _named_in(patch: Patch) -> set[int]:
    return {cluster for cluster, shape in patch.clusters.items() if shape and shape.name}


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

    @cached_property
    def own_albums(self) -> set[int]:
        """The albums that did not come from the other collection. A replay leaves them alone."""
        return self.planner.run.draft.base.names.keys() - self.known.made

    def images(self, images: list[int], *, report: bool = True) -> list[int]:
        here = [image for image in self._with_contents(images) if self.tree.holds(image)]
        if report and len(here) < len(images):
            self.notes.append(f"{len(images) - len(here):,} of {counted(len(images), 'image')} not found here")
        return list(dict.fromkeys(here))

    def _with_contents(self, images: list[int]) -> list[int]:
        """In the order of `images`, which a tag's order and a sort's figures rely on."""
        visible, hashes = self.planner.collection.visible, [self.line.images.get(image) for image in images]
        found = visible.with_contents(hashes)
        by_hash: dict[str | None, list[int]] = defaultdict(list)
        for image, (content, _) in visible.stamps(found).items():
            by_hash[content].append(image)
        # Some were found by an earlier version of their picture.
        if by_hash.keys() - set(hashes):
            by_hash |= {content: visible.with_contents([content]) for content in hashes if content not in by_hash}
        return [image for content in hashes for image in by_hash[content]]

    def album(self, names: list[str]) -> int:
        found = [album for album in self.tree.names if album_names(self.tree, album) == names] if names else [ROOT]
        if not found:
            raise Skipped(f"the album {quoted('/'.join(names))} is not here")
        if not (carried := set(found) - self.own_albums):
            raise Skipped(f"{label(self.tree, min(found))} is this collection's own album")
        return min(carried)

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

    async def going_back(self, step: BackStep) -> Plannable:
        """It takes back only what the replay has carried over, never what was done here meanwhile."""
        known, scope = self.known, await self._scope(step) if isinstance(step, PartStep) else None
        same: Plannable
        if isinstance(step, Return | ReturnPart) and step.events and step.events[0] in known.points:
            since = known.points[step.events[0]]
            events = [here for there, here in known.events.items() if there > step.events[0]]
            same = scope.as_return(since) if scope else Return(events=[since])
        elif isinstance(step, Revert | RevertPart) and (
            events := [known.events[event] for event in step.events if event in known.events]
        ):
            since = min(events)
            same = scope.as_revert(events) if scope else Revert(events=events, together=step.together)
        else:
            raise Skipped("what it takes back was not carried over")
        kinds = await self.planner.collection.store.kinds(since, self.planner.run.base)
        if {seq for seq, kind in kinds.items() if kind not in ("scan", "mark")} <= set(known.events.values()):
            return same
        if revert := await self.planner.revert_of(events, scope):
            return revert
        raise Skipped("nothing that it takes back is in effect here")

    async def _scope(self, step: PartStep) -> PartStep:
        if step.cluster == ROOT:
            if images := await asyncio.to_thread(self.images, step.images):
                return partial.on_images(sorted(images))
            raise Skipped("none of its images is here to be changed")
        names = _anchor(step, step.cluster).names
        if not names:
            raise Skipped("it does not say which album it means")
        run = self.planner.run
        if (known := self.known.albums.get(step.cluster)) and (
            found := await by_id(run.timeline, run.base, self.tree, known)
        ):
            return partial.on_album(found)
        # A replay that resumes knows albums only by their names.
        with suppress(Skipped):
            return partial.on_album(Found(self.album(names), self.tree))
        async for found in once_called(run.timeline, run.base, names[-1]):
            if found.album in self.known.made and album_names(found.tree, found.album) == names:
                return partial.on_album(found)
        raise Skipped(f"the album {quoted('/'.join(names))} was not carried over")

    def steps(self, step: Step) -> list[Plannable]:
        if not isinstance(step, UserStep) or not _could_be_asked(step):
            raise Skipped("it is not an action that a user can take")
        clusters = step.clusters()
        source, to = clusters.get("cluster", ROOT), self.cluster(step, clusters["to"]) if "to" in clusters else ROOT
        here = step.replace(anchors={}).with_images(self.images)
        if "to" in clusters:
            here = here.replace(to=to)
        if step.means_its_images and not _anchor(step, source).named:
            return self._unnamed_source(here, _anchor(step, source), to)
        if isinstance(here, Create):
            return [here.replace(images=self._movable(here.images))]
        if isinstance(here, MoveImage):
            here = here.only(actions.outside(self.planner.run.draft, self._movable(here.images), to))
        if isinstance(here, OnImages) and not here.images:
            raise Skipped("none of its images is here to be changed")
        if source != ROOT:
            here = here.replace(cluster=self.cluster(step, source))
        self._spare_own_text(here)
        return [self._split(here) if isinstance(here, Split) and here.groups else here]

    def _spare_own_text(self, step: UserStep) -> None:
        """What was written here, and not by the replay, is not written over."""
        if isinstance(step, Caption):
            for image in step.images:
                if self._is_own(texts.CAPTION, f"i{image}"):
                    raise Skipped(f"this collection has its own for i{image}")
        elif isinstance(step, Describe | Collect):
            if self._is_own(texts.ABOUT if isinstance(step, Describe) else filing.COLLECTS, f"c{step.cluster}"):
                raise Skipped(f"this collection has its own for c{step.cluster}")
        elif isinstance(step, Order | Tagging):
            # An order is also which images the tag has.
            base, key = self.planner.run.draft.base, texts.order_key(step.name)
            if self._is_own(texts.ORDER, key) and texts.given_order(base, step.name) is not None:
                raise Skipped(f"this collection has its own order for {quoted(step.name)}")

    def _is_own(self, kind: str, key: str) -> bool:
        text = self.planner.run.draft.base.annotations.get(kind, key)
        return text is not None and (kind, key, text) not in self.known.written

    def _movable(self, images: list[int]) -> list[int]:
        """Those that are in none of this collection's own albums."""
        albums, own = self.tree.albums_of(as_ids(images)).tolist(), self.own_albums
        for album, count in sorted(Counter(album for album in albums if album in own).items()):
            self.notes.append(f"{counted(count, 'image')} left in this collection's own {label(self.tree, album)}")
        return [image for image, album in zip(images, albums, strict=True) if album not in own]

    def _split(self, step: Split) -> Split:
        loose, groups = Contents.outside_albums(self.tree, step.cluster).loose, []
        for name, images in step.groups:
            if name and album_called(self.tree, name, step.cluster) in self.own_albums:
                self.notes.append(f"the part {quoted(name)} was left out: this collection has its own of that name")
            elif inside := [image for image in self._movable(images) if image in loose]:
                groups.append((name, inside))
        if not groups:
            raise Skipped("none of its parts can be made in that cluster here")
        return step.replace(groups=groups)

    def _unnamed_source(self, step: UserStep, anchor: Anchor, to: int) -> list[Plannable]:
        """The user meant those very images and albums. Unless a cluster here holds just them, they go one by one."""
        images, albums = self._movable(sorted(self.images(anchor.images))), self._albums_in(anchor)
        if not images and not albums:
            raise Skipped("none of its images is here to be changed")
        if cluster := self._holding_just(anchor, images, albums):
            return [step.replace(cluster=cluster)]
        # Earlier versions did not record the albums.
        if not anchor.albums and (others := anchor.count - len(anchor.images)):
            self.notes.append(
                f"its cluster had {counted(others, 'more image')}, in albums or excluded; those were not moved with it"
            )
        draft = self.planner.run.draft
        steps: list[Plannable] = []
        heading = self.tree.album_of(to)
        if isinstance(step, Rename):
            steps.append(Create(name=step.name, images=images, to=self.album(anchor.names), bulk=True))
            heading = draft.next_id
        elif moving := actions.outside(draft, images, to):
            steps.append(MoveImage(images=moving, to=to, bulk=True))
        elsewhere = [album for album in albums if self.tree.album_of(self.tree[album].shape.parent) != heading]
        return [*steps, *(Nest(cluster=album, to=heading) for album in elsewhere)]

    def _albums_in(self, anchor: Anchor) -> list[int]:
        albums = []
        for name in anchor.albums:
            try:
                albums.append(self.album([*anchor.names, name]))
            except Skipped as error:
                self.notes.append(f"an album in its cluster was not moved with it: {error}")
        return albums

    def _holding_just(self, anchor: Anchor, images: list[int], albums: list[int]) -> int | None:
        tree = self.tree
        for cluster in tree.path(tree.leaf_of(images[0]) if images else albums[0])[:0:-1]:
            if cluster in tree.names or tree[cluster].count > anchor.count:
                continue
            contents = Contents.outside_albums(tree, cluster)
            if anchor.albums or anchor.count == len(anchor.images):
                same_albums = set(contents.kept) == set(albums)
            else:
                same_albums = tree[cluster].count == anchor.count and self.own_albums.isdisjoint(contents.kept)
            if same_albums and sorted(contents.loose) == images:
                return cluster
        return None

    async def _carry(self, step: Step) -> None:
        if isinstance(step, BackStep):
            await self.planner.perform(await self.going_back(step))
            return
        for number, here in enumerate(await asyncio.to_thread(self.steps, step)):
            try:
                done = await self.planner.perform(here)
            except PibeError as error:
                if not number:
                    raise
                self.notes.append(f"an album in its cluster was not moved with it: {error}")
                continue
            if isinstance(here, Create | Rename):
                self.known.albums[step.clusters().get("cluster", ROOT)] = done["cluster"]

    async def perform(self) -> Proposal:
        line = self.line
        # Two albums that only look the same were two in the other collection, and stay two.
        self.planner.run.draft.fold = caseless
        for step in line.intent.steps:
            try:
                await self._carry(step)
            except (Skipped, PibeError) as error:
                self.notes.append(f"{step.do} was skipped: {error}")
        reason = joined(f"Replay of {line.event} [{line.hash[:12]}] by {line.who}", line.reason, by=": ")
        proposal = await self.planner.proposal(reason)
        return proposal.replace(intent=proposal.intent.replace(source=line.hash))
