"""Comparisons of original files, which workers make once and a cache then keeps.

A key is a hash of contents' hashes, and a value says how two pictures relate and nothing of what either shows. So there
is nothing here to erase when one is excluded.
"""

import hashlib
import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pibe_mcp.catalog.pictures import Pictures
from pibe_mcp.pictures import fingerprint, thumbnails
from pibe_mcp.pictures.comparing.nearest import nearest_earlier
from pibe_mcp.pictures.comparing.outcome import VERSION, Source, Verdict
from pibe_mcp.pictures.pool import LocalPool
from pibe_mcp.storage import Disposable

SCHEMA = "CREATE TABLE IF NOT EXISTS comparisons (key BLOB PRIMARY KEY, json TEXT NOT NULL) WITHOUT ROWID;"


def _compare(pair: tuple[Source, Source]) -> Verdict | None:
    """Runs in a worker, which alone loads the decoders."""
    from pibe_mcp.pictures.comparing.verdict import compare

    return compare(pair)


def _sketch(source: Source) -> NDArray[np.uint8] | None:
    from pibe_mcp.pictures.comparing.verdict import sketch

    return sketch(source)


def _same_picture(jpegs: list[bytes]) -> bool:
    return fingerprint.same_picture(*(thumbnails.opened(jpeg).convert("RGB") for jpeg in jpegs))


class Comparisons:
    """Threads may share it. Its workers start only if something is not in the cache."""

    def __init__(self, path: Path, pictures: Pictures, *, writable: bool) -> None:
        self._db, self._pictures = Disposable(path, SCHEMA, writable=writable), pictures
        self._pool = LocalPool(background=False)

    def close(self) -> None:
        self._pool.close()
        self._db.close()

    def verdict(self, a: Source, b: Source) -> Verdict | None:
        """None if a file can't be read as it was scanned."""
        if b.content < a.content:
            verdict = self.verdict(b, a)
            return verdict and verdict.reversed()

        def work() -> Verdict | None:
            (verdict,) = self._pool.map(_compare, [(a, b)])
            return verdict if isinstance(verdict, Verdict) else None

        stored = self._cached("verdict", [a, b], work)
        return stored and Verdict(*stored)

    def nearest(self, sources: Sequence[Source], on_each: Callable[[], None]) -> list[list[int] | None]:
        """For each, the places of the few before it that it is most like, or None if it can't be read."""

        def work() -> list[list[int] | None]:
            sketches = []
            for sketch in self._pool.map(_sketch, sources):
                sketches.append(sketch if isinstance(sketch, np.ndarray) else None)
                on_each()
            return nearest_earlier(sketches)

        found: list[list[int] | None] = self._cached("nearest", sources, work, lambda found: None not in found)
        return found

    def is_reframed(self, images: Sequence[int], sources: Sequence[Source]) -> bool:
        """Whether one of two images is the other, cropped or straightened. Their thumbnails are enough for that."""

        def work() -> bool | None:
            jpegs = list(self._pictures.small(images).values())
            return next(self._pool.map(_same_picture, [jpegs])) is True if len(jpegs) == len(images) else None

        return bool(self._cached("reframed", sources, work))

    def _cached(
        self,
        question: str,
        sources: Sequence[Source],
        work: Callable[[], Any],
        is_whole: Callable[[Any], bool] = lambda found: found is not None,
    ) -> Any:
        """An answer that a file was lacking for is not kept, so that it is tried again."""
        key = hashlib.sha256(json.dumps([VERSION, question, *(each.content for each in sources)]).encode()).digest()
        if rows := self._db.read("SELECT json FROM comparisons WHERE key = ?", key):
            return json.loads(rows[0][0])
        if is_whole(found := work()):
            self._db.write(lambda db: db.execute("REPLACE INTO comparisons VALUES (?, ?)", (key, json.dumps(found))))
        return found
