"""What the user's corrections teach: which images they placed themselves, and which they took out of an album."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass, field

from pibe_mcp.log.effects import Effects
from pibe_mcp.log.filing import File
from pibe_mcp.log.past import Past
from pibe_mcp.log.queries import Queries
from pibe_mcp.log.steps import Create, MoveImage, Placing, Revert, Step
from pibe_mcp.log.timeline import Timeline
from pibe_mcp.tree import filing
from pibe_mcp.tree.patch import ROOT
from pibe_mcp.tree.tree import Tree


@dataclass
class Lessons:
    # The images that are where the user moved them one by one, or confirmed them.
    settled: set[int] = field(default_factory=set)
    # Those that the user named one by one for a new album. A list like that may hold mistakes, but it is their own.
    picked: set[int] = field(default_factory=set)
    # For each album, the images that the user took out of it.
    taken_out: dict[int, set[int]] = field(default_factory=lambda: defaultdict(set))
    # The images that are where a sort or a rule put them.
    guessed: set[int] = field(default_factory=set)


async def lessons(timeline: Timeline, last: int, tree: Tree, pending: Sequence[Step] = ()) -> Lessons:
    """From the changes that are in effect after event `last`, and the `pending` steps that have led on to `tree`."""
    store = timeline.store
    effects, by_rules = await Effects.of(store, 1, last), set(await Queries(store).by_rules(0, last))
    partial, steps = Past(timeline, effects).partial, list[Placing]()
    reverted = {e for _, step in await store.steps(["change"], [Revert], 0, last) for e in step.events}
    for seq, step in await store.steps(["change"], [Placing], 0, last):
        if seq not in effects.in_effect:
            steps += [_refusal(step, step.images)] if seq in by_rules and seq in reverted else []
        elif parts := effects.parts_taken(seq):
            taken = (await partial.taken(seq)).images
            steps.append(_without(step, taken))
            # To revert what a sort did to an album is to start over. To revert it for some images is to correct it.
            if isinstance(step, File) and (seq in by_rules or all(part.cluster == ROOT for _, part in parts)):
                steps.append(_refusal(step, taken.intersection(step.images)))
        else:
            steps.append(step)
    return await asyncio.to_thread(_learnt, [*steps, *(step for step in pending if isinstance(step, Placing))], tree)


def _refusal(step: Placing, images: Iterable[int]) -> Placing:
    """A step that teaches only that these images don't belong where `step` put them."""
    return MoveImage(images=[], to=ROOT, left={step.to: list(images)})


def _without(step: Placing, images: Set[int]) -> Placing:
    left = {album: [image for image in some if image not in images] for album, some in step.left.items()}
    kept = [image for image in step.images if image not in images]
    return step.replace(images=kept, left=left, bulk=not step.is_by_hand())


def _learnt(steps: Sequence[Placing], tree: Tree) -> Lessons:
    found, by_hand, listed = Lessons(), dict[int, int](), set[int]()
    for step in steps:
        for image in by_hand.keys() & step.images if by_hand else ():
            del by_hand[image]
            listed.discard(image)
        if isinstance(step, File):
            found.guessed.update(step.images)
        else:
            found.guessed.difference_update(step.images)
        for album, images in step.left.items():
            found.taken_out[album].update(images)
        target = step.cluster if isinstance(step, Create) else step.to
        if target in found.taken_out and not isinstance(step, File):
            found.taken_out[target].difference_update(step.images)
        if step.is_by_hand():
            by_hand.update(dict.fromkeys(step.images, target))
            if isinstance(step, Create):
                listed.update(set(step.images).difference(*step.left.values()))
    standing = {image for image, target in by_hand.items() if _is_still_in(tree, image, target)}
    found.settled, found.picked = filing.confirmed(tree) | (standing - listed), standing & listed
    return found


def _is_still_in(tree: Tree, image: int, target: int) -> bool:
    """A move between unnamed clusters says nothing about albums. A target that is gone may have been merged."""
    if not tree.holds(image):
        return False
    album = tree.album_of(tree.leaf_of(image))
    if target == ROOT or album == ROOT:
        return target == album
    return not tree.find(target) or tree.album_of(target) == album
