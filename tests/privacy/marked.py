"""A library whose private folder carries a marker in its names, metadata and pixels, and a hunt for that marker."""

import base64
import io
import json
import re
import shutil
from functools import lru_cache

import numpy as np
from PIL import Image

from tests import samples

MARKER = "zqmarker"
# What the user says of a private picture. The log keeps it, and no answer may show it.
CAPTION = "zqcaption"
PRIVATE = f"Private-{MARKER}"
# No other sample, and nothing that a sheet draws, comes near this colour.
MAGENTA = (255, 0, 255)
TAKEN, PLACE = "1999-12-31T23:58:57", (61, 47)


def marked_picture(seed):
    picture = samples.picture(seed, "green", (192, 144))
    picture.paste(MAGENTA, (24, 18, 168, 126))
    return picture


def plant(folder):
    """Twelve public pictures, and a private folder with one file of each kind that a reply could name."""
    public = [samples.save(folder / "2020" / "open" / f"{n}.jpg", samples.picture(n, "green")) for n in range(12)]
    private = folder / "2020" / PRIVATE
    for n in range(3):
        samples.save(private / f"{MARKER}{n}.jpg", marked_picture(50 + n), taken=TAKEN, camera=MARKER, gps=PLACE)
    # A private copy of a public picture, which lends it a keyword; a duplicate; and files that are only reported.
    shutil.copyfile(public[0], private / f"{MARKER}-copy.jpg")
    (private / f"{MARKER}-copy.xmp").write_text(samples.SIDECAR.replace("Ruins", MARKER))
    shutil.copyfile(private / f"{MARKER}0.jpg", private / f"{MARKER}-twin.jpg")
    (private / f"{MARKER}-broken.jpg").write_bytes(b"\xff\xd8\xff not a picture")
    (private / f"._{MARKER}.jpg").write_bytes(b"litter")
    return private


@lru_cache(maxsize=256)
def shows_magenta(data):
    bands = Image.open(io.BytesIO(data)).convert("RGB").split()
    near = [np.abs(np.asarray(band, np.int16) - level) < 24 for band, level in zip(bands, MAGENTA, strict=True)]
    return np.count_nonzero(np.all(near, axis=0)) > 40


def traces_in(data):
    """The kinds of marker in a text, a JPEG, or a text with JPEGs in base64."""
    if data.startswith(b"\xff\xd8"):
        return {"name"} if MARKER.encode() in data else {"pixels"} if shows_magenta(data) else set()
    text = data.decode(errors="replace")
    found = {kind for jpeg in re.findall(r"/9j/[\w+/=]{200,}", text) for kind in traces_in(base64.b64decode(jpeg))}
    text = re.sub(r"/9j/[\w+/=]{200,}", "", text)
    signs = {
        "name": MARKER,
        "caption": CAPTION,
        "date": TAKEN[:10],
        "place": f"{PLACE[0]}.0, {PLACE[1]}.0",
        "csv": f"{PLACE[0]}.0,{PLACE[1]}.0",
    }
    return found | {kind for kind, sign in signs.items() if sign in text.lower()}


def traces_of(answer):
    return traces_in(answer if isinstance(answer, bytes) else json.dumps(answer, default=str).encode())
