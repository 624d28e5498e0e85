"""The brushes that the demo's pictures are drawn with."""

import math
import random
from collections.abc import Iterable, Sequence

import numpy as np
from PIL import Image, ImageColor, ImageDraw

Colour = tuple[int, ...]
Paint = Colour | str
Point = tuple[float, float]

_OVERSAMPLING = 2


def rgb(paint: Paint) -> Colour:
    return ImageColor.getrgb(paint) if isinstance(paint, str) else paint


def mix(first: Paint, second: Paint, share: float) -> Colour:
    return tuple(round(a + (b - a) * share) for a, b in zip(rgb(first), rgb(second), strict=True))


def arc(x: float, y: float, rx: float, ry: float, start: float = 0, turns: float = 1, angle: float = 0) -> list[Point]:
    """Points along an ellipse, clockwise from the right, with `start` and `turns` in whole turns."""
    steps = (math.tau * (start + turns * step / 36) for step in range(37))
    return place(((rx * math.cos(at), ry * math.sin(at)) for at in steps), x, y, 1, angle)


def place(points: Iterable[Point], x: float, y: float, size: float, angle: float = 0) -> list[Point]:
    """A shape drawn about the origin, scaled, turned and moved."""
    cos, sin = size * math.cos(angle), size * math.sin(angle)
    return [(x + a * cos - b * sin, y + a * sin + b * cos) for a, b in points]


