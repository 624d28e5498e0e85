"""Drawing a whole sheet. Recent tiles are kept as pixels, and recent sheets as JPEG data without their titles.

Both are kept under all that is drawn on them and the stamps of their pictures as of each call. A picture that has
changed has another stamp, and one that is out of sight has none, so neither is ever found.
"""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from PIL import Image

from pibe_mcp.catalog.pictures import Pictures
from pibe_mcp.pictures import thumbnails
from pibe_mcp.pictures.video import Video
from pibe_mcp.sheets import bands
from pibe_mcp.sheets.film import Film
from pibe_mcp.sheets.layout import GAP, HEADER, HEADING, WIDEST_TILE
from pibe_mcp.sheets.lettering import shortened, write
from pibe_mcp.sheets.recent import Recent
from pibe_mcp.sheets.sheet import Sheet, Tile
from pibe_mcp.sheets.tiles import ARRIVAL, BACKGROUND, PALE, WHITE, Drawing, finished

# The tiles of about 8 full sheets, and about 120 sheets.
TILE_BYTES = SHEET_BYTES = 32_000_000
PIXEL_BYTES, KEY_BYTES = 4, 600
SIGNATURE = b"PIBE sheet"
# The rows of blocks that hold the title, and are encoded anew each time.
TOP = -(-HEADER // bands.ROW) * bands.ROW


class Body(NamedTuple):
    """All under the title: as pixels down to TOP, and as JPEG data from there."""

    edge: Image.Image
    data: bytes


class Painter:
    def __init__(self, pictures: Pictures) -> None:
        self._pictures = pictures
        self._tiles = Recent[Image.Image](TILE_BYTES)
        self._bodies = Recent[Body](SHEET_BYTES)

    def paint(self, sheet: Sheet, handle: str, *, originals: bool = False) -> bytes:
        """A JPEG. With `originals`, pictures are decoded at the tiles' size, and videos show a strip of frames."""
        sheet = _with_header(sheet)
        body = self._body(sheet, originals)
        top = Image.new("RGB", (sheet.width, min(TOP, sheet.height)), BACKGROUND)
        top.paste(body.edge, (0, HEADER))
        start = write(top, handle, GAP + 4, HEADER // 2 + 3, 22, ARRIVAL) + 14
        write(top, shortened(sheet.title, 20, sheet.width - start - GAP), start, HEADER // 2 + 3, 20, WHITE)
        return bands.extended(bands.encode(top, SIGNATURE), body.data, sheet.height)

    def _body(self, sheet: Sheet, originals: bool) -> Body:
        stamps = self._pictures.stamps({image for tile in sheet.tiles for image in _images(tile)})
        keys = [_key(tile, stamps, originals) for tile in sheet.tiles]
        key = sheet.width, sheet.height, *sheet.headings, *(tile.box for tile in sheet.tiles), *keys
        if body := self._bodies.get(key):
            return body
        drawn, complete = self._drawn(sheet.tiles, keys, stamps, originals)
        image = _untitled(sheet, drawn)
        body = Body(image.crop((0, HEADER, sheet.width, TOP)), bands.below(image, TOP))
        if complete:
            self._bodies.keep(key, body, _bytes_of(body.edge) + len(body.data) + KEY_BYTES * len(keys))
        return body

    def _drawn(
        self, tiles: Sequence[Tile], keys: list[Hashable], stamps: Mapping[int, Hashable], originals: bool
    ) -> tuple[list[Image.Image], bool]:
        """Also whether every picture could be had. If not, the next call tries again."""
        ready = {key: image for key in keys if (image := self._tiles.get(key))}
        wanted = {key: tile for key, tile in zip(keys, tiles, strict=True) if key not in ready}
        if not wanted:
            return [ready[key] for key in keys], True
        ids = list({image for tile in wanted.values() for image in _images(tile) if image in stamps})
        side = max(WIDEST_TILE, *tiles[0].box[2:]) if originals else thumbnails.SIDE
        jpegs = self._pictures.fetch(ids, side)
        videos = self._pictures.videos(tile.image for tile in wanted.values() if not tile.is_cluster)
        drawings = [self._begin(jpegs, videos, originals, tile) for tile in wanted.values()]
        complete = len(jpegs) == len(ids)
        for key, image in zip(wanted, finished(drawings), strict=True):
            ready[key] = image
            if complete:
                self._tiles.keep(key, image, _bytes_of(image) + KEY_BYTES)
        return [ready[key] for key in keys], complete

    def _begin(self, jpegs: dict[int, bytes], videos: dict[int, Video], with_strip: bool, tile: Tile) -> Drawing:
        if tile.is_cluster or not (video := videos.get(tile.image)):
            return Drawing(tile, jpegs)
        if tile.at is not None and (frame := self._pictures.frames(tile.image, [tile.at]).get(tile.at)):
            return Drawing(tile, {tile.image: frame}, Film(video.duration, {}))
        strip = self._pictures.frames(tile.image, video.times) if with_strip else {}
        return Drawing(replace(tile, at=None), jpegs, Film(video.duration, strip))


def _with_header(sheet: Sheet) -> Sheet:
    """A sheet that was laid out for the page has left no room for it."""
    lowered = HEADER - min((tile.box[1] for tile in sheet.tiles), default=HEADER)
    if lowered <= 0:
        return sheet
    tiles = [replace(tile, box=(tile.box[0], tile.box[1] + lowered, *tile.box[2:])) for tile in sheet.tiles]
    return replace(sheet, height=sheet.height + lowered, tiles=tiles)


def _images(tile: Tile) -> tuple[int, ...]:
    return tile.image, *tile.members


def _key(tile: Tile, stamps: Mapping[int, Hashable], originals: bool) -> Hashable:
    """The same wherever the tile stands."""
    return *(vars(tile) | {"box": tile.box[2:]}).values(), originals, *map(stamps.get, _images(tile))


def _untitled(sheet: Sheet, drawn: Sequence[Image.Image]) -> Image.Image:
    image = Image.new("RGB", (sheet.width, sheet.height), BACKGROUND)
    for heading, top in sheet.headings:
        write(image, shortened(heading, 17, sheet.width - 3 * GAP), GAP + 4, top + HEADING // 2 + 5, 17, PALE)
    for tile, pixels in zip(sheet.tiles, drawn, strict=True):
        image.paste(pixels, tile.box[:2])
    return image


def _bytes_of(image: Image.Image) -> int:
    return PIXEL_BYTES * image.width * image.height
