"""Learning of changed files: from the system where it tells, and otherwise by looking."""

import os
import platform
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import closing, suppress

from pibe_mcp.pictures.ignore import IGNORE_FILES
from pibe_mcp.scanning.inotify import Inotify
from pibe_mcp.scanning.watched import Watched, is_litter

CHECK_SECONDS = 1
# Changes are told once there have been no more for a moment, or else after the longest wait.
QUIET_SECONDS, LONGEST_SECONDS = 0.2, 5
# A look at every file is followed by a pause that is this many times as long.
PAUSE_TIMES = 50


def changes(watched: Watched, stop: threading.Event) -> Iterator[set[str]]:
    """The paths that changed, once they have been quiet for a moment; an empty set every second otherwise."""
    if watched.roots and not _must_poll():
        # watchfiles raises ValueError for a root whose name is not UTF-8.
        with suppress(OSError, RuntimeError, ValueError):
            yield from by_inotify(watched, stop) if sys.platform == "linux" else by_watchfiles(watched, stop)
    yield from by_polling(watched, stop)


def _must_poll() -> bool:
    """WSL is not told what Windows does to its drives. The variable means what it does to watchfiles."""
    if forced := os.environ.get("WATCHFILES_FORCE_POLLING"):
        return forced.lower() not in ("false", "disable", "disabled")
    return sys.platform == "linux" and "microsoft-standard" in platform.release().lower()


def by_inotify(watched: Watched, stop: threading.Event) -> Iterator[set[str]]:
    with closing(Inotify(watched)) as inotify:
        for root in watched.roots:
            inotify.watch(root)
        yield set()
        paths, since = set[str](), time.monotonic()
        while not stop.wait(QUIET_SECONDS):
            try:
                new = watched.among(inotify.changed())
            except OSError:
                # What used up the watches is a change too.
                yield paths | watched.roots
                raise
            paths |= new
            if (paths and not new) or time.monotonic() - since > (LONGEST_SECONDS if paths else CHECK_SECONDS):
                yield paths
                paths, since = set(), time.monotonic()


def by_watchfiles(watched: Watched, stop: threading.Event) -> Iterator[set[str]]:
    """On macOS and Windows, one watch covers all that is below a root."""
    from watchfiles import watch

    # Its own filter would hold back the empty sets for as long as anything that it filters out keeps changing.
    for changed in watch(
        *watched.roots,
        watch_filter=None,
        stop_event=stop,
        debounce=LONGEST_SECONDS * 1_000,
        step=int(QUIET_SECONDS * 1_000),
        rust_timeout=int(CHECK_SECONDS * 1_000),
        yield_on_timeout=True,
        ignore_permission_denied=True,
    ):
        yield watched.among(path for _, path in changed)


def by_polling(watched: Watched, stop: threading.Event) -> Iterator[set[str]]:
    """It tells the folders in which something changed, and the ignore files that did."""
    known: dict[str, int] | None = None
    while not stop.is_set():
        began, stamps = time.monotonic(), dict(_stamps(watched))
        due = time.monotonic() + PAUSE_TIMES * (time.monotonic() - began)
        yield set() if known is None else {path for path, _ in known.items() ^ stamps.items()}
        known = stamps
        while not stop.wait(CHECK_SECONDS) and time.monotonic() < due:
            yield set()


def _stamps(watched: Watched) -> Iterator[tuple[str, int]]:
    for folder, entries in (listing for root in watched.roots for listing in watched.listings(root)):
        files = set()
        for entry in entries:
            if not is_litter(entry.name):
                with suppress(OSError):
                    status = entry.stat(follow_symlinks=False)
                    files.add(stamp := (entry.name, status.st_size, status.st_mtime_ns, status.st_ctime_ns))
                    if entry.name.lower() in IGNORE_FILES:
                        yield entry.path, hash(stamp)
        yield folder, hash(frozenset(files))
