"""What the ways of grouping give."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from pibe_mcp.arrays import Ids

By: TypeAlias = Literal["date", "place", "person"]
# "other" is for the images that lack what the rest are grouped by.
Kind: TypeAlias = Literal["year", "month", "trip", "occasion", "day", "country", "region", "town", "person", "other"]


@dataclass(frozen=True)
class Group:
    kind: Kind
    name: str
    images: Ids


@dataclass(frozen=True)
class Grouping:
    # Such as "2019 by month".
    words: str
    groups: list[Group]
    # How many occasions have no group here, and are found under their months.
    lesser_occasions: int = 0


def others(name: str, images: Ids) -> list[Group]:
    return [Group("other", name, images)] if len(images) else []


def by_key(keys: Ids, values: Ids) -> Iterator[tuple[int, Ids]]:
    """Each key in rising order, with its values in their order."""
    order = keys.argsort(kind="stable")
    distinct, starts = np.unique(keys[order], return_index=True)
    return zip(distinct.tolist(), np.split(values[order], starts[1:]), strict=False)
