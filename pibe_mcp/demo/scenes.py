"""The demo's landscapes."""

from pibe_mcp.demo.canvas import Drawing, arc, mix, place


def sunset(c: Drawing) -> None:
    top, middle, low, dark = c.palette(
        "#5b2a6e #e8505b #ffc15e #2c1642", "#b83b5e #ff7b4a #ffd97d #43183f", "#d9482f #ff9440 #ffe08a #4d1b2e"
    )
    horizon, x, radius = c.y(0.5, 0.7), c.x(0.25, 0.75), c.between(9, 17)
    c.gradient([top, middle, low], 0, horizon)
    c.sun(x, horizon - radius * c.between(0, 1.3), radius, "#fff3c4")
    for _ in range(c.chance.randint(2, 6)):
        left, y = c.x(-0.1, 0.9), horizon * c.between(0.15, 0.7)
        c.stroke([(left, y), (left + c.between(12, 36), y)], c.between(1.4, 3), mix(middle, low, 0.5))
    if c.chance.random() < 0.6:
        c.shape(arc(c.chance.choice([0, c.width]), horizon + 3, c.between(22, 42), c.between(8, 15), 0.5, 0.5), top)
    c.gradient([mix(middle, top, 0.35), mix(top, dark, 0.7)], horizon)
    for row in range(int((c.height - horizon) / 3)):
        y, half, shift = horizon + 1.2 + row * 3, radius * c.between(0.4, 1.2) * (1 - row / 30), c.between(-3, 3)
        c.stroke([(x + shift - half, y), (x + shift + half, y)], 1.1, mix("#ffe9a8", middle, min(1, row / 15)))
        c.box(c.x(), y + 1.3, c.between(5, 16), 0.35, low, 0.35)
    c.birds(0.35, dark)
    if c.chance.random() < 0.5:
        foot, lean = (c.x(0.03, 0.15), 1) if x > c.width / 2 else (c.x(0.85, 0.97), -1)
        tall = c.y(0.55, 0.75)
        trunk = [(foot + lean * 14 * (step / 8) ** 2, c.height - tall * step / 8) for step in range(9)]
        c.stroke(trunk, 2.4, dark)
        for frond in range(8):
            c.leaf(*trunk[-1], c.between(17, 24), -3.8 + frond * 0.63 + c.between(-0.1, 0.1), dark, 0.11)
        c.shape(arc(foot, c.height + 2, 38, 10), dark)


def mountains(c: Drawing) -> None:
    sky, haze, rock = c.palette("#8fb8de #eef5fb #51688f", "#b4c3e0 #fbeee8 #5f6791", "#a5cbdd #f2fafc #476a85")
    c.gradient([sky, haze, haze])
    c.sun(c.x(0.1, 0.9), c.y(0.12, 0.25), c.between(4, 7), "#fffdf2")
    c.clouds(c.chance.randint(0, 3), 0.35)
    ground = c.y(0.8, 0.88)
    peaks = [(c.x(), c.between(0.4, 0.6), 0.55) for _ in range(4)] + [(c.x(0.3, 0.7), c.between(0.68, 0.85), 0.1)]
    for x, share, distance in peaks + [(c.x(), c.between(0.35, 0.55), 0) for _ in range(c.chance.randint(0, 2))]:
        size, wide, snow = ground * share, c.between(0.8, 1.1), c.between(0.36, 0.52)
        c.shape(
            place([(0, 0), (wide * 1.2, 1.2), (-wide * 1.2, 1.2)], x, ground - size, size), mix(rock, haze, distance)
        )
        hem = [
            (wide * snow * (1 - step / 3), snow + (-0.1 if step % 2 else 0.05 * (0 < step < 6))) for step in range(7)
        ]
        c.shape(place([(0, 0), *hem], x, ground - size, size), "white")
        shade = [(0, 0), (-0.05, 0.25), (0.1, 0.45), (0.02, 0.68), (0.3, 1.2), (wide * 1.2, 1.2)]
        c.shape(place(shade, x, ground - size, size), "#27407a", 0.24 * (1 - distance))
    for x, y in c.chance.sample(c.hill(ground, 2.5, mix(sky, "white", 0.7)), c.chance.randint(5, 16)):
        c.pine(x, y + 2, c.between(8, 16), mix(rock, "#12303f", 0.7))
    c.hill(ground + 8, 2.5, "#fbfdff")
    c.stars(c.chance.choice([0, 120]))


