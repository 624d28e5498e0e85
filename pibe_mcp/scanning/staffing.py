"""Which analysers a scan runs, and getting them ready."""

from pathlib import Path

from pibe_mcp.analysers import registry
from pibe_mcp.analysers.analyser import Analyser
from pibe_mcp.catalog.analyses import COLOR
from pibe_mcp.catalog.documents import Settings
from pibe_mcp.collection.collection import Collection
from pibe_mcp.errors import PibeError
from pibe_mcp.progress import Progress
from pibe_mcp.scanning.batching import Running


class Staff:
    def __init__(self, collection: Collection, progress: Progress) -> None:
        self._collection, self._progress = collection, progress
        self._prepared: dict[str, bool] = {}
        # Why an analyser could not be got ready.
        self.problem: str | None = None

    def serving(self, model: int) -> list[Analyser]:
        """What a new picture needs to enter a tree on this model."""
        return [*registry.always_run(), *filter(None, [self._collection.meaning.semantic(model)])]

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
        if analyser.name not in self._prepared:
            folder = self._collection.settings.model_folder
            try:
                analyser.prepare(Path(folder) if folder else None, self._progress)
                self._prepared[analyser.name] = True
            except PibeError as error:
                self._prepared[analyser.name] = False
                what = "The semantic model" if analyser is registry.semantic() else f"The analyser {analyser.name}"
                self.problem = f"{what} is not available, so pictures wait for it. {error}"
        return self._prepared[analyser.name]
