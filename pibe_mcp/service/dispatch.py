"""Running a tool: check its arguments, catch up with the log, call it, and leave a line in the trail."""

import asyncio
import reprlib
import time
from collections.abc import Mapping
from typing import Any

from pibe_mcp import storage
from pibe_mcp.collection.collection import Collection
from pibe_mcp.collection.jobs import Job
from pibe_mcp.errors import PibeError
from pibe_mcp.log.trail import Entry
from pibe_mcp.presenter.reply import Reply, headline_of, present, with_standing_note
from pibe_mcp.progress import Progress, silent
from pibe_mcp.results.common import Result, StillRunning
from pibe_mcp.service.call import Call, Caller, number_of
from pibe_mcp.service.checking import checked
from pibe_mcp.service.tools import TOOLS, Tool
from pibe_mcp.service.viewing.standing_note import unseen_note
from pibe_mcp.text import printable, quoted

# Hosts give up on a call after about 60 s.
PATIENCE_SECONDS = 25
WATCH_SECONDS = 0.5
TRAIL_CHARACTERS = 2_000
OVERTAKEN = "Something was excluded while this ran, so it was stopped."
_ABRIDGED = reprlib.Repr()
_ABRIDGED.maxlist, _ABRIDGED.maxdict, _ABRIDGED.maxstring, _ABRIDGED.maxlevel = 16, 16, 300, 4


async def begin(
    collection: Collection,
    caller: Caller,
    progress: Progress = silent,
    *,
    changes_tree: bool = False,
    needs_vectors: bool = True,
) -> Call:
    head = await collection.current(needs_vectors=needs_vectors)
    if changes_tree and collection.writable and head.tree is not collection.timeline.head.tree:
        from pibe_mcp.scanning.publishing import set_aside_hidden

        await set_aside_hidden(collection)
        head = await collection.current()
    return Call(collection, caller, await _session_of(collection, caller), head, progress)


async def _session_of(collection: Collection, caller: Caller) -> str:
    return collection.trail.known_session(caller.key) or await asyncio.to_thread(collection.trail.session, caller.key)


async def reply_to(
    collection: Collection, caller: Caller, name: str, given: Mapping[str, Any], progress: Progress = silent
) -> Reply:
    """Whichever tool a session begins with, its first reply has the standing note."""
    reply = present(await dispatch(collection, caller, name, given, progress))
    note = await unseen_note(collection, caller, await _session_of(collection, caller))
    return with_standing_note(reply, note) if note else reply


async def dispatch(
    collection: Collection, caller: Caller, name: str, given: Mapping[str, Any], progress: Progress = silent
) -> Result:
    """For a remote caller, a call that takes too long goes on as a job."""
    if name not in TOOLS:
        raise PibeError(f"There is no tool {quoted(name, 60)}.", f"The tools are {', '.join(TOOLS)}.", "not_found")
    # A scan is in the background already, and the tool ends its own wait in time.
    if caller.is_local or name == "scan":
        return await _run(collection, caller, TOOLS[name], given, progress, None)
    job = Job(name, progress)
    work = _run(collection, caller, TOOLS[name], given, job.progress, job)
    return await collection.jobs.run(job, work, PATIENCE_SECONDS) or StillRunning(
        head=f"e{collection.timeline.head.seq}", job=f"j{job.number}", tool=name
    )


def start_job(collection: Collection, caller: Caller, tool: Tool, given: Mapping[str, Any]) -> Job:
    """For a caller that does not wait at all."""
    job = Job(tool.name, owner=caller.key)
    collection.jobs.start(job, _run(collection, caller, tool, given, job.progress, job))
    return job


async def _run(
    collection: Collection, caller: Caller, tool: Tool, given: Mapping[str, Any], progress: Progress, job: Job | None
) -> Result:
    began = time.time()
    with storage.explained(collection.folder):
        call = await begin(
            collection, caller, progress, changes_tree=tool.changes_tree, needs_vectors=tool.needs_vectors
        )
        try:
            result = await (_watched(call, tool, given, job) if job else tool.run(call, checked(tool, given)))
        except PibeError as error:
            await _record(call, tool, given, began, error)
            raise
        result.head = result.head or f"e{collection.timeline.head.seq}"
        if call.undated is not None:
            result.undated = call.undated
        result.in_place = call.place.label if call.place else None
        if tool.says_provisional:
            result.provisional = await asyncio.to_thread(collection.count_provisional, call.head.tree) or None
        await _record(call, tool, given, began, result)
    return result


async def _watched(call: Call, tool: Tool, given: Mapping[str, Any], job: Job) -> Result:
    """A long call must not go on to show, or export, what has been excluded since it began."""
    guard = call.collection.guard
    job.privacy = began = guard.sight

    async def watch() -> None:
        while not job.stop:
            await asyncio.sleep(WATCH_SECONDS)
            await asyncio.to_thread(guard.refresh)
            if guard.sight.hides_more_than(began):
                job.stop = OVERTAKEN

    watcher = asyncio.create_task(watch())
    try:
        result = await tool.run(call, checked(tool, given))
    finally:
        watcher.cancel()
        watcher.add_done_callback(lambda task: task.cancelled() or task.exception())
    if job.stop and not tool.writes:
        raise PibeError(job.stop, "Call it again.", "stopped")
    return result


async def _record(call: Call, tool: Tool, given: Mapping[str, Any], began: float, outcome: Result | PibeError) -> None:
    # The page asks for these by itself to keep up, and they would crowd out what the person did.
    if tool.name in ("status", "history") and call.caller.via == "page":
        return
    failed = isinstance(outcome, PibeError)
    headline = str(outcome) if isinstance(outcome, PibeError) else headline_of(outcome)
    sheet = number_of(getattr(outcome, "sheet", ""), "s")
    entry = Entry(
        call.session,
        began,
        time.time() - began,
        tool.name,
        printable(_ABRIDGED.repr(given)[:TRAIL_CHARACTERS]),
        printable(headline[:TRAIL_CHARACTERS]),
        failed,
        sheet,
        # A refusal may quote anything, and an export says where it went.
        names_files=failed or tool.name == "export" or call.named_files,
    )
    await asyncio.to_thread(call.collection.trail.add_call, entry, call.caller.key, call.caller.name)
