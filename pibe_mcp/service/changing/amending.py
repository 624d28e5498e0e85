"""Building on an open preview: its steps run again as they were resolved, less those of the actions to drop.

Only a revert is resolved anew, since a dropped action may have been what took back some of its events.
"""

import asyncio
from collections.abc import Collection
from itertools import accumulate, pairwise

from pibe_mcp.errors import PibeError
from pibe_mcp.log.annotating import Order
from pibe_mcp.log.events import Proposal
from pibe_mcp.log.filing import Collect
from pibe_mcp.log.steps import Create, Step, UserStep
from pibe_mcp.service.changing.planning import Plannable, Planner
from pibe_mcp.service.changing.verbs.filing import check_can_learn
from pibe_mcp.text import quoted
from pibe_mcp.tree.albums import album_at_path, counterpart
from pibe_mcp.tree.tree import Tree

DROP_TOO = "Drop that action too, or send the whole batch again."


async def carry_over(planner: Planner, earlier: Proposal, shown: Tree, drop: Collection[int]) -> None:
    """`shown` is the tree as the earlier preview left it. What that preview made gets new ids in this one."""
    planner.takes_names = earlier.sight is not None
    sizes = earlier.action_sizes or [len(earlier.intent.steps)]
    if wrong := [number for number in drop if number > len(sizes)]:
        raise PibeError(f"That preview has no action {wrong[0]}: it has {len(sizes)}.", "Correct `drop`.", "not_found")
    made: dict[int, int] = {}
    for number, (first, end) in enumerate(pairwise(accumulate(sizes, initial=0)), 1):
        if number in drop:
            continue
        steps, notes = earlier.intent.steps[first:end], earlier.action_notes[number - 1] if earlier.action_notes else []
        if asked := earlier.reverts.get(number):
            revert = await planner.revert_of(asked.events, asked.scope)
            steps, notes = [revert] if revert else [], []
        try:
            for step in steps:
                done = await _perform_again(planner, _renumbered(step, earlier.intent.first_id, planner.tree))
                if isinstance(step, Create):
                    made[step.cluster] = done["cluster"]
        except PibeError as error:
            raise PibeError(f"Its action {number}: {error.message}", error.hint, error.code) from error
        action = len(planner.action_sizes) + 1
        planner.cuts += [cut.replace(action=action) for cut in earlier.cuts if cut.action == number]
        planner.end_action([note for note in notes if note not in earlier.step_notes])
    if earlier.doubts and earlier.doubts.action not in drop:
        albums = {
            album: made.get(album) or counterpart(shown, album, planner.tree) or 0 for album in earlier.doubts.albums
        }
        dropped_before = sum(number < earlier.doubts.action for number in set(drop))
        planner.doubts = earlier.doubts.replace(
            action=earlier.doubts.action - dropped_before,
            albums=list(albums.values()),
            unsure={image: albums[album] for image, album in earlier.doubts.unsure.items()},
            suggested=[albums[album] for album in earlier.doubts.suggested],
        )


async def _perform_again(planner: Planner, step: Plannable) -> dict[str, int]:
    """A dropped action may have been what gave a tag or an album its images."""
    if isinstance(step, Order):
        await planner.give_tag_just(step.name, step.images)
    elif isinstance(step, Collect) and step.learns:
        await asyncio.to_thread(check_can_learn, planner.tree, step.cluster, DROP_TOO)
    return await planner.perform(step)


def _renumbered(step: Step, first_new: int, tree: Tree) -> Plannable:
    assert isinstance(step, Plannable)
    if not isinstance(step, UserStep):
        return step
    if isinstance(step, Create):
        step = step.replace(cluster=0)
    for field, cluster in step.clusters().items():
        anchor = step.anchors[cluster]
        found = cluster if cluster < first_new and tree.find(cluster) else None
        if cluster >= first_new and anchor.named:
            found = album_at_path(tree, anchor.names)
        if found is None:
            what = quoted("/".join(anchor.names)) if anchor.named else f"c{cluster}"
            raise PibeError(f"It needs {what}, which would not be there.", DROP_TOO, "not_found")
        step = step.replace(**{field: found})
    return step
