"""Reads a YOLO data set: the names of its classes, and for each picture a text file with a line for each object."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import yaml

from pibe_mcp.errors import PibeError
from pibe_mcp.exchange.text_in import check_utf8, class_name, read_text
from pibe_mcp.text import quoted

MAX_NAMES_BYTES = 1_000_000
MAX_LABEL_BYTES = 16_000_000
# What the file with the classes is called, the likeliest first.
USUAL_NAMES = ("data.yaml", "data.yml", "dataset.yaml", "classes.txt", "obj.names", "labels/classes.txt")
_BOX = 4  # numbers


@dataclass(frozen=True)
class DataSet:
    source: Path
    classes: Mapping[int, str]
    # Where its pictures are.
    folders: list[Path]

    def read_labels(self, path: Path) -> set[str]:
        """The classes in one picture's file. A line is a class's number, then a box, a polygon or key points."""
        found = set()
        for line, text in enumerate(read_text(path, MAX_LABEL_BYTES).split("\n"), 1):
            if not text.strip():
                continue
            try:
                number, *shape = map(float, text.split())
            except ValueError:
                number, shape = 0, []
            if len(shape) < _BOX or not number.is_integer():
                raise PibeError(
                    f"{path}, line {line}: {quoted(text, 60)} is not a YOLO label.",
                    'Write a class\'s number and then a box or a polygon, as in "0 0.5 0.5 0.2 0.2".',
                    "bad_file",
                )
            if int(number) not in self.classes:
                raise PibeError(
                    f"{path}, line {line}: {self.source} has no class {int(number)}.",
                    "Add its name there, or correct the line. Classes count from 0.",
                    "bad_file",
                )
            found.add(self.classes[int(number)])
        return found


def read_data_set(source: Path) -> DataSet:
    text = read_text(source, MAX_NAMES_BYTES)
    check_utf8(source, text, "UTF-8")
    if source.suffix.lower() in (".yaml", ".yml"):
        return _from_yaml(source, text)
    lines = enumerate(text.rstrip().split("\n"))
    classes = {number: class_name(f"{source}, line {number + 1}", name) for number, name in lines}
    # Labelling programs save it among the labels.
    if "labels" in source.parent.parts[-2:] and (images := _swapped(str(source.parent), "labels", "images")):
        return DataSet(source, classes, [Path(images), source.parent])
    return DataSet(source, classes, [source.parent])


def label_paths(picture: str) -> list[str]:
    """Where a picture's labels may be: in a tree beside that of the pictures, or else beside the picture."""
    beside = f"{os.path.splitext(picture)[0]}.txt"
    return list(filter(None, (_swapped(beside, "images", "labels"), beside)))


def _swapped(path: str, old: str, new: str) -> str | None:
    """With another name for the last folder that has the old one."""
    before, found, after = f"{path}{os.sep}".rpartition(f"{os.sep}{old}{os.sep}")
    return os.path.normpath(os.sep.join([before, new, after])) if found else None


def _from_yaml(source: Path, text: str) -> DataSet:
    try:
        # This loader makes nothing but text, lists and mappings, so classes such as `no` and `007` keep their names.
        settings = yaml.load(text, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        message = f"{source} is not valid YAML: {' '.join(str(error).split())[:300]}"
        raise PibeError(message, "Correct it.", "bad_file") from None
    names = settings.get("names") if isinstance(settings, dict) else None
    if isinstance(names, list):
        names = {str(number): name for number, name in enumerate(names)}
    if not (isinstance(names, dict) and names and all(k.isdecimal() and isinstance(v, str) for k, v in names.items())):
        raise PibeError(f"{source} does not list its classes.", "Add a line such as `names: [cat, dog]`.", "bad_file")
    if settings.get("nc") not in (None, "", str(len(names))):
        message = f"{source}: `nc` is not the number of `names`, which is {len(names):,}."
        raise PibeError(message, "Correct one of them.", "bad_file")
    classes = {int(number): class_name(f"{source}, class {number}", name) for number, name in names.items()}
    return DataSet(source, classes, _folders(source, settings))


def _folders(source: Path, settings: Mapping[str, object]) -> list[Path]:
    """Those of the splits. Where they are lists of files, or paths on another machine, the data set's own."""
    top = _first_folder(source.parent, str(settings.get("path", ""))) or source.parent
    folders = []
    for split in filter(None, map(settings.get, ("train", "val", "test"))):
        for entry in split if isinstance(split, list) else [split]:
            # Roboflow writes ../train/images for what lies beside the file.
            folders.append(_first_folder(top, str(entry).removeprefix("../"), str(entry)) or top)
    return folders or [top]


def _first_folder(top: Path, *entries: str) -> Path | None:
    places = (top / entry.replace("\\", "/") for entry in entries)
    return next((place for place in places if os.path.isdir(place)), None)
