"""`pibe import folders` and `pibe import csv`: albums and tags as a previewed change."""

import asyncio
import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path, PurePath

from pibe_mcp import limits
from pibe_mcp.arrays import as_ids
from pibe_mcp.collection.folder import command, resolved, respelled
from pibe_mcp.errors import PibeError
from pibe_mcp.exchange.table_in import read_table, same_album
from pibe_mcp.log.events import Step
from pibe_mcp.service.call import Call
from pibe_mcp.service.changing.changes import previewed
from pibe_mcp.service.changing.planning import Planner
from pibe_mcp.service.changing.splitting import album_name
from pibe_mcp.service.exchanging.written_paths import catalogued, images_at
from pibe_mcp.service.reply import Reply
from pibe_mcp.text import counted, folded, printable, quoted
from pibe_mcp.tree import actions
from pibe_mcp.tree.patch import ROOT

Album = tuple[str, ...]


async def _file_into(planner: Planner, albums: Mapping[int, Album], *, take: bool) -> None:
    members: dict[Album, list[int]] = defaultdict(list)
    for image, album in albums.items():
        if len(album) > limits.DEPTH:
            raise PibeError(
                f"An album would lie {len(album)} deep, and the limit is {limits.DEPTH}. "
                "Import a deeper folder by itself."
            )
        if album and planner.tree.holds(image):
            members[album].append(image)
    made: dict[Album, int] = {(): ROOT}
    for album in sorted({names[:length] for names in members for length in range(1, len(names) + 1)}):
        under, name = made[album[:-1]], album_name(album[-1])
        existing = actions.namesake(planner.tree, name, under, ROOT)
        images = as_ids(sorted(members[album]))
        if not take:
            images = planner.outside_other_albums(
                images, {*planner.tree.path(existing or under)}, set(), "Add --take to take them."
            )
        if existing is None:
            made[album] = (
                await planner.perform(Step(do="create", name=name, to=under, images=images.tolist()))
            ).cluster
            continue
        made[album] = existing
        if moving := actions.outside(planner.run.draft, images.tolist(), existing):
            await planner.perform(Step(do="move_image", to=existing, images=moving))


def _albums_of_folders(call: Call, folders: Sequence[str]) -> tuple[dict[int, Album], set[int]]:
    """Each image's album, and the images that have copies in several."""
    roots, paths = call.collection.settings.roots, catalogued(call)
    albums: dict[int, Album] = {}
    twice = set()
    for folder in [respelled(resolved(folder), roots) for folder in folders] or roots:
        held = {path: image for path, image in paths.items() if path.startswith(os.path.join(folder, ""))}
        if folders and not held:
            scan = command(call.collection.folder, "scan", folder)
            raise PibeError(f"No scanned picture is in {quoted(folder)}. Run `{printable(scan)}` first.")
        flat = all(os.path.dirname(path) == folder for path in held)
        base = folder if folder in roots and not flat else os.path.dirname(folder)
        for path, image in held.items():
            album = PurePath(os.path.dirname(path)[len(base) :].lstrip(os.sep)).parts
            if albums.get(image) not in (None, (), album):
                twice.add(image)
            albums[image] = albums.get(image) or album
    return albums, twice


async def import_folders(call: Call, folders: Sequence[str], *, take: bool) -> Reply:
    """A named folder becomes an album, with its subfolders inside. For a root, its subfolders become the albums."""
    albums, twice = await asyncio.to_thread(_albums_of_folders, call, folders)

    async def steps(planner: Planner) -> None:
        await _file_into(planner, albums, take=take)
        if twice:
            planner.notes.append(
                f"Copies of {counted(len(twice), 'image')} are in several folders. Each goes to the first."
            )

    return await previewed(call, steps, "Imported folders as albums")


async def import_table(call: Call, path: Path) -> Reply:
    rows = await asyncio.to_thread(read_table, path)
    images = await asyncio.to_thread(images_at, call, path, {f"line {row.line}": row.path for row in rows})
    albums: dict[int, Album] = {}
    tags: dict[str, tuple[str, set[int]]] = {folded(name): (name, set()) for name in call.head.tree.tags}
    notes = []
    for row, image in zip(rows, images, strict=True):
        if any(len(name) > limits.NAME for name in (*row.album, *row.tags)):
            raise PibeError(
                f"{path}, line {row.line}: a name is longer than {limits.NAME} characters. Shorten it. "
                "Nothing was imported."
            )
        if row.album and not same_album(albums.setdefault(image, row.album), row.album):
            notes.append(
                f"Line {row.line} is a copy of an earlier line's picture, which stays in the earlier line's album."
            )
        for tag in row.tags:
            tags.setdefault(folded(tag), (tag, set()))[1].add(image)

    async def steps(planner: Planner) -> None:
        await _file_into(planner, albums, take=True)
        for name, tagged in tags.values():
            if present := sorted(filter(planner.tree.holds, tagged)):
                await planner.perform(Step(do="tag", name=name, images=present))
        planner.notes.extend(notes[:20])

    return await previewed(call, steps, "Imported a table of albums and tags")
