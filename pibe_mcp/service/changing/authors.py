"""Whose event it is."""

import asyncio

from pibe_mcp.log.events import Header
from pibe_mcp.service.call import Call
from pibe_mcp.text import author_name


def who(header: Header) -> str:
    return author_name(header.author.name, header.author.via)


async def sign_in(call: Call) -> None:
    """Call this before writing, so that another client of the same name can tell that this one is still there."""
    if call.caller.via == "mcp":
        await asyncio.to_thread(call.collection.timeline.sessions.hold, call.session, call.caller.key)


async def is_own(call: Call, event: Header) -> bool:
    """One person is behind the page, the command line or a program. Two MCP clients may share a name."""
    author, caller = event.author, call.caller
    if (author.name, author.via) != (caller.name, caller.via):
        return False
    if caller.via != "mcp" or author.session == call.session:
        return True
    return await asyncio.to_thread(call.collection.timeline.sessions.is_from, event, caller.key)


def other_author(call: Call, event: Header) -> str:
    """The author of an event that is not the caller's own."""
    if (event.author.name, event.author.via) == (call.caller.name, call.caller.via):
        return f"another client called {who(event)}, session {event.author.session}"
    return who(event)
