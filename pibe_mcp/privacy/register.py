"""A user's exclusions, in one file that all their collections read.

Each collection also keeps the exclusions that were given to it, so that they travel with it. The register learns those,
and has the last word on which were lifted.
"""

import json
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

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


@dataclass(frozen=True)
class Landmark:
    """A folder or file that was kept out, with enough to know it under another name. None of its files is named."""

    path: str
    is_folder: bool
    inode: int
    # The rule that kept it out, and its ignore file if it has one.
    rule: str
    source: str
    # How many files it holds, up to a limit. For a few of them: depth, size, time, and whether a copy was in sight.
    count: int
    marks: list[list[int]]
    # It has been renamed out of its rule's reach, and is kept out by this entry alone.
    followed: bool = False


@dataclass
class Exclusions:
    exclusions: list[Exclusion] = field(default_factory=list)
    places: list[Landmark] = field(default_factory=list)

    def add(self, roots: Sequence[str], patterns: Sequence[str]) -> None:
        """As the last rules, since a later one beats an earlier one."""
        added = [Exclusion(root, pattern) for pattern in patterns for root in roots]
        self.exclusions = [each for each in self.exclusions if each not in added] + added

    def lift(self, roots: Sequence[str], texts: set[str]) -> None:
        def is_meant(each: Exclusion) -> bool:
            return each.pattern in texts and _concerns(each, roots)

        self.exclusions = [replace(each, lifted=True) if is_meant(each) else each for each in self.exclusions]
        self.places = [
            place
            for place in self.places
            if place.path not in texts and not (place.rule in texts and overlaps(place.path, roots))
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
        return [place for place in self.places if place.followed and overlaps(place.path, roots)]


def overlaps(path: str, roots: Iterable[str]) -> bool:
    """Whether a path is in one of the folders, or holds one."""
    own = fold(path).rstrip("/") + "/"
    return any(own.startswith(other) or other.startswith(own) for other in (fold(r).rstrip("/") + "/" for r in roots))


def _concerns(exclusion: Exclusion, roots: Sequence[str]) -> bool:
    return overlaps(exclusion.base, roots) or os.path.isabs(exclusion.pattern)


class Register:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._learnt: dict[Exclusion, None] = {}
        self._stored: tuple[int, Exclusions] = UNSETTLED, Exclusions()

    def learn(self, roots: Sequence[str], patterns: Sequence[str]) -> None:
        """Take in a collection's own exclusions. If the file can't be written, they still hold in this process."""
        new = {Exclusion(root, pattern): None for pattern in patterns for root in roots}
        if new.keys() - self._learnt.keys():
            self._learnt |= new
            if new.keys() - set(self._read().exclusions):
                with suppress(PibeError), self.editing():
                    pass

    def unlearn(self, patterns: set[str]) -> None:
        self._learnt = {each: None for each in self._learnt if each.pattern not in patterns}

    def contents(self) -> Exclusions:
        stored = self._read()
        known = set(stored.exclusions)
        return Exclusions([*stored.exclusions, *(each for each in self._learnt if each not in known)], [*stored.places])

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

    def _read(self) -> Exclusions:
        # 0 is also the stamp of a file that can't be reached, and that must not pass for an empty register.
        if (now := stamp(str(self.path))) in (0, UNSETTLED) or now != self._stored[0]:
            try:
                stored = json.loads(self.path.read_bytes())
                exclusions = [Exclusion(**each) for each in stored["exclusions"]]
                self._stored = now, Exclusions(exclusions, [Landmark(**each) for each in stored["places"]])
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