class Drawing:
    """A picture whose shorter side is 100 units, with its own source of chance."""

    def __init__(self, size: tuple[int, int], chance: random.Random) -> None:
        self.chance = chance
        self.between = chance.uniform
        self.width, self.height = (100 * side / min(size) for side in size)
        self._scale = _OVERSAMPLING * min(size) / 100
        self._image = Image.new("RGB", (size[0] * _OVERSAMPLING, size[1] * _OVERSAMPLING))
        self._draw = ImageDraw.Draw(self._image, "RGBA")

    def finish(self) -> Image.Image:
        return self._image.reduce(_OVERSAMPLING)

    def x(self, low: float = 0, high: float = 1) -> float:
        return self.width * self.between(low, high)

    def y(self, low: float = 0, high: float = 1) -> float:
        return self.height * self.between(low, high)

    def palette(self, *choices: str) -> list[Colour]:
        """A blend of two of the choices, each a list of colours, so that no two pictures have quite the same."""
        first, second = (choice.split() for choice in self.chance.sample(choices, 2))
        share = self.between(0, 0.35)
        return [mix(a, b, share) for a, b in zip(first, second, strict=True)]

    def spots(self, count: int, low: float, high: float, top: float = 0, bottom: float = 1) -> list[tuple[float, ...]]:
        """Up to `count` circles (x, y, radius) that do not touch, from the smallest to the largest."""
        found: list[tuple[float, ...]] = []
        for attempt in range(40 * count):
            radius = high if attempt == 0 else self.between(low, high)
            x = self.between(radius, self.width - radius)
            y = self.between(self.height * top + radius, self.height * bottom - radius)
            if all(math.hypot(x - a, y - b) > radius + other for a, b, other in found):
                found.append((x, y, radius))
            if len(found) == count:
                break
        return sorted(found, key=lambda spot: spot[2])

    def gradient(self, paints: Sequence[Paint], top: float = 0, bottom: float | None = None) -> None:
        start, end = round(top * self._scale), round((bottom or self.height) * self._scale)
        along = np.linspace(0, len(paints) - 1, end - start)
        channels = [np.interp(along, range(len(paints)), each) for each in zip(*map(rgb, paints), strict=True)]
        column = Image.fromarray(np.stack(channels, 1).astype(np.uint8)[:, None])
        self._image.paste(column.resize((self._image.width, end - start), Image.Resampling.NEAREST), (0, start))

    def shape(self, points: Iterable[Point], paint: Paint, opacity: float = 1) -> None:
        self._draw.polygon(place(points, 0, 0, self._scale), _ink(paint, opacity))

    def line(self, points: Iterable[Point], width: float, paint: Paint, opacity: float = 1) -> None:
        self._draw.line(place(points, 0, 0, self._scale), _ink(paint, opacity), max(1, round(width * self._scale)))

    def disc(self, x: float, y: float, radius: float, paint: Paint, opacity: float = 1) -> None:
        self._draw.circle((x * self._scale, y * self._scale), radius * self._scale, _ink(paint, opacity))

    def box(self, x: float, y: float, width: float, height: float, paint: Paint, opacity: float = 1) -> None:
        self._draw.rectangle(place([(x, y), (x + width, y + height)], 0, 0, self._scale), _ink(paint, opacity))

    def stroke(self, points: Sequence[Point], width: float, paint: Paint) -> None:
        """A line with round ends and corners."""
        self.line(points, width, paint)
        for x, y in points:
            self.disc(x, y, width / 2 - 0.1, paint)

    def sun(self, x: float, y: float, radius: float, paint: Paint) -> None:
        for halo in (2.1, 1.65, 1.28):
            self.disc(x, y, radius * halo, paint, 0.13)
        self.disc(x, y, radius, paint)

    def hill(self, level: float, swell: float, paint: Paint, length: float = 20) -> list[Point]:
        """Fills everything under a rolling line, and returns the line."""
        first, second, length = self.between(0, 7), self.between(0, 7), length * self.between(0.8, 1.3)
        xs = np.linspace(0, self.width, 70)
        ys = level + swell * (np.sin(xs / length + first) + 0.35 * np.sin(2.3 * xs / length + second))
        crest = list(zip(xs.tolist(), ys.tolist(), strict=True))
        self.shape([*crest, (self.width, self.height), (0, self.height)], paint)
        return crest

    def stars(self, count: int, bottom: float = 1) -> None:
        for _ in range(count):
            self.disc(self.x(), self.y(0, bottom), self.between(0.15, 0.45), "white", self.between(0.3, 1))

    def clouds(self, count: int, bottom: float, paint: Paint = "white") -> None:
        for _ in range(count):
            x, y, size = self.x(), self.y(0.1, bottom), self.between(3, 6.5)
            self.stroke([(x - 2 * size, y), (x + 2 * size, y)], size, paint)
            self.disc(x - 0.6 * size, y - 0.65 * size, size, paint)
            self.disc(x + 0.8 * size, y - 0.45 * size, 0.75 * size, paint)

    def birds(self, bottom: float, paint: Paint) -> None:
        x, y = self.x(0.15, 0.85), self.y(0.12, bottom)
        for _ in range(self.chance.randint(0, 5)):
            wings = [(-1, -0.3), (-0.45, -0.45), (0, 0), (0.45, -0.45), (1, -0.3)]
            at = x + self.between(-14, 14), y + self.between(-7, 7)
            self.line(place(wings, *at, self.between(1.6, 3), self.between(-0.3, 0.3)), 0.45, paint)

    def pine(self, x: float, y: float, height: float, paint: Paint) -> None:
        side = [(0.11, -0.72), (0.055, -0.73), (0.17, -0.48), (0.09, -0.5), (0.23, -0.2), (0.025, -0.23), (0.025, 0.1)]
        self.shape(place([(0, -1), *side, *((-a, b) for a, b in reversed(side))], x, y, height), paint)

    def leaf(self, x: float, y: float, length: float, angle: float, paint: Paint, girth: float = 0.22) -> None:
        side = [(step / 12, girth * math.sin(math.pi * step / 12)) for step in range(13)]
        self.shape(place(side + [(a, -b) for a, b in reversed(side)], x, y, length, angle), paint)
        self.shape(place(side, x, y, length, angle), "black", 0.1)


def _ink(paint: Paint, opacity: float) -> Colour:
    return (*rgb(paint), round(255 * opacity))
