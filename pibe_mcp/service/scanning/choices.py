"""What the user tells a collection on the command line: its folders, exclusions and method."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from pibe_mcp.errors import PibeError
from pibe_mcp.log.events import Author
from pibe_mcp.pictures.walk import walk
from pibe_mcp.service import settings
from pibe_mcp.service.collection import Collection
from pibe_mcp.service.folder import inside, resolved
from pibe_mcp.text import listed, quoted

COMMAND_LINE = Author(name="the command line", via="cli", session="")


@dataclass(frozen=True)
class Choices:
    """None and empty leave a setting as it is. `forget` drops a folder or an exclusion."""

    folders: Sequence[str] = ()
    exclude: Sequence[str] = ()
    forget: Sequence[str] = ()
    descriptor: str | None = None
    preset: str | None = None
    distance: str | None = None
    model_folder: str | None = None
    exports: str | None = None
    rebuild: bool = False


def check_folders(folders: Sequence[str], roots: Sequence[str], *, may_be_empty: bool) -> None:
    """One of the collection's roots may be away or empty: its drive may be unplugged."""
    for folder in map(resolved, folders):
        if folder in roots:
            continue
        if not os.path.isdir(folder):
            problem = (
                "is a file. Name the folder that holds it"
                if os.path.exists(folder)
                else "does not exist. Check the path, and that its drive is plugged in"
            )
            raise PibeError(f"{quoted(folder)} {problem}.")
        if not may_be_empty:
            check_not_empty(folder)


def check_not_empty(folder: str) -> None:
    if not any(names for _, _, names in os.walk(folder)):
        raise PibeError(
            f"The folder {quoted(folder)} is empty, or can't be read. Put pictures in it, or name another folder."
        )


def _rules(text: str, roots: Sequence[str]) -> list[str]:
    """What one `--exclude` stands for. A name such as "Private [2020]" is a pattern, and that very folder too."""
    typed = resolved(text)
    if text.startswith(("~", "./", "../", ".\\")) or (os.path.isabs(text) and os.path.exists(typed)):
        return [typed]
    literal = [resolved(os.path.join(root, text)) for root in roots]
    places = literal if re.search(r"[][*?#!\\]", text) else []
    places = places if typed in literal else [*places, typed]
    return [text, *(p for p in places if os.path.exists(p) and any(inside(p, root) for root in roots))]


def _carried(excludes: Sequence[str], old_roots: Sequence[str], new_roots: Iterable[str]) -> list[str]:
    """A new folder may be an old one on another disk, so what was excluded there is excluded here."""
    within = [
        os.path.relpath(path, root) for path in excludes for root in old_roots if inside(path, root) and path != root
    ]
    return [path for root in new_roots for part in within if os.path.exists(path := os.path.join(root, part))]


def choose(collection: Collection, choices: Choices, author: Author | None = None) -> None:
    if choices == Choices():
        return
    collection.check_writable()
    old = collection.settings
    preset = choices.preset or old.preset
    leaves_paper = old.preset == "paper" != preset
    descriptor = choices.descriptor or (
        "color" if preset == "paper" else "semantic" if leaves_paper else old.descriptor
    )
    distance = choices.distance or ("euclidean" if choices.preset == "paper" else old.distance)
    if descriptor not in ("color", "semantic", old.descriptor) or preset not in ("default", "paper"):
        raise PibeError("The descriptor is color or semantic, and the preset is default or paper.")
    if not re.fullmatch(r"euclidean|quadratic|minkowski(:[1-9](\.[0-9]+)?)?", distance):
        raise PibeError(
            f"{quoted(distance)} is not a distance. "
            "Use euclidean, quadratic, minkowski, or minkowski:ORDER from 1 to 9."
        )
    if preset == "paper" and (descriptor, distance) != ("color", "euclidean"):
        raise PibeError(
            "The paper preset uses the color descriptor and the euclidean distance. For others, add --preset default."
        )
    forgotten = {form for text in choices.forget for form in (resolved(text), *_rules(text, old.roots))}
    for text in choices.forget:
        if not {text, resolved(text)} & {*old.roots, *old.excludes}:
            raise PibeError(
                f"{quoted(text)} is not a folder or an exclusion here. These are: "
                f"{listed(list(map(quoted, old.roots + old.excludes)), 20)}."
            )
    roots = [root for root in dict.fromkeys([*old.roots, *map(resolved, choices.folders)]) if root not in forgotten]
    added = [rule for text in choices.exclude for rule in _rules(text, roots)]
    carried = _carried(old.excludes, old.roots, (root for root in roots if root not in old.roots))
    excludes = [rule for rule in dict.fromkeys([*old.excludes, *added, *carried]) if rule not in forgotten]
    walk([], excludes, [])
    exports = resolved(choices.exports) if choices.exports else old.exports
    if choices.exports and any(inside(exports or "", root) for root in roots):
        raise PibeError(
            f"{quoted(choices.exports)} is inside a scanned folder, and PIBE never writes there. "
            "Pick another export folder."
        )
    method_changed = (descriptor, preset, distance) != (old.descriptor, old.preset, old.distance)
    asks = collection.catalog.value("SELECT 1 FROM spaces") and (choices.rebuild or method_changed)
    settings.update(
        collection.catalog,
        roots=roots,
        excludes=excludes,
        descriptor=descriptor,
        preset=preset,
        distance=distance,
        model_folder=resolved(choices.model_folder) if choices.model_folder else old.model_folder,
        exports=exports,
        rebuild_due="asked" if asks else old.rebuild_due,
        asked_by=(author or COMMAND_LINE).model_dump() if asks else old.asked_by,
    )
    if excludes != old.excludes:
        collection.scanner.request(urgent=True)
