"""Whether a path is kept out: by a rule of the user's, by an ignore file above it, or because that can't be told."""

import errno
import os
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from pibe_mcp.errors import PibeError
from pibe_mcp.pictures import ignore
from pibe_mcp.pictures.ignore import Rule

UNSETTLED = -1


@dataclass(frozen=True)
class Doubt:
    """A folder that may or may not be private. `cause` holds no name; `remedy` may."""

    folder: str
    cause: str
    remedy: str


def stamp_of(status: os.stat_result) -> int:
    """A number that changes with a file or a folder's entries. One that has only just changed could again unseen."""
    for moment in (status.st_mtime_ns, status.st_ctime_ns):
        tick = 2 * 10**9 if moment % 10**7 == 0 else 2 * 10**7
        if abs(time.time_ns() - moment) < tick:
            return UNSETTLED
    return (status.st_mtime_ns + status.st_ctime_ns) % 2**63


def stamp(path: str) -> int:
    """0 for what is not there."""
    try:
        return stamp_of(os.stat(path))
    except OSError:
        return 0


def is_away(folder: str) -> bool:
    """An unplugged drive may leave an empty folder where it was mounted."""
    try:
        with os.scandir(folder) as entries:
            return next(entries, None) is None
    except OSError:
        return not os.path.isdir(folder)


class Rules:
    def __init__(
        self,
        given: Mapping[str, Sequence[str]],
        paths: Sequence[str] = (),
        doubts: Sequence[Doubt] = (),
        remembered: Mapping[str, list[str] | None] | None = None,
    ) -> None:
        """`given` has, for a folder, absolute paths and the .gitignore-style patterns that apply from it.

        They hold even against a root, and no ignore file can lift them. So do `paths`, which are never patterns.
        `remembered` has the lines of ignore files, for folders that are away.
        """
        try:
            self._given = [ignore.parse(patterns, [base]) for base, patterns in given.items()]
        except ValueError as error:
            raise PibeError(
                f"The exclusion {error}.", "Give a folder's path or a .gitignore-style pattern.", "bad_argument"
            ) from error
        self._paths = {ignore.fold(path): ignore.exact(path) for path in paths}
        self.given = [*(rule for rules in self._given for rule in rules), *self._paths.values()]
        # All that can keep a file out, apart from ignore files.
        self.against_files = [*self.given, *(ignore.exact(doubt.folder) for doubt in doubts)]
        self.doubts = {doubt.folder: doubt for doubt in doubts}
        # The ignore files that were read, with their rules, and with their lines unless those could not be read.
        self.read: dict[str, list[Rule]] = {}
        self.lines: dict[str, list[str] | None] = {}
        self._remembered: dict[str, list[tuple[str, list[str] | None]]] = {}
        for path, lines in (remembered or {}).items():
            self._remembered.setdefault(os.path.dirname(path), []).append((path, lines))
        # Roots that are away, each with a final separator. Nothing is asked of their drives.
        self.away: tuple[str, ...] = ()
        self._inside: dict[str, list[Rule] | Rule | Doubt] = {}

    def against(self, path: str, is_folder: bool = False) -> Rule | Doubt | None:
        """What keeps a path out, if anything. It need not exist."""
        parent = os.path.dirname(path)
        return self._judge(self.inside(parent) if parent != path else [], path, is_folder)

    def _judge(self, inherited: list[Rule] | Rule | Doubt, path: str, is_folder: bool) -> Rule | Doubt | None:
        if not isinstance(inherited, list):
            return inherited
        for rules in (*self._given, inherited):
            if rules and (rule := ignore.excluding(rules, path, is_folder)):
                return rule
        return (self._paths.get(ignore.fold(path)) if self._paths else None) or self.doubts.get(path)

    def inside(self, folder: str, ignore_files: Sequence[str] | None = None) -> list[Rule] | Rule | Doubt:
        """The ignore files' rules that hold in a folder, or what keeps all of it out. A walk gives the files."""
        unknown, above = [], folder
        while above not in self._inside:
            unknown.append(above)
            if above == os.path.dirname(above):
                break
            above = os.path.dirname(above)
        for each in reversed(unknown):
            inherited = self._inside.get(os.path.dirname(each), [])
            verdict = self._judge(inherited, each, True)
            if verdict is None and isinstance(inherited, list):
                self._inside[each] = self._with_own(inherited, each, ignore_files if each == folder else None)
            else:
                self._inside[each] = verdict or inherited
        return self._inside[folder]

    def _with_own(self, rules: list[Rule], folder: str, paths: Sequence[str] | None) -> list[Rule] | Rule | Doubt:
        try:
            for path, lines in self._ignore_files(folder, paths):
                if lines is None:
                    return self._doubt(folder, "could not be read, and is away now", "Bring it back, or exclude it")
                self.read[path] = ignore.parse(lines, [folder], path)
                self.lines[path], rules = lines, rules + self.read[path]
        except UnicodeError:
            return self._doubt(folder, "is not UTF-8 text", "Save it as UTF-8")
        except ValueError as error:
            return self._doubt(folder, "can't be understood", f"Make it a UTF-8 file of one pattern a line ({error})")
        except OSError as error:
            return self._doubt(folder, f"can't be read ({error.strerror})", "Check its permissions and its drive")
        # An ignore file may name its own folder by its absolute path.
        return ignore.excluding(rules, folder, True) or rules

    def _doubt(self, folder: str, fault: str, remedy: str) -> Doubt:
        self.doubts[folder] = Doubt(folder, f"a folder's .pibeignore {fault}", f"{remedy}.")
        return self.doubts[folder]

    def _ignore_files(self, folder: str, paths: Sequence[str] | None) -> Iterator[tuple[str, list[str] | None]]:
        if folder in self._remembered and is_away(folder):
            yield from self._remembered[folder]
        elif paths is not None or not os.path.join(folder, "").startswith(self.away):
            for path in _present_in(folder) if paths is None else paths:
                # Until it has been read and understood.
                self.lines[path] = None
                yield path, ignore.lines_of(path)


def _present_in(folder: str) -> Iterator[str]:
    for name in ignore.IGNORE_FILES:
        try:
            os.lstat(path := os.path.join(folder, name))
        except OSError as error:
            if error.errno not in (errno.ENOENT, errno.ENOTDIR, errno.ENAMETOOLONG, errno.EINVAL):
                raise
        else:
            yield path
