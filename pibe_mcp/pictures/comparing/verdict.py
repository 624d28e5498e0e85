"""What two files are to each other, which is the original, and what speaks against removing either."""

import math
from functools import partial

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageChops, ImageOps, ImageStat
from PIL.ExifTags import Base

from pibe_mcp.pictures.comparing import descent, fields, files
from pibe_mcp.pictures.comparing.files import Picture
from pibe_mcp.pictures.comparing.likeness import SMALLEST_SIDE, likeness
from pibe_mcp.pictures.comparing.outcome import SKETCH, Likeness, Source, Verdict
from pibe_mcp.pictures.decode import Unreadable

Turn = Image.Transpose | None

# A larger picture is halved, or reduced further, to come under this. A screen of 2560 × 1600 is compared whole.
WORKING_PIXELS = 4_500_000
_TURNS: tuple[Turn, ...] = (None, *Image.Transpose)
_SIDEWAYS = {Image.Transpose[name] for name in ("ROTATE_90", "ROTATE_270", "TRANSPOSE", "TRANSVERSE")}
_BYTES = "largest file"


def compare(pair: tuple[Source, Source]) -> Verdict | None:
    """None if a file can't be read, or is no longer the one that was scanned."""
    try:
        if not all(map(files.is_as_scanned, pair)):
            return None
        return _verdict(files.read(pair[0]), files.read(pair[1]))
    except (OSError, Unreadable):
        return None


def sketch(source: Source) -> NDArray[np.uint8] | None:
    """Its brightness on a grid that is fine enough to show which of many forms it is."""
    try:
        grey = files.read(source).stored.grey if files.is_as_scanned(source) else None
        return None if grey is None else np.asarray(grey.resize((SKETCH, SKETCH), Image.Resampling.BILINEAR))
    except (OSError, Unreadable):
        return None


def _verdict(a: Picture, b: Picture) -> Verdict:
    # Only first frames are seen, and the others may say anything.
    if max(a.frames, b.frames) > 1 or min(*a.image.size, *b.image.size) < SMALLEST_SIDE:
        return Verdict("different")
    identical = (a.source.pixels, a.image.size) == (b.source.pixels, b.image.size) and a.digest == b.digest
    turn = None if identical else _turn(a.image, b.image)
    alike: Likeness = "copy" if identical else _likeness(a, b, turn)
    if not (a.is_plain and b.is_plain):
        return Verdict("different" if alike == "different" else "edit")
    if identical:
        # A JPEG that was saved as a PNG has the same pixels in more bytes.
        parent = None if a.source.format == b.source.format else int(b.source.size < a.source.size)
        return _of_copies(a, b, turn, parent, identical=True)
    parent = descent.made_from(a.stored, b.stored, turn)
    if parent is None and _are_two_exposures(a, b, alike):
        return Verdict("different")
    if alike == "copy":
        return _of_copies(a, b, turn, _more_detailed(a, b, turn) if parent is None else parent, identical=False)
    marks = [*a.frame_marks, a.maker_notes]
    marked_alike = any(marks) and marks == [*b.frame_marks, b.maker_notes]
    retouched = a.exposure is not None and a.exposure == b.exposure and (parent is not None or marked_alike)
    if alike == "different" and not retouched:
        return Verdict("different")
    best, reason = _original(a, b, parent)
    # An edit is as likely to add bytes as to save them.
    return Verdict("edit") if reason == _BYTES else Verdict("edit", best, reason)


def _of_copies(a: Picture, b: Picture, turn: Turn, parent: int | None, *, identical: bool) -> Verdict:
    best, reason = _original(a, b, parent)
    first, second = (b, a) if best else (a, b)
    more_pixels = second.source.pixels > first.source.pixels
    is_lesser = (identical or _is_marked_as_lesser(second, first)) if parent is None else parent == best
    # A copy that only lost its orientation was not turned on purpose.
    if _look_turned(a, b, turn) and (turn is not None or Base.Orientation in second.exif.main):
        doubt = "it is turned or mirrored"
    elif is_lesser:
        doubt = ""
    else:
        doubt = "it has more pixels than the best" if more_pixels else "it may be as good as the best"
    return Verdict("copy", best, reason, doubt, (_only_in(a, b), _only_in(b, a)))


def _is_marked_as_lesser(copy: Picture, best: Picture) -> bool:
    """Where the pixels don't tell: whether it can't be the camera's file, and the best has at least its quality.

    That the best has more metadata shows neither, since anyone can add a place or a date to a poor copy.
    """
    is_stripped = best.exposure is not None and copy.holds.keys().isdisjoint([fields.CAMERA, fields.TIME])
    if copy.source.pixels < best.source.pixels:
        return (is_stripped or _has_recorded_size(best, copy)) and copy.source.size < best.source.size
    if copy.source.pixels > best.source.pixels or copy.steps is None or best.steps is None:
        return False
    return is_stripped and bool(best.steps.mean() <= copy.steps.mean())


def _has_recorded_size(one: Picture, other: Picture) -> bool:
    """Whether it has the size that the other's EXIF records, and the other has not."""
    size, other_size = (sorted([each.source.width, each.source.height]) for each in (one, other))
    return size == other.recorded_size and size != other_size


def _only_in(one: Picture, other: Picture) -> tuple[str, ...]:
    return tuple(name for name, facts in one.holds.items() if not facts <= other.holds.get(name, frozenset()))


def _look_turned(a: Picture, b: Picture, turn: Turn) -> bool:
    """Whether they face different ways once each is displayed as its orientation says."""

    def displayed(image: Image.Image, picture: Picture) -> bytes:
        image = image.copy()
        image.getexif()[Base.Orientation] = picture.orientation
        return ImageOps.exif_transpose(image).tobytes()

    corners = Image.frombytes("L", (2, 2), b"1234")
    return displayed(_turned(corners, turn), a) != displayed(corners, b)


