"""A picture that is fitted into a box: measured first, then decoded and scaled by any thread, and pasted last."""

from contextlib import closing, suppress

from PIL import Image

from pibe_mcp.sheets.film import Box


class Fitted:
    def __init__(self, picture: Image.Image, room: Box, crop: float) -> None:
        """`picture` is opened and not yet decoded. To fill the room, it may be `crop` times as large as would fit."""
        x, y, width, height = room
        scales = width / picture.width, height / picture.height
        scale = min(max(scales), min(scales) * crop)
        full = picture.width * scale, picture.height * scale
        picture.draft("RGB", (max(1, int(full[0] * 0.95)), max(1, int(full[1] * 0.95))))
        size = max(1, min(width, round(full[0]))), max(1, min(height, round(full[1])))
        left, upper = (max(0, 1 - size[axis] / full[axis]) * picture.size[axis] / 2 for axis in (0, 1))
        self.box: Box = x + (width - size[0]) // 2, y + (height - size[1]) // 2, *size
        self._picture, self._part = picture, (left, upper, picture.width - left, picture.height - upper)
        self._method = Image.Resampling.BICUBIC if full[0] > picture.width * 1.3 else Image.Resampling.BILINEAR
        self._scaled: Image.Image | None = None

    def scale(self) -> None:
        with suppress(OSError), closing(self._picture):
            self._scaled = self._picture.resize(self.box[2:], self._method, self._part)

    def paste_on(self, image: Image.Image) -> None:
        """A damaged picture leaves its place empty."""
        if self._scaled:
            image.paste(self._scaled, self.box[:2])
