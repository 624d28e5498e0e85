"""`duplicates`: groups of copies, resized copies and bursts, side by side. Nothing is ever deleted."""

import asyncio
import os
from collections import Counter
from dataclasses import dataclass

import numpy as np

from pibe_mcp.catalog.records import Record
from pibe_mcp.catalog.visible import Visible
from pibe_mcp.errors import PibeError
from pibe_mcp.pictures import fingerprint, near_duplicates
from pibe_mcp.results.common import Cluster
from pibe_mcp.results.duplicates import DUPLICATE_KINDS, DuplicateGroup, DuplicateKind, DuplicatesFound
from pibe_mcp.service.arguments.duplicates import Duplicates
from pibe_mcp.service.call import Call, View
from pibe_mcp.service.refs import Refs
from pibe_mcp.service.showing import show
from pibe_mcp.service.viewing import legends, tiling
from pibe_mcp.sheets.layout import Section, arrange
from pibe_mcp.sheets.sheet import Tile
from pibe_mcp.text import counted, printable
from pibe_mcp.tree.tree import Tree

COLUMNS, ROWS = 6, 5


@dataclass(frozen=True)
class Lookalikes:
    """An exact group is the files with one `content`, and lists their image once for each.

    Copies of a RAW and copies of its JPEG are two groups.
    """

    kind: DuplicateKind
    images: list[int]
    content: str = ""


async def duplicates(call: Call, args: Duplicates) -> DuplicatesFound:
    view = await call.view()
    within = await Refs(call, view.tree).cluster(args.within)
    return await asyncio.to_thread(_show, call, view, within, args.page)


def _groups(visible: Visible, images: list[int]) -> list[Lookalikes]:
    groups = [Lookalikes("exact", [image] * count, content) for image, content, count in visible.copies(images)]
    if rows := visible.prints(images):
        ids, prints, aspects, seconds, cameras = zip(*rows, strict=True)
        table = np.frombuffer(b"".join(prints), np.uint8).reshape(-1, fingerprint.SIZE)
        numbered = np.unique(cameras, return_inverse=True)[1]
        found = near_duplicates.groups(table, np.array(aspects), np.array(seconds, float), numbered)
        groups += [Lookalikes(group.kind, [ids[row] for row in group.rows]) for group in found]
    return groups


def _pages(groups: list[Lookalikes]) -> list[list[int | None]]:
    """For each page, the group in each cell. A group is never broken over two rows; a long one is cut to one row."""
    cells: list[int | None] = []
    for number, group in enumerate(groups):
        size, room = min(len(group.images), COLUMNS), -len(cells) % COLUMNS
        if room < size:
            cells += [None] * room
        cells += [number] * size
    return [cells[start : start + COLUMNS * ROWS] for start in range(0, len(cells), COLUMNS * ROWS)] or [[]]


def _ranked(visible: Visible, group: Lookalikes, records: dict[int, Record]) -> tuple[list[tuple[int, str]], str]:
    """Each member's image and path, the best first, and what makes it the best."""
    if group.kind == "exact":
        paths = [
            file.path for file in visible.files_of(group.images[:1]) if file.hash == group.content and not file.missing
        ]
        paths.sort(key=lambda path: (len(os.path.basename(path)), len(path), path))
        return [(group.images[0], path) for path in paths], "the same bytes; it has the plainest name"
    sharpness = {image: row[1] for image, row in visible.results("prints", group.images).items()}

    def merits(image: int) -> dict[str, float]:
        record = records[image]
        if group.kind == "burst":
            return {"highest rating": record.metadata.rating or 0, "sharpest": sharpness[image]}
        has_exif = bool(record.metadata.taken)
        return {
            "most pixels": record.width * record.height,
            "has its capture time": has_exif,
            "largest file": record.size,
        }

    order = sorted(group.images, key=lambda image: tuple(merits(image).values()), reverse=True)
    reason = next(
        (why for why, value in merits(order[0]).items() if value > merits(order[1])[why]), "a tie; scanned first"
    )
    return [(image, records[image].paths[0]) for image in order], reason


def _album(tree: Tree, image: int) -> Cluster | None:
    return legends.named(tree, album) if (album := tree.album_of(tree.leaf_of(image))) else None


def _title(groups: list[Lookalikes], page: int, pages: int) -> str:
    title = f"Duplicates: {counted(len(groups), 'group')}"
    if groups:
        counts = Counter[str](group.kind for group in groups)
        kinds = ", ".join(f"{counts[kind]:,} {words}" for kind, words in DUPLICATE_KINDS.items() if counts[kind])
        title += f" ({kinds}) · {counted(sum(len(group.images) - 1 for group in groups), 'extra')}"
    return f"{title} · page {page} of {pages}" if pages > 1 else title


def _show(call: Call, view: View, within: int, page: int) -> DuplicatesFound:
    visible, memo = call.collection.visible, view.tree[within].memo
    if memo.get("duplicates", (None,))[0] != (state := visible.state()):
        memo["duplicates"] = state, _groups(visible, view.tree.members(within).tolist())
    groups: list[Lookalikes] = memo["duplicates"][1]
    pages = _pages(groups)
    (cells,) = pages[tiling.paged(len(pages), 1, page)[0]]
    numbers = [number for number in dict.fromkeys(cells) if number is not None]
    records = visible.records(image for number in numbers for image in groups[number].images)
    described, members = [], {}
    for number in numbers:
        kind, (ranked, reason) = groups[number].kind, _ranked(visible, groups[number], records)
        members[number] = enumerate(groups[number].images if kind == "exact" else [image for image, _ in ranked])
        if not ranked:
            raise PibeError("A scan changed these files a moment ago.", "Call `duplicates` again.", "stale")
        described.append(
            DuplicateGroup(
                group=number + 1,
                kind=kind,
                best=f"i{ranked[0][0]}",
                reason=reason,
                images=[f"i{image}" for image, _ in ranked],
                paths=[printable(path) for _, path in ranked],
                sizes=[(records[image].width, records[image].height) for image, _ in ranked],
                albums=[_album(view.tree, image) for image, _ in ranked],
            )
        )

    def tile(number: int) -> Tile:
        place, image = next(members[number])
        role = "best" if place == 0 else {"exact": "copy", "resized": "lesser", "burst": "burst"}[groups[number].kind]
        return Tile(
            f"i{image}",
            image,
            note=f"group {number + 1}: {role}",
            mark="" if place else "best",
            section=f"group {number + 1}",
        )

    section = Section([None if number is None else tile(number) for number in cells], columns=COLUMNS)
    shown = show(call, view, arrange(_title(groups, page, len(pages)), [section]))
    return DuplicatesFound(**vars(shown), groups=described, total=len(groups), page=page, pages=len(pages))
