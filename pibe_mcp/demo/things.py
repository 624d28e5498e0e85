"""The demo's close-ups."""

import math

from pibe_mcp.demo.canvas import Drawing, Paint, arc, mix, place


def fish(c: Drawing) -> None:
    light, deep = c.palette("#3fd6cf #05607a", "#52d9c0 #06666e", "#2cc3d6 #07507a")
    c.gradient([light, deep])
    for _ in range(4):
        x = c.x(0, 1.1)
        c.shape([(x, 0), (x + c.between(4, 12), 0), (x - 8, c.height), (x - 34, c.height)], "white", 0.06)
    for _ in range(c.chance.randint(6, 12)):
        x, phase, weed = c.x(), c.between(0, 6), mix(deep, c.chance.choice(["#2fd08a", "#04404f"]), 0.55)
        stem = [(x + 2 * math.sin(phase + step * 0.7), c.height - 3 * step) for step in range(c.chance.randint(7, 15))]
        c.stroke(stem, 2.2, weed)
    c.hill(c.height - 5, 2.5, mix(deep, "#032b3d", 0.55))
    for _ in range(14):
        c.disc(c.x(), c.y(0, 0.8), c.between(0.5, 1.8), "white", 0.3)
    body, band = c.chance.choice([("#ff7f2a", "white"), ("#ffd23f", "#1d3557"), ("#ff5d5d", "#ffe8d1")])
    way, girth, count = c.chance.choice([-1, 1]), c.between(0.36, 0.5), c.chance.choice([1, 2, 3, 5, 8])
    for x, y, size in c.spots(count, 9, 37 / count**0.35, 0.03, 0.92):
        tilt = c.between(-0.25, 0.25)
        fin = mix(body, "#b3261e", 0.3)
        parts: list[tuple[list[tuple[float, float]], Paint]] = [
            ([(-0.45, 0), (-1.02, -0.42), (-0.88, 0), (-1.02, 0.42)], fin),
            ([(0.45, -girth * 0.8), (-0.05, -girth - 0.24), (-0.35, -girth * 0.6)], fin),
            ([(0.3, girth * 0.8), (-0.05, girth + 0.18), (-0.15, girth * 0.6)], fin),
            (arc(0.15, 0, 0.75, girth), body),
        ]
        for start in (0.2, 0.3):
            edge = arc(0.15, 0, 0.75, girth, start, 0.04)
            parts.append((edge + [(a, -b) for a, b in reversed(edge)], band))
        parts += [(arc(0.6, -0.08, 0.095, 0.095), "white"), (arc(0.62, -0.08, 0.055, 0.055), "#14213d")]
        parts.append(([(0.3, 0.06), (0.02, 0.03), (0.1, 0.25)], fin))
        for points, paint in parts:
            c.shape(place([(a * way, b) for a, b in points], x, y, size, tilt), paint)


def flowers(c: Drawing) -> None:
    top, low = c.palette("#ffd9e6 #f9a8c6", "#fde2ef #e9a6d6", "#ffe3e3 #ffa9bb")
    c.gradient([top, low])
    for _ in range(10):
        c.disc(c.x(), c.y(), c.between(4, 14), "white", 0.16)
    count, petals = c.chance.choice([1, 3, 4, 6, 9]), c.chance.choice([5, 6, 8, 12])
    heads = c.spots(count, 8, 31 / count**0.3, 0.04, 0.8)
    for x, y, _ in heads:
        bend, green = c.between(-9, 9), mix("#2d7d52", "#62a85a", c.between(0, 1))
        stem = [(x + bend * (step / 8) ** 2, y + (c.height - y) * step / 8) for step in range(9)]
        c.stroke(stem, 1.4, green)
        c.leaf(*stem[6], c.between(12, 20), -0.6, green)
        c.leaf(*stem[7], c.between(12, 20), -2.5, green)
    for x, y, size in heads:
        paint, turn = c.chance.choice(["#e0218a", "#f2457d", "#c2185b", "#a53fb5", "#fff8fb"]), c.between(0, 6)
        for reach, offset, tone in ((1, 0, mix(paint, "#8a1253", 0.16)), (0.8, 0.5, mix(paint, "white", 0.14))):
            for petal in range(petals):
                outline = arc(0.56, 0, 0.44, 0.08 + 1.05 / petals)
                c.shape(place(outline, x, y, size * reach, turn + math.tau * (petal + offset) / petals), tone)
        c.disc(x, y, size * 0.24, "#f59e0b")
        c.disc(x - size * 0.03, y - size * 0.03, size * 0.18, "#ffcf3f")


def balloons(c: Drawing) -> None:
    top, low, land = c.palette("#9d8fe8 #ffe0d1 #6f62b8", "#b39df0 #fde4ee #7d5fb2", "#8f9cf0 #f3defa #5f64b5")
    c.gradient([top, mix(top, low, 0.6), low])
    c.clouds(c.chance.randint(2, 5), 0.75, mix(low, "white", 0.5))
    c.hill(c.y(0.82, 0.88), 4, mix(land, low, 0.5))
    c.hill(c.y(0.92, 0.97), 3, land)
    side = [*arc(0, -0.32, 0.64, 0.66, 0.75, 0.36), (0.15, 0.58)]
    count = c.chance.choice([1, 2, 3, 5])
    for x, y, size in c.spots(count, 9, 39 / count**0.2, 0.03, 0.9):
        cloth = c.chance.sample(["#ef3e4a", "#ffc43d", "#fff6e8", "#18a5a7", "#ff7b39", "#3a3f9e"], 2)
        for rope in (-1, 1):
            c.line(place([(0.14 * rope, 0.58), (0.08 * rope, 0.78)], x, y, size), size * 0.015, "#4a3328")
        for index, share in enumerate((1, 0.8, 0.52, 0.18)):
            gore = [(a * share, b) for a, b in side] + [(-a * share, b) for a, b in reversed(side)]
            c.shape(place(gore, x, y, size), cloth[index % 2])
        c.shape(place(side + [(a * 0.52, b) for a, b in reversed(side)], x, y, size), "#2a1a5e", 0.14)
        c.shape(place([(-0.11, 0.76), (0.11, 0.76), (0.085, 0.93), (-0.085, 0.93)], x, y, size), "#8a5630")


