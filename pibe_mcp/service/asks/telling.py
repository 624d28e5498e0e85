"""Events and previews in words without refs, and what has become of a preview."""

import asyncio
from typing import Literal

from pydantic import Field

from pibe_mcp.arrays import as_ids
from pibe_mcp.log import writing
from pibe_mcp.log.effects import Effects
from pibe_mcp.log.events import BY_USERS, Intent
from pibe_mcp.log.settling import Dismiss, Settle
from pibe_mcp.log.steps import BackStep, Return, ReturnPart
from pibe_mcp.results.page import Deed, DeedsTold, PreviewState
from pibe_mcp.service.arguments import Arguments, Ref
from pibe_mcp.service.call import Call, preview_number
from pibe_mcp.service.changing.wording import Tally
from pibe_mcp.service.remembered import remembered
from pibe_mcp.text import counted
from pibe_mcp.tree.change import Change
from pibe_mcp.tree.patch import ROOT
from pibe_mcp.tree.tree import Tree

# Each event costs two trees.
MOST_EVENTS = 40


class DeedsWanted(Arguments):
    events: list[Ref] = Field([], max_length=MOST_EVENTS)


class StateWanted(Arguments):
    preview: Ref


async def deeds(call: Call, args: DeedsWanted) -> DeedsTold:
    events = {await call.event(ref) for ref in args.events} - {0}
    return DeedsTold(deeds=[await _deed(call, event) for event in sorted(events)])


async def _deed(call: Call, event: int) -> Deed:
    return await remembered(call.collection, event, "deed", lambda: _told(call, event))


async def _told(call: Call, event: int) -> Deed:
    """An undo or a redo is told by the change that it turns."""
    store, header = call.collection.store, await call.collection.store.header(event)
    if header.kind in ("undo", "redo") and header.target:
        return Deed(event=f"e{event}", kind=header.kind, tally=(await _deed(call, header.target)).tally)
    before, after = await call.collection.tree_at(event - 1), await call.collection.tree_at(event)
    deed = Deed(event=f"e{event}", kind=header.kind, name=header.name, arrived=after[ROOT].count - before[ROOT].count)
    if header.kind in BY_USERS:
        intent = (await store.intents([event]))[event]
        deed.tally = await asyncio.to_thread(_tally, before, after, intent)
        if any(isinstance(step, Return | ReturnPart) for step in intent.steps):
            deed.kind = "return"
        elif any(isinstance(step, BackStep) for step in intent.steps):
            deed.kind = "revert"
    return deed


def _tally(before: Tree, after: Tree, intent: Intent) -> str:
    """Trees show that duplicates were ruled on, and only the steps tell how."""
    match intent.steps:
        case [Settle(ruled=groups)]:
            return f"{counted(len(groups), 'group')} of duplicates settled"
        case [Dismiss(ruled=groups)]:
            return f"{counted(len(groups), 'group')} ruled not to be duplicates"
    images, tally = as_ids(intent.moved), Tally()
    tally.add(Change.between(before, after, images[before.present(images) & after.present(images)].tolist()))
    return tally.words()


async def preview_state(call: Call, args: StateWanted) -> PreviewState:
    number, collection = preview_number(args.preview), call.collection
    if event := await call.log.commit_of(number):
        stands = event in (await Effects.of(collection.store, event, call.head.seq)).in_effect
        tally = (await _deed(call, event)).tally
        return PreviewState(state="accepted" if stands else "taken back", tally=tally, event=f"e{event}")
    proposal = await call.proposal(number)
    state: Literal["open", "stale"] = "open"
    try:
        await writing.check_fresh(collection.timeline, proposal)
    except writing.Stale:
        state = "stale"
    before, after = await collection.tree_at(proposal.intent.base), (await call.view_of(0, number)).tree
    return PreviewState(state=state, tally=await asyncio.to_thread(_tally, before, after, proposal.intent))
