"""A scan's second half, when the files are known: the first look, the analysers that are due, and the final tree."""

import asyncio
import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

import numpy as np

from pibe_mcp.analysers import registry
from pibe_mcp.analysers.analyser import QuickModel
from pibe_mcp.analysers.semantic import SemanticModel
from pibe_mcp.catalog.analyses import COLOR, IMPORTED
from pibe_mcp.catalog.documents import ScanState, Settings
from pibe_mcp.errors import PibeError
from pibe_mcp.log.events import Author
from pibe_mcp.pictures.walk import Walk
from pibe_mcp.scanning import mending
from pibe_mcp.scanning.analysing import Analysis
from pibe_mcp.scanning.deciding import Build, next_build
from pibe_mcp.scanning.first_look import Estimates, glance, is_nearly_embedded, withdraw_estimates
from pibe_mcp.scanning.stage import Interrupted, Stage
from pibe_mcp.tree.patch import ROOT

# A check for new exclusions is followed by a pause that is this many times as long.
PAUSE_TIMES = 50


class Completing(Stage):
    async def run(self, found: Walk) -> None:
        collection, catalog = self.collection, self.collection.catalog
        settings, state = collection.settings, catalog.scan_state.load()
        if quick := await asyncio.to_thread(self.staff.quick, self.model):
            await self._take_first_look(quick, state)
        wanted, running = await asyncio.to_thread(self.staff.due, self.model, settings)
        await asyncio.to_thread(collection.guard.refresh)
        analysis = await asyncio.to_thread(Analysis, collection, self.pool, found, running)
        embeds = any(isinstance(analyser, SemanticModel) for analyser in running.values())
        work, is_running = analysis.run(), wanted in running
        if wanted and is_running and (estimates := await asyncio.to_thread(self._estimates, wanted, bool(quick))):
            await self._estimate(estimates, analysis)
            if not state.points_lost:
                await self._settle(wanted, settings, state, analysis)
                state = catalog.scan_state.load()
            work = chain(estimates.improving(analysis), work)
        stage, before = "embedding pictures" if embeds else "analysing pictures", analysis.done
        await self._do(stage, len(analysis.left), (done - before for done in work))
        if wanted and (is_running or not await asyncio.to_thread(catalog.analyses.any_due, wanted)):
            await asyncio.to_thread(withdraw_estimates, collection, wanted)
        if analysis.doubted_pairs:
            collection.scanner.request()
        await self._settle(wanted, settings, state, analysis)

    async def _do(self, stage: str, total: int, work: Iterator[int]) -> None:
        guard, scanner = self.collection.guard, self.collection.scanner
        hidden, next_check = guard.hidden.images, 0.0
        async for _ in self._steps(stage, total, work):
            # Without a server, nobody else would notice an exclusion, and its pictures would still be read.
            if (began := time.monotonic()) >= next_check:
                await asyncio.to_thread(guard.refresh)
                next_check = began + PAUSE_TIMES * (time.monotonic() - began)
            if not guard.hidden.images <= hidden:
                scanner.request()
            if scanner.requested():
                raise Interrupted

    async def _take_first_look(self, quick: QuickModel, state: ScanState) -> None:
        collection, analyses = self.collection, self.collection.catalog.analyses
        (model,) = await asyncio.to_thread(self.staff.ready, [quick])
        await asyncio.to_thread(collection.guard.refresh)
        images = np.setdiff1d(analyses.lacking(model), collection.guard.sight.images)
        try:
            await self._do("taking a first look", len(images), glance(collection, self.pool, model, quick, images))
        except PibeError as error:
            # A worker on another machine may have only the semantic model.
            if error.code != "no_model":
                raise
        # A rebuild that someone asked for is one event, which they can undo. It comes with the semantic model.
        if self.model == COLOR and state.asked_by is None and self._covers(model):
            self.report("building the tree", 0, 0)
            await self._publish(Build(model))

    def _covers(self, model: int) -> bool:
        catalog = self.collection.catalog
        return 2 * len(catalog.analyses.lacking(model)) <= catalog.images.count()

    def _estimates(self, model: int, just_looked: bool) -> Estimates | None:
        """None unless a first look is under way. An earlier scan may have begun it."""
        collection, quick = self.collection, registry.semantic().quick
        if not (quick and (entry := collection.catalog.analyses.named(quick.name)) and self._covers(entry.id)):
            return None
        if just_looked or self.model == entry.id or len(collection.catalog.analyses.provisional(model)):
            return Estimates(collection, entry.id, model)
        return None

    async def _estimate(self, estimates: Estimates, analysis: Analysis) -> None:
        if await asyncio.to_thread(estimates.are_owed):
            sample = [image for image in await asyncio.to_thread(estimates.first_sample) if image in analysis.left]
            await self._do("embedding a sample", len(sample), analysis.run(sample, attentive=False))
            await asyncio.to_thread(estimates.renew)

    async def _settle(self, wanted: int | None, settings: Settings, state: ScanState, analysis: Analysis) -> None:
        """Bring the tree in line with the vectors that there are, and with what was asked for when this began."""
        collection, catalog = self.collection, self.collection.catalog
        self.report("building the tree", 0, 0)
        if state.points_lost:
            await mending.remake_points(collection)
        await collection.timeline.catch_up()
        if collection.settings != settings:
            collection.scanner.request()
            raise Interrupted
        if wanted is not None and not self._covers(wanted):
            wanted = None
        if (build := self._next_build(wanted, state, analysis.replaced_previews)) and build.asked:
            await self._publish(build, Author.model_validate(state.asked_by))
            build = self._next_build(wanted, replace(state, asked_by=None), False)
        if build or analysis.due or state.points_lost:
            await self._publish(build)
        with catalog.transaction():
            catalog.scan_state.update(settled=state.settled or self.tree[ROOT].count > 0)
            # Someone may have asked again meanwhile.
            if (catalog.scan_state.load().asked_by, collection.settings) == (state.asked_by, settings):
                still_due = wanted is None and (state.switch_due or state.model_asked)
                catalog.scan_state.update(asked_by=None, model_asked=False, switch_due=still_due)

    def _next_build(self, wanted: int | None, state: ScanState, replaced_previews: bool) -> Build | None:
        spaces, now = self.collection.spaces, self._situation()
        wants_semantic = self.collection.settings.descriptor == "semantic"
        placed_blind = bool(self.tree.present(spaces.placed_blind(self.tree.space_id)).any())
        return next_build(
            replace(
                now,
                wanted=wanted,
                may_switch=state.switch_due or (wants_semantic and spaces.model(self.model).descriptor != IMPORTED),
                asked=state.asked_by is not None,
                model_asked=state.model_asked,
                misplaced=placed_blind or (now.first and replaced_previews) or self._is_in_the_wrong_space(),
            )
        )

    def _is_in_the_wrong_space(self) -> bool:
        """A point never changes. So provisional vectors enter the tree by a space of their own, and leave it again."""
        provisional = self.collection.catalog.analyses.provisional(self.model)
        if self.collection.spaces.recipe(self.tree.space_id).provisional:
            return not len(provisional) and is_nearly_embedded(self.collection, self.model)
        absent = provisional[~self.tree.present(provisional)]
        return bool(len(np.setdiff1d(absent, self.collection.guard.sight.images)))
