"""`browse`: a cluster's children, its images by likeness, in an order or in groups, or a horizontal step."""

import asyncio
from dataclasses import dataclass, replace
from functools import cached_property
from math import dist

import numpy as np

from pibe_mcp.arrays import Ids, Mask, as_ids
from pibe_mcp.errors import PibeError
from pibe_mcp.grouping.group import By
from pibe_mcp.results.browsing import Browsed, PlaceMeant
from pibe_mcp.results.common import Cluster, way
from pibe_mcp.service.arguments.browsing import Browse
from pibe_mcp.service.call import Call, View, number_of
from pibe_mcp.service.groups import show_groups
from pibe_mcp.service.refs import Refs, Scope
from pibe_mcp.service.showing import recall, show
from pibe_mcp.service.viewing import grouped, legends, ordering, tiling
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
# A year's months, trips and largest occasions mostly fit one sheet.
GROUPS_LIMIT = 60


@dataclass
class Browsing:
    call: Call
    view: View
    args: Browse
    scope: Scope
    # The images that pass `where` or are a search's hits; None for all.
    only: Ids | None = None

    @property
    def tree(self) -> Tree:
        return self.view.tree

    def passing(self, item: Item) -> Ids:
        members = self.tree.members(item.id) if item.kind == "c" else as_ids([item.id])
        return members if self.only is None else members[self._is_passing.take(members, mode="clip")]

    @cached_property
    def _is_passing(self) -> Mask:
        """By image id, so that a tile costs only its own images. The last entry stands for all higher ids."""
        assert self.only is not None
        is_passing = np.zeros(self.only.max(initial=0) + 2, bool)
        is_passing[self.only] = True
        return is_passing

    def below(self, item: Item) -> list[Item]:
        return [child for child in navigation.below(self.tree, item) if self.only is None or len(self.passing(child))]

    def vertical(self) -> Browsed:
        cluster, tag = self.scope.cluster, ordering.ordered_tag(self.tree, self.args)
        limit = tiling.tiles_allowed(self.call.caller, self.args.limit or (GIVEN_LIMIT if tag else LIMIT))
        if tag or self.args.order == "date" or (self.scope.ref and not self.args.subtree):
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
        result = self.page_of(cluster, what, self.by_likeness(items), total, pages)
        if cluster == ROOT and self.only is None and not self.call.caller.canvas:
            legends.add_contents(self.call, self.tree, result.tiles)
        return result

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

    def in_groups(self, by: By, around: Ids | None) -> Browsed:
        """`around` has the images from beyond a period, which keep the occasions at its ends whole."""
        call, cluster, visible = self.call, self.scope.cluster, self.call.collection.visible
        images = self.passing(Item("c", cluster))
        around = images if around is None else around
        grouping = grouped.grouped(visible, by, images, around, self.scope.kind)
        limit = tiling.tiles_allowed(call.caller, self.args.limit or GROUPS_LIMIT)
        page, pages = tiling.paged(len(grouping.groups), limit, self.args.page)
        groups = grouping.groups[page]
        tiles = [tiling.group_tile(self.tree, group, number) for number, group in enumerate(groups, 1)]
        path, title = self.titled(cluster, f"{self.how_many(cluster)} · {grouping.words}", pages)
        sections = [Section(tiles)] if call.caller.canvas else grouped.sections_of(tiles)
        members = [group.images for group in groups]
        sheet = arrange(title, sections, canvas=call.caller.canvas)
        shown = show_groups(call, self.view, sheet, members, around if by == "date" else images[:0])
        result = Browsed(**vars(shown), path=path, total=len(grouping.groups), page=self.args.page, pages=pages, by=by)
        if by == "date":
            result.periods = grouped.periods_of(visible, [tile.ref for tile in shown.tiles], groups)
            result.lesser_occasions = grouping.lesser_occasions or None
            result.beyond_period = (
                int(np.isin(np.concatenate([images[:0], *members]), images, invert=True).sum()) or None
            )
        return replace(result, cluster=self.scope.ref or f"c{cluster}")

    def how_many(self, cluster: int) -> str:
        count = self.tree[cluster].count if self.scope.images is None else len(self.scope.images)
        if not (self.args.where or self.args.sheet):
            return counted(count, "image")
        return f"{len(self.passing(Item('c', cluster))):,} of {counted(count, 'image')} match"

    def page_of(self, cluster: int, what: str, section: Section, total: int, pages: int) -> Browsed:
        result = replace(self.result(cluster, what, section, total, pages), cluster=self.scope.ref or f"c{cluster}")
        if self.scope.ref:
            return result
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

    def titled(self, above: int, what: str, pages: int) -> tuple[list[Cluster], str]:
        path = legends.path_to(self.call.collection.meaning, self.tree, above)
        title = f"{f'In {self.scope.ref}' if self.scope.ref else way(path)} · {what}"
        if pages > 1:
            title += f" · page {self.args.page} of {pages}"
        if self.view.preview:
            title = f"Preview p{self.view.preview} · {title}"
        elif self.view.event != self.call.head.seq:
            title = f"At e{self.view.event} · {title}"
        return path, title

    def result(self, above: int, what: str, section: Section, total: int, pages: int) -> Browsed:
        call, args = self.call, self.args
        path, title = self.titled(above, what, pages)
        sheet = arrange(title, [section], canvas=call.caller.canvas)
        shown = show(call, self.view, sheet, images=self.only if any(tile.is_cluster for tile in sheet.tiles) else None)
        legends.add_to_browsed(call, self.tree, shown.tiles)
        pruned_to = args.sheet if self.only is not None and not args.where else None
        return Browsed(**vars(shown), path=path, total=total, page=args.page, pages=pages, pruned_to=pruned_to)


