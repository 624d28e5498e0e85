"""A part of what an event did: all that concerns one album, or some images. docs/undo.md says what belongs to it."""

from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from pibe_mcp.arrays import as_ids
from pibe_mcp.log.places import Moves
from pibe_mcp.tree import filing, rulings
from pibe_mcp.tree.albums import album_at, album_path
from pibe_mcp.tree.annotations import Edits, entries, images_among
from pibe_mcp.tree.change import Change, has_subject
from pibe_mcp.tree.patch import ROOT, Patch
from pibe_mcp.tree.texts import CAPTION, is_turn
from pibe_mcp.tree.tree import Tree


@dataclass(frozen=True)
class Part:
    # The images whose move belongs to it, and those whose tags do.
    images: set[int] = field(default_factory=set)
    tagged: set[int] = field(default_factory=set)
    # The albums and pinned clusters whose making, removal, name, pin or cover belongs to it.
    clusters: set[int] = field(default_factory=set)
    # The albums whose move to another heading does.
    headings: set[int] = field(default_factory=set)
    # By kind and key.
    annotations: set[tuple[str, str]] = field(default_factory=set)
    # The images that only passed through the album and left it in this event, each with the album that it began in.
    # Taking back the part leaves them alone. A later revert of their move sends them there, and not into the album.
    detours: set[tuple[int, int]] = field(default_factory=set)

    @staticmethod
    def whole(change: Change, moves: Moves) -> "Part":
        before, after = change.before, change.after
        kept = {c for c in change.inverse.clusters if c == ROOT or _is_kept(before, c) or _is_kept(after, c)}
        return Part(
            images={*moves.albums, *change.moved},
            tagged=set[int]().union(*moves.tags.values()),
            clusters=kept,
            headings={album for album in change.refiled.albums if _has_new_heading(change, album)},
            annotations={(kind, key) for kind, key, _ in entries(change.inverse.annotations)},
        )

    def __bool__(self) -> bool:
        return any(vars(self).values())

    def __or__(self, other: "Part") -> "Part":
        return Part(**{name: mine | getattr(other, name) for name, mine in vars(self).items()})

    def __sub__(self, other: "Part") -> "Part":
        return Part(**{name: mine - getattr(other, name) for name, mine in vars(self).items()})

    def without_passers(self, origins: Mapping[int, int], outward: "Outward") -> "Part":
        """`origins` has the images that only passed through the album. Their moves in stay in the part.

        Those take nothing back while the image is elsewhere, and are needed if another revert has brought it in again.
        """
        staying = outward.images & origins.keys()
        annotations = {(kind, key) for kind, key in self.annotations if staying.isdisjoint(images_among([key]))}
        detours = {(image, origins[image]) for image in outward.leaving & staying}
        return replace(self, images=self.images - staying, annotations=annotations, detours=detours)

    def shown_in(self, tree: Tree) -> "Part":
        """Without what concerns images, albums and tags that a tree lacks, such as excluded ones.

        Leaving an image to review counts only while the image still waits there.
        """
        images = as_ids(self.images | self.tagged)
        absent = set(images[~tree.present(images)].tolist())
        annotations = {(kind, key) for kind, key in self.annotations if has_subject(tree, key)}
        held = {key for kind, key in annotations if kind == filing.UNSURE}
        waiting = {f"i{image}" for image in filing.waiting_among(tree, held)}
        annotations -= {(filing.UNSURE, key) for key in held - waiting}
        return replace(self, images=self.images - absent, tagged=self.tagged - absent, annotations=annotations)

    def of_moves(self, moves: Moves) -> Moves:
        return Moves(moves.only(self.images).albums, moves.only(self.tagged).tags)

    def of_change(self, change: Change) -> Change:
        """The change with only this part's clusters, annotations and moves. The inverse no longer fits a tree."""
        annotations: Edits = {}
        for kind, key, text in entries(change.inverse.annotations):
            if (kind, key) in self.annotations:
                annotations.setdefault(kind, {})[key] = text
        clusters = {cluster: shape for cluster, shape in change.inverse.clusters.items() if cluster in self.clusters}
        moved = [image for image in change.moved if image in self.images]
        return replace(change, inverse=Patch(clusters, annotations=annotations), moved=moved)


@dataclass
class Outward:
    """The images of a part that an event moved to somewhere outside the album, and those of them that it took out."""

    images: set[int] = field(default_factory=set)
    leaving: set[int] = field(default_factory=set)


@dataclass
class Inside:
    """In one change: the `tops`, the albums that were in them unless they had `entered`, and those made in these."""

    change: Change
    tops: set[int]
    entered: set[int]

    def __contains__(self, album: object) -> bool:
        before, after = self.change.before, self.change.after
        assert isinstance(album, int)
        while album not in self.tops and album not in before.names and album in after.names:
            album = after.album_of(after[album].shape.parent)
        while album not in self.tops and album in before.names and album not in self.entered:
            album = before.album_of(before[album].shape.parent)
        return album in self.tops


