"""`browse`: a cluster's children, the images of its subtree, or a horizontal step from a point on a sheet."""

import asyncio
from dataclasses import dataclass
from math import dist

import numpy as np

from pibe_mcp.arrays import Ids, as_ids
from pibe_mcp.errors import PibeError
from pibe_mcp.service.arguments import Browse
from pibe_mcp.service.call import Call, View, number_of
from pibe_mcp.service.refs import Refs
from pibe_mcp.service.reply import Reply
from pibe_mcp.service.viewing import legends, tiling
from pibe_mcp.service.where import matching
from pibe_mcp.sheets.layout import Section, arrange
from pibe_mcp.sheets.sheet import Sheet, Tile
from pibe_mcp.text import counted
from pibe_mcp.tree import navigation
from pibe_mcp.tree.navigation import Item
from pibe_mcp.tree.patch import ROOT
from pibe_mcp.tree.tree import Tree

LIMIT, HORIZONTAL_LIMIT = 48, 20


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

    def vertical(self, cluster: int) -> Reply:
        limit = tiling.tiles_allowed(self.call, self.args.limit or LIMIT)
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
        count = self.tree[cluster].count
        what = counted(count, "image")
        if self.only is not None:
            what = f"{len(self.passing(Item('c', cluster))):,} of {what} match"
        elif items and items[0].kind == "c":
            what += f" in {counted(total, 'cluster')}"
        title = f"{legends.way_to(self.call, self.tree, cluster)} · {what}"
        title += f" · page {self.args.page} of {pages}" * (pages > 1)
        path = tiling.path_facts(self.call, self.tree, cluster)
        return self.show(title, items, pages, cluster=f"c{cluster}", path=path, total=total)

    def horizontal(self, items: list[Item], gaps: list[float]) -> Reply:
        limit = tiling.tiles_allowed(self.call, self.args.limit or HORIZONTAL_LIMIT)
        found = navigation.horizontal(self.tree, items, gaps, limit, self.below)
        parents = [self.tree[i.id].shape.parent if i.kind == "c" else self.tree.leaf_of(i.id) for i in found]
        sources = ", ".join(f"{parents.count(parent)} from c{parent}" for parent in dict.fromkeys(parents))
        paths = zip(*(self.tree.path(parent) for parent in parents), strict=False)
        common = [ROOT, *(level[0] for level in paths if len(set(level)) == 1)][-1]
        title = f"{legends.way_to(self.call, self.tree, common)} · horizontal step: {sources}"
        return self.show(title, found, 1, path=tiling.path_facts(self.call, self.tree, common), total=len(found))

    def show(self, title: str, items: list[Item], pages: int, **facts: object) -> Reply:
        call, tree, args = self.call, self.tree, self.args
        tiles = [
            tiling.cluster_tile(call, tree, item.id, None if self.only is None else self.passing(item))
            if item.kind == "c"
            else Tile(item.ref, item.id)
            for item in items
        ]
        # An empty album has no picture to be placed by, so it takes any other tile's.
        anyone = next((tile.image for tile in tiles if tile.image), 0)
        gaps = navigation.dissimilarities(tree, items, [tile.image or anyone for tile in tiles]) if anyone else None
        if self.view.preview:
            title = f"Preview p{self.view.preview} · {title}"
        elif self.view.event != call.head.seq:
            title = f"At e{self.view.event} · {title}"
        sheet = arrange(title, [Section(tiles, dissimilarities=gaps)], canvas=call.caller.canvas)
        lines = [title, *legends.of_browsing(call, tree, sheet.tiles), self.next_steps(sheet, pages)]
        only = self.only if any(tile.is_cluster for tile in tiles) else None
        return call.show(self.view, sheet, lines, {"page": args.page, "pages": pages, **facts}, images=only)

    def next_steps(self, sheet: Sheet, pages: int) -> str:
        if not self.tree[ROOT].count:
            return "The collection has no images yet. `status` says whether a scan is running, and what it skipped."
        if not sheet.tiles:
            return "Nothing to show. Loosen `where`, or browse another cluster."
        steps = [f"page={self.args.page + 1} for more"] * (self.args.page < pages)
        if any(tile.is_cluster for tile in sheet.tiles):
            keep = f" and sheet={self.args.sheet}" if self.only is not None and not self.args.where else ""
            steps += [f"browse cluster=REF{keep} opens a tile (subtree=true lists its images)"]
            steps += ["browse sheet={sheet} between=[REF, REF] shows what lies between tiles"]
        else:
            steps += ["look images=[REF] enlarges", "search like=[REF] finds more"]
        guesses = " A name with ? is a guess." * any(tile.guess for tile in sheet.tiles)
        return f"Next: {'; '.join(steps)}; preview makes a change.{guesses}"


async def browse(call: Call, args: Browse) -> Reply:
    sideways = args.point is not None or args.between is not None
    if sideways and (args.cluster or args.subtree or args.page > 1 or (args.point and args.between)):
        raise PibeError(
            "A horizontal step takes `sheet` with either `point` or `between`, and no `cluster`, `subtree` or `page`."
        )
    if args.point and not args.sheet:
        raise PibeError("`point` is in a sheet's pixels, so it needs `sheet`, such as s7.")
    sheet, stored = await asyncio.to_thread(call.shown, args.sheet) if args.sheet else (None, None)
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
        raise PibeError(f"{absent[0]} is not a tile of {args.sheet}. Name tiles from its legend, or give a `point`.")
    point = args.point or np.mean([centres[item] for item in named], axis=0).tolist()
    if not (0 <= point[0] <= sheet.width and 0 <= point[1] <= sheet.height):
        raise PibeError(
            f"The point is off {args.sheet}, which is {sheet.width} by {sheet.height} pixels. Pick one inside it."
        )
    return list(centres), [0.0 if item in named else dist(point, centre) for item, centre in centres.items()]
