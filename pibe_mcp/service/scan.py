"""`scan` as a tool: it refreshes the folders that the user gave, and no others, and says what it found."""

import asyncio
import os
import time

from pibe_mcp.catalog.census import Census
from pibe_mcp.collection.folder import command, resolved, respelled
from pibe_mcp.errors import PibeError
from pibe_mcp.results.status import Outcome, Scanned
from pibe_mcp.scanning.choices import Choices, check_not_empty, choose
from pibe_mcp.scanning.findings import found_between, take_census
from pibe_mcp.scanning.watching import start_scan
from pibe_mcp.service.arguments.status import Scan
from pibe_mcp.service.call import Call
from pibe_mcp.service.changing.authors import sign_in
from pibe_mcp.service.status import scan_progress, state
from pibe_mcp.text import listed, quoted

# Hosts give up on a call after about 60 s, and the reply takes time too.
WAIT_SECONDS = 40
LOOK_SECONDS = 0.25
# A scan that needs this much longer is not waited for. The margin is wide, since a stage's first rate is a low one.
HOPELESS_SECONDS = 300
# Nor is a rate believed before this many pictures: the first ones wait for the model to load.
FIRST_PICTURES = 8


async def scan(call: Call, args: Scan) -> Scanned:
    collection, baselines = call.collection, call.collection.scanner.baselines
    collection.check_writable()
    call.named_files = bool(args.folders)
    if args.rebuild:
        await sign_in(call)
    await asyncio.to_thread(_check_and_ask, call, args)
    scanning = start_scan(collection)
    await _wait_for(call, scanning)
    outcome: Outcome = "running"
    if scanning.done():
        # Raises if no process could be started.
        scanning.result()
        outcome = "stopped" if collection.scanner.failure else "finished"
    before = baselines.of(call.caller.key) or await take_census(collection)
    after = await take_census(collection, before)
    result = await scanned(call, before, after, outcome)
    # Until a scan has finished, each reply tells all that it has found.
    baselines.set(call.caller.key, after if outcome == "finished" else before)
    return result


async def scanned(call: Call, before: Census, after: Census, outcome: Outcome) -> Scanned:
    now = await state(call, before.event)
    found = await found_between(call.collection, call.head.tree, before, after)
    provisional = await asyncio.to_thread(call.collection.count_provisional, call.head.tree)
    return Scanned(**vars(now), outcome=outcome, found=found, provisional=provisional or None)


async def _wait_for(call: Call, scanning: asyncio.Task[None]) -> None:
    deadline = time.monotonic() + WAIT_SECONDS
    while not scanning.done() and time.monotonic() < deadline:
        if progress := await scan_progress(call.collection):
            call.progress(progress.stage, progress.done, progress.total)
            # While the request waits, this is the progress of an earlier round, which is about to give way.
            is_long = progress.done >= FIRST_PICTURES and (progress.seconds_left or 0) > HOPELESS_SECONDS
            if is_long and not await asyncio.to_thread(call.collection.scanner.requested):
                return
        await asyncio.wait([scanning], timeout=LOOK_SECONDS)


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
