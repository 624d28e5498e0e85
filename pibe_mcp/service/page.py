"""What the page asks for, in a browser or in a chat: any tool, and a few things that only a view needs."""

import asyncio
import base64
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Annotated, Any, Literal, TypeVar

from pydantic import Field, ValidationError

from pibe_mcp import limits, storage
from pibe_mcp.collection.collection import Collection
from pibe_mcp.collection.folder import command
from pibe_mcp.errors import PibeError
from pibe_mcp.pictures import thumbnails
from pibe_mcp.presenter.reply import facts_of, text_of
from pibe_mcp.results.browsing import Browsed
from pibe_mcp.results.common import Result
from pibe_mcp.results.page import Jpegs, Outline, Pulse
from pibe_mcp.results.sheets import OnCanvas, ShownTile
from pibe_mcp.service import outline
from pibe_mcp.service.arguments import Arguments, Ref
from pibe_mcp.service.call import Caller
from pibe_mcp.service.checking import stated
from pibe_mcp.service.dispatch import begin, dispatch
from pibe_mcp.service.status import scan_progress
from pibe_mcp.service.tools import TOOLS
from pibe_mcp.sheets.canvas import Canvas
from pibe_mcp.text import printable

# Some hosts refuse a result of more than a megabyte. This many thumbnails in base64 stay under that.
BATCH = 40
# So does a sheet that comes with this many characters of thumbnails.
SENT_AHEAD = 850_000
WRITING = [tool.name for tool in TOOLS.values() if tool.writes]
Model = TypeVar("Model", bound=Arguments)


class Question(Arguments):
    ask: Ref
    arguments: dict[str, Any] = Field({})
    canvas: Canvas = Canvas()


class PicturesWanted(Arguments):
    images: list[Annotated[str, Field(pattern="^i[0-9]{1,12}$")]] = Field([], max_length=BATCH)
    side: Literal[320, 800, 1_280, 2_048] = 320


class OutlineWanted(Arguments):
    open: list[Annotated[str, Field(pattern="^c[0-9]{1,12}$")]] = Field([], max_length=limits.REFS)
    at: Ref | None = None
    preview: Ref | None = None


async def answer(
    collection: Collection, name: str, key: str, given: object, *, may_write: bool = True
) -> dict[str, Any]:
    """`name` is the author in the history, and `key` tells one view from another."""
    question = _checked(Question, given)
    caller = Caller(name, "page", key, question.canvas)
    if question.ask in WRITING and not may_write:
        raise PibeError(
            f"`{question.ask}` writes, and this way in only reads.",
            "Reload the view if this came from it.",
            "not_allowed",
        )
    with storage.explained(collection.folder):
        if question.ask not in ("pictures", "pulse", "outline"):
            result = await _from_tool(collection, caller, question)
            # A sheet's legend would only repeat its tiles.
            return facts_of(result) if isinstance(result, OnCanvas) else {**facts_of(result), "text": text_of(result)}
        return facts_of(await _for_view(collection, caller, question))


async def _for_view(collection: Collection, caller: Caller, question: Question) -> Result:
    if question.ask == "pulse":
        # Under the view's own key, polling would keep its session from ever ending.
        call = await begin(collection, replace(caller, key=f"{caller.key} pulse"), needs_vectors=False)
        return Pulse(head=f"e{call.head.seq}", scan=await scan_progress(collection))
    if question.ask == "pictures":
        wanted, call = _checked(PicturesWanted, question.arguments), await begin(collection, caller)
        pictures = await asyncio.to_thread(_pictures, collection, wanted.images, wanted.side)
        return Jpegs(head=f"e{call.head.seq}", pictures=pictures)
    args, call = _checked(OutlineWanted, question.arguments), await begin(collection, caller)
    tree, opened = (await call.view(args.at, args.preview)).tree, {int(ref[1:]) for ref in args.open}
    rows = await asyncio.to_thread(outline.rows, collection.meaning, tree, opened)
    return Outline(head=f"e{call.head.seq}", rows=rows)


def _checked(model: type[Model], given: object) -> Model:
    try:
        return model.model_validate(given)
    except ValidationError as invalid:
        error = invalid.errors()[0]
        place = printable(".".join(map(str, error["loc"]))[:120]) or "the request"
        raise PibeError(
            f"`{place}`: {error['msg']}.", "Reload the page if this came from it.", "bad_argument"
        ) from None


def _pictures(collection: Collection, images: Sequence[str], side: int) -> dict[str, str]:
    jpegs = collection.pictures.fetch([int(ref[1:]) for ref in images], side)
    return {f"i{image}": base64.b64encode(jpeg).decode() for image, jpeg in jpegs.items()}


def _first_screen(collection: Collection, tiles: Sequence[ShownTile], height: int) -> dict[str, str]:
    """The thumbnails that are in view at once, so that the page paints a sheet whole, after one round trip."""
    in_view = [tile for tile in tiles if tile.box[1] < height]
    images = [tile.image for tile in in_view if tile.image] + [ref for tile in in_view for ref in tile.members or ()]
    pictures = _pictures(collection, images[: 2 * BATCH], thumbnails.SIDE)
    found = [ref for ref in images if ref in pictures]
    sizes = accumulate(len(pictures[ref]) for ref in found)
    return {ref: pictures[ref] for ref, size in zip(found, sizes, strict=True) if size <= SENT_AHEAD}


async def _from_tool(collection: Collection, caller: Caller, question: Question) -> Result:
    if question.ask not in ("browse", "search"):
        return await dispatch(collection, caller, question.ask, question.arguments)
    given = stated(TOOLS[question.ask], question.arguments)
    if question.ask == "search" or given.get("subtree") or given.get("order") == "date":
        given.setdefault("limit", question.canvas.page_size())
    elif not (given.get("point") or given.get("between")):
        given.setdefault("limit", limits.PAGE_TILES)
    result = await dispatch(collection, caller, question.ask, given)
    if isinstance(result, OnCanvas):
        # A further page is asked for before it comes into view.
        height = 0 if given.get("page", given.get("start", 1)) > 1 else question.canvas.height
        result.limit = given.get("limit")
        result.pictures = await asyncio.to_thread(_first_screen, collection, result.tiles, height)
    if isinstance(result, Browsed) and not result.path[0].count:
        result.scan_command = printable(await asyncio.to_thread(command, collection.folder, "scan", "FOLDER"))
    return result
