"""A user's exclusions, in one file that all their collections read.

Each collection also keeps the exclusions that were given to it, so that they travel with it. The register learns those,
and has the last word on which were lifted.
"""

import json
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from pibe_mcp.errors import PibeError
from pibe_mcp.pictures.ignore import fold
from pibe_mcp.pictures.rules import UNSETTLED, stamp
from pibe_mcp.storage import explained


@dataclass(frozen=True)
class Exclusion:
    """A pattern that applies from a folder, or an absolute path."""

    base: str
    pattern: str
    lifted: bool = field(default=False, compare=False)


class Sample(NamedTuple):
    """A file at or below a landmark. `name` is a checksum of its path from there."""

    depth: int
    size: int
    mtime: int
    name: int

    @property
    def stamp(self) -> tuple[int, int]:
        return self.size, self.mtime


@dataclass(frozen=True)
class Landmark:
    """A folder or file that is kept out or, with `rest`, a folder in which that pattern keeps something out."""

    path: str
    rest: str
    is_folder: bool
    inode: int
    # The rule that it is for, and its ignore file if it has one.
    rule: str
    source: str = ""
    # How many files it holds, up to a limit, and a few of them.
    count: int = 0
    samples: list[Sample] = field(default_factory=list)
    # Copies of its files have been in sight, so finding them elsewhere does not mean that it has moved.
    is_backup: bool = False
    # It has been renamed out of its rule's reach, and this entry alone keeps it out.
    followed: bool = False
    # Digests of the paths of scanned files that were moved into it. They stay hidden while it is away.
    absorbed: list[str] = field(default_factory=list)


@dataclass
class Exclusions:
    exclusions: list[Exclusion] = field(default_factory=list)
    landmarks: list[Landmark] = field(default_factory=list)
    # Each ignore file's lines as last seen, or None if it could not be read. They hold while its folder is away.
    ignore_files: dict[str, list[str] | None] = field(default_factory=dict)

    def add(self, roots: Sequence[str], patterns: Sequence[str]) -> None:
        """As the last rules, since a later one beats an earlier one."""
        added = [Exclusion(root, pattern) for pattern in patterns for root in roots]
        self.exclusions = [each for each in self.exclusions if each not in added] + added

    def lift(self, roots: Sequence[str], texts: set[str]) -> None:
        def is_meant(each: Exclusion) -> bool:
            return each.pattern in texts and _concerns(each, roots)

        self.exclusions = [replace(each, lifted=True) if is_meant(each) else each for each in self.exclusions]
        self.landmarks = [
            landmark
            for landmark in self.landmarks
            if landmark.path not in texts and not (landmark.rule in texts and overlaps(landmark.path, roots))
        ]

    def patterns(self, roots: Sequence[str]) -> dict[str, list[str]]:
        """Those that can concern these folders, by the folder that they apply from."""
        patterns = defaultdict(list)
        for each in self.exclusions:
            if not each.lifted and _concerns(each, roots):
                patterns[each.base].append(each.pattern)
        return dict(patterns)

    def in_force(self, roots: Sequence[str]) -> set[str]:
        return {pattern for patterns in self.patterns(roots).values() for pattern in patterns}

    def followed(self, roots: Sequence[str]) -> list[Landmark]:
        return [landmark for landmark in self.landmarks if landmark.followed and overlaps(landmark.path, roots)]


def overlaps(path: str, roots: Iterable[str]) -> bool:
    """Whether a path is in one of the folders, or holds one."""
    own = fold(path).rstrip("/") + "/"
    return any(own.startswith(other) or other.startswith(own) for other in (fold(r).rstrip("/") + "/" for r in roots))


def _concerns(exclusion: Exclusion, roots: Sequence[str]) -> bool:
    """/Private may start at its own folder or at the top of the disk, and concerns what is at either place."""
    literal = re.sub(r"[^/\\]*[*?].*", "", exclusion.pattern)
    is_path = os.path.isabs(literal) and os.path.dirname(literal) != literal
    return overlaps(exclusion.base, roots) or (is_path and overlaps(literal, roots))


class Register:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._learnt: dict[Exclusion, None] = {}
        self._learnt_landmarks: list[Landmark] = []
        self._stored: tuple[int, Exclusions] = UNSETTLED, Exclusions()

    def learn(self, roots: Sequence[str], patterns: Sequence[str], followed: Sequence[Sequence[str]] = ()) -> None:
        """Take in a collection's own exclusions. If the file can't be written, they still hold in this process.

        `followed` has the path, pattern and rule of those that have followed a rename.
        """
        new = {Exclusion(root, pattern): None for pattern in patterns for root in roots}
        if new.keys() - self._learnt.keys():
            self._learnt |= new
            if unknown := {each.pattern for each in new.keys() - set(self._read().exclusions)}:
                self._learnt_landmarks += [
                    Landmark(path, rest, True, 0, rule, followed=True)
                    for path, rest, rule in followed
                    if rule in unknown
                ]
                with suppress(PibeError), self.editing():
                    pass

    def unlearn(self, patterns: set[str]) -> None:
        self._learnt = {each: None for each in self._learnt if each.pattern not in patterns}

    def contents(self) -> Exclusions:
        stored = self._read()
        known = set(stored.exclusions)
        exclusions = [*stored.exclusions, *(each for each in self._learnt if each not in known)]
        return Exclusions(exclusions, [*stored.landmarks, *self._learnt_landmarks], dict(stored.ignore_files))

    @contextmanager
    def editing(self) -> Iterator[Exclusions]:
        from filelock import FileLock

        with explained(self.path):
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with FileLock(self.path.with_suffix(".lock")):
                yield (contents := self.contents())
                partial = self.path.with_suffix(".partial")
                with open(partial, "w", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
                    json.dump(asdict(contents), file)
                    file.flush()
                    os.fsync(file.fileno())
                partial.replace(self.path)
                self._learnt_landmarks = []

    def _read(self) -> Exclusions:
        # 0 is also the stamp of a file that can't be reached, and that must not pass for an empty register.
        if (now := stamp(str(self.path))) in (0, UNSETTLED) or now != self._stored[0]:
            try:
                stored = json.loads(self.path.read_bytes())
                exclusions = [Exclusion(**each) for each in stored["exclusions"]]
                landmarks = [
                    Landmark(**each | {"samples": [Sample(*sample) for sample in each["samples"]]})
                    for each in stored["landmarks"]
                ]
                self._stored = now, Exclusions(exclusions, landmarks, stored["ignore_files"])
            except (FileNotFoundError, NotADirectoryError):
                self._stored = 0, Exclusions()
            except (OSError, ValueError, TypeError, KeyError) as error:
                raise PibeError(
                    f"PIBE can't tell what you have excluded, so it shows nothing: {self.path} can't be read "
                    f"({type(error).__name__}). Nothing was erased.",
                    "Mend its permissions, or delete it: it is made again from the exclusions that your "
                    "collections hold. Then exclude any folder that you have renamed since, under its new name.",
                    "private",
                ) from error
        return self._stored[1]
