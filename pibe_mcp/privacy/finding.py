"""Which of the catalog's files are private, given a walk that did not see them."""

import hashlib
import os
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, field

from pibe_mcp.catalog.catalog import Catalog
from pibe_mcp.catalog.files import File
from pibe_mcp.catalog.visible import Hidden
from pibe_mcp.pictures.ignore import Rule
from pibe_mcp.pictures.rules import Doubt
from pibe_mcp.pictures.walk import Walk, files_in


@dataclass
class Paths:
    """Catalogued files, and the images whose last file another picture overwrote."""

    files: set[str] = field(default_factory=set)
    displaced: set[int] = field(default_factory=set)

    def __bool__(self) -> bool:
        return bool(self.files or self.displaced)

    def __or__(self, other: "Paths") -> "Paths":
        return Paths(self.files | other.files, self.displaced | other.displaced)


@dataclass
class Private:
    excluded: Paths = field(default_factory=Paths)
    # In a folder that was forgotten, or gone with a copy in an excluded one. The picture may yet turn up in sight.
    given_up: Paths = field(default_factory=Paths)
    doubted: Paths = field(default_factory=Paths)
    doubts: set[Doubt] = field(default_factory=set)
    # Whether a file in an excluded folder had to be hashed.
    compared: bool = False

    def kept_out_by(self, verdict: Rule | Doubt) -> Paths:
        if isinstance(verdict, Rule):
            return self.excluded
        self.doubts.add(verdict)
        return self.doubted


def find_private(catalog: Catalog, found: Walk, unseen: Iterable[str]) -> Private:
    """`unseen` are the catalogued files that are not among the walk's."""
    private = Private(doubts={entry.by for entry in found.kept_out if isinstance(entry.by, Doubt)})

    def group_of(path: str) -> Paths | None:
        if not found.reaches(path):
            return private.given_up
        verdict = found.rules.against(path)
        return private.kept_out_by(verdict) if verdict else None

    vanished = []
    for path in unseen:
        if (group := group_of(path)) is not None:
            group.files.add(path)
        elif found.kept_out and not path.startswith(found.rules.away) and not os.path.lexists(path):
            vanished.append(path)
    for image, path in catalog.files.displaced().items():
        if (group := group_of(path)) is not None:
            group.displaced.add(image)
    if files := [file for file in map(catalog.files.at, vanished) if file]:
        _look_out_of_sight(catalog, found, files, private)
    return private


def _look_out_of_sight(catalog: Catalog, found: Walk, vanished: list[File], private: Private) -> None:
    """Add the files that were moved or copied into what is kept out.

    A move is known by size and time. A file there is opened only to hash it, and only if it has a vanished one's size.
    """
    in_sight = set(found.files.values())
    by_size: dict[int, list[File]] = {}
    for file in vanished:
        # One that is also in sight under a new name was only moved, and an excluded folder holds its backup.
        if (file.size, file.mtime) not in in_sight:
            by_size.setdefault(file.size, []).append(file)
    compared_until = catalog.scan_state.load().compared_until
    for entry in found.kept_out if by_size else ():
        for path, status in files_in(entry.path):
            content = None
            for file in by_size.get(status.st_size, ()):
                if file.mtime == status.st_mtime_ns:
                    private.kept_out_by(entry.by).files.add(file.path)
                elif file.hash and (not file.missing or max(status.st_ctime_ns, status.st_mtime_ns) > compared_until):
                    content, private.compared = content or _hash(path), True
                    if content == file.hash:
                        (private.given_up if isinstance(entry.by, Rule) else private.doubted).files.add(file.path)


def _hash(path: str) -> str | None:
    with suppress(OSError), open(path, "rb", buffering=0) as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
    return None


def hidden_by(catalog: Catalog, paths: Paths, gone: Collection[str] = ()) -> Hidden:
    """What goes with these paths. An image stays in sight while it has another file that is there, and not `gone`."""
    owners = {file.image for file in map(catalog.files.at, paths.files) if file and file.image}
    others = (file for file in catalog.files.of(owners | paths.displaced) if file.path not in paths.files)
    staying = {file.image for file in others if not file.missing and file.path not in gone}
    return Hidden(frozenset(paths.files), frozenset((owners | paths.displaced) - staying), frozenset(owners & staying))
