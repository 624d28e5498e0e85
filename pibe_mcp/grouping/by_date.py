"""Groups by date: years, then a year's months and trips, then occasions, then an occasion's days."""

import numpy as np

from pibe_mcp.arrays import Ids
from pibe_mcp.grouping import occasions
from pibe_mcp.grouping.circumstances import Circumstances
from pibe_mcp.grouping.group import Group, Grouping, Kind, by_key, others
from pibe_mcp.grouping.names import occasion_names, period_name
from pibe_mcp.pictures.dates import DAY, MONTH, YEAR

# A year shows this many of its largest occasions beside its trips. One at home needs a few photos to be among them.
YEAR_OCCASIONS, FEWEST_IMAGES = 12, 3


def by_date(known: Circumstances, images: Ids, around: Ids) -> Grouping:
    """A level with one choice is skipped. An occasion takes in those of its images that are only in `around`."""
    dated, undated = images[known.precision[images] > 0], others("Undated", images[known.precision[images] == 0])
    if not len(dated) or np.ptp(known.seconds[dated]) < 31 * occasions.DAY:
        found = [*vague_parts(known, dated), *occasions_among(known, dated, around)]
        return Grouping("by occasion", named_occasions(known, found) + undated)
    years = _periods(known, dated, "year")
    if len(years) > 1:
        return Grouping("by year", years + undated)
    months = _periods(known, dated[known.precision[dated] >= MONTH], "month")
    no_month = others(f"Sometime in {years[0].name}", dated[known.precision[dated] == YEAR])
    found = occasions_among(known, dated, around)
    shown = notable_occasions(known, found)
    return Grouping(f"{years[0].name} by month", months + shown + no_month + undated, len(found) - len(shown))


def by_day(known: Circumstances, images: Ids) -> Grouping:
    timed = known.in_time_order(images)
    days = [some for _, some in by_key(occasions.day_of(known.moments(timed)), timed)]
    groups = [Group("day", name, some) for name, some in zip(occasion_names(known, days), days, strict=True)]
    return Grouping("by day", groups + others("Without a day", np.setdiff1d(images, timed)))


def occasions_among(known: Circumstances, images: Ids, around: Ids) -> list[Ids]:
    """The occasions that the images are in, as far as they are in `around`. All is in the order of time."""
    numbers = known.occasions.numbers
    members = known.in_time_order(around[np.isin(numbers[around], numbers[images])])
    return sorted((some for _, some in by_key(numbers[members], members)), key=lambda some: known.seconds[some[0]])


def vague_parts(known: Circumstances, images: Ids) -> list[Ids]:
    """A year or a month alone belongs to no occasion in it."""
    vague = images[np.isin(known.precision[images], (YEAR, MONTH))]
    return [some for _, some in by_key(known.seconds[vague] + known.precision[vague], vague)]


def kind_of(known: Circumstances, occasion: Ids) -> Kind:
    if known.precision[occasion[0]] < DAY:
        return "other"
    return "trip" if known.occasions.is_trip[known.occasions.numbers[occasion[0]]] else "occasion"


def _periods(known: Circumstances, images: Ids, kind: Kind) -> list[Group]:
    unit, length = ("Y", YEAR) if kind == "year" else ("M", MONTH)
    periods = known.seconds[images].astype("datetime64[s]").astype(f"datetime64[{unit}]").astype(np.int64)
    return [Group(kind, period_name(known.iso(some[0])[:length]), some) for _, some in by_key(periods, images)]


def notable_occasions(known: Circumstances, found: list[Ids]) -> list[Group]:
    """The trips, and then the largest other occasions."""
    numbers = known.occasions.numbers[[some[0] for some in found]]
    sizes, is_shown = np.array([len(some) for some in found]), known.occasions.is_trip[numbers]
    candidates = np.flatnonzero(~is_shown & (known.occasions.is_away[numbers] | (sizes >= FEWEST_IMAGES)))
    is_shown[candidates[np.argsort(-sizes[candidates], kind="stable")[:YEAR_OCCASIONS]]] = True
    shown = named_occasions(known, [found[number] for number in np.flatnonzero(is_shown)])
    return sorted(shown, key=lambda group: group.kind != "trip")


def named_occasions(known: Circumstances, found: list[Ids]) -> list[Group]:
    names = occasion_names(known, found)
    groups = [Group(kind_of(known, some), name, some) for name, some in zip(names, found, strict=True)]
    return sorted(groups, key=lambda group: group.kind == "other")
