"""A video's frames, for a page that can't play it."""

from dataclasses import dataclass
from typing import Literal

from pibe_mcp.results.common import Result


@dataclass(kw_only=True)
class FilmFrame:
    seconds: float
    # In base64.
    jpeg: str


@dataclass(kw_only=True)
class Film(Result):
    kind: Literal["film"] = "film"
    is_video: bool
    frames: list[FilmFrame]
