"""`scan` as a tool: it refreshes the folders that the user gave, and no others."""

import asyncio
import os

from pibe_mcp.collection.folder import command, resolved, respelled
from pibe_mcp.errors import PibeError
from pibe_mcp.results.status import StatusReport
from pibe_mcp.scanning.choices import Choices, check_not_empty, choose
from pibe_mcp.scanning.watching import start_scan
from pibe_mcp.service.arguments.status import Scan
from pibe_mcp.service.call import Call
from pibe_mcp.service.changing.authors import sign_in
from pibe_mcp.service.status import status
from pibe_mcp.text import listed, quoted

# A rescan is usually over by then, and the reply can give its result.
WAIT_SECONDS = 4


async def scan(call: Call, args: Scan) -> StatusReport:
    call.collection.check_writable()
    call.named_files = bool(args.folders)
    if args.rebuild:
        await sign_in(call)
    await asyncio.to_thread(_check_and_ask, call, args)
    await asyncio.wait([start_scan(call.collection)], timeout=WAIT_SECONDS)
    return await status(call)


def _check_and_ask(call: Call, args: Scan) -> None:
    collection, guard = call.collection, call.collection.guard
    roots = guard.shown_roots()
    folders = [respelled(resolved(folder), roots) for folder in args.folders]
    # One answer for what is absent, excluded or elsewhere, so that it can't be used to probe for names.
    if not roots or not all(path in roots or (guard.shows(path) and os.path.isdir(path)) for path in folders):
        raise PibeError(
            "`scan` reaches only this collection's folders, and the folders in them that it shows: "
            f"{listed(list(map(quoted, roots)), 20) or 'it has none'}.",
            f"Name one of those, or none. The user can add "
            f"another on the command line, with `{command(collection.folder, 'scan', 'FOLDER')}`.",
            "not_allowed",
        )
    if len(roots) == 1 and not collection.visible.has_files():
        check_not_empty(roots[0])
    choose(collection, Choices(rebuild=args.rebuild), call.author)
