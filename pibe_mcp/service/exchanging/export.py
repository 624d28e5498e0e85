"""`export`: any cluster, as of any event, to a new folder or file."""

import asyncio
import os
import time
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import TextIO, cast

import numpy as np

from pibe_mcp.arrays import Ids
from pibe_mcp.collection.collection import Collection
from pibe_mcp.collection.conditions import at_or_below
from pibe_mcp.collection.folder import EXPORTS, inside, resolved, spelled_inside
from pibe_mcp.errors import PibeError
from pibe_mcp.exchange import copies, gallery, table_out
from pibe_mcp.exchange.draft import already_exists, drafted, mark_as_export
from pibe_mcp.exchange.manifest import ItemProgress, Written
from pibe_mcp.exchange.sources import Sources
from pibe_mcp.results.exchanging import Exported
from pibe_mcp.service.arguments.exchanging import Export
from pibe_mcp.service.call import Call, View
from pibe_mcp.service.exchanging import removable, state_json
from pibe_mcp.service.exchanging.attached import attach
from pibe_mcp.service.exchanging.items import Selection, items_of, pictures, with_true_paths
from pibe_mcp.service.exchanging.log_export import write_history
from pibe_mcp.service.exchanging.stopping import Reporting, in_thread
from pibe_mcp.service.refs import Refs
from pibe_mcp.service.viewing.ordering import as_given
from pibe_mcp.service.where import matching
from pibe_mcp.text import printable, quoted
from pibe_mcp.tree.albums import spelt
from pibe_mcp.tree.patch import ROOT
from pibe_mcp.tree.texts import given_order
from pibe_mcp.tree.tree import Tree

SUFFIXES = {"csv": ".csv", "json": ".json", "history_csv": ".csv", "history_jsonl": ".jsonl"}
LISTS = {"removable": ".txt", "removable_csv": ".csv"}
SUFFIXES |= LISTS
STAGE = "exporting"
# Hosts refuse a result of more than a megabyte. The user's own programs are told every path.
MOST_NAMED = 500


@dataclass
class Exporting:
    call: Call
    args: Export
    view: View
    selection: Selection
    sources: Sources
    # The bytes that the files of a list take.
    size: int | None = None

    async def text(self, stream: TextIO) -> Written:
        if self.args.format.startswith("history"):
            last, report = self.view.event, partial(self.call.progress, STAGE)
            reporting = cast(TextIO, Reporting(stream, last, report))
            await write_history(self.call.collection, last, reporting, as_csv=self.args.format == "history_csv")
            return Written(last)
        write = self._list if self.args.format in LISTS else self._table
        return await in_thread(self.call.progress, STAGE, partial(write, stream))

    def _list(self, stream: TextIO, progress: ItemProgress) -> Written:
        collection, tree, as_csv = self.call.collection, self.view.tree, self.args.format == "removable_csv"
        written, self.size = removable.write(
            collection, tree, self.selection.cluster, self.sources, stream, progress, as_csv=as_csv
        )
        return written

    def _table(self, stream: TextIO, progress: ItemProgress) -> Written:
        collection, selection = self.call.collection, self.selection
        reporting = cast(TextIO, Reporting(stream, len(selection.images), progress))
        if self.args.format == "json":
            state_json.write(collection, self.view, selection.cluster, selection.images, reporting)
        else:
            items = items_of(collection, selection, with_places=True)
            checked = (with_true_paths(item, self.sources, selection.in_folder) for item in items)
            table_out.manifest(checked, reporting, coordinates=self.args.coordinates)
        return Written(len(selection.images))

    def folder(self, destination: Path, progress: ItemProgress) -> tuple[Written, Path]:
        collection, selection, kind = self.call.collection, self.selection, self.args.format
        items = list(items_of(collection, selection))
        with drafted(destination, numbered=not self.args.to) as draft:
            if kind == "gallery":
                title, about = selection.title, selection.descriptions()
                with closing(pictures(collection, self.sources, items, gallery.SIDE)) as jpegs:
                    written = gallery.write(items, draft.path, title=title, about=about, jpegs=jpegs, progress=progress)
            else:
                attach(collection, items)
                written = copies.write(items, draft.path, self.sources, links=kind == "links", progress=progress)
            mark_as_export(draft.path)
            # The last chance to stop, now that everything is written.
            progress(len(items), len(items))
        return written, draft.path

    def result(self, written: Written, path: Path | None = None) -> Exported:
        changed, most = self.sources.changed, None if self.call.caller.is_local else MOST_NAMED
        stayed = sorted(written.stayed)[:most]
        return Exported(
            path=printable(str(path)) if path else None,
            at=f"e{self.view.event}",
            count=written.count,
            in_order_of=self.selection.tag,
            unit="event"
            if self.args.format.startswith("history")
            else "file"
            if self.args.format in LISTS
            else "image",
            size=self.size,
            left_out=[ref for ref, _ in written.left_out],
            left_out_reasons=[reason for _, reason in written.left_out],
            changed=list(map(printable, changed[:most])),
            changed_count=len(changed),
            stayed_behind=list(map(printable, stayed)),
            stayed_behind_reasons=[written.stayed[path] for path in stayed],
            stayed_behind_count=len(written.stayed),
        )


