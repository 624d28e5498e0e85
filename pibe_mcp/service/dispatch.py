"""Running a tool: check its arguments, catch up with the log, call it, and leave a line in the trail."""

import asyncio
import reprlib
import time
from collections.abc import Mapping
from typing import Any

from pibe_mcp import storage
from pibe_mcp.errors import PibeError
from pibe_mcp.log.trail import Entry
from pibe_mcp.service.call import Call, Caller
from pibe_mcp.service.checking import checked
from pibe_mcp.service.collection import Collection
from pibe_mcp.service.jobs import Job
from pibe_mcp.service.reply import Progress, Reply
from pibe_mcp.service.tools import TOOLS, Tool
from pibe_mcp.text import printable, quoted

# Hosts give up on a call after about 60 s.
PATIENCE_SECONDS = 25
TRAIL_CHARACTERS = 2_000
_ABRIDGED = reprlib.Repr()
_ABRIDGED.maxlist, _ABRIDGED.maxdict, _ABRIDGED.maxstring, _ABRIDGED.maxlevel = 16, 16, 300, 4


def silent(_stage: str, _done: int, _total: int) -> None:
    pass


async def begin(collection: Collection, caller: Caller, progress: Progress = silent) -> Call:
    return Call(
        collection, caller, collection.trail.session(caller.key), await collection.timeline.catch_up(), progress
    )


async def dispatch(
    collection: Collection, caller: Caller, name: str, given: Mapping[str, Any], progress: Progress = silent
) -> Reply:
    """For a remote caller, a call that takes too long goes on as a job."""
    if name not in TOOLS:
        raise PibeError(f"There is no tool {quoted(name, 60)}. The tools are {', '.join(TOOLS)}.")
    if caller.is_local:
        return await _run(collection, caller, TOOLS[name], given, progress)
    job = Job(name)
    return await collection.jobs.run(job, _run(collection, caller, TOOLS[name], given, job.progress), PATIENCE_SECONDS)


async def _run(
    collection: Collection, caller: Caller, tool: Tool, given: Mapping[str, Any], progress: Progress
) -> Reply:
    began = time.time()
    with storage.explained(collection.folder):
        call = await begin(collection, caller, progress)
        try:
            reply = await tool.run(call, checked(tool, given))
        except PibeError as error:
            await _record(call, tool, given, began, Reply(str(error)), failed=True)
            raise
        reply.facts = {"head": f"e{collection.timeline.head.seq}", **reply.facts}
        await _record(call, tool, given, began, reply, failed=False)
    return reply


async def _record(
    call: Call, tool: Tool, given: Mapping[str, Any], began: float, reply: Reply, *, failed: bool
) -> None:
    # The page polls `status`, which would crowd out everything else.
    if tool.name == "status" and call.caller.via == "page":
        return
    text = _ABRIDGED.repr(given)
    names_files = tool.name in ("scan", "export") or any(sign in text for sign in ("folder", "file", "/", "\\"))
    sheet = int(reply.facts["sheet"][1:]) if "sheet" in reply.facts else None
    result = reply.text.partition("\n")[0]
    entry = Entry(
        call.session,
        began,
        time.time() - began,
        tool.name,
        printable(text[:TRAIL_CHARACTERS]),
        printable(result[:TRAIL_CHARACTERS]),
        failed,
        sheet,
        names_files,
    )
    await asyncio.to_thread(call.collection.trail.add_call, entry, call.caller.key, call.caller.name)
