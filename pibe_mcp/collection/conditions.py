"""`where`: which images match by date, folder, file name, camera, tag, person, caption, rating or place."""

import fnmatch
import os
import re
import string
from collections.abc import Callable, Iterator
from datetime import datetime
from typing import NamedTuple

import numpy as np

from pibe_mcp.arrays import Ids, as_ids
from pibe_mcp.catalog.circumstances import dates, places
from pibe_mcp.catalog.visible import Visible
from pibe_mcp.collection.folder import resolved
from pibe_mcp.collection.where import Where
from pibe_mcp.errors import PibeError
from pibe_mcp.grouping.periods import in_period
from pibe_mcp.places.matching import Choice, choices_for
from pibe_mcp.places.sphere import in_space, km_between
from pibe_mcp.text import folded, plain, printable, quoted
from pibe_mcp.tree.annotations import images_among
from pibe_mcp.tree.texts import CAPTION
from pibe_mcp.tree.tree import Tree

# The paths of up to so many images are looked up. For more, reading all of them is quicker.
FEW = 5_000
_MOMENT = re.compile(r"(\d{4})(?:[-/.:](\d\d?)(?:[-/.:](\d\d?)(?:[T ](\d\d?):(\d\d)(?::(\d\d))?)?)?)?", re.ASCII)
# Thai, Lao, Korean, Japanese and Chinese, where a word does not stand between spaces.
_UNSPACED = re.compile("[\u0e00-\u0eff\u1100-\u11ff\u3040-\u9fff]")


def moment(text: str) -> str:
    """A year, month, day or time, as a prefix of its ISO form."""
    found = _MOMENT.fullmatch(text.strip())
    parts = [int(part) for part in found.groups() if part] if found else []
    try:
        year, month, day, hour, minute, second = [*parts, *(0, 1, 1, 0, 0, 0)[len(parts) :]]
        return datetime(year, month, day, hour, minute, second).isoformat()[: 1 + 3 * len(parts)]
    except ValueError:
        raise PibeError(
            f"{quoted(text, 60)} is not a date with the year first.",
            "Write it as 2019, 2019-07, 2019-07-04 or 2019-07-04T18:30.",
            "bad_argument",
        ) from None


class Matches(NamedTuple):
    images: Ids
    # With `since` or `until`: how many images met every other condition, and have no date.
    undated: int | None = None


def meeting(visible: Visible, tree: Tree, where: Where, images: Ids) -> Matches:
    """Those of the images that meet every condition but `added_after`, in their order. An unknown value meets none."""
    period = _period(where)
    if where.in_album is not None:
        filed = np.concatenate([images[:0], *map(tree.members, tree.names)])
        images = images[np.isin(images, filed) == where.in_album]
    if where.undated is not None:
        images = images[np.isin(images, visible.undated()) == where.undated]
    for found in _conditions(visible, tree, where, images):
        images = images[np.isin(images, found)]
    if not period:
        return Matches(images)
    seconds, precision = (column[images] for column in dates(visible))
    return Matches(images[in_period(seconds, precision, *period)], int(np.count_nonzero(precision == 0)))


def _period(where: Where) -> tuple[str, str] | None:
    if not (where.since or where.until):
        return None
    if where.undated:
        raise PibeError(
            "An image without a date is in no period.", "Give `undated`, or `since` and `until`.", "bad_argument"
        )
    first, last = moment(where.since) if where.since else "", moment(where.until) if where.until else ""
    # "~" sorts after every character of a time, so a month or a day is included to its end.
    if first > f"{last}~":
        raise PibeError(f"`since` ({first}) is after `until` ({last}).", "Swap them.", "bad_argument")
    return first, last


def _conditions(visible: Visible, tree: Tree, where: Where, images: Ids) -> Iterator[Ids]:
    if where.rating is not None:
        yield visible.rated(where.rating)
    if where.kind != "any":
        yield visible.of_kind(where.kind)
    if where.missing is not None:
        yield visible.missing(where.missing)
    if camera := folded(where.camera or "").split():
        yield visible.with_camera(lambda value: all(word in folded(value) for word in camera))
    if tag := folded(where.tag or "").strip():
        yield _by_tag(visible, tree, tag)
    if where.person:
        yield visible.with_person(_having_words(where.person, ending=""))
    if where.place:
        yield _by_place(visible, where.place)
    if where.caption:
        yield _by_caption(visible, tree, where.caption)
    if where.folder or where.file:
        yield _by_path(visible, images, where.folder or "", folded(where.file or ""))
    if where.near:
        yield _near(visible, *where.near)


