"""Thumbnails: small JPEGs without metadata, cached by content hash."""

import io
import json
from collections.abc import Iterable, Mapping
from pathlib import Path

from PIL import Image

from pibe_mcp.storage import AMONG, Disposable

SIDE = 320
MOST_BYTES = 15_000
SCHEMA = "CREATE TABLE IF NOT EXISTS thumbnails (hash TEXT UNIQUE NOT NULL, jpeg BLOB NOT NULL);"


def shrink(image: Image.Image, side: int) -> Image.Image:
    scale = side / max(image.size)
    size = max(1, round(image.width * scale)), max(1, round(image.height * scale))
    return image.resize(size, Image.Resampling.HAMMING) if scale < 1 else image


def encode(image: Image.Image, quality: int, comment: bytes = b"") -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", quality=quality, comment=comment)
    return buffer.getvalue()


def encode_thumbnail(image: Image.Image) -> bytes:
    """A busy picture gives up quality to keep the disk budget."""
    for quality in (75, 58, 40, 20):
        if len(jpeg := encode(image, quality)) <= MOST_BYTES:
            break
    return jpeg


def opened(jpeg: bytes) -> Image.Image:
    return Image.open(io.BytesIO(jpeg), formats=["JPEG"])


def key_of(content: str, time: int | None) -> str:
    """In the cache: of a content's picture, or of a video's frame at a time."""
    return content if time is None else f"{content}@{time}"


class Thumbnails:
    def __init__(self, path: Path, *, writable: bool) -> None:
        self._db = Disposable(path, SCHEMA, writable=writable)

    def get(self, hashes: Iterable[str]) -> dict[str, bytes]:
        query = f"SELECT hash, jpeg FROM thumbnails WHERE hash {AMONG}"
        return dict(self._db.read(query, json.dumps(list(hashes))))

    def put(self, jpegs: Mapping[str, bytes]) -> None:
        if jpegs:
            self._db.write(lambda db: db.executemany("REPLACE INTO thumbnails VALUES (?, ?)", jpegs.items()))

    def erase(self, hashes: Iterable[str]) -> None:
        """With their frames, whose keys sort before the hash followed by an A."""
        query = "DELETE FROM thumbnails WHERE hash >= ?1 AND hash < ?1 || 'A'"
        self._db.write(lambda db: db.executemany(query, [(content,) for content in hashes]))

    def close(self) -> None:
        self._db.close()
