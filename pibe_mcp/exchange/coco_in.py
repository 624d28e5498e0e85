"""Reads which categories each picture has from a COCO instances file."""

import codecs
import re
from collections.abc import Iterable
from pathlib import Path

import msgspec

from pibe_mcp.errors import PibeError
from pibe_mcp.exchange.text_in import class_name, reading
from pibe_mcp.text import quoted

MAX_BYTES = 1_000_000_000
Id = int | float | str


# Boxes and outlines are most of a file. The decoder skips what these classes do not name.
class _Image(msgspec.Struct, gc=False):
    id: Id
    file_name: str


class _Annotation(msgspec.Struct, gc=False):
    image_id: Id
    category_id: Id


class _Category(msgspec.Struct, gc=False):
    id: Id
    name: str | int


class _Instances(msgspec.Struct):
    images: list[_Image]
    categories: list[_Category]
    # A test split has none.
    annotations: list[_Annotation] = []


def read_coco(path: Path) -> dict[str, set[str]]:
    """Each picture's categories, by its `file_name`."""
    with reading(path, MAX_BYTES):
        content = path.read_bytes().removeprefix(codecs.BOM_UTF8)
    try:
        found = msgspec.json.decode(content, type=_Instances)
    except msgspec.ValidationError as error:
        hint = "Name a file with `images`, `categories` and `annotations`, such as instances_train.json."
        raise PibeError(f"{path} is not a COCO instances file: {error}.", hint, "bad_file") from None
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise PibeError(f"{path} is not valid JSON in UTF-8: {error}.", "Export it again.", "bad_file") from None
    files = _by_id(path, "images", ((image.id, image.file_name) for image in found.images))
    names = _by_id(
        path,
        "categories",
        (
            (each.id, class_name(f"{path}, categories[{at}]", str(each.name)))
            for at, each in enumerate(found.categories)
        ),
    )
    classes: dict[str, set[str]] = {name: set() for name in files.values()}
    for at, annotation in enumerate(found.annotations):
        image, category = _key(annotation.image_id), _key(annotation.category_id)
        if image not in files or category not in names:
            field, value, among = ("category_id", category, "categories")
            if image not in files:
                field, value, among = ("image_id", image, "images")
            raise PibeError(
                f"{path}, annotations[{at}]: the {field} {quoted(value, 60)} is not among `{among}`.",
                "Correct or remove that annotation.",
                "bad_file",
            )
        classes[files[image]].add(names[category])
    return classes


def _key(value: Id) -> str:
    """Programs write one id as 7, 7.0 and "7", even within a file."""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value).strip()


def _by_id(path: Path, among: str, pairs: Iterable[tuple[Id, str]]) -> dict[str, str]:
    names: dict[str, str] = {}
    for at, (identity, name) in enumerate(pairs):
        if names.setdefault(key := _key(identity), name) != name:
            message = f"{path}, {among}[{at}]: an earlier entry has the id {quoted(key, 60)} too."
            raise PibeError(message, "Give each its own id, or import the splits as separate files.", "bad_file")
    return names


def is_coco_name(name: str) -> bool:
    return bool(re.fullmatch(r"instances.*\.json|.*\.coco\.json", name, re.IGNORECASE))


def folder_of_split(path: Path) -> str | None:
    """Where a file's pictures are, if the layout tells. Splits often number their pictures alike."""
    if path.name.startswith("_annotations"):  # Roboflow's
        return str(path.parent)
    split = path.stem.removeprefix("instances_")
    places = (top / below / split for top in (path.parent, path.parent.parent) for below in ("", "images"))
    return next((str(place) for place in places if place.is_dir()), None)
