"""The method that the user wants follows the tree when they take back, or bring back, a change of method."""

from pibe_mcp.service import settings
from pibe_mcp.service.collection import Collection


def follow_tree(collection: Collection, space: int) -> None:
    """Otherwise the next scan would switch to the method that was just taken back."""
    recipe = collection.spaces.recipe(space)
    descriptor = "color"
    if recipe.model:
        descriptor = "imported" if collection.spaces.model_name(recipe.model).startswith("imported") else "semantic"
    settings.update(
        collection.catalog,
        descriptor=descriptor,
        preset="paper" if recipe.k else "default",
        distance=recipe.distance,
        model=recipe.model or collection.settings.model,
    )
