"""The personalization actions, on resolved ids. Each checks its own preconditions and edits a draft."""

from collections.abc import Iterable, Sequence

import numpy as np

from pibe_mcp.arrays import as_ids
from pibe_mcp.errors import PibeError
from pibe_mcp.text import quoted
from pibe_mcp.tree.albums import caseless, namesake
from pibe_mcp.tree.descent import place
from pibe_mcp.tree.draft import Draft
from pibe_mcp.tree.filing import UNSURE
from pibe_mcp.tree.geometry import representative
from pibe_mcp.tree.patch import ROOT, Patch, Shape
from pibe_mcp.tree.recluster import Contents, Units, recluster
from pibe_mcp.tree.tree import Tree


def label(tree: Tree, cluster: int) -> str:
    return f"{quoted(tree.names[cluster])} (c{cluster})" if cluster in tree.names else f"c{cluster}"


def outside(draft: Draft, images: Sequence[int], target: int) -> list[int]:
    """Those images that a move to the target would affect: they are elsewhere, or in an album inside it."""
    tree, album = draft.tree, draft.tree.album_of(target)
    leaves = draft.by_leaf(images).items()
    return sorted(
        i for leaf, some in leaves if target not in tree.path(leaf) or tree.album_of(leaf) != album for i in some
    )


def move_image(draft: Draft, images: Sequence[int], target: int) -> None:
    if target != ROOT:
        draft.read.add(target)
    anchor = representative(draft.tree, target)
    draft.moved.update(images)
    end_waiting(draft, images)
    draft.take(images, spare=target)
    place(draft, dict.fromkeys(images, 0), target)
    _hold(draft, images, target, anchor)


def end_waiting(draft: Draft, images: Sequence[int]) -> None:
    """Someone has decided on these images, so they no longer wait for review."""
    if unsure := draft.tree.annotations.of_kind(UNSURE):
        draft.annotate(UNSURE, {key: None for image in images if (key := f"i{image}") in unsure})


def move_cluster(draft: Draft, source: int, target: int) -> None:
    """The paper's "moving cluster". Albums inside the source go along whole."""
    _check_move(draft.tree, source, target)
    draft.read |= {source, target}
    anchor = representative(draft.tree, target)
    images = list(Contents.of(draft.tree, source).loose)
    albums = Contents.outside_albums(draft.tree, source).kept
    draft.moved.update(images)
    draft.bond(images, 0)
    draft.attach(source, draft.tree[source].shape._replace(parent=target, name=None, pinned=False))
    recluster(draft, target)
    _check_namesakes(draft, albums)
    _hold(draft, images, target, anchor)
    draft.prune([target])


def _hold(draft: Draft, images: Sequence[int], target: int, anchor: int) -> None:
    """Bond what was moved into an unnamed cluster to the image that stood for it."""
    tree = draft.tree
    if tree.space.pins and target != ROOT and target not in tree.names and tree.holds(anchor):
        draft.bond([*images, anchor], tree[tree.leaf_of(anchor)].shape.held()[anchor] or draft.new_id())


def create(draft: Draft, name: str, images: Sequence[int], under: int) -> None:
    album = draft.new_id()
    _check_name(draft, name, under, album)
    draft.attach(album, Shape(under, name=name))
    move_image(draft, images, album)


def nest(draft: Draft, cluster: int, under: int) -> None:
    _check_move(draft.tree, cluster, under)
    draft.read.add(cluster)
    draft.attach(cluster, _pinned(draft.tree, cluster)._replace(parent=under))
    named = cluster in draft.tree.names
    _check_namesakes(draft, [cluster] if named else Contents.outside_albums(draft.tree, cluster).kept)


def parts_by_look(draft: Draft, cluster: int, parts: int) -> list[tuple[str | None, list[int]]]:
    units = Units(draft.tree, Contents.outside_albums(draft.tree, cluster).loose, cluster)
    if len(units.points) < parts:
        raise PibeError(
            f"{label(draft.tree, cluster)} can be split into at most {len(units.points)} parts, not {parts}: "
            "albums inside it and images that were moved together stay whole.",
            "Ask for fewer parts.",
            "limit",
        )
    split = draft.tree.space.clusterer.split(units.points, parts, draft.seed)
    return [(None, np.concatenate(units.parts(rows)).tolist()) for rows in split]


def split(draft: Draft, cluster: int, parts: Sequence[tuple[str | None, Sequence[int]]]) -> None:
    """Give a cluster one child for each part of its images. A part joins an album that has its name already."""
    fresh = []
    for name, images in parts:
        draft.moved.update(images)
        if name and (album := namesake(draft.tree, name, cluster, fold=caseless)):
            move_image(draft, images, album)
        else:
            fresh.append((name, images))
    if fresh:
        _divide(draft, cluster, fresh)


