"""Generated statements, receipts and screenshots that differ in a few words, down to one digit."""

import random
from collections.abc import Callable

from PIL import Image, ImageDraw, ImageFilter

TERMS = "These terms are printed on every page that we send, and they never change."


def statement(words: str) -> Image.Image:
    """A4 at 150 dpi, in 9 points."""
    page = Image.new("RGB", (1240, 1754), "white")
    pen = ImageDraw.Draw(page)
    pen.rectangle((0, 0, 1240, 180), (30, 70, 120))
    pen.text((90, 320), f"Balance {words}", "black", font_size=19)
    for line in range(12):
        pen.text((90, 800 + 34 * line), TERMS, "black", font_size=19)
    return page


def receipt(words: str) -> Image.Image:
    """Two lines of faint print."""
    page = Image.new("RGB", (500, 900), (244, 240, 230))
    pen = ImageDraw.Draw(page)
    pen.text((40, 60), "CORNER SHOP", (110, 110, 110), font_size=30)
    pen.text((40, 200), f"Total {words}", (150, 150, 150), font_size=16)
    return page


def terminal(words: str) -> Image.Image:
    """A dark screen full of 12-pixel text."""
    screen = Image.new("RGB", (1280, 720), (24, 24, 28))
    pen = ImageDraw.Draw(screen)
    for line in range(40):
        pen.text((8, 4 + 17 * line), f"{line} {TERMS} {words if line == 23 else TERMS}", (200, 200, 200), font_size=12)
    return screen


def phone(words: str) -> Image.Image:
    """One line over a wallpaper, so that nothing about it looks like paper."""
    chance = random.Random(0)
    screen = Image.frombytes("RGB", (12, 26), chance.randbytes(12 * 26 * 3)).resize((188, 406))
    pen = ImageDraw.Draw(screen)
    for _ in range(60):
        x, y = chance.randrange(188), chance.randrange(406)
        pen.ellipse((x, y, x + chance.randrange(40), y + chance.randrange(40)), tuple(chance.randbytes(3)))
    screen = screen.filter(ImageFilter.GaussianBlur(0.5)).resize((750, 1624), Image.Resampling.BICUBIC)
    pen = ImageDraw.Draw(screen)
    pen.rounded_rectangle((30, 400, 720, 480), 20, (225, 225, 230))
    pen.text((60, 425), f"Your code is {words}", (40, 40, 40), font_size=26)
    return screen


LAYOUTS: list[Callable[[str], Image.Image]] = [statement, receipt, terminal, phone]


def wordings(count: int) -> list[str]:
    """Most differ from several others in one digit."""
    return [f"{1300 + number}.80" for number in range(count)]
