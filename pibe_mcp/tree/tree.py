"""The Browsing Tree as an immutable value: packed arrays, plus the nodes that have changed since they were packed."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from hashlib import sha256

import numpy as np

from pibe_mcp.arrays import Ids, Mask, as_ids, evenly
from pibe_mcp.tree.annotations import Annotations
from pibe_mcp.tree.names import Names
from pibe_mcp.tree.node import Node
from pibe_mcp.tree.packed import Packed
from pibe_mcp.tree.patch import NOWHERE, ROOT, Patch, Shape
from pibe_mcp.tree.space import VectorSpace

REPACK_NODES = 4_096
REPACK_IMAGES = 32_768
MANY = 4_096


class Misfit(ValueError):
    """A patch does not fit the tree that it was applied to."""


@dataclass(frozen=True, eq=False)
class Tag:
    images: Ids

    @cached_property
    def digest(self) -> bytes:
        return sha256(self.images.astype("<i8").tobytes()).digest()


@dataclass(frozen=True, eq=False)
class Tree:
    spaces: Callable[[int], VectorSpace]
    space_id: int
    packed: Packed
    names: Names
    tags: Mapping[str, Tag]
    changed: Mapping[int, Node | None] = field(default_factory=dict)
    moved: Mapping[int, int] = field(default_factory=dict)
    annotations: Annotations = field(default_factory=Annotations)

    @staticmethod
    def empty(spaces: Callable[[int], VectorSpace], space_id: int = 0) -> "Tree":
        return Tree(spaces, space_id, Packed.nothing(), Names({}), {}, {ROOT: Node.after(None, ROOT, Shape(NOWHERE))})

    @property
    def space(self) -> VectorSpace:
        return self.spaces(self.space_id)

    @cached_property
    def digest(self) -> str:
        tags = (sha256(name.encode()).digest() + self.tags[name].digest for name in sorted(self.tags))
        return sha256(self[ROOT].digest + b"".join(tags) + self.annotations.digest).hexdigest()

    def find(self, cluster: int) -> Node | None:
        return self.changed[cluster] if cluster in self.changed else self.packed.find(cluster)

    def __getitem__(self, cluster: int) -> Node:
        if node := self.find(cluster):
            return node
        raise Misfit(f"c{cluster} is not in the tree")

    def shape(self, cluster: int) -> Shape | None:
        return node.shape if (node := self.find(cluster)) else None

    def leaf_of(self, image: int) -> int:
        """NOWHERE for an image that is not in the tree."""
        if image in self.moved:
            return self.moved[image]
        return int(self.packed.leaf_of[image]) if 0 <= image < len(self.packed.leaf_of) else NOWHERE

    def leaves_of(self, images: Ids) -> Ids:
        """`leaf_of` for many images."""
        if len(images) < len(self.moved) // 16:
            return as_ids(map(self.leaf_of, images.tolist()))
        packed = self.packed.leaf_of
        leaves = np.where(images < len(packed), packed.take(images, mode="clip"), NOWHERE)
        if self.moved:
            moved = self._moved_in_order
            stale = np.flatnonzero(moved.take(np.searchsorted(moved, images), mode="clip") == images)
            leaves[stale] = [self.moved[image] for image in images[stale].tolist()]
        return leaves

    @cached_property
    def _moved_in_order(self) -> Ids:
        return np.sort(as_ids(self.moved))

    def present(self, images: Ids) -> Mask:
        return np.not_equal(self.leaves_of(images), NOWHERE)

    def albums_of(self, images: Ids) -> Ids:
        if not self.names:
            return np.full(len(images), ROOT)
        # From the leaves up for a few images, and from the albums down for a fair share of them all.
        if len(images) > max(MANY, self[ROOT].count // 50):
            return self._album_of_each[images]
        leaves, inverse = np.unique(self.leaves_of(images), return_inverse=True)
        return as_ids(map(self.album_of, leaves.tolist()))[inverse]

    @cached_property
    def _album_of_each(self) -> Ids:
        """By image id."""
        albums = np.full(max(len(self.packed.leaf_of), max(self.moved, default=0) + 1), ROOT)
        for album in sorted(self.names, key=lambda album: len(self.path(album))):
            albums[self.members(album)] = album
        return albums

    def holds(self, image: int, cluster: int = ROOT) -> bool:
        leaf = self.leaf_of(image)
        return leaf != NOWHERE and (cluster == ROOT or cluster in self.path(leaf))

    def path(self, cluster: int) -> list[int]:
        """From the root down to the cluster."""
        path = []
        while cluster != NOWHERE:
            path.append(cluster)
            cluster = self[cluster].shape.parent
        return path[::-1]

    def album_of(self, cluster: int) -> int:
        """The nearest named cluster at or above this one, else the root."""
        while cluster != ROOT and cluster not in self.names:
            cluster = self[cluster].shape.parent
        return cluster

    def walk(self, cluster: int = ROOT) -> Iterator[Node]:
        pending = [cluster]
        while pending:
            node = self[pending.pop()]
            yield node
            pending.extend(reversed(node.children))

    def members(self, cluster: int = ROOT) -> Ids:
        """All images below a cluster, in preorder."""
        if cluster not in self.changed:
            return self.packed.images[self.packed.extent(cluster)[1]]
        node = self[cluster]
        members: Ids | None = node.memo.get("members")
        if members is None:
            members = np.concatenate([as_ids(node.shape.images), *map(self.members, node.children)])
            # Kept at the top alone, which costs one copy of the ids and spares a walk over every changed cluster.
            if node.shape.parent == ROOT:
                members.flags.writeable = False
                node.memo["members"] = members
        return members

    def sample(self, cluster: int, size: int) -> Ids:
        """Members spaced evenly over the subtree, at a cost that does not grow with it."""
        return self._members_at(self[cluster], evenly(self[cluster].count, size))

    def _members_at(self, node: Node, places: Ids) -> Ids:
        if node.id not in self.changed or node.count <= 8 * len(places) or not node.children:
            return self.members(node.id)[places]
        parts, ends = [places[:0]], np.cumsum(node.counts)
        # For each place, which child it is in.
        within = ends.searchsorted(places, "right")
        for at in dict.fromkeys(within.tolist()):
            child = self[node.children[at]]
            parts.append(self._members_at(child, places[within == at] - (ends[at] - child.count)))
        return np.concatenate(parts)

    def tags_of(self, image: int) -> list[str]:
        return sorted(name for name, tag in self.tags.items() if image in tag.images)

    def tags_among(self, images: Ids) -> dict[str, list[int]]:
        """Each tag that any of these images has, with those of them."""
        if not self.tags or not len(images):
            return {}
        # The last entry stands for all higher ids.
        wanted = np.zeros(images.max() + 2, bool)
        wanted[images] = True
        found = ((name, tag.images[wanted.take(tag.images, mode="clip")]) for name, tag in self.tags.items())
        return {name: some.tolist() for name, some in found if len(some)}

    def apply(self, patch: Patch) -> "Tree":
        """The only way in which a tree changes. Counts and digests are derived along the changed paths."""
        changed = {**self.changed, **self._renewed(patch.clusters)}
        renamed = {c: s and s.name for c, s in patch.clusters.items() if (s and s.name) != self.names.get(c)}
        names = self.names.edited(renamed)
        space_id = self.space_id if patch.space is None else patch.space
        tags, annotations = self._retagged(patch), self.annotations.edited(patch.annotations)
        tree = replace(self, space_id=space_id, changed=changed, names=names, tags=tags, annotations=annotations)
        listed = len(self.moved) + sum(len(shape.images) for shape in patch.clusters.values() if shape)
        if space_id != self.space_id or len(changed) > REPACK_NODES or listed > REPACK_IMAGES:
            return tree.repacked(same_space=space_id == self.space_id)
        left = {image: NOWHERE for old in map(self.shape, patch.clusters) if old for image in old.images}
        return replace(tree, moved={**self.moved, **left, **patch.leaves()})

    def repacked(self, *, same_space: bool = True) -> "Tree":
        packed = self.packed.merged(self.changed, self.names, same_space=same_space)
        return replace(self, packed=packed, changed={}, moved={})

    def _renewed(self, shapes: Mapping[int, Shape | None]) -> dict[int, Node | None]:
        """New nodes for the patched clusters and all their ancestors."""
        lost: dict[int, set[int]] = defaultdict(set)
        for cluster, shape in shapes.items():
            if (old := self.shape(cluster)) and not (shape and shape.parent == old.parent):
                lost[old.parent].add(cluster)
        dirty: dict[int, Shape] = {}
        dirty_children: dict[int, list[int]] = defaultdict(list)
        for cluster in [*shapes, *lost]:
            while cluster not in dirty and (shape := shapes[cluster] if cluster in shapes else self.shape(cluster)):
                dirty[cluster] = shape
                dirty_children[shape.parent].append(cluster)
                cluster = shape.parent
        nodes: dict[int, Node | None] = {cluster: None for cluster, shape in shapes.items() if shape is None}
        for cluster in nodes:
            had = node.children if (node := self.find(cluster)) else ()
            if cluster == ROOT or dirty_children[cluster] or len(had) > len(lost[cluster]):
                raise Misfit("a deleted cluster still has children")
        downwards = [ROOT] if ROOT in dirty_children[NOWHERE] else []
        for cluster in downwards:
            downwards += dirty_children[cluster]
        if len(downwards) < len(dirty):
            raise Misfit(f"c{min(dirty.keys() - downwards)} would be cut off from the root")
        renewed: dict[int, list[Node]] = defaultdict(list)
        for cluster in reversed(downwards):
            shape = dirty[cluster]
            node = nodes[cluster] = Node.after(self.find(cluster), cluster, shape, lost[cluster], renewed[cluster])
            if node.children and shape.images:
                raise Misfit(f"c{cluster} would hold both clusters and images")
            renewed[shape.parent].append(node)
        return nodes

    def _retagged(self, patch: Patch) -> Mapping[str, Tag]:
        if not patch.tagged and not patch.untagged:
            return self.tags
        tags = dict(self.tags)
        for name in patch.tagged.keys() | patch.untagged.keys():
            images = self.tagged(name)
            if gained := patch.tagged.get(name):
                images = np.union1d(images, as_ids(gained))
            if removed := patch.untagged.get(name):
                images = np.setdiff1d(images, as_ids(removed), assume_unique=True)
            tags[name] = Tag(images)
            if not len(images):
                del tags[name]
        return tags

    def tagged(self, name: str) -> Ids:
        return self.tags[name].images if name in self.tags else as_ids(())
