"""The result of `search`."""

from dataclasses import dataclass
from typing import Literal

from pibe_mcp.results.common import Cluster, Result
from pibe_mcp.results.sheets import OnCanvas


@dataclass(kw_only=True)
class ClusterOfHits(Cluster):
    hits: int


@dataclass(kw_only=True)
class Coverage:
    embedded: int
    images: int


@dataclass(kw_only=True)
class Searched(OnCanvas, Result):
    kind: Literal["search"] = "search"
    order: Literal["best", "spread", "outliers"]
    # 0 if nothing fits, and None if it is unclear where the subject ends.
    cut: int | None
    # How many images were searched, and how many of them the sheet's ranking holds.
    ranked: int
    ranks: int
    varied: bool
    # How many of the first ranks count as hits, the clusters that they fill, and those that the cut runs through.
    hits: int
    clusters: list[ClusterOfHits]
    partly_filled: list[ClusterOfHits]
    by_colour: bool
    # Only if some images have no vector yet, and were not searched.
    coverage: Coverage | None = None
    # Only for an earlier ranking that was made from provisional vectors.
    outdated: bool | None = None
