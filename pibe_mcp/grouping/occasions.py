"""Occasions, from gaps in time and distance. Days away from the usual places join into a trip."""

from typing import NamedTuple

import numpy as np

from pibe_mcp.arrays import Floats, Ids, Mask
from pibe_mcp.grouping.usual import AREA_KM, whereabouts
from pibe_mcp.places.sphere import in_space, km_between

HOUR, DAY = 3_600, 86_400
# A day ends at four in the morning, so that an evening stays whole.
NIGHT = 4 * HOUR
# At home, a day has a second occasion after such a pause and such a way.
PAUSE, OUTING_KM = 3 * HOUR, 10
# A trip goes on through so long without a photo, with photos that someone took at home, and with unlocated ones.
QUIET, SOMEONE_HOME, UNLOCATED = 4 * DAY, 3 * DAY, 14 * DAY
# Within this distance, people come home for the night. Days out there join only if they are in one area.
DAY_TRIP_KM = 100
# Too short a time to have gone home and set out again.
OVERNIGHT = 30 * HOUR
# So many photos are more than a stray screenshot.
BUSY_DAY = 3
# Where no home is known, this far is another trip.
JOURNEY_KM = 1_000
# A longer run of unlocated days is everyday life.
LONGEST_RUN_DAYS = 21
NONE = -1


class Occasions(NamedTuple):
    # Each photo's occasion.
    numbers: Ids
    # For each occasion: whether it was away from the usual places, and whether it was so for more than a day.
    is_away: Mask
    is_trip: Mask


def day_of(seconds: Ids) -> Ids:
    return (seconds - NIGHT) // DAY


def occasions_of(seconds: Ids, coordinates: Floats) -> Occasions:
    """The photos are in the order of their times. An unlocated one has NaN for coordinates."""
    numbers = _times_away(seconds, coordinates)
    is_out, away = numbers != NONE, numbers.max(initial=NONE) + 1
    if not is_out.all():
        numbers[~is_out] = away + _at_home(seconds[~is_out], coordinates[~is_out])
    _, first, numbers = np.unique(numbers, return_index=True, return_inverse=True)
    is_long = np.zeros(len(first), bool)
    is_long[numbers[day_of(seconds) > day_of(seconds[first])[numbers]]] = True
    return Occasions(numbers, is_out[first], is_out[first] & is_long)


def _times_away(seconds: Ids, coordinates: Floats) -> Ids:
    """The number of each photo's time away, or NONE."""
    numbers, located = np.full(len(seconds), NONE), np.flatnonzero(~np.isnan(coordinates[:, 0]))
    if not len(located):
        return numbers
    is_away, km_from_home = whereabouts(day_of(seconds[located]), coordinates[located])
    away = located[is_away]
    if not len(away):
        return numbers
    points, gap, km_from_home = in_space(coordinates[away]), np.diff(seconds[away]), km_from_home[is_away]
    km = km_between(points[:-1], points[1:])
    was_home = np.diff(np.flatnonzero(is_away)) > 1
    was_quiet = np.diff(np.cumsum(np.diff(seconds, prepend=seconds[0]) > QUIET)[away]) > 0
    is_far = np.minimum(km_from_home[:-1], km_from_home[1:]) > DAY_TRIP_KM
    could_be_one = ~was_quiet & (gap <= np.where(was_home, SOMEONE_HOME, UNLOCATED))
    stayed_out = is_far & (~was_home | (gap <= OVERNIGHT) | (km < km_from_home[1:] / 2))
    goes_on = (np.diff(day_of(seconds[away])) == 0) | (could_be_one & (stayed_out | (km <= AREA_KM)))
    goes_on &= np.isfinite(km_from_home[1:]) | (km <= JOURNEY_KM)
    numbers[away] = _counted(~goes_on)
    _add_unlocated(numbers, seconds, located, away)
    _add_unlocated_ends(numbers, seconds, located)
    return numbers


def _add_unlocated(numbers: Ids, seconds: Ids, located: Ids, away: Ids) -> None:
    """One joins the trip that it is in the midst of, or else goes with the nearest located photo of its day."""
    rows = np.setdiff1d(np.arange(len(seconds)), located, assume_unique=True)

    def neighbours(among: Ids) -> tuple[Ids, Ids]:
        following = among.searchsorted(rows)
        return among[np.maximum(following - 1, 0)], among[np.minimum(following, len(among) - 1)]

    before, after = neighbours(located)
    nearest = np.where(seconds[rows] - seconds[before] <= seconds[after] - seconds[rows], before, after)
    numbers[rows] = np.where(day_of(seconds[nearest]) == day_of(seconds[rows]), numbers[nearest], NONE)
    before, after = neighbours(away)
    is_amid = (before < after) & (numbers[before] == numbers[after])
    numbers[rows[is_amid]] = numbers[before[is_amid]]


def _add_unlocated_ends(numbers: Ids, seconds: Ids, located: Ids) -> None:
    """A busy day without a located photo, just before or after a time away, is its first or last."""
    _, starts, day, sizes = np.unique(day_of(seconds), return_index=True, return_inverse=True, return_counts=True)
    is_open = (sizes >= BUSY_DAY) & (numbers[starts] == NONE)
    is_open[day[located]] = False
    follows_on = seconds[starts[1:]] - seconds[starts[1:] - 1] < DAY
    before = np.concatenate([[NONE], np.where(follows_on, numbers[starts[1:] - 1], NONE)])
    after = np.concatenate([np.where(follows_on, numbers[starts[1:]], NONE), [NONE]])
    numbers[is_open[day]] = np.where(before == NONE, after, before)[day[is_open[day]]]


def _at_home(seconds: Ids, coordinates: Floats) -> Ids:
    """An occasion is a day, or a part of one. Days that nothing locates may be a holiday, so a few in a row join."""
    days, located = day_of(seconds), np.flatnonzero(~np.isnan(coordinates[:, 0]))
    is_new_day, is_located_day = np.diff(days) > 0, np.isin(days, days[located])
    ends = (np.diff(seconds) >= DAY) | (is_new_day & (is_located_day[:-1] | is_located_day[1:]))
    runs = _counted(ends)
    ends |= is_new_day & (np.bincount(runs[1:], is_new_day)[runs[1:]] >= LONGEST_RUN_DAYS)
    points = in_space(coordinates[located])
    has_moved = (np.diff(seconds[located]) >= PAUSE) & (km_between(points[:-1], points[1:]) >= OUTING_KM)
    ends[located[1:][has_moved & (np.diff(days[located]) == 0)] - 1] = True
    return _counted(ends)


def _counted(ends: Mask) -> Ids:
    """Numbers for a row of things, given where between them one run ends and the next begins."""
    return np.concatenate([[0], np.cumsum(ends)])
