"""Which image a file is: a known content, an edit of what was at its path, the twin of a RAW or JPEG, or a new one."""

import os
from collections import defaultdict
from collections.abc import Mapping
from datetime import timedelta
from functools import lru_cache

from pibe_mcp.catalog.files import File
from pibe_mcp.collection.collection import Collection
from pibe_mcp.pictures import thumbnails
from pibe_mcp.pictures.dates import apart, zone_between
from pibe_mcp.pictures.fingerprint import same_picture, same_print
from pibe_mcp.pictures.names import PICTURE_NAME, RAW_NAME, shot_of
from pibe_mcp.pictures.walk import Walk
from pibe_mcp.scanning.copies import Copies
from pibe_mcp.scanning.reading import Reading

# A phone stamps the JPEG when it has made it, which is a moment after the RAW, and longer after a night shot.
AT_ONCE, SOON = timedelta(seconds=3), timedelta(minutes=1)


def at_one_time(first: str, second: str) -> bool:
    return abs(apart(first, second)) <= AT_ONCE


class Namesakes:
    """The files in one folder that are named for one shot."""

    def __init__(self, found: Walk) -> None:
        self._listings = found.listings
        self._by_shot = lru_cache(64)(self._index)

    def of(self, path: str) -> list[str]:
        folder, name = os.path.split(path)
        return [other for other in self._by_shot(folder).get(shot_of(name), ()) if other != path]

    def has_partner(self, file: str, *, raw: bool) -> bool:
        return any(PICTURE_NAME.search(other) and bool(RAW_NAME.search(other)) != raw for other in self.of(file))

    def _index(self, folder: str) -> dict[str, list[str]]:
        by_shot = defaultdict(list)
        for path in self._listings[folder].files if folder in self._listings else ():
            by_shot[shot_of(os.path.basename(path))].append(path)
        return by_shot


class Identity:
    def __init__(
        self, collection: Collection, namesakes: Namesakes, copies: Copies, fresh: Mapping[str, bytes]
    ) -> None:
        """`fresh` thumbnails are not in the cache yet."""
        self._catalog, self._cache = collection.catalog, collection.pictures.cache
        self._namesakes, self._copies, self._fresh = namesakes, copies, fresh

    def of(self, path: str, reading: Reading) -> int | None:
        file, known = self._catalog.files.at(path), self._catalog.images.with_content(reading.content.hash)
        if known and self._may_be(known[0], reading) and not self._is_in_doubt(file, known[0]):
            return known[0]
        if file and file.image and self._may_be(file.image, reading) and self._looks_like(file.image, reading):
            return file.image
        if reading.content.video:
            return None
        return self._twin_beside(path, reading) or self._twin_elsewhere(path, reading) or self._its_clip(reading)

    def _its_clip(self, reading: Reading) -> int | None:
        """A Live Photo's video that came first was taken for an item. Its picture takes that over, album and all."""
        for clip in filter(None, map(self._catalog.files.at, () if reading.content.raw else reading.live_clips)):
            if clip.image and self._is_video(clip.image) and not self._catalog.files.has_other(clip.image, clip.path):
                return clip.image
        return None

    def _is_video(self, image: int) -> bool:
        return self._catalog.images.contents([image])[image].video is not None

    def _is_in_doubt(self, file: File | None, image: int) -> bool:
        """A RAW that is read again has to show anew that it goes with its JPEG."""
        return bool(
            file and file.raw and file.due is not None and not self._catalog.images.contents([image])[image].raw
        )

    def _may_be(self, image: int, reading: Reading) -> bool:
        """Not if another file of this kind still holds the image with other content: this one has then diverged."""
        return not self._copies.have_other_content(image, reading.content)

    def _looks_like(self, image: int, reading: Reading) -> bool:
        content = self._catalog.images.contents([image])[image].hash
        if old := self._fresh.get(content) or self._cache.get([content]).get(content):
            # An edit of a video may make another of its frames the picture.
            jpegs = reading.frames.values() or [reading.thumbnail]
            return any(same_picture(thumbnails.opened(old), thumbnails.opened(jpeg)) for jpeg in jpegs)
        known, new = self._catalog.analyses.row("prints", image), reading.results.get("prints")
        return bool(known and isinstance(new, tuple) and same_print(known[0], new[0]))

    def _twin_beside(self, path: str, reading: Reading) -> int | None:
        """A RAW and a JPEG with one name are one image if their own times agree, and never by what a sidecar says.

        They must also look alike if a time is unknown, or if the two agree only roughly or across time zones.
        """
        for other in filter(None, map(self._catalog.files.at, self._namesakes.of(path))):
            if other.image and not other.missing and other.raw != reading.content.raw:
                if self._is_video(other.image) or not self._may_be(other.image, reading):
                    continue
                shot = self._catalog.details.shot(other.image)
                if shot and reading.shot and at_one_time(shot, reading.shot):
                    return other.image
                differ = shot and reading.shot and zone_between(shot, reading.shot, SOON) is None
                if not differ and self._looks_like(other.image, reading):
                    return other.image
        return None

    def _twin_elsewhere(self, path: str, reading: Reading) -> int | None:
        """In two folders, name, time and look must all agree, and neither may have a partner in its own."""
        raw, name = reading.content.raw, shot_of(os.path.basename(path))
        if not reading.shot or self._namesakes.has_partner(path, raw=raw):
            return None
        for other in self._catalog.details.files_shot_around(reading.shot, AT_ONCE.seconds, raw=not raw):
            if (
                other.image
                and shot_of(os.path.basename(other.path)) == name
                and not self._namesakes.has_partner(other.path, raw=not raw)
                and self._may_be(other.image, reading)
                and self._looks_like(other.image, reading)
            ):
                return other.image
        return None
