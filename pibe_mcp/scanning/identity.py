"""Which image a file is: a known content, an edit of what was at its path, the twin of a RAW or JPEG, or a new one."""

from collections.abc import Mapping, Set
from typing import Any

from pibe_mcp.collection.collection import Collection
from pibe_mcp.pictures import thumbnails
from pibe_mcp.pictures.fingerprint import same_picture, same_print
from pibe_mcp.scanning.reading import Reading


class Identity:
    def __init__(self, collection: Collection, unread: Set[str], fresh: Mapping[str, bytes]) -> None:
        """`unread` files have changed since they were catalogued. `fresh` thumbnails are not in the cache yet."""
        self._catalog, self._cache = collection.catalog, collection.pictures.cache
        self._unread, self._fresh = unread, fresh

    def of(self, path: str, reading: Reading) -> int | None:
        if (known := self._catalog.images.with_content(reading.content.hash)) and self._may_be(known[0], path, reading):
            return known[0]
        file = self._catalog.files.at(path)
        if file and file.image and self._may_be(file.image, path, reading) and self._looks_like(file.image, reading):
            return file.image
        return self._twin(path, reading)

    def _may_be(self, image: int, path: str, reading: Reading) -> bool:
        """Not if another file of this kind still holds the image with other content: this one has then diverged."""
        others = self._catalog.files.with_other_content(image, reading.content.hash, raw=reading.content.raw)
        return all(other == path or other in self._unread for other in others)

    def _looks_like(self, image: int, reading: Reading) -> bool:
        content = self._catalog.images.contents([image])[image].hash
        if old := self._fresh.get(content) or self._cache.get([content]).get(content):
            return same_picture(thumbnails.opened(old), thumbnails.opened(reading.thumbnail))
        prints = self._firsts("prints", image, reading)
        return bool(prints and same_print(*prints))

    def _firsts(self, analyser: str, image: int, reading: Reading) -> tuple[Any, Any] | None:
        """The first column of an analyser's result, for the image and for the file, if both have it."""
        old, new = self._catalog.analyses.row(analyser, image), reading.results.get(analyser)
        return (old[0], new[0]) if old and old[0] and isinstance(new, tuple) and new[0] else None

    def _twin(self, path: str, reading: Reading) -> int | None:
        """A RAW and a JPEG with one name are one image if they were taken at one time or, that unknown, look alike."""
        for other in self._catalog.files.namesakes(path):
            if other.image and other.raw != reading.content.raw and self._may_be(other.image, path, reading):
                taken = self._firsts("metadata", other.image, reading)
                if taken[0] == taken[1] if taken else self._looks_like(other.image, reading):
                    return other.image
        return None
