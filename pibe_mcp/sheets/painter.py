"""Drawing a whole sheet, with recently drawn tiles kept ready."""

import threading
from collections import OrderedDict
from collections.abc import Hashable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

from PIL import Image

from pibe_mcp.catalog.pictures import Pictures
from pibe_mcp.pictures import thumbnails
from pibe_mcp.pictures.pool import usable_cores
from pibe_mcp.pictures.video import Video
from pibe_mcp.sheets.film import Film
from pibe_mcp.sheets.layout import GAP, HEADER, HEADING, WIDEST_TILE
from pibe_mcp.sheets.lettering import shortened, write
from pibe_mcp.sheets.sheet import Sheet, Tile
from pibe_mcp.sheets.tiles import ARRIVAL, BACKGROUND, PALE, WHITE, draw_tile

CACHED_PIXELS = 16_000_000
QUALITY = 80
SIGNATURE = b"PIBE sheet"


class Painter:
    def __init__(self, pictures: Pictures) -> None:
        self._pictures = pictures
        self._tiles: OrderedDict[Hashable, Image.Image] = OrderedDict()
        self._pixels = 0
        self._lock = threading.Lock()
        self._threads = ThreadPoolExecutor(min(usable_cores(), 4), "pibe-tiles")

    def paint(self, sheet: Sheet, handle: str, *, originals: bool = False) -> bytes:
        """A JPEG. With `originals`, pictures are decoded at the tiles' size, and videos show a strip of frames."""
        # A sheet that was laid out for the page has left no room for the header.
        lowered = max(0, HEADER - min((tile.box[1] for tile in sheet.tiles), default=HEADER))
        image = Image.new("RGB", (sheet.width, sheet.height + lowered), BACKGROUND)
        start = write(image, handle, GAP + 4, HEADER // 2 + 3, 22, ARRIVAL) + 14
        write(image, shortened(sheet.title, 20, sheet.width - start - GAP), start, HEADER // 2 + 3, 20, WHITE)
        for heading, top in sheet.headings:
            write(image, shortened(heading, 17, sheet.width - 3 * GAP), GAP + 4, top + HEADING // 2 + 5, 17, PALE)
        for tile, drawn in zip(sheet.tiles, self._drawn(sheet, originals), strict=True):
            image.paste(drawn, (tile.box[0], tile.box[1] + lowered))
        return thumbnails.encode(image, QUALITY, SIGNATURE)

    def _drawn(self, sheet: Sheet, originals: bool) -> list[Image.Image]:
        stamps = self._pictures.stamps({image for tile in sheet.tiles for image in (tile.image, *tile.members)})
        keys = [
            (replace(tile, box=(0, 0, *tile.box[2:])), originals, *map(stamps.get, (tile.image, *tile.members)))
            for tile in sheet.tiles
        ]
        with self._lock:
            ready = {key: self._tiles[key] for key in keys if key in self._tiles}
            for key in ready:
                self._tiles.move_to_end(key)
        if wanted := {key: tile for key, tile in zip(keys, sheet.tiles, strict=True) if key not in ready}:
            ids = list({image for tile in wanted.values() for image in (tile.image, *tile.members) if image in stamps})
            side = max(WIDEST_TILE, *sheet.tiles[0].box[2:]) if originals else thumbnails.SIDE
            jpegs = self._pictures.fetch(ids, side)
            videos = self._pictures.videos(tile.image for tile in wanted.values() if not tile.is_cluster)
            draw = partial(self._draw, jpegs, videos, originals)
            ready.update(zip(wanted, self._threads.map(draw, wanted.values()), strict=True))
            if len(jpegs) == len(ids):
                self._keep({key: ready[key] for key in wanted})
        return [ready[key] for key in keys]

    def _draw(self, jpegs: dict[int, bytes], videos: dict[int, Video], with_strip: bool, tile: Tile) -> Image.Image:
        if tile.is_cluster or not (video := videos.get(tile.image)):
            return draw_tile(tile, jpegs)
        if tile.at is not None and (frame := self._pictures.frames(tile.image, [tile.at]).get(tile.at)):
            return draw_tile(tile, {tile.image: frame}, Film(video.duration, {}))
        strip = self._pictures.frames(tile.image, video.times) if with_strip else {}
        return draw_tile(replace(tile, at=None), jpegs, Film(video.duration, strip))

    def _keep(self, tiles: dict[Hashable, Image.Image]) -> None:
        with self._lock:
            for key, image in tiles.items():
                if key not in self._tiles:
                    self._tiles[key] = image
                    self._pixels += image.width * image.height
            while self._pixels > CACHED_PIXELS:
                _, image = self._tiles.popitem(last=False)
                self._pixels -= image.width * image.height

    def close(self) -> None:
        self._threads.shutdown()
