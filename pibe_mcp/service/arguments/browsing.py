"""The arguments of `browse`."""

from collections.abc import Mapping
from typing import Any, Literal

from pydantic import Field

from pibe_mcp import limits
from pibe_mcp.collection.where import Filter
from pibe_mcp.service.arguments import Arguments, Positive, Ref, Refs


class Browse(Arguments):
    cluster: Ref | None = Field(None, description="Default c0, the root")
    subtree: bool = Field(False, description="Its images, nearest the representative first")
    order: Literal["auto", "date", "given"] = Field("auto", description="Its images by date, or in where.tag's order")
    by: Literal["look", "date", "place", "person"] = Field("look", description="Groups; a year has its trips")
    limit: Positive | None = Field(None, description=f"Up to {limits.TILES}")
    page: Positive = 1
    sheet: Ref | None = Field(
        None, description="With point or between: a horizontal step. Alone: the tree pruned to its hits"
    )
    point: list[float] | None = Field(None, min_length=2, max_length=2, description="[x, y] in the sheet's pixels")
    between: Refs | None = Field(None, description="Refs of tiles")
    where: Filter | None = None
    preview: Ref | None = Field(None, description="See the tree as this preview leaves it")
    at: Ref | None = Field(None, description="See the tree after this event")

    @classmethod
    def without_blanks(cls, given: Mapping[str, Any]) -> dict[str, Any]:
        """[0, 0] is a sheet's corner only where a point can be meant."""
        meant = super().without_blanks(given)
        if meant.get("point") in ([0, 0], (0, 0)) and ("sheet" not in meant or "between" in meant):
            del meant["point"]
        return meant
