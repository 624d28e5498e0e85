"""Reading an export back as a stream of bytes: a file as it is, and a folder as a zip. Only what it wrote is read."""

import io
import os
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pibe_mcp.errors import PibeError
from pibe_mcp.text import printable

CHUNK = 2**20
# By path: a file's inode, size and modification time.
Stamps = dict[str, tuple[int, int, int]]


def _stamp(status: os.stat_result) -> tuple[int, int, int]:
    return status.st_ino, status.st_size, status.st_mtime_ns


def stamps_of(export: Path) -> Stamps:
    inside = sorted(os.path.join(folder, name) for folder, _, names in os.walk(export) for name in names)
    return {path: _stamp(os.lstat(path)) for path in inside or [str(export)] if os.path.lexists(path)}


def _changed() -> PibeError:
    return PibeError("The export has been changed, moved or deleted since it was written.", "Export again.", "stale")


def check_unchanged(stamps: Stamps) -> None:
    if not all(os.path.lexists(path) and _stamp(os.lstat(path)) == stamp for path, stamp in stamps.items()):
        raise _changed()


def file_chunks(path: str, stamps: Stamps) -> Iterator[bytes]:
    with open(path, "rb") as file:
        if _stamp(os.fstat(file.fileno())) != stamps[path]:
            raise _changed()
        while chunk := file.read(CHUNK):
            yield chunk


class _Outbox(io.RawIOBase):
    """Holds what is written until it is taken. It can't seek, so `zipfile` puts each size after its data."""

    def __init__(self) -> None:
        self._held = bytearray()

    def write(self, data: Any) -> int:
        self._held += data
        return len(data)

    def take(self) -> bytes:
        taken, self._held = bytes(self._held), bytearray()
        return taken


def zip_chunks(folder: Path, stamps: Stamps) -> Iterator[bytes]:
    """Uncompressed, since pictures are compressed already."""
    outbox = _Outbox()
    with zipfile.ZipFile(outbox, "w") as archive:
        for path in stamps:
            name = printable(os.path.relpath(path, folder.parent))
            with archive.open(zipfile.ZipInfo.from_file(path, name, strict_timestamps=False), "w") as member:
                for chunk in file_chunks(path, stamps):
                    member.write(chunk)
                    yield outbox.take()
    yield outbox.take()
