"""Patches: the structural difference between two Browsing Trees."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from pibe_mcp.tree.annotations import Edits

ROOT = 0
NOWHERE = -1


class Shape(NamedTuple):
    """What is stored of a cluster. Its children, count, statistics and digest are derived."""

    parent: int
    images: tuple[int, ...] = ()
    name: str | None = None
    pinned: bool = False
    cover: int = 0
    # One number for each image, or empty. Images with the same number, other than 0, are held together.
    bonds: tuple[int, ...] = ()

    @property
    def kept(self) -> bool:
        """Whether the cluster stays whole, with its id, when something above it is re-clustered."""
        return self.name is not None or self.pinned

    def held(self) -> dict[int, int]:
        """Each image with its bond."""
        return dict(zip(self.images, self.bonds or (0,) * len(self.images), strict=True))

    def holding(self, held: dict[int, int]) -> "Shape":
        images = tuple(sorted(held))
        bonds = tuple(held[image] for image in images) if any(held.values()) else ()
        return self._replace(images=images, bonds=bonds)


@dataclass(frozen=True)
class Patch:
    """New shapes (None deletes a cluster), tags gained and lost, annotations, and the vector space if it changes."""

    clusters: dict[int, Shape | None] = field(default_factory=dict)
    tagged: dict[str, list[int]] = field(default_factory=dict)
    untagged: dict[str, list[int]] = field(default_factory=dict)
    space: int | None = None
    annotations: Edits = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.clusters or self.tagged or self.untagged or self.annotations) or self.space is not None

    def leaves(self) -> dict[int, int]:
        """The leaf of every image that this patch lists."""
        return {image: cluster for cluster, shape in self.clusters.items() if shape for image in shape.images}


def compose(patches: Iterable[Patch]) -> Patch:
    """One patch with the effect of these, in order."""
    clusters: dict[int, Shape | None] = {}
    tags: dict[str, dict[int, bool]] = {}
    annotations: Edits = {}
    space = None
    for patch in patches:
        clusters.update(patch.clusters)
        for present, changes in ((True, patch.tagged), (False, patch.untagged)):
            for tag, images in changes.items():
                tags.setdefault(tag, {}).update(dict.fromkeys(images, present))
        for kind, edits in patch.annotations.items():
            annotations.setdefault(kind, {}).update(edits)
        space = space if patch.space is None else patch.space
    return Patch(
        clusters,
        {tag: [image for image, present in images.items() if present] for tag, images in tags.items()},
        {tag: [image for image, present in images.items() if not present] for tag, images in tags.items()},
        space,
        annotations,
    )
