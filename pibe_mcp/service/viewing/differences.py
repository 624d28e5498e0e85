"""How albums and texts differ between two trees. Both must be trees that may be shown."""

from collections import Counter, defaultdict
from dataclasses import replace
from typing import Literal

import numpy as np

from pibe_mcp.arrays import Ids, as_ids
from pibe_mcp.results.auditing import AlbumChange, Flow, TextChange
from pibe_mcp.service.viewing.legends import named
from pibe_mcp.tree import filing, texts
from pibe_mcp.tree.albums import album_at, tag_spellings
from pibe_mcp.tree.annotations import entries
from pibe_mcp.tree.change import Change, has_subject
from pibe_mcp.tree.patch import ROOT
from pibe_mcp.tree.tree import Tree


def albums_in(before: Tree, after: Tree, top: int) -> list[int]:
    """The albums at or below a cluster in either tree. The cluster itself comes first."""
    albums = {album for tree in (before, after) for album in tree.names if top in tree.path(album)}
    return sorted(albums, key=lambda album: (album != top, album))


def images_in(before: Tree, after: Tree, top: int) -> Ids:
    members = [tree.members(top) for tree in (before, after) if tree.find(top)]
    return np.unique(np.concatenate([as_ids(()), *members]))


def album_changes(before: Tree, after: Tree, albums: list[int], traced: Ids | None = None) -> list[AlbumChange]:
    """Those of the albums that differ. Of the `traced` images, they also say where each came from or went."""
    came, went = _flows(before, after, as_ids(()) if traced is None else traced)
    changes = []
    for album in albums:
        if album not in before.names:
            heading = after.album_of(after[album].shape.parent)
            change = AlbumChange(album=named(after, album), state="new")
            change.new_heading = None if heading == ROOT else named(after, heading)
        elif album not in after.names:
            change = AlbumChange(album=named(before, album), state="gone")
        else:
            change = _change_within(before, after, album)
        change.came_from, change.went_to = came[album], went[album]
        if change != AlbumChange(album=change.album, state="changed"):
            changes.append(change)
    return changes


def changes_in(before: Tree, after: Tree, top: int) -> list[AlbumChange]:
    """What differs in one album and those inside it. Re-clustering around it is no change, nor is a rebuild."""
    albums = albums_in(before, after, top)
    changes = {
        change.album.ref: change for change in album_changes(before, after, albums, images_in(before, after, top))
    }
    confirmed, unconfirmed = filing.newly_confirmed(before, after), filing.newly_confirmed(after, before)
    for album in albums:
        if album in before.names and album in after.names and (confirmed[album] or unconfirmed[album]):
            change = changes.setdefault(f"c{album}", AlbumChange(album=named(after, album), state="changed"))
            change.confirmed, change.unconfirmed = confirmed[album] or None, unconfirmed[album] or None
    if changes:
        return list(changes.values())
    if top in after.names and before.space_id == after.space_id and before[top].digest != after[top].digest:
        return [AlbumChange(album=named(after, top), state="changed", rearranged=True)]
    return []


def _flows(before: Tree, after: Tree, images: Ids) -> tuple[dict[int, list[Flow]], dict[int, list[Flow]]]:
    """By album: where images came from, and where they went. The largest flow is first."""
    images = images[before.present(images) & after.present(images)]
    pairs = Counter(zip(before.albums_of(images).tolist(), after.albums_of(images).tolist(), strict=True))
    came, went = defaultdict(list), defaultdict(list)
    for (was, became), count in pairs.most_common():
        if was != became:
            came[became].append(Flow(album=None if was == ROOT else named(before, was), count=count))
            went[was].append(Flow(album=None if became == ROOT else named(after, became), count=count))
    return came, went


def _change_within(before: Tree, after: Tree, album: int) -> AlbumChange:
    """For an album that both trees have."""
    old, new, change = before[album], after[album], AlbumChange(album=named(after, album), state="changed")
    if old.digest == new.digest and album_at(before, album) == album_at(after, album):
        return change
    heading = after.album_of(new.shape.parent)
    change.former_name = old.shape.name if old.shape.name != new.shape.name else None
    change.new_heading = named(after, heading) if before.album_of(old.shape.parent) != heading else None
    change.new_cover = old.shape.cover != new.shape.cover
    change.gained = len(np.setdiff1d(after.members(album), before.members(album)))
    change.lost = old.count + change.gained - new.count
    return change


def as_shown(change: Change) -> Change:
    """With its annotations as a user sees them. The inverse no longer fits a tree."""
    annotations = texts.edits_to_show(change.after, change.before, change.inverse.annotations)
    return replace(change, inverse=replace(change.inverse, annotations=annotations))


def text_changes(before: Tree, after: Tree, top: int = ROOT, *, of_images: bool = True) -> list[TextChange]:
    """The descriptions, rules, captions and orders that differ, at or below a cluster."""
    changes, edits = [], before.annotations.edits_to(after.annotations)
    for kind, key, new in entries(texts.edits_to_show(before, after, edits)):
        if kind not in (texts.ABOUT, filing.COLLECTS) and not (of_images and kind in (texts.CAPTION, texts.ORDER)):
            continue
        if trees := [tree for tree in (after, before) if has_subject(tree, key) and _is_below(tree, key, top)]:
            old = texts.shown_order(before, key) if kind == texts.ORDER else before.annotations.get(kind, key)
            changes.append(_text_change(trees[0], kind, key, old, new))
    return changes


def _is_below(tree: Tree, key: str, top: int) -> bool:
    if top == ROOT or key.startswith("#"):
        return top == ROOT
    return tree.holds(int(key[1:]), top) if key.startswith("i") else top in tree.path(int(key[1:]))


def _text_change(tree: Tree, kind: str, key: str, old: str | None, new: str | None) -> TextChange:
    state: Literal["new", "gone", "changed"] = "gone" if not new else "changed" if old else "new"
    if kind == texts.CAPTION:
        return TextChange(what="caption", state=state, image=key, text=new or None, former=old or None)
    if kind == texts.ORDER:
        # The stored order may list excluded images, so it is read through the tree.
        tag = tag_spellings(tree)[key[1:]]
        order = texts.given_order(tree, tag) if new else None
        images = None if order is None else [f"i{image}" for image in order.tolist()]
        return TextChange(what="order", state=state, tag=tag, images=images)
    album = named(tree, int(key[1:]))
    if kind == texts.ABOUT:
        return TextChange(what="description", state=state, album=album, text=new, former=old)
    return TextChange(what="rule", state=state, album=album)
