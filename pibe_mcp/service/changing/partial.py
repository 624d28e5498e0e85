"""Planning to take back a part of some events, and saying what that leaves."""

import asyncio
from collections.abc import Collection

import numpy as np

from pibe_mcp.arrays import as_ids
from pibe_mcp.log.parts import Part
from pibe_mcp.log.past import Past, ever_excluded
from pibe_mcp.log.perform import Run
from pibe_mcp.log.steps import Anchor, PartStep, Placing, RevertPart
from pibe_mcp.service.changing.former_albums import Found
from pibe_mcp.service.changing.wording import Tally
from pibe_mcp.text import listed, quoted
from pibe_mcp.tree.albums import album_names, refiled
from pibe_mcp.tree.patch import ROOT
from pibe_mcp.tree.tree import Tree


def on_album(found: Found) -> PartStep:
    """What a step is about. It becomes a step once it is given its events."""
    anchor = Anchor(names=album_names(found.tree, found.album), named=True, count=0, images=[], albums=[])
    return PartStep(events=[], cluster=found.album, name=found.name, anchors={found.album: anchor})


def on_images(images: list[int]) -> PartStep:
    return PartStep(events=[], images=images)


async def revert_part(run: Run, scope: PartStep, events: list[int]) -> RevertPart | None:
    """The step for those of the events that did anything in the scope."""
    past = await _past(run, events)
    if concerned := sorted(await past.partial.parts(scope, events)):
        return scope.as_revert(concerned)
    run.draft.notes.append(f"{_refs(events)} did nothing to {scope.subject()}.")
    return None


async def halfway_back(run: Run, step: RevertPart, before: Tree) -> list[str]:
    """A note on the images that leave an album for another that they were not in before these events."""
    start, after = await run.timeline.tree_at(min(step.events) - 1), run.draft.tree
    images = await asyncio.to_thread(lambda: refiled(before, after, run.draft.touched).images)
    images = images[start.present(images)]
    now = after.albums_of(images)
    halfway = (now != ROOT) & (now != start.albums_of(images))
    if not halfway.any():
        return []
    places = zip(images[halfway].tolist(), now[halfway].tolist(), strict=True)
    refs = listed([f"i{image} in {quoted(after.names[album])}" for image, album in places], 20)
    return [f"Back where they were put since e{min(step.events)}, not where they began: {refs}."]


async def passed_through(run: Run, step: RevertPart, before: Tree) -> list[str]:
    """A note on the images that these events moved on from an album that now goes."""
    if step.cluster in run.draft.tree.names:
        return []
    intents = (await run.timeline.store.intents(step.events)).values()
    moves = [each for intent in intents for each in intent.steps if isinstance(each, Placing)]
    images = np.unique(as_ids(image for move in moves for image in move.left.get(step.cluster, ())))
    images = images[before.present(images)]
    now = run.draft.tree.albums_of(images)
    if not len(images := images[(now != ROOT) & (now == before.albums_of(images))]):
        return []
    refs = listed([f"i{image}" for image in images.tolist()], 20)
    return [f"Moved on from {step.subject()} to another album, and staying there: {refs}."]


async def what_is_left(run: Run, events: Collection[int]) -> str:
    """A note on what some events still do, once the steps of the run have taken back their parts."""
    past, tally, left = await _past(run, events), Tally(), []
    for event in sorted(events):
        if past.effects.is_taken_back(event):
            continue
        change = await run.timeline.change(event)
        whole = await asyncio.to_thread(Part.whole, change, await past.moves(event, change))
        rest = await asyncio.to_thread((whole - await past.partial.taken(event)).shown_in, run.draft.tree)
        if await asyncio.to_thread(tally.add, change, rest):
            left.append(event)
    if not left:
        return f"Nothing else is left of {_refs(events)}."
    return f"The rest of {_refs(left)} stays in effect: {tally.words()}."


async def _past(run: Run, events: Collection[int]) -> Past:
    excluded = await ever_excluded(run.timeline.store, run.base)
    past = await Past.of(run.timeline, min(events), run.base, excluded)
    for step in run.steps:
        past.effects.go_back(run.base + 1, step)
    return past


def _refs(events: Collection[int]) -> str:
    return listed([f"e{event}" for event in sorted(events)])
