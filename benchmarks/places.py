"""Places and `browse by`: how often they are right, and what they cost.

Run `python -m benchmarks.places DATA WORK`, with the folders that `python -m benchmarks` takes.
"""

import asyncio
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import psutil

from benchmarks.common import Race, Setting, Table, median, served
from benchmarks.family import family_life, judged
from benchmarks.known_places import known_places
from benchmarks.large import collection_of
from benchmarks.library import give_a_life
from pibe_mcp.places.gazetteer import place_at

# The rules were worked out on the seeds below 12.
SEEDS = range(1_000, 1_050)
SIZE, ROUNDS = 100_000, 5
CALLS = {
    "`by` date": {"by": "date"},
    "`by` date, in one year": {"by": "date", "where": {"since": "2019", "until": "2019"}},
    "`by` place": {"by": "place"},
    "`by` person": {"by": "person"},
    "`where.place`": {"where": {"place": "Italy"}},
}


async def places(setting):
    known_coordinates()
    trips()
    await speed(await collection_of(setting, SIZE))


def known_coordinates():
    table = Table("Well-known coordinates", "kind", "country right", "town right")
    asked, right = Counter(), Counter()
    for known in known_places():
        place = place_at(known.latitude, known.longitude)
        for kind in (known.kind, "all"):
            asked.update({(kind, "country"): 1, (kind, "town"): int(known.towns is not None)})
            right.update({(kind, "country"): int(known.is_country(place)), (kind, "town"): int(known.is_town(place))})
    for kind in sorted(dict.fromkeys(kind for kind, _ in asked), key=lambda kind: kind == "all"):
        table.row(kind, *(f"{right[kind, what]} of {asked[kind, what]}" for what in ("country", "town")))


def trips():
    counts = np.array([judged(family_life(seed)) for seed in SEEDS])
    (made, whole, invented), worst = counts.sum(axis=0), (counts[:, 1] / counts[:, 0]).min()
    table = Table("Trips", "families", "trips", "whole", "in the worst family", "found and not made")
    table.row(len(SEEDS), made, f"{whole / made:.1%}", f"{worst:.0%}", invented)


async def _cpu_seconds(folder, arguments):
    """Of a new server's first `browse`, and of the same one again."""
    async with served(folder, "--read-only") as session:
        (server,) = psutil.Process().children()
        used = [sum(server.cpu_times()[:2])]
        for _ in range(2):
            await session("browse", **arguments)
            used.append(sum(server.cpu_times()[:2]))
    return np.diff(used).tolist()


async def speed(folder):
    give_a_life(folder, SIZE)

    async def measured(arguments):
        return map(median, zip(*[await _cpu_seconds(folder, arguments) for _ in range(ROUNDS)], strict=True))

    plain, _ = await measured({})
    race = Race(f"A server's first call on {SIZE:,} images, in processor time")
    for name, arguments in CALLS.items():
        first, again = await measured(arguments)
        race.at_most(f"{name} (again: {again * 1000:.0f} ms)", first, "a first `browse`", plain, 3)


if __name__ == "__main__":
    asyncio.run(places(Setting(*(Path(folder).resolve() for folder in sys.argv[1:3]))))
