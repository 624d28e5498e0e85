"""Running the analysers that are due on known images: after a preview stood in, a new version, a failure or a kill."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice, starmap, tee
from typing import NamedTuple

from pibe_mcp.analysers.analyser import Analyser
from pibe_mcp.catalog.files import File
from pibe_mcp.collection.collection import Collection
from pibe_mcp.pictures.pool import Failed, Pool
from pibe_mcp.pictures.walk import Walk
from pibe_mcp.scanning.attention import Attention
from pibe_mcp.scanning.batching import Batch, Running, batches
from pibe_mcp.scanning.identity import at_one_time
from pibe_mcp.scanning.reading import Analysed, Assignment, Reading, Refused, Results, read_again, read_thumbnail

AWAY = "its file is away"


class Attempt(NamedTuple):
    file: File
    outcome: Analysed | Refused


class Analysis:
    def __init__(self, collection: Collection, pool: Pool, found: Walk, running: Running) -> None:
        self._collection, self._catalog, self._pool = collection, collection.catalog, pool
        self._found, self._running = found, running
        # By image and analyser: whether there is a result already.
        self.due: dict[int, dict[int, bool]] = defaultdict(dict)
        for analyser in running:
            for image, has_result in self._catalog.analyses.due(analyser):
                if image not in collection.guard.hidden.images:
                    self.due[image][analyser] = has_result
        # Those that have not been sent to a worker yet, and how many are done.
        self.left, self.done = set(self.due), 0
        self._attention = Attention(collection.trail)
        self.replaced_previews = False
        # Whether a RAW was made due, to see if it is the picture of the JPEG that it is joined to.
        self.doubted_pairs = False

    def run(self, images: list[int] | None = None, *, attentive: bool = True) -> Iterator[int]:
        """Of these images, or of all, those that are left. Yields `done` after each batch.

        If `attentive`, others go ahead of them as the user comes to look at those.
        """
        order = sorted(self.left) if images is None else images
        away = []
        for results in batches(self._attempts(self._attention.ahead_of(order) if attentive else order)):
            with Batch(self._collection, self._running).saving() as batch:
                for image, attempts in results:
                    if not (attempts and self._store(batch, image, attempts)):
                        away.append(image)
            self.done += len(results)
            yield self.done
        yield from self._from_thumbnails(away)

    def _attempts(self, images: Iterable[int]) -> Iterator[tuple[int, list[Attempt]]]:
        """The pool reads ahead, so the requests are gone through twice: as they are sent, and as they are answered."""
        sent, answered = tee((image, list(self._requests(image))) for image in self._once(images))
        outcomes = self._pool.map(read_again, (request for _, requests in sent for request in requests))
        for image, requests in answered:
            files = [request.known for request in requests if request.known]
            yield (
                image,
                [
                    Attempt(file, outcome if isinstance(outcome, Analysed) else Refused.of(outcome))
                    for file, outcome in zip(files, islice(outcomes, len(files)), strict=True)
                ],
            )

    def _once(self, images: Iterable[int]) -> Iterator[int]:
        for image in images:
            if image in self.left:
                self.left.remove(image)
                yield image

    def _requests(self, image: int) -> Iterator[Assignment]:
        """The best file is read for all that are due. Any other is read only for what draws on every file."""
        analysers = tuple(self._running[analyser] for analyser in self.due[image])
        for file in self._catalog.files.of([image]):
            if analysers and file.path in self._found.files and not file.missing:
                yield Assignment(file.path, self._found.sidecars.of(file.path), analysers, known=file)
                analysers = tuple(analyser for analyser in analysers if analyser.per_file)

    def _store(self, batch: Batch, image: int, attempts: list[Attempt]) -> bool:
        """False if the image's best file is out of reach."""
        file, first = attempts[0]
        if isinstance(first, Refused):
            if first.costly:
                for analyser in self.due[image]:
                    batch.fail(analyser, image, first.reason, costly=True)
            elif not first.passing:
                self._catalog.files.save(file._replace(missing=True, kind="unreadable", reason=first.reason))
            return first.costly
        if isinstance(first, Reading):
            content = self._catalog.images.contents([image])[image]
            if content.stand_in and first.content.hash == content.hash:
                self._catalog.images.set_content(image, first.content)
                batch.keep_thumbnails(first)
                self.replaced_previews = True
        others = [(other, outcome) for other, outcome in attempts[1:] if isinstance(outcome, Analysed)]
        if first.shot and not file.raw:
            self._check_pairs(image, first.shot, others)
        for analyser in self.due[image]:
            name = self._running[analyser].name
            batch.store(analyser, image, first.results[name], from_stand_in=False)
            for _, outcome in others:
                if name in outcome.results:
                    batch.merge(analyser, image, outcome.results[name], leads=False)
        return True

    def _check_pairs(self, image: int, shot: str, others: list[tuple[File, Analysed]]) -> None:
        """The first release, which noted no file's own time, let a sidecar's date join a RAW to any namesake."""
        raws = [file for file, outcome in others if file.raw and outcome.shot and not at_one_time(shot, outcome.shot)]
        if raws and not self._catalog.details.shot(image):
            for file in raws:
                self._catalog.files.save(file._replace(due=0))
            self.doubted_pairs = True

    def _from_thumbnails(self, images: list[int]) -> Iterator[int]:
        """Such a result stands in until the file is back. Without a thumbnail either, the next scan tries again."""

        def lacking(image: int) -> list[int]:
            return [analyser for analyser, has_result in self.due[image].items() if not has_result]

        jobs = (
            (image, tuple(self._running[analyser] for analyser in lacking(image))) for image in images if lacking(image)
        )
        for results in batches(on_thumbnails(self._collection, self._pool, jobs)):
            with Batch(self._collection, self._running).saving() as batch:
                for image, found in results:
                    for analyser in lacking(image):
                        if self._running[analyser].name in found:
                            batch.store(analyser, image, found[self._running[analyser].name], from_stand_in=True)
                        else:
                            batch.fail(analyser, image, AWAY, costly=False)
            yield self.done


def on_thumbnails(
    collection: Collection, pool: Pool, jobs: Iterable[tuple[int, tuple[Analyser, ...]]]
) -> Iterator[tuple[int, Results]]:
    """For each image, the results of those of its analysers that read pixels. It has none without a thumbnail."""

    def request(image: int, analysers: tuple[Analyser, ...]) -> tuple[bytes, tuple[Analyser, ...]]:
        (content,) = collection.catalog.images.hashes([image])
        jpeg = collection.pictures.cache.get([content]).get(content, b"")
        return jpeg, tuple(analyser for analyser in analysers if not analyser.per_file)

    sent, answered = tee(jobs)
    for (image, _), found in zip(answered, pool.map(read_thumbnail, starmap(request, sent)), strict=True):
        yield image, {} if isinstance(found, Failed) else found
