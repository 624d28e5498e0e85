"""Hiding what is private before any scan has erased it.

A scan notes the rules that it applied and a stamp of every folder. While those hold there is nothing to hide, which
costs one `stat` a folder to know. Otherwise the guard walks the folders itself. It never writes to the collection.
"""

import json
import os
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import sha256
from pathlib import PurePath

import numpy as np

from pibe_mcp.arrays import Ids, as_ids
from pibe_mcp.catalog.catalog import Catalog
from pibe_mcp.catalog.documents import ScanReport, Settings
from pibe_mcp.catalog.visible import Hidden, Visible
from pibe_mcp.pictures.ignore import IGNORE_FILES
from pibe_mcp.pictures.rules import UNSETTLED, Doubt, Rules, stamp
from pibe_mcp.pictures.walk import Walk, walk
from pibe_mcp.privacy import exclusions
from pibe_mcp.privacy.finding import find_private, hidden_by
from pibe_mcp.privacy.register import Exclusions, Register

# Up to this many folders are looked at before every answer. With more, looking takes a twentieth of the time at most.
ALWAYS_CHECKED, PAUSE_TIMES = 500, 20


@dataclass(frozen=True, eq=False)
class Sight:
    """What is out of sight. A guard makes a new one only when that changes, or more of it is erased."""

    images: Ids
    paths: frozenset[str]
    # Images that are shown without what a hidden sidecar or copy said of them.
    partly: frozenset[int]
    erasures: int

    @property
    def has_unerased(self) -> bool:
        """Whether names from hidden files may still be stored."""
        return bool(self.paths or self.partly)

    def hides_more_than(self, earlier: "Sight") -> bool:
        more_images = len(np.setdiff1d(self.images, earlier.images))
        return bool(more_images or self.paths - earlier.paths or self.partly - earlier.partly)

    @cached_property
    def mark(self) -> str:
        """The same in every process for as long as no more is hidden or erased. Empty until anything is."""
        if not (self.has_unerased or self.erasures):
            return ""
        return sha256(json.dumps([self.erasures, sorted(self.paths), sorted(self.partly)]).encode()).hexdigest()[:16]


