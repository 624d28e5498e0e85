"""Accepting suggestions: each image of a sheet goes to the album that its tile names."""

import asyncio
from collections import defaultdict

from pibe_mcp.errors import PibeError
from pibe_mcp.log import steps
from pibe_mcp.log.filing import Confirm
from pibe_mcp.service.changing.resolving import Chosen, Resolver
from pibe_mcp.service.refs import sheet_and_group
from pibe_mcp.service.showing import recall
from pibe_mcp.text import counted
from pibe_mcp.tree.albums import counterpart
from pibe_mcp.tree.tree import Tree


async def accept(resolver: Resolver, chosen: Chosen) -> None:
    """An image that is where its tile says is confirmed there."""
    suggested = await _suggested(resolver, chosen)
    tree, moving, staying, overtaken = resolver.tree, defaultdict(list), [], 0
    for image in await resolver.images(chosen, "the suggestions"):
        if image not in suggested:
            raise _needs_to()
        then, to = suggested[image]
        home, album = tree.album_of(tree.leaf_of(image)), counterpart(then, to, tree)
        if home == album:
            staying.append(image)
        elif album is None or home != counterpart(then, then.album_of(then.leaf_of(image)), tree):
            overtaken += 1
        else:
            moving[album].append(image)
    if overtaken:
        note = f"Left out {counted(overtaken, 'image')}: since that sheet, each was moved, or its album has gone."
        resolver.planner.notes.append(note)
    for album, images in moving.items():
        await resolver.planner.perform(steps.MoveImage(images=images, to=album, bulk=bool(chosen.top)))
    if staying and not chosen.top:
        await resolver.planner.perform(Confirm(images=staying))


async def _suggested(resolver: Resolver, chosen: Chosen) -> dict[int, tuple[Tree, int]]:
    """For each image of the sheets: the tree that its sheet showed, and the album there that is suggested for it."""
    suggested: dict[int, tuple[Tree, int]] = {}
    for ref in dict.fromkeys(found[0] for found in map(sheet_and_group, chosen.images) if found):
        sheet, ranking = await asyncio.to_thread(recall, resolver.call.collection.trail, ref)
        if sheet.suggested and ranking is not None:
            then = (await resolver.call.view_of(sheet.head, sheet.preview)).tree
            pairs = zip(ranking.tolist(), sheet.suggested, strict=True)
            suggested |= {image: (then, album) for image, album in pairs if then.holds(image)}
    return suggested


def _needs_to() -> PibeError:
    return PibeError(
        "`to` is missing, and only a sheet whose tiles suggest albums can do without.",
        "Say where the images go. For suggestions, use search order=misfiled or order=unsure.",
        "bad_argument",
    )
