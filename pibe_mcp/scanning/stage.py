"""What the stages of a scan share: the collection, the workers, reporting progress, and publishing."""

import asyncio
import logging
from collections.abc import AsyncIterator, Iterator
from dataclasses import dataclass

from pibe_mcp.catalog.analyses import COLOR
from pibe_mcp.collection.collection import Collection
from pibe_mcp.log.events import Author
from pibe_mcp.pictures.pool import Pool
from pibe_mcp.progress import Progress
from pibe_mcp.scanning.deciding import Build, Situation
from pibe_mcp.scanning.publishing import publish
from pibe_mcp.scanning.staffing import Staff
from pibe_mcp.tree.tree import Tree

logger = logging.getLogger(__name__)


class Interrupted(Exception):
    """Someone asked for another scan, which should not wait for hours of embedding."""


@dataclass
class Stage:
    """A server's scan has a process of its own, so short queries stay on the loop."""

    collection: Collection
    author: Author
    pool: Pool
    report: Progress
    staff: Staff

    @property
    def tree(self) -> Tree:
        return self.collection.timeline.head.tree

    @property
    def model(self) -> int:
        return self.collection.spaces.recipe(self.tree.space_id).model

    async def _publish(self, build: Build | None = None, author: Author | None = None) -> None:
        if not self.collection.catalog.scan_state.load().points_lost:
            await publish(self.collection, author or self.author, build)

    def _situation(self) -> Situation:
        catalog, space = self.collection.catalog, self.tree.space_id
        return Situation(
            model=self.model if space else None,
            images=catalog.images.count(),
            built_for=self.collection.spaces.recipe(space).size,
            first=not catalog.scan_state.load().settled and self.model == COLOR,
        )

    async def _steps(self, stage: str, total: int, work: Iterator[int]) -> AsyncIterator[int]:
        if total:
            logger.info("%s: %d", stage.capitalize(), total)
            self.report(stage, 0, total)
        while (done := await asyncio.to_thread(next, work, None)) is not None:
            self.report(stage, done, total)
            yield done
