"""Three years of a family's photos, as times and coordinates, with the trips that they were made from.

The family moves house once. It has holidays, tours, weekends away, outings and grandparents to visit. A camera and
screenshots give unlocated photos, some days of a trip have no photo, and at times someone stays at home and takes some.
"""

from typing import NamedTuple

import numpy as np

from pibe_mcp.grouping.circumstances import Circumstances
from pibe_mcp.pictures.dates import SECOND

HOMES = [(52.52, 13.40), (48.14, 11.58), (51.51, -0.13), (45.76, 4.84), (41.88, -87.63), (53.55, 9.99)]
HOLIDAYS = [
    *((38.72, -9.14), (41.90, 12.50), (35.68, 139.69), (40.75, -73.99), (39.57, 2.65), (37.98, 23.73), (64.14, -21.93)),
    *((43.51, 16.44), (55.95, -3.19), (13.75, 100.50), (46.02, 7.75), (-33.92, 18.42), (59.33, 18.07), (43.70, 7.27)),
]
START, DAYS, NO_TRIP = np.datetime64("2018-01-01", "s").astype(np.int64), 1_096, -1


class Life(NamedTuple):
    known: Circumstances
    # Each image's trip, or NO_TRIP.
    trips: np.ndarray


def _off(rng, place, km):
    turn = rng.uniform(0, 2 * np.pi)
    return place[0] + km * np.cos(turn) / 111, place[1] + km * np.sin(turn) / 111 / np.cos(np.radians(place[0]))


def _plans(rng, home_on):
    """By day: the number of its trip, and where the family is."""
    grandparents, plans = _off(rng, home_on(0), 220), {}
    # One trip is over New Year.
    wanted = [(rng.choice([361, 726]), 8, "holiday")]
    wanted += [(rng.integers(DAYS - 21), rng.integers(5, 22), rng.choice(["holiday", "tour"])) for _ in range(9)]
    wanted += [(7 * rng.integers(155) + 4, rng.integers(2, 4), rng.choice(["weekend", "visit"])) for _ in range(24)]
    for trip, (first, length, kind) in enumerate(wanted):
        if any(day in plans for day in range(first - 3, first + length + 3)):
            continue
        near = {"visit": grandparents, "weekend": _off(rng, home_on(first), rng.uniform(70, 300))}
        place = near.get(kind, HOLIDAYS[rng.integers(len(HOLIDAYS))])
        for day in range(first, first + length):
            if kind == "tour" and rng.random() < 0.4:
                place = _off(rng, place, rng.uniform(50, 300))
            plans[day] = trip, place
    return plans


def family_life(seed, *, eagerness=1):
    """`eagerness` multiplies the photos of a day. How often the family takes any at home comes from the seed."""
    rng, photos = np.random.default_rng(seed), []
    homes, move = rng.choice(len(HOMES), 2, replace=False), rng.integers(200, 900)
    everyday, with_camera = rng.uniform(0.1, 0.7), rng.uniform(0.1, 0.4)

    def home_on(day):
        return HOMES[homes[int(day >= move)]]

    def shoot(day, place, count, trip=NO_TRIP, hours=(8, 22), unlocated=with_camera):
        spots = [_off(rng, place, rng.exponential(3)) for _ in range(3)]
        for hour in rng.uniform(*hours, count * eagerness):
            spot = np.add(spots[int(hour) // 8], rng.normal(0, 0.002, 2))
            located = spot if rng.random() > unlocated else (np.nan, np.nan)
            photos.append((START + day * 86_400 + int(hour * 3_600), SECOND, *located, trip))

    plans = _plans(rng, home_on)
    someone_stays = {trip for trip, _ in plans.values() if rng.random() < 0.02}
    for day in range(DAYS):
        if day in plans:
            trip, place = plans[day]
            is_end = day - 1 not in plans or day + 1 not in plans
            if is_end or rng.random() > 0.15:
                # Now and then only the camera is taken along for the day.
                unlocated = 1 if rng.random() < (0.02 if is_end else 0.15) else with_camera
                shoot(day, _off(rng, place, rng.exponential(8)), rng.integers(3, 30), trip, unlocated=unlocated)
            if day - 1 not in plans and rng.random() < 0.3:
                shoot(day, home_on(day), 2, hours=(6, 7))
            if trip in someone_stays and rng.random() < everyday:
                shoot(day, home_on(day), 2, unlocated=0)
        elif day % 7 >= 5 and rng.random() < 0.2:
            shoot(day, _off(rng, home_on(day), rng.uniform(10, 90)), rng.integers(5, 25), hours=(10, 17))
        elif rng.random() < everyday:
            shoot(day, home_on(day), rng.geometric(0.3))
    photos += [(0, 0, np.nan, np.nan, NO_TRIP)] * (len(photos) // 20)
    table = np.array(photos)
    seconds, precision, trips = table[:, [0, 1, 4]].astype(np.int64).T
    return Life(Circumstances(seconds, precision, table[:, 2:4]), trips)


def judged(life):
    """How many trips there are, how many came out whole, and how many were found that are none.

    A trip is whole if one trip that was found has all of its photos, and at most one in twenty others.
    """
    found, trips, whole = life.known.occasions, np.setdiff1d(life.trips, NO_TRIP), 0
    for trip in trips:
        own = found.numbers[life.trips == trip]
        is_in_one = (own == own[0]).all() and found.is_trip[own[0]]
        whole += bool(is_in_one and len(own) >= 0.95 * (found.numbers == own[0]).sum())
    invented = np.setdiff1d(np.flatnonzero(found.is_trip), found.numbers[life.trips != NO_TRIP])
    return len(trips), whole, len(invented)
