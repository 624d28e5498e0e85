"""The files that belong to a picture: sidecars, a Live Photo's video, a RAW, a data set's labels.

They are those that the last scan matched with it, and whatever on disk is named after it now, known to PIBE or not.
"""

import os
from bisect import bisect_left
from collections.abc import Iterator
from itertools import takewhile

from pibe_mcp.arrays import Images
from pibe_mcp.catalog.companions import all_companions
from pibe_mcp.catalog.visible import Visible
from pibe_mcp.pictures.hashes import are_equal
from pibe_mcp.pictures.names import PICTURE_NAME, RAW_NAME, key_of, stem_of


class Beside:
    """For the files of some images. Each folder is listed once, and OSError is raised if one can't be."""

    def __init__(self, visible: Visible, images: Images) -> None:
        self._matched = all_companions(visible, images)
        self._folders: dict[str, list[tuple[str, str]]] = {}

    def companions(self, path: str) -> set[str]:
        folder, name = os.path.split(path)
        namesakes = (other for other in self._starting(folder, f"{stem_of(key_of(name))}.") if other != name)
        own = (other for other in namesakes if RAW_NAME.search(other) or not PICTURE_NAME.search(other))
        found = {*self._matched.get(path, ()), *(os.path.join(folder, other) for other in own)}
        return set(filter(os.path.isfile, found))

    def has_more(self, path: str, keeper: str) -> bool:
        """Whether a companion of one file has no equal, byte for byte, among those of another."""
        theirs = self.companions(keeper)
        return any(not any(are_equal(own, other) for other in theirs) for own in self.companions(path) - {keeper})

    def _starting(self, folder: str, start: str) -> Iterator[str]:
        if folder not in self._folders:
            self._folders[folder] = sorted((key_of(name), name) for name in os.listdir(folder))
        names = self._folders[folder]
        following = (names[place] for place in range(bisect_left(names, (start,)), len(names)))
        return (name for _, name in takewhile(lambda each: each[0].startswith(start), following))
