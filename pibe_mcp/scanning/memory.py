"""Keeping a long scan's process small."""

import ctypes
import platform
import sys

_M_ARENA_MAX = -8


def share_one_heap() -> None:
    """Call it before any thread starts, in a process that only scans.

    glibc gives each thread a heap, and keeps what is freed there for that thread. A scan's stages take turns on several
    threads, so each heap would grow to the size of the largest stage.
    """
    # Elsewhere, `libc_ver` would search the whole of the interpreter's file.
    if sys.platform == "linux" and platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
