"""`browse`: a cluster's children, its images by likeness or in an order, or a horizontal step from a sheet."""

import asyncio
from dataclasses import dataclass, replace
from math import dist

import numpy as np

from pibe_mcp.arrays import Ids, as_ids
from pibe_mcp.errors import PibeError
from pibe_mcp.results.browsing import Browsed
from pibe_mcp.results.common import way
from pibe_mcp.service.arguments.browsing import Browse
from pibe_mcp.service.call import Call, View, number_of
from pibe_mcp.service.refs import Refs
from pibe_mcp.service.showing import recall, show
from pibe_mcp.service.viewing import legends, ordering, tiling
from pibe_mcp.service.where import matching
from pibe_mcp.sheets.layout import Section, arrange
from pibe_mcp.sheets.sheet import Sheet
from pibe_mcp.text import counted
from pibe_mcp.tree import navigation, texts
from pibe_mcp.tree.navigation import Item
from pibe_mcp.tree.patch import ROOT
from pibe_mcp.tree.tree import Tree

LIMIT, HORIZONTAL_LIMIT = 48, 20
# Twelve tiles fill a sheet at about the full size of their thumbnails.
GIVEN_LIMIT = 12


@dataclass
class Browsing:
    call: Call
    view: View
    args: Browse
    # The images that pass `where` or are a search's hits; None for all.
    only: Ids | None = None

    @property
    def tree(self) -> Tree:
        return self.view.tree

    def passing(self, item: Item) -> Ids:
        members = self.tree.members(item.id) if item.kind == "c" else as_ids([item.id])
        return members if self.only is None else members[np.isin(members, self.only)]

    def below(self, item: Item) -> list[Item]:
        return [child for child in navigation.below(self.tree, item) if self.only is None or len(self.passing(child))]

    def vertical(self, cluster: int) -> Browsed:
        tag = ordering.ordered_tag(self.tree, self.args)
        limit = tiling.tiles_allowed(self.call.caller, self.args.limit or (GIVEN_LIMIT if tag else LIMIT))
        if tag or self.args.order == "date":
            return self.in_order(cluster, tag, limit)
        if self.args.subtree:
            order = navigation.subtree(
                self.tree, cluster, None if self.only is None else self.passing(Item("c", cluster))
            )
            shown, pages = tiling.paged(total := len(order), limit, self.args.page)
            items = [Item("i", image) for image in order[shown].tolist()]
        else:
            items = self.below(Item("c", cluster))
            while (
                self.only is not None and len(items) == 1 and items[0].kind == "c" and self.tree[items[0].id].children
            ):
                cluster, items = items[0].id, self.below(items[0])
            shown, pages = tiling.paged(total := len(items), limit, self.args.page)
            items = sorted(items, key=lambda item: item.kind != "c" or item.id not in self.tree.names)[shown]
        what = self.how_many(cluster)
        if self.only is None and items and items[0].kind == "c":
            what += f" in {counted(total, 'cluster')}"
        return self.page_of(cluster, what, self.by_likeness(items), total, pages)

    def in_order(self, cluster: int, tag: str | None, limit: int) -> Browsed:
        """In the order of a tag or, without one, by date."""
        images = self.passing(Item("c", cluster))
        if tag:
            ordered = ordering.as_given(self.tree, tag, images)
        else:
            ordered = ordering.as_taken(self.call.collection.visible, images)
        shown, pages = tiling.paged(len(images), limit, self.args.page)
        tiles = [tiling.image_tile(image, ordered.places.get(image)) for image in ordered.images[shown].tolist()]
        result = self.page_of(
            cluster, f"{self.how_many(cluster)} · {ordered.words}", Section(tiles), len(images), pages
        )
        return replace(result, order="given" if tag else "date")

    def how_many(self, cluster: int) -> str:
        everything = counted(self.tree[cluster].count, "image")
        return everything if self.only is None else f"{len(self.passing(Item('c', cluster))):,} of {everything} match"

    def page_of(self, cluster: int, what: str, section: Section, total: int, pages: int) -> Browsed:
        if pages > 1:
            what += f" · page {self.args.page} of {pages}"
        result = replace(self.result(cluster, what, section, total, pages), cluster=f"c{cluster}")
        about = texts.about(self.tree, cluster) if self.args.page == 1 else None
        if cluster != ROOT or about != texts.about(self.call.head.tree, ROOT):
            result.about = about
        elif self.args.given <= {"cluster", "limit"}:
            result.standing_note = about
        return result

    def horizontal(self, items: list[Item], gaps: list[float]) -> Browsed:
        limit = tiling.tiles_allowed(self.call.caller, self.args.limit or HORIZONTAL_LIMIT)
        found = navigation.horizontal(self.tree, items, gaps, limit, self.below)
        parents = [self.tree[i.id].shape.parent if i.kind == "c" else self.tree.leaf_of(i.id) for i in found]
        sources = ", ".join(f"{parents.count(parent)} from c{parent}" for parent in dict.fromkeys(parents))
        paths = zip(*(self.tree.path(parent) for parent in parents), strict=False)
        common = [ROOT, *(level[0] for level in paths if len(set(level)) == 1)][-1]
        return self.result(common, f"horizontal step: {sources}", self.by_likeness(found), len(found), 1)

    def by_likeness(self, items: list[Item]) -> Section:
        tree, meaning = self.tree, self.call.collection.meaning
        tiles = [
            tiling.cluster_tile(meaning, tree, item.id, None if self.only is None else self.passing(item))
            if item.kind == "c"
            else tiling.image_tile(item.id)
            for item in items
        ]
        # An empty album has no picture to be placed by, so it takes any other tile's.
        anyone = next((tile.image for tile in tiles if tile.image), 0)
        gaps = navigation.dissimilarities(tree, items, [tile.image or anyone for tile in tiles]) if anyone else None
        return Section(tiles, dissimilarities=gaps)

    def result(self, above: int, what: str, section: Section, total: int, pages: int) -> Browsed:
        call, args = self.call, self.args
        path = legends.path_to(call.collection.meaning, self.tree, above)
        title = f"{way(path)} · {what}"
        if self.view.preview:
            title = f"Preview p{self.view.preview} · {title}"
        elif self.view.event != call.head.seq:
            title = f"At e{self.view.event} · {title}"
        sheet = arrange(title, [section], canvas=call.caller.canvas)
        shown = show(call, self.view, sheet, images=self.only if any(tile.is_cluster for tile in sheet.tiles) else None)
        legends.add_to_browsed(call, self.tree, shown.tiles)
        pruned_to = args.sheet if self.only is not None and not args.where else None
        return Browsed(**vars(shown), path=path, total=total, page=args.page, pages=pages, pruned_to=pruned_to)