async def prepared(call: Call, args: Export) -> Exporting:
    if args.at and args.format in LISTS:
        message = "What is safe to remove goes by today's rulings and files, so the list takes no `at`."
        raise PibeError(message, "Drop it.", "bad_argument")
    view = await call.view(args.at)
    if args.where and args.format in SUFFIXES and args.format != "csv":
        raise PibeError(
            f"The {args.format} export is whole, and takes no `where`.", "Drop it, or export csv.", "bad_argument"
        )
    scope = await Refs(call, view.tree).scope(args.cluster)
    cluster = scope.cluster
    if scope.ref and args.format in SUFFIXES and args.format != "csv":
        raise PibeError(
            f"The {args.format} export is whole, and takes no group.", "Drop `cluster`, or export csv.", "bad_argument"
        )
    if cluster != ROOT and args.format.startswith("history"):
        raise PibeError("A history export covers the whole collection.", "Drop `cluster`.", "bad_argument")
    images = await asyncio.to_thread(lambda: scope.narrowed(view.tree.members(cluster)))
    if args.where:
        images = await matching(call, view.tree, args.where, images)
    sources = await asyncio.to_thread(lambda: Sources(call.collection.settings.roots))
    selection = await asyncio.to_thread(_selection, view.tree, cluster, images, args)
    return Exporting(call, args, view, selection, sources)


def _selection(tree: Tree, cluster: int, images: Ids, args: Export) -> Selection:
    """In a tag's order wherever `browse` would show it so."""
    selection, where = Selection(tree, cluster, np.sort(images)), args.where
    tag = spelt(where.tag, tree.tags) if where and where.tag else None
    if tag and given_order(tree, tag) is not None:
        ordered = as_given(tree, tag, images)
        selection = replace(selection, images=ordered.images, tag=tag, positions=ordered.places)
    if where and where.folder:
        is_inside = cache(at_or_below(where.folder))
        selection = replace(selection, in_folder=lambda path: is_inside(os.path.dirname(path)))
    return selection


async def export(call: Call, args: Export) -> Exported:
    if not call.caller.is_local:
        call.collection.check_writable()
    exporting = await prepared(call, args)
    event = exporting.view.event
    destination = await asyncio.to_thread(_destination, call, args, exporting.selection.cluster, event)
    if args.format in SUFFIXES:
        with (
            drafted(destination, numbered=not args.to) as draft,
            open(draft.path, "x", encoding="utf-8", errors="surrogateescape", newline="") as stream,
        ):
            written = await exporting.text(stream)
        destination = draft.path
    else:
        written, destination = await in_thread(call.progress, STAGE, partial(exporting.folder, destination))
    return exporting.result(written, destination)


async def export_to_stream(call: Call, args: Export, stream: TextIO) -> Exported:
    """One of the formats that are a single text."""
    if args.format not in SUFFIXES:
        raise PibeError(
            f"The {args.format} export is a folder, and can't go to a stream.",
            "Use `export` with `to`.",
            "bad_argument",
        )
    exporting = await prepared(call, args)
    return exporting.result(await exporting.text(stream))


def check_destination(collection: Collection, path: Path) -> None:
    """For everything that PIBE writes outside its own files. The path is resolved."""
    _check_outside(collection, path)
    if os.path.lexists(path):
        raise already_exists(path)


def _check_outside(collection: Collection, path: Path) -> None:
    own = spelled_inside(str(path), str(collection.folder / EXPORTS))
    if not own and any(inside(str(path), folder) for folder in [*collection.settings.roots, str(collection.folder)]):
        raise PibeError(
            f"{quoted(str(path))} is inside a scanned folder or the collection, and PIBE never exports there.",
            "Pick another place.",
            "not_allowed",
        )


def _destination(call: Call, args: Export, cluster: int, event: int) -> Path:
    home = Path(resolved(call.collection.settings.exports or call.collection.folder / EXPORTS))
    if not args.to:
        _check_outside(call.collection, home)
        stem = f"{args.format}-c{cluster}-e{event}-{time.strftime('%Y%m%d-%H%M%S')}"
        return home / (stem + SUFFIXES.get(args.format, ""))
    path = Path(resolved(args.to) if call.caller.is_local else os.path.realpath(home / args.to))
    if not call.caller.is_local and (not inside(str(path), str(home)) or path == home):
        raise PibeError(
            f"Exports go only under {quoted(str(home))}.",
            "Give `to` as a plain name, such as fish; the user can change the folder with --exports.",
            "not_allowed",
        )
    check_destination(call.collection, path)
    return path
