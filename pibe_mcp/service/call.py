"""One call to the service: who makes it, and which version of the tree it looks at."""

import asyncio
import re
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from pibe_mcp.collection.collection import Collection
from pibe_mcp.errors import PibeError
from pibe_mcp.log.events import Author, Proposal
from pibe_mcp.log.queries import Queries
from pibe_mcp.log.timeline import Head
from pibe_mcp.progress import Progress
from pibe_mcp.sheets.canvas import Canvas
from pibe_mcp.text import folded, printable, quoted
from pibe_mcp.tree.tree import Tree

if TYPE_CHECKING:
    from pibe_mcp.places.matching import Choice


@dataclass(frozen=True)
class Caller:
    """`key` tells clients apart, for sessions. A caller with a canvas draws sheets itself, and gets no JPEG."""

    name: str
    via: Literal["mcp", "cli", "page", "python"]
    key: str
    canvas: Canvas | None = None
    # Whether several clients may be behind its key, because the transport can't tell them apart.
    may_be_several: bool = False
    # By session: the standing note that it was last shown. A server's callers share this.
    notes_seen: dict[str, str | None] = field(default_factory=dict, compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "name", printable(self.name))

    def author(self, session: str) -> Author:
        return Author(name=self.name, via=self.via, session=session)

    @property
    def is_local(self) -> bool:
        """Whether it is the user's own program, which may name any path."""
        return self.via in ("cli", "python")


@dataclass(frozen=True)
class View:
    """The tree after an event, with a preview applied if there is one."""

    tree: Tree
    event: int
    preview: int | None = None


def number_of(ref: str, letter: str) -> int | None:
    found = re.fullmatch(f"{letter}([0-9]{{1,12}})", ref.strip(), re.IGNORECASE | re.ASCII)
    return int(found[1]) if found else None


@dataclass
class Call:
    collection: Collection
    caller: Caller
    session: str
    head: Head
    progress: Progress
    # Whether its arguments hold a path or a file's metadata. The trail blanks such calls when something is excluded.
    named_files: bool = False
    # How many images a date filter left out because they have no date.
    undated: int | None = None
    # What `where.place` was taken to mean, if the collection has such a place.
    place: "Choice | None" = None

    @property
    def author(self) -> Author:
        return self.caller.author(self.session)

    @property
    def log(self) -> Queries:
        return Queries(self.collection.store)

    async def event(self, ref: str) -> int:
        """An event by its ref, or by a name that `mark` gave it."""
        if (event := number_of(ref, "e")) is None:
            event = next(
                (mark.target for mark in await self.log.marks() if folded(mark.name or "") == folded(ref)),
                None,
            )
        if event is None or event > self.head.seq:
            raise PibeError(
                f"There is no event {quoted(ref, 60)}: the last is e{self.head.seq}.",
                "`history` lists events and their names.",
                "not_found",
            )
        return event

    async def proposal(self, preview: int) -> Proposal:
        if proposal := await self.log.open_preview(preview):
            # Its albums may have been named for a folder, a place or a sidecar that is private now.
            if proposal.sight not in (None, self.collection.guard.sight.mark):
                message = f"p{preview} is stale, and nothing was changed: exclusions have changed since it was made."
                raise PibeError(message, "Call `preview` again.", "stale")
            return proposal
        raise PibeError(
            f"There is no preview p{preview}, or it has expired.",
            "Call `preview` again and use the ref that it gives.",
            "not_found",
        )

    async def view(self, at: str | None = None, preview: str | None = None) -> View:
        if at and preview:
            raise PibeError(
                "A preview builds on the tree that it was made from.",
                "Give `at` or `preview`, not both.",
                "bad_argument",
            )
        if preview:
            return await self.view_of(0, preview_number(preview))
        return await self.view_of(await self.event(at)) if at else View(self.head.tree, self.head.seq)

    async def view_of(self, event: int, preview: int | None = None) -> View:
        if preview is None:
            return View(await self.collection.tree_at(event), event)
        if committed := await self.log.commit_of(preview):
            return await self.view_of(committed)
        proposal = await self.proposal(preview)
        self.named_files |= proposal.sight is not None
        base = await self.collection.timeline.tree_at(proposal.intent.base)
        tree = await asyncio.to_thread(lambda: self.collection.without_excluded(base.apply(proposal.outcome)))
        return View(tree, proposal.intent.base, preview)


def preview_number(ref: str) -> int:
    if (number := number_of(ref, "p")) is None:
        raise PibeError(
            f"{quoted(ref, 60)} is not a preview.", "Give the ref that `preview` returned, such as p3.", "bad_argument"
        )
    return number
