"""Linux's notices of changed files, which need a watch on each folder.

watchfiles can't leave a folder out or add one later, and holds the GIL until it has set all its watches. It also gives
up at a name that is not UTF-8, and can't both pass over a closed folder and tell that the watches have run out.
"""

import ctypes
import errno
import os
import struct
from collections.abc import Iterator

from pibe_mcp.scanning.watched import Watched

# From inotify(7).
_MODIFY, _ATTRIB, _MOVED_FROM, _MOVED_TO, _CREATE, _DELETE = 0x2, 0x4, 0x40, 0x80, 0x100, 0x200
_DELETE_SELF, _MOVE_SELF, _OVERFLOW, _IGNORED = 0x400, 0x800, 0x4000, 0x8000
_ONLY_DIR, _DONT_FOLLOW, _IS_DIR = 0x1000000, 0x2000000, 0x40000000
_CHANGES = _MODIFY | _ATTRIB | _MOVED_FROM | _MOVED_TO | _CREATE | _DELETE | _DELETE_SELF | _MOVE_SELF
# The watch, the mask, a cookie, and the length of the name that follows.
_EVENT = struct.Struct("iIII")
# More than the system queues by default, if names are of a usual length.
_READ_BYTES = 2**20


class Inotify:
    """It raises OSError if the system has no more watches to give."""

    def __init__(self, watched: Watched) -> None:
        self._watched, self._libc = watched, ctypes.CDLL(None, use_errno=True)
        self._folders: dict[int, str] = {}
        if (descriptor := self._libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)) < 0:
            raise _last_error()
        self._queue = open(descriptor, "rb", buffering=0)  # noqa: SIM115

    def close(self) -> None:
        self._queue.close()

    def watch(self, top: str) -> None:
        """A folder that is watched already keeps its watch, and is known by this path from now on."""
        for _ in self._watched.listings(top, before=self._add_watch):
            pass

    def _add_watch(self, folder: str) -> None:
        mask = _CHANGES | _ONLY_DIR | _DONT_FOLLOW
        if (watch := self._libc.inotify_add_watch(self._queue.fileno(), os.fsencode(folder), mask)) >= 0:
            self._folders[watch] = folder
        elif ctypes.get_errno() in (errno.ENOSPC, errno.ENOMEM):
            raise _last_error()

    def changed(self) -> set[str]:
        """The paths that changed since the last call. New folders are watched from now on."""
        paths, unwatched = set[str](), set[str]()
        for watch, mask, name in self._events():
            if mask & _OVERFLOW:
                unwatched |= self._watched.roots
            elif mask & _IGNORED:
                self._folders.pop(watch, None)
            elif folder := self._folders.get(watch):
                paths.add(path := os.path.join(folder, name) if name else folder)
                # No watch above a root tells that it was made anew.
                if (mask & _IS_DIR and mask & (_CREATE | _MOVED_TO)) or mask & (_DELETE_SELF | _MOVE_SELF):
                    unwatched.add(path)
        for folder in filter(os.path.isdir, unwatched):
            self.watch(folder)
        return paths | unwatched

    def _events(self) -> Iterator[tuple[int, int, str]]:
        data, start = self._queue.read(_READ_BYTES) or b"", 0
        while start < len(data):
            watch, mask, _, length = _EVENT.unpack_from(data, start)
            start += _EVENT.size + length
            yield watch, mask, os.fsdecode(data[start - length : start].rstrip(b"\0"))


def _last_error() -> OSError:
    return OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
