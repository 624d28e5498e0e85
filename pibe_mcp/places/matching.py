"""Which of a collection's towns, regions and countries a name means."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations, pairwise

from pibe_mcp.places.gazetteer import Area, Place
from pibe_mcp.text import plain

# Letters whose stroke Unicode does not count as an accent, and marks that people leave out.
_SIMPLER = str.maketrans(
    {"ł": "l", "ø": "o", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"}
    | dict.fromkeys(".'‘`ʻʼ", "")
    | dict.fromkeys("-–(),/", " ")
)
_MOST_WORDS = 10
# English names of countries that the gazetteer lacks, by the name that it has.
_ALSO_CALLED = {
    "Antigua and Barbuda": "Antigua",
    "Bosnia and Herzegovina": "Bosnia",
    "China": "People's Republic of China",
    "Czechia": "Czech Republic",
    "Democratic Republic of the Congo": "Congo",
    "Netherlands": "Holland",
    "North Korea": "Korea",
    "Republic of the Congo": "Congo",
    "Russia": "Russian Federation",
    "Saint Kitts and Nevis": "Saint Kitts",
    "Slovakia": "Slovak Republic",
    "South Korea": "Korea",
    "Trinidad and Tobago": "Trinidad",
    "United States": "United States of America|America",
}


@dataclass(frozen=True)
class Choice:
    # A name that means just this.
    label: str
    # The numbers of the places that lie in it.
    places: list[int]
    # For a town that is taken before the region of its name: the label of that region, if it holds more.
    region: str | None = None


def choices_for(name: str, places: Sequence[Place]) -> list[Choice]:
    """ "Paris, Texas" is a Paris within a Texas. A country is taken before a namesake inside it.

    Only if nothing has the name is it read as lacking its commas, and after that as a district, which means its city.
    """
    if not (parts := [part for part in map(_simple, name.split(",")) if part]):
        return []
    # A few names have a comma of their own.
    readings = [parts, [" ".join(parts)], [" ".join(parts[:2]), *parts[2:]]]
    loose = _with_commas(" ".join(parts).split())
    found = _called(places, readings, _names) or _called(places, loose, _names)
    found = found or _called(places, readings + loose, _district_names)
    regions = {place: region for place in found if (region := _namesake_region(place)) in found}
    choices: dict[str, Choice] = {}
    for place, numbers in found.items():
        if place in regions.values() or (len(place.areas) > 1 and Place(place.country) in found):
            continue
        region = regions.get(place)
        wider_label = _label(region) if region and found[region] != numbers else None
        # Two villages of one name in one region can't be told apart, and count as one.
        choices.setdefault(_label(place), Choice(_label(place), [], wider_label)).places.extend(numbers)
    exact = [choice for label, choice in choices.items() if "," in label and _simple(label) == " ".join(parts)]
    return exact or list({tuple(choice.places): choice for choice in choices.values()}.values())


def _with_commas(words: list[str]) -> list[list[str]]:
    """Each way to cut the words into two or three names."""
    gaps = range(1, min(len(words), _MOST_WORDS))
    cuts = (*combinations(gaps, 1), *combinations(gaps, 2))
    return [[" ".join(words[start:end]) for start, end in pairwise((0, *at, len(words)))] for at in cuts]


def _called(
    places: Sequence[Place], readings: list[list[str]], names_of: Callable[[Area], frozenset[str]]
) -> dict[Place, list[int]]:
    """The towns, regions and countries that a reading fits, each with the numbers of the places in it."""
    found: dict[Place, list[int]] = defaultdict(list)
    for number, place in enumerate(places):
        for wider in _outwards(place):
            names = names_of(wider.areas[0])
            # A district's name may be followed by its city's.
            around = wider.areas if names_of is _district_names else wider.areas[1:]
            if any(first in names and _are_among(others, around) for first, *others in readings):
                found[wider].append(number)
    return found


def _outwards(place: Place) -> list[Place]:
    """The place, its region and its country."""
    wider = dict.fromkeys([place, Place(place.country, place.region), Place(place.country)])
    return [each for each in wider if each.areas]


def _are_among(names: list[str], areas: list[Area]) -> bool:
    return all(any(name in _names(area) for area in areas) for name in names)


def _namesake_region(place: Place) -> Place | None:
    if place.town and place.region and _simple(place.town.name) == _simple(place.region.name):
        return Place(place.country, place.region)
    return None


def _label(place: Place) -> str:
    own, *around = place.areas
    return place.label if place.town else ", ".join([f"{own.name} ({own.level})", *(area.name for area in around)])


@lru_cache(maxsize=50_000)
def _names(area: Area) -> frozenset[str]:
    names = _simple(f"{area.name}|{area.other_names}").split("|")
    if area.level == "country":
        names += _simple(_ALSO_CALLED.get(area.name, area.name)).split("|")
        names += [f"the {name.strip()}" for name in names]
    # The gazetteer lacks names such as NYC, which GeoNames does not tell from airports' codes.
    if len(words := names[0].split()) > 2 and words[-1] == "city":
        names.append("".join(word[0] for word in words))
    return frozenset(form for name in map(str.strip, names) for form in (name, f"{name} {area.level}"))


@lru_cache(maxsize=50_000)
def _district_names(area: Area) -> frozenset[str]:
    return frozenset(map(str.strip, _simple(area.districts).split("|")))


def _simple(name: str) -> str:
    return " ".join(re.sub(r"\bst\b", "saint", plain(name).translate(_SIMPLER)).split())
