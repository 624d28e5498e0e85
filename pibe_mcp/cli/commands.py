"""What each command does: find the collection, make one service call, show the result."""

import asyncio
import sys
from argparse import Namespace
from contextlib import closing
from dataclasses import fields
from pathlib import Path
from typing import Any

from pibe_mcp.cli import output
from pibe_mcp.cli.loading import load
from pibe_mcp.cli.parser import tool_arguments
from pibe_mcp.collection import folder as layout
from pibe_mcp.collection.collection import Collection
from pibe_mcp.collection.locating import check_shows_only, locate
from pibe_mcp.collection.opening import open_collection
from pibe_mcp.errors import PibeError
from pibe_mcp.presenter.reply import Reply
from pibe_mcp.scanning.choices import Choices, check_folders, choose
from pibe_mcp.scanning.memory import share_one_heap
from pibe_mcp.service.api import Pibe
from pibe_mcp.service.call import Caller
from pibe_mcp.storage import explained

SERVING = ("serve", "open")
IMPORT_USAGE = {
    "albums": "albums",
    "csv": "csv FILE",
    "yolo": "yolo data.yaml",
    "coco": "coco FILE...",
    "vectors": "vectors MATRIX.npy PATHS.txt",
}


def execute(args: Namespace) -> None:
    if args.command == "config":
        from pibe_mcp.cli.config import print_config

        print_config(args.client, args.folders, args.collection)
    elif args.command == "demo":
        from pibe_mcp.cli.demo import demo

        asyncio.run(demo(args.to))
    else:
        if args.command in ("scan", "rebuild"):
            share_one_heap()
        asyncio.run(_with_collection(_place(args), args))


def _place(args: Namespace) -> Path:
    """Find the collection, and settle `args.folders`: what it is to hold, spelled as it spells them."""
    serving, first = args.command in SERVING, getattr(args, "start_with", [])
    folders = getattr(args, "folders", [])
    place = locate(args.collection, folders or first, output.notify, serving=serving)
    if first and not layout.has_had_folders(place):
        folders = first
    forgotten = set(map(layout.resolved, getattr(args, "forget", [])))
    roots = (
        layout.roots_of(place)
        if (folders or forgotten) and layout.is_collection(place) and layout.has_catalog(place)
        else []
    )
    args.folders = [layout.respelled(layout.resolved(folder), roots) for folder in folders]
    check_folders(args.folders, roots, may_be_empty=serving)
    args.served = list(args.folders) if serving and not first else []
    if serving and folders:
        check_shows_only(place, [root for root in roots if root not in forgotten], folders)
    return place


def _choices(args: Namespace) -> dict[str, Any]:
    return {field.name: value for field in fields(Choices) if (value := getattr(args, field.name, None))}


async def _with_collection(place: Path, args: Namespace) -> None:
    serving = args.command in SERVING
    read_only, repair = getattr(args, "read_only", False), getattr(args, "repair", False)
    async with open_collection(
        place, create=serving or bool(args.folders), read_only=read_only, repair=repair
    ) as collection:
        if serving:
            return await _serve(collection, args)
        if save := getattr(args, "save", None):
            output.check_sheet_path(save, collection.settings.roots)
        with closing(output.Bars()) as bars:
            pibe = Pibe(collection, Caller("the command line", "cli", "the command line"), bars)
            reply = await _command(pibe, args)
            if reply and getattr(args, "commit", False):
                reply = await _committed(pibe, reply)
        if reply:
            output.show(reply, as_json=args.json, save=save)
    return None


async def _committed(pibe: Pibe, reply: Reply) -> Reply:
    """`--commit`: a preview and its commit as one reply."""
    from pibe_mcp.presenter.changing import effects
    from pibe_mcp.results.changing import Previewed

    if not isinstance(reply.result, Previewed):
        return reply
    committed = await pibe.call("commit", preview=reply.result.preview)
    return Reply("\n".join([*effects(reply.result), committed.text]), reply.facts | committed.facts, reply.jpeg)


async def _command(pibe: Pibe, args: Namespace) -> Reply | None:
    match args.command:
        case "scan" | "rebuild":
            choices = _choices(args)
            choices["rebuild"] = args.command == "rebuild" or args.rebuild
            if args.command == "scan" and not (choices.get("folders") or pibe.collection.settings.roots):
                scan = layout.command(pibe.collection.folder, "scan", "FOLDER")
                raise PibeError("This collection has no folders yet.", f"Name one: `{scan}`.", "bad_argument")
            choices |= {name: getattr(args, name) for name in ("scheduler", "repair") if name in args}
            reply = await pibe.scan(*choices.pop("folders", ()), **choices)
            output.notify(f"Collection: {pibe.collection.folder}")
            return reply
        case "import":
            return await _import(pibe, args)
        case "verify":
            return await pibe.verify(args.head)
        case "backup":
            return await pibe.backup(args.to)
        case "replay" if args.session:
            return await pibe.storyboard(args.session, args.to or f"session-{args.session}.html")
        case "replay":
            return await (pibe.replay(args.log) if args.log else pibe.verify(recompute=args.recompute))
    given = tool_arguments(args)
    if args.command == "export" and not given.get("to") and given.get("format") not in ("copies", "links", "gallery"):
        if remarks := (await pibe.write(sys.stdout, **given)).text:
            output.notify(remarks)
        return None
    return await pibe.call(args.command, **given)


async def _import(pibe: Pibe, args: Namespace) -> Reply:
    match args.kind, args.paths:
        case "folders", folders:
            return await pibe.import_folders(folders, take=args.take)
        case "albums", []:
            return await pibe.call("preview", actions=[{"do": "import_albums", "take": args.take}])
        case "csv", [table]:
            return await pibe.import_table(table, within=args.within)
        case "yolo", [path]:
            return await pibe.import_yolo(path)
        case "coco", [path, *more]:
            return await pibe.import_coco(path, *more, within=args.within)
        case "vectors", [matrix, paths]:
            return await pibe.import_vectors(matrix, paths)
    raise PibeError(
        "That is the wrong number of files.",
        f"Use `pibe import {IMPORT_USAGE[args.kind]}`.",
        "bad_argument",
    )


async def _serve(collection: Collection, args: Namespace) -> None:
    from pibe_mcp.scanning.watching import kept_current

    choices = _choices(args)
    with explained(collection.folder):
        if set(args.folders) <= set(collection.settings.roots):
            choices.pop("folders", None)
        choose(collection, Choices(**choices))
    collection.served = args.served
    async with kept_current(collection):
        if args.command == "serve" and not args.http:
            load("pibe_mcp.server.server")
            from pibe_mcp.server.server import serve_stdio

            await serve_stdio(collection)
        else:
            load("pibe_mcp.web.http")
            from pibe_mcp.web.http import serve_http

            await serve_http(collection, args.port, browser=args.command == "open" and not args.no_browser)
