"""`history`: events, filtered by image, album, session and time. It also leads to one event, sessions and a diff."""

from contextlib import suppress
from datetime import UTC, datetime

from pibe_mcp.collection.conditions import moment
from pibe_mcp.log.queries import EventFilter
from pibe_mcp.results.auditing import (
    AlbumSubject,
    Compared,
    EventOpened,
    EventsListed,
    HistoryEvent,
    SessionsListed,
)
from pibe_mcp.service.arguments.auditing import History
from pibe_mcp.service.auditing.album_story import AlbumStory, touching
from pibe_mcp.service.auditing.diff import diff
from pibe_mcp.service.auditing.listing import add_going_back, listed_events
from pibe_mcp.service.auditing.one_event import open_event
from pibe_mcp.service.auditing.provenance import ImageStory
from pibe_mcp.service.auditing.sessions import list_sessions
from pibe_mcp.service.call import Call, number_of
from pibe_mcp.service.changing.former_albums import Found, album_ever
from pibe_mcp.service.refs import Refs
from pibe_mcp.service.viewing import tiling
from pibe_mcp.tree.patch import ROOT

PAGE = 20


async def history(call: Call, args: History) -> EventsListed | EventOpened | SessionsListed | Compared:
    refs = Refs(call, call.head.tree)
    found = await album_ever(refs, args.cluster) if args.cluster else None
    cluster = found.album if found else await _unnamed(refs, args.cluster)
    if args.diff:
        return await diff(call, args.diff[0], args.diff[1], cluster)
    if args.event:
        return await open_event(call, await call.event(args.event), cluster, args.page)
    wanted = await _filter(call, args)
    album = AlbumStory(call, cluster) if found else None
    if args.cluster:
        wanted.among = await (album.events() if album else touching(call, cluster))
    image = await ImageStory.of(call, refs.image(args.image)) if args.image else None
    events = [event for event in await call.log.matching(wanted) if not image or event in image.events]
    if args.sessions:
        return await list_sessions(call, events, args.page)
    shown, pages = tiling.paged(len(events), PAGE, args.page)
    listed = await listed_events(call, events[shown])
    for event, entry in listed.items():
        if album:
            entry.albums, entry.texts = await album.deeds(event)
        if image:
            entry.effects = await image.effects(event)
    if album or image:
        await add_going_back(call, listed)
    return EventsListed(
        events=list(listed.values()),
        total=len(events),
        page=args.page,
        pages=pages,
        provenance=await image.provenance() if image else None,
        album=_subject(call, found) if found else None,
        suggested=_suggested(call, list(listed.values()), cluster) if album else None,
    )


async def _unnamed(refs: Refs, ref: str | None) -> int:
    """A ref is taken as it is, since a removed cluster has a history too."""
    if ref is None:
        return ROOT
    cluster = number_of(ref, "c")
    if cluster is None or cluster >= await refs.call.log.first_unused_cluster():
        return await refs.cluster(ref)
    return cluster


def _subject(call: Call, found: Found) -> AlbumSubject:
    tree, album = call.head.tree, found.album
    return AlbumSubject(ref=f"c{album}", name=found.name, count=tree[album].count if album in tree.names else None)


def _suggested(call: Call, events: list[HistoryEvent], album: int) -> str | None:
    """The latest event whose part still stands: one under the caller's name if there is any."""
    standing = [
        event
        for event in events
        if event.kind == "change"
        and not (event.undone or event.reverted_by or event.reverts or event.returns_to)
        and all(part.album != f"c{album}" for part in event.parts_reverted or ())
    ]
    own = [event for event in standing if (event.who, event.via) == (call.caller.name, call.caller.via)]
    return next((event.event for event in own or standing), None)


async def _filter(call: Call, args: History) -> EventFilter:
    wanted = EventFilter(last=call.head.seq, session=args.session.strip() if args.session else None)
    if args.since and await _is_time(call, args.since):
        wanted.since = _utc(args.since)
    elif args.since:
        wanted.after = await call.event(args.since)
    if args.until and await _is_time(call, args.until):
        wanted.until = _utc(args.until)
    elif args.until:
        wanted.last = await call.event(args.until)
    return wanted


async def _is_time(call: Call, text: str) -> bool:
    """A mark may be called "2020 done"."""
    return text.strip()[:4].isdecimal() and all(mark.name != text for mark in await call.log.marks())


def _utc(text: str) -> str:
    """A time with an offset is converted; any other is read as UTC."""
    with suppress(ValueError, OverflowError):
        if (time := datetime.fromisoformat(text.strip())).tzinfo:
            return time.astimezone(UTC).isoformat(timespec="milliseconds" if time.microsecond else "seconds")[:-6]
    return moment(text)
