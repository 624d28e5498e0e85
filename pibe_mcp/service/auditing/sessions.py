"""`history` with `sessions`: who changed the collection, when, and what."""

import asyncio

from pibe_mcp.log.effects import Effects
from pibe_mcp.results.auditing import Session, SessionsListed
from pibe_mcp.service.call import Call
from pibe_mcp.service.changing.wording import Tally
from pibe_mcp.service.remembered import remembered
from pibe_mcp.service.viewing import tiling
from pibe_mcp.tree.change import Change
from pibe_mcp.tree.tree import Tree

PAGE = 10
# A session is counted one unbroken run of events at a time, and each run costs two trees.
MOST_RUNS = 30


async def list_sessions(call: Call, events: list[int], page: int) -> SessionsListed:
    """The sessions that these events belong to, each with its share of them."""
    found = list((await call.log.sessions(events)).values())
    shown, pages = tiling.paged(len(found), PAGE, page)
    first = min((own[-1] for own in found[shown]), default=call.head.seq)
    effects = await Effects.of(call.collection.store, first, call.head.seq)
    sessions = [await _session(call, own, effects) for own in found[shown]]
    return SessionsListed(sessions=sessions, total=len(found), page=page, pages=pages)


async def _session(call: Call, events: list[int], effects: Effects) -> Session:
    """Its events come newest first."""
    headers, runs = await call.log.headers({events[0], events[-1]}), _runs(events)[:MOST_RUNS]
    ends = tuple((run[-1], run[0]) for run in runs)
    tally = await remembered(call.collection, events[0], ("tally", ends), lambda: _tally(call, ends))
    first, last = headers[0], headers[-1]
    return Session(
        session=last.author.session,
        who=last.author.name,
        via=last.author.via,
        began=first.time,
        ended=last.time,
        first=f"e{first.seq}",
        last=f"e{last.seq}",
        events=len(events),
        taken_back=sum(map(effects.is_taken_back, events)),
        tally=tally,
        tallied=sum(map(len, runs)),
        is_callers=last.author.session == call.session,
    )


async def _tally(call: Call, ends: tuple[tuple[int, int], ...]) -> str:
    """Of some runs, each given by its first and its last event."""

    def count(before: Tree, after: Tree) -> None:
        tally.add(Change.between(before, after))

    tally = Tally()
    for first, last in ends:
        after, before = await call.collection.tree_at(last), await call.collection.tree_at(first - 1)
        await asyncio.to_thread(count, before, after)
    return tally.words()


def _runs(events: list[int]) -> list[list[int]]:
    runs: list[list[int]] = []
    for event in events:
        if runs and runs[-1][-1] == event + 1:
            runs[-1].append(event)
        else:
            runs.append([event])
    return runs
