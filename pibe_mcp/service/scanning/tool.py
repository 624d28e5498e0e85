"""`scan` as a tool: it refreshes the folders that the user gave, and no others."""

import asyncio

from pibe_mcp.errors import PibeError
from pibe_mcp.service.arguments import Scan
from pibe_mcp.service.call import Call
from pibe_mcp.service.folder import inside, resolved
from pibe_mcp.service.reply import Reply
from pibe_mcp.service.scanning.choices import Choices, check_folders, check_not_empty, choose
from pibe_mcp.service.status import status
from pibe_mcp.text import listed, quoted

# A rescan is usually over by then, and the reply can give its result.
WAIT_SECONDS = 4


async def scan(call: Call, args: Scan) -> Reply:
    collection = call.collection
    collection.check_writable()
    roots = collection.settings.roots
    if not roots or not all(any(inside(resolved(folder), root) for root in roots) for folder in args.folders):
        raise PibeError(
            f"`scan` reaches only this collection's folders: {listed(list(map(quoted, roots)), 20) or 'it has none'}. "
            "The user can add one on the command line, with `pibe scan FOLDER --collection DIR`."
        )
    await asyncio.to_thread(check_folders, args.folders, roots, may_be_empty=False)
    if not collection.catalog.value("SELECT 1 FROM files") and len(roots) == 1:
        await asyncio.to_thread(check_not_empty, roots[0])
    choose(collection, Choices(rebuild=args.rebuild), call.author)
    await asyncio.wait([collection.scanner.start()], timeout=WAIT_SECONDS)
    return await status(call)
