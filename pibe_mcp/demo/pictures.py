"""Draws a small photo library to try PIBE on, so that the demo needs no download and nobody's pictures."""

import random
from collections.abc import Callable
from datetime import datetime, timedelta
from pathlib import Path

from PIL import ExifTags, Image

from pibe_mcp.demo import scenes, things
from pibe_mcp.demo.canvas import Drawing

SUBJECTS: dict[str, Callable[[Drawing], None]] = {
    "sunsets": scenes.sunset,
    "sailing boats": scenes.sailing,
    "fish": things.fish,
    "snowy mountains": scenes.mountains,
    "forests": scenes.forest,
    "autumn trees": scenes.autumn,
    "city nights": scenes.city,
    "planets": things.planets,
    "deserts": scenes.desert,
    "balloons": things.balloons,
    "flowers": things.flowers,
    "fruit": things.fruit,
}

# An occasion is a day's outing. It covers a few subjects, and each subject comes up on several.
_SUBJECTS_AN_OCCASION = 3
_PICTURES_AN_OCCASION = 25


def draw(folder: Path, count: int = 300, seed: int = 0) -> dict[str, list[Path]]:
    """Writes IMG_0001.jpg and so on, in the order they were "taken", and returns each subject's files."""
    folder.mkdir(parents=True, exist_ok=True)
    chance = random.Random(seed)
    names = list(SUBJECTS)
    # Short demos have shorter occasions, so that every subject still appears.
    length = max(_SUBJECTS_AN_OCCASION, min(_PICTURES_AN_OCCASION, count * _SUBJECTS_AN_OCCASION // len(names)))
    files: dict[str, list[Path]] = {}
    taken = datetime(2023, 1, 1)
    for index in range(count):
        occasion, position = divmod(index, length)
        if position == 0:
            taken = taken.replace(hour=chance.randint(8, 12)) + timedelta(days=chance.randint(20, 70))
        taken += timedelta(seconds=chance.randint(60, 1200))
        subject = names[(occasion * _SUBJECTS_AN_OCCASION + index % _SUBJECTS_AN_OCCASION) % len(names)]
        canvas = Drawing((360, 480) if chance.random() < 0.2 else (480, 360), chance)
        SUBJECTS[subject](canvas)
        path = folder / f"IMG_{index + 1:04}.jpg"
        canvas.finish().save(path, quality=90, subsampling=0, exif=_exif(taken))
        files.setdefault(subject, []).append(path)
    return files


def _exif(taken: datetime) -> Image.Exif:
    exif = Image.Exif()
    exif[ExifTags.Base.Make] = "PIBE"
    exif[ExifTags.Base.Model] = "Demo"
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = f"{taken:%Y:%m:%d %H:%M:%S}"
    return exif
