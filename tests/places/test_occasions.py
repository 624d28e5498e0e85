"""Occasions and trips, from times and coordinates alone."""

import numpy as np
import pytest

from benchmarks.family import family_life, judged
from pibe_mcp.grouping.by_date import by_date, kind_of, occasions_among
from pibe_mcp.grouping.circumstances import Circumstances
from pibe_mcp.grouping.names import occasion_names
from pibe_mcp.grouping.periods import in_period

BERLIN, POTSDAM, MUNICH, NOWHERE = (52.52, 13.40), (52.40, 13.06), (48.14, 11.58), (np.nan, np.nan)
LISBON, PORTO, MADRID, TOKYO = (38.71, -9.13), (41.15, -8.61), (40.41, -3.70), (35.68, 139.70)


def days(first, count, place, *, every=1, hours=(10, 13, 17)):
    return [(f"{np.datetime64(first) + day * every}T{hour:02}:00:00", place) for day in range(count) for hour in hours]


def known_of(photos):
    dates, places = zip(*photos, strict=True)
    seconds = np.array(dates, "datetime64[s]").astype(np.int64)
    return Circumstances(seconds, np.array([len(date) for date in dates]), np.array(places))


def found(*photos, kind=None):
    known, images = known_of(photos), np.arange(len(photos))
    parts = [part for part in occasions_among(known, images, images) if kind in (None, kind_of(known, part))]
    return dict(zip(occasion_names(known, parts), map(len, parts), strict=True))


# Each Tuesday evening.
HOME = days("2019-01-01", 70, BERLIN, every=7, hours=[19])


def test_nine_in_ten_trips_of_generated_families_come_out_whole():
    made, whole, _ = np.sum([judged(family_life(seed)) for seed in range(100, 106)], axis=0)
    assert whole >= 0.9 * made > 100


def test_a_trip_holds_its_unlocated_and_quiet_days_and_crosses_the_year():
    trip = [*days("2019-12-26", 2, LISBON), *days("2019-12-28", 5, NOWHERE), *days("2020-01-04", 1, LISBON)]
    at_home = [photo for photo in HOME if not photo[0].startswith("2019-12-31")]
    assert found(*at_home, *trip, kind="trip") == {"Lisbon, 26 Dec 2019 – 4 Jan 2020": 24}


def test_photos_of_someone_at_home_neither_end_a_trip_nor_join_it():
    assert found(*HOME, *days("2019-05-28", 7, LISBON), kind="trip") == {"Lisbon, 28 May – 3 Jun 2019": 21}


def test_two_weekends_in_one_place_are_two_trips_and_a_day_out_is_none():
    photos = [*days("2019-05-04", 2, MUNICH), *days("2019-05-11", 2, MUNICH), *days("2019-06-01", 1, PORTO)]
    assert list(found(*HOME, *photos, kind="trip")) == ["Munich, 4–5 May 2019", "Munich, 11–12 May 2019"]


def test_after_a_move_the_new_home_is_no_trip_and_the_old_one_is():
    new_home = days("2020-05-01", 120, MUNICH, every=3)
    trips = found(*HOME, *new_home, *days("2021-03-06", 2, BERLIN), kind="trip")
    assert list(trips) == ["Berlin, 6–7 Mar 2021"]


def test_a_tour_is_named_for_its_country_or_countries():
    portugal = [*days("2019-05-01", 2, LISBON), *days("2019-05-03", 2, PORTO)]
    iberia = [*days("2019-08-01", 2, LISBON), *days("2019-08-03", 2, MADRID), *days("2019-08-05", 1, PORTO)]
    names = list(found(*HOME, *portugal, *iberia, kind="trip"))
    assert names == ["Portugal, 1–4 May 2019", "Portugal and Spain, 1–5 Aug 2019"]


def test_without_a_home_a_long_journey_parts_two_trips():
    photos = [*days("2019-05-01", 3, LISBON), *days("2019-05-04", 3, TOKYO)]
    assert found(*photos, kind="trip") == {"Lisbon, 1–3 May 2019": 9, "Tokyo, 4–6 May 2019": 9}


def test_at_home_an_evening_stays_whole_and_an_outing_is_apart():
    party = [("2019-03-02T22:00:00", BERLIN), ("2019-03-03T01:30:00", BERLIN)]
    sunday = [("2019-03-03T09:00:00", BERLIN), ("2019-03-03T14:00:00", POTSDAM), ("2019-03-03T20:00:00", BERLIN)]
    names = [name for name in found(*HOME, *party, *sunday) if "3 Mar 2019" in name]
    assert names == [
        "Berlin, 2–3 Mar 2019",
        "Berlin, 3 Mar 2019, 09:00",
        "Potsdam, 3 Mar 2019",
        "Berlin, 3 Mar 2019, 20:00",
    ]


def test_unlocated_days_join_unless_they_go_on_for_weeks():
    assert found(*days("2005-07-01", 7, NOWHERE)) == {"1–7 Jul 2005": 21}
    assert len(found(*days("2005-07-01", 40, NOWHERE))) == 40


@pytest.mark.parametrize(
    ("dates", "names"),
    [
        (["1975"], ["Sometime in 1975"]),
        (["1975-06", "1975-06-14"], ["14 Jun 1975", "Sometime in June 1975"]),
        (["1975", "1975-06"], ["June 1975", "Sometime in 1975"]),
        (["1890", "1969-12-31T23:59:59", "2019-05"], ["1890", "1969", "2019"]),
    ],
)
def test_a_date_may_be_a_year_a_month_or_a_day_alone(dates, names):
    images = np.arange(len(dates))
    groups = by_date(known_of([(date, NOWHERE) for date in dates]), images, images).groups
    assert [group.name for group in groups] == names


DATES = ["2019", "2019-02", "2019-02-28", "2019-02-28T00:00:00", "2019-02-28T18:30:59", "2019-03-01T00:00:00", "1969"]


@pytest.mark.parametrize(
    ("first", "last", "inside"),
    [
        ("2019", "2019", DATES[:6]),
        ("2019-02", "2019-02-28", DATES[1:5]),
        ("2019-02-02", "", DATES[2:6]),
        ("2019-02-28", "2019-02-28T18:30", DATES[3:5]),
        ("2019-02-28T00:00:01", "2019-02-28T23:59:59", DATES[4:5]),
        ("", "2019-02-28T18:30:58", [DATES[3], "1969"]),
        ("0001", "9999", DATES),
    ],
)
def test_a_date_is_in_a_period_if_all_of_it_is_and_no_date_is_in_none(first, last, inside):
    seconds = np.append(np.array(DATES, "datetime64[s]").astype(np.int64), 0)
    found = in_period(seconds, np.array([*map(len, DATES), 0]), first, last)
    assert [date for date, is_in in zip([*DATES, None], found, strict=True) if is_in] == inside
