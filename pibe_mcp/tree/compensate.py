"""Putting clusters back: one change's in a tree that has moved on, or all those of an earlier tree.

This restores the arrangement, pins and covers as far as it can. `membership` has the last word on albums.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import replace

import numpy as np

from pibe_mcp.tree import actions
from pibe_mcp.tree.albums import caseless
from pibe_mcp.tree.change import Change
from pibe_mcp.tree.conflicts import conflicts
from pibe_mcp.tree.descent import place
from pibe_mcp.tree.draft import Draft, difference
from pibe_mcp.tree.patch import ROOT, Patch, Shape
from pibe_mcp.tree.recluster import Contents, rebuild
from pibe_mcp.tree.tree import Tree


def restore(draft: Draft, earlier: Tree, differing: Iterable[int], space: int) -> None:
    """Return to an earlier tree, with today's images: newer ones descend it, and those since excluded leave it.

    In another space than its own, its unnamed clusters would mean nothing, so it is rebuilt around what was pinned.
    """
    now = draft.tree
    patch = difference(now, earlier, differing)
    then, today = patch.leaves().keys(), difference(earlier, now, patch.clusters).leaves().keys()
    draft.read.add(ROOT)
    draft.apply(replace(patch, space=space))
    actions.forget(draft, sorted(then - today))
    newer = sorted(today - then)
    if space == earlier.space_id:
        place(draft, dict.fromkeys(newer, 0), ROOT)
    else:
        actions.pile(draft, newer)
        rebuild(draft, ROOT)


def take_back(draft: Draft, change: Change, moved_later: Collection[int]) -> list[int]:
    """Put one change's clusters back, and keep later work. Returns the images that it moved and that must stay."""
    before, after = change.before, change.after
    inverse = Patch(change.inverse.clusters)
    unnamed = [cluster for cluster in inverse.clusters if cluster in after.names and cluster not in before.names]
    if conflicts(after, draft.tree, inverse, unnamed, caseless):
        return piece_by_piece(draft, change, moved_later)
    draft.apply(inverse)
    return []


def piece_by_piece(draft: Draft, change: Change, moved_later: Collection[int]) -> list[int]:
    """Take back a change whose inverse no longer fits, or a part of one. Returns the images that must stay."""
    inverse = change.inverse
    back, left = [], []
    for image in change.moved:
        if draft.tree.holds(image) and change.before.holds(image) and change.after.holds(image):
            now, then = draft.tree.leaf_of(image), change.after.leaf_of(image)
            gone = draft.tree.album_of(now) != change.after.album_of(then) or (image in moved_later and now != then)
            if not gone:
                back.append(image)
            elif draft.tree.album_of(now) != change.before.album_of(change.before.leaf_of(image)):
                left.append(image)
    kept = [c for c in inverse.clusters if any((s := t.shape(c)) and s.kept for t in (change.before, change.after))]
    for cluster in sorted((c for c in kept if change.before.find(c)), key=lambda c: len(change.before.path(c))):
        _restore_cluster(draft, change, cluster)
    left += _put_back(draft, change, back)
    created = (c for c in kept if not change.before.find(c))
    for cluster in sorted(created, key=lambda c: -len(change.after.path(c))):
        _remove_created(draft, cluster)
    if (root := inverse.clusters.get(ROOT)) and draft.tree[ROOT].shape.cover == change.after[ROOT].shape.cover:
        draft.set({ROOT: draft.tree[ROOT].shape._replace(cover=root.cover)})
    draft.prune(list(draft.touched))
    return left


def restore_covers(draft: Draft, change: Change) -> None:
    """All that can be put back of the clusters of another vector space."""
    for cluster, was in change.inverse.clusters.items():
        became, now = change.after.shape(cluster), draft.tree.shape(cluster)
        if was and became and now and now.name and now.cover == became.cover:
            draft.set({cluster: now._replace(cover=was.cover)})


def _site(draft: Draft, change: Change, cluster: int) -> int:
    """Where a cluster of the earlier tree is today: itself, brought back if this change deleted it, or an ancestor."""
    if draft.tree.find(cluster):
        return cluster
    shape = change.before[cluster].shape
    parent = _site(draft, change, shape.parent)
    if change.after.find(cluster) or (parent != shape.parent and not shape.kept):
        return parent
    draft.attach(cluster, shape.holding({})._replace(parent=parent))
    return cluster


def _restore_cluster(draft: Draft, change: Change, cluster: int) -> None:
    """Give a cluster its earlier name, pin, cover and parent, each unless a later change has altered it again."""
    before, after = change.before[cluster].shape, change.after.shape(cluster)
    if after is None:
        _site(draft, change, cluster)
        return
    now = draft.tree.shape(cluster)
    if now is None:
        return
    if before.name != after.name:
        if now.name == after.name and (before.name or not _has_gained_images(change.after, draft.tree, cluster)):
            now = now._replace(name=before.name, pinned=before.pinned)
    elif now.name is None and now.pinned == after.pinned:
        now = now._replace(pinned=before.pinned)
    draft.set({cluster: now._replace(cover=before.cover) if now.cover == after.cover else now})
    if before.parent == after.parent:
        return
    same_heading = draft.tree.album_of(now.parent) == change.after.album_of(after.parent)
    if now.parent == after.parent or (same_heading and not draft.tree.find(after.parent)):
        parent = _site(draft, change, before.parent)
        if cluster not in draft.tree.path(parent):
            draft.attach(cluster, draft.tree[cluster].shape._replace(parent=parent))


def _has_gained_images(then: Tree, now: Tree, cluster: int) -> bool:
    return bool(np.setdiff1d(now.members(cluster), then.members(cluster)).size)


def _put_back(draft: Draft, change: Change, images: list[int]) -> list[int]:
    """Return images to their earlier leaves, or as near as still exists. Returns those whose album has since gone."""
    by_leaf: dict[int, dict[int, int]] = defaultdict(dict)
    for image in images:
        leaf = change.before.leaf_of(image)
        by_leaf[leaf][image] = change.before[leaf].shape.held()[image]
    without_album: list[int] = []
    for leaf, held in sorted(by_leaf.items()):
        album = change.before.album_of(leaf)
        nearest = _site(draft, change, leaf)
        path = draft.tree.path(nearest)
        # A cluster that was named in the meantime is an album that these images were never meant for.
        site = next((c for c in reversed(path) if draft.tree.album_of(c) == album), None)
        if site is None and album in draft.tree.names:
            site = album
        if site is None:
            without_album += held
            continue
        draft.take(held, spare=site)
        place(draft, held, site)
    return without_album


def _remove_created(draft: Draft, cluster: int) -> None:
    node = draft.tree.find(cluster)
    if node is None:
        return
    if node.shape.name is None:
        draft.set({cluster: Shape(node.shape.parent).holding(node.shape.held())})
    elif not node.count and not Contents.of(draft.tree, cluster).kept:
        draft.set(dict.fromkeys(below.id for below in draft.tree.walk(cluster)))
        draft.prune([node.shape.parent])
