"""Pictures with detail in them, and short ways to ask a collection about its duplicates."""

import io
import itertools
import os
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageDraw

from tests.stress.inline import scan_inline

_seconds = itertools.count(1_600_000_000)
Tag = ExifTags.Base


def view(seed, size=(320, 240)):
    """Hills of colour, with strokes and grain on them."""
    rng = np.random.default_rng(seed)
    image = Image.fromarray(rng.integers(30, 220, (4, 5, 3), np.uint8)).resize(size, Image.Resampling.BICUBIC)
    pen = ImageDraw.Draw(image)
    for _ in range(50):
        ends = rng.uniform(0, 1, (2, 2)) * size
        pen.line(ends.ravel().tolist(), tuple(rng.integers(20, 230, 3).tolist()), int(rng.integers(2, 9)))
    return with_grain(image, seed)


def with_grain(image, seed):
    grain = np.random.default_rng(seed).normal(0, 3, (image.height, image.width, 1))
    return Image.fromarray((np.asarray(image) + grain).clip(0, 255).astype(np.uint8))


def bill(amount, ink="black"):
    page = Image.new("RGB", (420, 594), "white")
    pen = ImageDraw.Draw(page)
    pen.rectangle((0, 0, 420, 60), (90, 30, 40))
    pen.text((30, 110), f"To pay: {amount}", ink, font_size=14)
    for line in range(10):
        pen.text((30, 300 + 22 * line), "Please quote your number whenever you write to us.", "black", font_size=14)
    return page


def write(path, image, *, shot=None, place=False, tags=None, **options):
    """With `shot`, a number of seconds, it has a camera and a time. Each file is newer than the last."""
    path.parent.mkdir(parents=True, exist_ok=True)
    exif = Image.Exif()
    exif.update(tags or {})
    if shot is not None:
        exif[Tag.Model] = "Box"
        exif.get_ifd(ExifTags.IFD.Exif)[Tag.DateTimeOriginal] = f"2020:06:01 10:{shot // 60:02}:{shot % 60:02}"
    if place:
        exif.get_ifd(ExifTags.IFD.GPSInfo).update({1: "N", 2: (60.0, 10.0, 0.0), 3: "E", 4: (24.0, 56.0, 0.0)})
    image.save(path, **({"quality": 88} | ({"exif": exif} if exif or shot is not None else {}) | options))
    return stamped(path)


def stamped(path):
    os.utime(path, (second := next(_seconds), second))
    return path


def copy(path, to):
    to.parent.mkdir(parents=True, exist_ok=True)
    to.write_bytes(path.read_bytes())
    return stamped(to)


def read(path):
    with Image.open(path) as image:
        return image.convert("RGB")


def smaller(path, to, **options):
    return write(to, read(path).reduce(2), **({"quality": 70} | options))


async def groups(pibe, **arguments):
    """Each group as its kind and, by file name, the roles."""
    found = (await pibe.call("duplicates", **arguments)).facts["groups"]
    return [
        (g["kind"], {Path(path).name: role for path, role in zip(g["paths"], g["roles"], strict=True)}) for g in found
    ]


async def scanned(pibe, folder, **arguments):
    await scan_inline(pibe, [folder], descriptor="color")
    return await groups(pibe, **arguments)


async def removable(pibe):
    """The paths, and the reasons why others were left out."""
    stream = io.StringIO()
    facts = (await pibe.write(stream, format="removable")).facts
    return [Path(path) for path in stream.getvalue().split("\0")[:-1]], facts["left_out_reasons"]


def settle(*refs, **fields):
    return {"do": "settle", "images": list(refs or ["c0"]), **fields}


def dismiss(*refs, **fields):
    return settle(*refs, **fields) | {"do": "dismiss"}
