"""The vector space that a return ends in. It takes back a change of method that someone asked for, and no other.

A scan changes the space by itself when it switches to the model, and when the collection has outgrown its tree.
"""

import asyncio
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pibe_mcp.collection.collection import Collection
from pibe_mcp.errors import PibeError
from pibe_mcp.log.effects import Effects
from pibe_mcp.log.events import Header
from pibe_mcp.log.perform import Run
from pibe_mcp.log.steps import Rebuild, Return
from pibe_mcp.scanning.method import follow_tree
from pibe_mcp.text import joined
from pibe_mcp.tree.tree import Tree


class Method(NamedTuple):
    """What a user can choose about a space."""

    model: int
    distance: str
    paper: bool


def method_of(collection: Collection, space: int) -> Method:
    recipe = collection.spaces.recipe(space)
    return Method(recipe.model, recipe.distance, bool(recipe.k))


def _described(collection: Collection, method: Method) -> str:
    model = collection.spaces.model(method.model).label.partition("@")[0]
    return joined(f"{model} vectors", f"the {method.distance} distance", method.paper and "the paper's preset", by=", ")


def check_point(event: int) -> None:
    if event == 0:
        raise PibeError(
            "e0 is the empty collection, and scans are not undone.", "Return to a later event.", "not_allowed"
        )


async def return_step(collection: Collection, run: Run, event: int) -> Return:
    """A return to an event, in a space where every image has its point. The notes say what becomes of the method."""
    check_point(event)
    now, notes = run.draft.tree, run.draft.notes
    space = now.space_id
    earlier = await collection.timeline.tree_at(event)
    if earlier.space_id != space and await _passes_asked_rebuild(collection, event, run.base):
        automatic = await _automatic_changes(collection, event, run.base)
        space = await asyncio.to_thread(_space_for, collection, earlier, now, automatic)
    notes += await asyncio.to_thread(_remarks, collection, earlier.space_id, now.space_id, space)
    return Return(events=[event], space=space)


async def _passes_asked_rebuild(collection: Collection, event: int, head: int) -> bool:
    stacks = await collection.stacks.caught_up(collection.store, head)
    effects = await Effects.of(collection.store, 1, head)
    return bool((effects.turned_since(event) & effects.rebuilds) - stacks.switches)


async def _automatic_changes(collection: Collection, event: int, head: int) -> list[tuple[int, int]]:
    """The spaces before and after each change of space that a scan has made by itself since an event."""
    store = collection.store
    scans = {seq for seq, _ in await store.steps(["scan"], [Rebuild], event, head)}
    switches = {seq for seq in collection.stacks.switches if event < seq <= head}
    return [spaces for seq in sorted(scans | switches) if (spaces := await store.spaces_around(seq))]


def _space_for(collection: Collection, earlier: Tree, now: Tree, automatic: list[tuple[int, int]]) -> int:
    """The earlier tree's own space, unless a scan has moved on since: then one with its method and the scan's model."""
    space: int | None = earlier.space_id
    method = method_of(collection, earlier.space_id)
    if automatic:
        for before, after in automatic:
            # The paper's preset always uses colour, so it does not follow a switch of model.
            if method_of(collection, before).model == method.model and not method.paper:
                method = method._replace(model=method_of(collection, after).model)
        known = [now.space_id, *(after for _, after in reversed(automatic))]
        space = next((other for other in known if method_of(collection, other) == method), None)
    if space is None:
        chosen = replace(collection.settings, distance=method.distance, preset="paper" if method.paper else "default")
        return collection.spaces.create(method.model, chosen, np.sort(now.members()))
    collection.spaces.extend(space, now.members())
    return space


def _remarks(collection: Collection, earlier: int, today: int, space: int) -> list[str]:
    remarks = []
    old, new = method_of(collection, today), method_of(collection, space)
    if old != new:
        remarks.append(f"The method changes from {_described(collection, old)} to {_described(collection, new)}.")
    if space != earlier:
        remarks.append("Albums, pins and tags are as they were, and the unnamed clusters around them are built anew.")
    return remarks


async def follow_method(collection: Collection, event: Header, space_before: int) -> None:
    """After an event has changed the method, later scans keep to it."""
    space = (await collection.timeline.tree_at(event.seq)).space_id

    def follow() -> None:
        if method_of(collection, space) != method_of(collection, space_before):
            follow_tree(collection, space, space_before)

    if space != space_before:
        await asyncio.to_thread(follow)
