"""The parts of a split by date or by folder. Each becomes an album; images that fit none stay unnamed."""

import os
from collections import defaultdict
from itertools import takewhile
from pathlib import PurePath

import numpy as np

from pibe_mcp import limits
from pibe_mcp.arrays import Ids, as_ids
from pibe_mcp.catalog.circumstances import circumstances
from pibe_mcp.catalog.visible import Visible
from pibe_mcp.errors import PibeError
from pibe_mcp.grouping.by_date import kind_of, occasions_among, vague_parts
from pibe_mcp.grouping.circumstances import Circumstances
from pibe_mcp.grouping.names import occasion_names
from pibe_mcp.grouping.occasions import PAUSE
from pibe_mcp.pictures.dates import YEAR
from pibe_mcp.text import printable

Parts = list[tuple[str, list[int]]]
# What lies between two images in a row, from the last reason for a cut to the first.
WITHIN_OCCASION, WITHIN_VAGUE_YEAR, BETWEEN_OCCASIONS, BESIDE_TRIP, AFTER_VAGUE_DATE = range(5)


def by_date(visible: Visible, images: list[int], parts: int | None) -> Parts:
    """The occasions of `browse`. To get fewer parts the nearest join, and to get more the longest pauses part them."""
    known, wanted = circumstances(visible), as_ids(images)
    found = [*vague_parts(known, wanted), *occasions_among(known, wanted, wanted)]
    dated = np.concatenate([wanted[:0], *found])
    pauses, reasons = np.diff(known.moments(dated)), _reasons(known, found, is_counted=bool(parts))
    if parts:
        possible = np.flatnonzero((reasons > WITHIN_OCCASION) | (pauses > 0))
    else:
        possible = np.flatnonzero(reasons > WITHIN_OCCASION if len(found) > 1 else pauses >= PAUSE)
    cuts = possible[np.lexsort((-pauses[possible], -reasons[possible]))][: (parts or limits.PARTS) - 1]
    if len(cuts) < (parts or 2) - 1:
        raise PibeError(
            f"{len(dated):,} of its {len(images):,} images have a capture time, and these fall into "
            f"{len(cuts) + bool(found)} occasion(s).",
            "Split by look or by folder, or give another number of `parts`.",
            "no_change",
        )
    runs = np.split(dated, np.sort(cuts) + 1)
    return [(name, run.tolist()) for name, run in zip(occasion_names(known, runs), runs, strict=True)]


def _reasons(known: Circumstances, found: list[Ids], *, is_counted: bool) -> Ids:
    """Where the user has counted the parts, neither a trip nor each vague date has a claim to one."""
    kinds = [kind_of(known, images) for images in found]
    reasons: list[int] = []
    for number, images in enumerate(found):
        reasons += [WITHIN_OCCASION] * (len(images) - 1)
        if is_counted and kinds[number : number + 2] == ["other", "other"]:
            is_one_year = known.iso(images[0])[:YEAR] == known.iso(found[number + 1][0])[:YEAR]
            reasons.append(WITHIN_VAGUE_YEAR if is_one_year else BETWEEN_OCCASIONS)
        elif kinds[number] == "other":
            reasons.append(AFTER_VAGUE_DATE)
        elif not is_counted and "trip" in kinds[number : number + 2]:
            reasons.append(BESIDE_TRIP)
        else:
            reasons.append(BETWEEN_OCCASIONS)
    return as_ids(reasons[:-1])


def folders_of(visible: Visible, images: list[int]) -> dict[int, str]:
    """An image with several files counts under the first that is present."""
    files = sorted(visible.files_of(images), key=lambda file: (file.missing, file.path), reverse=True)
    return {file.image: os.path.dirname(file.path) for file in files if file.image}


def by_folder(visible: Visible, images: list[int]) -> Parts:
    folders = folders_of(visible, images)
    split = {folder: PurePath(folder).parts for folder in set(folders.values())}
    if len(split) < 2:
        raise PibeError("Its images are all in one folder.", "Split by look or by date instead.", "no_change")
    shared = len(list(takewhile(lambda level: len(set(level)) == 1, zip(*split.values(), strict=False))))
    parts = defaultdict(list)
    for image, folder in sorted(folders.items()):
        parts[album_name(split[folder][: shared + 1][-1])].append(image)
    return [(name, parts[name]) for name in sorted(parts)]


def album_name(text: str) -> str:
    """A folder's name as an album's. One that reads as a ref gets a word added."""
    name = printable(text).strip()[: limits.NAME] or "untitled"
    return f"{name} album" if name[0] in "cisCIS" and name[1:].isdecimal() else name
