"""Names such as "Lisbon, 3–7 May 2019". They are English, whatever the machine's locale."""

from collections import Counter
from collections.abc import Sequence
from datetime import date

import numpy as np

from pibe_mcp.arrays import Ids, evenly
from pibe_mcp.grouping.circumstances import Circumstances
from pibe_mcp.pictures.dates import DAY, MONTH, SECOND, YEAR
from pibe_mcp.places.gazetteer import Area, Level, places_at

MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
SAMPLE = 200
# The share of its located photos that an area needs, to name an occasion. A stay with outings is named for its town.
SHARES: dict[Level, float] = {"town": 0.5, "region": 0.8, "country": 0.8}


def period_name(iso: str) -> str:
    """Of a year or a month."""
    return iso if len(iso) == YEAR else f"{MONTHS[int(iso[YEAR + 1 : MONTH]) - 1]} {iso[:YEAR]}"


def days_name(first: date, last: date) -> str:
    start, end = (f"{day.day} {MONTHS[day.month - 1][:3]}" for day in (first, last))
    if first.year != last.year:
        return f"{start} {first.year} – {end} {last.year}"
    if first.month != last.month:
        return f"{start} – {end} {last.year}"
    return f"{end} {last.year}" if first == last else f"{first.day}–{end} {last.year}"


def span_of(known: Circumstances, images: Ids) -> tuple[str, str]:
    """The first and the last date of images that have one."""
    seconds = known.seconds[images]
    return known.iso(images[seconds.argmin()]), known.iso(images[seconds.argmax()])


def occasion_names(known: Circumstances, parts: Sequence[Ids]) -> list[str]:
    """No two are the same: those that would be get their time of day, and failing that a number."""
    names = [", ".join(filter(None, [_where(known, images), _when(known, images)])) for images in parts]
    uses, so_far = Counter(names), Counter[str]()
    for number, images in enumerate(parts):
        name, first = names[number], span_of(known, images)[0]
        if uses[name] > 1 and len(first) == SECOND:
            name = f"{name}, {first[11:16]}"
        so_far[name] += 1
        names[number] = name if so_far[name] == 1 else f"{name} ({so_far[name]})"
    return names


def _when(known: Circumstances, images: Ids) -> str:
    first, last = span_of(known, images)
    if (known.precision[images] >= DAY).all():
        return days_name(date.fromisoformat(first[:DAY]), date.fromisoformat(last[:DAY]))
    if first == last:
        return f"Sometime in {period_name(first[:MONTH])}"
    return "–".join(dict.fromkeys([first[:YEAR], last[:YEAR]]))


def _where(known: Circumstances, images: Ids) -> str:
    located = known.located(images)
    places, numbers = places_at(known.coordinates[located[evenly(len(located), SAMPLE)]])
    photos = Counter[Area]()
    for place, count in zip(places, np.bincount(numbers).tolist(), strict=True):
        photos.update(dict.fromkeys(place.areas, count))
    ranked = [area for area, _ in photos.most_common()]
    countries = [area for area in ranked if area.level == "country"]
    on_land = sum(photos[country] for country in countries)
    for level, share in SHARES.items():
        best = next((area for area in ranked if area.level == level), None)
        if best and photos[best] > share * on_land:
            return best.name
    return " and ".join(country.name for country in countries[:2])
