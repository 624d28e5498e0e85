"""The timeline: its pages of tiles, the occasions of its months, and one occasion as a group."""

import asyncio
from typing import Annotated

from pydantic import Field

from pibe_mcp import limits
from pibe_mcp.arrays import Ids, as_ids
from pibe_mcp.catalog.circumstances import circumstances
from pibe_mcp.grouping.by_date import named_occasions, notable_occasions, occasions_among
from pibe_mcp.grouping.circumstances import Circumstances
from pibe_mcp.grouping.group import Group
from pibe_mcp.grouping.names import period_name
from pibe_mcp.grouping.timeline import by_period, is_month, newest_first
from pibe_mcp.results.timeline import Occasion, OccasionOpened, OccasionsFound, TimelinePage, TimelineSection
from pibe_mcp.service.arguments import Positive
from pibe_mcp.service.asks import ImageRef, InVersion
from pibe_mcp.service.asks.images import Part, images_of
from pibe_mcp.service.call import Call
from pibe_mcp.service.groups import show_groups
from pibe_mcp.service.refs import Refs
from pibe_mcp.service.showing import show
from pibe_mcp.service.viewing import legends, tiling
from pibe_mcp.sheets.layout import Section, arrange
from pibe_mcp.text import counted

MOST_MONTHS = 60
Month = Annotated[str, Field(pattern="^[0-9]{4}-[0-9]{2}$")]


class TimelineWanted(Part, InVersion):
    limit: int = Field(96, ge=1, le=limits.PAGE_TILES)
    page: Positive = 1


class OccasionsWanted(Part, InVersion):
    months: list[Month] = Field([], max_length=MOST_MONTHS)


class OccasionWanted(Part, InVersion):
    image: ImageRef


async def timeline(call: Call, args: TimelineWanted) -> TimelinePage:
    view = await call.view(args.at, args.preview)
    images = await images_of(call, view, args)

    def page() -> TimelinePage:
        known = circumstances(call.collection.visible)
        ordered = newest_first(known, images)
        wanted, pages = tiling.paged(len(ordered), args.limit, args.page)
        tiles = [tiling.image_tile(image) for image in ordered[wanted].tolist()]
        title = f"Timeline · {counted(len(ordered), 'image')} · page {args.page} of {pages}"
        shown = show(call, view, arrange(title, [Section(tiles)], canvas=call.caller.canvas))
        legends.add_to_browsed(call, view.tree, shown.tiles)
        sections = _sections(known, ordered) if args.page == 1 else []
        return TimelinePage(**vars(shown), total=len(ordered), sections=sections)

    return await asyncio.to_thread(page)


def _sections(known: Circumstances, ordered: Ids) -> list[TimelineSection]:
    def name(period: str) -> str:
        if not period:
            return "Undated"
        return period_name(period) if is_month(period) else f"Sometime in {period}"

    periods = by_period(known, ordered)
    return [TimelineSection(period=period, name=name(period), count=len(some)) for period, some in periods.items()]


async def occasions(call: Call, args: OccasionsWanted) -> OccasionsFound:
    """Each month's trips and largest other occasions. One that spans two months is whole in both."""
    images = await images_of(call, await call.view(args.at, args.preview), args)

    def found() -> OccasionsFound:
        known = circumstances(call.collection.visible)
        periods, listed = by_period(known, newest_first(known, images)), []
        for month in args.months:
            groups = notable_occasions(known, occasions_among(known, periods.get(month, images[:0]), images))
            listed += [_described(month, group) for group in groups]
        return OccasionsFound(occasions=listed)

    return await asyncio.to_thread(found)


def _described(month: str, group: Group) -> Occasion:
    image, is_trip = f"i{group.images[0]}", group.kind == "trip"
    return Occasion(month=month, image=image, name=group.name, count=len(group.images), is_trip=is_trip)


async def occasion(call: Call, args: OccasionWanted) -> OccasionOpened:
    """Records the occasion that an image is in, as far as it passes the filter, so that a ref can stand for it."""
    view = await call.view(args.at, args.preview)
    image, images = Refs(call, view.tree).image(args.image), await images_of(call, view, args)

    def opened() -> OccasionOpened:
        known = circumstances(call.collection.visible)
        found = named_occasions(known, occasions_among(known, as_ids([image]), images))
        if not found:
            return OccasionOpened()
        (group,) = found
        sheet = arrange("An occasion", [Section([tiling.group_tile(view.tree, group, 1)])], canvas=call.caller.canvas)
        (tile,) = show_groups(call, view, sheet, [group.images], images[:0]).tiles
        return OccasionOpened(group=tile)

    return await asyncio.to_thread(opened)
