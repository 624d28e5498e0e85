"""Events as `history` lists them: their headers, and what has become of each."""

from collections.abc import Sequence
from typing import Any

from pibe_mcp.log.effects import Effects
from pibe_mcp.log.events import Header
from pibe_mcp.log.past import Past
from pibe_mcp.log.steps import BackStep, PartStep, Return, ReturnPart, RevertPart
from pibe_mcp.results.auditing import HistoryEvent, PartTaken
from pibe_mcp.service.call import Call
from pibe_mcp.tree.patch import ROOT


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


async def listed_events(call: Call, events: Sequence[int]) -> dict[int, HistoryEvent]:
    """The newest first."""
    if not events:
        return {}
    store, marks = call.collection.store, await call.log.marks()
    effects = await Effects.of(store, min(events), call.head.seq)
    past = Past(call.collection.timeline, effects)
    turners = await call.log.headers(effects.turned_by[event] for event in events if effects.is_taken_back(event))
    undos = {(header.seq, header.target) for header in turners if header.kind == "undo"}
    listed = {}
    for header in reversed(await call.log.headers(events)):
        event, names = header.seq, [mark.name or "" for mark in marks if mark.target == header.seq]
        listed[event] = entry = HistoryEvent(**event_facts(header), undone=False, names=names)
        if not effects.is_taken_back(event):
            entry.parts_reverted = await _parts_taken(past, event) or None
        elif (effects.turned_by[event], event) in undos:
            entry.undone, entry.undone_by = True, f"e{effects.turned_by[event]}"
        else:
            entry.reverted_by = f"e{effects.turned_by[event]}"
    return listed


async def _parts_taken(past: Past, event: int) -> list[PartTaken]:
    """A partial return passes over many events, most of which did nothing to its album or images."""
    steps = past.effects.parts_taken(event)
    return [
        _taken(seq, step)
        for seq, step in steps
        if isinstance(step, RevertPart) or await past.partial.part(seq, step, event)
    ]


def _taken(seq: int, step: PartStep) -> PartTaken:
    if step.cluster == ROOT:
        return PartTaken(event=f"e{seq}")
    return PartTaken(event=f"e{seq}", album=f"c{step.cluster}", name=step.name)


async def add_going_back(call: Call, listed: dict[int, HistoryEvent]) -> None:
    """For a list that has no room for summaries: which events each change took back."""
    changes = [event for event, entry in listed.items() if entry.kind == "change"]
    for event, intent in (await call.collection.store.intents(changes)).items():
        entry = listed[event]
        for step in intent.steps:
            if isinstance(step, Return | ReturnPart):
                entry.returns_to = f"e{step.events[0]}"
            elif isinstance(step, BackStep):
                entry.reverts = [*(entry.reverts or ()), *(f"e{earlier}" for earlier in step.events)]
