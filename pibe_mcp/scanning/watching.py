"""Scanning a collection's folders at a server's start, and again whenever they change."""

import asyncio
import os
import sqlite3
import threading
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress

from pibe_mcp.collection.collection import Collection
from pibe_mcp.errors import PibeError
from pibe_mcp.pictures.ignore import IGNORE_FILES
from pibe_mcp.privacy import exclusions
from pibe_mcp.scanning import child
from pibe_mcp.scanning.findings import take_census
from pibe_mcp.scanning.notices import changes
from pibe_mcp.scanning.watched import Watched

# Network shares send no notices, so a scan also runs this often.
RESCAN_SECONDS = 600


def start_scan(collection: Collection, *, urgent: bool = False) -> asyncio.Task[None]:
    baselines = collection.scanner.baselines

    async def note_baseline() -> None:
        if baselines.needs_first:
            # If the catalog can't be read, it is for the scan to say so.
            with suppress(sqlite3.Error, PibeError):
                baselines.first = await take_census(collection)

    return collection.scanner.start(child.__name__, note_baseline, urgent=urgent)


@asynccontextmanager
async def kept_current(collection: Collection) -> AsyncIterator[None]:
    if not collection.writable:
        yield
        return
    loop, stop = asyncio.get_running_loop(), threading.Event()

    def scan(urgent: bool) -> None:
        # On a full disk the server still browses.
        with suppress(OSError):
            if not stop.is_set():
                start_scan(collection, urgent=urgent)

    if await asyncio.to_thread(lambda: collection.settings.roots):
        scan(False)
    # A thread, because setting up the watches lists the folders.
    watcher = threading.Thread(
        target=_watch, args=(collection, stop, lambda urgent: loop.call_soon_threadsafe(scan, urgent)), daemon=True
    )
    watcher.start()
    try:
        yield
    finally:
        stop.set()
        await asyncio.to_thread(watcher.join, 2)


def _present(collection: Collection) -> dict[str, int]:
    """The device tells a mounted drive from its empty mount point."""
    present = {}
    for root in collection.settings.roots:
        with suppress(OSError):
            present[root] = os.stat(root).st_dev
    return present


def _rules(collection: Collection) -> str | None:
    """Another collection may have been given an exclusion that concerns this one."""
    try:
        return exclusions.digest(collection.guard.register.contents(), collection.settings.roots)
    except PibeError:
        return None


def _watch(collection: Collection, stop: threading.Event, scan: Callable[[bool], object]) -> None:
    while not stop.is_set():
        roots, due = _present(collection), time.monotonic() + RESCAN_SECONDS
        rules = _rules(collection)
        for paths in changes(Watched(roots, collection.guard.own_folders(collection.settings)), stop):
            rewatch = _present(collection) != roots or time.monotonic() > due
            earlier, rules = rules, _rules(collection)
            if paths or rewatch or rules != earlier:
                scan(any(os.path.basename(path).lower() in IGNORE_FILES for path in paths))
            if rewatch:
                break
