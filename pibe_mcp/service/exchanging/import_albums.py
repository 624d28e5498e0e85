"""`pibe import folders`: folders as albums, in a previewed change."""

import asyncio
import os
from collections.abc import Sequence

from pibe_mcp.collection.folder import resolved, respelled
from pibe_mcp.results.changing import Previewed
from pibe_mcp.service.call import Call
from pibe_mcp.service.changing.changes import previewed
from pibe_mcp.service.changing.importing import Incoming, bring_in
from pibe_mcp.service.changing.source_albums import Library
from pibe_mcp.service.exchanging.written_paths import is_below, nothing_scanned


async def import_folders(call: Call, folders: Sequence[str], *, take: bool) -> Previewed:
    """A named folder becomes an album, with its subfolders inside. For a root, its subfolders become the albums."""
    incoming = await asyncio.to_thread(_albums_of_folders, call, folders)
    remedy = None if take else "Add --take to take them."
    return await previewed(call, lambda planner: bring_in(planner, incoming, remedy), "Imported folders as albums")


def _albums_of_folders(call: Call, folders: Sequence[str]) -> Incoming:
    roots, library = call.collection.settings.roots, Library(call.collection.visible)
    bases: dict[str, str] = {}
    for folder in [respelled(resolved(folder), roots) for folder in folders] or roots:
        held = [path for path in library.folders if path == folder or is_below(path, folder)]
        if folders and not held:
            raise nothing_scanned(call, folder)
        base = folder if folder in roots and held != [folder] else os.path.dirname(folder)
        for path in held:
            bases.setdefault(path, base)
    return library.of_folders(bases)
