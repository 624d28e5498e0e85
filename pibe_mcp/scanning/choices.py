"""What the user tells a collection on the command line: its folders, exclusions and method."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from pibe_mcp.catalog.documents import Settings
from pibe_mcp.collection.collection import Collection
from pibe_mcp.collection.folder import HAD_FOLDERS, inside, resolved, respelled
from pibe_mcp.errors import PibeError
from pibe_mcp.log.events import Author
from pibe_mcp.pictures.rules import Rules
from pibe_mcp.pictures.walk import files_in, walk
from pibe_mcp.privacy import exclusions
from pibe_mcp.scanning import excluding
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

    def __post_init__(self) -> None:
        for name in ("folders", "exclude", "forget"):
            given: Any = getattr(self, name)
            # One text is a sequence too, of letters, and "/" or "*" as a rule would exclude everything.
            several = [given] if isinstance(given, str | os.PathLike) else given
            object.__setattr__(self, name, tuple(map(os.fspath, several)))


def check_folders(folders: Sequence[str], roots: Sequence[str], *, may_be_empty: bool) -> None:
    """One of the collection's roots may be away or empty: its drive may be unplugged."""
    for folder in map(resolved, folders):
        if folder in roots:
            continue
        if not os.path.exists(folder):
            hint = "Check the path, and that its drive is plugged in."
            raise PibeError(f"{quoted(folder)} does not exist.", hint, "not_found")
        if not os.path.isdir(folder):
            raise PibeError(f"{quoted(folder)} is a file.", "Name the folder that holds it.", "bad_argument")
        if not may_be_empty:
            check_not_empty(folder)


def check_not_empty(folder: str) -> None:
    if not any(files_in(folder)):
        raise PibeError(
            f"The folder {quoted(folder)} is empty, or can't be read.",
            "Put pictures in it, or name another folder.",
            "not_found",
        )


def choose(collection: Collection, choices: Choices, author: Author = COMMAND_LINE) -> None:
    """An exclusion holds in all of the user's collections, so it can be given to a read-only one too."""
    if choices == Choices():
        return
    if replace(choices, exclude=()) != Choices():
        collection.check_writable()
    catalog, register, old = collection.catalog, collection.guard.register, collection.settings
    register.learn(old.roots, old.excludes, catalog.scan_state.load().followed)
    method = _method(choices, old)
    dropped, lifted = _forgotten(collection, choices.forget, old)
    named = (respelled(resolved(folder), old.roots) for folder in choices.folders)
    roots = [root for root in dict.fromkeys([*old.roots, *named]) if root not in dropped]
    exports = _exports(choices.exports, roots) if choices.exports else old.exports

    contents = register.contents()
    added = excluding.checked_rules(contents, roots, choices.exclude)
    in_force = contents.in_force(old.roots)
    own = [rule for rule in old.excludes if rule not in lifted and (rule in in_force or not old.roots)]
    if new_roots := [root for root in roots if root not in old.roots]:
        carried = excluding.carried(contents, old.roots, new_roots, moving=bool(dropped))
        added += [rule for rule in carried if rule not in lifted and rule not in own]
    for folder in dropped:
        if any(inside(folder, root) for root in roots) and walk(roots, Rules({})).inodes.get(folder) is not None:
            raise PibeError(
                f"{quoted(folder)} is inside another scanned folder, so forgetting it would hide nothing.",
                "Keep it out with --exclude.",
                "bad_argument",
            )
    _register(collection, roots, added, lifted, [*old.roots, *roots])
    if collection.writable:
        if dropped:
            (collection.folder / HAD_FOLDERS).touch()
        with catalog.transaction():
            catalog.settings.update(
                roots=roots,
                excludes=list(dict.fromkeys([*own, *added])),
                model_folder=resolved(choices.model_folder) if choices.model_folder else old.model_folder,
                exports=exports,
                **method,
            )
            if catalog.recipes() and (choices.rebuild or replace(old, **method) != old):
                model_asked = catalog.scan_state.load().model_asked or method["descriptor"] != old.descriptor
                catalog.scan_state.update(asked_by=author.model_dump(), model_asked=model_asked)
        if lifted or dropped or not set(added) <= set(old.excludes):
            collection.scanner.request(urgent=True)