def planets(c: Drawing) -> None:
    void, glow = c.palette("#0c0518 #3c1259", "#100520 #52124f", "#08051a #2b1566")
    c.gradient(c.chance.sample([void, glow], 2))
    c.stars(130)
    spots = c.spots(c.chance.randint(2, 5), 4, c.between(33, 44))
    for x, y, room in spots:
        paint = c.chance.choice(["#f4a259", "#e76f51", "#5fc9c0", "#c58af0", "#f2cc8f", "#6c9cf5"])
        radius, tilt, ringed = room * 0.68, c.between(-0.6, 0.6), room > 20 and c.chance.random() < 0.7
        c.disc(x, y, radius * 1.14, paint, 0.1)
        if ringed:
            _ring(c, x, y, radius, tilt, 0.5, paint)
        c.disc(x, y, radius, paint)
        for band in range(6):
            edge = arc(0, 0, 1, 1, -0.17 + band * 0.06, c.between(0.015, 0.04))
            stripe = place(edge + [(-a, b) for a, b in reversed(edge)], x, y, radius, tilt)
            c.shape(stripe, "white" if band % 2 else glow, 0.22)
        night = arc(0, 0, 1, 1, 0.75, 0.5) + arc(0, 0, 0.45, 1, 0.25, -0.5)
        c.shape(place(night, x, y, radius, 0.5), void, 0.35)
        if ringed:
            _ring(c, x, y, radius, tilt, 0, paint)


def _ring(c: Drawing, x: float, y: float, radius: float, tilt: float, start: float, paint: Paint) -> None:
    for outer, inner, pale in ((1.85, 1.62, 0.35), (1.56, 1.3, 0.7)):
        half = arc(0, 0, outer, outer / 4, start, 0.5) + arc(0, 0, inner, inner / 4, start + 0.5, -0.5)
        c.shape(place(half, x, y, radius, tilt), mix(paint, "white", pale))


def fruit(c: Drawing) -> None:
    c.gradient(c.palette("#fff3a3 #ffe45e", "#f4f7a1 #dbe85a", "#fff0b8 #ffd84d"))
    kinds = c.chance.sample([_citrus, _melon, _apple, _cherries], c.chance.randint(1, 3))
    count = c.chance.choice([3, 5, 8, 12])
    for _ in range(12):
        c.leaf(c.x(), c.y(), c.between(7, 13), c.between(0, 6), "#8cc04b")
    for index, (x, y, size) in enumerate(c.spots(count, 11, 48 / count**0.35)):
        kinds[index % len(kinds)](c, x, y, size * 0.92, c.between(-0.6, 0.6))


def _citrus(c: Drawing, x: float, y: float, size: float, tilt: float) -> None:
    paint = c.chance.choice(["#ff8c1a", "#ff8c1a", "#6fb52c", "#f9594f"])
    c.disc(x, y, size, paint)
    c.disc(x, y, size * 0.89, "#fffbe6")
    for part in range(9):
        segment = [(0.1, 0), *arc(0, 0, 0.82, 0.82, -0.047, 0.094)]
        c.shape(place(segment, x, y, size, tilt + math.tau * part / 9), mix(paint, "#ffe680", 0.25))


def _melon(c: Drawing, x: float, y: float, size: float, tilt: float) -> None:
    for radius, paint in ((1, "#23803f"), (0.9, "#e4f7c5"), (0.82, "#f43f54")):
        c.shape(place(arc(0, -0.3, radius, radius, 0, 0.5), x, y, size, tilt), paint)
    for seed in place(arc(0, -0.3, 0.55, 0.55, 0.06, 0.38)[::6], x, y, size, tilt):
        c.shape(arc(*seed, size * 0.035, size * 0.06, angle=tilt), "#33191c")


def _apple(c: Drawing, x: float, y: float, size: float, tilt: float) -> None:
    paint = c.chance.choice(["#e02b33", "#e02b33", "#7cb82f"])
    stalk = place([(0, -0.45), (0.03, -0.75), (0.12, -0.92)], x, y, size, tilt)
    c.stroke(stalk, size * 0.08, "#6b4226")
    c.leaf(*stalk[1], size * 0.55, tilt - 0.3, "#2f8f46")
    for side in (-1, 1):
        c.shape(place(arc(0.27 * side, 0.14, 0.58, 0.76, angle=0.2 * side), x, y, size, tilt), paint)
    c.shape(place(arc(-0.48, -0.12, 0.09, 0.24, angle=0.35), x, y, size, tilt), "white", 0.45)


def _cherries(c: Drawing, x: float, y: float, size: float, tilt: float) -> None:
    top, *berries = place([(0.1, -0.8), (-0.45, 0.35), (0.42, 0.45)], x, y, size, tilt)
    for a, b in berries:
        c.stroke([top, (a, b)], size * 0.06, "#4b7f2c")
        c.disc(a, b, size * 0.39, "#c1122f")
        c.disc(a - size * 0.14, b - size * 0.13, size * 0.08, "white", 0.55)
    c.leaf(*top, size * 0.7, tilt + 0.2, "#2f8f46")
