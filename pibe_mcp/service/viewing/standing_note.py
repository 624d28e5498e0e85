"""Who has yet to see the user's standing note.

`status` and a plain `browse` of the root always have it: a host may keep one connection for many conversations, and
those two are where a conversation starts. Any other reply has it only if it is news to the session.
"""

import asyncio

from pibe_mcp.collection.collection import Collection
from pibe_mcp.service.call import Caller
from pibe_mcp.tree import texts
from pibe_mcp.tree.patch import ROOT


async def unseen_note(collection: Collection, caller: Caller, session: str) -> str | None:
    """Call this once a call has succeeded. The session is then taken to have seen the note."""
    note = texts.about(collection.timeline.head.tree, ROOT)
    seen, caller.notes_seen[session] = caller.notes_seen.get(session), note
    if not note or note == seen:
        return None
    if caller.via == "cli":
        # Each command is a process of its own, so only the trail knows whether it is the first of its session.
        calls = await asyncio.to_thread(collection.trail.calls, session)
        return note if sum(not call.failed for call in calls) <= 1 else None
    return note
