"""`pibe import csv`: a table's albums, classes and tags, as a previewed change."""

import asyncio
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import numpy as np

from pibe_mcp import limits
from pibe_mcp.exchange.table_in import Table, TableRow, read_table
from pibe_mcp.log.annotating import Caption, Order
from pibe_mcp.pictures.sidecars.icloud import lists_favourites
from pibe_mcp.results.changing import Previewed
from pibe_mcp.service.call import Call
from pibe_mcp.service.changing.changes import previewed
from pibe_mcp.service.changing.importing import Incoming, bring_in, tag_for
from pibe_mcp.service.changing.planning import Planner
from pibe_mcp.service.exchanging.written_paths import images_of_rows
from pibe_mcp.text import counted, folded, listed, quoted
from pibe_mcp.tree import texts
from pibe_mcp.tree.albums import spelt

# Each text is a step, which copies all captions before it.
MAX_CAPTIONS = 5_000
Found = Sequence[tuple[TableRow, int]]


async def import_table(call: Call, path: Path, within: str | None) -> Previewed:
    table = await asyncio.to_thread(read_table, path)
    found, notes = await asyncio.to_thread(images_of_rows, call, path, table, within)
    incoming = await asyncio.to_thread(_incoming, path, table, found)
    incoming.notes += notes
    captions = await asyncio.to_thread(_new_captions, call, found)
    if (later := len(captions) - MAX_CAPTIONS) > 0:
        incoming.notes.append(f"For the other {counted(later, 'caption')}, commit this and import the table again.")

    async def steps(planner: Planner) -> None:
        await bring_in(planner, incoming)
        for text, images in islice(captions.items(), MAX_CAPTIONS):
            await planner.perform(Caption(images=images, text=text))
        if order := await asyncio.to_thread(_order, planner, found):
            await planner.perform(order)

    return await previewed(call, steps, "Imported a table of albums and tags")


def _incoming(path: Path, table: Table, found: Found) -> Incoming:
    incoming = Incoming(first_wins=True)
    if table.kind == "list" and lists_favourites(path):
        incoming.add_favourites(image for _, image in found)
        return incoming
    as_tags = table.kind == "classes" and (several := _with_several_classes(table))
    if as_tags:
        incoming.notes.append(f"The table gives several classes to {counted(several, 'file')}, so classes become tags.")
    elif table.kind == "classes":
        incoming.notes.append('Each file has one class, so classes become albums. For tags, head the column "tags".')
    elif table.kind == "list":
        incoming.notes.append("The table lists only files, so they become an album with its name.")
    for row, image in found:
        incoming.add_tags(image, row.tags)
        if not as_tags:
            incoming.add_album(image, (path.stem,) if table.kind == "list" else row.album)
        elif row.album:
            incoming.add_tags(image, [tag_for(row.album)])
    return incoming


def _with_several_classes(table: Table) -> int:
    """It counts files and not images: copies with different classes are a flaw of a data set, and not its design."""
    first: dict[str, str] = {}
    classes = ((row.path, folded(tag_for(row.album))) for row in table.rows if row.album)
    return len({path for path, name in classes if first.setdefault(path, name) != name})


def _new_captions(call: Call, found: Found) -> dict[str, list[int]]:
    """The images for each text. A caption that the file gives already stays the file's."""
    tree = call.head.tree
    wanted = {image: row.caption for row, image in reversed(found) if row.caption and tree.holds(image)}
    captions: dict[str, list[int]] = {}
    for image, record in call.collection.visible.records_without_files(sorted(wanted)).items():
        if wanted[image] != (texts.caption_of(tree, image, record.metadata.caption) or "").strip():
            captions.setdefault(wanted[image], []).append(image)
    return captions


def _order(planner: Planner, found: Found) -> Order | None:
    """The export of a tag has each image's position in it. That tag is one that all of those rows have."""
    tree = planner.tree
    placed = [(row, image) for row, image in found if row.position is not None and tree.holds(image)]
    if not placed:
        return None
    placed.sort(key=lambda pair: pair[0].position or 0)
    images = list(dict.fromkeys(image for _, image in placed))
    shared = [spelt(tag, tree.tags) for tag in sorted(set.intersection(*(set(row.tags) for row, _ in placed)))]
    # A tag that has further images here is not the one that was exported, if there is a choice.
    tags = [tag for tag in shared if len(tree.tagged(tag)) == len(images)] or shared
    # A filter may have exported only a part of the order.
    orders = (order for tag in tags if (order := texts.given_order(tree, tag)) is not None)
    if any(order[np.isin(order, images)].tolist() == images for order in orders):
        return None
    if len(images) > limits.REFS:
        planner.notes.append(f"The positions are not used: an order holds at most {limits.REFS:,} images.")
    elif len(tags) == 1:
        return Order(name=tags[0], images=images)
    else:
        which = f"they fit each of {listed(list(map(quoted, tags)))}" if tags else "their rows share no tag"
        planner.notes.append(f"The positions are not used: {which}. Leave just one tag in those rows to order it.")
    return None