class Guard:
    def __init__(self, catalog: Catalog, visible: Visible, register: Register, folder: str) -> None:
        self._catalog, self._visible, self.register, self._folder = catalog, visible, register, folder
        self._lock = threading.Lock()
        self.hidden, self.doubts = Hidden(), list[Doubt]()
        self.sight = Sight(as_ids(()), frozenset(), frozenset(), 0)
        self.settings = Settings()
        self._rules = Rules({})
        self._catalog_state: object = None
        self._scanned: tuple[str, dict[str, int]] | None = None
        # The rules and stamps that `hidden` is true of, and the walk, unless they are a scan's.
        self._digest, self._stamps = "", dict[str, int]()
        self._found: Walk | None = None
        self._next_check = 0.0

    def own_folders(self, settings: Settings) -> list[str]:
        return [self._folder, *filter(None, [settings.exports])]

    def refresh(self) -> None:
        with self._lock:
            state = self._catalog.state()
            if changed := state != self._catalog_state:
                self._read_catalog()
            contents, roots = self.register.contents(), self.settings.roots
            if exclusions.digest(contents, roots) != self._digest or self._folders_matter(contents):
                # Should the walk fail, the next answer must try again.
                self._digest, self._catalog_state, changed = "", None, True
                self._found, self._digest = exclusions.look_over(self.register, roots, self.own_folders(self.settings))
                self._stamps = dict(self._found.stamps)
            if changed:
                self._catalog_state = None
                self._hide(contents)
            self._catalog_state = state

    def shows(self, path: str) -> bool:
        """Whether a path that is no image's may be named, as of the last refresh."""
        with self._lock:
            in_roots = any(PurePath(path).is_relative_to(root) for root in self.settings.roots)
            return in_roots and not self._rules.against(path, True) and not self._rules.against(path, False)

    def shown_roots(self) -> list[str]:
        return list(filter(self.shows, self.settings.roots))

    def shown_report(self) -> ScanReport:
        """The last scan's report, without the paths that have become private since, or may have by moving."""
        report = self._catalog.report.load()
        examples = [pair for pair in report.passed_examples if self.shows(pair[0]) and os.path.lexists(pair[0])]
        passed, absent = report.passed | self._visible.left_out(), list(filter(self.shows, report.absent))
        return replace(report, passed=passed, passed_examples=examples, absent=absent)

    def walk(self) -> Walk:
        return exclusions.look_over(self.register, self.settings.roots, self.own_folders(self.settings))[0]

    def _read_catalog(self) -> None:
        self.settings = self._catalog.settings.load()
        self.register.learn(self.settings.roots, self.settings.excludes, self._catalog.scan_state.load().followed)
        scanned = self._catalog.scan_state.load().rules_applied, self._catalog.files.surveyed()
        if scanned != self._scanned:
            self._scanned, self._found, self._next_check = scanned, None, 0.0
            self._digest, self._stamps = scanned[0], dict(scanned[1])

    def _hide(self, contents: Exclusions) -> None:
        if found := self._found:
            unseen = {path for paths, _ in self._catalog.files.stamps() for path in paths if path not in found.files}
            private = find_private(self._catalog, self.register, found, unseen)
            self.hidden = hidden_by(self._catalog, private.excluded | private.given_up | private.doubted, unseen)
            self.doubts, self._rules = sorted(private.doubts, key=lambda doubt: doubt.folder), found.rules
        else:
            self.hidden, self.doubts = Hidden(), []
            self._rules = exclusions.rules_for(contents, self.settings.roots)
        self._visible.hide(self.hidden)
        old, erasures = self.sight, self._catalog.scan_state.load().erasures
        new = Sight(self._visible.out_of_sight(), self.hidden.paths, self.hidden.partly, erasures)
        if old.erasures != new.erasures or new.hides_more_than(old) or old.hides_more_than(new):
            self.sight = new

    def _folders_matter(self, contents: Exclusions) -> bool:
        """Whether the folders have changed in a way that could make a picture private, or stop it being so."""
        began = time.monotonic()
        if began < self._next_check:
            return False
        changed = [path for path, old in self._stamps.items() if old == UNSETTLED or stamp(path) != old]
        if len(self._stamps) > ALWAYS_CHECKED:
            self._next_check = began + PAUSE_TIMES * (time.monotonic() - began)
        if not changed:
            return False
        if self.hidden != Hidden() or self.doubts or _ignore_files(changed):
            return True
        rules = exclusions.rules_for(contents, self.settings.roots)
        part = walk(changed, rules, self.own_folders(self.settings), skip=self._stamps)
        if any(part.stamps[path] != self._stamps.get(path, 0) for path in _ignore_files(list(part.stamps))):
            return True
        # New files can't make a known picture private, but one that is gone may have gone out of sight.
        if rules.given or contents.landmarks or contents.ignore_files or self._has_ignore_files():
            files = [file for folder in changed for file in self._catalog.files.in_folder(folder) if not file.missing]
            if any(file.path not in part.files for file in files) or self._other_sidecars(part, changed):
                return True
        self._stamps |= part.stamps
        return False

    def _other_sidecars(self, part: Walk, folders: list[str]) -> bool:
        """Whether one of these folders had sidecars at the last scan, and has not the same ones now."""
        if (matched := self._catalog.details.matched()) is None:
            return True
        return any(part.sidecars.names_in(folder) != matched[folder].state.names for folder in matched.keys() & folders)

    def _has_ignore_files(self) -> bool:
        return any(self._stamps[path] for path in _ignore_files(list(self._stamps)))


def _ignore_files(paths: Sequence[str]) -> list[str]:
    return [path for path in paths if os.path.basename(path).lower() in IGNORE_FILES]
