"""The timeline: images with the newest first, in a section for each month."""

import numpy as np

from pibe_mcp.arrays import Ids
from pibe_mcp.grouping.circumstances import Circumstances
from pibe_mcp.pictures.dates import MONTH, YEAR


def newest_first(known: Circumstances, images: Ids) -> Ids:
    """A year alone comes after its January, and the undated come last."""
    is_wanted = np.zeros(len(known.seconds), bool)
    is_wanted[images] = True
    return known.newest_first[is_wanted[known.newest_first]]


def by_period(known: Circumstances, ordered: Ids) -> dict[str, Ids]:
    """Cuts what `newest_first` gave. A period is a month such as 2019-07, a year alone, or empty for the undated."""
    if not len(ordered):
        return {}
    months = known.seconds[ordered].astype("datetime64[s]").astype("datetime64[M]").astype(np.int64)
    precision = np.minimum(known.precision[ordered], MONTH)
    starts = np.flatnonzero((np.diff(months) != 0) | (np.diff(precision) != 0)) + 1
    return {known.iso(some[0])[:MONTH]: some for some in np.split(ordered, starts)}


def is_month(period: str) -> bool:
    return len(period) > YEAR
