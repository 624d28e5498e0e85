"""A whole scan, in order: check, survey, erase, take in, run the analysers that are due, publish, and collect."""

import asyncio
import logging
import os
import sqlite3
import time
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import dataclass, field

from pibe_mcp.analysers import registry
from pibe_mcp.catalog.analyses import COLOR
from pibe_mcp.collection import folder as layout
from pibe_mcp.collection.collection import Collection
from pibe_mcp.errors import PibeError
from pibe_mcp.log.events import Author
from pibe_mcp.pictures.litter import UNCLAIMED
from pibe_mcp.pictures.pool import Pool
from pibe_mcp.pictures.walk import Walk
from pibe_mcp.privacy import exclusions
from pibe_mcp.privacy.finding import Private, find_private
from pibe_mcp.progress import Progress
from pibe_mcp.scanning import mending, survey
from pibe_mcp.scanning.choices import Choices, check_folders, choose
from pibe_mcp.scanning.collecting import collect
from pibe_mcp.scanning.completing import Completing
from pibe_mcp.scanning.deciding import Build, next_build
from pibe_mcp.scanning.erasing import erase, erase_descriptions
from pibe_mcp.scanning.intake import Intake
from pibe_mcp.scanning.journal import journal
from pibe_mcp.scanning.staffing import Staff
from pibe_mcp.scanning.stage import Interrupted, Stage
from pibe_mcp.storage import explained
from pibe_mcp.tree.patch import ROOT

FIRST_BATCH, FIRST_SECONDS, LATER_SECONDS = 256, 2, 30
# With this few files to go, one event at the end serves better than two.
ALMOST_DONE = 48
PASSED_EXAMPLES = 1_000

logger = logging.getLogger(__name__)


async def scan_with(
    collection: Collection, choices: Choices, author: Author, pool: Pool, progress: Progress, *, repair: bool
) -> None:
    """Take the user's choices, unless the collection is one that nothing may be written to, and scan."""
    collection.catalog.check_format()
    check_folders(choices.folders, collection.settings.roots, may_be_empty=False)
    await collection.timeline.catch_up()
    if not repair:
        await collection.soundness.check_catalog()
    await asyncio.to_thread(choose, collection, choices, author)
    await run_scan(collection, author, pool, progress, repair=repair)


async def run_scan(
    collection: Collection, author: Author, pool: Pool, progress: Progress, *, repair: bool = False
) -> None:
    """Returns when all is done. One process scans a collection at a time; others wait their turn."""
    collection.check_writable()
    async with collection.scanner.turn(progress) as report:
        with explained(collection.folder), journal(collection.folder / layout.SCAN_LOG):
            while collection.scanner.take_request():
                with suppress(Interrupted):
                    await Round(collection, author, pool, report, Staff(collection, report)).run(repair=repair)
                repair = False