def _turned(image: Image.Image, turn: Turn) -> Image.Image:
    return image if turn is None else image.transpose(turn)


def _turn(a: Image.Image, b: Image.Image) -> Turn:
    """What lays `b` over `a`."""
    first, second = (image.resize((64, 64), Image.Resampling.BILINEAR, reducing_gap=4).convert("L") for image in (a, b))
    target = np.asarray(first, np.float32)

    def misfit(turn: Turn) -> tuple[bool, float]:
        width, height = b.size[::-1] if turn in _SIDEWAYS else b.size
        other_shape = abs(math.log(a.width * height / (a.height * width))) > 0.1
        return other_shape, float((np.asarray(_turned(second, turn)) - target).std()) + (0.1 if turn is not None else 0)

    return min(_TURNS, key=misfit)


def _likeness(a: Picture, b: Picture, turn: Turn) -> Likeness:
    resized, palette = a.source.pixels != b.source.pixels, "GIF" in (a.source.format, b.source.format)
    of = partial(likeness, resized=resized, palette=palette, rounding=max(a.rounding, b.rounding))
    pair = _at_one_size(a.image, b.image, turn)
    alike = of(*pair)
    if alike == "different" and resized:
        # The crudest resizers move edges by a part of a pixel, and only their own kind does the same.
        crude = _at_one_size(a.image, b.image, turn, Image.Resampling.BOX)
        alike = of(*crude) if _gap(*crude) < _gap(*pair) else alike
    # A copy may have been converted to sRGB, which changes its values and not its look.
    if alike == "edit" and any(files.PROFILE in each.holds or each.exif.is_adobe_rgb for each in (a, b)):
        first, second = files.as_displayed(a.source), files.as_displayed(b.source)
        return "copy" if of(*_at_one_size(first, second, _turn(first, second))) == "copy" else alike
    return alike


def _at_one_size(
    a: Image.Image, b: Image.Image, turn: Turn, method: int = Image.Resampling.BICUBIC
) -> tuple[Image.Image, Image.Image]:
    b = _turned(b, turn)
    width, height = min(a.size, b.size)
    factor = math.ceil(math.sqrt(width * height / WORKING_PIXELS))
    if a.size == b.size:
        return a.reduce(factor), b.reduce(factor)
    size = max(SMALLEST_SIDE, width // factor), max(SMALLEST_SIDE, height // factor)
    return a.resize(size, method), b.resize(size, method)


def _gap(a: Image.Image, b: Image.Image) -> float:
    return float(ImageStat.Stat(ImageChops.difference(a, b).convert("L")).rms[0])


def _are_two_exposures(a: Picture, b: Picture, alike: Likeness) -> bool:
    """For a pair of which neither was made from the other. Frames from a tripod differ no more than copies do."""
    if a.exposure is None or b.exposure is None:
        return False
    marks = zip(a.frame_marks, b.frame_marks, strict=True)
    if a.exposure != b.exposure or any(one and other and one != other for one, other in marks):
        return True
    # Programs that edit metadata rewrite the maker notes, so those only count between files of one make-up.
    first, second = ((each.source.format, each.source.pixels, each.starts_with_exif) for each in (a, b))
    if first == second and a.maker_notes and b.maker_notes and a.maker_notes != b.maker_notes:
        return True
    if alike != "copy" or a.image.size != b.image.size or a.steps is None or b.steps is None:
        return False
    # Saving again with the same steps leaves nearly every value as it was.
    unchanged = np.mean(np.asarray(a.stored.grey) == np.asarray(b.stored.grey))
    return bool(np.array_equal(a.steps, b.steps) and unchanged < 0.8)


def _more_detailed(a: Picture, b: Picture, turn: Turn) -> int | None:
    greys = a.stored.grey, _turned(b.stored.grey, turn)
    for place, (picture, other_picture) in enumerate([(a, b), (b, a)]):
        one, other, large, small = picture.source, other_picture.source, greys[place], greys[1 - place]
        # A very large picture is read at a reduced size, at which its smaller copy may show more.
        if one.pixels < other.pixels:
            continue
        if large.size == small.size:
            # A lossless file may be an edit of the other, and then has its ripples too.
            if picture.is_lossless and not other_picture.is_lossless:
                return place if descent.is_cleaner(large, small) else None
        elif large.width >= small.width and large.height >= small.height and one.format != "GIF":
            # More detail takes more bytes. Without them, what looks like detail is the noise of compression.
            return place if one.size > other.size and descent.shows_more(large, small) else None
    return None


def _original(a: Picture, b: Picture, parent: int | None) -> tuple[int | None, str]:
    """The place of the better, and the first merit that makes it so."""

    def merits(one: Picture, other: Picture, place: int) -> dict[str, int]:
        is_cameras_heic = one.source.format == "HEIC" and parent != 1 - place
        return {
            "has the size that its camera recorded": _has_recorded_size(one, other),
            "has the most of its camera's metadata": len(one.holds.keys() & {fields.TIME, fields.CAMERA, fields.NOTES}),
            "is the file that the camera wrote": one.exposure is not None and (one.starts_with_exif or is_cameras_heic),
            "the others were made from it": parent == place and one.source.pixels <= other.source.pixels,
            "most pixels": one.source.pixels,
            "holds the most beside its pixels": len(one.holds),
            _BYTES: one.source.size,
        }

    first, second = merits(a, b, 0), merits(b, a, 1)
    return next(((int(second[why] > first[why]), why) for why in first if first[why] != second[why]), (None, ""))