def forest(c: Drawing) -> None:
    mist, green, dark = c.palette("#e6f4cf #5fae7b #0e3b2e", "#f6f3c0 #7fb356 #1b4020", "#d5f0de #3f9e82 #0a3534")
    c.gradient([mix(mist, green, 0.3), mist, mist])
    c.sun(c.x(0.15, 0.85), c.y(0.14, 0.3), c.between(6, 11), "#fffde8")
    c.birds(0.2, dark)
    start, tall = c.between(0.36, 0.55), c.between(7, 10)
    for layer, paint in enumerate([mix(mist, green, 0.45), mix(mist, green, 0.85), mix(green, dark, 0.4), dark]):
        crest = c.hill(c.height * (start + (0.95 - start) * layer / 3), c.between(2, 6), paint)
        for x, y in c.chance.sample(crest, (34, 22, 13, c.chance.randint(3, 6))[layer]):
            c.pine(x, y + 3, tall * (1.3, 2.1, 3.3, 6)[layer] * c.between(0.7, 1.25), paint)


def city(c: Drawing) -> None:
    night, glow, wall = c.palette("#0a1238 #35509e #0a0f2b", "#0d1240 #5a4aa6 #100f30", "#06183a #1f6a9c #06142b")
    street = c.y(0.78, 0.95)
    c.gradient([night, mix(night, glow, 0.4), glow], 0, street)
    c.stars(50, 0.5)
    c.sun(c.x(0.1, 0.9), c.y(0.12, 0.25), c.between(4, 8), "#fdf6d8")
    c.gradient([mix(glow, night, 0.5), night], street)
    for paint, tallest, lit in (
        (mix(glow, wall, 0.45), c.between(0.55, 0.75), 0.15),
        (wall, c.between(0.4, 0.65), 0.55),
    ):
        x = c.between(-6, 0)
        while x < c.width:
            columns, height = c.chance.randint(3, 5), street * tallest * c.between(0.35, 1)
            width, roof = columns * 3.2 + 1.8, street - height
            c.box(x, roof, width, height, paint)
            if c.chance.random() < 0.35:
                c.box(x + width / 4, roof - 3, width / 2, 3, paint)
                c.shape(place([(-1, 0), (0, -10), (1, 0)], x + width / 2, roof - 3, 1), paint)
            for window in range(columns * int(height / 4.4 - 0.5)):
                if c.chance.random() < lit:
                    light = c.chance.choice(["#ffd76a", "#ffe9a8", "#ffb74d"])
                    c.box(x + 1.7 + window % columns * 3.2, roof + 2.4 + window // columns * 4.4, 1.5, 2.1, light)
            x += width + c.between(0, 3)
    for _ in range(45):
        c.box(c.x(), c.between(street + 1, c.height), c.between(2, 8), 0.4, "#ffd76a", c.between(0.2, 0.7))


def desert(c: Drawing) -> None:
    sky, haze, sand, shade = c.palette(
        "#f7c873 #fdeec4 #eeb05c #b9622d", "#f3d9a4 #fff4d9 #e9a752 #c2702f", "#f5b971 #ffe6b8 #e5984d #a8502a"
    )
    c.gradient([sky, haze, haze])
    c.sun(c.x(0.15, 0.85), c.y(0.15, 0.3), c.between(7, 12), "#fffbe9")
    level, pyramids = c.y(0.52, 0.66), c.chance.random() < 0.35
    for _ in range(c.chance.randint(2, 3)):
        x, size = c.x(0.1, 0.9), c.between(18, 36)
        mesa = [(-0.9, 0), (-0.5, -0.4), (-0.42, -0.85), (0.35, -0.85), (0.45, -0.42), (0.9, 0)]
        outline = [(-1, 0), (0, -1.1), (1, 0)] if pyramids else mesa
        c.shape(place(outline, x, level + 6, size), mix(sand, shade, 0.35))
        c.shape(place([(0.3, 0), *outline[len(outline) // 2 :]], x, level + 6, size), mix(sand, shade, 0.75))
    for layer, paint in enumerate([mix(sand, haze, 0.4), sand, mix(sand, shade, 0.4), mix(sand, shade, 0.8)]):
        c.hill(level + (c.height - level) * layer / 3.8, 2 + layer, paint)
    count = c.chance.randint(1, 3)
    for index in range(count):
        x, y = c.x((index + 0.25) / count, (index + 0.75) / count), c.y(0.82, 0.96)
        size, green = c.between(22, 50), mix("#2f6b45", "#5c8a44", c.between(0, 1))
        c.shape(arc(x + size * 0.15, y + size * 0.05, size * 0.3, size * 0.04), "#5c2a12", 0.25)
        c.stroke([(x, y), (x, y - size)], size * 0.15, green)
        for side in (-1, 1):
            up = c.between(0.3, 0.55)
            arm = [(0, -up), (0.17 * side, -up), (0.23 * side, -up - 0.06), (0.23 * side, -up - 0.28)]
            c.stroke(place(arm, x, y, size), size * 0.11, green)
        c.line([(x - size * 0.02, y), (x - size * 0.02, y - size)], size * 0.02, "white", 0.2)


def sailing(c: Drawing) -> None:
    sky, haze, sea, deep = c.palette(
        "#3d9be9 #cdeafe #1e78d0 #0b3f8f", "#5ab0f0 #e3f4ff #2a8ad8 #124a9c", "#2f86dd #b9e0fb #1668c0 #0a347c"
    )
    horizon = c.y(0.55, 0.68)
    c.gradient([sky, haze], 0, horizon)
    c.clouds(c.chance.randint(2, 4), 0.42, mix(haze, "white", 0.5))
    c.birds(0.3, "white")
    c.gradient([mix(sea, haze, 0.25), sea], horizon)
    count = c.chance.randint(1, 3)
    slots = c.chance.sample(range(count), count)
    for index, slot in enumerate(slots):
        near = (index + 1) / count
        x, y = c.x((slot + 0.4) / count, (slot + 0.6) / count), horizon + (c.height - horizon) * 0.55 * near
        size, way, heel = c.between(46, 60) * near, c.chance.choice([-1, 1]), c.between(-0.09, 0.09)
        trim = c.chance.choice(["#e63946", "#ffb703", "#f3722c", "#14284b"])
        for points, paint in (
            ([(-0.012, 0), (-0.012, -1.1), (0.012, -1.1), (0.012, 0)], "#3b2f2f"),
            ([(-0.03, -0.17), (-0.03, -1.02), (-0.25, -0.68), (-0.39, -0.4), (-0.46, -0.17)], "white"),
            ([(-0.03, -0.36), (-0.03, -0.46), (-0.36, -0.46), (-0.402, -0.36)], trim),
            ([(0.03, -0.17), (0.03, -0.92), (0.26, -0.55), (0.42, -0.17)], c.chance.choice([trim, "#fff4dd"])),
            ([(0, -1.1), (-0.15, -1.06), (0, -1.02)], trim),
            ([(-0.48, -0.11), (0.54, -0.13), (0.34, 0.1), (-0.39, 0.1)], trim),
            ([(-0.48, -0.11), (0.54, -0.13), (0.51, -0.09), (-0.465, -0.075)], "white"),
        ):
            c.shape(place([(a * way, b) for a, b in points], x, y, size, heel), paint)
        c.hill(y + size * 0.03, near, mix(sea, deep, 0.4 * near), 4)
    c.hill(c.height - 7, 1.6, mix(sea, deep, 0.8), 5)
    for _ in range(14):
        c.box(c.x(), c.between(y + 4, c.height), c.between(3, 9), 0.4, "white", 0.4)


def autumn(c: Drawing) -> None:
    sky, field, bark = c.palette("#fbe7cf #c9772e #4a2618", "#f3dcc6 #b5562a #3d2018", "#fdf0d5 #b8862f #50301c")
    foliage = ["#c1351d", "#e2601c", "#f09a1e", "#9e2a1b"]
    c.gradient([mix(sky, "#e58f65", 0.4), sky, sky])
    level = c.y(0.66, 0.76)
    far = c.chance.sample(c.hill(level, 4, mix(field, sky, 0.5)), 6)
    c.hill(level + 10, 3, field)
    count = c.chance.randint(1, 3)
    near = [(c.x((at + 0.3) / count, (at + 0.7) / count), c.y(0.88, 0.95)) for at in range(count)]
    for x, y in far + near:
        close = (x, y) in near
        size = c.between(58, 76) - 5 * count if close else c.between(14, 24)
        leaves = mix(c.chance.choice(foliage), sky, 0 if close else 0.45)
        for tuft in range(11):
            at = x + size * c.between(-0.22, 0.22), y - size * c.between(0.52, 0.88)
            c.disc(*at, size * c.between(0.14, 0.2), mix(mix(leaves, bark, 0.2), "#ffc247", tuft / 36))
        tree = [(-0.04, 0.03), (-0.02, -0.36), (-0.17, -0.56), (-0.015, -0.43), (0, -0.75), (0.015, -0.5)]
        tree += [(0.16, -0.66), (0.02, -0.43), (0.04, 0.03)]
        c.shape(place(tree, x, y, size), mix(bark, sky, 0 if close else 0.45))
    for _ in range(36):
        c.leaf(c.x(), c.y(c.chance.choice([0.2, 0.86]), 1), c.between(2, 4), c.between(0, 6), c.chance.choice(foliage))
