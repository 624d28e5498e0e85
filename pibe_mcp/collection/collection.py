"""An open collection, and its tree as it may be shown."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pibe_mcp.arrays import Ids
from pibe_mcp.catalog.catalog import Catalog
from pibe_mcp.catalog.documents import Settings
from pibe_mcp.catalog.pictures import Pictures
from pibe_mcp.catalog.visible import Visible
from pibe_mcp.collection import folder as layout
from pibe_mcp.collection.jobs import Jobs
from pibe_mcp.collection.locating import uncovered
from pibe_mcp.collection.meaning import Meaning
from pibe_mcp.collection.scanner import Scanner
from pibe_mcp.collection.soundness import Soundness, VectorsDamaged
from pibe_mcp.collection.spaces import Spaces
from pibe_mcp.errors import PibeError
from pibe_mcp.log.stacks import Stacks
from pibe_mcp.log.store import Store
from pibe_mcp.log.timeline import Head, Timeline
from pibe_mcp.log.trail import Trail
from pibe_mcp.privacy.guard import Guard
from pibe_mcp.sheets.painter import Painter
from pibe_mcp.tree import actions
from pibe_mcp.tree.draft import Draft
from pibe_mcp.tree.patch import ROOT
from pibe_mcp.tree.tree import Tree


@dataclass
class Collection:
    folder: Path
    writable: bool
    # Scans use the whole `catalog`. Whatever answers a user reads `visible`.
    catalog: Catalog
    visible: Visible
    guard: Guard
    soundness: Soundness
    spaces: Spaces
    timeline: Timeline
    trail: Trail
    pictures: Pictures
    painter: Painter
    meaning: Meaning
    scanner: Scanner
    stacks: Stacks
    # When its files were last written, if it is read from a copy of them.
    copied_at: object = None
    # The folders that a server was asked to show, if it was given any.
    served: Sequence[str] = ()
    jobs: Jobs = field(default_factory=Jobs)
    # What was wrong with the vectors at the last look.
    damage: str = ""
    _catalog_state: object = None
    _was_damaged: bool = False
    _shown: tuple[Tree, bytes, Tree] | None = None

    @property
    def store(self) -> Store:
        return self.timeline.store

    @property
    def settings(self) -> Settings:
        return self.catalog.settings.load()

    @property
    def scanned_once(self) -> bool:
        """Whether a scan that found pictures has run to its end."""
        return self.catalog.scan_state.load().settled

    def count_provisional(self, tree: Tree) -> int:
        """How many images have had only a first look."""
        count = self.visible.count_provisional()
        if count and self.settings.descriptor == "semantic":
            return count
        return tree[ROOT].count if self.meaning.is_quick(self.spaces.recipe(tree.space_id).model) else 0

    def check_writable(self) -> None:
        if not self.writable:
            raise PibeError(
                "This collection is open read-only.",
                "To change it, start PIBE without --read-only, on a collection whose folder can be written.",
                "read_only",
            )

    async def current(self, *, needs_vectors: bool = True) -> Head:
        """The head as it may be shown now. Every answer starts here, so every answer is behind these checks."""
        head = await self.timeline.catch_up()
        if await asyncio.to_thread(self._catalog_changed, head.seq):
            try:
                await self.soundness.check_catalog()
            except BaseException:
                self._catalog_state = None
                raise
        tree = await asyncio.to_thread(self._checked, head.tree, needs_vectors)
        if self._was_damaged and not self.damage:
            # Whatever was derived from the vectors while they were damaged is wrong.
            self._was_damaged = False
            await self.timeline.forget()
            return await self.current(needs_vectors=needs_vectors)
        return head._replace(tree=tree)

    def _catalog_changed(self, head: int) -> bool:
        if self.copied_at and self.copied_at != layout.written_at(self.folder):
            raise PibeError(
                "The collection has changed since it was opened read-only.", "Start PIBE again to see it.", "stale"
            )
        if (state := (self.catalog.state(), head)) == self._catalog_state:
            return False
        self.catalog.check_format()
        self.spaces.refresh()
        if self.served and uncovered(self.settings.roots, self.served):
            raise PibeError(
                "The collection now holds other folders than this server was started for, so it shows nothing.",
                "Start PIBE again: with --collection and no folder to show them all, or with the folders alone.",
                "private",
            )
        self._catalog_state = state
        return True

    def _checked(self, tree: Tree, needs_vectors: bool) -> Tree:
        try:
            self.soundness.check_vectors(tree)
            self.damage = ""
        except VectorsDamaged as error:
            self.damage, self._was_damaged = str(error), True
            if needs_vectors:
                raise
        self.guard.refresh()
        return self._shown_head(tree)

    def _shown_head(self, tree: Tree) -> Tree:
        out_of_sight, shown = self.guard.sight.images.tobytes(), self._shown
        if shown is None or shown[0] is not tree or shown[1] != out_of_sight:
            self._shown = shown = tree, out_of_sight, self.without_excluded(tree)
        return shown[2]

    async def tree_at(self, event: int) -> Tree:
        """An earlier tree as it may be shown today."""
        tree = await self.timeline.tree_at(event)
        return await asyncio.to_thread(
            self._shown_head if tree is self.timeline.head.tree else self.without_excluded, tree
        )

    def without_excluded(self, tree: Tree) -> Tree:
        draft = Draft(tree, 0)
        if len(hidden := self.hidden_in(tree)):
            actions.forget(draft, hidden.tolist())
        return draft.tree

    def hidden_in(self, tree: Tree) -> Ids:
        images = self.guard.sight.images
        return images[tree.present(images)] if len(images) else images
