"""Where a change can matter to a scan. Excluded folders count too, since a scan notes what they hold."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress

from pibe_mcp.pictures import litter
from pibe_mcp.pictures.walk import DirEntry


class Watched:
    def __init__(self, roots: Iterable[str], own: Iterable[str]) -> None:
        self.roots, self._own = set(roots), set(map(os.path.realpath, own))

    def folders(self, top: str) -> Iterator[str]:
        """A folder and those below it that a scan enters. Each is listed only once it has been yielded."""
        stack = [top] if self._reaches(top) else []
        while stack:
            yield (folder := stack.pop())
            inner = (entry.path for entry in entries_of(folder) if entry.is_dir(follow_symlinks=False))
            stack += [path for path in inner if path not in self.roots and not self._is_passed_over(path)]

    def among(self, paths: Iterable[str]) -> set[str]:
        """Those of some changed paths that call for a scan."""
        places = {path: path if os.path.isdir(path) else os.path.dirname(path) for path in paths if not is_litter(path)}
        reached = set(filter(self._reaches, set(places.values())))
        return {path for path, place in places.items() if place in reached or path in self.roots}

    def _reaches(self, folder: str) -> bool:
        while folder not in self.roots:
            if folder == os.path.dirname(folder) or self._is_passed_over(folder):
                return False
            folder = os.path.dirname(folder)
        return folder not in self._own

    def _is_passed_over(self, folder: str) -> bool:
        if folder in self._own or litter.folder_reason(os.path.basename(folder).lower()):
            return True
        markers = litter.COLLECTION_MARKER, litter.EXPORT_MARKER
        return any(os.access(os.path.join(folder, marker), os.F_OK) for marker in markers)


def entries_of(folder: str) -> list[DirEntry]:
    """None, if it can't be listed."""
    with suppress(OSError), os.scandir(folder) as listing:
        return list(listing)
    return []


def is_litter(path: str) -> bool:
    return litter.file_reason(os.path.basename(path).lower()) == litter.LITTER