@dataclass
class Finder:
    """Goes through some events, the oldest first, so that several give what one batch of all their steps would.

    What has left the album is followed through the later events, and so is where its arrivals came from.
    """

    # The root, if the part is that of some images.
    album: int
    images: set[int]
    # Whether a part takes in the removed albums that its images and albums came from.
    with_homes: bool = True
    # Of the event that was looked at last.
    outward: Outward = field(default_factory=Outward)
    _departed_albums: set[int] = field(default_factory=set)
    _entered_albums: set[int] = field(default_factory=set)
    # The albums that the part's images and albums were in before.
    _homes: set[int] = field(default_factory=set)
    # For each image of the part: the album that it came from if it began outside, and the one that it went to last.
    _origin: dict[int, int] = field(default_factory=dict)
    _last_album: dict[int, int] = field(default_factory=dict)
    _now_outside: set[int] = field(default_factory=set)

    @staticmethod
    def after(point: Tree, album: int, images: set[int]) -> "Finder":
        """For any one event that a return to `point` passes over. It brings back no album that came and went since."""
        inside = albums_under(point, album)
        outside = point.names.keys() - inside
        return Finder(album, images, with_homes=False, _departed_albums=inside, _entered_albums=outside)

    def next_part(self, change: Change, moves: Moves) -> Part:
        whole = Part.whole(change, moves)
        part = self._of_album(change, moves, whole) if self.album != ROOT else self._of_images(whole)
        if not self.with_homes:
            return part
        # Only images that both trees hold count, so the result is the same whichever excluded ones `moves` has.
        images = np.intersect1d(change.refiled.images, as_ids(part.images))
        self._homes.update(change.before.albums_of(images).tolist())
        self._homes.update(was.heading for a in part.clusters | part.headings if (was := album_at(change.before, a)))
        needed = _removed_with_headings(change, self._homes)
        self._homes.update(was.heading for album in needed if (was := album_at(change.before, album)))
        return part | Part(clusters=needed, annotations=_about(whole, "c", needed))

    def passers(self) -> dict[int, int]:
        """The images that have only passed through the album, each with the one that it began in."""
        return {image: album for image, album in self._origin.items() if image in self._now_outside}

    def _of_images(self, whole: Part) -> Part:
        images = self.images
        return Part(whole.images & images, whole.tagged & images, annotations=_about(whole, "i", images))

    def _of_album(self, change: Change, moves: Moves, whole: Part) -> Part:
        after, inside = change.after, Inside(change, {self.album, *self._departed_albums}, set(self._entered_albums))
        images = self._moved(moves, inside)
        filed = {(kind, key) for kind, key in whole.annotations if _is_about_filing(kind)}
        others = {*change.moved, *images_among(key for _, key in filed)} - moves.albums.keys()
        stayers = _in_albums(after, others, inside)
        headings = {album for album in whole.headings if any(a in inside for a in album_path(after, album))}
        for album in headings:
            (self._departed_albums if album in inside else self._entered_albums).add(album)
        return Part(
            images=images | (stayers & whole.images),
            clusters={c for c in whole.clusters if _is_altered(change, c) and _belongs(change, c, inside)},
            headings=headings,
            annotations=_about(whole, "c", inside) | (_about(whole, "i", images | stayers) & filed),
        )

    def _moved(self, moves: Moves, inside: Inside) -> set[int]:
        images, self.outward = set(), Outward()
        for image, (was, became) in moves.albums.items():
            if was in inside or became in inside or self._last_album.get(image) == was:
                images.add(image)
                if image not in self._last_album and was not in inside:
                    self._origin[image] = was
                self._last_album[image] = became
                if became in inside:
                    self._now_outside.discard(image)
                    continue
                self._now_outside.add(image)
                self.outward.images.add(image)
                if was in inside:
                    self.outward.leaving.add(image)
        return images


def albums_under(tree: Tree, album: int) -> set[int]:
    """With itself, if the tree has it."""
    return {inner for inner in tree.names if album in album_path(tree, inner)}


def _about(whole: Part, letter: str, subjects: Container[int]) -> set[tuple[str, str]]:
    return {(kind, key) for kind, key in whole.annotations if key[0] == letter and int(key[1:]) in subjects}


def _is_about_filing(kind: str) -> bool:
    """Whether an image's annotation of this kind is about its album, as a confirmation is."""
    return kind != CAPTION and kind not in rulings.KINDS and not is_turn(kind)


def _in_albums(tree: Tree, images: Iterable[int], albums: Inside) -> set[int]:
    held = as_ids(images)
    held = held[tree.present(held)]
    homes = zip(held.tolist(), tree.albums_of(held).tolist(), strict=True)
    return {image for image, album in homes if album in albums}


def _is_kept(tree: Tree, cluster: int) -> bool:
    shape = tree.shape(cluster)
    return bool(shape and shape.kept)


def _has_new_heading(change: Change, album: int) -> bool:
    was, became = album_at(change.before, album), album_at(change.after, album)
    return bool(was and became and was.heading != became.heading)


def _is_altered(change: Change, cluster: int) -> bool:
    """Re-clustering gives an album another parent, and that is no change to it."""
    was, became = change.before.shape(cluster), change.after.shape(cluster)
    if was is None or became is None or (was.pinned and was.parent != became.parent):
        return True
    return (was.name, was.pinned, was.cover) != (became.name, became.pinned, became.cover)


def _belongs(change: Change, cluster: int, albums: Inside) -> bool:
    """Whether a cluster is one of these albums, or an unnamed one in them."""
    trees = change.before, change.after
    if any(cluster in tree.names for tree in trees):
        return cluster in albums
    return any(tree.find(cluster) and tree.album_of(cluster) in albums for tree in trees)


def _removed_with_headings(change: Change, albums: Iterable[int]) -> set[int]:
    """Those of the albums that the change removed, and the headings above them that it removed too."""
    removed = set()
    for album in albums:
        while album not in change.after.names and (was := album_at(change.before, album)):
            removed.add(album)
            album = was.heading
    return removed
