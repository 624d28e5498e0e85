"""Sets of images that are too large to be loaded as tiles: a stretch of a list, and a selection."""

import asyncio
from typing import Annotated

import numpy as np
from pydantic import Field

from pibe_mcp import limits
from pibe_mcp.arrays import Ids, as_ids
from pibe_mcp.catalog.circumstances import circumstances
from pibe_mcp.collection.where import Filter
from pibe_mcp.errors import PibeError
from pibe_mcp.grouping.timeline import newest_first
from pibe_mcp.results.page import Gathered, Stretch
from pibe_mcp.service.arguments import Arguments, Positive, Ref
from pibe_mcp.service.arguments.browsing import Browse
from pibe_mcp.service.asks import InVersion
from pibe_mcp.service.call import Call, View
from pibe_mcp.service.refs import Refs
from pibe_mcp.service.showing import recall, show
from pibe_mcp.service.viewing import ordering, tiling
from pibe_mcp.service.where import matching
from pibe_mcp.sheets.layout import Section, arrange
from pibe_mcp.text import counted
from pibe_mcp.tree import navigation
from pibe_mcp.tree.patch import ROOT

# Some hosts refuse a result of more than a megabyte.
MOST_RUNS = 40_000
Id = Annotated[int, Field(ge=1, le=10**12)]


class Part(Arguments):
    """A cluster or a group as a filtered view shows it: `sheet` stands for its hits, as in `browse`."""

    cluster: Ref | None = None
    where: Filter | None = None
    sheet: Ref | None = None


class StretchWanted(Part, InVersion):
    """Some places of a list, from 1. It is a search's `ranking`, or a part as `browse` or the timeline has it."""

    ranking: Ref | None = None
    # Or it is those of these runs of images that the tree still holds.
    among: list[tuple[Id, Id]] | None = None
    order: Ref | None = None
    first: Positive = 1
    last: Positive = 10**9


class GatheringWanted(Arguments):
    runs: list[tuple[Id, Id]] = Field([])
    parts: list[Part] = Field([], max_length=limits.REFS)


async def stretch(call: Call, args: StretchWanted) -> Stretch:
    """If the runs are too many for one answer, it stops early, and `last` says where."""
    listed = await _listed(call, await call.view(args.at, args.preview), args)
    images = listed[args.first - 1 : args.last]
    runs = await asyncio.to_thread(_runs, images)
    if len(runs) > MOST_RUNS:
        images = images[:MOST_RUNS]
        runs = await asyncio.to_thread(_runs, images)
    return Stretch(runs=runs, last=args.first - 1 + len(images), total=len(listed))


async def gather(call: Call, args: GatheringWanted) -> Gathered:
    """Records a sheet that stands for exactly these images, so that one ref can name them all in an action."""
    view = await call.view()
    members = await asyncio.to_thread(view.tree.members)
    parts = [await images_of(call, view, part) for part in args.parts]

    def gathered() -> Gathered:
        images = np.unique(np.concatenate([_within_runs(members, args.runs), *parts]))
        if not len(images):
            raise PibeError("None of those images is in the collection.", "Select others.", "not_found")
        tile = tiling.cluster_tile(call.collection.meaning, view.tree, ROOT, images)
        sheet = arrange(f"Selected: {counted(len(images), 'image')}", [Section([tile])])
        return Gathered(sheet=show(call, view, sheet, images=images).sheet, count=len(images))

    return await asyncio.to_thread(gathered)


async def images_of(call: Call, view: View, part: Part) -> Ids:
    refs = Refs(call, view.tree)
    scope = await refs.scope(part.cluster)
    images = await asyncio.to_thread(lambda: scope.narrowed(view.tree.members(scope.cluster)))
    if part.sheet:
        sheet, _ = await asyncio.to_thread(recall, call.collection.trail, part.sheet)
        hits = (await refs.images([part.sheet], sheet.hits or None)).images
        images = images[await asyncio.to_thread(np.isin, images, hits)]
    return await matching(call, view.tree, part.where, images) if part.where else images


async def _listed(call: Call, view: View, args: StretchWanted) -> Ids:
    tree = view.tree
    if args.among is not None:
        return await asyncio.to_thread(_within_runs, await asyncio.to_thread(tree.members), args.among)
    if args.ranking:
        _, ranking = await asyncio.to_thread(recall, call.collection.trail, args.ranking)
        return as_ids(()) if ranking is None else ranking[tree.present(ranking)]
    images, scope = await images_of(call, view, args), await Refs(call, tree).scope(args.cluster)

    def in_order() -> Ids:
        if args.order == "newest":
            return newest_first(circumstances(call.collection.visible), images)
        if args.order == "date":
            return ordering.as_taken(call.collection.visible, images).images
        if args.order == "given" and (tag := ordering.ordered_tag(tree, Browse.model_construct(where=args.where))):
            return ordering.as_given(tree, tag, images).images
        return navigation.subtree(tree, scope.cluster, images if args.where or args.sheet or scope.ref else None)

    return await asyncio.to_thread(in_order)


def _runs(images: Ids) -> list[tuple[int, int]]:
    """The first and last id of each unbroken run."""
    if not len(images):
        return []
    ids = np.sort(images)
    breaks = np.flatnonzero(np.diff(ids) > 1)
    firsts, lasts = np.append(ids[0], ids[breaks + 1]), np.append(ids[breaks], ids[-1])
    return list(zip(firsts.tolist(), lasts.tolist(), strict=True))


def _within_runs(images: Ids, runs: list[tuple[int, int]]) -> Ids:
    """An image is in a run if more runs start at or before it than end before it."""
    firsts, lasts = np.sort(as_ids(min(run) for run in runs)), np.sort(as_ids(max(run) for run in runs))
    return images[np.flatnonzero(firsts.searchsorted(images, "right") > lasts.searchsorted(images, "left"))]
