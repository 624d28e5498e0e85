"""What the page's timeline asks for."""

from dataclasses import dataclass
from typing import Literal

from pibe_mcp.results.common import Result
from pibe_mcp.results.sheets import OnCanvas, ShownTile


@dataclass(kw_only=True)
class TimelineSection:
    # A month such as 2019-07, a year alone, or empty for the undated.
    period: str
    name: str
    count: int


@dataclass(kw_only=True)
class TimelinePage(OnCanvas, Result):
    kind: Literal["timeline"] = "timeline"
    total: int
    # Of the whole timeline, on its first page.
    sections: list[TimelineSection]


@dataclass(kw_only=True)
class Occasion:
    month: str
    # Any one of its images stands for it.
    image: str
    name: str
    count: int
    is_trip: bool


@dataclass(kw_only=True)
class OccasionsFound(Result):
    kind: Literal["occasions"] = "occasions"
    occasions: list[Occasion]


@dataclass(kw_only=True)
class OccasionOpened(Result):
    kind: Literal["occasion"] = "occasion"
    # As `browse by` gives them. There is none if no image of the occasion passes the filter.
    group: ShownTile | None = None
