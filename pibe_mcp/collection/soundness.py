"""Whether the log, the catalog and the vectors belong together."""

import asyncio
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from pibe_mcp.arrays import Ids
from pibe_mcp.catalog.catalog import Catalog
from pibe_mcp.collection.folder import command, without_catalog
from pibe_mcp.collection.spaces import Spaces
from pibe_mcp.errors import PibeError
from pibe_mcp.log.steps import Rebuild
from pibe_mcp.log.store import Store
from pibe_mcp.text import counted, listed
from pibe_mcp.tree.tree import Tree


class VectorsDamaged(PibeError):
    pass


@dataclass
class Unknown:
    """What the log speaks of and the catalog does not have: images with their contents in order, and spaces."""

    images: dict[int, list[str]]
    spaces: set[int]

    def __bool__(self) -> bool:
        return bool(self.images or self.spaces)


@dataclass
class Damage:
    """The rows that are wrong or absent, by model and by space."""

    models: dict[int, Ids]
    spaces: dict[int, Ids]

    def __bool__(self) -> bool:
        return bool(self.models or self.spaces)


class Soundness:
    def __init__(self, folder: Path, store: Store, catalog: Catalog, spaces: Spaces, *, writable: bool) -> None:
        self._folder, self._store, self._catalog, self._spaces = folder, store, catalog, spaces
        self._writable = writable
        self._agreed: object = None
        self._covered: object = None

    async def check_catalog(self, *, thoroughly: bool = False) -> None:
        """Refuse a catalog that is older than the log, or another's: it would give out ids that albums hold.

        The catalog notes the last scan event that it was found to agree with, so only later ones are read.
        """
        last = await self._store.last_scan()
        state = await asyncio.to_thread(self._catalog.scan_state.load)
        noted = state.log_seq, state.log_hash
        if not thoroughly and (noted == last or self._agreed == (noted, last)):
            return
        self._covered = None
        trusted = not thoroughly and await self._store.hash_of(state.log_seq) == state.log_hash
        # An image is known by any content that it has had, and the earlier ones are in earlier events.
        if (not trusted or await self.unknown(state.log_seq, last[0])) and (unknown := await self.unknown(0, last[0])):
            lacks = counted(len(unknown.images), "image") if unknown.images else "a vector space"
            raise PibeError(
                f"The catalog does not match the log: it lacks {lacks} that the log speaks of, so it is older or "
                "another collection's. Nothing was written.",
                f"Restore the whole folder from one backup, or run `{command(self._folder, 'scan', '--repair')}`, "
                "which finds the pictures again and keeps all albums.",
                "damaged",
            )
        self._agreed = noted, last
        if self._writable and not thoroughly:
            await asyncio.to_thread(self._catalog.scan_state.update, log_seq=last[0], log_hash=last[1])

    async def check_all(self, tree: Tree) -> None:
        """Read every page of the catalog, every scan event and every vector."""
        await asyncio.to_thread(self._catalog.check_format)
        if (finding := await asyncio.to_thread(self._catalog.integrity)) != "ok":
            raise PibeError(
                f"The catalog is damaged: SQLite reports {finding}.", without_catalog(self._folder), "damaged"
            )
        await self.check_catalog(thoroughly=True)
        await asyncio.to_thread(self._spaces.refresh)
        await asyncio.to_thread(self.check_vectors, tree, thoroughly=True)

    async def unknown(self, after: int, last: int) -> Unknown:
        steps = await self._store.arrivals(after, last)

        def compare() -> Unknown:
            logged: dict[int, list[str]] = defaultdict(list)
            for step in steps:
                for image, content in zip(step.images, step.hashes, strict=True):
                    logged[image].append(content)
            known = {image for image, content in self._catalog.images.every_hash(logged) if content in logged[image]}
            spaces = {step.space for step in steps if isinstance(step, Rebuild)} - self._catalog.recipes().keys()
            return Unknown({image: hashes for image, hashes in logged.items() if image not in known}, spaces)

        return await asyncio.to_thread(compare)

    def damage(self, tree: Tree, *, thoroughly: bool = False) -> Damage:
        spaces = self._spaces
        models = {model: spaces.descriptors(model).damaged(thoroughly=thoroughly) for model in spaces.models}
        points = {space: spaces.points(space).damaged(thoroughly=thoroughly) for space in spaces.recipes}
        if tree.space_id and (thoroughly or self._covered != tree.space_id):
            unwritten = spaces.points(tree.space_id).unwritten(tree.members())
            points[tree.space_id] = unwritten if len(unwritten) else points[tree.space_id]
            self._covered = None if len(unwritten) else tree.space_id
        return Damage(*({key: rows for key, rows in found.items() if len(rows)} for found in (models, points)))

    def check_vectors(self, tree: Tree, *, thoroughly: bool = False) -> None:
        if self._catalog.scan_state.load().points_lost:
            raise VectorsDamaged(
                "Some vectors were lost, and are being made again from the photos. Albums are safe.",
                "`status` shows the progress; if no scan is running, `scan` resumes it.",
                "damaged",
            )
        if damage := self.damage(tree, thoroughly=thoroughly):
            raise self.refusal(damage, noticed=not thoroughly)

    def refusal(self, damage: Damage, *, noticed: bool = True) -> VectorsDamaged:
        """Damage that is not `noticed` in the files' sizes and times is found only by a repair."""
        files = [*map(self._spaces.descriptors, damage.models), *map(self._spaces.points, damage.spaces)]
        scan = command(self._folder, "scan", *([] if noticed and not self.imported(damage) else ["--repair"]))
        remedy = f"Run `{scan}`, which makes them again from the photos, or restore the folder from a backup."
        if self.imported(damage):
            remedy = (
                "Imported vectors can't be made from the photos. Restore the folder from a backup, or run "
                f"`{scan}` and then import them again."
            )
        return VectorsDamaged(
            f"The vectors are missing or damaged: {listed([file.path.name for file in files])} in "
            f"{files[0].path.parent}. Nothing was written, and albums are safe.",
            remedy,
            "damaged",
        )

    def imported(self, damage: Damage) -> bool:
        return any(self._spaces.model(model).descriptor == "imported" for model in damage.models)
