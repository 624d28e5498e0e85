"""What the page asks for, in a browser or in a chat: any tool, and a few things that only a view needs."""

import asyncio
import base64
import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Annotated, Any, Literal, TypeVar

from pydantic import Field, ValidationError

from pibe_mcp import limits, storage
from pibe_mcp.collection.collection import Collection
from pibe_mcp.collection.folder import command
from pibe_mcp.errors import PibeError
from pibe_mcp.pictures import thumbnails
from pibe_mcp.service import outline
from pibe_mcp.service.arguments import Arguments, Ref
from pibe_mcp.service.call import Call, Caller
from pibe_mcp.service.checking import stated
from pibe_mcp.service.dispatch import begin, dispatch
from pibe_mcp.service.tools import TOOLS
from pibe_mcp.sheets.canvas import Canvas
from pibe_mcp.text import printable
from pibe_mcp.tree.patch import ROOT
from pibe_mcp.tree.tree import Tree

# Some hosts allow a result one megabyte. Forty thumbnails in base64 stay under it, and so does a sheet with this much.
BATCH = 40
SENT_AHEAD = 850_000
WRITING = [tool.name for tool in TOOLS.values() if tool.writes]
Model = TypeVar("Model", bound=Arguments)


class Request(Arguments):
    ask: Ref
    arguments: dict[str, Any] = Field({})
    canvas: Canvas = Canvas()


class Pictures(Arguments):
    images: list[Annotated[str, Field(pattern="^i[0-9]{1,12}$")]] = Field([], max_length=BATCH)
    side: Literal[320, 800, 1_280, 2_048] = 320


class Outline(Arguments):
    open: list[Annotated[str, Field(pattern="^c[0-9]{1,12}$")]] = Field([], max_length=limits.REFS)
    at: Ref | None = None
    preview: Ref | None = None


async def answer(
    collection: Collection, name: str, key: str, given: object, *, may_write: bool = True
) -> dict[str, Any]:
    """`name` is the author in the history, and `key` tells one view from another."""
    request = _checked(Request, given)
    caller = Caller(name, "page", key, request.canvas)
    if request.ask in WRITING and not may_write:
        raise PibeError(f"`{request.ask}` writes, and this way in only reads. Reload the view if this came from it.")
    with storage.explained(collection.folder):
        match request.ask:
            case "pictures":
                wanted = _checked(Pictures, request.arguments)
                await begin(collection, caller)
                return {"pictures": await asyncio.to_thread(_pictures, collection, wanted.images, wanted.side)}
            case "pulse":
                # Under the view's own key, polling would leave no pause to end its session.
                call = await begin(collection, replace(caller, key=f"{key} pulse"), needs_vectors=False)
                return {"head": f"e{call.head.seq}", "scan": await asyncio.to_thread(collection.scanner.progress)}
            case "outline":
                args, call = _checked(Outline, request.arguments), await begin(collection, caller)
                tree, opened = (await call.view(args.at, args.preview)).tree, {int(ref[1:]) for ref in args.open}
                return {"rows": await asyncio.to_thread(outline.rows, call, tree, opened)}
            case "browse" | "search":
                return await _sheet(collection, caller, request)
        reply = await dispatch(collection, caller, request.ask, request.arguments)
        return {**reply.facts, "text": reply.text}


def _checked(model: type[Model], given: object) -> Model:
    try:
        return model.model_validate(given)
    except ValidationError as invalid:
        error = invalid.errors()[0]
        place = printable(".".join(map(str, error["loc"]))[:120]) or "the request"
        raise PibeError(f"`{place}`: {error['msg']}. Reload the page if this came from it.") from None


def _pictures(collection: Collection, images: Sequence[str], side: int) -> dict[str, str]:
    jpegs = collection.pictures.fetch([int(ref[1:]) for ref in images], side)
    return {f"i{image}": base64.b64encode(jpeg).decode() for image, jpeg in jpegs.items()}


def _first_screen(collection: Collection, tiles: Sequence[Mapping[str, Any]], height: int) -> dict[str, str]:
    """The thumbnails that are in view at once, so that the page paints a sheet whole, after one round trip."""
    in_view = [tile for tile in tiles if tile["box"][1] < height and tile["image"]]
    images = [*(tile["image"] for tile in in_view), *(ref for tile in in_view for ref in tile.get("members", ()))]
    pictures = _pictures(collection, images[: 2 * BATCH], thumbnails.SIDE)
    found = [ref for ref in images if ref in pictures]
    sizes = accumulate(len(pictures[ref]) for ref in found)
    return {ref: pictures[ref] for ref, size in zip(found, sizes, strict=True) if size <= SENT_AHEAD}


async def _sheet(collection: Collection, caller: Caller, request: Request) -> dict[str, Any]:
    given = stated(TOOLS[request.ask], request.arguments)
    if request.ask == "search" or given.get("subtree"):
        given.setdefault("limit", request.canvas.page_size())
    elif not (given.get("point") or given.get("between")):
        given.setdefault("limit", limits.PAGE_TILES)
    reply = await dispatch(collection, caller, request.ask, given)
    if "tiles" not in reply.facts:
        return {**reply.facts, "text": reply.text}
    call = await begin(collection, caller)
    sheet, _ = await asyncio.to_thread(call.shown, reply.facts["sheet"])
    tree = (await call.view_of(sheet.head, sheet.preview)).tree
    # A further page is asked for before it comes into view.
    height = 0 if given.get("page", given.get("start", 1)) > 1 else request.canvas.height

    def complete() -> dict[str, Any]:
        tiles = _detailed(call, tree, reply.facts["tiles"])
        pictures = _first_screen(collection, tiles, height)
        facts = {**reply.facts, "tiles": tiles, "limit": given.get("limit"), "pictures": pictures}
        if not tree[ROOT].count:
            facts["scan_command"] = printable(command(collection.folder, "scan", "FOLDER"))
        return facts

    return await asyncio.to_thread(complete)


def _detailed(call: Call, tree: Tree, tiles: list[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """The paper's cluster details: each tile's parent, and the name of the file that it shows."""
    records = call.collection.visible.records(int(tile["image"][1:]) for tile in tiles if tile["image"])
    files = {f"i{i}": printable(os.path.basename(record.paths[0])) for i, record in records.items() if record.paths}

    def parent(ref: str) -> int:
        return tree[int(ref[1:])].shape.parent if ref[0] == "c" else tree.leaf_of(int(ref[1:]))

    return [{**tile, "parent": f"c{parent(tile['ref'])}", "file": files.get(tile["image"])} for tile in tiles]
