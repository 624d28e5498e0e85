"""An image as a use case sees it, and metadata as a row."""

import json
from dataclasses import dataclass, field
from typing import Any

from pibe_mcp.pictures.metadata import Metadata

METADATA = "taken, utc_offset, camera, latitude, longitude, keywords, rating"


@dataclass
class Record:
    id: int
    hash: str
    width: int
    height: int
    format: str
    missing: bool
    metadata: Metadata
    # Where it is now, a JPEG before its RAW; for a missing image, where it was last.
    paths: list[str] = field(default_factory=list)
    raws: list[str] = field(default_factory=list)
    size: int = 0


def metadata_row(metadata: Metadata) -> tuple[object, ...]:
    """In the order of METADATA."""
    keywords = json.dumps(metadata.keywords, ensure_ascii=False) if metadata.keywords else None
    place = metadata.latitude, metadata.longitude
    return metadata.taken, metadata.offset, metadata.camera, *place, keywords, metadata.rating


def metadata_of(row: tuple[Any, ...]) -> Metadata:
    taken, offset, camera, latitude, longitude, keywords, rating = row
    keywords = tuple(json.loads(keywords)) if keywords else ()
    return Metadata(taken, offset, camera, latitude, longitude, keywords, rating)
