"""Which dates lie in a period."""

import numpy as np

from pibe_mcp.arrays import Ids, Mask
from pibe_mcp.pictures.dates import DAY, MONTH, YEAR

UNITS = {YEAR: "Y", MONTH: "M", DAY: "D"}


def in_period(seconds: Ids, precision: Ids, first: str, last: str) -> Mask:
    """For dates as `Circumstances` has them. One that is a year, a month or a day counts if all of it is inside.

    The bounds are prefixes of ISO times, or empty. The last is included to its end.
    """
    starts = seconds.astype("datetime64[s]")
    is_inside: Mask = precision > 0
    if first:
        is_inside &= starts >= np.datetime64(first)
    if last:
        ends = starts + 1
        for length, unit in UNITS.items():
            vague = np.flatnonzero(precision == length)
            ends[vague] = starts[vague].astype(f"datetime64[{unit}]") + 1
        is_inside &= ends <= np.datetime64(last) + 1
    return is_inside
