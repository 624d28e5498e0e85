"""`browse by`: images as a sheet of groups, by date, place or person."""

from collections.abc import Sequence
from itertools import groupby
from math import ceil, sqrt

from pibe_mcp.arrays import Ids
from pibe_mcp.catalog.circumstances import circumstances, people, places
from pibe_mcp.catalog.visible import Visible
from pibe_mcp.collection.conditions import moment
from pibe_mcp.collection.where import Where
from pibe_mcp.grouping.by_date import by_date, by_day
from pibe_mcp.grouping.by_person import by_person
from pibe_mcp.grouping.by_place import by_place
from pibe_mcp.grouping.group import By, Group, Grouping
from pibe_mcp.grouping.names import span_of
from pibe_mcp.pictures.dates import MONTH
from pibe_mcp.results.browsing import Period
from pibe_mcp.sheets.layout import Section
from pibe_mcp.sheets.sheet import Tile

# What a group of each kind opens into. The others open into their images.
OPENS_BY: dict[str, By] = {"year": "date", "month": "date", "country": "place", "region": "place"}
PERIODS = ("year", "month")
# Columns for each row of a year's sheet. Its sections share them, so that no tile is too narrow for its name.
YEAR_SHAPE = 1.4
HEADINGS = {"month": "Months", "trip": "Trips", "occasion": "Largest other occasions", "other": "Without a month"}


def grouped(visible: Visible, by: By, images: Ids, around: Ids, opened: str | None) -> Grouping:
    """`opened` is the kind of the group that these images are, if they are one."""
    if by == "person":
        return by_person(people(visible), images)
    if by == "place":
        return by_place(places(visible), images)
    known = circumstances(visible)
    return by_day(known, images) if opened in ("trip", "occasion", "day") else by_date(known, images, around)


def without_periods(where: Where) -> Where:
    """A year or a month picks occasions, and does not cut them. A day does."""
    bounds = {"since": where.since, "until": where.until}
    return where.model_copy(update={name: None for name, text in bounds.items() if text and len(moment(text)) <= MONTH})


def sections_of(tiles: Sequence[Tile]) -> list[Section]:
    """Only a year has several, since its months and its trips hold the same images."""
    if not any(tile.section == "month" for tile in tiles):
        return [Section(tiles)]
    columns, runs = ceil(sqrt(YEAR_SHAPE * len(tiles))), groupby(tiles, lambda tile: tile.section)
    return [Section(list(run), HEADINGS[kind], columns=columns) for kind, run in runs]


def periods_of(visible: Visible, refs: Sequence[str], groups: Sequence[Group]) -> list[Period]:
    known, periods = circumstances(visible), []
    for ref, group in zip(refs, groups, strict=True):
        if group.kind != "other":
            first, last = span_of(known, group.images)
            periods.append(Period(ref=ref, first=first, last=last))
    return periods
