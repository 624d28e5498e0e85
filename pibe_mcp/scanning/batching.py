"""Results on their way from the workers to disk, a batch at a time."""

import logging
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeVar

import numpy as np

from pibe_mcp.analysers.analyser import Analyser, Filmed, TableAnalyser
from pibe_mcp.arrays import Vectors, as_ids
from pibe_mcp.collection.collection import Collection
from pibe_mcp.pictures.pool import Failed
from pibe_mcp.pictures.thumbnails import key_of
from pibe_mcp.scanning.reading import Reading

T = TypeVar("T")
BATCH_FILES, BATCH_SECONDS = 256, 2.0
Running = Mapping[int, Analyser]
"""The analysers that a scan runs, by their ids in the catalog."""

logger = logging.getLogger(__name__)


def batches(items: Iterable[T]) -> Iterator[list[T]]:
    batch, began = [], time.monotonic()
    for item in items:
        batch.append(item)
        if len(batch) >= BATCH_FILES or time.monotonic() - began > BATCH_SECONDS:
            yield batch
            batch, began = [], time.monotonic()
    if batch:
        yield batch


def _merged(analyser: TableAnalyser, results: list[Any]) -> Any:
    """By halves, since a result grows with each file's sidecars, and an image may have thousands of files."""
    if not (half := len(results) // 2):
        return results[0]
    return analyser.merged(_merged(analyser, results[:half]), _merged(analyser, results[half:]), leads=False)


class Batch:
    def __init__(self, collection: Collection, running: Running) -> None:
        self._collection, self._analyses, self._running = collection, collection.catalog.analyses, running
        self.thumbnails: dict[str, bytes] = {}
        self._vectors: dict[int, dict[int, Vectors]] = defaultdict(dict)
        # By analyser and image: whether the result is final.
        self._stored: dict[int, dict[int, bool]] = defaultdict(dict)
        # What images' other files say.
        self._additions: dict[tuple[TableAnalyser, int], list[Any]] = defaultdict(list)

    @contextmanager
    def saving(self) -> Iterator["Batch"]:
        """Its body is one transaction. Images stay due until a second one, after their vectors are on disk."""
        collection = self._collection
        with collection.catalog.transaction():
            yield self
            for (table, image), results in self._additions.items():
                self._add_to_row(table, image, _merged(table, results), leads=False)
            writes = [
                (collection.spaces.descriptors(model), as_ids(vectors), np.array(list(vectors.values())))
                for model, vectors in self._vectors.items()
            ]
            for file, images, _ in writes:
                file.announce(images)
        collection.pictures.cache.put(self.thumbnails)
        for file, images, vectors in writes:
            file.put(images, vectors)
        with collection.catalog.transaction():
            for file, images, vectors in writes:
                file.seal(images, vectors)
            for analyser, stored in self._stored.items():
                for final in set(stored.values()):
                    some = [image for image, its in stored.items() if its == final]
                    self._analyses.note_results(analyser, self._running[analyser].version, some, final=final)

    def keep_thumbnails(self, reading: Reading) -> None:
        self.thumbnails[reading.content.hash] = reading.thumbnail
        self.thumbnails |= {key_of(reading.content.hash, time): jpeg for time, jpeg in reading.frames.items()}

    def store(self, analyser: int, image: int, result: Any, *, from_stand_in: bool) -> None:
        running = self._running[analyser]
        if isinstance(result, Failed):
            self.fail(analyser, image, result.reason, costly=True)
            return
        if isinstance(running, TableAnalyser):
            self._analyses.save_row(running.name, image, result)
        elif isinstance(result, Filmed):
            self._vectors[analyser][image] = result.vector
            dtype = self._collection.spaces.descriptors(analyser).dtype
            self._analyses.save_frames(analyser, image, {at: each.astype(dtype) for at, each in result.frames.items()})
        else:
            self._vectors[analyser][image] = result
        self._stored[analyser][image] = running.per_file or not from_stand_in

    def merge(self, analyser: int, image: int, result: Any, *, leads: bool) -> None:
        """Add what one more of an image's files says."""
        running = self._running[analyser]
        if not isinstance(running, TableAnalyser) or isinstance(result, Failed):
            return
        if leads:
            self._add_to_row(running, image, result, leads=True)
        else:
            self._additions[running, image].append(result)

    def _add_to_row(self, analyser: TableAnalyser, image: int, result: Any, *, leads: bool) -> None:
        known = self._analyses.row(analyser.name, image)
        self._analyses.save_row(analyser.name, image, analyser.merged(known, result, leads=leads) if known else result)

    def redo(self, analyser: int, image: int) -> None:
        self._stored[analyser].pop(image, None)
        self._analyses.make_due([image], [analyser])

    def fail(self, analyser: int, image: int, reason: str, *, costly: bool) -> None:
        if costly:
            logger.warning("%s failed on i%d: %s", self._running[analyser].name, image, reason)
        self._stored[analyser].pop(image, None)
        self._analyses.note_failure(analyser, image, reason, costly=costly)
