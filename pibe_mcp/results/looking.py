"""The result of `look`."""

from dataclasses import dataclass
from typing import Literal

from pibe_mcp.results.common import Cluster, Result
from pibe_mcp.results.sheets import Shown


@dataclass(kw_only=True)
class ImageDetails:
    ref: str
    paths: list[str]
    guess: str | None
    width: int
    height: int
    format: str
    taken: str | None
    offset: str | None
    camera: str | None
    rating: int | None
    keywords: list[str]
    tags: list[str]
    missing: bool
    cluster: str
    path: list[Cluster]
    has_location: bool
    location: list[float] | None = None


@dataclass(kw_only=True)
class Looked(Shown, Result):
    kind: Literal["look"] = "look"
    details: list[ImageDetails]
