"""Which analysers a scan runs, and getting them ready."""

import logging
from pathlib import Path

from pibe_mcp.analysers import registry
from pibe_mcp.analysers.analyser import Analyser, QuickModel
from pibe_mcp.catalog.analyses import COLOR
from pibe_mcp.catalog.documents import Settings
from pibe_mcp.collection.collection import Collection
from pibe_mcp.errors import PibeError
from pibe_mcp.progress import Progress
from pibe_mcp.scanning.batching import Running

logger = logging.getLogger(__name__)


class Staff:
    def __init__(self, collection: Collection, progress: Progress) -> None:
        self._collection, self._progress = collection, progress
        # By analyser: why it could not be got ready, or None if it could.
        self._obstacles: dict[str, PibeError | None] = {}
        self.problem: str | None = None

    def serving(self, model: int) -> list[Analyser]:
        """What a new picture needs to enter a tree on this model."""
        own = self._collection.meaning.analyser(model) if model != COLOR else None
        return [*registry.always_run(), own] if own else registry.always_run()

    def quick(self, model: int, arriving: int = 0) -> QuickModel | None:
        """The quick model, if a tree on `model` calls for a first look, with so many files yet to be read."""
        collection, catalog, quick = self._collection, self._collection.catalog, registry.semantic().quick
        if collection.settings.descriptor != "semantic" or quick is None:
            return None
        # An earlier semantic model serves better meanwhile.
        if collection.meaning.semantic(model) not in (None, registry.semantic()):
            return None
        images, coming = catalog.images.count(), collection.meaning.coming_model()
        waiting = len(catalog.analyses.lacking(coming)) if coming else images
        # Most of a library, and not an addition to one.
        if waiting + arriving < max(quick.worth_from, (images + arriving) // 2 + 1):
            return None
        if self._obstacle(quick):
            logger.warning("The quick model is not available, so there is no first look")
            return None
        return quick

    def ready(self, analysers: list[Analyser]) -> Running:
        """Those that can run. Each is entered in the catalog, where a new one or a new version makes images due."""
        running = {registry.install(self._collection.catalog, each): each for each in analysers if self._prepare(each)}
        self._collection.spaces.refresh()
        return running

    def due(self, model: int, settings: Settings) -> tuple[int | None, Running]:
        """The model that the user wants, unless it is out of reach, and the analysers that have work to do."""
        catalog, analysers = self._collection.catalog, self.serving(model)
        if not catalog.images.count():
            return None, {}
        if settings.descriptor == "semantic":
            analysers.append(registry.semantic())
        # Getting a model ready checks its files, which is too slow for a scan that has nothing to do.
        running = self.ready([analyser for analyser in analysers if self._has_work(analyser)])
        if settings.descriptor != "semantic":
            return settings.imported if settings.descriptor == "imported" else COLOR, running
        return self._collection.meaning.coming_model(), running

    def _has_work(self, analyser: Analyser) -> bool:
        analyses = self._collection.catalog.analyses
        entry = analyses.named(analyser.name)
        return not (
            entry and entry.version == analyser.version and analyser.is_ready() and not analyses.any_due(entry.id)
        )

    def _prepare(self, analyser: Analyser) -> bool:
        error = self._obstacle(analyser)
        # The semantic model follows a quick one in the same scan, so nothing waits for that.
        if error and not isinstance(analyser, QuickModel):
            what = "The semantic model" if analyser is registry.semantic() else f"The analyser {analyser.name}"
            self.problem = f"{what} is not available, so pictures wait for it. {error}"
        return not error

    def _obstacle(self, analyser: Analyser) -> PibeError | None:
        """Gets an analyser ready, or tries to, once."""
        if analyser.name not in self._obstacles:
            folder = self._collection.settings.model_folder
            try:
                analyser.prepare(Path(folder) if folder else None, self._progress)
                self._obstacles[analyser.name] = None
            except PibeError as error:
                self._obstacles[analyser.name] = error
        return self._obstacles[analyser.name]
