"""From coordinates to places, and from names to a collection's places."""

import subprocess
import sys

import numpy as np
import pytest

from benchmarks.known_places import known_places
from pibe_mcp.places.gazetteer import place_at, places_at
from pibe_mcp.places.matching import choices_for
from pibe_mcp.places.zones import zone_at

SPOTS = {
    "Lisbon": (38.7118, -9.13),
    "Sintra": (38.7975, -9.3906),
    "Montmartre": (48.8867, 2.3431),
    "Texas": (33.6609, -95.5555),
    "Munich": (48.1374, 11.5755),
    "Łódź": (51.77, 19.46),
    "Tbilisi": (41.6938, 44.8015),
    "Atlanta": (33.749, -84.388),
    "Mexico City": (19.4326, -99.1332),
    "Cancún": (21.16, -86.85),
    "Shibuya": (35.6595, 139.7005),
    "St Petersburg": (59.94, 30.31),
    "Washington": (38.8893, -77.0502),
    "Sahara": (24.0, 0.5),
    "Pacific": (30.0, 180.0),
}
PLACES = [place_at(*spot) for spot in SPOTS.values()]


def test_well_known_coordinates_have_their_countries_and_towns():
    known = known_places()
    places, numbers = places_at(np.array([(each.latitude, each.longitude) for each in known]))
    found = [(each, places[number]) for each, number in zip(known, numbers, strict=True)]
    assert len(found) >= 200
    assert np.mean([each.is_country(place) for each, place in found]) >= 0.99
    assert np.mean([each.is_town(place) for each, place in found if each.towns]) >= 0.97


def test_towns_at_the_edge_of_their_reach_are_found_for_many_spots_as_for_one():
    spots = np.random.default_rng(0).normal((-23.7, 133.88), 0.2, (150, 2)).round(3)
    places, numbers = places_at(spots)
    assert [places[number] for number in numbers] == [place_at(*spot) for spot in spots]
    assert {bool(place.town) for place in places} == {True, False}


def test_a_place_is_the_same_alone_and_among_others():
    spots = np.random.default_rng(0).normal((47.56, 7.59), 0.2, (150, 2)).round(3)
    places, numbers = places_at(spots)
    assert [places[number] for number in numbers] == [place_at(*spot) for spot in spots]
    assert {place.country.key for place in places} == {"CH", "DE", "FR"}


@pytest.mark.parametrize(
    ("spot", "label"),
    [
        (SPOTS["Montmartre"], "Paris, Île-de-France, France"),
        (SPOTS["Shibuya"], "Tokyo, Japan"),
        (SPOTS["Sahara"], "Far from any town, Algeria"),
        (SPOTS["Pacific"], "At sea or in no country"),
        ((-90, -180), "Far from any town, Antarctica"),
        ((90, 180), "At sea or in no country"),
    ],
)
def test_a_label_names_nothing_finer_than_a_town_and_no_town_that_is_far(spot, label):
    assert place_at(*spot).label == label


def test_no_coordinates_are_no_place():
    assert place_at(None, None) is None
    assert places_at(np.zeros((0, 2)))[0] == []


def meant(name):
    return [[list(SPOTS)[number] for number in choice.places] for choice in choices_for(name, PLACES)]


@pytest.mark.parametrize(
    ("names", "spots"),
    [
        (["Lisbon", "LISBOA", " lisbon , portugal", "Lisbon Portugal"], ["Lisbon"]),
        (["Lisbon region", "Lisboa (region)", "Portugal"], ["Lisbon", "Sintra"]),
        (["Paris, Texas", "paris, tx", "Paris, USA", "Paris Texas USA", "Paris, Texas, United States"], ["Texas"]),
        (["Paris, France", "ile de france"], ["Montmartre"]),
        (["München", "munchen", "Bavaria", "Bayern", "Deutschland"], ["Munich"]),
        (["lodz", "Polska"], ["Łódź"]),
        (["Tokyo", "東京", "日本"], ["Shibuya"]),
        (["St. Petersburg", "Санкт-Петербург"], ["St Petersburg"]),
        (["Washington, D.C."], ["Washington"]),
        (["Mexico", "México"], ["Mexico City", "Cancún"]),
        (["Algeria"], ["Sahara"]),
    ],
)
def test_a_name_is_taken_in_any_case_spelling_and_language(names, spots):
    assert {name: meant(name) for name in names} == {name: [spots] for name in names}


@pytest.mark.parametrize("name", ["Paris Germany", "Atlantis", "Paris, Germany", ",", "|", "Lis", "town"])
def test_an_unknown_name_or_a_part_of_one_means_nothing(name):
    assert meant(name) == []


@pytest.mark.parametrize("name", ["Paris", "Georgia"])
def test_each_choice_of_an_ambiguous_name_has_a_label_that_means_it_alone(name):
    choices = choices_for(name, PLACES)
    assert len(choices) == 2
    assert [choices_for(choice.label, PLACES) for choice in choices] == [[choice] for choice in choices]


def test_the_gazetteer_is_not_read_until_a_place_is_needed():
    program = (
        "import sys; opened = []\n"
        "sys.addaudithook(lambda event, args: event == 'open' and opened.append(str(args[0])))\n"
        "from pibe_mcp.places.gazetteer import FILE, place_at\n"
        "print(str(FILE) in opened); place_at(0, 0); print(str(FILE) in opened)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == ["False", "True"]


@pytest.mark.parametrize("name", ["NYC", "Brooklyn", "Brooklyn, NY", "Brooklyn New York City"])
def test_a_city_is_found_by_its_initials_and_its_districts(name):
    places, _ = places_at(np.array([(40.68, -73.94), SPOTS["Lisbon"]]))
    assert [choice.label for choice in choices_for(name, places)] == ["New York City, New York, United States"]


def test_a_zone_is_the_nearest_town_s_or_that_of_ships():
    spots = {"Europe/Lisbon": (38.88, -7.16), "Europe/Madrid": (38.88, -6.97), "UTC-09:00": (0, -130)}
    assert [str(zone_at(*spot)) for spot in spots.values()] == list(spots)


def test_a_country_is_found_by_its_everyday_names():
    names = {"Czech Republic": (50.08, 14.41), "Holland": (52.36, 4.89), "Korea": (37.56, 126.98), "the UK": (51.5, 0)}
    places = [place_at(*spot) for spot in names.values()]
    assert [[choice.places for choice in choices_for(name, places)] for name in names] == [[[0]], [[1]], [[2]], [[3]]]
