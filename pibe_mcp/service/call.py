"""One call to the service: who makes it, which tree it looks at, and how its sheet is recorded and drawn."""

import asyncio
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from pydantic import TypeAdapter

from pibe_mcp.arrays import Ids
from pibe_mcp.collection.collection import Collection
from pibe_mcp.errors import PibeError
from pibe_mcp.log.events import Author, Proposal
from pibe_mcp.log.queries import Queries
from pibe_mcp.log.timeline import Head
from pibe_mcp.progress import Progress
from pibe_mcp.service.reply import Reply
from pibe_mcp.sheets.canvas import Canvas
from pibe_mcp.sheets.sheet import Sheet, Tile
from pibe_mcp.text import folded, printable, quoted
from pibe_mcp.tree.tree import Tree

SHEET = TypeAdapter(Sheet)


@dataclass(frozen=True)
class Caller:
    """`key` tells clients apart, for sessions. A caller with a canvas draws sheets itself, and gets no JPEG."""

    name: str
    via: Literal["mcp", "cli", "page", "python"]
    key: str
    canvas: Canvas | None = None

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
    # Whether it was given a path, or what a file says of itself. The trail drops such calls at an exclusion.
    named_files: bool = False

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
                f"There is no event {quoted(ref, 60)}: the last is e{self.head.seq}. "
                "`history` lists events and their names."
            )
        return event

    async def proposal(self, preview: int) -> Proposal:
        if proposal := await self.log.open_preview(preview):
            return proposal
        raise PibeError(
            f"There is no preview p{preview}, or it has expired. Call `preview` again and use the ref that it gives."
        )

    async def view(self, at: str | None = None, preview: str | None = None) -> View:
        if at and preview:
            raise PibeError("Give `at` or `preview`, not both: a preview builds on the tree that it was made from.")
        if preview:
            return await self.view_of(0, preview_number(preview))
        return await self.view_of(await self.event(at)) if at else View(self.head.tree, self.head.seq)

    async def view_of(self, event: int, preview: int | None = None) -> View:
        if preview is None:
            return View(await self.collection.tree_at(event), event)
        if committed := await self.log.commit_of(preview):
            return await self.view_of(committed)
        proposal = await self.proposal(preview)
        base = await self.collection.timeline.tree_at(proposal.intent.base)
        tree = await asyncio.to_thread(lambda: self.collection.without_excluded(base.apply(proposal.outcome)))
        return View(tree, proposal.intent.base, preview)

    def show(
        self,
        view: View,
        sheet: Sheet,
        lines: list[str],
        facts: Mapping[str, object],
        *,
        images: Ids | None = None,
        originals: bool = False,
    ) -> Reply:
        """Record a sheet and draw it. `images` is a search's ranking, or all that a filtered sheet stands for.

        In `lines`, the first gets the sheet's handle in front, and the last has it in place of `{sheet}`.
        """
        sheet = replace(sheet, head=view.event, preview=view.preview)
        stored = None if images is None else images.astype("<u4").tobytes()
        handle = f"s{self.collection.trail.add_sheet(SHEET.dump_json(sheet, exclude_defaults=True).decode(), stored)}"
        jpeg = None if self.caller.canvas else self.collection.painter.paint(sheet, handle, originals=originals)
        text = "\n".join([f"{handle} · {lines[0]}", *lines[1:-1], lines[-1].replace("{sheet}", handle)])
        tiles = [_facts(tile) for tile in sheet.tiles]
        return Reply(
            text,
            {"sheet": handle, "title": sheet.title, "size": [sheet.width, sheet.height], "tiles": tiles, **facts},
            jpeg,
        )

    def shown(self, ref: str) -> tuple[Sheet, Ids | None]:
        if (handle := number_of(ref, "s")) is None or not (found := self.collection.trail.sheet(handle)):
            raise PibeError(
                f"There is no sheet {quoted(ref, 60)}, or it has expired. "
                "Browse or search again, and use the new sheet's ref."
            )
        sheet, images = found
        return SHEET.validate_json(sheet), None if images is None else np.frombuffer(images, "<u4").astype(np.int64)


def preview_number(ref: str) -> int:
    if (number := number_of(ref, "p")) is None:
        raise PibeError(f"{quoted(ref, 60)} is not a preview. Give the ref that `preview` returned, such as p3.")
    return number


def _facts(tile: Tile) -> dict[str, Any]:
    extra = {"guess": tile.guess, "note": tile.note, "mark": tile.mark, "section": tile.section}
    return {
        "ref": tile.ref,
        "image": f"i{tile.image}" if tile.image else None,
        "count": tile.count,
        "name": tile.name,
        "box": list(tile.box),
        **({"members": [f"i{member}" for member in tile.members]} if tile.members else {}),
        **{key: value for key, value in extra.items() if value},
    }
