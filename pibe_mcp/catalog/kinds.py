"""Whether an item is a photo, a video or a screenshot."""

from typing import Literal

from pibe_mcp.pictures.screenshots import HANDHELD_SIZES, OTHER_SIZES

Kind = Literal["photo", "video", "screenshot"]


def _size_among(sizes: tuple[tuple[int, int], ...]) -> str:
    return f"min(width, height) << 20 | max(width, height) IN ({', '.join(str(a << 20 | b) for a, b in sizes)})"


_OF_A_SCREEN = f"{_size_among(HANDHELD_SIZES)} OR (format = 'PNG' AND {_size_among(OTHER_SIZES)})"
# Of a row of `images` joined with `metadata`. What names a camera is a photo, whatever it is called.
KIND = (
    "CASE WHEN video IS NOT NULL THEN 'video' "
    f"WHEN camera IS NULL AND (screenshot OR {_OF_A_SCREEN}) THEN 'screenshot' ELSE 'photo' END"
)
