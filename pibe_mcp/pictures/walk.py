"""Finds the files under the roots without opening any of them.

No link is followed. Whatever a link inside a root leads to is either reached under its own name or was kept out for
a reason, so there can be no loop, no double entry and no way round an exclusion.
"""

import os
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from operator import attrgetter
from pathlib import PurePath
from stat import S_ISREG
from typing import TYPE_CHECKING, NamedTuple

from pibe_mcp.pictures import ignore, litter
from pibe_mcp.pictures.ignore import Rule
from pibe_mcp.pictures.names import SIDECAR_ENDINGS, TABLE_ENDING, may_have_sidecars
from pibe_mcp.pictures.rules import Doubt, Rules, is_away, stamp, stamp_of
from pibe_mcp.pictures.sidecars.beside import Listing

if TYPE_CHECKING:
    from pibe_mcp.pictures.sidecars.matching import Sidecars

DirEntry = os.DirEntry[str]

_NAME = attrgetter("name")


class KeptOut(NamedTuple):
    path: str
    is_folder: bool
    by: Rule | Doubt


class Walk:
    """What `walk` found."""

    def __init__(self, roots: Sequence[str], rules: Rules, own: Sequence[str], skip: Iterable[str]) -> None:
        self.roots, self.rules = sorted(set(roots)), rules
        self.files: dict[str, tuple[int, int]] = {}  # path -> (size, mtime_ns), sorted by path
        self.listings: dict[str, Listing] = {}  # of the folders that were entered
        self.passed: list[tuple[str, str]] = []  # (path, reason), sorted
        self.kept_out: list[KeptOut] = []  # a folder is listed once, since it is not entered
        self.absent: list[str] = []
        self.inodes: dict[str, int] = {}  # of the folders that were entered
        self.stamps: dict[str, int] = {}  # of every folder and ignore file that the result depends on
        self._own, self._skip = {os.path.realpath(folder) for folder in own}, {*self.roots}.union(skip)
        self._entered: dict[tuple[int, int] | str, str] = {}
        self._links: list[str] = []
        self._reached: dict[str, bool] = dict.fromkeys(self.roots, True)

    @cached_property
    def sidecars(self) -> "Sidecars":
        # Imported here, so that a server starts without its many patterns.
        from pibe_mcp.pictures.sidecars.excluded import Excluded
        from pibe_mcp.pictures.sidecars.matching import Sidecars

        kept_out = {entry.path: entry.is_folder for entry in self.kept_out}
        return Sidecars(self.listings, self.roots, Excluded(kept_out, self._names_kept_out, self.listings))

    def _names_kept_out(self) -> Iterator[str]:
        for path, is_folder, _ in self.kept_out:
            yield from map(_NAME, everything_in(path)) if is_folder else [os.path.basename(path)]

    @property
    def excluded(self) -> int:
        return sum(isinstance(entry.by, Rule) for entry in self.kept_out)

    def reaches(self, path: str) -> bool:
        """Whether a walk of the roots leads to a file's place, exclusions aside. The file need not exist."""
        way, folder = [], os.path.dirname(path)
        while folder not in self._reached:
            way.append(folder)
            if folder == os.path.dirname(folder) or litter.folder_reason(os.path.basename(folder).lower()):
                self._reached[folder] = False
            else:
                folder = os.path.dirname(folder)
        self._reached.update(dict.fromkeys(way, self._reached[folder]))
        return self._reached[folder]

    def _keeps_out(self, path: str, is_folder: bool) -> bool:
        if verdict := self.rules.against(path, is_folder):
            self.kept_out.append(KeptOut(path, is_folder, verdict))
        return verdict is not None

    def _run(self) -> None:
        self.absent = [root for root in self.roots if not os.path.isdir(root)]
        self.rules.away = tuple(os.path.join(root, "") for root in self.roots if is_away(root))
        self.stamps = {root: stamp(root) for root in self.absent}
        for above in {parent for root in self.roots for parent in PurePath(root).parents}:
            self.stamps |= {str(above / name): stamp(str(above / name)) for name in ignore.IGNORE_FILES}
        for root in self.roots:
            stack = [] if root in self.absent or self._keeps_out(root, True) else [root]
            while stack:
                stack += reversed(self._visit(stack.pop()))
        entered = set(self._entered.values())
        for link in self._links:
            self._report_link(link, entered)
        paths = sorted(self.files)
        if paths != list(self.files):
            self.files = {path: self.files[path] for path in paths}
        self.passed.sort()

    def _visit(self, folder: str) -> list[str]:
        """Takes in one folder's files and returns the folders in it that are to be entered."""
        try:
            status = os.stat(folder)
            self.stamps[folder], self.inodes[folder] = stamp_of(status), status.st_ino
            with os.scandir(folder) as listing:
                entries = sorted(listing, key=_NAME)
        except OSError as error:
            self.passed.append((folder, f"the folder cannot be read: {error.strerror}"))
            return []
        # Bind mounts and disks that ignore letter case give one folder two names with no link between them.
        identity = (status.st_dev, status.st_ino) if status.st_ino else folder
        if self._entered.setdefault(identity, folder) != folder:
            self.passed.append((folder, "the same folder is scanned under another name"))
            return []
        first, last = (bisect_left(entries, start, key=_NAME) for start in "./")  # "/" follows "."
        dotted = {entry.path: entry.name.lower() for entry in entries[first:last]}
        if folder in self._own or litter.COLLECTION_MARKER in dotted.values():
            self.passed.append((folder, litter.OWN))
            return []
        if litter.EXPORT_MARKER in dotted.values():
            if folder not in self.roots:
                self.passed.append((folder, litter.EXPORT))
                return []
            entries = [entry for entry in entries if dotted.get(entry.path) != litter.EXPORT_MARKER]
        ignore_files = [path for path, name in dotted.items() if name in ignore.IGNORE_FILES]
        self.stamps.update({path: stamp(path) for path in ignore_files})
        rules = self.rules.inside(folder, ignore_files)
        if not isinstance(rules, list):
            self.kept_out.append(KeptOut(folder, True, rules))
            return []
        if ignore_files:
            entries = [entry for entry in entries if entry.path not in ignore_files]
        return list(self._subfolders(self._take_files(folder, entries, self.rules.against_files + rules)))

    def _take_files(self, folder: str, entries: list[DirEntry], rules: list[Rule]) -> list[DirEntry]:
        """Records the regular files and returns the other entries. This loop is the cost of a rescan."""
        suspects = ignore.suspects(rules, list(map(_NAME, entries))) if rules else ()
        endings, cloud = litter.SPECIAL_ENDINGS, litter.CLOUD_BITS
        others: list[DirEntry] = []
        files: dict[str, tuple[int, int]] = {}
        attached: dict[str, int] = {}
        tables: list[str] = []
        private: list[str] = []
        for entry in entries:
            try:
                status = entry.stat(follow_symlinks=False)
            except OSError as error:
                self._pass(entry.path, f"it cannot be read: {error.strerror}")
                continue
            name = entry.name.lower()
            if not S_ISREG(status.st_mode):
                others.append(entry)
            elif entry.name in suspects and self._keeps_out(entry.path, False):
                private.append(entry.name)
            elif cloud and getattr(status, litter.CLOUD_FIELD) & cloud:
                self.passed.append((entry.path, litter.PLACEHOLDER))
            elif name[0] != "." and not name.endswith(endings):
                files[entry.path] = (status.st_size, status.st_mtime_ns)
            elif name[0] != "." and name.endswith(SIDECAR_ENDINGS):
                # A program may put the modification time back after it has written, but not the time of the change.
                attached[entry.name] = status.st_size + status.st_mtime_ns + status.st_ctime_ns
            elif reason := litter.file_reason(name):
                self._pass(entry.path, reason)
            else:
                if name.endswith(litter.ATTACHED_ENDINGS):
                    attached[entry.name] = status.st_size + status.st_mtime_ns + status.st_ctime_ns
                if name.endswith(TABLE_ENDING):
                    tables.append(entry.path)
                if not name.endswith(SIDECAR_ENDINGS):
                    files[entry.path] = (status.st_size, status.st_mtime_ns)
        self.files |= files
        self.listings[folder] = Listing(list(files), attached, tables, tuple(filter(may_have_sidecars, private)))
        return others

    def _subfolders(self, entries: list[DirEntry]) -> Iterator[str]:
        for entry in entries:
            if entry.path in self._skip:
                continue  # a root has its own turn, whatever its name
            if entry.is_symlink() or litter.is_junction(entry.stat(follow_symlinks=False)):
                self._links.append(entry.path)
            elif not entry.is_dir():
                self._pass(entry.path, "not a regular file")
            elif self._keeps_out(entry.path, True):
                continue
            elif reason := litter.folder_reason(entry.name.lower()):
                self.passed.append((entry.path, reason))
            else:
                yield entry.path

    def _pass(self, path: str, reason: str) -> None:
        """Reports an entry, unless its name, or that of the file it stands for, is private."""
        folder, name = os.path.split(path)
        stands_for = name[2:] if name.startswith("._") else name.removeprefix(".").removesuffix(".icloud")
        if verdict := self.rules.against(path, True) or self.rules.against(os.path.join(folder, stands_for), True):
            self.kept_out.append(KeptOut(path, False, verdict))
        else:
            self.passed.append((path, reason))

    def _report_link(self, link: str, entered: set[str]) -> None:
        target = os.path.realpath(link)
        if verdict := self.rules.against(target, os.path.isdir(target)):
            self.kept_out.append(KeptOut(link, False, verdict))
        elif target in self.files or target in entered or self.sidecars.in_sight(target):
            self._pass(link, "a link to something that is scanned under its own name")
        elif not os.path.exists(target):
            self._pass(link, "a link that leads nowhere")
        else:
            self._pass(link, "a link that leads out of the scanned folders; name the folder it leads to, to scan it")


def walk(roots: Sequence[str], rules: Rules, own: Sequence[str] = (), skip: Iterable[str] = ()) -> Walk:
    """Lists the roots, which are absolute and resolved and may be nested or absent.

    `own` are PIBE's folders. Those in `skip` are left out in silence, unless they are roots.
    """
    found = Walk(roots, rules, own, skip)
    found._run()
    return found


def everything_in(folder: str) -> Iterator[DirEntry]:
    """Every entry at any depth, whatever the rules say. What can't be listed is left out."""
    stack = [folder]
    while stack:
        with suppress(OSError), os.scandir(stack.pop()) as listing:
            for entry in sorted(listing, key=_NAME):
                yield entry
                if entry.is_dir(follow_symlinks=False) and not litter.is_junction(entry.stat(follow_symlinks=False)):
                    stack.append(entry.path)


def files_in(place: str) -> Iterator[tuple[str, os.stat_result]]:
    """The regular files below a folder, or the file itself."""
    is_folder = os.path.isdir(place) and not os.path.islink(place)
    for path in (entry.path for entry in everything_in(place)) if is_folder else [place]:
        with suppress(OSError):
            if S_ISREG((status := os.lstat(path)).st_mode):
                yield path, status
