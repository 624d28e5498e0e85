"""What the page's search box offers while a person types."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from pibe_mcp.results.common import Result

Topic: TypeAlias = Literal["date", "place", "person", "album", "tag", "camera", "caption", "file"]


@dataclass(kw_only=True)
class Offer:
    topic: Topic
    label: str
    # What `where` takes for it. For an album, its ref.
    value: str


@dataclass(kw_only=True)
class Offers(Result):
    kind: Literal["offers"] = "offers"
    offers: list[Offer]
