"""Where a change can matter to a scan. Excluded folders count too, since a scan notes what they hold."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from pibe_mcp.pictures import litter
from pibe_mcp.pictures.walk import DirEntry

_MARKERS = litter.COLLECTION_MARKER, litter.EXPORT_MARKER


class Watched:
    def __init__(self, roots: Iterable[str], own: Iterable[str]) -> None:
        self.roots, self._own = set(roots), set(map(os.path.realpath, own))

    def listings(self, top: str, before: Callable[[str], None] | None = None) -> Iterator[tuple[str, list[DirEntry]]]:
        """A folder and those below it that a scan enters, with their files. Each goes to `before`, then is listed."""
        stack = [top] if self._reaches(top) else []
        while stack:
            folder = stack.pop()
            if before:
                before(folder)
            files, inner = [], []
            with suppress(OSError), os.scandir(folder) as listing:
                for entry in listing:
                    if not entry.is_dir(follow_symlinks=False):
                        files.append(entry)
                    elif entry.path not in self.roots and not self._is_passed_over(entry.path):
                        inner.append(entry.path)
            if folder in self.roots or not any(entry.name in _MARKERS for entry in files):
                yield folder, files
                stack += inner

    def among(self, paths: Iterable[str]) -> set[str]:
        """Those of some changed paths that call for a scan."""
        places = {path: path if os.path.isdir(path) else os.path.dirname(path) for path in paths if not is_litter(path)}
        reached = set(filter(self._reaches, set(places.values())))
        return {path for path, place in places.items() if place in reached or path in self.roots}

    def _reaches(self, folder: str) -> bool:
        while folder not in self.roots:
            if folder == os.path.dirname(folder) or self._is_passed_over(folder):
                return False
            if any(os.path.lexists(os.path.join(folder, marker)) for marker in _MARKERS):
                return False
            folder = os.path.dirname(folder)
        return folder not in self._own

    def _is_passed_over(self, folder: str) -> bool:
        return folder in self._own or bool(litter.folder_reason(os.path.basename(folder).lower()))


def is_litter(path: str) -> bool:
    return litter.file_reason(os.path.basename(path).lower()) == litter.LITTER
