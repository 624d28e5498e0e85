"""Which of the catalog's files are private, given a walk that did not see them."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Collection, Container, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache

from pibe_mcp.catalog.catalog import Catalog
from pibe_mcp.catalog.files import File
from pibe_mcp.catalog.visible import Hidden
from pibe_mcp.errors import PibeError
from pibe_mcp.pictures.hashes import hash_of, is_sampled
from pibe_mcp.pictures.ignore import Rule
from pibe_mcp.pictures.rules import Doubt
from pibe_mcp.pictures.walk import Walk, files_in
from pibe_mcp.privacy.register import Landmark, Register, overlaps

AWAY = "a scanned folder is away, and some of its pictures are in an excluded one"
AWAY_REMEDY = "Plug its drive in or, if it has moved, drop it with `pibe scan --forget PATH`."


@dataclass
class Paths:
    """Catalogued files, the images whose last file another picture overwrote, and those that a sidecar described."""

    files: set[str] = field(default_factory=set)
    displaced: set[int] = field(default_factory=set)
    described: set[int] = field(default_factory=set)

    def __bool__(self) -> bool:
        return bool(self.files or self.displaced or self.described)

    def __or__(self, other: "Paths") -> "Paths":
        return Paths(self.files | other.files, self.displaced | other.displaced, self.described | other.described)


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


def find_private(catalog: Catalog, register: Register, found: Walk, unseen: Iterable[str]) -> Private:
    """`unseen` are the catalogued files that are not among the walk's."""
    private = Private(doubts={entry.by for entry in found.kept_out if isinstance(entry.by, Doubt)})
    landmarks = [landmark for landmark in register.contents().landmarks if not landmark.rest]
    absorbed = {path for landmark in landmarks for path in landmark.absorbed}

    def group_of(path: str) -> Paths | None:
        if not found.reaches(path):
            return private.given_up
        verdict = found.rules.against(path)
        return private.kept_out_by(verdict) if verdict else None

    vanished = []
    for path in unseen:
        if (group := group_of(path)) is not None:
            group.files.add(path)
        elif (found.kept_out or landmarks) and not os.path.lexists(path):
            vanished.append(path)
    for image, path in catalog.files.displaced().items():
        if (group := group_of(path)) is not None:
            group.displaced.add(image)
    for image, owner, sidecar in _lost_sidecars(catalog, found):
        group = group_of(sidecar) if sidecar else None
        if group is not None and group is not private.doubted:
            group.described.add(image)
        elif found.kept_out and owner in found.files:
            # It may have been moved out of sight. Its picture is there to be read again, so nothing is lost by this.
            private.doubted.described.add(image)
    private.given_up.files.update(path for path in vanished if _digest(path) in absorbed)
    if files := [file for file in map(catalog.files.at, vanished) if file]:
        _note_absorbed(register, _look_out_of_sight(catalog, found, landmarks, files, private))
    # A photo that was deleted goes with the rest of its folder, if that whole folder has gone out of sight.
    folders = {os.path.dirname(path) for path in private.excluded.files.intersection(vanished)}
    folders = {folder for folder in folders if not os.path.isdir(folder)}
    missing = (file.path for file in files if file.missing and os.path.dirname(file.path) in folders)
    private.given_up.files.update(set(missing) - private.excluded.files)
    return private


def _lost_sidecars(catalog: Catalog, found: Walk) -> Iterator[tuple[int, str, str | None]]:
    """An image, its file, and a sidecar that was read for it and is no longer in sight."""
    matched, sidecars = catalog.details.matched(), found.sidecars
    if matched is None:
        # The first release noted only that there was one.
        files = (file for file in catalog.files.with_sidecars() if not sidecars.of(file.path))
        yield from ((file.image, file.path, None) for file in files if file.image)
    if matched is None or any(sidecars.states.get(folder) != old.state for folder, old in matched.items()):
        for image, companion in catalog.details.companions():
            if not sidecars.in_sight(companion.path):
                yield image, companion.owner, companion.path


