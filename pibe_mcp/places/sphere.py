"""Distances on the Earth. Coordinates are rows of latitude and longitude in degrees, [n, 2]."""

from collections.abc import Iterator

import numpy as np

from pibe_mcp.arrays import Floats, Ids, in_chunks

EARTH_KM = 6_371
DEGREE_KM = EARTH_KM * np.pi / 180


def in_space(coordinates: Floats) -> Floats:
    """Points in kilometres from the Earth's centre, [n, 3]. The date line and the poles are nothing special there."""
    north, east = np.radians(coordinates).T
    axes = np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)
    points: Floats = np.stack(axes, axis=-1) * EARTH_KM
    return points


def km_between(points: Floats, others: Floats) -> Floats:
    """Along the surface, between points in space. The two broadcast."""
    chord = np.sqrt(np.square(points - others).sum(axis=-1))
    km: Floats = 2 * EARTH_KM * np.arcsin(np.minimum(chord / (2 * EARTH_KM), 1))
    return km


def squared_km(points: Floats, others: Floats) -> Floats:
    """From each point to each other, [n, m], in a straight line. That is quick, and over a short way as good."""
    squares: Floats = points @ (-2 * others.T)
    squares += 2 * EARTH_KM**2
    return squares


def cells_of(coordinates: Floats, degrees: float) -> Ids:
    """The number of each one's cell in a grid."""
    rows, columns = np.floor((coordinates + np.array([90, 180])) / degrees).astype(np.int64).T
    cells: Ids = rows * (round(360 / degrees) + 1) + columns
    return cells


def batches(coordinates: Floats, degrees: float, most: int = 1_000) -> Iterator[Ids]:
    """The rows, a few at a time that lie in one cell of a grid. Those of a cell keep their order."""
    cells = cells_of(coordinates, degrees)
    order = cells.argsort(kind="stable")
    for rows in np.split(order, np.flatnonzero(np.diff(cells[order])) + 1):
        yield from in_chunks(rows, most)
