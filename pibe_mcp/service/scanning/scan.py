"""A whole scan, in order: walk, read, publish in growing batches, embed, and switch the tree over."""

import asyncio
import sqlite3
import time
from collections import Counter
from collections.abc import AsyncIterator, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pibe_mcp.descriptors.descriptor import Semantic
from pibe_mcp.descriptors.siglip import files as siglip
from pibe_mcp.errors import PibeError
from pibe_mcp.log.events import Author
from pibe_mcp.pictures.pool import Pool
from pibe_mcp.pictures.walk import Walk, walk
from pibe_mcp.service import settings
from pibe_mcp.service.collection import Collection
from pibe_mcp.service.reply import Progress
from pibe_mcp.service.scanning import refining, survey
from pibe_mcp.service.scanning.exclusion import erase_excluded
from pibe_mcp.service.scanning.intake import Intake
from pibe_mcp.service.scanning.publishing import publish
from pibe_mcp.service.spaces import COLOR
from pibe_mcp.storage import explained
from pibe_mcp.tree.patch import ROOT

FIRST_BATCH, FIRST_SECONDS, LATER_SECONDS = 256, 2, 30
# With this few files to go, one event at the end serves better than two.
ALMOST_DONE = 48
OUTGROWN_TIMES, OUTGROWN_BY = 10, 1_000


class Interrupted(Exception):
    """Someone asked for another scan, which should not wait for hours of embedding."""


async def run_scan(collection: Collection, author: Author, pool: Pool, progress: Progress) -> None:
    """Returns when all is done. One process scans a collection at a time; others wait their turn."""
    collection.check_writable()
    async with collection.scanner.turn(progress) as report:
        try:
            with explained(collection.folder):
                while collection.scanner.take_request():
                    with suppress(Interrupted):
                        await Scan(collection, author, pool, report).run()
        except PibeError as error:
            with suppress(sqlite3.Error):
                settings.update(collection.catalog, problem=str(error))
            raise


