"""`search` as a tool: a sheet of suggestions, or else a ranking."""

import asyncio

from pibe_mcp.results.searching import Searched
from pibe_mcp.results.sorting import Suggested
from pibe_mcp.service.arguments.searching import Search
from pibe_mcp.service.call import Call
from pibe_mcp.service.showing import recall
from pibe_mcp.service.sorting import suggestions
from pibe_mcp.service.viewing import search as ranking
from pibe_mcp.service.viewing.tiling import tiles_allowed


async def search(call: Call, args: Search) -> Searched | Suggested:
    tiles_allowed(call.caller, args.limit)
    if args.sheet and args.given <= {"sheet", "start", "limit"}:
        sheet, images = await asyncio.to_thread(recall, call.collection.trail, args.sheet)
        if sheet.suggested and images is not None:
            return await suggestions.suggest_more(call, args, sheet, images)
    if args.order in suggestions.TITLES:
        return await suggestions.suggest(call, args)
    return await ranking.search(call, args)
