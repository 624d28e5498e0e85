"""Groups by place: countries, then regions, then towns."""

from collections import defaultdict

import numpy as np

from pibe_mcp.arrays import Ids
from pibe_mcp.grouping.circumstances import Places
from pibe_mcp.grouping.group import Group, Grouping, Kind, by_key, others
from pibe_mcp.grouping.occasions import NONE
from pibe_mcp.places.gazetteer import FAR_FROM_TOWNS, NO_COUNTRY, Level, Place


def by_place(known: Places, images: Ids) -> Grouping:
    """The largest first. A level with one choice is skipped."""
    places, numbers = known
    found = {places[number]: some for number, some in by_key(numbers[images], images) if number != NONE}
    countries = {place.country for place in found if place.country}
    regions = {place.region for place in found if place.region}
    level: Level = "country" if len(countries) > 1 else "region" if len(regions) > 1 else "town"
    parts = defaultdict(list)
    for place, some in found.items():
        parts[_heading(place, level)].append(some)
    groups = [Group(kind, name, np.concatenate(some)) for (kind, name), some in parts.items()]
    groups.sort(key=lambda group: (group.kind == "other", -len(group.images), group.name))
    shared = ", ".join(area.name for areas in (regions, countries) if len(areas) == 1 for area in areas)
    words = f"{shared} by {level}" if len(countries) == 1 else "by country"
    return Grouping(words, groups + others("No location", images[numbers[images] == NONE]))


def _heading(place: Place, level: Level) -> tuple[Kind, str]:
    if not place.country:
        return "other", NO_COUNTRY
    if level == "country":
        return "country", place.country.name
    if level == "region" and place.region:
        return "region", place.region.name
    return ("town", place.town.name) if place.town else ("other", FAR_FROM_TOWNS)
