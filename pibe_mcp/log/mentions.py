"""Which images and clusters an event concerns. The log indexes these, so that history need not read every event."""

from pibe_mcp.log.events import Intent
from pibe_mcp.tree.patch import Patch
from pibe_mcp.tree.tree import Tree

# An event that lists more images or clusters than this is indexed under WIDE in their place, and is read on demand.
MOST = 1_000
WIDE = "*"


def relocated(outcome: Patch, inverse: Patch) -> dict[int, tuple[int | None, int | None]]:
    """Each image that changed leaves, with the leaf before and after."""
    before, after = inverse.leaves(), outcome.leaves()
    return {i: (before.get(i), after.get(i)) for i in before.keys() | after.keys() if before.get(i) != after.get(i)}


def images_of(intent: Intent, outcome: Patch, inverse: Patch) -> set[int]:
    tagged = (image for images in (*outcome.tagged.values(), *outcome.untagged.values()) for image in images)
    others = (image for step in intent.steps for image in step.mentioned())
    return {*relocated(outcome, inverse), *intent.moved, *tagged, *others}


def mentions(
    before: Tree, after: Tree, intent: Intent, outcome: Patch, inverse: Patch, wide: bool | None = None
) -> list[str]:
    """The images, the patched clusters, and every cluster above those. `wide` picks the form, whatever the size."""
    above: set[int] = set()
    for tree, patch in ((after, outcome), (before, inverse)):
        for parent in {shape.parent for shape in patch.clusters.values() if shape}:
            above.update(tree.path(parent))
    refs = [f"c{cluster}" for cluster in above - outcome.clusters.keys()]
    if wide is None:
        wide = len(outcome.clusters) > MOST or len(images_of(intent, outcome, inverse)) > MOST
    if wide:
        return sorted([WIDE, *refs])
    images = images_of(intent, outcome, inverse)
    return sorted([*refs, *(f"c{cluster}" for cluster in outcome.clusters), *(f"i{image}" for image in images)])
