"""Which images and clusters an event concerns. The log indexes these, so that history need not read every event."""

from collections.abc import Iterable

from pibe_mcp.log.events import Intent
from pibe_mcp.tree.annotations import clusters_among, images_among, keys_of
from pibe_mcp.tree.filing import CONFIRMED
from pibe_mcp.tree.patch import Patch
from pibe_mcp.tree.tree import Tree

# An event that lists more images or clusters than this is indexed under WIDE in their place, and is read on demand.
MOST = 1_000
WIDE = "*"


def relocated(outcome: Patch, inverse: Patch) -> dict[int, tuple[int | None, int | None]]:
    """Each image that changed leaves, with the leaf before and after."""
    before, after = inverse.leaves(), outcome.leaves()
    return {image: (before.get(image), after.get(image)) for image, _ in before.items() ^ after.items()}


def mentions(
    before: Tree, after: Tree, intent: Intent, outcome: Patch, inverse: Patch, most: int | None = None
) -> list[str]:
    """The images and the patched clusters, or WIDE if either are more than `most`, and every cluster above those."""
    above: set[int] = set()
    for tree, patch in ((after, outcome), (before, inverse)):
        for parent in {shape.parent for shape in patch.clusters.values() if shape}:
            above.update(tree.path(parent))
    confirmed_in = {int(album) for patch in (outcome, inverse) for album in _confirmations(patch) if album}
    for album in confirmed_in.union(clusters_among(keys_of(outcome.annotations))):
        above.update(after.path(album) if after.find(album) else [album])
    most = MOST if most is None else most
    refs = [f"c{cluster}" for cluster in above - outcome.clusters.keys()]
    if len(outcome.clusters) > most or len(images := _images_of(intent, outcome, inverse)) > most:
        return sorted([WIDE, *refs])
    return sorted([*refs, *(f"c{cluster}" for cluster in outcome.clusters), *(f"i{image}" for image in images)])


def _confirmations(patch: Patch) -> Iterable[str | None]:
    return patch.annotations.get(CONFIRMED, {}).values()


def _images_of(intent: Intent, outcome: Patch, inverse: Patch) -> set[int]:
    lists = *outcome.tagged.values(), *outcome.untagged.values(), *(step.mentioned() for step in intent.steps)
    return set(intent.moved).union(relocated(outcome, inverse), images_among(keys_of(outcome.annotations)), *lists)
