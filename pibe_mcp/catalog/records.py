"""An image as a use case sees it, and metadata as a row."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from pibe_mcp.catalog.kinds import Kind
from pibe_mcp.pictures.dates import Source
from pibe_mcp.pictures.metadata import Metadata
from pibe_mcp.pictures.sidecars.beside import Companion, Description, Fault
from pibe_mcp.pictures.video import Video

# Of the table `metadata`. Lists are JSON, and NULL when empty. The first release's results end with the rating.
COLUMNS = {
    "taken": "TEXT",
    "utc_offset": "TEXT",
    "camera": "TEXT",
    "latitude": "REAL",
    "longitude": "REAL",
    "keywords": "TEXT",
    "rating": "INTEGER",
    "caption": "TEXT",
    "people": "TEXT",
    "favourite": "INTEGER",
    "hierarchy": "TEXT",
    "dated_by": "TEXT",
    "shot": "TEXT",
    "albums": "TEXT",
    "left_out": "TEXT",
    "companions": "TEXT",
    "faults": "TEXT",
    "screenshot": "INTEGER",
}
# Those that `Metadata` holds.
METADATA = ", ".join(name for name in COLUMNS if name not in ("companions", "faults"))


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
    kind: Kind = "photo"
    video: Video | None = None


def description_row(description: Description) -> tuple[object, ...]:
    """In the order of COLUMNS."""
    known = description.metadata
    return (
        *(known.taken, known.offset, known.camera, known.latitude, known.longitude, _json(known.keywords)),
        *(known.rating, known.caption, _json(known.people), known.favourite, _json(known.hierarchy)),
        *(known.dated_by and known.dated_by.value, known.shot, _json(known.albums), known.left_out),
        *(_json(description.companions), _json(description.faults), known.screenshot),
    )


def description_of(row: Sequence[Any]) -> Description:
    *metadata, companions, faults, screenshot = row
    return Description(metadata_of([*metadata, screenshot]), companions_of(companions), faults_of(faults))


def metadata_of(row: Sequence[Any]) -> Metadata:
    """From the columns of METADATA."""
    taken, offset, camera, latitude, longitude, keywords, rating, *rest = row
    caption, people, favourite, hierarchy, dated_by, shot, albums, left_out, screenshot = rest
    return Metadata(
        *(taken, offset, camera, latitude, longitude, _names(keywords), rating, caption, _names(people)),
        favourite=bool(favourite),
        hierarchy=tuple(map(tuple, _list(hierarchy))) if hierarchy else (),
        dated_by=dated_by and Source(dated_by),
        shot=shot,
        albums=_names(albums),
        left_out=left_out,
        screenshot=bool(screenshot),
    )


def companions_of(stored: str | None) -> tuple[Companion, ...]:
    return tuple(Companion(*each) for each in _list(stored))


def faults_of(stored: str | None) -> tuple[Fault, ...]:
    return tuple(Fault(*each) for each in _list(stored))


def _json(values: Sequence[object]) -> str | None:
    """In ASCII, since a path need not be text."""
    return json.dumps(values) if values else None


@lru_cache(1_024)
def _names(stored: str | None) -> tuple[str, ...]:
    """Many images have the same people, keywords or albums."""
    return _list(stored)


def _list(stored: str | None) -> tuple[Any, ...]:
    return tuple(json.loads(stored)) if stored else ()
