"""CSV that a spreadsheet opens as data, never as formulas."""

import csv
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import TextIO

from pibe_mcp.exchange.manifest import ExportedImage, Original
from pibe_mcp.pictures.names import RAW_NAME

_COLUMNS = ("id", "path", "album", "cluster", "tags", "width", "height", "taken", "camera", "rating", "missing")
# These follow the coordinates, which programs may know by their place.
_LAST_COLUMNS = ("position", "caption", "people", "place", "kind", "raw")
# Spreadsheets skip leading blanks, and East Asian ones take the full-width signs too.
# Text that already looks guarded gets a second apostrophe, so that importing can always take one off.
_FORMULA = re.compile(r"[\t\r\n]|'*[\s\0\ufeff]*[=+\-@＝＋－＠]")


def write_csv(rows: Iterable[Sequence[object]], header: Sequence[str], stream: TextIO) -> None:
    """Open `stream` with newline="", and with errors="surrogateescape" if the cells hold paths."""
    writer = csv.writer(stream)
    writer.writerow(map(_cell, header))
    # Numbers go as they are: a negative one is not a formula.
    writer.writerows([_cell(cell) if isinstance(cell, (str, bool)) else cell for cell in row] for row in rows)


def manifest(items: Iterable[ExportedImage], stream: TextIO, *, coordinates: bool) -> None:
    """A row for each file, or one without a path for an image that has none. Coordinates are added only on request."""

    def row(item: ExportedImage, file: Original | None) -> tuple[object, ...]:
        metadata = item.metadata
        return (
            item.id,
            file.path if file else None,
            _joined(item.albums, "/"),
            item.cluster,
            _joined(item.tags, "; "),
            item.width,
            item.height,
            metadata.taken,
            metadata.camera,
            metadata.rating,
            item.missing,
            file.hash if file else item.content_hash,
            *((metadata.latitude, metadata.longitude) if coordinates else ()),
            item.position,
            item.caption,
            _joined(metadata.people, "; "),
            item.place,
            item.kind,
            bool(file and RAW_NAME.search(file.path)),
        )

    header = (*_COLUMNS, "sha256", *(("latitude", "longitude") if coordinates else ()), *_LAST_COLUMNS)
    write_csv((row(item, file) for item in items for file in (*item.files, *item.raws) or [None]), header, stream)


@lru_cache(4_096)
def _joined(names: tuple[str, ...], separator: str) -> str:
    """A separator or a backslash inside a name gets a backslash before it."""
    return separator.join(re.sub(rf"[\\{separator[0]}]", r"\\\g<0>", name) for name in names)


def _cell(value: str | bool) -> str:
    if isinstance(value, str):
        return f"'{value}" if _FORMULA.match(value) else value
    return "true" if value else "false"