def _look_out_of_sight(
    catalog: Catalog, found: Walk, landmarks: list[Landmark], vanished: list[File], private: Private
) -> dict[str, set[str]]:
    """Add the files that were moved or copied into what is kept out, here or elsewhere. Returns them by that place.

    A move is known by size and time. A file there is opened only to hash it, and only if it has a vanished one's size.
    """
    in_sight = set(found.files.values())
    by_size: dict[int, list[File]] = defaultdict(list)
    for file in vanished:
        # One that is also in sight under a new name was only moved, and an excluded folder holds its backup.
        if (file.size, file.mtime) not in in_sight:
            by_size[file.size].append(file)
    places: dict[str, Doubt | None] = {each.path: None for each in landmarks if not overlaps(each.path, found.roots)}
    places |= {entry.path: entry.by if isinstance(entry.by, Doubt) else None for entry in found.kept_out}
    backups = {landmark.path for landmark in landmarks if landmark.is_backup}
    compared_until, absorbed = catalog.scan_state.load().compared_until, defaultdict(set)
    for place, doubt in places.items() if by_size else ():
        holdings = _Holdings(place, by_size, compared_until)
        for file in (file for size in holdings.by_size for file in by_size[size]):
            root = next((root for root in found.rules.away if file.path.startswith(root)), None)
            moved = (file.size, file.mtime) in holdings.stamps
            if root and (place in backups or not moved):
                continue
            if not moved and not holdings.has_copy_of(file):
                continue
            if verdict := doubt or (root and Doubt(os.path.dirname(root), AWAY, AWAY_REMEDY)):
                private.kept_out_by(verdict).files.add(file.path)
            else:
                (private.excluded if moved else private.given_up).files.add(file.path)
                absorbed[place].add(_digest(file.path))
        private.compared |= holdings.was_hashed
    return absorbed


class _Holdings:
    """The files of some sizes in a place that is kept out."""

    def __init__(self, place: str, sizes: Container[int], compared_until: int) -> None:
        self.by_size: dict[int, dict[str, os.stat_result]] = defaultdict(dict)
        self.stamps: set[tuple[int, int]] = set()
        for path, status in files_in(place):
            if status.st_size in sizes:
                self.by_size[status.st_size][path] = status
                self.stamps.add((status.st_size, status.st_mtime_ns))
        self.was_hashed = False
        self._compared_until, self._hash, self._hashes = compared_until, cache(_hash), cache(self._hashes_of)

    def has_copy_of(self, file: File) -> bool:
        """One that is missing already has been compared with all but the files that are new here."""
        return file.hash is not None and file.hash in self._hashes(file.size, is_sampled(file.hash), file.missing)

    def _hashes_of(self, size: int, sampled: bool, only_new: bool) -> set[str | None]:
        files = self.by_size[size].items()
        paths = [path for path, status in files if not only_new or _changed_at(status) > self._compared_until]
        self.was_hashed |= bool(paths)
        return {self._hash(path, sampled=sampled) for path in paths}


def _note_absorbed(register: Register, absorbed: dict[str, set[str]]) -> None:
    def with_them(landmarks: list[Landmark]) -> list[Landmark]:
        return [replace(each, absorbed=sorted({*each.absorbed, *absorbed.get(each.path, ())})) for each in landmarks]

    if with_them(known := register.contents().landmarks) != known:
        with suppress(PibeError), register.editing() as stored:
            stored.landmarks = with_them(stored.landmarks)


def _changed_at(status: os.stat_result) -> int:
    return max(status.st_ctime_ns, status.st_mtime_ns)


def _digest(path: str) -> str:
    return hashlib.sha256(os.fsencode(path)).hexdigest()[:16]


def _hash(path: str, *, sampled: bool) -> str | None:
    with suppress(OSError):
        return hash_of(path, sampled=sampled)
    return None


def hidden_by(catalog: Catalog, paths: Paths, gone: Collection[str] = ()) -> Hidden:
    """What goes with these paths. An image stays in sight while it has another file that is there, and not `gone`."""
    owners = {file.image for file in map(catalog.files.at, paths.files) if file and file.image}
    others = (file for file in catalog.files.of(owners | paths.displaced) if file.path not in paths.files)
    staying = {file.image for file in others if not file.missing and file.path not in gone}
    images = (owners | paths.displaced) - staying
    return Hidden(frozenset(paths.files), frozenset(images), frozenset((owners | paths.described) - images))
