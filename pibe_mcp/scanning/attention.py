"""The order in which a scan works: first what the user is looking at or has just found, as the trail shows it."""

import json
import time
from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from pibe_mcp.log.trail import Trail

LOOK_SECONDS = 0.5
# How many of the latest sheets count, and how far down a search's ranking.
SHEETS, RANKS = 8, 200


class Attention:
    def __init__(self, trail: Trail) -> None:
        self._trail = trail
        self._last_sheet, self._looked = 0, -LOOK_SECONDS
        self._shown: deque[int] = deque()

    def ahead_of(self, images: Iterable[int]) -> Iterator[int]:
        """The images, with those of new sheets put in as they appear. An image may come more than once."""
        for image in images:
            self._look()
            while self._shown:
                yield self._shown.popleft()
                self._look()
            yield image

    def _look(self) -> None:
        if time.monotonic() - self._looked < LOOK_SECONDS:
            return
        self._looked = time.monotonic()
        for handle, sheet, ranking in self._trail.sheets_after(self._last_sheet, SHEETS):
            self._last_sheet = handle
            self._shown.extendleft(reversed(_images_of(json.loads(sheet), ranking)))


def _images_of(sheet: dict[str, Any], ranking: bytes | None) -> list[int]:
    """`sheet` is a `Sheet` as the trail stores it, without the fields that have their defaults."""
    tiles = sheet["tiles"]
    images = [tile["image"] for tile in tiles] + [member for tile in tiles for member in tile.get("members", ())]
    if ranking and "hits" in sheet:
        images += np.frombuffer(ranking, "<u4")[:RANKS].tolist()
    return images
