"""The arguments of `search`."""

from typing import Literal

from pydantic import Field

from pibe_mcp import limits
from pibe_mcp.collection.where import Filter
from pibe_mcp.service.arguments import Arguments, Positive, Ref, Refs


class Search(Arguments):
    text: Ref | None = None
    without: Ref | None = Field(None, description="Unwanted, in words")
    varied: bool = Field(False, description="The best that don't look alike")
    like: Refs = Field(
        [], description="Examples: refs, or paths of scanned files. An album finds what else belongs in it"
    )
    unlike: Refs = Field([], description="Wrong results, to learn from")
    exclude: Refs = Field([], description="Leave out, e.g. sheets already seen")
    within: Ref | None = Field(None, description="A cluster")
    where: Filter | None = None
    order: Literal["best", "spread", "outliers", "misfiled", "unsure"] = Field(
        "best", description="spread covers `within`; outliers: its misfits; misfiled, unsure: each with a better album"
    )
    limit: Positive = Field(48, description=f"Up to {limits.TILES}")
    start: Positive = Field(1, description="First rank to show")
    skim: bool = Field(False, description="Sample the whole ranking, to find where a large subject ends")
    sheet: Ref | None = Field(None, description="Show another stretch of this search's ranking")
