"""What decoding a file gives: a picture, or the reason why not."""

from dataclasses import dataclass, field

from PIL import Image

from pibe_mcp.pictures.metadata import Metadata
from pibe_mcp.pictures.video import Video

CUT_OFF = "the file is cut off"
NO_MEMORY = "there is not enough memory to decode it"


@dataclass(frozen=True, slots=True)
class Decoded:
    """`image` is reduced, upright, opaque sRGB with no metadata. `width` and `height` are the full displayed size."""

    image: Image.Image
    width: int
    height: int
    format: str
    metadata: Metadata
    stand_in: bool = False
    video: Video | None = None
    # A video's, by their times. `image` is one of them.
    frames: dict[int, Image.Image] = field(default_factory=dict)


class Unreadable(Exception):
    """A file that gives no picture. The reason is a short phrase with no path in it."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason


def damaged(format: str) -> Unreadable:
    return Unreadable(f"the {format} data is damaged or of an unsupported kind")


class NotAPicture(Unreadable):
    """A file that never claimed to be a picture, so it is counted rather than listed."""

    def __init__(self, reason: str = "the file is not a picture") -> None:
        super().__init__(reason)
