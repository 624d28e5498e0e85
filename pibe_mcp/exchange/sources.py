"""Reading originals for an export. A file counts only while it holds what was scanned, in the place where it was."""

import hashlib
import os
import stat
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from itertools import zip_longest
from pathlib import Path
from typing import BinaryIO

from pibe_mcp.exchange.manifest import CHANGED, MISSING, Original
from pibe_mcp.pictures.hashes import is_as_scanned, is_sampled

_CHUNK = 1 << 20
# Opening a named pipe would otherwise wait for a writer.
_FLAGS = getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)


class Unusable(Exception):
    """Its argument says why a file can't be exported."""


class Sources:
    """The originals of one export. `changed` gathers the paths of those that are no longer what was scanned."""

    def __init__(self, roots: Sequence[str]) -> None:
        self.changed: list[str] = []
        self._roots = [(Path(root), Path(os.path.realpath(root))) for root in roots]
        self._is_in_place = lru_cache(4_096)(self._has_no_link)

    def first(self, copies: Iterable[Original], use: Callable[[Original], object]) -> Original:
        """Try `use` on each copy until one is usable. If none is, the most telling reason is raised."""
        reason = MISSING
        for original in copies:
            try:
                use(original)
            except Unusable as error:
                reason = reason if error.args[0] == MISSING else error.args[0]
            else:
                return original
        raise Unusable(reason)

    def chunks(self, original: Original) -> Iterator[bytes]:
        """The content. Whether it was the right one is known only at the end, when `Unusable` may be raised."""
        if is_sampled(original.hash):
            yield from self.read(original.path)
            self.check(original)
            return
        digest = hashlib.sha256()
        for chunk in self.read(original.path):
            digest.update(chunk)
            yield chunk
        if digest.hexdigest() != original.hash:
            raise self._has_changed(original.path)

    def read(self, path: str) -> Iterator[bytes]:
        """As it is now. That is right for a companion, which an editor may have written to since the scan."""
        with self._opened(path) as file:
            while chunk := file.read(_CHUNK):
                yield chunk

    def start_of(self, companion: str, length: int) -> bytes:
        with self._opened(companion) as file:
            return file.read(min(length, os.fstat(file.fileno()).st_size))

    def are_equal(self, path: str, other: str) -> bool:
        """`filecmp` would answer from its cache while the sizes and times stay the same."""
        return all(first == second for first, second in zip_longest(self.read(path), self.read(other)))

    def check(self, original: Original) -> None:
        if is_sampled(original.hash):
            with self._opened(original.path) as file:
                if not is_as_scanned(file, original.hash, original.size, original.mtime):
                    raise self._has_changed(original.path)
        else:
            for _ in self.chunks(original):
                pass

    def check_if_touched(self, original: Original) -> None:
        """For a list of paths, which should not take as long as reading them all."""
        try:
            status = os.lstat(original.path)
        except OSError:
            raise Unusable(MISSING) from None
        as_scanned = (status.st_size, status.st_mtime_ns) == (original.size, original.mtime)
        if not (as_scanned and self._is_in_place(os.path.dirname(original.path))):
            self.check(original)

    @contextmanager
    def _opened(self, path: str) -> Iterator[BinaryIO]:
        try:
            if not (stat.S_ISREG(os.lstat(path).st_mode) and self._is_in_place(os.path.dirname(path))):
                raise self._has_changed(path)
            with open(path, "rb", opener=lambda name, flags: os.open(name, flags | _FLAGS)) as file:
                yield file
        except (FileNotFoundError, NotADirectoryError):
            raise Unusable(MISSING) from None
        except OSError as error:
            raise Unusable(f"it could not be read: {error.strerror}") from None

    def _has_no_link(self, folder: str) -> bool:
        """A scan follows no link below a root, though a root may have become one when it moved to another disk."""
        path, real = Path(folder), Path(os.path.realpath(folder))
        return any(path.is_relative_to(root) and now / path.relative_to(root) == real for root, now in self._roots)

    def _has_changed(self, path: str) -> Unusable:
        self.changed.append(path)
        return Unusable(CHANGED)
