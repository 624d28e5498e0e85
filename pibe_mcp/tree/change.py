"""A change as the trees on both sides of it show it, whichever steps made it."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property

from pibe_mcp.tree.albums import Refiled, caseless, refiled
from pibe_mcp.tree.annotations import entries
from pibe_mcp.tree.draft import difference
from pibe_mcp.tree.patch import ROOT, Patch
from pibe_mcp.tree.tree import Tree


@dataclass(frozen=True)
class Change:
    """A past change: the trees on both sides of it, its inverse, and the images that the user moved in it."""

    before: Tree
    after: Tree
    inverse: Patch
    moved: Collection[int]

    @staticmethod
    def between(before: Tree, after: Tree, moved: Collection[int] = ()) -> "Change":
        """The net change from any tree of a collection to another."""
        return Change(before, after, difference(after, before, _differing(before, after)), moved)

    @cached_property
    def refiled(self) -> Refiled:
        return refiled(self.before, self.after, self.inverse.clusters)

    def annotated(self) -> Iterator[tuple[str, str]]:
        """The kind and key of each annotation that it changes, if either tree has its subject."""
        for kind, key, _ in entries(self.inverse.annotations):
            if has_subject(self.after, key) or has_subject(self.before, key):
                yield kind, key


def has_subject(tree: Tree, key: str) -> bool:
    """Whether a tree has the image, album or tag that an annotation is about."""
    if key.startswith("i"):
        return tree.holds(int(key[1:]))
    if key.startswith("c"):
        return int(key[1:]) == ROOT or int(key[1:]) in tree.names
    return key[1:] in map(caseless, tree.tags)


def _differing(old: Tree, new: Tree) -> set[int]:
    """The clusters that may differ. A digest covers all below its cluster, so equal ones end the search."""
    found, pending = set(), [ROOT]
    while pending:
        if (cluster := pending.pop()) not in found:
            found.add(cluster)
            nodes = [node for node in (old.find(cluster), new.find(cluster)) if node]
            if len(nodes) == 1 or nodes[0].digest != nodes[1].digest:
                pending += [child for node in nodes for child in node.children]
    return found