async def browse(call: Call, args: Browse) -> Browsed:
    sideways = args.point is not None or args.between is not None
    _check(args, sideways)
    sheet, stored = await asyncio.to_thread(recall, call.collection.trail, args.sheet) if args.sheet else (None, None)
    view = await call.view(
        args.at, args.preview or (f"p{sheet.preview}" if sideways and sheet and sheet.preview and not args.at else None)
    )
    refs = Refs(call, view.tree)
    scope, hits = await refs.scope(args.cluster), None
    if sheet and args.sheet and not sideways:
        hits = (await refs.images([args.sheet], sheet.hits or None)).images
    elif sheet and sheet.hits is None:
        hits = stored
    browsing = Browsing(call, view, args, scope, scope.images if hits is None else scope.narrowed(hits))
    by = _grouped_by(args, scope)
    around = await _beyond_period(refs, args, scope, hits) if by == "date" else None
    if args.where:
        images = view.tree.members() if browsing.only is None else browsing.only
        browsing.only = await matching(call, view.tree, args.where, images)
    if sideways:
        result = await asyncio.to_thread(browsing.horizontal, *await _around(refs, args, sheet))
    elif by:
        result = await asyncio.to_thread(browsing.in_groups, by, around)
    else:
        result = await asyncio.to_thread(browsing.vertical)
    if args.where and args.where.place:
        result.place = PlaceMeant(label=call.place.label, region=call.place.region) if call.place else PlaceMeant()
    return result


def _check(args: Browse, sideways: bool) -> None:
    if sideways and (args.given & {"cluster", "subtree", "order", "by", "page"} or (args.point and args.between)):
        raise PibeError(
            "A horizontal step takes `sheet` with either `point` or `between`.",
            "Drop the other one, and `cluster`, `subtree`, `order`, `by` and `page`.",
            "bad_argument",
        )
    if args.point and not args.sheet:
        raise PibeError("`point` is in a sheet's pixels, so it needs `sheet`.", "Add one, such as s7.", "bad_argument")
    if "by" in args.given and args.given & {"subtree", "order"}:
        raise PibeError(
            "`by` shows groups, and `subtree` and `order` show images.", "Give one or the other.", "bad_argument"
        )


def _grouped_by(args: Browse, scope: Scope) -> By | None:
    if args.by != "look":
        return args.by
    return None if args.given & {"subtree", "order"} else grouped.OPENS_BY.get(scope.kind or "")


async def _beyond_period(refs: Refs, args: Browse, scope: Scope, hits: Ids | None) -> Ids | None:
    """If a group or `where` picks a year or a month: the images that would be shown without that."""
    where = args.where and grouped.without_periods(args.where)
    if scope.ref and scope.kind in grouped.PERIODS:
        images = await refs.around(scope.ref)
    elif where != args.where:
        images = await asyncio.to_thread(lambda: scope.narrowed(refs.tree.members(scope.cluster)))
    else:
        return None
    if hits is not None:
        images = images[np.isin(images, hits)]
    return await matching(refs.call, refs.tree, where, images) if where else images


async def _item(refs: Refs, ref: str) -> Item:
    return Item("c", await refs.cluster(ref)) if number_of(ref, "i") is None else Item("i", refs.image(ref))


async def _around(refs: Refs, args: Browse, sheet: Sheet | None) -> tuple[list[Item], list[float]]:
    """The tiles that a horizontal step draws on, and how far each is from the point."""
    named = list(dict.fromkeys([await _item(refs, ref) for ref in args.between or ()]))
    if sheet is None:
        return named, [0.0] * len(named)
    if any(tile.is_group for tile in sheet.tiles):
        raise PibeError(
            f"{args.sheet} shows groups, which are not placed by likeness, so it has no horizontal step.",
            "Open a group: give its ref as `cluster`.",
            "bad_argument",
        )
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
