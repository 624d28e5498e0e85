"""Every visible image's date, coordinates and people, kept until the metadata or an exclusion changes.

Places and occasions are derived from these and never stored. So they follow a file, and go out of sight with it.
"""

import json
from collections import defaultdict
from functools import lru_cache

import numpy as np

from pibe_mcp.arrays import Ids, as_ids
from pibe_mcp.catalog.database import numbers
from pibe_mcp.catalog.visible import Visible
from pibe_mcp.grouping.circumstances import Circumstances

STEPS_A_DEGREE = 10**9


def circumstances(visible: Visible) -> Circumstances:
    return _circumstances(visible, visible.metadata_state())


def people(visible: Visible) -> dict[str, Ids]:
    """The images that carry each name."""
    return _people(visible, visible.metadata_state())


@lru_cache(maxsize=1)
def _circumstances(visible: Visible, _state: object) -> Circumstances:
    # One row of long texts is read several times as fast as a row for each image, and integers faster than fractions.
    query = "SELECT group_concat(image), group_concat(taken) FROM metadata WHERE taken IS NOT NULL"
    ((dated, dates),) = visible._db.rows(query)
    ((located, *degrees),) = visible._db.rows(
        "SELECT group_concat(image), group_concat(CAST(latitude * ?1 AS INT)), "
        "group_concat(CAST(longitude * ?1 AS INT)) FROM metadata WHERE latitude IS NOT NULL",
        STEPS_A_DEGREE,
    )
    size = visible.last_id() + 1
    known = Circumstances(np.zeros(size, np.int64), np.zeros(size, np.int64), np.full((size, 2), np.nan))
    if located:
        known.coordinates[numbers(located)] = np.column_stack(list(map(numbers, degrees))) / STEPS_A_DEGREE
    if dated:
        images, texts = numbers(dated), dates.split(",")
        known.seconds[images] = np.array(texts, "datetime64[s]").astype(np.int64)
        known.precision[images] = as_ids(map(len, texts))
    return known


@lru_cache(maxsize=1)
def _people(visible: Visible, _state: object) -> dict[str, Ids]:
    found = defaultdict(list)
    query = "SELECT people, group_concat(image) FROM metadata WHERE people IS NOT NULL GROUP BY people"
    for names, images in visible._db.rows(query):
        for name in json.loads(names):
            found[name].append(images)
    return {name: numbers(",".join(lists)) for name, lists in found.items()}