@dataclass
class Scan:
    collection: Collection
    author: Author
    pool: Pool
    report: Progress
    problem: str | None = None
    prepared: bool = False

    @property
    def model(self) -> int:
        """The model of the tree as it is now."""
        return self.collection.spaces.recipe(self.collection.timeline.head.tree.space_id).model

    async def run(self) -> None:
        collection = self.collection
        await collection.timeline.catch_up()
        self.report("looking for files", 0, 0)
        found, changes = await asyncio.to_thread(self._survey)
        if await asyncio.to_thread(erase_excluded, collection, found, changes):
            await publish(collection, self.author)
        await asyncio.to_thread(survey.note_presence, collection.catalog, changes)
        await asyncio.to_thread(survey.note_sidecars, collection.catalog, found, changes)
        # Changed files come first: an edited photo keeps its id, even if the editor left the original beside it.
        async for _ in self._take_in(Intake(collection, self.pool, found, changes.changed), stand_ins=False):
            pass
        await self._add(Intake(collection, self.pool, found, changes.new))
        await asyncio.to_thread(survey.drop_old_paths, collection.catalog, found, changes)
        await self._refine()
        settings.update(collection.catalog, problem=self.problem)

    def _survey(self) -> tuple[Walk, survey.Survey]:
        chosen, catalog = self.collection.settings, self.collection.catalog
        found = walk(chosen.roots, chosen.excludes, [str(self.collection.folder), *filter(None, [chosen.exports])])
        passed = Counter(reason for _, reason in found.passed)
        settings.update(
            catalog,
            passed=dict(passed),
            passed_examples=[list(pair) for pair in found.passed[:1_000]],
            excluded=found.excluded,
            absent=found.absent,
        )
        return found, survey.survey(catalog, found)

    async def _steps(self, stage: str, total: int, work: Iterator[int]) -> AsyncIterator[int]:
        if total:
            self.report(stage, 0, total)
        while (done := await asyncio.to_thread(next, work, None)) is not None:
            self.report(stage, done, total)
            yield done

    async def _take_in(self, intake: Intake, *, stand_ins: bool) -> AsyncIterator[int]:
        async for _ in self._steps("recognising moved files", len(intake.paths), intake.link()):
            pass
        embeds = bool(intake.paths) and self.collection.meaning.is_siglip(self.model) and await self._prepare_model()
        reading = intake.read(self.model if embeds else COLOR, stand_ins=stand_ins)
        async for done in self._steps("reading pictures", len(intake.paths), reading):
            if self.collection.scanner.asked_to_restart():
                raise Interrupted
            yield done

    async def _add(self, intake: Intake) -> None:
        """New files. On a first scan the tree is built anew each time their number has grown fourfold."""
        collection, last = self.collection, time.monotonic()
        first = not collection.settings.settled and self.model == COLOR
        async for done in self._take_in(intake, stand_ins=first):
            total = len(intake.paths)
            shown = collection.timeline.head.tree[ROOT].count
            outgrown = first and max(FIRST_BATCH, 4 * shown) <= done < total / 2
            if outgrown or (
                done < total - ALMOST_DONE and time.monotonic() - last > (LATER_SECONDS if shown else FIRST_SECONDS)
            ):
                await publish(collection, self.author, regrow=COLOR if outgrown or not shown else None)
                last = time.monotonic()
        self.report("building the tree", 0, 0)
        head = collection.timeline.head.tree
        known = collection.catalog.value("SELECT count(*) FROM images WHERE excluded = 0")
        regrow = not head.space_id or (first and known != collection.spaces.recipe(head.space_id).size)
        await publish(collection, self.author, regrow=COLOR if regrow else None)

    async def _prepare_model(self) -> bool:
        if not self.prepared and not self.problem:
            folder = self.collection.settings.model_folder
            try:
                await asyncio.to_thread(siglip.prepare, Path(folder) if folder else None, self.report)
                self.prepared = True
            except PibeError as error:
                self.problem = f"The semantic model is not available, so only colour works for new pictures. {error}"
        return self.prepared

    async def _wanted_model(self) -> int | None:
        """The model that the tree should be on, with every image embedded; None if that is out of reach."""
        collection, chosen = self.collection, self.collection.settings
        if chosen.descriptor != "semantic":
            return chosen.model if chosen.descriptor == "imported" else COLOR
        known = collection.meaning.is_siglip(chosen.model)
        if not collection.catalog.value(
            "SELECT 1 FROM images WHERE excluded = 0 AND model != ? LIMIT 1", chosen.model if known else -1
        ):
            return chosen.model if known else None
        if not await self._prepare_model():
            return None
        if known:
            return chosen.model
        model = collection.spaces.add_model(siglip.MODEL_ID, Semantic.width)
        return settings.update(collection.catalog, model=model, rebuild_due=chosen.rebuild_due or "switch").model

    def _outgrown(self) -> bool:
        """Descent can't widen the top of a tree, so one made for a trial folder would not do for a whole library."""
        tree = self.collection.timeline.head.tree
        size = self.collection.spaces.recipe(tree.space_id).size
        return tree[ROOT].count >= max(OUTGROWN_TIMES * size, size + OUTGROWN_BY)

    async def _refine(self) -> None:
        collection, catalog = self.collection, self.collection.catalog
        wanted = await self._wanted_model()
        model = wanted if wanted and collection.meaning.is_siglip(wanted) else COLOR
        images = await asyncio.to_thread(refining.pending, catalog, model)
        stage = "embedding pictures" if model else "decoding pictures in full"
        async for _ in self._steps(stage, len(images), refining.refine(collection, self.pool, model, images)):
            if collection.scanner.requested():
                raise Interrupted
        self.report("building the tree", 0, 0)
        chosen = collection.settings
        await collection.timeline.catch_up()
        left_on_color = self.model == COLOR and chosen.descriptor == "semantic"
        switches = (chosen.rebuild_due or left_on_color) and wanted not in (None, self.model)
        if chosen.rebuild_due == "asked":
            asker = Author.model_validate(chosen.asked_by) if chosen.asked_by else self.author
            await publish(collection, asker, regrow=self.model if wanted is None else wanted, kind="rebuild")
        elif switches or (wanted == self.model and self._outgrown()):
            await publish(collection, self.author, regrow=wanted)
        elif images:
            # The first colour tree was built on previews, which may be stale.
            await publish(collection, self.author, regrow=COLOR if not chosen.settled and not self.model else None)
        due = "switch" if chosen.rebuild_due and wanted is None else ""
        settled = chosen.settled or collection.timeline.head.tree[ROOT].count > 0
        settings.update(
            catalog,
            settled=settled,
            rebuild_due=due if collection.settings.rebuild_due == chosen.rebuild_due else "asked",
        )
