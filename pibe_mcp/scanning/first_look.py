"""The first look at a large library. docs/first-look.md has its steps.

A quick model sees every thumbnail, and the semantic model a sample. The rest get provisional vectors from those.
"""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from pibe_mcp.analysers.analyser import QuickModel
from pibe_mcp.arrays import Floats32, Ids, evenly, in_chunks
from pibe_mcp.catalog.analyses import PROVISIONAL
from pibe_mcp.catalog.vectors import BEING_WRITTEN
from pibe_mcp.collection.collection import Collection
from pibe_mcp.collection.meaning import unit
from pibe_mcp.descriptors.projection import SAMPLE, Projection, quantize
from pibe_mcp.pictures.pool import Failed, Pool
from pibe_mcp.scanning.analysing import Analysis, on_thumbnails
from pibe_mcp.scanning.batching import Batch, batches

# The first sample is this share of the library, up to a size that two cores embed in a minute or two.
SAMPLE_SHARE, LARGEST_SAMPLE = 1 / 20, 1_024
MOST_EXAMPLES, CHUNK = 8_192, 4_096
# If a larger share of the images could not be embedded, the provisional tree is better than one that lacks them.
MOST_UNEMBEDDED = 0.05


def glance(collection: Collection, pool: Pool, model: int, quick: QuickModel, images: Ids) -> Iterator[int]:
    """Run the quick model. Yields how many images are done. One that it can't see just waits for its true vector."""
    done = 0
    for results in batches(on_thumbnails(collection, pool, ((image, (quick,)) for image in images.tolist()))):
        with Batch(collection, {model: quick}).saving() as batch:
            for image, found in results:
                if quick.name in found and not isinstance(found[quick.name], Failed):
                    batch.store(model, image, found[quick.name], from_stand_in=False)
        yield (done := done + len(results))


class Estimates:
    """The provisional vectors of a semantic `model`, made from those of a `quick` one."""

    def __init__(self, collection: Collection, quick: int, model: int) -> None:
        self._catalog, self._analyses, self._model = collection.catalog, collection.catalog.analyses, model
        self._quick, self._vectors = collection.spaces.descriptors(quick), collection.spaces.descriptors(model)
        unseen = np.union1d(self._analyses.lacking(quick), collection.guard.sight.images)
        self._images = np.setdiff1d(collection.catalog.images.all(), unseen)
        self._sample_size = min(round(SAMPLE_SHARE * len(self._images)) + 1, LARGEST_SAMPLE)

    def are_owed(self) -> bool:
        """Whether some images could have one, and have no vector at all."""
        return bool(len(np.intersect1d(self._due(), self._analyses.lacking(self._model))))

    def first_sample(self) -> list[int]:
        """It is the same after a kill. Once there are provisional vectors, it has been taken."""
        # Imported here, since SciPy is slow to load and most scans take no first look.
        from pibe_mcp.learning import carrying

        if len(self._analyses.provisional(self._model)):
            return []
        images = carrying.candidates(self._images, self._sample_size)
        return list(images[carrying.spanning(self._points(images), self._sample_size)].tolist())

    def renew(self) -> None:
        """Estimate every vector that is due, from the true ones that there are now."""
        from pibe_mcp.learning.carrying import Carrier

        if not (count := len(examples := self._examples())):
            return
        examples = examples[evenly(count, MOST_EXAMPLES)]
        carry = Carrier(self._points(examples), unit(self._vectors.read_once(examples)))
        for chunk in in_chunks(self._due(), CHUNK):
            vectors = quantize(carry(self._points(chunk)))
            self._vectors.announce(chunk)
            self._vectors.put(chunk, vectors)
            with self._catalog.transaction():
                self._vectors.seal(chunk, vectors)
                self._analyses.note_results(self._model, PROVISIONAL, chunk, final=False)
        self._catalog.scan_state.update(estimated_from=count)

    def improving(self, analysis: Analysis) -> Iterator[int]:
        """Embed images from all over the library, and renew the rest each time that the examples have doubled."""
        fitted_on = self._sample_size
        while True:
            fitted_on = max(fitted_on, self._catalog.scan_state.load().estimated_from)
            if fitted_on >= min(MOST_EXAMPLES, len(self._images) / 2):
                return
            waiting, more = self._analyses.provisional(self._model), 2 * fitted_on - len(self._examples())
            yield from analysis.run(waiting[evenly(len(waiting), max(more, 0))].tolist())
            self.renew()
            fitted_on *= 2

    def _due(self) -> Ids:
        return np.intersect1d(self._images, self._analyses.untried(self._model))

    def _examples(self) -> Ids:
        return np.setdiff1d(self._images, self._analyses.unembedded(self._model), assume_unique=True)

    @cached_property
    def _projection(self) -> Projection:
        return Projection.fit(self._quick.read_once(self._images[evenly(len(self._images), SAMPLE)]).astype(np.int8))

    def _points(self, images: Ids) -> Floats32:
        """As in a tree, where pose and light count for less than the subject."""
        return unit(self._projection.apply(self._quick.read_once(images).astype(np.int8, copy=False)))


def is_nearly_embedded(collection: Collection, model: int) -> bool:
    unembedded = np.setdiff1d(collection.catalog.analyses.unembedded(model), collection.guard.sight.images)
    return len(unembedded) <= MOST_UNEMBEDDED * collection.catalog.images.count()


def withdraw_estimates(collection: Collection, model: int) -> None:
    """When the model has been through all that it can: the few that it failed on, and the hidden, have no vector."""
    catalog, file = collection.catalog, collection.spaces.descriptors(model)
    if len(images := catalog.analyses.provisional(model)) and is_nearly_embedded(collection, model):
        with catalog.transaction():
            catalog.analyses.drop_provisional(model)
            file.mark(images, BEING_WRITTEN)
        file.clear(images)
