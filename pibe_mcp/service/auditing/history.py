"""`history`: events, filtered by image, cluster, session and time."""

import asyncio
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from pibe_mcp.errors import PibeError
from pibe_mcp.log.events import Header
from pibe_mcp.log.queries import EventFilter
from pibe_mcp.results.auditing import Compared, Effect, EventsListed, HistoryEvent, Provenance
from pibe_mcp.service.arguments.auditing import History
from pibe_mcp.service.auditing.diff import diff
from pibe_mcp.service.auditing.provenance import story
from pibe_mcp.service.call import Call, number_of
from pibe_mcp.service.refs import Refs
from pibe_mcp.service.viewing import legends, tiling
from pibe_mcp.service.where import moment

PAGE = 20


def event_facts(header: Header) -> dict[str, Any]:
    return {
        "event": f"e{header.seq}",
        "kind": header.kind,
        "time": header.time,
        "who": header.author.name,
        "via": header.author.via,
        "session": header.author.session,
        "summary": header.summary,
        "reason": header.reason,
        "target": None if header.target is None else f"e{header.target}",
        "name": header.name,
        "digest": header.digest,
    }


async def history(call: Call, args: History) -> EventsListed | Compared:
    if args.diff:
        if args.image or args.cluster or args.session or args.since or args.until:
            raise PibeError(
                "`diff` compares two events, and takes no filters.", "Drop the other arguments.", "bad_argument"
            )
        return await diff(call, *args.diff)
    store, tree = call.collection.store, call.head.tree
    events = await _filtered(call, args)
    provenance = None
    effects: dict[int, list[Effect]] = {}
    if args.image:
        image = Refs(call, tree).image(args.image)
        effects, placed_by = await story(call, image)
        events = [event for event in events if event in effects]
        path = await asyncio.to_thread(legends.path_to, call.collection.meaning, tree, tree.leaf_of(image))
        provenance = Provenance(image=f"i{image}", path=path, placed_by=placed_by)
    shown, pages = tiling.paged(len(events), PAGE, args.page)
    stacks = await call.collection.stacks.caught_up(store, call.head.seq)
    marks = await call.log.marks()
    listed = [
        HistoryEvent(
            **event_facts(header),
            undone=header.seq in stacks.undone,
            undone_by=f"e{stacks.latest[header.seq]}" if header.seq in stacks.undone else None,
            names=[mark.name or "" for mark in marks if mark.target == header.seq],
            effects=effects.get(header.seq),
        )
        for header in reversed(await call.log.headers(events[shown]))
    ]
    return EventsListed(events=listed, total=len(events), page=args.page, pages=pages, provenance=provenance)


async def _filtered(call: Call, args: History) -> list[int]:
    wanted = EventFilter(last=call.head.seq, session=args.session.strip() if args.session else None)
    if args.since and await _is_time(call, args.since):
        wanted.since = _utc(args.since)
    elif args.since:
        wanted.after = await call.event(args.since)
    if args.until and await _is_time(call, args.until):
        wanted.until = _utc(args.until)
    elif args.until:
        wanted.last = await call.event(args.until)
    if args.cluster:
        # A ref is taken as it is, since a removed cluster has a history too.
        cluster = number_of(args.cluster, "c")
        if cluster is None or cluster >= await call.log.first_unused_cluster():
            cluster = await Refs(call, call.head.tree).cluster(args.cluster)
        wanted.among = set(await call.log.mentioning([f"c{cluster}"], 0, call.head.seq, or_wide=False))
        wanted.among.update(seq for seq, _ in await call.collection.store.patching(cluster, call.head.seq))
    return await call.log.matching(wanted)


async def _is_time(call: Call, text: str) -> bool:
    """A mark may be called "2020 done"."""
    return text.strip()[:4].isdecimal() and all(mark.name != text for mark in await call.log.marks())


def _utc(text: str) -> str:
    """A time with an offset is converted; any other is read as UTC."""
    with suppress(ValueError, OverflowError):
        if (time := datetime.fromisoformat(text.strip())).tzinfo:
            return time.astimezone(UTC).isoformat(timespec="milliseconds" if time.microsecond else "seconds")[:-6]
    return moment(text)
