"""Which albums there are after a change is taken back, and what each holds.

Putting clusters back is not enough. A cluster that returns to an album carries along the photos that were scanned into
it meanwhile, and one that a rebuild has removed carries nothing. So the result is first worked out album by album and
image by image, as an `AlbumPlan`, and the tree is then made to match it.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from pibe_mcp.arrays import Ids, as_ids
from pibe_mcp.text import counted, joined
from pibe_mcp.tree.actions import label
from pibe_mcp.tree.albums import Album, album_at, album_path, refiled
from pibe_mcp.tree.descent import place
from pibe_mcp.tree.draft import Draft
from pibe_mcp.tree.patch import ROOT, Shape
from pibe_mcp.tree.recluster import Contents
from pibe_mcp.tree.tree import Tree


@dataclass
class AlbumPlan:
    """How the albums are to differ from today's. An album that is to go is None."""

    today: Tree
    albums: dict[int, Album | None] = field(default_factory=dict)
    images: dict[int, int] = field(default_factory=dict)
    # For each album that goes, the nearest album above it that stays.
    heirs: dict[int, int] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def album(self, cluster: int) -> Album | None:
        return self.albums[cluster] if cluster in self.albums else album_at(self.today, cluster)

    def has(self, cluster: int) -> bool:
        return cluster == ROOT or self.album(cluster) is not None

    def upwards(self, cluster: int) -> list[int]:
        """An album and its headings."""
        path = []
        while album := self.album(cluster):
            path.append(cluster)
            cluster = album.heading
        return path

    def nearest_above(self, tree: Tree, cluster: int) -> int:
        """Of an album's headings in some tree, the nearest that the plan has."""
        return next(filter(self.has, reversed(album_path(tree, cluster)[:-1])), ROOT)


@dataclass
class Spared:
    """Albums that stay removed, keep their name or keep their heading, even if that is how a change left them."""

    removed: set[int] = field(default_factory=set)
    names: set[int] = field(default_factory=set)
    headings: set[int] = field(default_factory=set)


class Altered(NamedTuple):
    """The albums whose making, removal or name is to be taken back, and those whose heading is."""

    names: set[int]
    headings: set[int]


def plan_taking_back(
    before: Tree,
    after: Tree,
    today: Tree,
    albums: Iterable[int],
    moves: Mapping[int, tuple[int, int]],
    spared: Spared,
    only: Altered | None = None,
) -> AlbumPlan:
    """Whatever is still as a change left it goes back to how it was before. All else stays as it is today.

    `albums` are those that the change altered, and `only` narrows that to a part of the change.
    `moves` gives images' albums before and after it.
    """
    plan, albums = AlbumPlan(today), set(albums)
    altered = Altered(albums & only.names, albums & only.headings) if only else Altered(albums, albums)
    albums = sorted(altered.names | altered.headings)
    older = [album for album in albums if album in before.names]
    for album in sorted(older, key=lambda album: len(album_path(before, album))):
        _restore_album(plan, before, after, album, altered, spared)
    images = as_ids(moves)
    for image, now in zip(images.tolist(), today.albums_of(images).tolist(), strict=True):
        was, became = moves[image]
        if now == became and plan.has(was):
            plan.images[image] = was
    made = [album for album in albums if album not in before.names and album in today.names]
    for album in sorted(made, key=lambda album: -len(today.path(album))):
        _remove_if_empty(plan, album)
    plan.heirs = {album: plan.nearest_above(today, album) for album in made if not plan.has(album)}
    return plan


def _restore_album(plan: AlbumPlan, before: Tree, after: Tree, album: int, altered: Altered, spared: Spared) -> None:
    was, became, now = album_at(before, album), album_at(after, album), plan.album(album)
    assert was is not None
    earlier_heading = plan.nearest_above(before, album)
    if became is None and album not in spared.removed:
        plan.albums[album] = now or Album(was.name, earlier_heading)
        return
    if now is None or became is None:
        plan.notes.append(
            f"{label(after if became else before, album)} was removed by a later change and stays removed."
        )
        return
    name, heading = now
    if album not in altered.names:
        was = was._replace(name=became.name)
    if album not in altered.headings:
        was = was._replace(heading=became.heading)
    if name == became.name and album not in spared.names:
        name = was.name
    elif was.name not in (became.name, name):
        plan.notes.append(f"{label(plan.today, album)} keeps the name that a later change gave it.")
    if was.heading not in (became.heading, heading):
        if heading == became.heading and album not in {*spared.headings, *plan.upwards(earlier_heading)}:
            heading = earlier_heading
        else:
            plan.notes.append(f"{label(plan.today, album)} stays where a later change put it.")
    plan.albums[album] = Album(name, heading)


def _remove_if_empty(plan: AlbumPlan, album: int) -> None:
    contents = Contents.outside_albums(plan.today, album)
    keeps_albums = any(album in plan.upwards(inner) for inner in contents.kept)
    if (left := sum(image not in plan.images for image in contents.loose)) or keeps_albums:
        holds = joined(left > 0 and counted(left, "image"), keeps_albums and "the albums under it", by=" and ")
        plan.notes.append(f"{label(plan.today, album)} stays, with {holds} that came later or can't go back.")
    else:
        plan.albums[album] = None


def settle(draft: Draft, plan: AlbumPlan, before: Tree) -> None:
    """Make the draft's albums those of the plan. The draft differs from today only in the clusters that it has touched.

    An album that has to be made again takes its cover from today's tree, or else from `before`.
    """
    today = plan.today

    def astray() -> list[int]:
        """Albums that may not be as planned, each after its headings."""
        albums = {*plan.albums, *refiled(today, draft.tree, draft.touched).albums}
        return sorted(albums, key=lambda album: (len(plan.upwards(album)), album))

    for cluster in astray():
        if album := plan.album(cluster):
            if (shape := draft.tree.shape(cluster)) is None:
                cover = (today if cluster in today.names else before)[cluster].shape.cover
                draft.attach(cluster, Shape(album.heading, name=album.name, cover=cover))
            elif shape.name != album.name:
                draft.set({cluster: shape._replace(name=album.name, pinned=False)})
    # A cluster that was just named has become the heading of the albums in it, so they are looked for again.
    albums = astray()
    for cluster in albums:
        if (album := plan.album(cluster)) and album != album_at(draft.tree, cluster):
            draft.attach(cluster, draft.tree[cluster].shape._replace(parent=album.heading))
    # Images that putting clusters back has carried into another album return to today's, unless the plan moves them.
    swept = refiled(today, draft.tree, draft.touched).images
    album_of = dict(zip(swept.tolist(), today.albums_of(swept).tolist(), strict=True)) | plan.images
    images = sorted(album_of)
    file_into(draft, as_ids(images), as_ids(album_of[image] for image in images))
    for cluster in albums:
        if cluster in draft.tree.names and not plan.has(cluster):
            parent = draft.tree[cluster].shape.parent
            draft.set(dict.fromkeys(below.id for below in draft.tree.walk(cluster)))
            draft.prune([parent])


def file_into(draft: Draft, images: Ids, albums: Ids) -> None:
    """Move each image to its album, unless it is there or that album is gone."""
    astray = draft.tree.albums_of(images) != albums
    images, albums = images[astray], albums[astray]
    for album in np.unique(albums).tolist():
        if album == ROOT or album in draft.tree.names:
            place(draft, dict.fromkeys(draft.take(images[albums == album].tolist()), 0), album)
