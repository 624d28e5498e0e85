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
from pibe_mcp.log.steps import AddTag, Create, MoveImage
from pibe_mcp.results.changing import Previewed
from pibe_mcp.service.call import Call
from pibe_mcp.service.changing.changes import previewed
from pibe_mcp.service.changing.planning import Planner
from pibe_mcp.service.changing.splitting import album_name
from pibe_mcp.service.exchanging.written_paths import catalogued, images_of_rows
from pibe_mcp.text import counted, folded, printable, quoted
from pibe_mcp.tree import actions
from pibe_mcp.tree.albums import album_called
from pibe_mcp.tree.patch import ROOT

Album = tuple[str, ...]


async def _file_into(planner: Planner, albums: Mapping[int, Album], *, take: bool) -> None:
    members: dict[Album, list[int]] = defaultdict(list)
    for image, album in albums.items():
        if len(album) > limits.DEPTH:
            message = f"An album would lie {len(album)} deep, and the limit is {limits.DEPTH}."
            raise PibeError(message, "Import a deeper folder by itself.", "limit")
        if album and planner.tree.holds(image):
            members[album].append(image)
    made: dict[Album, int] = {(): ROOT}
    for album in sorted({names[:length] for names in members for length in range(1, len(names) + 1)}):
        under, name = made[album[:-1]], album_name(album[-1])
        existing = album_called(planner.tree, name, under)
        images = as_ids(sorted(members[album]))
        if not take:
            allowed = set(planner.tree.path(existing or under))
            images = planner.outside_other_albums(images, allowed, set(), "Add --take to take them.")
        made[album] = existing
        if not existing:
            made[album] = (await planner.perform(Create(name=name, to=under, images=images.tolist())))["cluster"]
        elif moving := actions.outside(planner.run.draft, images.tolist(), existing):
            await planner.perform(MoveImage(to=existing, images=moving))


def _albums_of_folders(call: Call, folders: Sequence[str]) -> tuple[dict[int, Album], set[int]]:
    """Each image's album, and the images that have copies in several."""
    roots, paths = call.collection.settings.roots, catalogued(call)
    albums: dict[int, Album] = {}
    twice = set()
    for folder in [respelled(resolved(folder), roots) for folder in folders] or roots:
        held = {path: image for path, image in paths.items() if path.startswith(os.path.join(folder, ""))}
        if folders and not held:
            scan = printable(command(call.collection.folder, "scan", folder))
            raise PibeError(f"No scanned picture is in {quoted(folder)}.", f"Run `{scan}` first.", "not_found")
        flat = all(os.path.dirname(path) == folder for path in held)
        base = folder if folder in roots and not flat else os.path.dirname(folder)
        for path, image in held.items():
            album = PurePath(os.path.dirname(path)[len(base) :].lstrip(os.sep)).parts
            if albums.get(image) not in (None, (), album):
                twice.add(image)
            albums[image] = albums.get(image) or album
    return albums, twice


async def import_folders(call: Call, folders: Sequence[str], *, take: bool) -> Previewed:
    """A named folder becomes an album, with its subfolders inside. For a root, its subfolders become the albums."""
    albums, twice = await asyncio.to_thread(_albums_of_folders, call, folders)

    async def steps(planner: Planner) -> None:
        await _file_into(planner, albums, take=take)
        if twice:
            planner.notes.append(
                f"Copies of {counted(len(twice), 'image')} are in several folders. Each goes to the first."
            )

    return await previewed(call, steps, "Imported folders as albums")


async def import_table(call: Call, path: Path) -> Previewed:
    rows = await asyncio.to_thread(read_table, path)
    images, notes = await asyncio.to_thread(images_of_rows, call, path, rows)
    albums: dict[int, Album] = {}
    tags: dict[str, set[int]] = {name: set() for name in call.head.tree.tags}
    spellings = {folded(name): name for name in tags}
    for row, image in zip(rows, images, strict=True):
        if any(len(name) > limits.NAME for name in (*row.album, *row.tags)):
            message = f"{path}, line {row.line}: a name is longer than {limits.NAME} characters."
            raise PibeError(message, "Shorten it. Nothing was imported.", "bad_file")
        if row.album and not same_album(albums.setdefault(image, row.album), row.album):
            notes.append(
                f"Line {row.line} is a copy of an earlier line's picture, which stays in the earlier line's album."
            )
        for tag in row.tags:
            tags.setdefault(tag if tag in tags else spellings.setdefault(folded(tag), tag), set()).add(image)

    async def steps(planner: Planner) -> None:
        await _file_into(planner, albums, take=True)
        for name, tagged in tags.items():
            if present := sorted(filter(planner.tree.holds, tagged)):
                await planner.perform(AddTag(name=name, images=present))
        planner.notes.extend(notes[:20])

    return await previewed(call, steps, "Imported a table of albums and tags")
