"""What the user's corrections teach: which images they placed themselves, and which they took out of an album."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence, Set
from dataclasses import dataclass, field

from pibe_mcp.log.effects import Effects
from pibe_mcp.log.filing import File
from pibe_mcp.log.past import Past
from pibe_mcp.log.steps import Create, MoveImage, Step
from pibe_mcp.log.timeline import Timeline
from pibe_mcp.tree import filing
from pibe_mcp.tree.patch import ROOT
from pibe_mcp.tree.tree import Tree


@dataclass
class Lessons:
    # The images that are where the user put them one by one, or confirmed them.
    settled: set[int] = field(default_factory=set)
    # For each album, the images that the user took out of it.
    taken_out: dict[int, set[int]] = field(default_factory=lambda: defaultdict(set))
    # The images that are where a sort or a rule put them.
    guessed: set[int] = field(default_factory=set)


async def lessons(timeline: Timeline, last: int, tree: Tree, pending: Sequence[Step] = ()) -> Lessons:
    """From the changes that are in effect after event `last`, and the `pending` steps that have led on to `tree`."""
    effects, steps = await Effects.of(timeline.store, 1, last), []
    partial = Past(timeline, effects).partial
    kinds: list[type[MoveImage | Create]] = [MoveImage, Create]
    for seq, step in await timeline.store.steps(["change"], kinds, 0, last):
        if isinstance(step, MoveImage) and effects.parts_taken(seq):
            step = _without(step, (await partial.taken(seq)).images)
        if seq in effects.in_effect:
            steps.append(step)
    return await asyncio.to_thread(_learnt, [*steps, *pending], tree)


def _without(step: MoveImage, images: Set[int]) -> MoveImage:
    left = {album: [image for image in some if image not in images] for album, some in step.left.items()}
    kept = [image for image in step.images if image not in images]
    return step.replace(images=kept, left=left, bulk=not step.is_by_hand())


def _learnt(steps: Sequence[Step], tree: Tree) -> Lessons:
    found, by_hand = Lessons(), dict[int, int]()
    for step in steps:
        if isinstance(step, MoveImage | Create):
            for image in by_hand.keys() & step.images if by_hand else ():
                del by_hand[image]
            if isinstance(step, File):
                found.guessed.update(step.images)
            else:
                found.guessed.difference_update(step.images)
        if isinstance(step, MoveImage):
            for album, images in step.left.items():
                found.taken_out[album].update(images)
            if step.to in found.taken_out:
                found.taken_out[step.to].difference_update(step.images)
            if step.is_by_hand():
                by_hand.update(dict.fromkeys(step.images, step.to))
    found.settled = filing.confirmed(tree) | {image for image, to in by_hand.items() if _is_still_in(tree, image, to)}
    return found


def _is_still_in(tree: Tree, image: int, target: int) -> bool:
    """A move between unnamed clusters says nothing about albums. A target that is gone may have been merged."""
    if not tree.holds(image):
        return False
    album = tree.album_of(tree.leaf_of(image))
    if target == ROOT or album == ROOT:
        return target == album
    return not tree.find(target) or tree.album_of(target) == album
