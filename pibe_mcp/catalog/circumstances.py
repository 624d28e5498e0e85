"""Every visible image's date, coordinates and people, kept until the metadata or an exclusion changes.

Places and occasions are derived from these and never stored. So they follow a file, and go out of sight with it.
"""

import json
from collections import defaultdict
from functools import lru_cache

import numpy as np

from pibe_mcp.arrays import Floats, Ids, as_ids
from pibe_mcp.catalog.database import numbers
from pibe_mcp.catalog.visible import Visible
from pibe_mcp.grouping.circumstances import Circumstances, Places

STEPS_A_DEGREE = 10**9


def circumstances(visible: Visible) -> Circumstances:
    return _circumstances(*_key(visible))


def dates(visible: Visible) -> tuple[Ids, Ids]:
    """The `seconds` and the `precision` of `Circumstances` alone."""
    return _dates(*_key(visible))


def places(visible: Visible) -> Places:
    return _places(*_key(visible))


def people(visible: Visible) -> dict[str, Ids]:
    """The images that carry each name."""
    return _people(visible, visible.metadata_state())


def _key(visible: Visible) -> tuple[Visible, object, int]:
    """With the length of the arrays, so that they agree even if a scan adds images between two queries."""
    return visible, visible.metadata_state(), visible.last_id() + 1


@lru_cache(maxsize=1)
def _circumstances(visible: Visible, state: object, size: int) -> Circumstances:
    return Circumstances(*_dates(visible, state, size), _coordinates(visible, state, size))


@lru_cache(maxsize=1)
def _places(visible: Visible, state: object, size: int) -> Places:
    return Places.at(_coordinates(visible, state, size))


@lru_cache(maxsize=1)
def _dates(visible: Visible, _state: object, size: int) -> tuple[Ids, Ids]:
    # One row of long texts is read several times as fast as a row for each image.
    query = "SELECT group_concat(image), group_concat(taken) FROM metadata WHERE taken IS NOT NULL AND image < ?"
    ((dated, listed),) = visible._db.rows(query, size)
    seconds, precision = np.zeros((2, size), np.int64)
    if dated:
        images, texts = numbers(dated), listed.split(",")
        seconds[images] = np.array(texts, "datetime64[s]").astype(np.int64)
        precision[images] = as_ids(map(len, texts))
    return seconds, precision


@lru_cache(maxsize=1)
def _coordinates(visible: Visible, _state: object, size: int) -> Floats:
    # Integers are read faster than fractions.
    ((located, *degrees),) = visible._db.rows(
        "SELECT group_concat(image), group_concat(CAST(latitude * ?1 AS INT)), "
        "group_concat(CAST(longitude * ?1 AS INT)) FROM metadata WHERE latitude IS NOT NULL AND image < ?2",
        STEPS_A_DEGREE,
        size,
    )
    coordinates = np.full((size, 2), np.nan)
    coordinates[numbers(located)] = np.column_stack(list(map(numbers, degrees))) / STEPS_A_DEGREE
    return coordinates


@lru_cache(maxsize=1)
def _people(visible: Visible, _state: object) -> dict[str, Ids]:
    found = defaultdict(list)
    query = "SELECT people, group_concat(image) FROM metadata WHERE people IS NOT NULL GROUP BY people"
    for names, images in visible._db.rows(query):
        for name in json.loads(names):
            found[name].append(images)
    return {name: numbers(",".join(lists)) for name, lists in found.items()}
