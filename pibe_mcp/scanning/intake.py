"""Reading new and changed files into the catalog, a durable batch at a time, so that a killed scan resumes."""

import logging
from collections.abc import Iterator
from dataclasses import replace

from pibe_mcp.catalog.files import File
from pibe_mcp.collection.collection import Collection
from pibe_mcp.pictures.pool import Failed, Pool
from pibe_mcp.pictures.walk import Walk
from pibe_mcp.scanning.batching import Batch, Running, batches
from pibe_mcp.scanning.copies import Copies
from pibe_mcp.scanning.identity import Identity, Namesakes
from pibe_mcp.scanning.reading import LIVE_CLIP, Assignment, Reading, Refused, read, recognise

logger = logging.getLogger(__name__)


class Intake:
    def __init__(self, collection: Collection, pool: Pool, found: Walk, paths: list[str]) -> None:
        self._collection, self._catalog, self._pool, self._found = collection, collection.catalog, pool, found
        self.paths = sorted(set(paths))
        self._entries = self._catalog.analyses.entries()
        self._copies = Copies(self._catalog, paths)
        self._parted: list[list[int]] = []

    def link(self) -> Iterator[int]:
        """Files that were only moved, copied or touched are known by their hash, and are not decoded."""
        if not self.paths:
            return
        files, images = self._catalog.files, self._catalog.images
        sizes, due = files.picture_sizes(), set(files.due())
        likely = [path for path in self.paths if self._found.files[path][0] in sizes and path not in due]
        jobs = ((path, self._found.sidecars.of(path)) for path in likely)
        linked = set()
        outcomes = map(self._recognised, likely, self._pool.map(recognise, jobs))
        for batch in batches(zip(likely, outcomes, strict=True)):
            with self._catalog.transaction():
                for path, (content, left_out) in batch:
                    if isinstance(content, str) and (known := images.with_content(content)):
                        image, raw = known
                        current = images.contents([image])[image]
                        # What its export has out of sight is taken only as the last file of an image.
                        unwanted = left_out and files.has_other(image, path)
                        if current.is_known and (raw or current.hash == content) and not unwanted:
                            self._save(self._file(path)._replace(image=image, hash=content, raw=raw))
                            self._catalog.analyses.files_changed([image])
                            linked.add(path)
            yield len(linked)
        self.paths = [path for path in self.paths if path not in linked]

    def read(self, running: Running, *, stand_ins: bool) -> Iterator[int]:
        """Yields how many files are done after each batch."""
        self._entries, analysers = self._catalog.analyses.entries(), tuple(running.values())
        requests = (Assignment(path, self._found.sidecars.of(path), analysers, stand_ins) for path in self.paths)
        done, namesakes = 0, Namesakes(self._found)
        outcomes = map(self._proven, self.paths, self._pool.map(read, requests))
        for results in batches(zip(self.paths, outcomes, strict=True)):
            with Batch(self._collection, running).saving() as batch:
                identity = Identity(self._collection, namesakes, self._copies, batch.thumbnails)
                for path, result in results:
                    if isinstance(result, Reading):
                        self._take(batch, running, path, result, identity.of(path, result))
                    else:
                        self._refuse(path, Refused.of(result))
                self._note_parted()
            yield (done := done + len(results))

    def _note_parted(self) -> None:
        if self._parted:
            state = self._catalog.scan_state
            state.update(parted=state.load().parted + self._parted)
            self._parted = []

    def _recognised(self, path: str, outcome: tuple[str | Refused, bool] | Failed) -> tuple[str | Refused, bool]:
        content, left_out = (Refused.of(outcome), False) if isinstance(outcome, Failed) else outcome
        return self._copies.proven(path, content) if isinstance(content, str) else content, left_out

    def _proven(self, path: str, outcome: Reading | Refused | Failed) -> Reading | Refused | Failed:
        if not isinstance(outcome, Reading):
            return outcome
        if isinstance(content := self._copies.proven(path, outcome.content.hash), Refused):
            return content
        return replace(outcome, content=outcome.content._replace(hash=content))

    def _file(self, path: str) -> File:
        return File(path, *self._found.files[path], self._found.sidecars.stamp(path))

    def _save(self, file: File) -> None:
        old = self._catalog.files.at(file.path)
        if old and old.image and (file.missing or file.image != old.image):
            # What this file said goes with it.
            self._catalog.analyses.files_changed(self._catalog.files.shared_images([file.path]))
        self._catalog.files.save(file)
        self._copies.note_saved(file, old)

    def _refuse(self, path: str, refusal: Refused) -> None:
        """If an image was at this path, it is missing now, and comes back if the file is mended."""
        file = self._file(path)._replace(missing=True, kind=refusal.kind, reason=refusal.reason)
        if old := self._catalog.files.at(path):
            tries = old.tries if (old.size, old.mtime) == (file.size, file.mtime) else 0
            file = file._replace(image=old.image, hash=old.hash, raw=old.raw, tries=tries)
        if refusal.costly:
            logger.warning("A file of %d bytes was not read: %s", file.size, refusal.reason)
        self._save(file.to_be_tried_again(costly=refusal.costly) if refusal.passing else file)

    def _take(self, batch: Batch, running: Running, path: str, reading: Reading, image: int | None) -> None:
        catalog, content = self._catalog, reading.content
        old = catalog.images.contents([image])[image] if image else None
        image = image or catalog.images.add(content.hash)
        before = catalog.files.at(path)
        if old is None and before and before.image and before.hash == content.hash:
            # The file is the same, so the user has added nothing: it was wrongly taken for a part of another image.
            self._parted.append([image, before.image])
        is_new = old is None or not old.is_known
        # A RAW beside a JPEG lends it only what its file says, and the JPEG stays its picture.
        new_content = old is None or is_new or (old.hash != content.hash and (old.raw or not content.raw))
        if new_content:
            catalog.images.set_content(image, content)
            catalog.analyses.make_due([image], [entry.id for entry in self._entries if is_new or not entry.per_file])
            batch.keep_thumbnails(reading)
        for clip in filter(None, map(catalog.files.at, reading.live_clips)):
            if clip.image == image or clip.kind == LIVE_CLIP.kind:
                part = clip._replace(image=None, missing=True, kind=LIVE_CLIP.kind, reason=LIVE_CLIP.reason)
                catalog.files.save(part)
                self._copies.note_saved(part, clip)
        alone = is_new or not catalog.files.has_other(image, path)
        for identity, analyser in running.items():
            result = reading.results[analyser.name]
            if alone if analyser.per_file else new_content:
                batch.store(identity, image, result, from_stand_in=content.stand_in)
            elif analyser.per_file and before and before.image == image:
                # What this file said before is mixed in with what the others say, so all are read again.
                batch.redo(identity, image)
            elif analyser.per_file:
                batch.merge(identity, image, result, leads=new_content)
        catalog.images.add_version(image, content)
        self._save(self._file(path)._replace(image=image, hash=content.hash, raw=content.raw))
