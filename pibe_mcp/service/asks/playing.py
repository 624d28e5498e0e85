"""The sessions that can be played, and one step of one."""

import ast
import asyncio
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from pibe_mcp.errors import PibeError
from pibe_mcp.log.events import Header
from pibe_mcp.log.queries import EventFilter
from pibe_mcp.log.trail import Entry
from pibe_mcp.results.common import Cluster
from pibe_mcp.results.playing import Asked, Playable, PlayablesListed, SeenSheet, SessionStep
from pibe_mcp.service.arguments import Arguments, Positive, Ref
from pibe_mcp.service.auditing import sessions
from pibe_mcp.service.call import Call
from pibe_mcp.service.checking import stated
from pibe_mcp.service.recorded import Recording, recording, sheet_of
from pibe_mcp.service.refs import Refs
from pibe_mcp.service.showing import shown_tile
from pibe_mcp.service.tools import TOOLS
from pibe_mcp.service.viewing.legends import guessed
from pibe_mcp.service.viewing.tiling import paged
from pibe_mcp.sheets.sheet import Sheet

# When these succeed, the event that they wrote is the step.
LOGGED = ("commit", "undo", "redo", "mark")


class ListWanted(Arguments):
    page: Positive = 1


class StepWanted(Arguments):
    session: Ref
    step: Positive = 1


async def session_list(call: Call, args: ListWanted) -> PlayablesListed:
    """The trail knows the sessions that only looked, and the log those that the trail has forgotten."""
    changes = await call.log.sessions(await call.log.matching(EventFilter(call.head.seq)))
    firsts = await call.log.headers(events[-1] for events in changes.values())
    starts = {first.author.session: (_time_of(first), first.author.name) for first in firsts}
    for session, name, began in await asyncio.to_thread(call.collection.trail.sessions):
        starts[session] = began, name
    shown, pages = paged(len(starts), sessions.PAGE, args.page)
    listed = {
        session: Playable(session=session, who=name, began=_iso(began))
        for session, (began, name) in sorted(starts.items(), key=lambda pair: pair[1], reverse=True)[shown]
    }
    events = [event for session in listed for event in changes.get(session, ())]
    for told in (await sessions.list_sessions(call, events, 1)).sessions:
        listed[told.session].changes, listed[told.session].tally = told.events, told.tally
    return PlayablesListed(sessions=list(listed.values()), total=len(starts), pages=pages)


async def session_step(call: Call, args: StepWanted) -> SessionStep:
    """A step past the end is the last one."""
    recorded = await recording(call, args.session)
    steps = _steps(recorded)
    number = min(args.step, len(steps))
    step = steps[number - 1]
    result = SessionStep(who=recorded.who, step=number, steps=len(steps), time=_iso(_time_of(step)))
    if isinstance(step, Header):
        result.event = f"e{step.seq}"
        return result
    sheet = await asyncio.to_thread(sheet_of, call.collection, step)
    result.asked = await _asked(call, step, sheet)
    if sheet:
        result.seen = SeenSheet(
            size=(sheet.width, sheet.height),
            tiles=list(map(shown_tile, sheet.tiles)),
            at=f"e{sheet.head}",
            preview=f"p{sheet.preview}" if sheet.preview else None,
        )
    return result


def _steps(recorded: Recording) -> list[Entry | Header]:
    calls = [entry for entry in recorded.calls if entry.failed or entry.tool not in LOGGED]
    steps: list[Entry | Header] = [*calls, *recorded.events]
    # A session may consist of one repeated commit, which wrote nothing.
    return sorted(steps or recorded.calls, key=_time_of)


def _time_of(step: Entry | Header) -> float:
    return datetime.fromisoformat(step.time).timestamp() if isinstance(step, Header) else step.time


def _iso(time: float) -> str:
    return datetime.fromtimestamp(time, UTC).isoformat(timespec="seconds")


async def _asked(call: Call, entry: Entry, sheet: Sheet | None) -> Asked:
    given = _arguments(entry)
    # No arguments mean the root, unless they were lost.
    is_whole = bool(given) or (entry.arguments == "{}" and not entry.names_files)
    return Asked(
        tool=entry.tool,
        failed=bool(entry.failed),
        cluster=await _cluster(call, given.get("cluster") or given.get("within"), sheet) if is_whole else None,
        where=given.get("where", {}),
        text=given.get("text"),
        reason=given.get("reason"),
        verbs=[action["do"] for action in given.get("actions", ())],
        order=given.get("order"),
        by=given.get("by"),
        subtree=given.get("subtree", False),
        sideways="point" in given or "between" in given,
        has_examples="like" in given,
        further=max(given.get("page", 1), given.get("start", 1)) > 1,
    )


def _arguments(entry: Entry) -> dict[str, Any]:
    """The trail has them as a Python literal. One that was cut short, or that the tool refused, tells nothing."""
    with suppress(SyntaxError, ValueError, KeyError, PibeError):
        return stated(TOOLS[entry.tool], _without_ellipses(ast.literal_eval(entry.arguments)))
    return {}


def _without_ellipses(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_ellipses(part) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return [_without_ellipses(part) for part in value if part is not ...]
    return value


async def _cluster(call: Call, ref: str | None, sheet: Sheet | None) -> Cluster | None:
    """As it was called at the time."""
    if sheet:
        with suppress(PibeError):
            tree = (await call.view_of(sheet.head, sheet.preview)).tree
            cluster = await Refs(call, tree).cluster(ref)
            return await asyncio.to_thread(guessed, call.collection.meaning, tree, cluster)
    return None
