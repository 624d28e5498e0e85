"""The usual places: home, and wherever else life goes on from week to week. They change when a family moves."""

from typing import NamedTuple

import numpy as np

from pibe_mcp.arrays import Floats, Ids, Mask
from pibe_mcp.grouping.group import by_key
from pibe_mcp.places.sphere import cells_of, in_space, km_between

AREA_KM = 50
# Only so many of the most photographed areas are looked at. No life has more usual places.
MOST_AREAS = 300
# An area is usual while it is photographed in this many weeks out of so many.
SETTLED_WEEKS, SEASON_WEEKS = 7, 13
# Photos in an area that are this many days apart are from two visits.
VISIT_DAYS = 5
YEAR_DAYS = 365
NO_AREA = -1


class Whereabouts(NamedTuple):
    is_away: Mask
    # Infinite where no home is known, as in a collection that holds only holidays.
    km_from_home: Floats


def whereabouts(days: Ids, coordinates: Floats) -> Whereabouts:
    """For each located photo. Home is the area with photos in the most weeks of the year before and the year after."""
    calendar, day_of = np.unique(days, return_inverse=True)
    areas, centres = _areas(day_of, coordinates)
    is_settled = np.zeros(len(days), bool)
    home, home_weeks = np.full(len(calendar), NO_AREA), np.zeros(len(calendar), np.int64)
    for area, rows in by_key(areas, np.arange(len(days))):
        if area == NO_AREA:
            continue
        own_days = np.unique(days[rows])
        is_settled[rows] = np.isin(days[rows] // 7, _settled(np.unique(own_days // 7)))
        weeks = _weeks_as_home(own_days, calendar)
        home[weeks > home_weeks] = area
        home_weeks = np.maximum(weeks, home_weeks)
    home = home[day_of]
    km = np.where(home == NO_AREA, np.inf, km_between(in_space(coordinates), centres[home]))
    return Whereabouts(~is_settled & (km > AREA_KM), km)


def _areas(days: Ids, coordinates: Floats) -> tuple[Ids, Floats]:
    """Each photo's area, and the areas' centres in space.

    The spot with photos on the most days takes in all around it, then the next one does, and so on.
    """
    _, first, cell_of = np.unique(cells_of(coordinates, 0.1), return_index=True, return_inverse=True)
    days_in = np.bincount(np.unique(days * len(first) + cell_of) % len(first))
    points, areas, centres = in_space(coordinates[first]), np.full(len(first), NO_AREA), list[int]()
    for cell in np.argsort(-days_in, kind="stable").tolist():
        if areas[cell] == NO_AREA and len(centres) < MOST_AREAS:
            areas[(areas == NO_AREA) & (km_between(points, points[cell]) <= AREA_KM)] = len(centres)
            centres.append(cell)
    return areas[cell_of], points[centres]


def _settled(weeks: Ids) -> Ids:
    """Those of an area's weeks that lie in a season with enough of them."""
    starts = np.flatnonzero(weeks[SETTLED_WEEKS - 1 :] - weeks[: 1 - SETTLED_WEEKS] < SEASON_WEEKS)
    return weeks.take(np.unique(starts[:, None] + np.arange(SETTLED_WEEKS)))


def _weeks_as_home(own_days: Ids, calendar: Ids) -> Ids:
    """For each day of the calendar: the area's weeks around it, or 0 if those could be a holiday or two."""

    def around(days: Ids) -> Ids:
        return days.searchsorted(calendar + YEAR_DAYS, "right") - days.searchsorted(calendar - YEAR_DAYS)

    weeks = around(np.unique(own_days // 7) * 7)
    visits = around(own_days[np.diff(own_days, prepend=own_days[0] - VISIT_DAYS) >= VISIT_DAYS])
    return np.where((visits >= 3) | ((visits == 2) & (weeks >= 4)) | (weeks >= SETTLED_WEEKS), weeks, 0)
