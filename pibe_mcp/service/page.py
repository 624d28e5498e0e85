"""What the page asks for, in a browser or in a chat: any tool, and a few things that only a view needs."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from pydantic import Field, ValidationError

from pibe_mcp import limits, storage
from pibe_mcp.collection.collection import Collection
from pibe_mcp.collection.folder import command
from pibe_mcp.errors import PibeError
from pibe_mcp.presenter.reply import facts_of, text_of
from pibe_mcp.results.browsing import Browsed
from pibe_mcp.results.common import Result
from pibe_mcp.results.page import Pulse
from pibe_mcp.results.sheets import OnCanvas, ShownTile
from pibe_mcp.service.arguments import Arguments, Ref
from pibe_mcp.service.asks import (
    exporting,
    film,
    images,
    offers,
    ordering,
    outline,
    photo,
    pictures,
    playing,
    readiness,
    telling,
    timeline,
)
from pibe_mcp.service.call import Call, Caller
from pibe_mcp.service.checking import stated
from pibe_mcp.service.dispatch import begin, dispatch
from pibe_mcp.service.status import scan_progress
from pibe_mcp.service.tools import TOOLS, WRITING
from pibe_mcp.service.viewing.legends import id_of
from pibe_mcp.sheets.canvas import Canvas
from pibe_mcp.text import printable

Model = TypeVar("Model", bound=Arguments)
# By name, which is mostly the `kind` of the answer too.
ASKS: dict[str, tuple[type[Arguments], Callable[[Call, Any], Awaitable[Result]]]] = {
    "clusters": (outline.ClustersWanted, outline.clusters),
    "deeds": (telling.DeedsWanted, telling.deeds),
    "export_cancel": (exporting.JobWanted, exporting.export_cancel),
    "export_size": (exporting.ExportWanted, exporting.export_size),
    "export_start": (exporting.ExportWanted, exporting.export_start),
    "export_state": (exporting.JobWanted, exporting.export_state),
    "files": (photo.FilesWanted, photo.files),
    "film": (film.FilmWanted, film.film),
    "gather": (images.GatheringWanted, images.gather),
    "occasion": (timeline.OccasionWanted, timeline.occasion),
    "occasions": (timeline.OccasionsWanted, timeline.occasions),
    "offers": (offers.OffersWanted, offers.offers),
    "outline": (outline.OutlineWanted, outline.outline),
    "pictures": (pictures.PicturesWanted, pictures.pictures),
    "preview_state": (telling.StateWanted, telling.preview_state),
    "readiness": (Arguments, readiness.readiness),
    "session_list": (playing.ListWanted, playing.session_list),
    "session_step": (playing.StepWanted, playing.session_step),
    "story": (photo.StoryWanted, photo.story),
    "stretch": (images.StretchWanted, images.stretch),
    "tag_order": (ordering.OrderWanted, ordering.tag_order),
    "timeline": (timeline.TimelineWanted, timeline.timeline),
}


class Question(Arguments):
    ask: Ref
    arguments: dict[str, Any] = Field({})
    canvas: Canvas = Canvas()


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
        if question.ask not in (*ASKS, "pulse"):
            result = await _from_tool(collection, caller, question)
            # A sheet's legend would only repeat its tiles.
            return facts_of(result) if isinstance(result, OnCanvas) else {**facts_of(result), "text": text_of(result)}
        return facts_of(await _for_view(collection, caller, question))


async def _for_view(collection: Collection, caller: Caller, question: Question) -> Result:
    if question.ask == "pulse":
        # Under the view's own key, polling would keep its session from ever ending.
        call = await begin(collection, replace(caller, key=f"{caller.key} pulse"), needs_vectors=False)
        return Pulse(head=f"e{call.head.seq}", scan=await scan_progress(collection))
    model, work = ASKS[question.ask]
    args, call = _checked(model, question.arguments), await begin(collection, caller)
    result = replace(await work(call, args), head=f"e{call.head.seq}")
    if isinstance(result, OnCanvas):
        await _complete_tiles(collection, result, question.canvas, is_further=getattr(args, "page", 1) > 1)
    return result


def _checked(model: type[Model], given: object) -> Model:
    try:
        return model.model_validate(given)
    except ValidationError as invalid:
        error = invalid.errors()[0]
        place = printable(".".join(map(str, error["loc"]))[:120]) or "the request"
        raise PibeError(
            f"`{place}`: {error['msg']}.", "Reload the page if this came from it.", "bad_argument"
        ) from None


def _mark_missing(collection: Collection, tiles: Sequence[ShownTile]) -> None:
    by_image = {id_of(tile.ref): tile for tile in tiles if tile.ref == tile.image}
    for image, record in collection.visible.records_without_files(list(by_image)).items():
        by_image[image].missing = record.missing or None


async def _complete_tiles(collection: Collection, result: OnCanvas, canvas: Canvas, *, is_further: bool) -> None:
    # A further page is asked for before it comes into view.
    height = 0 if is_further else canvas.height
    result.pictures = await asyncio.to_thread(pictures.first_screen, collection, result.tiles, height)
    await asyncio.to_thread(_mark_missing, collection, result.tiles)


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
        result.limit = given.get("limit")
        is_further = given.get("page", given.get("start", 1)) > 1
        await _complete_tiles(collection, result, question.canvas, is_further=is_further)
    if isinstance(result, Browsed) and not result.path[0].count:
        result.scan_command = printable(await asyncio.to_thread(command, collection.folder, "scan", "FOLDER"))
    return result
