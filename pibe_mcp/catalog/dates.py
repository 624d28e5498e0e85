"""Images in the order in which they were taken."""

from functools import lru_cache

import numpy as np

from pibe_mcp.arrays import Ids, as_ids
from pibe_mcp.catalog.visible import Visible

# Up to this many are looked up one by one. More are picked from the order of the whole catalog, which is kept.
FEW = 5_000


def by_date(visible: Visible, images: Ids) -> tuple[Ids, int]:
    """The earliest first and the undated last, with ties by id. Also returns how many are undated."""
    if len(images) <= FEW:
        dated = as_ids(image for _, image in visible.capture_times(images))
    else:
        dated = all_dated(visible)
        dated = dated[np.isin(dated, images)]
    undated = np.sort(images[~np.isin(images, dated)])
    return np.concatenate([dated, undated]), len(undated)


def all_dated(visible: Visible) -> Ids:
    """The catalog's images that have a date, the earliest first."""
    return _all_dated(visible, visible.metadata_state())


@lru_cache(maxsize=1)
def _all_dated(visible: Visible, _state: object) -> Ids:
    return visible._db.ids("SELECT image FROM metadata WHERE taken IS NOT NULL ORDER BY taken, image")
