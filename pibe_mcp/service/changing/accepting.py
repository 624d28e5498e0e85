"""Accepting suggestions: each image of a sheet goes to the album that its tile names."""

import asyncio
from collections import defaultdict
from contextlib import suppress
from typing import NamedTuple

from pibe_mcp.arrays import as_ids
from pibe_mcp.errors import PibeError
from pibe_mcp.log import steps
from pibe_mcp.log.filing import Confirm
from pibe_mcp.log.lessons import lessons
from pibe_mcp.service.call import Call, View, number_of
from pibe_mcp.service.changing.resolving import Chosen, Resolver
from pibe_mcp.service.refs import sheet_and_group
from pibe_mcp.service.showing import recall
from pibe_mcp.text import counted
from pibe_mcp.tree.albums import counterpart
from pibe_mcp.tree.patch import ROOT

# How many of a session's sheets are looked through.
LATELY = 8


class Suggestion(NamedTuple):
    """In today's tree: the album that an image was in on its sheet, and the one suggested. None if that has gone."""

    home: int | None
    to: int | None


async def accept(resolver: Resolver, chosen: Chosen) -> None:
    """An image that is where its tile says is confirmed there."""
    planner, tree, suggested = resolver.planner, resolver.tree, await _suggested(resolver, chosen)
    settled = (await lessons(resolver.call.collection.timeline, planner.run.base, tree, planner.run.steps)).settled
    moving, staying, overtaken = defaultdict(list), [], 0
    for image in await resolver.images(chosen, "the suggestions"):
        if image not in suggested:
            raise _needs_to()
        home, (earlier_home, album) = tree.album_of(tree.leaf_of(image)), suggested[image]
        if home == album:
            staying.append(image)
        elif album is None or home != earlier_home or image in settled:
            overtaken += 1
        else:
            moving[album].append(image)
    if overtaken:
        why = "since that sheet, each was moved or confirmed, or its album has gone"
        planner.notes.append(f"Left out {counted(overtaken, 'image')}: {why}.")
    for album, images in moving.items():
        await planner.perform(steps.MoveImage(images=images, to=album, bulk=bool(chosen.top)))
    if staying and not chosen.top:
        await planner.perform(Confirm(images=staying))


async def _suggested(resolver: Resolver, chosen: Chosen) -> dict[int, Suggestion]:
    call, suggested = resolver.call, dict[int, Suggestion]()
    named = list(dict.fromkeys(found[0] for found in map(sheet_and_group, chosen.images) if found))
    if not named and chosen.images and (latest := await asyncio.to_thread(_latest_showing, call, chosen.images)):
        resolver.planner.notes.append(f"With no `to`, each image goes where {latest} suggests.")
        named = [latest]
    for ref in named:
        sheet, ranking = await asyncio.to_thread(recall, call.collection.trail, ref)
        if not sheet.suggested or ranking is None:
            continue
        view = await call.view_of(sheet.head, sheet.preview)
        today = await _albums_today(resolver, view)
        if view.preview and not any(map(today.get, sheet.suggested)):
            hint = f"Commit p{view.preview} first, or amend it: add preview=p{view.preview} to this call."
            raise PibeError(f"The albums of {ref} are only in a preview so far.", hint, "not_found")
        is_held = view.tree.present(ranking)
        images, albums = ranking[is_held], as_ids(sheet.suggested)[is_held]
        for image, home, album in zip(
            images.tolist(), view.tree.albums_of(images).tolist(), albums.tolist(), strict=True
        ):
            suggested[image] = Suggestion(today.get(home), today.get(album))
    return suggested


def _latest_showing(call: Call, refs: list[str]) -> str | None:
    """This session's latest sheet that suggests albums and has a tile for each of these, if there is one."""
    trail, images = call.collection.trail, {number_of(ref, "i") for ref in refs}
    for handle in trail.shown_to(call.session, LATELY):
        # It may have expired.
        with suppress(PibeError):
            sheet, _ = recall(trail, f"s{handle}")
            if sheet.suggested and images <= {tile.image for tile in sheet.tiles}:
                return f"s{handle}"
    return None


async def _albums_today(resolver: Resolver, view: View) -> dict[int, int | None]:
    """Each album of a view in today's tree. Those that an open preview made have other ids once it is amended."""
    older = (await resolver.call.view_of(view.event)).tree.names
    made = {album: counterpart(view.tree, album, resolver.tree) for album in view.tree.names.keys() - older}
    return {ROOT: ROOT, **{album: album for album in older if album in resolver.tree.names}, **made}


def _needs_to() -> PibeError:
    return PibeError(
        "`to` is missing, and only a sheet whose tiles suggest albums can do without.",
        "Say where the images go. For suggestions, use search order=misfiled or order=unsure.",
        "bad_argument",
    )
