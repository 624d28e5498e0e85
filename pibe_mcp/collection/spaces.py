"""A collection's vectors: each model's, which follow the pictures, and the frozen spaces that trees are built in."""

import json
from dataclasses import asdict, dataclass

import numpy as np

from pibe_mcp.arrays import Ids, Vectors, as_ids, evenly, in_chunks
from pibe_mcp.catalog.analyses import COLOR, Registration
from pibe_mcp.catalog.catalog import Catalog
from pibe_mcp.catalog.documents import Settings
from pibe_mcp.catalog.vectors import VectorFile
from pibe_mcp.descriptors.projection import SAMPLE, Projection
from pibe_mcp.errors import PibeError
from pibe_mcp.tree.clusterers import ward
from pibe_mcp.tree.clusterers.kmeans import KMeans, choose_k
from pibe_mcp.tree.distances import distance_named
from pibe_mcp.tree.space import VectorSpace

CHUNK = 16_384
# The floor under Eq. 2, as a share of the mean variance. Histograms gain from sharp weights; embeddings do not.
COLOR_FLOOR, MODEL_FLOOR = 0.02, 1.0


@dataclass(frozen=True)
class Recipe:
    """`k` is the paper's fan-out, or 0 for the default clusterer. `size` is how many images it was made for."""

    model: int = COLOR
    width: int = 32
    distance: str = "euclidean"
    floor: float = COLOR_FLOOR
    k: int = 0
    size: int = 0
    # The version of the default clusterer. A recipe that was stored without one has the first.
    ward: int = 1
    # Whether it takes provisional vectors. A scan leaves such a space once the true ones are there.
    provisional: bool = False


class Spaces:
    """After `refresh`, looking up what exists already does not touch the catalog."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self.recipes: dict[int, Recipe] = {}
        self.models: dict[int, Registration] = {}
        self._spaces: dict[tuple[int, Recipe], VectorSpace] = {}

    def refresh(self) -> None:
        self.recipes = {space: Recipe(**json.loads(text)) for space, text in self._catalog.recipes().items()}
        self.models = {entry.id: entry for entry in self._catalog.analyses.entries() if entry.width}

    def __call__(self, space: int) -> VectorSpace:
        key = space, (recipe := self.recipe(space))
        if key not in self._spaces:
            clusterer = KMeans(recipe.k) if recipe.k else ward.Ward(recipe.ward)
            distance = distance_named(recipe.distance)
            self._spaces[key] = VectorSpace(
                self.points(space).take, distance, clusterer, recipe.floor, pins=not recipe.k
            )
        return self._spaces[key]

    def recipe(self, space: int) -> Recipe:
        """VectorSpace 0 is the empty tree's."""
        if space and space not in self.recipes:
            self.refresh()
            if space not in self.recipes:
                raise PibeError(
                    f"The catalog lacks vector space {space}.", "`pibe verify` says how to mend it.", "damaged"
                )
        return self.recipes[space] if space else Recipe()

    def model(self, model: int) -> Registration:
        if model not in self.models:
            self.refresh()
        return self.models[model]

    def model_of(self, space: int) -> Registration:
        return self.model(self.recipe(space).model)

    def descriptors(self, model: int) -> VectorFile:
        """Full vectors, as search uses them."""
        stem = f"model-{model}" if model else "color"
        return self._catalog.vector_file(stem, self.model(model).width or 0, color=model == COLOR)

    def points(self, space: int) -> VectorFile:
        recipe = self.recipe(space)
        return self._catalog.vector_file(f"space-{space}", recipe.width, color=recipe.model == COLOR)

    def create(self, model: int, settings: Settings, images: Ids) -> int:
        """A new space, fitted to these images and holding their points."""
        described = np.setdiff1d(images, self._catalog.analyses.lacking(model), assume_unique=True)
        described = described if len(described) else images
        sample = self.descriptors(model).read_once(described[evenly(len(described), SAMPLE)])
        projection = Projection.fit(sample.astype(np.int8)) if model else None
        points = _reduced(sample, projection)
        k = choose_k(points.astype(np.float32), 0) if settings.preset == "paper" else 0
        floor = MODEL_FLOOR if model else COLOR_FLOOR
        provisional = bool(len(self._catalog.analyses.provisional(model)))
        recipe = Recipe(model, points.shape[1], settings.distance, floor, k, len(images), ward.VERSION, provisional)
        space = self.add(recipe, projection)
        self.extend(space, images)
        return space

    def add(self, recipe: Recipe, projection: Projection | None = None, identity: int | None = None) -> int:
        stored = projection.to_bytes() if projection else None
        return self._catalog.add_space(json.dumps(asdict(recipe)), stored, identity)

    def extend(self, space: int, images: Ids) -> None:
        """Give images their points in a space. A point that is there already is never written again.

        An image that has no vector of the model gets the point of a vector of zeros; see `placed_blind`.
        """
        model, points = self.recipe(space).model, self.points(space)
        if len(images := points.unwritten(np.sort(images))):
            projection, lacking = self._projection(space), self.unplaceable(space)
            for chunk in in_chunks(images, CHUNK):
                vectors = self.descriptors(model).read_once(chunk)
                vectors[np.isin(chunk, lacking)] = 0
                points.write(chunk, _reduced(vectors, projection))

    def unplaceable(self, space: int) -> Ids:
        """The images that have no vector that this space takes."""
        recipe, analyses = self.recipe(space), self._catalog.analyses
        return analyses.lacking(recipe.model) if recipe.provisional else analyses.unembedded(recipe.model)

    def with_lost_estimates(self) -> list[int]:
        return self._catalog.scan_state.load().estimates_lost

    def placed_blind(self, space: int) -> Ids:
        """The images that got their points without a vector, and have one now."""
        if not space:
            return as_ids(())
        descriptors = self.descriptors(self.recipe(space).model)
        nothing = _reduced(np.zeros((1, descriptors.width), descriptors.dtype), self._projection(space))[0]
        blind = self.points(space).equal_to(nothing)
        return np.setdiff1d(blind, descriptors.unwritten(blind)) if len(blind) else blind

    def _projection(self, space: int) -> Projection | None:
        stored = self._catalog.projection(space)
        return Projection.from_bytes(stored) if stored else None


def _reduced(vectors: Vectors, projection: Projection | None) -> Vectors:
    return projection.apply(vectors.astype(np.int8, copy=False)) if projection else vectors
