"""`pibe import yolo` and `pibe import coco`: the classes of the objects in each picture, as its tags."""

import asyncio
import os
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path

from pibe_mcp.collection.folder import resolved, respelled
from pibe_mcp.errors import PibeError
from pibe_mcp.exchange.coco_in import folder_of_split, is_coco_name, read_coco
from pibe_mcp.exchange.yolo_in import USUAL_NAMES, label_paths, read_data_set
from pibe_mcp.privacy.exclusions import rules_for
from pibe_mcp.results.changing import Previewed
from pibe_mcp.service.call import Call
from pibe_mcp.service.changing.changes import previewed
from pibe_mcp.service.changing.importing import Incoming, bring_in
from pibe_mcp.service.exchanging.written_paths import Finder, catalogued, is_below, nothing_scanned, scan_hint
from pibe_mcp.text import counted


async def import_yolo(call: Call, path: Path) -> Previewed:
    incoming = await asyncio.to_thread(_yolo, call, path)
    return await previewed(call, lambda planner: bring_in(planner, incoming), "Imported YOLO labels")


async def import_coco(call: Call, paths: Sequence[Path], within: str | None) -> Previewed:
    incoming = await asyncio.to_thread(_coco, call, paths, within)
    return await previewed(call, lambda planner: bring_in(planner, incoming), "Imported COCO labels")


class _Allowed:
    """Whether a file that the user did not name may be read. Labels often lie outside the scanned folders."""

    def __init__(self, call: Call, folders: Sequence[Path]) -> None:
        self._guard, self._roots = call.collection.guard, call.collection.settings.roots
        self._rules = rules_for(self._guard.register.contents(), [*self._roots, *map(str, folders)])
        self._real_folder = cache(lambda folder: respelled(resolved(folder), self._roots))

    def __call__(self, path: str) -> bool:
        folder, name = os.path.split(os.path.realpath(path) if os.path.islink(path) else path)
        real = os.path.join(self._real_folder(folder), name)
        return self._shows(path) and (real == path or self._shows(real))

    def _shows(self, path: str) -> bool:
        if any(is_below(path, root) for root in self._roots):
            return self._guard.shows(path)
        return not self._rules.against(path)


def _yolo(call: Call, path: Path) -> Incoming:
    data = read_data_set(_file_of_classes(call, path) if path.is_dir() else path)
    allowed, roots = _Allowed(call, [data.source.parent, *data.folders]), call.collection.settings.roots
    folders = list(dict.fromkeys(respelled(resolved(folder), roots) for folder in data.folders))
    pictures = {file: image for file, image in catalogued(call).items() if any(is_below(file, f) for f in folders)}
    if not pictures:
        raise nothing_scanned(call, folders[0])
    classes: dict[int, set[str]] = {}
    for done, (picture, image) in enumerate(pictures.items()):
        call.progress("reading labels", done, len(pictures))
        if file := next((file for file in label_paths(picture) if allowed(file) and os.path.isfile(file)), None):
            classes.setdefault(image, set()).update(data.read_labels(Path(file)))
    if not classes:
        raise PibeError(
            f"None of the data set's {counted(len(pictures), 'picture')} has a label file that may be read.",
            "Those of images/train/a.jpg belong in labels/train/a.txt, or beside it. An excluded file is never read.",
            "not_found",
        )
    incoming = _as_tags(classes)
    if lacking := len(set(pictures.values()) - classes.keys()):
        incoming.notes.append(f"Without a label file: {counted(lacking, 'image')}.")
    return incoming


def _file_of_classes(call: Call, folder: Path) -> Path:
    allowed = _Allowed(call, [folder])
    for name in USUAL_NAMES:
        if allowed(str(folder / name)) and (folder / name).is_file():
            return folder / name
    raise PibeError(f"{folder} has no data.yaml or classes.txt.", "Name the file that lists the classes.", "not_found")


def _coco(call: Call, paths: Sequence[Path], within: str | None) -> Incoming:
    files = [file for path in paths for file in (_coco_files(call, path) if path.is_dir() else [path])]
    classes: dict[int, set[str]] = {}
    absent = 0
    for file in dict.fromkeys(files):
        finder = Finder.given(call, file, within) if within else Finder(call, file, folder_of_split(file))
        for name, some in read_coco(file).items():
            if image := finder.find("file_name", name):
                classes.setdefault(image, set()).update(some)
            else:
                absent += 1
    if not classes:
        message = f"This collection holds none of the {counted(absent, 'picture')} that the labels are for."
        raise PibeError(message, f"Name their folder with --within, or {scan_hint(call)}.", "not_found")
    incoming = _as_tags(classes)
    if absent:
        incoming.notes.append(f"Not in this collection, and passed over: {counted(absent, 'picture')}.")
    return incoming


def _coco_files(call: Call, folder: Path) -> list[Path]:
    """Those in a data set's folder, and in the folders directly inside it."""
    allowed = _Allowed(call, [folder])

    def entries(folder: Path) -> Iterator[Path]:
        # A name inside it stands for the folder's contents.
        return folder.glob("*") if allowed(str(folder / "instances.json")) else iter(())

    folders = [folder, *filter(Path.is_dir, entries(folder))]
    found = sorted(file for each in folders for file in entries(each) if is_coco_name(file.name) and allowed(str(file)))
    if not found:
        raise PibeError(f"{folder} has no instances*.json or *.coco.json.", "Name the files themselves.", "not_found")
    return found


def _as_tags(classes: Mapping[int, set[str]]) -> Incoming:
    incoming = Incoming()
    for image, names in classes.items():
        incoming.add_tags(image, sorted(names))
    sizes = [len(names) for names in classes.values()]
    incoming.notes.append(
        f"Classes become tags, since a picture may show several. Of {counted(len(sizes), 'image')}, "
        f"{sizes.count(1):,} with one class, {sum(size > 1 for size in sizes):,} with several "
        f"and {sizes.count(0):,} with none. Boxes and outlines are not kept."
    )
    return incoming
