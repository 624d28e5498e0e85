"""`history`: events in plain sentences, filtered by image, cluster, session and time."""

import asyncio
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from pibe_mcp.errors import PibeError
from pibe_mcp.log.events import Header
from pibe_mcp.log.queries import EventFilter
from pibe_mcp.service.arguments import History
from pibe_mcp.service.auditing import provenance
from pibe_mcp.service.auditing.diff import diff
from pibe_mcp.service.call import Call, number_of
from pibe_mcp.service.changing.authors import who
from pibe_mcp.service.refs import Refs
from pibe_mcp.service.reply import Reply
from pibe_mcp.service.viewing import legends, tiling
from pibe_mcp.service.where import moment
from pibe_mcp.text import counted, joined, quoted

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


async def history(call: Call, args: History) -> Reply:
    if args.diff:
        if args.image or args.cluster or args.session or args.since or args.until:
            raise PibeError("`diff` compares two events, and takes no filters. Drop the other arguments.")
        return await diff(call, *args.diff)
    store, tree = call.collection.store, call.head.tree
    events = await _filtered(call, args)
    lead: list[str] = []
    effects: dict[int, str] = {}
    if args.image:
        image = Refs(call, tree).image(args.image)
        effects, why = await provenance.story(call, image)
        events = [event for event in events if event in effects]
        lead = [f"i{image} is in {await asyncio.to_thread(legends.way_to, call, tree, tree.leaf_of(image))}. {why}"]
    shown, pages = tiling.paged(len(events), PAGE, args.page)
    stacks = await call.collection.stacks.caught_up(store, call.head.seq)
    marks = await call.log.marks()
    lines, facts = [], []
    for header in reversed(await call.log.headers(events[shown])):
        names = [mark.name or "" for mark in marks if mark.target == header.seq]
        undone = header.seq in stacks.undone
        parts = [
            f"e{header.seq}",
            f"{header.time[:19].replace('T', ' ')} UTC",
            joined(who(header), header.author.session and f"session {header.author.session}", by=", "),
            header.summary,
            header.reason and f"why: {quoted(header.reason, 300)}",
            effects.get(header.seq),
            undone and f"undone by e{stacks.latest[header.seq]}",
            *(f"named {quoted(name)}" for name in names),
        ]
        lines.append(joined(*parts))
        facts.append({**event_facts(header), "undone": undone, "names": names, "effect": effects.get(header.seq)})
    count = joined(f"{counted(len(events), 'event')}, newest first", pages > 1 and f"page {args.page} of {pages}")
    next_steps = (
        'Next: diff=[EVENT, EVENT] compares; browse at=EVENT shows the past; preview {"do": "revert", "event": '
        "EVENT} takes one back."
    )
    text = joined(*lead, count, *lines, bool(lines) and next_steps, by="\n")
    return Reply(text, {"events": facts, "total": len(events), "page": args.page, "pages": pages})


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