def _divide(draft: Draft, cluster: int, parts: Sequence[tuple[str | None, Sequence[int]]]) -> None:
    tree = draft.tree
    draft.read.add(cluster)
    contents = Contents.outside_albums(tree, cluster)
    children = {
        draft.new_id(): Shape(cluster, name=name, pinned=tree.space.pins and name is None).holding(
            {image: contents.loose.pop(image) for image in images}
        )
        for name, images in parts
    }
    if contents.loose:
        children[draft.new_id()] = Shape(cluster).holding(contents.loose)
    albums = {album: tree[album].shape._replace(parent=cluster) for album in contents.kept}
    draft.set({**dict.fromkeys(contents.scaffold), **albums, **children, cluster: _pinned(tree, cluster).holding({})})
    for child in children:
        recluster(draft, child)


def rename(draft: Draft, cluster: int, name: str) -> None:
    _check_not_root(cluster, "renamed")
    _check_name(draft, name, draft.tree[cluster].shape.parent, cluster)
    if cluster not in draft.tree.names:
        draft.read.add(cluster)
        # It may have been an album before, and that album's description and rule are not this one's.
        for kind in draft.tree.annotations.kinds():
            if draft.tree.annotations.get(kind, f"c{cluster}") is not None:
                draft.annotate(kind, {f"c{cluster}": None})
    draft.set({cluster: draft.tree[cluster].shape._replace(name=name, pinned=False)})


def dissolve(draft: Draft, cluster: int) -> None:
    """Its children move up a level; a leaf's images descend from its parent."""
    _check_not_root(cluster, "dissolved")
    tree, node = draft.tree, draft.tree[cluster]
    draft.read.add(cluster)
    draft.moved.update(node.shape.images)
    parent = node.shape.parent
    draft.set({cluster: None, **{child: tree[child].shape._replace(parent=parent) for child in node.children}})
    place(draft, node.shape.held(), parent)
    draft.prune([parent])
    _check_namesakes(draft, Contents.outside_albums(tree, cluster).kept)


def set_cover(draft: Draft, cluster: int, image: int) -> None:
    if not draft.tree.holds(image, cluster):
        message = f"i{image} is not in {label(draft.tree, cluster)}."
        raise PibeError(message, "Pick one of its images, or move it there first.", "bad_argument")
    draft.read.add(cluster)
    draft.set({cluster: _pinned(draft.tree, cluster)._replace(cover=image)})


def tag(draft: Draft, images: Sequence[int], name: str, *, present: bool) -> None:
    change = {name: list(images)}
    draft.apply(Patch(tagged=change) if present else Patch(untagged=change))


def pile(draft: Draft, images: Sequence[int]) -> None:
    """Add new images as one unsorted leaf, for a rebuild to sort."""
    if images:
        draft.attach(draft.new_id(), Shape(ROOT, tuple(sorted(images))))


def forget(draft: Draft, images: Sequence[int]) -> None:
    """Take images out of the tree and out of every tag."""
    draft.take(images)
    draft.apply(Patch(untagged=draft.tree.tags_among(as_ids(images))))


def _pinned(tree: Tree, cluster: int) -> Shape:
    return tree[cluster].shape._replace(pinned=tree.space.pins and cluster != ROOT and cluster not in tree.names)


def _check_name(draft: Draft, name: str, under: int, cluster: int) -> None:
    if other := namesake(draft.tree, name, under, cluster, draft.fold):
        message = f"{label(draft.tree, other)} already exists there."
        raise PibeError(message, "Add to it with move_image, or pick another name.", "exists")


def clash(draft: Draft, albums: Iterable[int]) -> tuple[int, int] | None:
    """The first of these albums that has a namesake beside it, and that namesake."""
    tree = draft.tree
    pairs = ((a, namesake(tree, tree.names[a], tree[a].shape.parent, a, draft.fold)) for a in albums if a in tree.names)
    return next(((album, other) for album, other in pairs if other), None)


def _check_namesakes(draft: Draft, albums: Sequence[int]) -> None:
    if both := clash(draft, albums):
        message = f"That would put {label(draft.tree, both[0])} beside {label(draft.tree, both[1])}."
        raise PibeError(message, "First rename one, or merge them with move_cluster.", "exists")


def _check_not_root(cluster: int, done: str) -> None:
    if cluster == ROOT:
        message = f"c0 is the root, the whole collection, and can't be {done}."
        raise PibeError(message, "Name a cluster below it.", "not_allowed")


def _check_move(tree: Tree, source: int, target: int) -> None:
    _check_not_root(source, "moved")
    if source in tree.path(target):
        where = "itself" if source == target else f"{label(tree, target)}, which is in its own subtree"
        raise PibeError(
            f"{label(tree, source)} can't be moved into {where}.", "Pick a target outside it.", "not_allowed"
        )