def _register(
    collection: Collection, roots: list[str], added: list[str], lifted: set[str], concerned: list[str]
) -> None:
    register, wanted = collection.guard.register, collection.guard.register.contents()
    if not lifted and all(rule in wanted.patterns(roots).get(root, ()) for rule in added for root in roots):
        return
    try:
        with register.editing() as contents:
            contents.lift(concerned, lifted)
            contents.add(roots, added)
    except PibeError:
        # A home folder that can't be written has no register, and the collection's own settings must do.
        if not collection.writable or register.path.exists():
            raise
        register.unlearn(lifted)
        register.learn(roots, added)
    with suppress(PibeError):
        # Note where the excluded folders are, in case they are renamed before a scan sees them.
        exclusions.look_over(register, roots, [str(collection.folder)])


def _method(choices: Choices, old: Settings) -> dict[str, Any]:
    preset = choices.preset or old.preset
    if choices.descriptor:
        descriptor = choices.descriptor
    elif preset == "paper":
        descriptor = "color"
    else:
        descriptor = "semantic" if old.preset == "paper" else old.descriptor
    distance = choices.distance or ("euclidean" if choices.preset == "paper" else old.distance)
    if descriptor not in ("color", "semantic", old.descriptor) or preset not in ("default", "paper"):
        raise PibeError(
            "There is no such descriptor or preset.",
            "The descriptor is color or semantic, and the preset is default or paper.",
            "bad_argument",
        )
    if not re.fullmatch(r"euclidean|quadratic|minkowski(:[1-9](\.[0-9]+)?)?", distance):
        raise PibeError(
            f"{quoted(distance)} is not a distance.",
            "Use euclidean, quadratic, minkowski, or minkowski:ORDER from 1 to 9.",
            "bad_argument",
        )
    if preset == "paper" and (descriptor, distance) != ("color", "euclidean"):
        raise PibeError(
            "The paper preset uses the color descriptor and the euclidean distance.",
            "For others, add --preset default.",
            "bad_argument",
        )
    return {"descriptor": descriptor, "preset": preset, "distance": distance}


def _forgotten(collection: Collection, texts: Sequence[str], old: Settings) -> tuple[set[str], set[str]]:
    """The folders to drop, and the exclusions to lift."""
    dropped: set[str] = set()
    lifted: set[str] = set()
    liftable = excluding.liftable(collection.guard.register, old.roots) if texts else {}
    for text in texts:
        path = respelled(resolved(text), old.roots)
        if path in old.roots:
            dropped.add(path)
        elif forms := {text, path, *excluding.readings(text, old.roots)} & liftable.keys():
            lifted.update(*(liftable[form] for form in forms))
        elif text not in old.excludes:
            advice = " To keep out a part of a folder, use --exclude." if os.path.exists(path) else ""
            raise PibeError(
                f"{quoted(text)} is not a folder or an exclusion here.",
                f"These are: {listed(list(map(quoted, [*old.roots, *liftable])), 20)}.{advice}",
                "not_found",
            )
    return dropped, lifted


def _exports(given: str, roots: Sequence[str]) -> str:
    path = resolved(given)
    if any(inside(path, root) for root in roots):
        raise PibeError(
            f"{quoted(given)} is inside a scanned folder, and PIBE never writes there.",
            "Pick another export folder.",
            "not_allowed",
        )
    existing = path
    while not os.path.lexists(existing) and existing != os.path.dirname(existing):
        existing = os.path.dirname(existing)
    if not os.path.isdir(existing):
        raise PibeError(
            f"{quoted(existing)} is a file.", "Give --exports a folder, which PIBE makes if need be.", "bad_argument"
        )
    return path