@dataclass
class Round(Stage):
    """One pass over the folders."""

    began: int = field(default_factory=time.time_ns)

    async def run(self, *, repair: bool) -> None:
        collection, catalog = self.collection, self.collection.catalog
        catalog.check_format()
        if repair:
            await mending.repair_catalog(collection)
        await collection.soundness.check_catalog()
        await collection.timeline.catch_up()
        await asyncio.to_thread(mending.note_damage, collection, self.tree, repair=repair)
        try:
            with explained(collection.folder):
                await self._bring_up_to_date()
        except PibeError as error:
            with suppress(sqlite3.Error):
                catalog.report.update(problem=str(error))
            raise
        catalog.report.update(problem=self.staff.problem)

    async def _bring_up_to_date(self) -> None:
        collection, catalog = self.collection, self.collection.catalog
        self.report("looking for files", 0, 0)
        found, rules, changes, private = await asyncio.to_thread(self._survey)
        if paths := (private.excluded | private.given_up | private.doubted).files:
            await asyncio.to_thread(survey.withhold_clips, catalog, paths)
        if private.excluded:
            await erase(collection, private.excluded)
            await self._publish()
        if described := private.doubted.described:
            await asyncio.to_thread(
                erase_descriptions, catalog, described.difference(catalog.images.excluded().tolist())
            )
        # While anything is hidden and not erased, each process must go on finding that out for itself.
        self._note_applied(found, "" if private.given_up or private.doubts else rules)
        await asyncio.to_thread(survey.note_presence, catalog, changes)
        await asyncio.to_thread(self._note_sidecars, found, changes)
        # Changed files come first: an edited photo keeps its id, even if the editor left the original beside it.
        async for _ in self._take_in(Intake(collection, self.pool, found, changes.changed), are_new=False):
            pass
        await self._add(Intake(collection, self.pool, found, changes.new))
        if private.given_up:
            await erase(collection, private.given_up)
            self._note_applied(found, "" if private.doubts else rules)
        if private.compared:
            catalog.scan_state.update(compared_until=self.began)
        await asyncio.to_thread(survey.drop_old_paths, catalog, found, changes)
        self.report("building the tree", 0, 0)
        await self._publish(next_build(self._situation()))
        await Completing(collection, self.author, self.pool, self.report, self.staff).run(found)
        await collect(collection)

    def _survey(self) -> tuple[Walk, str, survey.Survey, Private]:
        catalog, guard, settings = self.collection.catalog, self.collection.guard, self.collection.settings
        guard.register.learn(settings.roots, settings.excludes, catalog.scan_state.load().followed)
        found, rules = exclusions.look_over(guard.register, settings.roots, guard.own_folders(settings))
        followed = guard.register.contents().followed(settings.roots)
        catalog.scan_state.update(followed=[[f.path, f.rest, f.rule] for f in followed if f.rule in settings.excludes])
        changes = survey.survey(catalog, found)
        private = find_private(catalog, guard.register, found, [*changes.gone, *changes.still_gone])
        catalog.report.update(
            passed_examples=[list(pair) for pair in found.passed[:PASSED_EXAMPLES]],
            excluded=found.excluded,
            unmatched=[list(pair) for pair in exclusions.unmatched(found, guard.register, settings.excludes)],
            absent=found.absent,
        )
        # A file that may be private is left exactly as it is.
        changes.gone = [path for path in changes.gone if not (path in private.doubted.files and os.path.lexists(path))]
        counts = len(found.files), len(changes.new), len(changes.changed), len(changes.gone), len(private.doubts)
        logger.info("Found %d files: %d new, %d changed, %d gone; %d folders in doubt", *counts)
        return found, rules, changes, private

    def _note_sidecars(self, found: Walk, changes: survey.Survey) -> None:
        catalog = self.collection.catalog
        unclaimed = Counter({UNCLAIMED: survey.note_sidecars(catalog, found, changes)})
        catalog.report.update(passed=dict(Counter(reason for _, reason in found.passed) + unclaimed))

    def _note_applied(self, found: Walk, rules: str) -> None:
        with self.collection.catalog.transaction():
            self.collection.catalog.files.note_surveyed(found.stamps)
            self.collection.catalog.scan_state.update(rules_applied=rules)

    async def _take_in(self, intake: Intake, *, are_new: bool) -> AsyncIterator[int]:
        async for _ in self._steps("recognising moved files", len(intake.paths), intake.link()):
            pass
        if not intake.paths:
            return
        analysers, stand_ins = self.staff.serving(self.model), are_new and self._situation().first
        if are_new and self.collection.meaning.semantic(self.model):
            # A whole library that follows a trial folder gets its first look too.
            quick = await asyncio.to_thread(self.staff.quick, self.model, len(intake.paths))
            if quick:
                analysers, stand_ins = registry.always_run(), True
        running = await asyncio.to_thread(self.staff.ready, analysers)
        async for done in self._steps("reading pictures", len(intake.paths), intake.read(running, stand_ins=stand_ins)):
            if self.collection.scanner.asked_to_restart():
                raise Interrupted
            yield done

    async def _add(self, intake: Intake) -> None:
        """New files. On a first scan the tree is built anew each time their number has grown fourfold."""
        first, last = self._situation().first, time.monotonic()
        async for done in self._take_in(intake, are_new=True):
            total, shown = len(intake.paths), self.tree[ROOT].count
            outgrown = first and max(FIRST_BATCH, 4 * shown) <= done < total / 2
            overdue = time.monotonic() - last > (LATER_SECONDS if shown else FIRST_SECONDS)
            if outgrown or (overdue and done < total - ALMOST_DONE):
                await self._publish(Build(COLOR) if outgrown or not self.tree.space_id else None)
                last = time.monotonic()
