"""Drawing one tile: a strip with its ref, and under it the picture, or a cluster's representative and members."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import pairwise

from PIL import Image, ImageDraw

from pibe_mcp.cores import side_by_side
from pibe_mcp.pictures.thumbnails import opened
from pibe_mcp.sheets.film import Box, Film, draw_label
from pibe_mcp.sheets.fitted import Fitted
from pibe_mcp.sheets.layout import STRIP
from pibe_mcp.sheets.lettering import Color, shortened, width_of, write
from pibe_mcp.sheets.sheet import Tile

BACKGROUND, PANEL, STRIP_COLOR, ALBUM = (15, 17, 21), (22, 25, 31), (52, 58, 72), (24, 84, 160)
WHITE, PALE, DIM = (255, 255, 255), (200, 207, 219), (140, 148, 163)
MARKS: dict[str, Color] = {"moved": (176, 96, 0), "new": (18, 122, 72), "out": (150, 40, 48), "best": (18, 122, 72)}
ARRIVAL = (255, 168, 38)
MEMBERS = 3
# A group's name ends with its date, so it is set smaller, down to this size, before it is cut.
SMALLEST = 13
# How far a cluster's pictures may be cropped to fill their places. An image's own tile is never cropped.
CROP, MEMBER_CROP = 1.5, 2.6


class Drawing:
    """A tile that has its frame and its words, and waits for its pictures."""

    def __init__(self, tile: Tile, jpegs: Mapping[int, bytes], film: Film | None = None) -> None:
        _, _, width, height = tile.box
        color = MARKS.get(tile.mark, ALBUM if tile.name and not tile.is_group else STRIP_COLOR)
        self.image = image = Image.new("RGB", (width, height), color)
        self.pictures: list[Fitted] = []
        self._overlays: list[Callable[[], object]] = []
        top = _strip(image, tile)
        # One frame around the label and the pictures shows that they belong to one tile.
        frame = 4 if tile.is_cluster else 2
        area = frame, top, width - 2 * frame, height - top - frame
        image.paste(PANEL, (frame, top, width - frame, height - frame))
        shown, *members = (_opened(jpegs.get(member)) for member in (tile.image, *tile.members))
        main, *places = _places(area, shown.width / shown.height if shown else 1) if members else [area]
        if film and shown:
            self._video(shown, main, film, tile.at)
        else:
            self._place(shown, main, CROP if tile.is_cluster else 1)
        for number, (member, place) in enumerate(zip(members, places, strict=False)):
            self._place(member, place, MEMBER_CROP)
            if number < tile.arrivals:
                self._overlays.append(partial(_outline, image, place))
        if shown is None:
            words = "no picture" if tile.image else "empty"
            x = (width - width_of(words, 16)) / 2
            self._overlays.append(partial(write, image, words, x, (top + height) // 2, 16, DIM))

    def finish(self) -> Image.Image:
        for picture in self.pictures:
            picture.paste_on(self.image)
        for overlay in self._overlays:
            overlay()
        return self.image

    def _video(self, picture: Image.Image, area: Box, film: Film, at: int | None) -> None:
        main, places = film.places(area, picture.width / picture.height)
        box = self._place(picture, main, 1)
        self._overlays.append(partial(draw_label, self.image, box, film.label(at), playable=True))
        for time, place in places.items():
            box = self._place(_opened(film.frames[time]), place, 1)
            self._overlays.append(partial(draw_label, self.image, box, film.time(time)))

    def _place(self, picture: Image.Image | None, box: Box, crop: float) -> Box:
        """Returns where the picture will go."""
        if picture is None or min(box[2:]) < 1:
            return box
        self.pictures.append(fitted := Fitted(picture, box, crop))
        return fitted.box


def finished(drawings: Sequence[Drawing]) -> list[Image.Image]:
    """Only decoding and scaling go side by side.

    Pillow gives up the interpreter's lock at every small step, and threads that drew whole tiles would spend more time
    on handing it over than they saved.
    """
    side_by_side(Fitted.scale, [picture for drawing in drawings for picture in drawing.pictures])
    return [drawing.finish() for drawing in drawings]


def _outline(image: Image.Image, box: Box) -> None:
    x, y, width, height = box
    ImageDraw.Draw(image).rectangle((x, y, x + width - 1, y + height - 1), outline=ARRIVAL, width=3)


def _places(area: Box, aspect: float) -> list[Box]:
    """The representative's box, then the members': beside a tall picture, under a wide one."""
    x, y, width, height = area
    if aspect > width / height * 1.15 and height > 0.65 * width:
        return [(x + v, y + u, down, across) for u, v, across, down in _beside(height, width, 1 / aspect)]
    return [(x + u, y + v, across, down) for u, v, across, down in _beside(width, height, aspect)]


def _beside(width: int, height: int, aspect: float) -> list[Box]:
    side = round(min(max(width - height * aspect, min(height / MEMBERS, width * 0.28)), width * 0.36))
    edges = [(height + 2) * step // MEMBERS for step in range(MEMBERS + 1)]
    return [(0, 0, width - side - 2, height), *((width - side, a, side, b - a - 2) for a, b in pairwise(edges))]


def _opened(jpeg: bytes | None) -> Image.Image | None:
    try:
        return opened(jpeg) if jpeg else None
    except OSError:
        return None


def _strip(image: Image.Image, tile: Tile) -> int:
    """Returns its height. A name that does not fit beside the ref gets a second line."""
    width = image.width
    size = 22 if width >= 240 else 19 if width >= 130 else 16
    line, small = STRIP + size - 20, size - 3
    if tile.to:
        return _suggestion_strip(image, tile, size, line)
    name = tile.name or tile.album or (f"{tile.guess}?" if tile.guess else "")
    right = tile.note or (f"{tile.count:,}" if tile.is_cluster else "")
    start = 6 + width_of(tile.ref, size) + 9
    if (fitting := shortened(right, small, width - start)) != right:
        # A number that is cut short reads as another. The legend has it whole.
        right = "" if right.lstrip("#").replace(",", "").isdigit() else fitting
    end = width - 6 - width_of(right, small)
    wraps = bool(name) and width_of(name, small) > end - 9 - start
    top = line + (small + 4) * wraps
    write(image, tile.ref, 6, line // 2, size, WHITE)
    write(image, right, end, line // 2, small, PALE)
    while tile.is_group and small > SMALLEST and width_of(name, small) > width - 12:
        small -= 1
    x, middle = (6, line + small // 2 - 1) if wraps else (start, line // 2 + 1)
    write(image, shortened(name, small, width - 12), x, middle, small, WHITE if tile.name else PALE)
    return top


def _suggestion_strip(image: Image.Image, tile: Tile, size: int, line: int) -> int:
    """The album that it is in stands beside the ref, and the suggested one below."""
    small, start = size - 3, 6 + width_of(tile.ref, size) + 9
    write(image, tile.ref, 6, line // 2, size, WHITE)
    write(image, shortened(tile.name or "", small, image.width - 6 - start), start, line // 2 + 1, small, PALE)
    write(image, shortened(f"→ {tile.to_name}", small, image.width - 12), 6, line + small // 2 - 1, small, WHITE)
    return line + small + 4
