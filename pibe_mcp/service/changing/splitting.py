"""The parts of a split by date or by folder. Each becomes an album; images that fit none stay unnamed."""

import os
from collections import defaultdict
from itertools import pairwise, takewhile
from pathlib import PurePath

import numpy as np

from pibe_mcp import limits
from pibe_mcp.catalog.visible import Visible
from pibe_mcp.errors import PibeError
from pibe_mcp.pictures.dates import DAY
from pibe_mcp.text import printable

Parts = list[tuple[str, list[int]]]
# A new occasion begins after a pause of a day or, if there is no pause that long, of three hours.
PAUSES = (24 * 3_600, 3 * 3_600)
OCCASIONS = 48


def by_date(visible: Visible, images: list[int], parts: int | None) -> Parts:
    # A year or a month alone belongs to no occasion in it. Those come first, and are kept apart from the rest.
    rows = sorted(visible.capture_times(images), key=lambda row: len(row[0]) >= DAY)
    gaps = np.diff(np.array([taken for taken, _ in rows], "datetime64[s]").astype(np.int64))
    for at, ((taken, _), (following, _)) in enumerate(pairwise(rows)):
        if len(taken) >= DAY:
            break
        if following != taken:
            gaps[at] = max(gaps.max() if len(following) >= DAY else gaps[at], 0) + PAUSES[0]
    pause = 1 if parts else next((pause for pause in PAUSES if (gaps >= pause).any()), PAUSES[-1])
    longest = np.argsort(-gaps, kind="stable")[: (parts or OCCASIONS) - 1]
    cuts = sorted((longest[gaps[longest] >= pause] + 1).tolist())
    if len(cuts) < (parts or 2) - 1:
        raise PibeError(
            f"{len(rows):,} of its {len(images):,} images have a capture time, and these fall into "
            f"{len(cuts) + bool(rows)} occasion(s).",
            "Split by look or by folder, or give another number of `parts`.",
            "no_change",
        )
    runs = [rows[start:end] for start, end in zip([0, *cuts], [*cuts, len(rows)], strict=True)]
    for length in (10, 16, 19):
        ends = [dict.fromkeys(taken[:length].replace("T", " ") for taken in (run[0][0], run[-1][0])) for run in runs]
        if len(set(names := [" to ".join(both) for both in ends])) == len(runs):
            break
    return [(name, [image for _, image in run]) for name, run in zip(names, runs, strict=True)]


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
