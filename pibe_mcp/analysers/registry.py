"""Which analysers there are, and their entries in a catalog."""

import pkgutil
from functools import cache
from importlib import import_module

from pibe_mcp import analysers
from pibe_mcp.analysers.analyser import Analyser, Model, QuickModel, TableAnalyser
from pibe_mcp.analysers.semantic import SemanticModel
from pibe_mcp.catalog.analyses import COLOR, Registration
from pibe_mcp.catalog.catalog import Catalog

REGISTERED: dict[str, Analyser] = {}


def register(analyser: Analyser) -> None:
    REGISTERED[analyser.name] = analyser


@cache
def _import_all() -> None:
    for module in pkgutil.iter_modules(analysers.__path__):
        import_module(f"{analysers.__name__}.{module.name}")


def known() -> dict[str, Analyser]:
    _import_all()
    return REGISTERED


def semantic() -> SemanticModel:
    return max((each for each in known().values() if isinstance(each, SemanticModel)), key=lambda each: each.rank)


def always_run() -> list[Analyser]:
    """Semantic and quick models are costly, and run only for a collection that uses them."""
    return [analyser for analyser in known().values() if not isinstance(analyser, (SemanticModel, QuickModel))]


def install(catalog: Catalog, analyser: Analyser) -> int:
    """The analyser's id in a catalog. If it is new there, or has a new version, its images become due."""
    if entry := catalog.analyses.named(analyser.name):
        if entry.version != analyser.version:
            with catalog.transaction():
                catalog.analyses.set_version(entry.id, analyser.version)
                if isinstance(analyser, TableAnalyser):
                    catalog.analyses.fit_table(analyser.name, analyser.columns, analyser.indexed)
        return entry.id
    # The catalog picks the id, but colour is model 0 everywhere.
    entry = Registration(COLOR if analyser.name == "color" else -1, analyser.name, analyser.version)
    if isinstance(analyser, TableAnalyser):
        with catalog.transaction():
            catalog.analyses.fit_table(analyser.name, analyser.columns, analyser.indexed)
            return catalog.analyses.register(entry._replace(results=analyser.name, per_file=analyser.per_file))
    assert isinstance(analyser, Model)
    return catalog.analyses.register(entry._replace(width=analyser.width))
