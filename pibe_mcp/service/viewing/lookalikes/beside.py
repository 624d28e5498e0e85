"""The files that belong to a picture: sidecars, a Live Photo's video, a RAW, a data set's labels.

They are those that the last scan matched with it, and whatever on disk is named after it now, known to PIBE or not.
"""

import os
from bisect import bisect_left
from collections.abc import Iterator
from functools import cache
from itertools import takewhile

from pibe_mcp.arrays import Images
from pibe_mcp.catalog.companions import all_companions
from pibe_mcp.catalog.visible import Visible
from pibe_mcp.exchange.yolo_in import label_paths
from pibe_mcp.pictures.hashes import are_equal
from pibe_mcp.pictures.names import PICTURE_NAME, RAW_NAME, key_of, numbered_after, stem_of
from pibe_mcp.pictures.sidecars import capture_one
from pibe_mcp.service.viewing.lookalikes.whereabouts import Finder, Whereabouts


class Beside:
    """For the files of some images. Each folder is listed once, and OSError is raised if one can't be."""

    def __init__(self, visible: Visible, images: Images) -> None:
        self._matched = all_companions(visible, images)
        self._folders: dict[str, list[tuple[str, str]]] = {}
        self._finder, self._capture_one = Finder(), cache(capture_one.edits_in)

    def whereabouts(self, path: str) -> Whereabouts:
        return self._finder.of(path, self._matched.get(path, []))

    def has_a_picture(self, video: str) -> bool:
        return any(map(PICTURE_NAME.search, self._namesakes(video)))

    def companions(self, path: str) -> set[str]:
        own = (other for other in self._namesakes(path) if RAW_NAME.search(other) or not PICTURE_NAME.search(other))
        edits = self._capture_one(os.path.dirname(path)).get(key_of(os.path.basename(path)), ())
        found = {*self._matched.get(path, ()), *own, *label_paths(path), *edits}
        return set(filter(os.path.isfile, found))

    def has_more(self, path: str, keeper: str) -> bool:
        """Whether a companion of one file has no equal, byte for byte, among those of another."""
        theirs = self.companions(keeper)
        return any(not any(are_equal(own, other) for other in theirs) for own in self.companions(path) - {keeper})

    def _namesakes(self, path: str) -> list[str]:
        folder, name = os.path.split(path)
        key, stem = key_of(name), stem_of(key_of(name))
        numbered = (other for start in ("_", "m") for other in self._starting(folder, stem + start))
        names = [
            *self._starting(folder, f"{stem}."),
            *(n for n in numbered if numbered_after(key_of(n)) in (key, stem)),
        ]
        return [os.path.join(folder, other) for other in names if other != name]

    def _starting(self, folder: str, start: str) -> Iterator[str]:
        if folder not in self._folders:
            self._folders[folder] = sorted((key_of(name), name) for name in os.listdir(folder))
        names = self._folders[folder]
        following = (names[place] for place in range(bisect_left(names, (start,)), len(names)))
        return (name for _, name in takewhile(lambda each: each[0].startswith(start), following))