async def browse(call: Call, args: Browse) -> Browsed:
    sideways = args.point is not None or args.between is not None
    if sideways and (args.given & {"cluster", "subtree", "order", "page"} or (args.point and args.between)):
        raise PibeError(
            "A horizontal step takes `sheet` with either `point` or `between`.",
            "Drop the other one, and `cluster`, `subtree`, `order` and `page`.",
            "bad_argument",
        )
    if args.point and not args.sheet:
        raise PibeError("`point` is in a sheet's pixels, so it needs `sheet`.", "Add one, such as s7.", "bad_argument")
    sheet, stored = await asyncio.to_thread(recall, call.collection.trail, args.sheet) if args.sheet else (None, None)
    view = await call.view(
        args.at, args.preview or (f"p{sheet.preview}" if sideways and sheet and sheet.preview and not args.at else None)
    )
    refs, browsing = Refs(call, view.tree), Browsing(call, view, args)
    if sheet and args.sheet and not sideways:
        browsing.only = (await refs.images([args.sheet], sheet.hits or None)).images
    elif sheet and sheet.hits is None:
        browsing.only = stored
    if args.where:
        images = view.tree.members() if browsing.only is None else browsing.only
        browsing.only = await matching(call, view.tree, args.where, images)
    if sideways:
        return await asyncio.to_thread(browsing.horizontal, *await _around(refs, args, sheet))
    return await asyncio.to_thread(browsing.vertical, await refs.cluster(args.cluster))


async def _item(refs: Refs, ref: str) -> Item:
    return Item("c", await refs.cluster(ref)) if number_of(ref, "i") is None else Item("i", refs.image(ref))


async def _around(refs: Refs, args: Browse, sheet: Sheet | None) -> tuple[list[Item], list[float]]:
    """The tiles that a horizontal step draws on, and how far each is from the point."""
    named = list(dict.fromkeys([await _item(refs, ref) for ref in args.between or ()]))
    if sheet is None:
        return named, [0.0] * len(named)
    centres = {}
    for tile in sheet.tiles:
        x, y, width, height = tile.box
        centres[await _item(refs, tile.ref)] = x + width / 2, y + height / 2
    if absent := [item.ref for item in named if item not in centres]:
        raise PibeError(
            f"{absent[0]} is not a tile of {args.sheet}.",
            "Name tiles from its legend, or give a `point`.",
            "bad_argument",
        )
    point = args.point or np.mean([centres[item] for item in named], axis=0).tolist()
    if not (0 <= point[0] <= sheet.width and 0 <= point[1] <= sheet.height):
        raise PibeError(
            f"The point is off {args.sheet}, which is {sheet.width} by {sheet.height} pixels.",
            "Pick one inside it.",
            "bad_argument",
        )
    return list(centres), [0.0 if item in named else dist(point, centre) for item, centre in centres.items()]