def _by_tag(visible: Visible, tree: Tree, tag: str) -> Ids:
    """A tag of the user's, the favourites, a person's whole name, a keyword, or levels in a row of a nested one."""
    levels = "/" + "/".join(level.strip() for level in re.split("[|/>]", tag)) + "/"
    return np.concatenate(
        [
            visible.with_keyword(lambda keyword: tag in (folded(keyword), *folded(keyword).split("|"))),
            visible.with_keyword_path(lambda path: levels in "/" + "/".join(map(folded, path)) + "/"),
            visible.with_person(lambda name: folded(name) == tag),
            visible.favourites() if tag in ("favourites", "favorites") else as_ids(()),
            *(tree.tagged(name) for name in tree.tags if folded(name) == tag),
        ]
    )


def _by_caption(visible: Visible, tree: Tree, words: str) -> Ids:
    """Where the user has given a caption, the file's no longer counts."""
    test, given = _having_words(words, ending="(?:e?s)?"), tree.annotations.of_kind(CAPTION)
    in_files = np.setdiff1d(visible.with_caption(test), as_ids(images_among(given)))
    return np.concatenate([in_files, as_ids(images_among(key for key, text in given.items() if test(text)))])


def _having_words(wanted: str, *, ending: str) -> Callable[[str], bool]:
    """A test for a text that has all of the words, in any order and case, with or without accents."""
    patterns = []
    for word in plain(wanted).split():
        word = word.strip(string.punctuation + "“”") or word
        is_spaced = not _UNSPACED.search(word)
        edge = r"[^\W_]"
        pattern = rf"(?<!{edge}){re.escape(word)}{ending}(?!{edge})" if is_spaced else re.escape(word)
        patterns.append((word, re.compile(pattern)))

    def test(text: str) -> bool:
        words = plain(text)
        # Most texts lack the very letters, and that is quicker to see.
        return all(word in words and pattern.search(words) for word, pattern in patterns)

    return test


def at_or_below(place: str) -> Callable[[str], bool]:
    """A test of paths. A place is a full path, or one or more whole names in a row, as they are or as printed."""

    def comparable(path: str) -> str:
        names = folded(printable(path)).replace("\\", "/").strip("/")
        return f"/{names}/" if names else "/"

    if os.path.isabs(os.path.expanduser(place)):
        start = comparable(resolved(place))
        return lambda path: comparable(path).startswith(start)
    wanted = comparable(place)
    return lambda path: wanted in comparable(path)


def _by_path(visible: Visible, images: Ids, folder: str, name: str) -> Ids:
    is_inside = at_or_below(folder)
    glob = re.compile(fnmatch.translate(name))
    verdicts: dict[bytes, bool] = {}
    separator = os.sep.encode()

    def matches(path: bytes) -> bool:
        directory, _, base = path.rpartition(separator)
        if directory not in verdicts:
            verdicts[directory] = is_inside(os.fsdecode(directory))
        if not verdicts[directory] or not name:
            return verdicts[directory]
        return name in (text := folded(os.fsdecode(base))) or bool(glob.match(text))

    return as_ids(image for image, path in visible.paths(images if len(images) <= FEW else None) if matches(path))


def _near(visible: Visible, latitude: float, longitude: float, km: float) -> Ids:
    if abs(latitude) > 90 or abs(longitude) > 180 or km <= 0:
        raise PibeError(
            "`near` is [latitude, longitude, km].",
            "Give a latitude within ±90, a longitude within ±180, and km above 0.",
            "bad_argument",
        )
    images, spots = visible.locations()
    return images[km_between(in_space(spots), in_space(np.array([latitude, longitude]))) <= km]


def places_called(visible: Visible, name: str) -> list[tuple[Choice, Ids]]:
    """What the name may mean in this collection, with the images there. What it has had the longest comes first."""
    occurring, numbers = places(visible)
    found = [(choice, np.flatnonzero(np.isin(numbers, choice.places))) for choice in choices_for(name, occurring)]
    return sorted(found, key=lambda each: (each[1][0], each[0].label))


def _by_place(visible: Visible, name: str) -> Ids:
    """A call is refused if the name is ambiguous. An album's rule can't be, so it keeps the meaning that it had."""
    return next((images for _, images in places_called(visible, name)), as_ids(()))
